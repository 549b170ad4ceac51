//! Complex numbers.

mod functions;
mod quotient;

use crate::{math, Operator, Product, Real, Sum};
use bytemuck::{Pod, Zeroable};
use core::fmt;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use quotient::quotient;

/// A complex number, laid out as in C, Fortran and NumPy. Its arithmetic and functions give the
/// same bits on every device, and [`Sum`] and [`Product`] reduce it.
///
/// Quotients and functions treat zeros, infinities and NaN as C99's Annex G does, and overflow only if their
/// result does. A product is four multiplications, as in Fortran and NumPy, so an infinite factor gives NaNs.
///
/// ```
/// use warpweft_kernels::Complex;
///
/// let z = Complex::new(3.0, 4.0);
/// assert_eq!(z * z.conj(), Complex::from(25.0));
/// assert_eq!((z * z).sqrt(), z);
/// assert_eq!(z.abs(), 5.0);
/// assert_eq!(format!("{:.1}", 1.0 / (z - 3.0) + 2.0), "2.0-0.2i");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

// SAFETY: `#[repr(C)]`, and two fields of one type leave no padding.
unsafe impl<T: Pod> Pod for Complex<T> {}

impl<T> Complex<T> {
    /// `re + im i`.
    #[inline(always)]
    pub const fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
}

impl<T: Real> Complex<T> {
    /// 0.
    pub const ZERO: Self = Self::new(T::ZERO, T::ZERO);
    /// 1.
    pub const ONE: Self = Self::new(T::ONE, T::ZERO);
    /// The imaginary unit.
    pub const I: Self = Self::new(T::ZERO, T::ONE);

    /// cos `angle` + i sin `angle`.
    #[inline(always)]
    pub fn cis(angle: T) -> Self {
        let (sin, cos) = math::sin_cos(angle);
        Self::new(cos, sin)
    }

    /// The number with this modulus and argument.
    #[inline(always)]
    pub fn from_polar(modulus: T, angle: T) -> Self {
        let turn = Self::cis(angle);
        Self::new(functions::times(turn.re, modulus), functions::times(turn.im, modulus))
    }

    /// The conjugate.
    #[inline(always)]
    pub fn conj(self) -> Self {
        Self::new(self.re, -self.im)
    }

    /// The squared modulus, which costs far less than [`abs`](Self::abs).
    #[inline(always)]
    pub fn norm_sqr(self) -> T {
        self.re * self.re + self.im * self.im
    }

    /// The modulus, without overflow on the way.
    #[inline(always)]
    pub fn abs(self) -> T {
        math::hypot(self.re, self.im)
    }

    /// The argument, from −π to π.
    #[inline(always)]
    pub fn arg(self) -> T {
        math::atan2(self.im, self.re)
    }

    /// Whether either part is a NaN.
    #[inline(always)]
    pub fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }

    /// 1 / z.
    #[inline(always)]
    pub fn recip(self) -> Self {
        Self::ONE / self
    }
}

impl<T: Real> From<T> for Complex<T> {
    #[inline(always)]
    fn from(re: T) -> Self {
        Self::new(re, T::ZERO)
    }
}

impl<T: Real> Neg for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident, $assign:ident $assign_method:ident: |$z:ident, $w:ident: $right:ty| $value:expr;)*) => {$(
        impl<T: Real> $trait<$right> for Complex<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $w: $right) -> Self {
                let $z = self;
                $value
            }
        }

        impl<T: Real> $assign<$right> for Complex<T> {
            #[inline(always)]
            fn $assign_method(&mut self, other: $right) {
                *self = $trait::$method(*self, other);
            }
        }
    )*};
}
arithmetic! {
    Add add, AddAssign add_assign: |z, w: Self| Self::new(z.re + w.re, z.im + w.im);
    Sub sub, SubAssign sub_assign: |z, w: Self| Self::new(z.re - w.re, z.im - w.im);
    Mul mul, MulAssign mul_assign: |z, w: Self| Self::new(z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re);
    Div div, DivAssign div_assign: |z, w: Self| quotient(z, w);
    Add add, AddAssign add_assign: |z, x: T| Self::new(z.re + x, z.im);
    Sub sub, SubAssign sub_assign: |z, x: T| Self::new(z.re - x, z.im);
    Mul mul, MulAssign mul_assign: |z, x: T| Self::new(z.re * x, z.im * x);
    Div div, DivAssign div_assign: |z, x: T| Self::new(z.re / x, z.im / x);
}

macro_rules! real_on_the_left {
    ($($trait:ident $method:ident: |$x:ident, $z:ident| $value:expr;)*) => {$(
        real_on_the_left!(@for f32, $trait $method, $x, $z, $value);
        real_on_the_left!(@for f64, $trait $method, $x, $z, $value);
    )*};
    (@for $real:ty, $trait:ident $method:ident, $x:ident, $z:ident, $value:expr) => {
        impl $trait<Complex<$real>> for $real {
            type Output = Complex<$real>;

            #[inline(always)]
            fn $method(self, $z: Complex<$real>) -> Complex<$real> {
                let $x = self;
                $value
            }
        }
    };
}
real_on_the_left! {
    Add add: |x, z| z + x;
    Sub sub: |x, z| Complex::new(x - z.re, -z.im);
    Mul mul: |x, z| z * x;
    Div div: |x, z| quotient(x.into(), z);
}

macro_rules! reductions {
    ($($operator:ident: $identity:ident, $combine:ident, $fold:ident;)*) => {$(
        impl<T: Real> Operator<Complex<T>> for $operator {
            #[inline(always)]
            fn identity() -> Complex<T> {
                Complex::$identity
            }
            #[inline(always)]
            fn combine(a: Complex<T>, b: Complex<T>) -> Complex<T> {
                a.$combine(b)
            }
        }

        impl<T: Real> core::iter::$operator for Complex<T> {
            #[inline]
            fn $fold<I: Iterator<Item = Self>>(values: I) -> Self {
                values.fold(Self::$identity, |total, value| total.$combine(value))
            }
        }
    )*};
}
reductions! {
    Sum: ZERO, add, sum;
    Product: ONE, mul, product;
}

impl<T: Real> fmt::Display for Complex<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let negative = !self.im.is_nan() && math::copysign(T::ONE, self.im) < T::ZERO;
        let (re, sign, im) = (self.re, if negative { '-' } else { '+' }, math::abs(self.im));
        match f.precision() {
            Some(digits) => write!(f, "{re:.digits$}{sign}{im:.digits$}i"),
            None => write!(f, "{re}{sign}{im}i"),
        }
    }
}
