//! `offsmith fuzz`.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    ops::RangeInclusive,
    path::PathBuf,
    slice,
    time::{Duration, Instant},
};

use super::{Error, Global, Result, Status, cases, corpus};
use crate::{
    campaign::{self, Campaign, CampaignError, CampaignEvent, CampaignOptions},
    grammar::Catalog,
    ir::Dialect,
    journal::{Shard, fresh_seeds},
    known::Homes,
    report::{CampaignEnd, CampaignMeter, Overview, PriorArt},
    run::{self, Runner},
    toolchain::Toolchain,
};

/// How long a campaign runs when nothing else ends it.
const DEFAULT_TIME: Duration = Duration::from_secs(60);
const MAX_BATCH: usize = 1000;

const EXAMPLES: &str = "Examples:
  offsmith fuzz                                  one minute on every toolchain that runs here
  offsmith fuzz --time 8h --out night            overnight; the same command continues it
  offsmith fuzz core=3 alloc --seeds 1..500      two strata, in the proportion 3 to 1
  offsmith fuzz --like night -t cce --out other  the cases of another campaign";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct FuzzArgs {
    /// The strata to run, each with a weight if it is not 1 [default: small=9 all=1]
    #[arg(value_name = "STRATUM[=WEIGHT]", value_parser = parse_stratum)]
    pub(super) strata: Vec<(String, u32)>,
    /// Run only this dialect: omp-f, omp-c, acc-f or acc-c
    #[arg(long = "dialect", value_name = "D", value_delimiter = ',', value_parser = cases::parse_dialect)]
    dialects: Vec<Dialect>,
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

    pub(super) fn check_strata(&self, catalog: &Catalog) -> Result<()> {
        self.strata.iter().try_for_each(|(name, _)| catalog.stratum(name).map(drop).map_err(Error::new))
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
    let catalog = global.catalog()?;
    // A misspelt name is reported before the toolchains are measured.
    args.check_strata(&catalog)?;
    let corpus = args.place.corpus();
    let mut team = global.load_config()?.known_folders();
    team.extend(Some(corpus.folder().to_owned()).filter(|folder| folder.is_dir()));
    let seeds = match &args.seeds {
        Some(SeedChoice::New) if args.like.is_some() => {
            return Err(Error::new("--like names the seeds, so they cannot be new"));
        }
        Some(SeedChoice::New) => Some(fresh_seeds(&args.out)?),
        Some(SeedChoice::Range(range)) => Some(range.clone()),
        None => None,
    };
    let options = CampaignOptions {
        homes: Homes { rediscovers: args.rediscover, ..Homes::usual(team) },
        deadline: args.time.or(args.is_endless().then_some(DEFAULT_TIME)).map(|time| Instant::now() + time),
        strata: args.strata,
        dialects: args.dialects,
        seeds,
        like: args.like,
        shard: args.shard.unwrap_or(Shard::WHOLE),
        batch: args.batch,
        reduces: !args.no_reduce,
        out: args.out,
    };
    let (deadline, shard) = (options.deadline, options.shard);
    let kept = if args.fail_on_new { corpus.entries()? } else { Vec::new() };
    let runner = global.runner()?;
    let timed = deadline.map_or(runner.clone(), |end| runner.with_cancel(runner.cancel().until(end)));
    let chosen = choose_toolchains(global, &timed, options.reduces);
    if timed.cancel().is_cancelled() {
        return Err(CampaignError::Stopped.into());
    }
    let (toolchains, matrix) = chosen?;
    drop(timed);

    let mut meter = CampaignMeter::new(deadline);
    let campaign = Campaign { runner, catalog, toolchains, matrix, options };
    let summary = campaign::run(campaign, |event| meter.show(event))?;
    let overview =
        Overview::gather(slice::from_ref(&summary.out), PriorArt { corpus: Some(&corpus), before: None })?;
    overview.whole_warnings().iter().for_each(|warning| meter.show(CampaignEvent::Warning(warning.clone())));
    drop(meter);
    let end = CampaignEnd { summary: &summary, overview: &overview };
    write!(io::stdout(), "{end}")?;
    let unexplained = end.unexplained(&kept).filter(|_| args.fail_on_new);
    // One shard of several may rightly have no case.
    let is_excused = shard != Shard::WHOLE && !summary.had_cases;
    let has_tested = summary.has_tested() || is_excused;
    match (summary.trouble, unexplained) {
        (Some(trouble), _) => Err(trouble.into()),
        _ if !has_tested => {
            Err(Error::new("nothing was tested: no case got a result that says anything about a compiler"))
        }
        (None, Some(unexplained)) => {
            writeln!(io::stdout(), "Nothing known explains {unexplained}.")?;
            Ok(Status::Found)
        }
        (None, None) => Ok(Status::Done),
    }
}

/// Those that run the cases, and those that run the findings.
fn choose_toolchains(
    global: &Global,
    runner: &Runner,
    reduces: bool,
) -> Result<(Vec<Toolchain>, Vec<Toolchain>)> {
    let toolchains = global.toolchains(runner)?;
    let matrix = if reduces { global.with_others(runner, toolchains.clone())? } else { Vec::new() };
    if global.toolchains.is_empty()
        && let Some(advice) = run::what_is_missing(global.registry(runner)?.definitions())
    {
        eprintln!("{advice}");
    }
    Ok((toolchains, matrix))
}
