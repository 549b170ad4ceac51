//! One instance's GPU entry point, and the PTX that the build script made of it.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote, ToTokens};
use std::path::Path;
use syn::{GenericArgument, ItemFn};

/// What `warpweft-build` reads from the end of an entry point's name.
pub struct Launch {
    pub threads: Option<u32>,
    pub min_blocks: u32,
    pub arch: Option<u32>,
}

pub fn instance(
    function: &ItemFn,
    kernel: &syn::Ident,
    arguments: &[GenericArgument],
    launch: &Launch,
) -> TokenStream {
    let name = name(function, arguments, launch);
    let symbol = format_ident!("{}", name);
    let threads = launch.threads.unwrap_or(1024);
    let arch = launch.arch.unwrap_or(75);
    let ptx = ptx(&name);
    quote! {
        unsafe impl ::warpweft_kernels::Compiled for #kernel<#(#arguments),*> {
            fn image() -> &'static ::warpweft_kernels::__private::Image {
                static IMAGE: ::warpweft_kernels::__private::Image = ::warpweft_kernels::__private::Image {
                    entry: #name,
                    ptx: #ptx,
                    max_threads: #threads,
                    min_arch: #arch,
                };
                &IMAGE
            }
        }
        #[allow(unknown_lints, unexpected_cfgs)]
        const _: () = {
            #[cfg(warpweft_entries)]
            ::warpweft_kernels::__entry_point!(#symbol, #kernel<#(#arguments),*>);
        };
    }
}

/// The PTX and its compiler's name, if this build has made any.
fn ptx(entry: &str) -> TokenStream {
    let file = std::env::var("WARPWEFT_PTX_DIR")
        .map(|folder| format!("{folder}/{entry}.ptx"))
        .ok()
        .filter(|file| Path::new(file).exists());
    match file {
        Some(file) => quote! {
            ::core::option::Option::Some((
                ::core::include_str!(#file),
                ::core::env!("WARPWEFT_PTX_COMPILER"),
            ))
        },
        None => quote!(::core::option::Option::None),
    }
}

/// The hash keeps apart functions of one name in different modules.
fn name(function: &ItemFn, arguments: &[GenericArgument], launch: &Launch) -> String {
    let mut readable = String::new();
    let ident = &function.sig.ident;
    spell(quote!(#ident #(#arguments)*), &mut |word| {
        let word: String = word.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
        if !word.is_empty() {
            readable += &word;
            readable.push('_');
        }
    });
    let mut hash: u32 = 0x811c_9dc5;
    let mut source = function.sig.to_token_stream();
    function.block.to_tokens(&mut source);
    spell(source, &mut |word| {
        for byte in word.bytes() {
            hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    });
    if readable.is_empty() {
        readable += "kernel_";
    }
    let mut name = format!("{readable}{hash:08x}");
    if let Some(threads) = launch.threads {
        name += &format!("_lb{threads}x{}", launch.min_blocks);
    }
    if let Some(arch) = launch.arch {
        name += &format!("_sm{arch}");
    }
    name
}

/// Visits the tokens that every version of rustc spells alike: the host's compiler and the GPU's
/// must arrive at one name. Strings are left out, since doc comments become them in several ways.
fn spell(tokens: TokenStream, visit: &mut dyn FnMut(&str)) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => spell(group.stream(), visit),
            other => {
                let text = other.to_string();
                if !text.contains('"') {
                    visit(&text);
                }
            }
        }
    }
}
