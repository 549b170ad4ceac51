//! Other crates' arrays, each behind the feature of its name.

#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "sprs")]
mod sprs;
