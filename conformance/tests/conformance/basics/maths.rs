use warpweft::{Array, Device, Result};
use warpweft_conformance::Random;
use warpweft_conformance_kernels::maths::{NAMES, every_function};

cases![doubles_have_the_hosts_bits, singles_have_the_hosts_bits, values_are_right];

macro_rules! same_bits {
    ($name:ident, $float:ident, $bits:ty) => {
        fn $name(device: &Device) -> Result<()> {
            let edges = [
                0.0,
                0.5,
                1.0,
                2.5,
                88.7,
                709.8,
                1e22,
                $float::MIN_POSITIVE,
                $float::from_bits(1),
                $float::MAX,
                $float::INFINITY,
                $float::NAN,
            ];
            let mut random = Random(5);
            let mut number = || match random.below(4) {
                0 => edges[random.below(edges.len())].copysign(random.signed() as $float),
                1 => $float::from_bits(random.bits() as $bits),
                2 => random.signed() as $float,
                _ => 50.0 * random.signed() as $float,
            };
            let (cpu, n) = (Device::cpu(), 1 << 15);
            let inputs = Array::from_fn(&cpu, n, |_| [number(), number(), number()])?;
            let mut out = Array::zeros(device, [n, NAMES.len()])?;
            device.run(every_function::<$float>, n, (&mut out, &inputs.to_device(device)?))?;

            // Called directly, the function is built without the loops' vector instructions.
            let inputs = inputs.to_vec()?;
            let mut wrong = std::collections::BTreeMap::new();
            for (i, got) in out.to_vec()?.chunks(NAMES.len()).enumerate() {
                let mut expected = vec![0.0; NAMES.len()];
                let row = warpweft_kernels::ViewMut::from_slice(&mut expected, [NAMES.len()]);
                warpweft_conformance_kernels::maths::EveryFunctionKernel::call(
                    i,
                    row,
                    warpweft_kernels::View::from_slice(&inputs, [n]),
                );
                for ((name, got), expected) in NAMES.iter().zip(got).zip(expected) {
                    if got.to_bits() != expected.to_bits() && !(got.is_nan() && expected.is_nan()) {
                        wrong
                            .entry(name)
                            .or_insert(format!("{:?} gives {got:?}, not {expected:?}", inputs[i]));
                    }
                }
            }
            assert!(wrong.is_empty(), "{wrong:#?}");
            Ok(())
        }
    };
}
same_bits!(doubles_have_the_hosts_bits, f64, u64);
same_bits!(singles_have_the_hosts_bits, f32, u32);

/// Against the system's maths library, and tabulated values of erf.
fn values_are_right(device: &Device) -> Result<()> {
    let [x, y, z]: [f64; 3] = [0.5, -0.3, 3.0];
    let expected = [
        x * y + z,
        x / y,
        x,
        -x,
        x.sqrt(),
        x.cbrt(),
        x.hypot(y),
        x.mul_add(y, z),
        0.0,
        1.0,
        0.0,
        1.0,
        x % y,
        x.exp(),
        x.exp2(),
        x.exp_m1(),
        x.ln(),
        x.ln_1p(),
        -1.0,
        x.log10(),
        x.powf(y),
        32.0,
        x.sin(),
        x.cos(),
        x.tan(),
        x.asin(),
        x.acos(),
        x.atan(),
        x.atan2(y),
        x.sinh(),
        x.cosh(),
        x.tanh(),
        0.520_499_877_813_046_5,
        0.479_500_122_186_953_5,
        y,
        x,
    ];
    assert_eq!(expected.len(), NAMES.len());
    let mut out = Array::zeros(device, [1, NAMES.len()])?;
    device.run(every_function::<f64>, 1, (&mut out, &Array::filled(device, 1, [x, y, z])?))?;
    for ((name, got), expected) in NAMES.iter().zip(out.to_vec()?).zip(expected) {
        assert!(
            (got - expected).abs() <= 2.0 * f64::EPSILON * expected.abs(),
            "{name} is {got}, not {expected}"
        );
    }
    Ok(())
}
