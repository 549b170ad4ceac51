//! What stands between the attribute's parentheses.

use crate::expand::Kind;
use proc_macro2::TokenStream;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{parenthesized, AngleBracketedGenericArguments, GenericArgument, LitInt, Token, Type};

#[derive(Default)]
pub struct Options {
    pub reduce: Option<Type>,
    pub instances: Vec<Instance>,
    pub rolled: bool,
    pub threads: Option<u32>,
    /// None, one for all instances, or one for each.
    pub min_blocks: Vec<u32>,
    pub arch: Option<u32>,
}

/// The generic arguments of one compiled copy: `f32`, or `<f32, 2>`.
pub struct Instance(pub Vec<GenericArgument>);

impl Parse for Instance {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(Token![<]) {
            let list: AngleBracketedGenericArguments = input.parse()?;
            Ok(Self(list.args.into_iter().collect()))
        } else {
            Ok(Self(vec![input.parse()?]))
        }
    }
}

impl Options {
    pub fn parse(kind: Kind, tokens: TokenStream) -> syn::Result<Self> {
        let mut options = Self::default();
        let raw = kind == Kind::Raw;
        let parser = syn::meta::parser(|meta| {
            let number = || meta.value()?.parse::<LitInt>()?.base10_parse::<u32>();
            if meta.path.is_ident("instances") {
                let list;
                parenthesized!(list in meta.input);
                options.instances.extend(Punctuated::<Instance, Token![,]>::parse_terminated(&list)?);
            } else if !raw && meta.path.is_ident("reduce") {
                options.reduce = Some(meta.value()?.parse()?);
            } else if kind == Kind::Loop && meta.path.is_ident("unroll") {
                options.rolled = !meta.value()?.parse::<syn::LitBool>()?.value;
            } else if raw && meta.path.is_ident("threads") {
                options.threads = Some(number()?);
            } else if raw && meta.path.is_ident("min_blocks") {
                let value = meta.value()?;
                if value.peek(LitInt) {
                    options.min_blocks = vec![value.parse::<LitInt>()?.base10_parse()?];
                } else {
                    let list;
                    syn::bracketed!(list in value);
                    let numbers = Punctuated::<LitInt, Token![,]>::parse_terminated(&list)?;
                    options.min_blocks =
                        numbers.iter().map(LitInt::base10_parse).collect::<syn::Result<_>>()?;
                }
            } else if raw && meta.path.is_ident("sm") {
                options.arch = Some(number()?);
                if !matches!(options.arch, Some(80 | 90)) {
                    return Err(meta.error("`sm` is 80 or 90; leave it out to run on every card"));
                }
            } else if raw {
                return Err(meta.error("expected `instances`, `threads`, `min_blocks` or `sm`"));
            } else {
                return Err(meta.error("expected `reduce`, `instances` or, for `for_all`, `unroll`"));
            }
            Ok(())
        });
        parser.parse2(tokens.clone())?;
        if options.min_blocks.len() > 1 && options.min_blocks.len() != options.instances.len() {
            return Err(syn::Error::new_spanned(tokens, "`min_blocks` lists one number for each instance"));
        }
        if !options.min_blocks.is_empty() && options.threads.is_none() {
            return Err(syn::Error::new_spanned(tokens, "`min_blocks` needs `threads`"));
        }
        Ok(options)
    }
}
