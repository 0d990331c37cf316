//! The record of what became of failing cells.

use serde::{Deserialize, Serialize};

use super::LINE_VERSION;
use crate::{finding::Decision, run::Cell};

/// What triage made of a failing cell: a line of `decisions*.jsonl`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    /// The format version.
    pub version: u32,
    /// The cell's case.
    pub case: String,
    /// The cell's toolchain.
    pub toolchain: String,
    /// The cell's epoch.
    #[serde(default)]
    pub epoch: String,
    /// The decision.
    pub decision: Decision,
    /// The identity of the toolchain that decided it, where the one that made the cell is gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided_on: Option<String>,
}

impl Ruling {
    /// A decision that was made with the cell's own toolchain.
    pub fn new(cell: &Cell, decision: Decision) -> Self {
        let (case, toolchain, epoch) = (cell.case.clone(), cell.toolchain.clone(), cell.epoch.clone());
        Self { version: LINE_VERSION, case, toolchain, epoch, decision, decided_on: None }
    }
}
