//! The host build that a kernel crate is part of.
//!
//! Cargo tells a build script nothing of the workspace it is building, yet kernels must use that
//! workspace's lock file, patches and registry settings. They are found from cargo's own process.

use crate::error::Result;
use crate::process;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Where the host build takes its settings from, and where it puts its products.
#[derive(Debug)]
pub struct Project {
    /// The workspace's folder.
    pub(crate) root: PathBuf,
    /// The lock file that the host build obeys.
    pub(crate) lock_file: Option<PathBuf>,
    /// Shared by all kernel crates and all host profiles.
    pub(crate) build_folder: PathBuf,
    /// Where cargo looks for `.cargo/config.toml`.
    config_folder: PathBuf,
    /// The `--config` and `--offline` arguments of the host build.
    cargo_arguments: Vec<String>,
}

impl Project {
    /// The workspace in `root`, which builds into `target_dir`.
    pub fn new(root: &Path, target_dir: &Path) -> Self {
        Self {
            root: root.to_owned(),
            lock_file: Some(root.join("Cargo.lock")).filter(|lock| lock.is_file()),
            build_folder: target_dir.join("warpweft"),
            config_folder: root.to_owned(),
            cargo_arguments: Vec::new(),
        }
    }

    /// The project whose cargo is running the build script of the crate in `crate_folder`.
    pub fn of_build_script(crate_folder: &Path, out_dir: &Path) -> Result<Self> {
        let is_target_dir = |folder: &&Path| {
            ["CACHEDIR.TAG", ".rustc_info.json"].iter().any(|marker| folder.join(marker).exists())
        };
        let target_dir = out_dir.ancestors().take(9).find(is_target_dir).unwrap_or(out_dir);
        let Some(cargo) = Invocation::of_parent() else {
            let root = workspace_root(target_dir).or_else(|_| workspace_root(crate_folder))?;
            return Ok(Self::new(&root, target_dir));
        };

        let installing = cargo.is_install();
        let named = match installing {
            true => cargo.values("--path").next(),
            false => cargo.values("--manifest-path").chain(cargo.values("-m")).next(),
        };
        let start = match named.map(|path| cargo.folder.join(path)) {
            Some(folder) if installing => folder,
            Some(manifest) => manifest.parent().unwrap_or(&cargo.folder).to_owned(),
            None if installing => crate_folder.to_owned(),
            None => cargo.folder.clone(),
        };
        let root = workspace_root(&start).or_else(|_| workspace_root(crate_folder))?;
        let mut project = Self::new(&root, target_dir);
        if !installing {
            project.config_folder.clone_from(&cargo.folder);
            project.lock_file = cargo.lock_file().filter(|lock| lock.is_file()).or(project.lock_file);
        } else if !cargo.has("--locked") && !cargo.has("--frozen") {
            // `cargo install` then resolves afresh, and so must the kernels.
            project.lock_file = None;
        }
        project.cargo_arguments = cargo.inherited_arguments();
        Ok(project)
    }

    /// `cargo SUBCOMMAND` on `workspace`, with the host build's registry settings.
    pub(crate) fn cargo(&self, subcommand: &str, workspace: &Path) -> Command {
        let mut cargo = process::cargo();
        cargo.current_dir(&self.config_folder);
        cargo.args([subcommand, "--quiet"]).args(&self.cargo_arguments);
        cargo.arg("--manifest-path").arg(workspace.join("Cargo.toml"));
        // Or a `resolver.lockfile-path` of the host build would have this cargo rewrite that file.
        let own_lock = toml::Value::from(workspace.join("Cargo.lock").to_string_lossy().as_ref());
        cargo.arg(format!("--config=resolver.lockfile-path={own_lock}"));
        cargo
    }
}

fn workspace_root(start: &Path) -> Result<PathBuf> {
    let mut locate = process::cargo();
    locate.args(["locate-project", "--workspace", "--message-format", "plain"]);
    let manifest = process::output(locate.current_dir(start))?;
    Ok(Path::new(manifest.trim_end_matches('\n')).parent().unwrap_or(start).to_owned())
}

/// How cargo was started.
struct Invocation {
    folder: PathBuf,
    arguments: Vec<String>,
}

