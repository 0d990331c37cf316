//! Reads a user's files as the program that the user builds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::flags::{defined_macros, with_absolute_folders};
use super::folder::{BuildFolder, suits_a_finding};
use super::kinds::{asks_for_free_form, kind_of, kinds_of};
use super::lex::TokenKind;
use super::merged::{MAX_SOURCE_BYTES, Merged};
use super::model::model_of;
use super::parse::{parse, skim};
use super::syntax::{EditScope, Syntax};
use super::vocabulary::Vocabulary;
use crate::{
    base::InputError,
    grammar::Catalog,
    ir::{Dialect, FREE_FORM_FLAG, Frontend, Language, SourceFile, SourceKind},
};

/// The deepest nesting of statements, expressions, directives or conditionals. The work of listing
/// edits is the size of a program times its depth.
const MAX_NESTING: usize = 2000;

/// What files are read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To be built as they are.
    Replay,
    /// To be built and reduced.
    Reduction,
    /// To be reduced under a script, which may take any text.
    Script,
}

/// A program that somebody wrote, with the bytes and the paths that its files have.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// Its language, and the model of most of its directives.
    pub dialect: Dialect,
    /// Why another model might be meant.
    pub ambiguity: Option<String>,
    /// Its sources in compile order.
    pub files: Vec<SourceFile>,
    /// The other files that the user named, and those in the user's folder that it includes.
    pub headers: Vec<SourceFile>,
    /// The flags, fit for use in a copy of that folder.
    pub flags: Vec<String>,
    /// Whether it has a main program, and so can be linked and run.
    pub has_main: bool,
    /// The same program without included files, if that is another and a reduction needs it.
    pub merged: Option<Merged>,
}

