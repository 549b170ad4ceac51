use warpweft::Device;
use warpweft_kernels::raw_kernel;

#[raw_kernel]
unsafe fn anything() {}

fn main() {
    Device::cpu().run(anything, (), ()).unwrap();
}
