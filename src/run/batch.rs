//! Many cases in one executable. Whatever goes wrong there is tried again alone, so that no case
//! is blamed for another's failure.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    time::Duration,
};

use super::{
    Assurance, Build, Company, Execution, Outcome, Request, Runner, batch_process::run_from, not_applicable,
    patience::Stake, sizes::Bill, trace,
};
use crate::{
    base::process::Cancelled,
    emit,
    grammar::Catalog,
    ir::{Dialect, SourceKind},
    oracle::Checked,
    toolchain::Toolchain,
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

impl Runner {
    /// How many cases of `dialect` it now puts into one executable for `toolchain`.
    pub fn batch_size_for(&self, toolchain: &Toolchain, dialect: Dialect) -> usize {
        self.sizes.get(toolchain, dialect)
    }

    /// The results of [`Runner::stream_cases`], in the order of `cases`.
    pub fn run_cases(
        &self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        cases: &[&Checked],
        size: Option<usize>,
    ) -> Result<Vec<CaseResult>, Cancelled> {
        let mut results = BTreeMap::new();
        self.stream_cases(toolchain, catalog, cases, size, &mut |settled| results.extend(settled))?;
        Ok(results.into_values().collect())
    }

    /// Runs cases of any dialects in batches of at most `size`, or of the adapted size, one batch
    /// after another. `settled` gets each result with its position as soon as it is final, so that a
    /// case that hangs holds up no other.
    pub fn stream_cases(
        &self,
        toolchain: &Toolchain,
        catalog: &Catalog,
        cases: &[&Checked],
        size: Option<usize>,
        settled: &mut dyn FnMut(Vec<(usize, CaseResult)>),
    ) -> Result<(), Cancelled> {
        let (results, outcomes, held, bill) = Default::default();
        let mut work =
            Work { runner: self, toolchain, catalog, cases, settled, results, outcomes, held, bill };
        let (mut sociable, mut loners) = (BTreeMap::<(Dialect, SourceKind), Vec<usize>>::new(), Vec::new());
        for (at, case) in cases.iter().enumerate() {
            if let Some(execution) = not_applicable(toolchain, catalog, case) {
                work.note(at, execution.into());
            } else if case.program().runs_alone() {
                loners.push(at);
            } else {
                sociable.entry((case.program().dialect, case.source_kind())).or_default().push(at);
            }
        }
        for ((dialect, _), members) in sociable {
            let mut rest = &members[..];
            while !rest.is_empty() {
                let most = size.unwrap_or_else(|| self.batch_size_for(toolchain, dialect)).max(1);
                let batch;
                (batch, rest) = rest.split_at(rest.len().div_ceil(rest.len().div_ceil(most)));
                work.settle(batch)?;
                self.sizes.learn(toolchain, dialect, batch.len(), mem::take(&mut work.bill));
            }
        }
        loners.into_iter().try_for_each(|at| work.settle(&[at]))?;
        work.hand_over()
    }
}

/// One call of [`Runner::stream_cases`]. A batch is a list of positions in `cases`.
struct Work<'a> {
    runner: &'a Runner,
    toolchain: &'a Toolchain,
    catalog: &'a Catalog,
    cases: &'a [&'a Checked],
    settled: &'a mut dyn FnMut(Vec<(usize, CaseResult)>),
    /// Those that have not been handed over.
    results: BTreeMap<usize, CaseResult>,
    outcomes: BTreeMap<usize, Outcome>,
    /// Cases that may yet stand for the failure of a batch as a whole.
    held: Vec<usize>,
    bill: Bill,
}

