//! Reads a Matrix Market file into a `Csr` and prints the seconds that took, its entries and its bytes.

use std::time::Instant;
use warpweft::{Csr, Device};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: load_mtx FILE")?;
    let (device, started) = (Device::cpu(), Instant::now());
    let matrix = Csr::<f64>::load_mtx(&device, path).map_err(|error| error.to_string())?;
    println!("{:.3} {} {}", started.elapsed().as_secs_f64(), matrix.nnz(), device.bytes_in_use());
    Ok(())
}
