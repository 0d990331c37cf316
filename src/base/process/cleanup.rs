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
    process::{Child, Command, Stdio},
    sync::{LazyLock, Mutex, PoisonError},
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::TempDir;

fn watchdog(script: &str, argument: &OsStr) -> Option<Child> {
    Command::new("/bin/sh")
        .args(["-c", &format!("trap '' HUP INT TERM USR1; {script}"), "offsmith-watchdog"])
        .arg(argument)
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()
}

/// The process groups that are running; the watchdog gets the whole list after each change.
struct LiveGroups {
    ids: BTreeSet<i32>,
    watchdog: Option<Child>,
}

static LIVE_GROUPS: LazyLock<Mutex<LiveGroups>> = LazyLock::new(|| {
    let script = "while read -r line; do live=$line; done; for id in $live; do kill -s KILL -- -$id; done";
    Mutex::new(LiveGroups { ids: BTreeSet::new(), watchdog: watchdog(script, OsStr::new("")) })
});

fn change_live_groups(change: impl FnOnce(&mut BTreeSet<i32>) -> bool) {
    let mut live = LIVE_GROUPS.lock().unwrap_or_else(PoisonError::into_inner);
    change(&mut live.ids);
    let line: String = live.ids.iter().map(|id| format!("{id} ")).chain(["\n".to_owned()]).collect();
    if let Some(pipe) = live.watchdog.as_mut().and_then(|watchdog| watchdog.stdin.as_mut()) {
        let _ = pipe.write_all(line.as_bytes());
    }
}

/// A child's process group, killed when this is dropped. Drop it before the child is reaped: until
/// then no other process can get its id.
pub(super) struct Group(pub(super) Pid);

impl Group {
    pub(super) fn of(child: &Child) -> Self {
        let leader = Pid::from_child(child);
        change_live_groups(|ids| ids.insert(leader.as_raw_pid()));
        Self(leader)
    }

    pub(super) fn signal(&self, signal: Signal) {
        let _ = kill_process_group(self.0, signal);
    }

    /// Kills the leader's descendants that have moved to a group of their own, as under `timeout`.
    pub(super) fn kill_strays(&self) {
        let processes: Vec<(i32, i32)> = fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| parentage(&entry.path()))
            .collect();
        let mut family = BTreeSet::from([self.0.as_raw_pid()]);
        while let Some(&(id, _)) =
            processes.iter().find(|(id, parent)| family.contains(parent) && !family.contains(id))
        {
            family.insert(id);
        }
        for id in family.into_iter().filter_map(Pid::from_raw) {
            let _ = kill_process(id, Signal::KILL);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        change_live_groups(|ids| ids.remove(&self.0.as_raw_pid()));
    }
}

/// The id of the process at a `/proc` entry, and its parent's.
fn parentage(entry: &Path) -> Option<(i32, i32)> {
    let id = entry.file_name()?.to_str()?.parse().ok()?;
    let stat = fs::read(entry.join("stat")).ok()?;
    let parent =
        String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
    Some((id, parent))
}

/// A temporary folder that is removed however this process ends.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    watchdog: Option<Child>,
}

impl Scratch {
    /// Makes a new folder in `parent`, and `parent` if it is missing.
    pub fn new(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let folder = tempfile::Builder::new().prefix("offsmith-").tempdir_in(parent.canonicalize()?)?;
        // The second try is for files that a child wrote while it was being killed.
        let script = r#"read -r line; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }"#;
        Ok(Self { watchdog: watchdog(script, folder.path().as_os_str()), folder })
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(watchdog) = &mut self.watchdog {
            // Waiting closes the pipe first.
            let _ = watchdog.wait();
        }
    }
}
