//! Where a dense array's elements are.

use crate::arch::{self, hints};
use crate::fault::{self, Cause};
use crate::index::Axes;
use crate::launch::Form;
use core::panic::Location;

mod sealed {
    pub trait Sealed {}
}

/// Which axis of an array is known, at compile time, to be contiguous.
pub trait Layout: Copy + Send + Sync + sealed::Sealed + 'static {
    /// The layout with the axes in reverse order.
    type Transposed: Layout;
    /// Whether the contiguous axis is the first or the last, if there is one.
    #[doc(hidden)]
    const FIRST_AXIS_CONTIGUOUS: Option<bool>;
}

macro_rules! layouts {
    ($($(#[$doc:meta])* $name:ident: $transposed:ident, $first:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl sealed::Sealed for $name {}

        impl Layout for $name {
            type Transposed = $transposed;
            const FIRST_AXIS_CONTIGUOUS: Option<bool> = $first;
        }
    )*};
}
layouts! {
    /// C order: the last axis is contiguous.
    RowMajor: ColumnMajor, Some(false);
    /// Fortran order: the first axis is contiguous.
    ColumnMajor: RowMajor, Some(true);
    /// Any strides. A parameter of this layout takes an array of any layout.
    Strided: Strided, None;
}

/// An array of layout `Self` can be passed as one of layout `L`.
pub trait Satisfies<L>: Layout {}

impl<L: Layout> Satisfies<Strided> for L {}
impl Satisfies<RowMajor> for RowMajor {}
impl Satisfies<ColumnMajor> for ColumnMajor {}

/// Index `i` is at `Σ (i − lower) · stride` elements from the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Geometry<const R: usize> {
    /// Negative bounds wrap.
    pub lower: [usize; R],
    pub shape: [usize; R],
    pub strides: [usize; R],
}

#[allow(missing_docs)]
impl<const R: usize> Geometry<R> {
    /// A zero-based array without gaps. The caller sees to it that the size does not overflow.
    #[inline(always)]
    pub fn packed<L: Layout>(shape: [usize; R]) -> Self {
        let (mut strides, mut stride) = ([0; R], 1usize);
        for step in 0..R {
            let axis = if matches!(L::FIRST_AXIS_CONTIGUOUS, Some(true)) { step } else { R - 1 - step };
            strides[axis] = stride;
            stride = stride.wrapping_mul(shape[axis]);
        }
        Self { lower: [0; R], shape, strides }
    }

    /// The axis that layout `L` promises to be contiguous.
    #[inline(always)]
    pub fn contiguous_axis<L: Layout>() -> Option<usize> {
        L::FIRST_AXIS_CONTIGUOUS.map(|first| if first { 0 } else { R.saturating_sub(1) })
    }

    #[inline(always)]
    pub fn elements(&self) -> usize {
        let mut elements = 1usize;
        for axis in 0..R {
            elements = elements.wrapping_mul(self.shape[axis]);
        }
        elements
    }

    #[inline(always)]
    pub fn lower_bounds(&self) -> [isize; R] {
        crate::Index::from_axes(self.lower)
    }

    #[inline(always)]
    pub fn transposed(&self) -> Self {
        Self {
            lower: self.lower.reversed_if(true),
            shape: self.shape.reversed_if(true),
            strides: self.strides.reversed_if(true),
        }
    }

    /// The last `N` axes.
    #[inline(always)]
    pub fn trailing<const N: usize>(&self) -> Geometry<N> {
        let trailing = |all: [usize; R]| Axes::build(|axis| all[R - N + axis]);
        Geometry { lower: trailing(self.lower), shape: trailing(self.shape), strides: trailing(self.strides) }
    }

    #[inline(always)]
    pub fn contains(&self, index: [usize; R]) -> bool {
        let mut inside = true;
        for (axis, coordinate) in index.iter().enumerate() {
            inside &= coordinate.wrapping_sub(self.lower[axis]) < self.shape[axis];
        }
        inside
    }

