//! Questions about where things are in a program.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::ir::{
    Argument, Atomic, Block, DeviceMemory, Language, Loop, NodeId, Part, Path, ProcId, Program, RecordId,
    Scope, Step, Stmt, StmtKind, Type, VarId,
};

/// Something with a declared type: a variable or a record's member. A member goes by its name,
/// because positions shift when another is removed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Holder {
    Var(VarId),
    Field(RecordId, String),
}

impl Holder {
    /// Every variable that has a declaration of its own, and every member.
    pub(super) fn all(program: &Program) -> Vec<Self> {
        let is_mapper = |id: VarId| program.records.values().flat_map(|r| &r.mapper).any(|m| m.var == id);
        let vars = program.vars.iter().filter(|(id, var)| var.scope != Scope::Counter && !is_mapper(**id));
        let fields = program
            .records
            .iter()
            .flat_map(|(id, record)| record.fields.iter().map(|field| Self::Field(*id, field.name.clone())));
        vars.map(|(id, _)| Self::Var(*id)).chain(fields).collect()
    }

    /// The last variable or member that `path` names.
    pub(super) fn of(program: &Program, path: &Path) -> Option<Self> {
        match path.steps.iter().rposition(|step| matches!(step, Step::Member(_))) {
            None => Some(Self::Var(path.var)),
            Some(position) => {
                let (record, member) = member_at(program, path, position)?;
                Some(Self::Field(record, program.records.get(&record)?.fields.get(member)?.name.clone()))
            }
        }
    }

    /// How many steps of `path` lead to it, if the path goes through it.
    pub(super) fn depth_in(&self, program: &Program, path: &Path) -> Option<usize> {
        match self {
            Self::Var(var) => (path.var == *var).then_some(0),
            Self::Field(record, _) => {
                let wanted = Some((*record, self.position(program)?));
                (0..path.steps.len())
                    .find(|step| member_at(program, path, *step) == wanted)
                    .map(|step| step + 1)
            }
        }
    }

    /// Whether `path` stops exactly at it.
    pub(super) fn ends(&self, program: &Program, path: &Path) -> bool {
        self.depth_in(program, path) == Some(path.steps.len())
    }

    /// A member's position in its record.
    pub(super) fn position(&self, program: &Program) -> Option<usize> {
        let Self::Field(record, name) = self else { return None };
        program.records.get(record)?.fields.iter().position(|field| field.name == *name)
    }

    /// A path that stops at it.
    pub(super) fn path(&self, program: &Program) -> Option<Path> {
        match self {
            Self::Var(var) => Some((*var).into()),
            Self::Field(..) => {
                paths(program).into_iter().find_map(|path| Some(path.prefix(self.depth_in(program, path)?)))
            }
        }
    }

    pub(super) fn name<'p>(&'p self, program: &'p Program) -> &'p str {
        match self {
            Self::Var(var) => program.vars.get(var).map_or("", |var| &var.name),
            Self::Field(_, name) => name,
        }
    }

    pub(super) fn ty<'p>(&self, program: &'p Program) -> Option<&'p Type> {
        match self {
            Self::Var(var) => Some(&program.vars.get(var)?.ty),
            Self::Field(record, _) => Some(&program.records.get(record)?.fields[self.position(program)?].ty),
        }
    }

    pub(super) fn ty_mut<'p>(&self, program: &'p mut Program) -> Option<&'p mut Type> {
        let position = self.position(program);
        match self {
            Self::Var(var) => Some(&mut program.vars.get_mut(var)?.ty),
            Self::Field(record, _) => Some(&mut program.records.get_mut(record)?.fields[position?].ty),
        }
    }
}

/// The record and member that step `position` of `path` selects, if it selects one.
pub(super) fn member_at(program: &Program, path: &Path, position: usize) -> Option<(RecordId, usize)> {
    let Step::Member(member) = path.steps[position] else { return None };
    match program.designate(&path.prefix(position))?.ty {
        Type::Record(record) => Some((*record, member)),
        _ => None,
    }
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
    all_parts(program).into_iter().filter_map(as_path).collect()
}

pub(super) fn as_path(part: Part<'_>) -> Option<&Path> {
    match part {
        Part::Path(path) => Some(path),
        _ => None,
    }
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

pub(super) fn offloads(stmt: &Stmt) -> bool {
    stmt.directive().is_some_and(|directive| directive.offloads())
}

pub(super) fn stands_alone(stmt: &Stmt) -> bool {
    stmt.directive().is_some_and(|directive| directive.leaves.iter().any(|leaf| leaf.stands_alone()))
}

pub(super) fn observes(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Observe { .. } | StmtKind::ObservePresence { .. })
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

pub(super) fn counter_of(stmt: &Stmt) -> Option<VarId> {
    match &stmt.kind {
        StmtKind::Loop(inner) => Some(inner.counter),
        _ => None,
    }
}

/// The paths whose values or targets a statement sets itself.
pub(super) fn written(stmt: &Stmt) -> Vec<&Path> {
    match &stmt.kind {
        StmtKind::Assign { target, .. }
        | StmtKind::Accumulate { target, .. }
        | StmtKind::Fill { target, .. }
        | StmtKind::Where { target, .. }
        | StmtKind::Allocate { target, .. }
        | StmtKind::Point { pointer: target, .. }
        | StmtKind::Memory(DeviceMemory::CopyOut { host: target, .. }) => vec![target],
        StmtKind::Atomic { operation, .. } => match operation {
            Atomic::Read { v, .. } => vec![v],
            Atomic::Write { x, .. } | Atomic::Update { x, .. } | Atomic::CompareSwap { x, .. } => vec![x],
            Atomic::Capture { x, v, .. } | Atomic::Swap { x, v, .. } => vec![x, v],
        },
        StmtKind::Call { result, .. } => result.iter().collect(),
        _ => Vec::new(),
    }
}

/// The procedure that a statement calls.
pub(super) fn callee(stmt: &Stmt) -> Option<ProcId> {
    match stmt.kind {
        StmtKind::Call { procedure, .. } => Some(procedure),
        _ => None,
    }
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
