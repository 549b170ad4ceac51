//! Rust 1.63 with `rustc-dev`, the compiler's own crates, which a back end links to.
//!
//! rustup has them ready-made. Without it they are built from Debian's source package.

use super::{HOST, copy_tree, folder};
use crate::error::{At, Error, Result};
use crate::fetch::{self, Dependencies};
use crate::{cache, files, process};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE_PACKAGE: &str = "rustc=1.63.0+dfsg1-2";
const SOURCE_ARCHIVE: &str = "rustc_1.63.0+dfsg1.orig.tar.xz";
const SOURCE_SHA256: &str = "ad79e62b57ab06516595da2513369b0285b6e2bde1331c00a4197f492f7fad3d";
const FROM_RUSTUP: &str =
    "`rustup toolchain install 1.63.0 --component rustc-dev,rust-src,llvm-tools-preview`";
const LIBRARY_SOURCES: &str = "lib/rustlib/src/rust/library";

/// The version must read exactly as the stock compiler's, or neither accepts the other's libraries.
const BUILD_SETTINGS: [(&str, &str); 8] = [
    ("CFG_RELEASE", "1.63.0"),
    ("CFG_RELEASE_CHANNEL", "nightly"),
    ("CFG_VERSION", "1.63.0 (4b91a6ea7 2022-08-08)"),
    ("CFG_VER_HASH", "4b91a6ea7258a947e59c6522cd5898e7c0a6a88f"),
    ("CFG_VER_DATE", "2022-08-08"),
    ("CFG_COMPILER_HOST_TRIPLE", HOST),
    ("CFG_LIBDIR_RELATIVE", "lib"),
    ("RUSTC_INSTALL_BINDIR", "bin"),
];
const BUILD_FLAGS: [&str; 4] = [
    "-Zforce-unstable-if-unmarked",
    "-Cprefer-dynamic",
    "--cap-lints=allow",
    "-Clink-args=-Wl,-rpath,$ORIGIN/../lib",
];
const BUILD_MANIFEST: &str = r#"[workspace]
members = ["compiler/rustc"]
exclude = ["library", "vendor"]

[profile.release]
opt-level = 1
"#;

/// Rust 1.63, as one folder or two.
#[derive(Debug)]
pub struct Rust {
    /// The toolchain whose cargo is used, and whose rustc compiles for the host.
    pub stock: PathBuf,
    /// The sysroot with `rustc-dev`, whose rustc can load the back end.
    pub dev: PathBuf,
}

impl Rust {
    /// Checks that `sysroot` is Rust 1.63 with the components that the back end needs.
    pub fn given(sysroot: &Path) -> Result<Self> {
        let sysroot = sysroot.canonicalize().at(sysroot)?;
        let version = process::output(Command::new(sysroot.join("bin/rustc")).arg("--version"))?;
        if !version.starts_with("rustc 1.63.") {
            let (sysroot, version) = (sysroot.display(), version.trim());
            return Err(Error::Invalid(format!(
                "{sysroot} holds {version}, and the nvvm compiler needs 1.63: run {FROM_RUSTUP}"
            )));
        }
        let libraries = files::list(&host_libraries(&sysroot))?;
        let is_compiler_crate = |path: &PathBuf| file_name(path).starts_with("librustc_middle-");
        for (component, present) in [
            ("rustc-dev", libraries.iter().any(is_compiler_crate)),
            ("rust-src", sysroot.join(LIBRARY_SOURCES).is_dir()),
            ("cargo", sysroot.join("bin/cargo").is_file()),
        ] {
            if !present {
                let what = format!("`{component}` in {}", sysroot.display());
                return Err(Error::missing(what, format!("run {FROM_RUSTUP}")));
            }
        }
        Ok(Self { stock: sysroot.clone(), dev: sysroot })
    }