    #[inline]
    pub(crate) fn is_narrow(&self) -> bool {
        let spans = self.shape.iter().zip(self.strides).map(|(extent, stride)| extent.saturating_mul(stride));
        let span = spans.fold(0, usize::saturating_add);
        (self.lower == [0; R])
            & Form::are_narrow(self.shape)
            & Form::are_narrow(self.strides)
            & (span >> 32 == 0)
    }

    /// The same geometry, with what the compiler should know of it.
    #[inline(always)]
    pub(crate) fn in_form(&self, form: Form) -> Self {
        // This makes a distance a sum, from which the compiler can move a stencil's constants.
        let settled = |axis: usize| arch::settled(self.lower[axis].wrapping_neg()).wrapping_neg();
        let lower = if form.narrow { [0; R] } else { Axes::build(settled) };
        // No array is larger, and knowing so lets the builder merge checks.
        let limit = if arch::ON_GPU { isize::MAX as usize } else { !0 };
        let shape: [usize; R] = form.arguments(self.shape);
        Self { lower, shape: Axes::build(|axis| shape[axis] & limit), strides: form.arguments(self.strides) }
    }

    /// The same argument of a launch, for whose shape and strides the kernel may be compiled.
    #[inline(always)]
    pub(crate) fn fixed(&self) -> Self {
        let fixed = |values: [usize; R]| Axes::build(|axis| hints::fixed(values[axis]));
        Self { lower: self.lower, shape: fixed(self.shape), strides: fixed(self.strides) }
    }

    /// How far an index is from the lower bounds.
    #[inline(always)]
    fn distance(&self, index: [usize; R]) -> [usize; R] {
        Axes::build(|axis| index[axis].wrapping_sub(self.lower[axis]))
    }

    /// The offset of an index that is in bounds.
    #[inline(always)]
    pub fn offset<L: Layout>(&self, index: [usize; R]) -> usize {
        let (distance, mut offset) = (self.distance(index), 0usize);
        <[usize; R]>::each(|axis| {
            let stride = if Self::contiguous_axis::<L>() == Some(axis) { 1 } else { self.strides[axis] };
            offset = offset.wrapping_add(distance[axis].wrapping_mul(stride));
        });
        offset
    }

    /// [`Self::offset`] in a [narrow](Self::is_narrow) geometry, in two parts. That along the contiguous
    /// axis stays wide, so that a stencil's constants can move into its loads.
    #[inline(always)]
    pub(crate) fn narrow_offsets<L: Layout>(&self, index: [usize; R]) -> (usize, u32) {
        let (mut along, mut across) = (0, 0u32);
        <[usize; R]>::each(|axis| match Self::contiguous_axis::<L>() == Some(axis) {
            true => along = index[axis],
            false => {
                across = across.wrapping_add((index[axis] as u32).wrapping_mul(self.strides[axis] as u32))
            }
        });
        (along, across)
    }

    /// Faults unless the first `axes` coordinates of `index` are in bounds.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn check(&self, index: [usize; R], axes: usize) {
        // Reporting these, and not the index, spares the registers that would keep both.
        let distance = self.distance(index);
        let inside = |axis: usize| distance[axis] < self.shape[axis];
        if arch::ON_GPU {
            // One branch means less code, and libNVVM would not unroll a loop that can exit early.
            let mut all_inside = true;
            for axis in 0..axes {
                all_inside &= inside(axis);
            }
            if !all_inside {
                fault::stop(Cause::OutOfBounds, [distance, self.shape, self.lower]);
            }
        } else {
            // The compiler vectorises a loop only if each exit is a comparison of its own.
            let place = Location::caller();
            <[usize; R]>::each(|axis| {
                if axis < axes && !inside(axis) {
                    arch::stop(Cause::OutOfBounds, place, [distance, self.shape, self.lower]);
                }
            });
        }
    }
}
