//! Variables and members, as the places of edits.

use serde::{Deserialize, Serialize};

use super::query::{member_at, paths};
use crate::ir::{Path, Program, RecordId, Scope, Step, Type, VarId};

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
