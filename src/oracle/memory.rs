//! Storage: allocations of cells on the host or the device, and views of them.

use std::{
    ops::{Index, IndexMut, Range},
    rc::Rc,
};

use super::{Rule, access::Shadow, mapping::Mapping};
use crate::{
    ir::{Indirection, Scalar},
    resolve::{
        arithmetic,
        core::{DimLayout, Layout, MAX_RANK, TypedCombiner},
        spread::Spread,
    },
};

/// Enough for a few arrays of 10^7 elements, within 1 GiB.
const MAX_LIVE_CELLS: usize = 45_000_000;

/// The value of a reference that points nowhere; any other is an index into the descriptors.
pub(crate) const NULL: i64 = -1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AllocId(u32);

/// One cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Address {
    pub alloc: AllocId,
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Host,
    Device,
}

/// What may be known of a cell's value. Each state is one bit of a [`StateSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum CellState {
    Current = 1,
    /// The other copy was written since: the value holds on separate memory only.
    Stale = 2,
    Undefined = 4,
    /// A gap between the mapped members of a record.
    Absent = 8,
    /// An OpenACC reduction may update it at any time until the region ends.
    Reducing = 16,
}

/// The states that occur among some cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct StateSet(u8);

impl StateSet {
    fn with(self, state: CellState) -> Self {
        Self(self.0 | state as u8)
    }

    pub(crate) fn has(self, state: CellState) -> bool {
        self.0 & state as u8 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AllocatedBy {
    /// A variable, a private copy or a mapped copy.
    Plain,
    /// From `allocate`, `malloc` or a device routine.
    Heap,
    /// A reduction's private copy; an undefined cell has had no contribution.
    Reduction(TypedCombiner),
    Freed,
}

/// The other copy of mapped storage. An offset there is the offset here plus `shift`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Twin {
    pub alloc: AllocId,
    pub shift: i32,
}

#[derive(Clone, Debug)]
pub(crate) struct Allocation {
    pub values: Vec<i64>,
    pub states: Vec<CellState>,
    /// Empty until a team uses the allocation.
    pub shadows: Vec<Shadow>,
    /// How the values that this region computed came about. Empty until it has computed one.
    pub spreads: Vec<Spread>,
    pub layout: Rc<Layout>,
    pub side: Side,
    pub origin: AllocatedBy,
    /// How many teams enclosed its creation: members of the last of them each have their own.
    pub level: usize,
    /// How many reasons there are not to write it.
    pub read_only: u32,
    pub twin: Option<Twin>,
    /// On host storage that has a twin.
    pub mapping: Option<Box<Mapping>>,
}

impl Allocation {
    /// Whether every cell but the references is defined.
    pub(crate) fn has_values(&self) -> bool {
        let is_reference =
            |cell: usize| self.layout.references.iter().any(|(at, _)| *at == cell % self.layout.cells);
        self.states
            .iter()
            .enumerate()
            .all(|(cell, state)| *state != CellState::Undefined || is_reference(cell))
    }

    /// The part of `range` that exists.
    fn existing(&self, range: &Range<i32>) -> Range<usize> {
        let length = self.states.len() as i32;
        let start = range.start.clamp(0, length);
        start as usize..range.end.clamp(start, length) as usize
    }

    /// The references among the cells in `range`.
    pub(crate) fn references(&self, range: Range<i32>) -> Vec<(i32, Indirection)> {
        if self.layout.references.is_empty() {
            return Vec::new();
        }
        let cells = self.layout.cells;
        let elements = (range.start as usize / cells * cells..range.end as usize).step_by(cells);
        let all = elements.flat_map(|first| {
            self.layout.references.iter().map(move |(at, kind)| ((first + at) as i32, *kind))
        });
        all.filter(|(offset, _)| range.contains(offset)).collect()
    }
}

/// An object or array within an allocation. Its first element may lie outside a device copy that
/// holds only a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct View {
    pub first: Address,
    pub rank: u8,
    pub spans: [DimLayout; MAX_RANK],
}

impl View {
    pub(crate) fn scalar(first: Address) -> Self {
        Self { first, rank: 0, spans: Default::default() }
    }

    /// A contiguous array with these lower bounds and extents.
    pub(crate) fn compact(
        first: Address,
        bounds: impl IntoIterator<Item = (i32, i32)>,
        cells: usize,
    ) -> Self {
        let mut view = Self::scalar(first);
        let mut stride = cells as i32;
        for (lower, extent) in bounds {
            view.push(DimLayout { lower, extent, stride });
            stride = stride.saturating_mul(extent);
        }
        view
    }

