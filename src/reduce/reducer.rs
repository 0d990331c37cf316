//! A search that saves each new best, so that it can be interrupted and resumed.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{
    Progress, Stage, Stop, Subject, Symptom, Workbench,
    checkpoint::{Checkpoint, Snapshot},
    search::{Search, Test},
};
use crate::{run::Usage, toolchain::Toolchain};

/// The reduction of one program.
pub(crate) struct Reducer<'a, S: Subject> {
    pub(crate) bench: &'a Workbench<'a>,
    pub(crate) subject: &'a S,
    pub(crate) checkpoint: Checkpoint,
    /// That of the toolchain which judges its candidates.
    identity: Option<String>,
    compiler_runs: AtomicUsize,
    lines: AtomicUsize,
}

impl<'a, S: Subject> Reducer<'a, S> {
    /// `purpose` tells this reduction's test from others, so that only the same one resumes it.
    pub(crate) fn new(
        bench: &'a Workbench<'a>,
        subject: &'a S,
        program: &S::Program,
        name: &str,
        purpose: &str,
    ) -> Self {
        let sample = subject.sample(program);
        let setting = [
            &sample.digest(),
            &sample.flags.join(" "),
            // A written program's output may never be the same twice.
            &sample.usage.as_ref().map(Usage::digest).or(sample.expected.clone()).unwrap_or_default(),
            purpose,
        ];
        let checkpoint = Checkpoint::new(bench.out, name, &setting);
        Self {
            bench,
            subject,
            checkpoint,
            identity: None,
            compiler_runs: AtomicUsize::new(0),
            lines: sample.lines().into(),
        }
    }

    /// One whose test is a failure on `toolchain`. It resumes even after the compiler has changed.
    pub(crate) fn on(
        bench: &'a Workbench<'a>,
        subject: &'a S,
        program: &S::Program,
        name: &str,
        toolchain: &Toolchain,
    ) -> Self {
        Self {
            identity: Some(toolchain.identity().to_owned()),
            ..Self::new(bench, subject, program, name, &toolchain.name)
        }
    }

    pub(crate) fn compiler_runs(&self) -> usize {
        self.compiler_runs.load(Relaxed)
    }

    /// Tells of a new stage, which starts from `best`.
    pub(crate) fn enter(&self, stage: Stage, best: &S::Program) {
        self.lines.store(self.subject.sample(best).lines(), Relaxed);
        self.show(stage);
    }

    pub(crate) fn resume(&self) -> Option<(S::Program, Snapshot)> {
        self.resume_from(&self.checkpoint)
    }

    pub(crate) fn resume_from(&self, checkpoint: &Checkpoint) -> Option<(S::Program, Snapshot)> {
        let mut state = checkpoint.read()?;
        if state.identity != self.identity {
            state.lost.clear();
        }
        let best = self.subject.load(state.program.take())?;
        self.compiler_runs.store(state.compiler_runs, Relaxed);
        Some((best, state))
    }

    /// Searches, and saves each new best.
    pub(crate) fn search(
        &self,
        start: S::Program,
        failure: Option<&Symptom>,
        test: &dyn Test<S::Program>,
        lost: &mut HashSet<String>,
    ) -> Result<S::Program, Stop> {
        let save = |best: &S::Program, lost: &HashSet<String>| {
            let sample = self.subject.sample(best);
            self.lines.store(sample.lines(), Relaxed);
            self.show(Stage::Reduction);
            let state = Snapshot {
                version: Snapshot::VERSION,
                failure: failure.cloned(),
                program: self.subject.save(best),
                compiler_runs: self.compiler_runs.load(Relaxed),
                lost: lost.clone(),
                identity: self.identity.clone(),
            };
            self.checkpoint.write(&state, &sample)
        };
        save(&start, lost)?;
        // The folder could be written a moment ago, and the last save reports if it no longer can.
        let improved = |best: &S::Program, lost: &HashSet<String>| drop(save(best, lost));
        let guesses = if failure.is_some() { self.subject.guesses(&start) } else { Vec::new() };
        let mut search = Search::new(self.subject, start, test, lost, &improved);
        let finished = search.guess(guesses).and_then(|()| search.run());
        let best = search.into_best();
        save(&best, lost)?;
        finished.map(|()| best).map_err(|stop| match stop {
            Stop::Interrupted(_) => self.checkpoint.interrupted(),
            stop => stop,
        })
    }

    pub(crate) fn count_run(&self) {
        self.compiler_runs.fetch_add(1, Relaxed);
        self.show(Stage::Reduction);
    }

    fn show(&self, stage: Stage) {
        let (lines, compiler_runs) = (self.lines.load(Relaxed), self.compiler_runs.load(Relaxed));
        (self.bench.progress)(Progress { stage, lines, compiler_runs });
    }
}
