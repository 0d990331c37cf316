//! Reduces sources under a user's script, with no toolchain and no gate.

use std::{collections::HashSet, path::Path, time::Duration};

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
    run::{Runner, write_files},
    source::Input,
};

/// How long a user's script may take on the original.
const SCRIPT_LIMIT: Duration = Duration::from_secs(600);
/// On a candidate it may take this many times as long as it did, and [`SHORTEST_LIMIT`] in any case.
const SCRIPT_SLOWER: u32 = 10;
const SHORTEST_LIMIT: Duration = Duration::from_secs(2);

/// The smallest sources on which `script` succeeds. As in C-Vise, a shell runs it without arguments in
/// a fresh folder that holds them under their own paths.
pub(crate) fn shrink_by_script(bench: &Workbench<'_>, input: &Input, script: &Path) -> Result<Input, Stop> {
    let program = script.canonicalize().map_err(|error| InputError::new(script, error))?;
    let try_on = |input: &Input| {
        let written = Written::unguarded(input, bench.catalog);
        let original = written.original();
        run_script(bench.runner, &program, &original, SCRIPT_LIMIT).map(|first| (written, original, first))
    };
    let (mut written, mut original, mut first) = try_on(input)?;
    if !first.succeeded() {
        let refusal = InputError::new(script, why_refused(input, &first));
        // A script may expect the sources side by side, without their folders and headers.
        let flat = input.flattened().as_ref().map(try_on).transpose()?;
        (written, original, first) = flat.filter(|(.., first)| first.succeeded()).ok_or(refusal)?;
    }
    let limit = (first.elapsed * SCRIPT_SLOWER).max(SHORTEST_LIMIT);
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
    Ok(written.input_of(&best))
}

fn why_refused(input: &Input, run: &Finished) -> String {
    const SHOWN: usize = 10;
    let mut names =
        Vec::from_iter(input.files.iter().chain(&input.headers).map(|file| &*file.name).take(SHOWN + 1));
    names.iter_mut().skip(SHOWN).for_each(|rest| *rest = "and more");
    let mut lines = run.stderr.lines().filter(|line| !line.trim().is_empty());
    let said = lines.clone().find(|line| line.to_lowercase().contains("error")).or_else(|| lines.next_back());
    let said = said.map(|line| format!(": {}", line.trim())).unwrap_or_default();
    format!(
        "it must succeed on the original files, in a folder that holds only {} ({}{said})",
        names.join(", "),
        run.ending
    )
}

fn run_script(
    runner: &Runner,
    script: &Path,
    draft: &WrittenDraft,
    limit: Duration,
) -> Result<Finished, Cancelled> {
    let folder = runner
        .folder()
        .and_then(|folder| write_files(folder.path(), draft.sources.files().iter()).map(|()| folder));
    match folder {
        Ok(folder) => Job::new("/bin/sh", folder.path())
            .args([Path::new("-c"), Path::new(r#"exec "$0""#), script])
            .limit(limit)
            .run(runner.cancel()),
        Err(error) => Ok(Finished::not_started(format!("cannot write the sources: {error}"))),
    }
}