    pub(crate) fn push(&mut self, span: DimLayout) {
        self.spans[usize::from(self.rank)] = span;
        self.rank += 1;
    }

    pub(crate) fn dims(&self) -> &[DimLayout] {
        &self.spans[..usize::from(self.rank)]
    }

    pub(crate) fn bounds(&self) -> impl Iterator<Item = (i32, i32)> {
        self.dims().iter().map(|span| (span.lower, span.extent))
    }

    pub(crate) fn count(&self) -> usize {
        self.dims().iter().map(|span| span.extent as usize).product()
    }

    /// The first cell of each element, in storage order.
    pub(crate) fn elements(self) -> impl Iterator<Item = Address> {
        let (mut next, mut position) = (self.first, [0; MAX_RANK]);
        (0..self.count()).map(move |_| {
            let element = next;
            for (span, at) in self.dims().iter().zip(&mut position) {
                if *at + 1 < span.extent {
                    (*at, next) = (*at + 1, next.plus(span.stride));
                    break;
                }
                (*at, next) = (0, next.plus(-*at * span.stride));
            }
            element
        })
    }

    /// Its cells, if they have no gaps.
    pub(crate) fn contiguous(&self, cells: usize) -> Result<Range<i32>, Rule> {
        let mut length = cells as i32;
        for span in self.dims() {
            Rule::NotContiguous.require(span.extent <= 1 || span.stride == length || self.count() == 0)?;
            length *= span.extent;
        }
        Ok(self.first.offset..self.first.offset + length)
    }

    /// Calls `visit` with ranges that make up its cells, of which each element has `cells`.
    fn each_range(self, cells: usize, mut visit: impl FnMut(Range<i32>)) {
        match self.contiguous(cells) {
            Ok(range) => visit(range),
            Err(_) => self.elements().for_each(|first| visit(first.offset..first.offset + cells as i32)),
        }
    }

    /// The same data in the other copy.
    pub(crate) fn through(self, twin: Twin) -> Self {
        Self { first: self.first.through(twin), ..self }
    }
}

impl Address {
    pub(crate) fn plus(self, cells: i32) -> Self {
        Self { offset: self.offset + cells, ..self }
    }

