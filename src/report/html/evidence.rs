//! The lower half of a finding's page: every toolchain's result, the other controls, and where it came from.

use maud::{Markup, html};

use super::{
    block::{TextBlock, source},
    parts::{colour, heading, prose, tone},
    releases::verdict,
};
use crate::{
    finding::{Control, Finding, Listing, Row, Standing, Translation, pages::words},
    report::{
        numbers::{count, minute},
        overview::{Bug, Reproducer},
    },
    run::Outcome,
};

pub(super) fn evidence(bug: &Bug, reproducer: &Reproducer) -> Markup {
    let finding = &reproducer.finding;
    let rewritten = |title: &str, other: &Translation| {
        html! { details {
            summary { (title) }
            (matrix(&other.matrix, &other.listing, 0))
            @for file in &other.listing.sources { (source(file)) }
        } }
    };
    html! {
        (heading("Releases and toolchains"))
        p.tags { @for (release, standing) in finding.standing_by_release() {
            span.tag.(colour(standing)) { (words::vendor(finding.family())) " " (release) ": " (verdict(standing)) }
        } }
        (matrix(&finding.matrix, &finding.reproducer, finding.controls.len()))
        (others(bug, reproducer))
        (heading("Evidence"))
        ul { @for sentence in words::evidence(finding) { li { (prose(&sentence)) } } }
        @if !finding.legality.rules.is_empty() {
            details {
                summary { "All the rules that the program relies on" }
                ul { @for rule in &finding.legality.rules { li { (prose(&words::rule(rule, finding.reproducer.dialect))) } } }
            }
        }
        @for (position, changed) in finding.controls.iter().enumerate() {
            details {
                summary { "Control " (position + 1) ": " (prose(&changed.description)) }
                (control(finding, changed))
            }
        }
        @if let Some(other) = &finding.translation {
            (rewritten(&format!("The same program in {}", other.listing.dialect.language()), other))
        }
        @if let Some(other) = &finding.routines { (rewritten(words::WITH_ROUTINES, other)) }
        (heading("Origin"))
        (origin(bug, reproducer))
    }
}

/// What a control changes, and what it then prints if that is something else.
pub(super) fn control(finding: &Finding, control: &Control) -> Markup {
    let colour = |_, line: &str| match line.chars().next() {
        Some('+') => Some("good"),
        Some('-') => Some("bad"),
        Some('@') => Some("blank"),
        _ => None,
    };
    let expected = |listing: &Listing| listing.expected.as_ref().map(|file| file.text.to_string());
    let (diff, sources) = (words::diff(finding, control), &control.listing.sources);
    let names = Vec::from_iter(sources.iter().map(|file| file.name.as_str())).join(" ");
    // The caption takes the place of the diff's two lines of file names.
    let block = TextBlock::new(&names, "diff", diff.splitn(3, '\n').nth(2).unwrap_or_default());
    html! {
        (TextBlock { file: sources.first().filter(|_| sources.len() == 1), ..block }.coloured(colour))
        @if let Some(own) = expected(&control.listing).filter(|own| Some(own) != expected(&finding.reproducer).as_ref()) {
            (TextBlock::new("Its expected output", "", &own).plain())
        }
    }
}

fn matrix(rows: &[Row], listing: &Listing, controls: usize) -> Markup {
    html! {
        div.panel.scroll { table.matrix {
            thead { tr {
                th { "Toolchain" }
                th.result { "Reproducer" }
                @for number in 1..=controls { th.result { "Control " (number) } }
                th { "Message" }
            } }
            tbody { @for row in rows {
                @let compiler = row.toolchain.compiler(listing.dialect, listing.frontend());
                tr {
                    th title=[compiler.map(|compiler| &compiler.version)] {
                        b { (row.toolchain.name) }
                        small { (row.toolchain.release) ", on " (words::device(&row.toolchain)) }
                    }
                    td.result.(colour(row.standing)) { (words::result(row)) }
                    @for position in 0..controls {
                        @match row.controls.get(position) {
                            None => td.result.blank { "not run" },
                            Some(Outcome::NotApplicable) => td.result.blank { "n/a" },
                            Some(outcome) => td.result.(tone(*outcome)) { (outcome) },
                        }
                    }
                    td { code.blank[row.standing != Standing::Incorrect] { (row.message) } }
                }
            } }
        } }
    }
}

fn others(bug: &Bug, shown: &Reproducer) -> Markup {
    html! {
        @if bug.reproducers.len() > 1 {
            p { "The same bug was also reduced to other programs, each with a matrix of its own:" }
            ul { @for other in bug.reproducers.iter().filter(|other| other.page != shown.page) {
                li {
                    a href={ (other.page) ".html" } { (prose(&other.finding.title)) }
                    " (" (words::names(other.finding.rows(Standing::Incorrect))) ")"
                }
            } }
        }
    }
}

fn origin(bug: &Bug, reproducer: &Reproducer) -> Markup {
    let Finding { origin, id, found, .. } = &reproducer.finding;
    html! {
        p {
            code { (id) } " was reduced from " code { (origin.case) } " (" (count(origin.lines as u64, "line"))
            ") in " (count(origin.compiler_runs as u64, "compiler run")) " on " (minute(found)) " UTC."
            @if bug.cells > 0 { " The bug explains " (count(bug.cells as u64, "cell")) "." }
        }
        @if !reproducer.original.is_empty() {
            p.tags {
                "That case, unreduced:"
                @for (name, outcome) in &reproducer.original { span.tag.(tone(*outcome)) { (name) ": " (outcome) } }
            }
        }
        @if !origin.also_met.is_empty() {
            p { "Other failures met on the way, and not followed:" }
            ul { @for failure in &origin.also_met { li { code { (failure) } } } }
        }
        p.note { "Read from:" @for folder in &reproducer.copies { br; code { (folder) } } }
    }
}
