//! A finding's folder. Processes on several machines may share it, and people keep notes in it.

use std::{
    ffi::OsString,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use super::{
    Attachment, Finding, lean,
    pages::{pages, version1},
    privacy::cleaned,
    stored::{self, SUPPORT},
    with_rows_of,
};
use crate::{
    base::{self, InputError, OwnedFolder},
    run::Cell,
};

/// Where a campaign's folder keeps its findings.
pub const FINDINGS: &str = "findings";
/// Where it keeps reduced failures that are not reported as bugs.
pub const SET_ASIDE: &str = "set-aside";
/// Where a finding's folder keeps one empty file for each of its cells.
pub(super) const CELLS: &str = "cells";

/// Where it keeps the programs that better ones have replaced.
const EARLIER: &str = "earlier";

/// A finding and its folder, in a campaign or a corpus.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Where it is.
    pub folder: PathBuf,
    /// What it holds.
    pub finding: Finding,
}

impl Entry {
    /// Reads a finding's folder, without what is private in it.
    pub fn read(folder: &Path) -> Result<Self, InputError> {
        Ok(Self { folder: folder.to_owned(), finding: cleaned(stored::read(folder)?) })
    }

    /// Puts a finding under `parent`, whole or not at all. `None` if one with its id is there.
    pub fn create(parent: &Path, finding: Finding) -> Result<Option<Self>, InputError> {
        let entry = Self { folder: base::inside(parent, &finding.id)?, finding: cleaned(finding) };
        let staging = fs::create_dir_all(parent)
            .and_then(|()| {
                tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempdir_in(parent)
            })
            .map_err(|error| InputError::new(parent, error))?;
        fill(staging.path(), &entry.finding)?;
        let is_new = match fs::rename(staging.path(), &entry.folder) {
            Ok(()) => true,
            Err(_) if entry.folder.is_dir() && !entry.folder.is_symlink() => {
                Self::read(&entry.folder).is_err() && fill(&entry.folder, &entry.finding)?
            }
            Err(error) => return Err(InputError::new(entry.folder, error)),
        };
        Ok(is_new.then_some(entry))
    }

    /// Changes the finding in `folder` as it is now, while other commands wait, and writes its pages again.
    pub fn update(folder: &Path, change: impl FnOnce(&mut Finding)) -> Result<Self, InputError> {
        // Opening would make a folder that has been removed.
        fs::metadata(folder).map_err(|error| InputError::new(folder, error))?;
        let mut owned = OwnedFolder::open(folder)?;
        let stored = stored::read(folder)?;
        version1::claim_pages(&mut owned.ledger, &stored);
        let before = cleaned(stored);
        let mut finding = before.clone();
        change(&mut finding);
        let finding = cleaned(finding);
        let (kept, pages) = to_store(folder, &finding)?;
        for file in kept.attachments() {
            let is_there = folder.join(&file.name).symlink_metadata().is_ok();
            if is_there && before.attachments().any(|old| old == file) {
                continue;
            }
            if let Some(old) = before.support.iter().find(|old| is_there && old.name == file.name) {
                replace_support(folder, old, file)?;
            } else if before.attachments().any(|old| old.name == file.name) {
                base::write_file(&base::inside(folder, &file.name)?, &file.text)?;
            } else {
                make_room_for(folder, file)?;
            }
        }
        owned.write(pages.into_iter().map(|page| (page.name, page.text)))?;
        stored::record(&kept).write(folder)?;
        Ok(Self { folder: folder.to_owned(), finding })
    }

    /// Gives the finding in `folder` the reproducer and evidence of a `better` one. Its id, status, ticket and note stay, and
    /// the files that it no longer has go to `earlier/`.
    pub fn renew(folder: &Path, better: &Finding) -> Result<Self, InputError> {
        let old = Self::read(folder)?.finding;
        let stale = || {
            old.attachments()
                .filter(|file| !old.support.contains(file) && better.attachments().all(|new| new != *file))
        };
        stale().try_for_each(|file| keep_as_earlier(folder, file))?;
        let renewed = Self::update(folder, |kept| {
            let mut renewed = with_rows_of(better, [&*kept]);
            renewed.tracking.update(Some(kept.tracking.own_status()), kept.tracking.ticket.clone());
            renewed.tracking.note = kept.tracking.note.clone();
            *kept = Finding { id: kept.id.clone(), found: kept.found.clone(), ..renewed };
        })?;
        for file in stale().filter(|file| renewed.finding.attachments().all(|new| new.name != file.name)) {
            fs::remove_file(folder.join(&file.name))
                .map_err(|error| InputError::new(folder.join(&file.name), error))?;
        }
        Ok(renewed)
    }

