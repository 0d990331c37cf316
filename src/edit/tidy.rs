//! Conventional names, so that equal reproducers are equal as text.

use std::collections::{BTreeMap, BTreeSet};

use super::query;
use crate::ir::{Extent, Indirection, Part, Program, Scope, Stmt, StmtKind, Type, VarId, Variable};

const COUNTERS: &[&str] = &["i", "j", "k", "l"];
const ARRAYS: &[&str] = &["a", "b", "c", "d", "e"];
const SCALARS: &[&str] = &["s", "t", "x", "y", "z"];
const EXTENTS: &[&str] = &["n", "m"];
const POINTERS: &[&str] = &["p", "q"];
const RECORDS: &[&str] = &["r", "o"];
const MEMBERS: &[&str] = &["u", "v", "w"];
const TYPES: &[&str] = &["rec", "box"];
const PROCEDURES: &[&str] = &["f", "g"];

/// `program` with short names, given in the order of first use. Nothing else changes.
pub fn tidy(program: &Program) -> Program {
    let mut tidied = program.clone();
    let mut names = Names::default();
    let used = query::all_parts(program).into_iter().filter_map(Part::var);
    let mut seen = BTreeSet::new();
    for id in used.chain(program.vars.keys().copied()).filter(|id| seen.insert(*id)) {
        if let Some(var) = tidied.vars.get_mut(&id) {
            var.name = names.next(family(program, id, var));
        }
    }
    for record in tidied.records.values_mut() {
        record.name = names.next(TYPES);
        let mut members = Names::default();
        record.fields.iter_mut().for_each(|field| field.name = members.next(MEMBERS));
    }
    tidied.procedures.values_mut().for_each(|procedure| procedure.name = names.next(PROCEDURES));
    tidied
}

fn family(program: &Program, id: VarId, var: &Variable) -> &'static [&'static str] {
    let bounds = |stmt: &Stmt| {
        matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::Allocate { .. })
            && query::own_vars(stmt).contains(&id)
    };
    let sizes = |other: &Variable| matches!(&other.ty, Type::Array { dims, .. } if dims.iter().any(|dim| dim.extent == Extent::Variable(id)));
    match &var.ty {
        _ if var.scope == Scope::Counter => COUNTERS,
        ty if matches!(ty.base(), Type::Record(_)) => RECORDS,
        ty if ty.indirection() == Some(Indirection::Pointer) => POINTERS,
        ty if ty.rank() > 0 => ARRAYS,
        Type::Scalar(_)
            if program.vars.values().any(sizes) || program.statements().into_iter().any(bounds) =>
        {
            EXTENTS
        }
        _ => SCALARS,
    }
}

/// Counts the names given from each family.
#[derive(Default)]
struct Names(BTreeMap<&'static str, usize>);

impl Names {
    fn next(&mut self, family: &[&'static str]) -> String {
        let given = self.0.entry(family[0]).or_default();
        let (round, name) = (*given / family.len(), family[*given % family.len()]);
        *given += 1;
        if round == 0 { name.to_owned() } else { format!("{name}{}", round + 1) }
    }
}
