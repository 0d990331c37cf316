//! Checks a program's static restrictions and lowers both models to one [`core`].
//!
//! Where a specification can be read two ways, or changed between versions, the program is
//! refused: a missed bug costs less than a false one.

mod acc_loops;
mod atomics;
mod calls;
mod clauses;
pub(crate) mod core;
mod declarations;
mod exposure;
mod host;
mod items;
mod loops;
mod omp_teams;
mod privates;
mod region;
mod rule;
mod statements;
mod values;

use std::collections::BTreeSet;

use self::core::{Code, Instruction, Op};
pub use self::rule::{Refusal, Rule};
pub(crate) use self::{
    clauses::{combine, takes},
    exposure::{category, exposed},
};
use crate::ir::{
    Directive, Language, Leaf, Level, Model, NodeId, ProcId, Program, Stmt, Trait, VarId, Variable,
};

/// What encloses the statement being lowered.
#[derive(Clone, Debug, Default)]
pub(crate) struct Enclosure {
    /// The procedures being inlined, outermost first.
    calls: Vec<ProcId>,
    /// The variables of enclosing blocks and mappers, in this procedure.
    inner: Vec<VarId>,
    /// The counters of enclosing loops, in this procedure.
    counters: Vec<VarId>,
    /// The enclosing data constructs, in this procedure.
    data: Vec<Directive>,
    /// The innermost host `parallel`, `single`, `sections`, `section` or `task`.
    host: Option<Leaf>,
    /// Inside `do concurrent` or `associate`, where no directive or call may go.
    plain: bool,
    device: Option<OnDevice>,
    /// Bodies arrive after their constructs, so may still be empty.
    stepping: bool,
    /// A generator is looking at data, which is no access.
    surveying: bool,
}

impl Enclosure {
    /// The context of a program that is still being written.
    pub fn stepping() -> Self {
        Self { stepping: true, ..Self::default() }
    }
}

/// What encloses a statement inside a compute region.
#[derive(Clone, Debug)]
struct OnDevice {
    compute: Leaf,
    /// The OpenMP leaves since the region began, across calls.
    leaves: Vec<Leaf>,
    /// How many of them belong to callers.
    callers_leaves: usize,
    /// Inside `loop` or `order(concurrent)`.
    unordered: bool,
    thread_limit: Option<i64>,
    /// Under `simd` or `loop` in Fortran: the only counters that inner loops may use.
    private_counters: Option<Vec<VarId>>,
    /// Variables that an enclosing construct privatises.
    privatised: Vec<VarId>,
    one_gang: bool,
    /// Whether the compute construct sets a launch size.
    sized: bool,
    /// The finest OpenACC level that is partitioned or out of a routine's reach.
    partitioned: Option<Level>,
    /// Variables that an enclosing OpenACC loop reduces.
    loop_reductions: Vec<VarId>,
    /// Scalars that are firstprivate for want of a clause.
    implicit_scalars: Vec<VarId>,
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
    program: &'p Program,
    pub context: Enclosure,
    /// The dynamic traits that lowering has shown.
    pub traits: BTreeSet<Trait>,
    /// The procedures that have been called.
    pub called: BTreeSet<ProcId>,
    /// Statements lowered so far; inlining could otherwise grow without bound.
    lowered: usize,
}

type Lowered<T> = Result<T, Refusal>;

const MAX_STATEMENTS: usize = 100_000;

impl<'p> Resolver<'p> {
    pub fn new(program: &'p Program, context: Enclosure) -> Self {
        Self { program, context, traits: BTreeSet::new(), called: BTreeSet::new(), lowered: 0 }
    }

    /// Lowers statements in the current context.
    pub fn block(&mut self, block: &[Stmt]) -> Lowered<Code> {
        let mut code = Code::new();
        for stmt in block {
            self.lowered += 1;
            Rule::TooLarge.require(self.lowered < MAX_STATEMENTS)?;
            self.statement(stmt, &mut code).map_err(|refusal| refusal.at(stmt.id))?;
        }
        Ok(code)
    }

    /// Runs `lower`, and undoes what it did to the context.
    fn scoped<T, E>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let outer = self.context.clone();
        let result = lower(self);
        self.context = outer;
        result
    }

    fn is_fortran(&self) -> bool {
        self.program.dialect.language() == Language::Fortran
    }

    fn is_openmp(&self) -> bool {
        self.program.dialect.model() == Model::OpenMp
    }

    fn device(&self) -> Result<&OnDevice, Rule> {
        self.context.device.as_ref().ok_or(Rule::Nesting)
    }

    fn device_mut(&mut self) -> Result<&mut OnDevice, Rule> {
        self.context.device.as_mut().ok_or(Rule::Nesting)
    }

    /// Whether this runs beside other host code, in a task or section.
    fn in_host_task(&self) -> bool {
        matches!(self.context.host, Some(Leaf::Task | Leaf::Section))
    }

    fn in_device_routine(&self) -> bool {
        self.context.calls.last().is_some_and(|id| self.program.procedures[id].device.is_some())
    }

    /// A variable's declaration, wherever it is.
    fn declaration(&self, var: VarId) -> Result<&'p Variable, Rule> {
        self.program.vars.get(&var).ok_or(Rule::Malformed)
    }
}

/// Operations that all come from one statement.
fn from_node(node: NodeId, ops: impl IntoIterator<Item = Op>) -> Code {
    ops.into_iter().map(|op| Instruction { node, op }).collect()
}
