//! `offsmith fuzz`.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    ops::RangeInclusive,
    path::PathBuf,
    slice,
    time::{Duration, Instant},
};

use super::{
    Error, Global, Result, Status, cases, corpus,
    lineup::{Flagged, flag_sets, with_baselines},
};
use crate::{
    base,
    campaign::{self, Campaign, CampaignError, CampaignEvent, CampaignOptions, Contrast, Lineup},
    casebook::{Casebook, aimed_name},
    grammar::Catalog,
    ir::Dialect,
    journal::{Shard, fresh_seeds},
    known::Homes,
    report::{self, CampaignEnd, CampaignMeter, Junit, Overview, PriorArt},
    run::{self, Runner, Shift},
};

/// How long a campaign runs when nothing else ends it.
const DEFAULT_TIME: Duration = Duration::from_secs(60);
const MAX_BATCH: usize = 1000;
/// What `--with` aims, unless strata are named. Its programs have little besides what they are aimed at.
const AIMED_STRATUM: &str = "small";

const EXAMPLES: &str = "Examples:
  offsmith fuzz                                  one minute on every toolchain that runs here
  offsmith fuzz --time 8h --out night            overnight; the same command continues it
  offsmith fuzz core=3 alloc --seeds 1..500      two strata, in the proportion 3 to 1
  offsmith fuzz --like night -t cce --out other  the cases of another campaign
  offsmith fuzz -t patched --baseline trunk      only what a patch breaks or fixes
  offsmith fuzz --with collapse+lastprivate      cases that have both at one place
  offsmith fuzz --flags -flto --flags '-O1 -g'   two more columns for each toolchain";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct FuzzArgs {
    /// The strata to run, each with a weight if it is not 1 [default: small=9 all=1 near=5; no near with a range of --seeds; small under --with]
    #[arg(value_name = "STRATUM[=WEIGHT]", value_parser = parse_stratum)]
    pub(super) strata: Vec<(String, u32)>,
    /// Run only this dialect: omp-f, omp-c, acc-f or acc-c
    #[arg(long = "dialect", value_name = "D", value_delimiter = ',', value_parser = cases::parse_dialect)]
    dialects: Vec<Dialect>,
    /// Aim every case at features that meet at one place, named as they are written; repeat it for several aims
    #[arg(long = "with", value_name = "A+B", conflicts_with = "like")]
    aims: Vec<String>,
    /// Run the same programs on this toolchain too, and exit with status 1 if one is correct only there
    #[arg(long = "baseline", value_name = "TOOLCHAIN")]
    baselines: Vec<String>,
    /// With --baseline, write the JUnit XML here [default: junit.xml in the campaign's folder]
    #[arg(long, value_name = "FILE", requires = "baselines")]
    junit: Option<PathBuf>,
    /// Also run each toolchain with these further flags; repeat it for several sets
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    flags: Vec<String>,
    /// Run these seeds, the last included; or `new`, seeds that you have not run [default: from 1 upward]
    #[arg(long, value_name = "A..B|new", value_parser = parse_seeds)]
    seeds: Option<SeedChoice>,
    /// Stop after this long, such as 90s or 8h [default: 1m, unless a range of --seeds or --like is given]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub(super) time: Option<Duration>,
    /// Put this many cases in one executable [default: as many as suit each toolchain]
    #[arg(long, value_name = "N", value_parser = parse_batch)]
    batch: Option<NonZeroUsize>,
    /// Run part I of N; the parts can share the folder
    #[arg(long, value_name = "I/N")]
    pub(super) shard: Option<Shard>,
    /// Run the cases of the campaign in this folder
    #[arg(long, value_name = "DIR")]
    pub(super) like: Option<PathBuf>,
    /// Record failing cells without turning them into findings
    #[arg(long)]
    no_reduce: bool,
    /// Exit with status 1 if a failure, decided or not, is new: not in the folder, the corpus or the known hazards
    #[arg(long, conflicts_with = "no_reduce")]
    fail_on_new: bool,
    /// Start with no knowledge of bugs, and keep none for later campaigns
    #[arg(long)]
    rediscover: bool,
    /// Keep the campaign in this folder, or continue the one there
    #[arg(long, value_name = "DIR", default_value = super::OUT)]
    pub(super) out: PathBuf,
    #[command(flatten)]
    place: corpus::CorpusOption,
}

impl FuzzArgs {
    /// Whether only time ends the campaign.
    pub(super) fn is_endless(&self) -> bool {
        !matches!(self.seeds, Some(SeedChoice::Range(_))) && self.like.is_none()
    }

