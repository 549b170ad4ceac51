//! Ranges, and boxes of them, cut into nearly equal parts.

use std::array::from_fn;
use std::ops::Range;

/// A box of indices.
pub(super) type Region<const R: usize> = [Range<usize>; R];

/// Part `number` of `0..items`. The first parts take the items that are left over.
pub(super) fn part(items: usize, parts: usize, number: usize) -> Range<usize> {
    let start = |number: usize| number * (items / parts) + number.min(items % parts);
    start(number)..start(number + 1)
}

/// The number of the [`part`] that holds `item`.
pub(super) fn owner(items: usize, parts: usize, item: usize) -> usize {
    let (least, longer) = (items / parts, items % parts);
    if item < longer * (least + 1) { item / (least + 1) } else { (item - longer) / least }
}

pub(super) fn extents<const R: usize>(region: &Region<R>) -> [usize; R] {
    region.each_ref().map(Range::len)
}

/// The index at a `position` in C order.
pub(super) fn unravel<const R: usize>(mut position: usize, shape: [usize; R]) -> [usize; R] {
    let mut index = [0; R];
    for axis in (0..R).rev() {
        (position, index[axis]) = (position / shape[axis], position % shape[axis]);
    }
    index
}

pub(super) fn ravel<const R: usize>(index: [usize; R], shape: [usize; R]) -> usize {
    (0..R).fold(0, |position, axis| position * shape[axis] + index[axis])
}

/// All indices of a shape, in C order.
pub(super) fn indices<const R: usize>(shape: [usize; R]) -> impl Iterator<Item = [usize; R]> {
    (0..shape.iter().product()).map(move |position| unravel(position, shape))
}

/// `whole` without `core`, which lies inside it, as two boxes for each axis.
pub(super) fn shell<const R: usize>(whole: &Region<R>, core: &Region<R>) -> impl Iterator<Item = Region<R>> {
    (0..R).flat_map(move |cut| {
        [whole[cut].start..core[cut].start, core[cut].end..whole[cut].end].map(|side| {
            from_fn(|axis| {
                if axis == cut {
                    &side
                } else if axis < cut {
                    &core[axis]
                } else {
                    &whole[axis]
                }
                .clone()
            })
        })
    })
}

/// The ranks along each axis that cut `shape` least and leave no block empty, with that cut's area
/// over the volume. Of equal grids it is the one that leaves the longest rows.
pub(super) fn best_grid(shape: &[usize], ranks: usize) -> Option<(Vec<usize>, f64)> {
    let Some((&extent, rest)) = shape.split_first() else {
        return (ranks == 1).then(|| (Vec::new(), 0.0));
    };
    let with = |along: usize| {
        let (grid, cut) = best_grid(rest, ranks / along)?;
        Some(([vec![along], grid].concat(), cut + (along - 1) as f64 / extent.max(1) as f64))
    };
    let grids =
        (1..=ranks.min(extent.max(1))).rev().filter(|&along| ranks.is_multiple_of(along)).filter_map(with);
    grids.reduce(|best, other| if other.1 < best.1 * (1.0 - 1e-9) { other } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_cover_the_range_and_know_their_items() {
        for (items, parts) in indices([20, 7]).map(|[items, parts]| (items, parts + 1)) {
            let numbered =
                (0..parts).flat_map(|number| part(items, parts, number).map(move |item| (item, number)));
            assert!(numbered.eq((0..items).map(|item| (item, owner(items, parts, item)))));
        }
    }

    #[test]
    fn grids_cut_least() {
        let grid = |shape: &[usize], ranks| best_grid(shape, ranks).map(|(grid, _)| grid);
        assert_eq!(grid(&[100, 100], 2).unwrap(), [2, 1]);
        assert_eq!(grid(&[100, 100], 1024).unwrap(), [32, 32]);
        assert_eq!(grid(&[10, 1000], 4).unwrap(), [1, 4]);
        assert_eq!(grid(&[64, 64, 64], 12).unwrap(), [3, 2, 2]);
        assert_eq!(grid(&[2, 2], 3), None);
    }
}
