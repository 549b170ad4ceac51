//! Molecular dynamics of Lennard-Jones atoms in a periodic box, with σ = ε = m = 1.

pub mod cells;
pub mod dynamics;
pub mod start;

use bytemuck::{Pod, Zeroable};

pub type Vector = [f64; 3];

/// Where an atom is. Its 32 bytes are what a GPU fetches from memory at a time.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Site {
    /// Never wrapped into the box.
    pub position: Vector,
    /// The key of its cell when the lists were built.
    pub cell: u64,
}

/// What an atom's neighbours never read.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Motion {
    pub velocity: Vector,
    /// The atom's place in the input. Its place in the arrays changes whenever they are sorted.
    pub id: usize,
}

/// Four neighbours, read with one instruction. An atom fills up its last four with itself.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Four(pub [u32; 4]);

/// A box with right angles that repeats along every axis.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Periodic {
    pub sides: Vector,
    inverse: Vector,
}

impl Periodic {
    pub fn new(sides: Vector) -> Self {
        Self { sides, inverse: each(|axis| 1.0 / sides[axis]) }
    }

    /// From the nearest image of `b` to `a`.
    #[inline(always)]
    pub fn separation(&self, a: Vector, b: Vector) -> Vector {
        let [x, y, z] = minus(a, b);
        [self.shortest(x, 0), self.shortest(y, 1), self.shortest(z, 2)]
    }

    #[inline(always)]
    fn shortest(&self, distance: f64, axis: usize) -> f64 {
        /// Adding 1.5 × 2⁵² leaves no room for a fraction, so it rounds, and faster than `round`.
        const ROUNDER: f64 = 6_755_399_441_055_744.0;
        distance - self.sides[axis] * (distance * self.inverse[axis] + ROUNDER - ROUNDER)
    }
}

#[inline(always)]
fn each<T>(component: impl Fn(usize) -> T) -> [T; 3] {
    [component(0), component(1), component(2)]
}

#[inline(always)]
fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// a + scale · b.
#[inline(always)]
fn plus_scaled(a: Vector, scale: f64, b: Vector) -> Vector {
    [a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]]
}

#[inline(always)]
fn square([x, y, z]: Vector) -> f64 {
    x * x + y * y + z * z
}
