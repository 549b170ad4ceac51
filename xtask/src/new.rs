//! `new`: a project with its own kernel crate, which uses this checkout's packages.

use crate::arguments::{Arguments, misuse};
use crate::checkout::Checkout;
use crate::ensure;
use std::path::{Path, PathBuf};
use warpweft_build::error::{At, Result};
use warpweft_build::{files, llvm, nvvm};

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../templates/project/", $path))
    };
}

const FILES: [(&str, &str); 8] = [
    (".cargo/config.toml", template!("config.toml.in")),
    (".cargo/cuda/lib64/README", include_str!("../../.cargo/cuda/lib64/README")),
    (".gitignore", "/target/\n"),
    ("Cargo.toml", template!("Cargo.toml.in")),
    ("src/main.rs", template!("src/main.rs")),
    ("kernels/Cargo.toml", template!("kernels/Cargo.toml.in")),
    ("kernels/build.rs", template!("kernels/build.rs")),
    ("kernels/src/lib.rs", template!("kernels/src/lib.rs")),
];

pub fn run(checkout: &Checkout, mut arguments: Arguments) -> Result<()> {
    let folder = PathBuf::from(arguments.word().ok_or_else(|| misuse("name the new project's folder"))?);
    arguments.finish()?;
    let has_compiler = nvvm::Toolchain::find().is_some() || llvm::Toolchain::current()?.rust_src().is_some();
    create(checkout, &folder, has_compiler)?;
    note!("Made {}. In it:", folder.display());
    if has_compiler {
        note!("  cargo run --release  runs on the GPU if there is one, and else on the CPU");
    } else {
        note!("  cargo run --release                  runs on the CPU");
        note!("  cargo run --release --features cuda  runs on the GPU, after `cargo xtask setup llvm` here");
    }
    Ok(())
}

pub fn create(checkout: &Checkout, folder: &Path, with_cuda: bool) -> Result<()> {
    let is_free = !folder.exists() || files::list(folder)?.is_empty();
    ensure(is_free, format!("{} is not empty", folder.display()))?;
    let name = package_name(&std::path::absolute(folder).at(folder)?)?;
    // A JSON string is also a TOML string.
    let quoted = serde_json::Value::from(checkout.root.to_string_lossy()).to_string();
    for (path, template) in FILES {
        let text = template.replace("{{name}}", &name).replace("{{checkout}}", &quoted[1..quoted.len() - 1]);
        files::write(
            &folder.join(path),
            text.replace("{{default}}", if with_cuda { "\"cuda\"" } else { "" }),
        )?;
    }
    Ok(())
}

fn package_name(folder: &Path) -> Result<String> {
    /// Cargo keeps the first four for folders of its own, and the others are dependencies.
    const TAKEN: [&str; 6] = ["build", "deps", "examples", "incremental", "kernels", "warpweft"];
    let last = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = last.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    ensure(
        name.starts_with(|c: char| c.is_ascii_alphabetic()),
        format!("`{last}` cannot name a package: start the folder's name with a letter from a to z"),
    )?;
    ensure(
        !TAKEN.contains(&&*name),
        format!("a package cannot be named `{name}` here: choose another folder"),
    )?;
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_gives_a_name_that_cargo_accepts_or_an_error() {
        let name = |folder| package_name(Path::new(folder)).ok();
        assert_eq!(name("/a/My \"heat\" v1.2").as_deref(), Some("my-heat-v1-2"));
        for folder in ["/a/3d", "/a/warpweft", "/a/build", "/", "/a/.."] {
            assert_eq!(name(folder), None, "{folder}");
        }
    }
}
