//! Everything that some campaigns have found, merged: the contents of a report.

mod bugs;
mod cells;
mod columns;
mod contents;
mod headline;
mod input;
mod markdown;
pub(super) mod tables;

pub(super) use bugs::{Bug, PAGES, Reproducer};
pub(super) use columns::{CellFate, Column, Parity};
pub(crate) use contents::Overview;
use input::InputFolder;
pub(crate) use input::PriorArt;
