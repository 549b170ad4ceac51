//! The same dynamics in plain Rust, over all pairs and without lists, to check against.

type Vector = [f64; 3];

/// The potential energy and the virial after `steps` steps.
pub fn simulate(
    (mut positions, mut velocities): (Vec<Vector>, Vec<Vector>),
    sides: Vector,
    cutoff: f64,
    dt: f64,
    steps: usize,
) -> [f64; 2] {
    let add = |sums: &mut [Vector], scale: f64, terms: &[Vector]| {
        sums.as_flattened_mut()
            .iter_mut()
            .zip(terms.as_flattened())
            .for_each(|(sum, term)| *sum += scale * term)
    };
    let (mut forces, mut sums) = interact(&positions, sides, cutoff);
    for _ in 0..steps {
        add(&mut velocities, 0.5 * dt, &forces);
        add(&mut positions, dt, &velocities);
        (forces, sums) = interact(&positions, sides, cutoff);
        add(&mut velocities, 0.5 * dt, &forces);
    }
    sums
}

fn interact(positions: &[Vector], sides: Vector, cutoff: f64) -> (Vec<Vector>, [f64; 2]) {
    let wrapped: Vec<Vector> =
        positions.iter().map(|position| [0, 1, 2].map(|k| position[k].rem_euclid(sides[k]))).collect();
    let (mut forces, mut energy, mut virial) = (vec![[0.0; 3]; positions.len()], 0.0, 0.0);
    for (i, a) in wrapped.iter().enumerate() {
        for (j, b) in wrapped[..i].iter().enumerate() {
            let along = |k: usize| {
                let distance = a[k] - b[k];
                if distance.abs() > 0.5 * sides[k] {
                    distance - sides[k].copysign(distance)
                } else {
                    distance
                }
            };
            let [x, y, z] = [along(0), along(1), along(2)];
            let squared = x * x + y * y + z * z;
            if squared < cutoff * cutoff {
                let work = 48.0 * squared.powi(-6) - 24.0 * squared.powi(-3);
                energy += 4.0 * (squared.powi(-6) - squared.powi(-3));
                virial += work;
                for (k, distance) in [x, y, z].into_iter().enumerate() {
                    forces[i][k] += work * distance / squared;
                    forces[j][k] -= work * distance / squared;
                }
            }
        }
    }
    (forces, [energy, virial])
}
