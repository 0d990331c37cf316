//! The machine's whole state. Its behaviour is spread over this module's files, a topic each.

use std::collections::BTreeSet;

use super::{
    Rule,
    mapping::Held,
    memory::{Address, AllocId, Allocations, Side, View},
    queues::Queues,
    scopes::Frame,
    teams::Teams,
};
use crate::{
    ir::{Dialect, Language, Model, NodeId, VarId},
    resolve::{
        Sightings,
        core::{FIRST_COUNTER, Register},
    },
};

/// Steps that a program may take; a case of 10^7 iterations needs about half.
const FUEL: u64 = 200_000_000;

/// Whether the device may still be initialised, or used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeviceState {
    Untouched,
    InUse,
    ShutDown,
}

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    pub dialect: Dialect,
    pub memory: Allocations,
    /// What each variable stands for now; none if it is out of scope or an absent dummy.
    bindings: Vec<Option<View>>,
    registers: Vec<i64>,
    /// Where the code being executed runs.
    pub side: Side,
    pub frames: Vec<Frame>,
    /// Private storage, newest last; each construct frees what it added.
    pub scratch: Vec<AllocId>,
    pub teams: Teams,
    pub queues: Queues,
    /// The open data regions.
    pub held: Vec<Held>,
    /// The allocations whose spreads can go when the region ends.
    pub with_spreads: BTreeSet<AllocId>,
    /// Cells that are `CellState::Reducing`.
    pub reducing: Vec<Address>,
    /// The cell that an atomic construct's other operands may not use.
    pub guarded: Option<Address>,
    pub device: DeviceState,
    fuel: u64,
    /// Loop iterations since the current region began.
    pub iterations: u64,
    pub output: String,
    pub observations: Vec<NodeId>,
    pub traits: Sightings,
    pub device_regions: usize,
    pub longest_region: u64,
}

impl Machine {
    pub(crate) fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            memory: Allocations::default(),
            bindings: Vec::new(),
            registers: vec![0; FIRST_COUNTER],
            side: Side::Host,
            frames: Vec::new(),
            scratch: Vec::new(),
            teams: Teams::default(),
            queues: Queues::default(),
            held: Vec::new(),
            with_spreads: BTreeSet::new(),
            reducing: Vec::new(),
            guarded: None,
            device: DeviceState::Untouched,
            fuel: FUEL,
            iterations: 0,
            output: String::new(),
            observations: Vec::new(),
            traits: Sightings::default(),
            device_regions: 0,
            longest_region: 0,
        }
    }

    pub(crate) fn is_openmp(&self) -> bool {
        self.dialect.model() == Model::OpenMp
    }

    pub(crate) fn is_fortran(&self) -> bool {
        self.dialect.language() == Language::Fortran
    }

    #[inline]
    pub(crate) fn binding(&self, var: VarId) -> Option<&View> {
        self.bindings.get(var.0 as usize)?.as_ref()
    }

    /// Makes `var` stand for `view`, and gives what it stood for.
    pub(crate) fn rebind(&mut self, var: VarId, view: Option<View>) -> Option<View> {
        std::mem::replace(slot(&mut self.bindings, var.0 as usize), view)
    }

    #[inline]
    pub(crate) fn register(&self, register: Register) -> i64 {
        self.registers.get(register).copied().unwrap_or_default()
    }

    /// Sets a register, and gives what it held.
    #[inline]
    pub(crate) fn set_register(&mut self, register: Register, value: i64) -> i64 {
        std::mem::replace(slot(&mut self.registers, register), value)
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Rule> {
        self.fuel = self.fuel.checked_sub(steps as u64).ok_or(Rule::TooLarge)?;
        Ok(())
    }

    /// Notes that the program uses the device.
    pub(crate) fn use_device(&mut self) -> Result<(), Rule> {
        Rule::DeviceState.require(self.device != DeviceState::ShutDown)?;
        self.device = DeviceState::InUse;
        Ok(())
    }
}

#[inline]
fn slot<T: Clone + Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if index >= table.len() {
        table.resize(index + 1, T::default());
    }
    &mut table[index]
}
