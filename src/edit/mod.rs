//! Rewrites of a program: reductions, controls, removal of features and ports to the other language.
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
mod erase;
mod feature_removal;
mod holder;
mod inline;
mod kinds;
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

pub use alternatives::alternatives;
pub use apply::Edit;
pub use change::Pass;
pub use controls::{controls, controls_of_kinds};
pub use feature_removal::without;
pub use reductions::{reductions_in, untried_reductions};
pub use size::{Size, size};
pub use tidy::tidy;
pub use translate::{translate, without_directives};
