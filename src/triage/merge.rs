//! Joins what different machines found out about one program.

use super::{Signature, duplicates::Newcomer, matrix};
use crate::store::{Finding, Listing, Outcome, Row, SetAside, Standing};

/// The family and signature, which all copies of one bug have in common.
pub(crate) fn kinship(finding: &Finding) -> (String, Signature) {
    let family = finding.home().map_or(&finding.toolchain, |row| &row.toolchain.family);
    (family.clone(), Signature::of(finding))
}

/// Whether two findings with the same [`kinship`] are one bug.
pub(crate) fn is_same_bug(a: &Finding, b: &Finding) -> bool {
    let is_copy = a.id == b.id || is_same_program(a, b);
    is_unsupported(a) == is_unsupported(b) && (is_copy || is_disguise(a, b) || is_disguise(b, a))
}

/// Whether triage would have taken `later` for a duplicate, had it known `earlier`.
fn is_disguise(later: &Finding, earlier: &Finding) -> bool {
    later.triggers.first().is_some_and(|trigger| {
        let cures = later.controls.iter().map(|control| &control.kind).collect();
        let (signature, is_unsupported) = (&Signature::of(later), is_unsupported(later));
        Newcomer { signature, facts: trigger, trigger, cures, is_unsupported }.is_disguise_of(earlier)
    })
}

/// Whether a result for one finding's reproducer is a result for the other's.
pub(crate) fn is_same_program(a: &Finding, b: &Finding) -> bool {
    is_same_listing(&a.reproducer, &b.reproducer) && (&a.includes, &a.flags) == (&b.includes, &b.flags)
}

fn is_same_listing(a: &Listing, b: &Listing) -> bool {
    let texts = |listing| Listing::files(listing).map(|file| &file.text);
    (a.dialect, a.compile_only) == (b.dialect, b.compile_only) && texts(a).eq(texts(b))
}

pub(super) fn is_unsupported(finding: &Finding) -> bool {
    matches!(finding.set_aside, Some(SetAside::Unsupported(_)))
}

/// `finding` as if the toolchains of all that have the same reproducer had been on its machine: with
/// their rows, and with the verdict on its expected output that those rows support.
pub(crate) fn with_rows_of<'f>(finding: &Finding, others: impl IntoIterator<Item = &'f Finding>) -> Finding {
    let mut merged = finding.clone();
    let (family, signature) = kinship(finding);
    for other in others.into_iter().filter(|other| is_same_program(finding, other)) {
        let adopt = |row: &Row| {
            let is_excused = row.standing == Standing::Incorrect && is_unsupported(other);
            let outcome =
                if is_excused && !is_unsupported(finding) { Outcome::Unsupported } else { row.outcome };
            let standing =
                matrix::standing_of(&signature, &family, &row.toolchain.family, outcome, &row.message);
            let control = |listing| {
                let position = other.controls.iter().position(|c| is_same_listing(&c.listing, listing))?;
                row.controls.get(position).copied()
            };
            let controls = finding.controls.iter().map_while(|own| control(&own.listing)).collect();
            Row { standing, outcome, controls, ..row.clone() }
        };
        add_rows(&mut merged.matrix, other.matrix.iter().map(adopt));
        if let Some((ours, theirs)) = merged.translation.as_mut().zip(other.translation.as_ref())
            && is_same_listing(&ours.listing, &theirs.listing)
        {
            add_rows(&mut ours.matrix, theirs.matrix.iter().map(adopt));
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
