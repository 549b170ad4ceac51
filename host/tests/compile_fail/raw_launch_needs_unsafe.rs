use warpweft::Device;
use warpweft_kernels::raw_kernel;

#[raw_kernel]
unsafe fn anything() {}

fn main() {
    Device::cpu().launch(anything, warpweft::Grid::new(1, 1), ()).unwrap();
}
