//! Arrays, loops, reductions and faults, on every device.

#[macro_use]
extern crate warpweft_conformance;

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
    driver::act_as_child_if_asked();
    warpweft_conformance::run_with(
        &[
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
        ],
        driver::trials,
    );
}
