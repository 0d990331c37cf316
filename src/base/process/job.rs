//! One child under limits: its own process group, a time limit, caps on output and memory, a large
//! stack and no core file.

use std::{
    ffi::OsStr,
    fs::File,
    io,
    os::unix::process::{CommandExt, ExitStatusExt},
    path::Path,
    process::{Child, Command, Stdio},
    sync::Once,
    thread,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Resource, Rlimit, Signal, WaitId, WaitIdOptions, getrlimit, setrlimit, waitid},
};

use super::{
    Cancel, Cancelled, Ending, Finished,
    capture::{Capture, KEPT_BYTES},
    cleanup::{self, ProcessGroup},
    family,
};

/// The stack that children get, in KiB as `ulimit -s` counts. With OpenMP or OpenACC on, Fortran's
/// local arrays live there. It is finite so that runaway recursion is a crash and not a full memory.
pub(crate) const STACK_KIB: u64 = 512 << 10;
/// A child that writes this much to one stream is stopped.
const FLOOD_BYTES: usize = 256 << 20;
/// The resident memory that a child may hold, unless it is given another limit.
pub(crate) const MEMORY_BYTES: u64 = 8 << 30;
/// How soon a cancellation or a passed limit is noticed.
const TICK: Duration = Duration::from_millis(20);

/// A child to run.
#[derive(Debug)]
pub struct Job {
    command: Command,
    limit: Duration,
    heartbeat: Option<(&'static str, Duration)>,
    /// How much standard output is kept whole, if more than that stops it.
    whole_stdout: Option<usize>,
    memory: u64,
    grace: Duration,
}

impl Job {
    /// `program` in `folder`, with a minute to run and no input.
    pub fn new(program: impl AsRef<OsStr>, folder: &Path) -> Self {
        let mut command = Command::new(program);
        command.current_dir(folder).process_group(0);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let limit = Duration::from_secs(60);
        Self {
            command,
            limit,
            heartbeat: None,
            whole_stdout: None,
            memory: MEMORY_BYTES,
            grace: Duration::ZERO,
        }
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Sets environment variables.
    pub fn envs(
        mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        self.command.envs(variables);
        self
    }

    /// Passes on none of this process's environment.
    pub fn env_clear(mut self) -> Self {
        self.command.env_clear();
        self
    }

    /// Sets the time limit.
    pub fn limit(mut self, limit: Duration) -> Self {
        self.limit = limit;
        self
    }

    /// Sets the limit on resident memory. It is watched and not set as a resource limit, because GPU
    /// drivers and sanitizers reserve terabytes that they never touch.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = bytes;
        self
    }

    /// Starts the time limit afresh whenever `marker` appears on standard output. Until it first
    /// does, the limit is `start_up`.
    pub fn heartbeat(mut self, marker: &'static str, start_up: Duration) -> Self {
        self.heartbeat = Some((marker, start_up));
        self
    }

    /// Gives it a file to read, if there is one.
    pub fn stdin(mut self, file: Option<File>) -> Self {
        self.command.stdin(file.map_or_else(Stdio::null, Stdio::from));
        self
    }

    /// Keeps its standard output whole, and stops it as soon as that is longer than `bytes`.
    pub fn whole_stdout(mut self, bytes: usize) -> Self {
        self.whole_stdout = Some(bytes);
        self
    }

    /// Stops the child with SIGTERM, and with SIGKILL only after `grace`: a launcher needs that time
    /// to end tasks that are not in its process group.
    pub fn grace(mut self, grace: Duration) -> Self {
        self.grace = grace;
        self
    }

