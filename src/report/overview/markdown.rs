//! A report as one Markdown page.

use std::collections::BTreeSet;

use super::{Bug, FeatureRow, Overview, PAGES, tables::Table};
use crate::{
    base::markdown::{prose, table, text},
    finding::pages::words,
    report::numbers::number,
};

impl Overview {
    /// The report as Markdown, with links to the findings' folders in the report's.
    pub(crate) fn markdown(&self) -> String {
        let mut blocks = vec!["# offsmith report".to_owned(), self.headline()];
        blocks.extend(self.warnings.iter().map(|warning| format!("Warning: {}", text(warning))));
        let (new, known): (Vec<_>, Vec<_>) = self.findings.iter().partition(|bug| bug.new);
        let set_aside = self.set_aside.iter().collect();
        for (title, bugs) in [("New findings", new), ("Known findings", known), ("Set aside", set_aside)] {
            if !bugs.is_empty() {
                let header =
                    ["Finding", "Kind", "Affected", "Witnesses", "Cells", "Status"].map(str::to_owned);
                blocks.extend([format!("## {title}"), table(&header, bugs.into_iter().map(bug_row))]);
            }
        }
        blocks.extend(self.details().iter().chain([&self.over_time()]).flat_map(section));
        if !self.toolchains.is_empty() {
            blocks.extend(["## Parity".to_owned(), self.parity_verdict()]);
        }
        blocks.extend(self.parity_tables().iter().flat_map(section));
        for (dialect, features) in self.features() {
            let columns = self
                .toolchains
                .iter()
                .filter(|column| column.speaks(dialect))
                .map(|column| text(&column.name));
            let header =
                Vec::from_iter(["Feature".to_owned()].into_iter().chain(columns).chain(["Bugs".to_owned()]));
            let title = format!("## Features of {} {}", dialect.model(), dialect.language());
            blocks.extend([title, table(&header, features.iter().map(feature_row))]);
        }
        blocks.extend(section(&self.combinations()));
        blocks.join("\n\n") + "\n"
    }
}

fn feature_row(feature: &FeatureRow<'_>) -> Vec<String> {
    let states = feature.states.iter().map(|(_, state)| text(&state.to_string()));
    let link = |(bug, _): &(&Bug, _)| {
        format!("[{}]({})", text(bug.id.rsplit('-').next().unwrap_or_default()), bug.page())
    };
    let bugs = Vec::from_iter(feature.bugs.iter().map(link)).join(" ");
    [prose(&feature.label)].into_iter().chain(states).chain([bugs]).collect()
}

fn bug_row(bug: &Bug) -> Vec<String> {
    let list = |names: &BTreeSet<String>| match Vec::from_iter(names.iter().map(|name| text(name))) {
        names if names.is_empty() => "none".to_owned(),
        names => names.join(", "),
    };
    vec![
        format!("[{}]({PAGES}/{}/README.md)", prose(&bug.title), bug.reproducers[0].page),
        words::kind(bug.outcome).to_owned(),
        list(&bug.affected),
        list(&bug.witnesses),
        number(bug.cells as u64),
        bug.reason.as_ref().map_or_else(|| bug.status.to_string(), |reason| prose(&words::set_aside(reason))),
    ]
}

fn section(Table { title, note, header, rows, .. }: &Table) -> Vec<String> {
    let escaped = |cells: &Vec<String>| cells.iter().map(|cell| text(cell)).collect::<Vec<_>>();
    let blocks = [format!("## {title}"), text(note), table(&escaped(header), rows.iter().map(escaped))];
    blocks.into_iter().filter(|block| !block.is_empty() && !rows.is_empty()).collect()
}
