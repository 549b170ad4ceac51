//! Whether this machine has NVIDIA's driver.

use std::env;
use std::path::PathBuf;
use std::process::Command;
use warpweft_build::process;

const LIBRARY: &str = "libcuda.so.1";

/// The NVIDIA driver's library, where the dynamic loader would find it.
pub fn find_driver() -> Option<PathBuf> {
    let on_path = loader_folders().into_iter().map(|folder| folder.join(LIBRARY));
    on_path.chain(listed(&loader_cache())).find(|library| {
        // Links to a toolkit's stub are common in containers.
        library.canonicalize().is_ok_and(|real| !real.iter().any(|part| part == "stubs"))
    })
}

/// The output of `ldconfig -p`.
pub fn loader_cache() -> String {
    let listing = |ldconfig| process::output(Command::new(ldconfig).arg("-p")).ok();
    ["ldconfig", "/sbin/ldconfig"].into_iter().find_map(listing).unwrap_or_default()
}

fn loader_folders() -> Vec<PathBuf> {
    let path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

/// The 64-bit driver libraries in the output of `ldconfig -p`.
fn listed(ldconfig: &str) -> Vec<PathBuf> {
    let entries = ldconfig.lines().filter_map(|line| line.trim().strip_prefix(LIBRARY)?.split_once(" => "));
    entries.filter(|(kind, _)| kind.contains("64")).map(|(_, path)| path.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::Path;

    #[test]
    fn only_the_64_bit_driver_is_taken_from_the_loader_cache() {
        let listing = "3 libs found in cache\n\
            \tlibcudart.so.12 (libc6,x86-64) => /usr/lib/libcudart.so.12\n\
            \tlibcuda.so.1 (libc6) => /lib/i386-linux-gnu/libcuda.so.1\n\
            \tlibcuda.so.1 (libc6,x86-64) => /lib/x86_64-linux-gnu/libcuda.so.1\n";
        assert_eq!(listed(listing), [Path::new("/lib/x86_64-linux-gnu/libcuda.so.1")]);
    }
}
