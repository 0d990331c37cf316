//! Runs one program, with its controls, on several toolchains.

use super::{
    baselines::Baselines,
    history::add_history,
    judge::{Comparison, Showing, rules_out},
    line::{Grade, ReplayStatus, Replayed, ReplayedControl},
    outputs::{Compared, FileRuns, Yardstick},
    tally::ReplayEnd,
};
use crate::{
    base::process::{Cancelled, side_by_side},
    finding::{Finding, Optimisation, Redactor, Row, Standing, kinship, matrix, release_order},
    run::{Cell, Execution, Outcome, Rig, Runner, Sample, Signature},
    toolchain::{Toolchain, node_name},
    triage::blame,
};

/// The accepted chance that a flaky failure hides in all runs, and so is called fixed.
const MISS: f64 = 0.0001;
/// The fewest good runs that clear a failure at run time. A race that was lost in each of a few runs is not always lost.
const RUNS_TO_CLEAR: u32 = 8;

/// A program to replay.
#[derive(Clone, Debug)]
pub struct Replay {
    /// What results call it.
    pub name: String,
    /// The program.
    pub sample: Sample,
    /// The finding that it is the reproducer of.
    pub finding: Option<Finding>,
}

impl Replay {
    /// A finding's reproducer.
    pub fn of(finding: Finding) -> Self {
        Self { name: finding.id.clone(), sample: finding.sample(&finding.reproducer), finding: Some(finding) }
    }

    /// Runs it on each toolchain. `baselines` names those that the others are compared with. One of
    /// `hosts` shows which lines of a file's output may change.
    pub fn run(
        &self,
        runner: &Runner,
        toolchains: &[Toolchain],
        baselines: &[String],
        hosts: &[Toolchain],
    ) -> Result<Vec<Replayed>, Cancelled> {
        let controls = self
            .finding
            .iter()
            .flat_map(|finding| finding.controls.iter().map(|control| finding.sample(&control.listing)));
        let controls = controls.map(|control| Sample {
            flags: self.sample.flags.clone(),
            usage: self.sample.usage.clone(),
            ..control
        });
        let is_file = self.finding.is_none() && self.sample.usage.is_some();
        let first =
            Sample { expected: self.sample.expected.clone().filter(|_| !is_file), ..self.sample.clone() };
        let samples: Vec<_> = [first].into_iter().chain(controls).collect();
        let raw = side_by_side(toolchains, |toolchain| {
            let fewest = |at| if at == 0 && self.fails_at_run_time() { RUNS_TO_CLEAR } else { 1 };
            samples
                .iter()
                .enumerate()
                .map(|(at, sample)| self.unexcused(runner, toolchain, sample, fewest(at)))
                .collect()
        });
        let mut raw = raw.into_iter().collect::<Result<Vec<Vec<_>>, _>>()?;
        let baselines = Baselines::among(toolchains, baselines);
        let outcomes = |raw: &[Vec<Execution>]| Vec::from_iter(raw.iter().map(|results| results[0].outcome));
        let runs = FileRuns {
            runner,
            toolchains,
            results: raw.iter().map(|results| &results[0]).collect(),
            baseline: baselines.model(&outcomes(&raw)),
        };
        let compared = if is_file { runs.compare(&self.sample, hosts)? } else { Vec::new() };
        raw.iter_mut().zip(&compared).for_each(|(results, compared)| results[0] = compared.result.clone());

        let (records, outcomes) = (Vec::from_iter(toolchains.iter().map(Toolchain::record)), outcomes(&raw));
        let base_of = |at| baselines.of(at, &records, &outcomes);
        let showing = |at: usize| {
            let (toolchain, results, base) = (&toolchains[at], &raw[at], base_of(at));
            let counted = samples.iter().zip(results).enumerate().map(|(index, (sample, result))| {
                let before = base.map(|base| (&toolchains[base], raw[base][index].outcome));
                let has_it = index == 0 && self.has_the_bug(toolchain, results);
                if has_it { result.clone() } else { as_it_counts(sample, toolchain, result.clone(), before) }
            });
            let mut controls: Vec<_> = counted.collect();
            Showing { toolchain: records[at].clone(), result: controls.remove(0), controls }
        };
        let showings: Vec<_> = (0..toolchains.len()).map(showing).collect();
        let line = |(at, now)| {
            let (finding, baseline) = (self.finding.as_ref(), base_of(at).map(|base| &showings[base]));
            self.line(&toolchains[at], &Comparison { dialect: self.sample.dialect, finding, now, baseline })
        };
        let mut lines: Vec<_> = showings.iter().enumerate().map(line).collect();
        add_history(&mut lines, &showings, self.finding.as_ref(), self.sample.dialect);
        for (line, Compared { yardstick, note, .. }) in lines.iter_mut().zip(compared) {
            line.note = note.or(line.note.take());
            line.status = match (yardstick, line.status) {
                (Yardstick::Nothing, ReplayStatus::Correct) => ReplayStatus::Ran,
                (Yardstick::Baseline, ReplayStatus::NewlyFails) => ReplayStatus::Differs,
                (_, status) => status,
            };
        }
        Ok(lines)
    }

    /// Whether the `results` of a finding's reproducer and controls show its bug, whatever the compiler claims.
    fn has_the_bug(&self, toolchain: &Toolchain, results: &[Execution]) -> bool {
        let controls: Vec<_> = results[1..].iter().map(|result| result.outcome).collect();
        let bug = self.finding.as_ref().filter(|finding| finding.set_aside.is_none()).map(kinship);
        bug.is_some_and(|(family, signature)| {
            matrix::has_the_bug(&signature, &family, toolchain, &results[0], &controls)
        })
    }

