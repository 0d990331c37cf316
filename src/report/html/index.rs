//! The first page: what is new, what is worst and what was left undone, and then all findings.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::parts::{CAMPAIGN, PARITY, RELEASES, bug_link, choice, facet, facets, filters, prose, tags};
use crate::{
    finding::{BugStatus, pages::words},
    report::{
        numbers::{count, minute, number, percent},
        overview::{Bug, Overview, Undecided},
    },
    run::Outcome,
};

/// How many of the worst findings the first screen names.
const WORST: usize = 3;

pub(super) fn index(overview: &Overview) -> Markup {
    let (new, known): (Vec<_>, Vec<_>) = overview.findings.iter().partition(|bug| bug.new);
    let mut bugs = Vec::from_iter(overview.bugs().chain(&overview.met_before));
    bugs.sort_by_key(|bug| bug.gravity().1);
    let compilers = BTreeSet::from_iter(bugs.iter().flat_map(|bug| compilers(bug)).cloned());
    let mut kinds = Vec::from_iter(bugs.iter().map(|bug| words::kind(bug.outcome).to_owned()));
    kinds.dedup();
    let states = BTreeSet::from_iter(bugs.iter().flat_map(|bug| states(bug)));
    html! {
        h1 { "Findings" }
        p.note {
            (overview.headline()) " Written " (minute(&overview.created)) " UTC by offsmith " (overview.offsmith) "."
        }
        @for warning in &overview.warnings { p.warning { (warning) } }
        div.answers {
            @if overview.cells() > 0 || !new.is_empty() { (what_is_new(&new)) } @else { (history(&known)) }
            (what_is_worst(overview))
            @if overview.cells() > 0 { (what_is_undone(overview)) }
        }
        @if !bugs.is_empty() {
            @let menus = [("compiler", Vec::from_iter(compilers)), ("kind", kinds), ("status", Vec::from_iter(states))];
            (filters(&menus, "Title, message or ID"))
        }
        (group("New", "", &new))
        (group("Known", "", &known))
        (group("Also known", "Other bugs of the corpus that these toolchains have.", &Vec::from_iter(&overview.met_before)))
        (group("Set aside", "Reduced failures that are not reported as bugs.", &Vec::from_iter(&overview.set_aside)))
    }
}

/// What the compiler filter knows a bug by.
fn compilers(bug: &Bug) -> impl Iterator<Item = &String> {
    bug.affected.iter().chain([&bug.family])
}

/// The same for the status filter.
fn states(bug: &Bug) -> impl Iterator<Item = String> + use<> {
    let marks = [(bug.new, "new"), (bug.finding().tracking.last_good.is_some(), "regression")];
    let status = if bug.reason.is_some() { "set aside".to_owned() } else { bug.status.to_string() };
    marks.into_iter().filter(|(holds, _)| *holds).map(|(_, name)| name.to_owned()).chain([status])
}

fn what_is_new(new: &[&Bug]) -> Markup {
    html! {
        section.panel #new {
            h2 { "What is new" }
            p.figure { b { (number(new.len() as u64)) } @if new.len() == 1 { " new finding" } @else { " new findings" } }
            ul {
                @for same in new.chunk_by(|a, b| a.outcome == b.outcome) {
                    @let kind = words::kind(same[0].outcome);
                    li { a href=(choice(&[("kind", kind), ("status", "new")])) { (kind) } ": " (same.len()) }
                }
            }
        }
    }
}

/// For a report of a corpus.
fn history(known: &[&Bug]) -> Markup {
    let with = |state: &str| known.iter().filter(|bug| states(bug).any(|own| own == state)).count();
    html! {
        section.panel #history {
            h2 { "On record" }
            p.figure { b { (number(known.len() as u64)) } @if known.len() == 1 { " bug" } @else { " bugs" } }
            ul {
                @for state in ["open", "reported", "confirmed", "disputed", "regression", "fixed"] {
                    @if with(state) > 0 { li { a href=(choice(&[("status", state)])) { (state) } ": " (with(state)) } }
                }
                li { a href=(RELEASES) { "By release" } }
            }
        }
    }
}

