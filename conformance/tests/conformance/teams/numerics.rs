use warpweft::{Array, Device, DeviceKind, Result};
use warpweft_conformance::Random;
use warpweft_conformance_kernels::numerics::*;
use warpweft_kernels::{Compiled, Philox, Real};

cases![
    philox_known_answers,
    draws_have_their_distributions,
    algebra_is_accurate,
    singular_matrices_are_reported
];

/// From Random123's kat_vectors.
fn philox_known_answers(device: &Device) -> Result<()> {
    let zeros = [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8];
    for (word, expected) in [(0, zeros), (u32::MAX, [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd])] {
        let mut block = Array::filled(device, 1, [word; 4])?;
        device.run(philox_block, 1, (&mut block, [word; 2]))?;
        assert_eq!(block.to_vec()?, [expected]);
    }
    let start = Philox::new(1 << 32 | 2, 3 << 32 | 4);
    let mut stream = start;
    for (position, word) in (0..).zip((0..3).flat_map(|block| Philox::block([block, 0, 4, 3], [2, 1]))) {
        assert_eq!((stream.next_u32(), stream.at(position).next_u32()), (word, word));
    }
    Ok(())
}

fn draws_have_their_distributions(device: &Device) -> Result<()> {
    fn check<T: Real>(device: &Device) -> Result<()>
    where
        DrawKernel<T>: Compiled,
    {
        let n = 20_000;
        let two_launches = |device: &Device| -> Result<Vec<[T; 4]>> {
            let mut streams = Array::from_fn(device, n, |i| Philox::new(7, i as u64))?;
            let mut out = Array::zeros(device, n)?;
            device.run(draw::<T>, n, (&mut out, &mut streams))?;
            let first = out.to_vec()?;
            device.run(draw::<T>, n, (&mut out, &mut streams))?;
            Ok([first, out.to_vec()?].concat())
        };
        let draws = two_launches(device)?;
        assert!(device.kind() == DeviceKind::Cpu || draws == two_launches(&Device::cpu())?);
        assert_ne!(draws[..n], draws[n..]);
        let draws: Vec<_> = draws.iter().map(|draw| draw.map(T::to_f64)).collect();
        assert!(draws.iter().all(|draw| (0.0..1.0).contains(&draw[0]) && draw[3] < 6.0));
        let has_chance = |chance: f64, event: &dyn Fn(&[f64; 4]) -> bool| {
            let (hits, n) = (draws.iter().filter(|draw| event(draw)).count() as f64, draws.len() as f64);
            assert!(
                (hits - chance * n).abs() < 4.0 * (n * chance * (1.0 - chance)).sqrt(),
                "{hits} for {chance}"
            );
        };
        for step in 1..6 {
            let step = f64::from(step);
            has_chance(step / 6.0, &|draw| draw[0] < step / 6.0);
            has_chance(1.0 / 6.0, &|draw| draw[3] == step);
        }
        for (limit, chance) in [(-2.0, 0.02275), (0.0, 0.5), (1.0, 0.84134)] {
            has_chance(chance, &|draw| draw[1] < limit);
            has_chance(chance * chance, &|draw| draw[1] < limit && draw[2] < limit);
        }
        Ok(())
    }
    check::<f32>(device)?;
    check::<f64>(device)
}

type Solved<T, const N: usize> = ([[T; N]; N], [T; N], [T; 2]);

fn solved<T: Real, const N: usize>(device: &Device, a: [[T; N]; N], b: [T; N]) -> Result<Solved<T, N>>
where
    AlgebraKernel<T, N>: Compiled,
{
    let (mut a, mut x) = (Array::filled(device, 1, a)?, Array::filled(device, 1, b)?);
    let mut report = Array::zeros(device, 1)?;
    device.run(algebra::<T, N>, 1, (&mut a, &mut x, &mut report))?;
    Ok((a.get(0)?, x.get(0)?, report.get(0)?))
}

