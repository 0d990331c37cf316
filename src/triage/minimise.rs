//! From a failing program to the smallest one that fails the same way.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;

use super::{
    gate::{Evidence, Gate, Rigour},
    judge::{Conduct, Judge},
    route::Route,
    sieve::Sieve,
};
use crate::{
    edit,
    hazard::Hazard,
    ir::Trait,
    reduce::{Reducer, Snapshot, Stage, Stop, Subject, Symptom},
    run::Outcome,
    toolchain::Toolchain,
};

/// A program has few choices, and each move makes one plainer; the search between moves may undo one, though.
const MOST_MOVES: usize = 6;

/// A reduction on one toolchain, whose start and result both fail there.
pub(super) struct Minimiser<'a, S: Subject> {
    pub(super) reducer: &'a Reducer<'a, S>,
    pub(super) toolchain: &'a Toolchain,
    /// The known hazards that make programs hang there.
    pub(super) hanging: Vec<Arc<Hazard>>,
}

/// A reproducer.
pub(super) struct Reduced<'a, S: Subject> {
    pub(super) program: S::Program,
    /// From a glance on the toolchain itself.
    pub(super) evidence: Evidence,
    /// It knows what many of the reproducer's neighbours do.
    pub(super) judge: Judge<'a, S>,
}

