//! What a reduction must keep of a failure.

use serde::{Deserialize, Serialize};

use crate::run::{Execution, Sample, Signature, compare};

/// How a failure shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Symptom {
    /// Its outcome and message.
    pub signature: Signature,
    /// For a wrong answer: the observation that is wrong, as the subject names it.
    pub observation: Option<String>,
}

/// A sample with the names of its lines of output.
pub(crate) struct Specimen {
    pub(crate) sample: Sample,
    pub(crate) observations: Vec<String>,
}

impl Specimen {
    /// The failure that a result is, if it is one.
    pub(crate) fn failure(&self, result: &Execution) -> Option<Symptom> {
        let observation =
            result.mismatch.as_ref().and_then(|mismatch| self.observations.get(mismatch.line)).cloned();
        (result.outcome.is_failure() || result.outcome.is_refusal())
            .then(|| Symptom { signature: Signature::of_result(result), observation })
    }

    /// Whether a result has the failure's signature, and for a wrong answer the same observation is wrong.
    pub(crate) fn shows(&self, failure: &Symptom, result: &Execution) -> bool {
        let Some(found) = self.failure(result).filter(|found| found.signature == failure.signature) else {
            return false;
        };
        let expected = self.sample.expected.as_deref().unwrap_or_default();
        if let Some(usage) = &self.sample.usage {
            let is_it = |line: usize| self.observations.get(line) == failure.observation.as_ref();
            return found.observation == failure.observation
                || usage.leeway.wrong_lines(expected, &result.stdout).into_iter().any(is_it);
        }
        let mut lines = self.observations.iter().zip(expected.lines().zip(result.stdout.lines()));
        found.observation == failure.observation
            || lines.any(|(name, (expected, observed))| {
                failure.observation.as_ref() == Some(name) && compare(expected, observed).is_some()
            })
    }

    /// The number that the wrong line should hold, if it is one that the program has stored.
    pub(crate) fn expected_value(&self, failure: &Symptom) -> Option<i64> {
        let position =
            self.observations.iter().position(|name| Some(name) == failure.observation.as_ref())?;
        let line = self.sample.expected.as_ref()?.lines().nth(position)?;
        line.rsplit(' ').next().filter(|_| !line.starts_with("present:"))?.parse().ok()
    }

    /// Whether it still prints the line that was wrong.
    pub(crate) fn can_show(&self, failure: &Symptom) -> bool {
        failure.observation.as_ref().is_none_or(|name| self.observations.contains(name))
    }
}
