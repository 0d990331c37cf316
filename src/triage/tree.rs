//! Generated programs as a subject: every candidate passes the oracle, which gives its output.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{Assessment, Failure, Reduction, Sample, Sanitised, Shrink, Subject, Variation, topic::topic};
use crate::{
    edit::{self, Edit, Pass},
    emit::{self, MARKER},
    grammar::Catalog,
    ir::{NodeId, Program, Trait},
    oracle::{self, Checked},
    process::Cancelled,
    run::Runner,
    store::{Legality, Needs, Outcome, Rule, SetAside},
    toolchain::Toolchain,
};

/// How many slices are tried before the search proper.
const GUESSES: usize = 8;

/// One program, or those of a batch in which a failure shows that none has alone.
#[derive(Clone)]
pub(super) struct Cases {
    members: Vec<Member>,
    is_batch: bool,
    /// The observation that no edit may take away.
    pinned: Option<String>,
}

#[derive(Clone)]
struct Member {
    /// Its place in the batch as that first was.
    number: usize,
    checked: Arc<Checked>,
}

impl Cases {
    pub(super) fn one(checked: Checked) -> Self {
        Self { is_batch: false, ..Self::batch([checked]) }
    }

    pub(super) fn batch(programs: impl IntoIterator<Item = Checked>) -> Self {
        let member = |(number, checked)| Member { number, checked: Arc::new(checked) };
        Self { members: programs.into_iter().enumerate().map(member).collect(), is_batch: true, pinned: None }
    }

    pub(super) fn programs(&self) -> impl Iterator<Item = &Checked> {
        self.members.iter().map(|member| &*member.checked)
    }

    pub(super) fn is_batch(&self) -> bool {
        self.is_batch
    }

    /// Each member's number with each of the edits that `list` gives for it.
    pub(super) fn edits(&self, list: impl Fn(&Checked) -> Vec<Edit>) -> Vec<(usize, Edit)> {
        let numbered = |member: &Member| -> Vec<_> {
            list(&member.checked).into_iter().map(|edit| (member.number, edit)).collect()
        };
        self.members.iter().flat_map(numbered).collect()
    }

    pub(super) fn program(&self, number: usize) -> Option<&Program> {
        self.members.iter().find(|member| member.number == number).map(|member| member.checked.program())
    }

    /// These with one member edited, if the oracle accepts that.
    pub(super) fn edited(&self, number: usize, edit: &Edit) -> Option<Self> {
        self.replaced(number, edit.apply(self.program(number)?)?)
    }

    /// For each choice in a member, these with that choice made in the other legal ways.
    pub(super) fn alternatives(&self, catalog: &Catalog) -> Vec<Vec<Self>> {
        let of_member = |member: &Member| -> Vec<_> {
            let made =
                |edits: Vec<Edit>| edits.iter().filter_map(|edit| self.edited(member.number, edit)).collect();
            edit::alternatives(&member.checked, catalog).into_iter().map(made).collect()
        };
        self.members.iter().flat_map(of_member).collect()
    }

    fn replaced(&self, number: usize, program: Program) -> Option<Self> {
        let drops_pin = |old: &Program| self.holds_pin(number, old) && !self.holds_pin(number, &program);
        if (self.is_batch && program.runs_alone()) || self.program(number).is_some_and(drops_pin) {
            return None;
        }
        let mut cases = self.clone();
        cases.members.iter_mut().find(|member| member.number == number)?.checked =
            Arc::new(oracle::check(program).ok()?);
        cases.keeps_pin().then_some(cases)
    }

    fn map(&self, change: impl Fn(&Checked) -> Option<Checked>) -> Option<Self> {
        let changed =
            |member: &Member| Some(Member { checked: Arc::new(change(&member.checked)?), ..*member });
        Some(Self { members: self.members.iter().map(changed).collect::<Option<_>>()?, ..self.clone() })
    }

    /// Whether a member's text has the pinned statement, which is cheaper to tell than whether it runs.
    fn holds_pin(&self, number: usize, program: &Program) -> bool {
        let is_in =
            |pinned: &String| program.statements().iter().any(|stmt| observation(number, stmt.id) == *pinned);
        self.pinned.as_ref().is_some_and(is_in)
    }

