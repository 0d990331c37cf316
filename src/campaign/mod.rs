//! Runs many cases on many toolchains, and takes the failures to triage.
//!
//! All that a campaign knows is in its folder, so running it again continues it. It prints nothing.

mod allowance;
mod archive;
mod backlog;
mod contrast;
mod crew;
mod duty;
mod error;
mod event;
mod fingerprint;
mod folder;
mod lane;
mod logbook;
mod plan;
mod rerun;
mod resume;
mod schedule;
mod selection;
mod setup;
mod steering;
mod summary;
mod tally;
mod trial;
mod worker;

pub use archive::Archive;
pub(crate) use contrast::Contrast;
pub(crate) use crew::run;
pub(crate) use duty::{Duty, LEVELS, Lineup};
pub(crate) use error::CampaignError;
pub(crate) use event::{CampaignEvent, Pulse};
pub(crate) use setup::{Campaign, CampaignOptions};
pub(crate) use summary::Summary;
pub(crate) use tally::{OutcomeCounts, Tally};
