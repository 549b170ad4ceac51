//! Arrays, loops and solvers that span the ranks of an MPI job.
//!
//! Several ranks need the `mpi` feature. A program that no launcher started is a world of one rank,
//! with or without it. A call marked *collective* must be made by every rank, in the same order.
//!
//! ```
//! use warpweft::distributed::{self, DistributedArray, Split};
//! use warpweft_kernels::{Sum, View, for_all};
//!
//! #[for_all(reduce = Sum)]
//! fn difference(i: usize, y: &mut f64, x: View<f64, 1>) -> f64 {
//!     *y = x[i + 1] - x[i];
//!     *y
//! }
//!
//! distributed::run(|world| {
//!     let blocks = Split::new([101]).halo(1).among(world, &world.best_device()?)?;
//!     let mut x = DistributedArray::from_fn(&blocks, |[i]| (i * i) as f64)?;
//!     let mut y = DistributedArray::zeros(&blocks)?;
//!     assert_eq!(blocks.run(difference, 0..100, (&mut y, x.with_halos()))?, 10_000.0);
//!     Ok::<(), warpweft::Error>(())
//! })?;
//! # Ok::<(), warpweft::Error>(())
//! ```

mod arguments;
mod array;
mod blocks;
mod collectives;
mod csr;
mod exchange;
mod funnel;
mod in_step;
mod job;
mod launcher;
#[cfg_attr(not(feature = "mpi"), path = "no_mpi.rs")]
mod mpi;
mod parcel;
mod partition;
mod plan;
mod split;
mod world;

pub(crate) use arguments::Stage;
pub use arguments::WithHalos;
pub use array::DistributedArray;
pub use blocks::Blocks;
pub use csr::DistributedCsr;
pub use exchange::Exchange;
pub use job::run;
pub use split::Split;
pub use world::World;

/// Each has a communicator of its own, so that ranks that are out of step never mix their messages.
#[derive(Clone, Copy)]
enum Channel {
    Work,
    Ending,
    Failing,
}
