//! File operations whose errors name the path.

use crate::error::{At, Result};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Reads a text file.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).at(path)
}

/// Replaces a file as a whole, making its folder if need be.
///
/// A file that already has these contents keeps its time stamp, so cargo rebuilds nothing.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let contents = contents.as_ref();
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    create_parent(path)?;
    let draft = with_suffix(path, &format!(".{}.draft", std::process::id()));
    fs::write(&draft, contents).at(&draft)?;
    fs::rename(&draft, path).at(path)
}

/// Like [`write()`], for a script.
pub fn write_executable(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write(path, contents)?;
    make_executable(path)
}

/// Lets everyone run a file.
pub fn make_executable(path: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).at(path)
}

/// Copies a file with its permissions, making the destination's folder if need be.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::metadata(from).at(from)?;
    create_parent(to)?;
    fs::copy(from, to).map(drop).at(to)
}

/// Makes `link` a symbolic link to `target`, replacing an older link.
pub fn symlink(target: &Path, link: &Path) -> Result<()> {
    if fs::read_link(link).is_ok_and(|old| old == target) {
        return Ok(());
    }
    create_parent(link)?;
    remove(link)?;
    std::os::unix::fs::symlink(target, link).at(link)
}

/// Makes a folder and its parents.
pub fn create_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).at(path)
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
    .at(path)
}

/// The paths in a folder, sorted.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .at(folder)?;
    paths.sort();
    Ok(paths)
}

/// Waits until no other process holds the lock file `path`, and holds it until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    create_parent(path)?;
    let file = File::options().create(true).append(true).open(path).at(path)?;
    file.lock().at(path)?;
    Ok(file)
}

/// `path` with `suffix` added to its last component.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), create_dir)
}
