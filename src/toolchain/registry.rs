//! Every toolchain that has a name: the discovered ones and those of `offsmith.toml`.

use std::path::{Path, PathBuf};

use super::{
    config::{CONFIG_NAME, CONFIG_VERSION, ConfigFile, Entry},
    definition::Definition,
    discover::discover,
    preset::{COMMON, Preset},
};
use crate::{
    input::{self, Document, InputError},
    process::Cancel,
};

/// A configuration file that has been read.
#[derive(Debug)]
pub struct Config {
    document: Document,
    /// Relative paths in the file start here.
    folder: PathBuf,
    file: ConfigFile,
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

    pub(super) fn text(&self) -> Option<&str> {
        self.exists.then(|| self.document.text())
    }

    /// The configuration file of the current folder.
    pub fn in_current_folder() -> Option<PathBuf> {
        input::find_file(Path::new("."), CONFIG_NAME).and_then(|path| path.file_name().map(PathBuf::from))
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

    pub(super) fn define(&self, mut entry: Entry, configured: bool) -> Result<Definition, InputError> {
        let preset =
            match &entry.preset {
                Some(file) if file.get_ref().to_lowercase().ends_with(".toml") => {
                    Preset::read(&self.folder.join(file.get_ref()))?
                }
                named => Preset::built_in(named.as_ref().map_or(COMMON, |name| name.get_ref())).map_err(
                    |error| self.document.error_at(named.as_ref().unwrap_or(&entry.name).span(), error),
                )?,
            };
        let drivers = [&mut entry.fortran, &mut entry.c].into_iter().flatten();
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

/// The toolchains that can be named.
#[derive(Debug)]
pub struct Registry {
    definitions: Vec<Definition>,
    default: Option<Vec<Definition>>,
}

impl Registry {
    /// Discovers compilers, unless `config` forbids it, and adds its entries. One with the name of
    /// a discovered toolchain changes that toolchain.
    pub fn new(config: &Config, cancel: &Cancel) -> Result<Self, InputError> {
        let (file, document) = (&config.file, &config.document);
        let keeps_discovered = file.discover != Some(false);
        let needs_discovered = keeps_discovered || file.toolchain.iter().any(|entry| entry.like.is_some());
        let discovered = if needs_discovered { discover(cancel) } else { Vec::new() };
        let definitions = discovered.into_iter().map(|entry| config.define(entry, false));
        let mut registry = Self { definitions: definitions.collect::<Result<_, _>>()?, default: None };
        for entry in &file.toolchain {
            registry.add(config, entry.clone())?;
        }
        registry.definitions.retain(|definition| definition.configured || keeps_discovered);
        if let Some(names) = &file.default {
            let found = names
                .iter()
                .map(|name| registry.find(name.get_ref()).map_err(|e| document.error_at(name.span(), e)));
            registry.default = Some(found.collect::<Result<_, _>>()?);
        }
        Ok(registry)
    }

    fn add(&mut self, config: &Config, mut entry: Entry) -> Result<(), InputError> {
        let document = &config.document;
        if let Some(like) = entry.like.take() {
            entry.inherit(
                &self.find(like.get_ref()).map_err(|error| document.error_at(like.span(), error))?.entry,
            );
        } else if entry.preset.is_none() && entry.family.is_none() {
            let hint = |error| {
                document.error_at(
                    entry.name.span(),
                    format!("{error} A new one needs `preset`, `like` or `family`."),
                )
            };
            let base = self.find(entry.name.get_ref()).map_err(hint)?;
            entry.inherit(&base.entry);
        }
        let mut entries = vec![entry.clone()];
        for suffix in entry.variants.iter().flatten() {
            let wrong = || {
                document
                    .error_at(suffix.span(), format!("`{suffix}` is not a variant such as O0, O3, g or O3-g"))
            };
            entries.push(entry.variant(suffix.get_ref().trim_start_matches('-')).ok_or_else(wrong)?);
        }
        for entry in entries {
            let span = entry.name.span();
            let definition = config.define(entry, true)?;
            match self
                .definitions
                .iter_mut()
                .find(|known| known.name().eq_ignore_ascii_case(definition.name()))
            {
                Some(known) if known.configured => {
                    return Err(
                        document.error_at(span, format!("toolchain `{}` is defined twice", known.name()))
                    );
                }
                Some(known) => *known = definition,
                None => self.definitions.push(definition),
            }
        }
        Ok(())
    }

    /// Every toolchain: discovered ones by family, release and target, then the file's in order.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    /// The toolchains that the file makes the default.
    pub fn default_choice(&self) -> Option<&[Definition]> {
        self.default.as_deref()
    }

    /// A toolchain by its name in any letter case, which may end in a variant such as `-O3-g`.
    pub fn find(&self, name: &str) -> Result<Definition, String> {
        let named =
            |name: &str| self.definitions.iter().find(|known| known.name().eq_ignore_ascii_case(name));
        let variant = |(at, _): (usize, &str)| {
            let base = named(&name[..at])?;
            Definition::new(base.entry.variant(&name[at + 1..])?, base.preset.clone(), base.configured).ok()
        };
        let found = named(name).cloned().or_else(|| name.rmatch_indices('-').find_map(variant));
        found.ok_or_else(|| input::unknown("toolchain", name, self.definitions.iter().map(Definition::name)))
    }
}
