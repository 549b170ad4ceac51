use warpweft_kernels::{for_all, CscColumnMut, CscView, CsrRowMut, CsrView, Sum, View};

#[for_all]
pub fn multiply(i: usize, y: &mut f64, a: CsrView<f64>, x: View<f64, 1>) {
    *y = a.row(i).iter().fold(0.0, |sum, (j, value)| sum + value * x[j]);
}

#[for_all]
pub fn column_sums(j: usize, sum: &mut f64, a: CscView<f64>) {
    *sum = a.column(j).values().iter().sum();
}

/// `a` and `b` hold the same matrix.
#[for_all]
pub fn look_up([i, j]: [usize; 2], out: &mut f64, a: CsrView<f64>, b: CscView<f64>) {
    let found = b.get([i, j]);
    assert!(found == a.get([i, j]) && found == a.transposed().get([j, i]));
    *out = found.unwrap_or(0.0);
}

#[for_all(reduce = Sum)]
pub fn row_length(_: usize, a: CsrView<f64>, row: isize) -> usize {
    assert!(a.row(row).len() <= a.nnz());
    a.row(row).len()
}

#[for_all]
pub fn add_column_numbers(_: usize, mut row: CsrRowMut<f64>) {
    row.iter_mut().for_each(|(j, value)| *value += j as f64);
}

#[for_all]
pub fn negate_diagonal(j: usize, mut column: CscColumnMut<f64>) {
    if let Some(value) = column.get_mut(j) {
        *value = -*value;
    }
}
