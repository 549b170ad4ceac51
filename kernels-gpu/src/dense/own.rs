//! An iteration's own element or part of an array. The host checks once that the range lies inside
//! the array, so these need no checks.

use super::{Geometry, Layout, ViewMut};
use crate::index::{Axes, Index};
use crate::launch::{At, Bind, EachThread, Mode, ModeKind, Param, SafeMode};
use bytemuck::Pod;
use core::marker::PhantomData;
use core::mem::{size_of, MaybeUninit};

/// Where each iteration's share of an array begins.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Placement<T, A> {
    /// The share of the range's first index.
    pub first: *mut T,
    /// In loop order.
    pub strides: A,
}

impl<T, A: Axes> Placement<T, A> {
    /// # Safety
    /// The placement was made for a range that holds `at`.
    #[inline(always)]
    pub(crate) unsafe fn locate<I: Index<Axes = A>>(&self, at: &At<I>, unit: bool) -> *mut T {
        let mut offset = 0;
        A::each(|axis| {
            let stride = if unit && axis + 1 == A::RANK { 1 } else { self.strides.get(axis) };
            offset += at.offset.get(axis) * stride;
        });
        self.first.add(offset)
    }
}

/// How `&mut T` is passed.
pub struct OwnElement<T>(PhantomData<T>);

impl<T> OwnElement<T> {
    /// A small element is worked on in registers, so that its store cannot hold up later loads. A
    /// large one stays in memory, where untouched fields cost nothing; but each thread of a team
    /// needs a copy.
    const fn staged<M: Mode>() -> bool {
        size_of::<T>() <= 32 || matches!(M::KIND, ModeKind::Team)
    }
}

// SAFETY: `#[repr(C)]`; the host passes only arrays whose elements are distinct.
unsafe impl<T: Pod, I: Index, M: SafeMode> Param<I, M> for OwnElement<T> {
    type Raw = Placement<T, I::Axes>;
    type State = (*mut T, MaybeUninit<T>);

    #[inline(always)]
    unsafe fn begin(raw: &Self::Raw, at: &At<I>) -> Self::State {
        let element = raw.locate(at, at.unit);
        (element, if Self::staged::<M>() { MaybeUninit::new(*element) } else { MaybeUninit::uninit() })
    }

    #[inline(always)]
    unsafe fn end(_: &Self::Raw, _: &At<I>, (element, copy): Self::State) {
        if Self::staged::<M>() {
            *element = copy.assume_init();
        }
    }
}

impl<'a, T: Pod, I: Index, M: SafeMode> Bind<'a, I, M> for OwnElement<T> {
    type Bound = &'a mut T;

    #[inline(always)]
    unsafe fn bind(_: &'a Self::Raw, (element, copy): &'a mut Self::State) -> &'a mut T {
        if Self::staged::<M>() {
            copy.assume_init_mut()
        } else {
            &mut **element
        }
    }
}

/// How a [`ViewMut`] is passed.
#[derive(Clone, Copy)]
#[repr(C)]
#[allow(missing_docs)]
pub struct OwnPart<T, A, const R: usize> {
    pub placement: Placement<T, A>,
    pub geometry: Geometry<R>,
}

// SAFETY: `#[repr(C)]`; the host passes only arrays whose elements are distinct.
unsafe impl<T: Pod, const R: usize, L: Layout, I: Index> Param<I, EachThread> for ViewMut<'static, T, R, L> {
    type Raw = OwnPart<T, I::Axes, R>;
    type State = *mut T;

    #[inline(always)]
    unsafe fn begin(raw: &Self::Raw, at: &At<I>) -> *mut T {
        raw.placement.locate(at, false)
    }
}

impl<'a, T: Pod, const R: usize, L: Layout, I: Index> Bind<'a, I, EachThread> for ViewMut<'static, T, R, L> {
    type Bound = ViewMut<'a, T, R, L>;

    #[inline(always)]
    unsafe fn bind(raw: &'a Self::Raw, first: &'a mut *mut T) -> Self::Bound {
        ViewMut::from_raw(*first, raw.geometry)
    }
}
