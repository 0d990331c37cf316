//! Decides whether a written program has a failure on one toolchain that may be the toolchain's, and on what evidence.

use std::sync::atomic::AtomicBool;

use super::{
    checks::Guard,
    expectation::{Outputs, is_peer, shares_memory},
    hosts::{HostBuilds, LONG_LINES},
    inspection::{Inspection, Method, limit_after, plain_run},
    panel::{Deposition, Panel},
    warrant::Warrant,
};
use crate::{
    base::process::{Cancelled, shell_join},
    ir::Frontend,
    reduce::remedy::Remedy,
    run::{Execution, Outcome, Request, Runner, SLOWER, Sample, name_forms},
    toolchain::Toolchain,
};

/// Why there is nothing to reduce.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unfit {
    /// The program does not fail, as far as this says.
    #[error("{0}")]
    NoFailure(String),
    /// The program is at fault, or may be.
    #[error("{0}")]
    Unproven(String),
    /// The work was cancelled.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Looks for a change that cures a failure of the original, which should print what the sample says.
pub(in crate::reduce) type RemedySearch<'s, 'a> =
    dyn Fn(&Sample, &Execution) -> Result<Option<Remedy<'a>>, Cancelled> + 's;

/// A failure, and what the other builds say about it.
struct Inquest<'h, 'a> {
    runner: &'a Runner,
    own: &'a Toolchain,
    sample: &'h Sample,
    failure: &'h Execution,
    others: &'h [Deposition<'a>],
    hosts: &'h HostBuilds<'a>,
    /// Whose the expected output is, unless it was given.
    source: Option<&'h str>,
}

fn in_words(result: &Execution) -> String {
    [result.outcome.to_string(), result.message.clone()].join(": ").trim_end_matches([':', ' ']).to_owned()
}

impl<'a> Panel<'a> {
    /// The guard for the program's failure on `own`, and the program with its expected output and its leeway.
    pub(in crate::reduce) fn hear(
        &mut self,
        own: &'a Toolchain,
        find_remedy: &RemedySearch<'_, 'a>,
    ) -> Result<(Guard<'a>, Sample), Unfit> {
        let (runner, mut sample) = (self.bench.runner, self.sample.clone());
        let runs = self.own_runs(own)?;
        if !runs[0].outcome.is_failure() && runs[0].outcome != Outcome::Correct {
            return Err(Unfit::NoFailure(in_words(&runs[0])));
        }
        refuse_long_lines(runner, own, &sample, &runs[0])?;
        if let Some(agreement) = (Outputs { runner, own, runs: &runs, others: &[] }).agreement(&sample) {
            return Err(Unfit::NoFailure(agreement));
        }
        let (others, own_flags) = self.others(own, &mut sample)?;
        let outputs = Outputs { runner, own, runs: &runs, others: &others };
        if let Some(agreement) = outputs.agreement(&sample) {
            return Err(Unfit::NoFailure(agreement));
        }
        let mut hosts = HostBuilds::find(runner, self.bench.toolchains, own, &mut sample)?;
        *self.sample.leeway_mut() = sample.leeway();
        if let Some(agreement) = outputs.agreement(&sample) {
            return Err(Unfit::NoFailure(agreement));
        }
        let expectation = outputs.settle(&hosts, &mut sample)?;
        let judged = |run: &Execution| {
            let mismatch =
                sample.expected.as_ref().and_then(|expected| sample.compare(expected, &run.stdout));
            run.clone().with_mismatch(own, mismatch)
        };
        let judged = Vec::from_iter(runs.iter().map(judged));
        let Some(failure) = judged.iter().find(|run| run.outcome != Outcome::Correct) else {
            return Err(match (expectation.disagreement, &sample.expected) {
                (Some(disagreement), _) => Unfit::Unproven(disagreement),
                (None, Some(expected)) => {
                    Unfit::NoFailure(outputs.in_words(&sample, expected, expectation.source.as_deref()))
                }
                (None, None) => Unfit::NoFailure(
                    "it runs to its end, and there is nothing to compare its output with".to_owned(),
                ),
            });
        };
        if !failure.outcome.is_failure() {
            return Err(Unfit::NoFailure(in_words(failure)));
        }
        if hosts.objection.is_none() {
            hosts.look_closer(runner, &sample)?;
        }
        if let Some(objection) = hosts.objection.as_ref().filter(|_| failure.outcome.executed()) {
            let why =
                format!("with the directives off, {objection}, so the failure may be the program's own");
            return Err(Unfit::Unproven(why));
        }

        let source = expectation.source.as_deref();
        let inquest =
            Inquest { runner, own, sample: &sample, failure, others: &others, hosts: &hosts, source };
        let (reference, mut warrant) = inquest.warrant(find_remedy)?;
        let mut plain = expectation.plain;
        if plain.is_none()
            && inquest.needs_own_word()
            && let Some((check, result)) = plain_run(runner, own, &sample)?
        {
            match inquest.outcome_of(&result) {
                Outcome::Correct => plain = sample.expected.as_ref().map(|_| check),
                outcome if outcome == failure.outcome && inquest.needs_no_directives(reference)? => {
                    warrant = Warrant::Lacking(format!(
                        "The compilers disagree: it fails on {} even without directives and optimisation, so it may rely \
                     on something that its language leaves open.",
                        own.name
                    ))
                }
                _ => {}
            }
        }
        let mut guard = inquest.guard(reference, warrant, plain, &judged);
        if !own_flags.is_empty() {
            let (family, flags) = (&own.family, shell_join(own_flags));
            guard.notes.push(format!("Only {family}'s compilers get {flags}, which others do not know."));
        }
        Ok((guard, sample))
    }
}

