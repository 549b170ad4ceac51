use crate::output::{Format, Output};
use crate::workload::{Outcome, Usage, Workload, positive, timed};
use anyhow::{Result, ensure};
use serde_json::json;
use warpweft::{Array, Device};
use warpweft_workloads_kernels::ann::{forward, make_biases, make_input, make_weights};

/// The forward pass of a fully connected neural network, by team loops
#[derive(clap::Args)]
pub struct Ann {
    /// The number of inputs, and then of each layer's neurons
    #[arg(long, value_delimiter = ',', default_value = "8000,4000,2000,100,25,6", value_parser = positive())]
    layers: Vec<usize>,
}

struct Layer {
    weights: Array<f32, 2>,
    biases: Array<f32, 1>,
    outputs: Array<f32, 1>,
}

impl Layer {
    fn new(device: &Device, number: usize, inputs: usize, neurons: usize) -> Result<Self> {
        let (mut weights, mut biases) =
            (Array::zeros(device, [neurons, inputs])?, Array::zeros(device, neurons)?);
        device.run(make_weights, [neurons, inputs], (&mut weights, number, inputs as f32))?;
        device.run(make_biases, neurons, (&mut biases,))?;
        Ok(Self { weights, biases, outputs: Array::zeros(device, neurons)? })
    }

    fn apply(&mut self, device: &Device, neurons: usize, x: &Array<f32, 1>) -> Result<&Array<f32, 1>> {
        device.run(forward, neurons, (&mut self.outputs, &self.weights, &self.biases, x))?;
        Ok(&self.outputs)
    }
}

impl Workload for Ann {
    const NAME: &str = "ann";
    const FORMATS: &[Format] = &[];

    fn run(&self, device: &Device, _output: Option<&Output>) -> Result<Outcome> {
        ensure!(
            self.layers.len() > 1,
            Usage("--layers needs at least two sizes: the inputs and a layer".into())
        );
        let mut input = Array::zeros(device, self.layers[0])?;
        device.run(make_input, input.len(), (&mut input,))?;
        let layers = self
            .layers
            .windows(2)
            .enumerate()
            .map(|(number, sizes)| Layer::new(device, number, sizes[0], sizes[1]));
        let mut layers = layers.collect::<Result<Vec<_>>>()?;
        let weights: usize = layers.iter().map(|layer| layer.weights.len()).sum();
        // One neuron first, so that loading the kernel is not timed.
        layers[0].apply(device, 1, &input)?;
        let (outputs, seconds) = timed(device, || {
            layers.iter_mut().try_fold(&input, |x, layer| layer.apply(device, layer.biases.len(), x))
        })?;
        let result = json!({ "outputs": outputs.to_vec()? });
        Ok(Outcome { size: format!("{weights} weights"), seconds, bytes: 4.0 * weights as f64, result })
    }

    fn checked(device: &Device) -> Result<Outcome> {
        let layers = vec![3200, 1600, 800, 100, 25, 6];
        let mut x: Vec<_> = (0..layers[0]).map(|j| (j % 5) as f64 / 4.0).collect();
        for (l, &neurons) in layers[1..].iter().enumerate() {
            let neuron = |i: usize| {
                let sum: f64 = x
                    .iter()
                    .enumerate()
                    .map(|(j, x)| (((7 * i + 13 * j + 3 * l) % 29) as f64 - 14.0) * x)
                    .sum();
                1.0 / (1.0 + (-sum / (2.0 * (x.len() as f64).sqrt()) - ((i % 3) as f64 - 1.0) / 10.0).exp())
            };
            x = (0..neurons).map(neuron).collect();
        }
        let outcome = Self { layers }.run(device, None)?;
        let agrees = |(i, x): (usize, &f64)| {
            outcome.result["outputs"][i].as_f64().is_some_and(|ours| (ours - x).abs() < 1e-4)
        };
        ensure!(x.iter().enumerate().all(agrees), "got {}, and plain loops give {x:?}", outcome.result);
        Ok(outcome)
    }
}
