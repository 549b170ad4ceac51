//! Arrays, loops, reductions and faults, on every device.

mod arguments;
mod arrays;
mod checked;
pub mod driver;
mod faults;
mod forms;
mod graphs;
mod library;
mod loops;
mod maths;
mod order;
mod ownership;
mod raw;
mod recording;
mod reductions;
mod stand_in;
mod threads;
mod tree;
mod views;

pub const MODULES: &[&[warpweft_conformance::Case]] = &[
    arguments::CASES,
    arrays::CASES,
    checked::CASES,
    faults::CASES,
    forms::CASES,
    graphs::CASES,
    library::CASES,
    loops::CASES,
    maths::CASES,
    order::CASES,
    ownership::CASES,
    raw::CASES,
    recording::CASES,
    reductions::CASES,
    threads::CASES,
    tree::CASES,
    views::CASES,
];
