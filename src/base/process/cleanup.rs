//! Leaves no process and no folder behind, even after `kill -9`.
//!
//! A process cannot clean up after its own SIGKILL. So a small shell waits on a pipe from it, and
//! does the work when the pipe closes.

use std::{
    collections::BTreeSet,
    ffi::OsStr,
    fs,
    io::{self, Write},
    os::unix::process::CommandExt,
    path::Path,
    process::{self, Child, Command, Stdio},
    sync::LazyLock,
    time::UNIX_EPOCH,
};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

fn watchdog(script: &str, argument: &OsStr) -> io::Result<Child> {
    let script = format!("trap '' HUP INT TERM USR1 ALRM; PATH=/usr/bin:/bin:$PATH; {script}");
    Command::new("/bin/sh")
        .args(["-c", &script, "offsmith-watchdog"])
        .arg(argument)
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| io::Error::other(format!("cannot start /bin/sh as a watchdog: {error}")))
}

/// Kills the groups that were running, and then whatever has left them and still has the variable
/// `$1`. The later rounds are for what was being forked during the first.
const KILL_CHILDREN: &str = r#"while read -r line; do live=$line; done
for id in $live; do kill -s KILL -- -$id; done
for round in 1 2 3; do
  for file in $(grep -lsF -e "$1=" /proc/[0-9]*/environ); do
    id=${file#/proc/}; kill -s KILL "${id%/environ}" && found=$round
  done
  [ "$found" = $round ] || break
done"#;

/// The process groups that are running; the watchdog gets the whole list after each change.
struct LiveGroups {
    ids: BTreeSet<i32>,
    watchdog: Option<Child>,
}

static LIVE_GROUPS: Mutex<LiveGroups> = Mutex::new(LiveGroups { ids: BTreeSet::new(), watchdog: None });

/// Makes sure that the watchdog runs, and gives the variable by which it knows this process's descendants.
pub(super) fn guard_children() -> io::Result<&'static str> {
    static MARK: LazyLock<String> = LazyLock::new(|| {
        format!("OFFSMITH_PARENT_{}_{:x}", process::id(), UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos())
    });
    let mut live = LIVE_GROUPS.lock();
    if live.watchdog.as_mut().is_none_or(|watchdog| !matches!(watchdog.try_wait(), Ok(None))) {
        live.watchdog = Some(watchdog(KILL_CHILDREN, MARK.as_ref())?);
    }
    Ok(&MARK)
}

fn change_live_groups(change: impl FnOnce(&mut BTreeSet<i32>) -> bool) {
    let mut live = LIVE_GROUPS.lock();
    change(&mut live.ids);
    let line: String = live.ids.iter().map(|id| format!("{id} ")).chain(["\n".to_owned()]).collect();
    if let Some(pipe) = live.watchdog.as_mut().and_then(|watchdog| watchdog.stdin.as_mut()) {
        let _ = pipe.write_all(line.as_bytes());
    }
}

/// A child's process group, killed when this is dropped. Drop it before the child is reaped: until
/// then no other process can get its id.
pub(super) struct ProcessGroup(pub(super) Pid);

impl ProcessGroup {
    pub(super) fn of(child: &Child) -> Self {
        let leader = Pid::from_child(child);
        change_live_groups(|ids| ids.insert(leader.as_raw_pid()));
        Self(leader)
    }

    pub(super) fn signal(&self, signal: Signal) {
        let _ = kill_process_group(self.0, signal);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        change_live_groups(|ids| ids.remove(&self.0.as_raw_pid()));
    }
}

/// A temporary folder that is removed however this process ends.
#[derive(Debug)]
pub(crate) struct Scratch {
    folder: TempDir,
    watchdog: Child,
}

impl Scratch {
    /// Makes a new folder in `parent`, and `parent` if it is missing.
    pub(crate) fn new(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let folder = tempfile::Builder::new().prefix("offsmith-").tempdir_in(parent.canonicalize()?)?;
        // The second try is for files that a child wrote while it was being killed.
        let script = r#"read -r line; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }"#;
        Ok(Self { watchdog: watchdog(script, folder.path().as_os_str())?, folder })
    }

    /// Its absolute path.
    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.watchdog.wait();
    }
}
