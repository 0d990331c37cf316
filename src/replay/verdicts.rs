//! Runs a program again, and says what has changed since its record or against a baseline.

use std::time::Duration;

use serde::Serialize;

use crate::{
    base::process::{Cancelled, side_by_side},
    finding::{Finding, Row, Standing, matrix, release_order},
    run::{Cell, Execution, Outcome, Rig, Runner, Sample, Signature},
    toolchain::{Toolchain, node_name},
};

/// The accepted chance that a flaky failure hides in all runs, and so is called fixed.
const MISS: f64 = 0.0001;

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

/// How a toolchain's result compares with what was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// It fails, and did not before.
    #[strum(to_string = "newly fails")]
    NewlyFails,
    /// It fails, and there is nothing to compare with.
    #[strum(to_string = "fails")]
    Fails,
    /// It has a failure other than the one in question.
    #[strum(to_string = "fails another way")]
    FailsAnotherWay,
    /// It has the same failure.
    #[strum(to_string = "still fails")]
    StillFails,
    /// It had the failure, and is correct.
    #[strum(to_string = "fixed")]
    Fixed,
    /// It is correct, and is not known to have failed.
    #[strum(to_string = "correct")]
    Correct,
    /// The outcome says neither that it fails nor that it is correct.
    #[strum(to_string = "no verdict")]
    NoVerdict,
    /// A toolchain that had the failure is not on this machine.
    #[strum(to_string = "not available here")]
    NotAvailable,
}

/// One program on one toolchain: a line of `replay --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Replayed {
    /// What happened.
    #[serde(flatten)]
    pub cell: Cell,
    /// How that compares.
    pub status: Change,
    /// Whether the program itself has a failure that is not on record.
    pub unexpected: bool,
    /// What became of each control.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<ReplayedControl>,
    /// How long it took.
    #[serde(skip)]
    pub time: Duration,
    #[serde(skip)]
    result: Option<Execution>,
}

/// One control on one toolchain.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayedControl {
    /// Its change.
    pub description: String,
    /// What happened.
    pub outcome: Outcome,
    /// One line that says why.
    pub message: String,
    /// Whether this is a failure that is not on record.
    pub unexpected: bool,
}

impl Replayed {
    /// Whether the program or a control has a failure that is not on record.
    pub fn is_alarming(&self) -> bool {
        self.unexpected || self.controls.iter().any(|control| control.unexpected)
    }
}

/// A program's result and its controls'.
type Results = (Execution, Vec<Execution>);

impl Replay {
    /// A finding's reproducer.
    pub fn of(finding: Finding) -> Self {
        Self { name: finding.id.clone(), sample: finding.sample(&finding.reproducer), finding: Some(finding) }
    }

    /// Runs it on each toolchain. `baseline` names the one that the others are compared with.
    pub fn run(
        &self,
        runner: &Runner,
        toolchains: &[Toolchain],
        baseline: Option<&str>,
    ) -> Result<Vec<Replayed>, Cancelled> {
        let results = side_by_side(toolchains, |toolchain| self.results(runner, toolchain));
        let results = results.into_iter().collect::<Result<Vec<_>, _>>()?;
        let columns = || toolchains.iter().zip(&results);
        let base = columns().find(|(toolchain, _)| Some(toolchain.name.as_str()) == baseline);
        let judge = |(toolchain, results): (&Toolchain, &Results)| {
            self.judge(
                toolchain,
                results,
                base.filter(|(base, _)| base.name != toolchain.name).map(|(_, base)| base),
                baseline,
            )
        };
        Ok(columns().map(judge).collect())
    }

    /// A line for each toolchain that had the failure and is not among `toolchains`.
    pub fn unavailable(&self, toolchains: &[Toolchain]) -> Vec<Replayed> {
        let affected = self.finding.iter().flat_map(|finding| finding.rows(Standing::Incorrect));
        let mut names: Vec<_> = affected.map(|row| &row.toolchain.name).collect();
        names.retain(|name| toolchains.iter().all(|here| here.name != **name));
        names.dedup();
        let line = |name| Replayed {
            cell: Cell::new(&self.name, name, Outcome::NotApplicable, Change::NotAvailable.to_string()),
            status: Change::NotAvailable,
            unexpected: false,
            controls: Vec::new(),
            time: Duration::ZERO,
            result: None,
        };
        names.into_iter().map(line).collect()
    }

    fn results(&self, runner: &Runner, toolchain: &Toolchain) -> Result<Results, Cancelled> {
        let studied = self.finding.as_ref().map_or(Outcome::Correct, |finding| finding.outcome);
        let runs = self.finding.as_ref().map_or(1, |finding| finding.reproduction.runs_to_see(MISS));
        let run = |sample: &Sample| Rig::new(runner, toolchain, studied).verdict(sample, runs);
        let controls = self.finding.iter().flat_map(|finding| {
            finding.controls.iter().map(move |control| run(&finding.sample(&control.listing)))
        });
        Ok((run(&self.sample)?, controls.collect::<Result<_, _>>()?))
    }

