//! Decides the failing cells of generated cases.

use super::{
    Decision, Sample, Signature, Stage, Stop, Subject, Triage,
    duplicates::Newcomer,
    publish::Dossier,
    rig::Rig,
    tree::{Cases, Trees},
    trigger,
};
use crate::{
    input::InputError,
    oracle::Checked,
    process::{Cancelled, side_by_side},
    store::{Cell, Entry, Needs, Outcome},
    toolchain::Toolchain,
};

/// Runs that miss a failure of one run in five once in a hundred times.
const RUNS_TO_SIGHT: u32 = 21;

impl Triage<'_> {
    /// Decides a failing cell. `checked` is the variant that ran; for a failure that only a batch
    /// shows, `batch` holds its members. Asking again gives the same finding.
    pub fn cell(&self, cell: &Cell, checked: &Checked, batch: &[Checked]) -> Result<Decision, InputError> {
        Decision::of(|| {
            let (toolchain, cases) = (self.toolchain_of(cell)?, cases(checked, batch));
            match self.recognise(cell, &cases, toolchain)? {
                Some(decision) => Ok(decision),
                None => self.study(cell, cases, toolchain),
            }
        })
    }

    /// The part of [`Triage::cell`] that costs only a few runs; `None` if the cell needs a reduction.
    pub fn known(&self, cell: &Cell, checked: &Checked) -> Result<Option<Decision>, InputError> {
        match self
            .toolchain_of(cell)
            .and_then(|toolchain| self.recognise(cell, &cases(checked, &[]), toolchain))
        {
            Ok(decision) => Ok(decision),
            Err(stop) => Decision::of(|| Err(stop)).map(Some),
        }
    }

    /// Like [`Triage::cell`], but reduces the cell even if a known finding explains it.
    pub fn reduce_cell(
        &self,
        cell: &Cell,
        checked: &Checked,
        batch: &[Checked],
    ) -> Result<Decision, InputError> {
        Decision::of(|| self.study(cell, cases(checked, batch), self.toolchain_of(cell)?))
    }

    /// A case's cell on each toolchain, with enough runs for a flaky failure to show.
    pub fn try_case(
        &self,
        name: &str,
        checked: &Checked,
        toolchains: &[Toolchain],
    ) -> Result<Vec<Cell>, Cancelled> {
        let sample = Sample::generated(self.catalog, checked);
        // A feature past the claimed version may be one that the reduction takes away.
        let sample = Sample { needs: Needs { version: None, extension: None, ..sample.needs }, ..sample };
        let cell = |toolchain: &Toolchain| {
            let result =
                Rig::new(self.runner, toolchain, Outcome::Correct).verdict(&sample, RUNS_TO_SIGHT)?;
            Ok(Cell::new(name, &toolchain.name, result.outcome, result.message))
        };
        side_by_side(toolchains, cell).into_iter().collect()
    }

    pub(super) fn trees(&self) -> Trees<'_> {
        Trees { runner: self.runner, toolchains: self.toolchains, catalog: self.catalog }
    }

    fn toolchain_of(&self, cell: &Cell) -> Result<&Toolchain, Stop> {
        let toolchain = self.toolchains.iter().find(|toolchain| toolchain.name == cell.toolchain);
        toolchain.ok_or_else(|| Stop::Environment(format!("{} is not available here", cell.toolchain)))
    }

    fn recognise(&self, cell: &Cell, cases: &Cases, toolchain: &Toolchain) -> Result<Option<Decision>, Stop> {
        let known = self.relevant(toolchain)?;
        if let Some(entry) = known.iter().find(|entry| entry.has_cell(cell)) {
            let finding = &entry.finding;
            let is_first = (&finding.origin.case, &finding.toolchain) == (&cell.case, &cell.toolchain);
            return Ok(Some(Decision::about(finding, is_first)));
        }
        let signature = Signature::new(cell.outcome, &cell.message);
        let Some(entry) = self.explain(&known, cases, &signature, toolchain)? else { return Ok(None) };
        // The 2nd, 4th, 8th... cell is reduced in full, in case the trigger takes in another bug.
        if (entry.cell_count() + 1).is_power_of_two() {
            return Ok(None);
        }
        entry.add_cell(cell)?;
        Ok(Some(Decision::about(&entry.finding, false)))
    }

    /// Reduces a cell, and adds it to the finding that its reproducer turns out to belong to.
    fn study(&self, cell: &Cell, cases: Cases, toolchain: &Toolchain) -> Result<Decision, Stop> {
        let trees = self.trees();
        let original = trigger::facts(&cases, self.catalog);
        let reduced = self.reduce(&trees, cases, &cell.case, toolchain, Some(cell.outcome))?;
        let kept = |_| reduced.interrupted();
        let sample = trees.sample(&reduced.program);
        self.show(Stage::Controls, &sample, &reduced.origin);
        let controls = self.controls(&trees, &reduced.program, toolchain, &reduced.evidence).map_err(kept)?;

        let incidental = self.incidental(&reduced.program, toolchain, &reduced.evidence).map_err(kept)?;
        let telling = &original - &incidental;
        let trigger_of = |cases: &Cases| trigger::trigger(cases, &telling, self.catalog);
        let signature = &reduced.evidence.failure.signature;
        let newcomer = Newcomer {
            signature,
            facts: &trigger::facts(&reduced.program, self.catalog),
            trigger: &trigger_of(&reduced.program),
            cures: controls.iter().map(|control| &control.kind).collect(),
            is_unsupported: sample.needs.excuse(sample.dialect, toolchain, signature.outcome).is_some(),
        };
        let (decision, entry) = match self.twin(&newcomer, toolchain)? {
            Some(twin) => twin,
            None => {
                let dossier = Dossier { triage: self, subject: &trees, toolchain, reduced: &reduced };
                let finding =
                    dossier.finding(controls.clone(), |cases| Some(trigger_of(cases))).map_err(kept)?;
                // Another process may have found the same bug while the matrix ran.
                self.twin(&newcomer, toolchain)?.map_or_else(|| self.publish(finding), Ok)?
            }
        };
        entry.add_cell(cell)?;
        reduced.checkpoint.clear();
        Ok(decision)
    }

    /// The finding that a reproducer is a disguise of, which learns the new trigger.
    fn twin(
        &self,
        newcomer: &Newcomer<'_>,
        toolchain: &Toolchain,
    ) -> Result<Option<(Decision, Entry)>, InputError> {
        let twin =
            self.relevant(toolchain)?.into_iter().find(|entry| newcomer.is_disguise_of(&entry.finding));
        let Some(mut entry) = twin else { return Ok(None) };
        if !entry.finding.triggers.iter().any(|trigger| trigger.is_subset(newcomer.trigger)) {
            entry.finding.triggers.push(newcomer.trigger.clone());
            entry.save(self.pages)?;
        }
        Ok(Some((Decision::about(&entry.finding, false), entry)))
    }
}

fn cases(checked: &Checked, batch: &[Checked]) -> Cases {
    if batch.is_empty() { Cases::one(checked.clone()) } else { Cases::batch(batch.iter().cloned()) }
}
