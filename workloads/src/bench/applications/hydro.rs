//! The four kernels of a step of Lagrangian hydrodynamics, on a blast in a box of `n`³ hexahedra.

use super::{compare, poisoned, require_parts_agree};
use crate::bench::data::require_agreement;
use crate::bench::loops::stream_of;
use crate::bench::measure::{Bench, Side, Work};
use crate::bench::peer::{Build, call};
use anyhow::{Result, ensure};
use std::ffi::c_void;
use warpweft::{Array, Device, Ragged, Scalar};
use warpweft_workloads_kernels::applications::hydro::{self, M3, Material, V3};

/// The steps before anything is measured, so that the mesh has moved and the solid is stressed.
const STEPS: usize = 50;

/// A gas, an explosive and a solid, each in a third of the box.
const MATERIALS: [Material; 3] = [
    Material { kind: 0, p: [1.4, 0.0, 0.0, 0.0, 0.0, 0.0], shear: 0.0, yield_stress: 0.0 },
    Material { kind: 1, p: [5.0, 0.1, 4.5, 1.2, 0.3, 1.0], shear: 0.0, yield_stress: 0.0 },
    Material { kind: 2, p: [1.0, 1.0, 2.0, 0.0, 0.0, 0.0], shear: 0.3, yield_stress: 0.01 },
];

/// Differences across an element lose two digits of its coordinates.
const ROUNDING: f64 = 1e-12;

/// What never changes.
struct Mesh {
    conn: Array<[u32; 8], 1>,
    mass: Array<f64, 1>,
    mat_id: Array<u32, 1>,
    materials: Array<Material, 1>,
    /// For each node, 8 × element + corner wherever it is a corner.
    corners: Ragged<u32>,
    node_mass: Array<f64, 1>,
    /// A bit for each axis along which a node is held by a wall.
    fixed: Array<u8, 1>,
}

struct Forces {
    corner: Array<[V3; 8], 1>,
    grad: Array<M3, 1>,
}

struct Nodes {
    x: Array<V3, 1>,
    v: Array<V3, 1>,
    half: Array<V3, 1>,
}

struct Elements {
    vol: Array<f64, 1>,
    den: Array<f64, 1>,
    sie: Array<f64, 1>,
    pres: Array<f64, 1>,
    sspd: Array<f64, 1>,
    stress: Array<M3, 1>,
}

/// The coordinates of point `i` of a cube with `side` points along each edge.
fn coordinates(i: usize, side: usize) -> [usize; 3] {
    [i % side, i / side % side, i / (side * side)]
}

impl Mesh {
    fn new(device: &Device, n: usize) -> Result<Self> {
        let (side, elements) = (n + 1, n.pow(3));
        let nodes_of = |e| {
            let [i, j, k] = coordinates(e, n);
            std::array::from_fn(|a| (i + (a & 1) + side * (j + (a >> 1 & 1) + side * (k + (a >> 2)))) as u32)
        };
        let conn: Vec<[u32; 8]> = (0..elements).map(nodes_of).collect();
        let mut corners: Vec<_> = (0..side.pow(3)).map(|_| Vec::with_capacity(8)).collect();
        for (corner, &node) in conn.as_flattened().iter().enumerate() {
            corners[node as usize].push(corner as u32);
        }
        let mass = 1.0 / elements as f64;
        let walls = |node| (0..3).map(|d| u8::from(coordinates(node, side)[d].is_multiple_of(n)) << d).sum();
        Ok(Self {
            conn: Array::from_slice(device, elements, &conn)?,
            mass: Array::filled(device, elements, mass)?,
            mat_id: Array::from_fn(device, elements, |e| (3 * coordinates(e, n)[2] / n) as u32)?,
            materials: Array::from_slice(device, MATERIALS.len(), &MATERIALS)?,
            corners: Ragged::from_slices(device, &corners)?,
            node_mass: Array::from_fn(device, corners.len(), |node| corners[node].len() as f64 * mass / 8.0)?,
            fixed: Array::from_fn(device, corners.len(), walls)?,
        })
    }

    fn time_step(&self, nodes: &Nodes, elements: &Elements) -> Result<f64> {
        Ok(self.conn.device().run(
            hydro::time_step,
            self.conn.len(),
            (&self.conn, &nodes.x, &elements.sspd),
        )?)
    }

    fn force(&self, Forces { corner, grad }: &mut Forces, nodes: &Nodes, elements: &Elements) -> Result<()> {
        let Elements { stress, den, pres, sspd, .. } = elements;
        let arguments = (corner, grad, &self.conn, &nodes.x, &nodes.v, stress, den, pres, sspd);
        Ok(self.conn.device().run(hydro::force, self.conn.len(), arguments)?)
    }

