//! Relaxed atomic instructions that the whole device sees, on global or shared memory. Those that change
//! the value return the earlier one.

#[cfg(not(target_os = "cuda"))]
mod cpu;
#[cfg(all(target_os = "cuda", not(warpweft_nvvm)))]
mod llvm;
#[cfg(warpweft_nvvm)]
mod nvvm;

/// # Safety
/// Every function needs an aligned pointer that is valid for reads and writes.
pub trait Word: Copy {
    unsafe fn load(target: *mut Self) -> Self;
    unsafe fn swap(target: *mut Self, value: Self) -> Self;
    unsafe fn compare_and_swap(target: *mut Self, expected: Self, value: Self) -> Self;
}

/// # Safety
/// Every function needs an aligned pointer that is valid for reads and writes.
pub trait Integer: Copy {
    unsafe fn add(target: *mut Self, value: Self) -> Self;
    unsafe fn min(target: *mut Self, value: Self) -> Self;
    unsafe fn max(target: *mut Self, value: Self) -> Self;
}

/// # Safety
/// Every function needs an aligned pointer that is valid for reads and writes.
pub trait Float: Copy {
    /// `None`, and nothing done, on a processor without the instruction. In global memory a GPU's
    /// `f32` form takes subnormal operands and results for zero.
    unsafe fn add(target: *mut Self, value: Self) -> Option<Self>;
}
