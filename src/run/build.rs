//! One program: built once, and run any number of times.

use std::{
    fs, io,
    path::{Component, Path},
    time::Duration,
};

use tempfile::TempDir;

use super::{Execution, Launch, Request, Runner, compare, judge, slots::Resource};
use crate::{
    base::process::{Cancelled, Ending, Finished},
    ir::Model,
    run::Outcome,
    toolchain::{Class, Compilation, EXECUTABLE, LAUNCHED, Phase, Toolchain},
};

/// A finished attempt to build a program. Its folder goes when it is dropped.
#[derive(Debug)]
pub struct Build<'a> {
    runner: Runner,
    toolchain: &'a Toolchain,
    /// [`Outcome::Compiled`], or the failure.
    result: Execution,
    /// Present when there is a program to run.
    folder: Option<TempDir>,
}

/// A run before it is judged.
pub(super) struct RawRun {
    pub(super) finished: Finished,
    pub(super) gpu: Option<String>,
}

impl Runner {
    /// Builds a program in a folder of its own.
    pub fn build<'a>(&self, toolchain: &'a Toolchain, request: &Request) -> Result<Build<'a>, Cancelled> {
        let without_program = |result| Build { runner: self.clone(), toolchain, result, folder: None };
        let folder = match self.write_sources(request) {
            Ok(folder) => folder,
            Err(error) => {
                let message = format!("cannot write the sources: {error}");
                return Ok(without_program(Execution::new(Outcome::Environment, message)));
            }
        };
        let mut flags = request.flags.clone();
        if !request.directives_off {
            let texts = request.sources.iter().map(|source| source.text.to_string());
            flags.extend(toolchain.flags_for_source(&texts.collect::<Vec<_>>().join("\n")));
        }
        let sources = request.sources.iter().map(|source| source.name.as_str()).collect();
        let what = Compilation {
            dialect: request.dialect,
            sources,
            flags: &flags,
            directives_off: request.directives_off,
        };
        let Some(job) = toolchain.compile_job(&what, folder.path()) else {
            return Ok(without_program(Execution::lacking(toolchain, request.dialect)));
        };
        let finished = {
            let _slot = self.shared.slots.take(&[Resource::Builds], self.jobs(), &self.cancel)?;
            job.limit(request.limit.unwrap_or(toolchain.limits().compile)).run(&self.cancel)?
        };
        let log = judge::without_folder(&(finished.stderr + &finished.stdout), folder.path());
        // A file may hold the other model's directives too, and those are meant to be ignored.
        let foreign = if request.dialect.model() == Model::OpenMp { "#pragma acc" } else { "#pragma omp" };
        let log: String = log.split_inclusive('\n').filter(|line| !line.contains(foreign)).collect();
        let failure = judge::build(
            toolchain.messages(),
            &finished.ending,
            &log,
            folder.path().join(EXECUTABLE).is_file(),
        );
        let runs =
            failure.is_none() && !request.compile_only && (toolchain.can_run() || request.directives_off);
        let verdict = failure.unwrap_or((Outcome::Compiled, String::new()));
        let result = Execution { log, build_time: finished.elapsed, ..settle(verdict, folder.path()) };
        Ok(Build { folder: runs.then_some(folder), ..without_program(result) })
    }

    fn write_sources(&self, request: &Request) -> io::Result<TempDir> {
        let folder = match &request.folder {
            Some(parent) => {
                fs::create_dir_all(parent)?;
                tempfile::Builder::new().prefix("offsmith-").tempdir_in(parent.canonicalize()?)?
            }
            None => self.folder()?,
        };
        for source in &request.sources {
            let name = Path::new(&source.name);
            if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
                return Err(io::Error::other(format!("`{}` is outside the build folder", source.name)));
            }
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap_or(folder.path()))?;
            fs::write(file, &source.text)?;
        }
        Ok(folder)
    }
}

/// The last word on a verdict: no failure counts on a full disk, or in a folder that was taken away.
fn settle((outcome, message): judge::Verdict, folder: &Path) -> Execution {
    if outcome.is_failure() && !folder.is_dir() {
        Execution::new(Outcome::Environment, "the build folder has gone")
    } else if outcome.is_failure() && judge::disk_is_full(folder) {
        Execution::new(Outcome::Environment, "the build folder's disk is full")
    } else {
        Execution::new(outcome, judge::tidy(&message, folder))
    }
}

