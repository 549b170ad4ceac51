use warpweft::{Array, Black, Device, Error, Fortran, Red, Result, Scalar, Step};
use warpweft_conformance::Random;
use warpweft_conformance_kernels::loops::*;
use warpweft_conformance_kernels::reductions::sum_indices;
use warpweft_kernels::Compiled;

cases![
    every_index_once_at_every_rank,
    long_and_thin_grids,
    several_outputs,
    stencil_in_both_orders,
    kinds_of_range,
    red_black_sweeps,
    own_rows_and_blocks,
    elements_kept_in_memory,
    once,
    narrow_indices,
    one_name_in_two_modules,
    bad_ranges,
];

/// Runs random stepped ranges inside random arrays of both orders, and compares with plain Rust.
fn check_rank<const R: usize>(device: &Device, random: &mut Random, longest: usize) -> Result<()>
where
    SpellIndexKernel<R>: Compiled,
{
    for trial in 0..8 {
        let bounds: [_; R] = std::array::from_fn(|_| {
            let lower = random.below(7) as isize - 3;
            lower..lower + 1 + random.below(longest) as isize
        });
        let range = bounds.clone().map(|axis| {
            let trim = if axis.len() > 2 { random.below(2) as isize } else { 0 };
            Step(axis.start + trim..axis.end - trim, if trial < 4 { 1 } else { 1 + random.below(3) })
        });
        let expected = |index: [isize; R]| {
            let visited = index
                .iter()
                .zip(&range)
                .all(|(i, Step(axis, step))| axis.contains(i) && (i - axis.start) % *step as isize == 0);
            if visited { spelled(index) } else { 0 }
        };
        let mut got = Array::zeros(device, bounds.clone())?;
        if trial % 2 == 0 {
            device.run(spell_index::<R>, range.clone(), (&mut got,))?;
        } else {
            let mut fortran = Array::zeros(device, Fortran(bounds.clone()))?;
            device.run(spell_index::<R>, range.clone(), (&mut fortran,))?;
            got.copy_from(&fortran)?;
        }
        assert!(
            got.to_vec()? == Array::from_fn(&Device::cpu(), bounds.clone(), expected)?.to_vec()?,
            "{range:?} in {bounds:?}"
        );
    }
    Ok(())
}

fn every_index_once_at_every_rank(device: &Device) -> Result<()> {
    let random = &mut Random(1);
    check_rank::<1>(device, random, 1_200_000)?;
    check_rank::<2>(device, random, 1500)?;
    check_rank::<3>(device, random, 140)?;
    check_rank::<5>(device, random, 14)?;
    check_rank::<7>(device, random, 6)
}

fn long_and_thin_grids(device: &Device) -> Result<()> {
    let all_ones = |cells: Vec<u8>| cells.iter().fold(true, |all, &cell| all & (cell == 1));
    for shape in [[2, 1 << 25], [1 << 25, 2]] {
        let mut grid = Array::zeros(device, shape)?;
        device.run(add_one::<u8, 2>, shape, (&mut grid,))?;
        assert!(all_ones(grid.to_vec()?), "{shape:?}");
    }
    for long_axis in 0..4 {
        let shape = std::array::from_fn(|axis| if axis == long_axis { 300_000 } else { 2 });
        let mut grid = Array::zeros(device, shape)?;
        device.run(add_one::<u8, 4>, shape, (&mut grid,))?;
        assert!(all_ones(grid.to_vec()?), "{shape:?}");
    }
    Ok(())
}

fn several_outputs(device: &Device) -> Result<()> {
    let x = Array::from_slice(device, 3, &[-1.5, 2.0, -0.25])?;
    let (mut magnitude, mut negative) = (Array::zeros(device, 3)?, Array::zeros(device, 3)?);
    device.run(split_sign, 0..3, (&mut magnitude, &mut negative, &x))?;
    assert_eq!((magnitude.to_vec()?, negative.to_vec()?), (vec![1.5, 2.0, 0.25], vec![1, 0, 1]));
    Ok(())
}

/// The five-point Laplacian of i³ + 2j² is exactly 6i + 4.
fn stencil_in_both_orders(device: &Device) -> Result<()> {
    let (n, m) = (731, 803);
    let field = |[i, j]: [isize; 2]| (i * i * i + 2 * j * j) as f64;
    let exact = |[i, _]: [isize; 2]| (6 * i + 4) as f64;
    let (with_halo, inside) = (|| [-1..=n, -1..=m], || [0..n, 0..m]);

    let mut out = Array::zeros(device, inside())?;
    device.run(laplacian, inside(), (&mut out, &Array::from_fn(device, with_halo(), field)?))?;
    assert!(out.to_vec()? == Array::from_fn(device, inside(), exact)?.to_vec()?);

    let mut out = Array::zeros(device, Fortran(inside()))?;
    device.run(
        fortran_laplacian,
        out.indices(),
        (&mut out, &Array::from_fn(device, Fortran(with_halo()), field)?),
    )?;
    assert!(out.to_vec()? == Array::from_fn(device, Fortran(inside()), exact)?.to_vec()?);
    Ok(())
}

