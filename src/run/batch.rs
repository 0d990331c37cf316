//! Many cases in one executable. Whatever goes wrong there is tried again alone, so that no case
//! is blamed for another's failure.

use std::{collections::BTreeMap, mem};

use super::{
    Assurance, Build, Execution, Launch, Request, Runner, judge, not_applicable, run_limits, sizes::Bill,
    trace, transcript::Transcript,
};
use crate::{
    base::process::{Cancelled, Ending},
    emit,
    grammar::Catalog,
    ir::Dialect,
    oracle::Checked,
    run::Outcome,
    toolchain::{Target, Toolchain},
};

/// What became of one of the cases given to [`Runner::run_cases`].
#[derive(Clone, Debug)]
pub struct CaseResult {
    /// Its outcome and evidence. A failure's come from the case alone, unless `batch` says otherwise.
    pub execution: Execution,
    /// For a failure that showed only in a batch: the positions of that batch's cases, in order.
    pub batch: Vec<usize>,
}

impl From<Execution> for CaseResult {
    fn from(execution: Execution) -> Self {
        Self { execution, batch: Vec::new() }
    }
}

/// What came of one executable.
enum BatchRun {
    /// Each case has a result of its own.
    Ran(Vec<Execution>),
    /// It failed as a whole: in the build, or outside every case. Its messages point at `suspects`,
    /// which are positions in the batch.
    Failed { execution: Box<Execution>, suspects: Vec<usize> },
}

impl Runner {
    /// How many cases of `dialect` it now puts into one executable for `toolchain`.
    pub fn batch_size_for(&self, toolchain: &Toolchain, dialect: Dialect) -> usize {
        self.sizes.get(toolchain, dialect)
    }

    /// Runs cases of any dialects in batches of at most `size`, or of the adapted size, one batch
    /// after another. The results are in the order of `cases`.
    pub fn run_cases(
        &self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        cases: &[&Checked],
        size: Option<usize>,
    ) -> Result<Vec<CaseResult>, Cancelled> {
        let mut work =
            Work { runner: self, toolchain, catalog, cases, results: BTreeMap::new(), bill: Bill::default() };
        let mut sociable: BTreeMap<Dialect, Vec<usize>> = BTreeMap::new();
        for (at, case) in cases.iter().enumerate() {
            if let Some(execution) = not_applicable(toolchain, catalog, case) {
                work.results.insert(at, execution.into());
            } else if case.program().runs_alone() {
                work.settle(&[at])?;
            } else {
                sociable.entry(case.program().dialect).or_default().push(at);
            }
        }
        for (dialect, members) in sociable {
            let mut rest = &members[..];
            while !rest.is_empty() {
                let most = size.unwrap_or_else(|| self.batch_size_for(toolchain, dialect)).max(1);
                let batch;
                (batch, rest) = rest.split_at(rest.len().div_ceil(rest.len().div_ceil(most)));
                work.settle(batch)?;
                self.sizes.learn(toolchain, dialect, batch.len(), mem::take(&mut work.bill));
            }
        }
        let vouched = |CaseResult { execution, batch }| {
            let execution = self.vouch(toolchain, execution)?;
            Ok(CaseResult {
                batch: if execution.outcome.is_failure() { batch } else { Vec::new() },
                execution,
            })
        };
        work.results.into_values().map(vouched).collect()
    }

    fn attempt(&self, toolchain: &Toolchain, cases: &[&Checked]) -> Result<BatchRun, Cancelled> {
        let batch = emit::batch(cases);
        let limit = toolchain.limits().compile.mul_f64(1.0 + (cases.len() - 1) as f64 / 16.0);
        let request = Request {
            limit: Some(limit),
            in_series: true,
            ..Request::new(cases[0].program().dialect, batch.files.clone())
        };
        let build = self.build(toolchain, &request)?;
        let result = build.result();
        if result.outcome == Outcome::Compiled {
            return run_built(toolchain, &build, cases);
        }
        let places = trace::places(toolchain.messages(), &result.log);
        let mut suspects: Vec<usize> =
            places.into_iter().filter_map(|(file, line)| batch.case_at(file, line)).collect();
        if result.outcome == Outcome::CompileTimeout {
            // Halving would wait out the limit at every level.
            suspects = (0..cases.len()).collect();
        }
        suspects.sort_unstable();
        suspects.dedup();
        Ok(BatchRun::Failed { execution: Box::new(result.clone()), suspects })
    }
}

