//! The data that a program has: scalars and arrays of intrinsic type, wherever they are stored.

use super::generator::{Generator, Setback, StepResult};
use crate::{
    ir::{
        Digest, Dim, Expr, Extent, Indirection, ListKind, Path, Scalar, SizeId, Step, StmtKind, Subscript,
        Trait,
    },
    oracle::{DataState, Presence, Readable},
};

/// A range of subscripts or iterations: `size - trim` of them, from `lower`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Axis {
    pub lower: i64,
    pub size: SizeId,
    pub trim: i64,
    pub count: i64,
}

impl Axis {
    pub(crate) fn extent(&self) -> Expr {
        Expr::Size(self.size).plus(-self.trim)
    }

    pub(crate) fn upper(&self) -> i64 {
        self.lower + self.count - 1
    }

    pub(crate) fn range(&self) -> Subscript {
        Subscript::range(Expr::int(self.lower), self.extent(), 1)
    }

    pub(crate) fn dim(&self) -> Dim {
        Dim { lower: self.lower, extent: Extent::Size(self.size) }
    }
}

/// What the device may do with a datum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Access {
    #[default]
    Any,
    /// The host may still write it.
    ReadOnly,
    WriteOnly,
    /// Nothing may write it: an `intent(in)` dummy or a size.
    Constant,
}

/// A scalar or array of intrinsic type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Datum {
    /// The scalar, or the array that `axes` select from.
    pub path: Path,
    pub axes: Vec<Axis>,
    /// From an element of an array of records to the member.
    pub tail: Vec<Step>,
    pub ty: Scalar,
    /// The storage on the way to it, outermost first, as items of data clauses.
    pub holders: Vec<Path>,
    /// Whether it is all of its allocation, rather than a member of the last holder.
    pub own_storage: bool,
    /// The kind of reference that it is the target of.
    pub behind: Option<Indirection>,
    /// The part of the last axis that is or will be mapped.
    pub window: Option<Axis>,
    pub access: Access,
    /// The size whose value it holds, unknown to the compiler.
    pub holds: Option<SizeId>,
    /// For an optional dummy: whether it is present.
    pub optional: Option<bool>,
}

impl Datum {
    pub(crate) fn new(path: Path, axes: Vec<Axis>, ty: Scalar) -> Self {
        let (tail, holders) = (Vec::new(), Vec::new());
        Self {
            path,
            axes,
            tail,
            ty,
            holders,
            own_storage: true,
            behind: None,
            window: None,
            access: Access::Any,
            holds: None,
            optional: None,
        }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.path == other.path && self.tail == other.tail
    }

    /// Whether it is all that a variable holds.
    pub(crate) fn is_variable(&self) -> bool {
        self.path.steps.is_empty() && self.tail.is_empty()
    }

    pub(crate) fn is_writable(&self) -> bool {
        matches!(self.access, Access::Any | Access::WriteOnly) && self.optional.is_none()
    }

    /// Its axes, with the window in place of the last.
    pub(crate) fn live_axes(&self) -> Vec<Axis> {
        let mut axes = self.axes.clone();
        if let (Some(last), Some(window)) = (axes.last_mut(), self.window) {
            *last = window;
        }
        axes
    }

    pub(crate) fn count(&self) -> i64 {
        let Some((last, others)) = self.axes.split_last() else { return 1 };
        others.iter().map(|axis| axis.count).product::<i64>() * self.window.unwrap_or(*last).count
    }

    pub(crate) fn select(&self, subscripts: Vec<Subscript>) -> Path {
        let mut path = self.path.clone();
        path.steps.extend((!subscripts.is_empty()).then_some(Step::Select(subscripts)));
        path.steps.extend(self.tail.iter().cloned());
        path
    }

    pub(crate) fn element(&self, indices: impl IntoIterator<Item = Expr>) -> Path {
        self.select(indices.into_iter().map(Subscript::At).collect())
    }

    /// Subscripts for all of it but the last axis, which is `last`.
    fn up_to(&self, last: Subscript) -> Vec<Subscript> {
        self.axes.iter().skip(1).map(|_| Subscript::All).chain([last]).collect()
    }

    pub(crate) fn without_window(&self) -> Self {
        Self { window: None, ..self.clone() }
    }
}