impl Build<'_> {
    /// What came of the build alone: [`Outcome::Compiled`], or its failure.
    pub fn result(&self) -> &Execution {
        &self.result
    }

    /// Whether there is a program that can run here.
    pub fn is_runnable(&self) -> bool {
        self.folder.is_some()
    }

    /// Runs the program once. Where there is nothing to run, this is [`Build::result`].
    pub fn run(&self, launch: &Launch) -> Result<Execution, Cancelled> {
        let Some(RawRun { finished, gpu }) = self.launch(launch, None, &[])? else {
            return Ok(self.result.clone());
        };
        let judged =
            self.judge(&finished.ending, &finished.stdout, &finished.stderr, launch.expected.as_deref());
        Ok(Execution { run_time: finished.elapsed, gpu, ..judged })
    }

    /// `start` is the time limit until the first marker, where that differs.
    pub(super) fn launch(
        &self,
        launch: &Launch,
        start: Option<Duration>,
        arguments: &[String],
    ) -> Result<Option<RawRun>, Cancelled> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let (toolchain, cancel) = (self.toolchain, &self.runner.cancel);
        let gpu = |index| Resource::Gpu(toolchain.target, toolchain.gpu_id(index).map(str::to_owned));
        let (choices, users) = match launch.gpu {
            _ if !toolchain.target.is_gpu() => (vec![Resource::Runs], self.runner.jobs()),
            Some(index) => (vec![gpu(index)], toolchain.runs_per_gpu()),
            None => ((0..toolchain.gpu_count().max(1)).map(gpu).collect(), toolchain.runs_per_gpu()),
        };
        let slot = self.runner.shared.slots.take(&choices, users, cancel)?;
        let gpu = match &slot.resource {
            Resource::Gpu(_, id) => id.clone(),
            Resource::Builds | Resource::Runs => None,
        };
        let limit = launch.limit.unwrap_or(toolchain.limits().run);
        let start = start.unwrap_or(limit);
        let job = toolchain.run_job(folder.path(), arguments, &launch.env, gpu.as_deref(), start, limit);
        let mut finished = job.run(cancel)?;
        if toolchain.is_wrapped() {
            finished.ending = match finished.stdout.find(LAUNCHED) {
                Some(at) => {
                    finished.stdout.drain(..at + LAUNCHED.len());
                    judge::through_shell(&finished.ending)
                }
                None => {
                    let said = finished.stderr.lines().next().unwrap_or_default();
                    Ending::NotStarted(format!("the program was never launched ({}) {said}", finished.ending))
                }
            };
        }
        Ok(Some(RawRun { finished, gpu: gpu.filter(|_| toolchain.gpu_count() > 1) }))
    }

    pub(super) fn judge(
        &self,
        ending: &Ending,
        stdout: &str,
        stderr: &str,
        expected: Option<&str>,
    ) -> Execution {
        let folder = self.folder.as_ref().map_or(self.runner.scratch(), TempDir::path);
        let messages = self.toolchain.messages();
        let mismatch = expected.and_then(|expected| compare(expected, stdout));
        let is_correct = *ending == Ending::Exited(0) && mismatch.is_none();
        let failure = if is_correct { None } else { judge::run(messages, ending, stdout, stderr) };
        let wrong = mismatch.as_ref().map(|mismatch| (Outcome::WrongAnswer, mismatch.to_string()));
        let mut verdict = failure.or(wrong).unwrap_or((Outcome::Correct, String::new()));
        if verdict.0.is_failure() {
            // The compiler warned that it would not do what the program asks.
            let warning = messages.read(Phase::Build, &self.result.log).remove(&Class::Unsupported);
            verdict = warning.map_or(verdict, |line| (Outcome::Unsupported, line));
        }
        let settled = settle(verdict, folder);
        Execution {
            log: self.result.log.clone(),
            stdout: stdout.to_owned(),
            stderr: judge::without_folder(stderr, folder),
            mismatch: mismatch.filter(|_| settled.outcome == Outcome::WrongAnswer),
            build_time: self.result.build_time,
            ..settled
        }
    }
}
