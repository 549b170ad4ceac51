//! Dense arrays as kernels see them.

mod in_place;
mod layout;
mod own;
mod staging;
mod view;
mod view_mut;

pub use in_place::InPlace;
pub use layout::{ColumnMajor, Geometry, Layout, RowMajor, Satisfies, Strided};
pub use own::{OwnElement, OwnPart, Placement};
pub use view::View;
pub use view_mut::{RawViewMut, ViewMut};
