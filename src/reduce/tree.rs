//! Generated programs as a subject: every candidate passes the oracle, which gives its output.

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{
    Assessment, Reduction, Sanitised, Shrink, Stop, Subject, Symptom, Variation, Workbench,
    cases::{CaseInBatch, Cases},
    topic::topic,
};
use crate::{
    edit::{self, Edit, Pass},
    finding::{Citation, Legality, SetAside},
    grammar::Catalog,
    hazard::{self, Outline},
    ir::{Program, Setting, SourceKind, Trait},
    oracle::{self, Checked},
    run::{Outcome, Runner, Sample},
    toolchain::Toolchain,
};

/// How many slices are tried before the search proper.
const GUESSES: usize = 8;

/// A step towards smaller [`Cases`].
#[derive(Hash)]
pub(crate) enum Shrinkage {
    /// Leaves a member out of the batch.
    Drop(usize),
    /// Makes the last member of a batch a program of its own.
    Unbatch,
    Edit(usize, Box<Edit>),
}

/// [`Cases`] on disk.
#[derive(Serialize, Deserialize)]
struct SavedCases {
    members: Vec<(usize, Program)>,
    is_batch: bool,
}

/// The subject whose programs are [`Cases`].
pub(crate) struct Trees<'a> {
    runner: &'a Runner,
    toolchains: &'a [Toolchain],
    catalog: &'a Catalog,
}

impl<'a> Trees<'a> {
    pub(crate) fn on(bench: &Workbench<'a>) -> Self {
        Self { runner: bench.runner, toolchains: bench.toolchains, catalog: bench.catalog }
    }
}

impl Shrink for Trees<'_> {
    type Program = Cases;
    type Edit = Shrinkage;
    type Pass = Pass;
    type Size = (usize, Vec<edit::Size>);

    fn size(&self, cases: &Cases) -> Self::Size {
        (
            cases.members.len() + usize::from(cases.is_batch),
            cases.programs().map(|checked| edit::size(checked.program())).collect(),
        )
    }

    fn fingerprint(&self, cases: &Cases) -> String {
        // One text may be both C and C++.
        let is_cxx = cases.programs().any(|checked| checked.source_kind() == SourceKind::Cxx);
        cases.text().digest() + if is_cxx { "++" } else { "" }
    }

    fn passes(&self, cases: &Cases) -> Vec<Pass> {
        // Every other edit costs the oracle a whole execution, so long loops are shortened first.
        let is_large = cases.programs().any(|checked| checked.traits().contains(&Trait::Large));
        let usual = Pass::iter().filter(|pass| *pass != Pass::Slice);
        // The guesses have tried the slices of the first program.
        is_large.then_some(Pass::Sizes).into_iter().chain(usual).chain([Pass::Slice]).collect()
    }

    fn reductions(&self, cases: &Cases, pass: Pass) -> Vec<Reduction<Shrinkage>> {
        let drops = cases.members.iter().filter(|_| pass == Pass::Statements && cases.members.len() > 1);
        let edits = cases.edits(|checked| edit::reductions_in(checked, pass)).into_iter();
        (drops.map(|member| Shrinkage::Drop(member.number)))
            .chain(
                (pass == Pass::Structure && cases.is_batch && cases.members.len() == 1)
                    .then_some(Shrinkage::Unbatch),
            )
            .chain(edits.map(|(number, edit)| Shrinkage::Edit(number, Box::new(edit))))
            .map(Reduction::keyed_by_itself)
            .collect()
    }

    fn apply(
        &self,
        cases: &Cases,
        steps: &[&Shrinkage],
        took: &mut dyn FnMut(usize) -> bool,
    ) -> Option<Cases> {
        let mut draft: Option<Cases> = None;
        for (index, step) in steps.iter().enumerate() {
            let current = draft.as_ref().unwrap_or(cases);
            let Some(next) = smaller(current, step) else { continue };
            // Few bugs survive the last directive, so that step is not allowed to spoil a group.
            let is_desperate = current.has_directive() && !next.has_directive();
            if is_desperate && draft.is_some() {
                continue;
            }
            draft = Some(next);
            if !took(index) || is_desperate {
                break;
            }
        }
        draft
    }
}

fn smaller(cases: &Cases, step: &Shrinkage) -> Option<Cases> {
    match step {
        Shrinkage::Drop(number) => {
            let mut rest = cases.clone();
            rest.members.retain(|member| member.number != *number);
            (!rest.members.is_empty() && rest.keeps_pin()).then_some(rest)
        }
        Shrinkage::Unbatch => Some(Cases { is_batch: false, ..cases.clone() }),
        Shrinkage::Edit(number, edit) => {
            let before = cases.program(*number)?;
            cases
                .replaced(*number, edit.apply(before).filter(|after| edit::size(after) < edit::size(before))?)
        }
    }
}

