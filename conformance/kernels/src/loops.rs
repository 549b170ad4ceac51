use warpweft_kernels::{for_all, run_once, ColumnMajor, InPlace, Index, Number, Strided, Sum, View, ViewMut};

#[for_all(instances(<u8, 2>, <u8, 4>, <f32, 1>, <u32, 2>, <u32, 3>))]
pub fn add_one<T: Number, const R: usize>(_: [usize; R], cell: &mut T) {
    *cell += T::ONE;
}

/// Writes the index as decimal digits, two to an axis, and counts the visit above them.
#[for_all(instances(1, 2, 3, 5, 7))]
pub fn spell_index<const R: usize>(index: [isize; R], cell: &mut i64) {
    *cell += spelled(index);
}

pub fn spelled<const R: usize>(index: [isize; R]) -> i64 {
    index.iter().fold(1, |digits, &coordinate| digits * 100 + coordinate as i64)
}

#[for_all]
pub fn split_sign(i: usize, magnitude: &mut f64, negative: &mut u8, x: View<f64, 1>) {
    *magnitude = libm::fabs(x[i]);
    *negative = u8::from(x[i] < 0.0);
}

#[for_all]
pub fn laplacian([i, j]: [isize; 2], out: &mut f64, u: View<f64, 2>) {
    *out = u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]] - 4.0 * u[[i, j]];
}

#[for_all]
pub fn fortran_laplacian([i, j]: [isize; 2], out: &mut f64, u: View<f64, 2, ColumnMajor>) {
    *out = u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]] - 4.0 * u[[i, j]];
}

#[for_all]
pub fn double_any_layout(index: [usize; 2], out: &mut u32, x: View<u32, 2, Strided>) {
    *out = 2 * x[index];
}

#[for_all]
pub fn gauss_seidel([i, j]: [usize; 2], mut u: InPlace<f64, 2>) {
    *u.own() = 0.25 * (u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]]);
}

#[for_all]
pub fn running_sums(i: usize, mut row: ViewMut<u32, 1>, x: View<u32, 2>) {
    let mut sum = 0;
    for (out, value) in row.as_mut_slice().iter_mut().zip(x.row(i).iter()) {
        sum += value;
        *out = sum;
    }
}

#[for_all]
pub fn transpose_blocks(cell: usize, mut out: ViewMut<u32, 2>, blocks: View<u32, 3>) {
    let block: View<u32, 2> = blocks.part(cell);
    let [rows, columns] = out.shape();
    for i in 0..rows {
        for j in 0..columns {
            out[[i, j]] = block.column(i)[j];
        }
    }
}

/// Larger than what the library keeps in registers.
#[for_all]
pub fn stamp_large(i: usize, cell: &mut [u64; 9]) {
    cell[i % 9] = i as u64;
}

#[run_once(reduce = Sum)]
pub fn mark_corners(mut field: ViewMut<u32, 2>, calls: &mut u32) -> u32 {
    let [rows, columns] = field.shape();
    *calls += 1;
    field[[0, 0]] += 1;
    field[[rows - 1, columns - 1]] += 2;
    field.len() as u32
}

#[for_all(instances(u32, i32))]
pub fn narrow_index<I: Index>(index: I, cell: &mut I) {
    *cell = index;
}

#[for_all]
pub fn scale_by_resident(_: usize, x: &mut f64, divisor: &f64) {
    *x /= *divisor;
}

pub mod first {
    #[warpweft_kernels::for_all]
    pub fn same_name(_: usize, cell: &mut u32) {
        *cell = 1;
    }
}

pub mod second {
    #[warpweft_kernels::for_all]
    pub fn same_name(_: usize, cell: &mut u32) {
        *cell = 2;
    }
}
