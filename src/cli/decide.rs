//! Takes a failure through triage for a command, and shows how that goes.

use std::io::{self, Write};

use super::{Error, Result};
use crate::{
    finding::{Decision, Entry},
    reduce::Workbench,
    report::{self, ReductionMeter},
    triage::{self, Failure},
};

/// Decides `failure` under a meter that calls it `subject`, and saves the verdict.
pub(super) fn decide(
    bench: &Workbench<'_>,
    subject: &str,
    failure: Failure<'_>,
) -> Result<(Decision, Option<Entry>)> {
    let meter = ReductionMeter::new(subject);
    Ok(triage::decide(&bench.with_progress(&|progress| meter.show(progress)), failure)?.save(bench.out)?)
}

/// Prints what came of a reduction, and passes on its finding.
pub(super) fn conclude(subject: &str, decision: &Decision, entry: Option<Entry>) -> Result<Option<Entry>> {
    if matches!(decision, Decision::Undecided(_) | Decision::Environment(_)) {
        return Err(Error::new(format!("{subject}: {decision}")));
    }
    writeln!(io::stdout(), "{subject}: {decision}")?;
    if let Some(entry) = &entry {
        write!(io::stdout(), "\n{}", report::finding_text(entry))?;
    }
    Ok(entry)
}
