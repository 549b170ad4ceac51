//! A step on the CPU. It forms the same sums as a GPU, with a row of a tile in vector registers.

use numerics_kernels::paths::{Length, Step, TILE, Task};
use warpweft_runtime::ArrayViewMut;
use warpweft_runtime::Result;
use warpweft_runtime::library::Native;

#[repr(align(64))]
struct Tile<T>([[T; TILE]; TILE]);

/// # Safety
/// `step` describes `matrix`.
pub unsafe fn run<T: Length>(cpu: Native, step: &Step, matrix: &mut ArrayViewMut<T, 2>) -> Result<()> {
    let [across, down] = step.tasks().map(|count| count as usize);
    cpu.for_each(super::OPERATION, across * down, across * down * TILE.pow(3), &|number| {
        let task = step.task((number % across) as u32, (number / across) as u32);
        // SAFETY: a task writes only its own tile, which no other task of the step reads.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                return update_with_avx2(step, &task, matrix.as_ptr().cast_mut());
            }
            update(step, &task, matrix.as_ptr().cast_mut());
        }
    })
}

/// # Safety
/// As for [`update`], on a CPU that has AVX2.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn update_with_avx2<T: Length>(step: &Step, task: &Task, matrix: *mut T) {
    // SAFETY: the caller's promise.
    unsafe { update(step, task, matrix) }
}

/// # Safety
/// `step` describes `matrix`, and no other thread has this task.
#[inline(always)]
unsafe fn update<T: Length>(step: &Step, task: &Task, matrix: *mut T) {
    // The start and the length of each row that the matrix has of a tile.
    let rows = |tile: [u32; 2]| {
        let [top, left] = tile.map(|at| at as usize * TILE);
        let width = TILE.min(step.nodes - left);
        (top..step.nodes.min(top + TILE))
            .map(move |row| (matrix.wrapping_add(row * step.pitch + left), width))
    };
    let load = |at| {
        let mut tile = Tile([[T::NONE; TILE]; TILE]);
        for (row, (first, width)) in tile.0.iter_mut().zip(rows(at)) {
            // SAFETY: part of a row of the matrix, which no other thread writes now.
            unsafe { first.copy_to_nonoverlapping(row.as_mut_ptr(), width) };
        }
        tile
    };
    let mut tile = load(task.tile);
    if task.relaxes {
        let (to_pivots, from_pivots) = (load([task.tile[0], step.pivots]), load([step.pivots, task.tile[1]]));
        match size_of::<T>() {
            4 => relax::<T, TILE>(&mut tile, &to_pivots, &from_pivots),
            _ => relax::<T, { TILE / 2 }>(&mut tile, &to_pivots, &from_pivots),
        }
    }
    if task.closes {
        for pivot in 0..TILE {
            let from_pivot = tile.0[pivot];
            for row in &mut tile.0 {
                relax_row(row[pivot], &from_pivot, row);
            }
        }
    }
    for (row, (first, width)) in tile.0.iter().zip(rows(task.tile)) {
        // SAFETY: part of a row of this task's tile.
        unsafe { first.copy_from_nonoverlapping(row.as_ptr(), width) };
    }
}

/// `WIDTH` elements fill eight AVX2 registers.
#[inline(always)]
fn relax<T: Length, const WIDTH: usize>(tile: &mut Tile<T>, to_pivots: &Tile<T>, from_pivots: &Tile<T>) {
    for part in 0..TILE / WIDTH {
        for (row, to_pivots) in tile.0.iter_mut().zip(&to_pivots.0) {
            let mut lengths = row.as_chunks::<WIDTH>().0[part];
            for (&to_pivot, from_pivot) in to_pivots.iter().zip(&from_pivots.0) {
                relax_row(to_pivot, &from_pivot.as_chunks().0[part], &mut lengths);
            }
            row.as_chunks_mut().0[part] = lengths;
        }
    }
}

#[inline(always)]
fn relax_row<T: Length, const WIDTH: usize>(to_pivot: T, from_pivot: &[T; WIDTH], lengths: &mut [T; WIDTH]) {
    for at in 0..WIDTH {
        lengths[at] = lengths[at].relaxed(to_pivot, from_pivot[at]);
    }
}