impl Invocation {
    fn of_parent() -> Option<Self> {
        let parent = PathBuf::from(format!("/proc/{}", std::os::unix::process::parent_id()));
        let line = fs::read(parent.join("cmdline")).ok()?;
        Some(Self {
            folder: fs::read_link(parent.join("cwd")).ok()?,
            arguments: String::from_utf8_lossy(&line)
                .split('\0')
                .skip(1)
                .take_while(|argument| *argument != "--")
                .map(str::to_owned)
                .collect(),
        })
    }

    fn is_install(&self) -> bool {
        let mut arguments = self.arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            if ["--config", "--color", "-Z", "-C"].contains(&argument) {
                arguments.next();
            } else if !argument.starts_with(['-', '+']) {
                return argument == "install";
            }
        }
        false
    }

    fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|argument| argument == flag)
    }

    /// `resolver.lockfile-path`, from the first place that sets it in cargo's order.
    fn lock_file(&self) -> Option<PathBuf> {
        let in_text = |text: &str| {
            let config: toml::Table = text.parse().ok()?;
            Some(PathBuf::from(config.get("resolver")?.get("lockfile-path")?.as_str()?))
        };
        let in_file =
            |file: PathBuf| Some(file.parent()?.parent()?.join(in_text(&fs::read_to_string(&file).ok()?)?));
        let given = self
            .values("--config")
            .filter_map(|value| in_file(self.folder.join(value)).or_else(|| in_text(value)));
        let folders = self.folder.ancestors().map(|folder| folder.join(".cargo"));
        let folders = folders.chain(env::var_os("CARGO_HOME").map(PathBuf::from));
        let mut files = folders.flat_map(|folder| ["config", "config.toml"].map(|name| folder.join(name)));
        let path = given.last().or_else(|| Some(env::var_os("CARGO_RESOLVER_LOCKFILE_PATH")?.into()));
        Some(self.folder.join(path.or_else(|| files.find_map(in_file))?))
    }

    /// The values given as `OPTION VALUE` or `OPTION=VALUE`, and for a short option as `-oVALUE`.
    fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().enumerate().filter_map(move |(at, argument)| {
            match argument.strip_prefix(option)? {
                "" => self.arguments.get(at + 1).map(String::as_str),
                joined => joined.strip_prefix('=').or((option.len() == 2).then_some(joined)),
            }
        })
    }

    fn inherited_arguments(&self) -> Vec<String> {
        let configs = self.values("--config").map(|value| match self.folder.join(value) {
            file if file.is_file() => format!("--config={}", file.display()),
            _ => format!("--config={value}"),
        });
        let offline = self.has("--offline") || self.has("--frozen");
        configs.chain(offline.then(|| "--offline".to_owned())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invocation(line: &str) -> Invocation {
        Invocation { folder: "/nowhere".into(), arguments: line.split(' ').map(str::to_owned).collect() }
    }

    #[test]
    fn only_the_subcommand_means_install() {
        assert!(invocation("-q --config a=1 install x").is_install());
        assert!(!invocation("build -p install").is_install());
    }

    #[test]
    fn a_short_option_has_three_spellings() {
        for line in ["build -m a/Cargo.toml", "build -ma/Cargo.toml", "build -m=a/Cargo.toml"] {
            assert_eq!(invocation(line).values("-m").collect::<Vec<_>>(), ["a/Cargo.toml"], "{line}");
        }
    }

    #[test]
    fn the_lock_file_is_where_the_nearest_setting_puts_it() {
        let root = env::temp_dir().join(format!("warpweft-lock-{}", std::process::id()));
        crate::files::write(&root.join(".cargo/config.toml"), "resolver.lockfile-path = 'x/Cargo.lock'")
            .unwrap();
        let lock_file = |line| Invocation { folder: root.join("member"), ..invocation(line) }.lock_file();
        assert_eq!(lock_file("build"), Some(root.join("x/Cargo.lock")));
        assert_eq!(
            lock_file("build --config resolver.lockfile-path='y/Cargo.lock'"),
            Some(root.join("member/y/Cargo.lock"))
        );
        crate::files::remove(&root).unwrap();
    }

    #[test]
    fn registry_settings_are_inherited_in_both_spellings() {
        let cargo = invocation("build --config a=1 --release --config=b=2 --frozen");
        assert_eq!(cargo.inherited_arguments(), ["--config=a=1", "--config=b=2", "--offline"]);
    }
}
