//! Sources that people wrote, as a subject of triage.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{
    Assessment, Reduction, Shrink, Stop, Subject, Variation, Workbench,
    baggage::{Baggage, Spare},
    guard::{Guard, Occasion, Panel, Unfit},
    remedy::Remedy,
};
use crate::{
    base::{self, process::Cancelled},
    finding::Legality,
    grammar::Catalog,
    ir::SourceFile,
    known::Known,
    run::{Execution, Outcome, REPRODUCER, Rig, Sample},
    source::{self, Cause, Input, SourceEdit, SourcePass, Sources},
    toolchain::Toolchain,
};

use serde::{Deserialize, Serialize};

/// One program's sources, with the checks that keep them valid.
pub struct Written<'a> {
    input: Input,
    /// The original's.
    baggage: Baggage,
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
    baggage: Baggage,
    occasion: Occasion,
    /// What a control has taken away.
    cause: Option<Cause>,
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
    Spare(Spare),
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
    #[serde(default)]
    gone: Vec<Spare>,
}

impl<'a> Written<'a> {
    /// `input` as a toolchain gets it.
    pub(crate) fn as_sample(input: &Input, catalog: &Catalog) -> Sample {
        let unguarded = Written::unguarded(input, catalog);
        unguarded.sample(&unguarded.original())
    }

    /// Finds the failure of `input`, which is before `panel`, on `toolchain`, and the checks that it passes.
    pub(crate) fn examine(
        panel: &mut Panel<'a>,
        known: &Known<'a>,
        input: &Input,
        toolchain: &'a Toolchain,
    ) -> Result<Self, Unfit> {
        let Workbench { runner, catalog, .. } = panel.bench;
        let unguarded = Self::unguarded(input, catalog);
        let find_remedy = |sample: &Sample, failure: &Execution| {
            let original = WrittenDraft { baggage: Baggage::of(sample), ..unguarded.original() };
            let as_sample = |sources: &Sources| unguarded.sample_with(&original, sources);
            for remedy in
                Remedy::candidates((runner, known), (toolchain, failure), &original.sources, &as_sample)?
            {
                let runs = |cured: Sample| {
                    Rig::new(runner, toolchain, Outcome::Correct).verdict(&cured.named(REPRODUCER), 3)
                };
                if unguarded.is_cured(&original, &remedy, runs)? {
                    return Ok(Some(remedy));
                }
            }
            Ok(None)
        };
        let (guard, sample) = panel.hear(toolchain, &find_remedy)?;
        Ok(Self { guard: Some(guard), baggage: Baggage::of(&sample), ..unguarded })
    }

    pub(super) fn unguarded(input: &Input, catalog: &'a Catalog) -> Self {
        let baggage = Baggage { flags: input.flags.clone(), ..Baggage::default() };
        Self { input: input.clone(), baggage, catalog, guard: None, is_reduced: false }
    }

    fn sample_with(&self, draft: &WrittenDraft, sources: &Sources) -> Sample {
        self.sample(&WrittenDraft { sources: sources.clone(), ..draft.clone() })
    }