fn what_is_worst(overview: &Overview) -> Markup {
    let mut worst = Vec::from_iter(overview.findings.iter().filter(|bug| bug.status != BugStatus::Fixed));
    worst.sort_by_key(|bug| bug.gravity());
    let silent = worst.iter().filter(|bug| bug.outcome == Outcome::WrongAnswer).count();
    html! {
        section.panel #worst {
            h2 { "What is worst" }
            p.figure {
                b { (number(silent as u64)) } " "
                a href=(choice(&[("kind", words::kind(Outcome::WrongAnswer))])) {
                    @if silent == 1 { "silent wrong answer" } @else { "silent wrong answers" }
                }
                @if worst.len() < overview.findings.len() { ", not fixed" }
            }
            ul { @for bug in worst.iter().take(WORST) { li { (words::vendor(&bug.family)) ": " (bug_link(bug)) } } }
        }
    }
}

fn what_is_undone(overview: &Overview) -> Markup {
    let undecided = overview.undecided_cells();
    let cells_of = |test: fn(&&Undecided) -> bool| -> u64 {
        overview.undecided.iter().filter(test).map(|kind| kind.cells).sum()
    };
    let (wrong, stranded) =
        (cells_of(|kind| kind.outcome == Outcome::WrongAnswer), cells_of(|kind| !kind.has_program));
    let columns = || overview.toolchains.iter();
    let applicable = columns().map(|column| column.applicable).sum();
    html! {
        section.panel #undone {
            h2 { "What was left undone" }
            p.figure {
                b.alarm[undecided > 0] { (number(undecided)) } " "
                a href={ (CAMPAIGN) "#undecided-failures" } {
                    @if undecided == 1 { "failure is undecided" } @else { "failures are undecided" }
                }
            }
            ul {
                @if wrong > 0 { li { "Among them: " (count(wrong, "wrong answer")) "." } }
                @if undecided > stranded { li { "The same " code { "fuzz" } " command takes them up." } }
                @if stranded > 0 { li { (number(stranded)) " have no stored program, so only the release that made them can take them up." } }
                li {
                    a href={ (CAMPAIGN) "#what-ran" } { (percent(columns().map(|column| column.executed).sum(), applicable)) }
                    " of the cells ran, and " (percent(columns().map(|column| column.unmodified).sum(), applicable)) " unchanged."
                }
                @if overview.parity.unshared > 0 {
                    li { a href=(PARITY) { (count(overview.parity.unshared, "case")) } " did not reach every toolchain." }
                }
            }
        }
    }
}

fn group(title: &str, note: &str, bugs: &[&Bug]) -> Markup {
    html! {
        @if !bugs.is_empty() {
            section.group {
                h2 { (title) }
                @if !note.is_empty() { p.note { (note) } }
                div.panel { @for bug in bugs { (card(bug)) } }
            }
        }
    }
}

fn card(bug: &Bug) -> Markup {
    let others = compilers(bug)
        .map(|name| facet("compiler", name))
        .chain(states(bug).map(|state| facet("status", state)));
    let others = others.chain([facet("kind", words::kind(bug.outcome))]);
    let remark = bug.reason.as_ref().map(words::set_aside).or(bug.finding().tracking.note.clone());
    html! {
        article.bug data-facets=(facets(bug.dialects(), others)) {
            (bug_link(bug))
            small {
                @if bug.cells > 0 { (count(bug.cells as u64, "cell")) " · " }
                code { (bug.id.rsplit('-').next().unwrap_or_default()) }
            }
            @if let Some(remark) = remark { p.remark { (prose(&remark)) } }
            p.tags {
                (tags(bug, bug.finding()))
                code.message { (bug.message) }
                span hidden { @for name in bug.ids.iter().chain(&bug.affected) { " " (name) } }
            }
        }
    }
}
