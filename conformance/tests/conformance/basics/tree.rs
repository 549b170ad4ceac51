//! Pins the order in which sums are added. Users' last bits depend on it, so a change to these
//! digests belongs in the changelog.

use warpweft::{Array, Device, Result};
use warpweft_conformance::{Random, digest};
use warpweft_conformance_kernels::reductions::{SumKernel, sum};
use warpweft_conformance_kernels::teams::row_sums;
use warpweft_kernels::Compiled;

cases![loops_keep_their_tree, teams_keep_their_tree];

/// Numbers of many sizes, so that nearly every addition rounds.
fn terms(seed: u64, count: usize) -> Vec<f64> {
    let mut random = Random(seed);
    (0..count).map(|_| random.signed() * f64::from(1 << random.below(8))).collect()
}

/// One sum may survive a change of order by chance, so this takes several.
fn sums<const R: usize>(device: &Device, shape: [usize; R]) -> Result<u64>
where
    SumKernel<f64, R>: Compiled,
{
    let total = |seed| {
        let x = Array::from_slice(device, shape, &terms(seed, shape.iter().product()))?;
        device.run(sum::<f64, R>, shape, (&x,))
    };
    Ok(digest((0..3).map(total).collect::<Result<Vec<_>>>()?))
}

/// In each rank, below and above the 2¹⁹ iterations from which a thread takes several; and so many
/// that a block takes several tiles.
fn loops_keep_their_tree(device: &Device) -> Result<()> {
    let found = [
        sums(device, [1000])?,
        sums(device, [100_003])?,
        sums(device, [600_011])?,
        sums(device, [301, 333])?,
        sums(device, [701, 811])?,
        sums(device, [37, 41, 43])?,
        sums(device, [83, 79, 89])?,
        sums(device, [4200, 1, 256])?,
    ];
    let stored: [u64; 8] = [
        0x1fd9_282a_a87a_57c4,
        0xce3c_5839_0e37_4609,
        0x104a_6051_c14b_3c70,
        0x4c90_b773_c4d5_d134,
        0x935a_45a1_f0ba_93a0,
        0x8890_ed7f_6c57_bcad,
        0x6ec7_1a21_e7f4_ae2d,
        0x84ab_dce7_3944_d096,
    ];
    assert!(found == stored, "the digests are now {found:#x?}");
    Ok(())
}

fn teams_keep_their_tree(device: &Device) -> Result<()> {
    let (rows, mut results) = (40, Vec::new());
    for length in [20, 200, 3001] {
        let a = Array::from_slice(device, [rows, length], &terms(1, rows * length))?;
        let mut out = Array::<[f64; 4], 1>::zeros(device, rows)?;
        results.push(device.run(row_sums, rows, (&mut out, &a))?);
        results.extend(out.to_vec()?.into_iter().flatten());
    }
    let found = digest(results);
    assert!(found == 0x36d3_c47b_07ac_e354, "the digest is now {found:#x}");
    Ok(())
}
