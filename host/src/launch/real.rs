//! Lets code that is generic over `T: Real` launch a kernel with instances for `f32` and `f64`,
//! without a `where …: Compiled` that every caller would have to repeat.

use std::marker::PhantomData;
use warpweft_kernels::__private::{At, Image, ParamState, RawParams};
use warpweft_kernels::{Compiled, Kernel, Real};

/// `for_real!(axpy::<T>)` stands for the kernel `axpy::<T>` in a launch.
macro_rules! for_real {
    ($kernel:ident::<$real:ty $(, $rest:tt)*>) => {
        || {
            $crate::launch::real::ForReal::<$real, _, _, _>::new(
                $kernel::<$real $(, $rest)*>,
                $kernel::<f32 $(, $rest)*>,
                $kernel::<f64 $(, $rest)*>,
            )
        }
    };
}
pub(crate) use for_real;

/// The kernel `K`, which is `Single` if `T` is `f32` and `Double` otherwise.
pub(crate) struct ForReal<T, K, Single, Double>(PhantomData<(T, K, Single, Double)>);

impl<T, K, Single, Double> ForReal<T, K, Single, Double> {
    /// Only for [`for_real`].
    pub fn new(_: fn() -> K, _: fn() -> Single, _: fn() -> Double) -> Self {
        Self(PhantomData)
    }
}

// SAFETY: everything is `K`'s.
unsafe impl<T: Real, K: Kernel, Single: 'static, Double: 'static> Kernel for ForReal<T, K, Single, Double> {
    const NAME: &'static str = K::NAME;
    const UNROLLED: bool = K::UNROLLED;
    type Index = K::Index;
    type Value = K::Value;
    type Reduction = K::Reduction;
    type Mode = K::Mode;
    type Params = K::Params;

    #[inline(always)]
    unsafe fn iterate(at: &At<K::Index>, raw: &RawParams<K>, state: &mut ParamState<K>) -> K::Value {
        // SAFETY: the caller's promise.
        unsafe { K::iterate(at, raw, state) }
    }
}

// SAFETY: `Real` is sealed, so this is the image of `K`.
unsafe impl<T: Real, K, Single: Compiled, Double: Compiled> Compiled for ForReal<T, K, Single, Double> {
    fn image() -> &'static Image {
        if size_of::<T>() == size_of::<f32>() { Single::image() } else { Double::image() }
    }
}
