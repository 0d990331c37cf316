//! Resolves a file's conditionals, includes and macros. No compiler is asked: that would be slow, and
//! would fail wherever a header is missing.

use std::collections::HashSet;

use super::{
    constant::constant,
    inputs::SourceUnit,
    macros::{MAX_EXPANDED_WORDS, Macros},
    rows::{Stretch, group, spelt, take},
    shelf::{Location, Shelf},
};
use crate::{
    base::InputError,
    ir::{Language, Model, SourceKind},
    source::{Word, WordKind},
};

/// The longest chain of included files, and the most files that one source may include.
const MAX_INCLUDE_LEVELS: usize = 64;
const MAX_INCLUDES: usize = 100_000;
/// How the macros start by which a compiler tells who it is.
const COMPILER_MACROS: &[&str] =
    &["__GNU", "__GFORTRAN", "__clang", "__flang", "__llvm", "__INTEL", "__NVCOMPILER", "__PGI", "_CRAY"];

/// A file as the compiler of one model sees it.
#[derive(Default)]
pub(in crate::check) struct Expansion {
    /// Without the other model's directives. Fortran is in lower case, with its continuations joined.
    pub words: Vec<Word>,
    /// The directives that it has.
    pub read: Vec<Location>,
    /// Those that a conditional leaves out, or leaves to the compiler.
    pub skipped: Vec<Location>,
    /// The files that it includes.
    pub included: HashSet<u32>,
    /// The quoted names of those that were not found.
    pub absent: Vec<String>,
}

#[derive(Clone, Copy)]
struct Conditional {
    is_on: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
    /// Whether the choice differs between compilers.
    is_doubtful: bool,
}

struct Preprocessor<'a> {
    shelf: &'a Shelf<'a>,
    unit: &'a SourceUnit,
    kind: SourceKind,
    macros: Macros,
    conditionals: Vec<Conditional>,
    open: Vec<u32>,
    /// The files that say `#pragma once`.
    once: HashSet<u32>,
    includes: usize,
    /// The first file whose conditionals do not pair up.
    unpaired: Option<u32>,
    expansion: Expansion,
}

pub(in crate::check) fn preprocess(
    shelf: &Shelf<'_>,
    unit: &SourceUnit,
    kind: SourceKind,
    words: Stretch<'_>,
    model: Model,
) -> Result<Expansion, InputError> {
    let (macros, conditionals, open, once, expansion) = Default::default();
    let mut state = Preprocessor {
        shelf,
        unit,
        kind,
        macros,
        conditionals,
        open,
        once,
        includes: 0,
        unpaired: None,
        expansion,
    };
    let mut prelude = format!("#define {} 1\n", if model == Model::OpenMp { "_OPENMP" } else { "_OPENACC" });
    prelude.extend((kind == SourceKind::Cxx).then_some("#define __cplusplus 201703\n"));
    for flag in &unit.flags {
        if let Some(definition) = flag.strip_prefix("-D") {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            prelude += &format!("#define {name} {value}\n");
        }
        prelude.extend(flag.strip_prefix("-U").map(|name| format!("#undef {name}\n")));
    }
    let file = shelf.number(&unit.path);
    state.lines(&shelf.splitter(Language::C).words(prelude.as_bytes(), SourceKind::C, file), file)?;
    state.file(words, file)?;
    if state.macros.is_exhausted() {
        let why = format!("its macros give more than the limit of {MAX_EXPANDED_WORDS} words");
        return Err(InputError::new(&unit.path, why));
    }
    let mut expansion = state.expansion;
    if let Some(file) = state.unpaired.filter(|_| !expansion.read.is_empty() || !expansion.skipped.is_empty())
    {
        return Err(InputError::new(shelf.path(file), "its `#if` and `#endif` lines do not pair up"));
    }
    if kind.language() == Language::Fortran {
        expansion.words = joined(expansion.words);
    }
    let mut is_foreign = false;
    expansion.words.retain(|word| {
        is_foreign |= matches!(word.kind, WordKind::Sentinel(other) if other != model);
        let is_kept = !is_foreign;
        is_foreign &= word.kind != WordKind::End;
        is_kept
    });
    Ok(expansion)
}

