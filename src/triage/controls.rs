//! Changes one thing in a reproducer at a time, to see which changes cure it on its own toolchain.

use std::collections::{BTreeSet, HashSet};

use super::{gate::Evidence, judge::Conduct, minimise::Reduced};
use crate::{
    base::process::at_most,
    reduce::{Stop, Subject, Variation, Workbench},
    run::{Outcome, Rig},
    toolchain::Toolchain,
};

/// How many controls a finding shows.
const WANTED: usize = 3;
/// How many it may show, where each further one takes away another term of its pattern.
const MOST: usize = 5;
/// How many changes are tried for a first control.
const TRIES: usize = 60;
/// How many more are tried after it.
const FURTHER_TRIES: usize = 8;
/// The accepted chance that a flaky failure hides in all of a control's runs.
pub(super) const MISS: f64 = 0.001;

/// The most telling controls, of different kinds. `terms` are those of the reproducer's pattern.
pub(super) fn controls<S: Subject>(
    Reduced { program: reproducer, evidence, judge }: &Reduced<'_, S>,
    toolchain: &Toolchain,
    terms: &BTreeSet<String>,
) -> Result<Vec<Variation<S::Program>>, Stop> {
    let (bench, subject) = (judge.reducer.bench, judge.reducer.subject);
    let sample = subject.sample(reproducer);
    let mut seen = HashSet::from([subject.fingerprint(reproducer)]);
    let mut variations: Vec<_> = (subject.controls(reproducer).into_iter())
        .filter(|variation| seen.insert(subject.fingerprint(&variation.program)))
        .map(|variation| {
            (subject.sample(&variation.program), Variation { lost: &variation.lost & terms, ..variation })
        })
        // A finding has one copy of each included file.
        .filter(|(changed, _)| changed.includes == sample.includes)
        // Such as one that names another vendor's GPU, whose refusal would pass for an outage.
        .filter(|(changed, _)| {
            changed.needs.gpu.is_none() || !changed.is_meaningless(toolchain, Outcome::Correct)
        })
        .collect();
    // A change that keeps the output is a workaround; another may merely look away.
    variations
        .sort_by_key(|(changed, variation)| (changed.expected != sample.expected, variation.lost.is_empty()));
    let mut variations = variations.into_iter().map(|(_, variation)| variation);
    let (mut found, mut tries): (Vec<Variation<_>>, _) = (Vec::new(), TRIES);
    let is_wanted = |found: &[Variation<_>], variation: &Variation<_>, may_repeat: bool| {
        let tells_more = !variation.lost.is_empty()
            && found
                .iter()
                .all(|control| !control.lost.is_subset(&variation.lost) || control.lost.is_empty());
        found.iter().all(|control| control.kind != variation.kind)
            && ((found.len() < WANTED && may_repeat) || (found.len() < MOST && tells_more))
    };
    loop {
        let wanted = variations.by_ref().filter(|variation| is_wanted(&found, variation, tries > 0));
        let mut round: Vec<_> = wanted.take(judge.width(reproducer)).collect();
        if round.is_empty() {
            return Ok(found);
        }
        tries = tries.saturating_sub(round.len());
        // On a route without the optimiser, this also shows that a control does not owe its success to that.
        if subject.cases(reproducer).is_some() {
            let mut conduct = judge
                .conduct(&Vec::from_iter(round.iter().map(|variation| variation.program.clone())))?
                .into_iter();
            round.retain(|_| conduct.next() == Some(Conduct::Passes));
        }
        let mut round = round.into_iter().peekable();
        while round.peek().is_some() {
            let next: Vec<_> = round
                .by_ref()
                .filter(|variation| is_wanted(&found, variation, true))
                .take(bench.width)
                .collect();
            for control in
                at_most(bench.width, next, |variation| cure(bench, subject, variation, toolchain, evidence))
            {
                found.extend(control?.filter(|control| is_wanted(&found, control, true)));
            }
        }
        if !found.is_empty() {
            tries = tries.min(FURTHER_TRIES);
        }
    }
}

/// The terms that `controls` take away.
pub(super) fn causes<P>(controls: &[Variation<P>]) -> BTreeSet<String> {
    controls.iter().flat_map(|control| &control.lost).cloned().collect()
}

/// The variation, if it is valid and correct.
fn cure<S: Subject>(
    bench: &Workbench<'_>,
    subject: &S,
    variation: Variation<S::Program>,
    toolchain: &Toolchain,
    evidence: &Evidence,
) -> Result<Option<Variation<S::Program>>, Stop> {
    let Evidence { failure, reproduction, result, .. } = evidence;
    let Some(program) = subject.vouch(variation.program)? else { return Ok(None) };
    let specimen = subject.specimen(&program);
    let outcome = failure.signature.outcome;
    let expects_the_fault = outcome == Outcome::WrongAnswer
        && (specimen.sample.expected.as_ref())
            .is_some_and(|own| specimen.sample.compare(own, &result.stdout).is_none());
    if expects_the_fault || !specimen.can_show(failure) {
        return Ok(None);
    }
    let runs = reproduction.runs_to_see(MISS).max(if outcome.is_build_failure() { 1 } else { 3 });
    let rig = Rig::new(bench.runner, toolchain, outcome).impatient_after(result);
    let mut repeats = rig.repeat(&specimen.sample);
    for run in 1..=runs {
        let result = repeats.next()?.unless_outage()?;
        // Only a control that is kept needs the sentinel's word.
        let result = if run == runs && result.outcome.passed() {
            bench.runner.vouch(toolchain, result)?.unless_outage()?
        } else {
            result
        };
        if !result.excused(&specimen.sample.needs, specimen.sample.dialect, toolchain).outcome.passed() {
            return Ok(None);
        }
    }
    Ok(Some(Variation { program, ..variation }))
}
