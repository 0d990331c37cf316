//! Questions about the tree that several forms ask.

use crate::ir::{
    Clause, Directive, Expr, Language, ListKind, Part, Path, Placement, ProcId, Program, Slot, SlotRole,
    Stmt, StmtKind, VarId,
};

/// The statements of `block` at every depth.
pub(super) fn nested(block: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    block.iter().for_each(|stmt| stmt.walk(&mut |inner| all.push(inner)));
    all
}

/// Whether `stmt` calls the procedure `id`.
pub(super) fn calls(stmt: &Stmt, id: ProcId) -> bool {
    matches!(stmt.kind, StmtKind::Call { procedure, .. } if procedure == id)
}

/// Whether a procedure exists and only its own file calls it, so that no prototype has to match its form.
pub(super) fn stays_in_its_file(program: &Program, id: ProcId) -> bool {
    let Some(own) = program.procedures.get(&id) else { return false };
    let bodies =
        program.procedures.values().map(|other| (other.file, &other.body)).chain([(0, &program.body)]);
    let mut foreign = bodies.filter(|(file, _)| *file != own.file).flat_map(|(_, body)| nested(body));
    !foreign.any(|stmt| calls(stmt, id))
}

/// Whether a procedure is in the Fortran module, to which its form may then add.
pub(super) fn is_in_module(program: &Program, id: ProcId) -> bool {
    program.procedures[&id].placement == Placement::Module
}

/// Whether every caller sees a procedure's definition, so that no interface or prototype has to repeat its directives.
pub(super) fn is_declared_once(program: &Program, id: ProcId) -> bool {
    match program.dialect.language() {
        Language::Fortran => is_in_module(program, id),
        Language::C => stays_in_its_file(program, id),
    }
}

/// Whether `stmt` has an opaque value, which reads a volatile local of the printer's own.
pub(super) fn has_opaque_value(stmt: &Stmt) -> bool {
    let mut is_found = false;
    stmt.walk_parts(&mut |part| is_found |= matches!(part, Part::Expr(Expr::Opaque(_))));
    is_found
}

/// Whether `block` has a construct or a call, which may hold one.
pub(super) fn may_run_constructs(block: &[Stmt]) -> bool {
    nested(block).iter().any(|stmt| matches!(stmt.kind, StmtKind::Construct { .. } | StmtKind::Call { .. }))
}

/// The paths of which more than the value matters: those that are listed, aliased, atomic or given to a routine.
pub(super) fn addressed_paths(program: &Program) -> Vec<&Path> {
    let mappers = program.records.values().flat_map(|record| &record.mapper);
    let mut paths: Vec<_> = mappers.flat_map(|mapper| &mapper.clauses).flat_map(Clause::items).collect();
    for stmt in program.statements() {
        let takes_addresses = matches!(
            stmt.kind,
            StmtKind::Atomic { .. } | StmtKind::Memory(_) | StmtKind::ObservePresence { .. }
        );
        stmt.slots(|slot| match slot {
            Slot::Part(Part::Path(path), role)
                if takes_addresses || matches!(role, SlotRole::Listed | SlotRole::Aliased) =>
            {
                paths.push(path)
            }
            _ => {}
        });
    }
    paths
}

/// The clauses that list `var` or a part of it, with their directives.
pub(super) fn clauses_listing(program: &Program, var: VarId) -> impl Iterator<Item = (&Directive, &Clause)> {
    let directives = program.statements().into_iter().filter_map(Stmt::directive);
    let all =
        directives.flat_map(|directive| directive.clauses.iter().map(move |clause| (directive, clause)));
    all.filter(move |(_, clause)| clause.items().iter().any(|item| item.var == var))
}

/// Whether some clause is about where `var` is. Such clauses have rules of their own for references.
pub(super) fn has_device_address(program: &Program, var: VarId) -> bool {
    use ListKind::{HasDeviceAddr, IsDevicePtr, Nontemporal, UseDeviceAddr, UseDevicePtr};
    clauses_listing(program, var).any(|(_, clause)| {
        matches!(
            clause,
            Clause::List {
                kind: HasDeviceAddr | IsDevicePtr | UseDeviceAddr | UseDevicePtr | Nontemporal,
                ..
            }
        )
    })
}
