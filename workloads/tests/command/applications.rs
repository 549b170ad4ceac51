//! The kernels of the bench's applications, against what is known without their peers.

use warpweft::{Array, Device, Fortran, Result};
use warpweft_kernels::Complex;
use warpweft_workloads_kernels::applications::spectral::NODES;
use warpweft_workloads_kernels::applications::{dirac, md5, spectral, weno};
use warpweft_workloads_kernels::bench::random_fraction;

#[test]
fn md5_gives_the_digest_of_the_rfc_and_finds_a_key() -> Result<()> {
    let digest = md5::digest(b"message digest").map(u32::swap_bytes);
    assert_eq!(digest, [0xf96b_697d, 0x7cb7_938d, 0x525a_2f31, 0xaaf1_61d0]);
    assert_eq!(Device::cpu().run(md5::find_key, 100, (md5::digest(b"dcaaaa"),))?, 3 + 2 * 26);
    Ok(())
}

#[test]
fn with_unit_links_the_wilson_operator_scales_a_constant_spinor() -> Result<()> {
    let (device, shape) = (Device::cpu(), Fortran([3, 2, 2, 2, 3, 4]));
    let psi = Array::from_fn(&device, shape, |[.., a, spin]| Complex::new(1.0 + a as f64, spin as f64))?;
    let unit = |[.., a, b, _]: [usize; 7]| Complex::from(f64::from(a == b));
    let links = Array::from_fn(&device, Fortran([3, 2, 2, 2, 3, 3, 4]), unit)?;
    let mut out = Array::zeros(&device, shape)?;
    device.run(dirac::wilson, [3, 2, 2, 2], (&mut out, &psi, &links, 0.25))?;
    // The factor is 1 − 8κ.
    assert_eq!(out.to_vec()?, psi.to_vec()?.into_iter().map(|z| -z).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn the_stiffness_operator_is_symmetric() -> Result<()> {
    let (device, shape) = (Device::cpu(), [2, NODES, NODES, NODES]);
    let random = |len: usize, seed| Array::from_fn(&device, len, |i| random_fraction(i, seed));
    let len = shape.iter().product();
    let geometry = random(6 * len, 1)?.reshape([2, 6, NODES, NODES, NODES])?;
    let derivative = random(NODES * NODES, 2)?.reshape([NODES; 2])?;
    let form = |left_seed, right_seed| -> Result<f64> {
        let (u, mut out) = (random(len, right_seed)?.reshape(shape)?, Array::zeros(&device, shape)?);
        let arguments = (&mut out, [NODES; 2], [NODES; 3], [NODES; 3], &u, &geometry, &derivative);
        device.run(spectral::stiffness, 2, arguments)?;
        Ok(out.to_vec()?.iter().enumerate().map(|(i, x)| random_fraction(i, left_seed) * x).sum())
    };
    assert!((form(3, 4)? / form(4, 3)? - 1.0).abs() < 1e-13);
    Ok(())
}

#[test]
fn a_uniform_gas_has_the_fluxes_of_the_euler_equations() -> Result<()> {
    let (device, side) = (Device::cpu(), 1 + 2 * weno::GHOSTS);
    // Density 2, velocity (1, 0, −2) and pressure 2.
    let state =
        Array::from_fn(&device, Fortran([side, side, side, 5]), |[.., v]| [2.0, 2.0, 0.0, -4.0, 10.0][v])?;
    let mut fluxes = Array::zeros(&device, Fortran([1, 1, 1, 5, 3]))?;
    device.run(weno::weno_fluxes, [1; 3], (&mut fluxes, &state))?;
    let exact = [[2.0, 4.0, 0.0, -4.0, 12.0], [0.0, 0.0, 2.0, 0.0, 0.0], [-4.0, -4.0, 0.0, 10.0, -24.0]];
    for (flux, exact) in fluxes.to_vec()?.iter().zip(exact.as_flattened()) {
        assert!((flux - exact).abs() < 1e-13, "{flux} is not {exact}");
    }
    Ok(())
}
