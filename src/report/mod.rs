//! Presents results: on the terminal, as Markdown, HTML and JUnit XML.

mod campaign_end;
mod campaign_meter;
mod columns;
mod coverage;
mod entries;
mod features;
mod folder;
mod html;
mod junit;
mod overview;
mod progress;
mod replay;
mod support;

pub use campaign_end::CampaignEnd;
pub use campaign_meter::CampaignMeter;
pub use coverage::coverage_text;
pub use entries::{corpus_text, finding_text};
pub use features::{feature_page, feature_table};
pub use html::INDEX;
pub use junit::Junit;
pub use overview::{Known, Overview};
pub use progress::ReductionMeter;
pub use replay::replay_text;
pub use support::support_text;
