//! Foretells what several small programs do, from one build of them all.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Build, Company, Execution, Outcome, Request, Rig, Signature, batch_process::run_from, judge, trace,
};
use crate::{
    base::process::{Cancelled, Ending},
    emit::{self, Batch},
    oracle::Checked,
    toolchain::LastStage,
};

/// Clang stops at its 20th error, and gfortran at its 25th.
const MOST_ERRORS: usize = 19;

impl<'a> Rig<'a> {
    /// For each of `cases`, what a batch shows of it: its result, or each error that the compiler has with it, or
    /// nothing. That only foretells what it does alone. `sought` is the failure that matters.
    pub(crate) fn forecast(
        &self,
        cases: &[&Checked],
        sought: &Signature,
    ) -> Result<Vec<Vec<Execution>>, Cancelled> {
        let (mut shown, mut open) = (vec![Vec::new(); cases.len()], Vec::from_iter(0..cases.len()));
        let writing = |case: &&Checked| (case.source_kind(), case.program().requirement());
        open.retain(|at| Some(writing(&cases[*at])) == cases.last().map(writing));
        // One error may hide another, so those without any are built again.
        while open.len() > 1 {
            let members: Vec<_> = open.iter().map(|at| cases[*at]).collect();
            let batch = if self.shortcut.stage == LastStage::Link {
                emit::batch(&members)
            } else {
                emit::library(&members)
            };
            let usual = Request::new(members[0].program().dialect, batch.files.clone());
            let request =
                Request { shortcut: self.shortcut, compile_only: self.skips_run, in_series: true, ..usual };
            let build = self.runner.build(self.toolchain, &request)?;
            if build.result().outcome == Outcome::Compiled {
                open.iter()
                    .zip(self.runs(&build, &members)?)
                    .for_each(|(at, result)| shown[*at].push(result));
                break;
            }
            let errors = self.errors(&batch, &build.result().log);
            if errors.is_empty() {
                break;
            }
            // A compiler that has got as far as that error reports each one of its kind, up to a limit.
            let is_complete = sought.outcome == Outcome::Rejected
                && errors.len() < MOST_ERRORS
                && errors.iter().any(|(_, error)| Signature::of_result(error) == *sought);
            errors.into_iter().for_each(|(member, error)| shown[open[member]].push(error));
            open.retain(|at| shown[*at].is_empty());
            if is_complete {
                open.drain(..).for_each(|at| shown[at].push(Execution::new(Outcome::Compiled, "")));
            }
        }
        Ok(shown)
    }

    fn runs(&self, build: &Build<'a>, members: &[&Checked]) -> Result<Vec<Execution>, Cancelled> {
        let mut results = Vec::new();
        // A member that strays into a hang is no loss.
        let company = if self.company == Company::Unwelcome { Company::Unwelcome } else { Company::Welcome };
        while results.len() < members.len() {
            let Ok(ran) = run_from(self.toolchain, build, members, results.len(), (self.run_limit, company))?
            else {
                break;
            };
            // A case that goes wrong may damage the process for those after it, but a GPU is slow to start another.
            let sound = ran
                .iter()
                .take_while(|result| result.outcome.passed() || self.toolchain.target.is_gpu())
                .count();
            results.extend(ran.into_iter().take(sound + 1));
        }
        Ok(results)
    }

    /// The errors in a log that have a place in a member, each with that member's position.
    fn errors(&self, batch: &Batch, log: &str) -> Vec<(usize, Execution)> {
        static PREFIX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bc\d+_").expect("valid"));
        let messages = self.toolchain.messages();
        let error = |((file, number), line): ((&str, usize), &str)| {
            let (outcome, message) =
                judge::build(messages, &Ending::Exited(1), &PREFIX.replace_all(line, ""), false)?;
            Some((batch.case_at(file, number)?, Execution::new(outcome, message.trim())))
        };
        trace::errors(messages, log).into_iter().filter_map(error).collect()
    }
}
