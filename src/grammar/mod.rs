//! Features and strata: what programs may use, and what a given program does use.
//!
//! `grammars/` and `strata/` are built in; `docs/strata.md` describes their format.

mod catalog;
mod feature;
mod format;
mod grammar_file;
mod menu;
mod stratum;
mod stratum_file;
mod uses;

pub use catalog::Catalog;
pub(crate) use feature::{Fallback, Feature};
pub(crate) use menu::FeatureMenu;
pub(crate) use stratum::{Stratum, StratumSizes};
pub use uses::{Use, uses};
