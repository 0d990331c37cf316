//! Runs a program a statement at a time, and tells a generator what state it is in.

use std::collections::BTreeSet;

use super::{
    Refusal, Rule,
    machine::Machine,
    memory::{AllocId, AllocatedBy, Allocation, CellState, Side, View},
};
use crate::{
    ir::{
        Directive, EntryPoint, ListKind, Loop, NodeId, Path, ProcId, Program, Scalar, Scope, Stmt, StmtKind,
        Trait, VarId,
    },
    resolve::{Enclosure, Opened, Resolver, arithmetic},
};

/// Bounds variable ids, which index the machine's tables.
const MAX_VARIABLES: u32 = 1 << 16;

/// A program in mid-execution. After a refusal it is of no further use, so keep a clone.
#[derive(Clone, Debug)]
pub(crate) struct Stepper {
    machine: Machine,
    context: Enclosure,
    open: Vec<Opened>,
    called: BTreeSet<ProcId>,
}

/// How much of some data is on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Absent,
    /// Some of it, or some other part of its allocation.
    Partial,
    Whole,
}

/// Whether every element of one copy may be read; ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Readable {
    Yes,
    /// On separate memory, in OpenACC.
    Stale,
    No,
}

/// The state of some data, in a host or device allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DataState {
    pub presence: Presence,
    pub host: Readable,
    pub device: Readable,
    /// Whether the path leads to device memory.
    pub on_device: bool,
    /// Whether pending work stands in the way of reading it, and of writing it.
    pub busy_for_reads: bool,
    pub busy_for_writes: bool,
    /// Equal for paths into one allocation.
    pub storage: AllocId,
}

impl Stepper {
    /// A stepper for a program that is still being written.
    pub(crate) fn stepping(program: &Program) -> Self {
        Self {
            machine: Machine::new(program.dialect),
            context: Enclosure::stepping(),
            open: Vec::new(),
            called: BTreeSet::new(),
        }
    }

    /// A stepper for a finished program, whose declarations it checks.
    pub(super) fn whole(program: &Program) -> Result<Self, Refusal> {
        Rule::TooLarge.require(program.vars.keys().all(|var| var.0 < MAX_VARIABLES))?;
        let mut stepper = Self { context: Enclosure::default(), ..Self::stepping(program) };
        stepper.resolve(program, |resolver| Ok(resolver.check_declarations()?))?;
        Ok(stepper)
    }

    fn resolve<T>(
        &mut self,
        program: &Program,
        lower: impl FnOnce(&mut Resolver) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut resolver = Resolver::new(program, std::mem::take(&mut self.context));
        let lowered = lower(&mut resolver);
        self.machine.traits.places.extend(resolver.traits.places);
        self.called.extend(resolver.called);
        self.context = resolver.context;
        lowered
    }

    /// Gives storage to a global, or to a local of the body or of the innermost open call.
    pub(crate) fn declare(&mut self, program: &Program, var: VarId) -> Result<(), Refusal> {
        let binding = self.resolve(program, |resolver| Ok(resolver.fresh(var)?))?;
        let alloc = self.machine.create(var, &binding.source)?;
        match (program.vars[&var].scope, program.vars[&var].declared) {
            (Scope::Local(_), _) => self.machine.own(alloc),
            (_, None | Some(ListKind::Link)) => {}
            (_, Some(kind)) => {
                self.machine.declare_on_device(alloc, matches!(kind, ListKind::Enter | ListKind::Copyin))?
            }
        }
        Ok(())
    }

    pub(crate) fn run(&mut self, program: &Program, stmts: &[Stmt]) -> Result<(), Refusal> {
        let code = self.resolve(program, |resolver| resolver.block(stmts))?;
        self.machine.execute(&code)
    }

    /// Enters a call, block or host construct; its body follows through [`Self::run`].
    pub(crate) fn open(&mut self, program: &Program, stmt: &Stmt) -> Result<(), Refusal> {
        let (prologue, opened) = self.resolve(program, |resolver| resolver.open(stmt))?;
        self.open.push(opened);
        self.machine.execute(&prologue)
    }

    /// Leaves what was opened last.
    pub(crate) fn close(&mut self) -> Result<(), Refusal> {
        let opened = self.open.pop().ok_or(Rule::Malformed)?;
        self.context = opened.outer;
        self.machine.execute(&opened.epilogue)
    }

    /// Enters a loop's first iteration, to try out a body. The stepper cannot leave it.
    pub(crate) fn enter_loop(&mut self, program: &Program, header: &Loop) -> Result<(), Refusal> {
        let range = self.resolve(program, |resolver| Ok(resolver.range(header, true)?))?;
        let (first, _) = self.machine.trip_count(&range)?;
        self.machine.set_register(range.counter, first);
        Ok(())
    }

