//! Matrix Market files.

mod dense;
mod entries;
mod header;
mod number;
mod reader;
mod sparse;
mod text;
mod words;
mod writer;

pub use number::MtxElement;