    fn move_nodes(&self, Nodes { x, v, half }: &mut Nodes, forces: &Forces, dt: f64) -> Result<()> {
        let arguments = (x, v, half, &self.corners, &forces.corner, &self.node_mass, &self.fixed, dt);
        Ok(self.conn.device().run(hydro::move_nodes, self.fixed.len(), arguments)?)
    }

    fn update(&self, elements: &mut Elements, nodes: &Nodes, forces: &Forces, dt: f64) -> Result<()> {
        let Self { conn, mass, mat_id, materials, .. } = self;
        let Elements { vol, den, sie, pres, sspd, stress } = elements;
        let (Nodes { x, half, .. }, Forces { corner, grad }) = (nodes, forces);
        let arguments =
            (vol, den, sie, pres, sspd, stress, conn, x, half, corner, grad, mass, mat_id, materials, dt);
        Ok(conn.device().run(hydro::update, conn.len(), arguments)?)
    }
}

impl Elements {
    /// The rest follows from an update.
    fn new(sie: Array<f64, 1>, stress: Array<M3, 1>) -> Result<Self> {
        let unset = || poisoned(sie.device(), sie.len());
        Ok(Self { vol: unset()?, den: unset()?, pres: unset()?, sspd: unset()?, sie, stress })
    }
}

/// The state after `STEPS` steps from rest, with the most energy in one corner of the box.
fn blast(device: &Device, n: usize) -> Result<(Mesh, Nodes, Elements, Forces)> {
    let mesh = Mesh::new(device, n)?;
    let (count, node_count) = (mesh.conn.len(), mesh.fixed.len());
    let position = |i, side| coordinates(i, side).map(|c| c as f64 / n as f64);
    let x = Array::from_fn(device, node_count, |node| position(node, n + 1))?;
    let mut nodes =
        Nodes { x, v: Array::zeros(device, node_count)?, half: Array::zeros(device, node_count)? };
    let energy = |e| 0.1 + 1.0 / (1.0 + 20.0 * position(e, n).iter().map(|x| x * x).sum::<f64>());
    let mut elements = Elements::new(Array::from_fn(device, count, energy)?, Array::zeros(device, count)?)?;
    let mut forces = Forces { corner: Array::zeros(device, count)?, grad: Array::zeros(device, count)? };
    mesh.update(&mut elements, &nodes, &forces, 0.0)?;
    for _ in 0..STEPS {
        let dt = mesh.time_step(&nodes, &elements)?;
        mesh.force(&mut forces, &nodes, &elements)?;
        mesh.move_nodes(&mut nodes, &forces, dt)?;
        mesh.update(&mut elements, &nodes, &forces, dt)?;
    }
    Ok((mesh, nodes, elements, forces))
}

fn work(n: usize) -> Work {
    Work { amount: n.pow(3) as f64, unit: "Gcell/s" }
}

/// Both sides bring the result to the host.
pub fn time_step(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, queue) = (bench.device, bench.device.cuda_stream()?);
    let (mesh, nodes, elements, _) = blast(device, n)?;
    let mut least_bits = Scalar::new(device, 0_u64)?;
    for &(build, peer) in bench.builds {
        let (mut ours, mut theirs) = (f64::NAN, f64::NAN);
        compare(bench, name, build, work(n), |side| match side {
            Side::Ours => mesh.time_step(&nodes, &elements).map(|dt| ours = dt),
            // SAFETY: the arrays of one mesh. The peer has written `theirs` when it returns.
            Side::Peer => unsafe {
                call!(peer, time_step(mesh.conn.len() as i32 => i32, &mut theirs => &mut f64, least_bits.as_mut_ptr() => *mut u64, mesh.conn.as_ptr() => *const [u32; 8], nodes.x.as_ptr() => *const V3, elements.sspd.as_ptr() => *const f64, queue => *mut c_void))
            },
        })?;
        ensure!((ours - theirs).abs() < ROUNDING * theirs, "our step is {ours}, and the peer's {theirs}");
    }
    Ok(())
}

pub fn force(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, queue) = (bench.device, stream_of(bench.device)?);
    let (mesh, nodes, elements, _) = blast(device, n)?;
    let (count, Elements { stress, den, pres, sspd, .. }) = (mesh.conn.len(), &elements);
    let unset = || anyhow::Ok(Forces { corner: poisoned(device, count)?, grad: poisoned(device, count)? });
    for &(build, peer) in bench.builds {
        let (mut ours, mut theirs) = (unset()?, unset()?);
        compare(bench, name, build, work(n), |side| match side {
            Side::Ours => mesh.force(&mut ours, &nodes, &elements),
            // SAFETY: the arrays of one mesh.
            Side::Peer => unsafe {
                call!(peer, force(count as i32 => i32, theirs.corner.as_mut_ptr() => *mut [V3; 8], theirs.grad.as_mut_ptr() => *mut M3, mesh.conn.as_ptr() => *const [u32; 8], nodes.x.as_ptr() => *const V3, nodes.v.as_ptr() => *const V3, stress.as_ptr() => *const M3, den.as_ptr() => *const f64, pres.as_ptr() => *const f64, sspd.as_ptr() => *const f64, queue => *mut c_void))
            },
        })?;
        require_parts_agree::<f64, _>(&ours.corner, &theirs.corner, ROUNDING)?;
        require_parts_agree::<f64, _>(&ours.grad, &theirs.grad, ROUNDING)?;
    }
    Ok(())
}

