//! One generated program, alone.

use super::{Execution, Launch, Request, Runner};
use crate::{
    emit,
    grammar::Catalog,
    oracle::Checked,
    process::Cancelled,
    store::{Needs, Outcome},
    toolchain::Toolchain,
};

/// The result of a case that has no defined one on this toolchain, and is not worth building.
pub fn not_applicable(toolchain: &Toolchain, catalog: &Catalog, case: &Checked) -> Option<Execution> {
    let dialect = case.program().dialect;
    if !toolchain.supports(dialect) {
        return Some(Execution::lacking(toolchain, dialect));
    }
    let excuse =
        Needs::of(catalog, case.program(), case.traits()).excuse(dialect, toolchain, Outcome::Correct);
    excuse.map(|(outcome, reason)| Execution::new(outcome, reason))
}

impl Execution {
    /// A refusal of what the compiler does not claim is `unsupported`. Other failures stay as they
    /// are, because only reduction can show whether the unclaimed feature has a part in them.
    pub(crate) fn with_refusal_excused(
        self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        case: &Checked,
    ) -> Self {
        if !self.outcome.is_refusal() {
            return self;
        }
        self.excused(&Needs::of(catalog, case.program(), case.traits()), case.program().dialect, toolchain)
    }
}

impl Request {
    /// The build of a case alone: exactly what `gen` writes.
    pub fn for_case(case: &Checked) -> Self {
        Self::new(case.program().dialect, emit::standalone(case))
    }
}

impl Runner {
    /// Builds and runs one case alone.
    pub fn run_case(
        &self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        case: &Checked,
    ) -> Result<Execution, Cancelled> {
        if let Some(execution) = not_applicable(toolchain, catalog, case) {
            return Ok(execution);
        }
        let execution = self.run(toolchain, &Request::for_case(case), &Launch::expecting(case.expected()))?;
        Ok(execution.with_refusal_excused(toolchain, catalog, case))
    }
}
