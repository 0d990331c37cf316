//! What a campaign tells its caller while it runs.

use crate::{base::InputError, run::Cell};

/// Something that a user should know.
#[derive(Debug)]
pub(crate) enum CampaignEvent {
    /// Something is left out or left undone, for this reason. The same one may come again.
    Warning(String),
    /// The run on this machine may be dead, which only waiting shows.
    WaitingFor(String),
    /// These changes begin a new epoch.
    NewEpoch(Vec<String>),
    /// Triage made a finding of a cell.
    #[allow(missing_docs, reason = "the names say what they are")]
    Found { finding: String, case: String, toolchain: String },
    /// To be aimed, a stratum has gained these features.
    Gained { stratum: String, features: Vec<String> },
    /// A cell is the first regression of its kind in this run.
    Regression(Box<Cell>),
    /// How far it has come; sent several times a second.
    Pulse(Pulse),
}

/// The counts of a running campaign.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pulse {
    /// The share of the cases that has been handed out.
    pub share: f64,
    /// The cases that this run has made cells of.
    pub cases: u64,
    /// The campaign's applicable cells.
    pub cells: u64,
    /// Those that failed.
    pub failed: u64,
    /// The failing cells that have no decision.
    pub undecided: usize,
    /// The findings that this run has made.
    pub found: usize,
}

/// Where events go.
pub(super) type Listener<'a> = &'a (dyn Fn(CampaignEvent) + Sync);

pub(super) fn warn_of(damage: Vec<InputError>, tell: Listener<'_>) {
    damage.iter().for_each(|error| tell(CampaignEvent::Warning(error.to_string())));
}
