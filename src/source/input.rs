//! Reads a user's files into a program that stands by itself.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::{BString, ByteSlice};
use regex::bytes::Regex;

use super::lex::{self, TokenKind};
use super::parse::parse;
use super::syntax::Syntax;
use super::vocabulary::Vocabulary;
use crate::{
    base::{self, InputError},
    grammar::Catalog,
    ir::{Dialect, Language, Model, SourceFile},
};

/// The most text that a file may grow to with everything that it includes.
const MAX_SOURCE_BYTES: usize = 8 << 20;
/// The longest chain of included files.
const MAX_INCLUDE_LEVELS: usize = 64;
/// The deepest nesting of statements, expressions, directives or conditionals. The work of listing
/// edits is the size of a program times its depth.
const MAX_NESTING: usize = 2000;

/// A program that somebody wrote.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its language, and the model of most of its directives.
    pub dialect: Dialect,
    /// Its files in compile order, with the user's own include files written into them.
    pub files: Vec<SourceFile>,
    /// The flags, fit for use from any folder.
    pub flags: Vec<String>,
    /// Whether it has a main program, and so can be linked and run.
    pub has_main: bool,
}

/// Reads free-form Fortran or C files. Include files are looked for beside the file that names
/// them, beside any among `paths`, and where `-I` in `flags` points.
pub fn read(paths: &[PathBuf], flags: &[String]) -> Result<Input, InputError> {
    let mut flags = with_absolute_folders(flags);
    let mut folders: Vec<PathBuf> =
        flags.iter().filter_map(|flag| flag.strip_prefix("-I")).map(PathBuf::from).collect();
    let mut sources = Vec::new();
    for path in paths {
        match language_of(path, &flags)? {
            Some(language) => sources.push((path, language)),
            None => folders.extend(path.parent().map(Path::to_owned)),
        }
    }
    let Some(&(first, language)) = sources.first() else {
        return Err(InputError::new(
            paths.first().map_or(Path::new(""), PathBuf::as_path),
            "no Fortran or C source file is given",
        ));
    };
    let mut files: Vec<SourceFile> = Vec::new();
    for (path, own) in sources {
        if own != language {
            return Err(InputError::new(path, "a program of both Fortran and C files is not supported"));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if files.iter().any(|file| file.name == name) {
            return Err(InputError::new(path, "two files have this name"));
        }
        let mut includer = Includer {
            source: path,
            folders: &folders,
            language,
            open: Vec::new(),
            once: Vec::new(),
            bytes: 0,
        };
        files.push(SourceFile { name, text: includer.expand(path)? });
    }
    flags.retain(|flag| {
        flag.strip_prefix("-I").is_none_or(|folder| is_still_needed(Path::new(folder), &files))
    });

    let texts: Vec<_> = files.iter().map(|file| file.text.as_slice()).collect();
    let syntax = parse(&texts, language, &Vocabulary::new(&Catalog::builtin(), language), &[]);
    if syntax.depth > MAX_NESTING {
        return Err(InputError::new(
            first,
            format!("the program is nested more than {MAX_NESTING} levels deep"),
        ));
    }
    let has_main = syntax.has_main || names_main(&syntax);
    Ok(Input { dialect: Dialect::new(model_of(&syntax), language), files, flags, has_main })
}

/// The language of a source file, or `None` for an include file.
fn language_of(path: &Path, flags: &[String]) -> Result<Option<Language>, InputError> {
    let has = |names: &[&str]| flags.iter().any(|flag| names.contains(&flag.as_str()));
    let fixed_form = || InputError::new(path, "fixed-form Fortran is not supported; convert it to free form");
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    match &*extension.to_ascii_lowercase() {
        "c" if extension == "c" => Ok(Some(Language::C)),
        "f90" | "f95" | "f03" | "f08" | "f18" if has(&["-ffixed-form", "-Mfixed", "-fixed"]) => {
            Err(fixed_form())
        }
        "f90" | "f95" | "f03" | "f08" | "f18" => Ok(Some(Language::Fortran)),
        "f" | "for" | "ftn" | "f77" | "fpp" => Err(fixed_form()),
        "c" | "cc" | "cpp" | "cxx" | "c++" | "hpp" | "cu" => {
            Err(InputError::new(path, "C++ is not supported"))
        }
        "h" | "inc" | "fi" | "def" => base::read_bytes(path).map(|_| None),
        _ => {
            Err(InputError::new(path, "not a C file (.c) or a free-form Fortran file (.f90, .F90 and later)"))
        }
    }
}

/// The flags with each `-I` and `-L` joined to its folder, which is made absolute.
pub fn with_absolute_folders(flags: &[String]) -> Vec<String> {
    let mut rest = flags.iter();
    let mut joined = Vec::new();
    while let Some(flag) = rest.next() {
        joined.push(match flag.split_at_checked(2) {
            Some((option @ ("-I" | "-L"), folder)) => {
                let folder = if folder.is_empty() { rest.next().map_or("", String::as_str) } else { folder };
                format!("{option}{}", std::path::absolute(folder).unwrap_or_else(|_| folder.into()).display())
            }
            _ => flag.clone(),
        });
    }
    joined
}

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^\s*(?:#\s*include\s*["<]|(?i:include)\s*["'])([^"'>]+)(["'>])"#)
        .expect("a valid pattern")
});

