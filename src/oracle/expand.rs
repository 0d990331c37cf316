//! From the items of data clauses to the ranges of cells that they map.

use std::ops::Range;

use super::{
    Rule,
    machine::Machine,
    memory::{Address, AllocId, NULL, Side, View},
};
use crate::{
    ir::{Indirection, Trait, VarId},
    resolve::core::{DataAction, DataItem, Move},
};

/// Contiguous host cells that a construct maps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MapEntry {
    pub alloc: AllocId,
    pub cells: Range<i32>,
    pub action: DataAction,
    /// The reference to attach to it.
    pub base: Option<Address>,
    /// The first cell of the outermost record that it is a member of.
    pub container: Option<i32>,
    pub through: Option<VarId>,
    pub reason: Reason,
}

/// Why an entry is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Listed,
    /// It is a Fortran member that OpenMP lists without a section, which maps the reference too.
    WithReference,
    /// A mapper names it within an array that has an entry of its own.
    InElement,
    /// It is an allocatable member of something listed.
    Deep,
    /// It is the pointer that a listed item is reached through.
    BasePointer,
}

impl Machine {
    /// The entries that the items name, with those that mappers and the models' rules add.
    pub(crate) fn expand(&mut self, items: &[DataItem], entering: bool) -> Result<Vec<MapEntry>, Rule> {
        let mut entries = Vec::new();
        let mut pointers = Vec::new();
        items.iter().try_for_each(|item| self.add_item(item, &mut entries, &mut pointers))?;
        if self.is_openmp() {
            self.add_allocatable_members(&mut entries)?;
        }
        for (cell, container) in pointers {
            let covered =
                entries.iter().any(|entry| entry.alloc == cell.alloc && entry.cells.contains(&cell.offset));
            let wanted = match &self.memory[cell.alloc].mapping {
                Some(mapping) => mapping.base_pointers.contains(&cell.offset),
                None => entering,
            };
            if wanted && !covered {
                let (cells, action) = (cell.offset..cell.offset + 1, DataAction::default());
                let (base, container, reason) = (None, Some(container), Reason::BasePointer);
                entries.push(MapEntry {
                    alloc: cell.alloc,
                    cells,
                    action,
                    base,
                    container,
                    through: None,
                    reason,
                });
            }
        }
        Ok(entries)
    }

    /// The same on entry to a data construct. Only a compute region is sure to map a member's base
    /// pointer. Where it is left out and a sibling is not, no later region can add it.
    pub(crate) fn expand_without_region(&mut self, items: &[DataItem]) -> Result<Vec<MapEntry>, Rule> {
        let entries = self.expand(items, true)?;
        let (pointers, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|entry| entry.reason == Reason::BasePointer);
        let has_sibling = |pointer: &&MapEntry| others.iter().any(|other| other.alloc == pointer.alloc);
        Rule::Attachment.require(!pointers.iter().any(has_sibling))?;
        Ok(entries)
    }

    /// The entries that the items and their mappers name, which need not be contiguous.
    pub(crate) fn expand_motion(&mut self, item: &DataItem) -> Result<Vec<MapEntry>, Rule> {
        let mut entries = Vec::new();
        match self.item_view(item)? {
            Some(view) if view.contiguous(item.cells).is_err() && item.parts.is_none() => {
                // OpenACC may copy the gaps.
                Rule::NotContiguous.require(self.is_openmp())?;
                self.traits.insert(Trait::StridedUpdate);
                entries.extend(
                    view.elements()
                        .map(|first| entry(item, first, first.offset..first.offset + item.cells as i32)),
                );
            }
            _ => self.add_item(item, &mut entries, &mut Vec::new())?,
        }
        Ok(entries)
    }

    /// An item's data; none for an absent optional or, in OpenMP, an unallocated allocatable.
    pub(super) fn item_view(&mut self, item: &DataItem) -> Result<Option<View>, Rule> {
        let whole = matches!(item.data.moves.as_slice(), [] | [Move::Follow]);
        let Some(&own) = self.binding(item.data.var) else {
            return Rule::Allocation.require(whole).map(|()| None);
        };
        let skips_null = self.is_openmp() && self.is_fortran() && item.action.presence == Default::default();
        if matches!(item.data.moves.as_slice(), [Move::Follow]) && skips_null && self.load(own.first)? == NULL
        {
            return Ok(None);
        }
        let view = self.locate(&item.data)?;
        Rule::Unmapped.require(self.memory[view.first.alloc].side == Side::Host).map(|()| Some(view))
    }

