//! How a kernel's parameters get from the launch to an iteration.

use super::Form;
use crate::arch::hints;
use crate::index::Index;
use crate::Element;
use core::marker::PhantomData;

/// The most iterations of one call of [`Param::staged`].
pub const STAGED_RUN: usize = 64;

/// Which iteration is running, and on what.
pub struct At<I: Index> {
    /// The index that the function sees.
    pub index: I::Axes,
    /// Its distance from the start of the range, in loop order: the fastest axis last.
    pub offset: I::Axes,
    /// Whether neighbours along the fastest axis own neighbouring elements of every output.
    pub unit: bool,
    pub form: Form,
    /// A team's scratch memory, or a stencil's cells.
    pub scratch: *mut u8,
    /// Whether all threads of a block run this iteration together, as a team.
    pub whole_block: bool,
    /// Whether the parameter is a field of a struct, and so may well go unused.
    pub in_struct: bool,
}

/// A type that a kernel with index `I` and mode `M` can take.
///
/// # Safety
/// `Raw` is laid out alike by every compiler. In a safe mode, iterations given the same `Raw` at
/// different indices cannot race.
pub unsafe trait Param<I: Index, M> {
    /// What the host passes.
    type Raw: Copy;
    /// What one iteration holds while it runs.
    type State;
    /// The loop order that suits this parameter, if its type says.
    const FIRST_AXIS_FASTEST: Option<bool> = None;

    /// Whether a GPU runs the kernel even behind one that has faulted. The library's copies do, so that a new
    /// array never holds bits that are not elements.
    const ALWAYS_RUNS: bool = false;

    /// Whether [`staged`](Self::staged) may do more than call `work`.
    const STAGES: bool = false;

    /// On the CPU, gives `work` the parameter for `run` iterations along the fastest axis.
    ///
    /// # Safety
    /// As for [`begin`](Self::begin), for each of those from `at` on. The loop's steps are 1.
    #[inline(always)]
    unsafe fn staged(raw: &Self::Raw, _at: &At<I>, _run: usize, work: impl FnOnce(&Self::Raw)) {
        work(raw);
    }

    /// Whether `raw` has what [`begin`](Self::begin) takes for granted in a [narrow](Form::narrow) launch.
    #[inline]
    fn is_narrow(_raw: &Self::Raw) -> bool {
        true
    }

    /// Starts bringing near what the iteration at this index will probably read.
    #[inline(always)]
    fn prefetch(_raw: &Self::Raw, _index: I::Axes, _form: Form) {}

    /// # Safety
    /// The host made `raw` for a range that holds `at`, and nothing else runs that iteration.
    unsafe fn begin(raw: &Self::Raw, at: &At<I>) -> Self::State;

    /// Stores what the iteration wrote.
    ///
    /// # Safety
    /// `state` came from `begin` with the same arguments.
    #[inline(always)]
    unsafe fn end(_raw: &Self::Raw, _at: &At<I>, _state: Self::State) {}
}

/// The value that the function gets, borrowed so that it cannot outlive the iteration.
pub trait Bind<'a, I: Index, M>: Param<I, M> {
    type Bound;

    /// # Safety
    /// `state` came from [`Param::begin`] with this `raw`.
    unsafe fn bind(raw: &'a Self::Raw, state: &'a mut Self::State) -> Self::Bound;
}

// SAFETY: elements have a defined layout, and each iteration gets a copy.
unsafe impl<T: Element, I: Index, M> Param<I, M> for T {
    type Raw = T;
    type State = ();

    #[inline(always)]
    unsafe fn begin(_: &T, _: &At<I>) {}
}

impl<'a, T: Element, I: Index, M> Bind<'a, I, M> for T {
    type Bound = T;

    #[inline(always)]
    unsafe fn bind(raw: &'a T, _: &'a mut ()) -> T {
        *raw
    }
}

/// How `&T` is passed: a value in device memory.
pub struct Resident<T>(PhantomData<T>);

// SAFETY: one pointer, only read through.
unsafe impl<T: Element, I: Index, M> Param<I, M> for Resident<T> {
    type Raw = *mut T;
    type State = ();

    #[inline(always)]
    unsafe fn begin(_: &*mut T, _: &At<I>) {}
}

impl<'a, T: Element, I: Index, M> Bind<'a, I, M> for Resident<T> {
    type Bound = &'a T;

    #[inline(always)]
    unsafe fn bind(raw: &'a *mut T, _: &'a mut ()) -> &'a T {
        &*hints::read_only(*raw)
    }
}

/// A list, since tuples have no defined layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Then<First, Rest>(pub First, pub Rest);

/// The empty list.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct End;

// SAFETY: holds nothing.
unsafe impl<I: Index, M> Param<I, M> for End {
    type Raw = End;
    type State = ();

    #[inline(always)]
    unsafe fn begin(_: &End, _: &At<I>) {}
}

impl<'a, I: Index, M> Bind<'a, I, M> for End {
    type Bound = End;

    #[inline(always)]
    unsafe fn bind(_: &'a End, _: &'a mut ()) -> End {
        End
    }
}

// SAFETY: `#[repr(C)]`, and each member answers for itself.
unsafe impl<A: Param<I, M>, B: Param<I, M>, I: Index, M> Param<I, M> for Then<A, B> {
    type Raw = Then<A::Raw, B::Raw>;
    type State = (A::State, B::State);
    const FIRST_AXIS_FASTEST: Option<bool> = match A::FIRST_AXIS_FASTEST {
        None => B::FIRST_AXIS_FASTEST,
        decided => decided,
    };
    const ALWAYS_RUNS: bool = A::ALWAYS_RUNS || B::ALWAYS_RUNS;
    const STAGES: bool = A::STAGES || B::STAGES;

    #[inline(always)]
    unsafe fn staged(raw: &Self::Raw, at: &At<I>, run: usize, work: impl FnOnce(&Self::Raw)) {
        A::staged(
            &raw.0,
            at,
            run,
            #[inline(always)]
            |first| {
                B::staged(
                    &raw.1,
                    at,
                    run,
                    #[inline(always)]
                    |rest| work(&Then(*first, *rest)),
                )
            },
        );
    }

    #[inline]
    fn is_narrow(raw: &Self::Raw) -> bool {
        A::is_narrow(&raw.0) & B::is_narrow(&raw.1)
    }

    #[inline(always)]
    fn prefetch(raw: &Self::Raw, index: I::Axes, form: Form) {
        A::prefetch(&raw.0, index, form);
        B::prefetch(&raw.1, index, form);
    }

    #[inline(always)]
    unsafe fn begin(raw: &Self::Raw, at: &At<I>) -> Self::State {
        (A::begin(&raw.0, at), B::begin(&raw.1, at))
    }

    #[inline(always)]
    unsafe fn end(raw: &Self::Raw, at: &At<I>, state: Self::State) {
        A::end(&raw.0, at, state.0);
        B::end(&raw.1, at, state.1);
    }
}

impl<'a, A: Bind<'a, I, M>, B: Bind<'a, I, M>, I: Index, M> Bind<'a, I, M> for Then<A, B> {
    type Bound = Then<A::Bound, B::Bound>;

    #[inline(always)]
    unsafe fn bind(raw: &'a Self::Raw, state: &'a mut Self::State) -> Self::Bound {
        Then(A::bind(&raw.0, &mut state.0), B::bind(&raw.1, &mut state.1))
    }
}
