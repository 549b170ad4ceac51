//! The `warpweft` command: workloads written against the library's public API, and its benchmarks.

#![deny(unsafe_code)]

mod all;
mod ann;
#[allow(unsafe_code, reason = "the peers are C and CUDA C++")]
mod bench;
mod bfs;
mod cooling;
mod floyd;
mod julia;
mod laplace;
mod matrix;
mod md;
mod output;
mod picture;
mod power;
mod qmc;
mod solve;
mod spmv;
mod triad;
mod workload;
mod xyz;

use clap::{Parser, Subcommand};
use std::process::ExitCode;
use workload::{Common, Workload};

/// Scientific workloads on CPU threads or an NVIDIA GPU, with the same bits on both.
#[derive(Parser)]
#[command(name = "warpweft", version)]
struct Arguments {
    #[command(flatten)]
    common: Common,
    #[command(subcommand)]
    command: Option<Command>,
}

macro_rules! commands {
    ($($name:ident($options:ty),)*) => {
        #[derive(Subcommand)]
        enum Command {
            /// Runs every workload at a modest size and checks its result (the default)
            All,
            $($name($options),)*
            Bench(bench::Options),
        }

        fn run(Arguments { common, command }: Arguments) -> anyhow::Result<()> {
            match command.unwrap_or(Command::All) {
                Command::All => all::run(&common, &[$((<$options>::NAME, <$options>::checked)),*]),
                $(Command::$name(options) => workload::run(&common, &options),)*
                Command::Bench(options) => bench::run(&common, &options),
            }
        }
    };
}
commands! {
    Triad(triad::Triad),
    Laplace(laplace::Laplace),
    Julia(julia::Julia),
    Floyd(floyd::Floyd),
    Cooling(cooling::Cooling),
    Ann(ann::Ann),
    Md(md::Md),
    Qmc(qmc::Qmc),
    Power(power::Power),
    Spmv(spmv::Spmv),
    Bfs(bfs::Bfs),
    Solve(solve::Solve),
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(if error.is::<workload::Usage>() { 2 } else { 1 })
        }
    }
}