    /// What a result means to `git bisect`: only the failure in question is bad, and only what rules that out is good.
    pub(crate) fn bisect(&self, Replayed { cell, .. }: &Replayed) -> ReplayEnd {
        let seen = Signature::unexcused(cell.outcome, &cell.message);
        let sought = self.finding.as_ref().map(Finding::signature);
        match &sought {
            Some(sought) if *sought == seen => ReplayEnd::Unexpected,
            None if cell.outcome.is_failure() => ReplayEnd::Unexpected,
            Some(sought) if rules_out(cell.outcome, sought) => ReplayEnd::AsKnown,
            None if cell.outcome == Outcome::Correct
                || (cell.outcome.passed() && self.sample.compile_only) =>
            {
                ReplayEnd::AsKnown
            }
            _ => ReplayEnd::Incomplete(format!("cannot tell: {} gives {}", cell.toolchain, cell.outcome)),
        }
    }

    /// How its finding depends on the optimiser, if the finding does not say and one of `lines` shows the bug.
    pub(crate) fn missing_optimisation(
        &self,
        runner: &Runner,
        toolchains: &[Toolchain],
        lines: &[Replayed],
    ) -> Result<Option<Optimisation>, Cancelled> {
        let finding = self
            .finding
            .as_ref()
            .filter(|finding| finding.optimisation.is_none() && finding.set_aside.is_none());
        let rows = lines.iter().filter_map(|line| Some(&line.row.as_ref()?.0));
        let affected = rows.filter(|row| row.standing == Standing::Incorrect);
        let latest = affected.max_by_key(|row| release_order(&row.toolchain.release));
        let toolchain = latest.and_then(|row| toolchains.iter().find(|own| own.name == row.toolchain.name));
        finding
            .zip(toolchain)
            .map_or(Ok(None), |(finding, toolchain)| blame(runner, toolchain, finding, &self.sample))
    }

    /// The toolchains on which its failure showed.
    pub fn affected(&self) -> Vec<&str> {
        let rows = self.finding.iter().flat_map(|finding| finding.rows(Standing::Incorrect));
        let mut names: Vec<_> = rows.map(|row| row.toolchain.name.as_str()).collect();
        names.dedup();
        names
    }

    /// A line for each of those that is not among `toolchains`.
    pub fn unavailable(&self, toolchains: &[Toolchain]) -> Vec<Replayed> {
        let missing = self.affected().into_iter().filter(|name| toolchains.iter().all(|t| t.name != *name));
        let line = |name| {
            let cell =
                Cell::new(&self.name, name, Outcome::NotApplicable, ReplayStatus::NotAvailable.to_string());
            Replayed::new(cell, ReplayStatus::NotAvailable, Grade::Untested)
        };
        missing.map(line).collect()
    }

    fn fails_at_run_time(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.outcome.executed())
    }

    /// A result in which a failure stands even if the compiler does not claim the feature.
    fn unexcused(
        &self,
        runner: &Runner,
        toolchain: &Toolchain,
        sample: &Sample,
        fewest_runs: u32,
    ) -> Result<Execution, Cancelled> {
        let studied = self.finding.as_ref().map_or(Outcome::Correct, |finding| finding.outcome);
        let runs = self
            .finding
            .as_ref()
            .map_or(1, |finding| finding.reproduction.runs_to_see(MISS))
            .max(fewest_runs);
        let needs = sample.needs.without_claims();
        let mut result =
            Rig::new(runner, toolchain, studied).verdict(&Sample { needs, ..sample.clone() }, runs)?;
        if self.finding.is_some() && result.outcome.is_failure() {
            // It is compared with messages that were stored without the site's names.
            result.message = Redactor::here().text(&result.message);
        }
        Ok(result)
    }

    fn line(&self, toolchain: &Toolchain, comparison: &Comparison<'_>) -> Replayed {
        let Showing { result, controls, .. } = comparison.now;
        let (status, grade) = comparison.verdict();
        let described = self.finding.iter().flat_map(|finding| &finding.controls).zip(controls);
        let control = described.enumerate().map(|(index, (control, result))| ReplayedControl {
            description: control.description.clone(),
            outcome: result.outcome,
            message: result.message.clone(),
            grade: comparison.control(index),
        });
        let caveat = comparison.caveat().filter(|_| status == ReplayStatus::Correct);
        let row = self.finding.as_ref().map(|finding| {
            let (family, signature) = kinship(finding);
            let standing = matrix::standing(&signature, &family, toolchain, result);
            let (row, support) = matrix::row(toolchain, &self.sample, standing, result);
            (Row { controls: controls.iter().map(|control| control.outcome).collect(), ..row }, support)
        });
        let cell = Cell::new(&self.name, &toolchain.name, result.outcome, &result.message);
        Replayed {
            note: caveat,
            departs_from_baseline: comparison.departs_from_baseline(),
            controls: control.collect(),
            time: result.build_time + result.run_time,
            row,
            ..Replayed::new(Cell { node: Some(node_name()), gpu: result.gpu.clone(), ..cell }, status, grade)
        }
    }
}

/// A failure in a feature that the compiler does not claim is `unsupported`, unless the baseline shows
/// it to be a regression. A refusal is none if only the baseline claims the feature.
fn as_it_counts(
    sample: &Sample,
    toolchain: &Toolchain,
    result: Execution,
    baseline: Option<(&Toolchain, Outcome)>,
) -> Execution {
    let is_regression = baseline.is_some_and(|(baseline, before)| {
        rules_out(before, &Signature::of_result(&result))
            && (result.outcome.executed()
                || sample.needs.unclaimed(sample.dialect, baseline, result.outcome).is_some())
    });
    if is_regression { result } else { result.excused(&sample.needs, sample.dialect, toolchain) }
}
