//! Finds the files that paths stand for: themselves, a folder's, or a compilation database's.

use std::{
    collections::{HashMap, HashSet},
    env,
    path::{Path, PathBuf},
};

use bstr::BString;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::{
    base::{self, InputError},
    ir::{Language, SourceFile, SourceKind},
    source,
};

/// The largest compilation database.
const MAX_DATABASE_BYTES: usize = 256 << 20;

const HEADER_SUFFIXES: &[&str] = &["h", "hh", "hpp", "hxx", "tpp", "inl", "inc", "def", "fi", "fh"];

/// A file with the flags that it is compiled with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::check) struct SourceUnit {
    pub path: PathBuf,
    /// Each `-D`, `-U` and `-I` is one word.
    pub flags: Vec<String>,
}

impl SourceUnit {
    /// That of a source, by its name.
    pub(in crate::check) fn language(&self) -> Option<Language> {
        Some(SourceKind::of_name(&self.path.to_string_lossy())?.language())
    }
}

/// The files to check.
#[derive(Debug, Default)]
pub struct Codebase {
    pub(in crate::check) sources: Vec<SourceUnit>,
    /// One that no source includes is read by itself.
    pub(in crate::check) headers: Vec<SourceUnit>,
    /// The contents of those that are not on disk.
    pub(super) texts: HashMap<PathBuf, BString>,
    /// What a folder or a database has that cannot be read.
    pub(in crate::check) problems: Vec<InputError>,
}

/// An entry of `compile_commands.json`.
#[derive(Deserialize)]
struct CompileCommand {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Codebase {
    /// The files at `paths`. `flags` are for each of them, after any that a database gives it.
    pub fn find(paths: &[PathBuf], flags: &[String]) -> Result<Self, InputError> {
        let mut codebase = Self::default();
        for path in paths {
            let metadata = path.metadata().map_err(|error| InputError::new(path, error))?;
            let (is_any, lack) = if metadata.is_dir() {
                (codebase.add_folder(path, flags), "it holds no C, C++ or Fortran file")
            } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
                (codebase.add_database(path, flags)?, "it lists no C, C++ or Fortran file")
            } else {
                (
                    codebase.add(path, flags),
                    "not a C, C++ or Fortran file, a folder or a compile_commands.json",
                )
            };
            if !is_any {
                return Err(InputError::new(path, lack));
            }
        }
        let mut seen = HashSet::new();
        codebase.sources.retain(|unit| seen.insert(unit.clone()));
        codebase.headers.retain(|unit| seen.insert(unit.clone()));
        Ok(codebase)
    }

    /// The files of a program that is held in memory.
    pub fn of_files(files: impl IntoIterator<Item = SourceFile>) -> Self {
        let mut codebase = Self::default();
        for SourceFile { name, text } in files {
            codebase.texts.insert(name.clone().into(), text);
            codebase.add(Path::new(&name), &[]);
        }
        codebase
    }

    /// Whether `path` is one of its files.
    pub(crate) fn has(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        self.sources
            .iter()
            .chain(&self.headers)
            .any(|unit| unit.path.canonicalize().is_ok_and(|own| own == real))
    }

    /// Whether the file is of a kind that can be read.
    fn add(&mut self, path: &Path, flags: &[String]) -> bool {
        let unit = SourceUnit { path: path.to_owned(), flags: flags.to_vec() };
        let is_header = |suffix: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(suffix));
        if unit.language().is_some() {
            self.sources.push(unit);
        } else if HEADER_SUFFIXES.iter().any(is_header) {
            self.headers.push(unit);
        } else {
            return false;
        }
        true
    }

    fn add_folder(&mut self, folder: &Path, flags: &[String]) -> bool {
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
        let mut is_any = false;
        for entry in entries.filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        }) {
            match entry {
                Ok(entry) if entry.path().is_dir() => {}
                Ok(entry) => {
                    is_any |= self.add(entry.path().strip_prefix(".").unwrap_or(entry.path()), flags)
                }
                Err(error) => self.problems.push(InputError::new(folder, error)),
            }
        }
        is_any
    }

    fn add_database(&mut self, path: &Path, flags: &[String]) -> Result<bool, InputError> {
        let commands: Vec<CompileCommand> =
            serde_json::from_slice(&base::read_at_most(path, MAX_DATABASE_BYTES)?)
                .map_err(|error| InputError::new(path, format!("not a compilation database: {error}")))?;
        let (here, mut is_any) = (env::current_dir().unwrap_or_default(), false);
        for CompileCommand { directory, file, arguments, command } in commands {
            let words = arguments.or_else(|| shlex::split(&command?)).ok_or_else(|| {
                InputError::new(
                    path,
                    format!("{} has neither `arguments` nor a whole `command`", file.display()),
                )
            })?;
            let directory = path.parent().unwrap_or(Path::new("")).join(directory);
            let own = source::with_folders_from(&directory, &words);
            let file = directory.join(file);
            let file = file.canonicalize().unwrap_or(file);
            let is_wanted = |flag: &String| !flag.starts_with("-o") && flag.starts_with('-');
            let all: Vec<_> = own.into_iter().filter(is_wanted).chain(flags.iter().cloned()).collect();
            is_any |= self.add(file.strip_prefix(&here).unwrap_or(&file), &all);
        }
        Ok(is_any)
    }
}
