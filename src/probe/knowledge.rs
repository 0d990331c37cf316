//! What is known about one toolchain's features, as it is cached.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    ir::{Dialect, Program},
    probe::Probed,
    run::Outcome,
};

/// A feature's probe.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Trial {
    pub(super) outcome: Outcome,
    pub(super) message: String,
    /// The other removable features that each of its programs has.
    pub(super) companions: Vec<String>,
    pub(super) fault: Option<Fault>,
}

/// A failure that is kept with its program, so that a later campaign can report it too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fault {
    pub(super) program: Program,
    pub(super) outcome: Outcome,
    pub(super) message: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Knowledge {
    pub(super) trials: BTreeMap<Dialect, BTreeMap<String, Trial>>,
}

impl Knowledge {
    pub(super) fn trial(&self, dialect: Dialect, feature: &str) -> Option<&Trial> {
        self.trials.get(&dialect)?.get(feature)
    }

    fn refused(&self, dialect: Dialect, feature: &str) -> Option<&Trial> {
        self.trial(dialect, feature).filter(|trial| trial.outcome.is_refusal())
    }

    /// A companion that is refused even without this feature.
    fn blocker(&self, dialect: Dialect, feature: &str) -> Option<&String> {
        let stands_alone = |other: &Trial| other.companions.iter().all(|companion| companion != feature);
        let companions = &self.refused(dialect, feature)?.companions;
        companions.iter().find(|companion| self.refused(dialect, companion).is_some_and(stands_alone))
    }

    /// Whether the feature itself is known to be refused.
    pub(super) fn lacks(&self, dialect: Dialect, feature: &str) -> bool {
        self.refused(dialect, feature).is_some() && self.blocker(dialect, feature).is_none()
    }

    pub(super) fn probed(&self) -> BTreeMap<Dialect, BTreeMap<String, Probed>> {
        let row = |dialect, name: &String, trial: &Trial| {
            let blocked_by = self.blocker(dialect, name).cloned();
            (name.clone(), Probed { outcome: trial.outcome, message: trial.message.clone(), blocked_by })
        };
        let rows = |(&dialect, trials): (&Dialect, &BTreeMap<_, _>)| {
            (dialect, trials.iter().map(|(name, trial)| row(dialect, name, trial)).collect())
        };
        self.trials.iter().map(rows).collect()
    }

    /// This with what another process has cached meanwhile, and without what the machine caused.
    pub(super) fn for_cache(&self, cached: Self) -> Self {
        let mut merged = cached;
        for (&dialect, trials) in &self.trials {
            let lasting = trials
                .iter()
                .filter(|(_, t)| !matches!(t.outcome, Outcome::Environment | Outcome::HostFallback));
            merged
                .trials
                .entry(dialect)
                .or_default()
                .extend(lasting.map(|(name, trial)| (name.clone(), trial.clone())));
        }
        merged
    }
}
