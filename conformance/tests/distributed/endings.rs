//! Jobs of three ranks that must end, with one message, while the other ranks wait.

use crate::Case;
use warpweft::distributed::{DistributedArray, Split, World};
use warpweft::{Array, Device, Result};
use warpweft_conformance_kernels::distributed::shifted_sum;

pub struct Ending {
    pub name: &'static str,
    pub run: Case,
    /// What the message holds.
    pub words: &'static [&'static str],
}

macro_rules! endings {
    ($($name:ident: $($words:literal),+;)*) => {
        pub const ENDINGS: &[Ending] = &[$(Ending { name: stringify!($name), run: $name, words: &[$($words),+] }),*];
    };
}
endings! {
    an_error: "error: rank 1: ", "absent.npy";
    a_panic: "error: rank 2: panicked: no luck";
    a_fault_past_the_edge: "error: rank 2: kernel `shifted_sum`", "index [30] is outside";
    a_halo_that_was_not_asked_for: "error: rank 0: kernel `shifted_sum`", "index [10] is outside";
    a_fault_that_nothing_waits_for: "error: rank 0: kernel `shifted_sum`", "index [-1] is outside";
    a_rank_that_ends_early: "error: rank 2: rank 1 has ended early, before `exchange`";
    ranks_in_different_calls: "`barrier`", "`all_gather`";
    a_rank_that_exchanges_alone: "`barrier`", "`exchange`";
    a_stale_halo: "kernel `shifted_sum`", "is outside";
    the_same_error_on_all: "error: splitting an array: 3 ranks are too many";
}

fn an_error(world: &World, device: &Device) -> Result<()> {
    if world.rank() == 1 {
        Array::<f64, 1>::load_npy(device, "absent.npy")?;
    }
    world.barrier();
    Ok(())
}

/// The others have nothing left to wait for but the end.
fn a_panic(world: &World, _: &Device) -> Result<()> {
    assert!(world.rank() != 2, "no luck");
    Ok(())
}

fn shifts(
    world: &World,
    device: &Device,
    range: std::ops::Range<isize>,
    shifts: [isize; 2],
    steps: usize,
) -> Result<()> {
    let blocks = Split::new([30]).halo(1).among(world, device)?;
    let (mut a, b, mut y) = (
        DistributedArray::zeros(&blocks)?,
        DistributedArray::zeros(&blocks)?,
        DistributedArray::zeros(&blocks)?,
    );
    (0..steps).try_for_each(|_| blocks.run(shifted_sum, range.clone(), (&mut y, a.with_halos(), &b, shifts)))
}

fn a_fault_past_the_edge(world: &World, device: &Device) -> Result<()> {
    shifts(world, device, 0..30, [1, 0], usize::MAX)
}

fn a_halo_that_was_not_asked_for(world: &World, device: &Device) -> Result<()> {
    shifts(world, device, 0..15, [0, 1], usize::MAX)
}

fn a_fault_that_nothing_waits_for(world: &World, device: &Device) -> Result<()> {
    shifts(world, device, 0..5, [0, -1], 1)
}

fn a_rank_that_ends_early(world: &World, device: &Device) -> Result<()> {
    shifts(world, device, 0..30, [0, 0], if world.rank() == 1 { 2 } else { 3 })
}

fn the_same_error_on_all(world: &World, device: &Device) -> Result<()> {
    Split::new([2]).among(world, device).map(drop)
}

fn ranks_in_different_calls(world: &World, _: &Device) -> Result<()> {
    match world.rank() {
        1 => world.barrier(),
        _ => drop(world.all_gather(1.0)),
    }
    Ok(())
}

fn a_rank_that_exchanges_alone(world: &World, device: &Device) -> Result<()> {
    shifts(world, device, 0..30, [0, 0], if world.rank() == 1 { 3 } else { 2 })?;
    world.barrier();
    Ok(())
}

fn a_stale_halo(world: &World, device: &Device) -> Result<()> {
    let blocks = Split::new([30]).halo(1).periodic([true]).among(world, device)?;
    let mut a = DistributedArray::zeros(&blocks)?;
    a.local_mut().fill(1.0)?;
    if world.rank() == 0 {
        let mut y = Array::zeros(device, 10)?;
        device.run(shifted_sum, 0..10_isize, (&mut y, &a.local(), &a.local(), [-1, 0]))?;
    }
    device.sync()
}
