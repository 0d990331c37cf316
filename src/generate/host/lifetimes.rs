//! Data lifetimes that span constructs, and the updates within them.

use super::items::Planned;
use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, Step, require},
    },
    ir::{
        Block, Clause, Digest, Directive, Expr, Flag, Leaf, ListKind, Modifier, Path, Scope, Setting,
        Step as PathStep, StmtKind, Subscript, Trait,
    },
    oracle::{Presence, Readable, Survey},
};

/// Data that `enter data` has mapped.
#[derive(Clone)]
pub struct Lifetime {
    items: Vec<Planned>,
    /// Their states before, to tell which lifetimes share storage.
    before: Vec<Survey>,
    /// Whether its exit leaves nothing that a forced one would disturb.
    sole: bool,
    /// Whether each level had a directive of its own.
    by_level: bool,
    /// Pointers that `attach` clauses counted once more.
    attached: Vec<Path>,
}

impl Generator<'_> {
    /// A few data to keep on the device, with current values on the host unless they are there already.
    fn data_to_map(&mut self) -> Step<Vec<Datum>> {
        let mut chosen: Vec<(Datum, Survey)> = Vec::new();
        let wanted = self.choices.between(1, 3);
        let declared: Vec<_> = self
            .state
            .program
            .vars
            .iter()
            .filter(|(_, var)| {
                var.declared.is_some_and(|kind| kind != ListKind::Link) && var.ty.indirection().is_none()
            })
            .map(|(id, _)| *id)
            .collect();
        for _ in 0..wanted {
            let weight = |_: &Self, datum: &Datum| match chosen
                .iter()
                .find(|(other, _)| other.path.var == datum.path.var)
            {
                _ if datum.holds.is_some()
                    || datum.count() == 0
                    || declared.contains(&datum.path.var)
                    || chosen.iter().any(|(other, _)| other.is(datum)) =>
                {
                    0
                }
                Some(_) => 300,
                None if datum.axes.is_empty() && datum.is_variable() => 30,
                None if datum.holders.is_empty() => 100,
                None => 200,
            };
            let Ok((datum, survey)) = self.pick(weight, |datum, survey| match survey.presence {
                _ if survey.on_device
                    || chosen.iter().any(|(other, state)| {
                        state.storage == survey.storage && other.path.var != datum.path.var
                    }) =>
                {
                    0
                }
                Presence::Absent => 100,
                Presence::Whole => 35,
                Presence::Partial => 0,
            }) else {
                break;
            };
            let datum = match chosen.iter().find(|(other, _)| other.path == datum.path) {
                Some((sibling, _)) => Datum { window: sibling.window, ..datum },
                None => self.draw_window(&datum),
            };
            if survey.presence == Presence::Absent {
                self.make_readable(&datum)?;
            }
            chosen.push((datum, survey));
        }
        require(!chosen.is_empty()).map(|()| chosen.into_iter().map(|(datum, _)| datum).collect())
    }

    pub(super) fn data_region(&mut self) -> Step {
        let data = self.data_to_map()?;
        let mut clauses = Vec::new();
        let mut kept_in: Vec<Datum> = Vec::new();
        let mut below: Vec<Vec<Clause>> = Vec::new();
        for item in self.plan(&data) {
            let (copy_in, copy_out) =
                (item.data.is_empty() || self.choices.chance(65), self.choices.chance(65));
            let clause = self.structured_clause(&item, copy_in, copy_out);
            if matches!(&clause, Clause::List { kind: ListKind::MapTo | ListKind::Copyin, modifiers, .. } if modifiers.contains(&Modifier::Readonly) || self.choices.chance(70))
            {
                kept_in.extend(item.data);
            }
            // In OpenACC what a pointer leads to needs a construct inside its parent's.
            match item.level.checked_sub(1).filter(|_| !self.is_openmp()) {
                Some(depth) => {
                    below.resize(below.len().max(depth + 1), Vec::new());
                    below[depth].push(clause);
                }
                None => clauses.push(clause),
            }
        }
        if self.choices.wants(Setting::If, 6) {
            clauses.push(self.if_clause(true)?);
        }
        if self.choices.wants(Trait::DefaultOnData, 6) && self.choices.on(Flag::DefaultPresent) {
            clauses.push(Clause::Flag(Flag::DefaultPresent));
        }
        clauses.extend(self.device_clause());
        let queued = below.is_empty()
            && clauses.iter().all(|clause| !matches!(clause, Clause::Setting(..)))
            && self.choices.on(Trait::Async)
            && self.choices.wants(Trait::AsyncData, 20);
        if queued {
            clauses.push(Clause::Async(Some(self.state.last_queue)));
        }
        data.iter().try_for_each(|datum| self.wait_for(datum))?;

        let directive = Directive::new(
            [if self.is_openmp() { Leaf::TargetData } else { Leaf::AccData }],
            self.arrange(clauses),
        );
        let anchor = data
            .iter()
            .find(|datum| datum.is_writable() && !kept_in.iter().any(|kept| kept.is(datum)))
            .cloned();
        let nest: Vec<Directive> = [directive]
            .into_iter()
            .chain(below.into_iter().map(|clauses| Directive::new([Leaf::AccData], clauses)))
            .collect();
        self.enclose_all(&nest, &mut |g| {
            // What is not copied back is mostly left unwritten, so that results are not lost.
            let restricted: Vec<Datum> =
                kept_in.iter().filter(|datum| datum.access == Access::Any).cloned().collect();
            g.set_access(&restricted, Access::ReadOnly);
            g.inner_steps(anchor.clone())?;
            g.set_access(&restricted, Access::Any);
            g.end_lifetimes()?;
            if queued { Ok(()) } else { g.wait_all() }
        })?;
        data.iter().try_for_each(|datum| self.observe(datum))
    }

    /// Emits constructs inside each other, around what `write` emits.
    fn enclose_all(&mut self, nest: &[Directive], write: &mut dyn FnMut(&mut Self) -> Step) -> Step {
        let Some((outermost, inner)) = nest.split_first() else { return write(self) };
        self.enclose(StmtKind::Construct { directive: outermost.clone(), body: Block::new() }, |g| {
            g.enclose_all(inner, write)
        })
    }

    fn set_access(&mut self, data: &[Datum], access: Access) {
        self.state
            .data
            .iter_mut()
            .filter(|datum| data.iter().any(|other| other.is(datum)))
            .for_each(|datum| datum.access = access);
    }

    pub(super) fn enter_data(&mut self) -> Step {
        require(self.choices.allows(if self.is_openmp() {
            Leaf::TargetExitData
        } else {
            Leaf::AccExitData
        }))?;
        let data = self.data_to_map()?;
        self.enter(&data)?;
        let anchor = data.into_iter().find(Datum::is_writable);
        if self.choices.chance(60) {
            self.attempt(|g| g.region(anchor));
        }
        Ok(())
    }

    /// Starts a lifetime, parents first.
    pub(super) fn enter(&mut self, data: &[Datum]) -> Step {
        use ListKind::{Copyin, Create, MapAlloc, MapTo};
        let items = self.plan(data);
        let before: Vec<Survey> = items.iter().filter_map(|item| self.survey_path(&item.path)).collect();
        let by_level = !self.is_openmp() || self.choices.chance(60);
        let (leaf, [to, neither]) = if self.is_openmp() {
            (Leaf::TargetEnterData, [MapTo, MapAlloc])
        } else {
            (Leaf::AccEnterData, [Copyin, Create])
        };
        for group in levels(&items, by_level) {
            let mut clauses = Vec::new();
            for item in &group {
                let (present, host, _) = self.currency(item);
                let kind = self
                    .clause_kind(&[(to, 80), (neither, if item.exclusive || present { 25 } else { 0 })], to);
                let candidates = [
                    (Modifier::Always, kind == MapTo && host && present),
                    (Modifier::Present, kind.is_map() && present),
                    (Modifier::Zero, kind == Create && item.exclusive),
                    (Modifier::Close, kind.is_map()),
                ];
                let modifiers = candidates
                    .into_iter()
                    .filter(|(modifier, fits)| *fits && self.choices.wants(*modifier, 12))
                    .map(|(modifier, _)| modifier)
                    .collect();
                clauses.push(item.clause(kind, modifiers));
            }
            self.emit_transfer(Directive::new([leaf], clauses), &group)?;
        }
        let mut attached = Vec::new();
        for pointer in items
            .iter()
            .filter(|item| item.level > 0)
            .filter_map(|item| self.pointer_of(item))
            .collect::<Vec<_>>()
        {
            if self.choices.allows(ListKind::Detach) && self.choices.wants(ListKind::Attach, 15) {
                self.emit_transfer(
                    Directive::new([leaf], [Clause::list(ListKind::Attach, [pointer.clone()])]),
                    &items,
                )?;
                attached.push(pointer);
            }
        }
        let sole = before.iter().all(|survey| survey.presence == Presence::Absent);
        self.state.lifetimes.push(Lifetime { items, before, sole, by_level, attached });
        Ok(())
    }

    /// The reference that an item is the target of.
    fn pointer_of(&self, item: &Planned) -> Option<Path> {
        let is_reference = |path: &Path| {
            self.state
                .program
                .designate(path)
                .is_some_and(|found| found.ty.indirection().is_some() && found.section_rank == 0)
        };
        (1..=item.path.steps.len()).rev().map(|steps| item.path.prefix(steps)).find(is_reference)
    }

    /// Ends a lifetime that no later one depends on.
    pub(super) fn exit_data(&mut self) -> Step {
        let lifetimes = &self.state.lifetimes;
        require(!lifetimes.is_empty())?;
        let index = self.choices.below(lifetimes.len());
        let related = |later: &Lifetime| {
            later.before.iter().any(|a| lifetimes[index].before.iter().any(|b| a.storage == b.storage))
                || later.items.iter().any(|a| lifetimes[index].items.iter().any(|b| a.path.var == b.path.var))
        };
        let index = if lifetimes[index + 1..].iter().any(related) { lifetimes.len() - 1 } else { index };
        let lifetime = self.state.lifetimes.remove(index);
        self.exit(&lifetime, true)
    }

    pub fn end_lifetimes(&mut self) -> Step {
        while let Some(lifetime) = self.state.lifetimes.pop() {
            self.attempt(|g| g.exit(&lifetime, true)).map_or_else(|| self.exit(&lifetime, false), Ok)?;
        }
        Ok(())
    }

    fn exit(&mut self, lifetime: &Lifetime, bold: bool) -> Step {
        use ListKind::{Copyout, Delete, MapDelete, MapFrom, MapRelease};
        let leaf = if self.is_openmp() { Leaf::TargetExitData } else { Leaf::AccExitData };
        let mut detached = lifetime.attached.clone();
        for item in lifetime.items.iter().filter(|item| item.level > 0 && bold) {
            detached.extend(self.pointer_of(item).filter(|_| self.choices.wants(ListKind::Detach, 20)));
        }
        for pointer in detached {
            let mut clauses = vec![Clause::list(ListKind::Detach, [pointer])];
            clauses.extend(
                (bold && lifetime.sole && self.choices.wants(Flag::Finalize, 10))
                    .then_some(Clause::Flag(Flag::Finalize)),
            );
            self.emit_transfer(Directive::new([leaf], clauses), &lifetime.items)?;
        }
        let by_level = lifetime.by_level && lifetime.items.iter().any(|item| item.level > 0);
        for group in levels(&lifetime.items, by_level).into_iter().rev() {
            let may_force = bold && lifetime.sole;
            let mut clauses = Vec::new();
            for item in &group {
                // Whatever else the item holds may have been written too.
                let all: Vec<Datum> = self
                    .state
                    .data
                    .iter()
                    .filter(|datum| {
                        datum.path.var == item.path.var && (!item.exclusive || item.data[0].is(datum))
                    })
                    .cloned()
                    .collect();
                let surveys: Vec<Survey> = all.iter().filter_map(|datum| self.survey(datum)).collect();
                let newer = surveys
                    .iter()
                    .any(|survey| survey.device == Readable::Yes && survey.host != Readable::Yes);
                let back = if item.is_constant() {
                    0
                } else if newer {
                    900
                } else if surveys.iter().all(|survey| survey.device == Readable::Yes) {
                    40
                } else {
                    3
                };
                let options = [
                    (MapFrom, back),
                    (Copyout, back),
                    (MapRelease, 50),
                    (MapDelete, 40 * u32::from(may_force)),
                    (Delete, 80),
                ];
                let kind = self.clause_kind(&options, if self.is_openmp() { MapRelease } else { Delete });
                let always = kind == MapFrom
                    && newer
                    && self.choices.wants(Modifier::Always, if lifetime.sole { 8 } else { 50 });
                clauses.push(item.clause(kind, Vec::from_iter(always.then_some(Modifier::Always))));
            }
            clauses.extend(
                (may_force && self.choices.wants(Flag::Finalize, 15)).then_some(Clause::Flag(Flag::Finalize)),
            );
            self.emit_transfer(Directive::new([leaf], clauses.clone()), &group)?;
            if may_force && self.choices.wants(Trait::AbsentItem, 6) {
                self.attempt(|g| g.emit_transfer(Directive::new([leaf], clauses), &group));
            }
        }
        lifetime.items.iter().flat_map(|item| &item.data).try_for_each(|datum| self.observe(datum))
    }

    /// Emits a stand-alone data directive in one of its spellings.
    fn emit_transfer(&mut self, mut directive: Directive, items: &[Planned]) -> Step {
        let mut touched: Vec<(Datum, bool)> = Vec::new();
        for item in items {
            touched.extend(
                self.state
                    .data
                    .iter()
                    .filter(|datum| datum.path.var == item.path.var)
                    .map(|datum| (datum.clone(), true)),
            );
        }
        let attaches =
            matches!(directive.clauses[0], Clause::List { kind: ListKind::Attach | ListKind::Detach, .. });
        // A routine attaches nothing, so suits only whole variables.
        let simple = attaches || items.iter().all(|item| item.data.len() == 1 && item.data[0].is_variable());
        if simple
            && directive.clauses.iter().map(|clause| clause.items().len()).sum::<usize>() == 1
            && self.choices.wants(if attaches { Trait::AttachRoutine } else { Trait::DataRoutine }, 25)
        {
            let routine = Directive { as_routine: true, ..directive.clone() };
            if self.state.session.accepts(&self.state.program, &routine)
                && self.attempt(|g| g.emit_ordered(routine, Block::new(), &touched)).is_some()
            {
                return Ok(());
            }
        }
        if self.choices.wants(Setting::If, 5) {
            directive.clauses.push(self.if_clause(true)?);
        }
        self.emit_ordered(directive, Block::new(), &touched)
    }

    /// Moves `path`, which is some of `datum`, to one side.
    fn emit_update(&mut self, datum: &Datum, path: Path, kind: ListKind, present: bool) -> Step {
        let named_mapper = !datum.tail.is_empty() && self.mapper_is_named(datum.path.var);
        let item = Planned { path, level: 0, data: vec![datum.clone()], exclusive: true, named_mapper };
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
    pub fn make_readable(&mut self, datum: &Datum) -> Step {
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
    pub(super) fn fetch(&mut self, datum: &Datum) -> Step {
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
        self.emit(StmtKind::Observe { path: part, digest: Digest::Checksum })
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
            Subscript::Range { first: Expr::int(axis.lower + skip), count: Expr::int(count), stride }
        };
        Some(datum.path.clone().then(PathStep::Select(axes.iter().enumerate().map(&mut subscript).collect())))
    }

    /// An update in either direction, perhaps of data that is absent.
    pub(super) fn update(&mut self) -> Step {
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
    fn send(&mut self, datum: &Datum, survey: Survey) -> Step {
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

/// The items of each level in turn, or all at once.
fn levels(items: &[Planned], apart: bool) -> Vec<Vec<Planned>> {
    let level = |item: &Planned| if apart { item.level } else { 0 };
    let deepest = items.iter().map(level).max().unwrap_or(0);
    (0..=deepest).map(|wanted| items.iter().filter(|item| level(item) == wanted).cloned().collect()).collect()
}
