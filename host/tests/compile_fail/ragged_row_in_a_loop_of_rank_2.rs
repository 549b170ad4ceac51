use warpweft_kernels::{RaggedRowMut, for_all};

#[for_all]
fn shared_row([_, j]: [usize; 2], mut row: RaggedRowMut<usize>) {
    row[0] = j;
}

fn main() {}
