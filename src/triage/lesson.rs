//! Experiments on a reproducer, which give its hazard.

use super::{controls::MISS, gate::Evidence};
use crate::{
    edit,
    hazard::{Hazard, HazardKind, Lesson},
    known::Study,
    reduce::{Cases, Stop, Workbench},
    run::{Outcome, Rig, run_limits},
    toolchain::Toolchain,
};

/// The hazard of a reproducer, and its like in the other language if that fails too. `original` is
/// what it was reduced from.
pub(super) fn hazards(
    bench: &Workbench<'_>,
    reproducer: &Cases,
    original: &Cases,
    toolchain: &Toolchain,
    evidence: &Evidence,
    is_missing: bool,
) -> Result<Vec<Hazard>, Stop> {
    let (catalog, Evidence { failure, result, reproduction }) = (bench.catalog, evidence);
    let (witness, runs) = (reproducer.last(), reproduction.runs_to_see(MISS));
    let mut rig = Rig::watching_for(bench.runner, toolchain, evidence.stage()).impatient_after(result);
    if result.outcome == Outcome::Hang {
        rig.run_limit = Some(run_limits(toolchain, &[witness]).start);
    }
    let study = Study { rig, catalog, signature: &failure.signature, runs };
    let lesson = if reproducer.is_batch() {
        // The members of a batch pass alone, whatever is changed.
        Lesson::learn(witness, result.outcome, Vec::new(), &[], None, catalog)
    } else {
        let lesson = study.lesson(witness, (!original.is_batch()).then(|| original.last()), bench.width)?;
        lesson.ok_or_else(|| Stop::Environment(format!("{} stopped working", toolchain.name)))?
    };
    let kind = match (reproducer.is_batch(), is_missing) {
        (true, _) => HazardKind::Batch,
        (false, true) => HazardKind::Missing,
        (false, false) => HazardKind::Bug,
    };
    let mut own = Hazard::new(kind, &toolchain.family, result.outcome, &result.message, witness, lesson);
    own.runs = runs;

    let mut hazards = Vec::new();
    if let Some(translated) = edit::translate(witness).filter(|_| !reproducer.is_batch())
        && let Some(other) = own.translated(&translated, catalog)
        && study.ending(&translated)? == failure.signature
    {
        hazards.push(other);
    }
    hazards.insert(0, own);
    hazards.iter_mut().for_each(|hazard| hazard.record(&toolchain.record(), true));
    Ok(hazards)
}
