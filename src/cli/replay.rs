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
    finding::Entry,
    generate::generate,
    ir::Dialect,
    replay::{Replay, read_sample},
    report,
    run::{Outcome, Sample},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  offsmith replay                                 the whole corpus, on every toolchain
  offsmith replay -t gcc-16-cpu --baseline gcc-12-cpu --record
  offsmith replay core:omp-f:1052
  offsmith replay bug.f90 --expect 'sum 42'")]
pub(super) struct ReplayArgs {
    /// A corpus entry's id, a folder of or with findings, a case, or a Fortran or C file [default: the whole corpus]
    #[arg(value_name = "ENTRY|CASE|FILE")]
    programs: Vec<String>,
    /// What each FILE must print [default: anything, with exit status 0]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect: Option<String>,
    /// Further compiler flags for each FILE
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
    place: corpus::Place,
}

/// A program, and its folder if it is an entry.
type Item = (Replay, Option<PathBuf>);

pub(super) fn run(args: ReplayArgs, global: &Global) -> Result<Status> {
    let items = args.items(global)?;
    let runner = global.runner()?;
    let mut toolchains = global.toolchains(&runner)?;
    let mut baseline = None;
    if let Some(name) = &args.baseline {
        let definition = global.registry(&runner)?.find(name).map_err(Error::new)?;
        let name = definition.name().to_owned();
        if toolchains.iter().all(|toolchain| toolchain.name != name) {
            let examined = crate::probe::examine(&runner, &definition)?.toolchain;
            toolchains.insert(
                0,
                examined.map_err(|reason| Error::new(format!("{name} cannot be used: {reason}")))?,
            );
        }
        baseline = Some(name);
    }

    let mut all = Vec::new();
    for items in items.chunks(runner.jobs() * 4) {
        let results =
            side_by_side(items, |(replay, _)| replay.run(&runner, &toolchains, baseline.as_deref()));
        for ((replay, folder), lines) in items.iter().zip(results) {
            let mut lines = lines?;
            if let Some(folder) = folder.as_ref().filter(|_| args.record) {
                Entry::update(folder, |finding| {
                    if let Some(recorded) = Replay::of(finding.clone()).recorded(&toolchains, &lines) {
                        *finding = recorded;
                    }
                })?;
            }
            if global.toolchains.is_empty() {
                lines.extend(replay.unavailable(&toolchains));
            }
            if args.json {
                for line in &lines {
                    writeln!(io::stdout(), "{}", serde_json::to_string(line)?)?;
                }
            } else {
                write!(io::stdout(), "{}", report::replay_text(&lines))?;
            }
            all.extend(lines);
        }
    }
    if let Some(file) = &args.junit {
        fs::write(file, report::junit(&all)?).map_err(|error| InputError::new(file, error))?;
    }
    if all.iter().all(|line| matches!(line.cell.outcome, Outcome::NotApplicable | Outcome::Environment)) {
        return Err(Error::new("nothing could run on these toolchains"));
    }
    Ok(if all.iter().any(|line| line.is_alarming()) { Status::Found } else { Status::Done })
}

impl ReplayArgs {
    fn items(&self, global: &Global) -> Result<Vec<Item>> {
        let corpus = self.place.corpus();
        let stored = |entries: Vec<Entry>| {
            entries.into_iter().map(|entry| (Replay::of(entry.finding), Some(entry.folder)))
        };
        let loose = |name: String, sample| (Replay { name, sample, finding: None }, None);
        let (mut items, mut files) = (Vec::new(), 0);
        if self.programs.is_empty() {
            items.extend(stored(corpus.entries()?));
        }
        for name in &self.programs {
            let path = Path::new(name);
            if path.is_file() || (!path.exists() && path.extension().is_some() && !name.contains(':')) {
                items.push(loose(name.clone(), self.file(path)?));
                files += 1;
            } else if !path.exists() && name.contains(':') {
                let catalog = global.catalog()?;
                for case in CaseRange::parse(name).map_err(Error::new)?.iter() {
                    items.push(loose(
                        case.to_string(),
                        Sample::generated(&catalog, &generate(&catalog, &case)?),
                    ));
                }
            } else {
                items.extend(stored(corpus::entries(&corpus, name)?));
            }
        }
        if items.is_empty() {
            let folder = corpus.folder().display();
            return Err(Error::new(format!(
                "{folder} has no entries; name a finding's folder, a case or a file"
            )));
        }
        if files == 0 && (self.expect.is_some() || self.flags.is_some() || self.dialect.is_some()) {
            return Err(Error::new(
                "--expect, --flags and --dialect are for files; entries and cases have their own",
            ));
        }
        if self.record && items.iter().all(|(_, folder)| folder.is_none()) {
            return Err(Error::new(
                "--record is for entries; `offsmith reduce` makes one from a case or file",
            ));
        }
        Ok(items)
    }

    fn file(&self, path: &Path) -> Result<Sample> {
        let mut sample = read_sample(path, self.dialect)?;
        sample.flags.extend(super::split_flags(self.flags.as_deref())?);
        Ok(Sample { expected: self.expect.clone(), ..sample })
    }
}
