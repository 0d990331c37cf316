//! Gathers the evidence about a reproducer, and writes its finding.

use std::{collections::BTreeSet, time::SystemTime};

use super::{
    Decision, Sample, Stage, Stop, Subject, Triage, Variation, controls, gate::Evidence, matrix,
    reduce::Reduced, rig::Rig, subject::REPRODUCER,
};
use crate::{
    input,
    process::{Cancelled, side_by_side},
    run::Execution,
    store::{
        Attachment, Control, Entry, FINDINGS, Finding, Outcome, Row, SET_ASIDE, SetAside, Standing, Tracking,
        Translation,
    },
    toolchain::Toolchain,
};

/// A reproducer's evidence before it is stored.
pub(super) struct Dossier<'a, S: Subject> {
    pub(super) triage: &'a Triage<'a>,
    pub(super) subject: &'a S,
    pub(super) toolchain: &'a Toolchain,
    pub(super) reduced: &'a Reduced<S::Program>,
}

impl<S: Subject> Dossier<'_, S> {
    /// Runs the matrix and makes the finding. `trigger` gives a program's trigger, where it has one.
    pub(super) fn finding(
        &self,
        controls: Vec<Variation<S::Program>>,
        trigger: impl Fn(&S::Program) -> Option<BTreeSet<String>>,
    ) -> Result<Finding, Cancelled> {
        let Self { triage, subject, toolchain, reduced: Reduced { program, evidence, origin, .. } } = *self;
        let sample = subject.sample(program);
        triage.show(Stage::Matrix, &sample, origin);
        let signature = &evidence.failure.signature;
        let cures: Vec<_> = controls.iter().map(|control| control.kind.as_str()).collect();
        let assessment = subject.assess(program, toolchain, &cures)?;

        let others = triage.toolchains.iter().filter(|other| other.name != toolchain.name);
        let columns: Vec<_> = [toolchain].into_iter().chain(others).collect();
        let rows = side_by_side(&columns, |column| self.row_with_controls(column, &controls));
        let (mut matrix, support): (Vec<_>, Vec<_>) = rows.into_iter().collect::<Result<_, _>>()?;
        let mut support = support.concat();

        let mut triggers: Vec<_> = trigger(program).into_iter().collect();
        let mut translation = None;
        if let Some(translated) = subject.translate(program) {
            let affected = columns.iter().zip(&matrix).filter(|(_, row)| row.standing == Standing::Incorrect);
            let rows = side_by_side(affected, |(column, _)| self.row(column, &translated, TRANSLATION));
            let rows: Vec<_> = rows.into_iter().map(|row| Ok(row?.0)).collect::<Result<_, _>>()?;
            if rows.iter().any(|row| row.standing == Standing::Incorrect) {
                triggers.extend(trigger(&translated));
            }
            translation =
                Some(Translation { listing: subject.sample(&translated).listing(TRANSLATION), matrix: rows });
        }
        matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
        support.sort_by(|a, b| a.name.cmp(&b.name));
        support.dedup_by(|a, b| a.name == b.name);

        let control = |(index, variation): (usize, Variation<S::Program>)| Control {
            listing: subject.sample(&variation.program).listing(&format!("control{}", index + 1)),
            description: variation.description,
            kind: variation.kind,
        };
        let excuse = sample.needs.excuse(sample.dialect, toolchain, signature.outcome);
        let unsupported = excuse.map(|(_, reason)| SetAside::Unsupported(reason));
        let identity = triggers.first().map_or_else(|| sample.digest(), input::digest);
        let digest = input::digest([&toolchain.family, &signature.to_string(), &identity]);
        let words =
            format!("{} {} {} {}", toolchain.family, sample.dialect, signature.outcome, assessment.topic);
        let mut finding = Finding {
            version: Finding::VERSION,
            id: format!("{}-{}", super::slug(&words), &digest[..6]),
            title: title(toolchain, &sample, &assessment.topic, &evidence.result),
            toolchain: toolchain.name.clone(),
            outcome: signature.outcome,
            message: evidence.result.message.clone(),
            signature: signature.text.clone(),
            found: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            origin: origin.clone(),
            set_aside: unsupported
                .or(assessment.set_aside)
                .or_else(|| matrix::dissent(&matrix).map(SetAside::SuspectOracle)),
            reproducer: sample.listing(REPRODUCER),
            includes: sample.includes.iter().map(Attachment::from).collect(),
            flags: sample.flags.clone(),
            support,
            reproduction: evidence.reproduction.clone(),
            legality: assessment.legality,
            controls: controls.into_iter().enumerate().map(control).collect(),
            matrix,
            translation,
            triggers,
            tracking: Tracking::default(),
            program: assessment.tree,
        };
        finding.update_releases();
        Ok(finding)
    }

    fn row_with_controls(
        &self,
        column: &Toolchain,
        controls: &[Variation<S::Program>],
    ) -> Result<(Row, Vec<Attachment>), Cancelled> {
        let Reduced { program, evidence, .. } = self.reduced;
        if column.name == self.toolchain.name {
            let sample = self.subject.sample(program).named(REPRODUCER);
            let (row, support) = matrix::row(column, &sample, Standing::Incorrect, &evidence.result);
            let pass =
                if column.can_run() && !sample.compile_only { Outcome::Correct } else { Outcome::Compiled };
            return Ok((Row { controls: vec![pass; controls.len()], ..row }, support));
        }
        let (mut row, support) = self.row(column, program, REPRODUCER)?;
        for control in controls {
            row.controls.push(self.run(column, &self.subject.sample(&control.program))?.outcome);
        }
        Ok((row, support))
    }

    fn row(
        &self,
        column: &Toolchain,
        program: &S::Program,
        stem: &str,
    ) -> Result<(Row, Vec<Attachment>), Cancelled> {
        let sample = self.subject.sample(program).named(stem);
        let result = self.run(column, &sample)?;
        let standing = matrix::standing(
            &self.reduced.evidence.failure.signature,
            &self.toolchain.family,
            column,
            &result,
        );
        Ok(matrix::row(column, &sample, standing, &result))
    }

    fn run(&self, column: &Toolchain, sample: &Sample) -> Result<Execution, Cancelled> {
        let Evidence { failure, reproduction, .. } = &self.reduced.evidence;
        let rig = Rig::new(self.triage.runner, column, failure.signature.outcome);
        rig.verdict(sample, reproduction.runs_to_see(controls::MISS))
    }
}

