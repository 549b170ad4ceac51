//! Giving cargo 1.63, which cannot read today's registries, dependencies that it can build.
//!
//! The current cargo resolves and downloads them. What runs on the GPU keeps the host build's
//! version, since both must compute the same. What only runs during the build, such as `syn`, goes
//! back to a version for Rust 1.63.

use super::copy_tree;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::{cache, files, process};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUST: (u32, u32) = (1, 63);

/// A file of libm 0.2.16, a call in it, and its replacement. Integers have no `ilog2` in Rust 1.63,
/// so there libm's trait method of that name calls itself for ever, and `fmod` returns garbage.
const LIBM_FIX: [&str; 3] = [
    "src/math/support/int_traits.rs",
    "<Self>::ilog2(self)",
    "(<Self>::BITS - 1).wrapping_sub(<Self>::leading_zeros(self))",
];

/// Points `workspace` at the patched `cuda_std` and makes `target_dir/vendor` hold exactly its
/// dependencies. Returns the flags that give their files the names they have in the host build.
pub fn prepare(
    project: &Project,
    workspace: &Path,
    cuda_std: &Path,
    target_dir: &Path,
) -> Result<Vec<String>> {
    let manifest = workspace.join("Cargo.toml");
    let path = toml::Value::from(cuda_std.to_string_lossy().as_ref());
    let patch = format!("\n[patch.crates-io.cuda_std]\npath = {path}\n");
    files::write(&manifest, files::read(&manifest)? + &patch)?;

    // Going back to older versions asks the registry, so it is done once for each host lock file.
    let lock_file = workspace.join("Cargo.lock");
    let seed = cache::digest(files::read(&lock_file)?);
    let resolved = workspace.join(format!(".resolved-{seed}.lock"));
    if resolved.exists() {
        files::copy(&resolved, &lock_file)?;
    }
    let packages = resolve(project, workspace)?;
    // The two formats differ only in how they write git sources, and there are none.
    let lock = files::read(&lock_file)?.replacen("\nversion = 4\n", "\nversion = 3\n", 1);
    files::write(&lock_file, &lock)?;
    files::write(&resolved, &lock)?;

    let lock = lock.parse().map_err(|error| Error::Invalid(format!("{}: {error}", lock_file.display())))?;
    link_packages(&packages, &lock, target_dir)
}

struct Package {
    name: String,
    version: String,
    folder: PathBuf,
    from_registry: bool,
    /// The oldest Rust that it says it needs.
    rust: (u32, u32),
}

impl Package {
    fn from_metadata(package: &Value) -> Self {
        let text = |key: &str| package[key].as_str().unwrap_or_default();
        let mut numbers = text("rust_version").split('.').flat_map(str::parse);
        let declared = numbers.next().zip(numbers.next()).unwrap_or_default();
        let of_edition = if text("edition") > "2021" { (1, 85) } else { (1, 0) };
        Self {
            name: text("name").into(),
            version: text("version").into(),
            folder: Path::new(text("manifest_path")).with_file_name(""),
            from_registry: !package["source"].is_null(),
            rust: declared.max(of_edition),
        }
    }

    fn too_new(&self) -> Error {
        let Self { name, version, .. } = self;
        let (major, minor) = self.rust;
        Error::Invalid(format!(
            "{name} {version} needs Rust {major}.{minor}, and the nvvm compiler is Rust 1.63: \
             choose an older version with `cargo update {name} --precise VERSION`, \
             or set WARPWEFT_COMPILER=llvm"
        ))
    }
}

/// The current cargo, preferring versions that the manifest's `rust-version` can build.
fn cargo(project: &Project, subcommand: &str, workspace: &Path) -> Command {
    let mut cargo = project.cargo(subcommand, workspace);
    cargo.env("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback");
    cargo
}

fn resolve(project: &Project, workspace: &Path) -> Result<Vec<Package>> {
    let mut tried = Vec::new();
    loop {
        let packages = metadata(project, workspace)?;
        let too_new: Vec<_> = packages.iter().filter(|p| p.rust > RUST).collect();
        let Some(first) = too_new.first() else {
            return Ok(packages);
        };
        let on_gpu = gpu_packages(project, workspace)?;
        let runs_on_gpu = |p: &Package| {
            let name_and_version = [p.name.clone(), format!("v{}", p.version)];
            let mut lines = on_gpu.lines();
            lines.any(|line| line.split(' ').take(2).eq(&name_and_version))
        };
        if let Some(fixed) = too_new.iter().find(|p| !p.from_registry || runs_on_gpu(p)) {
            return Err(fixed.too_new());
        }
        let specs = too_new.iter().map(|p| format!("{}@{}", p.name, p.version));
        let specs: Vec<_> = specs.collect();
        if tried.contains(&specs) {
            return Err(first.too_new());
        }
        process::output(cargo(project, "update", workspace).args(&specs))?;
        tried.push(specs);
    }
}

fn metadata(project: &Project, workspace: &Path) -> Result<Vec<Package>> {
    // Cargo 1.63 wants every package of the lock file, whether or not it is built.
    let options = ["--format-version=1", "--all-features"];
    let json = process::output(cargo(project, "metadata", workspace).args(options))?;
    let metadata: Value = serde_json::from_str(&json)
        .map_err(|error| Error::Invalid(format!("cannot read `cargo metadata`: {error}")))?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    Ok(packages.map(Package::from_metadata).collect())
}

/// One line, `name v1.2.3`, for each package that both the host and the GPU link.
fn gpu_packages(project: &Project, workspace: &Path) -> Result<String> {
    process::output(cargo(project, "tree", workspace).args([
        "--target",
        crate::GPU_TARGET,
        "--edges=normal,no-proc-macro",
        "--prefix=none",
    ]))
}

/// Cargo 1.63 reads every manifest under `vendor`, so another crate's dependencies must not stay
/// there. It holds links, which leave the packages' paths and time stamps as they were.
fn link_packages(packages: &[Package], lock: &toml::Table, target_dir: &Path) -> Result<Vec<String>> {
    let mut remaps = Vec::new();
    let vendor = target_dir.join("vendor");
    files::remove(&vendor)?;
    files::create_dir(&vendor)?;
    for package in packages.iter().filter(|package| package.from_registry) {
        let name = format!("{}-{}", package.name, package.version);
        let copy = target_dir.join("packages").join(&name);
        let checksums = serde_json::json!({ "files": {}, "package": checksum(lock, package) });
        cache::ensure(&copy, &format!("{checksums} {LIBM_FIX:?}"), || {
            copy_tree(&package.folder, &copy)?;
            let [file, wrong, right] = LIBM_FIX;
            if package.name == "libm" && copy.join(file).exists() {
                files::write(&copy.join(file), files::read(&copy.join(file))?.replace(wrong, right))?;
            }
            files::write(&copy.join(".cargo-checksum.json"), checksums.to_string())
        })?;
        let link = vendor.join(name);
        files::symlink(&copy, &link)?;
        let (from, to) = (link.display(), package.folder.display());
        remaps.push(format!("--remap-path-prefix={from}={to}"));
    }
    Ok(remaps)
}

fn checksum<'a>(lock: &'a toml::Table, package: &Package) -> Option<&'a str> {
    let text = |entry: &'a toml::Value, key| entry.get(key)?.as_str();
    let entries = lock.get("package")?.as_array()?.iter();
    entries
        .filter(|entry| text(entry, "name") == Some(&package.name))
        .filter(|entry| text(entry, "version") == Some(&package.version))
        .find_map(|entry| text(entry, "checksum"))
}
