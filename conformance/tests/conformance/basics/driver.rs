//! A missing or unsuitable driver gives a typed error that names the cause.

use libtest_mimic::{Failed, Trial};
use std::process::Command;
use warpweft::{Device, DeviceKind, Error, Grid};
use warpweft_conformance::GPU;

const CHILD: &str = "WARPWEFT_CONFORMANCE_CHILD";

pub fn trials(skip_gpu: bool) -> Vec<Trial> {
    let has_no_driver = cfg!(feature = "cuda")
        && Device::open(GPU).is_err()
        && std::fs::read_to_string("/proc/self/maps").is_ok_and(|maps| !maps.contains("/libcuda."));
    let trials = [
        Trial::test("host::driver::feature_off", feature_off).with_ignored_flag(cfg!(feature = "cuda")),
        Trial::test("host::driver::none", none).with_ignored_flag(!has_no_driver),
        Trial::test("host::driver::fallback_is_announced", fallback_is_announced),
        Trial::test("host::driver::device_names", device_names),
        Trial::test("cuda::driver::no_gpu_visible", no_gpu_visible).with_ignored_flag(skip_gpu),
        Trial::test("cuda::driver::no_such_gpu", no_such_gpu).with_ignored_flag(skip_gpu),
        Trial::test("cuda::driver::ptx_newer_than_driver", ptx_newer_than_driver).with_ignored_flag(skip_gpu),
        Trial::test("cuda::driver::kernel_without_ptx", kernel_without_ptx).with_ignored_flag(skip_gpu),
        Trial::test("cuda::driver::dropped_fault_is_printed", dropped_fault_is_printed)
            .with_ignored_flag(skip_gpu),
    ];
    trials.into_iter().chain(super::stand_in::trials(skip_gpu)).collect()
}

/// The driver reads its environment once, and standard error is shared, so some cases need a process.
pub fn act_as_child_if_asked() {
    super::stand_in::act_as_child_if_asked();
    let Ok(task) = std::env::var(CHILD) else {
        return;
    };
    let device = Device::best().unwrap();
    println!("{device}");
    if task == "drop a fault" {
        let x = warpweft::Array::from_slice(&device, 1, &[-1.0]).unwrap();
        device.run(warpweft_conformance_kernels::faults::asserts, 1, (&x,)).unwrap();
    }
    drop(device);
    std::process::exit(0);
}

/// Standard output and standard error.
fn child(task: &str, hide_gpus: bool) -> Result<(String, String), Failed> {
    let mut command = Command::new(std::env::current_exe()?);
    let output = command.env(CHILD, task).envs(hide_gpus.then_some(("CUDA_VISIBLE_DEVICES", ""))).output()?;
    let texts = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    assert!(output.status.success(), "{texts:?}");
    Ok(texts)
}

fn feature_off() -> Result<(), Failed> {
    assert_error!(Device::cuda(0), Error::CudaFeatureOff, "`cuda` feature");
    Ok(())
}

fn none() -> Result<(), Failed> {
    assert_error!(Device::cuda(0), Error::NoGpu { .. }, "no NVIDIA driver", "libcuda.so.1");
    Ok(())
}

fn fallback_is_announced() -> Result<(), Failed> {
    let (device, said) = child("open", true)?;
    assert_eq!(device, "cpu\n");
    assert!(said.starts_with("warpweft: running on the CPU: "), "{said}");
    Ok(())
}

fn device_names() -> Result<(), Failed> {
    for kind in [DeviceKind::Cpu, DeviceKind::Emulated, DeviceKind::Cuda(3)] {
        assert_eq!(kind.to_string().parse::<DeviceKind>()?, kind);
    }
    assert_eq!("cuda".parse::<DeviceKind>()?, GPU);
    for name in ["", "gpu", "cuda:", "cuda:-1", "cuda:99999999999"] {
        assert_error!(name.parse::<DeviceKind>(), Error::UnknownDevice { .. }, name);
    }
    assert_error!(Device::cpu_with_threads(0), Error::Threads { .. });
    Ok(())
}

fn no_gpu_visible() -> Result<(), Failed> {
    let (_, said) = child("open", true)?;
    assert!(said.contains("no CUDA-capable device"), "{said}");
    Ok(())
}

fn no_such_gpu() -> Result<(), Failed> {
    Device::open(GPU)?;
    assert_error!(Device::cuda(999), Error::NoGpu { .. }, "cuda:999");
    Ok(())
}

fn ptx_newer_than_driver() -> Result<(), Failed> {
    let device = Device::open(GPU)?;
    let future = ".version 99.0\n.target sm_75\n.address_size 64\n.visible .entry empty() { ret; }";
    let broken = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry empty() { frobnicate; }";
    let fine = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry empty() { ret; }";
    // SAFETY: the kernel takes nothing and does nothing.
    let launch = |ptx, entry| unsafe { device.launch_ptx(ptx, entry, Grid::new(1, 1), &[]) };
    assert_error!(launch(future, "empty"), Error::Jit { .. }, "newer than the driver", "99.0");
    assert_error!(launch(broken, "empty"), Error::Jit { .. }, "frobnicate");
    assert_error!(launch(fine, "absent"), Error::Invalid { .. }, "no such entry point");
    launch(fine, "empty")?;
    Ok(device.sync()?)
}

fn kernel_without_ptx() -> Result<(), Failed> {
    #[warpweft_kernels::for_all]
    fn outside_a_kernel_crate(_: usize) {}
    assert_error!(Device::open(GPU)?.run(outside_a_kernel_crate, 1, ()), Error::NoPtx { .. }, "build.rs");
    Ok(())
}

fn dropped_fault_is_printed() -> Result<(), Failed> {
    let (_, said) = child("drop a fault", false)?;
    assert!(said.contains("kernel `asserts` stopped"), "{said}");
    Ok(())
}
