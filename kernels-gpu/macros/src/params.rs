//! From the type of a kernel's parameter to the library type that says how it is passed.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{parse_quote, GenericArgument, PathArguments, Type};

/// The library's parameter types with a lifetime, which users may leave out. Other spellings, such
/// as aliases, write `'_`.
const BORROWING: &[&str] = &[
    "View",
    "ViewMut",
    "InPlace",
    "RawViewMut",
    "SparseView",
    "SparseLineMut",
    "CsrView",
    "CscView",
    "CsrRowMut",
    "CscColumnMut",
    "RaggedView",
    "RaggedLineMut",
    "RaggedRowMut",
    "RaggedColumnMut",
    "DynamicLineMut",
    "DynamicRowMut",
    "DynamicColumnMut",
    "RaggedPusher",
    "GrowableView",
    "Pusher",
    "AtomicView",
    "TeamPart",
    "TeamLine",
    "Scratch",
];

/// The type that implements `Param` for a parameter declared as `declared`.
pub fn passed_as(declared: &Type) -> TokenStream {
    let private = quote!(::warpweft_kernels::__private);
    match declared {
        Type::Group(group) => passed_as(&group.elem),
        Type::Reference(reference) => {
            let element = &reference.elem;
            match reference.mutability {
                Some(_) => quote_spanned!(declared.span()=> #private::OwnElement<#element>),
                None => quote_spanned!(declared.span()=> #private::Resident<#element>),
            }
        }
        Type::Ptr(pointer) => {
            let (element, mutable) = (&pointer.elem, pointer.mutability.is_some());
            quote_spanned!(declared.span()=> #private::Pointer<#element, #mutable>)
        }
        _ => {
            let mut named = declared.clone();
            name_lifetimes(&mut named);
            quote!(#named)
        }
    }
}

/// An associated type cannot leave a lifetime out. `'static` only names the type here: the kernel
/// is still called with a short borrow.
fn name_lifetimes(ty: &mut Type) {
    let last = match ty {
        Type::Group(group) => return name_lifetimes(&mut group.elem),
        Type::Path(path) => path.path.segments.last_mut(),
        _ => None,
    };
    if let Some(last) = last {
        if let PathArguments::AngleBracketed(list) = &mut last.arguments {
            for argument in &mut list.args {
                match argument {
                    GenericArgument::Lifetime(lifetime) => *lifetime = parse_quote!('static),
                    GenericArgument::Type(inner) => name_lifetimes(inner),
                    _ => {}
                }
            }
            let written = matches!(list.args.first(), Some(GenericArgument::Lifetime(_)));
            if !written && BORROWING.iter().any(|name| last.ident == name) {
                list.args.insert(0, parse_quote!('static));
            }
        }
    }
}
