//! Questions about where things are in a program.

use std::collections::BTreeSet;

use crate::ir::{
    Argument, Block, Clause, Language, Loop, NodeId, Part, Path, ProcId, Program, RecordId, Scope, Step,
    Stmt, StmtKind, Type, VarId,
};

/// The record and member that step `position` of `path` selects, if it selects one.
pub(super) fn member_at(program: &Program, path: &Path, position: usize) -> Option<(RecordId, usize)> {
    let Step::Member(member) = path.steps[position] else { return None };
    let Type::Record(record) = program.designate(&path.prefix(position))?.ty else { return None };
    Some((*record, member))
}

pub(super) fn is_fortran(program: &Program) -> bool {
    program.dialect.language() == Language::Fortran
}

/// Every part of every statement and mapper, at every depth.
pub(super) fn all_parts(program: &Program) -> Vec<Part<'_>> {
    let mappers = program.records.values().flat_map(|record| &record.mapper);
    let own = program.statements().into_iter().flat_map(Stmt::parts);
    below(own.chain(mappers.flat_map(|mapper| &mapper.clauses).flat_map(|clause| clause.parts())))
}

/// `parts` and everything below them.
pub(super) fn below<'p>(parts: impl IntoIterator<Item = Part<'p>>) -> Vec<Part<'p>> {
    let mut all = Vec::new();
    parts.into_iter().for_each(|part| part.walk(&mut |inner| all.push(inner)));
    all
}

/// Every path in the program.
pub(super) fn paths(program: &Program) -> Vec<&Path> {
    all_parts(program).into_iter().filter_map(Part::path).collect()
}

/// `block`'s statements at every depth.
pub(super) fn nested(block: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    block.iter().for_each(|stmt| stmt.walk(&mut |inner| all.push(inner)));
    all
}

/// The variables that a statement's own parts name.
pub(super) fn own_vars(stmt: &Stmt) -> BTreeSet<VarId> {
    below(stmt.parts()).into_iter().filter_map(Part::var).collect()
}

/// The variables named in `block`, at every depth.
pub(super) fn vars_in(block: &[Stmt]) -> BTreeSet<VarId> {
    nested(block).into_iter().flat_map(own_vars).collect()
}

pub(super) fn find(program: &Program, node: NodeId) -> Option<&Stmt> {
    program.statements().into_iter().find(|stmt| stmt.id == node)
}

/// The program's body and those of its procedures, each with the scope of its locals.
pub(super) fn bodies(program: &Program) -> impl Iterator<Item = (Scope, &Block)> {
    let procedures = program.procedures.iter().map(|(id, procedure)| (Scope::Local(*id), &procedure.body));
    [(Scope::Entry, &program.body)].into_iter().chain(procedures)
}

/// Every block, outer ones first.
pub(super) fn all_blocks(program: &Program) -> Vec<&Block> {
    bodies(program)
        .map(|(_, body)| body)
        .chain(program.statements().into_iter().flat_map(Stmt::blocks))
        .collect()
}

/// The scope of locals where `node` is, and the statements around it, innermost first.
pub(super) fn surroundings(program: &Program, node: NodeId) -> Option<(Scope, Vec<&Stmt>)> {
    fn search(block: &Block, node: NodeId) -> Option<Vec<&Stmt>> {
        block.iter().find_map(|stmt| {
            if stmt.id == node {
                return Some(Vec::new());
            }
            let mut around = stmt.blocks().find_map(|inner| search(inner, node))?;
            around.push(stmt);
            Some(around)
        })
    }
    bodies(program).find_map(|(scope, body)| Some((scope, search(body, node)?)))
}

/// The clauses of a statement's directive, if it has one.
pub(super) fn clauses(stmt: &Stmt) -> &[Clause] {
    stmt.directive().map_or(&[], |directive| &directive.clauses)
}

pub(super) fn offloads(stmt: &Stmt) -> bool {
    stmt.directive().is_some_and(|directive| directive.offloads())
}

pub(super) fn stands_alone(stmt: &Stmt) -> bool {
    stmt.directive().is_some_and(|directive| directive.leaves.iter().any(|leaf| leaf.stands_alone()))
}

pub(super) fn observes(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Observe { .. } | StmtKind::ObservePresence { .. } | StmtKind::ObserveQueue)
}

/// Whether a statement manages storage or the device, and so tends to have a partner.
pub(super) fn manages_storage(stmt: &Stmt) -> bool {
    use StmtKind::{Allocate, Deallocate, Memory, Point};
    stands_alone(stmt) || matches!(stmt.kind, Allocate { .. } | Deallocate { .. } | Point { .. } | Memory(_))
}

/// The loops that nest perfectly, starting with the only statement of `block`.
pub(super) fn nest(mut block: &[Stmt]) -> Vec<&Loop> {
    let mut loops = Vec::new();
    while let [Stmt { kind: StmtKind::Loop(inner), .. }] = block {
        loops.push(inner);
        block = &inner.body;
    }
    loops
}

/// The counters of the loops in `block`, at every depth.
pub(super) fn counters(block: &[Stmt]) -> BTreeSet<VarId> {
    nested(block).into_iter().filter_map(counter_of).collect()
}

/// Those of them that are not of the outermost `depth` loops, which a directive controls.
pub(super) fn inner_counters(block: &[Stmt], depth: usize) -> Vec<Path> {
    let own: Vec<_> = nest(block).iter().take(depth).map(|outer| outer.counter).collect();
    counters(block).into_iter().filter(|counter| !own.contains(counter)).map(Path::from).collect()
}

/// Every variable that is a loop counter.
pub(super) fn counter_vars(program: &Program) -> Vec<VarId> {
    program.vars.iter().filter(|(_, var)| var.scope == Scope::Counter).map(|(id, _)| *id).collect()
}

pub(super) fn counter_of(stmt: &Stmt) -> Option<VarId> {
    if let StmtKind::Loop(inner) = &stmt.kind { Some(inner.counter) } else { None }
}

/// The procedure that a statement calls.
pub(super) fn callee(stmt: &Stmt) -> Option<ProcId> {
    if let StmtKind::Call { procedure, .. } = stmt.kind { Some(procedure) } else { None }
}

/// Each dummy with what a call passes for it, and each `associate` name with its selector.
pub(super) fn bindings(program: &Program, stmt: &Stmt) -> Vec<(VarId, Argument)> {
    match &stmt.kind {
        StmtKind::Call { procedure, arguments, .. } => {
            let dummies = program.procedures.get(procedure).into_iter().flat_map(|callee| &callee.dummies);
            dummies.copied().zip(arguments.iter().cloned()).collect()
        }
        StmtKind::Associate { name, selector, .. } => vec![(*name, Argument::Place(selector.clone()))],
        _ => Vec::new(),
    }
}

/// Everything that is passed for a dummy, or selected for an `associate` name.
pub(super) fn actuals(program: &Program, var: VarId) -> Vec<Argument> {
    let all = program.statements().into_iter().flat_map(|stmt| bindings(program, stmt));
    all.filter(|(bound, _)| *bound == var).map(|(_, actual)| actual).collect()
}

/// `wanted`, or that name with a number if it is taken.
pub(super) fn free_name(program: &Program, wanted: &str) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    let mut names = [wanted.to_owned()].into_iter().chain(numbered);
    let vars = program.vars.values().map(|var| &var.name);
    let records = program.records.values().map(|record| &record.name);
    let taken: Vec<_> =
        vars.chain(records).chain(program.procedures.values().map(|callee| &callee.name)).collect();
    names.find(|name| !taken.contains(&name)).expect("numbers do not run out")
}
