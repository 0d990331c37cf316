//! A report's tables as plain text, which its HTML and its Markdown both show.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::{CellFate, Column, Overview};
use crate::{
    finding::pages::words,
    report::numbers::{count, minute, number, percent},
    run::Outcome,
};

/// How many kinds of undecided failures are shown; the JSON has all.
const KINDS_SHOWN: usize = 30;

/// A table under its heading.
pub(crate) struct Table {
    pub title: &'static str,
    pub note: &'static str,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Whether the columns after the first hold numbers.
    pub is_numeric: bool,
}

impl Table {
    fn new<const N: usize>(
        title: &'static str,
        note: &'static str,
        header: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        let (header, rows) = (header.map(str::to_owned).into(), rows.map(Vec::from).collect());
        Self { title, note, header, rows, is_numeric: false }
    }
}

impl Overview {
    /// A table with a column for each toolchain and a row for each key that any has.
    fn by_toolchain<K: Ord + ToString, V>(
        &self,
        [title, note, corner]: [&'static str; 3],
        of: fn(&Column) -> &BTreeMap<K, V>,
        show: impl Fn(&Column, &V) -> String,
    ) -> Table {
        let keys: BTreeSet<_> = self.toolchains.iter().flat_map(|column| of(column).keys()).collect();
        let row = |key: &K| {
            let entry = |column| of(column).get(key).map_or("-".to_owned(), |value| show(column, value));
            [key.to_string()].into_iter().chain(self.toolchains.iter().map(entry)).collect()
        };
        let names = self.toolchains.iter().map(|column| column.name.clone());
        let header = [corner.to_owned()].into_iter().chain(names).collect();
        Table { title, note, header, rows: keys.into_iter().map(row).collect(), is_numeric: true }
    }

    /// How much of the campaign each toolchain ran.
    fn reach(&self) -> Table {
        let row = |column: &Column| {
            let failed = column.decisions.values().sum();
            [
                column.name.clone(),
                number(column.applicable),
                percent(column.executed, column.applicable),
                percent(column.unmodified, column.applicable),
                number(failed),
            ]
        };
        let header = ["Toolchain", "Applicable cells", "Reached execution", "Ran unmodified", "Failed"];
        let note = "Both shares are of the applicable cells.";
        Table { is_numeric: true, ..Table::new("What ran", note, header, self.toolchains.iter().map(row)) }
    }

    /// The tables about how the campaigns went; none is empty.
    pub(crate) fn details(&self) -> Vec<Table> {
        let plain = |_: &Column, cells: &u64| number(*cells);
        let mut tables = vec![
            self.undecided(),
            self.reach(),
            self.by_toolchain(["Outcomes", "", "Outcome"], |column| &column.outcomes, plain),
            self.by_toolchain(
                ["Strata", "Failed cells, of the applicable ones.", "Stratum"],
                |column| &column.strata,
                |_, share| format!("{} / {}", number(share.failed), number(share.cells)),
            ),
            self.by_toolchain(
                ["Failing cells", "What triage made of them.", "Decision"],
                |column| &column.decisions,
                plain,
            ),
            self.records(),
            self.folders(),
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables
    }

    /// One or two sentences on whether the toolchains ran the same.
    pub(crate) fn parity_verdict(&self) -> String {
        let parity = &self.parity;
        if parity.pairs.is_empty() {
            return "No two toolchains share a dialect, so there is nothing to compare.".to_owned();
        }
        let reach = match parity.unshared {
            0 => "Every case reached every toolchain that has its dialect.".to_owned(),
            cases => format!("{} did not reach every toolchain that has the dialect.", count(cases, "case")),
        };
        format!(
            "{reach} Of {} that reached several, {} were the very same program on all, and {} had the same outcome on all.",
            count(parity.shared, "case"),
            number(parity.same_program),
            number(parity.same_outcome)
        )
    }

    /// The tables behind that; none is empty.
    pub(crate) fn parity_tables(&self) -> Vec<Table> {
        let pairs = self.parity.pairs.iter().map(|pair| {
            let ([a, b], share) =
                (&pair.toolchains, |part| format!("{} ({})", number(part), percent(part, pair.both)));
            let only = format!("{} / {}", number(pair.only[0]), number(pair.only[1]));
            [
                format!("{a} and {b}"),
                number(pair.both),
                only,
                share(pair.same_program),
                share(pair.same_outcome),
            ]
        });
        let header = ["Toolchains", "Cases on both", "On one only", "Same program", "Same outcome"];
        let note = "A toolchain's program differs from another's only where it was changed to avoid a bug or a missing feature.";
        let pairs =
            Table { is_numeric: true, ..Table::new("Did they run the same cases?", note, header, pairs) };

        let differences = self.parity.differences.iter().map(|row| {
            let cause = row.cause.clone().unwrap_or_else(|| match row.decision {
                Some(CellFate::Undecided) => "not known yet: undecided".to_owned(),
                Some(decision) => decision.to_string().replace('-', " "),
                None if row.outcome == Outcome::Unsupported => "a missing feature".to_owned(),
                None => "no failure of the compiler".to_owned(),
            });
            [
                cause,
                row.toolchain.clone(),
                row.outcome.to_string(),
                number(row.cases),
                number(row.same_program),
                row.case.clone(),
            ]
        });
        let header = ["Because of", "Toolchain", "Outcome", "Cases", "Same program", "For example"];
        let note = "The cases that went wrong on one toolchain and had another outcome elsewhere. \"Same program\" counts \
            those in which the other toolchain ran the very same text.";
        let mut tables = vec![
            pairs,
            Table::new("Where outcomes differed", note, header, differences),
            self.hazards(),
            self.removed(),
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables
    }

    /// What each hazard cost, the dearest first.
    pub(crate) fn hazards(&self) -> Table {
        let mut costs: Vec<_> = self
            .toolchains
            .iter()
            .flat_map(|column| column.hazards.iter().map(move |cost| (column, cost)))
            .collect();
        costs.sort_by_key(|(_, (_, cost))| Reverse(cost.changed));
        let rows = costs.into_iter().map(|(column, (id, cost))| {
            let changed = format!("{} ({})", number(cost.changed), percent(cost.changed, column.applicable));
            let spared = format!("{} / {}", number(cost.spared_correct), number(cost.spared));
            let (pattern, name) =
                (cost.note.pattern.clone(), cost.note.finding.as_ref().unwrap_or(id).clone());
            [column.name.clone(), changed, pattern, cost.main_losses(), spared, name]
        });
        let note = "The known bugs and missing features that cases were steered around. A case loses a feature only \
            if a cure takes its last use. Some cases run with the hazard left in; if most pass, its pattern is narrowed.";
        let header = [
            "Toolchain",
            "Cells changed",
            "Pattern",
            "Features lost",
            "Correct / left in",
            "Finding or hazard",
        ];
        Table::new("Why cases were changed", note, header, rows)
    }

    fn removed(&self) -> Table {
        let note = "The cells that ran without a feature, because the toolchain lacks it or has a confirmed \
            bug that would hide the rest.";
        let mut table = self.by_toolchain(
            ["What was removed", note, "Feature"],
            |column| &column.removed,
            |column, cells| format!("{} ({})", number(*cells), percent(*cells, column.applicable)),
        );
        let total = |name: &String| self.toolchains.iter().filter_map(|c| c.removed.get(name)).sum::<u64>();
        table.rows.sort_by_cached_key(|row| Reverse(total(&row[0])));
        table
    }

    fn undecided(&self) -> Table {
        let rows = self.undecided.iter().take(KINDS_SHOWN).map(|kind| {
            let (toolchain, outcome) = (kind.toolchain.clone(), kind.outcome.to_string());
            let case =
                kind.case.clone() + if kind.earlier_generator { " (of an earlier generator)" } else { "" };
            [toolchain, outcome, number(kind.cells), case, kind.message.clone()]
        });
        let note = "The commonest failures that have not been confirmed or reduced, and so are no findings \
            yet. Running the campaign again takes up those whose programs it has stored.";
        Table::new(
            "Undecided failures",
            note,
            ["Toolchain", "Outcome", "Cells", "First case", "Message"],
            rows,
        )
    }

    fn records(&self) -> Table {
        let row = |Column { name, record, .. }: &Column| {
            let versions: BTreeSet<_> = record.compilers.values().map(|c| c.version.as_str()).collect();
            let versions = Vec::from_iter(versions).join("; ");
            [name.clone(), versions, words::device(record), record.modules.join(" ")]
        };
        let header = ["Toolchain", "Compilers", "Regions run on", "Modules"];
        Table::new("Toolchains", "", header, self.toolchains.iter().map(row))
    }

    fn folders(&self) -> Table {
        let rows = self.campaigns.iter().map(|campaign| {
            let started = campaign.started.as_deref().map_or("-".to_owned(), minute);
            [campaign.folder.clone(), started, number(campaign.cells)]
        });
        let note =
            if self.campaigns.len() > 1 { "A cell that several have counts for the first." } else { "" };
        Table::new("Campaigns", note, ["Folder", "Started (UTC)", "Cells"], rows)
    }

    /// The refusals that no single feature explains.
    pub(crate) fn combinations(&self) -> Table {
        let rows = self.toolchains.iter().flat_map(|column| {
            column.combinations.iter().map(|refused| {
                let (dialect, features) = (refused.dialect.to_string(), refused.features.join(" + "));
                [column.name.clone(), dialect, features, refused.outcome.to_string(), refused.message.clone()]
            })
        });
        let header = ["Toolchain", "Dialect", "Features", "Outcome", "Message"];
        Table::new("Refused combinations", "The toolchain has each of these features alone.", header, rows)
    }

    /// The findings of each hour that had any.
    pub(crate) fn over_time(&self) -> Table {
        let mut hours: BTreeMap<String, u64> = BTreeMap::new();
        for bug in &self.findings {
            *hours.entry(minute(&bug.found).chars().take("2000-01-01 00".len()).collect()).or_default() += 1;
        }
        let mut total = 0;
        let rows = hours.into_iter().map(|(hour, found)| {
            total += found;
            [format!("{hour}:00"), number(found), number(total)]
        });
        Table {
            is_numeric: true,
            ..Table::new("Findings over time", "", ["Hour (UTC)", "Found", "In all"], rows)
        }
    }
}