fn kinds_of_range(device: &Device) -> Result<()> {
    assert_eq!(device.run(sum_indices, 5, ())?, 10);
    assert_eq!(device.run(sum_indices, 1..=100, ())?, 5050);
    assert_eq!(device.run(sum_indices, Step(1..=9, 4), ())?, 1 + 5 + 9);
    assert_eq!(device.run(sum_indices, Step(1..9, usize::MAX), ())?, 1);
    assert_eq!(device.run(sum_indices, Red(3..=8), ())?, 4 + 6 + 8);
    assert_eq!(device.run(sum_indices, Black(3..=8), ())?, 3 + 5 + 7);
    assert_eq!(device.run(sum_indices, std::ops::Range { start: 7, end: 3 }, ())?, 0);

    let mut grid = Array::zeros(device, [3, 4])?;
    device.run(add_one::<u32, 2>, (1..=2, Step(4, 3)), (&mut grid,))?;
    assert_eq!(grid.to_vec()?, [0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1]);

    let mut cube = Array::zeros(device, Fortran([5, 6, 7]))?;
    device.run(add_one::<u32, 3>, Black([1..5, 0..6, 2..7]), (&mut cube,))?;
    let black = Array::from_fn(device, Fortran([5, 6, 7]), |[i, j, k]| {
        u32::from(i >= 1 && k >= 2 && (i + j + k) % 2 == 1)
    })?;
    assert_eq!(cube.to_vec()?, black.to_vec()?);
    Ok(())
}

fn red_black_sweeps(device: &Device) -> Result<()> {
    let (n, m, mut random) = (40, 301, Random(2));
    let mut u = Array::from_fn(device, [n, m], |_| random.signed())?;
    let mut expected = u.to_vec()?;
    device.run(gauss_seidel, Red([1..n - 1, 1..m - 1]), (&mut u,))?;
    device.run(gauss_seidel, Black([1..n - 1, 1..m - 1]), (&mut u,))?;
    for colour in 0..2 {
        for (i, j) in
            (1..n - 1).flat_map(|i| (1..m - 1).map(move |j| (i, j))).filter(|(i, j)| (i + j) % 2 == colour)
        {
            let at = i * m + j;
            expected[at] = 0.25 * (expected[at - m] + expected[at + m] + expected[at - 1] + expected[at + 1]);
        }
    }
    assert!(u.to_vec()? == expected);
    assert_error!(
        device.run(gauss_seidel, [1..n - 1, 1..m - 1], (&mut u,)),
        Error::Invalid { .. },
        "`Red` or a `Black`"
    );
    Ok(())
}

fn own_rows_and_blocks(device: &Device) -> Result<()> {
    let x = Array::from_slice(device, [2, 3], &[1, 2, 3, 4, 5, 6])?;
    let mut sums = Array::zeros(device, [2, 3])?;
    device.run(running_sums, 2, (&mut sums, &x))?;
    assert_eq!(sums.to_vec()?, [1, 3, 6, 4, 9, 15]);
    assert_error!(
        device.run(running_sums, 2, (&mut Array::zeros(device, Fortran([2, 3]))?, &x)),
        Error::Invalid { .. },
        "Strided"
    );

    let blocks = Array::from_fn(device, [300, 2, 3], |[cell, i, j]| (100 * cell + 10 * i + j) as u32)?;
    let mut transposed = Array::zeros(device, [300, 3, 2])?;
    device.run(transpose_blocks, 300, (&mut transposed, &blocks))?;
    assert_eq!(
        transposed.to_vec()?,
        Array::from_fn(device, [300, 3, 2], |[cell, j, i]| (100 * cell + 10 * i + j) as u32)?.to_vec()?
    );
    Ok(())
}

fn elements_kept_in_memory(device: &Device) -> Result<()> {
    let mut cells = Array::filled(device, 20, [77; 9])?;
    device.run(stamp_large, 20, (&mut cells,))?;
    assert_eq!(cells.get(11)?, [77, 77, 11, 77, 77, 77, 77, 77, 77]);
    Ok(())
}

fn once(device: &Device) -> Result<()> {
    let (mut field, mut calls) = (Array::zeros(device, [2, 3])?, Scalar::new(device, 10)?);
    assert_eq!(device.run(mark_corners, (), (&mut field, &mut calls))?, 6);
    assert_eq!((field.to_vec()?, calls.get()?), (vec![1, 0, 0, 0, 0, 2], 11));
    Ok(())
}

fn narrow_indices(device: &Device) -> Result<()> {
    let mut signed = Array::zeros(device, -2..2)?;
    device.run(narrow_index::<i32>, -2..2, (&mut signed,))?;
    assert_eq!(signed.to_vec()?, [-2, -1, 0, 1]);
    let top = u32::MAX - 1..=u32::MAX;
    let mut unsigned = Array::zeros(device, top.clone())?;
    device.run(narrow_index::<u32>, top, (&mut unsigned,))?;
    assert_eq!(unsigned.to_vec()?, [u32::MAX - 1, u32::MAX]);
    Ok(())
}

fn one_name_in_two_modules(device: &Device) -> Result<()> {
    let mut cells = Array::zeros(device, 2)?;
    device.run(first::same_name, 0..1, (&mut cells,))?;
    device.run(second::same_name, 1..2, (&mut cells,))?;
    assert_eq!(cells.to_vec()?, [1, 2]);
    Ok(())
}

fn bad_ranges(device: &Device) -> Result<()> {
    let mut grid = Array::zeros(device, [3, 4])?;
    let outside = device.run(add_one::<u32, 2>, [0..3, 1..5], (&mut grid,));
    assert_error!(outside, Error::OutOfBounds { .. }, "argument 1 of kernel `add_one`", "[2, 4]", "[3, 4]");
    assert_error!(device.run(sum_indices, Step(0..4, 0), ()), Error::Invalid { .. }, "step of 0");
    assert_error!(device.run(sum_indices, Red(Step(0..4, 2)), ()), Error::Invalid { .. });
    assert_error!(device.run(sum_indices, 0..=usize::MAX, ()), Error::Invalid { .. }, "too many");
    assert_eq!(grid.to_vec()?, [0; 12]);
    Ok(())
}
