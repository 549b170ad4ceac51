//! cust asks the linker for `-lcuda`. This gives it an empty library of that name: the functions are defined
//! in src/backend/cuda/loader, which finds the driver at run time.

fn main() -> std::io::Result<()> {
    println!("cargo:rerun-if-changed=build.rs");
    if let (true, Some(folder)) = (cfg!(feature = "cuda"), std::env::var_os("OUT_DIR")) {
        std::fs::write(std::path::Path::new(&folder).join("libcuda.a"), "!<arch>\n")?;
        println!("cargo:rustc-link-search=native={}", folder.display());
    }
    Ok(())
}
