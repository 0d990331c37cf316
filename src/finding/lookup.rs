//! Finds findings: under a folder, and by id.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::{Entry, FINDING_FILE, FINDINGS, SET_ASIDE};
use crate::{
    base::{self, InputError},
    run::Cell,
};

/// How many hexadecimal digits end an id.
const ID_DIGITS: usize = 6;

impl Entry {
    /// Each finding directly under `parent` by name, or what is wrong with it; none if `parent` does not exist.
    pub fn each(parent: &Path) -> Result<Vec<Result<Self, InputError>>, InputError> {
        Ok(Self::one_by_one(parent)?.collect())
    }

    /// The same, each read when its turn comes.
    pub(crate) fn one_by_one(
        parent: &Path,
    ) -> Result<impl Iterator<Item = Result<Self, InputError>> + use<>, InputError> {
        Ok(folders(parent)?.into_iter().map(|folder| read_listed(&folder)))
    }

    /// Reads every finding directly under `parent`.
    pub fn read_all(parent: &Path) -> Result<Vec<Self>, InputError> {
        Self::each(parent)?.into_iter().collect()
    }

    /// The same, with a warning in place of each that is damaged.
    pub fn read_whole(parent: &Path) -> Result<Vec<Self>, InputError> {
        let warn = |error: &InputError| eprintln!("warning: {error}; this finding is left out");
        Ok(Self::each(parent)?.into_iter().filter_map(|entry| entry.inspect_err(warn).ok()).collect())
    }

    /// The finding in a campaign's folder, set aside or not, that a cell has been counted for.
    /// A damaged finding explains nothing, and so is made again.
    pub fn with_cell(out: &Path, cell: &Cell) -> Result<Option<Self>, InputError> {
        let all = [folders(&out.join(FINDINGS))?, folders(&out.join(SET_ASIDE))?].concat();
        Ok(all
            .iter()
            .filter(|folder| Self::has_cell(folder, cell))
            .find_map(|folder| read_listed(folder).ok()))
    }

    /// The findings directly under `parent` whose ids are `wanted`, or what is wrong with each.
    pub fn each_of(
        parent: &Path,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Result<Self, InputError>>, InputError> {
        let is_wanted = |folder: &&PathBuf| wanted(&folder.file_name().unwrap_or_default().to_string_lossy());
        Ok(folders(parent)?.iter().filter(is_wanted).map(|folder| read_listed(folder)).collect())
    }

    /// The finding that `name` is the folder of, or else the one under `parent` that it is the ID of.
    pub fn find(name: &str, parent: &Path) -> Result<Self, InputError> {
        if Self::is_folder(Path::new(name)) {
            return read_named(Path::new(name));
        }
        let folders = folders(parent)?;
        let ids = folders
            .iter()
            .map(|folder| (folder.file_name().and_then(|id| id.to_str()).unwrap_or(""), folder));
        read_listed(select(name, ids).map_err(|message| InputError::new(parent, message))?)
    }

    /// Whether a folder is a finding's, or a part of one.
    pub fn is_folder(folder: &Path) -> bool {
        static ID: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("-(omp|acc)-[cf]-.*-[0-9a-f]{6}$").expect("a valid pattern"));
        let is_id = ID.is_match(&folder.file_name().unwrap_or_default().to_string_lossy());
        folder.join(FINDING_FILE).symlink_metadata().is_ok() || (is_id && folder.is_dir())
    }
}

fn folders(parent: &Path) -> Result<Vec<PathBuf>, InputError> {
    let listing = match fs::read_dir(parent) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing.map_err(|error| InputError::new(parent, error))?,
    };
    let finished = listing.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut folders: Vec<_> =
        finished.map(|entry| entry.path()).filter(|path| Entry::is_folder(path)).collect();
    folders.sort();
    Ok(folders)
}

/// The names of the findings' folders directly under `parent`.
pub(super) fn ids(parent: &Path) -> Result<Vec<String>, InputError> {
    Ok(folders(parent)?.iter().filter_map(|folder| Some(folder.file_name()?.to_str()?.to_owned())).collect())
}

fn read_listed(folder: &Path) -> Result<Entry, InputError> {
    if folder.is_symlink() {
        return Err(InputError::new(folder, "a link to a folder, which is not followed"));
    }
    read_named(folder)
}

fn read_named(folder: &Path) -> Result<Entry, InputError> {
    if folder.join(FINDING_FILE).symlink_metadata().is_err() {
        let remedy = "copy it again, or reduce its case again";
        return Err(InputError::new(folder, format!("{FINDING_FILE} is missing ({remedy})")));
    }
    Entry::read(folder)
}

/// Whether `name` is the start or the last six characters of `id`.
pub(crate) fn is_called(id: &str, name: &str) -> bool {
    let (id, name) = (id.to_lowercase(), name.to_lowercase());
    !name.is_empty() && (id.starts_with(&name) || (name.len() == ID_DIGITS && id.ends_with(&name)))
}

/// The item that `name` is the ID of: its whole id, or else the start or the last six characters of only
/// one item's. An item may come with several ids.
pub(crate) fn select<'i, T>(
    name: &str,
    ids: impl Iterator<Item = (&'i str, &'i T)> + Clone,
) -> Result<&'i T, String> {
    if let Some((_, item)) = ids.clone().find(|(id, _)| id.eq_ignore_ascii_case(name)) {
        return Ok(item);
    }
    let wanted = name.to_lowercase();
    let starts = |id: &str| id.to_lowercase().starts_with(&wanted);
    let mut matches = ids.clone().filter(|(id, _)| is_called(id, name));
    let (first, item) =
        matches.next().ok_or_else(|| base::unknown("finding", name, ids.map(|(id, _)| id)))?;
    match matches.find(|(_, other)| !std::ptr::eq(*other, item)) {
        None => Ok(item),
        Some((second, _)) => Err(format!(
            "`{name}` {} both `{first}` and `{second}`",
            if starts(first) { "starts" } else { "ends" }
        )),
    }
}
