//! Bodies that the compilers unroll, reorder and specialise.

#![allow(clippy::needless_range_loop)]

use warpweft_kernels::{for_all, for_teams, Scratch, Strided, Team, TeamPart, View, ViewMut};

pub const FILE: &str = file!();

/// Each of `out`'s 20 values is a running sum of `x[links[i][k], k]`, less the table's `k`th pair.
pub const GATHER_LINE: u32 = line!() + 11;
#[for_all]
pub fn running_sums(
    i: isize,
    mut out: ViewMut<f64, 1, Strided>,
    links: View<[i32; 20], 1>,
    x: View<f64, 2, Strided>,
    table: View<[f64; 2], 1>,
) {
    let (mut gathered, mut sum) = ([0.0; 20], 0.0);
    for k in 0..20 {
        gathered[k] = x[[links[i][k], k as i32]];
    }
    for k in 0..20 {
        sum += gathered[k];
        let [a, b] = table[k];
        out[k] = sum - a * b;
    }
}

/// Transposes a matrix through scratch of any shape that holds it.
pub const SCRATCH_LINE: u32 = line!() + 10;
#[for_teams]
pub fn transpose(
    team: Team,
    t: usize,
    mut out: TeamPart<u32, 2>,
    mut copy: Scratch<u32, 2>,
    a: View<u32, 3>,
) {
    team.fill(&mut copy, |[i, j], x| *x = a.get([t, i, j]).copied().unwrap_or(0));
    team.fill(&mut out, |[j, i], x| *x = copy[[i, j]]);
}
