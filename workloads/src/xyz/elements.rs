//! The chemical elements.

use std::sync::LazyLock;

/// By atomic number. `X` is an atom of no element.
static SYMBOLS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    "X H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr \
     Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu \
     Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr \
     Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og"
        .split(' ')
        .collect()
});

/// That of the element with this symbol, in any letter case, or this atomic number; and otherwise `X`.
pub fn symbol(species: &str) -> &'static str {
    let by_number = species.parse().ok().and_then(|number: usize| SYMBOLS.get(number));
    by_number.or_else(|| SYMBOLS.iter().find(|symbol| symbol.eq_ignore_ascii_case(species))).unwrap_or(&"X")
}
