//! A program's files, parsed, and the smaller programs that edits make of them.

use std::collections::HashSet;
use std::sync::Arc;

use strum::IntoEnumIterator;

use super::cuts::Cuts;
use super::names::{Entity, NameTable};
use super::reductions::{self, SourceEdit, SourcePass};
use super::syntax::{EditScope, Syntax};
use super::vocabulary::Vocabulary;
use super::{Cause, Caution, controls, flags::defined_macros, kinds::kinds_of, parse::parse};
use crate::base::non_blank_lines;
use crate::grammar::Catalog;
use crate::ir::{Dialect, Model, SourceFile, SourceKind};

/// Each control is a parsed copy of the program, and triage tries only the first few dozen.
const MAX_CONTROLS: usize = 256;
/// Of each kind: clauses, constructs and data.
const CAUSES_IN_A_TITLE: usize = 2;

/// Parsed source files.
#[derive(Clone, Debug)]
pub(crate) struct Sources {
    setting: Arc<ParseSetting>,
    scope: EditScope,
    pub(super) syntax: Arc<Syntax>,
}

/// What edits leave as it is.
#[derive(Debug)]
struct ParseSetting {
    names: Vec<String>,
    kinds: Vec<Option<SourceKind>>,
    vocabulary: Vocabulary,
    /// The macros that the compiler and its flags define.
    defined: Vec<String>,
}

/// Sources with one change.
#[derive(Clone, Debug)]
pub(crate) struct Changed {
    /// The change, in one line.
    pub description: String,
    /// The same without names and numbers.
    pub kind: String,
    /// What it takes away, unless it only adds or simplifies.
    pub cause: Option<Cause>,
    /// The result.
    pub sources: Sources,
}

/// An order in which every reduction descends: lines, tokens, the sum of the numbers, bytes.
pub(crate) type SourceSize = (usize, usize, u128, usize);

impl Sources {
    /// Parses `files`, which are compiled with `flags`.
    pub(crate) fn parse(dialect: Dialect, files: &[SourceFile], flags: &[String], catalog: &Catalog) -> Self {
        let own = if dialect.model() == Model::OpenMp { "_OPENMP" } else { "_OPENACC" };
        let setting = ParseSetting {
            names: files.iter().map(|file| file.name.clone()).collect(),
            kinds: kinds_of(files, flags),
            vocabulary: Vocabulary::new(catalog, dialect.language()),
            defined: [defined_macros(flags), vec![own.to_owned()]].concat(),
        };
        Self::of_texts(Arc::new(setting), files.iter().map(|file| file.text.as_slice()), EditScope::Own)
    }

