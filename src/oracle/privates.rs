//! Private copies: how they start, and what reaches the original when they end.

use std::rc::Rc;

use super::{
    Rule,
    access::Protection,
    machine::Machine,
    memory::{Address, AllocatedBy, CellState, NULL, Side, Twin, View},
};
use crate::{
    ir::{Indirection, VarId},
    resolve::{
        arithmetic::Computed,
        core::{Layout, Original, Private, PrivateRole, TypedCombiner},
    },
};

/// The copies that one construct has made.
pub(crate) struct Copies {
    made: Vec<PrivateCopy>,
    /// What each variable stood for before, in order.
    outer: Vec<(VarId, Option<View>)>,
    /// The machine's scratch storage before them.
    scratch: usize,
    has_linear: bool,
    iterations: i64,
    /// Cells of originals and the values that the last iteration leaves them.
    last_values: Vec<(Address, Computed, CellState)>,
}

struct PrivateCopy {
    role: PrivateRole,
    original: View,
    private: View,
    layout: Rc<Layout>,
    /// A linear variable's value before the loop.
    start: i64,
}

impl Copies {
    pub(crate) fn new(machine: &Machine) -> Self {
        let scratch = machine.scratch.len();
        Self {
            made: Vec::new(),
            outer: Vec::new(),
            scratch,
            has_linear: false,
            iterations: 0,
            last_values: Vec::new(),
        }
    }

    /// Binds `var` until the construct ends.
    pub(crate) fn rebind(&mut self, machine: &mut Machine, var: VarId, view: View) {
        self.outer.push((var, machine.rebind(var, Some(view))));
    }

    /// Each original that the copy has come to differ from.
    pub(crate) fn changed_originals(&self, machine: &Machine) -> Vec<View> {
        let differs = |copy: &&PrivateCopy| {
            let cells = |view: View| {
                view.elements()
                    .flat_map(|first| (0..copy.layout.cells as i32).map(move |cell| first.plus(cell)))
            };
            let plain = matches!(copy.role, PrivateRole::Copy { .. });
            plain
                && cells(copy.original)
                    .zip(cells(copy.private))
                    .any(|(a, b)| machine.memory.get(a) != machine.memory.get(b))
        };
        self.made.iter().filter(differs).map(|copy| copy.original).collect()
    }
}

impl Machine {
    /// Private storage, which goes when the construct that is being entered ends.
    pub(crate) fn temporary(
        &mut self,
        layout: &Rc<Layout>,
        count: usize,
        side: Side,
        level: usize,
    ) -> Result<Address, Rule> {
        self.spend(count.saturating_mul(layout.cells))?;
        let first = self.memory.allocate(layout, count, side, level)?;
        self.scratch.push(first.alloc);
        Ok(first)
    }

    /// A private reference to `target`, or a null one.
    pub(crate) fn temporary_reference(
        &mut self,
        target: Option<View>,
        side: Side,
        level: usize,
    ) -> Result<View, Rule> {
        let cell = self.temporary(&Layout::pointer(), 1, side, level)?;
        let value = target.map_or(NULL, |target| self.memory.describe(target));
        self.memory.set(cell, value, CellState::Current);
        Ok(View::scalar(cell))
    }

    /// `before` is the number of teams around the construct.
    pub(crate) fn check_originals(&mut self, privates: &[Private], before: usize) -> Result<(), Rule> {
        for private in privates.iter().filter(|private| private.original != Original::Any) {
            if self.binding(private.place.var).is_none() {
                continue;
            }
            let original = self.locate(&private.place)?;
            let own = self.memory[original.first.alloc].level >= before;
            let alone = self.teams.owner(before).is_some_and(|team| team.is_alone());
            Rule::Original.require(if private.original == Original::Shared { !own } else { own || alone })?;
        }
        Ok(())
    }

