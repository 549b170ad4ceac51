//! Complex transforms of packed arrays.

use super::bluestein::Bluestein;
use super::cpu::OnCpu;
use super::passes::Passes;
use super::transform::{Axis, Direction, Transform, packed};
use rustfft::FftNum;
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::library::Engine;
use warpweft_runtime::{Device, Result};

/// Plans for a shape that is not empty and for distinct axes of it.
pub fn plan<T: Real + FftNum>(
    device: &Device,
    shape: &[usize],
    axes: &[usize],
) -> Result<Box<dyn Transform<T>>> {
    let elements = |extents: &[usize]| extents.iter().product();
    let along = |at: usize| -> Result<Box<dyn Transform<T>>> {
        let axis = Axis { outer: elements(&shape[..at]), len: shape[at], inner: elements(&shape[at + 1..]) };
        Ok(if let Engine::Native(_) = device.engine() {
            Box::new(OnCpu::new(device, axis)?)
        } else if let Some(passes) = Passes::new(device, axis)? {
            Box::new(passes)
        } else {
            Box::new(Bluestein::new(device, axis)?)
        })
    };
    let wanted = (0..shape.len()).rev().filter(|axis| axes.contains(axis) && shape[*axis] > 1);
    let axes = wanted.map(along).collect::<Result<_>>()?;
    Ok(Box::new(EachAxis { device: device.clone(), elements: elements(shape), axes }))
}

/// One axis after another: the first fills the output, and the others work in place.
struct EachAxis<T> {
    device: Device,
    elements: usize,
    axes: Vec<Box<dyn Transform<T>>>,
}

impl<T: Real> Transform<T> for EachAxis<T> {
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.axes.is_empty() && to != from {
                packed(&self.device, to, [self.elements]).copy_from(&packed(
                    &self.device,
                    from,
                    [self.elements],
                ))?;
            }
            let mut axes = self.axes.iter().enumerate();
            axes.try_for_each(|(done, axis)| axis.run(direction, to, if done == 0 { from } else { to }))
        }
    }
}
