//! A hazard: a pattern, its cures, and the witness that says whether it holds on a toolchain.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    learn::Lesson,
    outline::Outline,
    pattern::{Cure, Pattern},
};
use crate::{
    base,
    grammar::Catalog,
    ir::{Dialect, Program},
    oracle::{self, Checked},
    run::{Outcome, Signature},
    toolchain::ToolchainRecord,
};

/// Something that a family of compilers is known to get wrong or to refuse: a file under `hazards/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hazard {
    /// The format version, [`Hazard::VERSION`].
    pub version: u32,
    /// Its name, and its file's. It never changes.
    pub id: String,
    /// How often its pattern has been changed. Of two copies, the later revision counts.
    pub revision: u32,
    /// What it stands for.
    pub kind: HazardKind,
    /// The finding that describes it, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
    /// The code base that has it.
    pub family: String,
    /// How its witness fails.
    pub outcome: Outcome,
    /// What the toolchain says.
    pub message: String,
    /// Whether its pattern comes from a finding's few controls, and awaits experiments.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
    /// What must meet at one place.
    pub pattern: Pattern,
    /// Most telling first.
    pub(super) cures: Vec<Cure>,
    /// How many runs of the witness it takes to see the failure.
    pub runs: u32,
    /// Whether the witness fails, by release, target, memory mode and level of optimisation.
    #[serde(default)]
    pub results: BTreeMap<String, bool>,
    /// Anyone may have written it, so it is run only as [`Hazard::witness`] gives it.
    witness: Program,
}

/// What a hazard stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HazardKind {
    /// A bug.
    Bug,
    /// A feature, or a use of one, that the compiler lacks.
    Missing,
    /// A failure whose expected result is in doubt. Only the campaign that met it avoids it.
    Suspect,
    /// A failure that needs a batch. It is only recognised, since its witness passes alone.
    Batch,
}

impl Hazard {
    /// The format version that is written and read.
    pub const VERSION: u32 = 1;

    /// The hazard of a failure that `witness` shows on a toolchain of `family`.
    pub fn new(
        kind: HazardKind,
        family: &str,
        outcome: Outcome,
        message: &str,
        witness: &Checked,
        lesson: Lesson,
    ) -> Self {
        let (Lesson { pattern, cures }, witness) = (lesson, witness.program().clone());
        let facts = pattern.0.iter().map(ToString::to_string);
        let digest = base::digest(facts.chain([Signature::new(outcome, message).to_string()]));
        Self {
            version: Self::VERSION,
            id: format!("{}-{}-{}", base::slug(family), witness.dialect, &digest[..8]),
            revision: 0,
            kind,
            finding: None,
            family: family.to_owned(),
            outcome,
            message: message.to_owned(),
            pattern,
            cures,
            provisional: false,
            runs: 1,
            results: BTreeMap::new(),
            witness,
        }
    }

    /// The dialect of the programs that it concerns.
    pub fn dialect(&self) -> Dialect {
        self.witness.dialect
    }

    /// Its witness, if the oracle accepts it. That does not read a hint's text, so a grammar must vouch for each.
    pub fn witness(&self, catalog: &Catalog) -> Option<Checked> {
        catalog.has_hints_of(&self.witness).then(|| oracle::check(self.witness.clone()).ok())?
    }

    /// Its witness, if programs near that are worth running. Those near a hang would spend their time waiting.
    pub fn as_parent(&self) -> Option<&Program> {
        let waits = matches!(self.outcome, Outcome::Hang | Outcome::CompileTimeout);
        (self.kind == HazardKind::Bug && !waits).then_some(&self.witness)
    }

    /// The terms of its pattern that a cure takes away, or else all of them.
    pub(crate) fn cured_terms(&self) -> Vec<&str> {
        let is_cured =
            |term: &&str| self.cures.iter().flat_map(|cure| &cure.breaks).any(|fact| fact.term == **term);
        let (cured, others): (Vec<_>, _) = self.pattern.terms().into_iter().partition(is_cured);
        if cured.is_empty() { others } else { cured }
    }

