//! The traits that the oracle sees as it runs a program, where a written one's text leaves no doubt of them.

use std::collections::BTreeSet;

use crate::ir::{
    Block, Clause, Dialect, Directive, Indirection, Language, Leaf, ListKind, NodeId, Path, Program, Scope,
    Step, Stmt, StmtKind, Trait, Type, VarId,
};

#[derive(Default)]
pub(super) struct Implications {
    /// Each trait with the statement that shows it.
    pub shown: BTreeSet<(Trait, Option<NodeId>)>,
    /// What each statement maps although it is present. Nearly every region does that to some variable, so it matters to which.
    pub remapped: Vec<(Option<NodeId>, VarId)>,
}

pub(super) fn implications(program: &Program) -> Implications {
    let mut follower = DataFollower { program, found: Implications::default(), present: Vec::new() };
    for body in program.procedures.values().map(|procedure| &procedure.body).chain([&program.body]) {
        follower.present.clear();
        follower.block(body, false);
    }
    follower.found
}

/// The variables that internal procedures share with the main program.
pub(super) fn host_associated(program: &Program) -> BTreeSet<VarId> {
    let named = |bodies: &mut dyn Iterator<Item = &Stmt>| {
        let mut vars = BTreeSet::new();
        bodies.for_each(|stmt| stmt.walk_parts(&mut |part| vars.extend(part.var())));
        vars
    };
    let inside = named(&mut program.procedures.values().flat_map(|procedure| &procedure.body));
    let is_hosts = |var: &VarId| program.vars.get(var).is_some_and(|found| found.scope == Scope::Entry);
    // It is the host's own directives that such a variable goes wrong in.
    let listed = named(&mut program.body.iter().filter(|stmt| {
        let mut has_directive = false;
        stmt.walk(&mut |inner| has_directive |= inner.directive().is_some());
        has_directive
    }));
    (&inside & &listed).into_iter().filter(is_hosts).collect()
}

/// The variables of which an atomic construct stores to one part and reads another.
pub(super) fn cross_read(program: &Program) -> BTreeSet<VarId> {
    let mut vars = BTreeSet::new();
    for stmt in program.statements().into_iter().filter(|stmt| matches!(stmt.kind, StmtKind::Atomic { .. })) {
        let is_other_part =
            |read: &&Path| stmt.written().any(|written| written.var == read.var && written != *read);
        stmt.walk_parts(&mut |part| vars.extend(part.path().filter(is_other_part).map(|read| read.var)));
    }
    vars
}

struct DataFollower<'p> {
    program: &'p Program,
    found: Implications,
    /// What the procedure's own directives have put on the device.
    present: Vec<&'p Path>,
}

/// The items that a directive maps or unmaps.
fn data_items(directive: &Directive) -> impl Iterator<Item = &Path> {
    use ListKind::{Copy, Copyin, Copyout, Create, Delete, Present};
    let moves = |clause: &&Clause| matches!(clause, Clause::List { kind, .. } if kind.is_map() || [Copy, Copyin, Copyout, Create, Present, Delete].contains(kind));
    directive.clauses.iter().filter(moves).flat_map(Clause::items)
}

/// Whether two items start with the same variable and members.
fn is_same(a: &Path, b: &Path) -> bool {
    let is_member = |step: &&Step| matches!(step, Step::Member(_));
    a.var == b.var && a.steps.iter().filter(is_member).eq(b.steps.iter().filter(is_member))
}

impl<'p> DataFollower<'p> {
    fn block(&mut self, block: &'p Block, on_device: bool) {
        for stmt in block {
            let Some(directive) = stmt.directive() else {
                let calls = matches!(&stmt.kind, StmtKind::Call { procedure, .. } if self.program.procedures.contains_key(procedure));
                self.mark(stmt, Trait::DeviceCall, on_device && calls);
                stmt.blocks().for_each(|inner| self.block(inner, on_device));
                continue;
            };
            self.directive(stmt, directive);
            let items: Vec<_> = data_items(directive).collect();
            let leaves = directive.has(Leaf::TargetExitData) || directive.has(Leaf::AccExitData);
            if !leaves {
                self.present.extend(&items);
            }
            stmt.blocks().for_each(|inner| self.block(inner, on_device || directive.offloads()));
            if !directive.has(Leaf::TargetEnterData) && !directive.has(Leaf::AccEnterData) {
                for item in items {
                    let latest = self.present.iter().rposition(|present| is_same(present, item));
                    latest.map(|latest| self.present.remove(latest));
                }
            }
        }
    }

