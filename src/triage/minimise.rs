//! From a failing program to the smallest one that fails the same way.

use std::collections::{BTreeSet, HashSet};

use parking_lot::Mutex;

use super::{
    gate::{Evidence, Gate},
    judge::Judge,
};
use crate::{
    reduce::{Reducer, Snapshot, Stage, Stop, Subject, Symptom},
    run::{Outcome, Signature},
    toolchain::Toolchain,
};

/// A reduction on one toolchain, whose start and result both pass the gate.
pub(super) struct Minimiser<'a, S: Subject> {
    pub(super) reducer: &'a Reducer<'a, S>,
    pub(super) toolchain: &'a Toolchain,
    /// Other failures that candidates showed, which were not followed.
    pub(super) also_met: Mutex<BTreeSet<Signature>>,
}

impl<S: Subject> Minimiser<'_, S> {
    /// Carries on from a saved best that still fails, or else starts from `original`. `reported` is the outcome that was seen.
    pub(super) fn run(
        &self,
        original: S::Program,
        reported: Option<Outcome>,
    ) -> Result<(S::Program, Evidence), Stop> {
        let own = &self.reducer.checkpoint;
        let old = own.namesakes_of_release_1();
        for (saved, is_own) in [(own, true)].into_iter().chain(old.iter().map(|old| (old, false))) {
            let Some((best, Snapshot { failure: Some(failure), lost, .. })) = self.reducer.resume_from(saved)
            else {
                continue;
            };
            let outcome = failure.signature.outcome;
            if !is_own
                && !reported.map_or_else(|| self.may_come_from(&best, &original), |seen| seen == outcome)
            {
                continue;
            }
            match self.gate(&best, Some(outcome), Some(&failure)) {
                Err(Stop::NotReproduced) => {}
                evidence => {
                    let evidence = evidence?;
                    own.take_over(saved);
                    return self.reduce(best, evidence, lost);
                }
            }
        }
        let evidence = self.gate(&original, reported, None)?;
        self.reduce(original, evidence, HashSet::new())
    }

    /// Whether `best` has no name that `original` lacks. Two written programs may share a file name.
    fn may_come_from(&self, best: &S::Program, original: &S::Program) -> bool {
        let names = |program| -> HashSet<_> {
            let sources = self.reducer.subject.sample(program).sources;
            let words = sources.iter().flat_map(|file| file.text.split(|byte| !byte.is_ascii_alphanumeric()));
            words
                .filter(|word| word.first().is_some_and(u8::is_ascii_alphabetic))
                .map(<[u8]>::to_ascii_lowercase)
                .collect()
        };
        names(best).is_subset(&names(original))
    }

    fn reduce(
        &self,
        mut program: S::Program,
        mut evidence: Evidence,
        mut lost: HashSet<String>,
    ) -> Result<(S::Program, Evidence), Stop> {
        let mut hasty = true;
        loop {
            let failure = &evidence.failure;
            let judge = Judge::new(self.reducer, self.toolchain, &evidence, &self.also_met, hasty);
            let best = self.search_within_claims(
                self.reducer.subject.pin(program.clone(), failure),
                &judge,
                &mut lost,
            )?;
            let tidied = self.reducer.subject.tidy(&best).map(|tidied| judge.test(tidied)).transpose();
            let best = tidied?.flatten().unwrap_or(best);
            match self.gate(&best, Some(failure.signature.outcome), Some(failure)) {
                // The candidates were judged by one run each, which a flaky failure may have missed.
                Ok(last) if last.reproduction.is_flaky() && !evidence.reproduction.is_flaky() => {
                    (program, evidence) = (best, last);
                }
                // A short limit, or a rare failure, has led the search astray.
                Err(Stop::NotReproduced) if hasty => hasty = false,
                Err(Stop::NotReproduced) => return Ok((program, evidence)),
                last => return Ok((best, last?)),
            }
            lost.clear();
        }
    }

    /// Searches so as to end, if the failure allows it, with only what the compiler claims: any more
    /// turns a finding into none.
    fn search_within_claims(
        &self,
        program: S::Program,
        judge: &Judge<'_, S>,
        lost: &mut HashSet<String>,
    ) -> Result<S::Program, Stop> {
        let failure = Some(&judge.evidence.failure);
        let claimed = |program: &S::Program| {
            if !judge.is_excused(program) {
                return Ok(Some(program.clone()));
            }
            judge.within_claims(program).map_or(Ok(None), |claimed| judge.test(claimed))
        };
        let start = match claimed(&program)? {
            Some(start) => start,
            None => {
                // Taking features out of a large program disturbs much else, so a small one gets another try.
                let small =
                    self.reducer.search(program, failure, &|candidate| judge.test(candidate), lost)?;
                match claimed(&small)? {
                    Some(start) if judge.is_excused(&small) => start,
                    _ => return Ok(small),
                }
            }
        };
        let test = |candidate| if judge.is_excused(&candidate) { Ok(None) } else { judge.test(candidate) };
        self.reducer.search(start, failure, &test, lost)
    }

    pub(super) fn gate(
        &self,
        program: &S::Program,
        reported: Option<Outcome>,
        wanted: Option<&Symptom>,
    ) -> Result<Evidence, Stop> {
        self.reducer.enter(Stage::Gate, program);
        let specimen = self.reducer.subject.specimen(program);
        Gate::new(self.reducer.bench.runner, self.toolchain, &specimen, reported, wanted).judge()
    }
}
