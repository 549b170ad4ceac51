use warpweft::{Array, Device, DeviceKind, Error, FaultCause, Red, Result};
use warpweft_conformance::{GPU, fault_of};
use warpweft_conformance_kernels::faults::*;
use warpweft_conformance_kernels::loops::add_one;

cases![a_loop_has_no_position on DeviceKind::Cpu, a_loop_has_no_position on DeviceKind::Emulated,
    bad_index_says_where,
    fault_inside_a_reduction,
    panics_say_where,
    operator_panics,
    slice_ends_are_checked,
    own_colour_is_refused,
    queued_kernels_do_nothing on GPU,
];

fn bad_index_says_where(device: &Device) -> Result<()> {
    // Small loops and large ones take different paths.
    for rows in [1, 3000] {
        let x = Array::filled(device, [0..rows, -1..200], 1.0)?;
        let mut out = Array::zeros(device, [0..rows, 0..200])?;
        for (shift, column) in [(1, 200), (-2, -2)] {
            let fault = fault_of(device, device.run(shifted, out.indices(), (&mut out, &x, shift)));
            assert_eq!((&*fault.kernel, &*fault.file, fault.line), ("shifted", FILE, SHIFTED_LINE));
            let FaultCause::OutOfBounds { index, shape, lower_bounds, .. } = &fault.cause else {
                panic!("{fault}")
            };
            assert!((0..rows).contains(&index[0]) && index[1] == column, "{fault}");
            assert_eq!((&shape[..], &lower_bounds[..]), (&[rows as usize, 201][..], &[0, -1][..]));
        }
        device.run(shifted, out.indices(), (&mut out, &x, -1))?;
        assert!(out.to_vec()?.iter().all(|&value| value == 1.0));
    }
    Ok(())
}

fn fault_inside_a_reduction(device: &Device) -> Result<()> {
    let n = 600_000;
    let x = Array::filled(device, 10, 0.5)?;
    let mut positions = Array::filled(device, n, 9)?;
    for bad in [0, 777, n - 1] {
        positions.set(bad, 10)?;
        assert_error!(
            device.run(gather_sum, n, (&positions, &x)),
            Error::Fault(_),
            "kernel `gather_sum`",
            "index [10]",
            "shape [10]"
        );
        positions.set(bad, 0)?;
        assert_eq!(device.run(gather_sum, n, (&positions, &x))?, 300_000.0);
    }
    Ok(())
}

fn panics_say_where(device: &Device) -> Result<()> {
    let x = Array::from_slice(device, 3, &[1.0, -1.0, 2.0])?;
    let fault = fault_of(device, device.run(asserts, 3, (&x,)));
    assert_eq!(
        fault.to_string(),
        format!("kernel `asserts` stopped at {FILE}:{ASSERTS_LINE}: panicked: a density is never negative")
    );

    let fault = fault_of(device, device.run(divides, 1, (&mut Array::filled(device, 1, 7)?, 0)));
    assert_eq!((&*fault.kernel, &*fault.file, fault.line), ("divides", FILE, DIVIDES_LINE));

    let mut primes = Array::zeros(device, 5)?;
    let fault = fault_of(device, device.run(local_table, 5, (&mut primes,)));
    assert_eq!((&*fault.file, fault.line), (FILE, LOCAL_TABLE_LINE));
    device.run(local_table, 4, (&mut primes,))?;
    assert_eq!(primes.to_vec()?, [2, 3, 5, 7, 0]);
    Ok(())
}

fn operator_panics(device: &Device) -> Result<()> {
    assert_eq!(fault_of(device, device.run(count_up, 10_000, ())).line, SUM_BELOW_LINE);
    assert_eq!(device.run(count_up, 9_999, ())?, 9_999);
    Ok(())
}

fn slice_ends_are_checked(device: &Device) -> Result<()> {
    let x = Array::from_slice(device, 1..=4, &[1, 2, 4, 8])?;
    let sum = |start, end| device.run(slice_sum, 1, (&x, start, end));
    assert_eq!((sum(1, 5)?, sum(2, 4)?, sum(9, 9)?), (15, 6, 0));
    assert_error!(sum(0, 2), Error::Fault(_), "index [0]");
    assert_error!(sum(2, 6), Error::Fault(_), "index [5]");
    for (start, end) in [(2, usize::MAX), (usize::MAX, 2), (100, 2), (3, 2)] {
        assert_error!(sum(start, end), Error::Fault(_));
    }
    for start in [3, 100, usize::MAX] {
        assert!(x.view().slice([start..2; 1]).is_err(), "{start}");
    }
    Ok(())
}

fn own_colour_is_refused(device: &Device) -> Result<()> {
    let mut u = Array::zeros(device, [4, 4])?;
    let fault = fault_of(device, device.run(reads_diagonal, Red([1..2, 1..2]), (&mut u,)));
    assert!(matches!(&fault.cause, FaultCause::SameColour { index, .. } if index == &[2, 2]), "{fault}");
    Ok(())
}

fn queued_kernels_do_nothing(device: &Device) -> Result<()> {
    let (negative, mut counts) = (Array::filled(device, 1, -1.0)?, Array::zeros(device, 1000)?);
    device.run(asserts, 1, (&negative,))?;
    device.run(add_one::<f32, 1>, [1000], (&mut counts,))?;
    assert_error!(counts.to_vec(), Error::Fault(_), "`asserts`");
    assert_eq!(counts.to_vec()?, [0.0; 1000]);

    device.run(asserts, 1, (&negative,))?;
    assert_error!(device.run(count_up, 0, ()), Error::Fault(_), "`asserts`");
    Ok(())
}

/// Such a kernel does not build for a GPU.
fn a_loop_has_no_position(device: &Device) -> Result<()> {
    #[warpweft_kernels::for_teams]
    fn parts(team: warpweft_kernels::Team, _: usize) {
        if warpweft_kernels::raw::thread_idx().x < 300 {
            team.barrier();
        }
    }
    assert_error!(device.run(parts, 1, ()), Error::Fault(_), "only inside a raw kernel");
    Ok(())
}
