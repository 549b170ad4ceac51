//! What the patches mend. `cargo xtask test` runs the ignored tests once nvvm is set up.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use warpweft_build::compiler::Compiler;
use warpweft_build::error::Result;
use warpweft_build::project::Project;
use warpweft_build::workspace::KernelCrate;
use warpweft_build::{compile, files, nvvm, process, ptx};

const PRELUDE: &str = r#"#![no_std]
use core::arch::asm;
use core::sync::atomic::{Ordering::*, *};
use cuda_std::kernel;
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { unsafe { asm!("exit;", options(noreturn)) } }
"#;

/// Compiles a crate of Rust-CUDA kernels, and returns the folder of their PTX files.
fn build(name: &str, dependencies: &str, code: &str) -> Result<PathBuf> {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = scratch.join("nvvm's crates").join(name);
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2021'\n[workspace]\n\
         [target.'cfg(warpweft_nvvm)'.dependencies]\ncuda_std = '0.2.2'\n\
         [dependencies]\n{dependencies}"
    );
    files::write(&folder.join("Cargo.toml"), manifest)?;
    files::write(&folder.join("src/lib.rs"), format!("{PRELUDE}{code}"))?;
    let project = Project::new(&folder, scratch.parent().unwrap());
    let output = folder.join("ptx");
    let kernel_crate = KernelCrate {
        name: name.into(),
        folder,
        features: Vec::new(),
        rust_version: None,
        is_checked: false,
    };
    let compiled = compile::compile(&project, &kernel_crate, Compiler::Nvvm)?;
    ptx::write_all(&compiled.kernels, &output)?;
    Ok(output)
}

