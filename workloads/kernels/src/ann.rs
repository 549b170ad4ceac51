//! A fully connected neural network.

use warpweft_kernels::{for_all, for_teams, math, Sum, Team, View};

/// The first layer's input.
#[for_all]
pub fn make_input(j: usize, x: &mut f32) {
    *x = (j % 5) as f32 / 4.0;
}

/// The weights of layer number `layer`, which has `inputs` inputs.
#[for_all]
pub fn make_weights([i, j]: [usize; 2], weight: &mut f32, layer: usize, inputs: f32) {
    *weight = (((7 * i + 13 * j + 3 * layer) % 29) as f32 - 14.0) / (2.0 * math::sqrt(inputs));
}

/// A layer's biases.
#[for_all]
pub fn make_biases(i: usize, bias: &mut f32) {
    *bias = ((i % 3) as f32 - 1.0) / 10.0;
}

/// y = sigmoid(W x + b), with a team for each neuron.
#[for_teams]
pub fn forward(
    team: Team,
    i: usize,
    y: &mut f32,
    weights: View<f32, 2>,
    biases: View<f32, 1>,
    x: View<f32, 1>,
) {
    let row = weights.row(i);
    let activation = team.reduce(Sum, row.len(), |j| row[j] * x[j]) + biases[i];
    *y = 1.0 / (1.0 + math::exp(-activation));
}
