//! The configuration that has been read, and the toolchains that its entries define.

use std::path::{Path, PathBuf};

use super::{
    config_file::{CONFIG_NAME, CONFIG_VERSION, ConfigFile, ToolchainEntry},
    definition::Definition,
    preset::{COMMON, Preset},
};
use crate::base::{self, Document, InputError};

/// A configuration file that has been read.
#[derive(Debug)]
pub struct Config {
    pub(super) document: Document,
    /// Relative paths in the file start here.
    folder: PathBuf,
    pub(super) file: ConfigFile,
    exists: bool,
}

impl Config {
    /// Reads `path`, or else `offsmith.toml` in the current folder if there is one.
    pub fn load(path: Option<&Path>) -> Result<Self, InputError> {
        match path.map(Path::to_owned).or_else(Self::in_current_folder) {
            Some(path) => Self::parse(Document::read(&path)?, &path),
            None => Self::empty(Path::new(CONFIG_NAME)),
        }
    }

    /// The configuration of a file that is not at `path` yet.
    pub fn empty(path: &Path) -> Result<Self, InputError> {
        let document = Document::new(path.display().to_string(), &format!("version = {CONFIG_VERSION}"));
        Ok(Self { exists: false, ..Self::parse(document, path)? })
    }

    /// The text of its file, if that exists.
    pub fn text(&self) -> Option<&str> {
        self.exists.then(|| self.document.text())
    }

    /// The configuration file of the current folder.
    pub fn in_current_folder() -> Option<PathBuf> {
        base::find_file(Path::new("."), CONFIG_NAME).and_then(|path| path.file_name().map(PathBuf::from))
    }

    /// Parses a document that stands, or will stand, at `path`.
    pub fn parse(document: Document, path: &Path) -> Result<Self, InputError> {
        let file: ConfigFile = document.parse()?;
        document.check_version(&file.version, CONFIG_VERSION)?;
        let mut folder = std::path::absolute(path).map_err(|error| InputError::new(path, error))?;
        folder.pop();
        Ok(Self { document, folder, file, exists: true })
    }

    /// The folders that hold the user's grammars and strata.
    pub fn grammar_folders(&self) -> Vec<PathBuf> {
        self.file.grammars.iter().map(|folder| self.folder.join(folder)).collect()
    }

    /// The folders whose hazards a team shares.
    pub fn known_folders(&self) -> Vec<PathBuf> {
        self.file.known.iter().map(|folder| self.folder.join(folder)).collect()
    }

    /// Where to build. A launcher runs programs on other nodes, which cannot see this one's
    /// temporary folder, so with one the default is beside the file.
    pub fn scratch(&self) -> Option<PathBuf> {
        let launched =
            self.file.toolchain.iter().any(|entry| entry.launcher.as_ref().is_some_and(|l| !l.is_empty()));
        let named = self.file.scratch.as_ref().map(|folder| self.folder.join(folder));
        named.or_else(|| launched.then(|| self.folder.clone()))
    }

    pub(super) fn has_entry(&self, name: &str) -> bool {
        self.file.toolchain.iter().any(|entry| entry.name.get_ref().eq_ignore_ascii_case(name))
    }

    pub(super) fn define(
        &self,
        mut entry: ToolchainEntry,
        configured: bool,
    ) -> Result<Definition, InputError> {
        let preset =
            match &entry.preset {
                Some(file) if file.get_ref().to_lowercase().ends_with(".toml") => {
                    Preset::read(&self.folder.join(file.get_ref()))?
                }
                named => Preset::built_in(named.as_ref().map_or(COMMON, |name| name.get_ref())).map_err(
                    |error| self.document.error_at(named.as_ref().unwrap_or(&entry.name).span(), error),
                )?,
            };
        let drivers = [&mut entry.fortran, &mut entry.c, &mut entry.cxx].into_iter().flatten();
        let wrappers = [&mut entry.prefix, &mut entry.launcher]
            .into_iter()
            .filter_map(|words| words.as_mut()?.first_mut());
        for path in drivers.chain(wrappers).filter(|command| command.contains('/')).chain(&mut entry.root) {
            *path = self.folder.join(path.trim_start_matches("./")).display().to_string();
        }
        let name = entry.name.clone();
        Definition::new(entry, preset, configured)
            .map_err(|error| self.document.error_at(name.span(), format!("toolchain `{name}`: {error}")))
    }
}