/// Times `advance` by no time, which keeps the state as it is, and then takes a step of `dt` on each side.
fn compare_then_step(
    bench: &mut Bench,
    name: &str,
    build: Build,
    n: usize,
    dt: f64,
    mut advance: impl FnMut(Side, f64) -> Result<()>,
) -> Result<()> {
    compare(bench, name, build, work(n), |side| advance(side, 0.0))?;
    advance(Side::Ours, dt)?;
    advance(Side::Peer, dt)
}

pub fn move_nodes(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, queue) = (bench.device, bench.device.cuda_stream()?);
    let (mesh, nodes, elements, forces) = blast(device, n)?;
    let (count, dt) = (mesh.fixed.len(), mesh.time_step(&nodes, &elements)?);
    let starts: Vec<_> = mesh.corners.offsets().to_vec()?.into_iter().map(|start| start as i32).collect();
    let (starts, list) = (Array::from_slice(device, starts.len(), &starts)?, mesh.corners.values());
    let copy = || {
        anyhow::Ok(Nodes { x: nodes.x.try_clone()?, v: nodes.v.try_clone()?, half: poisoned(device, count)? })
    };
    for &(build, peer) in bench.builds {
        let (mut ours, mut theirs) = (copy()?, copy()?);
        compare_then_step(bench, name, build, n, dt, |side, dt| match side {
            Side::Ours => mesh.move_nodes(&mut ours, &forces, dt),
            // SAFETY: the arrays of one mesh.
            Side::Peer => unsafe {
                call!(peer, move_nodes(count as i32 => i32, theirs.x.as_mut_ptr() => *mut V3, theirs.v.as_mut_ptr() => *mut V3, theirs.half.as_mut_ptr() => *mut V3, starts.as_ptr() => *const i32, list.as_ptr() => *const u32, forces.corner.as_ptr() => *const [V3; 8], mesh.node_mass.as_ptr() => *const f64, mesh.fixed.as_ptr() => *const u8, dt => f64, queue => *mut c_void))
            },
        })?;
        for (ours, theirs) in [(ours.x, theirs.x), (ours.v, theirs.v), (ours.half, theirs.half)] {
            require_parts_agree::<f64, _>(&ours, &theirs, ROUNDING)?;
        }
    }
    Ok(())
}

pub fn update(bench: &mut Bench, name: &str, n: usize) -> Result<()> {
    let (device, queue) = (bench.device, bench.device.cuda_stream()?);
    let (mesh, nodes, elements, forces) = blast(device, n)?;
    let dt = mesh.time_step(&nodes, &elements)?;
    let copy = || Elements::new(elements.sie.try_clone()?, elements.stress.try_clone()?);
    for &(build, peer) in bench.builds {
        let (mut ours, mut theirs) = (copy()?, copy()?);
        let Elements { vol, den, sie, pres, sspd, stress } = &mut theirs;
        compare_then_step(bench, name, build, n, dt, |side, dt| match side {
            Side::Ours => mesh.update(&mut ours, &nodes, &forces, dt),
            // SAFETY: the arrays of one mesh.
            Side::Peer => unsafe {
                call!(peer, update(mesh.conn.len() as i32 => i32, vol.as_mut_ptr() => *mut f64, den.as_mut_ptr() => *mut f64, sie.as_mut_ptr() => *mut f64, pres.as_mut_ptr() => *mut f64, sspd.as_mut_ptr() => *mut f64, stress.as_mut_ptr() => *mut M3, mesh.conn.as_ptr() => *const [u32; 8], nodes.x.as_ptr() => *const V3, nodes.half.as_ptr() => *const V3, forces.corner.as_ptr() => *const [V3; 8], forces.grad.as_ptr() => *const M3, mesh.mass.as_ptr() => *const f64, mesh.mat_id.as_ptr() => *const u32, mesh.materials.as_ptr() => *const Material, dt => f64, queue => *mut c_void))
            },
        })?;
        for (ours, theirs) in
            [(ours.vol, vol), (ours.den, den), (ours.sie, sie), (ours.pres, pres), (ours.sspd, sspd)]
        {
            require_agreement(&ours, theirs, ROUNDING)?;
        }
        require_parts_agree::<f64, _>(&ours.stress, stress, ROUNDING)?;
    }
    Ok(())
}
