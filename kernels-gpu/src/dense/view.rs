//! Read-only views.

use super::{ColumnMajor, Geometry, Layout, RowMajor, Strided};
use crate::arch::{self, hints};
use crate::index::{Axes, Coordinate, Index, Join};
use crate::launch::{At, Bind, Form, Param};
use crate::Element;
use core::marker::PhantomData;
use core::ops::Range;

/// A dense array of rank `R` that a kernel reads.
///
/// Index it with an array of coordinates, or at rank 1 with one. Every index is checked: a bad one
/// ends the launch with an error that gives the place, the index and the shape.
#[repr(C)]
pub struct View<'a, T, const R: usize, L = RowMajor> {
    pub(crate) first: *mut T,
    pub(crate) geometry: Geometry<R>,
    /// Whether offsets fit 32 bits. A kernel's form makes this a constant.
    narrow: bool,
    borrow: PhantomData<(&'a T, L)>,
}

impl<T, const R: usize, L> Clone for View<'_, T, R, L> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const R: usize, L> Copy for View<'_, T, R, L> {}

// SAFETY: a view is a shared borrow of its elements.
unsafe impl<T: Sync, const R: usize, L> Send for View<'_, T, R, L> {}
// SAFETY: as above.
unsafe impl<T: Sync, const R: usize, L> Sync for View<'_, T, R, L> {}

impl<'a, T, const R: usize> View<'a, T, R> {
    /// Views a slice, such as a local array, in C order.
    ///
    /// # Panics
    /// If `shape` does not have exactly the slice's number of elements.
    #[inline(always)]
    #[track_caller]
    pub fn from_slice(elements: &'a [T], shape: [usize; R]) -> Self {
        // SAFETY: the geometry covers exactly the slice.
        unsafe { Self::from_raw(elements.as_ptr() as *mut T, packed_over(elements.len(), shape)) }
    }
}

#[inline(always)]
#[track_caller]
pub(super) fn packed_over<const R: usize>(len: usize, shape: [usize; R]) -> Geometry<R> {
    let elements = shape.iter().try_fold(1usize, |product, &extent| product.checked_mul(extent));
    assert!(elements == Some(len), "the shape does not match the slice's length");
    Geometry::packed::<RowMajor>(shape)
}

impl<'a, T, const R: usize, L: Layout> View<'a, T, R, L> {
    /// # Safety
    /// `geometry` has layout `L`, and its elements from `first` can be read for `'a`.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw(first: *mut T, geometry: Geometry<R>) -> Self {
        Self { first, geometry, narrow: false, borrow: PhantomData }
    }

    /// The extent of each axis.
    #[inline(always)]
    pub fn shape(&self) -> [usize; R] {
        self.geometry.shape
    }

    /// The first index along each axis.
    #[inline(always)]
    pub fn lower_bounds(&self) -> [isize; R] {
        self.geometry.lower_bounds()
    }

    /// The distance in elements between neighbours along each axis.
    #[inline(always)]
    pub fn strides(&self) -> [usize; R] {
        self.geometry.strides
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.geometry.elements()
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The address of the first element.
    #[inline(always)]
    pub fn as_ptr(&self) -> *const T {
        self.first
    }

    /// The element at `index`, or `None` outside the array.
    #[inline(always)]
    pub fn get(&self, index: impl Index<Axes = [usize; R]>) -> Option<&'a T> {
        let index = index.to_axes();
        // SAFETY: the index is in bounds.
        self.geometry.contains(index).then(|| unsafe { &*self.address(index) })
    }

    /// The same elements with the axes in reverse order.
    #[inline(always)]
    pub fn transposed(&self) -> View<'a, T, R, L::Transposed> {
        View {
            first: self.first,
            geometry: self.geometry.transposed(),
            narrow: self.narrow,
            borrow: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn is_narrow(&self) -> bool {
        Form::is_aligned(self.first) & self.geometry.is_narrow()
    }

    /// The same argument of a launch, with what the compiler should know of it.
    #[inline(always)]
    pub(crate) fn in_form(&self, form: Form) -> Self {
        let (first, geometry) = (form.pointer(self.first), self.geometry.in_form(form));
        Self { first, geometry, narrow: form.narrow, borrow: PhantomData }
    }

    /// The address of an index that is in bounds.
    ///
    /// # Safety
    /// It is.
    #[inline(always)]
    pub(crate) unsafe fn address(&self, index: [usize; R]) -> *mut T {
        if self.narrow {
            let (along, across) = self.geometry.narrow_offsets::<L>(index);
            // Multiplying by any other size takes three instructions in 64 bits, and one in 32.
            if R == 1 || core::mem::size_of::<T>().is_power_of_two() {
                self.first.add(along).add(across as usize)
            } else {
                self.first.add((along as u32).wrapping_add(across) as usize)
            }
        } else {
            self.first.add(self.geometry.offset::<L>(index))
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn element(&self, index: [usize; R]) -> *mut T {
        self.geometry.check(index, R);
        // SAFETY: the index is in bounds.
        unsafe { self.address(index) }
    }

    /// # Safety
    /// The last `N` axes have layout `M`.
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn fix_leading<A: Axes, const N: usize, M: Layout>(
        &self,
        leading: A,
    ) -> View<'a, T, N, M> {
        let index =
            Axes::build(|axis| if axis < A::RANK { leading.get(axis) } else { self.geometry.lower[axis] });
        self.geometry.check(index, A::RANK);
        let first = self.first.wrapping_add(self.geometry.offset::<L>(index));
        View { first, geometry: self.geometry.trailing(), narrow: self.narrow, borrow: PhantomData }
    }
}

impl<'a, T, const R: usize> View<'a, T, R> {
    /// The array of lower rank at the given leading coordinates: `a.part([i, j])[[k, l]]` is
    /// `a[[i, j, k, l]]`.
    #[inline(always)]
    #[track_caller]
    pub fn part<I: Index, const N: usize>(&self, leading: I) -> View<'a, T, N>
    where
        [usize; R]: Join<I::Axes, [usize; N]>,
    {
        // SAFETY: the last axis stays, and is contiguous.
        unsafe { self.fix_leading(leading.to_axes()) }
    }
}

macro_rules! lines {
    ($($layout:ident: $row:ident, $column:ident;)*) => {$(
        impl<'a, T> View<'a, T, 2, $layout> {
            /// Row `i`, checked once.
            #[inline(always)]
            #[track_caller]
            pub fn row(&self, i: impl Coordinate) -> View<'a, T, 1, $row> {
                // SAFETY: the result is contiguous only where this layout says so.
                unsafe { self.fix_leading([i.to_axis()]) }
            }

            /// Column `j`, checked once.
            #[inline(always)]
            #[track_caller]
            pub fn column(&self, j: impl Coordinate) -> View<'a, T, 1, $column> {
                // SAFETY: the result is contiguous only where this layout says so.
                unsafe { self.transposed().fix_leading([j.to_axis()]) }
            }
        }
    )*};
}
lines! {
    RowMajor: RowMajor, Strided;
    ColumnMajor: Strided, RowMajor;
    Strided: Strided, Strided;
}

