//! The way that every failure takes.

use super::{
    Failure,
    controls::{controls, incidental},
    dossier::Dossier,
    duplicates::explain,
    minimise::Minimiser,
    verdict::{Conclusion, Verdict},
};
use crate::{
    base::InputError,
    finding::{Decision, Entry, Newcomer, Origin},
    reduce::{Cases, Reducer, Stage, Stop, Subject, Trees, Workbench},
    run::{Cell, Outcome, Signature},
    toolchain::Toolchain,
};

/// How many of the other failures that its candidates showed a finding lists.
const ALSO_MET: usize = 10;

/// Decides a failure. Once the verdict is saved, asking again gives the same finding.
pub fn decide(bench: &Workbench<'_>, failure: Failure<'_>) -> Result<Verdict, InputError> {
    match failure {
        Failure::Written { sources, toolchain } => {
            let inquiry = Inquiry { name: &sources.name(), toolchain, reported: None };
            inquiry.conduct(bench, sources, sources.original())
        }
        Failure::Generated { cell, cases, may_be_known } => {
            let Some(toolchain) = bench.toolchains.iter().find(|toolchain| toolchain.name == cell.toolchain)
            else {
                return verdict(Err(Stop::Environment(format!("{} is not available here", cell.toolchain))));
            };
            let known =
                if may_be_known { recognise(bench, cell, &cases, toolchain).transpose() } else { None };
            let inquiry = Inquiry { name: &cell.case, toolchain, reported: Some(cell.outcome) };
            let verdict = known.map_or_else(|| inquiry.conduct(bench, &Trees::on(bench), cases), verdict)?;
            Ok(Verdict { cell: Some(cell.clone()), ..verdict })
        }
    }
}

fn verdict(concluded: Result<Conclusion, Stop>) -> Result<Verdict, InputError> {
    let conclusion = match concluded {
        Ok(conclusion) => conclusion,
        Err(Stop::Interrupted(best)) => Conclusion::Settled(Decision::Undecided(best)),
        Err(Stop::Environment(trouble)) => Conclusion::Settled(Decision::Environment(trouble)),
        Err(Stop::NotReproduced) => Conclusion::Settled(Decision::NotReproduced),
        Err(Stop::Storage(error)) => return Err(error),
    };
    Ok(Verdict { conclusion, cell: None, checkpoint: None })
}

/// The finding that explains a cell at the cost of a few runs; `None` if the cell needs a reduction.
fn recognise(
    bench: &Workbench<'_>,
    cell: &Cell,
    cases: &Cases,
    toolchain: &Toolchain,
) -> Result<Option<Conclusion>, Stop> {
    let known = Entry::relevant(bench.out, &toolchain.name, &toolchain.family)?;
    if let Some(Entry { finding, .. }) = known.iter().find(|entry| entry.has_cell(cell)) {
        let is_first = (&finding.origin.case, &finding.toolchain) == (&cell.case, &cell.toolchain);
        return Ok(Some(Conclusion::Settled(Decision::about(finding, is_first))));
    }
    let explanation = explain(bench, &known, cases, &Signature::new(cell.outcome, &cell.message), toolchain)?;
    // The 2nd, 4th, 8th... cell is reduced in full, in case the trigger takes in another bug.
    let trusted = explanation.filter(|entry| !(entry.cell_count() + 1).is_power_of_two());
    Ok(trusted.map(|entry| Conclusion::Known(Box::new(entry.clone()), None)))
}

/// The full study of one failure, whatever kind of program has it.
struct Inquiry<'a> {
    name: &'a str,
    toolchain: &'a Toolchain,
    /// The outcome that was seen, if any was.
    reported: Option<Outcome>,
}

impl Inquiry<'_> {
    fn conduct<S: Subject>(
        &self,
        bench: &Workbench<'_>,
        subject: &S,
        original: S::Program,
    ) -> Result<Verdict, InputError> {
        let reducer = Reducer::on(bench, subject, &original, self.name, self.toolchain);
        match self.study(&reducer, original) {
            Err(Stop::Interrupted(_)) => verdict(Err(reducer.checkpoint.interrupted())),
            trouble @ Err(Stop::Environment(_)) => {
                reducer.checkpoint.forget_lost().and_then(|()| verdict(trouble))
            }
            concluded => Ok(Verdict { checkpoint: Some(reducer.checkpoint), ..verdict(concluded)? }),
        }
    }

    /// Gate, reduction, controls, duplicates and matrix.
    fn study<S: Subject>(&self, reducer: &Reducer<'_, S>, original: S::Program) -> Result<Conclusion, Stop> {
        let (bench, subject, toolchain) = (reducer.bench, reducer.subject, self.toolchain);
        let (lines, original_facts) = (subject.sample(&original).lines(), subject.facts(&original));
        let minimiser = Minimiser { reducer, toolchain, also_met: Default::default() };
        let (program, evidence) = minimiser.run(original, self.reported)?;

        reducer.enter(Stage::Controls, &program);
        let controls = controls(bench, subject, &program, toolchain, &evidence)?;
        let telling = &original_facts - &incidental(bench, subject, &program, toolchain, &evidence)?;
        let (sample, signature) = (subject.sample(&program), &evidence.failure.signature);
        let newcomer = subject.trigger(&program, &telling).map(|trigger| Newcomer {
            signature: signature.clone(),
            facts: subject.facts(&program),
            trigger,
            cures: controls.iter().map(|control| control.kind.clone()).collect(),
            is_unsupported: sample.needs.excuse(sample.dialect, toolchain, signature.outcome).is_some(),
        });
        if let Some(twin) =
            Conclusion::twin(bench.out, &toolchain.name, &toolchain.family, newcomer.as_ref())?
        {
            return Ok(twin);
        }

        reducer.enter(Stage::Matrix, &program);
        let also_met =
            minimiser.also_met.into_inner().iter().take(ALSO_MET).map(Signature::to_string).collect();
        let origin = Origin {
            case: self.name.to_owned(),
            lines,
            compiler_runs: reducer.compiler_runs(),
            also_met,
            is_trimmed: true,
        };
        let dossier = Dossier { bench, subject, toolchain, program: &program, evidence: &evidence };
        Ok(Conclusion::Found(Box::new(dossier.finding(controls, &telling, origin)?), newcomer))
    }
}
