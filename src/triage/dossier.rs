//! Gathers the evidence about a reproducer, and makes its finding.

use std::time::SystemTime;

use super::{blame::blame, controls, gate::Evidence};
use crate::{
    base::{
        self,
        process::{Cancelled, side_by_side},
    },
    finding::{
        Attachment, Control, Finding, Listing, Origin, Row, SetAside, Standing, Tracking, Translation, matrix,
    },
    grammar::Feature,
    hazard::Pattern,
    reduce::{Stop, Subject, Variation, Workbench},
    run::{Execution, Outcome, REPRODUCER, Rig, Sample, Usage},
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
    /// Runs the matrix and makes the finding. Its id comes from its `pattern`, where it has one. `lack` is why it is no bug.
    pub(super) fn finding(
        &self,
        controls: Vec<Variation<S::Program>>,
        pattern: Option<&Pattern>,
        origin: Origin,
        lack: Option<String>,
    ) -> Result<Finding, Stop> {
        let Self { bench, subject, toolchain, program, evidence } = *self;
        let sample = subject.sample(program);
        let signature = &evidence.failure.signature;
        let mut causes = controls::causes(&controls);
        // A clause that keeps a program free of races has no control. It is to blame if no other clause is.
        let is_clause = |term: &String| bench.catalog.feature(term).is_some_and(Feature::is_clause);
        if causes.is_empty() || (signature.outcome.executed() && !causes.iter().any(is_clause)) {
            causes.extend(pattern.into_iter().flat_map(Pattern::terms).map(str::to_owned));
        }
        let mut assessment = subject.assess(program, toolchain, &causes)?;
        assessment.topic = subject.topic(program, &controls).unwrap_or(assessment.topic);

        let others = bench.toolchains.iter().filter(|other| other.name != toolchain.name);
        let columns: Vec<_> = [toolchain].into_iter().chain(others).collect();
        let rows = side_by_side(&columns, |column| self.row_with_controls(column, &controls));
        let (mut matrix, support): (Vec<_>, Vec<_>) = rows.into_iter().collect::<Result<_, _>>()?;
        let mut support = support.concat();

        let mut translation = None;
        if let Some(translated) = subject.translate(program) {
            let affected = columns.iter().zip(&matrix).filter(|(column, row)| {
                row.standing == Standing::Incorrect && !self.is_same_compiler(column)
            });
            let rows = side_by_side(affected, |(column, _)| self.row(column, &translated, TRANSLATION));
            let rows: Vec<_> =
                rows.into_iter().map(|row| row.map(|(row, _)| row)).collect::<Result<_, _>>()?;
            translation = Some(Translation {
                listing: Listing::new(subject.sample(&translated), TRANSLATION),
                matrix: rows,
            });
        }
        let routines = self.routines(&columns, &matrix)?;
        matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
        support.sort_by(|a, b| a.name.cmp(&b.name));
        support.dedup_by(|a, b| a.name == b.name);

        let control = |(index, variation): (usize, Variation<S::Program>)| Control {
            listing: Listing::new(subject.sample(&variation.program), &format!("control{}", index + 1)),
            description: variation.description,
            kind: variation.kind,
        };
        let identity = pattern.map_or_else(|| sample.digest(), Pattern::to_string);
        let digest = base::digest([&toolchain.family, &signature.to_string(), &identity]);
        let words =
            format!("{} {} {} {}", toolchain.family, sample.dialect, signature.outcome, assessment.topic);
        let mut finding = Finding {
            version: Finding::VERSION,
            id: format!("{}-{}", base::slug(&words), &digest[..6]),
            title: String::new(),
            causes: None,
            toolchain: toolchain.name.clone(),
            outcome: signature.outcome,
            message: evidence.result.message.clone(),
            signature: signature.text.clone(),
            found: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            origin,
            set_aside: lack
                .map(SetAside::Unsupported)
                .or(assessment.set_aside)
                .or_else(|| dissent(&matrix, routines.as_ref()).map(SetAside::SuspectOracle)),
            reproducer: Listing::new(sample.clone(), REPRODUCER),
            includes: sample.includes.iter().map(Attachment::from).collect(),
            flags: sample.flags.clone(),
            usage: sample.usage.clone().map(|usage| {
                let outputs = sample.expected.iter().chain([&evidence.result.stdout]).map(String::as_str);
                Usage { leeway: usage.leeway.trimmed_to(outputs), ..usage }.into()
            }),
            support,
            reproduction: evidence.reproduction.clone(),
            legality: assessment.legality,
            controls: controls.into_iter().enumerate().map(control).collect(),
            optimisation: None,
            matrix,
            translation,
            routines,
            tracking: Tracking::default(),
            program: assessment.tree,
        };
        finding.entitle(&assessment.topic, assessment.needs_no_device, bench.catalog);
        finding.update_releases();
        if finding.set_aside.is_none() {
            finding.optimisation =
                blame(bench.runner, toolchain, &finding, &finding.sample(&finding.reproducer))?;
        }
        Ok(finding)
    }

    /// The reproducer with routines for its `init`, `set` and `shutdown`, on the other families that have not run
    /// it as it is. That says nothing about a failure to build the directives. `matrix` has a row for each column.
    fn routines(&self, columns: &[&Toolchain], matrix: &[Row]) -> Result<Option<Translation>, Cancelled> {
        let has_run = self.evidence.failure.signature.outcome.executed();
        let Some(program) = self.subject.with_routines(self.program).filter(|_| has_run) else {
            return Ok(None);
        };
        let sample = self.subject.sample(&program);
        let able = columns.iter().zip(matrix).filter(|(column, row)| {
            column.family != self.toolchain.family
                && !row.outcome.executed()
                && column.supports(sample.dialect)
                && column.can_run()
                && !sample.is_meaningless(column, Outcome::Correct)
        });
        let rows = side_by_side(able, |(column, _)| self.row(column, &program, ROUTINES));
        let mut matrix: Vec<_> =
            rows.into_iter().map(|row| row.map(|(row, _)| row)).collect::<Result<_, _>>()?;
        matrix.sort_by(|a, b| a.toolchain.name.cmp(&b.toolchain.name));
        Ok((!matrix.is_empty()).then(|| Translation { listing: Listing::new(sample, ROUTINES), matrix }))
    }

    /// Whether it is another target of the release that has the failure.
    fn is_same_compiler(&self, column: &Toolchain) -> bool {
        let command = |toolchain: &Toolchain| {
            toolchain.record().compilers.values().next().map(|compiler| compiler.command.clone())
        };
        column.name != self.toolchain.name
            && column.family == self.toolchain.family
            && command(column) == command(self.toolchain)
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
        let sample = self.subject.sample(program).named(REPRODUCER);
        let result = self.run(column, &Sample { needs: sample.needs.without_claims(), ..sample.clone() })?;
        // Controls say whether another compiler fails for the same reason.
        let tried = controls.iter().filter(|_| result.outcome.is_failure() && !self.is_same_compiler(column));
        let outcomes =
            tried.map(|control| Ok(self.run(column, &self.subject.sample(&control.program))?.outcome));
        let outcomes: Vec<_> = outcomes.collect::<Result<_, Cancelled>>()?;
        let (signature, family) = (&evidence.failure.signature, &self.toolchain.family);
        let has_it = matrix::has_the_bug(signature, family, column, &result, &outcomes);
        let result = if has_it { result } else { result.excused(&sample.needs, sample.dialect, column) };
        let (row, support) =
            matrix::row(column, &sample, matrix::standing(signature, family, column, &result), &result);
        Ok((Row { controls: outcomes, ..row }, support))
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
        let Evidence { failure, reproduction, result, .. } = self.evidence;
        let mut rig = Rig::new(self.bench.runner, column, failure.signature.outcome);
        // The gate has waited out the whole limit, and another target of that release is no slower for it.
        if result.outcome == Outcome::Hang && self.is_same_compiler(column) {
            rig = rig.impatient_after(result);
        }
        rig.verdict(sample, reproduction.runs_to_see(controls::MISS))
    }
}

/// The stem of the file names of a reproducer in the other language.
const TRANSLATION: &str = "translated";
/// The same for one with routines in place of directives.
const ROUTINES: &str = "routines";

/// How other families contradict the expected result. A run with `routines` counts as one of the reproducer.
fn dissent(matrix: &[Row], routines: Option<&Translation>) -> Option<String> {
    matrix::dissent(matrix).or_else(|| {
        let runs = routines?.matrix.iter().filter(|row| row.outcome.executed());
        let dissent = matrix::dissent(&Vec::from_iter(matrix.iter().chain(runs).cloned()))?;
        Some(format!("{dissent} The second ran it with routines in place of `init`, `set` and `shutdown`."))
    })
}
