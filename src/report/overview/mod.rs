//! Everything that some campaigns have found, merged: the contents of a report.

mod bugs;
mod cells;
mod columns;
mod contents;
mod features;
mod input;
mod markdown;
mod parity;
mod pool;
pub(super) mod tables;

pub(super) use bugs::{Bug, PAGES, Reproducer};
pub(super) use cells::Undecided;
pub(super) use columns::{CellFate, Column};
pub(crate) use contents::Overview;
pub(super) use features::{FeatureRow, FeatureState};
use input::InputFolder;
pub(crate) use input::PriorArt;