    /// Counts a cell as showing this finding; a second time changes nothing.
    pub fn add_cell(&self, cell: &Cell) -> Result<(), InputError> {
        base::write_new(&base::inside(&self.folder, Path::new(CELLS).join(cell_file_name(cell)))?, "", None)
            .map(drop)
    }

    /// Whether a cell has been counted as showing the finding in `folder`.
    pub fn has_cell(folder: &Path, cell: &Cell) -> bool {
        folder.join(CELLS).join(cell_file_name(cell)).exists()
    }

    /// How many cells show this finding.
    pub fn cell_count(&self) -> usize {
        self.cell_names().count()
    }

    /// Their [`cell_file_name`]s.
    pub fn cell_names(&self) -> impl Iterator<Item = OsString> {
        let cells = Some(self.folder.join(CELLS)).filter(|cells| !cells.is_symlink());
        let names = cells.into_iter().flat_map(fs::read_dir).flatten().flatten().map(|file| file.file_name());
        names.filter(|name| !name.as_encoded_bytes().starts_with(b"."))
    }
}

/// Writes a finding into a folder that is empty, or holds the remains of one. `false` if it has a whole one.
fn fill(folder: &Path, finding: &Finding) -> Result<bool, InputError> {
    let mut owned = OwnedFolder::open(folder)?;
    if stored::read(folder).is_ok() {
        return Ok(false);
    }
    let (kept, pages) = to_store(folder, finding)?;
    kept.attachments().try_for_each(|file| make_room_for(folder, file))?;
    owned.write(pages.into_iter().map(|page| (page.name, page.text)))?;
    make_room_for(folder, &stored::record(&kept))?;
    Ok(true)
}

/// What `folder` keeps of a finding, and its pages.
fn to_store(folder: &Path, finding: &Finding) -> Result<(Finding, Vec<Attachment>), InputError> {
    Ok(if lean::is_lean(folder)? {
        (Finding { support: Vec::new(), ..finding.clone() }, Vec::new())
    } else {
        (finding.clone(), pages(finding))
    })
}

fn keep_as_earlier(folder: &Path, file: &Attachment) -> Result<(), InputError> {
    base::write_new(&base::inside(folder, Path::new(EARLIER).join(&file.name))?, &file.text, None).map(drop)
}

/// Someone may have edited the `old` file, so it stays: in the corpus's shared folder, or else under `earlier/`.
fn replace_support(folder: &Path, old: &Attachment, new: &Attachment) -> Result<(), InputError> {
    let path = base::inside(folder, &new.name)?;
    if path.is_symlink() && share(folder, new)? {
        return Ok(());
    }
    keep_as_earlier(folder, old)?;
    fs::remove_file(&path).map_err(|error| InputError::new(&path, error))?;
    make_room_for(folder, new)
}

/// Puts a link to the corpus's copy of a support file in place of the entry's, and says whether it could.
pub(super) fn share(entry: &Path, file: &Attachment) -> Result<bool, InputError> {
    let name = format!("{SUPPORT}/{}/{}", base::digest([&file.text]), file.name);
    let shared = base::write_new(&base::inside(&entry.join(".."), &name)?, &file.text, None)?;
    let up: PathBuf = Path::new(&file.name).components().map(|_| "..").collect();
    let (path, link) = (entry.join(&file.name), entry.join(".link"));
    // A file system may have no links, and the corpus's copy may have been edited.
    let is_linked = shared.ends_with(&name) && symlink(up.join(name), &link).is_ok();
    if is_linked {
        fs::rename(link, &path).map_err(|error| InputError::new(path, error))?;
    }
    Ok(is_linked)
}

/// Writes a file that the record refers to by name. Anything else of that name gets a free one.
fn make_room_for(folder: &Path, file: &Attachment) -> Result<(), InputError> {
    let path = base::inside(folder, &file.name)?;
    let free = base::write_new(&path, &file.text, None)?;
    if free == path {
        return Ok(());
    }
    fs::rename(&path, &free).map_err(|error| InputError::new(&path, error))?;
    eprintln!("note: what was {} is now {}", path.display(), free.display());
    base::write_file(&path, &file.text)
}

/// A name for a cell that is safe in a path and tells every cell from every other.
pub(crate) fn cell_file_name(cell: &Cell) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let readable: String = format!("{}_{}", cell.case, cell.toolchain).chars().map(plain).take(120).collect();
    let parts = [&cell.case, &cell.toolchain, cell.variant.as_deref().unwrap_or_default()];
    let digest = base::digest(parts.into_iter().chain(Some(&*cell.epoch).filter(|epoch| !epoch.is_empty())));
    format!("{readable}_{}", &digest[..8])
}
