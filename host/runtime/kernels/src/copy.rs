//! Copies and fills for every element type, which is taken as a run of words.

use bytemuck::Pod;
use warpweft_kernels::__runtime::{At, Bind, Param};
use warpweft_kernels::{for_all, Index, View};

/// An array's seven axes, and the words of an element.
pub const AXES: usize = 8;

/// One axis of a copy. Strides are in words; a fill reads with strides of 0.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Axis {
    pub extent: usize,
    pub to_stride: usize,
    pub from_stride: usize,
}

/// A copy between two arrays of one shape.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Plan<W> {
    to: *mut W,
    from: *mut W,
    axes: [Axis; AXES],
}

impl<W> Plan<W> {
    /// `axes` are fastest first, and unused ones have extent 1.
    ///
    /// # Safety
    /// The two sides are valid and apart for as long as the plan is used, and it is used only by
    /// [`copy_words`] over its own extents, or by [`copy_listed`] with a list that suits it.
    pub unsafe fn new(to: *mut W, from: *mut W, axes: [Axis; AXES]) -> Self {
        Self { to, from, axes }
    }
}

// SAFETY: `#[repr(C)]`, and whoever made the plan vouches for its use.
unsafe impl<W, I: Index, M> Param<I, M> for Plan<W> {
    type Raw = Plan<u8>;
    type State = ();

    #[inline(always)]
    unsafe fn begin(_: &Plan<u8>, _: &At<I>) {}
}

impl<'a, W, I: Index, M> Bind<'a, I, M> for Plan<W> {
    type Bound = Plan<W>;

    #[inline(always)]
    unsafe fn bind(raw: &'a Plan<u8>, _: &'a mut ()) -> Plan<W> {
        Plan { to: raw.to.cast(), from: raw.from.cast(), axes: raw.axes }
    }
}

/// Copies one word. `line` numbers the positions along all axes but the fastest.
#[for_all(instances(u8, u32, u64))]
pub fn copy_words<W: Pod>([mut line, word]: [usize; 2], plan: Plan<W>) {
    let (mut to, mut from) = (word * plan.axes[0].to_stride, word * plan.axes[0].from_stride);
    // Spelled out, since a loop that stayed rolled would move the plan to local memory.
    macro_rules! advance {
        ($($axis:literal)*) => {$(
            if line != 0 {
                let Axis { extent, to_stride, from_stride } = plan.axes[$axis];
                let lines_left = if line < extent { 0 } else { line.checked_div(extent).unwrap_or(0) };
                let along = line - lines_left * extent;
                to += along * to_stride;
                from += along * from_stride;
                line = lines_left;
            }
        )*};
    }
    advance!(1 2 3 4 5 6 7);
    if line == 0 {
        // SAFETY: see `Plan::new`.
        unsafe { *plan.to.add(to) = *plan.from.add(from) };
    }
}

/// Copies one word of a listed element. The plan's first axis is the words of an element, its second
/// the places in the list, and its third the elements that the list names. So strides of 0 make this
/// a gather or a scatter.
#[for_all(unroll = false, instances(u8, u32, u64))]
pub fn copy_listed<W: Pod>(word: usize, plan: Plan<W>, list: View<usize, 1>) {
    let (words, places, elements) = (plan.axes[0].extent, plan.axes[1], plan.axes[2]);
    let place = if words > 1 { word / words } else { word };
    let (within, element) = (word - place * words, list[place]);
    let to = within + place * places.to_stride + element * elements.to_stride;
    let from = within + place * places.from_stride + element * elements.from_stride;
    // SAFETY: see `Plan::new`.
    unsafe { *plan.to.add(to) = *plan.from.add(from) };
}

/// Sets one element of an array without gaps.
#[for_all(instances(u8, u32, u64))]
pub fn fill_words<W: Pod>(_: usize, word: &mut W, value: W) {
    *word = value;
}
