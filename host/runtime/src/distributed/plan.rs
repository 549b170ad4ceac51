//! Which items go to and come from each rank.

use super::World;
use crate::{Array, Device, Result};
use std::collections::BTreeMap;

/// Items by rank.
pub(super) type Lists = BTreeMap<usize, Vec<usize>>;

pub(super) struct Plan {
    pub world: World,
    pub send: Side,
    pub receive: Side,
}

/// The items of one direction: those of the other ranks in order, and then this rank's own.
pub(super) struct Side {
    pub items: Array<usize, 1>,
    /// Each other rank, and how many items it has.
    pub peers: Vec<(usize, usize)>,
    /// The least length of an array that has all the items.
    pub reach: usize,
}

impl Plan {
    /// The lists pass [`complaint`].
    pub fn new(world: &World, device: &Device, send: Lists, receive: Lists) -> Result<Self> {
        world.keep(device);
        let side = |mut lists: Lists| -> Result<Side> {
            let own = lists.remove(&world.rank());
            lists.retain(|_, items| !items.is_empty());
            let peers = lists.iter().map(|(&rank, items)| (rank, items.len())).collect();
            let items: Vec<_> = lists.into_values().chain(own).flatten().collect();
            let reach = items.iter().max().map_or(0, |last| last.saturating_add(1));
            Ok(Side { items: Array::from_slice(device, items.len(), &items)?, peers, reach })
        };
        Ok(Self { world: world.clone(), send: side(send)?, receive: side(receive)? })
    }

    pub fn device(&self) -> &Device {
        self.send.items.device()
    }
}

impl Side {
    /// How many items belong to other ranks.
    pub fn travelling(&self) -> usize {
        self.peers.iter().map(|&(_, count)| count).sum()
    }
}

/// Says what is wrong with this rank's lists, if anything is. Collective.
pub(super) fn complaint(world: &World, send: &Lists, receive: &Lists) -> Option<String> {
    let (own, size) = (world.rank(), world.size());
    let count = |lists: &Lists, rank: usize| lists.get(&rank).map_or(0, Vec::len);
    let offered =
        world.trade_numbers("Exchange::new", &(0..size).map(|rank| count(send, rank)).collect::<Vec<_>>());
    if let Some(rank) = send.keys().chain(receive.keys()).find(|&&rank| rank >= size) {
        return Some(format!("rank {own} lists rank {rank}, and there are {size} ranks"));
    }
    if let Some(rank) = (0..size).find(|&rank| offered[rank] != count(receive, rank)) {
        let (offered, expected) = (offered[rank], count(receive, rank));
        return Some(format!(
            "the plans do not match: rank {rank} sends {offered} items to rank {own}, which expects {expected}"
        ));
    }
    let mut received: Vec<_> = receive.values().flatten().collect();
    received.sort_unstable();
    let twice = received.windows(2).find(|pair| pair[0] == pair[1]);
    twice.map(|pair| format!("rank {own} receives item {} twice", pair[0]))
}
