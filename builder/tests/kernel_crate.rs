//! What the author of a kernel crate sees, through a real cargo build outside this workspace.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use warpweft_build::compiler::{self, Compiler};
use warpweft_build::error::Result;
use warpweft_build::{files, llvm, nvvm, process};

/// A workspace with the kernel crate `user` and a `no_std` crate `helper` that it uses.
///
/// The tests take turns with one such workspace, so that its dependencies are built once.
struct Fixture {
    root: PathBuf,
    _turn: File,
}

impl Fixture {
    /// `body` is the body of a kernel with the parameters `i`, `out: &mut f64` and `x: View<f64, 1>`.
    fn new(body: &str) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("a user's workspace");
        let _turn = files::lock(&files::with_suffix(&root, ".lock")).unwrap();
        llvm::setup().unwrap();
        let fixture = Self { root, _turn };
        let builder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let kernels = builder.with_file_name("kernels-gpu");
        fixture.write("Cargo.toml", WORKSPACE);
        fixture.write(
            "user/Cargo.toml",
            &format!(
                "[package]\nname = 'user'\nedition.workspace = true\n\
                 [features]\ncuda = ['warpweft-kernels/cuda']\n\
                 [dependencies]\nhelper.path = '../helper'\nwarpweft-kernels.path = {kernels:?}\n\
                 [build-dependencies]\nwarpweft-build.path = {builder:?}\n"
            ),
        );
        fixture.write("user/build.rs", "fn main() { warpweft_build::kernels(); }");
        fixture.write(
            "user/src/lib.rs",
            &format!(
                "#![no_std]\n#![forbid(unsafe_code)]\nuse warpweft_kernels::{{for_all, View}};\n#[for_all]\n\
                 pub fn example(i: usize, out: &mut f64, x: View<f64, 1>) {{\n    {body}\n}}\n"
            ),
        );
        fixture.helper("", "");
        fixture
    }

    fn write(&self, file: &str, text: &str) {
        files::write(&self.root.join(file), text).unwrap();
    }

    fn helper(&self, dependencies: &str, code: &str) {
        let package = "[package]\nname = 'helper'\nedition.workspace = true\n[dependencies]\n";
        self.write("helper/Cargo.toml", &format!("{package}{dependencies}"));
        self.write("helper/src/lib.rs", &format!("#![no_std]\n{code}"));
    }

    fn cargo(&self, arguments: &str) -> Command {
        let mut cargo = process::cargo();
        cargo.current_dir(&self.root).args(arguments.split(' '));
        cargo.env("CARGO_TARGET_DIR", self.root.join("target"));
        cargo
    }

    /// Builds with the `cuda` feature, and returns the PTX of the kernel's narrow form.
    fn build(&self, compiler: impl ToString) -> Result<String> {
        let mut check = self.cargo("check -p user --features cuda --message-format json-render-diagnostics");
        let messages = process::output(check.env(compiler::VARIABLE, compiler.to_string()))?;
        let mut messages =
            messages.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let is_users = |id: &serde_json::Value| id.as_str().is_some_and(|id| id.contains("/user#"));
        let script =
            messages.find(|message| message["out_dir"].is_string() && is_users(&message["package_id"]));
        let modules = files::list(&Path::new(script.unwrap()["out_dir"].as_str().unwrap()).join("ptx"))?;
        assert_eq!(modules.len(), 2, "{modules:?}");
        files::read(modules.iter().find(|path| path.to_string_lossy().ends_with("_narrow.ptx")).unwrap())
    }

    fn failure(&self, compiler: impl ToString) -> String {
        self.build(compiler).expect_err("the build succeeded").to_string()
    }
}

const WORKSPACE: &str = "[workspace]\nresolver = '2'\nmembers = ['user']\npackage.edition = '2021'\n\
                         [profile.dev.package.user]\ndebug-assertions = false\n";