/// That gfortran stops at column 132 is its documented default.
fn refuse_long_lines(
    runner: &Runner,
    own: &Toolchain,
    sample: &Sample,
    result: &Execution,
) -> Result<(), Unfit> {
    if result.outcome != Outcome::Rejected || own.family != "gcc" || sample.frontend() != Frontend::Fortran {
        return Ok(());
    }
    let mut request = Request { compile_only: true, ..sample.request() };
    request.flags.push(LONG_LINES.to_owned());
    if runner.build(own, &request)?.result().message == result.message {
        return Ok(());
    }
    Err(Unfit::Unproven(format!(
        "a line is longer than this compiler reads, perhaps once its macros are expanded; \
         `--flags-for gcc={LONG_LINES}` lifts the limit"
    )))
}

impl<'h, 'a> Inquest<'h, 'a> {
    fn is_expected(&self, output: &str) -> bool {
        self.sample.expected.as_ref().is_none_or(|expected| self.sample.compare(expected, output).is_none())
    }

    /// How another result ends, with its output compared.
    fn outcome_of(&self, result: &Execution) -> Outcome {
        let is_wrong = result.outcome == Outcome::Correct && !self.is_expected(&result.stdout);
        if is_wrong { Outcome::WrongAnswer } else { result.outcome }
    }

    /// Whether only other families vouch for what the program should do at run time.
    fn needs_own_word(&self) -> bool {
        let others = self.others.iter().map(|other| (other.toolchain, &other.result));
        let mut runs = others.chain(self.hosts.run.as_ref().map(|(host, result)| (*host, result)));
        self.failure.outcome.executed()
            && !runs.any(|(toolchain, result)| {
                toolchain.family == self.own.family && self.outcome_of(result) == Outcome::Correct
            })
    }

    /// Whether `reference` is correct without directives too.
    fn needs_no_directives(&self, reference: Option<&Deposition<'a>>) -> Result<bool, Cancelled> {
        let plain = reference
            .map(|reference| plain_run(self.runner, reference.toolchain, self.sample))
            .transpose()?;
        Ok(plain.flatten().is_some_and(|(_, result)| self.outcome_of(&result) == Outcome::Correct))
    }

