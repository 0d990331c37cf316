//! Runs a campaign's shards as a scheduler's jobs, and then its report.
//!
//! A submission is one shell script, so that a dry run shows exactly what a real one does.

use std::{num::NonZeroU32, path::Path, time::Duration};

use crate::base::process::{shell_join, shell_quote};

/// Where a campaign's folder keeps what its jobs printed.
const LOGS: &str = "logs";
/// A longer chain is a slip of the keyboard, and would flood the queue.
const MOST_LINKS: u128 = 500;
/// The most of a job's time that is set aside for starting and stopping.
const MOST_MARGIN: Duration = Duration::from_secs(120);
const REPORT_TIME: Duration = Duration::from_secs(600);

/// A cluster's scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub(crate) enum Scheduler {
    /// A job array for each link of the chain.
    Slurm,
    /// A job for each shard and link.
    Flux,
}

impl Scheduler {
    /// The program that submits its jobs.
    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::Slurm => "sbatch",
            Self::Flux => "flux",
        }
    }
}

/// The jobs that each shard runs, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Chain {
    links: u32,
    /// How long each one fuzzes, and the scheduler's limit for it.
    times: Option<(Duration, Duration)>,
}

impl Chain {
    /// The fewest jobs of at most `walltime` that add up to `time`. Each stops fuzzing by itself, a
    /// little before the scheduler would stop it.
    pub(crate) fn new(time: Option<Duration>, walltime: Option<Duration>) -> Result<Self, String> {
        let Some(time) = time.or(walltime) else { return Ok(Self { links: 1, times: None }) };
        let links =
            walltime.and_then(|walltime| Some(time.as_nanos().checked_sub(1)? / walltime.as_nanos().max(1)));
        let links = links.unwrap_or(0) + 1;
        if links > MOST_LINKS {
            return Err(format!(
                "--time and --walltime make a chain of {links} jobs; the most is {MOST_LINKS}"
            ));
        }
        let share = time / links as u32;
        let margin = (walltime.unwrap_or(share) / 10).min(MOST_MARGIN);
        let limit = (share + margin).min(walltime.unwrap_or(Duration::MAX));
        let fuzzing = Duration::from_secs((limit - margin).as_secs().max(1));
        Ok(Self { links: links as u32, times: Some((fuzzing, limit)) })
    }
}

/// A campaign to be submitted.
#[derive(Clone, Debug)]
pub(crate) struct Submission<'a> {
    /// Who gets the jobs.
    pub scheduler: Scheduler,
    /// Further arguments for it, which win over the limits and names that are set here.
    pub arguments: &'a [String],
    /// How many parts run side by side.
    pub shards: NonZeroU32,
    /// How many jobs each part takes.
    pub chain: Chain,
    /// The cores for each part.
    pub cores: Option<usize>,
    /// The `fuzz` command, without `--time` and `--shard`.
    pub fuzz: &'a [String],
    /// The `report` command.
    pub report: &'a [String],
    /// The folder in which they run.
    pub folder: &'a Path,
    /// The campaign's folder.
    pub out: &'a Path,
}