    fn of_texts<'t>(
        setting: Arc<ParseSetting>,
        texts: impl Iterator<Item = &'t [u8]>,
        scope: EditScope,
    ) -> Self {
        let texts: Vec<_> = texts.zip(setting.kinds.iter().copied()).collect();
        let syntax = Arc::new(parse(&texts, &setting.vocabulary, &setting.defined, scope));
        Self { setting, scope, syntax }
    }

    /// The same with the system's headers that were preprocessed into it open to edits too, if they are not yet.
    /// They are far larger than the user's code, and most of them go with the lines that need them.
    pub(crate) fn widened(&self) -> Option<Self> {
        let texts = self.syntax.files.iter().map(|file| self.syntax.slice(file));
        self.syntax.hides_library.then(|| Self::of_texts(Arc::clone(&self.setting), texts, EditScope::All))
    }

    /// Its files, those that edits have emptied too.
    pub(crate) fn files(&self) -> Vec<SourceFile> {
        let file = |(name, span): (&String, _)| SourceFile {
            name: name.clone(),
            text: self.syntax.slice(span).into(),
        };
        self.setting.names.iter().zip(&self.syntax.files).map(file).collect()
    }

    /// How large it is.
    pub(crate) fn size(&self) -> SourceSize {
        let syntax = &self.syntax;
        let numbers = syntax.code.iter().filter_map(|token| syntax.integer(token)).map(u128::from);
        (non_blank_lines(&syntax.text), syntax.code.len(), numbers.sum(), syntax.text.len())
    }

    /// The groups of its edits, in the order in which to try them.
    pub(crate) fn passes(&self) -> Vec<SourcePass> {
        SourcePass::iter()
            .filter(|pass| *pass != SourcePass::Unreachable || self.syntax.has_library())
            .collect()
    }

    /// The edits that may make it smaller in one pass.
    pub(crate) fn reductions(&self, caution: Caution, pass: SourcePass) -> Vec<SourceEdit> {
        match pass {
            SourcePass::Unreachable => {
                reductions::unreachable(&self.widened().as_ref().unwrap_or(self).syntax)
            }
            pass => reductions::offers(&self.syntax, caution, pass),
        }
    }

    /// Applies edits from [`Sources::reductions`] together, passing over each that collides with an
    /// earlier one, and removes the declarations that they leave unused. It calls `took` with the
    /// index of each that it applies, and stops when that returns false.
    pub(crate) fn apply(&self, edits: &[&SourceEdit], took: &mut dyn FnMut(usize) -> bool) -> Option<Self> {
        let mut cuts = Cuts::default();
        let mut sweeps = None;
        for (index, edit) in edits.iter().enumerate() {
            if cuts.add(&self.syntax, &edit.cuts) {
                sweeps = Some(
                    sweeps.unwrap_or(true)
                        && !matches!(
                            edit.pass,
                            SourcePass::Layout | SourcePass::Unreachable | SourcePass::Lines
                        ),
                );
                if !took(index) {
                    break;
                }
            }
        }
        sweeps.map(|sweeps| if sweeps { self.with(&cuts).swept(self) } else { self.with(&cuts) })
    }

    /// Single changes that might cure a failure, most telling first.
    pub(crate) fn controls(&self) -> Vec<Changed> {
        controls::controls(&self.syntax)
            .into_iter()
            .take(MAX_CONTROLS)
            .map(|cuts| self.changed(cuts))
            .collect()
    }

    /// The changes, safe or not, that are wanted for their kind and their cause. Each is parsed when its turn comes.
    pub(crate) fn changes(&self, is_wanted: impl Fn(&str, &Cause) -> bool) -> impl Iterator<Item = Changed> {
        let mut all = controls::controls(&self.syntax);
        all.extend(controls::shared_instead(&self.syntax));
        all.retain(|control| control.cause.as_ref().is_some_and(|cause| is_wanted(&control.kind, cause)));
        all.into_iter().map(|cuts| self.changed(cuts))
    }

    fn changed(
        &self,
        controls::ControlCuts { description, kind, cuts, cause }: controls::ControlCuts,
    ) -> Changed {
        Changed { description, kind, cause, sources: self.with(&Cuts::of(&self.syntax, &cuts)) }
    }

    /// What a failure with these causes is about, such as `firstprivate on target`.
    pub(crate) fn topic(&self, causes: &[Cause]) -> String {
        self.syntax.topic(causes).title(CAUSES_IN_A_TITLE)
    }

    fn with(&self, cuts: &Cuts) -> Self {
        Self::of_texts(
            Arc::clone(&self.setting),
            cuts.apply(&self.syntax).iter().map(Vec::as_slice),
            self.scope,
        )
    }

    /// Without the declarations that were in use in `before` and are not now. One that was unused
    /// all along may be what triggers the failure, and has an edit of its own.
    fn swept(mut self, before: &Self) -> Self {
        let key = |entity: &Entity<'_>| (entity.name.clone(), entity.definitions[0].scope.is_none());
        let idle: HashSet<_> = NameTable::new(&before.syntax)
            .entities
            .iter()
            .filter(|entity| entity.is_unused())
            .map(key)
            .collect();
        loop {
            let cuts = NameTable::new(&self.syntax).sweep(|entity| !idle.contains(&key(entity)));
            let next = cuts.map(|cuts| self.with(&cuts));
            match next.filter(|next| next.size() < self.size()) {
                Some(next) => self = next,
                None => return self,
            }
        }
    }
}
