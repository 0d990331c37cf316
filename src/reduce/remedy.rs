//! A change that shows a written program's failure to be a compiler's, where no other toolchain can.

use std::sync::Arc;

use crate::{
    base::process::Cancelled,
    check::Lookout,
    hazard::HazardKind,
    known::Known,
    run::{Execution, Runner, Sample, Signature},
    source::{Cause, Changed, Sources},
    toolchain::Toolchain,
};

/// At how many places a change is made at most.
const PLACES: usize = 6;
/// How many changes of a program are looked at for each known bug.
const CHANGES: usize = 200;

/// What a toolchain gets of some sources.
pub(super) type AsSample<'s> = dyn Fn(&Sources) -> Sample + 's;

/// A kind of change, and what tells where it belongs.
#[derive(Clone)]
pub(super) struct Remedy<'a> {
    /// As in a control.
    kind: String,
    moves_data: bool,
    /// The known bug whose places it takes away. Without one, it only spells out what a directive implies.
    bug: Option<Arc<Lookout<'a>>>,
}

impl<'a> Remedy<'a> {
    /// Those that are worth a try on `sources`, which have `failure`. The ones that leave data clauses alone come first.
    pub(super) fn candidates(
        (runner, known): (&'a Runner, &Known<'a>),
        (toolchain, failure): (&Toolchain, &Execution),
        sources: &Sources,
        as_sample: &AsSample<'_>,
    ) -> Result<Vec<Self>, Cancelled> {
        let implied = sources.changes(|_, cause| matches!(cause, Cause::Declared { .. }));
        let mut found =
            Vec::from_iter(implied.map(|Changed { kind, .. }| Self { kind, moves_data: false, bug: None }));
        let (sample, signature) = (as_sample(sources), Signature::of_result(failure));
        let mut hazards = known.candidates(toolchain, sample.dialect);
        hazards.retain(|hazard| {
            hazard.kind == HazardKind::Bug && hazard.outcome.executed() == failure.outcome.executed()
        });
        for (bug, places) in Lookout::sighting(runner, known, &hazards, &sample) {
            // A bug that corrupts memory has many symptoms, but so has a mapping error, and a refusal has one.
            let Some(its_own) = known.witness(runner, toolchain, &bug.hazard)? else { continue };
            let is_alike = its_own == signature;
            if !(is_alike || its_own.outcome.executed() && failure.outcome.executed()) {
                continue;
            }
            let (bug, mut kinds) = (Arc::new(bug), Vec::new());
            for Changed { kind, cause, sources, .. } in
                sources.changes(|_, cause| is_alike || !cause.moves_data()).take(CHANGES)
            {
                runner.cancel().check()?;
                let moves_data = cause.is_some_and(|cause| cause.moves_data());
                if !kinds.contains(&kind) && bug.places(&as_sample(&sources)) < places {
                    kinds.push(kind.clone());
                    found.push(Self { kind, moves_data, bug: Some(Arc::clone(&bug)) });
                }
            }
        }
        found.sort_by_key(|remedy| remedy.moves_data);
        Ok(found)
    }

    /// Whether it might cure a mapping error as well.
    pub(super) fn moves_data(&self) -> bool {
        self.moves_data
    }

    /// `sources` with the change at every place that it is for, and then at each alone.
    pub(super) fn applied(&self, sources: &Sources, as_sample: &AsSample<'_>) -> Vec<Sources> {
        let steps = |sources: &Sources, most| -> Vec<Sources> {
            let is_it =
                |kind: &str, cause: &Cause| kind == self.kind && cause.moves_data() == self.moves_data;
            let changes = sources.changes(is_it).map(|changed| changed.sources);
            let Some(bug) = &self.bug else { return changes.collect() };
            let places = bug.places(&as_sample(sources));
            changes
                .take_while(|_| places > 0)
                .filter(|changed| bug.places(&as_sample(changed)) < places)
                .take(most)
                .collect()
        };
        let mut singly = steps(sources, PLACES);
        if singly.len() > 1 {
            let all = std::iter::successors(singly.first().cloned(), |last| steps(last, 1).pop());
            singly.splice(..0, all.take(PLACES).last());
        }
        singly
    }

    pub(super) fn sentence(&self) -> String {
        match &self.bug {
            Some(bug) => format!(
                "It has what the known bug {} needs, and is correct without that ({}).",
                bug.hazard.finding.as_ref().unwrap_or(&bug.hazard.id),
                self.kind
            ),
            None => "It is correct once the `enter data` that its `declare` directive implies is spelt out."
                .to_owned(),
        }
    }
}
