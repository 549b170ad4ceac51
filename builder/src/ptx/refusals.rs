//! What compiles to valid PTX, and would then fail on a GPU or give another result than on the CPU.

use super::hints::{RAW_ONLY, SAFE_KERNEL};
use super::parse::{Item, Kind, words};
use crate::error::{Error, Result};
use rustc_demangle::demangle;
use std::collections::HashSet;

/// Functions that the driver supplies.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// Follows the name of a kernel or function that has an operation of `core::sync::atomic`.
pub(crate) const CORE_ATOMICS: &str = "uses `core`'s atomics. On a GPU each kernel has its own copy of a static, \
    and each lane its own of a local variable: keep the value in an array or a `Scalar`, and take an `AtomicView`";

/// `items` are all that `entry` reaches, and itself.
pub fn check(entry: &Item, items: &[&Item]) -> Result<()> {
    let functions: Vec<_> = items.iter().copied().filter(|item| item.kind == Kind::Function).collect();
    // Nothing is linked to a kernel later.
    let is_undefined = |item: &&&Item| {
        item.kind == Kind::Prototype
            && !SYSTEM_CALLS.contains(&item.name.as_str())
            && functions.iter().all(|function| function.name != item.name)
    };
    let is_safe = entry.text.contains(SAFE_KERNEL);
    let has_instruction = |test: fn(&str) -> bool| items.iter().any(|item| words(&item.text).any(test));
    let problem = if let Some(missing) = items.iter().find(is_undefined) {
        format!("calls `{:#}`, which does not exist on the GPU", demangle(&missing.name))
    } else if let Some(function) = Calls::of(items, &functions).recursion(entry) {
        format!(
            "reaches `{:#}`, which can call itself. A GPU thread's stack is about 1 KiB, and the process loses \
             the GPU if it overflows: write a loop, with a local array for a stack if it needs one",
            demangle(&function.name)
        )
    } else if is_safe && has_instruction(|word| word == RAW_ONLY) {
        "asks `raw` for a thread's position or for shared memory, which only a `raw_kernel` has".into()
    } else if is_safe && has_instruction(|word| word.contains(".sys.")) {
        CORE_ATOMICS.into()
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("kernel `{}` {problem}", entry.name)))
}

struct Calls<'a> {
    functions: &'a [&'a Item],
    /// Those that a call through a pointer may reach.
    pointed_at: Vec<&'a Item>,
}

impl<'a> Calls<'a> {
    fn of(items: &[&'a Item], functions: &'a [&'a Item]) -> Self {
        let statements = items.iter().flat_map(|item| match item.kind {
            Kind::Variable => vec![item.text.as_str()],
            _ => item.text.split(';').filter(|statement| statement.trim_start().starts_with("mov")).collect(),
        });
        let named: HashSet<_> = statements.flat_map(words).collect();
        // A panic's message points at `fmt` methods, and a GPU never runs them.
        let is_target = |item: &&Item| named.contains(item.name.as_str()) && !item.name.contains("3fmt");
        Self { functions, pointed_at: functions.iter().copied().filter(is_target).collect() }
    }

    fn callees(&self, caller: &Item) -> Vec<&'a Item> {
        let body = caller.text.split_once('{').unwrap_or_default().1;
        let is_call = |statement: &&str| words(statement).any(|word| word.split('.').next() == Some("call"));
        let named: HashSet<_> = body.split(';').filter(is_call).flat_map(words).collect();
        let direct = self.functions.iter().filter(|function| named.contains(function.name.as_str()));
        let through_pointers = self.pointed_at.iter().filter(|_| body.contains(".callprototype"));
        // Slicing a `str` wrongly panics with a part of it, which it cannot slice wrongly again.
        direct
            .chain(through_pointers)
            .copied()
            .filter(|item| !item.name.contains("slice_error_fail"))
            .collect()
    }

    fn recursion(&self, entry: &'a Item) -> Option<&'a Item> {
        self.search(entry, &mut Vec::new(), &mut HashSet::new())
    }

    fn search(
        &self,
        caller: &'a Item,
        path: &mut Vec<&'a str>,
        seen: &mut HashSet<&'a str>,
    ) -> Option<&'a Item> {
        if !seen.insert(&caller.name) {
            return path.contains(&caller.name.as_str()).then_some(caller);
        }
        path.push(&caller.name);
        let found = self.callees(caller).into_iter().find_map(|callee| self.search(callee, path, seen));
        path.pop();
        found
    }
}
