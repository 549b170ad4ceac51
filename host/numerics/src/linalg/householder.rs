//! Making Householder reflections, and applying many at once.
//!
//! The reflections whose vectors are the columns of V multiply to I − V S⁻¹ Vᵀ, where S is the upper
//! triangle of VᵀV with its diagonal halved. So applying them is two products and a small solve.

use super::block::{Aligned, Block, Change, halve};
use super::panel::Panels;
use super::product::Product;
use super::triangular::{Diagonal, Triangle};
use numerics_kernels::linalg::{PANEL, Part, Reflection};
use std::ops::Range;
use warpweft_kernels::Real;
use warpweft_runtime::Result;
use warpweft_runtime::library::{Engine, Native};

/// How many reflections are applied at once. More make deeper products, and a longer solve. On an H100 `qr`
/// takes 52.7 ms, 55.3 with 128 and 53.1 with 512.
const GROUP: usize = 256;

/// What factors the panels.
enum Factoring<'a> {
    Native(Native<'a>),
    Gpu(Panels),
}

/// A matrix factored in place: R on and above its diagonal, and the vectors below.
#[derive(Debug)]
pub(super) struct Reflections<T> {
    pub factors: Aligned<T>,
    /// Each group's VᵀV, one below the other.
    grams: Aligned<T>,
}

impl<T: Real> Reflections<T> {
    /// The largest element of each column is near 1, or 0.
    pub fn new(factors: Aligned<T>) -> Result<Self> {
        let (device, [m, n]) = (&factors.block().device.clone(), factors.block().shape());
        let mut panels = match device.engine() {
            Engine::Native(cpu) => Factoring::Native(cpu),
            Engine::Gpu(hardware) => Factoring::Gpu(Panels::for_qr(device, hardware, m)?),
        };
        let made = Self { grams: Aligned::unwritten(device, [m.min(n), m.min(n).min(GROUP)])?, factors };
        for group in made.groups() {
            // SAFETY: both arrays are ours.
            unsafe {
                made.factor(group.clone(), &mut panels)?;
                made.reduce(group, n)?;
            }
        }
        Ok(made)
    }

    /// B = Q B, or Qᵀ B if `transposed`.
    ///
    /// # Safety
    /// B is written: see [`Block`].
    pub unsafe fn apply(&self, b: Block<T>, transposed: bool) -> Result<()> {
        let mut apply = |group: Range<usize>| {
            let vectors = self.vectors(group.clone())?;
            let s = Triangle::upper(self.gram(group.clone()), Diagonal::Halved);
            // SAFETY: the caller's promise.
            unsafe {
                reflect(vectors.block(), if transposed { s.transposed() } else { s }, b.rows(group.start..))
            }
        };
        if transposed {
            self.groups().try_for_each(&mut apply)
        } else {
            self.groups().rev().try_for_each(&mut apply)
        }
    }

    fn groups(&self) -> impl DoubleEndedIterator<Item = Range<usize>> + use<T> {
        let count = self.grams.block().shape()[0];
        (0..count).step_by(GROUP).map(move |start| start..count.min(start + GROUP))
    }

    /// V, from the first row that these reflections change.
    fn vectors(&self, columns: Range<usize>) -> Result<Aligned<T>> {
        Aligned::copy_of(
            self.factors.block().rows(columns.start..).columns(columns),
            Part::UNIT_LOWER,
            Change::NONE,
        )
    }

    fn gram(&self, columns: Range<usize>) -> Block<'_, T> {
        self.grams.block().columns(..columns.len()).rows(columns)
    }

    /// Makes the reflections of some columns, by halves.
    ///
    /// # Safety
    /// Nothing else uses the factors meanwhile.
    unsafe fn factor(&self, Range { start, end }: Range<usize>, panels: &mut Factoring) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if end - start > PANEL {
                let middle = start + halve(end - start, PANEL);
                self.factor(start..middle, panels)?;
                self.reduce(start..middle, end)?;
                return self.factor(middle..end, panels);
            }
            let panel = self.factors.block().rows(start..).columns(start..end);
            match panels {
                Factoring::Native(cpu) => cpu.call("qr_panel", || factor_on_cpu(panel)),
                Factoring::Gpu(panels) => panels.qr(panel, start)?,
            }
            Ok(())
        }
    }

    /// Works out VᵀV of the reflections in `columns`, and applies them to the later ones up to `end`.
    ///
    /// # Safety
    /// As for [`Self::factor`].
    unsafe fn reduce(&self, columns: Range<usize>, end: usize) -> Result<()> {
        let (vectors, gram) = (self.vectors(columns.clone())?, self.gram(columns.clone()));
        let later = self.factors.block().rows(columns.start..).columns(columns.end..end);
        // SAFETY: the caller's promise, and V is a copy.
        unsafe {
            Product::assigning(gram, vectors.block().transposed(), vectors.block()).run()?;
            reflect(vectors.block(), Triangle::upper(gram, Diagonal::Halved).transposed(), later)
        }
    }
}

/// B −= V S⁻¹ Vᵀ B.
///
/// # Safety
/// B is written: see [`Block`].
unsafe fn reflect<T: Real>(v: Block<T>, s: Triangle<T>, b: Block<T>) -> Result<()> {
    let amounts = Aligned::unwritten(b.device, [v.shape()[1], b.shape()[1]])?;
    // SAFETY: the caller's promise, and `amounts` is new.
    unsafe {
        Product::assigning(amounts.block(), v.transposed(), b).run()?;
        s.solve(amounts.block())?;
        Product::subtracting(b, v, amounts.block()).run()
    }
}

/// What [`qr_panel`] does, on one thread. The panel's rows are contiguous.
///
/// # Safety
/// The panel is in host memory, and is written: see [`Block`].
unsafe fn factor_on_cpu<T: Real>(panel: Block<T>) {
    let [rows, columns] = panel.shape();
    for j in 0..columns {
        // SAFETY: the caller's promise, and each row is borrowed once at a time.
        let row = |i| unsafe { std::slice::from_raw_parts_mut(panel.matrix.at(i, j), columns - j) };
        // In short stretches that are added by Kahan's method, so that rounding does not grow with the height.
        let (mut products, mut lost) = ([T::ZERO; PANEL], [T::ZERO; PANEL]);
        for start in (j + 1..rows).step_by(32) {
            let mut sums = lost;
            for row in (start..rows.min(start + 32)).map(row) {
                sums.iter_mut().zip(&*row).for_each(|(sum, &value)| *sum += row[0] * value);
            }
            for ((product, lost), sum) in products.iter_mut().zip(&mut lost).zip(sums) {
                let total = *product + sum;
                (*product, *lost) = (total, sum - (total - *product));
            }
        }
        let heads = row(j);
        let reflection = Reflection::new(heads[0], products[0]);
        let mut losses = products;
        for (head, loss) in heads.iter_mut().zip(&mut losses) {
            *loss = reflection.loss(*head, *loss);
            *head -= *loss;
        }
        heads[0] = reflection.diagonal;
        for row in (j + 1..rows).map(row) {
            let v = row[0] / reflection.divisor;
            row.iter_mut().zip(&losses).for_each(|(value, &loss)| *value -= v * loss);
            row[0] = v;
        }
    }
}
