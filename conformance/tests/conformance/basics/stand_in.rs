//! Drivers and cards that cannot be had, played by stand_in.c, and being a guest in another library's process.

use libtest_mimic::{Failed, Trial};
use std::process::Command;

const CHILD: &str = "WARPWEFT_CONFORMANCE_STAND_IN";

pub fn trials(skip_gpu: bool) -> Vec<Trial> {
    let drivers: [(&str, &str, &[&str]); 5] = [
        ("no_pools_and_anothers_context", "-DSOUND", &["Ok([1, 2, 3])"]),
        ("too_old", "-DVERSION=11040", &["NoGpu", "too old", "CUDA 11.4"]),
        ("lacks_a_function", "-DNO_STREAMS", &["NoGpu", "cuStreamCreate", "lacks this function"]),
        ("card_in_use", "-DRETAIN_STATUS=46", &["NoGpu", "46", "as the stand-in describes it"]),
        ("mps_refuses", "-DRETAIN_STATUS=805", &["NoGpu", "805", "as the stand-in describes it"]),
    ];
    let with_stand_in = drivers.map(|(name, setting, words)| {
        let test = move || {
            let said = open_with(setting)?;
            assert!(words.iter().all(|words| said.contains(words)), "{said}");
            Ok(())
        };
        Trial::test(format!("host::driver::{name}"), test).with_ignored_flag(!cfg!(feature = "cuda"))
    });
    let others = [
        Trial::test("host::driver::nothing_is_linked_or_exported", nothing_is_linked_or_exported),
        Trial::test("cuda::driver::anothers_context_stays_current", || Ok(guest::on_a_real_gpu()?))
            .with_ignored_flag(skip_gpu),
    ];
    with_stand_in.into_iter().chain(others).collect()
}

pub fn act_as_child_if_asked() {
    if std::env::var_os(CHILD).is_some() {
        println!("{:?}", guest::on_the_stand_in());
        std::process::exit(0);
    }
}

fn output(command: &mut Command) -> Result<String, Failed> {
    let output = command.output()?;
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn open_with(setting: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("driver.c"), include_str!("stand_in.c"))?;
    output(
        Command::new("cc")
            .args(["-shared", "-fPIC", setting, "driver.c", "-o", "libcuda.so.1"])
            .current_dir(&folder),
    )?;
    output(Command::new(std::env::current_exe()?).env(CHILD, "").env("LD_LIBRARY_PATH", folder.path()))
}

fn nothing_is_linked_or_exported() -> Result<(), Failed> {
    let dynamic = output(
        Command::new("readelf").args(["-W", "--dynamic", "--dyn-syms"]).arg(std::env::current_exe()?),
    )?;
    assert!(dynamic.contains("libc.so") && dynamic.contains(" malloc"), "{dynamic}");
    assert!(!dynamic.contains("libcuda") && !dynamic.contains(" cuInit"), "{dynamic}");
    Ok(())
}

#[cfg(feature = "cuda")]
mod guest {
    use warpweft::cust::sys::{self, CUcontext};
    use warpweft::{Array, Device, Result};
    use warpweft_conformance_kernels::reductions::sum;

    /// Runs `work` with `context` current, and has it check after each step that it still is.
    fn within<V>(context: CUcontext, work: impl FnOnce(&dyn Fn()) -> V) -> V {
        let check = || {
            let mut current = std::ptr::null_mut();
            // SAFETY: writes one handle.
            unsafe { sys::cuCtxGetCurrent(&mut current) };
            assert_eq!(current, context);
        };
        // SAFETY: the caller keeps the context alive.
        unsafe { sys::cuCtxSetCurrent(context) };
        let value = work(&check);
        check();
        value
    }

    pub fn on_the_stand_in() -> Result<Vec<u32>> {
        within(std::ptr::dangling_mut::<u64>().cast(), |check| {
            let device = Device::cuda(1).inspect(|_| check())?;
            Array::from_slice(&device, 3, &[1, 2, 3]).inspect(|_| check())?.to_vec()
        })
    }

    pub fn on_a_real_gpu() -> Result<()> {
        let mut context = std::ptr::null_mut();
        // SAFETY: fills in one handle.
        unsafe {
            assert_eq!((sys::cuInit(0) as u32, sys::cuCtxCreate_v2(&mut context, 0, 0) as u32), (0, 0))
        };
        let outcome = within(context, |check| {
            let device = Device::cuda(0).inspect(|_| check())?;
            let mut x = Array::filled(&device, 1000, 1.0).inspect(|_| check())?;
            let mut graph = device.record(|_| x.fill(2.0)).inspect(|_| check())?;
            graph.replay().inspect(|()| check())?;
            assert_eq!(device.run(sum::<f64, 1>, [1000], (&x,)).inspect(|_| check())?, 2000.0);
            Ok(())
        });
        // SAFETY: nothing uses it any more.
        unsafe { sys::cuCtxDestroy_v2(context) };
        outcome
    }
}

#[cfg(not(feature = "cuda"))]
mod guest {
    pub fn on_a_real_gpu() -> warpweft::Result<()> {
        warpweft::Device::cuda(0).map(drop)
    }

    pub use on_a_real_gpu as on_the_stand_in;
}
