//! Which variables a construct uses from outside, and the class that decides their default.

use std::collections::BTreeSet;

use crate::ir::{
    Category, Clause, Directive, Extent, Indirection, Language, ListKind, Model, Program, Scalar, Setting,
    Stmt, StmtKind, Type, VarId, Variable,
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
    in_construct(program, directive, body, is_inside)
}

/// The variables that a construct's body uses, and those of its clauses that `counts` accepts.
fn in_construct(
    program: &Program,
    directive: &Directive,
    body: &[Stmt],
    counts: impl Fn(&Clause) -> bool,
) -> BTreeSet<VarId> {
    let mut found = in_block(program, body);
    for item in directive.items(ListKind::Private) {
        // A private copy takes its allocation status and bounds from the original.
        if program.vars.get(&item.var).is_some_and(|var| needs_original(program, var)) {
            found.insert(item.var);
        } else {
            found.remove(&item.var);
        }
    }
    let is_use =
        |clause: &&Clause| !matches!(clause, Clause::List { kind: ListKind::Private, .. }) && counts(clause);
    for part in directive.clauses.iter().filter(is_use).flat_map(Clause::parts) {
        part.walk(&mut |part| found.extend(part.var()));
    }
    found
}

fn in_block(program: &Program, block: &[Stmt]) -> BTreeSet<VarId> {
    let mut found = BTreeSet::new();
    for stmt in block {
        if let StmtKind::Construct { directive, body } = &stmt.kind {
            // Every clause counts: what a compute construct maps on the host is a use in the task around it.
            found.extend(in_construct(program, directive, body, |_| true));
            continue;
        }
        let mut used: BTreeSet<VarId> = stmt.blocks().flat_map(|block| in_block(program, block)).collect();
        for part in stmt.parts() {
            part.walk(&mut |part| used.extend(part.var()));
        }
        for declared in stmt.bound() {
            used.remove(&declared);
            if let Some(Type::Array { dims, .. }) = program.vars.get(&declared).map(|var| &var.ty) {
                used.extend(dims.iter().filter_map(|dim| match dim.extent {
                    Extent::Variable(extent) => Some(extent),
                    _ => None,
                }));
            }
        }
        found.extend(used);
    }
    found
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
