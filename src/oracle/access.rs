//! Reads and writes of single cells, with every check that applies to them.
//!
//! Iterations run one after another, each under a new time. An earlier access is concurrent with
//! the present one if it falls in an earlier task of the current barrier phase of an enclosing
//! team, so each cell needs to remember just one reader and one writer.

use super::{
    Rule,
    machine::Machine,
    memory::{Address, AllocId, AllocatedBy, CellState},
    teams::{Teams, Time},
};
use crate::{
    ir::{Combiner, Trait},
    resolve::{arithmetic::Computed, core::TypedCombiner},
};

/// How a write is protected. Concurrent writes are in order only if they are protected alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Protection {
    #[default]
    None,
    /// An atomic write, which must leave the value that concurrent ones left.
    AtomicWrite,
    Atomic(Combiner),
    Critical(Combiner),
    Ordered,
}

/// The accesses to one cell that later ones could conflict with.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shadow {
    read: Time,
    write: Time,
    /// When an iteration first read its owner's private cell without having written it.
    inherited: Time,
    guard: Protection,
    /// Whether an iteration wrote it, so that only the member who ran that one has the value.
    divergent: bool,
}

impl Shadow {
    /// A member's private cell may be read if every member has the same value, or this task wrote it.
    #[inline(always)]
    fn check_inherited(&mut self, teams: &Teams, level: usize) -> Result<(), Rule> {
        let Some(owner) = teams.owner(level).filter(|owner| self.write < owner.task_start) else {
            return Ok(());
        };
        Rule::ScheduleDependent.require(!self.divergent)?;
        if owner.working && self.inherited < owner.work_start {
            self.inherited = teams.now;
        }
        Ok(())
    }
}

impl Machine {
    /// Reads a cell for its value.
    #[inline(always)]
    pub(crate) fn load(&mut self, address: Address) -> Result<i64, Rule> {
        match self.fetch(address)? {
            (value, CellState::Current) => Ok(value),
            (value, state) => self.use_doubtful(state).map(|()| value),
        }
    }

    #[cold]
    fn use_doubtful(&mut self, state: CellState) -> Result<(), Rule> {
        match state {
            CellState::Current => {}
            CellState::Stale if self.is_openmp() => return Err(Rule::StaleRead),
            CellState::Stale => self.traits.insert(Trait::SeparateMemory),
            CellState::Undefined => return Err(Rule::UndefinedRead),
            CellState::Absent => return Err(Rule::Unmapped),
            CellState::Reducing => return Err(Rule::PartialReduction),
        }
        Ok(())
    }

    /// Reads a cell in order to copy it, whatever is known of its value.
    #[inline(always)]
    pub(crate) fn fetch(&mut self, address: Address) -> Result<(i64, CellState), Rule> {
        let contents = self.reach(address, false)?;
        Rule::PartialReduction
            .require(!matches!(self.memory[address.alloc].origin, AllocatedBy::Reduction(_)))?;
        if self.teams.any() {
            self.check_read(address)?;
        }
        Ok(contents)
    }

    #[inline]
    pub(crate) fn store(&mut self, address: Address, value: i64) -> Result<(), Rule> {
        self.put(address, value, CellState::Current, Protection::None)
    }

    /// Writes a cell, which makes the other copy stale.
    #[inline]
    pub(crate) fn put(
        &mut self,
        address: Address,
        value: i64,
        state: CellState,
        guard: Protection,
    ) -> Result<(), Rule> {
        let (old, _) = self.reach(address, true)?;
        Rule::PartialReduction
            .require(!matches!(self.memory[address.alloc].origin, AllocatedBy::Reduction(_)))?;
        if self.teams.any() {
            self.check_write(address, guard, old == value)?;
        }
        self.memory.set(address, value, state);
        if let Some(other) = self.memory[address.alloc].twin.map(|twin| address.through(twin))
            && let Some(state @ CellState::Current) =
                self.memory[other.alloc].states.get_mut(other.offset as usize)
        {
            *state = CellState::Stale;
        }
        Ok(())
    }