    fn judge(
        &self,
        toolchain: &Toolchain,
        results: &Results,
        base: Option<&Results>,
        baseline: Option<&str>,
    ) -> Replayed {
        let (result, controls) = results;
        // The baseline is the yardstick, so its own failures are on record.
        let is_baseline = baseline == Some(&toolchain.name);
        let record = self.finding.as_ref().and_then(|finding| precedent(finding, toolchain));
        let base = base.filter(|(base, _)| base.outcome.is_failure() || base.outcome.passed());
        let recorded = record.map(|row| Signature::new(row.outcome, &row.message));
        let before = base.map(|(base, _)| Signature::of_result(base)).or(recorded.clone());
        let now = Signature::of_result(result);
        let bug = self.finding.as_ref().map(Finding::signature);
        let was_the_bug = match base {
            Some(_) => bug.is_none() || before == bug,
            None => record.is_some_and(|row| row.standing == Standing::Incorrect),
        };
        // An older release, or another target of the same one, may never have had the bug.
        let follows = record.is_some_and(|Row { toolchain: then, .. }| {
            then.name == toolchain.name
                || release_order(&then.release) < release_order(&toolchain.record().release)
        });
        let failed_before = before.as_ref().filter(|before| before.outcome.is_failure());
        let status = match (failed_before, result.outcome) {
            (Some(before), Outcome::Compiled) if !before.outcome.is_build_failure() => Change::NoVerdict,
            (Some(_), outcome) if outcome.passed() && (was_the_bug && follows || base.is_some()) => {
                Change::Fixed
            }
            (_, Outcome::Correct) => Change::Correct,
            (_, outcome) if !outcome.is_failure() => Change::NoVerdict,
            (Some(before), _) if *before == now && was_the_bug => Change::StillFails,
            (Some(_), _) => Change::FailsAnotherWay,
            (None, _) if before.is_some() || bug.as_ref() == Some(&now) => Change::NewlyFails,
            (None, _) if bug.is_some() => Change::FailsAnotherWay,
            (None, _) => Change::Fails,
        };
        let is_known = is_baseline || [&before, &recorded].iter().any(|known| known.as_ref() == Some(&now));
        let described = self.finding.iter().flat_map(|finding| &finding.controls).zip(controls).enumerate();
        let controls = described.map(|(index, (control, result))| {
            let known =
                [record.and_then(|row| row.controls.get(index)), base.map(|(_, base)| &base[index].outcome)];
            ReplayedControl {
                description: control.description.clone(),
                outcome: result.outcome,
                message: result.message.clone(),
                unexpected: result.outcome.is_failure()
                    && !is_baseline
                    && !known.contains(&Some(&result.outcome)),
            }
        });
        let cell = Cell::new(&self.name, &toolchain.name, result.outcome, &result.message);
        Replayed {
            cell: Cell { node: Some(node_name()), gpu: result.gpu.clone(), ..cell },
            status,
            unexpected: result.outcome.is_failure() && !is_known,
            controls: controls.collect(),
            time: result.build_time + result.run_time,
            result: Some(result.clone()),
        }
    }

    /// Its finding with these results added to the matrix and the tracked cells.
    pub fn recorded(&self, toolchains: &[Toolchain], lines: &[Replayed]) -> Option<Finding> {
        let mut finding = self.finding.clone()?;
        let (signature, family) = (finding.signature(), finding.home()?.toolchain.family.clone());
        for line in lines.iter().filter(|line| line.cell.outcome != Outcome::Environment) {
            let toolchain = toolchains.iter().find(|toolchain| toolchain.name == line.cell.toolchain);
            let Some((toolchain, result)) = toolchain.zip(line.result.as_ref()) else { continue };
            let standing = matrix::standing(&signature, &family, toolchain, result);
            let (row, support) = matrix::row(toolchain, &self.sample, standing, result);
            let row = Row { controls: line.controls.iter().map(|control| control.outcome).collect(), ..row };
            // Another release under the same name is history, and so is a failure that has gone.
            let is_replaced = |old: &Row| {
                (&old.toolchain.name, &old.toolchain.release) == (&row.toolchain.name, &row.toolchain.release)
                    && (old.standing != Standing::Incorrect || standing == Standing::Incorrect)
            };
            finding.matrix.retain(|old| !is_replaced(old));
            finding.matrix.push(row);
            let new: Vec<_> = support
                .into_iter()
                .filter(|file| finding.support.iter().all(|old| old.name != file.name))
                .collect();
            finding.support.extend(new);
            if !finding.tracking.cells.contains(&line.cell) {
                finding.tracking.cells.push(line.cell.clone());
            }
        }
        finding.matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
        finding.update_releases();
        Some(finding)
    }
}

/// The row that says what to expect of a toolchain: its own, or else the nearest release of its
/// family that is most like it.
fn precedent<'f>(finding: &'f Finding, toolchain: &Toolchain) -> Option<&'f Row> {
    let says_something = |row: &&Row| !matches!(row.standing, Standing::Unknown | Standing::NotApplicable);
    finding.row(&toolchain.name).filter(says_something).or_else(|| {
        let release = release_order(&toolchain.record().release);
        let relatives = finding
            .matrix
            .iter()
            .filter(says_something)
            .filter(|row| row.toolchain.family == toolchain.family);
        // Elsewhere a run-time bug may never have shown, so its absence there is no fix.
        let is_alike =
            |row: &&Row| finding.outcome.is_build_failure() || row.toolchain.memory == toolchain.memory;
        relatives.filter(is_alike).max_by_key(|row| {
            let theirs = release_order(&row.toolchain.release);
            (
                row.toolchain.target == toolchain.target,
                (theirs <= release).then_some(theirs),
                row.standing == Standing::Incorrect,
            )
        })
    })
}
