//! Tells a known bug in a new disguise from a new bug with a known message, at the cost of a few runs.

use std::sync::Arc;

use crate::{
    base::process::Cancelled,
    hazard::{Avoidance, Hazard, Outline},
    known::Known,
    oracle::Checked,
    reduce::Workbench,
    run::{Outcome, Rig, Sample, Signature, run_limits},
    toolchain::Toolchain,
};

/// How many hazards whose patterns nearly match are tried on one cell.
const NEAR_MISSES: usize = 4;

/// The hazard that explains a failure with `signature`, with a wider pattern if this case needs one.
///
/// Its witness must fail in that way, and its cure must cure the case. A message that names a cause
/// spares that run where the pattern matches. Cures add up, since a case may well have two known bugs.
pub(super) fn explain(
    bench: &Workbench<'_>,
    known: &Known<'_>,
    case: &Checked,
    signature: &Signature,
    toolchain: &Toolchain,
) -> Result<Option<Hazard>, Cancelled> {
    let (runner, catalog, dialect) = (bench.runner, bench.catalog, case.program().dialect);
    let mut suspects = known.candidates(toolchain, dialect);
    suspects.retain(|hazard| {
        known.believed(toolchain, hazard).unwrap_or_else(|| hazard.signature()) == *signature
    });
    let fails_alike = |hazard: &Hazard| {
        // What the baseline has too explains no regression.
        let is_old = |baseline| known.measure(runner, baseline, hazard);
        Ok(known.witness(runner, toolchain, hazard)?.as_ref() == Some(signature)
            && !bench.baseline.map_or(Ok(false), is_old)?)
    };
    let names_a_cause = signature.is_specific() || signature.outcome == Outcome::Unsupported;
    let is_cured = |cured: &Checked, runs| {
        let run_limit = Some(run_limits(toolchain, &[cured]).start);
        let rig = Rig { run_limit, ..Rig::watching_for(runner, toolchain, signature.outcome) };
        let result = rig.verdict(&Sample::generated(catalog, cured), runs)?;
        let is_other = result.outcome != Outcome::Environment
            && Signature::unexcused(result.outcome, &result.message) != *signature;
        Ok(result.outcome.passed() || (names_a_cause && is_other))
    };

    let outline = Outline::of(case, catalog);
    suspects.sort_by_key(|hazard| std::cmp::Reverse(hazard.pattern.terms().len()));
    let mut matching: Option<&Arc<Hazard>> = None;
    for hazard in suspects.iter().filter(|hazard| hazard.pattern.matches(&outline)) {
        if matching.is_none() && fails_alike(hazard)? {
            matching = Some(hazard);
        }
    }
    if let Some(hazard) = matching.filter(|_| names_a_cause) {
        return Ok(Some(Hazard::clone(hazard)));
    }
    let rest = known.steer(runner, toolchain, case, &outline, None)?.avoidance;
    if !rest.avoided.is_empty() && is_cured(&rest.program, matching.map_or(1, |hazard| hazard.runs))? {
        return Ok(matching.map(|hazard| Hazard::clone(hazard)));
    }

    let stretched =
        suspects.iter().filter_map(|hazard| Some((hazard.stretched(&rest.outline, catalog)?, hazard)));
    let mut near: Vec<_> = stretched.collect();
    // With a message that names no cause, a faint likeness is more often another bug.
    near.retain(|((_, wider), hazard)| {
        names_a_cause || 2 * wider.pattern.terms().len() >= hazard.pattern.terms().len()
    });
    near.sort_by_key(|((change, _), _)| *change);
    for ((_, wider), hazard) in near.into_iter().take(NEAR_MISSES) {
        let cured = Avoidance::new(&rest.program, &rest.outline, &[&wider], catalog);
        // An edit that takes statements away would cure any bug that they have.
        if cured.keeps_the_work_of(&rest.program)
            && fails_alike(hazard)?
            && is_cured(&cured.program, hazard.runs)?
        {
            let is_too_wide = known.is_too_wide(toolchain, dialect, &wider.pattern, signature);
            return Ok(Some(if is_too_wide { Hazard::clone(hazard) } else { wider }));
        }
    }
    Ok(None)
}
