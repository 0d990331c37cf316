//! The lifetimes of host storage: scopes, argument association, allocation and pointers.

use std::{collections::BTreeSet, rc::Rc};

use super::{
    Rule,
    machine::Machine,
    memory::{Address, AllocId, AllocatedBy, CellState, NULL, Side, View},
};
use crate::{
    ir::{Indirection, VarId},
    resolve::core::{self, Binding, BoundTo, Declared, Layout, Lvalue, Value},
};

/// A scope that is open.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    outer: Vec<(VarId, Option<View>)>,
    owned: Vec<AllocId>,
    /// How many tasks had started before it, if later ones must not outlive it.
    earlier_tasks: Option<usize>,
    /// Variables that gave extents: the source names them again wherever it needs the size.
    frozen: Vec<AllocId>,
}

impl Machine {
    pub(crate) fn bind(&mut self, bindings: &[Binding], reaches: Option<&[VarId]>) -> Result<(), Rule> {
        // A deferred target task reads a Fortran procedure's descriptors when it runs.
        let earlier_tasks = (self.is_openmp() && reaches.is_some()).then(|| self.queues.started());
        let mut frame = Frame { earlier_tasks, ..Frame::default() };
        // Actual arguments are the caller's, and extents may name the new dummies: three rounds.
        let mut views = Vec::new();
        for Binding { var, source } in bindings {
            views.push(self.actual(*var, source, &mut frame)?);
        }
        if let Some(reaches) = reaches {
            let aliases = bindings
                .iter()
                .zip(&views)
                .filter(|(binding, _)| matches!(binding.source, BoundTo::Alias { .. }));
            self.check_aliasing(aliases.filter_map(|(_, view)| *view), reaches)?;
        }
        for (binding, view) in bindings.iter().zip(views) {
            frame.outer.push((binding.var, self.rebind(binding.var, view)));
        }
        for Binding { var, source } in bindings {
            if let BoundTo::Fresh { dims, .. } | BoundTo::Alias { dims, .. } = source {
                for (_, extent) in dims {
                    let Some(Value::Load(place)) = extent else { continue };
                    let alloc = self.address(place)?.alloc;
                    self.memory[alloc].read_only += 1;
                    frame.frozen.push(alloc);
                }
            }
            match source {
                BoundTo::Fresh { .. } => frame.owned.push(self.create(*var, source)?),
                BoundTo::Alias { cells, dims, .. } if !dims.is_empty() => self.reshape(*var, dims, *cells)?,
                _ => {}
            }
        }
        self.frames.push(frame);
        Ok(())
    }

    fn actual(&mut self, var: VarId, source: &BoundTo, frame: &mut Frame) -> Result<Option<View>, Rule> {
        let mut cell = |machine: &mut Self, layout, value, read_only: bool| {
            let cell = machine.memory.allocate(&layout, 1, machine.side, machine.teams.depth())?;
            machine.memory.set(cell, value, CellState::Current);
            machine.memory[cell.alloc].read_only = read_only.into();
            frame.owned.push(cell.alloc);
            Ok(Some(View::scalar(cell)))
        };
        match source {
            BoundTo::Fresh { .. } | BoundTo::Absent => Ok(None),
            BoundTo::Value { value, constant } => {
                let value = self.compute_stored(value)?;
                let view = cell(self, Layout::scalar(), value.stored, *constant)?;
                Ok(view.inspect(|view| self.keep(view.first, value.spread)))
            }
            BoundTo::Pointer(address) => {
                let value = self.reference_to(address)?;
                cell(self, Layout::pointer(), value, false)
            }
            BoundTo::Alias { place, may_copy, cells, .. } => {
                let view = self.locate(place)?;
                let allocation = &self.memory[view.first.alloc];
                if allocation.side == self.side {
                    self.check_within(view)?;
                    // A temporary would not be the mapped storage, and its copying back could race.
                    Rule::NotContiguous.require(
                        !may_copy
                            || (allocation.twin.is_none() && !self.teams.any() && !self.queues.is_busy()),
                    )?;
                } else {
                    Rule::Unmapped.require(self.side == Side::Host)?;
                    view.contiguous(*cells)?;
                }
                Ok(Some(view))
            }
            BoundTo::Device { is_reference, absent_ok, condition } => {
                self.use_device()?;
                let own = *self.binding(var).ok_or(Rule::Allocation)?;
                let data = if *is_reference { self.follow(own.first)? } else { own };
                let wanted = condition.as_ref().map_or(Ok(1), |condition| self.eval(condition))? != 0;
                match self.device_view(data, 1)? {
                    Some(copy) if wanted && *is_reference => {
                        let value = self.memory.describe(copy);
                        cell(self, Layout::pointer(), value, true)
                    }
                    Some(copy) if wanted => Ok(Some(copy)),
                    _ => Rule::NotPresent.require(*absent_ok || !wanted).map(|()| Some(own)),
                }
            }
        }
    }

