//! Reads a user's files into a program that stands by itself.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::{BString, ByteSlice};
use regex::bytes::Regex;

use super::comments::without_comments;
use super::flags::{include_folder, with_absolute_folders};
use super::kinds::kind_of;
use super::lex::{self, TokenKind};
use super::parse::parse;
use super::syntax::Syntax;
use super::vocabulary::Vocabulary;
use crate::{
    base::{self, InputError},
    grammar::Catalog,
    ir::{Dialect, Language, Model, SourceFile, SourceKind},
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
    /// The headers that it includes as `<name>` from the user's folders, without their comments.
    pub headers: Vec<SourceFile>,
    /// The flags, fit for use from any folder.
    pub flags: Vec<String>,
    /// Whether it has a main program, and so can be linked and run.
    pub has_main: bool,
}

/// Reads free-form Fortran or C files. Include files are looked for beside the file that names
/// them, beside any among `paths`, and where `-I` in `flags` points.
pub(crate) fn read(paths: &[PathBuf], flags: &[String]) -> Result<Input, InputError> {
    let mut flags = with_absolute_folders(flags);
    let mut folders: Vec<PathBuf> =
        flags.iter().filter_map(|flag| include_folder(flag)).map(PathBuf::from).collect();
    let mut sources = Vec::new();
    for path in paths {
        match language_of(path)? {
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
        files.push(SourceFile { name, text: Includer::read(path, &folders, language)? });
    }
    let headers = headers_of(&files, &folders, language)?;
    let all = [&files[..], &headers].concat();
    flags.retain(|flag| {
        include_folder(flag).is_none_or(|folder| is_still_needed(Path::new(folder), &all, &headers))
    });
    if !headers.is_empty() {
        flags.insert(0, "-I.".to_owned());
    }

    let texts: Vec<_> =
        files.iter().map(|file| (file.text.as_slice(), kind_of(&file.name, &file.text, &flags))).collect();
    let syntax = parse(&texts, &Vocabulary::new(&Catalog::builtin(), language), &[]);
    if syntax.depth > MAX_NESTING {
        return Err(InputError::new(
            first,
            format!("the program is nested more than {MAX_NESTING} levels deep"),
        ));
    }
    let has_main = !syntax.mains.is_empty() || names_main(&syntax);
    Ok(Input { dialect: Dialect::new(model_of(&syntax), language), files, headers, flags, has_main })
}

/// The language of a source file, or `None` for an include file.
fn language_of(path: &Path) -> Result<Option<Language>, InputError> {
    match SourceKind::of_name(&path.to_string_lossy()) {
        Some(kind) => Ok(Some(kind.language())),
        None => base::read_bytes(path).map(|_| None),
    }
}

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^\s*(?:#\s*include\s*["<]|(?i:include)\s*["'])([^"'>]+)(["'>])"#)
        .expect("a valid pattern")
});

/// The names that a file includes.
fn included(file: &SourceFile) -> impl Iterator<Item = &str> {
    file.text.lines().filter_map(|line| str::from_utf8(INCLUDE.captures(line)?.get(1)?.as_bytes()).ok())
}

/// Copies of the headers that `files` still include from `folders`, directly or not. Those of the
/// system's libraries stay where they are.
fn headers_of(
    files: &[SourceFile],
    folders: &[PathBuf],
    language: Language,
) -> Result<Vec<SourceFile>, InputError> {
    let mut pending: Vec<_> = files.iter().flat_map(included).map(str::to_owned).collect();
    let mut headers: Vec<SourceFile> = Vec::new();
    while let Some(name) = pending.pop() {
        let is_new = headers.iter().all(|header| header.name != name);
        // A compiler would take a file with another name for a source or an option.
        let is_header = [".h", ".inc", ".fi"].iter().any(|end| name.ends_with(end))
            && name.split('/').all(|part| part.starts_with(|c: char| c.is_alphanumeric() || c == '_'));
        let found = folders.iter().map(|folder| folder.join(&name)).find(|path| path.is_file());
        let is_own = |path: &PathBuf| !path.starts_with("/usr") && !path.starts_with("/opt");
        if let Some(path) = found.filter(|path| is_new && is_header && is_own(path)) {
            let text = without_comments(&Includer::read(&path, folders, language)?, language.into());
            let header = SourceFile { name, text };
            pending.extend(included(&header).map(str::to_owned));
            headers.push(header);
        }
    }
    Ok(headers)
}

/// Those of `headers` that `files` include, directly or not.
pub(crate) fn used_headers(files: &[SourceFile], headers: &[SourceFile]) -> Vec<SourceFile> {
    let (mut pending, mut used) = (Vec::from_iter(files), Vec::new());
    while let Some(file) = pending.pop() {
        for header in included(file).filter_map(|name| headers.iter().find(|header| header.name == name)) {
            if !used.contains(header) {
                used.push(header.clone());
                pending.push(header);
            }
        }
    }
    used
}

/// Whether `folder` holds Fortran modules, or a file that is still included and is not among `headers`.
fn is_still_needed(folder: &Path, files: &[SourceFile], headers: &[SourceFile]) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    let is_left =
        |name: &str| folder.join(name).is_file() && headers.iter().all(|header| header.name != name);
    files.iter().flat_map(included).any(is_left)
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
    /// A file with its quoted includes written into it.
    fn read(source: &Path, folders: &[PathBuf], language: Language) -> Result<BString, InputError> {
        Includer { source, folders, language, open: Vec::new(), once: Vec::new(), bytes: 0 }.expand(source)
    }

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
    syntax.code.windows(2).any(|pair| match syntax.language_at(pair[0].span.start) {
        Language::C => syntax.slice(&pair[0].span) == b"main" && pair[1].is(&syntax.text, b'('),
        Language::Fortran => syntax.name_at(&pair[0].span) == b"program" && pair[1].kind == TokenKind::Word,
    })
}
