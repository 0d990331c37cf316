//! The way that every failure takes.

use super::{
    Failure,
    controls::controls,
    dossier::Dossier,
    duplicates::explain,
    gate::Rigour,
    minimise::{Minimiser, Reduced},
    neighbours,
    verdict::{Audience, Conclusion, Verdict},
};
use crate::{
    base::InputError,
    finding::{Decision, Entry, Origin},
    hazard::Outline,
    known::Known,
    reduce::{Cases, Reducer, Stage, Stop, Subject, Symptom, Trees, Workbench},
    run::{Cell, Outcome, Signature},
    toolchain::Toolchain,
};

/// How many of the other failures that its candidates showed a finding lists.
const ALSO_MET: usize = 10;

/// Decides a failure. Once the verdict is saved, asking again gives the same finding.
pub fn decide<'a>(
    bench: &Workbench<'a>,
    known: &Known<'_>,
    failure: Failure<'a>,
) -> Result<Verdict<'a>, InputError> {
    match failure {
        Failure::Written { sources, toolchain } => {
            let (name, is_new_to) = (&sources.name(), Audience::Folder);
            let investigation = Investigation { known, name, toolchain, reported: None, is_new_to };
            investigation.conduct(bench, sources, sources.original())
        }
        Failure::Generated { cell, cases, is_new_to } => {
            let Some(toolchain) = bench.toolchains.iter().find(|toolchain| toolchain.name == cell.toolchain)
            else {
                return verdict(Err(Stop::Environment(format!("{} is not available here", cell.toolchain))));
            };
            let recognised =
                (is_new_to == Audience::User).then(|| recognise(bench, known, cell, &cases, toolchain));
            let investigation =
                Investigation { known, name: &cell.case, toolchain, reported: Some(cell.outcome), is_new_to };
            let study = || investigation.conduct(bench, &Trees::on(bench), cases);
            let verdict = recognised.and_then(Result::transpose).map_or_else(study, verdict)?;
            Ok(Verdict { cell: Some(cell.clone()), ..verdict })
        }
    }
}

fn verdict(concluded: Result<Conclusion<'_>, Stop>) -> Result<Verdict<'_>, InputError> {
    let conclusion = match concluded {
        Ok(conclusion) => conclusion,
        Err(Stop::Interrupted(best)) => Conclusion::Settled(Decision::Undecided(best)),
        Err(Stop::Environment(trouble)) => Conclusion::Settled(Decision::Environment(trouble)),
        Err(Stop::NotReproduced) => Conclusion::Settled(Decision::NotReproduced),
        Err(Stop::Storage(error)) => return Err(error),
    };
    Ok(Verdict { conclusion, cell: None, checkpoint: None })
}

/// The hazard that explains a cell at the cost of a few runs; `None` if the cell needs a reduction.
fn recognise<'a>(
    bench: &Workbench<'_>,
    known: &Known<'_>,
    cell: &Cell,
    cases: &Cases,
    toolchain: &'a Toolchain,
) -> Result<Option<Conclusion<'a>>, Stop> {
    if let Some(Entry { finding, .. }) = Entry::with_cell(bench.out, cell)? {
        let is_first = (&finding.origin.case, &finding.toolchain) == (&cell.case, &cell.toolchain);
        return Ok(Some(Conclusion::Settled(Decision::about(&finding, is_first))));
    }
    let signature = Signature::unexcused(cell.outcome, &cell.message);
    let explanation =
        if cases.is_batch() { None } else { explain(bench, known, cases.last(), &signature, toolchain)? };
    let Some(hazard) = explanation else { return Ok(None) };
    // The 4th, 16th, 64th... cell of a new finding is reduced in full, in case its pattern takes in another bug.
    let own =
        known.store.own_finding(&hazard).filter(|_| cell.outcome.is_failure() && !signature.is_specific());
    let is_due = |number: usize| number.is_power_of_two() && number.trailing_zeros().is_multiple_of(2);
    if own
        .map(|folder| Entry::read(&folder))
        .transpose()?
        .is_some_and(|entry| entry.cell_count() > 0 && is_due(entry.cell_count() + 1))
    {
        return Ok(None);
    }
    let is_wider = known.store.get(&hazard.id).is_some_and(|kept| kept.revision < hazard.revision);
    let learnt = if is_wider { vec![hazard.clone()] } else { Vec::new() };
    Ok(Some(Conclusion::Recognised { hazard: Box::new(hazard), learnt, toolchain }))
}

/// The full study of one failure, whatever kind of program has it.
struct Investigation<'a, 'k> {
    known: &'k Known<'k>,
    name: &'k str,
    toolchain: &'a Toolchain,
    /// The outcome that was seen, if any was.
    reported: Option<Outcome>,
    is_new_to: Audience,
}

