//! C = α A B + β C on blocks: the choice of a kernel, and of how to share the work among blocks.

use super::block::Block;
use super::native;
use crate::LONGEST_SUM;
use numerics_kernels::linalg::{
    self as kernels, LARGE_TILE, Part, SMALL_TILE, Tiling, gemm_fma_sm75, sum_slices,
};
use warpweft_kernels::Real;
use warpweft_runtime::library::{Engine, Hardware};
use warpweft_runtime::{Array, Error, Grid, Result};

/// What a multiprocessor spends on a tile, in clock cycles of an H100.
struct Cost {
    edge: usize,
    per_depth: f64,
    per_tile: f64,
}

const SMALL: Cost = Cost { edge: SMALL_TILE, per_depth: 45.0, per_tile: 1500.0 };
const LARGE: Cost = Cost { edge: LARGE_TILE, per_depth: 140.0, per_tile: 7000.0 };

/// Adding up slices takes a launch, and then this long for each element and multiprocessor.
const SUMMING: [f64; 2] = [6000.0, 1.0];

#[derive(Clone, Copy)]
struct Plan {
    edge: usize,
    slices: usize,
    slice_depth: usize,
}

/// A product with too few tiles to fill the card is also cut along its inner dimension. The plan
/// depends only on the shape and the card, so results repeat.
fn plan([m, n, depth]: [usize; 3], part: Part, costs: &[Cost], multiprocessors: usize) -> Plan {
    let most = if part == Part::WHOLE { (depth / 64).min(2 * multiprocessors) } else { 0 };
    let skipped = if part == Part::WHOLE { 0 } else { m.min(n) };
    let mut best = (f64::INFINITY, Plan { edge: SMALL_TILE, slices: 1, slice_depth: depth });
    for &Cost { edge, per_depth, per_tile } in costs {
        let tiles =
            m.div_ceil(edge) * n.div_ceil(edge) - (skipped / edge) * (skipped / edge).saturating_sub(1) / 2;
        let filling = (1..=4).map(|waves| (waves * multiprocessors / tiles).min(most).max(1));
        for wanted in filling.chain([1]) {
            let slice_depth = depth.div_ceil(wanted).next_multiple_of(16);
            let slices = depth.div_ceil(slice_depth);
            let waves = (tiles * slices).div_ceil(multiprocessors) as f64;
            let summing = SUMMING[0] + SUMMING[1] * (slices * m * n / multiprocessors) as f64;
            let cycles =
                waves * (per_tile + per_depth * slice_depth as f64) + if slices > 1 { summing } else { 0.0 };
            if cycles < best.0 {
                best = (cycles, Plan { edge, slices, slice_depth });
            }
        }
    }
    best.1
}

/// The shapes agree.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a, T> {
    pub alpha: T,
    pub a: Block<'a, T>,
    pub b: Block<'a, T>,
    pub beta: T,
    pub c: Block<'a, T>,
    /// What is wanted of C. The rest of it becomes unspecified.
    pub part: Part,
}

impl<'a, T: Real> Product<'a, T> {
    /// C = A B.
    pub fn assigning(c: Block<'a, T>, a: Block<'a, T>, b: Block<'a, T>) -> Self {
        Self { alpha: T::ONE, a, b, beta: T::ZERO, c, part: Part::WHOLE }
    }

    /// C −= A B.
    pub fn subtracting(c: Block<'a, T>, a: Block<'a, T>, b: Block<'a, T>) -> Self {
        Self { alpha: -T::ONE, beta: T::ONE, ..Self::assigning(c, a, b) }
    }

    /// # Safety
    /// C is written: see [`Block`].
    pub unsafe fn run(self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.run_on(self.c.device.engine()) }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    pub unsafe fn run_on(self, engine: Engine) -> Result<()> {
        let Self { alpha, a, b, beta, c, part } = self;
        let ([m, n], depth) = (c.shape(), a.shape()[1]);
        assert!(a.shape() == [m, depth] && b.shape() == [depth, n], "a product of mismatched blocks");
        // SAFETY: the caller's promise.
        unsafe {
            match engine {
                _ if c.is_empty() => Ok(()),
                _ if depth == 0 || alpha == T::ZERO => scale(c, beta),
                Engine::Native(_) if depth > LONGEST_SUM => self.by_halves(engine),
                Engine::Native(cpu) => {
                    let accumulate = beta != T::ZERO;
                    scale(c, if accumulate { beta } else { T::ONE })
                        .map(|()| native::multiply(cpu, alpha, a, b, accumulate, c))
                }
                Engine::Gpu(hardware) if c.matrix.runs_along_rows() => self.share_out(hardware),
                Engine::Gpu(hardware) => {
                    let (a, b, c, part) = (b.transposed(), a.transposed(), c.transposed(), part.transposed());
                    Self { a, b, c, part, ..self }.share_out(hardware)
                }
            }
        }
    }

