use super::*;

const MODULE: &str = r#"
// Generated; a brace { in a comment
.version 6.3
.target sm_75
.address_size 64
/* another } */
.visible .const .align 8 .u64 warpweft_context[3];
.extern .shared .align 16 .b8 warpweft_shared[];
.func (.param .b64 func_retval0) leaf
(
    .param .b64 leaf_param_0
)
;
.extern .func (.param .b32 func_retval0) vprintf (.param .b64 a, .param .b64 b);
.global .align 1 .b8 anon_$_0[2] = {108, 105};
.global .align 8 .u64 anon_$_1[2] = {generic(anon_$_0), 2};
.global .align 8 .u64 anon_$_10[1] = {leaf};
.func (.param .b64 func_retval0) leaf(.param .b64 leaf_param_0)
{
    { call.uni (retval0), vprintf, (param0, param1); }
    ret;
}
.visible .entry first_0123abcd_lb256x4(.param .align 8 .b8 first_param_0[16])
{
    mov.u64 %rd1, anon_$_1;
    add.s64 %rd1, %rd1, 8;
    ret;
}
.visible .entry second_0123abcd_lb128x0_sm90()
{
    .pragma "nounroll";
    mov.u64 %rd1, anon_$_10;
    cvta.shared.u64 %rd2, warpweft_shared;
    ret;
}
.visible .entry ret()
{
    ret;
}
"#;

fn names(kernel: &Kernel) -> Vec<String> {
    let module = Module::parse(&kernel.ptx).unwrap();
    module.items.into_iter().map(|item| item.name).collect()
}

#[test]
fn each_kernel_holds_what_it_reaches_in_the_first_order() {
    let kernels = split(MODULE).unwrap();
    assert_eq!(kernels.len(), 3);
    assert_eq!(names(&kernels[0]), [CONTEXT, "anon_$_0", "anon_$_1", "first_0123abcd_lb256x4"]);
    assert_eq!(
        names(&kernels[1]),
        [CONTEXT, "warpweft_shared", "leaf", "vprintf", "anon_$_10", "leaf", "second_0123abcd_lb128x0_sm90"]
    );
    assert_eq!(names(&kernels[2]), [CONTEXT, "ret"]);
}

#[test]
fn the_name_sets_target_and_launch_bounds() {
    let kernels = split(MODULE).unwrap();
    assert!(kernels[0].ptx.starts_with(".version 7.8\n.target sm_75\n.address_size 64\n"));
    assert!(kernels[0].ptx.contains("[16])\n.maxntid 256\n.minnctapersm 4\n{"));
    assert!(kernels[1].ptx.starts_with(".version 7.8\n.target sm_90\n"));
    assert!(kernels[1].ptx.contains("()\n.maxntid 128\n{"));
    assert!(!kernels[2].ptx.contains(".maxntid"));
}

#[test]
fn names_that_only_resemble_settings_set_nothing() {
    for name in ["d2q9_lbm", "x_lb2x2_0123abcd", "x_sm80_0123abcd", "x_sm1", "x_lbx"] {
        let plain = Settings { architecture: 75, launch_bounds: None };
        assert_eq!(Settings::of(name), plain, "{name}");
    }
}

#[test]
fn a_newer_isa_version_is_kept() {
    let kernels = split(&MODULE.replace(".version 6.3", ".version 9.0")).unwrap();
    assert!(kernels.iter().all(|kernel| kernel.ptx.starts_with(".version 9.0\n")));
}

#[test]
fn a_call_of_an_undefined_function_names_both() {
    let error = split(&MODULE.replace("vprintf", "exp")).unwrap_err().to_string();
    assert!(error.starts_with("kernel `second_0123abcd_lb128x0_sm90` calls `exp`"), "{error}");
}

#[test]
fn a_module_cut_short_anywhere_is_never_a_panic() {
    let last_body = MODULE.rfind('{').unwrap();
    assert!(split(&MODULE[..=last_body]).is_err());
    for length in 0..MODULE.len() - 2 {
        assert!(split(&MODULE[..length]).map_or(true, |kernels| kernels.len() < 3));
    }
}

#[test]
fn stale_files_are_removed() {
    let folder = std::env::temp_dir().join(format!("warpweft-ptx-{}", std::process::id()));
    let kernels = split(MODULE).unwrap();
    write_all(&kernels, &folder).unwrap();
    write_all(&kernels[2..], &folder).unwrap();
    assert_eq!(files::list(&folder).unwrap(), [folder.join("ret.ptx")]);
    files::remove(&folder).unwrap();
}
