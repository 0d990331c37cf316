//! Reduces sources under a user's script, with no toolchain and no gate.

use std::{collections::HashSet, fs, path::Path, time::Duration};

use super::{
    Reducer, Stop, Workbench,
    search::Singly,
    written::{Written, WrittenDraft},
};
use crate::{
    base::{
        self, InputError,
        process::{Cancelled, Finished, Job},
    },
    run::Runner,
    source::Input,
};

/// How long a user's script may take on the original.
const SCRIPT_LIMIT: Duration = Duration::from_secs(600);
/// On a candidate it may take this many times as long as it did, and a minute in any case.
const SCRIPT_SLOWER: u32 = 10;

/// The smallest sources on which `script` succeeds. As in C-Vise, it runs without arguments in
/// a fresh folder that holds them under their own names.
pub(crate) fn shrink_by_script(bench: &Workbench<'_>, input: &Input, script: &Path) -> Result<Input, Stop> {
    let program = script.canonicalize().map_err(|error| InputError::new(script, error))?;
    let written = Written::unguarded(input, bench.catalog);
    let original = written.original();
    let first = run_script(bench.runner, &program, &original, SCRIPT_LIMIT)?;
    if !first.succeeded() {
        let said = first.stderr.lines().last().map(|line| format!(": {line}")).unwrap_or_default();
        let why = format!(
            "it must succeed on the original files, in a folder that holds only those ({}{said})",
            first.ending
        );
        return Err(InputError::new(script, why).into());
    }
    let limit = (first.elapsed * SCRIPT_SLOWER).max(Duration::from_secs(60));
    let reducer =
        Reducer::new(bench, &written, &original, &written.name(), &base::digest([base::read_bytes(script)?]));
    let test = |draft: WrittenDraft| {
        reducer.count_run();
        Ok(run_script(bench.runner, &program, &draft, limit)?.succeeded().then_some(draft))
    };
    let (start, mut lost) =
        reducer.resume().map_or((original, HashSet::new()), |(best, saved)| (best, saved.lost));
    let best = reducer.search(start, None, &Singly(bench.width, test), &mut lost)?;
    reducer.checkpoint.clear();
    Ok(Input { files: best.sources.files(), ..input.clone() })
}

fn run_script(
    runner: &Runner,
    script: &Path,
    draft: &WrittenDraft,
    limit: Duration,
) -> Result<Finished, Cancelled> {
    let folder = runner.folder().and_then(|folder| {
        draft
            .sources
            .files()
            .iter()
            .try_for_each(|file| fs::write(folder.path().join(&file.name), &file.text))?;
        Ok(folder)
    });
    match folder {
        Ok(folder) => Job::new(script, folder.path()).limit(limit).run(runner.cancel()),
        Err(error) => Ok(Finished::not_started(format!("cannot write the sources: {error}"))),
    }
}
