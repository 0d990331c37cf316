//! Runs one sample on one toolchain, as often as is needed.

use std::{path::PathBuf, time::Duration};

use super::{Build, Company, Execution, Launch, Outcome, Request, Runner, Sample, hang_wait};
use crate::{
    base::process::Cancelled,
    toolchain::{Shortcut, Toolchain},
};

/// How many times slower than a good run a program must be to count as stuck.
pub(crate) const SLOWER: u32 = 10;

/// A toolchain, and the circumstances in which it builds and runs.
#[derive(Clone)]
pub struct Rig<'a> {
    /// What builds and runs.
    pub runner: &'a Runner,
    /// The toolchain.
    pub toolchain: &'a Toolchain,
    /// Whether the build is what is in question, so that each repeat is a new build.
    pub rebuilds: bool,
    /// Whether a good build ends the matter.
    pub skips_run: bool,
    /// What its builds leave out.
    pub shortcut: Shortcut,
    /// Where to build, instead of the scratch folder.
    pub folder: Option<PathBuf>,
    /// The GPU to use, instead of the least busy.
    pub gpu: Option<usize>,
    /// The time to build, instead of the toolchain's.
    pub build_limit: Option<Duration>,
    /// The time to run, instead of the toolchain's.
    pub run_limit: Option<Duration>,
    /// Whether others may be on its GPU.
    pub company: Company,
}

impl<'a> Rig<'a> {
    /// The usual circumstances, for the study of a failure with this outcome.
    pub fn new(runner: &'a Runner, toolchain: &'a Toolchain, studied: Outcome) -> Self {
        let rebuilds = studied.is_build_failure();
        Self {
            runner,
            toolchain,
            rebuilds,
            skips_run: false,
            shortcut: Shortcut::default(),
            folder: None,
            gpu: None,
            build_limit: None,
            run_limit: None,
            company: Company::after(studied),
        }
    }

    /// The same where only that outcome matters, so that a good build answers for a build failure.
    pub fn watching_for(runner: &'a Runner, toolchain: &'a Toolchain, studied: Outcome) -> Self {
        let skips_run = studied.is_build_failure() && !toolchain.definition().compiles_at_start();
        Self { skips_run, ..Self::new(runner, toolchain, studied) }
    }

    /// The same for variations of a program whose failure is `seen`. One that runs much longer than
    /// that is stuck, and so neither a control nor the same failure; for a hang, most will be.
    pub fn impatient_after(self, seen: &Execution) -> Self {
        let whole = self.toolchain.limits().run;
        let limit = match seen.outcome {
            Outcome::Hang => hang_wait(self.toolchain),
            outcome if outcome.is_build_failure() => whole,
            _ => (seen.run_time * SLOWER).max(whole / 6).max(Duration::from_secs(3)).min(whole),
        };
        Self { run_limit: Some(limit), ..self }
    }

    /// An endless series of results of `sample`. One that is kept must pass [`Runner::vouch`].
    pub fn repeat(&self, sample: &Sample) -> Repeats<'a> {
        let usual = sample.request();
        let compile_only = usual.compile_only || self.skips_run;
        let request = Request {
            compile_only,
            folder: self.folder.clone(),
            limit: self.build_limit,
            shortcut: self.shortcut,
            in_series: true,
            ..usual
        };
        let launch =
            Launch { gpu: self.gpu, limit: self.run_limit, company: self.company, ..sample.launch() };
        Repeats { rig: self.clone(), request, launch, build: None }
    }

    /// The first of up to `runs` results that is not a pass, or else the last, as it counts on the toolchain.
    pub fn verdict(&self, sample: &Sample, runs: u32) -> Result<Execution, Cancelled> {
        let mut repeats = self.repeat(sample);
        let mut result = repeats.next()?;
        for _ in 1..runs {
            if !result.outcome.passed() {
                break;
            }
            result = repeats.next()?;
        }
        Ok(self.runner.vouch(self.toolchain, result)?.excused(&sample.needs, sample.dialect, self.toolchain))
    }
}

/// Results of one sample.
pub struct Repeats<'a> {
    rig: Rig<'a>,
    request: Request,
    launch: Launch,
    build: Option<Build<'a>>,
}

impl Repeats<'_> {
    /// Runs it once more.
    pub fn next(&mut self) -> Result<Execution, Cancelled> {
        let build = match self.build.take().filter(|_| !self.rig.rebuilds) {
            Some(build) => build,
            None => self.rig.runner.build(self.rig.toolchain, &self.request)?,
        };
        self.build.insert(build).run(&self.launch)
    }
}
