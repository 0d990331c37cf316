//! Parses and edits programs that people wrote.
//!
//! tree-sitter reads the base language, with directives and preprocessor lines blanked out; those
//! have parsers of their own, and are tied to the statements by position. Edits splice the original
//! bytes, so what they do not touch keeps its layout.

mod caution;
mod clauses;
mod constructs;
mod controls;
mod cuts;
mod directive;
mod input;
mod lex;
mod names;
mod outline;
mod preprocessor;
mod reductions;
mod syntax;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::collections::HashSet;
use std::sync::Arc;

pub use caution::Caution;
use cuts::Cuts;
pub use input::{Input, read, with_absolute_folders};
use names::{Entity, Names};
pub use reductions::{Edit, Pass};
use syntax::Syntax;
use vocabulary::Vocabulary;

use crate::grammar::Catalog;
use crate::ir::{Dialect, Model, SourceFile};

/// Parsed source files.
#[derive(Clone, Debug)]
pub struct Sources {
    setting: Arc<Setting>,
    syntax: Arc<Syntax>,
}

/// What edits leave as it is.
#[derive(Debug)]
struct Setting {
    names: Vec<String>,
    vocabulary: Vocabulary,
    /// The macros that the compiler and its flags define.
    defined: Vec<String>,
}

/// Sources with one change.
#[derive(Clone, Debug)]
pub struct Changed {
    /// The change, in one line.
    pub description: String,
    /// The same without names and numbers.
    pub kind: String,
    /// The result.
    pub sources: Sources,
}

/// An order in which every reduction descends: lines, tokens, the sum of the numbers, bytes.
pub type Size = (usize, usize, u128, usize);

impl Sources {
    /// Parses `files`, which are compiled with `flags`.
    pub fn parse(dialect: Dialect, files: &[SourceFile], flags: &[String], catalog: &Catalog) -> Self {
        let own = if dialect.model() == Model::OpenMp { "_OPENMP" } else { "_OPENACC" };
        let set = flags.iter().filter_map(|flag| flag.strip_prefix("-D")?.split('=').next());
        let setting = Setting {
            names: files.iter().map(|file| file.name.clone()).collect(),
            vocabulary: Vocabulary::new(catalog, dialect.language()),
            defined: set.chain([own]).map(str::to_owned).collect(),
        };
        let texts: Vec<_> = files.iter().map(|file| file.text.as_bytes()).collect();
        let syntax = Syntax::parse(&texts, dialect.language(), &setting.vocabulary, &setting.defined);
        Self { setting: Arc::new(setting), syntax: Arc::new(syntax) }
    }

    /// Its files, those that edits have emptied too.
    pub fn files(&self) -> Vec<SourceFile> {
        let file = |(name, span): (&String, _)| SourceFile {
            name: name.clone(),
            text: String::from_utf8_lossy(self.syntax.slice(span)).into_owned(),
        };
        self.setting.names.iter().zip(&self.syntax.files).map(file).collect()
    }

    /// How large it is.
    pub fn size(&self) -> Size {
        let syntax = &self.syntax;
        let lines = syntax.text.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        let numbers = syntax.code.iter().filter_map(|token| syntax.integer(token)).map(u128::from);
        (lines.count(), syntax.code.len(), numbers.sum(), syntax.text.len())
    }

    /// The edits that may make it smaller in one pass.
    pub fn reductions(&self, caution: Caution, pass: Pass) -> Vec<Edit> {
        reductions::Offers::new(&self.syntax, caution, pass).all()
    }

    /// Applies edits from [`Sources::reductions`] together, passing over each that collides with an
    /// earlier one, and removes the declarations that they leave unused. It calls `took` with the
    /// index of each that it applies, and stops when that returns false.
    pub fn apply(&self, edits: &[&Edit], took: &mut dyn FnMut(usize) -> bool) -> Option<Self> {
        let mut cuts = Cuts::default();
        let mut sweeps = None;
        for (index, edit) in edits.iter().enumerate() {
            if cuts.add(&self.syntax, &edit.cuts) {
                sweeps = Some(sweeps.unwrap_or(true) && !matches!(edit.pass, Pass::Layout | Pass::Lines));
                if !took(index) {
                    break;
                }
            }
        }
        sweeps.map(|sweeps| if sweeps { self.with(&cuts).swept(self) } else { self.with(&cuts) })
    }

    /// Single changes that might cure a failure, most telling first.
    pub fn controls(&self) -> Vec<Changed> {
        let changed = |control: controls::Control| {
            let sources = self.with(&Cuts::of(&self.syntax, &control.cuts));
            Changed { description: control.description, kind: control.kind, sources }
        };
        controls::controls(&self.syntax).into_iter().map(changed).collect()
    }

    /// What it is about, such as `firstprivate on target`.
    pub fn topic(&self) -> String {
        let opening = self.syntax.directives.iter().filter(|directive| !directive.closes);
        let is_unusual = |name: &&str| *name != "map" && !name.starts_with("copy");
        let topics = opening.map(|directive| {
            match directive.clauses.iter().map(|clause| &*clause.name).find(is_unusual) {
                Some(clause) => (true, format!("{clause} on {}", directive.name())),
                None => (false, directive.name()),
            }
        });
        topics.max_by_key(|(has_clause, _)| *has_clause).map(|(_, topic)| topic).unwrap_or_default()
    }

    fn with(&self, cuts: &Cuts) -> Self {
        let (texts, Setting { vocabulary, defined, .. }) = (cuts.apply(&self.syntax), &*self.setting);
        let texts: Vec<_> = texts.iter().map(Vec::as_slice).collect();
        let syntax = Syntax::parse(&texts, self.syntax.language, vocabulary, defined);
        Self { setting: Arc::clone(&self.setting), syntax: Arc::new(syntax) }
    }

    /// Without the declarations that were in use in `before` and are not now. One that was unused
    /// all along may be what triggers the failure, and has an edit of its own.
    fn swept(mut self, before: &Self) -> Self {
        let key = |entity: &Entity<'_>| (entity.name.clone(), entity.definitions[0].scope.is_none());
        let idle: HashSet<_> = Names::new(&before.syntax).unused().map(key).collect();
        loop {
            let names = Names::new(&self.syntax);
            let freed = names.unused().filter(|entity| !idle.contains(&key(entity)));
            let cuts: Vec<_> = freed
                .filter_map(|entity| {
                    names.erase(entity).filter(|cuts| cuts.len() == entity.definitions.len())
                })
                .flatten()
                .collect();
            let next = (!cuts.is_empty()).then(|| self.with(&Cuts::of(&self.syntax, &cuts)));
            match next.filter(|next| next.size() < self.size()) {
                Some(next) => self = next,
                None => return self,
            }
        }
    }
}