    /// Whether `remedy` makes a program of `draft` that `run` finds correct.
    fn is_cured(
        &self,
        draft: &WrittenDraft,
        remedy: &Remedy<'_>,
        run: impl Fn(Sample) -> Result<Execution, Cancelled>,
    ) -> Result<bool, Cancelled> {
        for sources in remedy.applied(&draft.sources, &|sources| self.sample_with(draft, sources)) {
            if run(self.sample_with(draft, &sources))?.outcome.passed() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Leaves the sources as they are if a script has reduced them.
    pub(crate) fn already_reduced(self, is_reduced: bool) -> Self {
        Self { is_reduced, ..self }
    }

    /// The sources as they were given.
    pub(crate) fn original(&self) -> WrittenDraft {
        let Input { files, headers, merged, .. } = &self.input;
        let arrangement =
            Arrangement { headers: headers.len(), is_apart: merged.is_some(), keeps_names: true };
        self.draft(&[&headers[..], files].concat(), arrangement, self.baggage.clone())
    }

    /// The program that a draft has become.
    pub(super) fn input_of(&self, draft: &WrittenDraft) -> Input {
        let (headers, files) = draft.headers_and_sources();
        Input { files, headers, flags: draft.baggage.flags.clone(), merged: None, ..self.input.clone() }
    }

    /// What someone who waits for its reduction should know.
    pub(crate) fn notes(&self) -> Vec<String> {
        self.guard.as_ref().map(Guard::notes).unwrap_or_default()
    }

    /// The name of its last file.
    pub(crate) fn name(&self) -> String {
        self.input.name()
    }

    fn draft(&self, files: &[SourceFile], arrangement: Arrangement, baggage: Baggage) -> WrittenDraft {
        WrittenDraft {
            sources: Sources::parse(self.input.dialect, files, &baggage.flags, self.catalog),
            arrangement,
            baggage,
            occasion: Occasion::Candidate,
            cause: None,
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
        let reduction = |arrangement| Reduction::keyed_by_itself(arrangement).map(WrittenEdit::Files);
        [merged.and_then(renamed), merged, renamed(own)].into_iter().flatten().map(reduction).collect()
    }

    fn rearranged(&self, draft: &WrittenDraft, arrangement: Arrangement) -> WrittenDraft {
        match self.input.merged.as_ref().filter(|_| draft.arrangement.is_apart && !arrangement.is_apart) {
            Some(merged) => {
                let has =
                    |flags: &[String], option: &[String]| source::options(flags).any(|own| own == option);
                let is_kept =
                    |option: &&[String]| has(&draft.baggage.flags, option) || !has(&self.input.flags, option);
                let flags = Vec::from_iter(source::options(&merged.flags).filter(is_kept)).concat();
                let baggage = Baggage { flags, ..draft.baggage.clone() };
                self.draft(&[&merged.headers[..], &merged.files].concat(), arrangement, baggage)
            }
            None => WrittenDraft { arrangement, ..draft.clone() },
        }
    }

    /// The options and inputs that the failure may do without. A script chooses its own, and without a
    /// check only those can go that plainly do nothing.
    fn spares(&self, draft: &WrittenDraft) -> Vec<Reduction<WrittenEdit>> {
        let Some(guard) = &self.guard else { return Vec::new() };
        let sample = self.sample(draft);
        let texts = || sample.sources.iter().chain(&sample.includes).map(|file| file.text.as_slice());
        let is_idle =
            |spare: &Spare| matches!(spare, Spare::Option(_, option) if source::is_idle(option, texts()));
        let reduction = |spare: Spare| Reduction::keyed_by_itself(spare).map(WrittenEdit::Spare);
        draft
            .baggage
            .spares()
            .into_iter()
            .filter(|spare| !guard.is_blind() || is_idle(spare))
            .map(reduction)
            .collect()
    }
}

impl WrittenDraft {
    fn expecting(self, expected: Option<String>) -> Self {
        Self { baggage: Baggage { expected, ..self.baggage }, ..self }
    }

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
        (
            draft.arrangement.is_apart,
            draft.arrangement.keeps_names,
            draft.sources.size(),
            draft.baggage.spares().len(),
        )
    }

    fn fingerprint(&self, draft: &WrittenDraft) -> String {
        let names = draft.arrangement.keeps_names.then_some("own names");
        let spares = format!("{:?}", draft.baggage.spares());
        let flags = [&*spares].into_iter().chain(names).map(str::as_bytes);
        base::digest(draft.sources.files().iter().map(|file| file.text.as_slice()).chain(flags))
    }

    fn passes(&self, draft: &WrittenDraft) -> Vec<SourcePass> {
        let is_blind = self.guard.as_ref().is_some_and(Guard::is_blind);
        draft.sources.passes().into_iter().filter(|pass| !is_blind || pass.keeps_meaning()).collect()
    }

    fn widened(&self, draft: &WrittenDraft) -> Option<WrittenDraft> {
        Some(WrittenDraft { sources: draft.sources.widened()?, ..draft.clone() })
    }

    fn reductions(&self, draft: &WrittenDraft, pass: SourcePass) -> Vec<Reduction<WrittenEdit>> {
        let options = match pass {
            SourcePass::Files => return self.arrangements(draft),
            SourcePass::Unused => self.spares(draft),
            _ => Vec::new(),
        };
        if self.is_reduced {
            return options;
        }
        let caution = self.guard.as_ref().map(Guard::caution).unwrap_or_default();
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
            WrittenEdit::Spare(_) | WrittenEdit::Files(_) => None,
        });
        let first: Vec<_> = of_source.collect();
        if let Some(sources) = draft.sources.apply(&first, took) {
            return Some(WrittenDraft { sources, ..draft.clone() });
        }
        let edit = edits.get(first.len())?;
        took(first.len());
        let gone = match edit {
            WrittenEdit::Spare(gone) => gone,
            WrittenEdit::Files(arrangement) => return Some(self.rearranged(draft, *arrangement)),
            WrittenEdit::Source(_) => return None,
        };
        Some(self.draft(&draft.sources.files(), draft.arrangement, draft.baggage.without(gone)))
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
            flags: draft.baggage.flags.clone(),
            usage: Some(draft.baggage.usage.clone()),
            includes: source::used_headers(&files, &headers),
            keeps_names: draft.arrangement.keeps_names,
            compile_only: !has_main,
            ..Sample::new(*dialect, files, draft.baggage.expected.clone())
        }
    }

    fn with_expected(&self, draft: WrittenDraft) -> Result<Option<WrittenDraft>, Stop> {
        let Some(guard) = &self.guard else { return Ok(Some(draft)) };
        Ok(guard.with_expected(self.sample(&draft))?.map(|sample| draft.expecting(sample.expected)))
    }

    fn vouch(&self, draft: WrittenDraft) -> Result<Option<WrittenDraft>, Stop> {
        let Some(guard) = &self.guard else { return Ok(Some(draft)) };
        let Some(valid) = guard.vouch(self.sample(&draft), draft.occasion)? else { return Ok(None) };
        let draft = draft.expecting(valid.expected);
        let is_cured = match guard.remedy().filter(|_| draft.occasion == Occasion::Candidate) {
            Some(remedy) => self.is_cured(&draft, remedy, |cured| guard.own_result(&cured))?,
            None => true,
        };
        Ok(is_cured.then_some(draft))
    }

    fn audit(&self, draft: &WrittenDraft) -> Result<bool, Stop> {
        self.guard.as_ref().map_or(Ok(true), |guard| guard.audit(self.sample(draft)))
    }

    fn run_limit(&self) -> Option<Duration> {
        self.guard.as_ref()?.limit
    }

    fn controls(&self, draft: &WrittenDraft) -> Vec<Variation<WrittenDraft>> {
        let variation = |source::Changed { description, kind, cause, sources }| Variation {
            description,
            kind,
            lost: BTreeSet::new(),
            program: WrittenDraft {
                sources,
                arrangement: draft.arrangement,
                baggage: draft.baggage.clone(),
                occasion: Occasion::Control,
                cause,
            },
        };
        draft.sources.controls().into_iter().map(variation).collect()
    }

    fn assess(&self, draft: &WrittenDraft, _: &Toolchain, _: &BTreeSet<String>) -> Result<Assessment, Stop> {
        if draft.baggage.expected.as_ref().is_some_and(|expected| expected.len() > base::MAX_FILE_BYTES) {
            let limit = base::MAX_FILE_BYTES >> 20;
            return Err(Stop::Environment(format!(
                "the reproducer prints more than the {limit} MiB that a finding holds"
            )));
        }
        let checks = self.guard.as_ref().map(Guard::sentences).unwrap_or_default();
        Ok(Assessment {
            legality: Legality { checks, ..Legality::default() },
            set_aside: self.guard.as_ref().map_or(Ok(None), |guard| guard.doubt(&self.sample(draft)))?,
            ..Assessment::default()
        })
    }

    fn topic(&self, draft: &WrittenDraft, controls: &[Variation<WrittenDraft>]) -> Option<String> {
        Some(
            draft
                .sources
                .topic(&Vec::from_iter(controls.iter().filter_map(|control| control.program.cause.clone()))),
        )
    }

    fn save(&self, draft: &WrittenDraft) -> serde_json::Value {
        let Baggage { flags, expected, .. } = draft.baggage.clone();
        let gone = self
            .baggage
            .spares()
            .into_iter()
            .filter(|spare| !draft.baggage.spares().contains(spare))
            .collect();
        serde_json::json!(SavedSources {
            files: draft.sources.files(),
            arrangement: draft.arrangement,
            flags: Some(flags),
            expected,
            gone
        })
    }

    fn load(&self, saved: serde_json::Value) -> Option<WrittenDraft> {
        let SavedSources { files, arrangement, flags, expected, gone } =
            serde_json::from_value(saved).ok()?;
        let baggage = gone.iter().fold(self.baggage.clone(), |baggage, spare| baggage.without(spare));
        Some(self.draft(
            &files,
            arrangement,
            Baggage { flags: flags.unwrap_or(baggage.flags), expected, ..baggage },
        ))
    }
}
