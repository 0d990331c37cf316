//! Sources that people wrote, as a subject of triage.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{
    Assessment, Reduction, Shrink, Stop, Subject, Variation, Workbench,
    guard::{Guard, Unfit},
};
use crate::{
    base,
    finding::{Legality, SetAside},
    grammar::Catalog,
    ir::SourceFile,
    run::Sample,
    source::{self, Caution, Input, SourceEdit, SourcePass, Sources},
    toolchain::Toolchain,
};

use serde::{Deserialize, Serialize};

/// One program's sources, with the checks that keep them valid.
pub struct Written<'a> {
    input: Input,
    catalog: &'a Catalog,
    /// A user's script answers for validity itself.
    guard: Option<Guard<'a>>,
    /// Whether a script has reduced the sources, so that only the flags are left to reduce.
    is_reduced: bool,
}

/// The sources at one step of a reduction.
#[derive(Clone)]
pub(crate) struct WrittenDraft {
    /// Its headers, and then its sources.
    pub(super) sources: Sources,
    arrangement: Arrangement,
    flags: Vec<String>,
    expected: Option<String>,
    is_control: bool,
}

/// How far a draft's files are still those of the user.
#[derive(Clone, Copy, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Arrangement {
    /// How many of them are headers.
    headers: usize,
    /// Whether the included files could be written into the sources.
    is_apart: bool,
    keeps_names: bool,
}

/// One step of a reduction.
pub(crate) enum WrittenEdit {
    Source(SourceEdit),
    /// Does without an option and the words that belong to it.
    Option(Vec<String>),
    /// Writes the included files into the sources, or names those as a finding does, or both.
    Files(Arrangement),
}

#[derive(Serialize, Deserialize)]
struct SavedSources {
    files: Vec<SourceFile>,
    #[serde(default)]
    arrangement: Arrangement,
    flags: Option<Vec<String>>,
    expected: Option<String>,
}

impl<'a> Written<'a> {
    /// Runs `input` on `toolchain`, and finds the checks that it passes.
    pub fn examine(
        bench: &Workbench<'a>,
        input: &Input,
        expected: Option<String>,
        toolchain: &'a Toolchain,
    ) -> Result<Self, Unfit> {
        let unguarded = Self::unguarded(input, bench.catalog);
        let sample = unguarded.sample(&WrittenDraft { expected, ..unguarded.original() });
        Ok(Self { guard: Some(Guard::new(bench.runner, toolchain, bench.toolchains, &sample)?), ..unguarded })
    }

    pub(super) fn unguarded(input: &Input, catalog: &'a Catalog) -> Self {
        Self { input: input.clone(), catalog, guard: None, is_reduced: false }
    }

    /// Leaves the sources as they are if a script has reduced them.
    pub fn already_reduced(self, is_reduced: bool) -> Self {
        Self { is_reduced, ..self }
    }

    /// The sources as they were given.
    pub(crate) fn original(&self) -> WrittenDraft {
        let Input { files, headers, flags, merged, .. } = &self.input;
        let arrangement =
            Arrangement { headers: headers.len(), is_apart: merged.is_some(), keeps_names: true };
        let expected = self.guard.as_ref().and_then(|guard| guard.expected.clone());
        self.draft(&[&headers[..], files].concat(), arrangement, flags, expected)
    }

    /// The program that a draft has become.
    pub(super) fn input_of(&self, draft: &WrittenDraft) -> Input {
        let (headers, files) = draft.headers_and_sources();
        Input { files, headers, flags: draft.flags.clone(), merged: None, ..self.input.clone() }
    }

    /// What its reduction will have to do without, if anything.
    pub fn caveat(&self) -> Option<String> {
        self.guard.as_ref()?.caveat()
    }

    /// The name of its last file.
    pub fn name(&self) -> String {
        self.input.name()
    }

    fn draft(
        &self,
        files: &[SourceFile],
        arrangement: Arrangement,
        flags: &[String],
        expected: Option<String>,
    ) -> WrittenDraft {
        WrittenDraft {
            sources: Sources::parse(self.input.dialect, files, flags, self.catalog),
            arrangement,
            flags: flags.to_vec(),
            expected,
            is_control: false,
        }
    }