/// Whether `folder` holds Fortran modules, or a file that is still included.
fn is_still_needed(folder: &Path, files: &[SourceFile]) -> bool {
    let mut included =
        files.iter().flat_map(|file| file.text.lines()).filter_map(|line| INCLUDE.captures(line));
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    included.any(|found| folder.join(OsStr::from_bytes(&found[1])).is_file())
        || entries.any(|entry| entry.path().extension().is_some_and(|e| e == "mod"))
}

struct Includer<'f> {
    source: &'f Path,
    folders: &'f [PathBuf],
    language: Language,
    /// The files being read.
    open: Vec<PathBuf>,
    /// The files read so far that say `#pragma once`.
    once: Vec<PathBuf>,
    bytes: usize,
}

impl Includer<'_> {
    fn expand(&mut self, path: &Path) -> Result<BString, InputError> {
        let identity = path.canonicalize().map_err(|error| InputError::new(path, error))?;
        if self.open.contains(&identity) || self.once.contains(&identity) {
            return Ok(BString::default());
        }
        let text = base::read_at_most(path, MAX_SOURCE_BYTES)?;
        self.bytes += text.len() + self.open.len().min(1);
        if self.bytes > MAX_SOURCE_BYTES {
            let why = format!("larger with its includes than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
            return Err(InputError::new(self.source, why));
        } else if self.open.len() > MAX_INCLUDE_LEVELS {
            return Err(InputError::new(
                path,
                format!("included more than {MAX_INCLUDE_LEVELS} levels deep"),
            ));
        } else if text.contains(&0) {
            return Err(InputError::new(path, "not a text file"));
        }
        self.open.push(identity.clone());
        let tokens = lex::file(&text, 0..text.len(), self.language);
        let (mut expanded, mut start) = (BString::default(), 0);
        for line in text.lines_with_terminator() {
            let first = start + line.len() - line.trim_ascii_start().len();
            let is_code = tokens.binary_search_by_key(&first, |token| token.span.start).is_ok();
            start += line.len();
            let quoted = INCLUDE.captures(line).filter(|found| is_code && &found[2] != b">");
            let folders = path.parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
            match quoted.and_then(|found| {
                folders.map(|folder| folder.join(OsStr::from_bytes(&found[1]))).find(|file| file.is_file())
            }) {
                Some(file) => expanded.extend(self.expand(&file)?.iter().chain(b"\n")),
                None if line.fields_with(char::is_whitespace).eq([&b"#pragma"[..], b"once"]) => {
                    self.once.push(identity.clone())
                }
                None => expanded.extend_from_slice(line),
            }
        }
        self.open.pop();
        Ok(expanded)
    }
}

fn model_of(syntax: &Syntax) -> Model {
    let count = |model, prefix: &[u8]| {
        let routines = syntax
            .code
            .iter()
            .filter(|token| token.kind == TokenKind::Word && syntax.name_at(&token.span).starts_with(prefix));
        (syntax.directives.iter().filter(|directive| directive.model == model).count(), routines.count())
    };
    if count(Model::OpenAcc, b"acc_") > count(Model::OpenMp, b"omp_") {
        Model::OpenAcc
    } else {
        Model::OpenMp
    }
}

/// Finds a main program that the parser has lost its way in.
fn names_main(syntax: &Syntax) -> bool {
    syntax.code.windows(2).any(|pair| match syntax.language {
        Language::C => syntax.slice(&pair[0].span) == b"main" && pair[1].is(&syntax.text, b'('),
        Language::Fortran => syntax.name_at(&pair[0].span) == b"program" && pair[1].kind == TokenKind::Word,
    })
}
