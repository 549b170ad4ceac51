//! Launching the kernels that factor a panel for LU and QR.

use super::block::Block;
use numerics_kernels::linalg::{
    MOST_LU_THREADS, SLAB_THREADS, Slabs, Steps, lu_panel, lu_panel_sm75, lu_shared_bytes, mailbox_words,
    qr_panel, slab_shared_bytes,
};
use warpweft_kernels::Real;
use warpweft_runtime::library::Hardware;
use warpweft_runtime::{Array, Device, Error, Grid, Result};

/// Smaller slabs have less to do for each column, and more messages to wait for. On an H100 `qr` takes 52.7 ms,
/// 53.6 with 64 and 56.5 with 256.
const SLAB_ROWS: usize = 128;
const MOST_SLABS: usize = 128;

/// A panel of LU that is too tall for one block is shared among this many, if they can hold it. On an H100 4097 rows
/// take 12.4 ms, and 12.8 with 16.
const LU_BLOCKS: usize = 8;
/// With 64, 1000 rows take 0.4 ms longer.
const LEAST_LU_THREADS: usize = 128;

/// Serves the panels of one factorisation, from left to right.
pub(super) struct Panels {
    hardware: Hardware,
    mailbox: Array<u64, 1>,
}

impl Panels {
    /// For a matrix of so many `rows`.
    fn new(device: &Device, hardware: Hardware, rows: usize, messages: usize) -> Result<Self> {
        if rows > i32::MAX as usize {
            return Err(Error::invalid(
                "factorisation",
                format!("a GPU takes fewer than 2³¹ rows, not {rows}"),
            ));
        }
        Ok(Self { hardware, mailbox: Array::zeros(device, mailbox_words(messages))? })
    }

    pub fn for_lu(device: &Device, hardware: Hardware, rows: usize) -> Result<Self> {
        Self::new(device, hardware, rows, rows.div_ceil(32))
    }

    pub fn for_qr(device: &Device, hardware: Hardware, rows: usize) -> Result<Self> {
        Self::new(device, hardware, rows, MOST_SLABS + 1)
    }

    /// Factors the panel at `column` of the matrix, but for the swaps.
    ///
    /// # Safety
    /// These are [`for_lu`](Self::for_lu), and the panel is written: see [`Block`]. Its rows are contiguous, and no
    /// fewer than its columns, each of which has its element of `pivots`.
    pub unsafe fn lu<T: Real>(
        &mut self,
        panel: Block<T>,
        column: usize,
        pivots: &mut Array<u32, 1>,
    ) -> Result<()> {
        let ([rows, columns], hardware) = (panel.shape(), self.hardware);
        let wanted =
            if rows <= MOST_LU_THREADS { rows } else { rows.div_ceil(LU_BLOCKS).max(LEAST_LU_THREADS) };
        let fits = |&threads: &usize| lu_shared_bytes::<T>(threads) <= hardware.shared_bytes;
        let threads = (1..=wanted.min(MOST_LU_THREADS).div_ceil(32))
            .rev()
            .map(|warps| 32 * warps)
            .find(fits)
            .unwrap_or(32);
        let blocks = rows.div_ceil(threads);
        let grid = Grid::new(blocks as u32, threads as u32).shared_bytes(lu_shared_bytes::<T>(threads));
        self.launches(grid, blocks, column, columns).try_for_each(|(grid, steps)| {
            let arguments = (panel.matrix, steps, &mut self.mailbox, &mut *pivots);
            // SAFETY: the grid is as the kernel asks; the rest is the caller's promise.
            unsafe {
                match hardware.arch {
                    80.. => panel.device.launch(lu_panel::<T>, grid, arguments),
                    _ => panel.device.launch(lu_panel_sm75::<T>, grid, arguments),
                }
            }
        })
    }

    /// Factors the panel at `column` of the matrix.
    ///
    /// # Safety
    /// These are [`for_qr`](Self::for_qr), and the panel is as for [`lu`](Self::lu).
    pub unsafe fn qr<T: Real>(&mut self, panel: Block<T>, column: usize) -> Result<()> {
        let ([rows, columns], hardware) = (panel.shape(), self.hardware);
        let slab_rows = rows.div_ceil(hardware.multiprocessors.min(MOST_SLABS)).max(SLAB_ROWS);
        let blocks = rows.div_ceil(slab_rows);
        let staged = self.run_together(blocks) && slab_shared_bytes::<T>(slab_rows) <= hardware.shared_bytes;
        let grid = Grid::new(blocks as u32, SLAB_THREADS).shared_bytes(slab_shared_bytes::<T>(if staged {
            slab_rows
        } else {
            0
        }));
        let slabs = Slabs { rows: slab_rows as u32, staged: staged.into() };
        self.launches(grid, blocks, column, columns).try_for_each(|(grid, steps)| {
            // SAFETY: the grid is that of the slabs; the rest is the caller's promise.
            unsafe {
                panel.device.launch(qr_panel::<T>, grid, (panel.matrix, slabs, steps, &mut self.mailbox))
            }
        })
    }

    fn run_together(&self, blocks: usize) -> bool {
        blocks == 1 || self.hardware.cooperates && blocks <= self.hardware.multiprocessors
    }

    /// All steps of a panel at once, or else one at a time.
    fn launches(
        &self,
        grid: Grid,
        blocks: usize,
        column: usize,
        columns: usize,
    ) -> impl Iterator<Item = (Grid, Steps)> + use<> {
        let together = self.run_together(blocks);
        let (grid, each) = (grid.cooperative(together && blocks > 1), if together { columns + 1 } else { 1 });
        (0..=columns as u32)
            .step_by(each)
            .map(move |first| (grid, Steps { column: column as u32, first, last: first + each as u32 - 1 }))
    }
}