/// The stem of the file names of a reproducer in the other language.
const TRANSLATION: &str = "translated";

fn title(toolchain: &Toolchain, sample: &Sample, topic: &str, result: &Execution) -> String {
    let effect = match result.outcome {
        Outcome::WrongAnswer => "gives a wrong answer",
        Outcome::Crash => "crashes at run time",
        Outcome::RunError => "stops with a run-time error",
        Outcome::Hang => "hangs",
        Outcome::Ice => "crashes the compiler",
        Outcome::CompileTimeout => "does not finish compiling",
        Outcome::LinkError => "does not link",
        _ => "is rejected",
    };
    let topic = if topic.is_empty() { "a legal program" } else { topic };
    format!("{}, {} {}: {topic} {effect}", toolchain.name, sample.dialect.model(), sample.dialect.language())
}

impl Triage<'_> {
    /// Stores a finding, unless one with its id is there already.
    pub(super) fn publish(&self, finding: Finding) -> Result<(Decision, Entry), Stop> {
        let parent = self.out.join(if finding.set_aside.is_some() { SET_ASIDE } else { FINDINGS });
        let folder = parent.join(&finding.id);
        Ok(match Entry::create(&parent, finding, self.pages)? {
            Some(entry) => (Decision::about(&entry.finding, true), entry),
            None => {
                let entry = Entry::read(&folder)?;
                (Decision::about(&entry.finding, false), entry)
            }
        })
    }
}
