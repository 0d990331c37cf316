//! Executes operations, and those of the base languages in particular.

use std::fmt::Write;

use super::{
    Refusal, Rule,
    access::Protection,
    machine::Machine,
    memory::{AllocatedBy, CellState},
};
use crate::{
    ir::{Digest, NodeId, QUEUE_LABEL, Scalar, Spacing},
    resolve::{
        arithmetic::{self, Computed},
        core::{AtomicAccess, AtomicChange, Extents, Instruction, Lvalue, Op, Range, TypedCombiner, Value},
    },
};

impl Machine {
    pub(crate) fn execute(&mut self, code: &[Instruction]) -> Result<(), Refusal> {
        let outer = self.traits.node;
        for Instruction { node, op } in code {
            self.traits.node = Some(*node);
            self.step(*node, op).map_err(|refusal| refusal.at(*node))?;
        }
        self.traits.node = outer;
        Ok(())
    }

    #[inline]
    fn step(&mut self, node: NodeId, op: &Op) -> Result<(), Refusal> {
        match op {
            Op::Store(stores) => self.assign(stores)?,
            Op::Accumulate(place, combination, value) => self.update(place, *combination, value)?,
            Op::If(condition, then, otherwise) => {
                let branch = if self.eval(condition)? != 0 { then } else { otherwise };
                self.execute(branch)?;
            }
            Op::Loop(range, body) => self.repeat(range, body)?,
            Op::Fork { team, privates, body } => self.fork(*team, privates, body)?,
            Op::Share(share) => self.share(share)?,
            Op::Critical(body) => {
                self.teams.in_critical = true;
                self.execute(body)?;
                self.teams.in_critical = false;
            }
            Op::Region(region) => self.region(region)?,
            Op::HostRegion(body) => self.host_region(body)?,
            _ => self.flat_step(node, op)?,
        }
        Ok(())
    }

    /// The rarer operations, none of which has a body.
    fn flat_step(&mut self, node: NodeId, op: &Op) -> Result<(), Rule> {
        match op {
            Op::Elementwise { target, operands, mask, value } => {
                self.assign_array(target, operands, mask.as_ref(), value)
            }
            Op::Fill { target, ty, start, period, spacing } => {
                self.fill(target, *ty, *start, *period, *spacing)
            }
            Op::CopyRecord { target, source, cells } => {
                let (to, from) = (self.address(target)?, self.address(source)?);
                self.spend(*cells)?;
                // C leaves a copy of undefined members unspecified, and Fortran forbids it.
                (0..*cells as i32).try_for_each(|cell| {
                    let value =
                        Computed { stored: self.load(from.plus(cell))?, spread: self.kept(from.plus(cell)) };
                    self.store_computed(to.plus(cell), value)
                })
            }
            Op::AtLeast(value, least) => Rule::ClauseItem.require(self.eval(value)? >= *least),
            Op::Mention(place) => self.locate(place).and_then(|view| self.check_within(view)),
            Op::Atomic(atomic) => self.atomic(atomic),
            Op::Ordered(place, value) => {
                let address = self.address(place)?;
                self.teams.ordered = Some(address);
                let value = self.compute_stored(value)?;
                self.teams.ordered = None;
                self.put(address, value.stored, CellState::Current, Protection::Ordered)?;
                self.keep(address, value.spread);
                Ok(())
            }
            Op::Barrier => {
                self.teams.barrier();
                Ok(())
            }
            Op::Bind { bindings, reaches } => self.bind(bindings, reaches.as_deref()),
            Op::Leave(result) => self.leave(result.as_ref()),
            Op::Allocate { pointer, bounds, layout, mirrored } => {
                self.allocate(pointer, bounds, layout, *mirrored)
            }
            Op::Deallocate { pointer, mirrored } => self.deallocate(pointer, *mirrored),
            Op::Point(pointer, target) => self.point(pointer, target.as_ref()),
            Op::Observe { label, data, ty, digest } => {
                let number = self.observe(data, *ty, *digest)?;
                self.print(node, label, number);
                Ok(())
            }
            Op::ObservePresence { label, item } => {
                let present = self.is_present(item)?;
                self.print(node, label, present.into());
                Ok(())
            }
            Op::ObserveQueue => {
                let queue = self.default_queue()?;
                self.print(node, QUEUE_LABEL, queue.into());
                Ok(())
            }
            Op::Memory(routine) => self.memory_routine(routine),
            Op::Hold { condition, items } => self.hold_data(condition.as_ref(), items),
            Op::Release => self.release(),
            Op::Enter(items) => self.enter_data(items),
            Op::Exit(items) => self.exit_data(items),
            Op::Update { items, absent_ok } => self.update_data(items, *absent_ok),
            Op::BeginTask(schedule) => self.begin_task(schedule),
            Op::EndTask => self.end_task(),
            Op::HostTeam { starts } => self.queues.host_team(*starts),
            Op::Init => self.init(),
            Op::Shutdown => self.shutdown(),
            Op::SetDevice => self.set_device(),
            Op::SetQueue(queue) => self.set_queue(queue),
            _ => Err(Rule::Malformed),
        }
    }

    #[inline]
    fn assign(&mut self, stores: &[(Lvalue, Value)]) -> Result<(), Rule> {
        let Some(((place, value), rest)) = stores.split_first() else { return Ok(()) };
        let (value, address) = (self.compute_stored(value)?, self.address(place)?);
        if !rest.is_empty() {
            self.assign(rest)?;
        }
        self.store_computed(address, value)
    }