    /// Runs the child to its end, and then kills whatever it left running.
    pub fn run(mut self, cancel: &Cancel) -> Result<Finished, Cancelled> {
        cancel.check()?;
        set_inherited_limits();
        let started = Instant::now();
        let mut child = match self.spawn() {
            Ok(child) => child,
            Err(error) => {
                let program = self.command.get_program().display();
                return Ok(Finished::not_started(format!("cannot run {program}: {error}")));
            }
        };
        let group = ProcessGroup::of(&child);
        let mut streams = [
            Capture::new(child.stdout.take(), self.whole_stdout.unwrap_or(KEPT_BYTES)),
            Capture::new(child.stderr.take(), KEPT_BYTES),
        ];
        let stopped = self.watch(&group, &mut streams, cancel);
        if stopped != Ok(None) {
            self.stop(&group);
        }
        drop(group);
        let status = child.wait();
        streams.iter_mut().for_each(Capture::read);
        // The signal that cancelled this process may have reached the child too.
        cancel.check()?;
        let ending = stopped?.unwrap_or_else(|| match status {
            Ok(status) => {
                status.code().map_or(Ending::Signalled(status.signal().unwrap_or(0)), Ending::Exited)
            }
            Err(error) => Ending::NotStarted(format!("cannot wait for a child: {error}")),
        });
        let [stdout, stderr] = streams.map(Capture::into_text);
        Ok(Finished { ending, stdout, stderr, elapsed: started.elapsed() })
    }

    /// A script that was just written is busy while another thread's new child still has it open.
    fn spawn(&mut self) -> io::Result<Child> {
        self.command.env(cleanup::guard_children()?, "1");
        for _ in 0..50 {
            match self.command.spawn() {
                Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => thread::sleep(TICK),
                result => return result,
            }
        }
        self.command.spawn()
    }

    /// Collects output until the child exits (`None`) or has to be stopped.
    fn watch(
        &self,
        group: &ProcessGroup,
        streams: &mut [Capture; 2],
        cancel: &Cancel,
    ) -> Result<Option<Ending>, Cancelled> {
        let mut limit = self.heartbeat.map_or(self.limit, |(_, start_up)| start_up);
        let (mut since, mut weighed) = (Instant::now(), Instant::now());
        let mut pause = Duration::from_micros(100);
        loop {
            if !wait_for_output(streams) {
                thread::sleep(pause);
                pause = TICK.min(pause * 2);
            }
            let seen = streams[0].kept.len();
            streams.iter_mut().for_each(Capture::read);
            if let Some((marker, _)) = self.heartbeat {
                let fresh = &streams[0].kept[seen.saturating_sub(marker.len() - 1)..];
                if fresh.windows(marker.len()).any(|window| window == marker.as_bytes()) {
                    (limit, since) = (self.limit, Instant::now());
                }
            }
            cancel.check()?;
            if streams[0].total > self.whole_stdout.unwrap_or(FLOOD_BYTES) || streams[1].total > FLOOD_BYTES {
                return Ok(Some(Ending::Flooded));
            } else if has_exited(group) {
                return Ok(None);
            } else if since.elapsed() > limit {
                return Ok(Some(Ending::TimedOut(limit)));
            } else if weighed.elapsed() > family::CENSUS_LIFE {
                weighed = Instant::now();
                if family::resident_bytes(group.0) > self.memory {
                    return Ok(Some(Ending::Swelled(self.memory)));
                }
            }
        }
    }

    fn stop(&self, group: &ProcessGroup) {
        if !self.grace.is_zero() {
            group.signal(Signal::TERM);
            let asked = Instant::now();
            while !has_exited(group) && asked.elapsed() < self.grace {
                thread::sleep(TICK);
            }
        }
        family::kill(group.0);
    }
}

/// Waits up to a tick for output; false at once when both streams have ended.
fn wait_for_output(streams: &[Capture; 2]) -> bool {
    let open = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut pipes: Vec<_> = open.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    !pipes.is_empty() && poll(&mut pipes, Timespec::try_from(TICK).ok().as_ref()).is_ok()
}

/// Whether the group's leader has exited; it is not reaped.
fn has_exited(group: &ProcessGroup) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(waitid(WaitId::Pid(group.0), options), Ok(None) | Err(rustix::io::Errno::INTR))
}

/// Children inherit these limits from this process, which spares a hook between fork and exec.
fn set_inherited_limits() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for (resource, wanted) in [(Resource::Core, 0), (Resource::Stack, STACK_KIB << 10)] {
            let maximum = getrlimit(resource).maximum;
            let current = Some(maximum.map_or(wanted, |maximum| maximum.min(wanted)));
            let _ = setrlimit(resource, Rlimit { current, maximum });
        }
    });
}
