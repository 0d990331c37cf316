//! Adds a replay's results to a finding.

use super::line::Replayed;
use crate::{
    finding::{Finding, Row, Standing, difference},
    run::{Cell, Outcome},
};

/// Adds the results of its reproducer to a finding's matrix and tracked cells.
pub(crate) fn record(finding: &mut Finding, lines: &[Replayed]) {
    let (dialect, failure) = (finding.reproducer.dialect, finding.signature());
    let rows = lines.iter().filter_map(|line| Some((&line.cell, line.row.as_ref()?)));
    // What the machine spoilt says nothing about a toolchain.
    for (cell, (row, support)) in
        rows.filter(|(cell, _)| !matches!(cell.outcome, Outcome::Environment | Outcome::HostFallback))
    {
        // Another release, or other circumstances, under the same name are history.
        let is_same = |old: &Row| {
            let (old, new) = (&old.toolchain, &row.toolchain);
            (&old.name, old.build()) == (&new.name, new.build())
                && (!old.compilers.contains_key(&dialect)
                    || difference(old, new, dialect, &failure).is_none())
        };
        if !row.standing.is_telling()
            && finding.matrix.iter().any(|old| is_same(old) && old.standing.is_telling())
        {
            continue;
        }
        // So is a failure that has gone.
        let has_gone = |old: &Row| old.standing == Standing::Incorrect && row.standing != Standing::Incorrect;
        finding.matrix.retain(|old| !is_same(old) || has_gone(old));
        finding.matrix.push(row.clone());
        // Today's files serve older releases too, and the stored ones may not serve this one.
        for file in support {
            match finding.support.iter_mut().find(|old| old.name == file.name) {
                Some(old) => *old = file.clone(),
                None => finding.support.push(file.clone()),
            }
        }
        let cell = Cell { node: None, ..cell.clone() };
        if !finding.tracking.cells.contains(&cell) {
            finding.tracking.cells.push(cell);
        }
    }
    finding.matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
    finding.update_releases();
}
