//! Lets commands take turns at changing a folder.
//!
//! Creating a file exclusively works on NFS and on the parallel file systems that have no `flock`.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::{FileExt, MetadataExt},
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use super::InputError;

/// The file that is in a folder while a command changes it.
pub(super) const TURN_FILE: &str = ".offsmith-lock";
/// A command that writes nothing for this long was killed.
const SILENCE: Duration = Duration::from_secs(15);

/// The right to change a folder, until it is dropped.
pub(super) struct Turn {
    path: PathBuf,
    file: File,
}

impl Turn {
    /// Waits for the command whose turn it is.
    pub(super) fn take(folder: &Path) -> Result<Self, InputError> {
        Self::take_after(folder.join(TURN_FILE), SILENCE).map_err(|error| InputError::new(folder, error))
    }

    fn take_after(path: PathBuf, silence: Duration) -> io::Result<Self> {
        let (mut seen, mut since) = (None, Instant::now());
        loop {
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                file => return Ok(Self { file: file?, path }),
            }
            let now = fs::symlink_metadata(&path).ok().map(|file| (file.ino(), file.modified().ok()));
            if now.is_none() || now != seen {
                (seen, since) = (now, Instant::now());
            } else if since.elapsed() >= silence {
                match fs::remove_file(&path) {
                    // Another command that waited has been quicker.
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    removed => removed?,
                }
            }
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// Shows that the command is alive. Fails if another has taken it for dead, as after a suspension.
    pub(super) fn renew(&self) -> Result<(), InputError> {
        if !self.is_ours() {
            return Err(InputError::new(&self.path, "another command has taken over this folder"));
        }
        self.file.write_all_at(b"\n", 0).map_err(|error| InputError::new(&self.path, error))
    }

    fn is_ours(&self) -> bool {
        let files = self.file.metadata().ok().zip(fs::symlink_metadata(&self.path).ok());
        files.is_some_and(|(ours, there)| ours.ino() == there.ino())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if self.is_ours() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_command_loses_its_turn_and_learns_so() {
        let folder = tempfile::tempdir().unwrap();
        let silent = Turn::take(folder.path()).unwrap();
        let next = Turn::take_after(folder.path().join(TURN_FILE), Duration::ZERO).unwrap();
        assert!(silent.renew().is_err());
        drop(silent);
        assert!(next.renew().is_ok());
    }
}
