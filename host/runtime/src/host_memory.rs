//! Host memory whose size depends on the data. Running out of it is an error, where a `Vec` would abort.

use crate::{Error, Result};

/// Left free for the small allocations that cannot fail gently, of this thread and of others.
const HEADROOM: usize = 16 << 20;

/// A smaller block comes out of the headroom, unasked.
const WORTH_ASKING: usize = 256 << 10;

pub(crate) fn exhausted(bytes: usize) -> Error {
    Error::OutOfMemory { bytes, device: "the host".into() }
}

/// Fails with [`Error::OutOfMemory`] unless the system would grant so many more bytes now. Call it before a
/// `Vec` whose size depends on the data, since that aborts if there are too few.
pub fn require_room(bytes: usize) -> Result<()> {
    if bytes < WORTH_ASKING {
        return Ok(());
    }
    memmap2::MmapMut::map_anon(bytes.saturating_add(HEADROOM)).map(drop).map_err(|_| exhausted(bytes))
}

/// Fails if so many bytes, which have just been taken, leave too few.
#[cfg(feature = "files")]
pub(crate) fn require_headroom(taken: usize) -> Result<()> {
    require_room(WORTH_ASKING).map_err(|_| exhausted(taken))
}

/// `vec![zero; len]`.
pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    let bytes = len.saturating_mul(size_of::<T>());
    require_room(bytes)?;
    bytemuck::try_zeroed_vec(len).map_err(|()| exhausted(bytes))
}

/// `Vec::reserve`.
#[inline]
pub(crate) fn reserve<T>(list: &mut Vec<T>, additional: usize) -> Result<()> {
    if list.capacity() - list.len() >= additional {
        return Ok(());
    }
    let more = additional.max(list.len());
    let bytes = list.len().saturating_add(more).saturating_mul(size_of::<T>());
    require_room(more.saturating_mul(size_of::<T>())).map_err(|_| exhausted(bytes))?;
    list.try_reserve_exact(more).map_err(|_| exhausted(bytes))
}

/// `Vec::resize`, with zeros.
#[cfg(feature = "files")]
pub(crate) fn resize<T: bytemuck::Zeroable>(list: &mut Vec<T>, len: usize) -> Result<()> {
    reserve(list, len.saturating_sub(list.len())).map(|()| list.resize_with(len, T::zeroed))
}

/// `Vec::extend`.
pub(crate) fn extend<T>(list: &mut Vec<T>, mut items: impl Iterator<Item = T>) -> Result<()> {
    reserve(list, items.size_hint().0)?;
    items.try_for_each(|item| reserve(list, 1).map(|()| list.push(item)))
}

/// `Iterator::collect`.
pub(crate) fn collect<T>(items: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    extend(&mut list, items).map(|()| list)
}
