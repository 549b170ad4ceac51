//! An axis on the CPU, by rustfft. Threads share the lines.

use super::transform::{Axis, Direction, Transform, packed};
use rustfft::num_complex::Complex as Value;
use rustfft::{Fft, FftNum, FftPlanner};
use std::ops::Range;
use std::sync::Arc;
use warpweft_kernels::{Complex, Real};
use warpweft_runtime::library::{Engine, require_room};
use warpweft_runtime::{Device, Error, Result};

/// A task's lines take about this much, so that they stay in cache.
const TASK_BYTES: usize = 128 << 10;

/// Interleaved lines are gathered at least this many at a time, to use whole cache lines.
const LEAST_GATHERED: usize = 8;

pub struct OnCpu<T> {
    device: Device,
    axis: Axis,
    forward: Arc<dyn Fft<T>>,
    inverse: Arc<dyn Fft<T>>,
}

impl<T: Real + FftNum> OnCpu<T> {
    pub fn new(device: &Device, axis: Axis) -> Result<Self> {
        // rustfft aborts if it cannot allocate.
        require_room(axis.len.saturating_mul(4 * size_of::<Complex<T>>()))?;
        let mut planner = FftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(axis.len), planner.plan_fft_inverse(axis.len));
        Ok(Self { device: device.clone(), axis, forward, inverse })
    }

    fn transform(&self, direction: Direction, lines: &mut [Value<T>]) {
        if direction == Direction::Forward {
            return self.forward.process(lines);
        }
        self.inverse.process(lines);
        let scale: T = direction.scale(self.axis.len);
        lines.iter_mut().for_each(|value| *value = value.scale(scale));
    }

    /// # Safety
    /// As for [`Transform::run`], and no other thread has these lines.
    unsafe fn run_lines(&self, direction: Direction, [to, from]: [*mut Value<T>; 2], lines: Range<usize>) {
        let Axis { len, inner, .. } = self.axis;
        let elements = lines.len() * len;
        // SAFETY: the caller's promise; every offset is of an element of these lines.
        unsafe {
            if inner == 1 {
                let first = to.add(lines.start * len);
                if to != from {
                    first.copy_from_nonoverlapping(from.add(lines.start * len), elements);
                }
                return self.transform(direction, std::slice::from_raw_parts_mut(first, elements));
            }
            let starts: Vec<_> = lines.map(|line| line / inner * len * inner + line % inner).collect();
            let mut gathered = vec![Value::new(T::ZERO, T::ZERO); elements];
            for at in 0..len {
                for (line, start) in starts.iter().enumerate() {
                    gathered[line * len + at] = *from.add(start + at * inner);
                }
            }
            self.transform(direction, &mut gathered);
            for at in 0..len {
                for (line, start) in starts.iter().enumerate() {
                    *to.add(start + at * inner) = gathered[line * len + at];
                }
            }
        }
    }
}

impl<T: Real + FftNum> Transform<T> for OnCpu<T> {
    unsafe fn run(&self, direction: Direction, to: *mut Complex<T>, from: *mut Complex<T>) -> Result<()> {
        let Engine::Native(cpu) = self.device.engine() else {
            return Err(Error::invalid("fft", "a plan for the CPU cannot run on a GPU"));
        };
        let Axis { outer, len, inner } = self.axis;
        let lines = outer * inner;
        let each = (TASK_BYTES / size_of::<Complex<T>>() / len).max(inner.min(LEAST_GATHERED));
        // SAFETY: the views are empty, and only carry the addresses to other threads.
        let ends = [to, from].map(|first| unsafe { packed(&self.device, first, [0]) });
        cpu.for_each("fft", lines.div_ceil(each), self.axis.elements(), &|task| {
            let ends = ends.each_ref().map(|end| end.as_ptr().cast_mut().cast());
            // SAFETY: the caller's promise; both complex types are two `T` in C's layout.
            unsafe { self.run_lines(direction, ends, task * each..lines.min((task + 1) * each)) }
        })
    }
}