    /// The best of the others that `is_fit`: one that is correct, of another family, and cheap.
    fn best(&self, is_fit: impl Fn(&Deposition<'a>) -> bool) -> Option<&'h Deposition<'a>> {
        self.others.iter().filter(|other| is_fit(other)).min_by_key(|Deposition { toolchain, result }| {
            (
                self.outcome_of(result) != Outcome::Correct,
                toolchain.family == self.own.family,
                !is_peer(self.own, toolchain),
                toolchain.target.is_gpu(),
            )
        })
    }

    /// The reference, and why the failure is or is not taken for the toolchain's.
    fn warrant(
        &self,
        find_remedy: &RemedySearch<'_, 'a>,
    ) -> Result<(Option<&'h Deposition<'a>>, Warrant<'a>), Unfit> {
        if self.failure.outcome.executed() {
            self.check_time()?;
            return self.at_run_time(find_remedy);
        }
        let builds = |other: &Deposition<'_>| {
            other.result.outcome == Outcome::Compiled || other.result.outcome.executed()
        };
        let reference = self.best(builds);
        if !self.failure.outcome.is_refusal() {
            return Ok((reference, Warrant::Evident));
        }
        let Some(accepting) = reference else {
            return Err(Unfit::Unproven(format!(
                "it is rejected ({}) and no other toolchain accepts it, so the failure may be the program's own",
                self.failure.message
            )));
        };
        // A compiler may lack a check as well as have a wrong one.
        let dispute = format!(
            "The compilers disagree: {} refuses it and {} accepts it, which does not show that it is legal.",
            self.own.name, accepting.toolchain.name
        );
        Ok((
            reference,
            find_remedy(self.sample, self.failure)?.map_or(Warrant::Lacking(dispute), Warrant::Cured),
        ))
    }

    fn at_run_time(
        &self,
        find_remedy: &RemedySearch<'_, 'a>,
    ) -> Result<(Option<&'h Deposition<'a>>, Warrant<'a>), Unfit> {
        let is_correct = |other: &Deposition<'_>| self.outcome_of(&other.result) == Outcome::Correct;
        if let Some(peer) = self.best(|other| is_correct(other) && is_peer(self.own, other.toolchain)) {
            return Ok((Some(peer), Warrant::Evident));
        }
        let shared = self.best(|other| is_correct(other) && shares_memory(other.toolchain));
        let fails_too = |other: &Deposition<'_>| self.outcome_of(&other.result) == self.failure.outcome;
        let sibling = self.best(|other| {
            fails_too(other) && shares_memory(other.toolchain) && other.toolchain.family == self.own.family
        });
        if let Some((sibling, _)) = sibling.zip(shared) {
            let check = Inspection::new(Method::Reference, sibling.toolchain, Vec::new());
            let limit = Some(limit_after(sibling.toolchain, &sibling.result));
            return Ok((shared, Warrant::SharedToo(Inspection { limit, ..check })));
        }
        let host_is_correct = self.hosts.output().is_some_and(|output| self.is_expected(output));
        let is_right_somewhere = shared.is_some() || host_is_correct;
        if is_right_somewhere && let Some(remedy) = find_remedy(self.sample, self.failure)? {
            return Ok((shared, Warrant::Cured(remedy)));
        }
        let (failure, right) = (in_words(self.failure), shared.map(|shared| &*shared.toolchain.name));
        if !shares_memory(self.own) && sibling.is_none() && is_right_somewhere {
            return Err(Unfit::Unproven(format!(
                "it probably has a mapping error: it fails with {} memory ({failure}), and only shared memory gives \
                 the expected result ({}). Check that each variable is copied to the device before it is read \
                 there, and back before the host reads it",
                self.own.memory,
                right.unwrap_or("a host build with the directives off")
            )));
        }
        if let Some(source) = self.source.filter(|_| self.failure.outcome == Outcome::WrongAnswer) {
            return Err(Unfit::Unproven(format!(
                "its output is not that of {source} ({}), but the directives may change it, and no toolchain shows \
                 that they do not",
                self.failure.message
            )));
        }
        let host_fails_too =
            self.hosts.run.as_ref().filter(|(_, run)| self.outcome_of(run) == self.failure.outcome);
        let companion = self.best(|other| fails_too(other) && other.toolchain.family != self.own.family);
        let companion = companion.map(|other| format!("on {}", other.toolchain.name));
        match companion.or(host_fails_too.map(|_| "with the directives off".to_owned())) {
            Some(elsewhere) => Err(Unfit::Unproven(format!(
                "it fails ({failure}), but so it does {elsewhere}, so the failure may be the program's own. {}",
                self.advice()
            ))),
            None => {
                let lack = "No toolchain runs it correctly with its directives on, so nothing shows that it is legal.";
                Ok((None, Warrant::Lacking(lack.to_owned())))
            }
        }
    }

