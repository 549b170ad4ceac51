//! CG for (A + σ I) x = b, riding on CG for A x = b: its residual is ζ times the base system's.

use super::State;
use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{for_all, Real, View};

/// The scalars of one shifted system.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shifted {
    /// σ, which is not negative, so that ζ only falls.
    pub offset: f64,
    pub zeta: f64,
    /// (1 − ζₖ / ζₖ₋₁) βₖ₋₁ / αₖ₋₁.
    pub memory: f64,
    pub alpha: f64,
    pub beta: f64,
    pub iterations: u64,
    pub reached: u32,
    /// As in [`State`].
    pub updating: u32,
}

/// Follows the base system's iteration. The recurrence is in ratios of ζ, which cannot underflow.
#[for_all(unroll = false)]
pub fn shifted_scalars(_: usize, system: &mut Shifted, base: &State) {
    system.updating = u32::from(base.updating != 0 && system.reached == 0);
    if system.updating != 0 {
        let ratio = 1.0 / (1.0 + base.alpha * (system.offset + system.memory));
        system.zeta *= ratio;
        system.memory = (1.0 - ratio) * base.beta / base.alpha;
        system.alpha = base.alpha * ratio;
        system.beta = base.beta * ratio * ratio;
        system.iterations += 1;
        system.reached = u32::from(system.zeta * system.zeta * base.squares <= base.goal);
    }
}

/// x ← x + `scale` α p and p ← ζ r + β p, for the one system in `scalars`.
#[for_all(instances(f32, f64))]
pub fn shifted_advance<T: Real>(
    i: usize,
    x: &mut T,
    p: &mut T,
    r: View<T, 1>,
    scalars: View<Shifted, 1>,
    scale: T,
) {
    let (system, r) = (&scalars[0_usize], r[i]);
    if system.updating != 0 {
        *x += scale * (T::from_f64(system.alpha) * *p);
        *p = T::from_f64(system.zeta) * r + T::from_f64(system.beta) * *p;
    }
}
