//! `offsmith replay`.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use super::{
    Error, Global, Result, Status,
    lineup::Flagged,
    own_program::note_cleared_variables,
    print_json_lines,
    replay_args::{Named, ReplayArgs, Rerun},
};
use crate::{
    base::{InputError, process::side_by_side},
    casebook::Casebook,
    finding::{Entry, is_same_program},
    replay::{self, Replay, ReplayEnd, ReplayTally, Replayed},
    report::{self, Junit},
    run::{Outcome, Runner, Sample},
    toolchain::Toolchain,
};

pub(super) fn run(args: ReplayArgs, global: &Global) -> Result<Status> {
    let mut junit = args.junit.is_some().then(Junit::default);
    let conclusion = replay_all(&args, global, &mut junit);
    if let Some((junit, file)) = junit.zip(args.junit.as_ref()) {
        // An earlier run's file must not stand in for one that was stopped.
        let incomplete = match &conclusion {
            Err(Error { message, .. }) | Ok(ReplayEnd::Incomplete(message)) => Some(&**message),
            Ok(_) => None,
        };
        fs::write(file, junit.finish("replay", incomplete)?).map_err(|error| InputError::new(file, error))?;
    }
    match conclusion? {
        ReplayEnd::AsKnown => Ok(Status::Done),
        ReplayEnd::Unexpected => Ok(Status::Found),
        ReplayEnd::Incomplete(reason) => Err(Error::new(reason)),
    }
}

fn replay_all(args: &ReplayArgs, global: &Global, junit: &mut Option<Junit>) -> Result<ReplayEnd> {
    let catalog = global.catalog()?;
    let casebook = Casebook::new(&catalog);
    let (named, flag_sets) = args.named(&casebook)?;
    let runner = global.runner()?;
    let (toolchains, baselines) = columns(args, &flag_sets, global, &runner)?;
    let variants = if args.bisect { Vec::new() } else { variants(&named, &toolchains, global, &runner)? };
    let files = named
        .iter()
        .filter(|named| matches!(named, Named::Program(rerun) if rerun.0.finding.is_none()))
        .count();
    // GCC tells which lines of a file's output are timings, or sensitive to rounding.
    let needs_host = files > 0
        && (args.program.expect.is_some() || toolchains.len() > 1)
        && toolchains.iter().all(|toolchain| toolchain.family != "gcc" || toolchain.target.is_gpu());
    let hosts =
        if needs_host { global.with_others(&runner, toolchains.clone())? } else { toolchains.clone() };
    args.flags.check_families(&hosts)?;
    if files > 0 {
        note_cleared_variables(&toolchains);
    }
    let mut may_belong_together = files > 1;

    let mut reruns = named.iter().flat_map(|named| -> Box<dyn Iterator<Item = Result<Rerun>>> {
        match named {
            Named::Program(rerun) => Box::new([Ok((**rerun).clone())].into_iter()),
            Named::Refused(_) => Box::new(std::iter::empty()),
            Named::Cases(cases) => Box::new(cases.iter().map(|case| {
                runner.cancel().check()?;
                let sample = Sample::generated(&catalog, &casebook.program(&case)?);
                Ok((Replay { name: case.to_string(), sample, finding: None }, None))
            })),
        }
    });
    let wants_all = global.toolchains.is_empty() && !args.bisect;
    let run = |(replay, _): &Rerun| -> std::result::Result<Vec<Replayed>, _> {
        let needed = needed_variants(replay, &toolchains);
        let variants = variants.iter().filter(|variant| needed.contains(&variant.name.as_str()));
        let here: Vec<_> = toolchains.iter().chain(variants).cloned().collect();
        let missing = if wants_all { replay.unavailable(&here) } else { Vec::new() };
        replay.run(&runner, &here, &baselines, &hosts).map(|lines| [lines, missing].concat())
    };
    let mut tally = ReplayTally::new(baselines.clone());
    let all = [&toolchains[..], &variants].concat();
    loop {
        let round = reruns.by_ref().take(runner.jobs() * 4).collect::<Result<Vec<_>>>()?;
        if round.is_empty() {
            let totals = report::totals_text(&tally.totals);
            // Every line of the standard output is JSON then.
            if args.json {
                eprint!("{totals}")
            } else {
                write!(io::stdout(), "{totals}")?
            }
            let refused = named
                .iter()
                .filter_map(|named| if let Named::Refused(why) = named { Some(&**why) } else { None });
            let refused = Vec::from_iter(refused).join("\n");
            return Ok(if refused.is_empty() { tally.conclusion() } else { ReplayEnd::Incomplete(refused) });
        }
        for (rerun, lines) in round.iter().zip(side_by_side(&round, run)) {
            let lines = lines?;
            print(&lines, args, &baselines)?;
            if let Some(folder) = &args.keep {
                keep(&rerun.0, &lines, &runner, &all, folder)?;
            }
            if let Some(line) = lines.last().filter(|_| args.bisect) {
                return Ok(rerun.0.bisect(line));
            }
            let is_partial =
                |line: &Replayed| matches!(line.cell.outcome, Outcome::LinkError | Outcome::Rejected);
            if may_belong_together && rerun.0.finding.is_none() && lines.iter().any(is_partial) {
                eprintln!("note: each file is a program of its own; --together builds them as one");
                may_belong_together = false;
            }
            tally.add(&lines);
            junit.iter_mut().for_each(|junit| lines.iter().for_each(|line| junit.add(line)));
            if args.record {
                record(rerun, &lines, &runner, &all)?;
            }
        }
    }
}

