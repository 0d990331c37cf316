//! The arguments of `offsmith replay`, and the programs that they name.

use std::path::{Path, PathBuf};

use super::{
    Error, Result,
    cases::{CaseOrigin, CaseRange},
    corpus,
    lineup::flag_sets,
    own_program::{FlagOptions, ProgramOptions},
};
use crate::{
    casebook::Casebook,
    finding::Entry,
    replay::Replay,
    report::Junit,
    run::Sample,
    source::{self, Input, Purpose},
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
    pub(super) baselines: Vec<String>,
    /// Show only the programs whose result has changed
    #[arg(long)]
    pub(super) changes: bool,
    /// Add the results to each entry
    #[arg(long)]
    pub(super) record: bool,
    /// Print a JSON line for each program and toolchain
    #[arg(long)]
    pub(super) json: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// For one program and toolchain, exit with 1 for this failure, 0 for a correct run and 125 for all else
    #[arg(long, conflicts_with_all = ["record", "changes", "junit"])]
    pub(super) bisect: bool,
    /// Leave one program's build in this folder, with scripts that build and run it
    #[arg(long, value_name = "DIR")]
    pub(super) keep: Option<PathBuf>,
    #[command(flatten)]
    place: corpus::CorpusOption,
    #[command(flatten)]
    origin: CaseOrigin,
    /// The FILEs are one program, in compile order
    #[arg(long, help_heading = "For files")]
    together: bool,
    #[command(flatten, next_help_heading = "For files")]
    pub(super) program: ProgramOptions,
    #[command(
        flatten,
        next_help_heading = "For files. For entries and cases each --flags is one more column, unless an entry has flags to replace"
    )]
    pub(super) flags: FlagOptions,
}

/// A program, and its folder if it is an entry.
pub(super) type Rerun = (Replay, Option<PathBuf>);

/// What an argument names.
pub(super) enum Named {
    Program(Box<Rerun>),
    /// Each is generated when its turn comes.
    Cases(CaseRange),
    /// An entry whose flags the user must give, and why.
    Refused(String),
}

impl ReplayArgs {
    /// What the arguments name, and the sets of flags that are further columns.
    pub(super) fn named(&self, casebook: &Casebook<'_>) -> Result<(Vec<Named>, Vec<Vec<String>>)> {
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
        let given = if self.flags.flags.len() == 1 { Some(self.flags.for_all()?) } else { None };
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
                self.origin.prepare(casebook, &cases.first)?;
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
