//! Kernels as a user's dev profile builds them.

#![no_std]

use warpweft_kernels::{for_all, for_teams, Sum, Team, View};

#[for_all]
pub fn square(i: usize, out: &mut u32, x: View<u32, 1>) {
    debug_assert!(x[i] != 13, "unlucky");
    *out = x[i] * x[i];
}

#[for_all]
pub fn window_sum(i: usize, out: &mut u32, x: View<u32, 1>) {
    *out = x.slice(i - 1..i + 2).iter().sum();
}

#[for_teams]
pub fn sum_of_squares(team: Team, _: usize, out: &mut u32, x: View<u32, 1>) {
    *out = team.reduce(Sum, x.len(), |j| x[j] * x[j]);
}
