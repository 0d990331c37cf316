//! Interrupted reductions of a campaign whose generator has changed since.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{Cases, Checkpoint, Subject, Trees, Workbench};
use crate::run::Signature;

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
    let oldest = Checkpoint::all(out, name).into_iter().filter_map(resume).min_by_key(|(saved, ..)| *saved);
    oldest.map(|(_, best, folder)| (best, folder))
}
