use super::{evaluate, same};
use std::collections::BTreeMap;
use warpweft::{Device, Result};
use warpweft_conformance::{Random, digest};
use warpweft_conformance_kernels::maths::{EveryFunctionKernel, NAMES};
use warpweft_kernels::{View, ViewMut};

macro_rules! for_precision {
    ($test:ident, $inputs:ident, $float:ident, $bits:ty) => {
        fn $inputs() -> Vec<[$float; 3]> {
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
            (0..1 << 15).map(|_| [number(), number(), number()]).collect()
        }

        pub fn $test(device: &Device) -> Result<()> {
            let (inputs, mut wrong) = ($inputs(), BTreeMap::new());
            for (i, got) in evaluate(device, &inputs)?.into_iter().enumerate() {
                // Called directly, the function is built without the loops' vector instructions.
                let mut expected = [0.0; NAMES.len()];
                let row = ViewMut::from_slice(&mut expected, [NAMES.len()]);
                EveryFunctionKernel::call(i, row, View::from_slice(&inputs, [inputs.len()]));
                for ((name, got), expected) in NAMES.iter().zip(got).zip(expected) {
                    if !same(got, expected) {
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
for_precision!(doubles_have_the_hosts_bits, double_inputs, f64, u64);
for_precision!(singles_have_the_hosts_bits, single_inputs, f32, u32);

/// Users' results depend on these bits, so a change to them belongs in the changelog.
pub fn bits_are_the_stored_ones(device: &Device) -> Result<()> {
    let (singles, doubles) = (evaluate(device, &single_inputs())?, evaluate(device, &double_inputs())?);
    let lines = NAMES.iter().enumerate().map(|(column, name)| {
        let single = digest(singles.iter().map(|row| f64::from(row[column])));
        format!("{single:016x} {:016x} {name}\n", digest(doubles.iter().map(|row| row[column])))
    });
    let found: String = lines.collect();
    assert!(found == include_str!("digests.txt"), "the digests, of f32 and f64, are now:\n{found}");
    Ok(())
}
