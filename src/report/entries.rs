//! Findings on the terminal.

use super::columns::columns;
use crate::finding::{Entry, Optimisation, Standing, pages::words};

/// What a finished reduction shows: the reproducer, its controls and its matrix.
pub(crate) fn finding_text(entry: &Entry) -> String {
    let finding = &entry.finding;
    let mut text = format!("{}\n  {}: {}\n", finding.title, finding.outcome, finding.message);
    text += &format!("  {}\n", words::reliability(&finding.reproduction));
    if let Some(reason) = &finding.set_aside {
        text += &format!("  {}\n", words::set_aside(reason));
    }
    for source in &finding.reproducer.sources {
        text += &format!("\n{}", source.text);
    }
    text += "\n";
    for control in &finding.controls {
        text += &format!("Control: {}\n", control.description);
    }
    for sentence in finding.optimisation.iter().flat_map(Optimisation::sentences) {
        text += &format!("{sentence}\n");
    }
    if finding.controls.is_empty() {
        text += "No control was found.\n";
    }
    for row in finding.matrix.iter().filter(|row| row.standing != Standing::NotApplicable) {
        text += &format!("{}: {}\n", row.toolchain.name, words::result(row));
    }
    let (origin, lines) = (&finding.origin, finding.reproducer.lines());
    let readme = entry.folder.join("README.md");
    text + &format!(
        "\n{lines} lines, from the {} of {} in {} compiler runs. See {}\n",
        origin.lines,
        origin.case,
        origin.compiler_runs,
        readme.display()
    )
}

/// A line for each entry of a corpus, under a heading.
pub(crate) fn corpus_text(entries: &[Entry]) -> String {
    let header =
        ["ID", "STATUS", "OUTCOME", "DIALECT", "FIRST SEEN", "FIXED IN", "TICKET", "REGRESSION FROM"]
            .map(str::to_owned);
    let line = |Entry { finding, .. }: &Entry| {
        let known = |value: &Option<String>| value.clone().unwrap_or_else(|| "-".to_owned());
        let tracking = &finding.tracking;
        [
            finding.id.clone(),
            if finding.set_aside.is_some() { "no bug".to_owned() } else { tracking.status.to_string() },
            finding.outcome.to_string(),
            finding.reproducer.dialect.to_string(),
            known(&tracking.first_seen),
            known(&tracking.fixed_in),
            known(&tracking.ticket),
            known(&tracking.last_good),
        ]
    };
    columns([header].into_iter().chain(entries.iter().map(line)))
}