    /// The strata with their weights, each aimed as `--with` asks.
    fn aimed_strata(&self) -> Vec<(String, u32)> {
        if self.aims.is_empty() {
            return self.strata.clone();
        }
        let usual = [(AIMED_STRATUM.to_owned(), 1)];
        let strata = if self.strata.is_empty() { &usual[..] } else { &self.strata };
        let aimed = |words| strata.iter().map(move |(name, weight)| (aimed_name(name, words), *weight));
        self.aims.iter().map(String::as_str).flat_map(aimed).collect()
    }

    /// Reports a slip in the strata, the aims or the flags.
    pub(super) fn check(&self, catalog: &Catalog) -> Result<()> {
        let casebook = Casebook::new(catalog);
        self.aimed_strata()
            .iter()
            .try_for_each(|(name, _)| casebook.sound_stratum(name).map(drop).map_err(Error::new))?;
        flag_sets(&self.flags, true).map(drop)
    }
}

#[derive(Clone)]
enum SeedChoice {
    Range(RangeInclusive<u64>),
    New,
}

fn parse_seeds(text: &str) -> std::result::Result<SeedChoice, String> {
    if text.eq_ignore_ascii_case("new") {
        Ok(SeedChoice::New)
    } else {
        cases::parse_seeds(text).map(SeedChoice::Range).map_err(|why| why.to_string())
    }
}

fn parse_stratum(text: &str) -> std::result::Result<(String, u32), &'static str> {
    let (name, weight) = text.split_once('=').unwrap_or((text, "1"));
    let weight = weight.parse().ok().filter(|weight| *weight > 0);
    Ok((name.to_owned(), weight.ok_or("a weight is a whole number above 0, as in core=3")?))
}

pub(super) fn parse_time(text: &str) -> std::result::Result<Duration, &'static str> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero() && *time <= YEAR);
    time.ok_or("expected a time with its unit, such as 90s, 10m or 8h, of at most a year")
}

fn parse_batch(text: &str) -> std::result::Result<NonZeroUsize, String> {
    let batch = text.parse().ok().filter(|batch: &NonZeroUsize| batch.get() <= MAX_BATCH);
    batch.ok_or_else(|| format!("expected a number from 1 to {MAX_BATCH}"))
}

pub(super) fn run(args: FuzzArgs, global: &Global) -> Result<Status> {
    let mut contrasts = Vec::new();
    let ended = fuzz(&args, global, &mut contrasts);
    if args.baselines.is_empty() {
        return ended;
    }
    let mut junit = Junit::default();
    for contrast in &contrasts {
        write!(io::stdout(), "{}", report::contrast_text(contrast, &args.out))?;
        junit.add_contrast(contrast);
    }
    // A regression stands whatever else went wrong.
    let ended = match ended {
        _ if contrasts.iter().any(|contrast| contrast.with(Shift::Regression).next().is_some()) => {
            ended.err().iter().for_each(|error| eprintln!("warning: {}", error.message));
            Ok(Status::Found)
        }
        ended => ended,
    };
    let usual = args.out.join(args.shard.unwrap_or(Shard::WHOLE).file_name("junit", "xml"));
    // An earlier run's file must not stand in for one that was stopped, and a slip makes no folder.
    if let Some(file) = args.junit.as_ref().or((usual.exists() || !contrasts.is_empty()).then_some(&usual)) {
        let incomplete = ended.as_ref().err().map(|error| &*error.message);
        base::write_file(file, junit.finish("fuzz", incomplete)?)?;
    }
    ended
}

impl FuzzArgs {
    fn options(&self, team: Vec<PathBuf>) -> Result<CampaignOptions> {
        let seeds = match &self.seeds {
            Some(SeedChoice::New) if self.like.is_some() => {
                return Err(Error::new("--like names the seeds, so they cannot be new"));
            }
            Some(SeedChoice::New) => Some(fresh_seeds(&self.out)?),
            Some(SeedChoice::Range(range)) => Some(range.clone()),
            None => None,
        };
        let homes = Homes { rediscovers: self.rediscover, ..Homes::usual(team) };
        Ok(CampaignOptions {
            // The bugs of a patch go with it, and are of no use to later campaigns.
            homes: if self.baselines.is_empty() { homes } else { homes.only_read() },
            deadline: self
                .time
                .or(self.is_endless().then_some(DEFAULT_TIME))
                .map(|time| Instant::now() + time),
            strata: self.aimed_strata(),
            dialects: self.dialects.clone(),
            seeds,
            is_endless: self.is_endless(),
            like: self.like.clone(),
            shard: self.shard.unwrap_or(Shard::WHOLE),
            batch: self.batch,
            reduces: !self.no_reduce,
            out: self.out.clone(),
        })
    }