/// The toolchains, plain and with each of `flag_sets`, after the baselines; and the names of those.
fn columns(
    args: &ReplayArgs,
    flag_sets: &[Vec<String>],
    global: &Global,
    runner: &Runner,
) -> Result<(Vec<Toolchain>, Vec<String>)> {
    let (mut chosen, mut toolchains, mut names) = (global.toolchains(runner)?, Vec::new(), Vec::new());
    let flagged = Flagged::examine(runner, &chosen, flag_sets)?.columns;
    // A bisection has one answer, and is about the flags if there are any.
    chosen.retain(|_| !args.bisect || flag_sets.is_empty());
    chosen.extend(flagged);
    if args.bisect && chosen.len() != 1 {
        return Err(Error::new("--bisect needs one --toolchain, and at most one --flags, that work"));
    }
    for name in &args.baselines {
        let definition = global.registry(runner)?.find(name).map_err(Error::new)?;
        let name = definition.name().to_owned();
        if !names.contains(&name) && chosen.iter().all(|toolchain| toolchain.name != name) {
            let examined = crate::run::examine(runner, &definition)?.toolchain;
            toolchains
                .push(examined.map_err(|reason| Error::new(format!("{name} cannot be used: {reason}")))?);
        }
        names.push(name);
    }
    toolchains.extend(chosen);
    Ok((toolchains, names))
}

/// The variants of `toolchains`, such as `-O0`, that have a failure which none of them has itself.
fn needed_variants<'r>(replay: &'r Replay, toolchains: &[Toolchain]) -> Vec<&'r str> {
    let mut names = replay.affected();
    let is_covered = toolchains.iter().any(|toolchain| names.contains(&toolchain.name.as_str()));
    names.retain(|name| {
        !is_covered
            && toolchains
                .iter()
                .any(|base| name.strip_prefix(&base.name).is_some_and(|rest| rest.starts_with(['-', '+'])))
    });
    names
}

/// Those of all entries, unless `--toolchain` chooses.
fn variants(
    named: &[Named],
    toolchains: &[Toolchain],
    global: &Global,
    runner: &Runner,
) -> Result<Vec<Toolchain>> {
    let mut records = Vec::new();
    for named in named {
        let Named::Program(rerun) = named else { continue };
        let rows = needed_variants(&rerun.0, toolchains)
            .into_iter()
            .filter_map(|name| rerun.0.finding.as_ref()?.row(name));
        records.extend(rows.map(|row| &row.toolchain));
    }
    if records.is_empty() { Ok(Vec::new()) } else { global.toolchains_with(runner, &records) }
}

/// Leaves the build of each of `lines` in `folder`, or with several in folders under it.
fn keep(
    replay: &Replay,
    lines: &[Replayed],
    runner: &Runner,
    toolchains: &[Toolchain],
    folder: &Path,
) -> Result<()> {
    let built = lines.iter().filter(|line| line.cell.outcome != Outcome::NotApplicable);
    let built = Vec::from_iter(
        built.filter_map(|line| toolchains.iter().find(|own| own.name == line.cell.toolchain)),
    );
    for toolchain in &built {
        let own = if built.len() == 1 { folder.to_owned() } else { folder.join(&toolchain.name) };
        runner.keep(toolchain, &replay.sample, &own)?;
        eprintln!("The build on {} is in {}, with build.sh and launch.sh.", toolchain.name, own.display());
    }
    Ok(())
}

fn print(lines: &[Replayed], args: &ReplayArgs, baselines: &[String]) -> Result<()> {
    // A change is read beside what the baselines did.
    let has_context = !args.json && lines.iter().any(Replayed::has_changed);
    let is_shown = |line: &&Replayed| {
        !args.changes || line.has_changed() || (has_context && baselines.contains(&line.cell.toolchain))
    };
    let shown = Vec::from_iter(lines.iter().filter(is_shown));
    if !args.json {
        return Ok(write!(io::stdout(), "{}", report::replay_text(&shown))?);
    }
    print_json_lines(shown)
}

fn record(
    (replay, folder): &Rerun,
    lines: &[Replayed],
    runner: &Runner,
    toolchains: &[Toolchain],
) -> Result<()> {
    let Some((folder, replayed)) = folder.as_ref().zip(replay.finding.as_ref()) else { return Ok(()) };
    let optimisation = replay.missing_optimisation(runner, toolchains, lines)?;
    let now = Entry::update(folder, |finding| {
        if is_same_program(finding, replayed) {
            replay::record(finding, lines);
            finding.optimisation = finding.optimisation.take().or(optimisation);
        }
    })?;
    if !is_same_program(&now.finding, replayed) {
        return Err(
            InputError::new(folder, "its reproducer changed during the replay; replay it again").into()
        );
    }
    Ok(())
}
