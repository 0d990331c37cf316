//! Keeps two runs from doing the same work in one folder, on any file system.
//!
//! A run first writes a file under a name of its own and then looks for others, so of two runs at
//! least one sees the other. Nothing relies on `flock` or on the clocks of two machines agreeing.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::Shard;
use crate::{
    base::{
        InputError,
        process::{Cancel, Cancelled},
    },
    toolchain::node_name,
};

const LOCKS: &str = "locks";
/// How often a run shows that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// A run on another machine that shows nothing for this long has died.
const SILENCE: Duration = Duration::from_secs(30);

/// Why a run did not get its lock.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LockError {
    /// Another run is doing the same work.
    #[error("{} is in use by process {pid} on {node} (shard {shard})", .folder.display())]
    #[allow(missing_docs, reason = "the message says what they are")]
    InUse { folder: PathBuf, node: String, pid: u32, shard: Shard },
    /// A file could not be read or written.
    #[error(transparent)]
    Storage(#[from] InputError),
    /// The wait for a silent run was cancelled.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The first line of a lock file. The second counts heartbeats.
#[derive(Serialize, Deserialize)]
struct LockHolder {
    shard: Shard,
    node: String,
    pid: u32,
    /// The boot and namespace within which `pid` has its meaning.
    realm: Option<String>,
    /// When that process started, which tells it from a later one with its id.
    born: Option<String>,
}

fn realm() -> Option<String> {
    let boot = procfs::sys::kernel::random::boot_id().ok()?;
    Some(format!("{} {}", boot.trim(), fs::read_link("/proc/self/ns/pid").ok()?.display()))
}

/// When a process started, if it still runs.
fn birth(pid: u32) -> Option<String> {
    let stat = procfs::process::Process::new(pid.try_into().ok()?).ok()?.stat().ok()?;
    (stat.state != 'Z').then(|| stat.starttime.to_string())
}

/// The right to write one shard's files, until it is dropped.
pub(crate) struct Lock {
    path: PathBuf,
    /// Dropping it stops the heartbeat.
    _alive: mpsc::Sender<()>,
}

impl Lock {
    /// Takes it, unless a live run has it. `waiting` is told of each other machine that it must wait for.
    pub(crate) fn take(
        folder: &Path,
        shard: Shard,
        cancel: &Cancel,
        waiting: impl Fn(&str),
    ) -> Result<Self, LockError> {
        Self::take_after(folder, shard, SILENCE, cancel, waiting)
    }

    fn take_after(
        folder: &Path,
        shard: Shard,
        silence: Duration,
        cancel: &Cancel,
        waiting: impl Fn(&str),
    ) -> Result<Self, LockError> {
        let locks = folder.join(LOCKS);
        let unusable = |error| InputError::new(&locks, error);
        let lock = Self::announce(&locks, shard).map_err(unusable)?;
        let entries =
            fs::read_dir(&locks).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(unusable)?;
        let others =
            entries.iter().map(fs::DirEntry::path).filter(|path| path.file_name() != lock.path.file_name());
        // All are read before any is waited for, so that one silence serves for all.
        let seen: Vec<_> = others.filter_map(|path| Some((fs::read_to_string(&path).ok()?, path))).collect();
        let deadline = Instant::now() + silence;
        for (text, path) in seen {
            // A file without its first line is still being written; its writer will see this one.
            let holder = text.lines().next().and_then(|line| serde_json::from_str::<LockHolder>(line).ok());
            let Some(holder) = holder.filter(|holder| holder.shard.overlaps(shard)) else { continue };
            let is_alive = match &holder.realm {
                Some(_) if holder.realm == realm() => {
                    holder.born.is_some() && birth(holder.pid) == holder.born
                }
                _ => {
                    waiting(&holder.node);
                    changes_before(&path, &text, deadline, cancel)?
                }
            };
            if is_alive {
                let LockHolder { node, pid, shard, .. } = holder;
                return Err(LockError::InUse { folder: folder.to_owned(), node, pid, shard });
            }
            let _ = fs::remove_file(path);
        }
        Ok(lock)
    }

    fn announce(locks: &Path, shard: Shard) -> io::Result<Self> {
        let pid = std::process::id();
        let holder = LockHolder { shard, node: node_name(), pid, realm: realm(), born: birth(pid) };
        let line = serde_json::to_string(&holder)? + "\n";
        fs::create_dir_all(locks)?;
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let mut draft = tempfile::Builder::new().prefix("run-").rand_bytes(12).make_in(locks, create)?;
        draft.write_all(line.as_bytes())?;
        draft.as_file().sync_all()?;
        let (file, path) = draft.keep()?;
        let (alive, dropped) = mpsc::channel();
        let heart = thread::Builder::new().spawn(move || {
            for beat in
                (0u64..).take_while(|_| dropped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout))
            {
                // A network file system shows a write to others only once it is synchronised.
                let _ = file.write_all_at(format!("{beat}\n").as_bytes(), line.len() as u64);
                let _ = file.sync_data();
            }
        });
        let lock = Self { path, _alive: alive };
        heart.map(|_| lock).map_err(|error| io::Error::other(format!("cannot start a thread: {error}")))
    }

    /// Fails if another run has taken this one for dead, as after a long suspension.
    pub(crate) fn check(&self) -> Result<(), InputError> {
        match fs::File::open(&self.path) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::StaleNetworkFileHandle
                ) =>
            {
                Err(InputError::new(
                    &self.path,
                    "the lock is gone: another run has taken over, or the folder was removed",
                ))
            }
            _ => Ok(()),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Whether a file that held `text` gets other contents in time.
fn changes_before(path: &Path, text: &str, deadline: Instant, cancel: &Cancel) -> Result<bool, LockError> {
    loop {
        cancel.check()?;
        match fs::read_to_string(path) {
            Ok(now) if now != text => return Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
            _ if Instant::now() >= deadline => return Ok(false),
            _ => thread::sleep(Duration::from_millis(100)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(folder: &Path, shard: &str, silence: Duration) -> Result<Lock, LockError> {
        Lock::take_after(folder, shard.parse().unwrap(), silence, &Cancel::new(), |_| ())
    }

    #[test]
    fn only_shards_of_one_division_run_together() {
        let folder = tempfile::tempdir().unwrap();
        let first = take(folder.path(), "1/2", SILENCE).unwrap();
        let free = ["1/2", "2/2", "1/1", "2/3"].map(|shard| take(folder.path(), shard, SILENCE).is_ok());
        assert_eq!(free, [false, true, false, false]);
        drop(first);
        assert!(take(folder.path(), "1/1", SILENCE).is_ok());
    }

    #[test]
    fn a_run_on_another_machine_holds_the_lock_while_its_heart_beats() {
        let folder = tempfile::tempdir().unwrap();
        let remote = take(folder.path(), "1/1", SILENCE).unwrap();
        let text = fs::read_to_string(&remote.path).unwrap();
        let here = realm().unwrap();
        fs::write(&remote.path, text.replace(&here, &"x".repeat(here.len()))).unwrap();
        assert!(matches!(take(folder.path(), "1/1", SILENCE), Err(LockError::InUse { .. })));
        assert!(remote.check().is_ok());

        assert!(take(folder.path(), "1/1", Duration::ZERO).is_ok());
        assert!(remote.check().is_err());
    }
}
