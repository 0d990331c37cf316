//! `offsmith probe`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use indicatif::ProgressBar;

use super::{
    Error, Global, Result, Status,
    cases::parse_dialect,
    corpus::CorpusOption,
    decide::{decide, known_with_corpus, warn_of_store},
    print_json_lines,
};
use crate::{
    base::process::side_by_side,
    grammar::{Catalog, Feature},
    hazard::{Hazard, Phrase},
    ir::Dialect,
    known::Known,
    probe::{self, HazardNote, Support, SupportTable},
    reduce::{Cases, Workbench},
    report,
    run::{Cell, Runner},
    toolchain::Toolchain,
    triage::{Audience, Failure},
};

#[derive(clap::Args)]
pub(super) struct ProbeArgs {
    /// Features as you write them, such as "collapse lastprivate"; or the names of features and strata [default: all]
    #[arg(value_name = "WORDS")]
    names: Vec<String>,
    /// Probe only in this dialect
    #[arg(long = "dialect", value_name = "D", value_delimiter = ',', value_parser = parse_dialect)]
    dialects: Vec<Dialect>,
    /// Print a line of JSON for each answer, or for each toolchain's whole table
    #[arg(long)]
    json: bool,
    /// Do not turn failing probes into findings
    #[arg(long)]
    no_reduce: bool,
    /// Write findings under DIR/findings
    #[arg(long, value_name = "DIR", default_value = super::OUT)]
    out: PathBuf,
    #[command(flatten)]
    place: CorpusOption,
}

/// The features of a dialect that `names` ask for.
fn chosen<'c>(catalog: &'c Catalog, names: &[String], dialect: Dialect) -> Vec<&'c Feature> {
    let is_named = |feature: &Feature, name: &String| match catalog.stratum(name) {
        Ok(stratum) => catalog.menu(stratum, dialect).has(&feature.name),
        Err(_) => feature.name.eq_ignore_ascii_case(name),
    };
    let generated = catalog.all_features().iter().filter(|f| f.dialects.contains(&dialect) && f.weight > 0);
    generated.filter(|feature| names.is_empty() || names.iter().any(|name| is_named(feature, name))).collect()
}

/// The names of features and strata among `arguments`, and the phrases. Words that stand alone are one phrase.
fn names_and_phrases(arguments: &[String], catalog: &Catalog) -> (Vec<String>, Vec<String>) {
    let is_name = |word: &String| catalog.stratum(word).is_ok() || catalog.feature(word).is_some();
    if arguments.iter().all(is_name) || arguments.iter().any(|argument| argument.trim().contains([' ', '+']))
    {
        arguments.iter().cloned().partition(is_name)
    } else {
        (Vec::new(), vec![arguments.join(" ")])
    }
}

/// The toolchains, and what is being found out about them.
struct Prober<'a> {
    args: &'a ProbeArgs,
    runner: &'a Runner,
    known: &'a Known<'a>,
    toolchains: &'a [Toolchain],
    supports: &'a [Support<'a>],
}

const NOTHING_TO_PROBE: &str = "nothing to probe: no toolchain builds a dialect that has those features";