/// Runs every case of a built batch, starting again after each that ends the process.
fn run_built(toolchain: &Toolchain, build: &Build<'_>, cases: &[&Checked]) -> Result<BatchRun, Cancelled> {
    let limits = run_limits(toolchain, cases);
    let launch = Launch { limit: Some(limits.in_batch), ..Launch::default() };
    let mut results: Vec<Execution> = Vec::new();
    while results.len() < cases.len() {
        let first = results.len();
        let Some(run) = build.launch(&launch, Some(limits.start), &[first.to_string()])? else {
            return Ok(BatchRun::Ran(vec![build.result().clone(); cases.len()]));
        };
        let finished = &run.finished;
        let transcript = Transcript::read(&finished.stdout, first);
        if transcript.on_device == Some(false) && toolchain.target != Target::Host {
            results.resize(cases.len(), Execution::new(Outcome::HostFallback, "a region ran on the host"));
            break;
        }
        let run_time = finished.elapsed
            / (transcript.ended.len() as u32 + u32::from(transcript.unfinished.is_some())).max(1);
        let judge = |ending, stdout, stderr, expected| Execution {
            run_time,
            gpu: run.gpu.clone(),
            ..build.program.judge(toolchain, ending, [stdout, stderr], expected)
        };
        for (output, case) in transcript.ended.iter().zip(&cases[first..]) {
            let mut result = judge(&Ending::Exited(0), output, "", Some(case.expected()));
            if result.outcome == Outcome::Correct && transcript.on_device.is_some() {
                result.assurance = Assurance::Vouched;
                build.note_good(&run);
            }
            results.push(result);
        }
        // A report that does not end the process belongs to no case in particular.
        let is_clean = judge::sanitizer_report(&finished.stderr).is_none();
        match (transcript.unfinished, cases.get(results.len())) {
            (Some(output), Some(case)) if is_clean => {
                results.push(judge(&finished.ending, output, &finished.stderr, Some(case.expected())));
            }
            (_, None) if finished.succeeded() && is_clean => {}
            _ => {
                // The device code did not load, say, or the heap was found broken at the exit.
                let mut execution = judge(&finished.ending, &finished.stdout, &finished.stderr, None);
                if execution.outcome == Outcome::Correct {
                    execution = Execution::new(
                        Outcome::Environment,
                        "the program ended well without running its cases",
                    );
                }
                let execution = build.checked(execution)?;
                if execution.outcome == Outcome::Environment && transcript.on_device.is_none() {
                    results.resize(cases.len(), execution);
                    break;
                }
                return Ok(BatchRun::Failed { execution: Box::new(execution), suspects: Vec::new() });
            }
        }
    }
    Ok(BatchRun::Ran(results))
}

/// One call of [`Runner::run_cases`]. A batch is a list of positions in `cases`.
struct Work<'a> {
    runner: &'a Runner,
    toolchain: &'a Toolchain,
    catalog: &'a Catalog,
    cases: &'a [&'a Checked],
    results: BTreeMap<usize, CaseResult>,
    bill: Bill,
}

impl Work<'_> {
    /// Gives every member a result.
    fn settle(&mut self, batch: &[usize]) -> Result<(), Cancelled> {
        let cases: Vec<&Checked> = batch.iter().map(|&at| self.cases[at]).collect();
        match self.runner.attempt(self.toolchain, &cases)? {
            BatchRun::Ran(executions) => {
                self.bill.add(executions[0].build_time, executions.iter().map(|case| case.run_time).sum());
                self.confirm(batch, executions)
            }
            BatchRun::Failed { execution, .. } if execution.assurance == Assurance::Outage => {
                self.results.extend(batch.iter().map(|&at| (at, Execution::clone(&execution).into())));
                Ok(())
            }
            BatchRun::Failed { execution, suspects } => {
                if batch.len() > 1 {
                    self.bill.wasted += execution.build_time;
                }
                self.take_apart(batch, *execution, &suspects)
            }
        }
    }

    fn run_alone(&mut self, at: usize) -> Result<(), Cancelled> {
        let execution = self.runner.run_case_in_series(self.toolchain, self.catalog, self.cases[at])?;
        if execution.outcome.executed() {
            self.bill.add(execution.build_time, execution.run_time);
        }
        self.results.insert(at, execution.into());
        Ok(())
    }

    fn went_well(&self, at: usize) -> bool {
        self.results[&at].execution.outcome.passed()
    }

    fn confirm(&mut self, batch: &[usize], executions: Vec<Execution>) -> Result<(), Cancelled> {
        // A case that goes wrong may damage the process for those after it.
        let mut is_tainted = false;
        for (&at, execution) in batch.iter().zip(executions) {
            if !execution.outcome.is_failure() && execution.outcome != Outcome::Unsupported {
                self.results.insert(at, execution.into());
                continue;
            }
            let kept_running = execution.outcome == Outcome::WrongAnswer;
            self.run_alone(at)?;
            if self.went_well(at) && execution.outcome.is_failure() && !is_tainted {
                self.results.insert(at, CaseResult { execution, batch: batch.to_vec() });
            }
            is_tainted = kept_running;
        }
        Ok(())
    }

    /// Finds whose failure it is: the suspects', or else by halves.
    fn take_apart(
        &mut self,
        batch: &[usize],
        failure: Execution,
        suspects: &[usize],
    ) -> Result<(), Cancelled> {
        let suspects: Vec<usize> =
            if batch.len() == 1 { batch.to_vec() } else { suspects.iter().map(|&k| batch[k]).collect() };
        for &at in &suspects {
            self.run_alone(at)?;
        }
        let rest: Vec<usize> = batch.iter().copied().filter(|at| !suspects.contains(at)).collect();
        let is_traced = suspects.iter().any(|&at| !self.went_well(at));
        let part = if is_traced { rest.len() } else { rest.len().div_ceil(2) };
        for part in rest.chunks(part.max(1)) {
            self.settle(part)?;
        }
        let is_explained = batch.iter().any(|&at| {
            let outcome = self.results[&at].execution.outcome;
            !self.went_well(at) && (failure.outcome.executed() || !outcome.executed())
        });
        let at = *suspects.first().unwrap_or(&batch[0]);
        let excuse = |failure: Execution, &at: &usize| {
            failure.with_refusal_excused(self.toolchain, self.catalog, self.cases[at])
        };
        let failure = batch.iter().fold(failure, excuse);
        if !is_explained && failure.outcome.is_failure() && self.went_well(at) {
            self.results.insert(at, CaseResult { execution: failure, batch: batch.to_vec() });
        }
        Ok(())
    }
}
