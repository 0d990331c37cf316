//! Runs one sample on one toolchain, as often as is needed.

use std::{path::PathBuf, thread, time::Duration};

use super::{Failure, Sample, Signature};
use crate::{
    ir::{Dialect, Language},
    process::Cancelled,
    run::{Build, Execution, Launch, Request, Runner, compare},
    store::{Outcome, Target},
    toolchain::{MARKER, Toolchain},
};

/// How many times slower than a good run a program must be to count as stuck.
pub(super) const SLOWER: u32 = 10;

/// A toolchain, and the circumstances in which it builds and runs.
#[derive(Clone)]
pub(super) struct Rig<'a> {
    pub(super) runner: &'a Runner,
    pub(super) toolchain: &'a Toolchain,
    /// Whether the build is what is in question, so that each repeat is a new build.
    pub(super) rebuilds: bool,
    /// Whether a good build ends the matter.
    pub(super) skips_run: bool,
    pub(super) folder: Option<PathBuf>,
    pub(super) gpu: Option<usize>,
    pub(super) build_limit: Option<Duration>,
    pub(super) run_limit: Option<Duration>,
}

impl<'a> Rig<'a> {
    /// The usual circumstances, for the study of a failure with this outcome.
    pub(super) fn new(runner: &'a Runner, toolchain: &'a Toolchain, studied: Outcome) -> Self {
        let rebuilds = studied.is_build_failure();
        Self {
            runner,
            toolchain,
            rebuilds,
            skips_run: false,
            folder: None,
            gpu: None,
            build_limit: None,
            run_limit: None,
        }
    }

    /// The same where only that outcome matters, so that a good build answers for a build failure.
    pub(super) fn watching_for(runner: &'a Runner, toolchain: &'a Toolchain, studied: Outcome) -> Self {
        Self { skips_run: studied.is_build_failure(), ..Self::new(runner, toolchain, studied) }
    }

    /// The same for variations of a program whose failure is `seen`. One that runs much longer than
    /// that is stuck, and so neither a control nor the same failure; for a hang, most will be.
    pub(super) fn impatient_after(self, seen: &Execution) -> Self {
        let whole = self.toolchain.limits().run;
        let limit = match seen.outcome {
            Outcome::Hang => whole / 4,
            outcome if outcome.is_build_failure() => whole,
            _ => (seen.run_time * SLOWER).max(whole / 6).max(Duration::from_secs(3)).min(whole),
        };
        Self { run_limit: Some(limit), ..self }
    }

    /// An endless series of results of `sample`.
    pub(super) fn repeat(&self, sample: &Sample) -> Repeats<'a> {
        let usual = sample.request();
        // A batch begins by saying whether its regions run on a device.
        let device = format!("{MARKER}device {}", u8::from(self.toolchain.target != Target::Host));
        let expected =
            sample.expected.as_ref().map(|text| text.replacen(&format!("{MARKER}device 1"), &device, 1));
        let compile_only = usual.compile_only || self.skips_run;
        let request = Request { compile_only, folder: self.folder.clone(), limit: self.build_limit, ..usual };
        let launch = Launch { expected, gpu: self.gpu, limit: self.run_limit, env: Vec::new() };
        Repeats { rig: self.clone(), request, launch, build: None }
    }

    /// The first of up to `runs` results that is not a pass, or else the last, as it counts on the toolchain.
    pub(super) fn verdict(&self, sample: &Sample, runs: u32) -> Result<Execution, Cancelled> {
        let mut repeats = self.repeat(sample);
        let mut result = repeats.next()?;
        for _ in 1..runs {
            if !passes(result.outcome) {
                break;
            }
            result = repeats.next()?;
        }
        Ok(result.excused(&sample.needs, sample.dialect, self.toolchain))
    }
}

/// Whether an outcome is as good as it can be on its toolchain.
pub(super) fn passes(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Correct | Outcome::Compiled)
}

/// Results of one sample.
pub(super) struct Repeats<'a> {
    rig: Rig<'a>,
    request: Request,
    launch: Launch,
    build: Option<Build<'a>>,
}

impl Repeats<'_> {
    pub(super) fn next(&mut self) -> Result<Execution, Cancelled> {
        let build = match self.build.take().filter(|_| !self.rig.rebuilds) {
            Some(build) => build,
            None => self.rig.runner.build(self.rig.toolchain, &self.request)?,
        };
        self.build.insert(build).run(&self.launch)
    }
}