impl Work<'_> {
    fn note(&mut self, at: usize, result: CaseResult) {
        self.outcomes.insert(at, result.execution.outcome);
        self.results.insert(at, result);
    }

    fn hand_over(&mut self) -> Result<(), Cancelled> {
        let ready;
        (self.results, ready) =
            mem::take(&mut self.results).into_iter().partition(|(at, _)| self.held.contains(at));
        let vouched = |(at, CaseResult { execution, batch })| {
            let execution = self.runner.vouch(self.toolchain, execution)?;
            Ok((
                at,
                CaseResult {
                    batch: if execution.outcome.is_failure() { batch } else { Vec::new() },
                    execution,
                },
            ))
        };
        let ready: Vec<_> = ready.into_iter().map(vouched).collect::<Result<_, _>>()?;
        if !ready.is_empty() {
            (self.settled)(ready);
        }
        Ok(())
    }

    /// Gives every member a result.
    fn settle(&mut self, batch: &[usize]) -> Result<(), Cancelled> {
        let cases: Vec<&Checked> = batch.iter().map(|&at| self.cases[at]).collect();
        let sources = emit::batch(&cases);
        let (request, stake) =
            (Request::new(cases[0].program().dialect, sources.files.clone()), Stake::Batch(cases.len()));
        let (build, limit) = self.runner.build_cases(self.toolchain, request, stake)?;
        let result = build.result();
        if result.outcome == Outcome::Compiled {
            return self.run_built(batch, &cases, &build);
        }
        if result.outcome == Outcome::CompileTimeout && limit < stake.whole(self.toolchain) {
            // That is too soon to blame the batch.
            self.bill.wasted += result.build_time;
            return batch.iter().try_for_each(|&at| {
                let alone = self.run_alone(at, Company::UnlessLate)?;
                self.note(at, alone.into());
                self.hand_over()
            });
        }
        let places = trace::places(self.toolchain.messages(), &result.log).into_iter();
        let mut suspects: BTreeSet<_> =
            places.filter_map(|(file, line)| Some(batch[sources.case_at(file, line)?])).collect();
        if result.outcome == Outcome::CompileTimeout {
            // Halving would wait out the limit at every level.
            suspects.extend(batch);
        }
        self.take_apart(batch, batch, result.clone(), Vec::from_iter(suspects))
    }

    /// Starts the executable again after each case that ends the process, and then tries those that went wrong alone.
    fn run_built(&mut self, batch: &[usize], cases: &[&Checked], build: &Build<'_>) -> Result<(), Cancelled> {
        let (mut next, mut doubtful, mut run_time) = (0, Vec::new(), Duration::ZERO);
        while next < batch.len() {
            let executions = match run_from(self.toolchain, build, cases, next, (None, Company::Welcome))? {
                Ok(executions) => executions,
                Err(failure) => {
                    self.take_apart(batch, &batch[next..], failure, Vec::new())?;
                    break;
                }
            };
            // A case that goes wrong may damage the process for those after it.
            let mut is_tainted = false;
            for execution in executions {
                run_time += execution.run_time;
                if execution.outcome.is_failure() || execution.outcome == Outcome::Unsupported {
                    doubtful.push((batch[next], execution, mem::replace(&mut is_tainted, true)));
                } else {
                    self.note(batch[next], execution.into());
                }
                next += 1;
            }
            self.hand_over()?;
        }
        self.bill.add(build.result().build_time, run_time);
        doubtful.sort_by_key(|(_, execution, _)| execution.outcome == Outcome::Hang);
        doubtful
            .into_iter()
            .try_for_each(|(at, execution, is_tainted)| self.confirm(batch, at, execution, is_tainted))
    }

    fn run_alone(&mut self, at: usize, company: Company) -> Result<Execution, Cancelled> {
        let execution =
            self.runner.run_case_in_series(self.toolchain, self.catalog, self.cases[at], company)?;
        if execution.outcome.executed() {
            self.bill.add(execution.build_time, execution.run_time);
        }
        Ok(execution)
    }

    /// Settles a case that went wrong in a batch by what it does alone.
    fn confirm(
        &mut self,
        batch: &[usize],
        at: usize,
        in_batch: Execution,
        is_tainted: bool,
    ) -> Result<(), Cancelled> {
        let alone = self.run_alone(at, Company::after(in_batch.outcome))?;
        let result = if !alone.outcome.passed() || !in_batch.outcome.is_failure() {
            alone.into()
        } else if is_tainted {
            let message = format!("{} in a batch, after another case had gone wrong there", in_batch.outcome);
            Execution { message, ..alone }.into()
        } else if self.may_have_stalled(&in_batch) {
            Execution { message: "it ran out of time in a batch".to_owned(), ..alone }.into()
        } else {
            CaseResult { execution: in_batch, batch: batch.to_vec() }
        };
        self.note(at, result);
        self.hand_over()
    }

    /// A GPU that others keep busy, or a node that is failing, can stall a program for longer than a batch waits.
    fn may_have_stalled(&self, in_batch: &Execution) -> bool {
        in_batch.outcome == Outcome::Hang
            && (self.toolchain.target.is_gpu() || !self.toolchain.definition().launcher().is_empty())
    }

    /// Finds whose failure it is among the `open` members of a batch: the suspects', or else by halves.
    fn take_apart(
        &mut self,
        batch: &[usize],
        open: &[usize],
        failure: Execution,
        suspects: Vec<usize>,
    ) -> Result<(), Cancelled> {
        if failure.assurance == Assurance::Outage {
            open.iter().for_each(|&at| self.note(at, failure.clone().into()));
            return self.hand_over();
        }
        if open.len() > 1 {
            self.bill.wasted += failure.build_time;
        }
        let suspects = if open.len() == 1 { open.to_vec() } else { suspects };
        let scapegoat = *suspects.first().unwrap_or(&open[0]);
        self.held.push(scapegoat);
        for &at in &suspects {
            let alone = self.run_alone(at, Company::UnlessLate)?;
            self.note(at, alone.into());
        }
        let rest: Vec<usize> = open.iter().copied().filter(|at| !suspects.contains(at)).collect();
        let is_traced = suspects.iter().any(|at| !self.outcomes[at].passed());
        let part = if is_traced { rest.len() } else { rest.len().div_ceil(2) };
        for part in rest.chunks(part.max(1)) {
            self.settle(part)?;
        }
        let explains =
            |outcome: Outcome| !outcome.passed() && (failure.outcome.executed() || !outcome.executed());
        let is_explained =
            self.may_have_stalled(&failure) || open.iter().any(|at| explains(self.outcomes[at]));
        let excuse = |failure: Execution, &at: &usize| {
            failure.with_refusal_excused(self.toolchain, self.catalog, self.cases[at])
        };
        let failure = batch.iter().fold(failure, excuse);
        if !is_explained && failure.outcome.is_failure() && self.outcomes[&scapegoat].passed() {
            self.note(scapegoat, CaseResult { execution: failure, batch: batch.to_vec() });
        }
        self.held.pop();
        self.hand_over()
    }
}
