//! The table of present data: what is mapped, and its reference counts.
//!
//! An allocation has at most one mapping at a time, so two parts of an array are never present
//! apart: the specifications allow that, but not much may then be done with the array.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{
    Rule,
    expand::{MapEntry, Reason},
    machine::Machine,
    memory::{Address, AllocId, CellState, Side, Twin, View},
};
use crate::{
    ir::{Trait, VarId},
    resolve::core::{DataAction, DataItem, IfAbsent, Layout, Value},
};

/// What is known of one allocation's device copy. Offsets are the host's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mapping {
    pub cells: Range<i32>,
    /// OpenMP has one count, which is kept as the dynamic one.
    pub structured: u32,
    pub dynamic: u32,
    /// Made by a declaration or a routine, so that no count ends it.
    pub permanent: bool,
    /// Whether it was made from members of a record.
    members: bool,
    /// Cells that are mapped only as the way to an item, which not every implementation does.
    pub base_pointers: Vec<i32>,
    /// The attachment count of each reference that has ever had one.
    pub attachments: BTreeMap<i32, u32>,
    /// How many attached references point into it.
    pub pointed_to: u32,
    /// The Fortran pointer that each `enter data` named it through.
    through: Vec<Option<VarId>>,
    /// How many `enter data` directives named only a reference in it. By the text they raise its
    /// count, but not every implementation counts them.
    reference_entries: u32,
    /// Whether an `exit data` of such a reference may have ended it, so that it can only be let go.
    may_be_gone: bool,
}

impl Mapping {
    /// Whether a reference in it, or to it, is attached.
    pub(crate) fn is_attached(&self) -> bool {
        self.pointed_to > 0 || self.attachments.values().any(|count| *count > 0)
    }
}

