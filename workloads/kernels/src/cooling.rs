use warpweft_kernels::math::{erf, sqrt};
use warpweft_kernels::{for_all, DynamicRowMut, RaggedView, Sum};

/// In °C.
pub const MANTLE: f64 = 1350.0;
/// A profile ends with the first temperature that reaches this.
pub const LAST: f64 = 1349.5;

/// 2√(κt) in metres, after `age` million years.
pub fn diffusion_length(age: usize) -> f64 {
    const DIFFUSIVITY: f64 = 1e-6;
    const SECONDS: f64 = 3.15576e13;
    2.0 * sqrt(DIFFUSIVITY * (age as f64 * SECONDS))
}

/// Room for a profile: erf(2.52) is more than `LAST / MANTLE`.
#[for_all]
pub fn capacity(row: usize, depths: &mut u32) {
    *depths = (2.52 * diffusion_length(row + 1) / 1000.0 + 2.0) as u32;
}

/// The temperature at each kilometre of depth, at an age of `row + 1`.
#[for_all]
pub fn cool(row: usize, mut profile: DynamicRowMut<f64>) {
    let length = diffusion_length(row + 1);
    profile.clear();
    loop {
        let temperature = MANTLE * erf(1000.0 * profile.len() as f64 / length);
        profile.push(temperature);
        if temperature >= LAST {
            break;
        }
    }
}

#[for_all(reduce = Sum)]
pub fn count_entries(row: usize, profiles: RaggedView<f64>) -> usize {
    profiles.row(row).len()
}

/// Makes a rectangle of the profiles, with the mantle below each.
#[for_all]
pub fn pad([row, km]: [usize; 2], temperature: &mut f64, profiles: RaggedView<f64>) {
    *temperature = profiles.get([row, km]).copied().unwrap_or(MANTLE);
}
