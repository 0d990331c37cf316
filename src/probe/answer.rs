//! Answers whether features work together on a toolchain, from a minimal program and from the known bugs.

use std::sync::Arc;

use serde::Serialize;

use super::{
    knowledge::Fault,
    sample::{phrase_sample, removable},
    support::Support,
};
use crate::{
    base::{
        self,
        process::{Cancelled, side_by_side},
    },
    hazard::{Hazard, HazardKind, Outline, Phrase},
    ir::Dialect,
    known::{Advice, Known},
    oracle::Checked,
    run::{Execution, Outcome, Runner},
};

/// What a toolchain makes of some features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Availability {
    Works,
    Missing,
    KnownBug,
    /// In a way that nothing known explains.
    Fails,
    Unknown,
}

/// A line of `probe --json` for words.
#[derive(Debug, Serialize)]
pub(crate) struct ProbeAnswer {
    pub version: u32,
    pub words: String,
    pub toolchain: String,
    pub dialect: Dialect,
    pub answer: Availability,
    /// How the minimal program ended, if there is one.
    pub outcome: Option<Outcome>,
    pub message: String,
    /// The bugs and the refused uses whose witnesses fail here.
    pub known: Vec<Advice>,
}

impl ProbeAnswer {
    const VERSION: u32 = 1;
}

impl Support<'_> {
    /// The hazards that `wanted` accepts, and whose witnesses fail on the toolchain.
    pub(crate) fn measured_hazards(
        &self,
        runner: &Runner,
        known: &Known<'_>,
        dialect: Dialect,
        wanted: impl Fn(&Hazard) -> bool,
    ) -> Result<Vec<Arc<Hazard>>, Cancelled> {
        let mut hazards = known.candidates(self.toolchain, dialect);
        hazards.retain(|hazard| hazard.kind != HazardKind::Suspect && wanted(hazard));
        let measure =
            |hazard: Arc<Hazard>| Ok(known.measure(runner, self.toolchain, &hazard)?.then_some(hazard));
        side_by_side(hazards, measure).into_iter().filter_map(Result::transpose).collect()
    }

    /// `words` are what `phrase` was read from.
    pub(crate) fn answer(
        &self,
        runner: &Runner,
        known: &Known<'_>,
        words: &str,
        (dialect, phrase): &(Dialect, Phrase),
    ) -> Result<ProbeAnswer, Cancelled> {
        // One program can fail for how it uses the features, so a second has the last word.
        let (mut tried, mut hazards) = (None, Vec::new());
        let mut is_explained = false;
        for nth in 0..2 {
            let Some(sample) = phrase_sample(runner, self.catalog, *dialect, phrase, nth)? else { break };
            let sample = self.fitted(sample);
            let (execution, outline) =
                (runner.run_case(self.toolchain, self.catalog, &sample)?, Outline::of(&sample, self.catalog));
            let passed = execution.outcome.passed();
            let explains = |hazard: &Hazard| {
                let (outcome, _) = execution.outcome.unexcused(&execution.message);
                let is_alike = hazard.outcome == outcome || (hazard.outcome.executed() && outcome.executed());
                !passed && is_alike && hazard.pattern.matches(&outline)
            };
            hazards = self.measured_hazards(runner, known, *dialect, explains)?;
            is_explained = hazards.iter().any(|hazard| hazard.kind == HazardKind::Bug);
            if hazards.is_empty() {
                self.hand_on(*dialect, &base::slug(words), Fault::of(&sample, &execution).as_ref());
            }
            tried = Some((sample, execution));
            if passed {
                break;
            }
        }
        let is_lacking = !is_explained && !hazards.is_empty();
        hazards.extend(
            self.measured_hazards(runner, known, *dialect, |hazard| phrase.concerns(hazard, self.catalog))?,
        );
        let has_bug = hazards.iter().any(|hazard| hazard.kind == HazardKind::Bug);
        let (answer, message) = match &tried {
            None if has_bug => (Availability::KnownBug, String::new()),
            None => (Availability::Unknown, "no generated program has them at one place".to_owned()),
            Some((_, Execution { outcome, message, .. })) if outcome.passed() => {
                let note = (*outcome != Outcome::Correct).then(|| format!("{outcome}, and not run here"));
                (
                    if has_bug { Availability::KnownBug } else { Availability::Works },
                    note.unwrap_or(message.clone()),
                )
            }
            Some((_, execution)) if is_explained => (Availability::KnownBug, execution.message.clone()),
            Some((sample, execution)) => {
                match (self.blocker(runner, sample, execution, phrase)?, execution.outcome) {
                    (Some(other), _) => (Availability::Unknown, format!("its probe needs {other}")),
                    (_, outcome) if outcome == Outcome::Unsupported || is_lacking => {
                        (Availability::Missing, execution.message.clone())
                    }
                    (_, outcome) if outcome.is_failure() => (Availability::Fails, execution.message.clone()),
                    (_, outcome) => (Availability::Unknown, format!("{outcome}: {}", execution.message)),
                }
            }
        };
        Ok(ProbeAnswer {
            version: ProbeAnswer::VERSION,
            words: words.to_owned(),
            toolchain: self.toolchain.name.clone(),
            dialect: *dialect,
            answer,
            outcome: tried.map(|(_, execution)| execution.outcome),
            message,
            known: known.advice(&hazards),
        })
    }

    /// A feature that a refused `sample` has by the way, and that the toolchain lacks, if it has all of the phrase's.
    fn blocker(
        &self,
        runner: &Runner,
        sample: &Checked,
        execution: &Execution,
        phrase: &Phrase,
    ) -> Result<Option<String>, Cancelled> {
        let (dialect, mut features) = (sample.program().dialect, removable(self.catalog, sample));
        features.retain(|_| execution.outcome.is_refusal());
        self.probe(runner, dialect, &features)?;
        let knowledge = self.knowledge.lock();
        features.retain(|feature| knowledge.lacks(dialect, &feature.name));
        let is_own =
            features.iter().any(|feature| phrase.parts().iter().any(|terms| terms.contains(&feature.name)));
        Ok(features.first().filter(|_| !is_own).map(|feature| feature.name.clone()))
    }
}
