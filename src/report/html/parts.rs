//! What the pages have in common.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{ir::Dialect, report::overview::tables::Table, run::Outcome};

/// The page that a report opens with.
pub(crate) const INDEX: &str = "index.html";
pub(super) const PARITY: &str = "parity.html";
pub(super) const SUPPORT: &str = "support.html";

/// `file` is the page's own, unless it lies a folder below the others.
pub(super) fn page(title: &str, file: Option<&str>, body: Markup) -> String {
    let root = if file.is_some() { "" } else { "../" };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · offsmith" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header { nav {
                    strong { "offsmith" }
                    @for (name, target) in [("Findings", INDEX), ("Parity", PARITY), ("Support", SUPPORT)] {
                        a href={ (root) (target) } aria-current=[(file == Some(target)).then_some("page")] {
                            (name)
                        }
                    }
                } }
                main { (body) }
                script { (PreEscaped(include_str!("filter.js"))) }
            }
        }
    };
    page.into_string()
}

/// One of offsmith's own sentences, in which backquotes mark code.
pub(super) fn prose(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts: Vec<_> = if is_paired { text.split('`').collect() } else { vec![text] };
    html! { @for (index, part) in parts.iter().enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

pub(super) fn section(table: &Table) -> Markup {
    html! {
        @if !table.rows.is_empty() {
            h2 { (table.title) }
            @if !table.note.is_empty() { p.note { (table.note) } }
            div.panel.scroll { table.numeric[table.is_numeric] {
                thead { tr { @for name in &table.header { th { (name) } } } }
                tbody { @for row in &table.rows { tr { @for cell in row { td { (cell) } } } } }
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

/// A bar of filters: a menu for each name with its choices, then language, model and a search box.
pub(super) fn filters(menus: &[(&str, Vec<String>)]) -> Markup {
    let choices = |of: fn(Dialect) -> String| {
        let all = Dialect::ALL.map(of);
        let firsts = all.iter().enumerate().filter(|(at, choice)| !all[..*at].contains(choice));
        firsts.map(|(_, choice)| choice.clone()).collect()
    };
    let dialects =
        [("language", choices(|d| d.language().to_string())), ("model", choices(|d| d.model().to_string()))];
    html! {
        form.filters hidden {
            @for (name, choices) in menus.iter().chain(&dialects) {
                label { span { (name) } select name=(name) {
                    option value="" { "all" }
                    @for choice in choices { option value=(choice) { (choice) } }
                } }
            }
            label.search { span { "search" } input type="search" name="search"; }
            output {}
        }
    }
}
