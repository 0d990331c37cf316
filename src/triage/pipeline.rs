//! The way that every failure takes.

use super::{
    Failure,
    controls::controls,
    dossier::Dossier,
    duplicates::explain,
    lesson::hazards,
    minimise::Minimiser,
    verdict::{Audience, Conclusion, Verdict},
};
use crate::{
    base::InputError,
    finding::{Decision, Entry, Origin},
    known::Known,
    reduce::{Cases, Reducer, Stage, Stop, Subject, Trees, Workbench},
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
    // The 2nd, 4th, 8th... cell of a new finding is reduced in full, in case its pattern takes in another bug.
    let own = known.store.own_finding(&hazard).filter(|_| cell.outcome.is_failure());
    if own
        .map(|folder| Entry::read(&folder))
        .transpose()?
        .is_some_and(|entry| (entry.cell_count() + 1).is_power_of_two())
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

    /// Gate, reduction, hazards, duplicates, controls and matrix.
    fn study<S: Subject>(
        &self,
        reducer: &Reducer<'_, S>,
        original: S::Program,
    ) -> Result<Conclusion<'a>, Stop> {
        let (bench, subject, toolchain, is_new_to) =
            (reducer.bench, reducer.subject, self.toolchain, self.is_new_to);
        let minimiser = Minimiser { reducer, toolchain, also_met: Default::default() };
        let (program, evidence) = minimiser.run(original.clone(), self.reported)?;

        reducer.enter(Stage::Controls, &program);
        let (sample, outcome) = (subject.sample(&program), evidence.result.outcome);
        let is_missing = outcome == Outcome::Unsupported
            || sample.needs.excuse(sample.dialect, toolchain, outcome).is_some();
        let hazards = match subject.cases(&program).zip(subject.cases(&original)) {
            Some((reproducer, original)) => {
                hazards(bench, reproducer, original, toolchain, &evidence, is_missing)?
            }
            None => Vec::new(),
        };
        // A refusal that was nobody's fault from the start needs no dossier.
        if let Some(hazard) =
            hazards.first().filter(|_| is_missing && self.reported == Some(Outcome::Unsupported))
        {
            return Ok(Conclusion::Recognised {
                hazard: Box::new(hazard.clone()),
                learnt: hazards,
                toolchain,
            });
        }
        if let Some(twin) = Conclusion::twin(self.known, &hazards, toolchain, is_new_to) {
            return Ok(twin);
        }
        let controls = controls(bench, subject, &program, toolchain, &evidence)?;

        reducer.enter(Stage::Matrix, &program);
        let also_met =
            minimiser.also_met.into_inner().iter().take(ALSO_MET).map(Signature::to_string).collect();
        let lines = subject.sample(&original).lines();
        let origin = Origin {
            case: self.name.to_owned(),
            lines,
            compiler_runs: reducer.compiler_runs(),
            also_met,
            is_trimmed: true,
        };
        let dossier = Dossier { bench, subject, toolchain, program: &program, evidence: &evidence };
        let finding = dossier.finding(controls, hazards.first().map(|hazard| &hazard.pattern), origin)?;
        Ok(Conclusion::Found { finding: Box::new(finding), hazards, toolchain, is_new_to })
    }
}
