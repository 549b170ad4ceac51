//! Fourier transforms.
//!
//! A launch is a [`Pass`]: forward transforms of many lines, each short enough for shared memory.
//! Longer lines, inverses, real transforms and Bluestein's convolution are made of passes, by what a
//! pass does to its elements as it loads and stores them.
//!
//! Every level is Stockham's algorithm, which leaves
//! the result in order: a stage of radix `r`, after stages whose radices multiply to `done`, takes
//! the elements `j + q·len/r`, turns them by `q·k/(done·r)` of a circle where `k = j mod done`, and
//! puts their transform at `(j − k)·r + k + q·done`.

mod butterfly;
mod mixed_radix;
mod pass;
mod power_of_two;
mod real;
mod share;

pub use mixed_radix::{fft_mixed_radix, summing_threads, RADICES};
pub use pass::{Pass, Side, MOST_THREADS};
pub use power_of_two::{fft_power_of_two, PER_THREAD};
pub use real::{fft_join, fft_split};
