//! `offsmith submit`.

use std::{
    env,
    ffi::OsStr,
    io::{self, Write},
    num::NonZeroU32,
    path::Path,
    process,
    time::Duration,
};

use clap::{ArgMatches, FromArgMatches, parser::ValueSource};

use super::{Error, Global, Result, Status, fuzz};
use crate::{
    cluster::{Chain, Scheduler, Submission},
    journal::Manifest,
    report::INDEX,
};

const EXAMPLES: &str = "Examples:
  offsmith submit --shards 8 --time 8h --walltime 1h -j 16 --out night -- -A project --gpus-per-task=1
  offsmith submit core --seeds 1..5000 --shards 4 --scheduler flux --dry-run";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub(super) struct SubmitArgs {
    /// Run this many shards side by side
    #[arg(long, value_name = "N", default_value = "1")]
    shards: NonZeroU32,
    /// Keep every job this short, and chain as many as --time needs
    #[arg(long, value_name = "TIME", value_parser = fuzz::parse_time)]
    walltime: Option<Duration>,
    /// slurm or flux [default: slurm, unless only Flux is installed]
    #[arg(long, value_name = "NAME", value_parser = parse_scheduler)]
    scheduler: Option<Scheduler>,
    /// Print the script that would submit the jobs
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    fuzz: Fuzz,
    /// Further arguments for sbatch or flux batch
    #[arg(last = true, value_name = "SCHEDULER ARGUMENTS")]
    arguments: Vec<String>,
}

fn parse_scheduler(text: &str) -> std::result::Result<Scheduler, &'static str> {
    text.parse().map_err(|_| "expected slurm or flux")
}

/// The arguments of `fuzz`: checked here, so that no job waits in a queue to report a slip.
struct Fuzz {
    args: fuzz::FuzzArgs,
    /// All but `--time`, as they were given.
    words: Vec<String>,
}

impl FromArgMatches for Fuzz {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let mut words = Vec::new();
        for arg in <fuzz::FuzzArgs as clap::Args>::augment_args(clap::Command::default()).get_arguments() {
            let id = arg.get_id().as_str();
            if id == "time" || matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            for value in matches.get_raw(id).into_iter().flatten() {
                let value = value.to_str().ok_or(clap::Error::new(clap::error::ErrorKind::InvalidUtf8))?;
                words.push(match arg.get_long() {
                    Some(name) if arg.get_action().takes_values() => format!("--{name}={value}"),
                    Some(name) => format!("--{name}"),
                    None => value.to_owned(),
                });
            }
        }
        Ok(Self { args: fuzz::FuzzArgs::from_arg_matches(matches)?, words })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl clap::Args for Fuzz {
    fn augment_args(command: clap::Command) -> clap::Command {
        fuzz::FuzzArgs::augment_args(command).mut_args(|arg| match arg.get_id().as_str() {
            "time" => arg.help("Give each shard this long in all, such as 8h"),
            "shard" => arg.hide(true),
            _ => arg,
        })
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

pub(super) fn run(args: SubmitArgs, global: &Global) -> Result<Status> {
    let Fuzz { args: campaign, words } = &args.fuzz;
    check(campaign, args.walltime, global)?;
    let is_installed = |scheduler: &Scheduler| which::which(scheduler.program()).is_ok();
    let installed = || [Scheduler::Slurm, Scheduler::Flux].into_iter().find(is_installed);
    let scheduler = args.scheduler.or_else(installed).unwrap_or(Scheduler::Slurm);

    let offsmith = text(env::current_exe()?)?;
    let fuzz = [vec![offsmith.clone(), "fuzz".to_owned()], words.clone(), global_words(global)?].concat();
    let corpus = words.iter().filter(|word| word.starts_with("--corpus=")).cloned();
    let report = [offsmith, "report".to_owned()].into_iter().chain(corpus);
    let report: Vec<_> = report.chain(["--".to_owned(), text(&campaign.out)?]).collect();
    let submission = Submission {
        scheduler,
        arguments: &args.arguments,
        shards: args.shards,
        chain: Chain::new(campaign.time, args.walltime).map_err(Error::new)?,
        cores: global.jobs.map(usize::from),
        fuzz: &fuzz,
        report: &report,
        folder: &env::current_dir()?,
        out: &campaign.out,
    };
    let script = submission.script().map_err(Error::new)?;
    if args.dry_run {
        io::stdout().write_all(script.as_bytes())?;
    } else if !is_installed(&scheduler) {
        let program = scheduler.program();
        return Err(Error::new(format!(
            "{program} is not on the PATH; --dry-run prints what would be submitted"
        )));
    } else if !process::Command::new("/bin/sh").args(["-c", &script]).status()?.success() {
        return Err(Error::new(format!(
            "a job could not be submitted to {scheduler}; any listed above stay queued"
        )));
    } else {
        writeln!(io::stdout(), "The report will be {}", campaign.out.join("report").join(INDEX).display())?;
    }
    Ok(Status::Done)
}

fn check(campaign: &fuzz::FuzzArgs, walltime: Option<Duration>, global: &Global) -> Result<()> {
    if campaign.shard.is_some() {
        return Err(Error::new("submit runs all the shards: give their number with --shards"));
    }
    if campaign.is_endless() && campaign.time.or(walltime).is_none() {
        return Err(Error::new("say when the jobs should end, with --time, --seeds or --like"));
    }
    campaign.check(&global.catalog()?)?;
    let has_no_campaign = |folder: &&Path| !matches!(Manifest::read(folder), Ok(Some(_)));
    if let Some(like) = campaign.like.as_deref().filter(has_no_campaign) {
        return Err(Error::new(format!("{} holds no campaign that can be read", like.display())));
    }
    // The compute nodes may have compilers that this one lacks.
    if !global.toolchains.is_empty()
        && let Err(error) = global.named(global.registry(&global.runner_in(None)?)?)
    {
        eprintln!("warning: on this node, {}", error.message);
    }
    Ok(())
}

fn global_words(global: &Global) -> Result<Vec<String>> {
    let mut words: Vec<_> = global.toolchains.iter().map(|name| format!("--toolchain={name}")).collect();
    words.extend(global.jobs.map(|jobs| format!("--jobs={jobs}")));
    for (name, path) in [("config", &global.config), ("scratch", &global.scratch)] {
        words.extend(path.as_ref().map(text).transpose()?.map(|path| format!("--{name}={path}")));
    }
    Ok(words)
}

fn text(path: impl AsRef<OsStr>) -> Result<String> {
    let path = path.as_ref();
    path.to_str()
        .map(str::to_owned)
        .ok_or_else(|| Error::new(format!("{} is not valid UTF-8", path.display())))
}
