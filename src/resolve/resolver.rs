//! The state of lowering, which the files for each kind of node share.

use std::{collections::BTreeSet, rc::Rc};

use super::{
    Refusal, Rule, Sightings,
    core::{Code, Instruction, Op},
};
use crate::ir::{Directive, Language, Leaf, Level, Model, NodeId, ProcId, Program, VarId, Variable};

/// What encloses the statement being lowered.
#[derive(Clone, Debug, Default)]
pub(crate) struct Enclosure {
    /// The procedures being inlined, outermost first.
    pub(super) calls: Vec<ProcId>,
    /// The variables of enclosing blocks and mappers, in this procedure.
    pub(super) inner: Vec<VarId>,
    /// The counters of enclosing loops, in this procedure.
    pub(super) counters: Vec<VarId>,
    /// The enclosing data constructs, in this procedure.
    pub(super) data: Vec<Rc<Directive>>,
    /// The innermost host `parallel`, `for`, `single`, `sections`, `section` or `task`.
    pub(super) host: Option<Leaf>,
    /// Inside `do concurrent` or `associate`, where no directive or call may go.
    pub(super) plain: bool,
    pub(super) device: Option<OnDevice>,
    /// Bodies arrive after their constructs, so may still be empty.
    pub(super) stepping: bool,
    /// A generator is looking at data, which is no access.
    pub(super) surveying: bool,
}

impl Enclosure {
    /// The context of a program that is still being written.
    pub(crate) fn stepping() -> Self {
        Self { stepping: true, ..Self::default() }
    }
}

/// What encloses a statement inside a compute region.
#[derive(Clone, Debug)]
pub(super) struct OnDevice {
    pub(super) compute: Leaf,
    /// The OpenMP leaves since the region began, across calls.
    pub(super) leaves: Vec<Leaf>,
    /// How many of them belong to callers.
    pub(super) callers_leaves: usize,
    /// Inside `loop` or `order(concurrent)`.
    pub(super) unordered: bool,
    pub(super) thread_limit: Option<i64>,
    /// Under `simd` or `loop` in Fortran: the only counters that inner loops may use.
    pub(super) private_counters: Option<Vec<VarId>>,
    /// Variables that an enclosing construct privatises.
    pub(super) privatised: Vec<VarId>,
    pub(super) one_gang: bool,
    /// Whether the compute construct sets a launch size.
    pub(super) sized: bool,
    /// The finest OpenACC level that is partitioned or out of a routine's reach.
    pub(super) partitioned: Option<Level>,
    /// Variables that an enclosing OpenACC loop reduces.
    pub(super) loop_reductions: Vec<VarId>,
    /// Scalars that are firstprivate for want of a clause.
    pub(super) implicit_scalars: Vec<VarId>,
}

impl OnDevice {
    /// The start of a region of `compute` that privatises nothing and sets no size.
    pub(super) fn new(compute: Leaf) -> Self {
        Self {
            compute,
            leaves: Vec::new(),
            callers_leaves: 0,
            unordered: false,
            thread_limit: None,
            private_counters: None,
            privatised: Vec::new(),
            one_gang: true,
            sized: false,
            partitioned: None,
            loop_reductions: Vec::new(),
            implicit_scalars: Vec::new(),
        }
    }
}

/// A host construct whose body is being lowered.
#[derive(Clone, Debug)]
pub(crate) struct Opened {
    /// Runs after the body.
    pub epilogue: Code,
    /// The context to go back to.
    pub outer: Enclosure,
}

/// Lowers the statements of one program.
pub(crate) struct Resolver<'p> {
    pub(super) program: &'p Program,
    pub context: Enclosure,
    /// The dynamic traits that lowering has shown.
    pub traits: Sightings,
    /// The procedures that have been called.
    pub called: BTreeSet<ProcId>,
    /// Statements lowered so far; inlining could otherwise grow without bound.
    pub(super) lowered: usize,
}

pub(super) type Lowered<T> = Result<T, Refusal>;

impl<'p> Resolver<'p> {
    pub(crate) fn new(program: &'p Program, context: Enclosure) -> Self {
        Self { program, context, traits: Sightings::default(), called: BTreeSet::new(), lowered: 0 }
    }

    /// Runs `lower`, and undoes what it did to the context.
    pub(super) fn scoped<T, E>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let outer = self.context.clone();
        let result = lower(self);
        self.context = outer;
        result
    }

    pub(super) fn is_fortran(&self) -> bool {
        self.program.dialect.language() == Language::Fortran
    }

    pub(super) fn is_openmp(&self) -> bool {
        self.program.dialect.model() == Model::OpenMp
    }

    pub(super) fn device(&self) -> Result<&OnDevice, Rule> {
        self.context.device.as_ref().ok_or(Rule::Nesting)
    }

    pub(super) fn device_mut(&mut self) -> Result<&mut OnDevice, Rule> {
        self.context.device.as_mut().ok_or(Rule::Nesting)
    }

    /// Whether this runs beside other host code, in a task, section or iteration.
    pub(super) fn in_host_task(&self) -> bool {
        matches!(self.context.host, Some(Leaf::Task | Leaf::Section | Leaf::For))
    }

    pub(super) fn in_device_routine(&self) -> bool {
        self.context.calls.last().is_some_and(|id| self.program.procedures[id].device.is_some())
    }

    /// A variable's declaration, wherever it is.
    pub(super) fn declaration(&self, var: VarId) -> Result<&'p Variable, Rule> {
        self.program.vars.get(&var).ok_or(Rule::Malformed)
    }
}

/// Operations that all come from one statement.
pub(super) fn from_node(node: NodeId, ops: impl IntoIterator<Item = Op>) -> Code {
    ops.into_iter().map(|op| Instruction { node, op }).collect()
}