impl<'a, T, L: Layout> View<'a, T, 1, L> {
    /// The elements in order, without checks.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a T> + DoubleEndedIterator + Clone + 'a {
        let (first, stride) =
            (self.first, if L::FIRST_AXIS_CONTIGUOUS.is_some() { 1 } else { self.strides()[0] });
        // SAFETY: every position is below the length.
        (0..self.len()).map(move |position| unsafe { &*first.add(position * stride) })
    }
}

impl<'a, T> View<'a, T, 1> {
    /// The elements as a slice, which starts at 0 whatever the lower bound.
    #[inline(always)]
    pub fn as_slice(&self) -> &'a [T] {
        // SAFETY: the one axis is contiguous.
        unsafe { core::slice::from_raw_parts(self.first, self.len()) }
    }

    /// The elements in `range` as a slice. Both ends are checked here, so that a loop over the
    /// slice needs no checks. A range that ends before it starts is a fault.
    #[inline(always)]
    #[track_caller]
    pub fn slice<C: Coordinate>(&self, range: Range<C>) -> &'a [T] {
        if range.start == range.end {
            return &[];
        }
        let (start, last) = (range.start.to_axis(), range.end.to_axis().wrapping_sub(1));
        let first = self.element([start]);
        let len = last.wrapping_sub(start).wrapping_add(1);
        if (range.start > range.end) | (len > self.len() - start.wrapping_sub(self.geometry.lower[0])) {
            crate::fault::stop(
                crate::fault::Cause::OutOfBounds,
                [[last.wrapping_sub(self.geometry.lower[0])], self.geometry.shape, self.geometry.lower],
            );
        }
        // SAFETY: the one axis is contiguous, and has `len` elements from `start`.
        unsafe { core::slice::from_raw_parts(first, len) }
    }
}

impl<T, const R: usize, L: Layout, I: Index<Axes = [usize; R]>> core::ops::Index<I> for View<'_, T, R, L> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        // SAFETY: `element` checked the index.
        unsafe { &*self.element(index.to_axes()) }
    }
}

/// Only a view of the loop's own rank says which of the loop's axes should run fastest.
pub(super) const fn order_for<I: Index, const R: usize, L: Layout>() -> Option<bool> {
    if R > 1 && R == I::Axes::RANK {
        L::FIRST_AXIS_CONTIGUOUS
    } else {
        None
    }
}

// SAFETY: `#[repr(C)]`, and only read through.
unsafe impl<T: Element, const R: usize, L: Layout, I: Index, M> Param<I, M> for View<'static, T, R, L> {
    type Raw = Self;
    type State = Self;
    const FIRST_AXIS_FASTEST: Option<bool> = order_for::<I, R, L>();

    #[inline]
    fn is_narrow(raw: &Self) -> bool {
        raw.is_narrow()
    }

    #[inline(always)]
    fn prefetch(raw: &Self, index: I::Axes, form: Form) {
        if R == I::Axes::RANK {
            let (view, index) = (raw.in_form(form), Axes::build(|axis| index.get(axis)));
            if view.geometry.contains(index) {
                // SAFETY: the index is in bounds.
                arch::prefetch(unsafe { view.address(index) });
            }
        }
    }

    #[inline(always)]
    unsafe fn begin(raw: &Self, at: &At<I>) -> Self {
        Self { first: hints::read_only(raw.first), ..*raw }.in_form(at.form)
    }
}

impl<'a, T: Element, const R: usize, L: Layout, I: Index, M> Bind<'a, I, M> for View<'static, T, R, L> {
    type Bound = View<'a, T, R, L>;

    #[inline(always)]
    unsafe fn bind(_: &'a Self, view: &'a mut Self) -> Self::Bound {
        *view
    }
}
