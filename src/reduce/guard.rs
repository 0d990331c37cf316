//! Keeps written sources valid while they shrink. No oracle can read them, so the rule is that every
//! check which the original passes, each candidate must pass too.

use std::time::Duration;

use super::{Sanitised, Stop};
use crate::{
    base::process::Cancelled,
    ir::Language,
    run::{Execution, Launch, Outcome, REPRODUCER, Request, Runner, Sample, compare},
    toolchain::{Memory, Toolchain},
};

/// A candidate that runs this many times longer than the original has lost the way out of a loop.
const SLOWER: u32 = 20;
const SHORTEST_LIMIT: Duration = Duration::from_secs(3);
/// How often the checks are repeated on the final reproducer.
const REPEATS: usize = 3;

/// Why there is nothing to reduce.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    /// The program does not fail.
    #[error("it does not fail on {toolchain} ({outcome})")]
    NoFailure {
        /// Where it was run.
        toolchain: String,
        /// What happened there.
        outcome: String,
    },
    /// The program is at fault, or may be.
    #[error("{0}, so the failure may be the program's own")]
    Invalid(String),
    /// The work was cancelled.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    /// A host build with the directives off, under sanitizers.
    Sanitisers,
    /// The same optimised, which gives undefined variables other values and other warnings.
    Optimised,
    /// A host build with other values in undefined variables. It must print what the sanitised build
    /// prints, which shows their use even where the directives change the output.
    Refilled,
    /// Another toolchain's usual build.
    Reference,
}

/// A check that the original has passed.
struct Check<'a> {
    method: Method,
    toolchain: &'a Toolchain,
    flags: Vec<String>,
    /// How long a candidate may run; `None` if it is only built.
    limit: Option<Duration>,
    /// Whether it printed the expected output.
    agrees: bool,
}

/// The checks for one program's failure on one toolchain.
pub(super) struct Guard<'a> {
    runner: &'a Runner,
    toolchain: &'a Toolchain,
    checks: Vec<Check<'a>>,
    /// The original's outcome.
    pub(super) outcome: Outcome,
    /// The original's expected output, as given or as the checks agree.
    pub(super) expected: Option<String>,
    /// Unless a reference and a host build check each other, the first wrong line as expected and as
    /// observed: both must stay.
    pinned: Option<(String, String)>,
}

impl<'a> Guard<'a> {
    /// Runs `original` on `toolchain`, and finds the checks that it passes among `all` toolchains.
    pub(super) fn new(
        runner: &'a Runner,
        toolchain: &'a Toolchain,
        all: &'a [Toolchain],
        original: &Sample,
    ) -> Result<Self, Unfit> {
        let sample = original.clone().named(REPRODUCER);
        let run =
            |expected| runner.run(toolchain, &sample.request(), &Launch { expected, ..Launch::default() });
        let mut own = run(sample.expected.clone())?;
        let no_failure = |own: &Execution| Unfit::NoFailure {
            toolchain: toolchain.name.clone(),
            outcome: [own.outcome.to_string(), own.message.clone()]
                .join(": ")
                .trim_end_matches([':', ' '])
                .to_owned(),
        };
        if !own.outcome.is_failure() && own.outcome != Outcome::Correct {
            return Err(no_failure(&own));
        }
        let mut guard = Self {
            runner,
            toolchain,
            checks: Vec::new(),
            outcome: own.outcome,
            expected: sample.expected.clone(),
            pinned: None,
        };
        guard.find_reference(all, &sample)?;
        guard.find_host_checks(all, &sample)?;
        guard.checks.sort_by_key(|check| check.method == Method::Reference);

        if own.outcome == Outcome::Correct && guard.expected != sample.expected {
            own = run(guard.expected.clone())?;
            guard.outcome = own.outcome;
        }
        if matches!(own.outcome, Outcome::Rejected | Outcome::LinkError) && !guard.has_reference() {
            return Err(Unfit::Invalid(format!(
                "{} rejects it ({}) and no other toolchain accepts it",
                toolchain.name, own.message
            )));
        }
        // One build alone would supply any output at all, even that of an undefined variable.
        let is_cross_checked = guard.has_reference()
            && guard.checks.iter().any(|check| check.agrees && check.method != Method::Reference);
        if let Some(mismatch) = own.mismatch.as_ref().filter(|_| !is_cross_checked) {
            let line = |text: &str| text.lines().nth(mismatch.line).unwrap_or_default().to_owned();
            let observed = line(&own.stdout);
            let is_steady = line(&run(None)?.stdout) == observed;
            guard.pinned = Some((
                line(guard.expected.as_deref().unwrap_or_default()),
                if is_steady { observed } else { String::new() },
            ));
        }
        if own.outcome.is_failure() || own.outcome == Outcome::Correct && sample.expected.is_some() {
            Ok(guard)
        } else {
            Err(no_failure(&own))
        }
    }