/// Reads the files of one program. Included files are looked for as a compiler does, and beside any among `paths`.
pub(crate) fn read(paths: &[PathBuf], flags: &[String], purpose: Purpose) -> Result<Input, InputError> {
    let suits = |path: &Path| purpose == Purpose::Script || suits_a_finding(path);
    let folder = BuildFolder::read(paths, &with_absolute_folders(flags), suits)?;
    let (named, flags) = (&folder.named, &folder.flags);
    let sources: Vec<_> = paths
        .iter()
        .zip(named)
        .filter_map(|(path, file)| Some((&**path, file, kind_of(&file.name, &file.text, flags)?)))
        .collect();
    let is_source = |file: &SourceFile| {
        sources.is_empty() || sources.iter().any(|(_, source, _)| source.name == file.name)
    };
    let (files, mut headers): (Vec<_>, Vec<_>) = named.iter().cloned().partition(is_source);
    headers.extend(folder.found.iter().cloned());

    let language = sources.first().map_or(Language::C, |(.., kind)| kind.language());
    let vocabulary = Vocabulary::new(&Catalog::builtin(), language);
    let all = [&folder.outside[..], &headers, &files].concat();
    let kinds = kinds_of(&all, flags);
    let texts = Vec::from_iter(all.iter().map(|file| file.text.as_slice()).zip(kinds.iter().copied()));
    let defined = [defined_macros(flags), vec!["_OPENMP".to_owned(), "_OPENACC".to_owned()]].concat();
    let words = skim(&texts, &vocabulary, &defined);
    let (model, ambiguity) = model_of(&words);
    let mut has_main = names_main(&words);

    let mut merged = None;
    if purpose != Purpose::Replay {
        if let Some((path, _)) = paths.iter().zip(named).find(|(_, file)| file.text.len() > MAX_SOURCE_BYTES)
        {
            return Err(InputError::new(
                path,
                format!("larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20),
            ));
        }
        let mut whole = Merged::new(&folder, &sources)?;
        let plain_texts =
            all.iter().zip(&kinds).filter(|(file, kind)| kind.is_none() && headers.contains(file));
        whole.headers.extend(plain_texts.map(|(file, _)| file.clone()));
        let is_other = (&whole.files, &whole.headers, &whole.flags) != (&files, &headers, flags);
        merged = (is_other && !sources.is_empty()).then_some(whole);
    }
    // A main program of Fortran needs no `program` statement.
    if purpose != Purpose::Replay || (language == Language::Fortran && !has_main) {
        let syntax = parse(&texts[folder.outside.len()..], &vocabulary, &defined, EditScope::Own);
        if syntax.depth > MAX_NESTING && purpose != Purpose::Replay {
            return Err(InputError::new(
                &paths[0],
                format!("the program is nested more than {MAX_NESTING} levels deep"),
            ));
        }
        has_main |= !syntax.mains.is_empty();
    }
    let input = Input {
        dialect: Dialect::new(model, language),
        ambiguity,
        files,
        headers,
        flags: flags.clone(),
        has_main,
        merged,
    };
    if purpose == Purpose::Script { Ok(input) } else { input.for_compilers() }
}

impl Input {
    /// Itself as one command of any toolchain can build it.
    pub(crate) fn for_compilers(mut self) -> Result<Self, InputError> {
        let kinds = self.files.iter().map(|file| {
            let why = "not a Fortran, C or C++ source, by its name; `reduce --test` takes any text file";
            kind_of(&file.name, &file.text, &self.flags).ok_or_else(|| InputError::new(&file.name, why))
        });
        let kinds = kinds.collect::<Result<Vec<_>, _>>()?;
        let mut both = self.files.iter().zip(&kinds);
        if let Some((file, kind)) = both.find(|(_, kind)| kind.frontend() != kinds[0].frontend()) {
            let mut languages = [kinds[0].frontend(), kind.frontend()];
            languages.sort();
            let why = format!(
                "a program of both {} and {} files needs `reduce --test`",
                languages[0], languages[1]
            );
            return Err(InputError::new(&file.name, why));
        }
        let merged = self.merged.iter_mut().flat_map(|merged| merged.files.iter_mut().zip(&kinds));
        for (file, kind) in self.files.iter_mut().zip(&kinds).chain(merged) {
            // Each vendor has its own suffixes for preprocessed Fortran, and refuses those of the others.
            let stem = [".i", ".i90", ".fi", ".fii"].iter().find_map(|suffix| file.name.strip_suffix(suffix));
            if let Some(stem) = stem.filter(|_| kind.frontend() == Frontend::Fortran) {
                file.name = format!("{stem}.{}", if *kind == SourceKind::FreeForm { "f90" } else { "f" });
            }
        }
        let mut both = self.files.iter().zip(&kinds);
        let misnamed = both.find(|(file, kind)| {
            **kind == SourceKind::FreeForm && SourceKind::of_name(&file.name) != Some(**kind)
        });
        if let Some((file, _)) =
            misnamed.filter(|_| !self.flags.iter().any(|flag| asks_for_free_form(flag).is_some()))
        {
            if kinds.iter().any(|kind| *kind != SourceKind::FreeForm) {
                return Err(InputError::new(
                    &file.name,
                    "free form under a name for fixed form cannot be built together with fixed form",
                ));
            }
            self.flags.push(FREE_FORM_FLAG.to_owned());
            self.merged.iter_mut().for_each(|merged| merged.flags.push(FREE_FORM_FLAG.to_owned()));
        }
        Ok(self)
    }

    /// Itself merged, with every source directly in the build folder; `None` if that is no other program, or none at all.
    pub(crate) fn flattened(&self) -> Option<Self> {
        let Self { files, headers, flags, .. } = self.clone();
        let Merged { mut files, headers, flags } =
            self.merged.clone().unwrap_or(Merged { files, headers, flags });
        files.iter_mut().for_each(|file| file.name = without_folder(&file.name).to_owned());
        let names: HashSet<_> = files.iter().map(|file| &file.name).collect();
        (names.len() == files.len() && files != self.files).then(|| Self {
            files,
            headers,
            flags,
            merged: None,
            ..self.clone()
        })
    }

    /// The name of its last source, without a folder.
    pub(crate) fn name(&self) -> String {
        self.files.last().map_or("", |file| without_folder(&file.name)).to_owned()
    }
}

fn without_folder(name: &str) -> &str {
    name.rsplit_once('/').map_or(name, |(_, last)| last)
}

fn names_main(syntax: &Syntax) -> bool {
    syntax.code.windows(2).any(|pair| match syntax.language_at(pair[0].span.start) {
        Language::C => syntax.slice(&pair[0].span) == b"main" && pair[1].is(&syntax.text, b'('),
        Language::Fortran => syntax.name_at(&pair[0].span) == b"program" && pair[1].kind == TokenKind::Word,
    })
}
