//! The tutorial's kernels cannot be doctests, which get no GPU code. They are compiled here instead.

#[test]
fn this_crate_is_the_listings_that_rustdoc_ignores() {
    let blocks = include_str!("../../../docs/tutorial.md").split("```");
    let listings: Vec<_> = blocks.filter_map(|block| block.strip_prefix("rust,ignore")).collect();
    let (_, kernels) = include_str!("../src/lib.rs").split_once("#![forbid(unsafe_code)]\n").unwrap();
    assert_eq!(listings.concat(), kernels);
}