/// What a data region must undo.
#[derive(Clone, Debug, Default)]
pub(crate) struct Held {
    entries: Vec<MapEntry>,
    /// Items whose mappers run again at the end, and what they gave at the start.
    with_mappers: Vec<(DataItem, Vec<MapEntry>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ReferenceCount {
    Structured,
    Dynamic,
}

impl Machine {
    /// Opens a data region.
    pub(crate) fn hold_data(&mut self, condition: Option<&Value>, items: &[DataItem]) -> Result<(), Rule> {
        if condition.map_or(Ok(1), |condition| self.eval(condition))? == 0 {
            self.held.push(Held::default());
            return Ok(());
        }
        let entries = self.expand_without_region(items)?;
        self.hold(items, entries)
    }

    /// Maps `entries`, which are those of `items`, until [`Self::release`].
    pub(crate) fn hold(&mut self, items: &[DataItem], entries: Vec<MapEntry>) -> Result<(), Rule> {
        self.use_device()?;
        let with_mappers = self.mapper_results(items)?;
        let entries = self.map(entries, ReferenceCount::Structured)?;
        self.protect(&entries, 1);
        self.held.push(Held { entries, with_mappers });
        Ok(())
    }

    pub(crate) fn release(&mut self) -> Result<(), Rule> {
        let Held { entries, with_mappers } = self.held.pop().ok_or(Rule::Malformed)?;
        self.protect(&entries, -1);
        self.unmap(&entries, ReferenceCount::Structured)?;
        self.check_mapper_results(&with_mappers)
    }

    pub(crate) fn enter_data(&mut self, items: &[DataItem]) -> Result<(), Rule> {
        self.use_device()?;
        let entries = self.expand_without_region(items)?;
        // A Fortran item without elements may still leave its descriptor on the device, which nothing here would count.
        if self.is_fortran() {
            for item in items {
                Rule::StillMapped.require(self.item_view(item)?.is_some_and(|view| view.count() > 0))?;
            }
        }
        for (record, _) in self.counted_by_reference(&entries) {
            self.mapping(record)?.reference_entries += 1;
        }
        self.map(entries, ReferenceCount::Dynamic).map(drop)
    }

    pub(crate) fn exit_data(&mut self, items: &[DataItem]) -> Result<(), Rule> {
        self.use_device()?;
        let (with_mappers, entries) = (self.mapper_results(items)?, self.expand(items, false)?);
        for (record, is_deleted) in self.counted_by_reference(&entries) {
            let mapping = self.mapping(record)?;
            mapping.may_be_gone |= is_deleted || mapping.reference_entries == 0;
            mapping.reference_entries =
                if is_deleted { 0 } else { mapping.reference_entries.saturating_sub(1) };
        }
        self.unmap(&entries, ReferenceCount::Dynamic)?;
        self.check_mapper_results(&with_mappers)
    }

    /// The present records that `entries` name only by a reference in them, and whether to delete it.
    fn counted_by_reference(&self, entries: &[MapEntry]) -> BTreeMap<AllocId, bool> {
        let mut records = BTreeMap::new();
        for entry in entries.iter().filter(|entry| entry.reason == Reason::WithReference) {
            let Some(Address { alloc, .. }) = entry.base else { continue };
            let is_counted = self.memory[alloc].mapping.as_ref().is_some_and(|mapping| !mapping.permanent);
            if is_counted && entries.iter().all(|other| other.alloc != alloc) {
                *records.entry(alloc).or_default() |= entry.action.force;
            }
        }
        records
    }

    fn mapper_results(&mut self, items: &[DataItem]) -> Result<Vec<(DataItem, Vec<MapEntry>)>, Rule> {
        items
            .iter()
            .filter(|item| item.parts.is_some())
            .map(|item| Ok((item.clone(), self.expand_motion(item)?)))
            .collect()
    }

    /// A mapper may read its lengths at any time, so copying back must not change them.
    fn check_mapper_results(&mut self, results: &[(DataItem, Vec<MapEntry>)]) -> Result<(), Rule> {
        results
            .iter()
            .try_for_each(|(item, entries)| Rule::ClauseItem.require(self.expand_motion(item)? == *entries))
    }

    /// Applies or lifts `readonly`, on both copies.
    fn protect(&mut self, entries: &[MapEntry], change: i32) {
        for entry in entries.iter().filter(|entry| entry.action.read_only) {
            for alloc in self.memory[entry.alloc].twin.map(|twin| twin.alloc).into_iter().chain([entry.alloc])
            {
                self.memory[alloc].read_only = self.memory[alloc].read_only.saturating_add_signed(change);
            }
        }
    }

    pub(crate) fn update_data(&mut self, items: &[DataItem], absent_ok: bool) -> Result<(), Rule> {
        self.use_device()?;
        let mut moved: Vec<MapEntry> = Vec::new();
        for item in items {
            let entries = self.expand_motion(item)?;
            // OpenMP gives the clauses no order.
            Rule::Overlap.require(entries.iter().all(|entry| {
                moved.iter().all(|other| other.alloc != entry.alloc || !overlap(&other.cells, &entry.cells))
            }))?;
            for entry in &entries {
                if !self.covers(entry.alloc, &entry.cells)? {
                    Rule::NotPresent.require(absent_ok && entry.action.presence != IfAbsent::Require)?;
                    self.traits.insert(Trait::AbsentItem);
                    continue;
                }
                let moves = entry.action.to || entry.action.from;
                // What an update does to a Fortran member's descriptor and target is unsettled.
                Rule::Attachment.require(
                    !(moves && self.is_fortran())
                        || self.memory[entry.alloc].references(entry.cells.clone()).is_empty(),
                )?;
                if moves {
                    self.transfer(entry, if entry.action.to { Side::Device } else { Side::Host })?;
                }
            }
            moved.extend(entries);
        }
        Ok(())
    }

    /// Whether host cells are all present, or none; anything between is refused.
    pub(crate) fn covers(&mut self, alloc: AllocId, cells: &Range<i32>) -> Result<bool, Rule> {
        self.look_up(alloc, cells.clone())?;
        self.memory.get(Address { alloc, offset: cells.start })?;
        Rule::Attachment
            .require(self.memory[alloc].mapping.as_ref().is_none_or(|mapping| !mapping.may_be_gone))?;
        let Some(twin) = self.memory[alloc].twin else { return Ok(false) };
        let copy = self.memory[twin.alloc]
            .states
            .get((cells.start + twin.shift) as usize..(cells.end + twin.shift) as usize);
        Rule::PartlyPresent
            .require(copy.is_some_and(|states| !states.contains(&CellState::Absent)))
            .map(|()| true)
    }

    /// The device's copy of host data that is wholly present.
    pub(crate) fn device_view(&mut self, view: View, cells: usize) -> Result<Option<View>, Rule> {
        let cells = view.contiguous(cells)?;
        Rule::Unmapped.require(self.memory[view.first.alloc].side == Side::Host && !cells.is_empty())?;
        let present = self.covers(view.first.alloc, &cells)?;
        Ok(self.memory[view.first.alloc].twin.filter(|_| present).map(|twin| view.through(twin)))
    }

    pub(super) fn mapping(&mut self, alloc: AllocId) -> Result<&mut Mapping, Rule> {
        self.memory[alloc].mapping.as_deref_mut().ok_or(Rule::NotPresent)
    }

    /// Maps the entries, and gives those that took effect.
    fn map(&mut self, mut entries: Vec<MapEntry>, lifetime: ReferenceCount) -> Result<Vec<MapEntry>, Rule> {
        let mut created = BTreeSet::new();
        let mut skipped = BTreeSet::new();
        for (alloc, group) in groups(&mut entries)? {
            if self.memory[alloc].twin.is_some() {
                self.remap(alloc, group, lifetime)?;
            } else if group.iter().all(|entry| entry.action.presence == IfAbsent::Ignore) {
                self.touch(alloc, span(group), false)?;
                skipped.insert(alloc);
                continue;
            } else {
                self.create_copy(alloc, group)?;
                created.insert(alloc);
            }
            let structured = lifetime == ReferenceCount::Structured && !self.is_openmp();
            let mapping = self.mapping(alloc)?;
            *if structured { &mut mapping.structured } else { &mut mapping.dynamic } += 1;
            if lifetime == ReferenceCount::Dynamic {
                mapping.through.push(group[0].through);
            }
            for entry in group
                .iter()
                .filter(|entry| entry.action.to && (entry.action.always || created.contains(&alloc)))
            {
                self.transfer(entry, Side::Device)?;
            }
        }
        entries.retain(|entry| entry.action.pointer_only || !skipped.contains(&entry.alloc));
        entries.iter().try_for_each(|entry| self.attach(entry, &created))?;
        Ok(entries)
    }

    fn remap(
        &mut self,
        alloc: AllocId,
        group: &mut [MapEntry],
        lifetime: ReferenceCount,
    ) -> Result<(), Rule> {
        let mapping = self.mapping(alloc)?.clone();
        for entry in group.iter_mut() {
            let inside = entry.cells.start <= mapping.cells.start && mapping.cells.end <= entry.cells.end;
            let partial = inside
                && entry.cells != mapping.cells
                && !mapping.members
                && entry.action.presence == IfAbsent::Create;
            if entry.action.implicit && partial && self.is_openmp() {
                entry.cells = mapping.cells.clone();
                self.traits.insert(Trait::PartialImplicitMap);
            }
            self.covers(alloc, &entry.cells)?;
            let counts_on_pointer = mapping.base_pointers.iter().any(|cell| entry.cells.contains(cell));
            Rule::PartlyPresent.require(entry.reason == Reason::BasePointer || !counts_on_pointer)?;
        }
        self.traits.insert(Trait::Remap);
        self.check_dynamic_count(alloc, group, lifetime)
    }

    /// Implementations count members and sections apart or together, so `enter data` and
    /// `exit data` must not be able to tell.
    fn check_dynamic_count(
        &mut self,
        alloc: AllocId,
        group: &[MapEntry],
        lifetime: ReferenceCount,
    ) -> Result<(), Rule> {
        if lifetime == ReferenceCount::Structured {
            return Ok(());
        }
        // The count changes when an OpenMP task runs, which may be later.
        self.touch(alloc, span(group), self.is_openmp())?;
        let single = group.iter().filter(|entry| entry.reason != Reason::InElement).count() == 1;
        let members = self.mapping(alloc)?.members;
        Rule::PartlyPresent.require(if members { self.names_all(alloc, group) } else { single })
    }

    fn names_all(&self, alloc: AllocId, group: &[MapEntry]) -> bool {
        let named: usize = group
            .iter()
            .filter(|entry| entry.reason != Reason::InElement)
            .map(|entry| entry.cells.len())
            .sum();
        let copy = self.memory[alloc].twin.map(|twin| &self.memory[twin.alloc].states);
        copy.is_some_and(|states| states.iter().filter(|state| **state != CellState::Absent).count() == named)
    }

    fn create_copy(&mut self, alloc: AllocId, group: &[MapEntry]) -> Result<(), Rule> {
        Rule::NotPresent.require(group.iter().all(|entry| entry.action.presence == IfAbsent::Create))?;
        let own: Vec<&MapEntry> = group.iter().filter(|entry| entry.reason != Reason::InElement).collect();
        let container = own.first().and_then(|entry| entry.container);
        Rule::Overlap.require(
            own.len() == 1 || own.iter().all(|entry| container.is_some() && entry.container == container),
        )?;
        let cells = span(group);
        self.touch(alloc, cells.clone(), true)?;
        self.spend(cells.len())?;
        let copy = self.memory.allocate(&Layout::scalar(), cells.len(), Side::Device, 0)?.alloc;
        self.memory[copy].states.fill(CellState::Absent);
        for entry in &own {
            // With `zero`, shared memory would keep its values.
            let state = if entry.action.zero { CellState::Stale } else { CellState::Undefined };
            Rule::Attachment.require(
                !entry.action.zero || self.memory[alloc].references(entry.cells.clone()).is_empty(),
            )?;
            self.memory[copy].states[(entry.cells.start - cells.start) as usize..][..entry.cells.len()]
                .fill(state);
        }
        let base_pointers = own
            .iter()
            .filter(|entry| entry.reason == Reason::BasePointer)
            .map(|entry| entry.cells.start)
            .collect();
        self.pair(
            alloc,
            copy,
            Mapping { cells, members: container.is_some(), base_pointers, ..Mapping::default() },
        );
        Ok(())
    }

    /// Makes `copy` the device's copy of some of `host`.
    pub(crate) fn pair(&mut self, host: AllocId, copy: AllocId, mapping: Mapping) {
        self.memory[host].twin = Some(Twin { alloc: copy, shift: -mapping.cells.start });
        self.memory[copy].twin = Some(Twin { alloc: host, shift: mapping.cells.start });
        self.memory[host].mapping = Some(Box::new(mapping));
    }

    /// Ends a mapping, and gives the device's storage.
    pub(crate) fn unpair(&mut self, host: AllocId) -> Result<AllocId, Rule> {
        let cells = self.mapping(host)?.cells.clone();
        self.touch(host, cells, true)?;
        let copy = self.memory[host].twin.take().ok_or(Rule::NotPresent)?.alloc;
        (self.memory[host].mapping, self.memory[copy].twin) = (None, None);
        Ok(copy)
    }

    fn unmap(&mut self, entries: &[MapEntry], lifetime: ReferenceCount) -> Result<(), Rule> {
        let mut entries = entries.to_vec();
        let structured = lifetime == ReferenceCount::Structured && !self.is_openmp();
        let counted = |machine: &Self, alloc: AllocId| {
            let mapping = machine.memory[alloc].mapping.as_ref();
            mapping
                .is_some_and(|mapping| if structured { mapping.structured > 0 } else { mapping.dynamic > 0 })
        };
        for entry in &entries {
            if entry.action.pointer_only || counted(self, entry.alloc) {
                self.detach(entry)?;
            }
        }
        for (alloc, group) in groups(&mut entries)? {
            let is_forced = group.iter().any(|entry| entry.action.force);
            if let Ok(mapping) = self.mapping(alloc) {
                let is_idle =
                    |entry: &MapEntry| !entry.action.from && entry.action.presence != IfAbsent::Require;
                mapping.may_be_gone &= !(group.iter().all(is_idle) && (is_forced || mapping.dynamic == 1));
            }
            let mut present = true;
            for entry in group.iter() {
                present &= self.covers(alloc, &entry.cells)?;
                Rule::NotPresent.require(present || entry.action.presence != IfAbsent::Require)?;
            }
            let permanent = present && self.mapping(alloc)?.permanent;
            if !present || (!counted(self, alloc) && !permanent) {
                self.traits.insert(Trait::AbsentItem);
                continue;
            }
            self.check_dynamic_count(alloc, group, lifetime)?;
            let (openmp, names_all) = (self.is_openmp(), self.names_all(alloc, group));
            let mapping = self.mapping(alloc)?;
            if lifetime == ReferenceCount::Dynamic {
                // A pointer's descriptor would stay on the device.
                Rule::Attachment
                    .require(mapping.through.pop().is_none_or(|through| through == group[0].through))?;
                Rule::StillMapped
                    .require(openmp || !permanent || (mapping.dynamic > 0 && !group[0].action.force))?;
            }
            let count = if structured { &mut mapping.structured } else { &mut mapping.dynamic };
            *count = if is_forced { 0 } else { count.saturating_sub(1) };
            let ends = mapping.structured + mapping.dynamic == 0 && !permanent;
            Rule::Attachment.require(
                !ends || (!mapping.is_attached() && (is_forced || mapping.reference_entries == 0)),
            )?;
            // Only OpenMP says what becomes of the rest of an array.
            Rule::PartlyPresent.require(
                !ends || names_all || (openmp && group.iter().all(|entry| entry.container.is_none())),
            )?;
            for entry in group.iter().filter(|entry| entry.action.from && (ends || entry.action.always)) {
                self.transfer(entry, Side::Host)?;
            }
            if ends {
                let copy = self.unpair(alloc)?;
                self.memory.free(copy);
            }
        }
        Ok(())
    }

    /// Gives a declared global its device copy for the whole run.
    pub(crate) fn declare_on_device(&mut self, alloc: AllocId, with_values: bool) -> Result<(), Rule> {
        let entry = self.whole(alloc, None);
        Rule::Declaration.require(!entry.cells.is_empty())?;
        self.create_copy(alloc, std::slice::from_ref(&entry))?;
        self.mapping(alloc)?.permanent = true;
        if with_values { self.transfer(&entry, Side::Device) } else { Ok(()) }
    }

    /// Makes or ends the device copy that OpenACC's `declare create` gives an allocatable.
    pub(crate) fn mirror(&mut self, cell: Address, target: View, starts: bool) -> Result<(), Rule> {
        self.use_device()?;
        let entry = self.whole(target.first.alloc, Some(cell));
        Rule::Allocation.require(!entry.cells.is_empty())?;
        if starts {
            self.map(vec![entry], ReferenceCount::Dynamic).map(drop)
        } else {
            self.unmap(&[entry], ReferenceCount::Dynamic)
        }
    }

    fn whole(&self, alloc: AllocId, base: Option<Address>) -> MapEntry {
        let cells = 0..self.memory[alloc].values.len() as i32;
        MapEntry {
            alloc,
            cells,
            action: DataAction::default(),
            base,
            container: None,
            through: None,
            reason: Reason::Listed,
        }
    }
}

/// The entries that map data, by allocation. Those of one construct may not share cells.
fn groups(entries: &mut [MapEntry]) -> Result<Vec<(AllocId, &mut [MapEntry])>, Rule> {
    entries.sort_by_key(|entry| {
        (entry.action.pointer_only, entry.alloc, entry.reason == Reason::InElement, entry.cells.start)
    });
    let data = entries.iter().take_while(|entry| !entry.action.pointer_only).count();
    let groups: Vec<_> = entries[..data]
        .chunk_by_mut(|a, b| a.alloc == b.alloc)
        .map(|group| (group[0].alloc, group))
        .collect();
    let clash = |pair: &[MapEntry]| {
        (pair[0].reason == Reason::InElement) == (pair[1].reason == Reason::InElement)
            && overlap(&pair[0].cells, &pair[1].cells)
    };
    Rule::Overlap.require(!groups.iter().any(|(_, group)| group.windows(2).any(clash))).map(|()| groups)
}

fn span(group: &[MapEntry]) -> Range<i32> {
    let cells = || group.iter().map(|entry| &entry.cells);
    cells().map(|cells| cells.start).min().unwrap_or(0)..cells().map(|cells| cells.end).max().unwrap_or(0)
}

pub(crate) fn overlap(a: &Range<i32>, b: &Range<i32>) -> bool {
    a.start < b.end && b.start < a.end
}
