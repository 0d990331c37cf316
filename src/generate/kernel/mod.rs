//! The bodies of compute regions, safe by construction: each iteration writes elements of its own,
//! and each expression stays within a budget.

mod accumulators;
mod arrays;
mod atomics;
mod counters;
mod directives;
mod expressions;
mod fitting;
mod locals;
mod nest;
mod openacc;
mod openmp;
mod operands;
mod routines;
mod statements;

use self::{accumulators::Accumulator, counters::EnclosingLoop, routines::DummyRow};
use super::{
    data::{Axis, Datum},
    generator::{Generator, StepResult},
};
use crate::{
    ir::{Block, Clause, Leaf, Level, Path, ProcId, Scalar, SizeId, Stmt, StmtKind, VarId},
    oracle::DataState,
};

/// What a region does with a datum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DatumRole {
    /// Any iteration may read any element.
    Input,
    /// Each iteration has its own elements.
    Output,
    /// The whole variable is in a reduction, `lastprivate` or `linear` clause.
    Result,
    /// It is updated atomically or in a critical section.
    Contended,
    /// The whole variable is private.
    Private,
    Firstprivate,
}

/// A datum that a region uses.
#[derive(Clone, Debug)]
pub(crate) struct DatumUse {
    pub datum: Datum,
    /// Its state before the region; none for an absent dummy.
    pub survey: Option<DataState>,
    pub role: DatumRole,
    pub written: bool,
    /// Whether its earlier values matter.
    pub needs_values: bool,
    bound: i64,
}

/// A finished body, and the clauses that its compute construct needs besides data clauses.
pub(crate) struct KernelBody {
    pub block: Block,
    pub clauses: Vec<Clause>,
    pub uses: Vec<DatumUse>,
}

/// Who runs the code being written.
#[derive(Clone, Copy, Debug, Default)]
struct Executor {
    /// The innermost OpenMP leaf below `target`.
    leaf: Option<Leaf>,
    /// The finest OpenACC level in use.
    partitioned: Option<Level>,
    /// Whether every member of a team runs it.
    redundant: bool,
    in_league: bool,
    in_parallel: bool,
    in_simd: bool,
    /// Inside `loop` or `order(concurrent)`.
    unordered: bool,
    /// No directives or calls may follow.
    plain: bool,
    conditional: bool,
    /// Whether the enclosing `parallel` has the reductions, and not the loops in it.
    fork_reduces: bool,
}

/// One element that belongs to the current iteration or to an enclosing one.
#[derive(Clone, Debug)]
struct OwnElement {
    path: Path,
    ty: Scalar,
    bound: i64,
    defined: bool,
    /// The number of enclosing loops at which it may be written, if it is an output.
    output_at: Option<usize>,
}

/// A directive under construction, which collects the data-sharing clauses that its body needs.
#[derive(Clone, Debug, Default)]
struct Owner {
    leaves: Vec<Leaf>,
    clauses: Vec<Clause>,
}

pub(crate) struct Kernel<'g, 'c> {
    g: &'g mut Generator<'c>,
    compute: Leaf,
    /// Whether an OpenACC construct sets a launch size.
    sized: bool,
    thread_limit: Option<i64>,
    /// The datum that the region should write first.
    anchor: Option<Datum>,
    uses: Vec<DatumUse>,
    loops: Vec<EnclosingLoop>,
    cells: Vec<OwnElement>,
    accumulators: Vec<Accumulator>,
    owners: Vec<Owner>,
    /// The device routine being written, and the arrays that it was given to read.
    routine: Option<(ProcId, Vec<(Datum, i64)>)>,
    row: Option<DummyRow>,
    /// Whether other host threads run the region at the same time, so that it can share no result with them.
    beside_others: bool,
    /// An array that the nest reads each element of, if it has no anchor.
    swept: Option<(Datum, i64)>,
    /// A size, and the private variable that holds it for the next loop.
    held_size: Option<(SizeId, Path)>,
    /// Arrays whose bounds the loops ask for.
    inquired: Vec<Datum>,
    /// Iterations that the callers of a routine repeat it for.
    repeats: i64,
}

/// The iteration of a host loop that starts a region, over the last axis of its anchor.
#[derive(Clone, Copy)]
pub(crate) struct HostIteration {
    pub counter: VarId,
    pub axis: Axis,
}

/// How a compute construct is launched.
#[derive(Clone, Copy)]
pub(crate) struct LaunchShape {
    pub compute: Leaf,
    pub one_gang: bool,
    pub sized: bool,
}

impl<'g, 'c> Kernel<'g, 'c> {
    /// Writes a region's body. Declarations and transfers that it needs are emitted on the way.
    pub(crate) fn write(
        g: &'g mut Generator<'c>,
        launch: LaunchShape,
        anchor: Option<Datum>,
        host: Option<HostIteration>,
    ) -> StepResult<KernelBody> {
        let mut kernel = Self {
            g,
            compute: launch.compute,
            sized: launch.sized,
            thread_limit: None,
            anchor,
            uses: Vec::new(),
            loops: host.into_iter().map(EnclosingLoop::from).collect(),
            beside_others: host.is_some(),
            swept: None,
            held_size: None,
            cells: Vec::new(),
            accumulators: Vec::new(),
            owners: vec![Owner { leaves: vec![launch.compute], clauses: Vec::new() }],
            routine: None,
            row: None,
            inquired: Vec::new(),
            repeats: 1,
        };
        let site = Executor {
            redundant: launch.compute == Leaf::AccParallel && !launch.one_gang,
            ..Executor::default()
        };
        let block = kernel.region_block(site)?;
        for datum in std::mem::take(&mut kernel.inquired) {
            if kernel.uses.iter().all(|used| !used.datum.is(&datum)) {
                kernel.acquire(datum, DatumRole::Input, true)?;
            }
        }
        let clauses = kernel.owners.pop().unwrap_or_default().clauses;
        Ok(KernelBody { block, clauses, uses: kernel.uses })
    }

    fn stmt(&mut self, kind: StmtKind) -> Stmt {
        self.g.stmt(kind)
    }

    /// Runs `write`, and forgets the cells and accumulators that it brought into scope.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> StepResult<T>) -> StepResult<T> {
        let (cells, accumulators, loops) = (self.cells.len(), self.accumulators.len(), self.loops.len());
        let written = write(self);
        self.cells.truncate(cells);
        self.accumulators.truncate(accumulators);
        self.loops.truncate(loops);
        written
    }

    /// How many times the current statement runs in one region, at most.
    fn executions(&self) -> i64 {
        self.loops.iter().map(|counter| counter.axis.count.max(1)).product::<i64>() * self.repeats
    }
}
