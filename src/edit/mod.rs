//! Rewrites of a program: reductions, controls, cures and ports to the other language.
//!
//! An edit changes one thing and repairs the program around it. It may be optimistic, because its
//! result still has to pass `oracle::check`, which costs far less than a compiler run.

mod alias;
mod alternatives;
mod apply;
mod change;
mod clauses;
mod controls;
mod describe;
mod device;
mod erase;
mod exposure;
mod fairness;
mod forms;
mod holder;
mod inline;
mod kinds;
mod local;
mod mutate;
mod numbers;
mod other_model;
mod query;
mod reductions;
mod repair;
mod restate;
mod retype;
mod size;
mod slice;
mod storage;
mod structure;
mod sweep;
mod tidy;
mod translate;
mod values;
mod walk;

pub(crate) use alternatives::alternatives;
pub use apply::Edit;
pub(crate) use change::EditKind;
pub use change::Pass;
pub use controls::controls;
pub(crate) use device::naming;
pub use device::with_routines;
pub(crate) use exposure::{brightened, enlarged, with_all_printed};
pub(crate) use fairness::Workload;
pub(crate) use forms::in_plain_source;
pub(crate) use local::{as_procedure, at, miniatures};
pub(crate) use mutate::mutant;
pub(crate) use other_model::in_other_model;
pub use reductions::reductions_in;
pub(crate) use reductions::untried_reductions;
pub(crate) use size::Size;
pub use size::size;
pub use tidy::tidy;
pub use translate::{translate, without_directives};
