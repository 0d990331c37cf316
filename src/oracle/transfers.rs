//! Copies between the two sides, and the attachments that they must respect.

use super::{
    Rule,
    expand::{MapEntry, Reason},
    machine::Machine,
    memory::{Address, AllocId, CellState, Side},
};
use crate::ir::{Indirection, Trait};
use std::collections::BTreeSet;

impl Machine {
    /// Copies an entry's cells, with what is known of their values, to one side.
    pub(crate) fn transfer(&mut self, entry: &MapEntry, to: Side) -> Result<(), Rule> {
        let twin = self.memory[entry.alloc].twin.ok_or(Rule::NotPresent)?;
        self.touch(entry.alloc, entry.cells.clone(), true)?;
        self.spend(entry.cells.len())?;
        let destination = if to == Side::Host { entry.alloc } else { twin.alloc };
        Rule::ReadOnly.require(self.memory[destination].read_only == 0)?;
        let mut references = self.memory[entry.alloc].references(entry.cells.clone()).into_iter().peekable();
        let ends = |offset| {
            let host = Address { alloc: entry.alloc, offset };
            if to == Side::Host { (host.through(twin), host) } else { (host, host.through(twin)) }
        };
        if references.peek().is_none() {
            let (from, into) = ends(entry.cells.start);
            return self.memory.copy(from, into, entry.cells.len());
        }
        for offset in entry.cells.clone() {
            let (from, into) = ends(offset);
            let (value, mut state) = self.memory.get(from)?;
            if let Some((_, kind)) = references.next_if(|(reference, _)| *reference == offset) {
                let attached = self.mapping(entry.alloc)?.attachments.get(&offset).copied();
                // OpenMP's transfers leave attached pointers alone; OpenACC's overwrite them.
                Rule::Attachment.require(self.is_openmp() || attached.unwrap_or(0) == 0)?;
                if attached.is_some_and(|count| count > 0 || to == Side::Host) {
                    continue;
                }
                if kind == Indirection::Pointer && self.is_fortran() && self.is_openmp() {
                    state = CellState::Undefined;
                }
                Rule::Attachment.require(kind == Indirection::Pointer || state == CellState::Current)?;
            }
            self.memory.set(into, value, state);
        }
        Ok(())
    }

    pub(super) fn attach(&mut self, entry: &MapEntry, created: &BTreeSet<AllocId>) -> Result<(), Rule> {
        let Some(cell) = entry.base else { return Ok(()) };
        // OpenACC does nothing if either end is absent, but implementations stop with an error.
        Rule::Attachment.require(self.covers(cell.alloc, &(cell.offset..cell.offset + 1))?)?;
        let twin = self.memory[entry.alloc].twin.ok_or(Rule::Attachment)?;
        if entry.action.pointer_only {
            Rule::Attachment.require(self.mapping(entry.alloc)?.cells.contains(&entry.cells.start))?;
        }
        let (openmp, parent_is_new) = (self.is_openmp(), created.contains(&cell.alloc));
        let count = self.mapping(cell.alloc)?.attachments.entry(cell.offset).or_default();
        *count += 1;
        if *count > 1 {
            return Ok(());
        }
        let attaches =
            !openmp || parent_is_new || (created.contains(&entry.alloc) && entry.reason != Reason::Deep);
        Rule::Attachment.require(attaches)?;
        self.traits.insert(Trait::Attachment);
        self.mapping(entry.alloc)?.pointed_to += 1;
        let target = self.memory.target(cell).ok_or(Rule::Attachment)?;
        let value = self.memory.describe(target.through(twin));
        self.set_device_reference(cell, value)
    }

    pub(super) fn detach(&mut self, entry: &MapEntry) -> Result<(), Rule> {
        let Some(cell) = entry.base else { return Ok(()) };
        let openmp = self.is_openmp();
        let Some(mapping) = self.memory[cell.alloc].mapping.as_mut() else {
            return Rule::Attachment.require(!entry.action.pointer_only);
        };
        let Some(count) = mapping.attachments.get_mut(&cell.offset).filter(|count| **count > 0) else {
            return Ok(());
        };
        // `finalize` on data zeroes the attachment count in some implementations only.
        Rule::Attachment
            .require(!entry.action.force || entry.action.pointer_only || openmp || *count == 1)?;
        *count = if entry.action.force { 0 } else { *count - 1 };
        if *count > 0 {
            return Ok(());
        }
        self.mapping(entry.alloc)?.pointed_to -= 1;
        self.set_device_reference(cell, self.memory.get(cell)?.0)
    }

    fn set_device_reference(&mut self, cell: Address, value: i64) -> Result<(), Rule> {
        self.touch(cell.alloc, cell.offset..cell.offset + 1, true)?;
        let twin = self.memory[cell.alloc].twin.ok_or(Rule::Attachment)?;
        self.memory.set(cell.through(twin), value, CellState::Current);
        Ok(())
    }

    /// Checks that the host may change the reference in a cell. While its record is present, it must have been
    /// detached, and OpenMP leaves an allocatable's status on the device unspecified then (5.8.3).
    pub(crate) fn change_reference(&mut self, cell: Address, is_allocatable: bool) -> Result<(), Rule> {
        let Some(mapping) = &self.memory[cell.alloc].mapping else { return Ok(()) };
        let count = mapping.attachments.get(&cell.offset).copied();
        if mapping.permanent {
            return Rule::StillMapped
                .require(mapping.pointed_to == 0 && count.is_none_or(|count| count == 0));
        }
        Rule::StillMapped.require(count == Some(0) && !(is_allocatable && self.is_openmp()))?;
        self.traits.insert(Trait::Reassociation);
        Ok(())
    }
}
