//! Rewrites of a program: reductions, controls, removal of features and ports to the other language.
//!
//! An edit changes one thing and repairs the program around it. It may be optimistic, because its
//! result still has to pass `oracle::check`, which costs far less than a compiler run.

mod alias;
mod alternatives;
mod change;
mod clauses;
mod controls;
mod describe;
mod erase;
mod feature_removal;
mod query;
mod reductions;
mod repair;
mod restate;
mod retype;
mod size;
mod slice;
mod storage;
mod structure;
mod tidy;
mod translate;
mod values;
mod walk;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) use alternatives::alternatives;
use change::Change;
pub use controls::controls;
pub(crate) use controls::controls_of_kinds;
pub use feature_removal::without;
pub use reductions::{reductions_in, untried_reductions};
pub use size::{Size, size};
pub use tidy::tidy;
pub use translate::{translate, without_directives};

use crate::ir::{Program, VarId};

/// One change to a program. It names its place by ids and values, never by position, so it still
/// applies after other edits unless they changed that very place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Edit(Change);

impl Edit {
    /// The changed and repaired program, or `None` if the place is gone or nothing would change.
    pub fn apply(&self, program: &Program) -> Option<Program> {
        let mut edited = program.clone();
        self.0.make(&mut edited)?;
        if edited == *program {
            return None;
        }
        repair::repair(&mut edited, program);
        (edited != *program).then_some(edited)
    }

    /// How coarse it is.
    pub fn pass(&self) -> Pass {
        self.0.pass()
    }

    /// What it does to `program`, in one line.
    pub fn describe(&self, program: &Program) -> String {
        describe::describe(&self.0, program).text
    }

    /// The same without names and numbers, so that it is equal for the same change in any program.
    pub fn kind(&self, program: &Program) -> String {
        describe::describe(&self.0, program).kind
    }

    /// The variables that it concerns in `program`.
    pub fn variables(&self, program: &Program) -> BTreeSet<VarId> {
        self.0.variables(program)
    }
}

/// The groups of edits, coarsest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Pass {
    /// Keep one observation or one region. These are alternatives to each other.
    Slice,
    /// Remove statements.
    Statements,
    /// Remove variables, members and procedures.
    Variables,
    /// Unwrap, inline, merge and split.
    Structure,
    /// Remove or change clauses and their items.
    Clauses,
    /// Simplify types, shapes, storage kinds and scopes.
    Declarations,
    /// Simplify expressions and single statements.
    Expressions,
    /// Shrink sizes.
    Sizes,
}

/// The edits among `changes` whose results differ from each other and are `wanted`.
fn distinct(program: &Program, changes: Vec<Change>, wanted: impl Fn(&Program) -> bool) -> Vec<Edit> {
    use std::hash::{BuildHasher, RandomState};
    let (hasher, mut seen) = (RandomState::new(), BTreeSet::new());
    let mut is_new = |result: Program| wanted(&result) && seen.insert(hasher.hash_one(&result));
    changes.into_iter().map(Edit).filter(|edit| edit.apply(program).is_some_and(&mut is_new)).collect()
}
