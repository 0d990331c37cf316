//! The hazards that a finding's reproducer and controls give, without a compiler.

use super::{Finding, SetAside, Standing, Tree};
use crate::{
    edit,
    grammar::Catalog,
    hazard::{Experiment, Hazard, HazardKind, Lesson},
    oracle,
};

/// The accepted chance that a flaky witness passes all its runs.
const MISS: f64 = 0.01;

impl Finding {
    /// Its hazard, and that of its translation if that fails too. Written sources have none.
    ///
    /// Triage learns better ones, from more experiments than a finding keeps as controls.
    pub fn hazards(&self, catalog: &Catalog) -> Vec<Hazard> {
        let last = self.program.as_ref().and_then(|tree| tree.programs().last());
        let Some(witness) = last.and_then(|program| oracle::check(program.clone()).ok()) else {
            return Vec::new();
        };
        let is_control = |edit: &edit::Edit| {
            let description = edit.describe(witness.program());
            self.controls.iter().any(|control| control.description == description)
        };
        let controls = edit::controls(&witness, catalog).into_iter().filter(is_control);
        let passing: Vec<_> = controls.filter_map(|edit| Experiment::new(&witness, &edit)).collect();
        let lesson = Lesson::learn(&witness, self.outcome, passing, &[], None, catalog);
        let mut own =
            Hazard::new(HazardKind::Bug, self.family(), self.outcome, &self.message, &witness, lesson);
        own.provisional = true;
        let other = edit::translate(&witness).and_then(|translated| own.translated(&translated, catalog));
        self.adopt([own].into_iter().chain(other).collect())
    }

    /// `hazards`, learnt from its reproducer, as its own: with its name, its kind and its matrix's
    /// results. One in the other language goes if the translation does not fail.
    pub fn adopt(&self, mut hazards: Vec<Hazard>) -> Vec<Hazard> {
        hazards.retain_mut(|hazard| {
            let is_own = hazard.dialect() == self.reproducer.dialect;
            let translated = self.translation.iter().flat_map(|translation| &translation.matrix);
            let rows: Vec<_> = if is_own { self.matrix.iter().collect() } else { translated.collect() };
            for row in rows.iter().filter(|row| row.toolchain.family == hazard.family).collect::<Vec<_>>() {
                if matches!(row.standing, Standing::Incorrect | Standing::Correct) {
                    hazard.record(&row.toolchain, row.standing == Standing::Incorrect);
                }
            }
            hazard.finding = Some(self.id.clone());
            hazard.runs = self.reproduction.runs_to_see(MISS);
            hazard.kind = match (&self.set_aside, &self.program) {
                (_, Some(Tree::Batch(_))) => HazardKind::Batch,
                (Some(SetAside::Unsupported(_)), _) => HazardKind::Missing,
                (Some(SetAside::SuspectOracle(_) | SetAside::Disputed(_)), _) => HazardKind::Suspect,
                (None, _) => HazardKind::Bug,
            };
            is_own || rows.iter().any(|row| row.standing == Standing::Incorrect)
        });
        hazards
    }
}