    pub(crate) fn privatise(
        &mut self,
        privates: &[Private],
        level: usize,
        side: Side,
        copies: &mut Copies,
    ) -> Result<(), Rule> {
        for Private { place, layout, is_reference, role, is_listed, .. } in privates {
            let Some(&whole) = self.binding(place.var) else { continue };
            let (original, older) = (self.locate(place)?, self.scratch.len());
            let first = self.temporary(layout, original.count(), side, level)?;
            let private = View::compact(first, original.bounds(), layout.cells);
            let (mut bound, mut start) = (private, 0);
            match *role {
                PrivateRole::Copy { first, last } => {
                    self.initialise(original, private, layout, first.then_some(!last))?;
                    // The copy is an assignment. Only the implicit one, of a scalar that the region is
                    // about to write, is too common in real programs to refuse.
                    let has_values =
                        || self.scratch[older..].iter().all(|copy| self.memory[*copy].has_values());
                    Rule::UndefinedRead.require(!(first && *is_listed) || has_values())?;
                }
                PrivateRole::Linear(..) => {
                    let (value, state) = self.reach(original.first, false)?;
                    Rule::UndefinedRead.require(state == CellState::Current)?;
                    (start, copies.has_linear) = (value, true);
                }
                PrivateRole::Reduction { combination, .. } => {
                    let cells = original.contiguous(layout.cells)?;
                    Rule::ClauseItem.require(!cells.is_empty())?;
                    self.memory[first.alloc].origin = AllocatedBy::Reduction(combination);
                    // The variable keeps its subscripts, and only the section has storage.
                    let twin = Twin { alloc: first.alloc, shift: -cells.start };
                    bound = match is_reference {
                        true => self.temporary_reference(
                            self.memory.target(whole.first).map(|all| all.through(twin)),
                            side,
                            level,
                        )?,
                        false => whole.through(twin),
                    };
                }
            }
            copies.rebind(self, place.var, bound);
            copies.made.push(PrivateCopy { role: *role, original, private, layout: layout.clone(), start });
        }
        Ok(())
    }