    /// The plainer arrangements of a draft's files, plainest first. A script needs their names.
    fn arrangements(&self, draft: &WrittenDraft) -> Vec<Reduction<WrittenEdit>> {
        let own = draft.arrangement;
        let is_untouched =
            || draft.sources.files().iter().eq(self.input.headers.iter().chain(&self.input.files));
        let merged = self.input.merged.as_ref().filter(|_| own.is_apart && is_untouched());
        let merged =
            merged.map(|merged| Arrangement { headers: merged.headers.len(), is_apart: false, ..own });
        let renamed = |from: Arrangement| {
            (own.keeps_names && self.guard.is_some()).then_some(Arrangement { keeps_names: false, ..from })
        };
        let reduction = |arrangement| Reduction {
            key: BuildHasherDefault::<DefaultHasher>::default().hash_one(arrangement),
            edit: WrittenEdit::Files(arrangement),
        };
        [merged.and_then(renamed), merged, renamed(own)].into_iter().flatten().map(reduction).collect()
    }

    fn rearranged(&self, draft: &WrittenDraft, arrangement: Arrangement) -> WrittenDraft {
        match self.input.merged.as_ref().filter(|_| draft.arrangement.is_apart && !arrangement.is_apart) {
            Some(merged) => self.draft(
                &[&merged.headers[..], &merged.files].concat(),
                arrangement,
                &merged.flags,
                draft.expected.clone(),
            ),
            None => WrittenDraft { arrangement, ..draft.clone() },
        }
    }

    /// The options that the failure may do without. A script chooses its own flags, and without a
    /// check only those can go that plainly do nothing.
    fn spare_options(&self, draft: &WrittenDraft) -> Vec<Reduction<WrittenEdit>> {
        let Some(guard) = &self.guard else { return Vec::new() };
        let sample = self.sample(draft);
        let texts = || sample.sources.iter().chain(&sample.includes).map(|file| file.text.as_slice());
        let spare = source::options(&draft.flags)
            .filter(|option| !guard.is_blind() || source::is_idle(option, texts()));
        let reduction = |option: &[String]| Reduction {
            key: BuildHasherDefault::<DefaultHasher>::default().hash_one(option),
            edit: WrittenEdit::Option(option.to_vec()),
        };
        spare.map(reduction).collect()
    }
}

impl WrittenDraft {
    fn headers_and_sources(&self) -> (Vec<SourceFile>, Vec<SourceFile>) {
        let mut headers = self.sources.files();
        let sources = headers.split_off(self.arrangement.headers.min(headers.len()));
        (headers, sources)
    }
}

impl Shrink for Written<'_> {
    type Program = WrittenDraft;
    type Edit = WrittenEdit;
    type Pass = SourcePass;
    type Size = (bool, bool, source::SourceSize, usize);

    fn size(&self, draft: &WrittenDraft) -> Self::Size {
        (draft.arrangement.is_apart, draft.arrangement.keeps_names, draft.sources.size(), draft.flags.len())
    }

    fn fingerprint(&self, draft: &WrittenDraft) -> String {
        let names = draft.arrangement.keeps_names.then_some("own names");
        let flags = draft.flags.iter().map(String::as_str).chain(names).map(str::as_bytes);
        base::digest(draft.sources.files().iter().map(|file| file.text.as_slice()).chain(flags))
    }

    fn passes(&self, draft: &WrittenDraft) -> Vec<SourcePass> {
        let is_blind = self.guard.as_ref().is_some_and(Guard::is_blind);
        draft.sources.passes().into_iter().filter(|pass| !is_blind || pass.keeps_meaning()).collect()
    }

    fn reductions(&self, draft: &WrittenDraft, pass: SourcePass) -> Vec<Reduction<WrittenEdit>> {
        let options = match pass {
            SourcePass::Files => return self.arrangements(draft),
            SourcePass::Unused => self.spare_options(draft),
            _ => Vec::new(),
        };
        if self.is_reduced {
            return options;
        }
        let caution = self.guard.as_ref().map_or_else(Caution::default, |guard| Caution {
            unwitnessed: !guard.has_reference(),
            at_run_time: !guard.outcome.is_build_failure(),
        });
        let edits = draft.sources.reductions(caution, pass).into_iter();
        edits
            .map(|edit| Reduction { key: edit.key, edit: WrittenEdit::Source(edit) })
            .chain(options)
            .collect()
    }

    fn apply(
        &self,
        draft: &WrittenDraft,
        edits: &[&WrittenEdit],
        took: &mut dyn FnMut(usize) -> bool,
    ) -> Option<WrittenDraft> {
        // An option goes alone, since the sources must be parsed again without it.
        let of_source = edits.iter().map_while(|edit| match edit {
            WrittenEdit::Source(edit) => Some(edit),
            WrittenEdit::Option(_) | WrittenEdit::Files(_) => None,
        });
        let first: Vec<_> = of_source.collect();
        if let Some(sources) = draft.sources.apply(&first, took) {
            return Some(WrittenDraft { sources, ..draft.clone() });
        }
        let edit = edits.get(first.len())?;
        took(first.len());
        let gone = match edit {
            WrittenEdit::Option(gone) => gone,
            WrittenEdit::Files(arrangement) => return Some(self.rearranged(draft, *arrangement)),
            WrittenEdit::Source(_) => return None,
        };
        let options: Vec<_> = source::options(&draft.flags).filter(|option| option != gone).collect();
        Some(self.draft(&draft.sources.files(), draft.arrangement, &options.concat(), draft.expected.clone()))
    }
}

