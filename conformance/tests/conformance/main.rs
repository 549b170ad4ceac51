//! One suite for every device. Tests are named `<device>::<module>::<case>`.
//!
//! Without a GPU its tests are reported as ignored; with `WARPWEFT_REQUIRE_GPU=1` they fail. Cases
//! with `large` in their names need a large GPU and run only there.

#[macro_use]
mod harness;

mod arguments;
mod arrays;
mod driver;
mod faults;
mod graphs;
mod loops;
mod maths;
mod order;
mod ownership;
mod raw;
mod reductions;
mod views;

fn main() {
    harness::run(&[
        arguments::CASES,
        arrays::CASES,
        faults::CASES,
        graphs::CASES,
        loops::CASES,
        maths::CASES,
        order::CASES,
        ownership::CASES,
        raw::CASES,
        reductions::CASES,
        views::CASES,
    ]);
}