    fn update(&mut self, place: &Lvalue, combination: TypedCombiner, value: &Value) -> Result<(), Rule> {
        let (value, address) = (self.compute(combination.ty, value)?, self.address(place)?);
        let guard = if self.teams.in_critical {
            Protection::Critical(combination.combiner)
        } else {
            Protection::None
        };
        if guard == Protection::None
            && !matches!(self.memory[address.alloc].origin, AllocatedBy::Reduction(_))
            && !combination.ty.is_real()
        {
            // In program order an integer may wrap or come back into range; a real may be reassociated.
            let old = self.load(address)?;
            return self.store(
                address,
                arithmetic::binary(combination.combiner.operator(), combination.ty, old, value.stored)?,
            );
        }
        self.accumulate(address, combination, Some(value), guard)
    }

    /// A loop's first value and number of iterations. The counter must fit its type one step on, and so must the
    /// distance that it covers.
    pub(crate) fn trip_count(&mut self, range: &Range) -> Result<(i64, i64), Rule> {
        let (ty, first, last) = (range.ty, self.eval(&range.first)?, self.eval(&range.last)?);
        let end = ty.integer(last) + i128::from(range.step);
        let distance = i64::try_from(end - ty.integer(first)).map_err(|_| Rule::Overflow)?;
        Rule::Overflow.require(
            ty.range().contains(&end)
                && ty.holds(end as i64)
                && ty.holds(first)
                && Scalar::I32.holds(distance),
        )?;
        Ok((first, (distance / range.step).max(0)))
    }

    fn repeat(&mut self, range: &Range, body: &[Instruction]) -> Result<(), Refusal> {
        let (first, count) = self.trip_count(range)?;
        let last = self.eval(&range.last)?;
        self.spend(count as usize)?;
        self.iterations += count as u64;
        let outer = self.register(range.counter);
        for trip in 0..count {
            self.set_register(range.counter, first.wrapping_add(trip * range.step));
            self.execute(body)?;
            // C tests the bound again, and Fortran does not.
            Rule::LoopForm.require(self.eval(&range.last)? == last)?;
        }
        self.set_register(range.counter, outer);
        Ok(())
    }

    fn assign_array(
        &mut self,
        target: &Lvalue,
        operands: &[Extents],
        mask: Option<&Value>,
        value: &Value,
    ) -> Result<(), Rule> {
        let shape = self.shape(target)?;
        self.conforming(Some(shape), operands)?;
        let mut values = Vec::new();
        self.at_each_position(shape, 0, |machine| {
            let chosen = mask.map_or(Ok(1), |mask| machine.eval(mask))? != 0;
            values.push(chosen.then_some(machine.compute_stored(value)?));
            Ok(())
        })?;
        let elements = self.locate(target)?.elements();
        elements.zip(values).try_for_each(|(address, value)| {
            value.map_or(Ok(()), |value| self.store_computed(address, value))
        })
    }

    fn fill(
        &mut self,
        target: &Lvalue,
        ty: Scalar,
        start: i64,
        period: i64,
        spacing: Spacing,
    ) -> Result<(), Rule> {
        let view = self.locate(target)?;
        self.spend(view.count())?;
        let value = |phase| {
            arithmetic::constant(spacing.at(ty, start, phase).ok_or(Rule::Overflow)?, !self.is_fortran())
        };
        let values: Vec<i64> = (0..period.min(view.count() as i64)).map(value).collect::<Result<_, _>>()?;
        view.elements()
            .zip(values.iter().cycle())
            .try_for_each(|(address, value)| self.store(address, *value))
    }

    fn atomic(&mut self, AtomicAccess { x, change, capture }: &AtomicAccess) -> Result<(), Rule> {
        let x = self.address(x)?;
        Rule::PartialReduction.require(!matches!(self.memory[x.alloc].origin, AllocatedBy::Reduction(_)))?;
        self.guarded = Some(x);
        let value = match change {
            Some((AtomicChange::Combine(combination), value)) => self.compute(combination.ty, value)?,
            Some((_, value)) => self.compute_stored(value)?,
            None => Default::default(),
        };
        let expected = match change {
            Some((AtomicChange::WriteIfEqual(expected), _)) => Some(self.eval(expected)?),
            _ => None,
        };
        let v = capture.as_ref().map(|(v, before)| self.address(v).map(|v| (v, *before))).transpose()?;
        Rule::AtomicForm.require(v.is_none_or(|(v, _)| v != x))?;
        self.guarded = None;

        // A value that is looked at depends on the order, so it is a plain read.
        let old = if v.is_some() || expected.is_some() { self.load(x)? } else { 0 };
        match change {
            Some((AtomicChange::Combine(combination), _)) => {
                self.accumulate(x, *combination, Some(value), Protection::Atomic(combination.combiner))?;
            }
            Some(_) if expected.is_none_or(|expected| expected == old) => {
                self.put(x, value.stored, CellState::Current, Protection::AtomicWrite)?
            }
            _ => {}
        }
        match v {
            Some((v, before)) => self.store(v, if before { old } else { self.memory.get(x)?.0 }),
            None => Ok(()),
        }
    }

    fn observe(&mut self, data: &Lvalue, ty: Scalar, digest: Digest) -> Result<i128, Rule> {
        let view = self.locate(data)?;
        self.spend(view.count())?;
        if view.rank == 0 {
            return arithmetic::digest_number(digest, ty, self.load(view.first)?);
        }
        let mut bound = 0;
        let folded = view.elements().try_fold(0, |so_far, address| {
            let number = arithmetic::digest_number(digest, ty, self.load(address)?)?;
            bound += number.unsigned_abs();
            arithmetic::digest(digest, so_far, number)
        })?;
        Rule::Overflow.require(digest != Digest::Sum || bound < 1 << 60).map(|()| folded.into())
    }

    fn print(&mut self, node: NodeId, label: &str, number: i128) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.output, "{label} {number}");
        self.observations.push(node);
    }
}
