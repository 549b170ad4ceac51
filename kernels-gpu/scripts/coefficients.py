"""Derives the constants and polynomials of `warpweft_kernels::math`, and writes src/math/coefficients.rs.

Needs mpmath and rustfmt. Takes no arguments.
"""

import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from mpmath import mp  # type: ignore[import-untyped]

mp.prec = 768
Real: TypeAlias = Any  # mpmath has no type hints.
Function: TypeAlias = Callable[[Real], Real]
T = TypeVar("T")

GRID = 600
# A GPU instruction holds an f64 whose low word is zero. Any other takes two more instructions to load.
SHORT_BITS = 21
# A polynomial with more terms runs as two chains, which a CPU overlaps.
LONGEST_CHAIN = 10


@dataclass(frozen=True)
class Format:
    name: str
    precision: int
    exponent_bits: int

    def pick(self, single: T, double: T) -> T:
        return single if self.name == "f32" else double

    def literal(self, value: Real) -> str:
        """The shortest decimal that reads back as `value`."""
        if self.name == "f64":
            return repr(float(value))
        decimals = (float(f"{float(value):.{digits}e}") for digits in range(9))
        return repr(next(near for near in decimals if struct.unpack("f", struct.pack("f", near))[0] == value))


@dataclass(frozen=True)
class Fit:
    """A polynomial near `target` on `interval`, whose error times `weight` is the error that matters."""

    name: str
    meaning: str
    terms: int
    interval: tuple[Real, Real]
    target: Function
    weight: Function


def rounded(value: Real, bits: int, direction: str = "n") -> Real:
    return mp.fadd(value, 0, prec=bits, rounding=direction)


def parts(value: Real, bits: list[int], direction: str = "n") -> list[Real]:
    """Numbers of these lengths whose sum is nearly `value`."""
    found: list[Real] = []
    for length in bits:
        found.append(rounded(value - sum(found), length, direction))
    return found


def remez(xs: list[Real], ys: list[Real], weights: list[Real], terms: int) -> tuple[list[Real], Real]:
    """The polynomial, lowest term first, with the least worst weighted error at these points, and that error."""
    reference = [round(i * (len(xs) - 1) / terms) for i in range(terms + 1)]
    for _ in range(30):
        rows = [[xs[i] ** j for j in range(terms)] + [(-1) ** n / weights[i]] for n, i in enumerate(reference)]
        *polynomial, level = mp.lu_solve(rows, [ys[i] for i in reference])
        errors = [(mp.polyval(polynomial[::-1], x) - y) * w for x, y, w in zip(xs, ys, weights, strict=True)]
        sizes = [abs(error) for error in errors]
        if max(sizes) <= 1.01 * abs(level):
            return polynomial, max(sizes)
        # The peak of each run of one sign, less the smaller end while there are too many.
        reference = []
        for i, error in enumerate(errors):
            if sizes[i] < abs(level) * (1 - mp.ldexp(1, -100)):
                continue
            if not reference or (error > 0) != (errors[reference[-1]] > 0):
                reference.append(i)
            elif sizes[i] > sizes[reference[-1]]:
                reference[-1] = i
        while len(reference) > terms + 1:
            reference.pop(0 if sizes[reference[0]] < sizes[reference[-1]] else -1)
    raise ArithmeticError("the exchange does not converge")


def solve(fit: Fit, form: Format) -> tuple[list[Real], Real]:
    """Rounds one coefficient at a time, and fits the rest again to make up for it."""
    low, high = map(mp.mpf, fit.interval)
    xs = [low + (high - low) * (1 - mp.cospi((i + mp.mpf(0.5)) / GRID)) / 2 for i in range(GRID)]
    ys, weights = [fit.target(x) for x in xs], [abs(fit.weight(x)) for x in xs]
    free, least = remez(xs, ys, weights, fit.terms)

    # From the highest down, as many as can be short.
    highest: list[Real] = []
    while form.precision > 32 and len(free) > 1:
        short = rounded(free[-1], SHORT_BITS)
        rest = [y - short * x ** (len(free) - 1) for x, y in zip(xs, ys, strict=True)]
        lower, error = remez(xs, rest, weights, len(free) - 1)
        if error > 1.2 * least:
            break
        free, ys, highest = lower, rest, [short, *highest]

    # Then from the lowest up, as those matter most.
    lowest: list[Real] = []
    while free:
        lowest.append(rounded(free[0], form.precision))
        ys = [(y - lowest[-1]) / x for x, y in zip(xs, ys, strict=True)]
        weights = [weight * abs(x) for x, weight in zip(xs, weights, strict=True)]
        free = remez(xs, ys, weights, len(free) - 1)[0] if len(free) > 1 else []
    return lowest + highest, max(abs(y * weight) for y, weight in zip(ys, weights, strict=True))


