//! A search among `keys` keys for the digest of one of them.

use super::compare;
use crate::bench::measure::{Bench, Side, Work};
use crate::bench::peer::{Build, call};
use anyhow::{Result, ensure};
use std::ffi::c_void;
use warpweft::Scalar;
use warpweft_workloads_kernels::applications::md5;

pub fn find_key(bench: &mut Bench, name: &str, keys: usize) -> Result<()> {
    let (device, peer, queue, secret) = (bench.device, bench.peer, bench.device.cuda_stream()?, keys / 7 * 5);
    let target = md5::digest(&md5::key(secret));
    let (mut ours, mut theirs) = (Scalar::new(device, u32::MAX)?, Scalar::new(device, u32::MAX)?);
    compare(bench, name, Build::Plain, Work { amount: keys as f64, unit: "Ghash/s" }, |side| match side {
        Side::Ours => Ok(device.run_into(md5::find_key, keys, (target,), &mut ours)?),
        // SAFETY: one word on the device, and four on the host.
        Side::Peer => unsafe {
            call!(peer, find_key(theirs.as_mut_ptr() => *mut u32, keys as i32 => i32, &target => &[u32; 4], queue => *mut c_void))
        },
    })?;
    let (ours, theirs) = (ours.get()?, theirs.get()?);
    ensure!(
        [ours, theirs] == [secret as u32; 2],
        "the key is {secret}, but we found {ours} and the peer {theirs}"
    );
    Ok(())
}
