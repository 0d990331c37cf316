//! The two tables of features by toolchain.

use maud::{Markup, html};

use super::parts::{facet, facets, filters, section, tone};
use crate::{
    ir::Dialect,
    probe::Probed,
    report::overview::{
        Column, Overview, Parity,
        tables::{self, Grid, number},
    },
    run::Outcome,
};

/// A menu's choices, each with the test that one entry of a row must pass.
type FilterMenu<'a, T> = [(&'a str, fn(&T) -> bool)];

pub(super) fn parity(overview: &Overview) -> Markup {
    let menu: &FilterMenu<'_, Parity> = &[
        ("removed somewhere", |counts| counts.removed > 0),
        ("failed somewhere", |counts| counts.failed > 0),
        ("never ran somewhere", |counts| counts.ran == 0),
    ];
    let header = |columns: &[&Column]| {
        html! {
            tr { th rowspan="2" { "Feature" } @for column in columns { th colspan="4" { (column.name) } } }
            tr.parts { @for _ in columns { th.first { "generated" } th { "ran" } th { "removed" } th { "failed" } } }
        }
    };
    let entry = |_: &Column, _, counts: Option<&Parity>| {
        let Parity { generated, ran, removed, failed } = counts.copied().unwrap_or_default();
        let coloured =
            |count, tone| html! { td class=(if count > 0 { tone } else { "blank" }) { (number(count)) } };
        html! {
            td.first { (number(generated)) }
            td.other[ran == 0 && generated > 0] { (number(ran)) }
            (coloured(removed, "lacking"))
            (coloured(failed, "bad"))
        }
    };
    html! {
        h1 { "Parity" }
        p.note { (tables::PARITY_NOTE) }
        (grid(overview, "parity", overview.grid(|column| &column.parity), menu, header, entry))
    }
}

pub(super) fn support(overview: &Overview) -> Markup {
    let menu: &FilterMenu<'_, Probed> = &[
        ("unsupported somewhere", |probed| probed.outcome == Outcome::Unsupported),
        ("failed somewhere", |probed| probed.outcome.is_failure() && probed.blocked_by.is_none()),
    ];
    let header = |columns: &[&Column]| html! { tr { th { "Feature" } @for column in columns { th { (column.name) } } } };
    let entry = |column: &Column, dialect, probed: Option<&Probed>| {
        let own = probed.filter(|probed| probed.blocked_by.is_none());
        let message = probed.map(|probed| &probed.message).filter(|message| !message.is_empty());
        html! {
            td class=(own.map_or("blank", |probed| tone(probed.outcome))) title=[message] {
                (tables::support(column, dialect, probed))
            }
        }
    };
    html! {
        h1 { "Support" }
        p.note { (tables::SUPPORT_NOTE) " Point at a cell for the compiler's message." }
        (grid(overview, "support", overview.grid(|column| &column.support), menu, header, entry))
        (section(&overview.combinations()))
    }
}

/// A table for each dialect, of the toolchains that have it.
fn grid<T>(
    overview: &Overview,
    class: &str,
    grid: Grid<'_, T>,
    menu: &FilterMenu<'_, T>,
    header: impl Fn(&[&Column]) -> Markup,
    entry: impl Fn(&Column, Dialect, Option<&T>) -> Markup,
) -> Markup {
    const FILTER: &str = "features";
    let row = |dialect, name: &str, entries: &[Option<&T>]| {
        let spoken = || overview.toolchains.iter().zip(entries).filter(|(column, _)| column.speaks(dialect));
        let chosen = menu.iter().filter(|(_, test)| spoken().any(|(_, entry)| entry.is_some_and(test)));
        html! {
            tr data-facets=(facets([dialect], chosen.map(|(choice, _)| facet(FILTER, choice)))) {
                th { code { (name) } }
                @for (column, found) in spoken() { (entry(column, dialect, *found)) }
            }
        }
    };
    html! {
        @if grid.is_empty() {
            p { "These folders hold nothing for this table." }
        } @else {
            (filters(&[(FILTER, menu.iter().map(|(choice, _)| (*choice).to_owned()).collect())]))
        }
        @for (&dialect, features) in &grid {
            @let columns: Vec<_> = overview.toolchains.iter().filter(|column| column.speaks(dialect)).collect();
            section.group {
                h2 { (dialect.model()) " " (dialect.language()) }
                table.features.panel.(class) {
                    thead { (header(&columns)) }
                    tbody { @for (name, entries) in features { (row(dialect, name, entries)) } }
                }
            }
        }
    }
}
