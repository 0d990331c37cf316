//! Changes one thing in a reproducer at a time, to see which changes cure it on its own toolchain.

use std::collections::HashSet;

use super::gate::Evidence;
use crate::{
    base::process::side_by_side,
    reduce::{Stop, Subject, Variation, Workbench},
    run::{Outcome, Rig, compare},
    toolchain::Toolchain,
};

/// How many controls a finding shows.
const WANTED: usize = 3;
/// How many changes are tried for a first control.
const TRIES: usize = 60;
/// How many more are tried after it.
const FURTHER_TRIES: usize = 8;
/// The accepted chance that a flaky failure hides in all of a control's runs.
pub(super) const MISS: f64 = 0.001;

/// The most telling controls, of different kinds.
pub(super) fn controls<S: Subject>(
    bench: &Workbench<'_>,
    subject: &S,
    reproducer: &S::Program,
    toolchain: &Toolchain,
    evidence: &Evidence,
) -> Result<Vec<Variation<S::Program>>, Stop> {
    let sample = subject.sample(reproducer);
    let mut seen = HashSet::from([subject.fingerprint(reproducer)]);
    let mut variations: Vec<_> = (subject.controls(reproducer).into_iter())
        .filter(|variation| seen.insert(subject.fingerprint(&variation.program)))
        .map(|variation| (subject.sample(&variation.program), variation))
        // A finding has one copy of each included file.
        .filter(|(changed, _)| changed.includes == sample.includes)
        .collect();
    // A change that keeps the output is a workaround; another may merely look away.
    variations.sort_by_key(|(changed, _)| changed.expected != sample.expected);
    let mut variations = variations.into_iter().map(|(_, variation)| variation);
    let mut found: Vec<Variation<_>> = Vec::new();
    let mut tries = TRIES;
    while found.len() < WANTED {
        let is_new = |variation: &Variation<_>| found.iter().all(|control| control.kind != variation.kind);
        let round: Vec<_> = variations.by_ref().filter(is_new).take(bench.width.min(tries)).collect();
        if round.is_empty() {
            break;
        }
        tries -= round.len();
        for control in side_by_side(round, |variation| cure(bench, subject, variation, toolchain, evidence)) {
            found.extend(control?.filter(|control| found.iter().all(|other| other.kind != control.kind)));
        }
        if !found.is_empty() {
            tries = tries.min(FURTHER_TRIES);
        }
    }
    found.truncate(WANTED);
    Ok(found)
}

/// The variation, if it is valid and correct.
fn cure<S: Subject>(
    bench: &Workbench<'_>,
    subject: &S,
    variation: Variation<S::Program>,
    toolchain: &Toolchain,
    evidence: &Evidence,
) -> Result<Option<Variation<S::Program>>, Stop> {
    let Evidence { failure, reproduction, result } = evidence;
    let Some(program) = subject.vouch(variation.program)? else { return Ok(None) };
    let specimen = subject.specimen(&program);
    let outcome = failure.signature.outcome;
    let expects_the_fault = outcome == Outcome::WrongAnswer
        && (specimen.sample.expected.as_ref()).is_some_and(|own| compare(own, &result.stdout).is_none());
    if expects_the_fault || !specimen.can_show(failure) {
        return Ok(None);
    }
    let runs = reproduction.runs_to_see(MISS).max(if outcome.is_build_failure() { 1 } else { 3 });
    let rig = Rig::new(bench.runner, toolchain, outcome).impatient_after(result);
    let cured = rig.verdict(&specimen.sample, runs)?.unless_outage()?.outcome.passed();
    Ok(cured.then_some(Variation { program, ..variation }))
}
