//! Joins what different machines found out about one program.

use super::{
    BugStatus, Finding, Row, SetAside, Standing,
    identity::{is_same_listing, is_same_program, is_unsupported, kinship},
    matrix,
    privacy::set_prefixes_apart,
};
use crate::run::Outcome;

/// `finding` as if the toolchains of all that have the same reproducer had been on its machine: with
/// their rows, and with the verdict on its expected output that those rows support.
pub fn with_rows_of<'f>(finding: &Finding, others: impl IntoIterator<Item = &'f Finding>) -> Finding {
    let mut merged = finding.clone();
    for other in others.into_iter().filter(|other| is_same_program(finding, other)) {
        let joined = merged.clone();
        let adopt = |row| adopted(&joined, other, row);
        add_rows(&mut merged.matrix, other.matrix.iter().map(adopt));
        for (ours, theirs) in
            [(&mut merged.translation, &other.translation), (&mut merged.routines, &other.routines)]
        {
            if let Some((ours, theirs)) = ours.as_mut().zip(theirs.as_ref())
                && is_same_listing(&ours.listing, &theirs.listing)
            {
                add_rows(&mut ours.matrix, theirs.matrix.iter().map(adopt));
            }
        }
        for file in &other.support {
            if merged.support.iter().all(|known| known.name != file.name) {
                merged.support.push(file.clone());
            }
        }
    }
    if merged.matrix != finding.matrix {
        let verdict = |finding: &Finding| matrix::dissent(&finding.matrix).map(SetAside::SuspectOracle);
        // A reason that did not come from the matrix stands whatever the matrix gains.
        if finding.set_aside.is_none() || finding.set_aside == verdict(finding) {
            merged.set_aside = verdict(&merged);
        }
        merged.update_releases();
    }
    merged
}

/// Gives a corpus's entry what was recorded in a copy of it. The entry's own status, ticket and note stand.
pub(super) fn take_in(kept: &mut Finding, copy: &Finding) {
    if kept.tracking.ticket.is_none() && kept.tracking.status == BugStatus::Open {
        // Which release fixed it is worked out again from the rows.
        kept.tracking.update(Some(copy.tracking.own_status()), copy.tracking.ticket.clone());
    }
    kept.tracking.note = kept.tracking.note.take().or(copy.tracking.note.clone());
    if !is_same_program(kept, copy) {
        return;
    }
    *kept = with_rows_of(kept, [copy]);
    for cell in &copy.tracking.cells {
        if kept.tracking.cells.contains(cell) {
            continue;
        }
        kept.tracking.cells.push(cell.clone());
        // A toolchain that has a row already may have given another result since.
        let Some(row) = copy.row(&cell.toolchain).map(|row| adopted(kept, copy, row)) else {
            continue;
        };
        let key = |row: &Row| (row.toolchain.name.clone(), row.toolchain.identity.clone(), row.outcome);
        if kept.matrix.iter().all(|known| key(known) != key(&row)) {
            kept.matrix.push(row);
            kept.matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
            kept.update_releases();
        }
    }
}

/// One of `other`'s rows as it reads in `finding`'s matrix.
fn adopted(finding: &Finding, other: &Finding, row: &Row) -> Row {
    let (family, signature) = kinship(finding);
    let is_excused = row.standing == Standing::Incorrect && is_unsupported(other);
    let outcome = if is_excused && !is_unsupported(finding) { Outcome::Unsupported } else { row.outcome };
    let standing = matrix::standing_of(&signature, &family, &row.toolchain.family, outcome, &row.message);
    let control = |listing| {
        let position = other.controls.iter().position(|c| is_same_listing(&c.listing, listing))?;
        row.controls.get(position).copied()
    };
    let controls = finding.controls.iter().map_while(|own| control(&own.listing)).collect();
    let mut row = Row { standing, outcome, controls, ..row.clone() };
    set_prefixes_apart(&mut row, finding);
    row
}

/// Adds the rows of toolchains that `matrix` lacks, or has no result for.
fn add_rows(matrix: &mut Vec<Row>, rows: impl Iterator<Item = Row>) {
    for row in rows {
        let is_same = |known: &&mut Row| {
            (&known.toolchain.name, &known.toolchain.identity)
                == (&row.toolchain.name, &row.toolchain.identity)
        };
        match matrix.iter_mut().find(is_same) {
            Some(known) if known.standing == Standing::Unknown && row.standing != Standing::Unknown => {
                *known = row;
            }
            Some(_) => {}
            None => matrix.push(row),
        }
    }
    matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
}