    fn add_item(
        &mut self,
        item: &DataItem,
        entries: &mut Vec<MapEntry>,
        pointers: &mut Vec<(Address, i32)>,
    ) -> Result<(), Rule> {
        let Some(view) = self.item_view(item)? else { return Ok(()) };
        let mut own = entry(item, view.first, view.contiguous(item.cells)?);
        if own.cells.is_empty() {
            // Implementations differ on whether an empty section counts as a use of what is present.
            let plain = item.action.presence == Default::default() && !item.action.pointer_only;
            return Rule::PartlyPresent.require(plain && self.memory[own.alloc].twin.is_none());
        }
        own.container =
            item.container.as_ref().map(|record| self.address(record)).transpose()?.map(|first| first.offset);
        if let Some(base) = &item.base {
            let cell = self.address(&base.pointer)?;
            own.base = Some(cell);
            if self.is_openmp() && self.is_fortran() && matches!(item.data.moves[..], [_, .., Move::Follow]) {
                own.reason = Reason::WithReference;
            }
            if base.mappable {
                pointers.push((cell, self.address(&base.pointer.var.into())?.offset));
            }
        }
        let Some((element, parts)) = &item.parts else {
            entries.push(own);
            return Ok(());
        };

        // An array, or a record behind a pointer, is allocated whole; then its parts are mapped.
        let whole = view.rank > 0
            || own.base.is_some()
            || item.data.moves.iter().any(|step| matches!(step, Move::Follow));
        let first_part = entries.len();
        let outer = self.rebind(*element, None);
        for first in view.elements() {
            self.spend(parts.len())?;
            self.rebind(*element, Some(View::scalar(first)));
            parts.iter().try_for_each(|part| self.add_item(part, entries, pointers))?;
        }
        self.rebind(*element, outer);
        for part in entries[first_part..].iter_mut().filter(|part| part.alloc == own.alloc) {
            part.container = own.container.or(part.container);
            part.reason = if whole { Reason::InElement } else { part.reason };
        }
        if whole {
            // Unless the mapper lists them all, a lone record's other members may be left out.
            let listed: usize = entries[first_part..]
                .iter()
                .filter(|part| part.alloc == own.alloc)
                .map(|part| part.cells.len())
                .sum();
            Rule::UnlistedMember.require(view.rank > 0 || listed == own.cells.len())?;
            entries.push(MapEntry { action: DataAction { to: false, from: false, ..own.action }, ..own });
        }
        Ok(())
    }

    fn add_allocatable_members(&mut self, entries: &mut Vec<MapEntry>) -> Result<(), Rule> {
        let mut next = 0;
        while let Some(parent) = entries.get(next).cloned() {
            next += 1;
            for (offset, kind) in self.memory[parent.alloc].references(parent.cells.clone()) {
                let cell = Address { alloc: parent.alloc, offset };
                let Some(target) = self.memory.target(cell).filter(|_| kind == Indirection::Allocatable)
                else {
                    continue;
                };
                let cells = 0..self.memory[target.first.alloc].values.len() as i32;
                if let Some(listed) = entries.iter().find(|entry| entry.base == Some(cell)) {
                    // The record's own item may map all of the member, and then the two overlap.
                    Rule::Overlap.require(listed.cells == cells || parent.action.implicit)?;
                    continue;
                }
                let under_mapper = entries
                    .iter()
                    .any(|entry| entry.alloc == cell.alloc && entry.reason == Reason::InElement);
                Rule::Attachment.require(!cells.is_empty() && !under_mapper)?;
                self.traits.insert(Trait::DeepMap);
                let (action, base) = (DataAction { implicit: false, ..parent.action }, Some(cell));
                entries.push(MapEntry {
                    alloc: target.first.alloc,
                    cells,
                    action,
                    base,
                    container: None,
                    through: None,
                    reason: Reason::Deep,
                });
            }
        }
        Ok(())
    }
}

fn entry(item: &DataItem, first: Address, cells: Range<i32>) -> MapEntry {
    let DataItem { action, through, .. } = *item;
    MapEntry {
        alloc: first.alloc,
        cells,
        action,
        base: None,
        container: None,
        through,
        reason: Reason::Listed,
    }
}
