//! Whether a [`Dense`](crate::Dense) array owns its elements or borrows them.

use crate::Device;
use crate::buffer::Buffer;
use crate::sealed::Sealed;
use std::marker::PhantomData;
use std::sync::Arc;

/// Elements that can be read.
pub trait Storage: Sealed {
    #[doc(hidden)]
    fn device(&self) -> &Device;
    /// `None` for memory that is only lent.
    #[doc(hidden)]
    fn buffer(&self) -> Option<&Arc<Buffer>>;
}

/// Elements that can be written too.
pub trait StorageMut: Storage {}

/// Elements that belong to something else.
pub trait Borrow: Storage + Sized {
    /// A second borrow, for a view of other elements.
    #[doc(hidden)]
    fn split(&self, _: Token) -> Self;
}

/// Keeps [`Borrow::split`] to this crate.
#[doc(hidden)]
pub struct Token(pub(super) ());

/// The storage of an [`Array`](crate::Array).
pub struct Owned(pub(crate) Arc<Buffer>);

/// The storage of an [`ArrayView`](crate::ArrayView).
#[derive(Clone, Copy)]
pub struct Borrowed<'a> {
    pub(crate) device: &'a Device,
    pub(crate) buffer: Option<&'a Arc<Buffer>>,
}

/// The storage of an [`ArrayViewMut`](crate::ArrayViewMut).
pub struct BorrowedMut<'a>(pub(crate) Borrowed<'a>, pub(crate) PhantomData<&'a mut ()>);

impl Sealed for Owned {}
impl Sealed for Borrowed<'_> {}
impl Sealed for BorrowedMut<'_> {}
impl StorageMut for Owned {}
impl StorageMut for BorrowedMut<'_> {}

impl Storage for Owned {
    #[inline]
    fn device(&self) -> &Device {
        self.0.device()
    }
    #[inline]
    fn buffer(&self) -> Option<&Arc<Buffer>> {
        Some(&self.0)
    }
}

impl Storage for Borrowed<'_> {
    #[inline]
    fn device(&self) -> &Device {
        self.device
    }
    #[inline]
    fn buffer(&self) -> Option<&Arc<Buffer>> {
        self.buffer
    }
}

impl Storage for BorrowedMut<'_> {
    #[inline]
    fn device(&self) -> &Device {
        self.0.device
    }
    #[inline]
    fn buffer(&self) -> Option<&Arc<Buffer>> {
        self.0.buffer
    }
}

impl Borrow for Borrowed<'_> {
    fn split(&self, _: Token) -> Self {
        *self
    }
}

impl Borrow for BorrowedMut<'_> {
    fn split(&self, _: Token) -> Self {
        Self(self.0, PhantomData)
    }
}
