//! Chemical source terms of a made-up mechanism. Fields are `Fortran([cells, SPECIES])`.

use warpweft_kernels::{for_all, math, ColumnMajor, Strided, View, ViewMut};

pub const SPECIES: usize = 20;
pub const REACTIONS: usize = 100;

/// The rate constant A Tᵇ exp(−Tₐ / T).
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Arrhenius {
    pub ln_factor: f64,
    pub exponent: f64,
    pub activation_temperature: f64,
}

/// A + B ⇌ C + D, perhaps with any third molecule on both sides.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Reaction {
    pub forward: Arrhenius,
    pub reverse: Arrhenius,
    pub reactants: [u32; 2],
    pub products: [u32; 2],
    pub third_body: bool,
}

/// Its numbers are scattered by remainders, and mean nothing.
pub const MECHANISM: [Reaction; REACTIONS] = {
    let unset = Arrhenius { ln_factor: 0.0, exponent: 0.0, activation_temperature: 0.0 };
    let mut rates = [unset; 2 * REACTIONS];
    let mut i = 0;
    while i < rates.len() {
        rates[i] = Arrhenius {
            ln_factor: 10.0 + 0.1 * (i * 17 % 31) as f64,
            exponent: 0.05 * (i * 5 % 13) as f64 - 0.3,
            activation_temperature: 150.0 * (i * 29 % 53) as f64,
        };
        i += 1;
    }
    let mut table =
        [Reaction { forward: unset, reverse: unset, reactants: [0; 2], products: [0; 2], third_body: false };
            REACTIONS];
    let mut r = 0;
    while r < REACTIONS {
        table[r] = Reaction {
            forward: rates[2 * r],
            reverse: rates[2 * r + 1],
            reactants: [(r % SPECIES) as u32, ((7 * r + 3) % 101 % SPECIES) as u32],
            products: [((11 * r + 5) % 103 % SPECIES) as u32, ((13 * r + 9) % 107 % SPECIES) as u32],
            third_body: r % 7 == 0,
        };
        r += 1;
    }
    table
};

fn rate_constant(k: &Arrhenius, ln_t: f64, inverse_t: f64) -> f64 {
    math::exp(k.ln_factor + k.exponent * ln_t - k.activation_temperature * inverse_t)
}

/// The net rate at which each species is made in a cell.
#[for_all]
pub fn production_rates(
    cell: usize,
    mut out: ViewMut<f64, 1, Strided>,
    temperature: View<f64, 1>,
    concentration: View<f64, 2, ColumnMajor>,
) {
    let (ln_t, inverse_t) = (math::ln(temperature[cell]), 1.0 / temperature[cell]);
    let (mut c, mut total) = ([0.0; SPECIES], 0.0);
    for s in 0..SPECIES {
        c[s] = concentration[[cell, s]];
        total += c[s];
    }
    let mut net = [0.0; SPECIES];
    for reaction in &MECHANISM {
        let (mut forward, mut reverse) = (
            rate_constant(&reaction.forward, ln_t, inverse_t),
            rate_constant(&reaction.reverse, ln_t, inverse_t),
        );
        for k in 0..2 {
            forward *= c[reaction.reactants[k] as usize];
            reverse *= c[reaction.products[k] as usize];
        }
        let mut progress = forward - reverse;
        if reaction.third_body {
            progress *= total;
        }
        for k in 0..2 {
            net[reaction.reactants[k] as usize] -= progress;
            net[reaction.products[k] as usize] += progress;
        }
    }
    for s in 0..SPECIES {
        out[s] = net[s];
    }
}