    /// Gives `var` new storage.
    pub(crate) fn create(&mut self, var: VarId, source: &BoundTo) -> Result<AllocId, Rule> {
        let BoundTo::Fresh { dims, layout, initial } = source else { return Err(Rule::Malformed) };
        let mut bounds = Vec::new();
        for (lower, extent) in dims {
            let extent = self.eval(extent.as_ref().ok_or(Rule::Declaration)?)?;
            // C has no arrays of no elements.
            Rule::Declaration.require(extent >= i64::from(!self.is_fortran()))?;
            bounds.push((*lower as i32, extent as i32));
        }
        let view = self.new_array(&bounds, layout, self.side)?;
        if let Some(initial) = initial {
            view.elements().for_each(|cell| self.memory.set(cell, *initial, CellState::Current));
        }
        self.rebind(var, Some(view));
        Ok(view.first.alloc)
    }

    pub(crate) fn new_array(
        &mut self,
        bounds: &[(i32, i32)],
        layout: &Rc<Layout>,
        side: Side,
    ) -> Result<View, Rule> {
        let count = bounds.iter().fold(1_usize, |count, (_, extent)| count.saturating_mul(*extent as usize));
        self.spend(count)?;
        let first = self.memory.allocate(layout, count, side, self.teams.depth())?;
        Ok(View::compact(first, bounds.iter().copied(), layout.cells))
    }

    /// Lets a dummy array see its actual argument with its own bounds.
    fn reshape(&mut self, var: VarId, dims: &[Declared], cells: usize) -> Result<(), Rule> {
        let mut view = *self.binding(var).ok_or(Rule::Malformed)?;
        let actual = view;
        let mut bounds = Vec::new();
        for (span, (lower, extent)) in view.spans.iter_mut().zip(dims) {
            span.lower = *lower as i32;
            if let Some(extent) = extent {
                bounds.push((span.lower, self.eval(extent)? as i32));
            }
        }
        if !bounds.is_empty() {
            actual.contiguous(cells)?;
            let count =
                bounds.iter().fold(1_usize, |count, (_, extent)| count.saturating_mul(*extent as usize));
            Rule::Shape.require(bounds.iter().all(|(_, extent)| *extent >= 0) && count <= actual.count())?;
            view = View::compact(actual.first, bounds, cells);
        }
        self.rebind(var, Some(view));
        Ok(())
    }

    fn check_aliasing(&self, arguments: impl Iterator<Item = View>, reaches: &[VarId]) -> Result<(), Rule> {
        let mut taken = BTreeSet::new();
        for view in reaches.iter().filter_map(|var| self.binding(*var)) {
            self.reachable(view.first.alloc, &mut taken);
        }
        for view in arguments {
            let mut own = BTreeSet::new();
            self.reachable(view.first.alloc, &mut own);
            Rule::Aliasing.require(own.into_iter().all(|alloc| taken.insert(alloc)))?;
        }
        Ok(())
    }

    /// Adds an allocation, its other copy, and all that their references lead to.
    fn reachable(&self, alloc: AllocId, found: &mut BTreeSet<AllocId>) {
        if !found.insert(alloc) {
            return;
        }
        let allocation = &self.memory[alloc];
        found.extend(allocation.twin.map(|twin| twin.alloc));
        for (offset, _) in allocation.references(0..allocation.values.len() as i32) {
            if let Some(target) = self.memory.target(Address { alloc, offset }) {
                self.reachable(target.first.alloc, found);
            }
        }
    }

    pub(crate) fn leave(&mut self, result: Option<&(Lvalue, Value)>) -> Result<(), Rule> {
        let value = result.map(|(_, value)| self.compute_stored(value)).transpose()?;
        let frame = self.frames.pop().ok_or(Rule::Malformed)?;
        Rule::Unordered
            .require(frame.earlier_tasks.is_none_or(|count| !self.queues.is_pending_after(count)))?;
        for (var, view) in frame.outer.into_iter().rev() {
            self.rebind(var, view);
        }
        frame.frozen.into_iter().for_each(|alloc| self.memory[alloc].read_only -= 1);
        frame.owned.into_iter().try_for_each(|alloc| self.destroy(alloc))?;
        if let (Some((place, _)), Some(value)) = (result, value) {
            let address = self.address(place)?;
            self.store_computed(address, value)?;
        }
        Ok(())
    }

