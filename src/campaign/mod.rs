//! Runs many cases on many toolchains, and takes the failures to triage.
//!
//! All that a campaign knows is in its folder, so running it again continues it. It prints nothing.

mod archive;
mod backlog;
mod budget;
mod crew;
mod error;
mod event;
mod fingerprint;
mod folder;
mod lane;
mod logbook;
mod masks;
mod plan;
mod resume;
mod schedule;
mod selection;
mod setup;
mod summary;
mod tally;
mod trial;
mod worker;

pub use archive::Archive;
pub use crew::run;
pub use error::CampaignError;
pub use event::{CampaignEvent, Pulse};
pub use setup::{Campaign, CampaignOptions};
pub use summary::Summary;
pub use tally::{OutcomeCounts, Tally};
