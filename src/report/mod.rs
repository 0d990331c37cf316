//! Presents results: on the terminal, as Markdown, HTML and JUnit XML.

mod advice;
mod campaign_end;
mod campaign_meter;
mod columns;
mod contrast;
mod coverage;
mod entries;
mod features;
mod folder;
mod html;
mod junit;
mod numbers;
mod overview;
mod progress;
mod replay;
mod sarif;
mod support;
mod warnings;

pub(crate) use campaign_end::CampaignEnd;
pub(crate) use campaign_meter::CampaignMeter;
pub(crate) use contrast::contrast_text;
pub(crate) use coverage::coverage_text;
pub(crate) use entries::{corpus_text, finding_text};
pub(crate) use features::{feature_page, feature_table};
pub(crate) use html::INDEX;
pub(crate) use junit::Junit;
pub(crate) use overview::{Overview, PriorArt};
pub(crate) use progress::ReductionMeter;
pub(crate) use replay::{replay_text, totals_text};
pub(crate) use sarif::sarif;
pub(crate) use support::{answers_text, bugs_text, support_text};
pub(crate) use warnings::{check_remarks, warnings_json, warnings_text};
