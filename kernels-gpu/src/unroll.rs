//! Loops that are sure to be unrolled.

/// `unroll!(j in [0 1 2] if j < N { … })` repeats the block with `j` a constant. A loop that stayed
/// rolled would move the arrays that it indexes from registers to local memory.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] $($body:tt)*) => {
        unroll!(@each $index, [$($value)*], { $($body)* })
    };
    (@each $index:ident, [$($value:literal)*], $body:tt) => {{
        $({
            let $index: usize = $value;
            $body
        })*
    }};
}
