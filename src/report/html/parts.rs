//! What the pages have in common.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{
    base,
    finding::{BugStatus, Finding, Standing, pages::words},
    ir::Dialect,
    report::overview::{Bug, Overview, tables::Table},
    run::Outcome,
};

/// The page that a report opens with.
pub(crate) const INDEX: &str = "index.html";
pub(super) const SUPPORT: &str = "support.html";
pub(super) const RELEASES: &str = "releases.html";
pub(super) const PARITY: &str = "parity.html";
pub(super) const CAMPAIGN: &str = "campaign.html";
/// Whatever a finding holds, a page loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// `file` is the page's own, unless it lies a folder below the others.
pub(super) fn page(overview: &Overview, title: &str, file: Option<&str>, body: Markup) -> String {
    let root = if file.is_some() { "" } else { "../" };
    let links = [
        ("Findings", INDEX),
        ("Features", SUPPORT),
        ("Releases", RELEASES),
        ("Parity", PARITY),
        ("Campaign", CAMPAIGN),
    ];
    let links = if overview.toolchains.is_empty() { &links[..3] } else { &links };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) " · offsmith" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header { nav {
                    strong { "offsmith" }
                    @for &(name, target) in links {
                        a href={ (root) (target) } aria-current=[(file == Some(target)).then_some("page")] {
                            (name)
                        }
                    }
                } }
                main { (body) }
                script { (PreEscaped(include_str!("site.js"))) }
            }
        }
    };
    page.into_string()
}

/// A heading that an address can name.
pub(super) fn heading(title: &str) -> Markup {
    let id = base::slug(title);
    html! { h2 id=(id) { a href={ "#" (id) } { (title) } } }
}

/// A link to a bug, from the top of the report.
pub(super) fn bug_link(bug: &Bug) -> Markup {
    html! { a.title href=(bug.page()) { (prose(bug.finding().statement())) } }
}

/// Such as `GCC 12.2.0 to 16.2.0`.
pub(super) fn affected(finding: &Finding) -> String {
    let releases =
        finding.standing_by_release().into_iter().filter(|(_, standing)| *standing == Standing::Incorrect);
    let vendor = words::vendor(finding.family());
    match Vec::from_iter(releases.map(|(release, _)| release))[..] {
        [first, .., last] => format!("{vendor} {first} to {last}"),
        [one] => format!("{vendor} {one}"),
        [] => vendor,
    }
}

/// The labels that a finding has on its page and in the list.
pub(super) fn tags(bug: &Bug, finding: &Finding) -> Markup {
    let gravity = match finding.outcome {
        Outcome::WrongAnswer => "bad",
        outcome if outcome.executed() => "other",
        _ => "",
    };
    html! {
        @if bug.new { span.tag.new { "new" } }
        span.tag.(gravity) { (words::kind_of(finding)) }
        span.tag { (affected(finding)) }
        span.tag { (finding.reproducer.dialect.model()) " " (finding.reproducer.frontend()) }
        @if finding.tracking.last_good.is_some() { span.tag.lacking { "regression" } }
        @match (&finding.tracking.fixed_in, bug.status) {
            (Some(release), BugStatus::Fixed) => span.tag.good { "fixed in " (release) },
            (_, BugStatus::Open) => {},
            (_, status) => span.tag.lacking { (status) },
        }
        @if finding.reproduction.is_flaky() { span.tag.other { "flaky" } }
    }
}

/// The class that colours a standing.
pub(super) fn colour(standing: Standing) -> &'static str {
    match standing {
        Standing::Incorrect => "bad",
        Standing::FailsAnotherWay => "other",
        Standing::Correct => "good",
        Standing::NotSupported => "lacking",
        Standing::Unknown | Standing::NotApplicable => "blank",
    }
}

/// One of offsmith's own sentences, in which backquotes mark code.
pub(super) fn prose(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts: Vec<_> = if is_paired { text.split('`').collect() } else { vec![text] };
    html! { @for (index, part) in parts.iter().enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// A cell that is a bug's id becomes a link to it.
pub(super) fn section(overview: &Overview, table: &Table) -> Markup {
    html! {
        @if !table.rows.is_empty() {
            (heading(table.title))
            @if !table.note.is_empty() { p.note { (table.note) } }
            div.panel.scroll { table.numeric[table.is_numeric] {
                thead { tr { @for name in &table.header { th { (name) } } } }
                tbody { @for row in &table.rows { tr { @for cell in row {
                    @if let Some(bug) = overview.bug(cell) { td.text { (bug_link(bug)) } } @else { td.text[cell.len() > 40] { (cell) } }
                } } } }
            } }
        }
    }
}

/// The class that colours an outcome.
pub(super) fn tone(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Correct => "good",
        Outcome::Unsupported | Outcome::HostFallback => "lacking",
        outcome if outcome.is_failure() => "bad",
        _ => "blank",
    }
}

/// The values under which the filters find an item, as its `data-facets` holds them.
pub(super) fn facets(
    dialects: impl IntoIterator<Item = Dialect>,
    others: impl IntoIterator<Item = String>,
) -> String {
    let of = |dialect: Dialect| [facet("language", dialect.language()), facet("model", dialect.model())];
    serde_json::Value::from_iter(dialects.into_iter().flat_map(of).chain(others)).to_string()
}

pub(super) fn facet(filter: &str, value: impl std::fmt::Display) -> String {
    format!("{filter}={value}")
}

/// The address, within a page, of some choices among its filters.
pub(super) fn choice(choices: &[(&str, &str)]) -> String {
    let pair =
        |(name, value): &(&str, &str)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC));
    format!("#{}", Vec::from_iter(choices.iter().map(pair)).join("&"))
}

/// A bar of filters: a search box, a menu for each name with its choices, then language and model.
pub(super) fn filters(menus: &[(&str, Vec<String>)], hint: &str) -> Markup {
    let choices = |of: fn(Dialect) -> String| {
        let all = Dialect::ALL.map(of);
        let firsts = all.iter().enumerate().filter(|(at, choice)| !all[..*at].contains(choice));
        firsts.map(|(_, choice)| choice.clone()).collect()
    };
    let dialects =
        [("language", choices(|d| d.language().to_string())), ("model", choices(|d| d.model().to_string()))];
    html! {
        form.filters role="search" hidden {
            label.search { span { "search " kbd { "/" } } input type="search" name="search" placeholder=(hint) spellcheck="false"; }
            @for (name, choices) in menus.iter().chain(&dialects) {
                label { span { (name) } select name=(name) {
                    option value="" { "all" }
                    @for choice in choices { option value=(choice) { (choice) } }
                } }
            }
            output {}
        }
    }
}
