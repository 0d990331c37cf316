//! Puts a candidate through the checks that its original has passed.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use super::{
    inspection::{Inspection, Method},
    warrant::Warrant,
};
use crate::{
    base::process::Cancelled,
    finding::SetAside,
    reduce::{Stop, remedy::Remedy},
    run::{Execution, Launch, Outcome, REPRODUCER, Request, Runner, Sample},
    source::Caution,
    toolchain::Toolchain,
};

/// How often the checks are repeated on the final reproducer.
const REPEATS: usize = 2;

/// What a program is checked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::reduce) enum Occasion {
    /// It should keep the failure.
    Candidate,
    /// It should lose it.
    Control,
    /// It has come through the search, and meets the checks that are too dear for each step.
    Audit,
    /// It should give the same result again.
    Repeat,
}

/// The checks for one program's failure on one toolchain.
pub(in crate::reduce) struct Guard<'a> {
    pub(super) runner: &'a Runner,
    pub(super) toolchain: &'a Toolchain,
    pub(super) checks: Vec<Inspection<'a>>,
    pub(super) warrant: Warrant<'a>,
    /// The original's outcome.
    pub(super) outcome: Outcome,
    /// How long a candidate may run on `toolchain`, unless that is the question.
    pub(in crate::reduce) limit: Option<Duration>,
    /// Unless two builds check each other, the wrong line as expected and as observed: both must stay.
    pub(super) pinned: Option<(String, String)>,
    /// Whether an audit has failed, so that every candidate has one.
    pub(super) is_strict: AtomicBool,
    pub(super) notes: Vec<String>,
}

