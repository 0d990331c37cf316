//! A report as static pages. Each holds its own style and script, so it opens from disk or from mail.
//!
//! Maud escapes all that is spliced in; only the two built-in files are spliced in unescaped.

mod block;
mod chart;
mod evidence;
mod features;
mod finding;
mod index;
mod parts;
mod releases;

pub(super) use finding::FindingPage;
use maud::{Markup, html};
pub(crate) use parts::INDEX;
use parts::{CAMPAIGN, PARITY, RELEASES, SUPPORT, page, section};

use super::overview::Overview;
use crate::finding::Attachment;

/// The pages that are not about one finding, the index first.
pub(super) fn site(overview: &Overview) -> [Attachment; 5] {
    let pages = [
        (INDEX, "Findings", index::index(overview)),
        (SUPPORT, "Features", features::features(overview)),
        (RELEASES, "Releases", releases::releases(overview)),
        (PARITY, "Parity", parity(overview)),
        (CAMPAIGN, "Campaign", campaign(overview)),
    ];
    pages.map(|(file, title, body)| Attachment::new(file, page(overview, title, Some(file), body)))
}

fn parity(overview: &Overview) -> Markup {
    html! {
        h1 { "Parity" }
        p.lead { (overview.parity_verdict()) }
        @for table in overview.parity_tables() { (section(overview, &table)) }
    }
}

fn campaign(overview: &Overview) -> Markup {
    html! {
        h1 { "Campaign" }
        p.lead { (overview.headline()) }
        @for table in overview.details() { (section(overview, &table)) }
        (chart::over_time(overview))
    }
}