    pub(crate) fn through(self, twin: Twin) -> Self {
        Self { alloc: twin.alloc, offset: self.offset + twin.shift }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Allocations {
    /// Shared with clones until one writes, since a generator clones the machine at every step.
    allocations: Vec<Rc<Allocation>>,
    /// Ids that nothing can point to any more.
    reusable: Vec<AllocId>,
    live_cells: usize,
    /// What references point to.
    pub descriptors: Vec<View>,
}

impl Allocations {
    /// New storage for `count` elements: undefined, with allocatables unallocated.
    pub(crate) fn allocate(
        &mut self,
        layout: &Rc<Layout>,
        count: usize,
        side: Side,
        level: usize,
    ) -> Result<Address, Rule> {
        let cells = count.saturating_mul(layout.cells);
        self.live_cells = self.live_cells.saturating_add(cells);
        Rule::TooLarge.require(self.live_cells <= MAX_LIVE_CELLS)?;
        let allocation = Allocation {
            values: vec![0; cells],
            states: vec![CellState::Undefined; cells],
            shadows: Vec::new(),
            spreads: Vec::new(),
            layout: layout.clone(),
            side,
            origin: AllocatedBy::Plain,
            level,
            read_only: 0,
            twin: None,
            mapping: None,
        };
        let references = allocation.references(0..cells as i32);
        let alloc = match self.reusable.pop() {
            Some(alloc) => {
                self.allocations[alloc.0 as usize] = Rc::new(allocation);
                alloc
            }
            None => {
                self.allocations.push(Rc::new(allocation));
                AllocId(self.allocations.len() as u32 - 1)
            }
        };
        for (offset, _) in references.into_iter().filter(|(_, kind)| *kind == Indirection::Allocatable) {
            self.set(Address { alloc, offset }, NULL, CellState::Current);
        }
        Ok(Address { alloc, offset: 0 })
    }

    pub(crate) fn free(&mut self, alloc: AllocId) {
        self.live_cells -= self[alloc].values.len();
        let allocation = &mut self[alloc];
        (allocation.values, allocation.states, allocation.shadows, allocation.spreads) = Default::default();
        allocation.origin = AllocatedBy::Freed;
    }

    /// Frees storage that no reference outlives.
    pub(crate) fn recycle(&mut self, alloc: AllocId) {
        self.free(alloc);
        self.reusable.push(alloc);
    }

    /// A cell's contents, with no check but that it exists.
    #[inline]
    pub(crate) fn get(&self, address: Address) -> Result<(i64, CellState), Rule> {
        let allocation = &self[address.alloc];
        match allocation.states.get(address.offset as usize) {
            Some(state) => Ok((allocation.values[address.offset as usize], *state)),
            None if allocation.origin == AllocatedBy::Freed => Err(Rule::Allocation),
            None => Err(Rule::Unmapped),
        }
    }

    /// The states in a view whose elements have `cells` cells each. Cells that do not exist count as absent.
    pub(crate) fn states_in(&self, view: View, cells: usize) -> StateSet {
        let (allocation, mut found) = (&self[view.first.alloc], StateSet::default());
        view.each_range(cells, |range| {
            let states = &allocation.states[allocation.existing(&range)];
            found = states.iter().copied().fold(found, StateSet::with);
            if states.len() < range.len() {
                found = found.with(CellState::Absent);
            }
        });
        found
    }

    /// The largest [`arithmetic::size`] among the defined values in a view of scalars.
    pub(crate) fn largest_in(&self, view: View, ty: Scalar) -> i64 {
        let (allocation, mut largest) = (&self[view.first.alloc], 0);
        view.each_range(1, |range| {
            let cells = allocation.existing(&range);
            for (value, state) in allocation.values[cells.clone()].iter().zip(&allocation.states[cells]) {
                if matches!(state, CellState::Current | CellState::Stale) {
                    largest = largest.max(arithmetic::size(ty, *value));
                }
            }
        });
        largest
    }

    /// The layout of an allocation's elements. A mapped copy is only cells, so its original has that.
    pub(crate) fn layout(&self, alloc: AllocId) -> &Rc<Layout> {
        let original = self[alloc].twin.filter(|_| self[alloc].side == Side::Device);
        &self[original.map_or(alloc, |host| host.alloc)].layout
    }

    /// Sets a cell that is known to exist.
    #[inline]
    pub(crate) fn set(&mut self, address: Address, value: i64, state: CellState) {
        let allocation = &mut self[address.alloc];
        allocation.values[address.offset as usize] = value;
        allocation.states[address.offset as usize] = state;
        if let Some(spread) = allocation.spreads.get_mut(address.offset as usize) {
            *spread = Spread::default();
        }
    }

    /// Copies values and states to cells that are known to exist.
    pub(crate) fn copy(&mut self, from: Address, into: Address, count: usize) -> Result<(), Rule> {
        let Some(last) = count.checked_sub(1) else { return Ok(()) };
        self.get(from)?;
        self.get(from.plus(last as i32))?;
        let cells = |first: Address| first.offset as usize..first.offset as usize + count;
        let source = Rc::clone(&self.allocations[from.alloc.0 as usize]);
        let target = &mut self[into.alloc];
        target.values[cells(into)].copy_from_slice(&source.values[cells(from)]);
        target.states[cells(into)].copy_from_slice(&source.states[cells(from)]);
        if let Some(spreads) = target.spreads.get_mut(cells(into)) {
            spreads.fill(Spread::default());
        }
        Ok(())
    }

    /// The value of a reference to `view`.
    pub(crate) fn describe(&mut self, view: View) -> i64 {
        self.descriptors.push(view);
        self.descriptors.len() as i64 - 1
    }

    /// What the reference in a cell points to, if it is defined and not null.
    pub(crate) fn target(&self, cell: Address) -> Option<View> {
        self.descriptor(cell).map(|position| self.descriptors[position])
    }

    /// The position of that among the descriptors.
    #[inline]
    pub(crate) fn descriptor(&self, cell: Address) -> Option<usize> {
        match self.get(cell) {
            Ok((value, CellState::Current)) => {
                usize::try_from(value).ok().filter(|at| *at < self.descriptors.len())
            }
            _ => None,
        }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = AllocId> + use<> {
        (0..self.allocations.len() as u32).map(AllocId)
    }
}

impl Index<AllocId> for Allocations {
    type Output = Allocation;

    #[inline]
    fn index(&self, alloc: AllocId) -> &Allocation {
        &self.allocations[alloc.0 as usize]
    }
}

impl IndexMut<AllocId> for Allocations {
    /// `Rc::make_mut` is not inlined, and every access in a team comes through here.
    #[inline(always)]
    fn index_mut(&mut self, alloc: AllocId) -> &mut Allocation {
        let allocation = &mut self.allocations[alloc.0 as usize];
        if Rc::strong_count(allocation) != 1 {
            unshare(allocation);
        }
        Rc::get_mut(allocation).expect("no clone shares it now")
    }
}

#[cold]
#[inline(never)]
fn unshare(allocation: &mut Rc<Allocation>) {
    Rc::make_mut(allocation);
}