/// A sample with the names of its lines of output.
pub(super) struct Specimen {
    pub(super) sample: Sample,
    pub(super) observations: Vec<String>,
}

impl Specimen {
    /// The failure that a result is, if it is one.
    pub(super) fn failure(&self, result: &Execution) -> Option<Failure> {
        let observation =
            result.mismatch.as_ref().and_then(|mismatch| self.observations.get(mismatch.line)).cloned();
        result.outcome.is_failure().then(|| Failure { signature: Signature::of_result(result), observation })
    }

    /// Whether a result has the failure's signature, and for a wrong answer the same observation is wrong.
    pub(super) fn shows(&self, failure: &Failure, result: &Execution) -> bool {
        let Some(found) = self.failure(result).filter(|found| found.signature == failure.signature) else {
            return false;
        };
        let expected = self.sample.expected.as_deref().unwrap_or_default();
        let mut lines = self.observations.iter().zip(expected.lines().zip(result.stdout.lines()));
        found.observation == failure.observation
            || lines.any(|(name, (expected, observed))| {
                failure.observation.as_ref() == Some(name) && compare(expected, observed).is_some()
            })
    }

    /// Whether it still prints the line that was wrong.
    pub(super) fn can_show(&self, failure: &Failure) -> bool {
        failure.observation.as_ref().is_none_or(|name| self.observations.contains(name))
    }
}

/// What a host build with the directives off, under sanitizers, made of a sample.
#[derive(Clone, Debug)]
pub struct Sanitised {
    /// The toolchain whose compiler built it.
    pub toolchain: String,
    /// Its result.
    pub result: Execution,
}

impl Sanitised {
    /// Builds and runs `sample` with the first of `toolchains` that has sanitizers for its language.
    pub fn run<'t>(
        runner: &Runner,
        toolchains: impl IntoIterator<Item = &'t Toolchain>,
        sample: &Sample,
    ) -> Result<Option<Self>, Cancelled> {
        let Some(toolchain) = Self::toolchain(toolchains, sample.dialect) else { return Ok(None) };
        let mut request = Request { directives_off: true, ..sample.request() };
        let mut launch = Launch { expected: sample.expected.clone(), ..Launch::default() };
        Self::prepare(&mut request, &mut launch);
        Ok(Some(Self {
            toolchain: toolchain.name.clone(),
            result: runner.run(toolchain, &request, &launch)?,
        }))
    }

    /// The first of `toolchains` that has sanitizers for a dialect's language.
    pub(super) fn toolchain<'t>(
        toolchains: impl IntoIterator<Item = &'t Toolchain>,
        dialect: Dialect,
    ) -> Option<&'t Toolchain> {
        toolchains.into_iter().find(|toolchain| {
            let has_sanitizers = toolchain.family == "gcc"
                || (toolchain.family == "llvm" && dialect.language() == Language::C);
            has_sanitizers
                && matches!(toolchain.target, Target::Host | Target::Cpu)
                && toolchain.supports(dialect)
        })
    }

    /// Turns the sanitizers on.
    pub(super) fn prepare(request: &mut Request, launch: &mut Launch) {
        let fortran = request.dialect.language() == Language::Fortran;
        request
            .flags
            .extend(["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"].map(str::to_owned));
        request.flags.extend(fortran.then(|| "-fcheck=bounds,do,mem,pointer".to_owned()));
        // Memory that is never freed is legal.
        launch.env.push(("ASAN_OPTIONS".to_owned(), "detect_leaks=0".to_owned()));
    }

    /// The line in which a sanitizer reports an error.
    pub(super) fn report(result: &Execution) -> Option<&str> {
        let is_report =
            |line: &&str| line.contains("runtime error:") || line.contains("ERROR: AddressSanitizer:");
        result.stderr.lines().find(is_report)
    }

    /// What it holds against the program: a sanitizer's report or another answer. A build that
    /// fails, or sanitizers that cannot start, say nothing.
    pub fn objection(&self) -> Option<&str> {
        let report = Self::report(&self.result);
        report.or((self.result.outcome == Outcome::WrongAnswer).then_some(&self.result.message))
    }
}

/// `work` on each item, all at once; the runner's limits decide how many compilers that means.
pub(crate) fn side_by_side<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    thread::scope(|scope| {
        let work = &work;
        let running: Vec<_> = items.into_iter().map(|item| scope.spawn(move || work(item))).collect();
        running
            .into_iter()
            .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