    fn mark(&mut self, stmt: &Stmt, shown: Trait, holds: bool) {
        self.found.shown.extend(holds.then_some((shown, Some(stmt.id))));
    }

    fn directive(&mut self, stmt: &'p Stmt, directive: &'p Directive) {
        let (program, listed) = (self.program, data_items(directive).collect::<Vec<_>>());
        let implicit = if directive.offloads() { self.implicit(stmt) } else { Vec::new() };
        let is_fortran = program.dialect.language() == Language::Fortran;
        let type_of = |item: &Path| program.designate(item).map(|found| found.ty);
        // A C pointer is only looked up, and only `kernels` maps a scalar.
        let is_mapped = |item: &&Path| match type_of(item) {
            Some(Type::Reference { .. }) => is_fortran,
            Some(Type::Scalar(_)) => directive.has(Leaf::AccKernels),
            other => other.is_some(),
        };
        let mapped: Vec<&Path> = implicit.iter().filter(is_mapped).chain(listed.iter().copied()).collect();
        let is_present = |item: &Path| self.present.iter().any(|present| is_same(present, item));
        let enters = !directive.has(Leaf::TargetExitData) && !directive.has(Leaf::AccExitData);

        let is_written_back = |clause: &&Clause| {
            matches!(clause, Clause::Reduction { .. } | Clause::List { kind: ListKind::Lastprivate, .. })
        };
        let mut written_back = directive.clauses.iter().filter(is_written_back).flat_map(Clause::items);
        let is_implied = directive.offloads()
            && written_back.any(|item| !is_present(item) && listed.iter().all(|other| other.var != item.var));
        let is_attached = |item: &&Path| {
            let follows = (2..=item.steps.len() + usize::from(is_fortran)).any(|at| {
                matches!(item.steps[at - 2], Step::Member(_))
                    && type_of(&item.prefix(at - 1)).is_some_and(|ty| ty.indirection().is_some())
            });
            let parent = Path::from(item.var);
            follows && (is_present(&parent) || mapped.iter().any(|other| is_same(other, &parent)))
        };
        let has_allocatable = |ty: &Type| matches!(ty.base(), Type::Record(id) if program.records[id].fields.iter().any(|field| field.ty.indirection() == Some(Indirection::Allocatable)));
        let is_descriptor = |ty: &Type| ty.indirection().is_some() || has_allocatable(ty);
        let mut private = [ListKind::Private, ListKind::Firstprivate, ListKind::Lastprivate]
            .into_iter()
            .flat_map(|kind| directive.items(kind));
        let is_scalar_reference =
            |ty: &Type| ty.indirection().is_some() && ty.rank() == 0 && ty.element().scalar().is_some();
        let remapped: Vec<_> = mapped
            .iter()
            .filter(|item| enters && is_present(item))
            .map(|item| (Some(stmt.id), item.var))
            .collect();
        for (shown, holds) in [
            (Trait::ImplicitData, !implicit.is_empty()),
            (Trait::ImpliedMap, is_implied),
            (Trait::Attachment, enters && listed.iter().any(is_attached)),
            (
                Trait::DeepMap,
                program.dialect == Dialect::OmpF
                    && mapped.iter().filter_map(|item| type_of(item)).any(has_allocatable),
            ),
            (
                Trait::PrivateDescriptor,
                is_fortran && private.any(|item| type_of(item).is_some_and(is_descriptor)),
            ),
            (
                Trait::ImplicitAggregate,
                program.dialect == Dialect::AccF
                    && implicit.iter().filter_map(type_of).any(is_scalar_reference),
            ),
        ] {
            self.mark(stmt, shown, holds);
        }
        self.found.remapped.extend(remapped);
    }

    /// The variables that a compute region uses and does not list.
    fn implicit(&self, region: &Stmt) -> Vec<Path> {
        let mut used: BTreeSet<VarId> = BTreeSet::new();
        region.blocks().flatten().for_each(|inner| inner.walk_parts(&mut |part| used.extend(part.var())));
        region.listed().for_each(|var| _ = used.remove(&var));
        let is_data = |var: &VarId| {
            self.program
                .vars
                .get(var)
                .is_some_and(|found| !matches!(found.scope, Scope::Counter | Scope::Inner))
        };
        used.into_iter().filter(is_data).map(Path::from).collect()
    }
}
