//! Data lifetimes that span constructs.

use super::items::Planned;
use crate::{
    generate::{
        data::{Access, Datum},
        generator::{Generator, Setback, StepResult, require},
    },
    ir::{
        Block, Clause, Directive, Flag, Indirection, Leaf, ListKind, Modifier, Path, Setting, StmtKind, Trait,
    },
    oracle::{DataState, Presence, Readable},
};

/// Data that `enter data` has mapped.
#[derive(Clone)]
pub(crate) struct Lifetime {
    items: Vec<Planned>,
    /// Their states before, to tell which lifetimes share storage.
    before: Vec<DataState>,
    /// Whether its exit leaves nothing that a forced one would disturb.
    sole: bool,
    /// Whether each level had a directive of its own.
    by_level: bool,
    /// Whether it was entered twice, so that only `finalize` ends it.
    doubled: bool,
    /// Pointers that `attach` clauses counted once more.
    attached: Vec<Path>,
}

impl Generator<'_> {
    /// A few data to keep on the device, with current values on the host unless they are there already.
    fn data_to_map(&mut self) -> StepResult<Vec<Datum>> {
        let mut chosen: Vec<(Datum, DataState)> = Vec::new();
        let wanted = self.choices.between(1, 3);
        let declared: Vec<_> = self
            .program
            .vars
            .iter()
            .filter(|(_, var)| var.has_lasting_device_copy() && var.ty.indirection().is_none())
            .map(|(id, _)| *id)
            .collect();
        for _ in 0..wanted {
            let weight = |_: &Self, datum: &Datum| match chosen
                .iter()
                .find(|(other, _)| other.path.var == datum.path.var)
            {
                _ if datum.holds.is_some()
                    || datum.count() == 0
                    || (declared.contains(&datum.path.var) && datum.behind.is_none())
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

    pub(super) fn data_region(&mut self) -> StepResult {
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

        let mut directive = Directive::new(
            [if self.is_openmp() { Leaf::TargetData } else { Leaf::AccData }],
            self.arrange(clauses),
        );
        self.vary_sections(&mut directive);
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
    fn enclose_all(
        &mut self,
        nest: &[Directive],
        write: &mut dyn FnMut(&mut Self) -> StepResult,
    ) -> StepResult {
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

    pub(super) fn enter_data(&mut self) -> StepResult {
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
    pub(super) fn enter(&mut self, data: &[Datum]) -> StepResult {
        use ListKind::{Copyin, Create, MapAlloc, MapTo};
        let items = self.plan(data);
        let before: Vec<DataState> = items.iter().filter_map(|item| self.survey_path(&item.path)).collect();
        let by_level = !self.is_openmp() || self.choices.chance(60);
        let (leaf, [to, neither]) = if self.is_openmp() {
            (Leaf::TargetEnterData, [MapTo, MapAlloc])
        } else {
            (Leaf::AccEnterData, [Copyin, Create])
        };
        let sole = before.iter().all(|survey| survey.presence == Presence::Absent);
        let doubled =
            sole && items.iter().all(|item| item.level == 0) && self.choices.wants(Flag::Finalize, 12);
        for group in levels(&items, by_level).into_iter().chain(doubled.then(|| items.clone())) {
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
        for pointer in Vec::from_iter(items.iter().filter_map(|item| self.attached_pointer(item))) {
            if self.choices.allows(ListKind::Detach) && self.choices.wants(ListKind::Attach, 15) {
                self.emit_transfer(
                    Directive::new([leaf], [Clause::list(ListKind::Attach, [pointer.clone()])]),
                    &items,
                )?;
                attached.push(pointer);
            }
        }
        self.state.lifetimes.push(Lifetime { items, before, sole, by_level, doubled, attached });
        Ok(())
    }

    /// The members' targets that have an `enter data` to themselves, each with its lifetime.
    fn attached_members(&self) -> impl Iterator<Item = (&Lifetime, &Planned)> {
        let apart = |lifetime: &&Lifetime| lifetime.sole && lifetime.by_level && lifetime.attached.is_empty();
        let items = self
            .state
            .lifetimes
            .iter()
            .filter(apart)
            .flat_map(|all| all.items.iter().map(move |item| (all, item)));
        items.filter(|(_, item)| item.level > 0 && item.exclusive && item.data[0].access == Access::Any)
    }

    pub(super) fn has_attached_member(&self) -> bool {
        self.attached_members().next().is_some()
    }

    /// Takes a member's target off the device, and attaches a new one to the record that stayed there.
    pub(super) fn reassociate(&mut self) -> StepResult {
        let members: Vec<_> =
            self.attached_members().map(|(all, item)| (all.clone(), item.clone())).collect();
        require(!members.is_empty() && self.choices.allows(Trait::Reallocation))?;
        let (lifetime, item) = self.choices.among(&members);
        let (datum, pointer) = (item.data[0].clone(), self.attached_pointer(&item).ok_or(Setback::Unfit)?);
        require(!self.is_openmp() || datum.behind == Some(Indirection::Pointer))?;
        self.exit(&Lifetime { items: vec![item.clone()], ..lifetime }, false)?;
        self.wait_all()?;
        self.emit(StmtKind::Deallocate { target: pointer.clone() })?;
        self.allocate(&pointer, &datum.axes)?;
        self.fill(&datum)?;
        let (leaf, to) = if self.is_openmp() {
            (Leaf::TargetEnterData, ListKind::MapTo)
        } else {
            (Leaf::AccEnterData, ListKind::Copyin)
        };
        self.emit_transfer(Directive::new([leaf], [item.clause(to, Vec::new())]), &[item])?;
        self.attempt(|g| g.region(Some(datum)));
        Ok(())
    }

    /// The reference that an item is the target of, if the device has a copy of that.
    fn attached_pointer(&self, item: &Planned) -> Option<Path> {
        let variable = self.variable(item.path.var);
        if item.level == 0 {
            let is_pointer = variable.ty.indirection() == Some(Indirection::Pointer);
            return (is_pointer && variable.declared.is_some()).then(|| item.path.var.into());
        }
        let is_reference = |path: &Path| {
            self.program
                .designate(path)
                .is_some_and(|found| found.ty.indirection().is_some() && found.section_rank == 0)
        };
        (1..=item.path.steps.len()).rev().map(|steps| item.path.prefix(steps)).find(is_reference)
    }

    /// Ends a lifetime that no later one depends on.
    pub(super) fn exit_data(&mut self) -> StepResult {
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

    pub(crate) fn end_lifetimes(&mut self) -> StepResult {
        while let Some(lifetime) = self.state.lifetimes.pop() {
            self.attempt(|g| g.exit(&lifetime, true)).map_or_else(|| self.exit(&lifetime, false), Ok)?;
        }
        Ok(())
    }

    fn exit(&mut self, lifetime: &Lifetime, bold: bool) -> StepResult {
        use ListKind::{Copyout, Delete, MapDelete, MapFrom, MapRelease};
        let leaf = if self.is_openmp() { Leaf::TargetExitData } else { Leaf::AccExitData };
        let mut detached = lifetime.attached.clone();
        for item in lifetime.items.iter().filter(|_| bold) {
            detached.extend(self.attached_pointer(item).filter(|_| self.choices.wants(ListKind::Detach, 20)));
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
                let surveys: Vec<DataState> = all.iter().filter_map(|datum| self.survey(datum)).collect();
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
                (lifetime.doubled || (may_force && self.choices.wants(Flag::Finalize, 8)))
                    .then_some(Clause::Flag(Flag::Finalize)),
            );
            self.emit_transfer(Directive::new([leaf], clauses.clone()), &group)?;
            if may_force && self.choices.wants(Trait::AbsentItem, 6) {
                self.attempt(|g| g.emit_transfer(Directive::new([leaf], clauses), &group));
            }
        }
        lifetime.items.iter().flat_map(|item| &item.data).try_for_each(|datum| self.observe(datum))
    }

    /// Emits a stand-alone data directive in one of its spellings.
    pub(super) fn emit_transfer(&mut self, mut directive: Directive, items: &[Planned]) -> StepResult {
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
            if self.state.stepper.accepts(&self.program, &routine)
                && self.attempt(|g| g.emit_ordered(routine, &[], &touched)).is_some()
            {
                return Ok(());
            }
        }
        if self.choices.wants(Setting::If, 5) {
            directive.clauses.push(self.if_clause(true)?);
        }
        self.emit_ordered(directive, &[], &touched)
    }
}

/// The items of each level in turn, or all at once.
fn levels(items: &[Planned], apart: bool) -> Vec<Vec<Planned>> {
    let level = |item: &Planned| if apart { item.level } else { 0 };
    let deepest = items.iter().map(level).max().unwrap_or(0);
    let groups = (0..=deepest)
        .map(|wanted| Vec::from_iter(items.iter().filter(|item| level(item) == wanted).cloned()));
    groups.filter(|group| !group.is_empty()).collect()
}
