//! Tells a known bug in a new disguise from a new bug with a known message.

use super::{
    Signature, Subject, Triage, controls,
    gate::Evidence,
    reduce::specimen,
    rig::Rig,
    tree::Cases,
    trigger::{self, Facts},
};
use crate::{
    edit,
    input::InputError,
    process::Cancelled,
    run::run_limits,
    store::{Entry, FINDINGS, Finding, SET_ASIDE, Standing},
    toolchain::Toolchain,
};

/// How many findings' controls are tried on one cell.
const CURES: usize = 4;

/// A known finding whose trigger a program has.
struct Suspect<'e> {
    entry: &'e Entry,
    trigger: &'e Facts,
    has_signature: bool,
}

impl Triage<'_> {
    /// What the folder has, set aside or not, that `toolchain` may share.
    pub(super) fn relevant(&self, toolchain: &Toolchain) -> Result<Vec<Entry>, InputError> {
        let mut entries = Entry::read_all(&self.out.join(FINDINGS))?;
        entries.extend(Entry::read_all(&self.out.join(SET_ASIDE))?);
        entries.retain(|Entry { finding, .. }| match finding.row(&toolchain.name) {
            Some(row) => {
                row.standing != Standing::Correct
                    && finding.home().is_some_and(|home| home.toolchain.family == toolchain.family)
            }
            None => finding.rows(Standing::Incorrect).any(|row| row.toolchain.family == toolchain.family),
        });
        Ok(entries)
    }

    /// The finding that explains a failure, at the cost of a few runs: it has the same signature, the
    /// program has its trigger, and its control, made at that place, cures the program.
    ///
    /// Controls add up, since a large program may well have two known bugs.
    pub(super) fn explain<'e>(
        &self,
        known: &'e [Entry],
        cases: &Cases,
        signature: &Signature,
        toolchain: &Toolchain,
    ) -> Result<Option<&'e Entry>, Cancelled> {
        let mut suspects = suspects(known, &trigger::facts(cases, self.catalog), signature);
        let (mut cured, mut blamed, mut runs) = (cases.clone(), None, 1);
        // Without a control, a message that names a cause has to do.
        let by_message = |suspect: &&Suspect<'_>| {
            suspect.has_signature && suspect.entry.finding.controls.is_empty() && signature.is_specific()
        };
        let fallback = suspects.iter().find(by_message).map(|suspect| suspect.entry);
        suspects.retain(|suspect| !suspect.entry.finding.controls.is_empty());
        let mut tries = 0;
        for suspect in suspects {
            if tries == CURES || (blamed.is_none() && !suspect.has_signature) {
                break;
            }
            let Some(next) = self.with_control(&cured, &suspect) else { continue };
            (cured, tries) = (next, tries + 1);
            blamed = suspect.has_signature.then_some(suspect.entry).or(blamed);
            runs = runs.max(suspect.entry.finding.reproduction.runs_to_see(controls::MISS));
            let rig = Rig {
                run_limit: Some(run_limits(toolchain, &cured.programs().collect::<Vec<_>>()).start),
                ..Rig::watching_for(self.runner, toolchain, signature.outcome)
            };
            if rig.verdict(&self.trees().sample(&cured), runs)?.outcome.passed() {
                return Ok(blamed);
            }
        }
        Ok(fallback)
    }

    /// The facts of a reproducer that stand for choices which make no difference: it fails just the
    /// same however else they are made. Two bugs with one symptom stay apart, because some third
    /// choice is sound.
    pub(super) fn incidental(
        &self,
        reproducer: &Cases,
        toolchain: &Toolchain,
        Evidence { failure, reproduction, result }: &Evidence,
    ) -> Result<Facts, Cancelled> {
        let rig =
            Rig::watching_for(self.runner, toolchain, failure.signature.outcome).impatient_after(result);
        let own = trigger::facts(reproducer, self.catalog);
        let mut incidental = Facts::new();
        'choices: for others in reproducer.alternatives(self.catalog) {
            let mut lost = Facts::new();
            for other in others {
                let specimen = specimen(&self.trees(), &other);
                let result = rig.verdict(&specimen.sample, reproduction.runs_to_see(controls::MISS))?;
                if specimen.shows(failure, &result) {
                    lost.extend(own.difference(&trigger::facts(&other, self.catalog)).cloned());
                } else if result.outcome.passed() {
                    continue 'choices;
                }
            }
            incidental.extend(lost);
        }
        Ok(incidental)
    }

    /// `cases` with a finding's most telling control made wherever its trigger is.
    fn with_control(&self, cases: &Cases, suspect: &Suspect<'_>) -> Option<Cases> {
        let mut sites = Vec::new();
        let kinds: Vec<_> = suspect.entry.finding.controls.iter().map(|control| &*control.kind).collect();
        for (number, edit) in cases.edits(|checked| edit::controls_of_kinds(checked, self.catalog, &kinds)) {
            let program = cases.program(number)?;
            let kind = edit.kind(program);
            let Some(rank) = kinds.iter().position(|other| *other == kind) else { continue };
            let (variables, meetings) = (edit.variables(program), trigger::meetings(program, self.catalog));
            let has_trigger =
                |var| meetings.get(var).is_some_and(|facts| !facts.is_disjoint(suspect.trigger));
            if variables.is_empty()
                || !trigger::names_variables(suspect.trigger)
                || variables.iter().any(has_trigger)
            {
                sites.push((rank, number, edit));
            }
        }
        sites.sort_by_key(|(rank, ..)| *rank);
        sites.chunk_by(|a, b| a.0 == b.0).find_map(|sites| {
            let made = sites.iter().fold(None, |made: Option<Cases>, (_, number, edit)| {
                made.as_ref().unwrap_or(cases).edited(*number, edit).or(made)
            });
            made.filter(|made| made.uses_device() || !cases.uses_device())
        })
    }
}

