//! Exchanges by lists of items, and values on the host.

use crate::Case;
use warpweft::distributed::{Exchange, World};
use warpweft::{Array, Device, Error, Pod, Result, Step};
use warpweft_conformance::Random;
use warpweft_kernels::{Max, Sum};

pub const CASES: &[Case] = &[
    items_of_any_size_reach_their_places,
    bad_plans_are_errors_on_every_rank,
    values_on_the_host,
    ranks_share_the_cores,
];

fn items_of_any_size_reach_their_places(world: &World, device: &Device) -> Result<()> {
    exchange_items(world, device, 40, |value| value as f64)?;
    exchange_items(world, device, 40, |value| [value as u8, (value >> 8) as u8, 7])?;
    // Messages too long for MPI to send at once.
    exchange_items(world, device, 5000, |value| [value as f32, 1.0, -(value as f32)])
}

/// Every rank sends every rank some of its `owned` items, which lie in every second element.
fn exchange_items<T: Pod + PartialEq>(
    world: &World,
    device: &Device,
    owned: usize,
    item: fn(usize) -> T,
) -> Result<()> {
    let (own, ranks) = (world.rank(), 0..world.size());
    let list = |from: usize, to: usize| {
        let mut random = Random((10 * from + to) as u64);
        let count = if (from + 2 * to) % 5 == 4 { 0 } else { random.below(owned) };
        (0..count).map(|_| random.below(owned)).collect::<Vec<_>>()
    };
    let sources: Vec<_> =
        ranks.clone().flat_map(|from| list(from, own).into_iter().map(move |at| (from, at))).collect();
    let len = owned + sources.len();
    // The ghosts are in reverse order, at the end.
    let ghosts = |from| (0..sources.len()).filter(|&k| sources[k].0 == from).map(|k| len - 1 - k).collect();
    let mut exchange = Exchange::new(
        world,
        device,
        ranks.clone().map(|to| (to, list(own, to))),
        ranks.map(|from| (from, ghosts(from))),
    )?;

    for round in 0..2 {
        let value = |rank: usize, at: usize| item(1 + round + 2 * (rank + 4 * at));
        let start =
            |at: usize| if at.is_multiple_of(2) && at / 2 < owned { value(own, at / 2) } else { item(0) };
        let mut both = Array::from_fn(device, 2 * len, start)?;
        let mut items = both.view_mut().slice_strided::<usize>([Step(0..2 * len, 2)])?;
        let meanwhile = exchange.run_while(&mut items, |items| items.to_vec())?;
        assert!(meanwhile[owned..].iter().all(|ghost| *ghost == item(0)));

        let mut expected: Vec<_> = (0..2 * len).map(start).collect();
        for (k, &(from, at)) in sources.iter().enumerate() {
            expected[2 * (len - 1 - k)] = value(from, at);
        }
        assert!(both.to_vec()? == expected);
    }
    Ok(())
}

fn bad_plans_are_errors_on_every_rank(world: &World, device: &Device) -> Result<()> {
    let (own, last) = (world.rank(), world.size() - 1);
    let only_on = |rank: usize, list: (usize, Vec<usize>)| (own == rank).then_some(list);
    let plan = |send, receive| Exchange::<f64>::new(world, device, only_on(0, send), only_on(last, receive));
    let mismatch = format!("rank 0 sends 2 items to rank {last}, which expects 1");
    assert_error!(plan((last, vec![0, 1]), (0, vec![2])), Error::Invalid { .. }, &mismatch);
    assert_error!(plan((last, vec![]), (0, vec![2])), Error::Invalid { .. }, "sends 0 items");
    assert_error!(plan((7, vec![0]), (0, vec![])), Error::Invalid { .. }, "rank 0 lists rank 7");
    assert_error!(plan((last, vec![0, 1]), (0, vec![2, 2])), Error::Invalid { .. }, "item 2 twice");

    let mut ring = Exchange::new(
        world,
        device,
        [((own + 1) % world.size(), vec![0])],
        [((own + last) % world.size(), vec![5])],
    )?;
    assert_error!(ring.run(&mut Array::<f64, 1>::zeros(device, 5)?), Error::OutOfBounds { .. }, "[5]");
    let mut cells = Array::filled(device, 6, own as f64)?;
    assert_error!(ring.run_while(&mut cells, |cells| cells.get(6)), Error::OutOfBounds { .. });
    cells.fill(10.0 + own as f64)?;
    ring.run(&mut cells)?;
    assert_eq!(cells.get(5)?, (10 + (own + last) % world.size()) as f64);
    Ok(())
}

fn values_on_the_host(world: &World, _: &Device) -> Result<()> {
    let (rank, ranks) = (world.rank() as u64, world.size() as u64);
    assert_eq!(world.reduce(Sum, rank + 1), ranks * (ranks + 1) / 2);
    assert!(world.reduce(Max, if rank == ranks - 1 { f64::NAN } else { 1.0 }).is_nan());
    for len in [0, 2, 100_001] {
        let all: Vec<u32> = (0..len).collect();
        let given = if rank == 0 { &all[..] } else { &[] };
        let share = world.scatter(given)?;
        assert!(share == all[world.share(all.len())] && world.broadcast(given)? == all);
        assert!(world.gather(&share)? == (rank == 0).then_some(all));
    }
    Ok(())
}

fn ranks_share_the_cores(world: &World, _: &Device) -> Result<()> {
    let threads: u64 = Device::cpu().description().split(' ').next().unwrap().parse().unwrap();
    let most = std::thread::available_parallelism().unwrap().get().max(world.size());
    assert!(world.reduce(Sum, threads) <= most as u64 || std::env::var_os("RAYON_NUM_THREADS").is_some());
    Ok(())
}
