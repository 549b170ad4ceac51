//! A distributed array to and from a `.npy` file.

use super::{Blocks, DistributedArray};
use crate::files::npy::{Opened, read_error, write_header};
use crate::{Error, NpyElement, Result, replace_file};
use npyz::Order;
use std::io;
use std::path::Path;

/// Both are collective. Only rank 0 opens the file, and it never holds more than a few megabytes of it.
impl<T: NpyElement, const R: usize> DistributedArray<T, R> {
    /// Writes the whole array as a `.npy` file. A write that fails or is killed leaves the old file whole.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, world) = (path.as_ref(), self.blocks().world());
        let mut funnelled = Ok(());
        if world.rank() > 0 {
            funnelled = self.funnel(|_, _| Ok(()));
        } else {
            let written = replace_file(path, |file| {
                write_header::<T>(file, &self.blocks().shape(), Order::C)?;
                funnelled = self.funnel(|_, elements| {
                    file.write_all(bytemuck::cast_slice(elements))
                        .map_err(|reason| Error::io("write", path, reason))
                });
                if funnelled.is_ok() { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
            });
            funnelled = funnelled.and(written);
        }
        funnelled.map(|()| world.barrier())
    }

    /// Reads a `.npy` file in C order that has the shape of `blocks`, whichever ranks wrote it.
    pub fn load_npy(blocks: &Blocks<R>, path: impl AsRef<Path>) -> Result<Self> {
        let (path, shape) = (path.as_ref(), blocks.shape());
        if blocks.world().rank() > 0 {
            return Self::spread(blocks, |_, _| Ok(()));
        }
        let mut file = Opened::<R>::new::<T>(path).map_err(|error| read_error(path, error))?;
        if file.shape != shape {
            return Err(Error::file(
                path,
                None,
                format!("its shape is {:?}, and the array's is {shape:?}", file.shape),
            ));
        }
        if file.order == Order::Fortran && R > 1 {
            return Err(Error::file(
                path,
                None,
                "it is in Fortran order, and a distributed array needs C order",
            ));
        }
        Self::spread(blocks, |_, elements| file.read_into(elements).map_err(|error| read_error(path, error)))
    }
}
