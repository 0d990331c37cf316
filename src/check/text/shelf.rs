//! The files of one check: each gets a number, and a header is split into words once.

use std::{
    collections::HashMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use bstr::BString;
use parking_lot::Mutex;
use regex::bytes::Regex;

use super::inputs::{Codebase, SourceUnit};
use crate::{
    base::{self, InputError},
    grammar::Catalog,
    ir::{Language, SourceKind},
    source::{self, Splitter, Word},
};

/// A comment or directive of Fortran, which no line of C looks like.
static FORTRAN_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m-u)^(?:[ \t]*![$ !]|[cC*]\$)").expect("a valid pattern"));

/// A line of a numbered file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::check) struct Location {
    pub file: u32,
    pub line: u32,
}

impl Location {
    pub(in crate::check) fn of(word: &Word) -> Self {
        Self { file: word.file, line: word.line }
    }
}

/// The words of a header, which depend on the kind of source that includes it.
type HeaderReading = (SourceKind, Arc<[Word]>);

#[derive(Default)]
struct FileRegister {
    /// As each was first named.
    paths: Vec<PathBuf>,
    /// By any name, the real one among them.
    numbers: HashMap<PathBuf, u32>,
    lines: HashMap<u32, usize>,
    headers: HashMap<u32, Vec<HeaderReading>>,
}

pub(in crate::check) struct Shelf<'a> {
    codebase: &'a Codebase,
    c: Splitter,
    fortran: Splitter,
    /// The codebase's files by the last part of their names.
    headers: HashMap<&'a OsStr, Vec<&'a Path>>,
    register: Mutex<FileRegister>,
}

impl<'a> Shelf<'a> {
    pub(in crate::check) fn new(codebase: &'a Codebase, catalog: &Catalog) -> Self {
        let mut headers: HashMap<_, Vec<_>> = HashMap::new();
        for path in codebase.headers.iter().chain(&codebase.sources).map(|unit| &*unit.path) {
            let named = headers.entry(path.file_name().unwrap_or_default()).or_default();
            named.extend((named.last() != Some(&path)).then_some(path));
        }
        let (c, fortran) = (Splitter::new(catalog, Language::C), Splitter::new(catalog, Language::Fortran));
        let shelf = Self { codebase, c, fortran, headers, register: Mutex::default() };
        // So that each is shown as the user named it.
        for unit in codebase.sources.iter().chain(&codebase.headers) {
            shelf.number(&unit.path);
        }
        shelf
    }

    pub(in crate::check) fn splitter(&self, language: Language) -> &Splitter {
        if language == Language::C { &self.c } else { &self.fortran }
    }

    pub(in crate::check) fn number(&self, path: &Path) -> u32 {
        let register = &mut *self.register.lock();
        if let Some(number) = register.numbers.get(path) {
            return *number;
        }
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let number = *register.numbers.entry(real).or_insert_with(|| {
            register.paths.push(path.to_owned());
            register.paths.len() as u32 - 1
        });
        register.numbers.insert(path.to_owned(), number);
        number
    }

    pub(in crate::check) fn path(&self, file: u32) -> PathBuf {
        self.register.lock().paths[file as usize].clone()
    }

    /// How many files have been read, and how many lines they have.
    pub(in crate::check) fn volume(&self) -> (usize, usize) {
        let register = self.register.lock();
        (register.lines.len(), register.lines.values().sum())
    }

    pub(in crate::check) fn text(&self, path: &Path) -> Result<BString, InputError> {
        let text = self.codebase.texts.get(path).cloned().map_or_else(|| base::read_bytes(path), Ok)?;
        if text.contains(&0) {
            return Err(InputError::new(path, "not a text file; if it is in UTF-16, save it as UTF-8"));
        } else if text.trim_ascii_end().contains(&b'\r') && !text.trim_ascii_end().contains(&b'\n') {
            return Err(InputError::new(path, "its lines end in CR alone; save it with LF or CRLF"));
        }
        Ok(text)
    }

    /// How a file that is read by itself is written, and its words.
    pub(in crate::check) fn source(&self, unit: &SourceUnit) -> Result<(SourceKind, Vec<Word>), InputError> {
        let (text, name) = (self.text(&unit.path)?, unit.path.to_string_lossy());
        // A header's suffix does not tell its language.
        let kind = source::kind_of(&name, &text, &unit.flags)
            .or_else(|| {
                FORTRAN_LINE.is_match(&text).then(|| source::kind_of("header.f", &text, &unit.flags))?
            })
            .unwrap_or(SourceKind::Cxx);
        Ok((kind, self.split(&text, kind, self.number(&unit.path))))
    }

    /// The words of a file that one of `kind` includes.
    pub(super) fn header(&self, file: u32, kind: SourceKind) -> Result<Arc<[Word]>, InputError> {
        let known = self
            .register
            .lock()
            .headers
            .get(&file)
            .into_iter()
            .flatten()
            .find(|(own, _)| *own == kind)
            .cloned();
        if let Some((_, words)) = known {
            return Ok(words);
        }
        let words: Arc<[Word]> = self.split(&self.text(&self.path(file))?, kind, file).into();
        self.register.lock().headers.entry(file).or_default().push((kind, words.clone()));
        Ok(words)
    }

    fn split(&self, text: &[u8], kind: SourceKind, file: u32) -> Vec<Word> {
        let lines = text.split_inclusive(|byte| *byte == b'\n').count();
        self.register.lock().lines.insert(file, lines);
        self.splitter(kind.language()).words(text, kind, file)
    }

    /// Looks where a compiler would, and then for the only file of that name in the codebase.
    pub(super) fn include(&self, name: &str, is_quoted: bool, from: u32, unit: &SourceUnit) -> Option<u32> {
        let includer = self.path(from);
        let given = unit.flags.iter().filter_map(|flag| source::include_folder(flag)).map(Path::new);
        // The system's headers hold none of the user's directives, and are long.
        let folders = includer
            .parent()
            .filter(|_| is_quoted)
            .into_iter()
            .chain(given.filter(|folder| is_quoted || !source::is_installed(folder)));
        let only = || {
            let mut named =
                self.headers.get(Path::new(name).file_name()?)?.iter().filter(|path| path.ends_with(name));
            named.next().filter(|_| named.next().is_none()).map(|path| path.to_path_buf())
        };
        let found = folders.map(|folder| folder.join(name)).find(|path| path.is_file()).or_else(only)?;
        Some(self.number(&found))
    }
}