impl<'a, S: Subject> Minimiser<'a, S> {
    /// Carries on from a saved best that still fails, or else starts from `original`. `reported` is the outcome that was seen.
    pub(super) fn run(
        &self,
        original: S::Program,
        reported: Option<Outcome>,
    ) -> Result<Reduced<'a, S>, Stop> {
        let own = &self.reducer.checkpoint;
        let old = own.namesakes_of_release_1();
        for (saved, is_own) in [(own, true)].into_iter().chain(old.iter().map(|old| (old, false))) {
            let Some((best, Snapshot { failure: Some(failure), lost, .. })) = self.reducer.resume_from(saved)
            else {
                continue;
            };
            let outcome = failure.signature.outcome;
            if !self.reducer.subject.audit(&best)? {
                continue;
            }
            if !is_own
                && !reported.map_or_else(|| self.may_come_from(&best, &original), |seen| seen == outcome)
            {
                continue;
            }
            match self.gate(&best, Some(outcome), Some(&failure), Rigour::Glance) {
                Err(Stop::NotReproduced) => {}
                evidence => {
                    let evidence = evidence?;
                    own.take_over(saved);
                    return self.reduce(best, evidence, lost);
                }
            }
        }
        let evidence = self.gate(&original, reported, None, Rigour::Glance)?;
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
        program: S::Program,
        mut evidence: Evidence,
        mut lost: HashSet<String>,
    ) -> Result<Reduced<'a, S>, Stop> {
        let Reducer { subject, bench, .. } = *self.reducer;
        let (mut program, mut hasty) = (subject.pin(program, &evidence.failure), true);
        let mut route = Route::cheapest(bench, self.toolchain, &subject.specimen(&program), &evidence)?;
        let (direct, mut may_retreat) = (Route::direct(self.toolchain), true);
        loop {
            let judge = Judge::new(self.reducer, route, (&program, &evidence), self.hanging.clone(), hasty);
            let (kept, failure) = (Mutex::default(), &evidence.failure);
            let best = self.search(program.clone(), &judge, &kept, &mut lost)?;
            if !subject.audit(&best)? && std::mem::take(&mut may_retreat) {
                program = last_that(|kept| subject.audit(kept), kept.into_inner())?.unwrap_or(program);
                continue;
            }
            match self.gate(&best, Some(failure.signature.outcome), Some(failure), Rigour::Glance) {
                // The candidates were judged by one run each, which a flaky failure may have missed.
                Ok(last) if last.reproduction.is_flaky() && !evidence.reproduction.is_flaky() => {
                    (program, evidence, route) = (best, last, direct);
                }
                Err(Stop::NotReproduced) if !route.is_direct_to(self.toolchain) => {
                    let judge_on =
                        |route| Judge::new(self.reducer, route, (&program, &evidence), Vec::new(), hasty);
                    let alone = Route { batches: false, ..route };
                    let is_batches_fault =
                        route.batches && judge_on(alone).conduct(&[best])? != [Conduct::Fails];
                    route = match (is_batches_fault, alone.is_direct_to(self.toolchain)) {
                        (true, _) | (_, true) => alone,
                        _ if route.batches => direct.batching_for(evidence.stage()),
                        _ => direct,
                    };
                    let judge = judge_on(route);
                    let fails = |kept: &S::Program| {
                        Ok(judge.conduct(std::slice::from_ref(kept))? == [Conduct::Fails])
                    };
                    program = last_that(fails, kept.into_inner())?.unwrap_or(program);
                }
                // A short limit, or a rare failure, has led the search astray.
                Err(Stop::NotReproduced) if hasty => hasty = false,
                Err(Stop::NotReproduced) => return Ok(Reduced { program, evidence, judge }),
                last => return Ok(Reduced { program: best, evidence: last?, judge }),
            }
            lost.clear();
        }
    }

    /// Searches down and sideways, and makes the result fit to be read.
    fn search(
        &self,
        program: S::Program,
        judge: &Judge<'a, S>,
        kept: &Mutex<Vec<S::Program>>,
        lost: &mut HashSet<String>,
    ) -> Result<S::Program, Stop> {
        let mut sieve =
            Sieve { judge, home: self.toolchain, kept, keeps_to_claims: false, admits_zero: true };
        // The oracle executes every candidate, so all else waits for long loops to be short.
        let is_large = |program: &S::Program| {
            self.reducer.subject.tree(program).is_some_and(|tree| tree.traits().contains(&Trait::Large))
        };
        let mut best = sieve.shorter(&program)?.unwrap_or(program);
        if !is_large(&best) {
            best = sieve.brighter(&best)?.unwrap_or(best);
        }
        sieve.admits_zero = sieve.expected_value(&best) == Some(0);
        // Any more than the compiler claims turns a finding into none. Taking features out of a large program
        // disturbs much else, so a small one gets another try.
        for is_last_try in [false, true] {
            let is_excused = sieve.is_excused(&best);
            let is_due = is_excused && (is_last_try || !is_large(&best));
            let claimed = sieve.first(is_due.then(|| sieve.within_claims(&best)).flatten())?;
            sieve.keeps_to_claims = !is_excused || claimed.is_some();
            if !is_last_try || claimed.is_some() {
                best = self.reducer.search(
                    claimed.unwrap_or(best),
                    Some(&judge.evidence.failure),
                    &sieve,
                    lost,
                )?;
            }
        }
        for _ in 0..MOST_MOVES {
            let Some(moved) = sieve.plainer(&best)? else { break };
            best = self.reducer.search(moved, Some(&judge.evidence.failure), &sieve, lost)?;
        }
        best = sieve.brighter(&best)?.unwrap_or(best);
        Ok(sieve.first(self.reducer.subject.tidy(&best))?.unwrap_or(best))
    }

    /// A reproducer in which what crashes `reduced` gives a wrong answer, if printing its data shows one.
    pub(super) fn silent_form(&self, reduced: &Reduced<'a, S>) -> Result<Option<Reduced<'a, S>>, Stop> {
        let Reducer { subject, bench, .. } = *self.reducer;
        let is_loud = matches!(reduced.evidence.result.outcome, Outcome::Crash | Outcome::RunError);
        let Some(tree) = subject.tree(&reduced.program).filter(|_| is_loud) else { return Ok(None) };
        let shown = edit::with_all_printed(tree);
        let forms = [shown.program().clone(), edit::enlarged(shown.program())];
        let forms = forms.into_iter().filter(|form| !shown.expected().is_empty() && form != tree.program());
        for form in forms.filter_map(|form| subject.with_tree(&reduced.program, form)) {
            let rig = Route::direct(self.toolchain)
                .rig(bench, &reduced.evidence)
                .impatient_after(&reduced.evidence.result);
            if rig.repeat(&subject.sample(&form)).next()?.outcome == Outcome::WrongAnswer {
                match self.gate(&form, Some(Outcome::WrongAnswer), None, Rigour::Glance) {
                    Ok(evidence)
                        if evidence.result.outcome == Outcome::WrongAnswer
                            && !evidence.reproduction.is_flaky() =>
                    {
                        return self.reduce(form, evidence, HashSet::new()).map(Some);
                    }
                    Ok(_) | Err(Stop::NotReproduced) => {}
                    Err(stop) => return Err(stop),
                }
            }
        }
        Ok(None)
    }

    pub(super) fn gate(
        &self,
        program: &S::Program,
        reported: Option<Outcome>,
        wanted: Option<&Symptom>,
        rigour: Rigour<'_>,
    ) -> Result<Evidence, Stop> {
        self.reducer.enter(Stage::Gate, program);
        let specimen = self.reducer.subject.specimen(program);
        Gate::new(self.reducer.bench.runner, self.toolchain, &specimen, reported, wanted).judge(rigour)
    }
}

/// The smallest of ever smaller programs that passes a test, if those before it pass too.
fn last_that<P: Clone>(
    passes: impl Fn(&P) -> Result<bool, Stop>,
    programs: Vec<P>,
) -> Result<Option<P>, Stop> {
    let (mut rest, mut last) = (&programs[..], None);
    while !rest.is_empty() {
        let middle = rest.len() / 2;
        if passes(&rest[middle])? {
            (last, rest) = (Some(rest[middle].clone()), &rest[middle + 1..]);
        } else {
            rest = &rest[..middle];
        }
    }
    Ok(last)
}