    fn keeps_pin(&self) -> bool {
        self.pinned.as_ref().is_none_or(|pinned| self.observations().contains(pinned))
    }

    pub(super) fn uses_device(&self) -> bool {
        self.programs().any(|checked| checked.device_regions() > 0)
    }

    fn has_directive(&self) -> bool {
        self.programs()
            .any(|checked| checked.program().statements().iter().any(|stmt| stmt.directive().is_some()))
    }

    /// For each line of output, the member and statement that print it.
    fn observations(&self) -> Vec<String> {
        let marker = || self.is_batch.then(|| "marker".to_owned());
        let lines = self.members.iter().flat_map(|member| {
            let own = member.checked.observations().iter().map(|node| observation(member.number, *node));
            marker().into_iter().chain(own).chain(marker())
        });
        lines.collect()
    }
}

fn observation(member: usize, node: NodeId) -> String {
    format!("{member}:{}", node.0)
}

/// A step towards smaller [`Cases`].
#[derive(Hash)]
pub(super) enum Step {
    /// Leaves a member out of the batch.
    Drop(usize),
    /// Makes the last member of a batch a program of its own.
    Unbatch,
    Edit(usize, Box<Edit>),
}

/// [`Cases`] on disk.
#[derive(Serialize, Deserialize)]
struct Saved {
    members: Vec<(usize, Program)>,
    is_batch: bool,
}

/// The subject whose programs are [`Cases`].
pub(super) struct Trees<'a> {
    pub(super) runner: &'a Runner,
    pub(super) toolchains: &'a [Toolchain],
    pub(super) catalog: &'a Catalog,
}

