//! The test of a reduction: a candidate must have the failure, and make as good a finding.

use std::collections::HashSet;

use parking_lot::Mutex;

use super::judge::Judge;
use crate::{
    reduce::{Reducer, Stop, Subject, Test},
    run::{Outcome, Rig},
    toolchain::Toolchain,
};

/// Lets through the candidates that a search may move to.
pub(super) struct Sieve<'j, 'a, S: Subject> {
    pub(super) judge: &'j Judge<'a, S>,
    /// The toolchain that the finding is about.
    pub(super) home: &'a Toolchain,
    /// Those that it has let through.
    pub(super) kept: &'j Mutex<Vec<S::Program>>,
    /// Whether candidates may need only what the compiler claims.
    pub(super) keeps_to_claims: bool,
    /// Whether they may expect 0, which memory often holds by chance.
    pub(super) admits_zero: bool,
}

impl<S: Subject> Sieve<'_, '_, S> {
    fn outcome(&self) -> Outcome {
        self.judge.evidence.failure.signature.outcome
    }

    pub(super) fn is_excused(&self, program: &S::Program) -> bool {
        let sample = self.judge.reducer.subject.sample(program);
        sample.needs.excuse(sample.dialect, self.home, self.outcome()).is_some()
    }

    /// Or else the reduction of a regression could slip into an older bug that looks the same.
    fn passes_on_baseline(&self, program: &S::Program) -> Result<bool, Stop> {
        let Reducer { bench, subject, .. } = *self.judge.reducer;
        let Some(baseline) = bench.baseline else { return Ok(true) };
        let evidence = &self.judge.evidence;
        let rig =
            Rig::watching_for(bench.runner, baseline, evidence.stage()).impatient_after(&evidence.result);
        Ok(rig.repeat(&subject.specimen(program).sample).next()?.unless_outage()?.outcome.passed())
    }

    /// What the wrong line of a generated program should hold.
    pub(super) fn expected_value(&self, program: &S::Program) -> Option<i64> {
        let subject = self.judge.reducer.subject;
        subject.tree(program).filter(|_| self.outcome() == Outcome::WrongAnswer)?;
        subject.specimen(program).expected_value(&self.judge.evidence.failure)
    }

    /// `program` without the features that the compiler does not claim.
    pub(super) fn within_claims(&self, program: &S::Program) -> Option<S::Program> {
        let (subject, mut program) = (self.judge.reducer.subject, program.clone());
        let mut removed = HashSet::new();
        loop {
            let sample = subject.sample(&program);
            let Some((feature, _)) = sample.needs.unclaimed(sample.dialect, self.home, self.outcome()) else {
                return Some(program);
            };
            // One feature's fallback may bring back another.
            program = subject.without(&program, feature).filter(|_| removed.insert(feature.to_owned()))?;
        }
    }

    /// The first of `candidates` that it lets through.
    pub(super) fn first(
        &self,
        candidates: impl IntoIterator<Item = S::Program>,
    ) -> Result<Option<S::Program>, Stop> {
        let candidates = Vec::from_iter(candidates);
        for round in candidates.chunks(candidates.first().map_or(1, |first| self.width(first))) {
            if let Some(kept) = self.keep(round.to_vec())?.into_iter().flatten().next() {
                return Ok(Some(kept));
            }
        }
        Ok(None)
    }
}

impl<S: Subject> Test<S::Program> for Sieve<'_, '_, S> {
    fn width(&self, best: &S::Program) -> usize {
        self.judge.width(best)
    }

    fn keep(&self, candidates: Vec<S::Program>) -> Result<Vec<Option<S::Program>>, Stop> {
        let is_fit = |candidate: &S::Program| {
            !(self.keeps_to_claims && self.is_excused(candidate))
                && (self.admits_zero || self.expected_value(candidate) != Some(0))
        };
        let mut kept = self
            .judge
            .failing(candidates.into_iter().map(|candidate| Some(candidate).filter(is_fit)).collect())?;
        for candidate in &mut kept {
            if let Some(program) = candidate
                && !self.passes_on_baseline(program)?
            {
                *candidate = None;
            }
        }
        if let Some(best) =
            kept.iter().flatten().min_by_key(|program| self.judge.reducer.subject.size(program))
        {
            self.judge.note_best(best);
            self.kept.lock().push(best.clone());
        }
        Ok(kept)
    }
}
