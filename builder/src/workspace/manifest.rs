//! Plain manifests, which the cargo of Rust 1.63 can read too.

use super::graph::{Graph, Package, is_from_crates_io, list, text};
use crate::error::{Error, Result};
use crate::files;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::path::Path;

/// Where, inside the workspace, the rewritten dependencies are.
pub const DEPENDENCIES: &str = "warpweft-deps";

/// The manifest of `package`, naming its real sources. `to_workspace` leads from it to the workspace.
pub fn plain(graph: &Graph, package: &Package, to_workspace: &str) -> Result<Value> {
    let library = package.library()?;
    let build_script = package
        .target(&["custom-build"])
        .filter(|_| !package.is_kernel_crate());
    let mut manifest = json!({
        "package": {
            "name": package.name(),
            "version": package.metadata["version"],
            "edition": library["edition"],
            "build": build_script.map_or(json!(false), |script| script["src_path"].clone()),
            "autobins": false, "autoexamples": false, "autotests": false, "autobenches": false,
        },
        "lib": {
            "name": library["name"],
            "path": library["src_path"],
            "proc-macro": library["kind"][0] == "proc-macro",
        },
    });
    if build_script.is_some() && package.metadata["links"].is_string() {
        manifest["package"]["links"] = package.metadata["links"].clone();
    }

    let mut kept = BTreeSet::new();
    let mut optional = BTreeSet::new();
    for declared in list(&package.metadata["dependencies"]) {
        let Some(entry) = dependency(graph, package, declared, to_workspace) else {
            continue;
        };
        let key = declared["rename"]
            .as_str()
            .unwrap_or(text(&declared["name"]));
        let table = if declared["kind"] == "build" {
            "build-dependencies"
        } else {
            "dependencies"
        };
        match declared["target"].as_str() {
            Some(platform) => manifest["target"][platform][table][key] = entry,
            None => manifest[table][key] = entry,
        }
        kept.insert(key);
        optional.extend((declared["optional"] == true).then_some(key));
    }

    let still_means_something = |item: &&Value| match text(item).split_once('/') {
        Some((name, _)) => name
            .strip_suffix('?')
            .map_or(kept.contains(name), |weak| optional.contains(weak)),
        None => text(item)
            .strip_prefix("dep:")
            .is_none_or(|name| optional.contains(name)),
    };
    let features = package.metadata["features"]
        .as_object()
        .into_iter()
        .flatten();
    let features = features.map(|(name, items)| {
        (
            name.clone(),
            list(items)
                .iter()
                .filter(still_means_something)
                .cloned()
                .collect(),
        )
    });
    manifest["features"] = features.collect::<Map<_, _>>().into();
    Ok(manifest)
}

/// The entry for a `declared` dependency of `package`, unless the GPU build has no use for it.
fn dependency(
    graph: &Graph,
    package: &Package,
    declared: &Value,
    to_workspace: &str,
) -> Option<Value> {
    if !package.needs_kind(&declared["kind"]) {
        return None;
    }
    let mut entry = json!({
        "package": declared["name"],
        "optional": declared["optional"],
        "default-features": declared["uses_default_features"],
        "features": declared["features"],
    });
    if declared["rename"].is_null() {
        // Naming the package would also rename its library.
        entry.as_object_mut()?.remove("package");
    }

    let resolved = package.uses.iter().find(|(name_in_code, id)| {
        let used = &graph.packages[id];
        let expected = declared["rename"]
            .as_str()
            .or_else(|| used.library().ok()?["name"].as_str());
        declared["name"] == used.name()
            && expected.is_some_and(|name| name.replace('-', "_") == *name_in_code)
    });
    match resolved {
        Some((_, id)) if graph.is_rewritten(id) => {
            entry["path"] = format!(
                "{to_workspace}{DEPENDENCIES}/{}",
                graph.packages[id].unique_name()
            )
            .into();
        }
        Some(_) => entry["version"] = declared["req"].clone(),
        None if is_used_unseen(package, declared) => entry["version"] = declared["req"].clone(),
        None => return None,
    }
    Some(entry)
}

/// The graph is the one for the GPU target with no `--cfg`. It lacks what only nvvm uses, and what
/// build scripts and macros use only on the host.
fn is_used_unseen(package: &Package, declared: &Value) -> bool {
    let runs_on_host = declared["kind"] == "build" || package.target(&["proc-macro"]).is_some();
    is_from_crates_io(declared)
        && declared["optional"] == false
        && (runs_on_host || text(&declared["target"]).contains("warpweft_nvvm"))
}

/// Writes `folder/Cargo.toml`.
pub fn write(folder: &Path, manifest: &Value) -> Result<()> {
    let path = folder.join("Cargo.toml");
    let toml = toml::to_string(manifest)
        .map_err(|error| Error::Invalid(format!("{}: {error}", path.display())))?;
    files::write(&path, format!("# Generated by warpweft-build.\n{toml}"))
}
