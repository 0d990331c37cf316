//! `offsmith replay`.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Error, Global, Result, Status,
    cases::{CaseRange, parse_dialect},
    corpus,
};
use crate::{
    base::{InputError, process::side_by_side},
    finding::{Entry, is_same_program},
    generate::generate,
    grammar::Catalog,
    ir::Dialect,
    replay::{self, Replay, ReplayEnd, ReplayTally, Replayed, read_sample},
    report::{self, Junit},
    run::{Runner, Sample},
    source,
    toolchain::Toolchain,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith replay                                 the whole corpus, on every toolchain
  offsmith replay -t gcc-16-cpu --baseline gcc-12-cpu --record
  offsmith replay core:omp-f:1052
  offsmith replay bug.f90 --expect 'sum 42'")]
pub(super) struct ReplayArgs {
    /// A corpus entry's id, a folder of or with findings, `built-in`, a case, or a Fortran or C file [default: the whole corpus]
    #[arg(value_name = "ENTRY|CASE|FILE")]
    programs: Vec<String>,
    /// What each FILE must print [default: anything, with exit status 0]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect: Option<String>,
    /// Further compiler flags for each FILE, and in place of an entry's that are not known to be harmless
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    flags: Option<String>,
    /// The dialect of each FILE [default: as its name and directives say]
    #[arg(long, value_parser = parse_dialect)]
    dialect: Option<Dialect>,
    /// Compare the other toolchains with this one, as it behaves now
    #[arg(long, value_name = "TOOLCHAIN")]
    baseline: Option<String>,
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
    let (toolchains, baseline) = with_baseline(args, global, &runner)?;
    let variants = variants(&named, &toolchains, global, &runner)?;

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
        replay.run(&runner, &here, baseline.as_deref()).map(|lines| [lines, missing].concat())
    };
    let mut tally = ReplayTally::new(baseline.clone());
    loop {
        let round = reruns.by_ref().take(runner.jobs() * 4).collect::<Result<Vec<_>>>()?;
        if round.is_empty() {
            let refused = named
                .iter()
                .filter_map(|named| if let Named::Refused(why) = named { Some(&**why) } else { None });
            let refused = Vec::from_iter(refused).join("\n");
            return Ok(if refused.is_empty() { tally.conclusion() } else { ReplayEnd::Incomplete(refused) });
        }
        for (rerun, lines) in round.iter().zip(side_by_side(&round, run)) {
            let lines = lines?;
            print(&lines, args.json)?;
            tally.add(&lines);
            junit.iter_mut().for_each(|junit| lines.iter().for_each(|line| junit.add(line)));
            if args.record {
                record(rerun, &lines)?;
            }
        }
    }
}

/// The toolchains with the baseline among them, and its name.
fn with_baseline(
    args: &ReplayArgs,
    global: &Global,
    runner: &Runner,
) -> Result<(Vec<Toolchain>, Option<String>)> {
    let mut toolchains = global.toolchains(runner)?;
    let Some(name) = &args.baseline else { return Ok((toolchains, None)) };
    let definition = global.registry(runner)?.find(name).map_err(Error::new)?;
    let name = definition.name().to_owned();
    if toolchains.iter().all(|toolchain| toolchain.name != name) {
        let examined = crate::run::examine(runner, &definition)?.toolchain;
        toolchains
            .insert(0, examined.map_err(|reason| Error::new(format!("{name} cannot be used: {reason}")))?);
    }
    Ok((toolchains, Some(name)))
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

fn print(lines: &[Replayed], as_json: bool) -> Result<()> {
    if !as_json {
        return Ok(write!(io::stdout(), "{}", report::replay_text(lines))?);
    }
    lines.iter().try_for_each(|line| Ok(writeln!(io::stdout(), "{}", serde_json::to_string(line)?)?))
}

fn record((replay, folder): &Rerun, lines: &[Replayed]) -> Result<()> {
    let Some((folder, replayed)) = folder.as_ref().zip(replay.finding.as_ref()) else { return Ok(()) };
    let now = Entry::update(folder, |finding| {
        if is_same_program(finding, replayed) {
            replay::record(finding, lines);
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
        let (mut named, mut has_files, mut has_entries) = (Vec::new(), false, false);
        let given = self.flags.as_deref().map(|flags| super::split_flags(Some(flags))).transpose()?;
        let (given, mut takes_flags) = (given.map(|flags| source::with_absolute_folders(&flags)), false);
        let mut stored = |entry: Entry| {
            if self.record && entry.is_built_in() {
                return Err(corpus::cannot_change(&entry));
            }
            has_entries = true;
            takes_flags |= entry.finding.vetted_flags(None).is_err();
            Ok(entry.finding.vetted_flags(given.as_deref()).map_or_else(Named::Refused, |flags| {
                let mut replay = Replay::of(entry.finding);
                replay.sample.flags = flags;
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
                let replay = Replay { name: name.clone(), sample: self.file(path)?, finding: None };
                named.push(Named::Program(Box::new((replay, None))));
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
                && (self.expect.is_some() || (given.is_some() && !takes_flags) || self.dialect.is_some()) =>
            {
                "--expect, --flags and --dialect are for files; entries and cases have their own".to_owned()
            }
            _ if self.record && !has_entries => {
                "--record is for entries; `offsmith reduce` makes one from a case or file".to_owned()
            }
            _ => return Ok(named),
        };
        Err(Error::new(refusal))
    }

    fn file(&self, path: &Path) -> Result<Sample> {
        let sample = read_sample(path, &super::split_flags(self.flags.as_deref())?, self.dialect)?;
        Ok(Sample { expected: self.expect.clone(), ..sample })
    }
}
