//! The standalone workspace in which a kernel crate is compiled for the GPU.
//!
//! It has generated manifests that name the real source files, so errors point at those. Kernel
//! crates lose their build scripts there, and everything loses its dev-dependencies.

mod graph;
mod manifest;

use crate::compiler::Compiler;
use crate::error::Result;
use crate::project::Project;
use crate::{cache, files};
use graph::{Graph, Package, text};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The package that kernels are written with.
const KERNELS: &str = "warpweft-kernels";

/// The packages that have the library's own kernels. A debug build does not slow those down.
pub(crate) const OWN_KERNELS: [&str; 3] = [KERNELS, "warpweft-runtime-kernels", "warpweft-numerics-kernels"];

/// Features of the root that give a build products of its own, so that cargo keeps every pass fresh.
/// The second also has [`KERNELS`] leave out the marks by which safe kernels are checked.
pub(crate) const LATER_PASSES: [&str; 2] = ["warpweft-loops-again", "warpweft-raw-kernels"];

/// A package whose build script calls [`crate::kernels`].
#[derive(Clone, Debug)]
pub struct KernelCrate {
    /// The package's name.
    pub name: String,
    /// The folder of its manifest.
    pub folder: PathBuf,
    /// The features that are on.
    pub features: Vec<String>,
    /// Its `rust-version`, if it declares one.
    pub rust_version: Option<String>,
    /// Whether the user's crates have overflow checks and debug assertions.
    pub is_checked: bool,
}

impl KernelCrate {
    /// Which of the host build's `features` the GPU build has, in a fixed order.
    pub fn gpu_features<'a>(features: impl Iterator<Item = &'a str>) -> Vec<String> {
        // `default` comes with all that it turns on, and the GPU has no `std`.
        let kept = features.filter(|name| !["", "default", "std"].contains(name));
        let sorted: BTreeSet<_> = kept.map(str::to_owned).collect();
        sorted.into_iter().collect()
    }
}

/// A workspace whose root package is the kernel crate, with the wanted features as its default.
pub(crate) struct Workspace {
    pub folder: PathBuf,
    /// The name of the root's library, as in code.
    pub crate_name: String,
    /// That library's lib.rs.
    pub crate_root: PathBuf,
    /// Flags for every crate that is compiled for the GPU.
    pub rustflags: Vec<String>,
    /// The real manifests and the lock file from which it was made.
    pub inputs: Vec<PathBuf>,
    /// The folders of the sources that can be edited.
    pub source_folders: Vec<PathBuf>,
    /// The folders of warpweft's own packages.
    pub library_folders: Vec<PathBuf>,
    /// Its manifests and its lock file.
    pub recipe: String,
}

impl Workspace {
    /// Writes the workspace under `parent`. Rewritten dependencies have the same relative path in
    /// every workspace, which lets cargo share their builds.
    pub fn generate(
        project: &Project,
        kernel_crate: &KernelCrate,
        compiler: Compiler,
        parent: &Path,
    ) -> Result<Self> {
        let identity = cache::digest(format!(
            "{:?}",
            (&kernel_crate.folder, &kernel_crate.features, kernel_crate.is_checked)
        ));
        let folder = parent.join(format!("{}-{identity}", kernel_crate.name));
        let graph = Graph::resolve(project, kernel_crate, &files::with_suffix(&folder, "-probe"))?;
        let library = graph.packages[&graph.root].library()?;
        let mut workspace = Self {
            crate_root: text(&library["src_path"]).into(),
            crate_name: text(&library["name"]).to_owned(),
            rustflags: vec![
                // The host build reports lints. Capping at `allow` would hide a warning that cargo reads.
                "--cap-lints=warn".to_owned(),
                "-Awarnings".to_owned(),
                // Cargo gives the host build these paths relative to its workspace.
                format!("--remap-path-prefix={}=", project.root.display()),
            ],
            inputs: project.lock_file.iter().cloned().chain([project.root.join("Cargo.toml")]).collect(),
            source_folders: Vec::new(),
            library_folders: Vec::new(),
            recipe: graph.lock.clone(),
            folder,
        };

        for (id, package) in graph.packages.iter().filter(|(id, _)| graph.is_rewritten(id)) {
            let (folder, mut manifest) = if *id == graph.root {
                (workspace.folder.clone(), root_manifest(&graph, kernel_crate)?)
            } else {
                let folder = workspace.folder.join(manifest::DEPENDENCIES).join(package.unique_name());
                (folder, manifest::plain(&graph, package, "../../")?)
            };
            if package.name() == KERNELS {
                manifest["features"][LATER_PASSES[1]] = json!([]);
            }
            if compiler == Compiler::Nvvm {
                manifest["package"]["rust-version"] = crate::compiler::NVVM_RUST.into();
            }
            manifest::write(&folder, &manifest)?;
            workspace.recipe += &manifest.to_string();
            link_contents(package, &folder)?;
            workspace.library_folders.extend(package.is_warpwefts().then(|| package.folder()));
            if package.is_local() {
                workspace.inputs.push(package.manifest_path());
                let library = Path::new(text(&package.library()?["src_path"]));
                workspace.source_folders.push(library.with_file_name(""));
            }
        }
        files::write(&workspace.folder.join("Cargo.lock"), &graph.lock)?;
        Ok(workspace)
    }

    /// Those of the unstable features `gates` that the root crate does not turn on itself.
    /// Turning one on twice is an error.
    pub fn missing_gates(&self, gates: [&'static str; 2]) -> Result<Vec<&'static str>> {
        let source = files::read(&self.crate_root)?;
        let lists = source.split("feature(").skip(1);
        let lists: String = lists.filter_map(|rest| rest.split(')').next()).collect();
        let missing = gates.into_iter().filter(|gate| !lists.contains(gate));
        Ok(missing.collect())
    }
}

fn root_manifest(graph: &Graph, kernel_crate: &KernelCrate) -> Result<Value> {
    let mut manifest = manifest::plain(graph, &graph.packages[&graph.root], "")?;
    manifest["features"]["default"] = json!(kernel_crate.features);
    let [loops_again, raw_kernels] = LATER_PASSES;
    let passed_on = manifest["dependencies"].get(KERNELS).map(|_| format!("{KERNELS}/{raw_kernels}"));
    manifest["features"][loops_again] = json!([]);
    manifest["features"][raw_kernels] = json!(passed_on.as_slice());
    manifest["workspace"] = json!({ "resolver": "2" });
    let users =
        graph.packages.iter().filter(|(id, package)| graph.is_rewritten(id) && !package.is_warpwefts());
    for (_, package) in users.filter(|_| kernel_crate.is_checked) {
        let name = format!("{}:{}", package.name(), text(&package.metadata["version"]));
        manifest["profile"]["release"]["package"][name] =
            json!({ "debug-assertions": true, "overflow-checks": true });
    }
    Ok(manifest)
}

/// Lets build scripts and macros find a package's files from `CARGO_MANIFEST_DIR`.
fn link_contents(package: &Package, folder: &Path) -> Result<()> {
    const NOT_LINKED: [&str; 6] = [
        "Cargo.toml",
        "Cargo.lock",
        "target",
        "rust-toolchain",
        "rust-toolchain.toml",
        manifest::DEPENDENCIES,
    ];
    for real in files::list(&package.folder())? {
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        if !name.starts_with('.') && !NOT_LINKED.contains(&&*name) && !folder.starts_with(&real) {
            files::symlink(&real, &folder.join(&*name))?;
        }
    }
    Ok(())
}
