//! Forms as the tree holds them. The module `form` knows what each one means.

use serde::{Deserialize, Serialize};

use super::{Block, NodeId, ProcId, Program, RecordId, Stmt, VarId};

/// Another way to write what bears it, with the same meaning.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    /// The name of its feature.
    pub name: String,
    /// Which of its spellings, from 0.
    #[serde(default, skip_serializing_if = "is_first")]
    pub spelling: u8,
}

fn is_first(spelling: &u8) -> bool {
    *spelling == 0
}

/// What may have a form. The program may have several, and anything else one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the ids say it all")]
pub enum Bearer {
    Program,
    Record(RecordId),
    Variable(VarId),
    Procedure(ProcId),
    Statement(NodeId),
}

/// A clause of `requires` that binds a whole executable. Each is a form of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Requirement {
    /// A pointer means the same on every device.
    UnifiedAddress,
    /// That, and every device reaches all memory.
    UnifiedSharedMemory,
}

impl Requirement {
    /// The name of its form.
    pub(crate) const fn form(self) -> &'static str {
        match self {
            Self::UnifiedAddress => "form.omp.unified_address",
            Self::UnifiedSharedMemory => "form.omp.unified_shared_memory",
        }
    }
}

impl Program {
    /// What it requires of the executable that it is in.
    pub fn requirement(&self) -> Option<Requirement> {
        let is_stated = |own: &Requirement| self.forms.iter().any(|form| form.name == own.form());
        [Requirement::UnifiedSharedMemory, Requirement::UnifiedAddress].into_iter().find(is_stated)
    }

    /// Every form in it, with its bearer.
    pub fn all_forms(&self) -> Vec<(Bearer, &Form)> {
        let own = self.forms.iter().map(|form| (Bearer::Program, Some(form)));
        let records = self.records.iter().map(|(id, record)| (Bearer::Record(*id), record.form.as_ref()));
        let vars = self.vars.iter().map(|(id, var)| (Bearer::Variable(*id), var.form.as_ref()));
        let procedures = self.procedures.iter().map(|(id, own)| (Bearer::Procedure(*id), own.form.as_ref()));
        let statements =
            self.statements().into_iter().map(|stmt| (Bearer::Statement(stmt.id), stmt.form.as_ref()));
        let all = own.chain(records).chain(vars).chain(procedures).chain(statements);
        all.filter_map(|(bearer, form)| Some((bearer, form?))).collect()
    }

    /// Gives `bearer` a form.
    pub fn set_form(&mut self, bearer: Bearer, form: Form) {
        if bearer == Bearer::Program {
            return self.forms.push(form);
        }
        self.each_form_slot(&mut |own, slot| {
            if own == bearer {
                *slot = Some(form.clone());
            }
        });
    }

    /// Takes away the forms that are `unwanted`.
    pub fn reset_forms(&mut self, unwanted: impl Fn(Bearer, &Form) -> bool) {
        self.forms.retain(|form| !unwanted(Bearer::Program, form));
        self.each_form_slot(&mut |bearer, slot| drop(slot.take_if(|form| unwanted(bearer, form))));
    }

    fn each_form_slot(&mut self, visit: &mut impl FnMut(Bearer, &mut Option<Form>)) {
        fn in_block(block: &mut Block, visit: &mut impl FnMut(Bearer, &mut Option<Form>)) {
            for stmt in block {
                visit(Bearer::Statement(stmt.id), &mut stmt.form);
                Stmt::blocks_mut(stmt).for_each(|inner| in_block(inner, visit));
            }
        }
        self.records.iter_mut().for_each(|(id, record)| visit(Bearer::Record(*id), &mut record.form));
        self.vars.iter_mut().for_each(|(id, var)| visit(Bearer::Variable(*id), &mut var.form));
        for (id, procedure) in &mut self.procedures {
            visit(Bearer::Procedure(*id), &mut procedure.form);
            in_block(&mut procedure.body, visit);
        }
        in_block(&mut self.body, visit);
    }
}