/// The PTX of a kernel of `mended.rs`, with single spaces, once it has assembled and has no trap.
fn mended(kernel: &str) -> String {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        build("mended", "", include_str!("mended.rs")).unwrap_or_else(|error| panic!("{error}"))
    });
    let file = BUILT.join(format!("{kernel}.ptx"));
    let mut ptxas = Command::new(std::env::var_os("PTXAS").unwrap_or_else(|| "ptxas".into()));
    ptxas.args(["-arch=sm_75", "-o", "/dev/null"]).arg(&file);
    process::output(&mut ptxas).unwrap_or_else(|error| panic!("{error}"));
    let text = files::read(&file).unwrap();
    assert!(!text.contains("trap;"), "{kernel} has a trap:\n{text}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

fn refusal(name: &str, dependencies: &str, code: &str) -> String {
    build(name, dependencies, code).unwrap_err().to_string()
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn integer_operations_fold_to_what_const_evaluation_gives() {
    let ptx = mended("folded");
    let wrong: Vec<_> = ptx.split(".pragma ").skip(1).collect();
    let wrong: Vec<_> = wrong.iter().flat_map(|rest| rest.split(';').next()).collect();
    assert_eq!(wrong, [r#""differs: on purpose""#]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn wide_and_narrow_integers_assemble() {
    assert_has(&mended("integers"), &["clz.b64", "popc.b64", "brev.b64"]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn float_remainder_is_not_a_rounded_division() {
    assert!(!mended("remainder").contains("div.rn.f64"));
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn a_choice_between_a_number_and_zero_is_not_a_min_which_could_give_negative_zero() {
    assert_has(&mended("negative_part"), &["selp.f64"]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn core_atomics_keep_their_ordering() {
    let instructions = [
        "fence.sc.sys; ld.acquire.sys.global.u32",
        "ld.relaxed.sys.global.u8",
        "st.release.sys.global.u8",
        "atom.acq_rel.sys.global.cas.b64",
        "atom.relaxed.sys.global.min.s64",
        "atom.acquire.sys.global.max.u32",
        "fence.acq_rel.sys",
    ];
    assert_has(&mended("core_atomics"), &instructions);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn cuda_std_atomics_and_fences_have_their_scope() {
    let ptx = mended("cuda_std_atomics");
    let instructions = [
        "atom.relaxed.sys.global.add.f64",
        "atom.acq_rel.gpu.global.xor.b32",
        "atom.relaxed.cta.global.min.s64",
        "ld.acquire.gpu.global.u64",
        "membar.gl",
    ];
    assert_has(&ptx, &instructions);
    assert!(!ptx.contains("call"), "they are not inlined:\n{ptx}");
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn cuda_std_instructions_assemble() {
    assert_has(&mended("instructions"), &["%laneid;", "isspacep.shared"]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn dynamic_shared_memory_has_no_length() {
    let declaration = ".extern .shared .align 16 .b8 _Zcuda_std_dyn_shared[];";
    assert_has(&mended("shared_memory"), &[declaration, "st.shared.u32"]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn a_large_static_is_in_global_memory_and_its_index_check_reaches_the_panic_handler() {
    let ptx = mended("large_static");
    assert_has(&ptx, &["[80000]", "exit;"]);
    for unwanted in [".const", ".local", "3fmt"] {
        assert!(!ptx.contains(unwanted), "it has `{unwanted}`");
    }
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn parameters_have_the_hosts_size_and_alignment() {
    let parameters = [
        ".align 32 .b8 parameters_param_1[32]",
        ".align 8 .b8 parameters_param_2[24]",
        ".align 16 .b8 parameters_param_3[16]",
    ];
    assert_has(&mended("parameters"), &parameters);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn a_barrier_between_two_branches_is_not_copied_into_them() {
    assert_eq!(mended("barrier").matches("bar.sync").count(), 1);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn a_short_loop_that_ends_with_a_check_keeps_its_array_in_registers() {
    assert!(!mended("checked_loop").contains(".local"));
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn an_endless_loop_or_tail_call_is_kept() {
    let code = "#[inline(never)] fn bottomless(x: u32) -> u32 { bottomless(x) }
                #[kernel] pub unsafe fn k(x: u32, out: *mut u32) { *out = bottomless(x); }";
    let ptx = files::read(&build("endless", "", code).unwrap().join("k.ptx")).unwrap();
    assert!(ptx.contains("bra.uni") && !ptx.contains("ret;") && !ptx.contains("st.global"), "{ptx}");
    assert_has(&mended("endless_loop"), &["halt"]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn recursion_that_needs_a_stack_is_refused() {
    let code =
        "fn branches(x: u32) -> u32 { if x < 2 { x } else { branches(x - 1) / branches(x - 2).max(1) } }
                #[kernel] pub unsafe fn k(x: u32, out: *mut u32) { *out = branches(x); }";
    assert_has(&refusal("recursive", "", code), &["branches`, which can call itself"]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn atomics_that_the_gpu_lacks_are_compile_errors() {
    for (atomic, operation, why) in
        [("AtomicU8", "fetch_add", "an atomic of 8 bits"), ("AtomicU32", "fetch_nand", "no `fetch_nand`")]
    {
        let code = format!("#[kernel] pub unsafe fn k(a: &{atomic}) {{ a.{operation}(1, SeqCst); }}");
        assert_has(&refusal("lacking", "", &code), &[why]);
    }
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn a_debug_build_is_refused() {
    let toolchain = nvvm::Toolchain::stamp_path().unwrap().with_extension("");
    let cuda = nvvm::Toolchain::require().unwrap().cuda();
    let backend = toolchain.join("lib/librustc_codegen_nvvm.so");
    let libraries =
        [toolchain.join("sysroot/lib"), toolchain.with_file_name(format!("cuda-{cuda}/nvvm/lib64"))];
    for flag in ["-Cdebuginfo=2", "-Cllvm-args=-opt=0"] {
        let mut rustc = Command::new(toolchain.join("bin/rustc-switch"));
        rustc.env("LD_LIBRARY_PATH", std::env::join_paths(&libraries).unwrap());
        rustc.arg(format!("-Zcodegen-backend={}", backend.display()));
        rustc.env("RUSTC_BOOTSTRAP", "1").args([flag, "-"]);
        let error = process::output(&mut rustc).unwrap_err().to_string();
        assert_has(&error, &["a debug build would crash libNVVM"]);
    }
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn a_dependency_for_a_newer_rust_is_named_and_not_replaced() {
    let half = "half = { version = '2.4', default-features = false }";
    let error = refusal("too-new", half, "");
    assert_has(&error, &["half 2.", "WARPWEFT_COMPILER=llvm"]);
}

#[test]
#[ignore = "needs the nvvm compiler"]
fn a_second_set_up_does_nothing() {
    let stamp = nvvm::Toolchain::stamp_path().unwrap();
    let written = || stamp.metadata().unwrap().modified().unwrap();
    let cuda = nvvm::Toolchain::require().unwrap().cuda().to_string();
    let before = written();
    let output = process::capture(setup().args(["--cuda", &cuda])).unwrap();
    assert_eq!(output.stderr, b"The nvvm compiler is set up.\n");
    assert_eq!(written(), before);
}

fn setup() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpweft-build"));
    command.args(["setup", "nvvm"]);
    command
}

/// What set-up says with an empty cache and no program to run.
fn refusal_on_a_bare_machine(arguments: &[&str]) -> String {
    let empty = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bare machine");
    let mut setup = setup();
    setup.envs(["WARPWEFT_CACHE", "RUSTUP_HOME", "PATH"].map(|name| (name, &empty)));
    process::output(setup.args(arguments)).unwrap_err().to_string()
}

#[test]
fn every_missing_prerequisite_is_named_at_once() {
    let error = refusal_on_a_bare_machine(&["--cuda=13"]);
    assert_has(&error, &["micromamba", "pip", "`c++`", "`apt-get`", "rustc-dev"]);
}

#[test]
fn bad_options_are_named() {
    assert_has(&refusal_on_a_bare_machine(&["--cuda", "11"]), &["12 or 13"]);
    assert_has(&refusal_on_a_bare_machine(&["--cuda"]), &["`--cuda` is not"]);
    let current = process::output(Command::new("rustc").arg("--print=sysroot")).unwrap();
    let error = refusal_on_a_bare_machine(&["--cuda=13", "--rust", current.trim_end()]);
    assert_has(&error, &["needs 1.63"]);
}
