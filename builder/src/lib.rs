//! Compiles a warpweft kernel crate to PTX from its build script.
