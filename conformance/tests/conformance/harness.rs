//! Runs every case on every device, and holds what the cases share.

use libtest_mimic::{Arguments, Trial};
use warpweft::{Device, DeviceKind, Error, Fault, Result};

pub struct Case {
    pub path: &'static str,
    /// The one kind of device that the case is about, if it is not about all.
    pub only: Option<DeviceKind>,
    pub run: fn(&Device) -> Result<()>,
}

pub const GPU: DeviceKind = DeviceKind::Cuda(0);

/// Lists a module's cases: `name`, or `name on KIND`.
macro_rules! cases {
    ($($name:ident $(on $kind:expr)?),* $(,)?) => {
        pub const CASES: &[crate::harness::Case] = &[$(crate::harness::Case {
            path: concat!(module_path!(), "::", stringify!($name)),
            only: { let kinds: &[warpweft::DeviceKind] = &[$($kind)?]; kinds.first().copied() },
            run: $name,
        }),*];
    };
}

/// Asserts that a result is an error that matches a pattern and whose message holds some words.
macro_rules! assert_error {
    ($result:expr, $pattern:pat $(, $words:expr)* $(,)?) => {
        match $result {
            Err(error @ $pattern) => {
                let _message = error.to_string();
                $(assert!(_message.contains($words), "no `{}` in: {_message}", $words);)*
            }
            Err(other) => panic!("expected {}, got: {other}", stringify!($pattern)),
            Ok(_) => panic!("expected {}, got no error", stringify!($pattern)),
        }
    };
}

pub fn run(modules: &[&'static [Case]]) -> ! {
    crate::driver::act_as_child_if_asked();
    let required = std::env::var_os("WARPWEFT_REQUIRE_GPU").is_some_and(|value| value == "1");
    // Held to the end, so that the driver does not tear its context down between cases.
    let gpu = Device::open(GPU);
    if let Err(reason) = &gpu {
        eprintln!("GPU tests cannot run: {reason}");
    }
    let skip_gpu = gpu.is_err() && !required;
    let mut trials = crate::driver::trials(skip_gpu);
    for (label, kind) in [
        ("cpu", DeviceKind::Cpu),
        ("emulated", DeviceKind::Emulated),
        ("cuda", GPU),
    ] {
        for case in modules
            .iter()
            .copied()
            .flatten()
            .filter(|case| case.only.is_none_or(|only| only == kind))
        {
            let name = case.path.replacen("conformance", label, 1);
            let trial = Trial::test(name, move || {
                let device = Device::open(kind)?;
                (case.run)(&device)?;
                Ok(device.sync()?)
            });
            trials.push(trial.with_ignored_flag(kind == GPU && skip_gpu));
        }
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    drop(gpu);
    conclusion.exit()
}

/// The fault of a launch, which a GPU reports only when waited for.
#[track_caller]
pub fn fault_of<V>(device: &Device, launch: Result<V>) -> Fault {
    match launch.and_then(|_| device.sync()) {
        Err(Error::Fault(fault)) => *fault,
        Err(other) => panic!("expected a fault, got: {other}"),
        Ok(()) => panic!("expected a fault, got none"),
    }
}

/// SplitMix64, so that every run sees the same inputs.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.bits() as usize % limit
    }

    /// From −1 to 1.
    pub fn signed(&mut self) -> f64 {
        self.bits().cast_signed() as f64 / i64::MAX as f64
    }
}
