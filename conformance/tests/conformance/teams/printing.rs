use std::process::Command;
use warpweft::{Array, Device, Result};
use warpweft_conformance_kernels::numerics::speak;

cases![lines_are_the_same_everywhere];

const CHILD_DEVICE: &str = "WARPWEFT_TEST_PRINT_ON";

pub fn act_as_child_if_asked() -> Result<()> {
    let Ok(name) = std::env::var(CHILD_DEVICE) else { return Ok(()) };
    let device = Device::open(name.parse()?)?;
    let x = [0.1, -0.0, 1e-5, 0.0001, 123_456_789.0, 1e17, -2.5e300, f64::INFINITY, -f64::NAN, 5e-324];
    device.run(speak, x.len(), (&Array::from_slice(&device, x.len(), &x)?,))?;
    device.sync()?;
    std::process::exit(0)
}

fn lines_are_the_same_everywhere(device: &Device) -> Result<()> {
    let child = Command::new(std::env::current_exe().unwrap())
        .env(CHILD_DEVICE, device.to_string())
        .output()
        .unwrap();
    assert!(child.status.success(), "{}", String::from_utf8_lossy(&child.stderr));
    let printed = String::from_utf8(child.stdout).unwrap();
    let mut lines: Vec<_> = printed.lines().collect();
    lines.sort_unstable();
    // The floats are as Python's `%` operator writes them.
    assert_eq!(
        lines,
        [
            "said 0: 0.10000000000000001 0.100000001",
            "said 1: -0 -0",
            "said 2: 1.0000000000000001e-05 9.99999975e-06",
            "said 3: 0.0001 9.99999975e-05",
            "said 4: 123456789 123456792",
            "said 5: 1e+17 9.99999984e+16",
            "said 6: -2.5000000000000001e+300 -inf",
            "said 7: inf inf",
            "said 8: nan nan",
            "said 9: 4.9406564584124654e-324 0",
            "said [[-9223372036854775808, -1]] 18446744073709551615 [true, false] (1.5, -2)",
            "said {100%d} µ"
        ]
    );
    Ok(())
}
