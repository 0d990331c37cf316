//! Gathers the evidence about a reproducer, and makes its finding.

use std::time::SystemTime;

use super::{controls, gate::Evidence};
use crate::{
    base::{
        self,
        process::{Cancelled, side_by_side},
    },
    finding::{
        Attachment, Control, Finding, Listing, Origin, Row, SetAside, Standing, Tracking, Translation, matrix,
    },
    hazard::Pattern,
    reduce::{Stop, Subject, Variation, Workbench},
    run::{Execution, Outcome, REPRODUCER, Rig, Sample},
    toolchain::Toolchain,
};

/// A reproducer's evidence before it is stored.
pub(super) struct Dossier<'a, S: Subject> {
    pub(super) bench: &'a Workbench<'a>,
    pub(super) subject: &'a S,
    pub(super) toolchain: &'a Toolchain,
    pub(super) program: &'a S::Program,
    pub(super) evidence: &'a Evidence,
}

impl<S: Subject> Dossier<'_, S> {
    /// Runs the matrix and makes the finding. Its id comes from its `pattern`, where it has one.
    pub(super) fn finding(
        &self,
        controls: Vec<Variation<S::Program>>,
        pattern: Option<&Pattern>,
        origin: Origin,
    ) -> Result<Finding, Stop> {
        let Self { bench, subject, toolchain, program, evidence } = *self;
        let sample = subject.sample(program);
        let signature = &evidence.failure.signature;
        let cures: Vec<_> = controls.iter().map(|control| control.kind.as_str()).collect();
        let assessment = subject.assess(program, toolchain, &cures)?;

        let others = bench.toolchains.iter().filter(|other| other.name != toolchain.name);
        let columns: Vec<_> = [toolchain].into_iter().chain(others).collect();
        let rows = side_by_side(&columns, |column| self.row_with_controls(column, &controls));
        let (mut matrix, support): (Vec<_>, Vec<_>) = rows.into_iter().collect::<Result<_, _>>()?;
        let mut support = support.concat();

        let mut translation = None;
        if let Some(translated) = subject.translate(program) {
            let affected = columns.iter().zip(&matrix).filter(|(_, row)| row.standing == Standing::Incorrect);
            let rows = side_by_side(affected, |(column, _)| self.row(column, &translated, TRANSLATION));
            let rows: Vec<_> =
                rows.into_iter().map(|row| row.map(|(row, _)| row)).collect::<Result<_, _>>()?;
            translation = Some(Translation {
                listing: Listing::new(subject.sample(&translated), TRANSLATION),
                matrix: rows,
            });
        }
        matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
        support.sort_by(|a, b| a.name.cmp(&b.name));
        support.dedup_by(|a, b| a.name == b.name);

        let control = |(index, variation): (usize, Variation<S::Program>)| Control {
            listing: Listing::new(subject.sample(&variation.program), &format!("control{}", index + 1)),
            description: variation.description,
            kind: variation.kind,
        };
        let excuse = sample.needs.excuse(sample.dialect, toolchain, signature.outcome);
        let unsupported = excuse.map(|(_, reason)| SetAside::Unsupported(reason));
        let identity = pattern.map_or_else(|| sample.digest(), Pattern::to_string);
        let digest = base::digest([&toolchain.family, &signature.to_string(), &identity]);
        let words =
            format!("{} {} {} {}", toolchain.family, sample.dialect, signature.outcome, assessment.topic);
        let mut finding = Finding {
            version: Finding::VERSION,
            id: format!("{}-{}", base::slug(&words), &digest[..6]),
            title: title(toolchain, &sample, &assessment.topic, &evidence.result),
            toolchain: toolchain.name.clone(),
            outcome: signature.outcome,
            message: evidence.result.message.clone(),
            signature: signature.text.clone(),
            found: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            origin,
            set_aside: unsupported
                .or(assessment.set_aside)
                .or_else(|| matrix::dissent(&matrix).map(SetAside::SuspectOracle)),
            reproducer: Listing::new(sample.clone(), REPRODUCER),
            includes: sample.includes.iter().map(Attachment::from).collect(),
            flags: sample.flags.clone(),
            support,
            reproduction: evidence.reproduction.clone(),
            legality: assessment.legality,
            controls: controls.into_iter().enumerate().map(control).collect(),
            matrix,
            translation,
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
        let Self { program, evidence, .. } = *self;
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
        let standing =
            matrix::standing(&self.evidence.failure.signature, &self.toolchain.family, column, &result);
        Ok(matrix::row(column, &sample, standing, &result))
    }

    fn run(&self, column: &Toolchain, sample: &Sample) -> Result<Execution, Cancelled> {
        let Evidence { failure, reproduction, .. } = self.evidence;
        let rig = Rig::new(self.bench.runner, column, failure.signature.outcome);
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
