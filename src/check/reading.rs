//! Reads each file of a codebase once for each model whose directives it has.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, OnceLock},
};

use parking_lot::Mutex;
use regex::bytes::Regex;

use super::{
    reader::{Lexicon, ReadingAids, Transcription, module_words, transcribe},
    text::{Codebase, Expansion, Shelf, SourceUnit, preprocess},
};
use crate::{
    base::InputError,
    grammar::Catalog,
    hazard::Outline,
    ir::{Dialect, Language, Model},
    source::{Word, WordKind},
};

static MODULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?im-u)^[ \t]*module[ \t]+(\w+)[ \t\r]*(?:!|;|$)").expect("a valid pattern")
});

/// One file for one model.
pub(super) struct ModelReading {
    pub dialect: Dialect,
    pub expansion: Expansion,
    /// `None` if it has no directive of the model.
    pub transcription: Option<Transcription>,
}

/// By name, model and the position of its source.
type ModuleKey = (String, Model, usize);

pub(super) struct CodebaseReader<'a> {
    codebase: &'a Codebase,
    catalog: &'a Catalog,
    pub shelf: Shelf<'a>,
    lexicons: [Lexicon; 4],
    /// The sources that define each Fortran module.
    definers: OnceLock<HashMap<String, Vec<usize>>>,
    modules: Mutex<HashMap<ModuleKey, Option<Arc<[Word]>>>>,
}

impl<'a> CodebaseReader<'a> {
    pub(super) fn new(codebase: &'a Codebase, catalog: &'a Catalog) -> Self {
        let (shelf, lexicons) =
            (Shelf::new(codebase, catalog), Dialect::ALL.map(|dialect| Lexicon::new(catalog, dialect)));
        Self { codebase, catalog, shelf, lexicons, definers: OnceLock::new(), modules: Mutex::default() }
    }

    pub(super) fn read(&self, unit: &SourceUnit) -> Result<Vec<ModelReading>, InputError> {
        let (kind, words) = self.shelf.source(unit)?;
        let lexicons = self.lexicons.iter().filter(|lexicon| lexicon.dialect.language() == kind.language());
        let read = |lexicon: &Lexicon| {
            let (dialect, splitter) = (lexicon.dialect, self.shelf.splitter(kind.language()));
            let mut expansion = preprocess(&self.shelf, unit, kind, &words, dialect.model())?;
            let words = std::mem::take(&mut expansion.words);
            let module = |name: &str| self.module(name, dialect.model(), unit);
            let with = ReadingAids { lexicon, splitter, module: &module };
            let has_directive = words.iter().any(|word| word.kind == WordKind::Sentinel(dialect.model()));
            let transcription = has_directive.then(|| transcribe(&words, &with, self.catalog)).transpose();
            let transcription = transcription.map_err(|(at, why)| InputError {
                line: Some(at.line as usize),
                ..InputError::new(self.shelf.path(at.file), why)
            })?;
            Ok(ModelReading { dialect, expansion, transcription })
        };
        lexicons.map(read).collect()
    }

    /// The declarations of a module, if only one file defines it, or only one beside `user`.
    fn module(&self, name: &str, model: Model, user: &SourceUnit) -> Option<Arc<[Word]>> {
        let sources = &self.codebase.sources;
        let mut definers = self.definers.get_or_init(|| self.find_definers()).get(name)?.clone();
        definers.dedup_by_key(|at| &sources[*at].path);
        if definers.len() > 1 {
            definers.retain(|at| sources[*at].path.parent() == user.path.parent());
        }
        let [at] = definers[..] else { return None };
        let key = (name.to_owned(), model, at);
        if let Some(words) = self.modules.lock().get(&key) {
            return words.clone();
        }
        // What is wrong with that file is said when it has its own turn.
        let expansion = self
            .shelf
            .source(&sources[at])
            .and_then(|(kind, words)| preprocess(&self.shelf, &sources[at], kind, &words, model));
        let words = expansion.ok().and_then(|expansion| module_words(&expansion.words, name)).map(Arc::from);
        self.modules.lock().insert(key, words.clone());
        words
    }

    fn find_definers(&self) -> HashMap<String, Vec<usize>> {
        let mut definers: HashMap<_, Vec<_>> = HashMap::new();
        for (at, unit) in self.codebase.sources.iter().enumerate() {
            let text = (unit.language() == Some(Language::Fortran))
                .then(|| self.shelf.text(&unit.path).ok())
                .flatten();
            for found in MODULE.captures_iter(&text.unwrap_or_default()) {
                definers.entry(String::from_utf8_lossy(&found[1]).to_ascii_lowercase()).or_default().push(at);
            }
        }
        definers
    }
}

/// What patterns see of each source of a codebase in a dialect; `None` where that has no directive or cannot be read.
pub fn outlines(codebase: &Codebase, dialect: Dialect, catalog: &Catalog) -> Vec<Option<Outline>> {
    let reader = CodebaseReader::new(codebase, catalog);
    let outline = |unit| {
        let own = reader.read(unit).ok()?.into_iter().find(|reading| reading.dialect == dialect)?;
        Some(own.transcription?.outline)
    };
    codebase.sources.iter().map(outline).collect()
}
