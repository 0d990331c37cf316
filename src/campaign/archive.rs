//! Takes a recorded cell to triage with the very programs that ran, or not at all.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;

use super::{
    Lineup,
    fingerprint::{current_epoch, program_digest},
};
use crate::{
    base::InputError,
    casebook::Casebook,
    finding::{Decision, Entry},
    generate::CaseId,
    grammar::Catalog,
    hazard,
    journal::{Epoch, Manifest, load_tree, tree_name},
    known::Known,
    oracle::Checked,
    reduce::{self, Cases, Workbench},
    run::{Cell, Outcome, Signature},
    toolchain::Toolchain,
    triage::{self, Audience, Failure},
};

/// The programs of a campaign's failing cells.
pub struct Archive<'a> {
    folder: &'a Path,
    manifest: &'a Manifest,
    catalog: &'a Catalog,
    /// By stratum, the epoch that it would have now, or why it has none.
    today: Mutex<HashMap<String, Result<Epoch, String>>>,
}

/// A decision with the finding that it names, or else why the cell's program cannot be had.
type Hearing = Result<(Decision, Option<Entry>), String>;

impl<'a> Archive<'a> {
    /// Those in `folder`.
    pub fn new(folder: &'a Path, manifest: &'a Manifest, catalog: &'a Catalog) -> Self {
        Self { folder, manifest, catalog, today: Mutex::default() }
    }

    /// Whether a cell ran on another build than `toolchain` is now.
    pub fn is_of_earlier_build(&self, cell: &Cell, toolchain: &Toolchain) -> bool {
        let then = self.manifest.epoch(&cell.epoch).and_then(|epoch| epoch.toolchain(&cell.toolchain));
        then.is_some_and(|then| then.identity != toolchain.identity())
    }

    /// Decides a failing cell on `toolchain`, which has its toolchain's name, and saves the verdict.
    pub fn decide(
        &self,
        bench: &Workbench<'_>,
        known: &Known<'_>,
        cell: &Cell,
        toolchain: &Toolchain,
        is_new_to: Audience,
    ) -> Result<Hearing, InputError> {
        let decide = |cell: &Cell, cases, is_new_to| {
            triage::decide(bench, known, Failure::Generated { cell, cases, is_new_to })?.save(known)
        };
        let cases = match self.programs(cell) {
            Ok(cases) => cases,
            Err(reason) => {
                let Some((best, folder)) = self.unfinished(bench, cell) else { return Ok(Err(reason)) };
                let decided = decide(cell, best, Audience::Folder)?;
                if decided.1.is_some() {
                    let _ = fs::remove_dir_all(folder);
                }
                // The reduction may have been that of another toolchain, and then says nothing of this cell.
                return Ok(if decided.0 == Decision::NotReproduced { Err(reason) } else { Ok(decided) });
            }
        };
        if !self.is_of_earlier_build(cell, toolchain) {
            return decide(cell, cases, is_new_to).map(Ok);
        }
        // What another build did is no evidence about this one, so the failure must show here first.
        let (sample, toolchains) = (cases.sample(self.catalog), std::slice::from_ref(toolchain));
        let seen = triage::sight(bench.runner, &cell.case, sample, toolchains).ok();
        let decision = match seen.and_then(|mut cells| cells.pop()) {
            None => Decision::Undecided(None),
            Some(Cell { outcome: Outcome::Environment, message, .. }) => Decision::Environment(message),
            Some(Cell { outcome, message, .. }) if outcome.is_failure() => {
                return decide(&Cell { outcome, message, ..cell.clone() }, cases, is_new_to).map(Ok);
            }
            Some(_) => Decision::NotReproduced,
        };
        Ok(Ok((decision, None)))
    }

    /// The program that ran for a failing cell, or those of its batch; or why they cannot be had.
    pub fn programs(&self, cell: &Cell) -> Result<Cases, String> {
        let Some(name) = &cell.tree else {
            return self.prove_and_regenerate(cell).map_err(|change| {
                format!("it belongs to an earlier generator, which stored no program: {change}")
            });
        };
        match load_tree(self.folder, name) {
            Ok(tree) => Cases::of_tree(tree),
            Err(error) => {
                let same = self.regenerate(cell).filter(|(_, cases)| tree_name(&cases.tree()) == *name);
                same.map(|(_, cases)| cases).ok_or_else(|| format!("its stored program is lost: {error}"))
            }
        }
    }

    /// A cell of format version 1 has only digests and its features to say which program it was.
    fn prove_and_regenerate(&self, cell: &Cell) -> Result<Cases, String> {
        let case: CaseId = cell.case.parse()?;
        let then = self.manifest.epoch(&cell.epoch).ok_or("the campaign has no record of its epoch")?;
        let sample = || {
            let stratum = self.catalog.stratum(&case.stratum);
            let stratum =
                stratum.map_err(|_| format!("the stratum {} is gone or cannot be read", case.stratum))?;
            Ok(current_epoch(self.catalog, &[(&stratum.name, stratum, 1)], &Lineup::default()))
        };
        let now = self.today.lock().entry(case.stratum.clone()).or_insert_with(sample).clone()?;
        if !then.shares_cases(&now, &case.stratum) {
            return Err(then.changed_cases(&now).join("; "));
        }
        let is_same = |(original, _): &(Checked, Cases)| {
            then.pack(&self.catalog.features(original.program(), original.traits())) == cell.features
        };
        Ok(self.regenerate(cell).filter(is_same).ok_or("its seed gives another program now")?.1)
    }

    /// What today's generator makes of a cell's case, and of the variant or batch that ran.
    fn regenerate(&self, cell: &Cell) -> Option<(Checked, Cases)> {
        let casebook = Casebook::new(self.catalog);
        let case = |name: &str| casebook.program(&name.parse().ok()?).ok();
        let without = |original: Checked, removed: &[String]| {
            removed
                .iter()
                .try_fold(original, |program, feature| hazard::without(&program, self.catalog, feature))
        };
        let original = case(&cell.case)?;
        let program = without(original.clone(), &cell.removed)?;
        if cell.variant.as_ref().is_some_and(|variant| *variant != program_digest(&program)) {
            return None;
        }
        let members = cell.batch.iter().map(|member| without(case(&member.case)?, &member.removed));
        let batch = members.collect::<Option<Vec<_>>>()?;
        Some((original, if batch.is_empty() { Cases::one(program) } else { Cases::fitting(batch)? }))
    }

    /// The best program of a reduction of this cell that was interrupted before its epoch ended.
    fn unfinished(&self, bench: &Workbench<'_>, cell: &Cell) -> Option<(Cases, PathBuf)> {
        let mut later = self.manifest.epochs.iter().skip_while(|epoch| epoch.id != cell.epoch).skip(1);
        let ended = later.next().and_then(|epoch| humantime::parse_rfc3339(&epoch.started).ok());
        reduce::unfinished(
            bench,
            self.folder,
            &cell.case,
            &Signature::new(cell.outcome, &cell.message),
            ended,
        )
    }
}
