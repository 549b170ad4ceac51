//! The stiffness operator on spectral elements.

use super::compare_builds;
use crate::bench::data::{random, require_agreement};
use crate::bench::measure::{Bench, Work};
use crate::bench::peer::call;
use anyhow::Result;
use std::ffi::c_void;
use warpweft_workloads_kernels::applications::spectral::{self, NODES};

/// The derivative matrix and the geometry are random, which makes no difference to the work.
pub fn stiffness(bench: &mut Bench, name: &str, elements: usize) -> Result<()> {
    let (device, queue) = (bench.device, bench.device.cuda_stream()?);
    let u = random::<f64, 4>(device, [elements, NODES, NODES, NODES], 1)?;
    let geometry = random::<f64, 5>(device, [elements, 6, NODES, NODES, NODES], 2)?;
    let derivative = random::<f64, 2>(device, [NODES; 2], 3)?;
    compare_builds(
        bench,
        name,
        Work::bytes(8 * (2 * u.len() + geometry.len())),
        u.len(),
        |out| {
            let out = &mut out.view_mut().reshape(u.shape())?;
            device.run(
                spectral::stiffness,
                elements,
                (out, [NODES; 2], [NODES; 3], [NODES; 3], &u, &geometry, &derivative),
            )
        },
        // SAFETY: two fields and six factors on that many elements, and the derivative matrix.
        |peer, out| unsafe {
            call!(peer, stiffness(out => *mut f64, u.as_ptr() => *const f64, geometry.as_ptr() => *const f64, derivative.as_ptr() => *const f64, elements as i32 => i32, queue => *mut c_void))
        },
        |ours, theirs| require_agreement(ours, theirs, 1e-14),
    )
}
