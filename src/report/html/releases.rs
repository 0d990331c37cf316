//! Each bug across the releases of its compiler.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::parts::{bug_link, colour, facet, facets, filters};
use crate::{
    finding::{Standing, pages::words, release_order},
    report::overview::{Bug, Overview},
};

pub(super) fn releases(overview: &Overview) -> Markup {
    let mut families: BTreeMap<&str, Vec<&Bug>> = BTreeMap::new();
    for bug in overview.findings.iter().chain(&overview.met_before).filter(|bug| bug.reason.is_none()) {
        families.entry(&bug.family).or_default().push(bug);
    }
    let histories = ["regression", "fixed"].map(str::to_owned).into();
    html! {
        h1 { "Releases" }
        p.note {
            "A release counts as correct only with the flags and the kind of device on which the bug showed. "
            code { "offsmith replay --record" } " adds one."
        }
        @if families.is_empty() {
            p { "There are no findings." }
        } @else {
            (filters(&[("compiler", families.keys().map(|name| (*name).to_owned()).collect()), ("history", histories)], "Words of a title"))
        }
        @for (family, bugs) in &families { (family_table(family, bugs)) }
    }
}

/// The short word for a release's standing.
pub(super) fn verdict(standing: Standing) -> &'static str {
    match standing {
        Standing::Incorrect => "fails",
        Standing::Correct => "correct",
        Standing::NotSupported => "lacks it",
        _ => "other",
    }
}

fn family_table(family: &str, bugs: &[&Bug]) -> Markup {
    let rows = Vec::from_iter(
        bugs.iter().map(|bug| (bug, BTreeMap::from_iter(bug.finding().standing_by_release()))),
    );
    let mut releases =
        Vec::from_iter(BTreeSet::from_iter(rows.iter().flat_map(|(_, row)| row.keys().copied())));
    releases.sort_by_key(|release| release_order(release));
    let failing =
        |release| rows.iter().filter(|(_, row)| row.get(release) == Some(&Standing::Incorrect)).count();
    let marks = |bug: &Bug| {
        let tracking = &bug.finding().tracking;
        let marks =
            [tracking.last_good.as_ref().map(|_| "regression"), tracking.fixed_in.as_ref().map(|_| "fixed")];
        marks.into_iter().flatten().map(|mark| facet("history", mark)).chain([facet("compiler", family)])
    };
    html! {
        section.group {
            h2 { (words::vendor(family)) }
            div.panel.scroll { table.matrix.releases {
                thead { tr {
                    th { "Bug" }
                    @for release in &releases { th.result { (release) small { (failing(release)) " fail" } } }
                } }
                tbody { @for (bug, row) in &rows {
                    tr data-facets=(facets(bug.dialects(), marks(bug))) {
                        th { (bug_link(bug)) small { (bug.dialect.model()) " " (bug.finding().reproducer.frontend()) } }
                        @for release in &releases {
                            @match row.get(release) {
                                Some(standing) => td.result.(colour(*standing)) { (verdict(*standing)) },
                                None => td.result.blank { "–" },
                            }
                        }
                    }
                } }
            } }
        }
    }
}
