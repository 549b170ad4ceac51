//! A plane of numbers as a picture.

use anyhow::Result;
use std::io::Write;
use warpweft_kernels::Number;

const NOT_FINITE: [u8; 3] = [255, 255, 255];

/// A pixel for each element, row 0 at the top, in the perceptually uniform Inferno colours from
/// the least shade to the greatest.
pub fn write_png<T: Number>(
    file: &mut dyn Write,
    [height, width]: [usize; 2],
    values: &[T],
    shade: fn(f64) -> f64,
) -> Result<()> {
    let shades = || values.iter().map(|value| shade(value.to_f64()));
    let finite = || shades().filter(|shade| shade.is_finite());
    let (least, greatest) =
        (finite().fold(f64::INFINITY, f64::min), finite().fold(f64::NEG_INFINITY, f64::max));
    let palette: [_; 256] =
        std::array::from_fn(|level| colorous::INFERNO.eval_rational(level, 256).into_array());
    let colour = |shade: f64| match shade.is_finite() {
        true => palette[(255.0 * (shade - least) / (greatest - least)).round() as usize],
        false => NOT_FINITE,
    };

    let mut encoder = png::Encoder::new(file, width.try_into()?, height.try_into()?);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&shades().flat_map(colour).collect::<Vec<_>>())?;
    Ok(writer.finish()?)
}
