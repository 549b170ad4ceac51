//! Cell and neighbour lists, built on the device.

use anyhow::Result;
use warpweft::algorithms::sort_pairs;
use warpweft::{Array, Device, DeviceKind, Fortran, Strided};
use warpweft_workloads_kernels::md::cells::{
    Cells, EMPTY, enter_cell, find_cell, find_overlap, list_neighbours, longest, reorder,
};
use warpweft_workloads_kernels::md::{Four, Motion, Periodic, Site};

/// The lists reach this far beyond the cutoff, so they hold until an atom has moved half as far.
pub const SKIN: f64 = 0.4;

pub struct Neighbours {
    device: Device,
    cells: Cells,
    /// The first atom of each cell, by hash. At least half of it is empty.
    table: Array<u32, 1>,
    /// A row for each atom.
    pub lists: Array<Four, 2, Strided>,
    /// How much of each row is in use.
    pub lengths: Array<u32, 1>,
    /// Where the atoms were when they were sorted.
    pub sites: Array<Site, 1>,
}

impl Neighbours {
    pub fn new(device: &Device, atoms: usize, space: Periodic, cutoff: f64) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            cells: Cells::new(space, cutoff + SKIN),
            table: Array::zeros(device, (2 * atoms).next_power_of_two())?,
            lists: empty_lists(device, atoms, 0)?,
            lengths: Array::zeros(device, atoms)?,
            sites: Array::zeros(device, atoms)?,
        })
    }

    /// Sorts the atoms by cell, which also brings neighbours together in memory. The sort is stable,
    /// so the order is the same on every device.
    pub fn sort(&mut self, sites: &mut Array<Site, 1>, motions: &mut Array<Motion, 1>) -> Result<()> {
        let (device, n) = (&self.device, sites.len());
        let (mut keys, mut places) = (Array::zeros(device, n)?, Array::zeros(device, n)?);
        device.run(find_cell, n, (&mut keys, &mut places, &*sites, self.cells))?;
        sort_pairs(&mut keys, &mut places)?;
        let old_motions = motions.try_clone()?;
        device.run(reorder, n, (&mut self.sites, motions, &*sites, &old_motions, &keys, &places))?;
        sites.copy_from(&self.sites)?;
        self.table.fill(EMPTY)?;
        Ok(device.run(enter_cell, n, (&mut self.table, &keys))?)
    }

    /// The ids of two sorted atoms that are closer than `distance`, if there are any.
    pub fn overlap(&self, motions: &Array<Motion, 1>, distance: f64) -> Result<Option<[usize; 2]>> {
        let arguments = (&self.sites, motions, &self.table, self.cells, distance, self.cells.room(distance));
        let pair = self.device.run(find_overlap, motions.len(), arguments)?;
        Ok((pair != u64::MAX).then_some([(pair >> 32) as usize, pair as u32 as usize]))
    }

    /// Lists the neighbours of the sorted atoms: twice, if the rows turn out too short.
    pub fn list(&mut self) -> Result<()> {
        let (device, n) = (&self.device, self.sites.len());
        loop {
            let arguments = (&mut self.lists, &mut self.lengths, &self.sites, &self.table, self.cells);
            device.run(list_neighbours, n, arguments)?;
            let needed = device.run(longest, n, (&self.lengths,))? as usize;
            if needed <= self.lists.shape()[1] {
                return Ok(());
            }
            self.lists = empty_lists(device, n, needed + needed / 4)?;
        }
    }
}

/// A CPU thread walks along a row. Adjacent GPU threads read the same column of adjacent rows, so
/// there it is the columns that must be contiguous.
fn empty_lists(device: &Device, atoms: usize, width: usize) -> warpweft::Result<Array<Four, 2, Strided>> {
    match device.kind() {
        DeviceKind::Cpu => Array::zeros(device, [atoms, width])?.into_layout(),
        _ => Array::zeros(device, Fortran([atoms, width]))?.into_layout(),
    }
}
