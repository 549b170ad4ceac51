//! Updates that many threads may make to one number.

pub(crate) mod pointer;
mod view;

pub use pointer::Atomic;
pub use view::AtomicView;