/// Laplace's expansion along the first row.
fn expansion(rows: &[Vec<f64>]) -> f64 {
    let Some((first, rest)) = rows.split_first() else { return 1.0 };
    let minor = |j: usize| rest.iter().map(|row| [&row[..j], &row[j + 1..]].concat()).collect::<Vec<_>>();
    (0..first.len()).map(|j| (-1.0_f64).powi(j as i32) * first[j] * expansion(&minor(j))).sum()
}

fn algebra_is_accurate(device: &Device) -> Result<()> {
    fn check<T: Real, const N: usize>(device: &Device) -> Result<()>
    where
        AlgebraKernel<T, N>: Compiled,
    {
        let (mut random, tolerance) = (Random(5), 2000.0 * T::EPSILON.to_f64());
        for round in 0..10 {
            let mut row = || [(); N].map(|()| T::from_f64(random.signed()));
            let (mut a, b) = ([(); N].map(|()| row()), row());
            if N > 1 && round % 2 == 0 {
                a[0][0] = T::ZERO;
            }
            let found @ (inverse, x, [determinant, pivot]) = solved(device, a, b)?;
            assert!(device.kind() == DeviceKind::Cpu || found == solved(&Device::cpu(), a, b)?);
            assert_eq!(pivot, -T::ONE);
            let a = a.map(|row| row.map(T::to_f64).to_vec());
            assert!((determinant.to_f64() - expansion(&a)).abs() < tolerance);
            for (i, row) in a.iter().enumerate() {
                let times = |column: [T; N]| (0..N).map(|k| row[k] * column[k].to_f64()).sum::<f64>();
                assert!((times(x) - b[i].to_f64()).abs() < tolerance);
                assert!(
                    (0..N).all(|j| (times(inverse.map(|row| row[j])) - f64::from(i == j)).abs() < tolerance)
                );
            }
        }
        Ok(())
    }
    check::<f64, 1>(device)?;
    check::<f32, 2>(device)?;
    check::<f64, 3>(device)?;
    check::<f64, 5>(device)
}

fn singular_matrices_are_reported(device: &Device) -> Result<()> {
    assert_eq!(solved(device, [[0.0; 5]; 5], [1.0; 5])?.2, [0.0, 0.0]);
    assert_eq!(solved(device, [[1.0; 5]; 5], [1.0; 5])?.2, [0.0, 1.0]);
    // Rounding leaves the last pivot of this one just off zero.
    assert_eq!(solved(device, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]], [1.0; 3])?.2, [0.0, 2.0]);
    for (place, bad) in (0..4).flat_map(|place| [(place, f32::NAN), (place, f32::INFINITY)]) {
        let mut a = [[1.0, 0.0], [0.0, 1.0]];
        a[place / 2][place % 2] = bad;
        assert!(solved(device, a, [1.0; 2])?.2[1] >= 0.0, "{a:?}");
    }
    let mut random = Random(8);
    for _ in 0..if device.kind() == DeviceKind::Emulated { 20 } else { 400 } {
        let [left, right] =
            [(); 2].map(|()| [[(); 4]; 5].map(|row| row.map(|()| random.below(19) as f64 - 9.0)));
        let of_rank_4 = left.map(|row| right.map(|column| (0..4).map(|k| row[k] * column[k]).sum::<f64>()));
        assert!(solved(device, of_rank_4, [1.0; 5])?.2[1] >= 0.0, "{of_rank_4:?}");
    }
    let hilbert: [[f64; 5]; 5] = std::array::from_fn(|i| std::array::from_fn(|j| 1.0 / (i + j + 1) as f64));
    assert!((solved(device, hilbert, [1.0; 5])?.0[4][4] - 44_100.0).abs() < 1e-5);
    // A bad scale is not singularity.
    assert_eq!(solved(device, [[1e-30_f32, 0.0], [0.0, 1e30]], [1e-30, 1e30])?.1, [1.0; 2]);
    Ok(())
}
