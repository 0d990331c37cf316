//! Sources that people wrote, as a subject of triage.

use std::{fs, path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{
    Assessment, Decision, Reduction, Sample, Shrink, Stop, Subject, Triage, Variation,
    guard::{Guard, Unfit},
};
use crate::{
    grammar::Catalog,
    input::{self, InputError},
    ir::SourceFile,
    process::{Cancelled, Finished, Job},
    source::{self, Caution, Edit, Input, Pass, Sources},
    store::{Legality, SetAside},
    toolchain::Toolchain,
};

/// How long a user's script may take on the original.
const SCRIPT_LIMIT: Duration = Duration::from_secs(600);
/// On a candidate it may take this many times as long as it did, and a minute in any case.
const SCRIPT_SLOWER: u32 = 10;

/// One program's sources, with the checks that keep them valid.
pub struct Written<'a> {
    input: Input,
    catalog: &'a Catalog,
    /// A user's script answers for validity itself.
    guard: Option<Guard<'a>>,
}

/// The sources at one step of a reduction.
#[derive(Clone)]
pub struct Draft {
    sources: Sources,
    expected: Option<String>,
    is_control: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    files: Vec<SourceFile>,
    expected: Option<String>,
}

impl<'a> Triage<'a> {
    /// Runs `input` on `toolchain`, and finds the checks that it passes.
    pub fn examine(
        &self,
        input: &Input,
        expected: Option<String>,
        toolchain: &'a Toolchain,
    ) -> Result<Written<'a>, Unfit> {
        let unguarded = Written { input: input.clone(), catalog: self.catalog, guard: None };
        let sample = unguarded.sample(&unguarded.draft(&input.files, expected));
        Ok(Written {
            guard: Some(Guard::new(self.runner, toolchain, self.toolchains, &sample)?),
            ..unguarded
        })
    }

    /// Takes written sources, examined on `toolchain`, all the way to a finding.
    pub fn investigate_written(
        &self,
        written: &Written<'_>,
        toolchain: &Toolchain,
    ) -> Result<Decision, InputError> {
        let expected = written.guard.as_ref().and_then(|guard| guard.expected.clone());
        self.investigate(written, written.draft(&written.input.files, expected), &written.name(), toolchain)
    }

    /// The smallest sources on which `script` succeeds. As in C-Vise, it runs without arguments in
    /// a fresh folder that holds them under their own names.
    pub fn shrink_by_script(&self, input: &Input, script: &Path) -> Result<Input, Stop> {
        let program = script.canonicalize().map_err(|error| InputError::new(script, error))?;
        let written = Written { input: input.clone(), catalog: self.catalog, guard: None };
        let original = written.draft(&input.files, None);
        let first = self.run_script(&program, &original, SCRIPT_LIMIT)?;
        if !first.succeeded() {
            let said = first.stderr.lines().last().map(|line| format!(": {line}")).unwrap_or_default();
            let why = format!(
                "it must succeed on the original files, in a folder that holds only those ({}{said})",
                first.ending
            );
            return Err(InputError::new(script, why).into());
        }
        let limit = (first.elapsed * SCRIPT_SLOWER).max(Duration::from_secs(60));
        let test = |draft: Draft| Ok(self.run_script(&program, &draft, limit)?.succeeded().then_some(draft));
        let purpose = input::digest([input::read_bytes(script)?]);
        let best = self.shrink(&written, original, &written.name(), &purpose, &test)?;
        Ok(Input { files: best.sources.files(), ..input.clone() })
    }

    fn run_script(&self, script: &Path, draft: &Draft, limit: Duration) -> Result<Finished, Cancelled> {
        let folder = self.runner.folder().and_then(|folder| {
            draft
                .sources
                .files()
                .iter()
                .try_for_each(|file| fs::write(folder.path().join(&file.name), &file.text))?;
            Ok(folder)
        });
        match folder {
            Ok(folder) => Job::new(script, folder.path()).limit(limit).run(self.runner.cancel()),
            Err(error) => Ok(Finished::not_started(format!("cannot write the sources: {error}"))),
        }
    }
}

impl Written<'_> {
    /// What its reduction will have to do without, if anything.
    pub fn caveat(&self) -> Option<String> {
        self.guard.as_ref()?.caveat()
    }

    /// The name of its last file.
    pub fn name(&self) -> String {
        self.input.files.last().map(|file| file.name.clone()).unwrap_or_default()
    }

    fn draft(&self, files: &[SourceFile], expected: Option<String>) -> Draft {
        Draft {
            sources: Sources::parse(self.input.dialect, files, &self.input.flags, self.catalog),
            expected,
            is_control: false,
        }
    }
}

impl Shrink for Written<'_> {
    type Program = Draft;
    type Edit = Edit;
    type Pass = Pass;
    type Size = source::Size;

    fn size(&self, draft: &Draft) -> source::Size {
        draft.sources.size()
    }

    fn fingerprint(&self, draft: &Draft) -> String {
        input::digest(draft.sources.files().iter().map(|file| &file.text))
    }

    fn passes(&self, _: &Draft) -> Vec<Pass> {
        let is_blind = self.guard.as_ref().is_some_and(Guard::is_blind);
        Pass::iter().filter(|pass| !is_blind || *pass <= Pass::Unused).collect()
    }

    fn reductions(&self, draft: &Draft, pass: Pass) -> Vec<Reduction<Edit>> {
        let caution = self.guard.as_ref().map_or_else(Caution::default, |guard| Caution {
            unwitnessed: !guard.has_reference(),
            at_run_time: !guard.outcome.is_build_failure(),
        });
        let edits = draft.sources.reductions(caution, pass).into_iter();
        edits.map(|edit| Reduction { key: edit.key, edit }).collect()
    }

    fn apply(&self, draft: &Draft, edits: &[&Edit], took: &mut dyn FnMut(usize) -> bool) -> Option<Draft> {
        Some(Draft { sources: draft.sources.apply(edits, took)?, ..draft.clone() })
    }
}

impl Subject for Written<'_> {
    fn sample(&self, draft: &Draft) -> Sample {
        let mut files = draft.sources.files();
        if files.iter().any(|file| !file.text.trim().is_empty()) {
            files.retain(|file| !file.text.trim().is_empty());
        }
        let Input { dialect, flags, has_main, .. } = &self.input;
        Sample {
            flags: flags.clone(),
            compile_only: !has_main,
            ..Sample::new(*dialect, files, draft.expected.clone())
        }
    }

    fn vouch(&self, draft: Draft) -> Result<Option<Draft>, Cancelled> {
        let Some(guard) = &self.guard else { return Ok(Some(draft)) };
        Ok(guard
            .vouch(self.sample(&draft), draft.is_control)?
            .map(|valid| Draft { expected: valid.expected, ..draft }))
    }

    fn controls(&self, draft: &Draft) -> Vec<Variation<Draft>> {
        let variation = |changed: source::Changed| Variation {
            description: changed.description,
            kind: changed.kind,
            program: Draft { sources: changed.sources, expected: draft.expected.clone(), is_control: true },
        };
        draft.sources.controls().into_iter().map(variation).collect()
    }

    fn assess(&self, draft: &Draft, _: &Toolchain, _: &[&str]) -> Result<Assessment, Cancelled> {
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

    fn save(&self, draft: &Draft) -> serde_json::Value {
        serde_json::json!(Saved { files: draft.sources.files(), expected: draft.expected.clone() })
    }

    fn load(&self, saved: serde_json::Value) -> Option<Draft> {
        let Saved { files, expected } = serde_json::from_value(saved).ok()?;
        Some(self.draft(&files, expected))
    }
}