impl Prober<'_> {
    /// The toolchains that are to be tried in a dialect.
    fn serving(&self, dialect: Dialect) -> impl Iterator<Item = &Support<'_>> {
        let is_wanted = self.args.dialects.is_empty() || self.args.dialects.contains(&dialect);
        let both = self.supports.iter().zip(self.toolchains);
        both.filter(move |(_, toolchain)| is_wanted && toolchain.supports(dialect))
            .map(|(support, _)| support)
    }

    fn print_tables(&self, names: &[String]) -> Result<()> {
        let catalog = self.known.catalog;
        let dialects = Dialect::ALL.into_iter().filter(|dialect| self.serving(*dialect).next().is_some());
        let mut wanted: Vec<_> = dialects.map(|dialect| (dialect, chosen(catalog, names, dialect))).collect();
        wanted.retain(|(_, features)| !features.is_empty());
        if wanted.is_empty() {
            return Err(Error::new(NOTHING_TO_PROBE));
        }
        let bar = ProgressBar::no_length();
        let probed = probe::probe_all(self.runner, self.supports, &wanted, &|done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        probed?;

        let mut tables: Vec<SupportTable> = self.supports.iter().map(Support::table).collect();
        // A stratum has too many features to list the bugs of each.
        let named: Vec<_> =
            names.iter().filter_map(|name| catalog.feature(name)).map(Phrase::of_feature).collect();
        let concerns = |hazard: &Hazard| {
            hazard.pattern.feature().is_none() && named.iter().any(|phrase| phrase.concerns(hazard, catalog))
        };
        let mut bugs = String::new();
        for ((support, toolchain), table) in self.supports.iter().zip(self.toolchains).zip(&mut tables) {
            for (dialect, _) in wanted.iter().filter(|(dialect, _)| toolchain.supports(*dialect)) {
                let hazards = support.measured_hazards(self.runner, self.known, *dialect, concerns)?;
                table
                    .hazards
                    .extend(hazards.iter().map(|hazard| (hazard.id.clone(), HazardNote::of(hazard))));
                let heading = format!("{} {dialect}: known to go wrong in some uses", table.toolchain);
                bugs.extend(
                    (!hazards.is_empty()).then(|| report::bugs_text(&heading, &self.known.advice(&hazards))),
                );
            }
        }
        if self.args.json {
            print_json_lines(&tables)
        } else {
            Ok(write!(io::stdout(), "{}{bugs}", report::support_text(&tables, &wanted))?)
        }
    }

    fn print_answers(&self, words: &str, readings: &[(Dialect, Phrase)]) -> Result<()> {
        let questions = readings
            .iter()
            .flat_map(|reading| self.serving(reading.0).map(move |support| (support, reading)));
        let answers = side_by_side(questions, |(support, reading)| {
            support.answer(self.runner, self.known, words, reading)
        });
        let answers = answers.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
        if answers.is_empty() {
            Err(Error::new(NOTHING_TO_PROBE))
        } else if self.args.json {
            print_json_lines(&answers)
        } else {
            Ok(write!(io::stdout(), "{}", report::answers_text(words, &answers))?)
        }
    }
}

pub(super) fn run(args: ProbeArgs, global: &Global) -> Result<Status> {
    let catalog = global.catalog()?;
    let (names, phrases) = names_and_phrases(&args.names, &catalog);
    let read = |words: &String| Phrase::read(words, &catalog).map_err(Error::new);
    let readings = phrases.iter().map(read).collect::<Result<Vec<_>>>()?;
    let runner = global.runner()?;
    let toolchains = global.toolchains(&runner)?;
    let known = known_with_corpus(global, &args.out, &args.place.corpus(), &catalog)?;
    let supports: Vec<Support> = toolchains.iter().map(|t| Support::new(&runner, t, &catalog)).collect();
    let prober =
        Prober { args: &args, runner: &runner, known: &known, toolchains: &toolchains, supports: &supports };
    if phrases.is_empty() || !names.is_empty() {
        prober.print_tables(&names)?;
    }
    phrases.iter().zip(&readings).try_for_each(|(words, readings)| prober.print_answers(words, readings))?;

    for support in &supports {
        support.missing(&runner)?.iter().for_each(|hazard| known.store.remember(hazard));
    }
    warn_of_store(&known);
    let failures = supports
        .iter()
        .zip(&toolchains)
        .flat_map(|(s, t)| s.take_failures().into_iter().map(move |f| (t, f)));
    let failures: Vec<_> = failures.collect();
    if args.no_reduce || failures.is_empty() {
        return Ok(Status::Done);
    }
    let witnesses = global.all_toolchains(&runner)?;
    let bench = Workbench::new(&runner, &witnesses, &catalog, &args.out);
    for (toolchain, failure) in failures {
        let subject = format!("{} on {}", failure.name, toolchain.name);
        let cell =
            Cell::new(failure.name, &toolchain.name, failure.execution.outcome, failure.execution.message);
        let failure = Failure::Generated {
            cell: &cell,
            cases: Cases::one(failure.program),
            is_new_to: Audience::Folder,
        };
        let (decision, _) = decide(&bench, &known, &subject, failure)?;
        runner.cancel().check()?;
        writeln!(io::stderr(), "{subject}: {decision}")?;
    }
    Ok(Status::Done)
}