impl Shrink for Trees<'_> {
    type Program = Cases;
    type Edit = Step;
    type Pass = Pass;
    type Size = (usize, Vec<edit::Size>);

    fn size(&self, cases: &Cases) -> Self::Size {
        (
            cases.members.len() + usize::from(cases.is_batch),
            cases.programs().map(|checked| edit::size(checked.program())).collect(),
        )
    }

    fn fingerprint(&self, cases: &Cases) -> String {
        text_of(cases).digest()
    }

    fn passes(&self, cases: &Cases) -> Vec<Pass> {
        // Every other edit costs the oracle a whole execution, so long loops are shortened first.
        let is_large = cases.programs().any(|checked| checked.traits().contains(&Trait::Large));
        let usual = Pass::iter().filter(|pass| *pass != Pass::Slice);
        // The guesses have tried the slices of the first program.
        is_large.then_some(Pass::Sizes).into_iter().chain(usual).chain([Pass::Slice]).collect()
    }

    fn reductions(&self, cases: &Cases, pass: Pass) -> Vec<Reduction<Step>> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let keyed = |edit| Reduction { key: hasher.hash_one(&edit), edit };
        let drops = cases.members.iter().filter(|_| pass == Pass::Statements && cases.members.len() > 1);
        let edits = cases.edits(|checked| edit::reductions_in(checked, pass)).into_iter();
        (drops.map(|member| Step::Drop(member.number)))
            .chain(
                (pass == Pass::Structure && cases.is_batch && cases.members.len() == 1)
                    .then_some(Step::Unbatch),
            )
            .chain(edits.map(|(number, edit)| Step::Edit(number, Box::new(edit))))
            .map(keyed)
            .collect()
    }

    fn apply(&self, cases: &Cases, steps: &[&Step], took: &mut dyn FnMut(usize) -> bool) -> Option<Cases> {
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

fn smaller(cases: &Cases, step: &Step) -> Option<Cases> {
    match step {
        Step::Drop(number) => {
            let mut rest = cases.clone();
            rest.members.retain(|member| member.number != *number);
            (!rest.members.is_empty() && rest.keeps_pin()).then_some(rest)
        }
        Step::Unbatch => Some(Cases { is_batch: false, ..cases.clone() }),
        Step::Edit(number, edit) => {
            let before = cases.program(*number)?;
            cases
                .replaced(*number, edit.apply(before).filter(|after| edit::size(after) < edit::size(before))?)
        }
    }
}

impl Sample {
    /// A generated program, as `gen` writes it.
    pub fn generated(catalog: &Catalog, checked: &Checked) -> Self {
        sample_of(&Cases::one(checked.clone()), catalog)
    }
}

fn sample_of(cases: &Cases, catalog: &Catalog) -> Sample {
    let needs = cases.programs().map(|checked| Needs::of(catalog, checked.program(), checked.traits()));
    Sample { needs: needs.fold(Needs::default(), Needs::and), ..text_of(cases) }
}

/// A sample without its needs.
fn text_of(cases: &Cases) -> Sample {
    let programs: Vec<_> = cases.programs().collect();
    let dialect = programs[0].program().dialect;
    if !cases.is_batch {
        return Sample::new(dialect, emit::standalone(programs[0]), Some(programs[0].expected().to_owned()));
    }
    let framed = |(index, checked): (usize, &&Checked)| {
        format!("{MARKER}begin {index}\n{}{MARKER}end {index}\n", checked.expected())
    };
    let expected = programs.iter().enumerate().map(framed).collect();
    Sample::new(dialect, emit::quiet_batch(&programs).files, Some(expected))
}

impl Subject for Trees<'_> {
    fn sample(&self, cases: &Cases) -> Sample {
        sample_of(cases, self.catalog)
    }

    fn observations(&self, cases: &Cases) -> Vec<String> {
        cases.observations()
    }

    fn pin(&self, cases: Cases, failure: &Failure) -> Cases {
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
        let variation = |(number, edit): (usize, Edit)| {
            let program =
                cases.edited(number, &edit).filter(|edited| edited.uses_device() || !cases.uses_device())?;
            let before = cases.program(number)?;
            Some(Variation { description: edit.describe(before), kind: edit.kind(before), program })
        };
        cases
            .edits(|checked| edit::controls(checked, self.catalog))
            .into_iter()
            .filter_map(variation)
            .collect()
    }

    fn without(&self, cases: &Cases, feature: &str) -> Option<Cases> {
        cases.map(|checked| edit::without(checked, self.catalog, feature)).filter(Cases::keeps_pin)
    }

    fn translate(&self, cases: &Cases) -> Option<Cases> {
        cases.map(edit::translate)
    }

    fn assess(&self, cases: &Cases, toolchain: &Toolchain, cures: &[&str]) -> Result<Assessment, Cancelled> {
        let sample = self.sample(cases);
        let mut names: Vec<_> = cases
            .programs()
            .flat_map(|checked| self.catalog.features(checked.program(), checked.traits()))
            .collect();
        names.sort();
        names.dedup();
        let rule = |name: &String| {
            let feature = self.catalog.feature(name).filter(|feature| !feature.rule.is_empty())?;
            let section = feature
                .citation(sample.dialect)
                .map_or_else(|| sample.dialect.language().to_string(), str::to_owned);
            Some(Rule {
                feature: name.clone(),
                section,
                text: feature.rule.split_whitespace().collect::<Vec<_>>().join(" "),
            })
        };
        let trees: Vec<_> = cases.programs().map(Checked::program).collect();
        let mut assessment = Assessment {
            topic: topic(cases, self.catalog, cures),
            legality: Legality {
                oracle: true,
                checks: Vec::new(),
                rules: names.iter().filter_map(rule).collect(),
            },
            set_aside: None,
            tree: if cases.is_batch { serde_json::to_value(trees) } else { serde_json::to_value(trees[0]) }
                .ok(),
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
        serde_json::to_value(Saved { members, is_batch: cases.is_batch }).unwrap_or_default()
    }

    fn load(&self, saved: serde_json::Value) -> Option<Cases> {
        let Saved { members, is_batch } = serde_json::from_value(saved).ok()?;
        let member =
            |(number, program)| Some(Member { number, checked: Arc::new(oracle::check(program).ok()?) });
        let members: Vec<_> = members.into_iter().map(member).collect::<Option<_>>()?;
        (!members.is_empty()).then_some(Cases { members, is_batch, pinned: None })
    }
}