/// Fortran in lower case, with each statement's lines as one.
fn joined(words: Vec<Word>) -> Vec<Word> {
    let (mut out, mut is_continued) = (Vec::<Word>::with_capacity(words.len()), false);
    for mut word in words {
        if word.kind == WordKind::End && out.pop_if(|last| last.is("&")).is_some() {
            is_continued = true;
        } else if !is_continued
            || !(word.is("&") || matches!(word.kind, WordKind::End | WordKind::Sentinel(_)))
        {
            if word.text.bytes().any(|byte| byte.is_ascii_uppercase()) {
                word.text = word.text.to_ascii_lowercase().into();
            }
            is_continued = false;
            out.push(word);
        }
    }
    out
}

fn unquoted(word: &Word) -> &str {
    word.text.trim_matches(['"', '\''])
}

impl Preprocessor<'_> {
    fn is_on(&self) -> bool {
        self.conditionals.last().is_none_or(|last| last.is_on)
    }

    fn file(&mut self, words: Stretch<'_>, file: u32) -> Result<(), InputError> {
        let depth = self.conditionals.len();
        self.open.push(file);
        self.lines(words, file)?;
        self.open.pop();
        if self.conditionals.len() != depth {
            self.conditionals.truncate(depth);
            self.unpaired.get_or_insert(file);
        }
        Ok(())
    }

    fn lines(&mut self, mut words: Stretch<'_>, file: u32) -> Result<(), InputError> {
        let is_fortran = self.kind.language() == Language::Fortran;
        let starts_line = |pair: Stretch<'_>| {
            pair[0].kind == WordKind::Hash
                || (is_fortran
                    && pair[0].text.eq_ignore_ascii_case("include")
                    && pair[1].kind == WordKind::Text)
        };
        loop {
            let (code, rest) = words.split_at(words.windows(2).position(starts_line).unwrap_or(words.len()));
            self.code(code);
            let Some(end) = rest.iter().position(|word| word.kind == WordKind::End) else { return Ok(()) };
            self.line(&rest[usize::from(rest[0].kind == WordKind::Hash)..end], file)?;
            words = &rest[end + 1..];
        }
    }

    fn code(&mut self, code: Stretch<'_>) {
        let is_sentinel = |word: &&Word| matches!(word.kind, WordKind::Sentinel(_));
        if !self.is_on() {
            return self.expansion.skipped.extend(code.iter().filter(is_sentinel).map(Location::of));
        }
        let mut expanded = Vec::with_capacity(code.len());
        self.macros.expand(code, &mut expanded);
        let mut words = &expanded[..];
        while let Some(word) = words.split_off_first() {
            if let Some(([text], rest)) = word.is("_Pragma").then(|| group(words, "(")).flatten() {
                let line = format!("#pragma {}\n", unquoted(text));
                let mut pragma =
                    self.shelf.splitter(Language::C).words(line.as_bytes(), SourceKind::C, word.file);
                pragma.iter_mut().for_each(|new| new.line = word.line);
                // A macro may name itself in the text.
                if pragma.first().is_some_and(|first| is_sentinel(&first)) {
                    pragma.retain(|new| !new.is("_Pragma"));
                    let mut directive = Vec::new();
                    self.macros.expand(&pragma, &mut directive);
                    self.directive(&mut &directive[1..], &directive[0]);
                }
                words = rest;
            } else if is_sentinel(&word) {
                self.directive(&mut words, word);
            } else {
                self.expansion.words.push(word.clone());
            }
        }
    }

    /// Takes the directive after `sentinel` from `words`.
    fn directive(&mut self, words: &mut Stretch<'_>, sentinel: &Word) {
        let end = words.iter().position(|word| word.kind == WordKind::End).map_or(words.len(), |at| at + 1);
        let own = words.split_off(..end).unwrap_or_default();
        if self.conditionals.last().is_some_and(|last| last.is_doubtful) {
            self.expansion.skipped.push(Location::of(sentinel));
        } else {
            self.expansion.read.push(Location::of(sentinel));
            self.expansion.words.extend([sentinel].into_iter().chain(own).cloned());
        }
    }

    fn line(&mut self, line: Stretch<'_>, file: u32) -> Result<(), InputError> {
        let Some((keyword, rest)) = line.split_first() else { return Ok(()) };
        match &*keyword.text.to_ascii_lowercase() {
            keyword @ ("if" | "ifdef" | "ifndef") => {
                let is_doubtful = self.conditionals.last().is_some_and(|outer| outer.is_doubtful);
                self.branch(
                    Conditional { is_on: false, is_settled: !self.is_on(), is_doubtful },
                    keyword,
                    rest,
                );
            }
            keyword @ ("elif" | "elifdef" | "elifndef" | "else" | "endif") => match self.conditionals.pop() {
                Some(_) if keyword == "endif" => {}
                Some(before) => self.branch(before, keyword, rest),
                None => _ = self.unpaired.get_or_insert(file),
            },
            _ if !self.is_on() => {}
            "define" => self.macros.define(rest),
            "undef" => rest.iter().for_each(|name| self.macros.forget(&name.text)),
            "pragma" => self.once.extend(rest.first().filter(|word| word.is("once")).map(|_| file)),
            "include" => return self.include(rest, file),
            _ => {}
        }
        Ok(())
    }

    fn branch(&mut self, before: Conditional, keyword: &str, condition: Stretch<'_>) {
        let is_defined = || condition.first().is_some_and(|name| self.macros.has(&name.text));
        let holds = match keyword.trim_start_matches("el") {
            _ if before.is_settled => Some(false),
            "ifdef" => Some(is_defined()),
            "ifndef" => Some(!is_defined()),
            "if" => self.value(condition).map(|value| value != 0),
            _ => Some(true),
        };
        let names_compiler = |word: &Word| {
            COMPILER_MACROS.iter().any(|start| word.text.starts_with(start)) && !self.macros.has(&word.text)
        };
        let compares_version = condition.windows(2).any(|pair| {
            (pair[0].is("_OPENMP") || pair[0].is("_OPENACC")) && pair[1].text.starts_with(['<', '>', '='])
        });
        let is_doubtful = holds.is_none() || compares_version || condition.iter().any(names_compiler);
        let is_on = holds == Some(true);
        self.conditionals.push(Conditional {
            is_on,
            is_settled: before.is_settled || is_on,
            is_doubtful: before.is_doubtful || is_doubtful,
        });
    }

    fn value(&mut self, mut condition: Stretch<'_>) -> Option<i64> {
        let (mut plain, mut expanded) = (Vec::new(), Vec::new());
        while let Some(word) = condition.split_off_first() {
            plain.push(if word.is("defined") {
                let is_enclosed = take(&mut condition, "(");
                let text = if self.macros.has(&condition.split_off_first()?.text) { "1" } else { "0" };
                let _ = is_enclosed && take(&mut condition, ")");
                Word { kind: WordKind::Number, text: text.into(), ..word.clone() }
            } else {
                word.clone()
            });
        }
        self.macros.expand(&plain, &mut expanded);
        constant(&expanded, Language::C, &|name| Some((name == "true").into()))
    }

    fn include(&mut self, operand: Stretch<'_>, from: u32) -> Result<(), InputError> {
        let mut expanded = Vec::new();
        self.macros.expand(operand, &mut expanded);
        let (name, is_quoted) = match (operand, &expanded[..]) {
            ([open, name @ .., _], _) if open.is("<") => (spelt(name), false),
            (_, [name, ..]) => (unquoted(name).to_owned(), true),
            _ => return Ok(()),
        };
        let Some(file) = self.shelf.include(&name, is_quoted, from, self.unit) else {
            self.expansion.absent.extend(is_quoted.then_some(name));
            return Ok(());
        };
        self.includes += 1;
        if self.open.len() > MAX_INCLUDE_LEVELS || self.includes > MAX_INCLUDES {
            let why =
                format!("it includes more than {MAX_INCLUDES} files, or {MAX_INCLUDE_LEVELS} levels of them");
            return Err(InputError::new(&self.unit.path, why));
        }
        self.expansion.included.insert(file);
        if self.once.contains(&file) || self.open.contains(&file) {
            Ok(())
        } else {
            self.file(&self.shelf.header(file, self.kind)?, file)
        }
    }
}
