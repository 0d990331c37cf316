//! A toolchain beside its baseline, on the terminal.

use std::{cmp::Reverse, collections::BTreeMap, path::Path};

use super::numbers::count;
use crate::{
    campaign::Contrast,
    run::{Cell, Outcome, Shift, Signature},
    toolchain::ToolchainRecord,
};

/// How many kinds of regression, and of fix, are listed.
const LISTED_KINDS: usize = 20;

/// Its counts, and its regressions and fixes by kind. Their findings are under `out`.
pub(crate) fn contrast_text(contrast: &Contrast, out: &Path) -> String {
    let Contrast { toolchain, baseline, cases, alike, telling, shifted, .. } = contrast;
    let build = |own: &ToolchainRecord| {
        // Without a commit, only their files tell two builds of one release apart.
        let identity = own.identity.get(..8).filter(|_| toolchain.build() == baseline.build());
        format!(
            "{} ({}{})",
            own.name,
            own.build(),
            identity.map(|id| format!(", build {id}")).unwrap_or_default()
        )
    };
    let mut text = format!(
        "\n{} against {}:\n  {}, of which the baseline gets {telling} right; {alike} have the same outcome on both\n",
        build(toolchain),
        build(baseline),
        count(*cases, "case"),
    );
    for (shift, noun) in [(Shift::Regression, "regression"), (Shift::Fix, "fixed case")] {
        let mut kinds = BTreeMap::<_, Vec<&Cell>>::new();
        for (cell, decision) in contrast.with(shift) {
            let (outcome, message) = trouble(cell);
            let remark = match decision {
                Some(decision) => {
                    Some(decision.folder(out).map_or(decision.to_string(), |at| at.display().to_string()))
                }
                None => cell
                    .baseline
                    .as_ref()
                    .and_then(|own| own.known.as_ref())
                    .map(|id| format!("resembles {id}")),
            };
            kinds.entry((Signature::new(outcome, message), remark)).or_default().push(cell);
        }
        text += &format!("  {}\n", count(contrast.with(shift).count() as u64, noun));
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_by_key(|(_, cells)| Reverse(cells.len()));
        for ((_, remark), cells) in kinds.iter().take(LISTED_KINDS) {
            text += &format!("{:>8} like {}\n", cells.len(), shift_text(cells[0]));
            text.extend(remark.iter().map(|remark| format!("{:14}{remark}\n", "")));
        }
        if let Some(more @ 1..) = kinds.len().checked_sub(LISTED_KINDS) {
            text += &format!("{:9}and {}\n", "", count(more as u64, "other kind"));
        }
    }
    if let Some(others @ 1..) = (cases - alike).checked_sub(shifted.len() as u64) {
        text += &format!("  {others} with a difference that did not stay, or is between two failures\n");
    }
    text
}

/// What goes wrong on the worse of a cell's two toolchains.
fn trouble(cell: &Cell) -> (Outcome, &str) {
    match &cell.baseline {
        Some(before) if before.shift == Some(Shift::Fix) => (before.outcome, &before.message),
        _ => (cell.outcome, &cell.message),
    }
}

/// A regression or a fix in one line.
pub(super) fn shift_text(cell: &Cell) -> String {
    let (outcome, message) = trouble(cell);
    let message: String = message.chars().filter(|c| !c.is_control()).take(120).collect();
    let tense = if cell.shift() == Some(Shift::Fix) { "was" } else { "now" };
    format!("{}, {tense} {outcome}: {message}", cell.case)
}