/// The compilers that are set up, or the one that is forced.
fn compilers() -> Vec<Compiler> {
    let set_up =
        || nvvm::Toolchain::find().map(|_| Compiler::Nvvm).into_iter().chain([Compiler::Llvm]).collect();
    Compiler::forced().unwrap().map_or_else(set_up, |forced| vec![forced])
}

/// How PTX spells an `f64`.
fn literal(value: f64) -> String {
    format!("0d{:016X}", value.to_bits())
}

#[test]
fn a_compile_error_is_relayed_as_rustc_wrote_it() {
    let fixture = Fixture::new("*out = x[i] + missing;");
    // Cargo indents what a build script prints by two spaces.
    let expected = "
  error[E0425]: cannot find value `missing` in this scope
   --> user/src/lib.rs:6:19
    |
  6 |     *out = x[i] + missing;
    |                   ^^^^^^^ not found in this scope
";
    for compiler in compilers() {
        let error = fixture.failure(compiler);
        assert!(error.contains(expected), "{compiler}: {error}");
    }
}

#[test]
fn a_method_of_the_system_maths_library_does_not_build_for_the_gpu() {
    let fixture = Fixture::new("*out = x[i].exp();");
    process::output(&mut fixture.cargo("check -p user")).unwrap();
    for compiler in compilers() {
        let error = fixture.failure(compiler);
        assert!(error.contains("no method named `exp` found"), "{compiler}: {error}");
    }
}

#[test]
fn a_float_remainder_that_would_be_inexact_is_refused() {
    let error = Fixture::new("*out %= x[i];").failure(Compiler::Llvm);
    assert!(error.contains("uses `%` on floats"), "{error}");
}

#[test]
fn what_would_differ_from_the_cpu_does_not_build() {
    let helpers = "use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
        static COUNT: AtomicU32 = AtomicU32::new(0);
        #[inline] pub fn count() -> u32 { COUNT.fetch_add(1, Relaxed) }
        pub fn tree(n: u32) -> u32 { if n < 2 { n } else { tree(n - 1) * tree(n - 2) + 1 } }";
    let never_written = "use core::sync::atomic::*; static SET_BY_THE_HOST: AtomicU32 = AtomicU32::new(0);
        *out = x[i] * SET_BY_THE_HOST.load(Ordering::Relaxed) as f64;";
    for (body, words) in [
        ("*out = helper::tree(x[i] as u32) as f64;", "`helper::tree`, which can call itself"),
        ("*out = x[i] + helper::count() as f64;", "uses `core`'s atomics"),
        (never_written, "uses `core`'s atomics"),
        ("*out = x[i] + warpweft_kernels::raw::lane() as f64;", "a thread's position"),
    ] {
        let fixture = Fixture::new(body);
        fixture.helper("", helpers);
        for compiler in compilers() {
            let error = fixture.failure(compiler);
            assert!(error.contains(words), "{compiler}, {body}: {error}");
        }
    }
}

#[test]
fn panics_with_formatted_messages_are_not_taken_for_recursion() {
    let fixture =
        Fixture::new("*out = f64::from(u8::try_from(x[i] as u32).unwrap()) + \"text\"[..i].len() as f64;");
    compilers().into_iter().for_each(|compiler| drop(fixture.build(compiler).unwrap()));
}

#[test]
fn kernels_are_checked_where_their_profile_has_debug_assertions() {
    let fixture = Fixture::new("*out = f64::from(x[i] as u32 * 3);");
    let message = b"with overflow".map(|byte| byte.to_string()).join(", ");
    for compiler in compilers() {
        fixture.write("Cargo.toml", WORKSPACE);
        assert!(!fixture.build(compiler).unwrap().contains(&message), "{compiler}");
        fixture.write("Cargo.toml", &WORKSPACE.replace("false", "true"));
        assert!(fixture.build(compiler).unwrap().contains(&message), "{compiler}");
    }
}

#[test]
fn docs_rs_gets_no_ptx() {
    let fixture = Fixture::new("*out = x[i];");
    process::output(
        fixture.cargo("check -p user --features cuda").env("DOCS_RS", "1").env(compiler::VARIABLE, "none"),
    )
    .unwrap();
}

