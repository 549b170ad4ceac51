//! This workspace and its packages.

use crate::cargo;
use serde_json::Value;
use std::path::{Path, PathBuf};
use warpweft_build::compiler::Compiler;
use warpweft_build::error::{Error, Result};
use warpweft_build::process;
use warpweft_build::project::Project;
use warpweft_build::workspace::KernelCrate;

/// The package of the `warpweft` command.
pub const WORKLOADS: &str = "warpweft-workloads";

/// The kernels that test overflow checks.
const CHECKED: &str = "warpweft-checked-kernels";

pub struct Checkout {
    pub root: PathBuf,
    pub target_dir: PathBuf,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    pub version: String,
    pub is_published: bool,
    pub has_cuda_feature: bool,
    features: Vec<String>,
    /// The names of its integration tests that need no MPI, and of those that do.
    pub tests: Vec<String>,
    pub mpi_tests: Vec<String>,
    /// Its `[package.metadata.warpweft.stack-bytes]`.
    stack_bytes: Option<serde_json::Map<String, Value>>,
    /// Whether it has `[package.metadata.warpweft] compiler = "nvvm"`.
    needs_nvvm: bool,
    /// Set if its build script compiles kernels.
    pub kernel_crate: Option<KernelCrate>,
}

impl Checkout {
    pub fn open() -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
        let mut metadata = cargo::at(&root);
        metadata.args(["metadata", "--no-deps", "--format-version", "1"]);
        let metadata = serde_json::from_str(&process::output(&mut metadata)?).ok();
        let checkout = metadata.as_ref().and_then(Self::from_metadata);
        checkout.ok_or_else(|| Error::Invalid("`cargo metadata` printed something unexpected".into()))
    }

    fn from_metadata(metadata: &Value) -> Option<Self> {
        Some(Self {
            root: metadata["workspace_root"].as_str()?.into(),
            target_dir: metadata["target_directory"].as_str()?.into(),
            members: metadata["packages"]
                .as_array()?
                .iter()
                .map(Member::from_metadata)
                .collect::<Option<_>>()?,
        })
    }

    pub fn project(&self) -> Project {
        Project::new(&self.root, &self.target_dir)
    }

    /// `--workspace`, without the members that `compiler` cannot build.
    pub fn selection(&self, compiler: Compiler) -> Vec<String> {
        let left_out = self.members.iter().filter(|member| !member.builds_with(compiler));
        let exclusions = left_out.map(|member| format!("--exclude={}", member.name));
        std::iter::once("--workspace".to_owned()).chain(exclusions).collect()
    }

    /// `--all-features` for that selection, or all but `mpi`.
    pub fn all_features(&self, compiler: Compiler, with_mpi: bool) -> String {
        if with_mpi {
            return "--all-features".into();
        }
        let members = self.members.iter().filter(|member| member.builds_with(compiler));
        let features = members.flat_map(|Member { name, features, .. }| {
            features
                .iter()
                .filter(|&feature| feature != "mpi")
                .map(move |feature| format!("{name}/{feature}"))
        });
        format!("--features={}", features.collect::<Vec<_>>().join(","))
    }
}

impl Member {
    fn from_metadata(package: &Value) -> Option<Self> {
        let name = package["name"].as_str()?.to_owned();
        let is_builder =
            |dependency: &Value| dependency["name"] == "warpweft-build" && dependency["kind"] == "build";
        let kernel_crate = KernelCrate {
            name: name.clone(),
            folder: Path::new(package["manifest_path"].as_str()?).parent()?.to_owned(),
            // As under `--all-features`, so that this build and the tests' are the same one.
            features: KernelCrate::gpu_features(package["features"].as_object()?.keys().map(String::as_str)),
            rust_version: package["rust_version"].as_str().map(str::to_owned),
            // As its profile in the workspace's manifest says.
            is_checked: name == CHECKED,
        };
        let tests = package["targets"].as_array()?.iter().filter(|target| target["kind"][0] == "test");
        let named = |needs_mpi: bool| {
            let chosen = tests.clone().filter(|test| (test["required-features"][0] == "mpi") == needs_mpi);
            chosen.filter_map(|test| Some(test["name"].as_str()?.to_owned())).collect()
        };
        Some(Self {
            name,
            tests: named(false),
            mpi_tests: named(true),
            features: package["features"].as_object()?.keys().cloned().collect(),
            version: package["version"].as_str()?.to_owned(),
            is_published: package["publish"].is_null(),
            has_cuda_feature: package["features"]["cuda"].is_array(),
            stack_bytes: package["metadata"]["warpweft"]["stack-bytes"].as_object().cloned(),
            needs_nvvm: package["metadata"]["warpweft"]["compiler"] == "nvvm",
            kernel_crate: package["dependencies"].as_array()?.iter().any(is_builder).then_some(kernel_crate),
        })
    }

    /// In a package that limits stack frames, a kernel that is not listed may have none.
    pub fn most_stack_bytes(&self, entry: &str) -> Option<u64> {
        let listed =
            self.stack_bytes.as_ref()?.iter().find(|(kernel, _)| entry.starts_with(&format!("{kernel}_")));
        Some(listed.and_then(|(_, bytes)| bytes.as_u64()).unwrap_or(0))
    }

    pub fn builds_with(&self, compiler: Compiler) -> bool {
        compiler == Compiler::Nvvm || !self.needs_nvvm
    }
}
