//! The features that a program's tree shows.

mod declarations;
mod directives;
mod finder;
mod statements;

pub use finder::Use;
use finder::{Finder, Nesting};

use crate::ir::Program;

/// Every use that can be seen without executing `program`; one may be listed more than once.
pub fn uses(program: &Program) -> Vec<Use<'_>> {
    let mut finder = Finder {
        program,
        found: Vec::with_capacity(256),
        node: None,
        freed: Vec::new(),
        called_in_simd: Vec::new(),
    };
    finder.declarations();
    finder.block(&program.body, &Nesting::default());
    for on_device in [false, true] {
        for (id, procedure) in program.procedures.iter().filter(|(_, p)| p.device.is_some() == on_device) {
            let in_simd = on_device && finder.called_in_simd.contains(id);
            finder.block(
                &procedure.body,
                &Nesting { in_procedure: true, on_device, in_simd, ..Nesting::default() },
            );
        }
    }
    finder.found
}
