//! Arrays, loops, reductions and faults, on every device.

mod arguments;
mod arrays;
pub mod driver;
mod faults;
mod forms;
mod graphs;
mod loops;
mod maths;
mod order;
mod ownership;
mod raw;
mod reductions;
mod tree;
mod views;

pub const MODULES: &[&[warpweft_conformance::Case]] = &[
    arguments::CASES,
    arrays::CASES,
    faults::CASES,
    forms::CASES,
    graphs::CASES,
    loops::CASES,
    maths::CASES,
    order::CASES,
    ownership::CASES,
    raw::CASES,
    reductions::CASES,
    tree::CASES,
    views::CASES,
];