def fits(form: Format) -> list[Fit]:
    pick, root = form.pick, mp.sqrt
    half_ln_2, quarter_turn = 0.348, (mp.pi / 4 * pick(1.01, 1.0001)) ** 2
    erfc_centre, erfc_end = 3, pick(10.5, 28)

    def erfc_target(t: Real) -> Real:
        u = (t + 1) / 2
        x = erfc_centre * u / (1 - u)
        return ((1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1) / u

    def stirling_target(s: Real) -> Real:
        x = 1 / root(s)
        return (mp.loggamma(x) - (x - 0.5) * mp.ln(x) + x - mp.ln(2 * mp.pi) / 2) * x

    def odd(name: str, terms: int, end: Real, f: Function) -> Fit:
        return Fit(
            name,
            f"{name} x = x + x³ P(x²)",
            terms,
            (0, end),
            lambda s: (f(root(s)) / root(s) - 1) / s,
            lambda s: s * root(s) / f(root(s)),
        )

    return [
        Fit(
            "exp",
            "eˣ = 1 + x + x² P(x)",
            pick(5, 10),
            (-half_ln_2, half_ln_2),
            lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x**2 / mp.exp(x),
        ),
        Fit(
            "exp_m1",
            "eˣ − 1 = x + x² P(x)",
            pick(6, 11),
            (-half_ln_2, half_ln_2),
            lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x**2 / mp.expm1(x),
        ),
        Fit("exp2", "2ˣ = 1 + x P(x)", pick(6, 11), (-0.5, 0.5), lambda x: (2**x - 1) / x, lambda x: x / 2**x),
        Fit(
            "ln",
            "ln(1 + x) = x − x² / 2 + x³ P(x)",
            pick(8, 20),
            (-0.293, 0.4143),
            lambda x: (mp.log1p(x) - x + x**2 / 2) / x**3,
            lambda x: x**3 / mp.log1p(x),
        ),
        Fit(
            "ln_ratio",
            "ln((2 + x) / (2 − x)) = x + x³ / 12 + x⁵ P(x²)",
            pick(3, 7),
            (0, 0.1178),
            lambda s: (2 * mp.atanh(root(s) / 2) / root(s) - 1 - s / 12) / s**2,
            lambda s: s**2,
        ),
        odd("sin", pick(3, 6), quarter_turn, mp.sin),
        Fit(
            "cos",
            "cos x = 1 − x² / 2 + x⁴ P(x²)",
            pick(3, 6),
            (0, quarter_turn),
            lambda s: (mp.cos(root(s)) - 1 + s / 2) / s**2,
            lambda s: s**2 / mp.cos(root(s)),
        ),
        odd("asin", pick(5, 12), 0.25, mp.asin),
        odd("atan", pick(8, 20), 1, mp.atan),
        odd("tanh", pick(6, 15), pick(0.75, 0.96875) ** 2, mp.tanh),
        Fit(
            "rsqrt",
            "1 / √(1 − x) = 1 + x P(x)",
            pick(2, 5),
            (-0.07, 0.07),
            lambda x: (1 / root(1 - x) - 1) / x,
            lambda x: x,
        ),
        Fit(
            "rcbrt",
            "1 / ∛(1 − x) = 1 + x P(x)",
            pick(3, 6),
            (-0.105, 0.105),
            lambda x: (1 / mp.cbrt(1 - x) - 1) / x,
            lambda x: x,
        ),
        Fit(
            "erf",
            "erf x = 1 − exp(−x − x P(x))",
            pick(9, 25),
            (0, pick(4, 6)),
            lambda x: -mp.ln(mp.erfc(x)) / x - 1,
            lambda x: x * mp.erfc(x) / mp.erf(x),
        ),
        Fit(
            "erfc",
            f"(1 + 2x) exp(x²) erfc x = 1 + u P(2u − 1), where u = x / (x + {erfc_centre})",
            pick(9, 23),
            (-1, (erfc_end - erfc_centre) / (erfc_end + erfc_centre)),
            erfc_target,
            lambda t: (t + 1) / 2,
        ),
        Fit(
            "rgamma",
            "1 / Γ(1 + x) = 1 + x P(x)",
            pick(8, 16),
            (-0.5, 0.5),
            lambda x: (mp.rgamma(1 + x) - 1) / x,
            lambda x: x / (mp.rgamma(1 + x) - 1),
        ),
        Fit(
            "ln_gamma",
            "ln Γ(2 + x) = x P(x)",
            pick(9, 19),
            (-0.5, 0.5),
            lambda x: mp.loggamma(2 + x) / x,
            lambda x: x / mp.loggamma(2 + x),
        ),
        Fit(
            "stirling",
            "ln Γ(x) = (x − ½) ln x − x + ½ ln 2π + P(1 / x²) / x",
            pick(2, 4),
            (0, 1 / mp.mpf(23.5) ** 2),
            stirling_target,
            root,
        ),
        Fit(
            "sinc",
            "sin(πx) / π = x + x³ P(x²)",
            pick(5, 8),
            (0, 0.25),
            lambda s: (mp.sincpi(root(s)) - 1) / s,
            lambda s: s / mp.sincpi(root(s)),
        ),
    ]


def constants(form: Format) -> list[tuple[str, str, list[Real]]]:
    full = form.precision
    exact = [full - form.exponent_bits, full]
    return [
        ("LN_2", "ln 2", parts(mp.ln2, [full] * 2)),
        ("SHORT_LN_2", "ln 2, whose first part times any exponent is exact", parts(mp.ln2, exact, "d")),
        ("SHORT_LOG10_2", "log₁₀ 2, likewise", parts(mp.log10(2), exact, "d")),
        ("LOG2_E", "log₂ e", parts(1 / mp.ln2, [full] * 2)),
        ("LOG10_E", "log₁₀ e", parts(1 / mp.ln10, [full] * 2)),
        ("TWELFTH", "1 / 12", parts(mp.mpf(1) / 12, [full] * 2)),
        ("HALF_LN_TAU", "½ ln 2π", parts(mp.ln(2 * mp.pi) / 2, [full] * 2)),
        ("HALF_PI", "π / 2", parts(mp.pi / 2, [full] * 2)),
        ("LONG_HALF_PI", "π / 2 in positive parts, which keep the sign of a zero", parts(mp.pi / 2, [full] * 3, "d")),
    ]


def expression(coefficients: list[str]) -> str:
    if len(coefficients) <= LONGEST_CHAIN:
        return f"horner!(x, {', '.join(coefficients)})"
    even, odd = (f"horner!(x * x, {', '.join(coefficients[first::2])})" for first in (3, 4))
    return f"horner!(x, {', '.join(coefficients[:3])}, {even}, {odd})"


def definition(fit: Fit, form: Format, prefix: str = "") -> str:
    coefficients, error = solve(fit, form)
    note = f"Error 2^{float(mp.log(error, 2)):.1f}."
    print(form.name, fit.name, note, flush=True)
    signature = f"{prefix}fn {fit.name}_polynomial(x: {form.name}) -> {form.name}"
    return f"// {note}\n#[inline(always)]\n{signature} {{ {expression([*map(form.literal, coefficients)])} }}\n"


def implementation(form: Format) -> str:
    lines = [f"impl Coefficients for {form.name} {{"]
    for name, _, values in constants(form):
        lines.append(f"const {name}: [Self; {len(values)}] = [{', '.join(map(form.literal, values))}];")
    return "\n".join([*lines, "", *(definition(fit, form) for fit in fits(form)), "}\n"])


def turn_words() -> str:
    with mp.workprec(1400):
        bits = int(mp.ldexp(1 / (2 * mp.pi), 64 * 19))
    words = ", ".join(f"0x{bits >> 64 * i & (2**64 - 1):016x}" for i in reversed(range(20)))
    return f"/// 1 / 2π in binary: the whole part, then the fraction.\npub const TURNS_PER_RADIAN: [u64; 20] = [{words}];\n"


def main() -> None:
    single, double = Format("f32", 24, 8), Format("f64", 53, 11)
    tanh_tail = Fit("tanh_tail", "(1 − x) / (1 + x) = 1 + x P(x)", 6, (0, 0.2232), lambda x: -2 / (1 + x), lambda x: x)
    lines = [
        "//! Written by scripts/coefficients.py: change that, and run it again.\n",
        "#![allow(clippy::approx_constant, clippy::excessive_precision)]\n",
        "use super::float::horner;\n",
        turn_words(),
        "/// Constants as sums of parts, and polynomials P.",
        "pub trait Coefficients: Sized {",
        *(f"/// {meaning}.\nconst {name}: [Self; {len(values)}];" for name, meaning, values in constants(double)),
        "",
        *(f"/// {fit.meaning}.\nfn {fit.name}_polynomial(x: Self) -> Self;" for fit in fits(double)),
        "}\n",
        implementation(single),
        implementation(double),
        f"/// {tanh_tail.meaning}.",
        definition(tanh_tail, single, "pub "),
    ]
    path = Path(__file__).resolve().parents[1] / "src/math/coefficients.rs"
    path.write_text("\n".join(lines), encoding="utf-8")
    subprocess.run(["rustfmt", "--edition=2021", path], check=True)


if __name__ == "__main__":
    main()