    /// Adds storage to the innermost open scope.
    pub(crate) fn own(&mut self, alloc: AllocId) {
        if let Some(frame) = self.frames.last_mut() {
            frame.owned.push(alloc);
        }
    }

    /// Ends the life of storage, and of the allocatables in it.
    fn destroy(&mut self, alloc: AllocId) -> Result<(), Rule> {
        let allocation = &self.memory[alloc];
        let cells = 0..allocation.values.len() as i32;
        Rule::StillMapped.require(allocation.twin.is_none())?;
        for (offset, kind) in allocation.references(cells.clone()) {
            if let Some(target) =
                self.memory.target(Address { alloc, offset }).filter(|_| kind == Indirection::Allocatable)
            {
                self.destroy(target.first.alloc)?;
            }
        }
        if self.side == Side::Device {
            self.memory.recycle(alloc);
            return Ok(());
        }
        self.touch(alloc, cells, true)?;
        self.memory.free(alloc);
        Ok(())
    }

    pub(crate) fn allocate(
        &mut self,
        pointer: &Lvalue,
        bounds: &[(i64, Value)],
        layout: &Rc<Layout>,
        mirrored: bool,
    ) -> Result<(), Rule> {
        let cell = self.address(pointer)?;
        if self.is_allocatable(cell) {
            Rule::Allocation.require(self.load(cell)? == NULL)?;
        }
        let mut evaluated = Vec::new();
        for (lower, extent) in bounds {
            let extent = self.eval(extent)?;
            // `malloc(0)` may give null or not.
            Rule::Allocation.require(extent >= i64::from(!self.is_fortran()))?;
            evaluated.push((*lower as i32, extent as i32));
        }
        let view = self.new_array(&evaluated, layout, Side::Host)?;
        self.memory[view.first.alloc].origin = AllocatedBy::Heap;
        let value = self.memory.describe(view);
        self.retarget(cell, value)?;
        if mirrored { self.mirror(cell, view, true) } else { Ok(()) }
    }

    pub(crate) fn deallocate(&mut self, pointer: &Lvalue, mirrored: bool) -> Result<(), Rule> {
        let cell = self.address(pointer)?;
        let view = self.follow(cell)?;
        if mirrored {
            self.mirror(cell, view, false)?;
        }
        let allocation = &self.memory[view.first.alloc];
        let whole = view.contiguous(allocation.layout.cells) == Ok(0..allocation.values.len() as i32);
        Rule::Allocation
            .require(whole && allocation.origin == AllocatedBy::Heap && allocation.side == Side::Host)?;
        // Only the reference that allocated it may free it: another could be an allocatable's alias.
        let owner = self.memory.descriptors.iter().position(|other| other.first.alloc == view.first.alloc);
        Rule::Allocation.require(owner == usize::try_from(self.load(cell)?).ok())?;
        self.destroy(view.first.alloc)?;
        self.retarget(cell, NULL)?;
        if !self.is_fortran() {
            self.memory.set(cell, NULL, CellState::Undefined);
        }
        Ok(())
    }

    pub(crate) fn point(&mut self, pointer: &Lvalue, target: Option<&core::Pointee>) -> Result<(), Rule> {
        let cell = self.address(pointer)?;
        let value = target.map_or(Ok(NULL), |target| self.reference_to(target))?;
        if self.side == Side::Device
            || self.memory[cell.alloc].level > 0
            || self.scratch.contains(&cell.alloc)
        {
            // A private pointer, whose target nothing maps through it.
            return self.store(cell, value);
        }
        self.retarget(cell, value)
    }

    fn reference_to(&mut self, address: &core::Pointee) -> Result<i64, Rule> {
        let mut view = self.locate(&address.target)?;
        if let Some(lower) = address.lower {
            Rule::Bounds.require(view.count() > 0)?;
            view.spans[0].lower = lower;
        }
        Ok(self.memory.describe(view))
    }

    /// Changes a reference, which must not be in use on the device.
    pub(crate) fn retarget(&mut self, cell: Address, value: i64) -> Result<(), Rule> {
        // A Fortran pointer's descriptor is mapped along with its target.
        // An OpenACC data construct's clause on a C pointer stays visible, and means the old target.
        let mapping = self.memory.target(cell).and_then(|old| self.memory[old.first.alloc].mapping.as_ref());
        let in_use = mapping.is_some_and(|mapping| self.is_fortran() || mapping.structured > 0);
        Rule::StillMapped.require(!in_use)?;
        self.change_reference(cell, self.is_allocatable(cell))?;
        self.store(cell, value)
    }

    fn is_allocatable(&self, cell: Address) -> bool {
        self.memory[cell.alloc].references(cell.offset..cell.offset + 1)
            == [(cell.offset, Indirection::Allocatable)]
    }
}
