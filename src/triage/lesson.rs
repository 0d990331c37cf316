//! Experiments on a reproducer, which give its hazard.

use super::{controls::MISS, gate::Evidence, judge::Conduct, minimise::Reduced};
use crate::{
    edit,
    hazard::{self, Hazard, HazardKind, Lesson},
    reduce::{Stop, Subject},
    toolchain::Toolchain,
};

impl<S: Subject> Reduced<'_, S> {
    /// Its hazard, and its like in the other language if that fails too. `original` is what it was reduced from.
    pub(super) fn hazards(&self, original: &S::Program, toolchain: &Toolchain) -> Result<Vec<Hazard>, Stop> {
        let Self { program, evidence: Evidence { result, reproduction, .. }, judge } = self;
        let (subject, catalog) = (judge.reducer.subject, judge.reducer.bench.catalog);
        let Some(cases) = subject.cases(program) else { return Ok(Vec::new()) };
        let (witness, mut passing, mut failing) = (cases.last(), Vec::new(), Vec::new());
        // The members of a batch pass alone, whatever is changed.
        let experiments =
            subject.tree(program).map(|tree| hazard::experiments(tree, catalog)).unwrap_or_default();
        let with_program = |tried: hazard::Experiment| {
            Some((subject.with_tree(program, tried.program.program().clone())?, tried))
        };
        let (programs, experiments): (Vec<_>, Vec<_>) =
            experiments.into_iter().filter_map(with_program).unzip();
        for (tried, conduct) in experiments.into_iter().zip(judge.conduct(&programs)?) {
            match conduct {
                Conduct::Passes => passing.push(tried),
                Conduct::Fails => failing.push(tried),
                Conduct::Strays => {}
            }
        }
        let lesson =
            Lesson::learn(witness, result.outcome, passing, &failing, subject.tree(original), catalog);
        let kind = if cases.is_batch() { HazardKind::Batch } else { HazardKind::Bug };
        let mut hazards =
            vec![Hazard::new(kind, &toolchain.family, result.outcome, &result.message, witness, lesson)];
        hazards[0].runs = reproduction.runs_to_see(MISS);

        if let Some(translated) = subject.tree(program).and_then(edit::translate)
            && let Some(other) = hazards[0].translated(&translated, catalog)
            && let Some(ported) = subject.translate(program)
            && judge.conduct(&[ported])? == [Conduct::Fails]
        {
            hazards.push(other);
        }
        hazards.iter_mut().for_each(|hazard| hazard.record(&toolchain.record(), true));
        Ok(hazards)
    }
}