impl Subject for Written<'_> {
    fn sample(&self, draft: &WrittenDraft) -> Sample {
        let (headers, mut files) = draft.headers_and_sources();
        if files.iter().any(|file| !file.text.trim_ascii().is_empty()) {
            files.retain(|file| !file.text.trim_ascii().is_empty());
        }
        let Input { dialect, has_main, .. } = &self.input;
        Sample {
            flags: draft.flags.clone(),
            includes: source::used_headers(&files, &headers),
            keeps_names: draft.arrangement.keeps_names,
            compile_only: !has_main,
            ..Sample::new(*dialect, files, draft.expected.clone())
        }
    }

    fn vouch(&self, draft: WrittenDraft) -> Result<Option<WrittenDraft>, Stop> {
        let Some(guard) = &self.guard else { return Ok(Some(draft)) };
        Ok(guard
            .vouch(self.sample(&draft), draft.is_control)?
            .map(|valid| WrittenDraft { expected: valid.expected, ..draft }))
    }

    fn controls(&self, draft: &WrittenDraft) -> Vec<Variation<WrittenDraft>> {
        let variation = |changed: source::Changed| Variation {
            description: changed.description,
            kind: changed.kind,
            lost: BTreeSet::new(),
            program: WrittenDraft {
                sources: changed.sources,
                arrangement: draft.arrangement,
                flags: draft.flags.clone(),
                expected: draft.expected.clone(),
                is_control: true,
            },
        };
        draft.sources.controls().into_iter().map(variation).collect()
    }

    fn assess(&self, draft: &WrittenDraft, _: &Toolchain, _: &BTreeSet<String>) -> Result<Assessment, Stop> {
        let checks = self.guard.as_ref().map(Guard::sentences).unwrap_or_default();
        let legality = Legality { oracle: false, checks, rules: Vec::new() };
        let is_steady = self.guard.as_ref().map_or(Ok(true), |guard| guard.is_steady(&self.sample(draft)))?;
        let doubt = || {
            SetAside::SuspectOracle("Its reference or host build does not always give one result.".to_owned())
        };
        Ok(Assessment {
            topic: draft.sources.topic(),
            legality,
            set_aside: (!is_steady).then(doubt),
            ..Assessment::default()
        })
    }

    fn save(&self, draft: &WrittenDraft) -> serde_json::Value {
        serde_json::json!(SavedSources {
            files: draft.sources.files(),
            arrangement: draft.arrangement,
            flags: Some(draft.flags.clone()),
            expected: draft.expected.clone()
        })
    }

    fn load(&self, saved: serde_json::Value) -> Option<WrittenDraft> {
        let SavedSources { files, arrangement, flags, expected } = serde_json::from_value(saved).ok()?;
        Some(self.draft(&files, arrangement, flags.as_ref().unwrap_or(&self.input.flags), expected))
    }
}
