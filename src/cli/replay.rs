//! `offsmith replay`.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Error, Global, Result, Status,
    cases::CaseRange,
    corpus,
    lineup::{Flagged, flag_sets},
    own_program::{FlagOptions, ProgramOptions, note_cleared_variables},
};
use crate::{
    base::{InputError, process::side_by_side},
    casebook::Casebook,
    finding::{Entry, is_same_program},
    replay::{self, Replay, ReplayEnd, ReplayTally, Replayed},
    report::{self, Junit},
    run::{Outcome, Runner, Sample},
    source::{self, Input, Purpose},
    toolchain::Toolchain,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith replay                                 the whole corpus, on every toolchain
  offsmith replay -t gcc-16-cpu --baseline gcc-12-cpu --record
  offsmith replay -t gcc-16-cpu --baseline gcc-14-cpu --baseline gcc-15-cpu --changes
  offsmith replay core:omp-f:1052
  offsmith replay ID --flags -O0 --flags -flto    two more columns for each toolchain
  offsmith replay ID -t trunk --bisect            for `git bisect run`
  offsmith replay bug.f90 --expect 'sum 42'
  offsmith replay mod.F90 main.F90 --together --baseline gcc-12-host")]
pub(super) struct ReplayArgs {
    /// A corpus entry's id, a folder of or with findings, `built-in`, a case, or a source file [default: the whole corpus]
    #[arg(value_name = "ENTRY|CASE|FILE")]
    programs: Vec<String>,
    /// Compare the other toolchains with this one, as it behaves now; repeat it for a history of releases
    #[arg(long = "baseline", value_name = "TOOLCHAIN")]
    baselines: Vec<String>,
    /// Show only the programs whose result has changed
    #[arg(long)]
    changes: bool,
    /// Add the results to each entry
    #[arg(long)]
    record: bool,
    /// Print a JSON line for each program and toolchain
    #[arg(long)]
    json: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// For one program and toolchain, exit with 1 for this failure, 0 for a correct run and 125 for all else
    #[arg(long, conflicts_with_all = ["record", "changes", "junit"])]
    bisect: bool,
    /// Leave one program's build in this folder, with scripts that build and run it
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    place: corpus::CorpusOption,
    /// The FILEs are one program, in compile order
    #[arg(long, help_heading = "For files")]
    together: bool,
    #[command(flatten, next_help_heading = "For files")]
    program: ProgramOptions,
    #[command(
        flatten,
        next_help_heading = "For files. For entries and cases each --flags is one more column, unless an entry has flags to replace"
    )]
    flags: FlagOptions,
}

/// A program, and its folder if it is an entry.
type Rerun = (Replay, Option<PathBuf>);

/// What an argument names.
enum Named {
    Program(Box<Rerun>),
    /// Each is generated when its turn comes.
    Cases(CaseRange),
    /// An entry whose flags the user must give, and why.
    Refused(String),
}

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
    shown.iter().try_for_each(|line| Ok(writeln!(io::stdout(), "{}", serde_json::to_string(line)?)?))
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

impl ReplayArgs {
    /// What the arguments name, and the sets of flags that are further columns.
    fn named(&self, casebook: &Casebook<'_>) -> Result<(Vec<Named>, Vec<Vec<String>>)> {
        let corpus = self.place.corpus();
        if self.together {
            let paths = Vec::from_iter(self.programs.iter().map(PathBuf::from));
            if self.record || paths.is_empty() {
                return Err(Error::new(
                    "--together is for the files of one program, and --record for entries",
                ));
            }
            return Ok((vec![self.program(&paths)?], Vec::new()));
        }
        let (mut named, mut has_files, mut has_entries) = (Vec::new(), false, false);
        let given = if self.flags.flags.len() == 1 { self.flags.given()? } else { None };
        let (by_family, mut takes_flags) = (self.flags.by_family()?, false);
        let mut stored = |entry: Entry| {
            if self.record && entry.is_built_in() {
                return Err(corpus::cannot_change(&entry));
            }
            has_entries = true;
            let vetted = |given, by_family| {
                Ok((entry.finding.vetted_flags(given)?, entry.finding.vetted_flags_for(by_family)?))
            };
            let none = Default::default();
            takes_flags |= vetted(None, &none).is_err();
            Ok(vetted(given.as_deref(), &by_family).map_or_else(Named::Refused, |(flags, flags_for)| {
                let mut replay = Replay::of(entry.finding);
                // Controls say nothing about which commit is the first bad one.
                replay
                    .finding
                    .iter_mut()
                    .filter(|_| self.bisect)
                    .for_each(|finding| finding.controls.clear());
                replay.sample.flags = flags;
                if let Some(usage) = &mut replay.sample.usage {
                    usage.flags_for = flags_for;
                }
                Named::Program(Box::new((replay, Some(entry.folder))))
            }))
        };
        if self.programs.is_empty() {
            named = corpus.entries()?.into_iter().map(&mut stored).collect::<Result<_>>()?;
        }
        for name in &self.programs {
            let path = Path::new(name);
            if (path.exists() && !path.is_dir())
                || (!path.exists() && path.extension().is_some() && !name.contains(':'))
            {
                named.push(self.program(&[path.to_owned()])?);
                has_files = true;
            } else if !path.exists() && name.contains(':') {
                let cases = CaseRange::parse(name).map_err(Error::new)?;
                // An unknown stratum is refused before anything runs.
                casebook.program(&cases.first)?;
                named.push(Named::Cases(cases));
            } else {
                for entry in corpus::entries(&corpus, name)? {
                    named.push(stored(entry)?);
                }
            }
        }
        let count = named.iter().map(|named| if let Named::Cases(cases) = named { cases.count() } else { 1 });
        let refusal = match count.fold(0, u64::saturating_add) {
            0 => format!(
                "{} has no entries; name a finding's folder, a case or a file",
                corpus.folder().display()
            ),
            count if count > Junit::MOST_PROGRAMS && self.junit.is_some() => {
                format!("--junit takes at most {} programs, and these are {count}", Junit::MOST_PROGRAMS)
            }
            2.. if self.bisect || self.keep.is_some() => "--bisect and --keep take one program".to_owned(),
            _ if !has_files
                && (self.program != ProgramOptions::default() || (!by_family.is_empty() && !takes_flags)) =>
            {
                "--expect, --flags-for and their like are for files; entries and cases have their own"
                    .to_owned()
            }
            _ if self.record && !has_entries => {
                "--record is for entries; `offsmith reduce` makes one from a case or file".to_owned()
            }
            _ if has_files || takes_flags => return Ok((named, Vec::new())),
            _ => {
                let is_written = |named: &Named| matches!(named, Named::Program(rerun) if rerun.0.finding.as_ref().is_some_and(|finding| !finding.legality.oracle));
                let sets = flag_sets(&self.flags.flags, !named.iter().all(is_written))?;
                return Ok((named, sets));
            }
        };
        Err(Error::new(refusal))
    }

    /// The program in these files.
    fn program(&self, paths: &[PathBuf]) -> Result<Named> {
        let mut input = source::read(paths, &self.flags.for_all()?, Purpose::Replay)?;
        self.program.choose_dialect(&mut input)?;
        let Input { dialect, files, headers, flags, has_main, .. } = input;
        let usual = Sample::new(dialect, files, None);
        let sample = Sample { includes: headers, keeps_names: true, flags, compile_only: !has_main, ..usual };
        let sample = self.program.complete(sample, paths, &self.flags)?;
        let name = Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(" ");
        Ok(Named::Program(Box::new((Replay { name, sample, finding: None }, None))))
    }
}
