//! Updates: keeping the two copies of present data current.

use super::items::Planned;
use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult, require},
    },
    ir::{
        Clause, Digest, Directive, Expr, Flag, Leaf, ListKind, Modifier, Path, Scope, Step, StmtKind,
        Subscript, Trait,
    },
    oracle::{DataState, Presence, Readable},
};

impl Generator<'_> {
    /// Moves `path`, which is some of `datum`, to one side.
    fn emit_update(&mut self, datum: &Datum, path: Path, kind: ListKind, present: bool) -> StepResult {
        let named_mapper = !datum.tail.is_empty() && self.mapper_is_named(datum);
        let item = Planned {
            path,
            level: 0,
            data: vec![datum.clone()],
            exclusive: true,
            named_mapper,
            needs_always: false,
        };
        let modifiers = Vec::from_iter(
            (present && self.choices.wants(Modifier::Present, 10)).then_some(Modifier::Present),
        );
        let mut clauses = vec![item.clause(kind, modifiers)];
        if !self.is_openmp() && (!present || self.choices.wants(Flag::IfPresent, 10)) {
            require(self.choices.allows(Flag::IfPresent))?;
            clauses.push(Clause::Flag(Flag::IfPresent));
        }
        let leaf = if self.is_openmp() { Leaf::TargetUpdate } else { Leaf::AccUpdate };
        require(
            self.choices.allows(leaf) && (datum.holders.is_empty() || self.choices.allows(Trait::MemberItem)),
        )?;
        self.emit_transfer(Directive::new([leaf], clauses), &[item])
    }

    /// Gives the copy that a region will use current values.
    pub(crate) fn make_readable(&mut self, datum: &Datum) -> StepResult {
        let survey = self.survey(datum).ok_or(Setback::Unfit)?;
        let on_device = survey.presence == Presence::Whole;
        if on_device
            && (survey.device == Readable::Yes
                || (survey.device == Readable::Stale && self.choices.wants(Trait::SeparateMemory, 30)))
        {
            return Ok(());
        }
        require(!survey.on_device && !self.is_resident(datum) && survey.presence != Presence::Partial)?;
        if survey.host != Readable::Yes {
            require(datum.access != Access::Constant)?;
            self.wait_for(datum)?;
            self.fill(datum)?;
        }
        // An update of an array of records would overwrite the other members.
        require(!on_device || datum.tail.is_empty() || self.siblings_are_current(datum))?;
        if on_device {
            self.emit_update(datum, self.item(datum), ListKind::UpdateDevice, true)
        } else {
            Ok(())
        }
    }

    fn siblings_are_current(&mut self, datum: &Datum) -> bool {
        let siblings: Vec<Datum> =
            self.state.data.iter().filter(|other| other.path == datum.path).cloned().collect();
        siblings.iter().all(|sibling| self.survey(sibling).is_some_and(|survey| survey.host == Readable::Yes))
    }

    /// Brings a datum's values back from the device, all of them or some.
    pub(super) fn fetch(&mut self, datum: &Datum) -> StepResult {
        let survey = self.survey(datum).ok_or(Setback::Unfit)?;
        require(
            survey.device == Readable::Yes && datum.access != Access::Constant && !self.is_resident(datum),
        )?;
        let Some(part) = self.part_of(datum) else {
            return self.emit_update(datum, self.item(datum), ListKind::UpdateHost, true);
        };
        self.emit_update(datum, part.clone(), ListKind::UpdateHost, true)?;
        self.wait_for(datum)?;
        require(!self.state.setting.in_task)?;
        self.emit(StmtKind::Observe { path: part, digest: Digest::Bits.on(datum.ty) })
    }

    /// At times, a section of a datum's window: contiguous, or in OpenMP with gaps.
    fn part_of(&mut self, datum: &Datum) -> Option<Path> {
        let axes = datum.live_axes();
        if axes.is_empty()
            || datum.count() == 0
            || !datum.tail.is_empty()
            || !self.choices.wants(Trait::Section, 40)
        {
            return None;
        }
        let gaps = self.is_openmp() && self.choices.wants(Trait::StridedUpdate, 35);
        let last = axes.len() - 1;
        let mut subscript = |(dim, axis): (usize, &Axis)| {
            if dim != last && !(gaps && self.choices.chance(50)) {
                return Subscript::All;
            }
            let skip = self.choices.between(0, axis.count.min(4) - 1);
            let stride = if gaps { self.choices.between(1, 3) } else { 1 };
            let count = self.choices.between(1, ((axis.count - skip - 1) / stride + 1).min(9));
            Subscript::range(Expr::int(axis.lower + skip), Expr::int(count), stride)
        };
        Some(datum.path.clone().then(Step::Select(axes.iter().enumerate().map(&mut subscript).collect())))
    }

    /// An update in either direction, perhaps of data that is absent.
    pub(super) fn update(&mut self) -> StepResult {
        let absent = self.choices.wants(Trait::AbsentItem, 8);
        let wanted = if absent { Presence::Absent } else { Presence::Whole };
        let (datum, survey) = self.pick(
            |_, datum| {
                u32::from(datum.access != Access::Constant && datum.count() > 0 && datum.optional.is_none())
                    * 100
            },
            |_, survey| {
                u32::from(survey.presence == wanted && !survey.on_device)
                    * if survey.host == Readable::Yes { 30 } else { 100 }
            },
        )?;
        if absent {
            let kind = self.choices.among(&[ListKind::UpdateDevice, ListKind::UpdateHost]);
            self.emit_update(&datum, self.item(&datum), kind, false)?;
        } else if survey.device == Readable::Yes && survey.host != Readable::Yes {
            self.fetch(&datum)?;
        } else {
            self.send(&datum, survey)?;
        }
        self.observe(&datum)
    }

    /// Changes some of a datum on the host, and updates just that on the device.
    fn send(&mut self, datum: &Datum, survey: DataState) -> StepResult {
        require(!self.is_resident(datum))?;
        self.wait_for(datum)?;
        let part = self.part_of(datum).filter(|_| survey.device == Readable::Yes);
        self.fill_path(datum, part.clone().unwrap_or_else(|| self.scalars(&datum.without_window())))?;
        self.emit_update(datum, part.unwrap_or_else(|| self.item(datum)), ListKind::UpdateDevice, true)
    }

    /// Brings back the declared globals that only the device has current.
    pub(super) fn fetch_declared(&mut self) {
        let declared = |datum: &&Datum| {
            self.variable(datum.path.var).declared.is_some()
                && self.variable(datum.path.var).scope != Scope::Inner
        };
        for datum in self.state.data.iter().filter(declared).cloned().collect::<Vec<_>>() {
            if self.survey(&datum).is_some_and(|survey| survey.host != Readable::Yes) {
                self.attempt(|g| g.fetch(&datum).and_then(|()| g.wait_all()));
            }
        }
    }
}
