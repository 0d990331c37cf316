//! Tells a known bug in a new disguise from a new bug with a known message.

use super::controls;
use crate::{
    base::process::Cancelled,
    edit,
    finding::{Entry, Facts},
    reduce::{Cases, Workbench, trigger},
    run::{Rig, Signature, run_limits},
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

/// The finding that explains a failure, at the cost of a few runs: it has the same signature, the
/// program has its trigger, and its control, made at that place, cures the program.
///
/// Controls add up, since a large program may well have two known bugs.
pub(super) fn explain<'e>(
    bench: &Workbench<'_>,
    known: &'e [Entry],
    cases: &Cases,
    signature: &Signature,
    toolchain: &Toolchain,
) -> Result<Option<&'e Entry>, Cancelled> {
    let mut suspects = suspects(known, &trigger::facts(cases, bench.catalog), signature);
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
        let Some(next) = with_control(bench, &cured, &suspect) else { continue };
        (cured, tries) = (next, tries + 1);
        blamed = suspect.has_signature.then_some(suspect.entry).or(blamed);
        runs = runs.max(suspect.entry.finding.reproduction.runs_to_see(controls::MISS));
        let rig = Rig {
            run_limit: Some(run_limits(toolchain, &cured.programs().collect::<Vec<_>>()).start),
            ..Rig::watching_for(bench.runner, toolchain, signature.outcome)
        };
        if rig.verdict(&cured.sample(bench.catalog), runs)?.outcome.passed() {
            return Ok(blamed);
        }
    }
    Ok(fallback)
}

/// `cases` with a finding's most telling control made wherever its trigger is.
fn with_control(bench: &Workbench<'_>, cases: &Cases, suspect: &Suspect<'_>) -> Option<Cases> {
    let mut sites = Vec::new();
    let kinds: Vec<_> = suspect.entry.finding.controls.iter().map(|control| &*control.kind).collect();
    for (number, edit) in cases.edits(|checked| edit::controls_of_kinds(checked, bench.catalog, &kinds)) {
        let program = cases.program(number)?;
        let kind = edit.kind(program);
        let Some(rank) = kinds.iter().position(|other| *other == kind) else { continue };
        let (variables, meetings) = (edit.variables(program), trigger::meetings(program, bench.catalog));
        let has_trigger = |var| meetings.get(var).is_some_and(|facts| !facts.is_disjoint(suspect.trigger));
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

/// Those with the signature first, and the most particular first among them.
fn suspects<'e>(known: &'e [Entry], facts: &Facts, signature: &Signature) -> Vec<Suspect<'e>> {
    let suspect = |entry: &'e Entry| {
        let triggers = entry.finding.triggers.iter().filter(|trigger| trigger.is_subset(facts));
        let trigger = triggers.max_by_key(|trigger| trigger.len())?;
        Some(Suspect { entry, trigger, has_signature: entry.finding.signature() == *signature })
    };
    let mut suspects: Vec<_> = known.iter().filter_map(suspect).collect();
    suspects.sort_by_key(|suspect| std::cmp::Reverse((suspect.has_signature, suspect.trigger.len())));
    suspects
}
