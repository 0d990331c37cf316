//! Interrupted reductions of a campaign whose generator or toolchain has changed since.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{Cases, Checkpoint, Reducer, Subject, Trees, Workbench};
use crate::run::Signature;

/// Lets the reduction of `cases` that began on the toolchain with identity `from` go on with `to`.
pub(crate) fn hand_over(bench: &Workbench<'_>, cases: &Cases, name: &str, from: &str, to: &str) {
    let trees = Trees::on(bench);
    let [from, to] = [from, to].map(|identity| Reducer::new(bench, &trees, cases, name, identity).checkpoint);
    // There may be none, or a later one already.
    let _ = fs::rename(from.folder, to.folder);
}

/// The best program and the folder of the oldest reduction under `out` of a case that failed with
/// `signature`. One that was saved from `ended` on may have begun with another program of that name.
pub(crate) fn unfinished(
    bench: &Workbench<'_>,
    out: &Path,
    name: &str,
    signature: &Signature,
    ended: Option<SystemTime>,
) -> Option<(Cases, PathBuf)> {
    let resume = |checkpoint: Checkpoint| {
        let saved = fs::metadata(&checkpoint.folder).and_then(|folder| folder.modified()).ok()?;
        let state = checkpoint.read().filter(|_| ended.is_none_or(|ended| saved < ended))?;
        state.failure.filter(|failure| failure.signature == *signature)?;
        Some((saved, Trees::on(bench).load(state.program)?, checkpoint.folder))
    };
    let oldest = Checkpoint::all(out, name).filter_map(resume).min_by_key(|(saved, ..)| *saved);
    oldest.map(|(_, best, folder)| (best, folder))
}
