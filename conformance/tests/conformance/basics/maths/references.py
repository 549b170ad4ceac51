"""Prints references.txt: mpmath's values of the f64 maths functions, at seeded arguments.

Usage: references.py [COUNT] > references.txt, where COUNT is the number of lines for each function.
A function's name heads its lines. Each has x, y, the nearest f64, and the exact value's distance above that in ulp.
"""

import math
import random
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mpmath import mp  # type: ignore[import-untyped]

mp.prec = 160
seeded = random.Random(1)
Draw = Callable[[], float]


def within(low: float, high: float) -> Draw:
    return lambda: seeded.uniform(low, high)


def binades(low: int, high: int, around: float = 0.0) -> Draw:
    """Distances from `around`, on both sides, with evenly spread exponents."""
    return lambda: around + seeded.choice([-1, 1]) * math.ldexp(seeded.uniform(1, 2), seeded.randrange(low, high))


def quarter_turns() -> float:
    return float(seeded.randrange(1, 2 ** seeded.randrange(1, 60)) * mp.pi / 2)


def hardest_angle() -> float:
    """An f64 of some binade that is very near a multiple of π / 2."""
    exponent = seeded.randrange(-50, 971)
    with mp.workprec(1300):
        quarters = Fraction(int(mp.ldexp(2 / mp.pi, exponent + 200)), 2**200)
    whole = quarters.limit_denominator(2 ** seeded.randrange(42, 54)).denominator
    return math.ldexp(2**53 // whole * whole, exponent)


def fullest_angle() -> float:
    """Its significand is nearly all ones, which gives the reduction its largest products."""
    return math.ldexp(seeded.uniform(1.999, 2), seeded.randrange(36, 1023))


def known_angle() -> float:
    """The f64 nearest to a multiple of π / 2, and two that show a sum in the reduction that is not exact."""
    return seeded.choice([math.ldexp(6381956970095103, 797), 8.452179808709651e270, 1.8065424834698568e221])


ANY, SMALL, NEAR_ONE = binades(-1074, 1024), binades(-60, 0), binades(-52, 0, around=1)
LOGARITHMS = [ANY, NEAR_ONE, within(0.3, 3)]
ANGLES = [
    ANY,
    within(-7, 7),
    binades(-10, 60),
    quarter_turns,
    within(-1000, 1000),
    hardest_angle,
    fullest_angle,
    known_angle,
]
SINES = [SMALL, NEAR_ONE, within(-1, 1), within(-1, 1)]
POWERS = [SMALL, within(-2, 2), within(-40, 40), within(-745, 710), within(-745, -705), within(705, 711)]
GAMMAS = [within(-3, 4), within(-30, 30), within(-185, 172), NEAR_ONE, binades(-52, 0, around=-30)]

FUNCTIONS: dict[str, tuple[Callable[..., Any], list[Draw]]] = {
    "rsqrt": (lambda x: 1 / mp.sqrt(x), LOGARITHMS),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), [ANY, within(-8, 8)]),
    "hypot": (mp.hypot, [ANY, within(-8, 8)]),
    "exp": (mp.exp, POWERS),
    "exp2": (lambda x: 2**x, [SMALL, within(-2, 2), within(-1075, 1024), within(-1075, -1020)]),
    "exp_m1": (mp.expm1, POWERS),
    "ln": (mp.ln, LOGARITHMS),
    "ln_1p": (mp.log1p, [ANY, SMALL, within(-1, 2), binades(-52, 0, around=-1)]),
    "log2": (lambda x: mp.log(x, 2), LOGARITHMS),
    "log10": (mp.log10, LOGARITHMS),
    "powf": (mp.power, LOGARITHMS),
    "sin": (mp.sin, ANGLES),
    "cos": (mp.cos, ANGLES),
    "tan": (mp.tan, ANGLES),
    "asin": (mp.asin, SINES),
    "acos": (mp.acos, SINES),
    "atan": (mp.atan, [ANY, NEAR_ONE, within(-4, 4)]),
    "atan2": (mp.atan2, [ANY, within(-4, 4)]),
    "sinh": (mp.sinh, POWERS),
    "cosh": (mp.cosh, POWERS),
    "tanh": (mp.tanh, [SMALL, within(-2, 2), within(-20, 20)]),
    "asinh": (mp.asinh, [ANY, binades(-30, 60), within(-2, 2)]),
    "acosh": (mp.acosh, [ANY, NEAR_ONE, binades(0, 60), within(1, 3)]),
    "atanh": (mp.atanh, SINES),
    "erf": (mp.erf, [binades(-1074, 3), SMALL, within(-1, 1), within(-6, 6)]),
    "erfc": (mp.erfc, [SMALL, within(-6, 6), within(0, 27.3)]),
    "gamma": (mp.gamma, [binades(-1024, 0), *GAMMAS]),
    "ln_gamma": (lambda x: mp.loggamma(x).real, [ANY, binades(-52, 0, around=2), *GAMMAS]),
}


def second_argument(name: str, x: float) -> float | None:
    if name == "powf":
        return seeded.choice([seeded.uniform(-4, 4), seeded.uniform(-745, 710) / math.log(abs(x))])
    return x * seeded.choice([within(-4, 4), binades(-60, 60)])() if name in ("hypot", "atan2") else None


def line(name: str, draw: Draw) -> str:
    """Draws until the result is real and finite."""
    while True:
        x = draw()
        try:
            y = second_argument(name, x)
            exact = FUNCTIONS[name][0](*(mp.mpf(argument) for argument in (x, y) if argument is not None))
        except (ValueError, ZeroDivisionError):
            continue
        if y != 0 and math.isfinite(y or 0) and mp.im(exact) == 0 and abs(exact) < sys.float_info.max:
            nearest = float(mp.re(exact))
            return f"{x!r} {y or 0!r} {nearest!r} {float((mp.re(exact) - nearest) / math.ulp(nearest)):.3f}"


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 180
    for name, (_, draws) in FUNCTIONS.items():
        print(name)
        for i in range(count):
            print(line(name, draws[i % len(draws)]))


if __name__ == "__main__":
    main()
