//! Loops over arrays that must stay in registers.

/// `for index in 0..count { body }` in a [raw kernel](crate::raw), for a constant count of at most 32. For the
/// GPU it is spelled out, since a loop that stayed rolled would move the arrays that it indexes to local memory.
///
/// `up to 4`, `8` or `16` after the count spells out fewer copies, so that nested loops compile quickly.
///
/// ```
/// let mut squares = [0; 4];
/// warpweft_kernels::unrolled!(i < 4, up to 4 => squares[i] = i * i);
/// assert_eq!(squares, [0, 1, 4, 9]);
/// ```
#[macro_export]
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => {
        $crate::unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($index:ident < $count:expr, up to 16 => $body:expr) => {
        $crate::unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident < $count:expr, up to 8 => $body:expr) => {
        $crate::unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7)
    };
    ($index:ident < $count:expr, up to 4 => $body:expr) => {
        $crate::unrolled!($index, $count, $body, 0 1 2 3)
    };
    ($index:ident, $count:expr, $body:expr, $($value:literal)*) => {{
        let count: usize = $count;
        assert!(count <= [$($value),*].len(), "the count is more than `unrolled!` spells out");
        #[cfg(not(target_os = "cuda"))]
        #[allow(clippy::needless_range_loop)]
        for $index in 0..$count {
            $body;
        }
        $(
            #[cfg(target_os = "cuda")]
            #[allow(unconditional_panic)]
            if $value < $count {
                let $index: usize = $value;
                $body;
            }
        )*
    }};
}
