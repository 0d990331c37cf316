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
    own_program::{FlagOptions, ProgramOptions, note_cleared_variables},
};
use crate::{
    base::{InputError, process::side_by_side},
    finding::{Entry, is_same_program},
    generate::generate,
    grammar::Catalog,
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
    #[command(flatten)]
    place: corpus::CorpusOption,
    /// The FILEs are one program, in compile order
    #[arg(long, help_heading = "For files")]
    together: bool,
    #[command(flatten, next_help_heading = "For files")]
    program: ProgramOptions,
    #[command(
        flatten,
        next_help_heading = "For files, and in place of an entry's flags that are not known to be harmless"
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
        let end = conclusion
            .as_ref()
            .map_or_else(|error| ReplayEnd::Incomplete(error.message.clone()), Clone::clone);
        fs::write(file, junit.finish(&end)?).map_err(|error| InputError::new(file, error))?;
    }
    match conclusion? {
        ReplayEnd::AsKnown => Ok(Status::Done),
        ReplayEnd::Unexpected => Ok(Status::Found),
        ReplayEnd::Incomplete(reason) => Err(Error::new(reason)),
    }
}

fn replay_all(args: &ReplayArgs, global: &Global, junit: &mut Option<Junit>) -> Result<ReplayEnd> {
    let catalog = global.catalog()?;
    let named = args.named(&catalog)?;
    let runner = global.runner()?;
    let (toolchains, baselines) = with_baselines(args, global, &runner)?;
    let variants = variants(&named, &toolchains, global, &runner)?;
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
                let sample = Sample::generated(&catalog, &generate(&catalog, &case)?);
                Ok((Replay { name: case.to_string(), sample, finding: None }, None))
            })),
        }
    });
    let wants_all = global.toolchains.is_empty();
    let run = |(replay, _): &Rerun| -> std::result::Result<Vec<Replayed>, _> {
        let needed = needed_variants(replay, &toolchains);
        let variants = variants.iter().filter(|variant| needed.contains(&variant.name.as_str()));
        let here: Vec<_> = toolchains.iter().chain(variants).cloned().collect();
        let missing = if wants_all { replay.unavailable(&here) } else { Vec::new() };
        replay.run(&runner, &here, &baselines, &hosts).map(|lines| [lines, missing].concat())
    };
    let mut tally = ReplayTally::new(baselines.clone());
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
            let is_partial =
                |line: &Replayed| matches!(line.cell.outcome, Outcome::LinkError | Outcome::Rejected);
            if may_belong_together && rerun.0.finding.is_none() && lines.iter().any(is_partial) {
                eprintln!("note: each file is a program of its own; --together builds them as one");
                may_belong_together = false;
            }
            tally.add(&lines);
            junit.iter_mut().for_each(|junit| lines.iter().for_each(|line| junit.add(line)));
            if args.record {
                record(rerun, &lines, &runner, &[&toolchains[..], &variants].concat())?;
            }
        }
    }
}

/// The toolchains with the baselines among them, and the names of those.
fn with_baselines(
    args: &ReplayArgs,
    global: &Global,
    runner: &Runner,
) -> Result<(Vec<Toolchain>, Vec<String>)> {
    let (chosen, mut toolchains, mut names) = (global.toolchains(runner)?, Vec::new(), Vec::new());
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
        !is_covered && toolchains.iter().any(|base| name.starts_with(&format!("{}-", base.name)))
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
    let needed = named.iter().flat_map(|named| match named {
        Named::Program(rerun) => needed_variants(&rerun.0, toolchains),
        Named::Cases(_) | Named::Refused(_) => Vec::new(),
    });
    let mut names: Vec<_> = needed.collect();
    names.sort_unstable();
    names.dedup();
    if names.is_empty() { Ok(Vec::new()) } else { global.toolchains_with(runner, &names) }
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
    fn named(&self, catalog: &Catalog) -> Result<Vec<Named>> {
        let corpus = self.place.corpus();
        if self.together {
            let paths = Vec::from_iter(self.programs.iter().map(PathBuf::from));
            if self.record || paths.is_empty() {
                return Err(Error::new(
                    "--together is for the files of one program, and --record for entries",
                ));
            }
            return Ok(vec![self.program(&paths)?]);
        }
        let (mut named, mut has_files, mut has_entries) = (Vec::new(), false, false);
        let (given, by_family, mut takes_flags) = (self.flags.given()?, self.flags.by_family()?, false);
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
                generate(catalog, &cases.first)?;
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
            _ if !has_files
                && (self.program != ProgramOptions::default()
                    || (self.flags != FlagOptions::default() && !takes_flags)) =>
            {
                "--expect, --flags and their like are for files; entries and cases have their own".to_owned()
            }
            _ if self.record && !has_entries => {
                "--record is for entries; `offsmith reduce` makes one from a case or file".to_owned()
            }
            _ => return Ok(named),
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
