//! Builds one package with `CudaBuilder`, which only a program built by Rust 1.63 can call.
//!
//! Usage: `cuda-build OUT.ptx [build-std | cargo=ARGUMENT | all=RUSTC_FLAG | root=RUSTC_FLAG]...`

use cuda_builder::{CudaBuilder, NvvmArch};

fn main() {
    let mut arguments = std::env::args().skip(1);
    // Cargo runs in `/`, where it finds no configuration that was written for a newer cargo.
    let mut builder = CudaBuilder::new("/")
        .copy_to(arguments.next().expect("the first argument names the PTX"))
        .arch(NvvmArch::Compute75)
        // Either of these would give other bits than the CPU does.
        .fma_contraction(false)
        .override_libm(false);
    builder.build_std = false;
    for argument in arguments {
        match argument.split_once('=') {
            Some(("cargo", value)) => builder.build_args.push(value.into()),
            Some(("all", value)) => builder.rustflags.push(value.into()),
            Some(("root", value)) => builder.crate_flags.push(value.into()),
            None if argument == "build-std" => builder.build_std = true,
            _ => panic!("unknown argument `{}`", argument),
        }
    }
    if let Err(error) = builder.build() {
        eprintln!("{}", error);
        std::process::exit(1);
    }
}