    /// The one that was built before, else rustup's.
    pub fn find() -> Option<Self> {
        let built = Self::in_cache().ok()?;
        if cache::is_ready(&built.dev, &recipe()) && built.stock.join("bin/rustc").is_file() {
            return Some(built);
        }
        let rustup = env::var_os("RUSTUP_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".rustup")))?;
        ["1.63.0", "1.63"]
            .into_iter()
            .find_map(|version| Self::given(&rustup.join(format!("toolchains/{version}-{HOST}"))).ok())
    }

    /// Fetches the stock toolchain and builds the compiler's crates with it.
    pub fn build() -> Result<Self> {
        let rust = Self::in_cache()?;
        let packages = ["rust=1.63.0", &format!("rust-std-{HOST}=1.63.0")];
        fetch::conda(&rust.stock, &packages, Dependencies::Without)?;
        let source = folder("rustc-source")?;
        cache::ensure(&rust.dev, &recipe(), || {
            // The source folder outlives an interruption, and cargo goes on where it stopped.
            cache::ensure(&source, &recipe(), || unpack_source(&source))?;
            note!("Building the compiler's crates, once: this is the long step");
            let mut build = rust.cargo(&source, &BUILD_FLAGS)?;
            build.args(["--release", "--target", HOST, "--package", "rustc-main"]);
            process::run(build.envs(BUILD_SETTINGS))?;
            rust.assemble_sysroot(&source)
        })?;
        files::remove(&source)?;
        Ok(rust)
    }

    /// `cargo build` for the workspace in `root`, with the packages in its `vendor` folder.
    pub fn cargo(&self, root: &Path, rustflags: &[&str]) -> Result<Command> {
        let mut cargo = offline_command(&self.stock.join("bin/cargo"), root)?;
        cargo
            .env("RUSTC", self.stock.join("bin/rustc"))
            .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"))
            .args(["build", "--manifest-path"])
            .arg(root.join("Cargo.toml"));
        Ok(cargo)
    }

    /// The sources of `core` and `alloc`.
    pub fn library_sources(&self) -> PathBuf {
        self.dev.join(LIBRARY_SOURCES)
    }

    fn in_cache() -> Result<Self> {
        Ok(Self { stock: folder("rust")?, dev: folder("rustc-dev")? })
    }

    fn assemble_sysroot(&self, source: &Path) -> Result<()> {
        let built = source.join("target").join(HOST).join("release");
        let macros = source.join("target/release/deps");
        let copy_libraries = |from: &Path, to: &Path, wanted: &dyn Fn(&str) -> bool| {
            let mut libraries = files::list(from)?.into_iter();
            libraries.try_for_each(|path| match file_name(&path) {
                name if wanted(name) => files::copy(&path, &to.join(name)),
                _ => Ok(()),
            })
        };
        let shared = |name: &str| name.ends_with(".so");
        let any = |name: &str| shared(name) || name.ends_with(".rlib");
        let for_linking = host_libraries(&self.dev);
        for from in [host_libraries(&self.stock), built.join("deps")] {
            copy_libraries(&from, &for_linking, &any)?;
            copy_libraries(&from, &self.dev.join("lib"), &shared)?;
        }
        copy_libraries(&macros, &for_linking, &shared)?;
        files::copy(&built.join("rustc-main"), &self.dev.join("bin/rustc"))?;
        copy_tree(&source.join("library"), &self.library_sources())
    }
}

/// A command under which cargo 1.63, which cannot read today's registries, takes its packages from
/// `root/vendor` and reads no configuration but ours.
pub fn offline_command(program: &Path, root: &Path) -> Result<Command> {
    let home = root.join("cargo-home");
    let config = "source.crates-io.replace-with = 'vendor'\nsource.vendor.directory = 'vendor'\n";
    files::write(&home.join("config.toml"), config)?;
    let mut command = process::isolated(program);
    command
        .current_dir("/")
        .env("CARGO_HOME", home)
        .env("CARGO_NET_OFFLINE", "true")
        .env("RUSTC_BOOTSTRAP", "1");
    Ok(command)
}

/// The programs that [`Rust::build`] runs, or how to do without each.
pub fn tools_to_build() -> Vec<Result<PathBuf>> {
    let remedy = format!("it is needed to fetch Rust 1.63's source; without it, run {FROM_RUSTUP}");
    let tools = ["apt-get", "sha256sum", "tar", "xz"];
    tools.map(|tool| process::require(tool, &remedy)).into()
}

fn recipe() -> String {
    format!("{SOURCE_SHA256} {BUILD_SETTINGS:?} {BUILD_FLAGS:?} {BUILD_MANIFEST}")
}

fn host_libraries(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/rustlib").join(HOST).join("lib")
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

fn unpack_source(source: &Path) -> Result<()> {
    note!("Fetching {SOURCE_PACKAGE} from Debian");
    let download = source.join("download");
    let archive = download_source(&download)?;
    let mut unpack = Command::new("tar");
    unpack.current_dir(source).arg("-xf").arg(archive);
    unpack.args(["--no-same-owner", "--strip-components=1"]);
    let parts = ["compiler", "library", "vendor"].map(|part| format!("rustc-1.63.0-src/{part}"));
    process::output(unpack.args(parts))?;
    files::remove(&download)?;

    files::write(&source.join("Cargo.toml"), BUILD_MANIFEST)?;
    // Debian removes binary files from the vendored crates, which spoils their own checksums.
    for vendored in files::list(&source.join("vendor"))? {
        let checksums = vendored.join(".cargo-checksum.json");
        if checksums.exists() {
            files::write(&checksums, r#"{"files":{}}"#)?;
        }
    }
    // It also removes jemalloc, which is optional but must resolve.
    let manifest = source.join("compiler/rustc/Cargo.toml");
    let text = files::read(&manifest)?;
    let before_jemalloc = text.split("[dependencies.jemalloc-sys]").next();
    files::write(&manifest, before_jemalloc.unwrap_or_default())
}

/// Runs apt with lists of its own, so that it needs no root and changes nothing on the machine.
fn download_source(folder: &Path) -> Result<PathBuf> {
    for part in ["lists/partial", "cache/archives/partial", "parts"] {
        files::create_dir(&folder.join(part))?;
    }
    // Other distributions lack Debian's key. The pinned checksum vouches for the archive instead.
    let line = format!("deb-src [trusted=yes] {} bookworm main\n", debian_mirror());
    files::write(&folder.join("sources.list"), line)?;
    let apt = |arguments: &[&str]| {
        let mut apt = Command::new("apt-get");
        for (setting, name) in [
            ("Dir::Etc::SourceList", "sources.list"),
            ("Dir::Etc::SourceParts", "parts"),
            ("Dir::State::Lists", "lists"),
            ("Dir::Cache", "cache"),
        ] {
            apt.arg(format!("-o{setting}={}", folder.join(name).display()));
        }
        process::output(apt.current_dir(folder).args(arguments))
    };
    apt(&["update"])?;
    apt(&["source", "--download-only", SOURCE_PACKAGE])?;

    let mut checksum = Command::new("sha256sum");
    let found = process::output(checksum.current_dir(folder).arg(SOURCE_ARCHIVE))?;
    if !found.starts_with(SOURCE_SHA256) {
        return Err(Error::Invalid(format!(
            "the mirror's {SOURCE_ARCHIVE} does not have the SHA-256 {SOURCE_SHA256}"
        )));
    }
    Ok(folder.join(SOURCE_ARCHIVE))
}

/// The mirror that this machine gets Debian from, or Debian's default on another distribution.
fn debian_mirror() -> String {
    let mut list = Command::new("apt-get");
    list.args(["indextargets", "--no-release-info"]);
    let configured = process::output(list.args(["--format", "$(REPO_URI)"])).unwrap_or_default();
    let mirror =
        configured.lines().find(|address| address.contains("debian.") && address.ends_with("/debian/"));
    mirror.unwrap_or("http://deb.debian.org/debian/").into()
}
