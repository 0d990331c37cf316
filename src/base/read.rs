//! Reads files that users name, within limits.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use bstr::{BString, ByteSlice};

use super::InputError;

/// The largest file that is read whole, in bytes, unless its kind has a lower limit.
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Opens a regular file. Anything else is refused unopened, since a FIFO or a terminal would block.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    if fs::metadata(path)?.is_file() { File::open(path) } else { Err(io::Error::other("not a regular file")) }
}

/// A file's bytes without a byte-order mark; one larger than `limit` is refused.
pub(crate) fn read_at_most(path: &Path, limit: usize) -> Result<BString, InputError> {
    let bytes = read_exactly(path, limit)?;
    Ok(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).into())
}

/// The same with its mark.
pub(crate) fn read_exactly(path: &Path, limit: usize) -> Result<BString, InputError> {
    let mut bytes = Vec::new();
    open_file(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| InputError::new(path, error))?;
    if bytes.len() > limit {
        return Err(InputError::new(path, format!("larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes.into())
}

/// The same within [`MAX_FILE_BYTES`].
pub(crate) fn read_bytes(path: &Path) -> Result<BString, InputError> {
    read_at_most(path, MAX_FILE_BYTES)
}

/// The same with LF line ends. The text may be in any encoding.
pub(crate) fn read_text(path: &Path) -> Result<BString, InputError> {
    Ok(read_bytes(path)?.replace("\r\n", "\n").into())
}

/// The entry of `folder` that is called `name`, in any letter case; the exact spelling wins.
pub(crate) fn find_file(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    let entries = fs::read_dir(folder).ok()?.flatten();
    entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
}
