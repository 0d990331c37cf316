//! One program: built once, run any number of times, and each result put to the sentinel.

use std::time::Duration;

use super::{
    Execution, Launch, Outcome, Request, Runner,
    executable::{Executable, RawRun},
    execution::Proof,
};
use crate::{
    base::process::Cancelled,
    toolchain::{Shortcut, Target, Toolchain},
};

/// A finished attempt to build a program. Its folder goes when it is dropped.
#[derive(Debug)]
pub struct Build<'a> {
    runner: Runner,
    toolchain: &'a Toolchain,
    pub(super) program: Executable,
    in_series: bool,
    /// Whether it was built as the sentinel is, so that its good results can stand in for that.
    is_usual: bool,
}

impl Runner {
    /// Builds a program in a folder of its own.
    pub fn build<'a>(&self, toolchain: &'a Toolchain, request: &Request) -> Result<Build<'a>, Cancelled> {
        let program = Executable::build(&self.station, toolchain, request)?;
        let is_usual = !request.directives_off
            && request.flags_on(&toolchain.family).is_empty()
            && request.shortcut == Shortcut::default();
        let mut build =
            Build { runner: self.clone(), toolchain, program, in_series: request.in_series, is_usual };
        if is_usual && build.result().outcome == Outcome::Compiled {
            self.sentinels.note(toolchain, &build.program, Proof::Builds, None, build.program.began);
        }
        if !request.directives_off && build.result().outcome == Outcome::Compiled {
            self.sentinels.note(toolchain, &build.program, Proof::Parses, None, build.program.began);
        }
        build.program.result = build.checked(build.result().clone())?;
        Ok(build)
    }

    /// Builds a program and runs it once.
    pub fn run(
        &self,
        toolchain: &Toolchain,
        request: &Request,
        launch: &Launch,
    ) -> Result<Execution, Cancelled> {
        self.build(toolchain, request)?.run(launch)
    }
}

impl Build<'_> {
    /// What came of the build alone: [`Outcome::Compiled`], or its failure.
    pub fn result(&self) -> &Execution {
        &self.program.result
    }

    /// Runs the program once. Where there is nothing to run, this is [`Build::result`].
    pub fn run(&self, launch: &Launch) -> Result<Execution, Cancelled> {
        let Some(run) = self.launch(launch, None, &[])? else { return Ok(self.result().clone()) };
        let result = self.program.judge_run(self.toolchain, &run, launch);
        if result.outcome == Outcome::Correct
            && launch.expected.is_some()
            && self.toolchain.target == Target::Host
        {
            self.note_good(&run);
        }
        self.checked(result)
    }

    pub(super) fn launch(
        &self,
        launch: &Launch,
        start: Option<Duration>,
        arguments: &[String],
    ) -> Result<Option<RawRun>, Cancelled> {
        self.program.launch(&self.runner.station, self.toolchain, launch, start, arguments)
    }

    /// Takes note of a run that gave a right answer where the toolchain is meant to run it.
    pub(super) fn note_good(&self, run: &RawRun) {
        if self.is_usual {
            for (proof, time) in [(Proof::Runs, run.began), (Proof::BuildsAndRuns, self.program.began)] {
                self.runner.sentinels.note(self.toolchain, &self.program, proof, run.gpu.as_deref(), time);
            }
        }
    }

    pub(super) fn checked(&self, result: Execution) -> Result<Execution, Cancelled> {
        let Runner { sentinels, station, .. } = &self.runner;
        if self.in_series {
            sentinels.screen(station, self.toolchain, result)
        } else {
            sentinels.vouch(station, self.toolchain, result)
        }
    }
}
