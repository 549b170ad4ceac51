//! `ptx`: the workspace's kernels as the GPU gets them, and the check that they all assemble.

use crate::arguments::Arguments;
use crate::checkout::Checkout;
use crate::ptxas::{Ptxas, Usage};
use crate::{compilers, ensure};
use std::fmt::Write as _;
use std::path::PathBuf;
use warpweft_build::compile::compile;
use warpweft_build::compiler::Compiler;
use warpweft_build::error::Result;
use warpweft_build::ptx::{self, Kernel};

/// The architecture that speed is measured on.
const TUNED_ARCHITECTURE: u32 = 90;

/// The most PTX of a kernel that ships. The driver compiles it at the first launch.
const MOST_PTX_BYTES: usize = 1 << 20;

struct Built {
    kernel: Kernel,
    file: PathBuf,
    /// Kernels that ship must not spill. Those that only test may.
    ships: bool,
    /// The largest stack frame that its package allows it, spills included.
    most_stack_bytes: Option<u64>,
}

pub fn run(checkout: &Checkout, mut arguments: Arguments) -> Result<()> {
    let forced = arguments.compiler()?;
    let package: Option<String> = arguments.option("--package")?;
    let architecture = arguments.option("--arch")?.unwrap_or(TUNED_ARCHITECTURE);
    let summary_only = arguments.flag("--summary");
    let name = arguments.word();
    arguments.finish()?;

    let compiler = compilers::prepare(forced)?;
    let mut kernels = build(checkout, compiler, package.as_deref())?;
    kernels.retain(|built| name.as_ref().is_none_or(|name| built.kernel.name.contains(name)));
    ensure(!kernels.is_empty(), "no kernel matches; `cargo xtask ptx` lists them all")?;

    let mut text = String::new();
    for built in kernels.iter().filter(|_| name.is_some() && !summary_only) {
        let _ = writeln!(text, "// {}\n{}", built.file.display(), built.kernel.ptx);
    }
    let _ = writeln!(text, "registers  spilled bytes  stack bytes  target  kernel (compiled by {compiler})");
    for (built, target, usage) in assemble(&kernels, |own| vec![own.max(architecture)])? {
        let Usage { registers, spilled_bytes, stack_bytes } = usage;
        let _ = writeln!(
            text,
            "{registers:9}  {spilled_bytes:13}  {stack_bytes:11}   sm_{target}  {}",
            built.kernel.name
        );
    }
    say!("{}", text.trim_end());
    Ok(())
}

/// Compiles all kernels, and assembles each for its own and for the tuned architecture.
pub fn check(checkout: &Checkout, compiler: Compiler) -> Result<()> {
    let kernels = build(checkout, compiler, None)?;
    ensure(!kernels.is_empty(), "no kernels were found")?;
    let targets = |own| {
        if own < TUNED_ARCHITECTURE { vec![own, TUNED_ARCHITECTURE] } else { vec![own] }
    };
    let mut excesses = String::new();
    for (built, target, usage) in assemble(&kernels, targets)? {
        if let Some(excess) = built.excess(&usage) {
            let _ = write!(excesses, "\n  {excess} on sm_{target}: {}", built.file.display());
        }
    }
    ensure(excesses.is_empty(), format!("kernels take too much under {compiler}:{excesses}"))?;
    note!("{} kernels assemble, and those that ship keep their limits", kernels.len());
    Ok(())
}

impl Built {
    fn excess(&self, usage: &Usage) -> Option<String> {
        let (&Usage { spilled_bytes, stack_bytes, .. }, ptx_bytes) = (usage, self.kernel.ptx.len());
        match self.most_stack_bytes {
            _ if !self.ships => None,
            None if spilled_bytes > 0 => Some(format!("{spilled_bytes} bytes spilled")),
            _ if ptx_bytes > MOST_PTX_BYTES => Some(format!("{ptx_bytes} bytes of PTX")),
            Some(most) if stack_bytes > most => {
                Some(format!("a stack frame of {stack_bytes} bytes, over {most},"))
            }
            _ => None,
        }
    }
}

fn build(checkout: &Checkout, compiler: Compiler, package: Option<&str>) -> Result<Vec<Built>> {
    let mut all = Vec::new();
    for member in &checkout.members {
        let wanted = package.is_none_or(|package| package == member.name);
        let Some(kernel_crate) = member.kernel_crate.as_ref().filter(|_| wanted) else {
            continue;
        };
        if !member.builds_with(compiler) {
            note!("Skipping {}, which needs the nvvm compiler", member.name);
            continue;
        }
        note!("Compiling {} to PTX with {compiler}", member.name);
        let kernels = compile(&checkout.project(), kernel_crate, compiler)?.kernels;
        let folder = checkout.target_dir.join(format!("ptx/{compiler}/{}", member.name));
        ptx::write_all(&kernels, &folder)?;
        let built = |kernel: Kernel| Built {
            file: kernel.path_in(&folder),
            ships: member.is_published,
            most_stack_bytes: member.most_stack_bytes(&kernel.name),
            kernel,
        };
        all.extend(kernels.into_iter().map(built));
    }
    Ok(all)
}

/// Assembles each kernel for the architectures that `targets` gives for its own.
fn assemble(kernels: &[Built], targets: impl Fn(u32) -> Vec<u32>) -> Result<Vec<(&Built, u32, Usage)>> {
    let pairs: Vec<_> = kernels
        .iter()
        .flat_map(|built| targets(built.kernel.architecture).into_iter().map(move |target| (built, target)))
        .collect();
    let jobs: Vec<_> = pairs.iter().map(|(built, target)| (built.file.clone(), *target)).collect();
    let usages = Ptxas::prepare()?.assemble_all(&jobs)?;
    Ok(pairs.into_iter().zip(usages).map(|((built, target), usage)| (built, target, usage)).collect())
}
