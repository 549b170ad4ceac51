//! The changes to the published Rust-CUDA crates, and applying them without a `patch` program.

use crate::error::{Error, Result};
use std::collections::BTreeMap;
use std::path::PathBuf;

macro_rules! patches {
    ($($name:literal,)*) => { &[$(($name, include_str!(concat!("../../patches/", $name)))),*] };
}

/// Names and contents, in the order in which they apply.
pub const PATCHES: &[(&str, &str)] = patches![
    "01-local-llvm.patch",
    "02-rust-1.63.patch",
    "03-cuda-12-and-13.patch",
    "04-builder-flags.patch",
    "05-no-panic-handler.patch",
    "06-valid-instructions.patch",
    "07-dynamic-shared-memory.patch",
    "08-cuda-std-atomics.patch",
    "09-integer-operations.patch",
    "10-float-remainder.patch",
    "11-core-atomics.patch",
    "12-statics.patch",
    "13-parameters.patch",
    "14-convergence.patch",
    "15-clear-errors.patch",
    "16-terminated-strings.patch",
    "17-signed-zero.patch",
    "18-endless-loops.patch",
    "19-unroll-checked-loops.patch",
    "20-light-panics.patch",
    "21-endless-recursion.patch",
];

/// The contents of files, by their paths relative to the folder that holds the crates.
pub type Tree = BTreeMap<PathBuf, Vec<u8>>;

/// Applies a unified diff, whose hunks must match exactly, at the lines that they name.
pub fn apply(tree: &mut Tree, name: &str, patch: &str) -> Result<()> {
    for section in patch.split("\n+++ b/").skip(1) {
        let (path, hunks) = section.split_once('\n').unwrap_or((section, ""));
        let file = tree.entry(path.into()).or_default();
        let patched = apply_hunks(&String::from_utf8_lossy(file), hunks)
            .ok_or_else(|| Error::Invalid(format!("the patch {name} does not fit {path}")))?;
        *file = patched.into_bytes();
    }
    Ok(())
}

/// The published files end their lines with CR LF, and the result with LF.
fn apply_hunks(old: &str, hunks: &str) -> Option<String> {
    let old: Vec<&str> = old.lines().collect();
    let mut new = Vec::new();
    let mut next = 0;
    for line in hunks.lines() {
        if line.starts_with("--- a/") || line == "--- /dev/null" {
            break;
        }
        if let Some(header) = line.strip_prefix("@@ -") {
            let first: usize = header.split([',', ' ']).next()?.parse().ok()?;
            let start = first.saturating_sub(1);
            new.extend(old.get(next..start)?);
            next = start;
            continue;
        }
        // Editors strip the space from an empty line of context.
        let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        if matches!(mark, " " | "-") {
            old.get(next).filter(|found| **found == text)?;
            next += 1;
        }
        if matches!(mark, " " | "+") {
            new.push(text);
        }
    }
    new.extend(&old[next..]);
    Some(new.join("\n") + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::Path;

    const PATCH: &str = "Purpose.\n\n--- a/old.rs\n+++ b/old.rs\n@@ -2,2 +2,2 @@\n b\n-c\n+C\n\
                         --- /dev/null\n+++ b/new.rs\n@@ -0,0 +1 @@\n+n\n";

    #[test]
    fn a_patch_changes_and_adds_files() {
        let mut tree = Tree::from([("old.rs".into(), b"a\r\nb\r\nc\r\nd\r\n".into())]);
        apply(&mut tree, "test", PATCH).unwrap();
        assert_eq!(tree[Path::new("old.rs")], b"a\nb\nC\nd\n");
        assert_eq!(tree[Path::new("new.rs")], b"n\n");
    }

    #[test]
    fn a_patch_that_does_not_fit_names_itself_and_the_file() {
        for other in ["a\nb\nx\n", "b\nc\n", ""] {
            let mut tree = Tree::from([("old.rs".into(), other.into())]);
            let error = apply(&mut tree, "test", PATCH).unwrap_err();
            assert_eq!(error.to_string(), "the patch test does not fit old.rs");
        }
    }

    #[test]
    fn every_patch_in_the_folder_is_applied() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("patches");
        let listed: Vec<_> = PATCHES.iter().map(|(name, _)| folder.join(name)).collect();
        assert_eq!(crate::files::list(&folder).unwrap(), listed);
    }
}
