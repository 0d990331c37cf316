//! From files to the words that a compiler would see.

mod constant;
mod inputs;
mod macros;
mod preprocessor;
mod rows;
mod shelf;

pub(super) use constant::constant;
pub use inputs::Codebase;
pub(super) use inputs::SourceUnit;
pub(super) use preprocessor::{Expansion, preprocess};
pub(super) use rows::{Stretch, group, position, spelt, split, take, take_group};
pub(super) use shelf::{Location, Shelf};
