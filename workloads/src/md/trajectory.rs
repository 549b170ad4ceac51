//! A file of frames that loses none, however the run ends.
//!
//! Frames go to a file beside the one that was asked for, and it takes that one's place when the run has succeeded.

use crate::workload::note;
use anyhow::{Context, Result, bail, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Trajectory {
    target: PathBuf,
    partial: PathBuf,
    file: File,
    frames: usize,
    /// Of those frames.
    bytes: u64,
    /// The one that has asked the run to stop, or 0.
    signal: Arc<AtomicUsize>,
}

impl Trajectory {
    /// Lets `run` add frames. If it fails or is interrupted, this says where the finished ones are.
    pub fn write<V>(path: &Path, run: impl FnOnce(&mut Self) -> Result<V>) -> Result<V> {
        let mut this = Self::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        let outcome = run(&mut this).and_then(|value| {
            let replaced = this.file.sync_all().and_then(|()| fs::rename(&this.partial, &this.target));
            replaced.with_context(|| format!("cannot write {}", path.display())).map(|()| value)
        });
        if outcome.is_err() && this.frames == 0 {
            fs::remove_file(&this.partial)?;
        } else if outcome.is_err() {
            this.file.set_len(this.bytes)?;
            note(format_args!("the {} frames so far are in {}", this.frames, this.partial.display()));
        }
        match this.signal.load(Relaxed) {
            0 => {}
            // So that a shell or a scheduler sees why it ended.
            signal => signal_hook::low_level::emulate_default_handler(signal as i32)?,
        }
        outcome
    }

    fn create(path: &Path) -> Result<Self> {
        // A link stays a link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let old = fs::metadata(&target).ok();
        ensure!(old.as_ref().is_none_or(fs::Metadata::is_file), "it is not a regular file");
        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
        }
        // What an earlier run has left is kept too.
        for attempt in 1.. {
            let number = if attempt == 1 { String::new() } else { format!("-{attempt}") };
            let partial = target.with_extension(format!("partial{number}.xyz"));
            match File::create_new(&partial) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => {
                    let file = created?;
                    old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
                    return Ok(Self { target, partial, file, frames: 0, bytes: 0, signal });
                }
            }
        }
        bail!("there is no free name beside it")
    }

    pub fn require_no_signal(&self) -> Result<()> {
        ensure!(self.signal.load(Relaxed) == 0, "the run was interrupted");
        Ok(())
    }

    pub fn add_frame(&mut self, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        let mut buffered = BufWriter::new(&self.file);
        let end = write(&mut buffered).and_then(|()| buffered.stream_position());
        self.bytes = end.with_context(|| format!("cannot write {}", self.partial.display()))?;
        self.frames += 1;
        Ok(())
    }
}
