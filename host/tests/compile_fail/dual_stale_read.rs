use warpweft::{Array, Device, Dual};

fn main() -> warpweft::Result<()> {
    let mut x = Dual::new(Array::filled(&Device::emulated(), 1, 1.0)?)?;
    let on_host = x.on_host()?;
    x.on_device_mut()?.fill(2.0)?;
    println!("{on_host:?}");
    Ok(())
}
