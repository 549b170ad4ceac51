//! The user's cache folder, where compilers and tools are set up once for all projects.

use crate::error::{At, Error, Result};
use crate::files;
use std::env;
use std::path::{Path, PathBuf};

/// The environment variable that moves the cache.
pub const VARIABLE: &str = "WARPWEFT_CACHE";

/// `$WARPWEFT_CACHE`, else `$XDG_CACHE_HOME/warpweft`, else `~/.cache/warpweft`. It may not exist yet.
pub fn root() -> Result<PathBuf> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let root = set(VARIABLE)
        .or_else(|| Some(set("XDG_CACHE_HOME")?.join("warpweft")))
        .or_else(|| Some(env::home_dir()?.join(".cache/warpweft")))
        .ok_or_else(|| Error::missing("a cache folder", format!("set {VARIABLE} or HOME")))?;
    // Build scripts run in their own crate's folder, where a relative path means something else.
    if root.is_relative() {
        let root = root.display();
        return Err(Error::Invalid(format!(
            "the cache folder `{root}` is not an absolute path: set {VARIABLE} to one"
        )));
    }
    Ok(root)
}

/// Whether [`ensure`] has finished filling `folder` for this `recipe`.
pub fn is_ready(folder: &Path, recipe: &str) -> bool {
    files::read(&stamp(folder)).is_ok_and(|found| found == recipe)
}

/// Has `fill` create `folder`, unless that was already done for the same `recipe`.
///
/// What an interrupted attempt or another recipe left is removed first, and other processes wait.
pub fn ensure(folder: &Path, recipe: &str, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    if is_ready(folder, recipe) {
        return Ok(());
    }
    let _lock = files::lock(&files::with_suffix(folder, ".lock"))?;
    if is_ready(folder, recipe) {
        return Ok(());
    }
    files::remove(&stamp(folder))?;
    files::remove(folder)?;
    fill()?;
    folder.metadata().at(folder)?;
    files::write(&stamp(folder), recipe)
}

/// Removes the folders that `folder`, which is named `KIND-VERSION`, replaces: those of other versions
/// beside it, with their locks and stamps.
pub fn remove_others(folder: &Path) -> Result<()> {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = name_of(folder);
    let kind = name.split_inclusive('-').next().unwrap_or(&name);
    let is_replaced =
        |other: &&PathBuf| name_of(other).starts_with(kind) && !name_of(other).starts_with(&name);
    files::list(&folder.with_file_name(""))?
        .iter()
        .filter(is_replaced)
        .try_for_each(|other| files::remove(other))
}

fn stamp(folder: &Path) -> PathBuf {
    folder.join(".warpweft-ready")
}

/// Sixteen hex digits that identify `contents`, the same under every Rust version (FNV-1a).
pub fn digest(contents: impl AsRef<[u8]>) -> String {
    let hash = contents.as_ref().iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_filled_again_only_after_a_failure_or_for_another_recipe() {
        let scratch = env::temp_dir().join(format!("warpweft-cache-{}", std::process::id()));
        let folder = scratch.join("tool");
        let fill = |name: &str| files::write(&folder.join(name), "");

        let interrupted = || fill("half").and(Err(Error::Invalid("interrupted".into())));
        assert!(ensure(&folder, "1", interrupted).is_err());
        assert!(!is_ready(&folder, "1"));

        ensure(&folder, "1", || fill("one")).unwrap();
        assert!(!folder.join("half").exists());
        ensure(&folder, "1", || panic!("filled twice")).unwrap();

        ensure(&folder, "2", || fill("two")).unwrap();
        assert!(folder.join("two").exists() && !folder.join("one").exists());
        files::remove(&scratch).unwrap();
    }

    #[test]
    fn a_new_version_replaces_the_others_of_its_kind_alone() {
        let scratch = env::temp_dir().join(format!("warpweft-versions-{}", std::process::id()));
        for name in ["tool-1/file", "tool-1.stamp", "tool-2/file", "tool-2.stamp", "toolbox"] {
            files::write(&scratch.join(name), "").unwrap();
        }
        remove_others(&scratch.join("tool-2")).unwrap();
        assert_eq!(
            files::list(&scratch).unwrap(),
            ["tool-2", "tool-2.stamp", "toolbox"].map(|name| scratch.join(name))
        );
        files::remove(&scratch).unwrap();
    }

    #[test]
    fn digest_matches_the_published_fnv_vector() {
        assert_eq!(digest("foobar"), "85944171f73967e8");
    }
}
