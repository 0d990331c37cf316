//! The page of one reproducer.

use maud::{Markup, html};

use super::parts::{page, prose, tone};
use crate::{
    finding::{Attachment, BugStatus, Finding, Listing, Row, Standing, pages::words},
    report::overview::{
        Bug, Reproducer,
        tables::{count, minute},
    },
    run::Outcome,
};

pub(crate) fn finding(bug: &Bug, reproducer: &Reproducer) -> String {
    let finding = &reproducer.finding;
    let body = html! {
        h1 { (prose(&finding.title)) }
        p.tags { (tags(bug, finding)) (tracking(finding)) }
        @if let Some(reason) = &finding.set_aside { p.warning { (prose(&words::set_aside(reason))) } }
        h2 { "Affected toolchains" }
        (matrix(&finding.matrix, &finding.reproducer, finding.controls.len()))
        (others(bug, reproducer))
        h2 { "Program" }
        @for file in finding.reproducer.sources.iter().chain(&finding.includes) { (source(file)) }
        h2 { "Expected and observed" }
        (outputs(finding))
        h2 { "Controls: same compiler, one change" }
        (controls(finding))
        h2 { "Reproduce" }
        (commands(reproducer))
        h2 { "Evidence" }
        ul { @for sentence in words::evidence(finding) { li { (prose(&sentence)) } } }
        @if !finding.legality.rules.is_empty() {
            h2 { "What the specification requires" }
            p.note { "The rules that the program relies on, paraphrased." }
            ul { @for rule in &finding.legality.rules {
                li { code { (rule.feature) } ", " (rule.section) ": " (prose(&rule.text)) }
            } }
        }
        @if let Some(other) = &finding.translation {
            h2 { "The same program in " (other.listing.dialect.language()) }
            (matrix(&other.matrix, &other.listing, 0))
            @for file in &other.listing.sources { (source(file)) }
        }
        @if let Some(other) = &finding.routines {
            h2 { (words::WITH_ROUTINES) }
            (matrix(&other.matrix, &other.listing, 0))
            @for file in &other.listing.sources { (source(file)) }
        }
        h2 { "Origin" }
        (origin(bug, reproducer))
    };
    page(&finding.title.replace('`', ""), None, body)
}

/// The labels that a finding has on its page and in the list.
pub(super) fn tags(bug: &Bug, finding: &Finding) -> Markup {
    let dialect = finding.reproducer.dialect;
    html! {
        @if bug.new { span.tag.new { "new" } }
        span.tag { (words::kind_of(finding)) }
        span.tag { (dialect.model()) " " (dialect.language()) }
        @if bug.status != BugStatus::Open { span.tag.lacking { (bug.status) } }
        @if finding.reproduction.is_flaky() { span.tag.other { "flaky" } }
    }
}

fn tracking(finding: &Finding) -> Markup {
    let tracking = &finding.tracking;
    let is_link = |ticket: &str| ticket.starts_with("https://") || ticket.starts_with("http://");
    html! {
        @if let Some(release) = &tracking.first_seen { span.tag { "first seen in " (release) } }
        @if let Some(release) = &tracking.last_good { span.tag.other { "a regression from " (release) } }
        @if let Some(release) = &tracking.fixed_in { span.tag.good { "fixed in " (release) } }
        @if let Some(ticket) = &tracking.ticket {
            span.tag { "ticket " @if is_link(ticket) { a href=(ticket) { (ticket) } } @else { (ticket) } }
        }
    }
}

fn matrix(rows: &[Row], listing: &Listing, controls: usize) -> Markup {
    let colour = |standing| match standing {
        Standing::Incorrect => "bad",
        Standing::FailsAnotherWay => "other",
        Standing::Correct => "good",
        Standing::NotSupported => "lacking",
        Standing::Unknown | Standing::NotApplicable => "blank",
    };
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

/// Lines of text under a caption; `class_of` gives each line's class from its position and text.
fn block(
    caption: &str,
    class: &str,
    text: &str,
    class_of: impl Fn(usize, &str) -> Option<&'static str>,
) -> Markup {
    html! {
        figure.panel {
            figcaption { (caption) }
            pre class=(class) {
                @for (position, line) in text.lines().enumerate() {
                    span class=[class_of(position, line)] { (line) "\n" }
                }
            }
        }
    }
}

fn source(file: &Attachment) -> Markup {
    let is_directive =
        |line: &str| ["!$", "#pragma"].iter().any(|start| line.trim_start().starts_with(start));
    block(&file.name, "source", &file.text.to_string(), |_, line| is_directive(line).then_some("directive"))
}

fn outputs(finding: &Finding) -> Markup {
    let expected = match &finding.reproducer.expected {
        Some(expected) if !expected.text.is_empty() => &expected.text.to_string(),
        _ if finding.reproducer.compile_only => "It compiles.",
        _ => "It builds, runs and exits with status 0.",
    };
    let observed = match finding.home() {
        Some(row) if !row.observed.trim().is_empty() => &row.observed,
        _ => &finding.message,
    };
    let lines: Vec<_> = expected.lines().zip(observed.lines()).collect();
    let sample = finding.sample(&finding.reproducer);
    let differs = |position: usize| {
        finding.outcome == Outcome::WrongAnswer
            && lines
                .get(position)
                .is_some_and(|(expected, observed)| sample.compare(expected, observed).is_some())
    };
    let caption = format!("Observed on {}", finding.toolchain);
    html! {
        div.pair[finding.outcome == Outcome::WrongAnswer] {
            (block("Expected", "wrap", expected, |position, _| differs(position).then_some("good")))
            (block(&caption, "", observed, |position, _| differs(position).then_some("bad")))
        }
    }
}

fn controls(finding: &Finding) -> Markup {
    let colour = |_, line: &str| match line.chars().next() {
        Some('+') => Some("good"),
        Some('-') => Some("bad"),
        Some('@') => Some("blank"),
        _ => None,
    };
    let expected = |listing: &Listing| listing.expected.as_ref().map(|file| file.text.to_string());
    html! {
        @if finding.controls.is_empty() {
            p { "None was found: no single change that was tried makes the program correct." }
        }
        @for (position, control) in finding.controls.iter().enumerate() {
            @let diff = words::diff(finding, control);
            @let names: Vec<_> = control.listing.sources.iter().map(|file| file.name.as_str()).collect();
            h3 { (position + 1) ". " (prose(&control.description)) }
            // The caption takes the place of the diff's two lines of file names.
            (block(&names.join(" "), "diff", diff.splitn(3, '\n').nth(2).unwrap_or_default(), colour))
            @if let Some(own) = expected(&control.listing) {
                @if Some(&own) != expected(&finding.reproducer).as_ref() {
                    (block("Its expected output", "", &own, |_, _| None))
                }
            }
        }
    }
}

fn commands(Reproducer { page, finding, .. }: &Reproducer) -> Markup {
    let correct = finding.witnesses().chain(finding.rows(Standing::Correct)).next();
    html! {
        p.note {
            "In " a href={ (page) "/" } { "this finding's folder" } ", which also has "
            a href={ (page) "/README.md" } { "a README" } " for the vendor."
        }
        @for row in finding.rows(Standing::Incorrect).chain(correct) {
            @let lines: Vec<_> = row.commands.lines().collect();
            (block(&format!("{}: {}", row.toolchain.name, row.standing), "wrap", &lines.join("\n"), |_, _| None))
        }
        @if let Some(sentence) = words::variables(finding) { p.note { (prose(sentence)) } }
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
