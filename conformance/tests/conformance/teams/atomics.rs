use warpweft::{Array, Device, Error, Fortran, Grid, Result, Scalar};
use warpweft_conformance::Random;
use warpweft_conformance_kernels::atomics::*;
use warpweft_kernels::{Atomic, Compiled};

cases![
    no_update_is_lost,
    subnormals_are_kept,
    nan_wins_and_zeros_are_ordered,
    tickets_are_distinct,
    one_claim_succeeds,
    swaps_lose_nothing,
    shared_memory,
    indices_are_checked,
];

/// The sum, the least and the greatest of `values`, all sent to one bin that holds `start`.
fn gathered<T: Atomic>(device: &Device, start: T, values: &[T]) -> Result<Vec<T>>
where
    ScatterKernel<T>: Compiled,
{
    let n = values.len();
    let mut bins = Array::filled(device, [3, 1], start)?;
    let (targets, values) = (Array::zeros(device, n)?, Array::from_slice(device, n, values)?);
    device.run(scatter::<T>, n, (&mut bins, &targets, &values))?;
    bins.to_vec()
}

fn no_update_is_lost(device: &Device) -> Result<()> {
    fn check<T: Atomic>(device: &Device, value: impl Fn(u64) -> T) -> Result<()>
    where
        ScatterKernel<T>: Compiled,
    {
        let (n, mut random) = (5000, Random(1));
        let targets: Vec<_> = (0..n).map(|_| random.below(7)).collect();
        let values: Vec<_> = (0..n).map(|_| value(random.bits())).collect();
        let mut expected = [[T::ZERO, T::GREATEST, T::LEAST]; 7];
        let mut bins = Array::from_slice(device, Fortran([3, 7]), expected.as_flattened())?;
        for (&target, &value) in targets.iter().zip(&values) {
            let [sum, least, greatest] = &mut expected[target];
            *sum = sum.wrapping_add(value);
            *least = if value < *least { value } else { *least };
            *greatest = if value > *greatest { value } else { *greatest };
        }
        let (targets, values) =
            (Array::from_slice(device, n, &targets)?, Array::from_slice(device, n, &values)?);
        device.run(scatter::<T>, n, (&mut bins, &targets, &values))?;
        assert_eq!(bins.to_vec()?, expected.as_flattened());
        Ok(())
    }
    check(device, |bits| bits as u32)?;
    check(device, |bits| bits as i32)?;
    check(device, |bits| bits)?;
    check(device, |bits| bits as i64)?;
    check(device, |bits| bits as usize)?;
    check(device, |bits| bits as isize)?;
    // Whole numbers, whose sums are exact in any order.
    check(device, |bits| f32::from(bits as i8))?;
    check(device, |bits| f64::from(bits as i32))
}

fn subnormals_are_kept(device: &Device) -> Result<()> {
    assert_eq!(gathered(device, 0.0, &[f32::from_bits(3); 100])?[0].to_bits(), 300);
    assert_eq!(gathered(device, 0.0, &[f64::from_bits(3); 100])?[0].to_bits(), 300);
    let largest_subnormal = f32::MIN_POSITIVE.next_down();
    for doublings in 0..30 {
        let value = f32::MIN_POSITIVE * (1 << doublings) as f32;
        for start in [largest_subnormal, -largest_subnormal, -value.next_down()] {
            assert_eq!(gathered(device, start, &[value])?[0], start + value);
        }
    }
    assert_eq!(gathered(device, largest_subnormal, &[0.0])?[0], largest_subnormal);
    Ok(())
}

fn nan_wins_and_zeros_are_ordered(device: &Device) -> Result<()> {
    let mut values = [3.0, 1.0, 7.0, f64::NAN];
    for _ in 0..4 {
        values.rotate_left(1);
        assert!(gathered(device, values[0], &values[1..])?.iter().all(|x| x.is_nan()));
        let single = values.map(|x| -x as f32);
        assert!(gathered(device, single[0], &single[1..])?.iter().all(|x| x.is_nan()));
    }
    for zero in [0.0_f64, -0.0] {
        let signs: Vec<_> = gathered(device, zero, &[-zero])?.iter().map(|x| x.signum()).collect();
        assert_eq!(signs, [1.0, -1.0, 1.0]);
    }
    Ok(())
}

fn tickets_are_distinct(device: &Device) -> Result<()> {
    let (n, first) = (150_000, u64::from(u32::MAX) - 10);
    let (mut tickets, mut next) = (Array::zeros(device, n)?, Scalar::new(device, first)?);
    device.run(take_ticket, n, (&mut tickets, &mut next))?;
    let mut tickets = tickets.to_vec()?;
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(first..first + n as u64));
    assert_eq!(next.get()?, first + n as u64);
    Ok(())
}

fn one_claim_succeeds(device: &Device) -> Result<()> {
    fn winners<T: Atomic>(device: &Device, held: T, expected: T) -> Result<u32>
    where
        ClaimKernel<T>: Compiled,
    {
        device.run(claim::<T>, 3000, (&mut Array::filled(device, 11, held)?, expected))
    }
    assert_eq!(winners(device, -1_i32, -1)?, 11);
    assert_eq!(winners(device, u64::MAX, u64::MAX)?, 11);
    assert_eq!(winners(device, u64::MAX, u32::MAX.into())?, 0);
    assert_eq!(winners(device, f64::NAN, f64::NAN)?, 11);
    assert_eq!(winners(device, 0.0_f32, -0.0)?, 0);
    Ok(())
}

fn swaps_lose_nothing(device: &Device) -> Result<()> {
    let (mut word, mut float) = (Scalar::new(device, 0)?, Scalar::new(device, 0.0)?);
    assert_eq!(device.run(pass_on::<u32>, 1000, (&mut word,))? + word.get()?, 500_500);
    assert_eq!(device.run(pass_on::<f64>, 1000, (&mut float,))? + float.get()?, 500_500.0);
    Ok(())
}

fn shared_memory(device: &Device) -> Result<()> {
    fn check<T: Atomic>(device: &Device) -> Result<()>
    where
        CountInSharedKernel<T>: Compiled,
    {
        let mut counts = Array::<T, 1>::zeros(device, 3)?;
        let grid = Grid::new(5, 64).shared_bytes(3 * size_of::<T>());
        // SAFETY: the grid is as the kernel asks.
        unsafe { device.launch(count_in_shared::<T>, grid, (&mut counts,)) }?;
        assert_eq!(counts.to_vec()?, [110, 105, 105].map(T::from_usize));
        Ok(())
    }
    check::<u32>(device)?;
    check::<f32>(device)?;
    check::<f64>(device)
}

fn indices_are_checked(device: &Device) -> Result<()> {
    let mut bins = Array::zeros(device, [3, 4])?;
    let (targets, values) = (Array::filled(device, 1, 4)?, Array::zeros(device, 1)?);
    let launch = device.run(scatter::<u32>, 1, (&mut bins, &targets, &values));
    assert_error!(
        launch.and_then(|()| device.sync()),
        Error::Fault(_),
        "src/atomics.rs",
        "index [0, 4]",
        "shape [3, 4]"
    );
    Ok(())
}
