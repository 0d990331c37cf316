//! One generated program, alone.

use std::time::Duration;

use super::{Execution, Launch, Request, Runner};
use crate::{
    emit,
    grammar::Catalog,
    ir::Trait,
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
        let execution = self.run(
            toolchain,
            &Request::for_case(case),
            &Launch { limit: Some(run_limit(toolchain, &[case])), ..Launch::expecting(case.expected()) },
        )?;
        Ok(execution.with_refusal_excused(toolchain, catalog, case))
    }
}

/// How long cases may run in one process. Small ones take milliseconds, and a campaign would spend
/// its time waiting for hangs; the gate allows the toolchain's whole limit before it confirms one.
pub(super) fn run_limit(toolchain: &Toolchain, cases: &[&Checked]) -> Duration {
    let whole = toolchain.limits().run;
    // A GPU's driver may first compile the program, which takes seconds for each case.
    if toolchain.target.is_gpu() || cases.iter().any(|case| case.traits().contains(&Trait::Large)) {
        return whole;
    }
    (whole / 6).max(Duration::from_secs(3)).mul_f64(1.0 + (cases.len() - 1) as f64 / 32.0).min(whole)
}