    /// The toolchains that run the cases, and what flags do to their canaries.
    fn lineup(
        &self,
        global: &Global,
        runner: &Runner,
        contrasts: &mut Vec<Contrast>,
    ) -> Result<(Lineup, Flagged)> {
        let sets = flag_sets(&self.flags, true)?;
        if !self.baselines.is_empty() {
            let lineup;
            (lineup, *contrasts) = with_baselines(global, runner, &self.baselines, &sets)?;
            return Ok((lineup, Flagged::default()));
        }
        let (mut toolchains, registry) = (global.toolchains(runner)?, global.registry(runner)?);
        if global.toolchains.is_empty()
            && let Some(advice) = run::what_is_missing(registry.definitions())
        {
            eprintln!("{advice}");
        }
        let mut flagged = Flagged::examine(runner, &toolchains, &sets)?;
        toolchains.append(&mut flagged.columns);
        Ok((
            Lineup::of(toolchains, global.toolchains.is_empty() && registry.default_choice().is_none()),
            flagged,
        ))
    }
}

/// Runs the campaign and prints its summary. With a baseline it fills `contrasts`, as far as it gets.
fn fuzz(args: &FuzzArgs, global: &Global, contrasts: &mut Vec<Contrast>) -> Result<Status> {
    let catalog = global.catalog()?;
    // A misspelt name is reported before the toolchains are measured.
    args.check(&catalog)?;
    let corpus = args.place.corpus();
    let mut team = global.load_config()?.known_folders();
    team.extend(Some(corpus.folder().to_owned()).filter(|folder| folder.is_dir()));
    let options = args.options(team)?;
    let (deadline, shard) = (options.deadline, options.shard);
    let fails_on_new = args.fail_on_new && args.baselines.is_empty();
    let kept = if fails_on_new { corpus.entries()? } else { Vec::new() };

    let runner = global.runner()?;
    let timed = deadline.map_or(runner.clone(), |end| runner.with_cancel(runner.cancel().until(end)));
    let prepared = args.lineup(global, &timed, contrasts).and_then(|(lineup, flagged)| {
        if !options.reduces || lineup.toolchains.is_empty() {
            return Ok((lineup, Vec::new(), Vec::new()));
        }
        let matrix = global.with_others(&timed, lineup.witnesses())?;
        let found = flagged.reduce_crashes(global, &timed, &matrix, &args.out)?;
        Ok((lineup, matrix, found))
    });
    if timed.cancel().is_cancelled() {
        return Err(CampaignError::Stopped.into());
    }
    let (lineup, matrix, found) = prepared?;
    drop(timed);
    if lineup.toolchains.is_empty() {
        return Err(Error::new("no case can run, since no canary works"));
    }

    let mut meter = CampaignMeter::new(deadline);
    let summary =
        campaign::run(Campaign { runner, catalog, lineup, matrix, options }, |event| meter.show(event));
    contrasts.iter_mut().filter(|_| args.out.is_dir()).try_for_each(|contrast| contrast.read(&args.out))?;
    let mut summary = summary?;
    summary.new.extend(found);
    let overview =
        Overview::gather(slice::from_ref(&summary.out), PriorArt { corpus: Some(&corpus), before: None })?;
    overview.whole_warnings().iter().for_each(|warning| meter.show(CampaignEvent::Warning(warning.clone())));
    drop(meter);
    let end = CampaignEnd { summary: &summary, overview: &overview };
    write!(io::stdout(), "{end}")?;

    let unexplained = end.unexplained(&kept).filter(|_| fails_on_new);
    // One shard of several may rightly have no case.
    let is_excused = shard != Shard::WHOLE && !summary.had_cases;
    let untested = if !summary.has_tested() {
        Some("no case got a result that says anything about a compiler".to_owned())
    } else if let Some(contrast) = contrasts.iter().find(|contrast| contrast.telling == 0) {
        Some(format!("no case is correct on the baseline {}", contrast.baseline.name))
    } else {
        summary.tally.missed_aim().map(|words| {
            format!("no case ran with {words}; a toolchain may lack one of those, or have a known bug there")
        })
    };
    match (summary.trouble, untested.filter(|_| !is_excused), unexplained) {
        (Some(trouble), ..) => Err(trouble.into()),
        (None, Some(reason), _) => Err(Error::new(format!("nothing was tested: {reason}"))),
        (None, None, Some(unexplained)) => {
            writeln!(io::stdout(), "Nothing known explains {unexplained}.")?;
            Ok(Status::Found)
        }
        (None, None, None) => Ok(Status::Done),
    }
}
