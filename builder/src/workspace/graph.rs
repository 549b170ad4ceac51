//! Asks cargo which packages a kernel crate uses on the GPU, and where they are.

use super::{KernelCrate, OWN_KERNELS};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::{GPU_TARGET, cache, files, process};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const BUILDER: &str = env!("CARGO_PKG_NAME");
/// It must be the host build's own copy, even where that came from a stand-in for crates.io.
const MACROS: &str = "warpweft-macros";
const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";

/// The kernel crate and everything it needs, without warpweft-build itself.
pub struct Graph {
    /// The kernel crate's key in `packages`.
    pub root: String,
    pub packages: BTreeMap<String, Package>,
    /// The lock file of this resolution.
    pub lock: String,
}

pub struct Package {
    /// As `cargo metadata` describes it, with workspace inheritance resolved.
    pub metadata: Value,
    /// Each dependency that is used: its name in code, and its key.
    pub uses: Vec<(String, String)>,
}

impl Graph {
    /// Resolves a stand-in package in `folder` that depends on the kernel crate. Resolving the
    /// crate where it lies would write a lock file there, and ignore the host's.
    pub fn resolve(project: &Project, kernel_crate: &KernelCrate, folder: &Path) -> Result<Self> {
        let probe = json!({
            "package": { "name": "warpweft-probe", "version": "0.0.0", "edition": "2021" },
            "lib": { "path": "lib.rs" },
            "dependencies": { &kernel_crate.name: {
                "path": kernel_crate.folder.to_string_lossy(),
                "default-features": false,
                "features": kernel_crate.features,
            }},
            "patch": patches(&project.root)?,
            "workspace": {},
        });
        super::manifest::write(folder, &probe)?;
        files::write(&folder.join("lib.rs"), "")?;
        let lock_file = folder.join("Cargo.lock");
        match &project.lock_file {
            Some(host_lock) => files::write(&lock_file, files::read(host_lock)?)?,
            None => files::remove(&lock_file)?,
        }

        let mut cargo = project.cargo("metadata", folder);
        cargo.args(["--format-version", "1", "--filter-platform", GPU_TARGET]);
        let metadata = serde_json::from_str(&process::output(&mut cargo)?).ok();
        let lock = files::read(&lock_file)?;
        let graph = metadata.and_then(|metadata| Self::from_metadata(&metadata, lock));
        graph.ok_or_else(|| Error::Invalid("`cargo metadata` printed something unexpected".into()))
    }

    fn from_metadata(metadata: &Value, lock: String) -> Option<Self> {
        let find = |list: &Value, id: &str| list.as_array()?.iter().find(|item| item["id"] == id).cloned();
        let nodes = &metadata["resolve"]["nodes"];
        let probe = find(nodes, metadata["resolve"]["root"].as_str()?)?;
        let root = probe["deps"][0]["pkg"].as_str()?.to_owned();

        let mut packages = BTreeMap::new();
        let mut pending = vec![root.clone()];
        while let Some(id) = pending.pop() {
            if packages.contains_key(&id) {
                continue;
            }
            let mut package = Package { metadata: find(&metadata["packages"], &id)?, uses: Vec::new() };
            for edge in list(&find(nodes, &id)?["deps"]) {
                if list(&edge["dep_kinds"]).iter().any(|kind| package.needs_kind(&kind["kind"])) {
                    let used = edge["pkg"].as_str()?.to_owned();
                    package.uses.push((edge["name"].as_str()?.to_owned(), used.clone()));
                    pending.push(used);
                }
            }
            packages.insert(id, package);
        }
        Some(Self { root, packages, lock })
    }

    /// Whether a package needs a generated manifest: cargo cannot take it from crates.io as it is.
    pub fn is_rewritten(&self, id: &str) -> bool {
        let package = &self.packages[id];
        !is_from_crates_io(&package.metadata)
            || package.is_kernel_crate()
            || package.name() == MACROS
            || package.uses.iter().any(|(_, used)| self.is_rewritten(used))
    }
}

impl Package {
    pub fn name(&self) -> &str {
        text(&self.metadata["name"])
    }

    pub fn manifest_path(&self) -> PathBuf {
        text(&self.metadata["manifest_path"]).into()
    }

    pub fn folder(&self) -> PathBuf {
        self.manifest_path().with_file_name("")
    }

    /// A folder name that differs between two checkouts of one package.
    pub fn unique_name(&self) -> String {
        format!("{}-{}", self.name(), cache::digest(text(&self.metadata["manifest_path"])))
    }

    /// Whether its sources can be edited, unlike those of a registry or git package.
    pub fn is_local(&self) -> bool {
        self.metadata["source"].is_null()
    }

    pub fn is_warpwefts(&self) -> bool {
        self.name() == MACROS || OWN_KERNELS.contains(&self.name())
    }

    pub fn is_kernel_crate(&self) -> bool {
        let is_builder = |dependency: &Value| dependency["name"] == BUILDER && dependency["kind"] == "build";
        list(&self.metadata["dependencies"]).iter().any(is_builder)
    }

    /// Whether the GPU build needs this package's dependencies of one `kind`.
    pub fn needs_kind(&self, kind: &Value) -> bool {
        kind.is_null() || (kind == "build" && !self.is_kernel_crate())
    }

    /// The first target of one of these `kinds`.
    pub fn target(&self, kinds: &[&str]) -> Option<&Value> {
        let matches = |target: &&Value| list(&target["kind"]).iter().any(|kind| kinds.contains(&text(kind)));
        list(&self.metadata["targets"]).iter().find(matches)
    }

    pub fn library(&self) -> Result<&Value> {
        self.target(&["lib", "rlib", "proc-macro"]).ok_or_else(|| {
            Error::Invalid(format!(
                "`{}` has no library target, so it cannot be compiled for the GPU",
                self.name()
            ))
        })
    }
}

/// The `[patch]` tables of the workspace in `root`, with their paths made absolute.
fn patches(root: &Path) -> Result<Value> {
    let path = root.join("Cargo.toml");
    let manifest: Value = toml::from_str(&files::read(&path)?)
        .map_err(|error| Error::Invalid(format!("{}: {error}", path.display())))?;
    let mut patches = manifest["patch"].as_object().cloned().unwrap_or_default();
    let sources = patches.values_mut().filter_map(Value::as_object_mut);
    for path in sources.flat_map(|source| source.values_mut()).filter_map(|patch| patch.get_mut("path")) {
        *path = root.join(text(path)).to_string_lossy().into();
    }
    Ok(patches.into())
}

/// Whether a package, or a dependency as it is written, comes from crates.io.
pub fn is_from_crates_io(described: &Value) -> bool {
    described["source"] == CRATES_IO
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