    /// Checks the program's end.
    pub(super) fn finish(self, program: &Program) -> Result<Machine, Refusal> {
        let Self { machine, called, .. } = self;
        // Only a call checks a procedure's body.
        Rule::Malformed.require(called.len() == program.procedures.len())?;
        Rule::Unordered.require(!machine.queues.is_busy())?;
        // A procedure's stack is used again by the next case of a batch.
        let lingers = |alloc| {
            let allocation: &Allocation = &machine.memory[alloc];
            let by_routine =
                allocation.twin.is_some_and(|twin| machine.memory[twin.alloc].origin == AllocatedBy::Heap);
            allocation.mapping.as_ref().is_some_and(|mapping| !mapping.permanent || by_routine)
        };
        Rule::StillMapped.require(program.entry == EntryPoint::Main || !machine.memory.ids().any(lingers))?;
        Ok(machine)
    }

    pub(crate) fn traits(&self) -> impl Iterator<Item = Trait> {
        self.machine.traits.iter()
    }

    /// Whether the program has chosen its default queue.
    pub(crate) fn has_default_queue(&self) -> bool {
        self.machine.queues.has_default()
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.machine.queues.is_busy()
    }

    pub(crate) fn busy_queues(&self) -> BTreeSet<u8> {
        self.machine.queues.busy_queues()
    }

    pub(crate) fn device_regions(&self) -> usize {
        self.machine.device_regions
    }

    /// Whether a stand-alone directive passes the static checks here.
    pub(crate) fn accepts(&self, program: &Program, directive: &Directive) -> bool {
        let stmt = Stmt {
            id: NodeId(0),
            kind: StmtKind::Construct { directive: directive.clone(), body: Vec::new() },
            form: None,
        };
        Resolver::new(program, self.context.clone()).block(&[stmt]).is_ok()
    }

    /// The data at `path`, the cells in each element, and its intrinsic type; none if it does not exist now.
    fn look_at(&mut self, program: &Program, path: &Path) -> Option<(View, usize, Option<Scalar>)> {
        let (place, cells, ty) = self.resolve(program, |resolver| Ok(resolver.surveyed(path)?)).ok()?;
        // Looking is no access, so pending work must not see it.
        let queues = std::mem::take(&mut self.machine.queues);
        let view = self.machine.locate(&place);
        self.machine.queues = queues;
        Some((view.ok()?, cells, ty))
    }

    /// No part of a scalar at `path` is further from zero, in either copy; a real's is counted in units of
    /// `2^exponent`. `i64::MAX` stands for anything.
    pub(crate) fn bound(&mut self, program: &Program, path: &Path, exponent: i32) -> i64 {
        let Some((view, _, Some(ty))) = self.look_at(program, path) else { return 0 };
        let memory = &self.machine.memory;
        let allocation = &memory[view.first.alloc];
        let twin = allocation.twin.filter(|_| allocation.side == Side::Host);
        let on_device = twin.map_or(0, |twin| memory.largest_in(view.through(twin), ty));
        let largest = memory.largest_in(view, ty).max(on_device);
        if ty.is_real() { (arithmetic::real(largest) * 2_f64.powi(-exponent)).ceil() as i64 } else { largest }
    }

    /// The state of the data at `path`; none if it does not exist now.
    pub(crate) fn survey(&mut self, program: &Program, path: &Path) -> Option<DataState> {
        use CellState::{Absent, Reducing, Stale, Undefined};
        let (view, cells, _) = self.look_at(program, path)?;
        let machine = &self.machine;
        let allocation = &machine.memory[view.first.alloc];
        let on_device = allocation.side == Side::Device;
        let scan = |view: View| {
            let states = machine.memory.states_in(view, cells);
            let readable = match states.has(Stale) {
                _ if states.has(Undefined) || states.has(Absent) || states.has(Reducing) => Readable::No,
                true if machine.is_openmp() => Readable::No,
                true => Readable::Stale,
                false => Readable::Yes,
            };
            (readable, !states.has(Absent))
        };
        let (own, _) = scan(view);
        let (presence, host, device) = match allocation.twin {
            _ if on_device => (Presence::Whole, Readable::No, own),
            None => (Presence::Absent, own, Readable::No),
            Some(twin) => match scan(view.through(twin)) {
                (copy, true) => (Presence::Whole, own, copy),
                _ => (Presence::Partial, own, Readable::No),
            },
        };
        let storage = allocation.twin.filter(|_| on_device).map_or(view.first.alloc, |host| host.alloc);
        let (busy_for_reads, busy_for_writes) =
            (machine.queues.would_conflict(storage, false), machine.queues.would_conflict(storage, true));
        Some(DataState { presence, host, device, on_device, busy_for_reads, busy_for_writes, storage })
    }
}