impl Submission<'_> {
    /// The POSIX shell script that submits the jobs, and prints a line for each.
    pub(crate) fn script(&self) -> Result<String, String> {
        let logs = self.folder.join(self.out).join(LOGS);
        let (Some(folder), Some(logs)) = (self.folder.to_str(), logs.to_str()) else {
            return Err(format!("{} is not valid UTF-8", logs.display()));
        };
        let time = self.chain.times.map(|(fuzzing, _)| format!("--time={}s", fuzzing.as_secs()));
        let variable = |name, command: String| format!("{name}={}", shell_quote(&format!("exec {command}")));
        let mut lines = vec![
            "#!/bin/sh".to_owned(),
            "set -eu".to_owned(),
            shell_join(["cd", folder]),
            shell_join(["mkdir", "-p", logs]),
            variable("fuzz", shell_join(self.fuzz.iter().chain(&time))),
            variable("report", shell_join(self.report)),
        ];
        lines.push(match self.scheduler {
            Scheduler::Slurm => self.slurm(logs)?,
            Scheduler::Flux => self.flux(logs)?,
        });
        Ok(lines.join("\n") + "\necho \"job $job: the report\"\n")
    }

    /// The options of a shard's job and of the report's, under a scheduler's names for the number of
    /// cores, the time limit and the log.
    fn options(&self, [cores, time, output]: [&str; 3], logs: &str, shard_log: &str) -> [String; 2] {
        let limit = self.chain.times.map(|(_, limit)| limit);
        let jobs = [
            ("offsmith", self.cores, limit, shard_log),
            (
                "offsmith-report",
                None,
                Some(limit.map_or(REPORT_TIME, |limit| limit.min(REPORT_TIME))),
                "report.log",
            ),
        ];
        jobs.map(|(name, count, limit, log)| {
            let own = [
                Some(format!("--job-name={name}")),
                count.map(|count| format!("{cores}={count}")),
                // Both take a bare number for minutes.
                limit.map(|limit| format!("{time}={}", limit.as_secs().div_ceil(60).max(1))),
                Some(format!("{output}={logs}/{log}")),
            ];
            shell_join(own.iter().flatten().chain(self.arguments))
        })
    }

    /// A link follows the last however that ended: the cells of a lost job are simply still due.
    fn slurm(&self, logs: &str) -> Result<String, String> {
        let is_ours =
            |word: &&String| ["--array", "-a", "--wrap"].iter().any(|option| word.starts_with(option));
        if let Some(word) = self.arguments.iter().find(is_ours) {
            return Err(format!("`{word}` cannot be passed to sbatch: --shards sets the array"));
        }
        if logs.contains('\\') {
            return Err(format!("Slurm cannot write logs into {logs}, which has a backslash"));
        }
        let names = ["--cpus-per-task", "--time", "--output"];
        let [shard, report] = self.options(names, &logs.replace('%', "%%"), "shard-%a.log");
        let (shards, links) = (self.shards, self.chain.links);
        Ok(format!(
            r#"submit() {{
  job=$(sbatch --parsable --nodes=1 --ntasks=1 --requeue --open-mode=append "$@")
  # A site's wrapper may print a banner first.
  job=$(printf '%s\n' "$job" | tail -n 1)
  job=${{job%%;*}}
}}
job=
for link in $(seq {links}); do
  submit {shard} \
    --array=1-{shards} ${{job:+--dependency=afterany:$job}} \
    --wrap "$fuzz --shard=\$SLURM_ARRAY_TASK_ID/{shards}"
  echo "job $job: shards 1 to {shards}, link $link of {links}"
done
submit {report} \
  --dependency="afterany:$job" --wrap "$report""#
        ))
    }

    /// `flux batch` has no arrays, but unlike `flux submit` it lets a launcher start tasks inside a job.
    fn flux(&self, logs: &str) -> Result<String, String> {
        if logs.contains("{{") {
            return Err(format!("Flux cannot write logs into {logs}, which has a double brace"));
        }
        let [shard, report] =
            self.options(["--cores-per-slot", "--time-limit", "--output"], logs, "shard-{{id}}.log");
        let (shards, links) = (self.shards, self.chain.links);
        Ok(format!(
            r#"submit() {{
  line=$1
  shift
  job=$(printf '#!/bin/sh\n%s\n' "$line" | flux batch --nslots=1 "$@")
}}
after=
for shard in $(seq {shards}); do
  job=
  for link in $(seq {links}); do
    submit "$fuzz --shard=$shard/{shards}" {shard} \
      ${{job:+--dependency=afterany:$job}}
    echo "job $job: shard $shard of {shards}, link $link of {links}"
  done
  after="$after --dependency=afterany:$job"
done
submit "$report" {report} $after"#
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The links, and each one's seconds of fuzzing and limit.
    fn chain(time: &str, walltime: &str) -> Result<(u32, u64, u64), String> {
        let parse = |text| humantime::parse_duration(text).ok();
        let Chain { links, times } = Chain::new(parse(time), parse(walltime))?;
        let (fuzzing, limit) = times.unwrap_or_default();
        Ok((links, fuzzing.as_secs(), limit.as_secs()))
    }

    #[test]
    fn time_is_divided_evenly_among_jobs_that_end_before_their_limit() {
        assert_eq!(chain("8h", "1h"), Ok((8, 3480, 3600)));
        assert_eq!(chain("90m", "1h"), Ok((2, 2700, 2820)));
        assert_eq!(chain("10m", "1h"), Ok((1, 600, 720)));
        assert_eq!(chain("8h", ""), Ok((1, 28800, 28920)));
        assert_eq!(chain("", "10m"), Ok((1, 540, 600)));
        assert_eq!(chain("", ""), Ok((1, 0, 0)));
        assert!(chain("8h", "1s").unwrap_err().contains("28800 jobs"));
    }
}