impl<'a> Investigation<'a, '_> {
    fn conduct<S: Subject>(
        &self,
        bench: &Workbench<'_>,
        subject: &S,
        original: S::Program,
    ) -> Result<Verdict<'a>, InputError> {
        let reducer = Reducer::on(bench, subject, &original, self.name, self.toolchain);
        match self.study(&reducer, original) {
            Err(Stop::Interrupted(_)) => verdict(Err(reducer.checkpoint.interrupted())),
            trouble @ Err(Stop::Environment(_)) => {
                reducer.checkpoint.forget_lost().and_then(|()| verdict(trouble))
            }
            concluded => Ok(Verdict { checkpoint: Some(reducer.checkpoint), ..verdict(concluded)? }),
        }
    }

    /// Reduction, hazards and duplicates; and for a new bug the gate, controls and matrix.
    fn study<S: Subject>(
        &self,
        reducer: &Reducer<'_, S>,
        original: S::Program,
    ) -> Result<Conclusion<'a>, Stop> {
        let (bench, subject, toolchain, is_new_to) =
            (reducer.bench, reducer.subject, self.toolchain, self.is_new_to);
        let mut hanging = self.known.holding(toolchain);
        hanging.retain(|hazard| hazard.outcome == Outcome::Hang && hazard.is_avoidable(bench.catalog));
        let minimiser = Minimiser { reducer, toolchain, hanging };
        let mut reduced = minimiser.run(original.clone(), self.reported)?;

        reducer.enter(Stage::Controls, &reduced.program);
        let mut hazards = reduced.hazards(&original, toolchain)?;
        let lack = reduced.lack(&mut hazards, toolchain)?;
        // Only someone who asks for a reduction, or has lost the feature, wants to read of a missing one.
        let is_unasked = bench.baseline.is_none()
            && (is_new_to == Audience::User || self.reported == Some(Outcome::Unsupported));
        // A regression is another bug than any that its baseline has, however alike they look.
        let is_new_to = if bench.baseline.is_some() { Audience::Folder } else { is_new_to };
        let conclusion = match hazards.first().filter(|_| lack.is_some() && is_unasked) {
            Some(hazard) => Some(Conclusion::Recognised {
                hazard: Box::new(hazard.clone()),
                learnt: hazards.clone(),
                toolchain,
            }),
            None => Conclusion::twin(self.known, &hazards, toolchain, is_new_to)
                .filter(|twin| !twin.is_outdone(self.known)),
        };
        if let Some(conclusion) = conclusion {
            // A hazard outlives the run, so it must not come from an outage.
            bench.runner.vouch(toolchain, reduced.evidence.result)?.unless_outage()?;
            return Ok(conclusion);
        }
        let _avoided = self.known.avoid_meanwhile(toolchain, &hazards);
        if let Some(silent) = if lack.is_none() { minimiser.silent_form(&reduced)? } else { None } {
            let (mut its_own, tree) = (silent.hazards(&original, toolchain)?, subject.tree(&silent.program));
            let is_same_place = tree
                .zip(hazards.first())
                .is_some_and(|(tree, loud)| loud.pattern.matches(&Outline::of(tree, bench.catalog)));
            if is_same_place && silent.lack(&mut its_own, toolchain)?.is_none() {
                (reduced, hazards) = (silent, [its_own, hazards].concat());
            }
        }

        // Their good builds stand in for the sentinel before the gate.
        let pattern = hazards.first().map(|hazard| &hazard.pattern);
        let controls = controls(
            &reduced,
            toolchain,
            &pattern.map(|pattern| pattern.vocabulary(bench.catalog)).unwrap_or_default(),
        )?;

        let Symptom { signature, .. } = &reduced.evidence.failure;
        let rigour = Rigour::Full(&reduced.evidence);
        reduced.evidence = minimiser.gate(
            &reduced.program,
            Some(signature.outcome),
            Some(&reduced.evidence.failure),
            rigour,
        )?;
        if let Some(cases) = subject.cases(&reduced.program) {
            neighbours::confirm(bench, cases, toolchain, &mut reduced.evidence)?;
        }
        reducer.enter(Stage::Matrix, &reduced.program);
        let Reduced { program, evidence, judge } = &reduced;
        let origin = Origin {
            case: self.name.to_owned(),
            lines: subject.sample(&original).lines(),
            compiler_runs: reducer.compiler_runs(),
            also_met: judge.also_met.lock().iter().take(ALSO_MET).map(Signature::to_string).collect(),
            is_trimmed: true,
        };
        let finding = Dossier { bench, subject, toolchain, program, evidence }
            .finding(controls, pattern, origin, lack)?;
        Ok(Conclusion::Found { finding: Box::new(finding), hazards, toolchain, is_new_to })
    }
}
