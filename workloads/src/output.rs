//! The file that `--output` names.

use crate::picture;
use crate::workload::Usage;
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use warpweft::distributed::DistributedArray;
use warpweft::{Array, Device, MtxElement, NpyElement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Mtx,
    Html,
    Json,
    Svg,
    Npy,
    Png,
    Xyz,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Mtx => "mtx",
            Self::Html => "html",
            Self::Json => "json",
            Self::Svg => "svg",
            Self::Npy => "npy",
            Self::Png => "png",
            Self::Xyz => "xyz",
        }
    }
}

pub struct Output {
    path: PathBuf,
    format: Format,
}

impl Output {
    /// Checks what it can now, so that a long run does not end in a file that cannot be written.
    pub fn new(path: &Path, command: &str, formats: &[Format]) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let Some(&format) = formats.iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
        else {
            let known: Vec<_> = formats.iter().map(|format| format!(".{}", format.extension())).collect();
            let saves = if known.is_empty() { "nothing".into() } else { known.join(" or ") };
            bail!(Usage(format!("cannot write {}: `{command}` saves {saves}", path.display())));
        };
        let output = Self { path: path.into(), format };
        ensure!(output.folder().is_dir(), "cannot write {}: its folder does not exist", path.display());
        Ok(output)
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// Lets a computation write as it goes. The file appears only when it has succeeded.
    pub fn stream<V>(&self, compute: impl FnOnce(&mut dyn Write) -> Result<V>) -> Result<V> {
        let mut computed = None;
        let written =
            warpweft::replace_file(&self.path, |file| match compute(file).map_err(|e| e.downcast()) {
                Ok(value) => {
                    computed = Some(Ok(value));
                    Ok(())
                }
                Err(Ok(failed_write)) => Err(failed_write),
                Err(Err(error)) => {
                    computed = Some(Err(error));
                    Err(io::ErrorKind::Other.into())
                }
            });
        let value = computed.transpose()?;
        written?;
        value.context("nothing was computed")
    }

    /// Saves a document, and says where.
    pub fn save_text(&self, text: &str) -> Result<()> {
        warpweft::replace_file(&self.path, |file| writeln!(file, "{text}"))?;
        eprintln!("wrote {}", self.path.display());
        Ok(())
    }

    /// Saves an array of any rank as `.npy`.
    pub fn save_array<T: NpyElement, const R: usize>(&self, array: &Array<T, R>) -> Result<()> {
        Ok(array.save_npy(&self.path)?)
    }

    /// Saves a vector or a matrix as `.mtx` or `.npy`.
    pub fn save_matrix<T: MtxElement + NpyElement, const R: usize>(&self, array: &Array<T, R>) -> Result<()> {
        if self.format == Format::Mtx { Ok(array.save_mtx(&self.path)?) } else { self.save_array(array) }
    }

    /// Saves a plane that spans ranks. Only `.npy` is written without rank 0 holding all of it.
    pub fn save_distributed_plane(&self, plane: &DistributedArray<f64, 2>) -> Result<()> {
        if self.format == Format::Npy {
            return Ok(plane.save_npy(&self.path)?);
        }
        plane.gather(&Device::cpu())?.map_or(Ok(()), |whole| self.save_plane(&whole, |value| value))
    }

    /// Saves a plane. In a picture, `shade` of each value sets its colour.
    pub fn save_plane<T: MtxElement + NpyElement>(
        &self,
        plane: &Array<T, 2>,
        shade: fn(f64) -> f64,
    ) -> Result<()> {
        match self.format {
            Format::Mtx | Format::Npy => self.save_matrix(plane),
            Format::Png => {
                let draw =
                    |file: &mut dyn Write| picture::write_png(file, plane, shade).map_err(io::Error::other);
                Ok(warpweft::replace_file(&self.path, draw)?)
            }
            _ => bail!("a plane cannot be written to {}", self.path.display()),
        }
    }
}
