//! Tells what a launcher says from what its program does. Its lines name nodes and jobs, which change
//! from run to run.

use std::sync::LazyLock;

use regex::Regex;

use super::judge;
use crate::{
    base::process::{Cancelled, Ending, Finished},
    toolchain::LAUNCHED,
};

/// How the lines of Slurm's `srun` and of `flux run` start, as an extended regular expression that `grep` takes too.
pub(crate) const LAUNCHERS_LINE: &str =
    r"^(srun|slurmstepd[^ :]*|flux-job): |^[0-9.]+s: (job\.exception|flux-shell)|^\[[-0-9T:.]+\] error: ";

/// What became of a run through a launcher or a container.
enum Launched {
    /// The program ran to its end or to a limit, or did not start.
    Ended(Finished),
    /// Its node failed, or its job was ended by someone else.
    Lost(Finished),
}

/// Makes an `attempt` at a run through a launcher or a container, and more if its node is lost. What
/// it gives is the program's own output and ending.
pub(super) fn despite_lost_nodes(
    attempt: impl Fn() -> Result<Finished, Cancelled>,
) -> Result<Finished, Cancelled> {
    const ATTEMPTS: u32 = 3;
    let mut made = 0;
    loop {
        made += 1;
        match Launched::read(attempt()?) {
            Launched::Lost(_) if made < ATTEMPTS => {}
            Launched::Lost(finished) | Launched::Ended(finished) => return Ok(finished),
        }
    }
}

impl Launched {
    /// Leaves in `finished` only what the program printed, and how it ended.
    fn read(mut finished: Finished) -> Self {
        static OWN: LazyLock<Regex> = LazyLock::new(|| Regex::new(LAUNCHERS_LINE).expect("valid"));
        static LOSS: LazyLock<Regex> = LazyLock::new(|| {
            let slurm = "Node failure|has been revoked|oom.kill|Out Of Memory|execve|[Cc]ould ?n.t chdir|DUE TO (NODE|TIME|PREEMPT|JOB)";
            Regex::new(&format!("{slurm}|type=(node-failure|timeout|exec)|lost contact")).expect("valid")
        });
        static CANCELLATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"CANCELLED AT|Job step aborted|Force Terminated|job\.exception").expect("valid")
        });
        let Some(at) = finished.stdout.find(LAUNCHED) else {
            let mut said = finished.stderr.lines();
            let said = said.clone().find(|line| line.contains("error")).or(said.next()).unwrap_or_default();
            let reason = format!("the program was never launched ({}) {said}", finished.ending);
            return Self::Ended(Finished { ending: Ending::NotStarted(reason), ..finished });
        };
        finished.stdout.drain(..at + LAUNCHED.len());
        let (own, programs): (Vec<_>, Vec<_>) =
            finished.stderr.split_inclusive('\n').partition(|line| OWN.is_match(line));
        // To stop a program that hangs, offsmith cancels its step.
        let was_stopped = matches!(finished.ending, Ending::TimedOut(_) | Ending::Flooded);
        let loss =
            own.iter().find(|line| LOSS.is_match(line) || (!was_stopped && CANCELLATION.is_match(line)));
        match loss.map(|line| Ending::NotStarted(line.trim().to_owned())) {
            Some(ending) => Self::Lost(Finished { ending, ..finished }),
            None => {
                let (ending, stderr) = (judge::through_shell(&finished.ending), programs.concat());
                Self::Ended(Finished { ending, stderr, ..finished })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn read(ending: Ending, stderr: &str) -> Launched {
        let (stdout, stderr) = (format!("{LAUNCHED}s 1\n"), stderr.to_owned());
        Launched::read(Finished { ending, stdout, stderr, elapsed: Duration::ZERO })
    }

    #[test]
    fn a_launchers_report_of_a_task_is_not_the_programs() {
        let timed_out = Ending::TimedOut(Duration::ZERO);
        for (ending, report, wanted) in [
            (
                Ending::Exited(139),
                "srun: error: n17: task 0: Segmentation fault (core dumped)",
                Ending::Signalled(11),
            ),
            (Ending::Exited(3), "srun: error: n4: task 0: Exited with exit code 3", Ending::Exited(3)),
            (Ending::Exited(134), "flux-job: task(s) Aborted", Ending::Signalled(6)),
            (
                timed_out.clone(),
                "slurmstepd-n4: error: *** STEP 7.0 ON n4 CANCELLED AT 2030-01-01T00:00:00 ***",
                timed_out,
            ),
        ] {
            let Launched::Ended(run) = read(ending, &format!("own words\n{report}\n")) else {
                panic!("{report}")
            };
            assert_eq!((run.ending, &*run.stdout, &*run.stderr), (wanted, "s 1\n", "own words\n"));
        }
    }

    #[test]
    fn a_lost_node_is_no_result_however_the_launcher_ends() {
        for (ending, report) in [
            (Ending::Exited(0), "srun: error: Node failure on n4"),
            (Ending::TimedOut(Duration::ZERO), "srun: error: Node failure on n4"),
            (Ending::Exited(1), "[2030-01-01T00:00:00.123] error: *** STEP 7.0 ON n4 CANCELLED AT 2030 ***"),
            (Ending::Exited(1), "3.250s: job.exception f2Ab type=node-failure severity=0 on n4"),
        ] {
            assert!(matches!(read(ending, report), Launched::Lost(_)), "{report}");
        }
    }
}
