//! Removes the declarations that nothing needs.
//!
//! A repair sweeps only what its change left unused. Something unused from the start may be what triggers a bug
//! (a member that is privatised and never touched), so it goes by an edit of its own.

use std::collections::BTreeSet;

use super::{query, walk};
use crate::ir::{
    Clause, Expr, Extent, Part, ProcId, Program, RecordId, Scope, SizeId, StmtKind, Type, VarId,
};

/// What a program's statements need, directly or through declarations.
#[derive(Default)]
pub(super) struct Uses {
    vars: BTreeSet<VarId>,
    records: BTreeSet<RecordId>,
    procedures: BTreeSet<ProcId>,
    sizes: BTreeSet<SizeId>,
}

impl Uses {
    pub(super) fn of(program: &Program) -> Self {
        let mut uses = Self::default();
        for stmt in program.statements() {
            uses.procedures.extend(query::callee(stmt));
            if !matches!(stmt.kind, StmtKind::Scope { .. }) {
                stmt.parts().into_iter().for_each(|part| uses.add_part(part));
            }
        }
        for procedure in program.procedures.values() {
            uses.vars.extend(procedure.dummies.iter().chain(&procedure.result));
        }
        let mut stand_ins = BTreeSet::new();
        for record in program.records.values() {
            record.fields.iter().for_each(|field| uses.add_type(&field.ty));
            if let Some(mapper) = &record.mapper {
                stand_ins.insert(mapper.var);
                mapper.clauses.iter().flat_map(Clause::parts).for_each(|part| uses.add_part(part));
            }
        }
        uses.vars.extend(&stand_ins);
        program
            .vars
            .iter()
            .filter(|(id, _)| !stand_ins.contains(id))
            .for_each(|(_, var)| uses.add_type(&var.ty));
        uses
    }

    fn add_part(&mut self, part: Part<'_>) {
        part.walk(&mut |inner| match inner {
            Part::Expr(Expr::Size(size)) => self.sizes.extend([size]),
            Part::Expr(Expr::RecordLiteral(record, _)) => self.records.extend([record]),
            other => self.vars.extend(other.var()),
        });
    }

    fn add_type(&mut self, ty: &Type) {
        match ty {
            Type::Scalar(_) => {}
            Type::Record(record) => self.records.extend([record]),
            Type::Reference { target, .. } => self.add_type(target),
            Type::Array { element, dims } => {
                self.add_type(element);
                for dim in dims {
                    match dim.extent {
                        Extent::Size(size) => self.sizes.extend([size]),
                        Extent::Variable(var) => self.vars.extend([var]),
                        Extent::Assumed => {}
                    }
                }
            }
        }
    }
}

/// Removes every declaration that nothing needs, whether or not an edit made it so.
pub(super) fn sweep_all(program: &mut Program) {
    let nothing = Program::new(program.dialect, program.entry);
    sweep(program, &nothing, &Uses::default());
}

/// Removes what `program` no longer needs, unless it was idle in `before` too, whose uses are `then`.
pub(super) fn sweep(program: &mut Program, before: &Program, then: &Uses) {
    let now = Uses::of(program);
    program.procedures.retain(|id, _| {
        now.procedures.contains(id) || (before.procedures.contains_key(id) && !then.procedures.contains(id))
    });
    let procedures = &program.procedures;
    program.vars.retain(|id, var| {
        let idle_before = before.vars.contains_key(id) && !then.vars.contains(id);
        match var.scope {
            Scope::Local(owner) | Scope::Dummy(owner, _) if !procedures.contains_key(&owner) => false,
            Scope::Inner | Scope::Counter => now.vars.contains(id),
            _ => now.vars.contains(id) || idle_before,
        }
    });
    program.records.retain(|id, _| {
        now.records.contains(id) || (before.records.contains_key(id) && !then.records.contains(id))
    });
    program.sizes.retain(|id, _| now.sizes.contains(id));
    let declared: BTreeSet<_> = program.vars.keys().copied().collect();
    walk::each_stmt(program, |stmt| {
        if let StmtKind::Scope { locals, .. } = &mut stmt.kind {
            locals.retain(|local| declared.contains(local));
        }
    });
}
