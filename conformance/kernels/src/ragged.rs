use bytemuck::{Pod, Zeroable};
use warpweft_kernels::{
    for_all, run_once, ColumnMajor, DynamicColumnMut, DynamicRowMut, GrowableView, Pusher, RaggedColumnMut,
    RaggedPusher, RaggedRowMut, RaggedView, Sum,
};

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bond {
    pub direction: [f32; 3],
    pub other: u32,
}

/// 2, 0, 3, 1, 4, 2, …
#[for_all]
pub fn choose_lengths(i: usize, length: &mut u32) {
    *length = ((2 + 3 * i) % 5) as u32;
}

/// Writes `extra` elements too many.
#[for_all]
pub fn number_row(i: usize, mut row: RaggedRowMut<u32>, extra: usize) {
    for j in 0..row.len() + extra {
        row[j] = (10 * i + j) as u32;
    }
}

#[for_all]
pub fn bond_column(j: u32, mut column: RaggedColumnMut<Bond>) {
    for (i, bond) in column.as_mut_slice().iter_mut().enumerate() {
        *bond = Bond { direction: [i as f32; 3], other: j };
    }
}

#[run_once(reduce = Sum)]
pub fn element(array: RaggedView<u32>, index: [isize; 2]) -> u32 {
    let found = array.get(index);
    let value = array[index];
    assert!(found == Some(&value));
    value
}

#[run_once(reduce = Sum)]
pub fn bond_partner(bonds: RaggedView<Bond, ColumnMajor>, [i, j]: [usize; 2]) -> u32 {
    let other = bonds[[i, j]].other;
    assert!(j < bonds.columns() && other == bonds.column(j)[i].other);
    other
}

#[for_all(reduce = Sum)]
pub fn sum_rows(i: usize, array: RaggedView<u32>) -> u64 {
    array.row(i).iter().map(|&value| u64::from(value)).sum()
}

#[for_all]
pub fn push_by_residue(n: u32, classes: RaggedPusher<u32>, modulus: u32) {
    classes.push(n % modulus, n);
}

/// Returns how many did not fit.
#[for_all(reduce = Sum)]
pub fn offer_to_column(n: u32, columns: RaggedPusher<u32, ColumnMajor>, column: u32) -> u32 {
    u32::from(columns.try_push(column, n).is_none())
}

/// Pushes 0 to `i`, and replaces the last two elements by their sum.
#[for_all]
pub fn push_and_pop(i: u32, mut row: DynamicRowMut<u32>) {
    (0..=i).for_each(|value| row.push(value));
    let sum = row.pop().unwrap_or(0) + row.pop().unwrap_or(0);
    row.push(sum);
}

#[for_all]
pub fn extend_column(_: usize, mut column: DynamicColumnMut<u32>) {
    column.push(column.capacity() as u32);
}

#[for_all]
pub fn clear_row(_: usize, mut row: DynamicRowMut<u32>) {
    row.clear();
}

#[for_all]
pub fn append(n: u32, index: &mut usize, list: Pusher<u32>) {
    *index = list.push(n);
}

#[run_once(reduce = Sum)]
pub fn sum_list(list: GrowableView<u32>) -> u32 {
    (0..list.len()).map(|i| list[i]).sum()
}