#[test]
fn an_unknown_compiler_is_an_error() {
    let error = Fixture::new("*out = x[i];").failure("gcc");
    assert!(error.contains("WARPWEFT_COMPILER: `gcc` is not a compiler"), "{error}");
}

#[test]
fn kernels_follow_edits_of_a_dependency_and_are_otherwise_fresh() {
    let fixture = Fixture::new("*out = x[i] * helper::FACTOR;");
    for compiler in compilers() {
        for factor in [1.75, 3.25] {
            fixture.helper("", &format!("pub const FACTOR: f64 = {factor};"));
            assert!(fixture.build(compiler).unwrap().contains(&literal(factor)), "{compiler}");
        }
        let mut again = fixture.cargo("check -p user --features cuda --verbose --color never");
        let said = process::capture(again.env(compiler::VARIABLE, compiler.to_string())).unwrap().stderr;
        let said = String::from_utf8_lossy(&said);
        assert!(said.contains("Fresh user"), "{compiler}: {said}");
    }
}

#[test]
fn a_short_body_is_deep_and_a_long_one_stays_in_proportion() {
    let looped =
        "let mut y = x[i];\nfor _ in 0..64 { y = warpweft_kernels::math::tanh(y + x[i]); }\n*out = y;";
    let local_array = "let mut all = [0.0; 48];\nfor k in 0..48 { all[k] = warpweft_kernels::math::exp(x[i + k]); }\n\
                       for k in 0..48 { *out += all[k] * all[47 - k]; }";
    for compiler in compilers() {
        let [short, looped, local_array] =
            ["*out = x[i];", looped, local_array].map(|body| Fixture::new(body).build(compiler).unwrap());
        assert!(short.contains("_deep") && short.contains("ld.global.nc"), "{compiler}: {short}");
        assert!(!looped.contains("_deep") && looped.len() < 60_000, "{compiler}: {} bytes", looped.len());
        assert!(!local_array.contains("_deep") && !local_array.contains(".local"), "{compiler}");
    }
}

#[test]
fn faults_name_files_as_the_host_build_does() {
    let fixture = Fixture::new("*out = x[i];");
    let bytes = b"user/src/lib.rs".map(|byte| byte.to_string()).join(", ");
    for compiler in compilers() {
        let ptx = fixture.build(compiler).unwrap();
        assert!(ptx.contains(&format!("{{{bytes}")), "{compiler}: {ptx}");
    }
}

#[test]
fn kernels_use_the_versions_and_patches_of_the_host_build() {
    let fixture = Fixture::new("*out = x[i] * helper::SIZE as f64;");
    fixture.helper(
        "adler2 = { version = '2', default-features = false }",
        "pub const SIZE: usize = core::mem::size_of::<adler2::Adler32>();",
    );
    process::output(&mut fixture.cargo("generate-lockfile")).unwrap();
    process::output(&mut fixture.cargo("update adler2 --precise 2.0.0")).unwrap();
    fixture.build(Compiler::Llvm).unwrap();
    let workspaces = files::list(&fixture.root.join("target/warpweft/llvm")).unwrap();
    let locks = workspaces.iter().filter_map(|workspace| files::read(&workspace.join("Cargo.lock")).ok());
    let locks: String = locks.collect();
    assert!(locks.contains("name = \"adler2\"\nversion = \"2.0.0\""));
    assert_eq!(
        locks.matches("name = \"adler2\"").count(),
        locks.matches("name = \"adler2\"\nversion = \"2.0.0\"").count()
    );

    fixture.write("fork/Cargo.toml", "[package]\nname = 'adler2'\nversion = '2.0.0'\n");
    fixture.write("fork/src/lib.rs", "#![no_std]\npub type Adler32 = [u8; 12345];");
    fixture.write("Cargo.toml", &format!("{WORKSPACE}[patch.crates-io]\nadler2.path = 'fork'\n"));
    for compiler in compilers() {
        assert!(fixture.build(compiler).unwrap().contains(&literal(12345.0)), "{compiler}");
    }
}
