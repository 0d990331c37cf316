//! Writes files so that a reader, or a kill, never meets half of one.

use std::{
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Component, Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::InputError;

/// Replaces a file in one step, and keeps its mode. A new script is made executable.
///
/// This is for offsmith's own records. What a person may have edited needs an `OwnedFolder` or [`write_new`].
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), InputError> {
    let mode = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file).map(|old| old.permissions());
    let written = draft(path, contents.as_ref(), mode).and_then(|draft| Ok(draft.persist(path)?));
    written.map(drop).map_err(|error| InputError::new(path, error))
}

/// Writes a file and replaces none: if `a.c` holds something else, it takes `a-2.c`, and so on.
/// Gives the path that holds `contents`.
pub(crate) fn write_new(
    path: &Path,
    contents: impl AsRef<[u8]>,
    mode: Option<Permissions>,
) -> Result<PathBuf, InputError> {
    let contents = contents.as_ref();
    let mut draft = draft(path, contents, mode).map_err(|error| InputError::new(path, error))?;
    let (mut place, mut number) = (path.to_owned(), 1);
    while !holds(&place, contents) {
        match draft.persist_noclobber(&place) {
            Ok(_) => break,
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
            Err(other) => return Err(InputError::new(place, other.error)),
        }
        number += 1;
        place = with_suffix(path, &format!("-{number}"));
    }
    Ok(place)
}

fn draft(path: &Path, contents: &[u8], mode: Option<Permissions>) -> io::Result<NamedTempFile> {
    let parent = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(parent)?;
    let usual = Permissions::from_mode(if contents.starts_with(b"#!") { 0o777 } else { 0o666 });
    let mut draft = tempfile::Builder::new().permissions(usual).tempfile_in(parent)?;
    if let Some(mode) = mode {
        draft.as_file().set_permissions(mode)?;
    }
    draft.write_all(contents)?;
    Ok(draft)
}

/// Whether `path` is a plain file with these contents.
pub(crate) fn holds(path: &Path, contents: &[u8]) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() == contents.len() as u64)
        && fs::read(path).is_ok_and(|own| own == contents)
}

/// `path` with `suffix` before its file's extensions.
pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extensions) = name.split_at(name.find('.').filter(|&at| at > 0).unwrap_or(name.len()));
    path.with_file_name(format!("{stem}{suffix}{extensions}"))
}

/// The path of `name` under `folder`, unless `..` or a link to a folder may lead elsewhere.
pub(crate) fn inside(folder: &Path, name: impl AsRef<Path>) -> Result<PathBuf, InputError> {
    let name = name.as_ref();
    if name.file_name().is_none() || name.components().any(|part| !matches!(part, Component::Normal(_))) {
        return Err(InputError::new(folder, format!("`{}` is outside this folder", name.display())));
    }
    let parents = name.ancestors().skip(1).filter(|parent| parent.file_name().is_some());
    match parents.map(|parent| folder.join(parent)).find(|parent| parent.is_symlink()) {
        Some(link) => Err(InputError::new(link, "a link to a folder, which is not followed")),
        None => Ok(folder.join(name)),
    }
}