impl Subject for Trees<'_> {
    fn sample(&self, cases: &Cases) -> Sample {
        cases.sample(self.catalog)
    }

    fn observations(&self, cases: &Cases) -> Vec<String> {
        cases.observations()
    }

    fn cases<'p>(&self, cases: &'p Cases) -> Option<&'p Cases> {
        Some(cases)
    }

    fn with_tree(&self, cases: &Cases, tree: Program) -> Option<Cases> {
        cases.replaced(cases.members.last()?.number, tree)
    }

    fn pin(&self, cases: Cases, failure: &Symptom) -> Cases {
        Cases { pinned: failure.observation.clone(), ..cases }
    }

    fn guesses(&self, cases: &Cases) -> Vec<Cases> {
        if cases.is_batch {
            return Vec::new();
        }
        let slices = cases.edits(|checked| edit::reductions_in(checked, Pass::Slice)).into_iter();
        let guesses = slices.filter_map(|(number, edit)| cases.edited(number, &edit));
        let mut guesses: Vec<_> = guesses.filter(Cases::has_directive).take(GUESSES).collect();
        guesses.sort_by_cached_key(|guess| self.size(guess));
        guesses
    }

    fn tidy(&self, cases: &Cases) -> Option<Cases> {
        let tidied = cases.map(|checked| oracle::check(edit::tidy(checked.program())).ok())?;
        (self.fingerprint(&tidied) != self.fingerprint(cases)).then_some(tidied)
    }

    fn controls(&self, cases: &Cases) -> Vec<Variation<Cases>> {
        let mut variations = Vec::new();
        for CaseInBatch { number, checked } in &cases.members {
            let (before, workload, outline) =
                (checked.program(), edit::Workload::of(checked), Outline::of(checked, self.catalog));
            let variation = |edit: Edit| {
                let after = edit.apply(before).filter(|after| edit.changes_one_thing(before, after))?;
                let program = cases.replaced(*number, after)?;
                let control = program.member(*number).filter(|control| workload.is_kept_by(control))?;
                let lost = outline.beyond(&Outline::of(control, self.catalog));
                Some(Variation { description: edit.describe(before), kind: edit.kind(before), lost, program })
            };
            let is_fair = |edit: &Edit| cases.pinned.is_none() || !edit.changes_a_value(before);
            variations.extend(
                edit::controls(checked, self.catalog).into_iter().filter(is_fair).filter_map(variation),
            );
        }
        variations
    }

    fn without(&self, cases: &Cases, feature: &str) -> Option<Cases> {
        cases.map(|checked| hazard::without(checked, self.catalog, feature)).filter(Cases::keeps_pin)
    }

    fn translate(&self, cases: &Cases) -> Option<Cases> {
        cases.map(edit::translate)
    }

    fn with_routines(&self, cases: &Cases) -> Option<Cases> {
        cases.map(edit::with_routines)
    }

    fn assess(
        &self,
        cases: &Cases,
        toolchain: &Toolchain,
        causes: &BTreeSet<String>,
    ) -> Result<Assessment, Stop> {
        let sample = self.sample(cases);
        let mut names: Vec<_> = cases
            .programs()
            .flat_map(|checked| self.catalog.features(checked.program(), checked.traits()))
            .collect();
        names.sort();
        names.dedup();
        // The rule that decides is most likely that of a cause.
        names.sort_by_key(|name| !causes.contains(name));
        let rule = |name: &String| {
            let feature = self.catalog.feature(name).filter(|feature| !feature.rule.is_empty())?;
            let section = feature
                .citation(sample.dialect)
                .map_or_else(|| sample.dialect.language().to_string(), str::to_owned);
            Some(Citation {
                feature: name.clone(),
                section,
                text: feature.rule.split_whitespace().collect::<Vec<_>>().join(" "),
            })
        };
        let mut assessment = Assessment {
            topic: topic(cases, self.catalog, causes),
            needs_no_device: !cases.uses_device()
                && cases.programs().any(|checked| !checked.program().host_regions().is_empty()),
            legality: Legality {
                oracle: true,
                checks: Vec::new(),
                rules: names.iter().filter_map(rule).collect(),
                default_queue: cases.programs().any(|checked| {
                    checked
                        .program()
                        .device_controls()
                        .any(|set| set.setting(Setting::DefaultAsync).is_some())
                }),
            },
            set_aside: None,
            tree: Some(cases.tree()),
        };
        let means_the_same = |checked: &Checked| {
            edit::without_directives(checked).is_some_and(|plain| plain.expected() == checked.expected())
        };
        if cases.is_batch || !cases.programs().all(means_the_same) {
            return Ok(assessment);
        }
        let others = self.toolchains.iter().filter(|other| other.name != toolchain.name);
        if let Some(witness) = Sanitised::run(self.runner, others.chain([toolchain]), &sample)? {
            let build = format!(
                "Built by {}'s compiler with the directives off and sanitizers on",
                witness.toolchain
            );
            if let Some(objection) = witness.objection() {
                assessment.set_aside =
                    Some(SetAside::SuspectOracle(format!("{build}, it fails: {objection}")));
            } else if witness.result.outcome == Outcome::Correct {
                assessment
                    .legality
                    .checks
                    .push(format!("{build}, it prints the expected output and no report."));
            }
        }
        Ok(assessment)
    }

    fn save(&self, cases: &Cases) -> serde_json::Value {
        let members =
            cases.members.iter().map(|member| (member.number, member.checked.program().clone())).collect();
        serde_json::to_value(SavedCases { members, is_batch: cases.is_batch }).unwrap_or_default()
    }

    fn load(&self, saved: serde_json::Value) -> Option<Cases> {
        let SavedCases { members, is_batch } = serde_json::from_value(saved).ok()?;
        let member =
            |(number, program)| Some(CaseInBatch { number, checked: Arc::new(oracle::check(program).ok()?) });
        let members: Vec<_> = members.into_iter().map(member).collect::<Option<_>>()?;
        (!members.is_empty()).then_some(Cases { members, is_batch, pinned: None })
    }
}