    /// How its witness fails, by the rules of this release.
    pub fn signature(&self) -> Signature {
        Signature::new(self.outcome, &self.message)
    }

    /// Whether its witness is known to fail on a toolchain like this one.
    pub fn on_record(&self, toolchain: &ToolchainRecord) -> Option<bool> {
        self.results.get(&toolchain.setting(self.dialect())?).copied()
    }

    /// Takes note of whether its witness fails on a toolchain, unless that has flags which no setting names.
    pub fn record(&mut self, toolchain: &ToolchainRecord, fails: bool) {
        let setting = toolchain.setting(self.dialect()).filter(|_| toolchain.added_flags.is_empty());
        self.results.extend(setting.map(|setting| (setting, fails)));
    }

    /// One of it and a `later` copy, with the results of both.
    pub fn merged(&self, later: &Self) -> Self {
        let results =
            self.results.iter().chain(&later.results).map(|(setting, fails)| (setting.clone(), *fails));
        Self {
            results: results.collect(),
            ..if later.revision > self.revision { later } else { self }.clone()
        }
    }

    /// The text of its file: a line for each field.
    pub fn to_json(&self) -> String {
        let fields = serde_json::to_value(self).expect("a hazard has only string keys");
        let lines =
            fields.as_object().into_iter().flatten().map(|(name, value)| format!("  \"{name}\": {value}"));
        format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n"))
    }

    /// Whether cases are steered around it. They cannot be if nearly every program has its pattern.
    pub fn is_avoidable(&self, catalog: &Catalog) -> bool {
        self.kind != HazardKind::Batch && !self.pattern.is_commonplace(catalog)
    }

    /// The same hazard in the other language, where `witness` has its pattern and fails alike.
    pub fn translated(&self, witness: &Checked, catalog: &Catalog) -> Option<Self> {
        let lesson = Lesson { pattern: self.pattern.clone(), cures: self.cures.clone() };
        let other = Self::new(self.kind, &self.family, self.outcome, &self.message, witness, lesson);
        self.pattern.matches(&Outline::of(witness, catalog)).then_some(Self {
            runs: self.runs,
            provisional: self.provisional,
            ..other
        })
    }

    /// It with the least change of its pattern that takes in a place of `outline` and still no
    /// control, and the size of that change: 0 if it matches as it is.
    pub fn stretched(&self, outline: &Outline, catalog: &Catalog) -> Option<(usize, Self)> {
        if self.pattern.matches(outline) {
            return Some((0, self.clone()));
        }
        let closure = self.pattern.closure(catalog);
        let shared = outline
            .places()
            .map(|place| closure.iter().filter(|fact| outline.holds(place, fact)).cloned().collect());
        let tells_controls =
            |facts: &BTreeSet<_>| self.cures.iter().all(|cure| !cure.breaks.is_disjoint(facts));
        let facts = shared.filter(tells_controls).max_by_key(BTreeSet::len)?;
        let wider = self.revised(Pattern::tightest(&facts, catalog));
        (!self.cures.is_empty() && wider.is_avoidable(catalog)).then(|| (closure.len() - facts.len(), wider))
    }

    /// It as the lack of one feature, wherever that is used.
    pub fn of_missing(&self, feature: &str, catalog: &Catalog) -> Self {
        let Some(witness) = self.witness(catalog) else { return self.clone() };
        let lesson = Lesson::of_missing(feature, &witness, catalog);
        Self {
            results: self.results.clone(),
            ..Self::new(HazardKind::Missing, &self.family, self.outcome, &self.message, &witness, lesson)
        }
    }

    /// It as experiments on its witness have shown it to be.
    pub fn relearnt(&self, Lesson { pattern, cures }: Lesson) -> Self {
        Self { cures, provisional: false, ..self.revised(pattern) }
    }

    pub(super) fn revised(&self, pattern: Pattern) -> Self {
        Self { pattern, revision: self.revision + 1, ..self.clone() }
    }
}