/// Those with the signature first, and the most particular first among them.
fn suspects<'e>(known: &'e [Entry], facts: &Facts, signature: &Signature) -> Vec<Suspect<'e>> {
    let suspect = |entry: &'e Entry| {
        let triggers = entry.finding.triggers.iter().filter(|trigger| trigger.is_subset(facts));
        let trigger = triggers.max_by_key(|trigger| trigger.len())?;
        Some(Suspect { entry, trigger, has_signature: Signature::of(&entry.finding) == *signature })
    };
    let mut suspects: Vec<_> = known.iter().filter_map(suspect).collect();
    suspects.sort_by_key(|suspect| std::cmp::Reverse((suspect.has_signature, suspect.trigger.len())));
    suspects
}

/// A new reproducer, as far as it is compared with known ones.
pub(super) struct Newcomer<'a> {
    pub(super) signature: &'a Signature,
    pub(super) facts: &'a Facts,
    pub(super) trigger: &'a Facts,
    /// The kinds of its controls.
    pub(super) cures: Vec<&'a String>,
    pub(super) is_unsupported: bool,
}

impl Newcomer<'_> {
    /// Whether it shows the same bug as a finding.
    ///
    /// Both are minimal, so each needs all that it has. They are one bug if the same change cures both
    /// and one has what the other needs. Where the message names a cause, either will do; and so will
    /// the same controls throughout, if they are several or the triggers have half their facts in common.
    pub(super) fn is_disguise_of(&self, known: &Finding) -> bool {
        if Signature::of(known) != *self.signature
            || super::merge::is_unsupported(known) != self.is_unsupported
        {
            return false;
        }
        let ours = &self.cures[..];
        let theirs: Vec<_> = known.controls.iter().map(|control| &control.kind).collect();
        let cures = |first: Option<&&String>, all: &[&String]| first.is_some_and(|first| all.contains(first));
        let shares_a_cure = cures(ours.first(), &theirs) || cures(theirs.first(), ours);
        let contains = known
            .triggers
            .iter()
            .any(|trigger| trigger.is_subset(self.facts) || self.trigger.is_subset(trigger));
        let is_same_pattern = known.triggers.contains(self.trigger);
        let resembles =
            |trigger: &Facts| 2 * (trigger & self.trigger).len() >= (trigger | self.trigger).len();
        match (shares_a_cure, contains) {
            (true, true) => true,
            (true, false) => {
                self.signature.is_specific()
                    || (ours == theirs && (ours.len() > 1 || known.triggers.iter().any(resembles)))
            }
            (false, true) if ours.is_empty() || theirs.is_empty() => {
                is_same_pattern || self.signature.is_specific()
            }
            (false, true) => self.signature.is_specific() || ours.iter().any(|cure| theirs.contains(cure)),
            (false, false) => false,
        }
    }
}
