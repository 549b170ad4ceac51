//! Shortest paths between all pairs of a graph's nodes.

mod cpu;

use numerics_kernels::paths::{
    Length, NotNegative, PathsLeastKernel, PathsStartKernel, PathsStepKernel, Step, THREADS, TILE,
    paths_least, paths_longest, paths_lost, paths_start, paths_step,
};
use warpweft_kernels::{Compiled, Number};
use warpweft_runtime::library::{Engine, Out};
use warpweft_runtime::storage::StorageMut;
use warpweft_runtime::{ArrayViewMut, Dense, Error, Grid, Layout, Result};

const OPERATION: &str = "shortest_paths";

/// `f32`, `f64` or `u32`.
pub trait Weight: Number + sealed::Solve {}

mod sealed {
    pub trait Solve: Sized {
        /// `transposed` is only for messages.
        fn solve(matrix: super::ArrayViewMut<Self, 2>, transposed: bool) -> super::Result<()>;
    }
}

macro_rules! weights {
    ($($type:ty: $solve:expr;)*) => {$(
        impl Weight for $type {}

        impl sealed::Solve for $type {
            // So that only a program that calls it compiles it.
            #[inline]
            fn solve(mut matrix: ArrayViewMut<Self, 2>, transposed: bool) -> Result<()> {
                $solve(matrix.view_mut(), transposed)?;
                // A path that overflows is two that do not.
                let (device, [nodes, _]) = (matrix.device(), matrix.shape());
                if 2.0 * device.run(paths_longest::<Self>, [nodes; 2], (&matrix,))? < <$type>::MAX.into() {
                    return Ok(());
                }
                match device.run(paths_lost::<Self>, [nodes; 2], (&matrix,))? {
                    usize::MAX => Ok(()),
                    place => Err(too_long([place / nodes, place % nodes], transposed, stringify!($type))),
                }
            }
        }
    )*};
}
weights! {
    f32: solve_checked::<f32, NotNegative>;
    f64: solve_checked::<f64, f64>;
    u32: |mut matrix, _| solve::<u32, u32>(&mut matrix);
}

fn too_long([i, j]: [usize; 2], transposed: bool, type_name: &'static str) -> Error {
    let (from, to) = if transposed { (j, i) } else { (i, j) };
    let what = format!("the length of the path from node {from} to node {to}");
    Error::Overflow { operation: OPERATION, what, type_name }
}

/// Replaces a square matrix of edge weights by the lengths of the shortest paths, by blocked
/// Floyd-Warshall: O(n³) time and no extra memory, unless neither axis is contiguous.
///
/// Element `[i, j]` is the weight of the edge from `i` to `j`. Infinity, or `u32::MAX`, means no
/// edge, and afterwards no path. The diagonal becomes 0. The result has the same bits on every device and in either layout.
///
/// ```
/// use warpweft::{Array, Device, paths::shortest_paths};
///
/// const NONE: f64 = f64::INFINITY;
/// let mut lengths = Array::from_slice(&Device::cpu(), [3, 3], &[
///     0.0,  4.0,  5.0,
///     NONE, 0.0,  -1.0,
///     NONE, NONE, 0.0,
/// ])?;
/// shortest_paths(&mut lengths)?;
/// assert_eq!(lengths.get([0, 2])?, 3.0);
/// assert_eq!(lengths.get([2, 0])?, NONE);
/// # Ok::<(), warpweft::Error>(())
/// ```
///
/// # Errors
/// A NaN or −∞ is an [`Error::Invalid`] that gives its place, and leaves the matrix as it was.
/// Weights may be negative, but a cycle of negative length is an [`Error::NegativeCycle`], and leaves
/// the matrix unspecified. So does a shortest path that is too long for the type, which is
/// [`Error::Overflow`]. All count nodes from 0, and the checks wait for the device.
pub fn shortest_paths<T: Weight>(lengths: &mut Dense<impl StorageMut, T, 2, impl Layout>) -> Result<()> {
    let [rows, columns] = lengths.shape();
    if rows != columns {
        return Err(Error::shape_mismatch(OPERATION, &[rows, columns], &[rows, rows]));
    }
    lengths.device().require_not_recording(OPERATION)?;
    let mut lengths = lengths.view_mut().by_position();
    match lengths.strides() {
        [_, 1] => T::solve(lengths.into_layout()?, false),
        // Reversing every edge reverses every path.
        [1, _] => T::solve(lengths.transposed().into_layout()?, true),
        _ => {
            let mut copy = lengths.try_clone()?;
            T::solve(copy.view_mut().into_layout()?, false)?;
            lengths.copy_from(&copy)
        }
    }
}

