//! Target regions that the threads of a host `parallel for` start side by side, each on its own slice of an array.

use crate::{
    generate::{
        data::{Access, Datum},
        generator::{Generator, Setback, StepResult, require},
        kernel::{DatumRole, HostIteration},
    },
    ir::{Clause, Directive, Expr, Leaf, Loop, LoopForm, Scalar, Setting, StmtKind, Trait},
    oracle::Presence,
};

/// Each iteration is a launch, which a GPU takes its time over.
const MOST_LAUNCHES: i64 = 10;

impl Generator<'_> {
    pub(super) fn host_threads(&mut self) -> StepResult {
        let needed = [Trait::HostParallel, Trait::HostLoop, Trait::Combined];
        require(
            needed.into_iter().all(|shown| self.choices.allows(shown)) && self.choices.allows(Leaf::For),
        )?;
        require(self.choices.allows(Leaf::TargetEnterData) && self.choices.allows(Leaf::TargetExitData))?;
        let has_slices = |datum: &Datum| {
            datum.access == Access::Any
                && datum.optional.is_none()
                && datum.count() > 0
                && datum.live_axes().last().is_some_and(|last| (2..=MOST_LAUNCHES).contains(&last.count))
        };
        let (anchor, _) = self.pick(
            |_, datum| u32::from(has_slices(datum)) * if datum.is_variable() { 100 } else { 20 },
            |_, survey| u32::from(survey.presence != Presence::Partial && !survey.on_device) * 100,
        )?;
        let axis = *anchor.live_axes().last().ok_or(Setback::Unfit)?;
        let counter = self.counter("i", Scalar::I32);
        let mut region = self.write_region(Some(anchor), Some(HostIteration { counter, axis }))?;

        // Threads that each mapped a whole variable would race on its copy.
        let shared = |role| matches!(role, DatumRole::Input | DatumRole::Output);
        let mut absent = Vec::new();
        for used in region.uses.iter().filter(|used| shared(used.role) && used.datum.holds.is_none()) {
            let is_absent =
                self.survey(&used.datum).is_some_and(|survey| survey.presence == Presence::Absent);
            absent.extend(is_absent.then(|| used.datum.clone()));
        }
        if !absent.is_empty() {
            self.enter(&absent)?;
        }
        self.wait_all()?;
        for used in &mut region.uses {
            if used.needs_values && shared(used.role) {
                self.make_readable(&used.datum)?;
            }
            used.survey = self.survey(&used.datum);
        }
        self.wait_all()?;

        let mut clauses: Vec<_> =
            self.choices.hints(&[Leaf::Parallel, Leaf::For], 20).into_iter().map(Clause::Hint).collect();
        if self.choices.wants(Setting::NumThreads, 50) {
            clauses.push(Clause::Setting(Setting::NumThreads, Expr::int(self.choices.between(2, 4))));
        }
        self.emit_region(&region, |g, directive, _| {
            let body = vec![g.stmt(StmtKind::Construct { directive, body: region.body.clone() })];
            let (first, last) = (Expr::int(axis.lower), axis.extent().plus(axis.lower - 1));
            let body = vec![g.stmt(StmtKind::Loop(Loop {
                counter,
                first,
                last,
                step: 1,
                form: LoopForm::Plain,
                body,
            }))];
            g.emit(StmtKind::Construct {
                directive: Directive::new([Leaf::Parallel, Leaf::For], clauses.clone()),
                body,
            })
        })
    }
}
