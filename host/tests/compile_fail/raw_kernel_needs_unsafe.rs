use warpweft::{Device, Grid};
use warpweft_kernels::raw_kernel;

#[raw_kernel]
unsafe fn anything() {}

fn main() {
    Device::cpu().run(anything, (), ()).unwrap();
    Device::cpu().launch(anything, Grid::new(1, 1), ()).unwrap();
}