/// Without negative weights the elements are taken as `L`.
fn solve_checked<T: Number + Length, L: Length>(
    mut matrix: ArrayViewMut<T, 2>,
    transposed: bool,
) -> Result<()>
where
    PathsLeastKernel<T>: Compiled,
    PathsStartKernel<T>: Compiled,
    PathsStepKernel<T>: Compiled,
    PathsStepKernel<L>: Compiled,
{
    let device = matrix.device().clone();
    // The place of an element that is negative or NaN, the worst one.
    let negative = |matrix: &ArrayViewMut<T, 2>| {
        let least = device.run(paths_least::<T>, matrix.shape(), (matrix,))?;
        Ok::<_, Error>(least.filter(|(_, value)| *value < T::ZERO || value.is_nan()))
    };
    let require_number = |what: &str, found: Option<([usize; 2], T)>| match found {
        Some(([i, j], value)) if value.is_nan() || value == T::LEAST => {
            let (from, to) = if transposed { (j, i) } else { (i, j) };
            Err(Error::invalid(OPERATION, format!("the {what} from node {from} to node {to} is {value}")))
        }
        _ => Ok(()),
    };
    let require_no_cycle = |matrix: &ArrayViewMut<T, 2>| {
        let (first, shape, strides) =
            (matrix.as_ptr().cast_mut(), [matrix.shape()[0], 1], [matrix.strides()[0] + 1, 1]);
        // SAFETY: the diagonal of the matrix, only read.
        let diagonal = unsafe { Out::from_raw_parts(&device, first, shape, strides) }.into_layout()?;
        negative(&diagonal)?.map_or(Ok(()), |([node, _], _)| Err(Error::NegativeCycle { node }))
    };
    let Some(worst) = negative(&matrix)? else { return solve::<T, L>(&mut matrix) };
    require_number("weight of the edge", Some(worst))?;
    require_no_cycle(&matrix)?;
    solve::<T, T>(&mut matrix)?;
    require_no_cycle(&matrix)?;
    require_number("length of the path", negative(&matrix)?)
}

/// The steps take the elements as `L`, which has their layout.
fn solve<T: Number, L: Length>(matrix: &mut ArrayViewMut<T, 2>) -> Result<()>
where
    PathsStartKernel<T>: Compiled,
    PathsStepKernel<L>: Compiled,
{
    const { assert!(size_of::<T>() == size_of::<L>() && align_of::<T>() == align_of::<L>()) };
    if matrix.is_empty() {
        return Ok(());
    }
    let device = matrix.device().clone();
    device.run(paths_start::<T>, matrix.shape(), (&mut *matrix,))?;
    // SAFETY: the same elements, which are borrowed exclusively.
    let mut matrix: ArrayViewMut<L, 2> =
        unsafe { Out::from_raw_parts(&device, matrix.as_mut_ptr().cast(), matrix.shape(), matrix.strides()) }
            .into_layout()?;
    Step::all(matrix.shape()[0], matrix.strides()[0]).try_for_each(|step| {
        // SAFETY: the step describes the matrix, which is borrowed exclusively, and has this grid.
        unsafe {
            match device.engine() {
                Engine::Native(threads) => cpu::run(threads, &step, &mut matrix),
                Engine::Gpu(_) => {
                    let grid = Grid::new(step.tasks(), THREADS as u32)
                        .shared_bytes(2 * TILE * TILE * size_of::<T>());
                    device.launch(paths_step::<L>, grid, (step, &mut matrix))
                }
            }
        }
    })
}
