//! The files that people add to a finding's folder, or change in it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    Entry,
    folder::CELLS,
    pages::{pages, version1},
    privacy::cleaned_page,
    stored::{self, FINDING_FILE},
};
use crate::base::{self, InputError, Ledger};

impl Entry {
    /// Copies them to another finding's folder, where they replace nothing.
    pub(super) fn copy_notes(&self, to: &Path) -> Result<(), InputError> {
        let (stored, mut ledger) = (stored::read(&self.folder)?, Ledger::read(&self.folder)?);
        version1::claim_pages(&mut ledger, &stored);
        let read = |path: &Path| fs::read(path).map_err(|error| InputError::new(path, error));
        let pages = pages(&stored);
        let mut pending = names_under(&self.folder, Path::new(""))?;
        while let Some(name) = pending.pop() {
            let path = self.folder.join(&name);
            let is_own = [FINDING_FILE, CELLS, ".git"].iter().any(|own| name == Path::new(own))
                || stored.attachments().any(|file| name == Path::new(&file.name))
                || ledger.owns(&self.folder, &name);
            if is_own || is_built(&name) {
                continue;
            }
            if path.is_dir() && !path.is_symlink() {
                pending.extend(names_under(&self.folder, &name)?);
                continue;
            }
            match stored::plain_file(&self.folder, &name).and_then(|path| read(&path)) {
                Ok(mut contents) => {
                    if pages.iter().any(|page| name == Path::new(&page.name)) {
                        contents = cleaned_page(&stored, &contents).into_bytes();
                    }
                    let mode = fs::metadata(&path).ok().map(|file| file.permissions());
                    base::write_new(&base::inside(to, &name)?, contents, mode)?;
                }
                Err(error) => eprintln!("warning: {error}; it stays behind"),
            }
        }
        Ok(())
    }
}

fn names_under(folder: &Path, name: &Path) -> Result<Vec<PathBuf>, InputError> {
    let path = folder.join(name);
    let names =
        fs::read_dir(&path).and_then(|files| files.map(|file| Ok(name.join(file?.file_name()))).collect());
    names.map_err(|error| InputError::new(path, error))
}

/// Whether the README's commands make this file. It then holds the paths of the site.
fn is_built(name: &Path) -> bool {
    let name = name.to_string_lossy();
    name == "repro" || [".o", ".mod", ".so.1"].iter().any(|end| name.ends_with(end))
}
