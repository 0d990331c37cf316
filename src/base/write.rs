//! Writes files so that a reader, or a kill, never meets half of one.

use std::{
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use super::InputError;

/// Replaces a file in one step. A script is made executable.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), InputError> {
    let contents = contents.as_ref();
    let parent = path.parent().unwrap_or(Path::new(""));
    let mode = if contents.starts_with(b"#!") { 0o777 } else { 0o666 };
    let write = || -> io::Result<()> {
        fs::create_dir_all(parent)?;
        let mut draft =
            tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(parent)?;
        draft.write_all(contents)?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(|error| InputError::new(path, error))
}
