//! From a definition to a toolchain that has been measured, and cut down to what works.

use std::{collections::BTreeMap, sync::Arc};

use super::{Reading, Runner, canary, executable::Executable};
use crate::{
    base::process::{Cancelled, side_by_side},
    ir::Dialect,
    toolchain::{Definition, EXECUTABLE, Memory, Toolchain, Unusable},
};

/// What is known about a definition after trying it.
#[derive(Clone, Debug)]
pub struct Examination {
    /// What was tried.
    pub definition: Definition,
    /// The toolchain, cut down to what works, or why nothing does.
    pub toolchain: Result<Toolchain, String>,
    /// Each dialect's canary.
    pub readings: BTreeMap<Dialect, Reading>,
}

/// [`examine`] for several definitions at once.
pub(crate) fn examine_all(
    runner: &Runner,
    definitions: &[Definition],
) -> Result<Vec<Examination>, Cancelled> {
    side_by_side(definitions, |definition| examine(runner, definition)).into_iter().collect()
}

/// Prepares a toolchain and runs its canaries. Their programs are cached and their results never, since
/// the next job may be given no GPU.
pub fn examine(runner: &Runner, definition: &Definition) -> Result<Examination, Cancelled> {
    let (toolchain, readings) = match measure(runner, definition) {
        Err(Unusable::Cancelled(cancelled)) => return Err(cancelled),
        Err(Unusable::Because(reason)) => (Err(reason), BTreeMap::new()),
        Ok((toolchain, readings)) => (apply(toolchain, &readings), readings),
    };
    Ok(Examination { definition: definition.clone(), toolchain, readings })
}

fn measure(
    runner: &Runner,
    definition: &Definition,
) -> Result<(Toolchain, BTreeMap<Dialect, Reading>), Unusable> {
    let folder =
        runner.folder().map_err(|error| Unusable::Because(format!("cannot make a build folder: {error}")))?;
    let permit = runner.station.compiler_permit()?;
    let mut toolchain = definition.prepare(folder.path(), runner.cache(), runner.cancel())?;
    drop(permit);
    let tried = loop {
        let tried = side_by_side(toolchain.dialects(), |dialect| try_canary(runner, &toolchain, dialect));
        let tried = tried.into_iter().collect::<Result<Vec<_>, _>>()?;
        if !tried
            .iter()
            .filter_map(|(_, reading)| reading.trouble())
            .any(|(reason, _)| toolchain.do_without(reason))
        {
            break tried;
        }
    };
    let files =
        Vec::from_iter(tried.iter().filter_map(|(program, _)| Some((program.dialect, program.file()?))));
    let _permit = runner.station.compiler_permit()?;
    toolchain.identify_libraries(&files, runner.cache(), runner.cancel())?;
    let mut readings = BTreeMap::new();
    for (program, reading) in tried {
        readings.insert(program.dialect, reading);
        runner.sentinels.keep(&toolchain, Arc::new(program));
    }
    Ok((toolchain, readings))
}

fn try_canary(
    runner: &Runner,
    toolchain: &Toolchain,
    dialect: Dialect,
) -> Result<(Executable, Reading), Cancelled> {
    let (request, cache) = (canary::request(dialect, dialect.language().into()), runner.cache());
    // A program finds the CPU device by the cache's path.
    let key = toolchain
        .cache_key("canary", &[&request.sources[0].text.to_string(), &cache.folder().to_string_lossy()]);
    let read =
        |program| Ok::<_, Cancelled>((canary::read(&runner.station, toolchain, &program, None)?, program));
    let cached = runner
        .folder()
        .ok()
        .filter(|folder| cache.get_program(&key, &folder.path().join(EXECUTABLE)).is_some());
    if let Some(folder) = cached
        && let (reading @ Reading::Runs { .. }, program) = read(Executable::found(&request, folder))?
    {
        return Ok((program, reading));
    }
    let (reading, program) = read(Executable::build(&runner.station, toolchain, &request)?)?;
    if let (Reading::Runs { .. }, Some(file)) = (&reading, program.file()) {
        cache.put_program(&key, &file);
    }
    Ok((program, reading))
}

/// Keeps the dialects that run. If none does, a toolchain for a GPU keeps those that build.
fn apply(mut toolchain: Toolchain, readings: &BTreeMap<Dialect, Reading>) -> Result<Toolchain, String> {
    let compile_only =
        toolchain.target.is_gpu() && !readings.values().any(|r| matches!(r, Reading::Runs { .. }));
    if compile_only {
        toolchain.set_compile_only();
    }
    for (&dialect, reading) in readings {
        match reading {
            Reading::Runs { separate_memory: false, .. } if toolchain.memory == Memory::Separate => {
                toolchain.memory = Memory::Unified;
            }
            Reading::Runs { .. } => {}
            Reading::Builds { .. } if compile_only => {}
            Reading::Builds { .. } | Reading::Fails { .. } => toolchain.drop_dialect(dialect),
        }
    }
    match readings.iter().next() {
        Some((dialect, reading)) if toolchain.dialects().is_empty() => {
            Err(format!("its {dialect} canary {reading}"))
        }
        _ => Ok(toolchain),
    }
}
