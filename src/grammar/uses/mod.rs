//! The features that a program's tree shows.

mod declarations;
mod directives;
mod statements;

use crate::ir::{Meaning, NodeId, Path, Program, Trait, VarId};

/// One use of a feature. A variable's type and storage have no `node`, a construct has no `var`,
/// and a clause has both, once per item; joining them relates the four on one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use<'p> {
    /// What is used.
    pub meaning: Meaning,
    /// The feature's name, if it is a hint.
    pub hint: Option<&'p str>,
    /// The statement that uses it.
    pub node: Option<NodeId>,
    /// The variable that it concerns.
    pub var: Option<VarId>,
}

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

struct Finder<'p> {
    program: &'p Program,
    found: Vec<Use<'p>>,
    /// The statement being looked at.
    node: Option<NodeId>,
    /// What the statements so far deallocate.
    freed: Vec<&'p Path>,
    /// The procedures called inside `simd` so far; a routine comes after those that call it.
    called_in_simd: Vec<crate::ir::ProcId>,
}

/// What surrounds a statement.
#[derive(Clone, Default)]
struct Nesting {
    in_procedure: bool,
    on_device: bool,
    in_loop_directive: bool,
    in_simd: bool,
    /// The variables that enclosing directives reduce.
    reduced: Vec<VarId>,
}

impl<'p> Finder<'p> {
    fn add(&mut self, meaning: Meaning, var: Option<VarId>) {
        self.found.push(Use { meaning, hint: None, node: self.node, var });
    }

    fn add_hint(&mut self, name: &'p str) {
        self.found.push(Use { meaning: Meaning::Hint, hint: Some(name), node: self.node, var: None });
    }

    fn mark(&mut self, shown: Trait, var: Option<VarId>) {
        self.add(Meaning::Trait(shown), var);
    }

    /// Marks the traits whose conditions hold.
    fn mark_where<const N: usize>(&mut self, var: Option<VarId>, traits: [(Trait, bool); N]) {
        for (shown, holds) in traits {
            if holds {
                self.mark(shown, var);
            }
        }
    }
}
