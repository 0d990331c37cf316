//! Builds and runs one program, and judges what it sees. Whether that counts is for the sentinel to say.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
    time::{Duration, Instant},
};

use tempfile::TempDir;

use super::{
    Assurance, Company, Execution, Launch, Mismatch, Outcome, Request, compare,
    execution::{Doubt, Proof},
    judge, launcher,
    slots::Resource,
    station::Station,
};
use crate::{
    base::process::{Cancelled, Ending, Finished},
    ir::{Dialect, Frontend, Model, SourceFile},
    toolchain::{EXECUTABLE, LastStage, Phase, Target, Toolchain},
};

/// The most standard output that is compared. A generated program that passes it has gone wrong.
const GENERATED_OUTPUT_BYTES: usize = 4 << 20;
const WRITTEN_OUTPUT_BYTES: usize = 64 << 20;

/// A finished attempt to build a program. Its folder goes when it is dropped.
#[derive(Debug)]
pub(super) struct Executable {
    pub(super) dialect: Dialect,
    pub(super) frontend: Frontend,
    /// [`Outcome::Compiled`], or the failure.
    pub(super) result: Execution,
    /// When its build began.
    pub(super) began: Instant,
    directives_off: bool,
    /// Present when there is a program to run.
    folder: Option<TempDir>,
}

/// A run before it is judged.
pub(super) struct RawRun {
    pub(super) began: Instant,
    pub(super) finished: Finished,
    pub(super) gpu: Option<String>,
}

impl Executable {
    fn without_program(request: &Request, result: Execution) -> Self {
        let Request { dialect, directives_off, .. } = *request;
        Self {
            dialect,
            frontend: request.frontend(),
            result,
            began: Instant::now(),
            directives_off,
            folder: None,
        }
    }

    /// The program that an earlier build of `request` made, which is in `folder`.
    pub(super) fn found(request: &Request, folder: TempDir) -> Self {
        Self { folder: Some(folder), ..Self::without_program(request, Execution::new(Outcome::Compiled, "")) }
    }

    pub(super) fn build(
        station: &Station,
        toolchain: &Toolchain,
        request: &Request,
    ) -> Result<Self, Cancelled> {
        let mut built = Self::compile(station, toolchain, request)?;
        if !matches!(built.result.outcome, Outcome::Compiled | Outcome::NotApplicable) {
            let proof =
                if request.shortcut.stage == LastStage::Syntax { Proof::Parses } else { Proof::Builds };
            built.result.assurance = built.doubt(proof);
        }
        Ok(built)
    }

    fn compile(station: &Station, toolchain: &Toolchain, request: &Request) -> Result<Self, Cancelled> {
        let Request { dialect, directives_off, .. } = *request;
        let frontend = request.frontend();
        if let Some(lack) = Execution::without_driver(toolchain, dialect, frontend) {
            return Ok(Self::without_program(request, lack));
        }
        let folder = match write_sources(station, request) {
            Ok(folder) => folder,
            Err(error) => {
                let message = format!("cannot write the sources: {error}");
                return Ok(Self::without_program(request, Execution::new(Outcome::Environment, message)));
            }
        };
        let what = request.compilation(toolchain);
        let Some(job) = toolchain.compile_job(&what, folder.path()) else {
            return Ok(Self::without_program(request, Execution::lacking(toolchain, dialect)));
        };
        let permit = station.compiler_permit()?;
        let began = Instant::now();
        let finished = job.limit(request.limit.unwrap_or(toolchain.limits().compile)).run(&station.cancel)?;
        let change = toolchain.change(Some((dialect, frontend)), folder.path(), &station.cancel)?;
        let finished = change.map_or(finished, Finished::not_started);
        drop(permit);

        let log = judge::without_folder(&(finished.stderr + &finished.stdout), folder.path());
        // A file may hold the other model's directives too, and those are meant to be ignored.
        let foreign = if dialect.model() == Model::OpenMp { "#pragma acc" } else { "#pragma omp" };
        let log: String = log.split_inclusive('\n').filter(|line| !line.contains(foreign)).collect();
        let links = what.makes_executable();
        let is_there = !links || folder.path().join(EXECUTABLE).is_file();
        let failure = judge::build(toolchain.messages(), &finished.ending, &log, is_there)
            .map(|failure| judge::unless_absent(toolchain.absent_libraries(), failure));
        let runs =
            failure.is_none() && links && !request.compile_only && (toolchain.can_run() || directives_off);
        let settled = settle(failure.unwrap_or((Outcome::Compiled, String::new())), toolchain, folder.path());
        let result =
            Execution { log: toolchain.secrets().mask(&log), build_time: finished.elapsed, ..settled };
        Ok(Self { dialect, frontend, result, began, directives_off, folder: runs.then_some(folder) })
    }

