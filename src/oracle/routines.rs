//! Run-time routines: device memory, presence, and starting and stopping the device.

use super::{
    Rule,
    access::Protection,
    machine::{DeviceState, Machine},
    mapping::Mapping,
    memory::{AllocatedBy, CellState, NULL, Side, View},
};
use crate::{
    ir::Trait,
    resolve::core::{DataItem, Lvalue, MemoryRoutine},
};

impl Machine {
    pub(crate) fn is_present(&mut self, item: &DataItem) -> Result<bool, Rule> {
        self.use_device()?;
        let view = self.locate(&item.data)?;
        let present = self.device_view(view, item.cells)?.is_some();
        if !present {
            self.traits.insert(Trait::SeparateMemory);
        }
        Ok(present)
    }

    pub(crate) fn memory_routine(&mut self, routine: &MemoryRoutine) -> Result<(), Rule> {
        self.use_device()?;
        match routine {
            MemoryRoutine::Allocate { pointer, lower, count, layout } => {
                let count = self.eval(count)?;
                Rule::Allocation.require(count > 0)?;
                let view = self.new_array(&[(*lower as i32, count as i32)], layout, Side::Device)?;
                self.memory[view.first.alloc].origin = AllocatedBy::Heap;
                self.set_pointer(pointer, Some(view))
            }
            MemoryRoutine::Free(pointer) => {
                let alloc = self.own_device_memory(pointer)?.first.alloc;
                Rule::StillMapped.require(self.memory[alloc].twin.is_none())?;
                self.touch(alloc, 0..i32::MAX, true)?;
                self.memory.free(alloc);
                self.set_pointer(pointer, None)
            }
            MemoryRoutine::Copy { pointer, host, to_device } => self.copy(pointer, host, *to_device),
            MemoryRoutine::Map { pointer, host } => {
                let (device, host) = (self.own_device_memory(pointer)?, self.host_array(host)?);
                let free = [device, host].iter().all(|view| self.memory[view.first.alloc].twin.is_none());
                Rule::StillMapped.require(free && !self.queues.is_busy())?;
                Rule::Shape.require(device.count() == host.count())?;
                // Shared memory has no second address to give the data.
                self.traits.insert(Trait::SeparateMemory);
                let mut mapping = Mapping::default();
                (mapping.cells, mapping.permanent) = (host.contiguous(1)?, true);
                self.pair(host.first.alloc, device.first.alloc, mapping);
                Ok(())
            }
            MemoryRoutine::Unmap(host) => {
                let host = self.host_array(host)?;
                let allocation = &self.memory[host.first.alloc];
                let by_routine =
                    allocation.twin.is_some_and(|twin| self.memory[twin.alloc].origin == AllocatedBy::Heap);
                let mapping = allocation.mapping.as_ref().filter(|_| by_routine).ok_or(Rule::NotPresent)?;
                Rule::PartlyPresent.require(mapping.cells == host.contiguous(1)?)?;
                Rule::StillMapped
                    .require(mapping.structured + mapping.dynamic == 0 && !mapping.is_attached())?;
                self.unpair(host.first.alloc).map(drop)
            }
            MemoryRoutine::Locate { pointer, lower, host } => {
                let host = self.host_array(host)?;
                let first = self.device_view(host, 1)?.ok_or(Rule::NotPresent)?.first;
                self.set_pointer(pointer, Some(View::compact(first, [(*lower, host.count() as i32)], 1)))
            }
        }
    }

    fn copy(&mut self, pointer: &Lvalue, host: &Lvalue, to_device: bool) -> Result<(), Rule> {
        let (device, host) = (self.device_memory(pointer)?, self.host_array(host)?);
        Rule::Bounds.require(host.count() <= device.count())?;
        // On shared memory the two would overlap.
        Rule::Overlap.require(
            self.memory[device.first.alloc].twin.is_none_or(|twin| twin.alloc != host.first.alloc),
        )?;
        self.spend(host.count())?;
        let (from, to) = if to_device { (host, device) } else { (device, host) };
        for (from, to) in from.elements().zip(to.elements()) {
            self.side = self.memory[from.alloc].side;
            let (value, state) = self.fetch(from)?;
            self.side = self.memory[to.alloc].side;
            self.put(to, value, state, Protection::None)?;
        }
        self.side = Side::Host;
        Ok(())
    }

    fn set_pointer(&mut self, pointer: &Lvalue, target: Option<View>) -> Result<(), Rule> {
        let cell = self.address(pointer)?;
        let value = target.map_or(NULL, |target| self.memory.describe(target));
        self.retarget(cell, value)?;
        if target.is_none() {
            self.memory.set(cell, NULL, CellState::Undefined);
        }
        Ok(())
    }

    fn device_memory(&mut self, pointer: &Lvalue) -> Result<View, Rule> {
        let cell = self.address(pointer)?;
        let view = self.follow(cell)?;
        view.contiguous(1)?;
        Rule::Unmapped.require(self.memory[view.first.alloc].side == Side::Device).map(|()| view)
    }

    /// The whole of some memory that a routine allocated.
    fn own_device_memory(&mut self, pointer: &Lvalue) -> Result<View, Rule> {
        let view = self.device_memory(pointer)?;
        let allocation = &self.memory[view.first.alloc];
        Rule::Allocation
            .require(allocation.origin == AllocatedBy::Heap && allocation.values.len() == view.count())
            .map(|()| view)
    }

    fn host_array(&mut self, place: &Lvalue) -> Result<View, Rule> {
        let view = self.locate(place)?;
        self.check_within(view)?;
        Rule::Shape.require(!view.contiguous(1)?.is_empty()).map(|()| view)
    }

    /// A second initialisation should do nothing, but versions differ on it.
    pub(crate) fn init(&mut self) -> Result<(), Rule> {
        Rule::DeviceState.require(self.device == DeviceState::Untouched)?;
        self.use_device()
    }

    /// Ends every data lifetime without copying anything back.
    pub(crate) fn shutdown(&mut self) -> Result<(), Rule> {
        self.use_device()?;
        Rule::Unordered.require(!self.queues.is_busy())?;
        Rule::DeviceState.require(self.held.is_empty())?;
        for alloc in self.memory.ids() {
            if let Some(mapping) = &self.memory[alloc].mapping {
                Rule::DeviceState.require(!mapping.permanent)?;
                self.unpair(alloc)?;
            }
        }
        self.device = DeviceState::ShutDown;
        Ok(())
    }
}