    /// Takes the first toolchain that is correct on the original, from another family if there is one.
    fn find_reference(&mut self, all: &'a [Toolchain], sample: &Sample) -> Result<(), Cancelled> {
        let (own, only_builds) = (self.toolchain, self.outcome.is_build_failure());
        let same_memory = |other: &Toolchain| match (own.memory, other.memory) {
            (Memory::Shared | Memory::Unified, Memory::Shared | Memory::Unified)
            | (Memory::Managed, Memory::Separate) => true,
            (own, other) => own == other,
        };
        let is_fit = |other: &&Toolchain| {
            other.name != own.name
                && other.supports(sample.dialect)
                && (only_builds || (same_memory(other) && other.can_run()))
        };
        let mut others: Vec<_> = all.iter().filter(is_fit).collect();
        others.sort_by_key(|other| (other.family == own.family, !same_memory(other), other.target.is_gpu()));
        let mut accepting = None;
        for toolchain in others {
            let check =
                Check { method: Method::Reference, toolchain, flags: Vec::new(), limit: None, agrees: false };
            let result = check.run(self.runner, sample, true)?;
            let is_right =
                sample.expected.as_ref().is_none_or(|expected| compare(expected, &result.stdout).is_none());
            if result.outcome == Outcome::Correct && is_right {
                return self.adopt(check, &result, sample);
            }
            let builds = result.outcome == Outcome::Compiled || result.outcome.executed();
            accepting = accepting.or((only_builds && builds).then_some(check));
        }
        self.checks.extend(accepting);
        Ok(())
    }

    fn find_host_checks(&mut self, all: &'a [Toolchain], sample: &Sample) -> Result<(), Unfit> {
        let mut hosts: Vec<_> =
            all.iter().filter_map(|one| Sanitised::toolchain([one], sample.dialect)).collect();
        // The failure may show even with the directives off.
        hosts.sort_by_key(|host| host.name == self.toolchain.name);
        self.find_host_check(&hosts, sample, Method::Sanitisers)?;
        self.find_refilled(sample)?;
        if self.has_reference() { Ok(()) } else { self.find_host_check(&hosts, sample, Method::Optimised) }
    }

    /// Adds the refilled build, if nothing else checks the sanitised build's output.
    fn find_refilled(&mut self, sample: &Sample) -> Result<(), Cancelled> {
        let is_unchecked =
            |check: &&Check<'_>| check.method == Method::Sanitisers && check.limit.is_some() && !check.agrees;
        let Some(sanitised) = self.checks.iter().find(is_unchecked) else { return Ok(()) };
        let output = sanitised.run(self.runner, sample, true)?.stdout;
        for flags in strictness(sanitised.toolchain, sample, Method::Refilled) {
            let check = Check { method: Method::Refilled, flags, ..*sanitised };
            let result = check.run(self.runner, sample, true)?;
            if result.outcome == Outcome::Correct && compare(&output, &result.stdout).is_none() {
                self.checks.push(check);
                break;
            }
        }
        Ok(())
    }

