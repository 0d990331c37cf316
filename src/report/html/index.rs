//! The first page: the findings, and how the campaigns went.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{
    chart,
    parts::{facet, facets, filters, prose, section},
};
use crate::{
    finding::pages::words,
    report::overview::{
        Bug, Overview, PAGES,
        tables::{count, minute, number, percent},
    },
};

pub(super) fn index(overview: &Overview) -> Markup {
    let (new, known): (Vec<_>, Vec<_>) = overview.findings.iter().partition(|bug| bug.new);
    let set_aside: Vec<_> = overview.set_aside.iter().collect();
    let bugs = || overview.findings.iter().chain(&overview.set_aside);
    let compilers: BTreeSet<_> = bugs().flat_map(compilers).cloned().collect();
    let kinds: BTreeSet<_> = bugs().map(|bug| words::kind(bug.outcome).to_owned()).collect();
    html! {
        h1 { "Findings" }
        p.note { "Written " (minute(&overview.created)) " UTC by offsmith " (overview.offsmith) "." }
        @for warning in &overview.warnings { p.warning { (warning) } }
        (figures(overview))
        @if bugs().next().is_some() {
            (filters(&[("compiler", Vec::from_iter(compilers)), ("kind", Vec::from_iter(kinds))]))
        } @else {
            p { "There are no findings." }
        }
        (group("New", "", &new))
        (group("Known", "", &known))
        (group("Set aside", "Reduced failures that are not reported as bugs.", &set_aside))
        (chart::over_time(overview))
        (section(&overview.reach()))
        @for table in overview.details() { (section(&table)) }
    }
}

/// What the compiler filter knows a bug by.
fn compilers(bug: &Bug) -> impl Iterator<Item = &String> {
    bug.affected.iter().chain([&bug.family])
}

fn figures(overview: &Overview) -> Markup {
    let columns = || overview.toolchains.iter();
    let applicable = columns().map(|column| column.applicable).sum();
    let figures = [
        (number(overview.new_findings().count() as u64), "new findings"),
        (number(overview.findings.len() as u64), "findings in all"),
        (number(overview.cells()), "cells"),
        (percent(columns().map(|column| column.executed).sum(), applicable), "reached execution"),
        (percent(columns().map(|column| column.unmodified).sum(), applicable), "ran unmodified"),
    ];
    let shown = if overview.cells() > 0 { &figures[..] } else { &figures[..2] };
    html! { div.figures { @for (figure, meaning) in shown { div.panel { b { (figure) } (meaning) } } } }
}

fn group(title: &str, note: &str, bugs: &[&Bug]) -> Markup {
    html! {
        @if !bugs.is_empty() {
            section.group {
                h2 { (title) }
                @if !note.is_empty() { p.note { (note) } }
                @for bug in bugs { (card(bug)) }
            }
        }
    }
}

fn card(bug: &Bug) -> Markup {
    let others = compilers(bug).map(|name| facet("compiler", name));
    let others = others.chain([facet("kind", words::kind(bug.outcome))]);
    html! {
        article.bug.panel data-facets=(facets(bug.dialects(), others)) {
            a href={ (PAGES) "/" (bug.reproducers[0].page) ".html" } { (prose(&bug.title)) }
            small {
                (count(bug.finding().reproducer.lines() as u64, "line")) " · "
                @if bug.cells > 0 { (count(bug.cells as u64, "cell")) " · " }
                (minute(&bug.found))
            }
            p.message { code { (bug.message) } }
            @if let Some(reason) = &bug.reason { p { (prose(&words::set_aside(reason))) } }
            p.tags {
                (super::finding::tags(bug, bug.finding()))
                @for name in &bug.affected { span.tag.bad title="Behaves incorrectly" { "✗ " (name) } }
                @for name in &bug.witnesses { span.tag.good title="Correct, and of another family" { "✓ " (name) } }
                span hidden { (Vec::from_iter(bug.ids.iter().cloned()).join(" ")) }
            }
        }
    }
}