    /// Sets up a copy. With `values` it takes the original's, and the flag says whether that read
    /// can race: it cannot when the construct orders it before its own write.
    fn initialise(
        &mut self,
        original: View,
        private: View,
        layout: &Layout,
        values: Option<bool>,
    ) -> Result<(), Rule> {
        if values.is_none() && layout.references.is_empty() {
            return Ok(());
        }
        for (from, to) in original.elements().zip(private.elements()) {
            for cell in (0..layout.cells as i32).filter(|_| values.is_some()) {
                let (value, state) = match values {
                    Some(true) => self.fetch(from.plus(cell))?,
                    _ => self.reach(from.plus(cell), false)?,
                };
                self.memory.set(to.plus(cell), value, state);
                if self.memory[from.alloc].side == self.memory[to.alloc].side {
                    self.keep(to.plus(cell), self.kept(from.plus(cell)));
                }
            }
            for (cell, kind) in &layout.references {
                let (from, to) = (from.plus(*cell as i32), to.plus(*cell as i32));
                if self.is_fortran() && !self.is_openmp() {
                    // OpenACC does not say what a private allocatable or pointer is.
                    self.memory.set(to, NULL, CellState::Undefined);
                } else if *kind == Indirection::Allocatable && self.load(from)? != NULL {
                    let target = self.follow(from)?;
                    self.check_within(target)?;
                    let inner = self.memory.layout(target.first.alloc).clone();
                    let (side, level) = (self.memory[to.alloc].side, self.memory[to.alloc].level);
                    let copy = View::compact(
                        self.temporary(&inner, target.count(), side, level)?,
                        target.bounds(),
                        inner.cells,
                    );
                    self.initialise(target, copy, &inner, values)?;
                    let value = self.memory.describe(copy);
                    self.memory.set(to, value, CellState::Current);
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn begin_iteration(&mut self, copies: &mut Copies) -> Result<(), Rule> {
        if copies.has_linear {
            for (copy, value) in linear_values(copies) {
                self.store(copy, value?)?;
            }
        }
        copies.iterations += 1;
        self.iterations += 1;
        self.spend(1)
    }

    #[inline]
    pub(crate) fn end_iteration(&mut self, copies: &Copies) -> Result<(), Rule> {
        if copies.has_linear {
            for (copy, value) in linear_values(copies) {
                Rule::Linear.require(self.load(copy)? == value?)?;
            }
        }
        Ok(())
    }

    /// Reads lastprivate copies while the last iteration is still the current task.
    pub(crate) fn take_last_values(&mut self, copies: &mut Copies) -> Result<(), Rule> {
        for copy in
            copies.made.iter().filter(|copy| matches!(copy.role, PrivateRole::Copy { last: true, .. }))
        {
            self.last_values(copy.private, copy.original, &copy.layout, &mut copies.last_values)?;
        }
        Ok(())
    }

    fn last_values(
        &mut self,
        private: View,
        original: View,
        layout: &Layout,
        into: &mut Vec<(Address, Computed, CellState)>,
    ) -> Result<(), Rule> {
        for (from, to) in private.elements().zip(original.elements()) {
            for cell in 0..layout.cells {
                let (from, to) = (from.plus(cell as i32), to.plus(cell as i32));
                if layout.references.iter().all(|(reference, _)| *reference != cell) {
                    let (stored, state) = match self.fetch(from) {
                        Err(Rule::ScheduleDependent) => (0, CellState::Undefined),
                        contents => contents?,
                    };
                    into.push((to, Computed { stored, spread: self.kept(from) }, state));
                } else if let Some(target) = self.memory.target(from) {
                    let (inner, original) =
                        (self.memory[target.first.alloc].layout.clone(), self.follow(to)?);
                    self.last_values(target, original, &inner, into)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the originals their due and drops the copies.
    pub(crate) fn finish_copies(&mut self, copies: Copies) -> Result<(), Rule> {
        for (address, value, state) in copies.last_values {
            self.put(address, value.stored, state, Protection::None)?;
            self.keep(address, value.spread);
        }
        for copy in &copies.made {
            match copy.role {
                PrivateRole::Copy { .. } => {}
                // Versions differ on whether the last step counts.
                PrivateRole::Linear(..) => {
                    self.put(copy.original.first, 0, CellState::Undefined, Protection::None)?
                }
                PrivateRole::Reduction { combination, late } => self.combine(copy, combination, late)?,
            }
        }
        for (var, view) in copies.outer.into_iter().rev() {
            self.rebind(var, view);
        }
        for alloc in self.scratch.drain(copies.scratch..) {
            self.memory.recycle(alloc);
        }
        Ok(())
    }

    fn combine(&mut self, copy: &PrivateCopy, combination: TypedCombiner, late: bool) -> Result<(), Rule> {
        for cell in 0..self.memory[copy.private.first.alloc].values.len() {
            let (private, original) =
                (copy.private.first.plus(cell as i32), copy.original.first.plus(cell as i32));
            let (value, state) = self.memory.get(private)?;
            let value = (state == CellState::Current).then(|| self.recall(private, combination.ty, value));
            self.accumulate(original, combination, value, Protection::None)?;
            if late && self.memory[original.alloc].level == 0 {
                self.memory[original.alloc].states[original.offset as usize] = CellState::Reducing;
                self.reducing.push(original);
            }
        }
        Ok(())
    }
}

/// Each linear copy, and its value after the iterations begun so far.
fn linear_values(copies: &Copies) -> impl Iterator<Item = (Address, Result<i64, Rule>)> {
    copies.made.iter().filter_map(|copy| {
        let PrivateRole::Linear(ty, step) = copy.role else { return None };
        // Whether the step may make it wrap is not said.
        let value = ty.integer(copy.start) + i128::from(step * copies.iterations);
        let fits = ty.range().contains(&value) && ty.holds(value as i64);
        Some((copy.private.first, Rule::Overflow.require(fits).map(|()| value as i64)))
    })
}
