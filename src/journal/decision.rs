//! The record of what became of failing cells.

use serde::{Deserialize, Serialize};

use crate::finding::Decision;

/// What triage made of a failing cell: a line of `decisions*.jsonl`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    /// The format version, which is that of cells.
    pub version: u32,
    /// The cell's case.
    pub case: String,
    /// The cell's toolchain.
    pub toolchain: String,
    /// The decision.
    pub decision: Decision,
}
