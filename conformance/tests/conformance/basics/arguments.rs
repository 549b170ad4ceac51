use warpweft::{Array, Device, Result};
use warpweft_conformance_kernels::arguments::*;

cases![odd_types_arrive_intact, elements_of_no_size, low_bits_of_floats];

fn odd_types_arrive_intact(device: &Device) -> Result<()> {
    let aligned = Aligned([1, u32::MAX, 3, 0x8000_0000]);
    let mixed = Mixed {
        byte: 200,
        bytes: [-1, 2, -3],
        single: 1.5e-40,
        short: 65000,
        shorts: [-4, 5, -6],
        double: -2.5e300,
    };
    let wide = 0x0123_4567_89ab_cdef_fedc_ba98_7654_3210;
    let (mut small_out, mut aligned_out) = (Array::zeros(device, 2)?, Array::zeros(device, 2)?);
    let (mut mixed_out, mut wide_out) = (Array::zeros(device, 2)?, Array::zeros(device, 2)?);
    device.run(
        echo,
        2,
        (
            251,
            aligned,
            Unit,
            [7, 8, 9],
            mixed,
            -300,
            wide,
            &mut small_out,
            &mut aligned_out,
            &mut mixed_out,
            &mut wide_out,
        ),
    )?;
    assert_eq!(small_out.to_vec()?, [[251, 7, 8, 9, -300]; 2]);
    assert_eq!(aligned_out.to_vec()?, [aligned; 2]);
    assert_eq!(mixed_out.to_vec()?, [mixed; 2]);
    assert_eq!(wide_out.to_vec()?, [wide; 2]);
    Ok(())
}

fn elements_of_no_size(device: &Device) -> Result<()> {
    let x = Array::filled(device, 5, Unit)?;
    let mut out = x.try_clone()?;
    device.run(copy_units, 5, (&mut out, &x))?;
    assert_eq!(out.to_vec()?, [Unit; 5]);
    assert_eq!(device.bytes_in_use(), 0);
    Ok(())
}

fn low_bits_of_floats(device: &Device) -> Result<()> {
    let (mut word, mut short) = (Array::zeros(device, 1)?, Array::zeros(device, 1)?);
    let mut byte = Array::zeros(device, 1)?;
    device.run(low_bits, 1, (&mut word, &mut short, &mut byte, 3.3, 3.3))?;
    assert_eq!(word.get(0)?, (3.3_f64 * 3.3).to_bits() as u32);
    assert_eq!((short.get(0)?, byte.get(0)?), ((3.3_f32 * 3.3).to_bits() as u16, 6.6_f32.to_bits() as u8));
    Ok(())
}