    /// The checks that every access must pass.
    #[inline(always)]
    pub(crate) fn reach(&mut self, address: Address, writes: bool) -> Result<(i64, CellState), Rule> {
        let (value, state) = self.memory.get(address)?;
        let allocation = &self.memory[address.alloc];
        Rule::Unmapped.require(allocation.side == self.side)?;
        Rule::ReadOnly.require(!writes || allocation.read_only == 0)?;
        Rule::AtomicForm.require(self.guarded != Some(address))?;
        if matches!(state, CellState::Absent | CellState::Reducing) {
            self.use_doubtful(state)?;
        }
        if self.queues.is_busy() {
            self.touch(address.alloc, address.offset..address.offset + 1, writes)?;
        }
        Ok((value, state))
    }

    /// Folds `value` into a cell; none is the identity.
    pub(crate) fn accumulate(
        &mut self,
        address: Address,
        combination: TypedCombiner,
        value: Option<Computed>,
        guard: Protection,
    ) -> Result<(), Rule> {
        let (old, state) = self.reach(address, true)?;
        let old = self.recall(address, combination.ty, old);
        let allocation = &self.memory[address.alloc];
        if let AllocatedBy::Reduction(own) = allocation.origin {
            Rule::PartialReduction.require(own == combination)?;
            Rule::RedundantWrite
                .require(self.teams.owner(allocation.level).is_none_or(|owner| owner.acts_once()))?;
            self.check_write(address, guard, false)?;
            if let Some(value) = value {
                let new =
                    if state == CellState::Undefined { value } else { old.combined(combination, value)? };
                self.memory.set(address, new.stored, CellState::Current);
                self.keep(address, new.spread);
            }
            return Ok(());
        }
        self.use_doubtful(state)?;
        let new = value.map_or(Ok(old), |value| old.combined(combination, value))?;
        if self.teams.any() {
            let (shadow, level, teams) = self.shadow(address);
            shadow.check_inherited(teams, level)?;
        }
        self.put(address, new.stored, CellState::Current, guard).map(|()| self.keep(address, new.spread))
    }

    /// A cell's record of accesses, its allocation's level, and the teams to judge them by.
    #[inline(always)]
    fn shadow(&mut self, address: Address) -> (&mut Shadow, usize, &Teams) {
        if self.memory[address.alloc].shadows.is_empty() {
            self.add_shadows(address.alloc);
        }
        let allocation = &mut self.memory[address.alloc];
        (&mut allocation.shadows[address.offset as usize], allocation.level, &self.teams)
    }

    #[cold]
    fn add_shadows(&mut self, alloc: AllocId) {
        let allocation = &mut self.memory[alloc];
        allocation.shadows = vec![Shadow::default(); allocation.values.len()];
        self.teams.shadowed.push(alloc);
    }

    #[inline(always)]
    fn check_read(&mut self, address: Address) -> Result<(), Rule> {
        let (shadow, level, teams) = self.shadow(address);
        if teams.ordered == Some(address) {
            return shadow.check_inherited(teams, level);
        }
        Rule::Race.require(!teams.is_concurrent(shadow.write, level))?;
        // An older reader that is still concurrent stays so for at least as long as this one.
        if !teams.is_concurrent(shadow.read, level) {
            shadow.read = teams.now;
        }
        shadow.check_inherited(teams, level)
    }

    #[inline(always)]
    fn check_write(&mut self, address: Address, guard: Protection, same_value: bool) -> Result<(), Rule> {
        let (shadow, level, teams) = self.shadow(address);
        Rule::RedundantWrite.require(teams.act_once(level))?;
        Rule::Race.require(!teams.is_concurrent(shadow.read, level))?;
        if teams.is_concurrent(shadow.write, level) {
            let ordered = match guard {
                Protection::None => false,
                Protection::AtomicWrite => same_value,
                Protection::Atomic(_) => true,
                Protection::Ordered => teams.is_in_this_loop(shadow.write, level),
                Protection::Critical(_) => !teams.is_other_league_member(shadow.write, level),
            };
            Rule::Race.require(ordered && guard == shadow.guard)?;
        } else {
            if guard != Protection::None && guard != shadow.guard {
                // The write that this one hides must still conflict with every other, as a read does.
                shadow.read = shadow.read.max(shadow.write);
            }
            (shadow.write, shadow.guard) = (teams.now, guard);
        }
        if let Some(owner) = teams.owner(level) {
            // Another order could have run this iteration before the one that inherited the value.
            Rule::ScheduleDependent.require(
                !owner.working || !(owner.work_start..owner.task_start).contains(&shadow.inherited),
            )?;
            shadow.divergent = owner.working;
        }
        Ok(())
    }
}