impl Guard<'_> {
    /// Whether a second compiler reads the directives.
    fn has_reference(&self) -> bool {
        self.checks.iter().any(|check| check.method == Method::Reference)
    }

    /// The change that must go on curing each candidate.
    pub(in crate::reduce) fn remedy(&self) -> Option<&Remedy<'_>> {
        if let Warrant::Cured(remedy) = &self.warrant { Some(remedy) } else { None }
    }

    /// Which edits it could not judge.
    pub(in crate::reduce) fn caution(&self) -> Caution {
        let at_run_time = self.outcome.executed();
        // Such a change would also cure a mapping error that an edit has made.
        let hides_errors = at_run_time && self.remedy().is_some_and(Remedy::moves_data);
        Caution { unwitnessed: !self.has_reference() || hides_errors, at_run_time }
    }

    /// Whether nothing could tell a candidate that has lost its meaning.
    pub(in crate::reduce) fn is_blind(&self) -> bool {
        !self.checks.iter().any(|check| match self.outcome {
            Outcome::WrongAnswer => check.agrees,
            outcome => outcome.is_build_failure() || check.limit.is_some(),
        })
    }

    /// The check that supplies the expected output.
    fn supplier(&self) -> Option<usize> {
        self.checks.iter().position(|check| check.agrees)
    }

    /// `candidate` with its own expected output, if the check that supplies that passes it.
    pub(in crate::reduce) fn with_expected(&self, candidate: Sample) -> Result<Option<Sample>, Stop> {
        let Some(supplier) = self.supplier() else {
            return Ok(Some(Sample {
                expected: candidate.expected.filter(|_| self.is_blind()),
                ..candidate
            }));
        };
        let output = self.output_of(&self.checks[supplier], &candidate.clone().named(REPRODUCER))?;
        Ok(output.map(|output| Sample { expected: Some(output), ..candidate }))
    }

    /// A valid program with its own expected output. A candidate for a wrong answer has been given that already.
    pub(in crate::reduce) fn vouch(
        &self,
        candidate: Sample,
        occasion: Occasion,
    ) -> Result<Option<Sample>, Stop> {
        let is_supplied = occasion == Occasion::Candidate && self.outcome == Outcome::WrongAnswer;
        let Some(candidate) = (if is_supplied { Some(candidate) } else { self.with_expected(candidate)? })
        else {
            return Ok(None);
        };
        let sample = candidate.clone().named(REPRODUCER);
        // Most controls end here, which spares them the other builds.
        let is_fit = match occasion {
            Occasion::Control if self.outcome != Outcome::Hang => {
                self.own_result(&sample)?.unless_outage()?.outcome.passed()
            }
            Occasion::Candidate => self.keeps_its_line(&sample)? && self.fails_with_shared_memory(&sample)?,
            _ => true,
        };
        if !is_fit {
            return Ok(None);
        }
        let mut on_host = None;
        for (at, check) in self.checks.iter().enumerate() {
            if Some(at) == self.supplier() || !self.is_due(check, occasion) {
                continue;
            }
            let Some(output) = self.output_of(check, &sample)? else { return Ok(None) };
            let model = match check.method {
                _ if check.agrees => sample.expected.as_ref(),
                Method::Reference | Method::Plain => None,
                _ => check.limit.map(|_| &*on_host.get_or_insert_with(|| output.clone())),
            };
            if model.is_some_and(|model| sample.compare(model, &output).is_some()) {
                return Ok(None);
            }
        }
        Ok(Some(candidate))
    }

    fn is_due(&self, check: &Inspection<'_>, occasion: Occasion) -> bool {
        let is_dear = match check.method {
            Method::Reference | Method::Sanitisers => false,
            // Where the directives change the output, nothing else checks that of the sanitised build.
            Method::Refilled => check.agrees,
            Method::Optimised => !self.outcome.executed() && self.has_reference(),
            Method::Valgrind | Method::Plain => true,
        };
        !is_dear
            || match occasion {
                Occasion::Candidate => self.is_strict.load(Relaxed),
                Occasion::Control | Occasion::Audit => true,
                Occasion::Repeat => false,
            }
    }

    /// What `sample` prints in a check that it passes.
    fn output_of(&self, check: &Inspection<'_>, sample: &Sample) -> Result<Option<String>, Stop> {
        let build = check.build(self.runner, sample)?;
        let result = build.run(&check.launch(sample, None))?.unless_outage()?;
        if !check.is_passed(&result) {
            return Ok(None);
        }
        for &shake in check.shakes.iter().flatten().filter(|_| self.outcome == Outcome::WrongAnswer) {
            if sample
                .compare(&result.stdout, &build.run(&check.launch(sample, Some(shake)))?.stdout)
                .is_some()
            {
                return Ok(None);
            }
        }
        Ok(Some(result.stdout))
    }

    /// What the failing toolchain does with `sample`.
    pub(in crate::reduce) fn own_result(&self, sample: &Sample) -> Result<Execution, Cancelled> {
        let sample = sample.clone().named(REPRODUCER);
        let compile_only = sample.compile_only || !self.outcome.executed();
        let request = Request { in_series: true, compile_only, ..sample.request() };
        self.runner.run(self.toolchain, &request, &Launch { limit: self.limit, ..sample.launch() })
    }

    /// Whether it has the line that is pinned, if one is.
    fn keeps_its_line(&self, sample: &Sample) -> Result<bool, Stop> {
        let Some((right, wrong)) = &self.pinned else { return Ok(true) };
        let prints = |text: &str, wanted: &str| {
            wanted.is_empty() || text.lines().any(|line| sample.compare(wanted, line).is_none())
        };
        Ok(prints(sample.expected.as_deref().unwrap_or_default(), right)
            && (wrong.is_empty() || prints(&self.own_result(sample)?.unless_outage()?.stdout, wrong)))
    }

    /// Where that is what rules out a mapping error.
    fn fails_with_shared_memory(&self, sample: &Sample) -> Result<bool, Stop> {
        let Warrant::SharedToo(sibling) = &self.warrant else { return Ok(true) };
        let limit = if self.outcome == Outcome::Hang { Some(Duration::from_secs(2)) } else { sibling.limit };
        let result = sibling.build(self.runner, sample)?.run(&Launch { limit, ..sample.launch() })?;
        Ok(result.unless_outage()?.outcome == self.outcome)
    }

    /// Whether a program that the search has reached passes the dear checks too. If not, they bind every candidate from now on.
    pub(in crate::reduce) fn audit(&self, sample: Sample) -> Result<bool, Stop> {
        let has_more = self.checks.iter().any(|check| !self.is_due(check, Occasion::Repeat));
        let passes = !has_more || self.vouch(sample, Occasion::Audit)?.is_some();
        self.is_strict.fetch_or(!passes, Relaxed);
        Ok(passes)
    }

    /// Why a reproducer is no finding, if it is none. One that reads an undefined value or races can pass the checks once by luck.
    pub(in crate::reduce) fn doubt(&self, reproducer: &Sample) -> Result<Option<SetAside>, Stop> {
        if let Warrant::Lacking(lack) = &self.warrant {
            return Ok(Some(SetAside::Disputed(lack.clone())));
        }
        let first = if self.is_strict.load(Relaxed) { Occasion::Audit } else { Occasion::Repeat };
        for occasion in
            [first].into_iter().chain([Occasion::Repeat; REPEATS]).filter(|_| self.outcome.executed())
        {
            let is_same = |again: Sample| match (&again.expected, &reproducer.expected) {
                (Some(again), Some(before)) => reproducer.compare(before, again).is_none(),
                (again, before) => again == before,
            };
            if !self.vouch(reproducer.clone(), occasion)?.is_some_and(is_same) {
                let why = "Its reference or host build does not always give one result.";
                return Ok(Some(SetAside::SuspectOracle(why.to_owned())));
            }
        }
        Ok(None)
    }

    /// What a reproducer's legality rests on, a sentence each.
    pub(in crate::reduce) fn sentences(&self) -> Vec<String> {
        let checks = self.checks.iter().map(Inspection::sentence);
        let mut sentences = Vec::from_iter(checks.chain(self.warrant.sentence()).chain(self.caveat()));
        sentences.dedup();
        sentences
    }

    /// What someone who waits for the reduction should know.
    pub(in crate::reduce) fn notes(&self) -> Vec<String> {
        let dispute = if let Warrant::Lacking(lack) = &self.warrant { Some(lack.clone()) } else { None };
        self.notes
            .iter()
            .cloned()
            .chain(self.warrant.sentence())
            .chain(dispute)
            .chain(self.caveat())
            .collect()
    }

    /// What the reduction has to do without.
    fn caveat(&self) -> Option<String> {
        let lack = if self.outcome.is_build_failure() {
            "accepts the original"
        } else {
            "of the same memory kind runs the original correctly"
        };
        let steps = if self.is_blind() {
            "Nor does a host build with the directives off, so only comments and unused declarations are removed."
        } else {
            "So no second compiler checks its directives, and only the safe steps are taken: a directive goes as a whole or with its variables."
        };
        self.caution().unwitnessed.then(|| format!("No other toolchain {lack}. {steps}"))
    }
}