    fn doubt(&self, proof: Proof) -> Assurance {
        Assurance::Pending(Doubt {
            dialect: self.dialect,
            frontend: self.frontend,
            proof,
            since: Instant::now(),
        })
    }

    /// The program, if there is one that can run here.
    pub(super) fn file(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.path().join(EXECUTABLE))
    }

    /// Runs it once, if there is anything to run. `start` is the time limit until the first marker,
    /// where that differs.
    pub(super) fn launch(
        &self,
        station: &Station,
        toolchain: &Toolchain,
        launch: &Launch,
        start: Option<Duration>,
        arguments: &[String],
    ) -> Result<Option<RawRun>, Cancelled> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let gpu = |index| Resource::Gpu(toolchain.target, toolchain.gpu_id(index).map(str::to_owned));
        let (choices, users) = match launch.gpu {
            _ if !toolchain.target.is_gpu() => (vec![Resource::Runs], station.jobs),
            Some(index) => (vec![gpu(index)], toolchain.runs_per_gpu()),
            None => ((0..toolchain.gpu_count().max(1)).map(gpu).collect(), toolchain.runs_per_gpu()),
        };
        let company = if toolchain.shares_gpus() { launch.company } else { Company::Welcome };
        let permit = match company {
            Company::Unwelcome => station.slots.take_alone(&choices, &station.cancel)?,
            Company::UnlessLate | Company::Welcome => station.slots.take(&choices, users, &station.cancel)?,
        };
        let gpu = match &permit.resource {
            Resource::Gpu(_, id) => id.clone(),
            Resource::Builds | Resource::Runs => None,
        };
        let limit = launch.limit.unwrap_or(toolchain.limits().run);
        let began = Instant::now();
        let attempt = |variables: &[(String, String)]| {
            let job = toolchain.run_job(
                folder.path(),
                &launch.under,
                arguments,
                variables,
                gpu.as_deref(),
                [start.unwrap_or(limit), limit],
            );
            match launch.usage.as_ref().map(|usage| usage.furnish(folder.path())) {
                None => job.whole_stdout(GENERATED_OUTPUT_BYTES).run(&station.cancel),
                Some(Ok((_furnished, stdin))) => {
                    job.whole_stdout(WRITTEN_OUTPUT_BYTES).stdin(stdin).run(&station.cancel)
                }
                Some(Err(error)) => Ok(Finished::not_started(format!("cannot write its input: {error}"))),
            }
        };
        let run = |variables: &[_]| {
            if toolchain.is_wrapped() {
                launcher::despite_lost_nodes(|| attempt(variables))
            } else {
                attempt(variables)
            }
        };
        let mut finished = run(&launch.env)?;
        if company == Company::UnlessLate
            && matches!(finished.ending, Ending::TimedOut(_))
            && permit.had_company()
        {
            drop(permit);
            return self.launch(
                station,
                toolchain,
                &Launch { company: Company::Unwelcome, ..launch.clone() },
                start,
                arguments,
            );
        }
        if toolchain.definition().compiles_at_start()
            && judge::start(toolchain.messages(), &finished.ending, &finished.stderr).is_some()
        {
            let explained =
                run(&[launch.env.clone(), toolchain.definition().preset().explaining_variables()].concat())?;
            let causes = toolchain.messages().read(Phase::Start, &explained.stderr).into_values();
            finished.stderr.insert_str(0, &causes.map(|cause| cause + "\n").collect::<String>());
        }
        let finished =
            toolchain.change(None, folder.path(), &station.cancel)?.map_or(finished, Finished::not_started);
        Ok(Some(RawRun { began, finished, gpu: gpu.filter(|_| toolchain.gpu_count() > 1) }))
    }

    /// What came of a run, or of one case in it.
    pub(super) fn judge(
        &self,
        toolchain: &Toolchain,
        ending: &Ending,
        [stdout, stderr]: [&str; 2],
        mismatch: Option<Mismatch>,
    ) -> Execution {
        let Some(folder) = self.folder.as_ref().map(TempDir::path) else { return self.result.clone() };
        let (messages, secrets) = (toolchain.messages(), toolchain.secrets());
        let is_correct = *ending == Ending::Exited(0) && mismatch.is_none();
        let failure = if is_correct { None } else { judge::run(messages, ending, stdout, stderr) };
        let wrong = mismatch.as_ref().map(|mismatch| (Outcome::WrongAnswer, mismatch.to_string()));
        let report = judge::sanitizer_report(stderr).map(|line| (Outcome::RunError, line.to_owned()));
        let mut verdict = failure.or(wrong).or(report).unwrap_or((Outcome::Correct, String::new()));
        if let Some(line) = judge::declined(stderr).filter(|_| verdict.0.executed()) {
            verdict = (Outcome::HostFallback, line.to_owned());
        } else if verdict.0.is_failure() {
            verdict = judge::unless_warned(messages, &self.result.log, verdict);
        }
        let settled = settle(verdict, toolchain, folder);
        let assurance = match settled.outcome {
            Outcome::Correct if toolchain.target == Target::Host || self.directives_off => Assurance::Vouched,
            // A script may have stopped building for the device since the sentinel was built.
            Outcome::Correct if toolchain.is_scripted(self.dialect, self.frontend) => {
                self.doubt(Proof::BuildsAndRuns)
            }
            _ if toolchain.can_run() => self.doubt(Proof::Runs),
            _ => self.doubt(Proof::Builds),
        };
        let masked = |found: Mismatch| Mismatch { observed: secrets.mask(&found.observed), ..found };
        Execution {
            log: self.result.log.clone(),
            // A good run's output may be compared with another toolchain's, which has other secrets.
            stdout: if settled.outcome == Outcome::Correct {
                stdout.to_owned()
            } else {
                secrets.mask(stdout)
            },
            stderr: secrets.mask(&judge::without_folder(stderr, folder)),
            mismatch: mismatch.filter(|_| settled.outcome == Outcome::WrongAnswer).map(masked),
            build_time: self.result.build_time,
            assurance,
            ..settled
        }
    }

    /// The same for a whole run.
    pub(super) fn judge_run(&self, toolchain: &Toolchain, run: &RawRun, launch: &Launch) -> Execution {
        let Finished { ending, stdout, stderr, elapsed } = &run.finished;
        let mismatch = launch.expected.as_ref().and_then(|expected| match &launch.usage {
            Some(usage) => usage.leeway.compare(expected, stdout),
            None => compare(expected, stdout),
        });
        // Nothing says how much a written program should print.
        let limit = WRITTEN_OUTPUT_BYTES >> 20;
        let unjudged = Ending::NotStarted(format!("it prints more than the limit of {limit} MiB"));
        let ending = if *ending == Ending::Flooded && launch.usage.is_some() { &unjudged } else { ending };
        Execution {
            run_time: *elapsed,
            gpu: run.gpu.clone(),
            ..self.judge(toolchain, ending, [stdout, stderr], mismatch)
        }
    }
}

