//! What indexes a loop or an array.

use bytemuck::Pod;

mod sealed {
    pub trait Sealed {}
}

/// An integer type that can index one axis: `usize`, `isize`, `u32` or `i32`.
pub trait Coordinate: Pod + Ord + Send + Sync + core::fmt::Debug + sealed::Sealed {
    /// Negative values wrap, so that one unsigned comparison checks both ends of an axis.
    #[doc(hidden)]
    fn to_axis(self) -> usize;
    #[doc(hidden)]
    fn from_axis(axis: usize) -> Self;
    #[doc(hidden)]
    fn exact(self) -> i128;
    /// Whether the type is unsigned, and this looks like the result of going below 0.
    #[doc(hidden)]
    fn has_wrapped(self) -> bool;
}

/// An index: a [`Coordinate`], an array of them with one for each axis, or `()` for rank 0.
pub trait Index: Pod + Ord + Send + Sync + core::fmt::Debug + sealed::Sealed {
    /// `[usize; R]` for an index of rank `R`.
    type Axes: Axes;
    #[doc(hidden)]
    fn to_axes(self) -> Self::Axes;
    #[doc(hidden)]
    fn from_axes(axes: Self::Axes) -> Self;
}

/// `[usize; R]`, for code that knows an index type and so cannot name `R`.
#[allow(missing_docs)]
pub trait Axes: Pod + Send + Sync + AsRef<[usize]> + AsMut<[usize]> {
    const RANK: usize;

    #[inline(always)]
    fn get(&self, axis: usize) -> usize {
        self.as_ref()[axis]
    }

    #[inline(always)]
    fn with(mut self, axis: usize, value: usize) -> Self {
        self.as_mut()[axis] = value;
        self
    }

    /// Visits the axes in turn, without a loop: one nested in a kernel's inner loop is unrolled too
    /// late for the checks to be moved out and the rest vectorised.
    #[inline(always)]
    fn each(mut visit: impl FnMut(usize)) {
        macro_rules! spelled_out {
            ($($axis:literal)*) => {$(
                if $axis < Self::RANK {
                    visit($axis);
                }
            )*};
        }
        spelled_out!(0 1 2 3 4 5 6);
        if Self::RANK > 7 {
            (7..Self::RANK).for_each(visit);
        }
    }

    /// [`Self::each`] from the last axis to the first.
    #[inline(always)]
    fn each_back(mut visit: impl FnMut(usize)) {
        Self::each(|step| visit(Self::RANK - 1 - step));
    }

    #[inline(always)]
    fn build(mut value: impl FnMut(usize) -> usize) -> Self {
        let mut axes = Self::zeroed();
        Self::each(|axis| axes.as_mut()[axis] = value(axis));
        axes
    }

    #[inline(always)]
    fn reversed_if(self, reversed: bool) -> Self {
        // Choosing which element to read would put them all in a GPU's local memory.
        let mask = usize::from(reversed).wrapping_neg();
        Self::build(|axis| self.get(Self::RANK - 1 - axis) & mask | self.get(axis) & !mask)
    }

    #[inline(always)]
    fn wrapping_sum(self) -> usize {
        let mut sum = 0usize;
        for axis in 0..Self::RANK {
            sum = sum.wrapping_add(self.get(axis));
        }
        sum
    }
}

impl<const R: usize> Axes for [usize; R] {
    const RANK: usize = R;
}

/// `[usize; A + B]: Join<[usize; A], [usize; B]>`, for `B` from 1 and sums up to 7.
pub trait Join<Leading, Trailing> {}

macro_rules! joins {
    ($($leading:literal: $($trailing:literal)*;)*) => {$($(
        impl Join<[usize; $leading], [usize; $trailing]> for [usize; $leading + $trailing] {}
    )*)*};
}
joins!(0: 1 2 3 4 5 6 7; 1: 1 2 3 4 5 6; 2: 1 2 3 4 5; 3: 1 2 3 4; 4: 1 2 3; 5: 1 2; 6: 1;);

macro_rules! coordinates {
    ($($integer:ty),*) => {$(
        impl sealed::Sealed for $integer {}

        impl Coordinate for $integer {
            #[inline(always)]
            fn to_axis(self) -> usize {
                self as usize
            }
            #[inline(always)]
            fn from_axis(axis: usize) -> Self {
                axis as Self
            }
            #[inline(always)]
            fn exact(self) -> i128 {
                self as i128
            }
            #[inline(always)]
            fn has_wrapped(self) -> bool {
                (Self::MIN == 0) & (self > Self::MAX / 2)
            }
        }
    )*};
}
coordinates!(usize, isize, u32, i32);

impl<C: Coordinate> Index for C {
    type Axes = [usize; 1];
    #[inline(always)]
    fn to_axes(self) -> [usize; 1] {
        [self.to_axis()]
    }
    #[inline(always)]
    fn from_axes([axis]: [usize; 1]) -> Self {
        C::from_axis(axis)
    }
}

impl<C: Coordinate, const R: usize> sealed::Sealed for [C; R] {}

impl<C: Coordinate, const R: usize> Index for [C; R] {
    type Axes = [usize; R];
    #[inline(always)]
    fn to_axes(self) -> [usize; R] {
        Axes::build(|axis| self[axis].to_axis())
    }
    #[inline(always)]
    fn from_axes(axes: [usize; R]) -> Self {
        let mut index = [C::zeroed(); R];
        <[usize; R]>::each(|axis| index[axis] = C::from_axis(axes[axis]));
        index
    }
}

impl sealed::Sealed for () {}

impl Index for () {
    type Axes = [usize; 0];
    #[inline(always)]
    fn to_axes(self) -> [usize; 0] {
        []
    }
    #[inline(always)]
    fn from_axes(_: [usize; 0]) {}
}
