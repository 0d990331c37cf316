//! A report as one Markdown page.

use std::collections::BTreeSet;

use super::{
    Bug, Column, Overview, PAGES, Parity,
    tables::{self, Grid, Table},
};
use crate::{
    base::markdown::{code, prose, table, text},
    finding::pages::words,
    ir::Dialect,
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
        blocks.extend([self.over_time(), self.reach()].iter().chain(&self.details()).flat_map(section));
        blocks.extend(self.features("Parity", tables::PARITY_NOTE, self.grid(|c| &c.parity), parity));
        blocks.extend(self.features(
            "Support",
            tables::SUPPORT_NOTE,
            self.grid(|c| &c.support),
            tables::support,
        ));
        blocks.extend(section(&self.combinations()));
        blocks.join("\n\n") + "\n"
    }

    fn features<T>(
        &self,
        title: &str,
        note: &str,
        grid: Grid<'_, T>,
        show: fn(&Column, Dialect, Option<&T>) -> String,
    ) -> Vec<String> {
        let mut blocks = if grid.is_empty() { Vec::new() } else { vec![format!("## {title}"), text(note)] };
        let names = self.toolchains.iter().map(|column| text(&column.name));
        let header: Vec<_> = ["Feature".to_owned()].into_iter().chain(names).collect();
        for (dialect, features) in grid {
            let rows = features.into_iter().map(|(name, entries)| {
                let entries = self.toolchains.iter().zip(entries);
                let entries = entries.map(|(column, entry)| text(&show(column, dialect, entry)));
                [code(name)].into_iter().chain(entries).collect()
            });
            blocks.extend([format!("### {} {}", dialect.model(), dialect.language()), table(&header, rows)]);
        }
        blocks
    }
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
        tables::number(bug.cells as u64),
        bug.reason.as_ref().map_or_else(|| bug.status.to_string(), |reason| prose(&words::set_aside(reason))),
    ]
}

fn parity(column: &Column, dialect: Dialect, counts: Option<&Parity>) -> String {
    let Parity { generated, ran, removed, failed } = counts.copied().unwrap_or_default();
    if column.speaks(dialect) {
        format!("{generated} / {ran} / {removed} / {failed}")
    } else {
        "n/a".to_owned()
    }
}

fn section(Table { title, note, header, rows, .. }: &Table) -> Vec<String> {
    let escaped = |cells: &Vec<String>| cells.iter().map(|cell| text(cell)).collect::<Vec<_>>();
    let blocks = [format!("## {title}"), text(note), table(&escaped(header), rows.iter().map(escaped))];
    blocks.into_iter().filter(|block| !block.is_empty() && !rows.is_empty()).collect()
}
