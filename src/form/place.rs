//! A statement with what surrounds it.

use crate::ir::{Directive, Flag, Leaf, LoopForm, Procedure, Program, Stmt, StmtKind};

/// A statement where it stands.
pub(crate) struct StatementPlace<'p> {
    pub program: &'p Program,
    pub stmt: &'p Stmt,
    /// The statements that enclose it, outermost first.
    pub around: &'p [&'p Stmt],
    /// Its procedure, unless it is in the program's body.
    pub procedure: Option<&'p Procedure>,
}

impl<'p> StatementPlace<'p> {
    /// Calls `visit` on each statement of `program`.
    pub(super) fn each(program: &'p Program, mut visit: impl FnMut(&StatementPlace<'_>)) {
        fn walk<'p>(
            (program, procedure): (&'p Program, Option<&'p Procedure>),
            block: &'p [Stmt],
            around: &mut Vec<&'p Stmt>,
            visit: &mut impl FnMut(&StatementPlace<'_>),
        ) {
            for stmt in block {
                visit(&StatementPlace { program, stmt, around, procedure });
                around.push(stmt);
                stmt.blocks().for_each(|inner| walk((program, procedure), inner, around, visit));
                around.pop();
            }
        }
        walk((program, None), &program.body, &mut Vec::new(), &mut visit);
        for procedure in program.procedures.values() {
            walk((program, Some(procedure)), &procedure.body, &mut Vec::new(), &mut visit);
        }
    }

    /// The statement's directive, unless that is written as a routine.
    pub(super) fn directive(&self) -> Option<&Directive> {
        self.stmt.directive().filter(|directive| !directive.as_routine)
    }

    /// The directives that enclose it, outermost first.
    pub(super) fn enclosing(&self) -> impl DoubleEndedIterator<Item = &Directive> {
        self.around.iter().filter_map(|outer| outer.directive())
    }

    /// Whether it is one of the loops that a directive controls.
    pub(super) fn is_controlled(&self) -> bool {
        let outwards = || self.around.iter().rev();
        let loops = outwards().take_while(|outer| matches!(outer.kind, StmtKind::Loop(_))).count();
        let directive = outwards().nth(loops).and_then(|outer| outer.directive());
        directive.is_some_and(|directive| directive.takes_loop() && loops < directive.loop_depth())
    }

    /// Whether an OpenMP directive of any kind may stand here. `teams` admits only a few (OpenMP 5.2, 10.2).
    pub(super) fn admits_any_directive(&self) -> bool {
        self.admits_tasks()
            && self.enclosing().next_back().is_none_or(|outer| outer.leaves.last() != Some(&Leaf::Teams))
    }

    /// Whether a team that starts here may have tasks. `simd` and `loop` admit few constructs (OpenMP 5.2, 10.3 and 17.1),
    /// a device routine may be called from those, and `do concurrent` must be pure.
    pub(super) fn admits_tasks(&self) -> bool {
        let is_choosy = |outer: &Directive| {
            outer.has(Leaf::Simd) || outer.has(Leaf::Loop) || outer.has_flag(Flag::OrderConcurrent)
        };
        let is_concurrent =
            |outer: &&Stmt| matches!(&outer.kind, StmtKind::Loop(own) if own.form == LoopForm::Concurrent);
        self.procedure.is_none_or(|procedure| procedure.device.is_none())
            && !self.enclosing().any(is_choosy)
            && !self.around.iter().any(is_concurrent)
    }
}
