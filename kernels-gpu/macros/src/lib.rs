//! The attributes that define warpweft kernels. Use them through `warpweft-kernels`, which
//! documents them.

mod compiled;
mod entry;
mod expand;
mod options;
mod params;

use expand::Kind;
use proc_macro::TokenStream;

/// Defines a parallel loop.
#[proc_macro_attribute]
pub fn for_all(options: TokenStream, function: TokenStream) -> TokenStream {
    expand(Kind::Loop, options, function)
}

/// Defines a parallel loop whose every iteration is run by a team.
#[proc_macro_attribute]
pub fn for_teams(options: TokenStream, function: TokenStream) -> TokenStream {
    expand(Kind::Teams, options, function)
}

/// Defines a function that runs once on the device.
#[proc_macro_attribute]
pub fn run_once(options: TokenStream, function: TokenStream) -> TokenStream {
    expand(Kind::Once, options, function)
}

/// Defines a kernel that handles blocks and warps itself.
#[proc_macro_attribute]
pub fn raw_kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    expand(Kind::Raw, options, function)
}

fn expand(kind: Kind, options: TokenStream, function: TokenStream) -> TokenStream {
    expand::kernel(kind, options.into(), function.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
