//! The columns that `--flags` and `--baseline` add to the toolchains, and what their canaries show.

use std::path::Path;

use super::{Error, Global, Result, reduce_files, split_flags};
use crate::{
    base::{self, process::shell_join},
    campaign::{Contrast, Lineup},
    finding::{Decision, Entry, FINDINGS},
    run::{
        self, Cell, Counterpart, Examination, Launch, Outcome, Reading, Request, Runner, Shift, Signature,
    },
    toolchain::{Toolchain, keep_meaning},
};

/// The words of each use of `--flags`, each set once. `for_generated` refuses those that change a program's meaning.
pub(super) fn flag_sets(texts: &[String], for_generated: bool) -> Result<Vec<Vec<String>>> {
    let mut sets = Vec::new();
    for text in texts {
        let flags = split_flags(Some(text))?;
        if flags.is_empty() {
            return Err(Error::new("--flags needs at least one flag"));
        } else if for_generated {
            keep_meaning(&flags).map_err(|why| Error::new(format!("--flags: {why}")))?;
        }
        if !sets.contains(&flags) {
            sets.push(flags);
        }
    }
    Ok(sets)
}

/// Toolchains with further flags.
#[derive(Default)]
pub(super) struct Flagged {
    /// Those that work.
    pub(super) columns: Vec<Toolchain>,
    /// A toolchain without the flags, the build of a canary with them, and the compiler's crash. Each crash is here once.
    crashes: Vec<(Toolchain, Request, Signature)>,
}

impl Flagged {
    /// Each of `toolchains` with each of `sets`. A set must work on one of them, or else crash it.
    pub(super) fn examine(runner: &Runner, toolchains: &[Toolchain], sets: &[Vec<String>]) -> Result<Self> {
        let mut flagged = Self::default();
        for flags in sets {
            let definitions = Vec::from_iter(toolchains.iter().map(|own| own.definition().with_flags(flags)));
            let (mut is_of_use, mut refusals) = (false, Vec::new());
            for (plain, examined) in toolchains.iter().zip(run::examine_all(runner, &definitions)?) {
                let (name, works) = (examined.definition.name(), examined.toolchain.as_ref());
                for dialect in
                    plain.dialects().into_iter().filter(|own| !works.is_ok_and(|it| it.supports(*own)))
                {
                    let Some(reading) = examined.readings.get(&dialect) else { continue };
                    if works.is_ok() {
                        eprintln!("warning: {name} leaves out {dialect}: its canary {reading}");
                    }
                    // Here the sentinel is built without the flags.
                    let request = Request {
                        flags: flags.clone(),
                        compile_only: true,
                        ..run::canary_request(dialect, dialect.language().into())
                    };
                    let crash = Signature::of_result(&runner.run(plain, &request, &Launch::default())?);
                    let is_new = flagged
                        .crashes
                        .iter()
                        .all(|(other, _, known)| (&other.family, known) != (&plain.family, &crash));
                    is_of_use |= crash.outcome == Outcome::Ice;
                    flagged.crashes.extend(
                        (crash.outcome == Outcome::Ice && is_new).then(|| (plain.clone(), request, crash)),
                    );
                }
                is_of_use |= works.is_ok();
                refusals.extend(works.err().map(|reason| format!("{name} is left out: {reason}")));
                flagged.columns.extend(examined.toolchain);
            }
            if !is_of_use {
                return Err(Error::new(format!(
                    "no toolchain works with `{}`\n  {}",
                    shell_join(flags),
                    refusals.join("\n  ")
                )));
            }
            refusals.iter().for_each(|refusal| eprintln!("warning: {refusal}"));
        }
        Ok(flagged)
    }

    /// Makes a finding under `out` of each crash that has none there, and gives the ids of the new ones.
    pub(super) fn reduce_crashes(
        &self,
        global: &Global,
        runner: &Runner,
        matrix: &[Toolchain],
        out: &Path,
    ) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for (toolchain, request, crash) in &self.crashes {
            let is_it = |Entry { finding, .. }: &Entry| {
                (finding.family(), &finding.signature()) == (&toolchain.family, crash)
            };
            if Entry::read_whole(&out.join(FINDINGS))?.iter().any(is_it) {
                continue;
            }
            let folder = runner.folder()?;
            let file = folder.path().join(&request.sources[0].name);
            base::write_file(&file, &request.sources[0].text)?;
            match reduce_files::decide_file(&file, request, (toolchain, matrix), out, (global, runner))? {
                Ok(Decision::New(id)) => {
                    eprintln!(
                        "finding {id} from the canary on {} with {}",
                        toolchain.name,
                        shell_join(&request.flags)
                    );
                    found.push(id);
                }
                Ok(decision) => eprintln!("the crash of {} on its canary: {decision}", toolchain.name),
                Err(unfit) => eprintln!(
                    "warning: the crash of {} on its canary gives no finding: {unfit}",
                    toolchain.name
                ),
            }
        }
        Ok(found)
    }
}

