//! Findings on disk. Processes on several machines may share the folders, so every change is a
//! rename or the creation of an empty file.

use std::{
    ffi::OsString,
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Component, Path, PathBuf},
};

use super::{Attachment, Finding, Standing, pages};
use crate::{
    base::{self, InputError},
    run::Cell,
};

/// The file that makes a folder a finding.
pub const FINDING_FILE: &str = "finding.json";
/// Where a campaign's folder keeps its findings.
pub const FINDINGS: &str = "findings";
/// Where it keeps reduced failures that are not reported as bugs.
pub const SET_ASIDE: &str = "set-aside";
/// Where a finding's folder keeps one empty file for each of its cells.
const CELLS: &str = "cells";

/// A finding and its folder, in a campaign or a corpus.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Where it is.
    pub folder: PathBuf,
    /// What it holds.
    pub finding: Finding,
}

impl Entry {
    /// Reads a finding's folder.
    pub fn read(folder: &Path) -> Result<Self, InputError> {
        let path = folder.join(FINDING_FILE);
        let mut finding: Finding = base::read_json(&path, Finding::VERSION)?;
        if !stays_inside(&finding.id) || finding.id.contains('/') {
            return Err(InputError::new(&path, format!("the id `{}` cannot name a folder", finding.id)));
        }
        if finding.reproducer.sources.is_empty() {
            return Err(InputError::new(&path, "the reproducer has no source file"));
        }
        for file in finding.attachments_mut() {
            if !stays_inside(&file.name) {
                return Err(InputError::new(
                    &path,
                    format!("`{}` is outside the finding's folder", file.name),
                ));
            }
            file.text = base::read_text(&folder.join(&file.name))?;
        }
        Ok(Self { folder: folder.to_owned(), finding })
    }

    /// The findings' folders directly under `parent`, by name; none if it does not exist.
    pub fn folders(parent: &Path) -> Result<Vec<PathBuf>, InputError> {
        let listing = match fs::read_dir(parent) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(|error| InputError::new(parent, error))?,
        };
        let finished =
            listing.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut folders: Vec<_> =
            finished.map(|entry| entry.path()).filter(|folder| folder.join(FINDING_FILE).exists()).collect();
        folders.sort();
        Ok(folders)
    }

    /// Reads every finding directly under `parent`.
    pub fn read_all(parent: &Path) -> Result<Vec<Self>, InputError> {
        Self::folders(parent)?.iter().map(|folder| Self::read(folder)).collect()
    }

    /// What a campaign's folder has, set aside or not, that a toolchain of `family` may share.
    pub fn relevant(out: &Path, toolchain: &str, family: &str) -> Result<Vec<Self>, InputError> {
        let mut entries = Self::read_all(&out.join(FINDINGS))?;
        entries.extend(Self::read_all(&out.join(SET_ASIDE))?);
        entries.retain(|Self { finding, .. }| match finding.row(toolchain) {
            Some(row) => {
                row.standing != Standing::Correct
                    && finding.home().is_some_and(|home| home.toolchain.family == family)
            }
            None => finding.rows(Standing::Incorrect).any(|row| row.toolchain.family == family),
        });
        Ok(entries)
    }

    /// Puts a finding under `parent`, whole or not at all. `None` if one with its id is there.
    pub fn create(parent: &Path, finding: Finding) -> Result<Option<Self>, InputError> {
        let folder = parent.join(&finding.id);
        let staging = fs::create_dir_all(parent)
            .and_then(|()| {
                tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempdir_in(parent)
            })
            .map_err(|error| InputError::new(parent, error))?;
        let mut entry = Self { folder: staging.path().to_owned(), finding };
        for file in entry.finding.attachments_mut() {
            file.write(staging.path())?;
        }
        entry.save()?;
        match fs::rename(staging.path(), &folder) {
            Ok(()) => Ok(Some(Self { folder, ..entry })),
            Err(_) if folder.join(FINDING_FILE).exists() => Ok(None),
            Err(error) => Err(InputError::new(folder, error)),
        }
    }

    /// Writes `finding.json` and the pages again, and any support file that is new.
    pub fn save(&self) -> Result<(), InputError> {
        let json = serde_json::to_string_pretty(&self.finding)
            .map_err(|error| InputError::new(self.folder.join(FINDING_FILE), error))?;
        let missing = self.finding.support.iter().filter(|file| !self.folder.join(&file.name).exists());
        let record = Attachment::new(FINDING_FILE, json + "\n");
        missing.chain(&pages(&self.finding)).chain([&record]).try_for_each(|file| file.write(&self.folder))
    }

    /// Counts a cell as showing this finding; a second time changes nothing.
    pub fn add_cell(&self, cell: &Cell) -> Result<(), InputError> {
        let cells = self.folder.join(CELLS);
        fs::create_dir_all(&cells)
            .and_then(|()| fs::write(cells.join(cell_file_name(cell)), ""))
            .map_err(|error| InputError::new(cells, error))
    }

    /// Whether a cell has been counted as showing this finding.
    pub fn has_cell(&self, cell: &Cell) -> bool {
        self.folder.join(CELLS).join(cell_file_name(cell)).exists()
    }

    /// How many cells show this finding.
    pub fn cell_count(&self) -> usize {
        self.cell_names().count()
    }

    /// Their [`cell_file_name`]s.
    pub fn cell_names(&self) -> impl Iterator<Item = OsString> {
        fs::read_dir(self.folder.join(CELLS)).into_iter().flatten().flatten().map(|file| file.file_name())
    }
}

/// A name for a cell that is safe in a path and tells every cell from every other.
pub fn cell_file_name(cell: &Cell) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let readable: String = format!("{}_{}", cell.case, cell.toolchain).chars().map(plain).take(120).collect();
    let digest = base::digest([&cell.case, &cell.toolchain, cell.variant.as_deref().unwrap_or_default()]);
    format!("{readable}_{}", &digest[..8])
}

fn stays_inside(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}
