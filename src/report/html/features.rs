//! The page on which a feature is looked up as it is written.

use maud::{Markup, html};

use super::parts::{affected, facet, facets, filters, prose, section};
use crate::{
    finding::pages::words,
    ir::Dialect,
    report::overview::{Bug, FeatureRow, FeatureState, Overview, Reproducer},
};

pub(super) fn features(overview: &Overview) -> Markup {
    let features = overview.features();
    let toolchains = Vec::from_iter(overview.toolchains.iter().map(|column| column.name.clone()));
    let results = ["has bugs", "not supported", "works"].map(str::to_owned).into();
    let menus =
        if toolchains.is_empty() { Vec::new() } else { vec![("toolchain", toolchains), ("result", results)] };
    html! {
        h1 { "Features" }
        p.note {
            "Type a clause, or paste a whole directive. A bug is listed under the features that its controls blame, and may need the others too."
            @if menus.is_empty() { " These folders hold no campaign, so only features with a known bug are here." }
        }
        @if features.is_empty() {
            p { "These folders hold nothing for this page." }
        } @else {
            (filters(&menus, "collapse(2), map(always, to: a), assumed-shape"))
        }
        @for (dialect, rows) in &features {
            section.group {
                h2 { (dialect.model()) " " (dialect.language()) }
                div.panel { @for row in rows { (feature(*dialect, row)) } }
            }
        }
        (section(overview, &overview.combinations()))
    }
}

fn feature(dialect: Dialect, row: &FeatureRow<'_>) -> Markup {
    let look = |state| match state {
        FeatureState::Buggy { correct: 0, .. } => ("bad", "has bugs"),
        FeatureState::Buggy { .. } => ("other", "has bugs"),
        FeatureState::Missing(_) => ("lacking", "not supported"),
        FeatureState::Works(_) => ("good", "works"),
        FeatureState::Fails(_) => ("other", ""),
        FeatureState::Untested => ("blank", ""),
    };
    let spellings = Vec::from_iter(row.spellings.iter().map(String::as_str)).join("\n");
    html! {
        article.feature data-facets=(facets([dialect], [])) data-spellings=(spellings) {
            h3 { (prose(&row.label)) }
            div {
                p.tags { @for &(column, state) in &row.states {
                    @let (class, result) = look(state);
                    span.tag.(class) data-part=(facets([], [facet("toolchain", &column.name), facet("result", result)])) {
                        (column.name) ": " (state)
                        @if let FeatureState::Missing(message) = state { @if !message.is_empty() { " – " code { (message) } } }
                    }
                } }
                @if !row.bugs.is_empty() { ul { @for (bug, reproducer) in &row.bugs { (involved(row, bug, reproducer)) } } }
            }
        }
    }
}

fn involved(row: &FeatureRow<'_>, bug: &Bug, reproducer: &Reproducer) -> Markup {
    let finding = &reproducer.finding;
    let control = finding.home().and_then(|row| words::best_control(finding, row));
    let struck = row.states.iter().filter(|(column, _)| bug.strikes(column));
    html! {
        li data-part=(facets([], struck.map(|(column, _)| facet("toolchain", &column.name)))) {
            (affected(finding)) ": " a.title href=(reproducer.address()) { (prose(finding.statement())) }
            @if let Some((_, control)) = control {
                small { a href={ (reproducer.address()) "#workaround" } { "Workaround" } ": " (prose(&control.description)) }
            }
        }
    }
}
