//! A struct of parameters, which is passed as the list of its fields.

use super::{At, Bind, Form, Param};
use crate::Index;
use core::marker::PhantomData;

/// A struct that derives `Parameter`.
pub trait Structure {
    /// A tree of their [`Param`]s.
    type Fields;
}

/// Puts it together for an iteration.
pub trait Assemble<'a>: Structure {
    /// A tree of the fields' types, and the struct's own, with `'a` for every lifetime.
    type Parts;
    type Whole;

    fn assemble(parts: Self::Parts) -> Self::Whole;
}

/// How such a struct is passed.
pub struct Struct<S>(PhantomData<S>);

// SAFETY: each field answers for itself.
unsafe impl<S: Structure, I: Index, M> Param<I, M> for Struct<S>
where
    S::Fields: Param<I, M>,
{
    type Raw = <S::Fields as Param<I, M>>::Raw;
    type State = <S::Fields as Param<I, M>>::State;
    const FIRST_AXIS_FASTEST: Option<bool> = S::Fields::FIRST_AXIS_FASTEST;
    const STAGES: bool = S::Fields::STAGES;

    #[inline(always)]
    unsafe fn staged(raw: &Self::Raw, at: &At<I>, run: usize, work: impl FnOnce(&Self::Raw)) {
        S::Fields::staged(raw, at, run, work);
    }

    #[inline]
    fn is_narrow(raw: &Self::Raw) -> bool {
        S::Fields::is_narrow(raw)
    }

    #[inline(always)]
    fn prefetch(raw: &Self::Raw, index: I::Axes, form: Form) {
        S::Fields::prefetch(raw, index, form);
    }

    #[inline(always)]
    unsafe fn begin(raw: &Self::Raw, at: &At<I>) -> Self::State {
        S::Fields::begin(raw, &At { in_struct: true, ..*at })
    }

    #[inline(always)]
    unsafe fn end(raw: &Self::Raw, at: &At<I>, state: Self::State) {
        S::Fields::end(raw, at, state);
    }
}

impl<'a, S: Assemble<'a>, I: Index, M> Bind<'a, I, M> for Struct<S>
where
    S::Fields: Bind<'a, I, M, Bound = S::Parts>,
{
    type Bound = S::Whole;

    #[inline(always)]
    unsafe fn bind(raw: &'a Self::Raw, state: &'a mut Self::State) -> S::Whole {
        S::assemble(S::Fields::bind(raw, state))
    }
}