    /// Adds up two products of half the depth, so that rounding errors grow slowly with it.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn by_halves(self, engine: Engine) -> Result<()> {
        let (Self { a, b, c, alpha, .. }, half) = (self, self.a.shape()[1] / 2);
        // SAFETY: the caller's promise, and `second` is new.
        unsafe {
            Self { a: a.columns(..half), b: b.rows(..half), ..self }.run_on(engine)?;
            let second = Array::<T, 2>::unwritten(c.device, c.shape())?;
            Product::assigning(Block::of(&second), a.columns(half..), b.rows(half..)).run_on(engine)?;
            let second = second.view().reshape([1, c.shape()[0], c.shape()[1]])?;
            c.device.run(sum_slices::<T>, c.shape(), (&mut c.view_mut(), &second, alpha, T::ONE))
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn share_out(self, hardware: Hardware) -> Result<()> {
        let ([m, n], device) = (self.c.shape(), self.c.device);
        let has_large = match size_of::<T>() {
            4 => hardware.arch >= 80,
            _ => {
                hardware.has_f64_tensor_cores()
                    && hardware.arch >= 90
                    && hardware.shared_bytes >= kernels::tensor_shared_bytes(LARGE_TILE)
            }
        };
        let costs: &[Cost] = if has_large { &[SMALL, LARGE] } else { &[SMALL] };
        let plan = plan([m, n, self.a.shape()[1]], self.part, costs, hardware.multiprocessors);
        if plan.slice_depth > LONGEST_SUM {
            // SAFETY: the caller's promise.
            return unsafe { self.by_halves(Engine::Gpu(hardware)) };
        }
        if plan.slices == 1 {
            // SAFETY: the caller's promise.
            return unsafe { self.launch(hardware, plan) };
        }
        let stacked = Array::<T, 2>::unwritten(device, [plan.slices * m, n])?;
        // SAFETY: each slice writes its own `m` rows of the new array; the rest is the caller's promise.
        let mut c = unsafe {
            Product::assigning(Block::of(&stacked).rows(..m), self.a, self.b).launch(hardware, plan)?;
            self.c.view_mut()
        };
        let slices = stacked.view().reshape([plan.slices, m, n])?;
        device.run(sum_slices::<T>, [m, n], (&mut c, &slices, self.alpha, self.beta))
    }

    /// # Safety
    /// As for [`run`](Self::run), with room after C for each further slice.
    unsafe fn launch(self, hardware: Hardware, Plan { edge, slices, slice_depth }: Plan) -> Result<()> {
        let ([m, n], device) = (self.c.shape(), self.c.device);
        let tiles = [m, n].map(|extent| extent.div_ceil(edge));
        let too_large =
            |_| Error::invalid("gemm", format!("a product of shape {:?} has too many tiles", [m, n]));
        let blocks = [u32::try_from(tiles[0] * tiles[1]).map_err(too_large)?, slices as u32];
        let tiling = Tiling {
            slice_stride: m * n,
            tiles: tiles.map(|count| count as u32),
            slice_depth: slice_depth as u32,
            part: self.part,
        };
        let fma = |sm| {
            Grid::new(blocks, kernels::FMA_THREADS).shared_bytes(kernels::fma_shared_bytes::<T>(edge, sm))
        };
        let tensor =
            Grid::new(blocks, kernels::tensor_threads(edge)).shared_bytes(kernels::tensor_shared_bytes(edge));
        let has_tensor = size_of::<T>() == 8
            && hardware.has_f64_tensor_cores()
            && hardware.shared_bytes >= kernels::tensor_shared_bytes(edge);
        macro_rules! launch {
            ($kernel:expr, $grid:expr, $real:ty) => {{
                let [a, b, c] = [self.a, self.b.transposed(), self.c]
                    .map(|block| block.as_type::<$real>().expect("the kernel was chosen by type").matrix);
                let factors = [self.alpha, self.beta]
                    .map(|factor| <$real as warpweft_kernels::Number>::from_f64(factor.to_f64()));
                // SAFETY: the grid is the tiling's; the rest is the caller's promise.
                unsafe { device.launch($kernel, $grid, (a, b, c, factors, tiling)) }
            }};
        }
        match (has_tensor, edge) {
            (true, LARGE_TILE) => launch!(kernels::gemm_tensor_large, tensor, f64),
            (true, _) if hardware.arch >= 90 => launch!(kernels::gemm_tensor_small, tensor, f64),
            (true, _) => launch!(kernels::gemm_tensor_sm80, tensor, f64),
            (false, LARGE_TILE) => launch!(kernels::gemm_fma_large::<f32>, fma(80), f32),
            (false, _) if size_of::<T>() == 4 && hardware.arch >= 80 => {
                launch!(kernels::gemm_fma_small::<f32>, fma(80), f32)
            }
            (false, _) => launch!(gemm_fma_sm75::<T>, fma(75), T),
        }
    }
}

/// C = β C, where β = 0 overwrites.
///
/// # Safety
/// C is written: see [`Block`].
unsafe fn scale<T: Real>(c: Block<T>, beta: T) -> Result<()> {
    if beta == T::ONE {
        return Ok(());
    }
    let no_slices = Array::<T, 3>::zeros(c.device, [0; 3])?;
    // SAFETY: the caller's promise.
    let mut target = unsafe { c.view_mut() };
    c.device.run(sum_slices::<T>, c.shape(), (&mut target, &no_slices, T::ZERO, beta))
}