/// The toolchains in use, each with its baseline, plain and with each of `sets`. A dialect whose canary works only on the
/// baseline is a regression, which the contrast of that pair starts with.
pub(super) fn with_baselines(
    global: &Global,
    runner: &Runner,
    baselines: &[String],
    sets: &[Vec<String>],
) -> Result<(Lineup, Vec<Contrast>)> {
    let registry = global.registry(runner)?;
    let named = global.named(registry)?;
    let subjects = if named.is_empty() { registry.default_choice().unwrap_or_default() } else { &named };
    if subjects.is_empty() {
        return Err(Error::new("--baseline needs --toolchain, which names the compiler under test"));
    } else if baselines.len() != 1 && baselines.len() != subjects.len() {
        return Err(Error::new("give one --baseline for all toolchains, or one for each in their order"));
    }
    let mut pairs = Vec::new();
    for (subject, name) in subjects.iter().zip(baselines.iter().cycle()) {
        let baseline = registry.find(name).map_err(Error::new)?;
        pairs.push([subject.clone(), baseline.clone()]);
        pairs.extend(sets.iter().map(|flags| [subject.with_flags(flags), baseline.with_flags(flags)]));
    }
    let taken = Vec::from_iter(pairs.iter().map(|[subject, _]| subject.name()));
    let (mut lineup, mut contrasts) = (Lineup::default(), Vec::new());
    for examined in run::examine_all(runner, &pairs.concat())?.chunks(2 * (sets.len() + 1)) {
        for [now, before] in examined.as_chunks().0 {
            // The flag may be one that the patch adds.
            let is_new_flag = before.toolchain.is_err() && now.toolchain.is_ok();
            let before = if is_new_flag { &examined[1] } else { before };
            let usable = |examined: &Examination| {
                examined.toolchain.clone().map_err(|reason| {
                    Error::new(format!("{} cannot be used: {reason}", examined.definition.name()))
                })
            };
            let baseline = usable(before)?;
            let lost = lost_dialects(runner, now, &baseline)?;
            let mut contrast = match usable(now) {
                Ok(toolchain) if baseline.dialects().iter().any(|own| toolchain.supports(*own)) => {
                    lineup.add_pair(toolchain, baseline, &taken);
                    let [now, before] = lineup.pairs().last().expect("a pair has been added");
                    Contrast::new(now.record(), before.record())
                }
                Ok(now) if lost.is_empty() => {
                    return Err(Error::new(format!(
                        "{} and {} have no dialect in common",
                        now.name, baseline.name
                    )));
                }
                Err(error) if lost.is_empty() => return Err(error),
                _ => {
                    let folder = runner.folder()?;
                    let prepared = now.definition.prepare(folder.path(), runner.cache(), runner.cancel())?;
                    Contrast::new(prepared.record(), baseline.record())
                }
            };
            lost.into_iter().for_each(|cell| contrast.add(cell, None));
            contrasts.push(contrast);
        }
    }
    Ok((lineup, contrasts))
}

/// A cell for each canary that works on `baseline` and has failed in the `first` examination, and does so again.
fn lost_dialects(runner: &Runner, first: &Examination, baseline: &Toolchain) -> Result<Vec<Cell>> {
    let definition = &first.definition;
    let lost = |examined: &Examination| {
        let is_lost = |dialect| {
            baseline.supports(dialect) && !examined.toolchain.as_ref().is_ok_and(|own| own.supports(dialect))
        };
        Vec::from_iter(examined.readings.clone().into_iter().filter(|(dialect, _)| is_lost(*dialect)))
    };
    if lost(first).is_empty() {
        return Ok(Vec::new());
    }
    let cell = |(dialect, reading): (_, Reading)| {
        let outcome =
            if matches!(reading, Reading::Fails { .. }) { Outcome::Rejected } else { Outcome::RunError };
        let before = Counterpart {
            outcome: Outcome::Correct,
            message: String::new(),
            shift: Some(Shift::Regression),
            known: None,
        };
        let cell =
            Cell::new(format!("the {dialect} canary"), definition.name(), outcome, format!("it {reading}"));
        Cell { baseline: Some(before), ..cell }
    };
    Ok(lost(&run::examine(runner, definition)?).into_iter().map(cell).collect())
}