    /// Takes the first host that runs the original to its end, or else one that builds it.
    fn find_host_check(
        &mut self,
        hosts: &[&'a Toolchain],
        sample: &Sample,
        method: Method,
    ) -> Result<(), Unfit> {
        let mut building = None;
        for toolchain in hosts {
            for flags in strictness(toolchain, sample, method) {
                let check = Check { method, toolchain, flags, limit: None, agrees: false };
                let result = check.run(self.runner, sample, true)?;
                match Sanitised::report(&result).map(str::trim) {
                    Some(report) if !self.outcome.is_build_failure() => {
                        return Err(Unfit::Invalid(format!(
                            "with the directives off, a sanitizer reports `{report}`"
                        )));
                    }
                    None if result.outcome == Outcome::Correct => {
                        return Ok(self.adopt(check, &result, sample)?);
                    }
                    _ if result.outcome.executed() || result.outcome == Outcome::Compiled => {
                        building = building.or(Some(check));
                        break;
                    }
                    _ => {}
                }
            }
        }
        self.checks.extend(building);
        Ok(())
    }

    /// Adds a check that ran the original to its end. The first whose output is steady supplies the
    /// expected output, if none was given.
    fn adopt(&mut self, mut check: Check<'a>, result: &Execution, sample: &Sample) -> Result<(), Cancelled> {
        check.limit = Some((result.run_time * SLOWER).max(SHORTEST_LIMIT));
        // With its directives off, a correct program may print something else.
        let may_supply = check.method == Method::Reference || self.outcome != Outcome::Correct;
        if self.expected.is_none()
            && may_supply
            && compare(&result.stdout, &check.run(self.runner, sample, true)?.stdout).is_none()
        {
            self.expected = Some(result.stdout.clone());
        }
        check.agrees =
            self.expected.as_ref().is_some_and(|expected| compare(expected, &result.stdout).is_none());
        self.checks.push(check);
        Ok(())
    }

    /// Whether a second compiler reads the directives.
    pub(super) fn has_reference(&self) -> bool {
        self.checks.iter().any(|check| check.method == Method::Reference)
    }

    /// Whether nothing could tell a candidate that has lost its meaning.
    pub(super) fn is_blind(&self) -> bool {
        !self.checks.iter().any(|check| match self.outcome {
            Outcome::WrongAnswer | Outcome::Correct => check.agrees,
            outcome => outcome.is_build_failure() || check.limit.is_some(),
        })
    }

    /// A valid candidate with its own expected output. A control need not keep the wrong answer.
    pub(super) fn vouch(&self, candidate: Sample, is_control: bool) -> Result<Option<Sample>, Stop> {
        let sample = candidate.clone().named(REPRODUCER);
        let (mut output, mut sanitised): (Option<String>, _) = (None, String::new());
        for check in &self.checks {
            let result = check.run(self.runner, &sample, check.limit.is_some())?.unless_outage()?;
            let model = match check.method {
                Method::Refilled => Some(&sanitised),
                _ => output.as_ref().filter(|_| check.agrees),
            };
            let differs = model.is_some_and(|model| compare(model, &result.stdout).is_some());
            if !result.outcome.passed() || Sanitised::report(&result).is_some() || differs {
                return Ok(None);
            }
            if check.method == Method::Sanitisers {
                sanitised.clone_from(&result.stdout);
            }
            output = check.agrees.then_some(result.stdout).or(output);
        }
        let expected = output.or(candidate.expected.clone().filter(|_| self.is_blind()));
        if let Some((right, wrong)) = self.pinned.as_ref().filter(|_| !is_control) {
            let prints = |text: &str, wanted: &str| {
                wanted.is_empty() || text.lines().any(|line| compare(wanted, line).is_none())
            };
            if !prints(expected.as_deref().unwrap_or_default(), right)
                || !prints(
                    &self
                        .runner
                        .run(
                            self.toolchain,
                            &Request { in_series: true, ..sample.request() },
                            &Launch::default(),
                        )?
                        .unless_outage()?
                        .stdout,
                    wrong,
                )
            {
                return Ok(None);
            }
        }
        Ok(Some(Sample { expected, ..candidate }))
    }

    /// Whether the checks go on giving a reproducer the same expected output. One that reads an
    /// undefined value or races can pass them once by luck.
    pub(super) fn is_steady(&self, reproducer: &Sample) -> Result<bool, Stop> {
        if self.outcome.is_build_failure() {
            return Ok(true);
        }
        for _ in 0..REPEATS {
            if self.vouch(reproducer.clone(), true)?.is_none_or(|again| again.expected != reproducer.expected)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What a reproducer's legality rests on, a sentence each.
    pub(super) fn sentences(&self) -> Vec<String> {
        let describe = |check: &Check<'_>| {
            let name = &check.toolchain.name;
            let output = if check.agrees { " and prints the expected output" } else { "" };
            match (check.method, check.limit) {
                (Method::Reference, None) => format!("{name} accepts it."),
                (Method::Reference, Some(_)) => format!(
                    "The reference {name}, with {} memory, runs it to its end{output}.",
                    check.toolchain.memory
                ),
                (Method::Sanitisers, Some(_)) => {
                    format!(
                        "Built by {name} with the directives off, it is clean under AddressSanitizer and UBSan{output}."
                    )
                }
                (Method::Optimised, Some(_)) => {
                    format!("Optimised by {name} with the directives off, it runs to its end{output}.")
                }
                (Method::Refilled, Some(_)) => {
                    "With the directives off, its output does not depend on undefined variables.".to_owned()
                }
                (_, None) => format!("{name} builds it with the directives off."),
            }
        };
        let mut sentences: Vec<_> = self.checks.iter().map(describe).chain(self.caveat()).collect();
        sentences.dedup();
        sentences
    }

    /// What the reduction had to do without.
    pub(super) fn caveat(&self) -> Option<String> {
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
        (!self.has_reference()).then(|| format!("No other toolchain {lack}. {steps}"))
    }
}

impl Check<'_> {
    fn run(&self, runner: &Runner, sample: &Sample, runs: bool) -> Result<Execution, Cancelled> {
        let mut request = Request { directives_off: self.method != Method::Reference, ..sample.request() };
        let mut launch = Launch { limit: self.limit, ..Launch::default() };
        request.compile_only |= !runs;
        request.in_series = true;
        if self.method == Method::Sanitisers {
            Sanitised::prepare(&mut request, &mut launch);
        }
        request.flags.extend(self.flags.iter().cloned());
        runner.run(self.toolchain, &request, &launch)
    }
}

/// Flags for a host check, strictest first. The original may itself trip a warning, or call the
/// run-time library.
fn strictness(toolchain: &Toolchain, sample: &Sample, method: Method) -> Vec<Vec<String>> {
    let (is_gcc, is_c) = (toolchain.family == "gcc", sample.dialect.language() == Language::C);
    // Undefined variables get values that show, by differing from those of the other checks.
    let mut always = match (method, is_c) {
        (Method::Sanitisers, true) => vec!["-ftrivial-auto-var-init=pattern"],
        (Method::Sanitisers, false) => vec![
            "-finit-integer=-77777",
            "-finit-real=nan",
            "-finit-logical=true",
            "-finit-character=63",
            "-finit-derived",
        ],
        (Method::Refilled, true) => vec!["-O0", "-ftrivial-auto-var-init=zero"],
        (Method::Refilled, false) => vec!["-O0", "-finit-local-zero", "-finit-derived"],
        _ => vec!["-O1"],
    };
    always.extend((is_gcc && !sample.compile_only).then_some("-lgomp"));
    let mut strict = vec!["-Werror=uninitialized", "-Werror=return-type"];
    if is_c {
        strict.extend([
            "-Werror=implicit",
            "-Werror=int-conversion",
            "-Werror=incompatible-pointer-types",
            "-Werror=format",
        ]);
    }
    let doubts = if is_gcc { "-Werror=maybe-uninitialized" } else { "-Werror=sometimes-uninitialized" };
    let tiers =
        [[&always[..], &strict, &[doubts]].concat(), [&always[..], &strict].concat(), always, Vec::new()];
    tiers.into_iter().map(|flags| flags.into_iter().map(str::to_owned).collect()).collect()
}