fn write_sources(station: &Station, request: &Request) -> io::Result<TempDir> {
    let folder = match &request.folder {
        Some(parent) => {
            fs::create_dir_all(parent)?;
            tempfile::Builder::new().prefix("offsmith-").tempdir_in(parent.canonicalize()?)?
        }
        None => station.folder()?,
    };
    write_files(folder.path(), request.sources.iter().chain(&request.includes)).map(|()| folder)
}

/// Writes files into `folder`, and none outside it.
pub(crate) fn write_files<'f>(folder: &Path, files: impl Iterator<Item = &'f SourceFile>) -> io::Result<()> {
    for source in files {
        let name = Path::new(&source.name);
        if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::other(format!("`{}` is outside the build folder", source.name)));
        }
        let file = folder.join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, &source.text)?;
    }
    Ok(())
}

/// The last word on a verdict: no failure counts on a full disk, or in a folder that was taken away.
fn settle((outcome, message): judge::Judgement, toolchain: &Toolchain, folder: &Path) -> Execution {
    if outcome.is_failure() && !folder.is_dir() {
        Execution::new(Outcome::Environment, "the build folder has gone")
    } else if outcome.is_failure() && judge::disk_is_full(folder) {
        Execution::new(Outcome::Environment, "the build folder's disk is full")
    } else {
        Execution::new(
            outcome,
            judge::tidy(&toolchain.secrets().mask(&judge::without_folder(&message, folder)), folder),
        )
    }
}