    /// For a program that fails everywhere.
    fn advice(&self) -> &'static str {
        match self.failure.outcome {
            Outcome::WrongAnswer => "--expect is for the whole output, unless --only chooses lines",
            Outcome::Hang => "If it needs more time, raise `run-limit` in offsmith.toml",
            _ => "It runs in a folder of its own; --input and --stdin give it what it reads",
        }
    }

    /// A program that is merely slow is no hang.
    fn check_time(&self) -> Result<(), Unfit> {
        let runs =
            self.others.iter().map(|other| &other.result).chain(self.hosts.run.as_ref().map(|(_, run)| run));
        let quickest = runs.filter(|run| run.outcome == Outcome::Correct).map(|run| run.run_time).min();
        let limit = self.own.limits().run;
        match quickest.filter(|time| self.failure.outcome == Outcome::Hang && *time * SLOWER > limit) {
            Some(time) => Err(Unfit::Unproven(format!(
                "it passes the time limit of {} s, but takes {:.1} s at best, so it may only be slow. {}",
                limit.as_secs_f64(),
                time.as_secs_f64(),
                self.advice()
            ))),
            None => Ok(()),
        }
    }

    fn guard(
        &self,
        reference: Option<&Deposition<'a>>,
        warrant: Warrant<'a>,
        plain: Option<Inspection<'a>>,
        runs: &[Execution],
    ) -> Guard<'a> {
        let Self { runner, own, sample, failure, .. } = *self;
        let agrees = |output: &str| sample.expected.is_some() && self.is_expected(output);
        let reference = reference.map(|Deposition { toolchain, result }| {
            let check = Inspection::new(Method::Reference, toolchain, Vec::new()).after(result);
            Inspection { agrees: check.limit.is_some() && agrees(&result.stdout), ..check }
        });
        let host_agrees = self.hosts.output().is_some_and(agrees);
        let hosts = self
            .hosts
            .checks
            .iter()
            .map(|check| Inspection { agrees: host_agrees && check.limit.is_some(), ..check.clone() });
        let plain = plain.map(|check| Inspection { agrees: true, ..check });
        let mut checks = Vec::from_iter(reference.into_iter().chain(hosts).chain(plain));
        checks.sort_by_key(|check| check.method);

        // One build alone would supply any output at all, even that of an undefined variable.
        let is_cross_checked = host_agrees
            && match &warrant {
                Warrant::Cured(remedy) => !remedy.moves_data(),
                _ => checks[0].method == Method::Reference,
            };
        let pinned = failure.mismatch.as_ref().filter(|_| !is_cross_checked).map(|mismatch| {
            let is_steady = runs.iter().all(|run| run.mismatch.as_ref() == Some(mismatch));
            (mismatch.expected.clone(), if is_steady { mismatch.observed.clone() } else { String::new() })
        });
        let left_out = sample.leeway().trimmed_to([&*failure.stdout]).left_out;
        let left_out = (!left_out.is_empty() && failure.outcome.executed()).then(|| {
            format!(
                "Lines like {} change from run to run or between builds, and are left out.",
                name_forms(&left_out)
            )
        });
        Guard {
            runner,
            toolchain: own,
            checks,
            warrant,
            outcome: failure.outcome,
            limit: (failure.outcome.executed() && failure.outcome != Outcome::Hang)
                .then(|| limit_after(own, failure)),
            pinned,
            is_strict: AtomicBool::new(false),
            notes: Vec::from_iter(left_out),
        }
    }
}