impl Generator<'_> {
    /// The storage that the datum's window covers, as an item of a data clause.
    pub(crate) fn item(&self, datum: &Datum) -> Path {
        let needs_section = datum.window.is_some() || (datum.behind.is_some() && !self.is_fortran());
        match datum.live_axes().last() {
            Some(last) if needs_section => datum.path.clone().then(Step::Select(datum.up_to(last.range()))),
            _ => datum.path.clone(),
        }
    }

    /// The datum's scalars within its window.
    pub(crate) fn scalars(&self, datum: &Datum) -> Path {
        let mut path = self.item(datum);
        if !datum.tail.is_empty() && path == datum.path {
            return datum.select(datum.up_to(Subscript::All));
        }
        path.steps.extend(datum.tail.iter().cloned());
        path
    }

    pub(crate) fn survey_path(&mut self, path: &Path) -> Option<DataState> {
        self.state.stepper.survey(&self.program, path)
    }

    pub(crate) fn survey(&mut self, datum: &Datum) -> Option<DataState> {
        self.survey_path(&self.scalars(datum))
    }

    /// How far from zero the datum's values are, in its type's units.
    pub(crate) fn bound(&mut self, datum: &Datum) -> i64 {
        let (path, exponent) = (self.scalars(datum), self.exponent(datum.ty));
        self.state.stepper.bound(&self.program, &path, exponent)
    }

    /// One of the data that exist now, by a weight that may be 0.
    pub(crate) fn pick(
        &mut self,
        weight: impl Fn(&Self, &Datum) -> u32,
        by_state: impl Fn(&Datum, &DataState) -> u32,
    ) -> StepResult<(Datum, DataState)> {
        let mut weights: Vec<u32> = self.state.data.iter().map(|datum| weight(self, datum)).collect();
        // Surveying is the costly part, so a draw is kept with a chance given by its state.
        let mut fallback = None;
        while let Some(index) = self.choices.weighted(weights.iter().copied().enumerate()) {
            weights[index] = 0;
            let datum = self.state.data[index].clone();
            let Some(survey) = self.survey(&datum) else { continue };
            match by_state(&datum, &survey) {
                0 => {}
                percent if self.choices.chance(percent) => return Ok((datum, survey)),
                _ => fallback = fallback.or(Some((datum, survey))),
            }
        }
        fallback.ok_or(Setback::Unfit)
    }

    /// Draws the part of an absent datum that will be mapped next.
    pub(crate) fn draw_window(&mut self, datum: &Datum) -> Datum {
        let absent =
            self.survey(&datum.without_window()).is_some_and(|survey| survey.presence == Presence::Absent);
        if !absent {
            return datum.clone();
        }
        let holds_others = self.state.data.iter().any(|other| {
            other.path != datum.path
                && other.path.var == datum.path.var
                && other.path.steps.starts_with(&datum.path.steps)
        });
        let may = datum.own_storage
            && !holds_others
            && datum.optional.is_none()
            && self.variable(datum.path.var).declared.is_none()
            && (datum.path.steps.is_empty() || !self.has_mapper(datum));
        let window = datum.axes.last().filter(|last| may && last.count > 0).copied().and_then(|last| {
            let skip = self.choices.between(0, last.count.min(4) - 1) * self.choices.between(0, 1);
            let count = self.choices.between((last.count - skip + 1) / 2, last.count - skip);
            let count = if self.choices.wants(Trait::ZeroSize, 5) { 0 } else { count };
            let window =
                Axis { lower: last.lower + skip, trim: last.trim + last.count - count, count, ..last };
            self.choices.wants(Trait::Section, if datum.tail.is_empty() { 25 } else { 45 }).then_some(window)
        });
        self.state
            .data
            .iter_mut()
            .filter(|other| other.path == datum.path)
            .for_each(|other| other.window = window);
        Datum { window, ..datum.clone() }
    }

    pub(crate) fn has_mapper(&self, datum: &Datum) -> bool {
        self.mapper_of(datum).is_some()
    }

    pub(crate) fn is_resident(&self, datum: &Datum) -> bool {
        self.variable(datum.path.var).declared == Some(ListKind::DeviceResident)
    }

    /// Gives every scalar of a datum a new value on the host.
    pub(crate) fn fill(&mut self, datum: &Datum) -> StepResult {
        self.fill_path(datum, self.scalars(&datum.without_window()))
    }

    /// As [`Self::fill`], for the scalars at `target`.
    pub(crate) fn fill_path(&mut self, datum: &Datum, target: Path) -> StepResult {
        let longest = self.cap(datum.ty).max(3);
        let period = if datum.axes.is_empty() {
            1
        } else {
            self.choices.among(&[3, 5, 7, 11, 13, 17, 23]).min(longest)
        };
        let (start, spacing) = self.progression(datum.ty, period);
        self.emit(StmtKind::Fill { target, start, period, spacing })
    }

    /// Prints as much of a datum as the host may read now.
    pub(crate) fn observe(&mut self, datum: &Datum) -> StepResult {
        if self.state.setting.in_task || self.is_resident(datum) || datum.holds.is_some() {
            return Ok(());
        }
        let worst =
            if self.choices.wants(Trait::SeparateMemory, 30) { Readable::Stale } else { Readable::Yes };
        for part in [datum.without_window(), datum.clone()] {
            if self.survey(&part).is_some_and(|survey| survey.host <= worst && !survey.busy_for_reads) {
                return self.emit(StmtKind::Observe {
                    path: self.scalars(&part),
                    digest: Digest::Bits.on(datum.ty),
                });
            }
        }
        Ok(())
    }

    /// Observes the data of these variables.
    pub(crate) fn observe_variables(&mut self, wanted: impl Fn(&Datum) -> bool) -> StepResult {
        let data: Vec<Datum> = self.state.data.iter().filter(|datum| wanted(datum)).cloned().collect();
        data.iter().try_for_each(|datum| self.observe(datum))
    }
}
