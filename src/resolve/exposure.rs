//! Which variables a construct uses from outside, and the class that decides their default.

use std::collections::BTreeSet;

use crate::ir::{
    Category, Clause, Directive, Extent, Indirection, Language, ListKind, Model, Part, Program, Scalar,
    Setting, Slot, Stmt, StmtKind, Type, VarId, Variable,
};

/// The variables that a construct uses where no `private` clause or declaration in it hides them.
pub(crate) fn exposed(program: &Program, directive: &Directive, body: &[Stmt]) -> BTreeSet<VarId> {
    // The compute construct's own data clauses and sizes are evaluated on the host.
    let is_inside = |clause: &Clause| match clause {
        Clause::List { kind, .. } => {
            use ListKind::{Firstprivate, Lastprivate, Nontemporal, Shared};
            !directive.offloads() || matches!(kind, Firstprivate | Lastprivate | Shared | Nontemporal)
        }
        Clause::Setting(setting, _) => !directive.offloads() || *setting == Setting::NumThreads,
        _ => true,
    };
    let mut mentions = Mentions { program, vars: Vec::with_capacity(256) };
    mentions.in_construct(directive, body, is_inside);
    // Nearly all are repeats, so inserting is quicker than the sorting that `collect` does.
    let mut distinct = BTreeSet::new();
    distinct.extend(mentions.vars);
    distinct
}

/// The variables met so far and not hidden, with repeats.
struct Mentions<'p> {
    program: &'p Program,
    vars: Vec<VarId>,
}

impl Mentions<'_> {
    fn in_part(&mut self, part: Part<'_>) {
        part.walk(&mut |part| self.vars.extend(part.var()));
    }

    /// Forgets the mentions of `var` from position `start` on.
    fn hide(&mut self, var: VarId, start: usize) {
        self.vars.extract_if(start.., |other| *other == var).for_each(drop);
    }

    /// Adds what a construct's body uses, and those of its clauses that `counts` accepts.
    fn in_construct(&mut self, directive: &Directive, body: &[Stmt], counts: impl Fn(&Clause) -> bool) {
        let (program, start) = (self.program, self.vars.len());
        self.in_block(body);
        for item in directive.items(ListKind::Private) {
            // A private copy takes its allocation status and bounds from the original.
            if program.vars.get(&item.var).is_some_and(|var| needs_original(program, var)) {
                self.vars.push(item.var);
            } else {
                self.hide(item.var, start);
            }
        }
        let is_use = |clause: &&Clause| {
            !matches!(clause, Clause::List { kind: ListKind::Private, .. }) && counts(clause)
        };
        for clause in directive.clauses.iter().filter(is_use) {
            clause.slots(|part, _| self.in_part(part));
        }
    }

    fn in_block(&mut self, block: &[Stmt]) {
        for stmt in block {
            if let StmtKind::Construct { directive, body } = &stmt.kind {
                // Every clause counts: what a compute construct maps on the host is a use in the task around it.
                self.in_construct(directive, body, |_| true);
                continue;
            }
            let start = self.vars.len();
            stmt.slots(|slot| match slot {
                Slot::Part(part, _) => self.in_part(part),
                Slot::Block(inner) => self.in_block(inner),
            });
            for declared in stmt.bound() {
                self.hide(declared, start);
                if let Some(Type::Array { dims, .. }) = self.program.vars.get(&declared).map(|var| &var.ty) {
                    self.vars.extend(dims.iter().filter_map(|dim| match dim.extent {
                        Extent::Variable(extent) => Some(extent),
                        _ => None,
                    }));
                }
            }
        }
    }
}

fn needs_original(program: &Program, var: &Variable) -> bool {
    program.dialect.model() == Model::OpenMp
        && (var.ty.is_assumed_shape()
            || program.contains_type(&var.ty, &|ty| ty.indirection() == Some(Indirection::Allocatable)))
}

/// The `defaultmap` category of a variable. A Fortran character counts as an aggregate.
pub(crate) fn category(language: Language, var: &Variable) -> Category {
    match var.ty {
        Type::Reference { kind: Indirection::Allocatable, .. } => Category::Allocatable,
        Type::Reference { .. } => Category::Pointer,
        Type::Scalar(ty) if ty != Scalar::Char || language == Language::C => Category::Scalar,
        _ => Category::Aggregate,
    }
}
