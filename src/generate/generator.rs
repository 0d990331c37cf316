//! The program under construction, and steps that can be taken back.

use std::collections::BTreeMap;

use super::{
    Statistics,
    choices::Choices,
    data::{Axis, Datum},
    growing::GrowingProgram,
    host::Lifetime,
    magnitudes::Magnitudes,
};
use crate::{
    grammar::{Stratum, StratumSizes},
    ir::{
        Block, Dialect, Directive, EntryPoint, GpuVendor, Language, Model, ProcId, Program, RecordId, Scalar,
        Scope, Stmt, StmtKind, Trait, Type, VarId, Variable,
    },
    oracle::{Refusal, Stepper},
};

/// A case's limit on iterations is the stratum's divided by one of these. Nests grow to fill their
/// limit and the oracle runs every iteration, yet few bugs need thousands.
const SIZE_DIVISORS: [i64; 8] = [1, 4, 16, 16, 32, 32, 64, 64];
/// No case has a lower limit than this, which passes the width of a wavefront.
const FEWEST_ITERATIONS: i64 = 70;

/// Why a step is given up.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Setback {
    /// Nothing here fits what was drawn.
    Unfit,
    /// As `Unfit`, but too much was done for the step to go on another way.
    Abandoned,
    Refused(Refusal),
}

impl From<Refusal> for Setback {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub(crate) type StepResult<T = ()> = Result<T, Setback>;

/// Gives up a step unless `fits`.
pub(crate) fn require(fits: bool) -> StepResult {
    if fits { Ok(()) } else { Err(Setback::Unfit) }
}

/// What taking back a step restores, besides the program.
#[derive(Clone)]
pub(crate) struct WorkInProgress {
    pub stepper: Stepper,
    /// The data that the statements being written can name.
    pub data: Vec<Datum>,
    /// For a record whose members are mapped apart: how many steps of each path its items take.
    pub cuts: BTreeMap<VarId, usize>,
    /// The shape that each reference member is given.
    pub member_axes: BTreeMap<(RecordId, usize), Vec<Axis>>,
    /// The `enter data` directives of the current block that still need their exits.
    pub lifetimes: Vec<Lifetime>,
    pub last_queue: u8,
    /// Whose GPU its `device_type` clauses name, if it has any.
    pub vendor: Option<GpuVendor>,
    pub procedure: Option<ProcId>,
    pub setting: Surroundings,
}

/// What the enclosing host constructs rule out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings {
    pub depth: u32,
    pub in_loop: bool,
    pub in_team: bool,
    pub in_task: bool,
}

pub(crate) struct Generator<'c> {
    pub choices: Choices<'c>,
    pub sizes: &'c StratumSizes,
    pub(super) magnitudes: Magnitudes,
    pub program: GrowingProgram,
    pub state: WorkInProgress,
    /// The most iterations in one nest of this case, unless it is large.
    pub max_iterations: i64,
    /// The most iterations in one nest, if this is a large case.
    pub large: Option<i64>,
    /// The statements of the block being written.
    block: Block,
    statistics: &'c mut Statistics,
}

impl<'c> Generator<'c> {
    pub(crate) fn new(
        mut choices: Choices<'c>,
        stratum: &'c Stratum,
        dialect: Dialect,
        statistics: &'c mut Statistics,
    ) -> Self {
        let main = choices.allows(Trait::MainProgram) && choices.share(stratum.main_share);
        let program = Program {
            version: choices.version,
            ..Program::new(dialect, if main { EntryPoint::Main } else { EntryPoint::Procedure })
        };
        let large = (choices.allows(Trait::Large) && choices.share(stratum.sizes.large_share))
            .then(|| stratum.sizes.large_iterations / choices.among(&[1, 1, 2, 5, 10, 30]));
        let most = stratum.sizes.max_iterations;
        let max_iterations = (most / choices.among(&SIZE_DIVISORS)).max(most.min(FEWEST_ITERATIONS));
        let state = WorkInProgress {
            stepper: Stepper::stepping(&program),
            data: Vec::new(),
            cuts: BTreeMap::new(),
            member_axes: BTreeMap::new(),
            lifetimes: Vec::new(),
            last_queue: 1,
            vendor: None,
            procedure: None,
            setting: Surroundings::default(),
        };
        let program = GrowingProgram::new(program);
        Self {
            magnitudes: Magnitudes::draw(&mut choices),
            choices,
            sizes: &stratum.sizes,
            program,
            state,
            max_iterations,
            large,
            block: Block::new(),
            statistics,
        }
    }

    /// Writes the whole program, or says what kept it from being finished.
    pub(crate) fn program(mut self) -> Result<Program, String> {
        match self.program_body() {
            Ok(()) => Ok(Program { body: self.block, ..self.program.finish() }),
            Err(Setback::Refused(refusal)) => Err(refusal.rule.to_string()),
            Err(_) => Err("no step fits".into()),
        }
    }

    pub(crate) fn is_fortran(&self) -> bool {
        self.program.dialect.language() == Language::Fortran
    }

    pub(crate) fn is_openmp(&self) -> bool {
        self.program.dialect.model() == Model::OpenMp
    }

    /// The most elements of an ordinary array.
    pub(crate) fn max_elements(&self) -> i64 {
        self.max_iterations.min(1100)
    }

    /// Takes a step, or leaves everything but the random stream as it was.
    pub(crate) fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> StepResult<T>) -> Option<T> {
        let (state, mark, statements) = (self.state.clone(), self.program.mark(), self.block.len());
        let result = step(self);
        match result {
            Ok(_) => self.statistics.steps += 1,
            Err(Setback::Unfit | Setback::Abandoned) => {}
            Err(Setback::Refused(refusal)) => {
                *self.statistics.rollbacks.entry(refusal.rule.to_string()).or_default() += 1
            }
        }
        if result.is_err() {
            self.state = state;
            self.program.go_back(mark);
            self.block.truncate(statements);
        }
        result.ok()
    }

    pub(crate) fn stmt(&mut self, kind: StmtKind) -> Stmt {
        self.program.stmt(kind)
    }

    /// Executes a statement and adds it to the current block.
    pub(crate) fn emit(&mut self, kind: StmtKind) -> StepResult {
        let stmt = self.stmt(kind);
        self.state.stepper.run(&self.program, std::slice::from_ref(&stmt))?;
        self.block.push(stmt);
        self.check_traits()
    }

    pub(crate) fn emit_directive(&mut self, directive: Directive) -> StepResult {
        self.emit(StmtKind::Construct { directive, body: Block::new() })
    }

    /// Some features show only in execution, so cannot be avoided beforehand.
    fn check_traits(&self) -> StepResult {
        require(self.state.stepper.traits().all(|shown| self.choices.allows(shown)))
    }

    /// Collects what `write` emits, instead of adding it to the current block.
    pub(crate) fn collect(&mut self, write: impl FnOnce(&mut Self) -> StepResult) -> StepResult<Block> {
        let (outer, lifetimes) = (std::mem::take(&mut self.block), std::mem::take(&mut self.state.lifetimes));
        let setting = self.state.setting;
        self.state.setting.depth += 1;
        let written = write(self).and_then(|()| self.end_lifetimes());
        (self.state.lifetimes, self.state.setting) = (lifetimes, setting);
        let inner = std::mem::replace(&mut self.block, outer);
        written.map(|()| inner)
    }

    /// Emits a call, block or construct whose body `write` emits.
    pub(crate) fn enclose(
        &mut self,
        header: StmtKind,
        write: impl FnOnce(&mut Self) -> StepResult,
    ) -> StepResult {
        let mut stmt = self.stmt(header);
        self.state.stepper.open(&self.program, &stmt)?;
        let written = self.collect(write)?;
        self.state.stepper.close()?;
        match &mut stmt.kind {
            StmtKind::Construct { body, .. } | StmtKind::Scope { body, .. } => *body = written,
            StmtKind::Call { procedure, .. } => {
                self.program.procedure_mut(*procedure).body = written;
            }
            _ => return Err(Setback::Unfit),
        }
        self.block.push(stmt);
        self.check_traits()
    }

    /// Adds a variable whose name is `prefix` and a number of its own.
    pub(crate) fn add_variable(&mut self, prefix: &str, ty: Type, scope: Scope) -> VarId {
        let program = &mut self.program;
        program.add_var(Variable::new(format!("{prefix}{}", program.vars.len() + 1), ty, scope))
    }

    pub(crate) fn variable(&self, var: VarId) -> &Variable {
        &self.program.vars[&var]
    }

    /// The scope of an ordinary variable of the code being written.
    pub(crate) fn local_scope(&self) -> Scope {
        self.state.procedure.map_or(Scope::Entry, Scope::Local)
    }

    /// Gives a variable storage.
    pub(crate) fn declare(&mut self, var: VarId) -> StepResult {
        Ok(self.state.stepper.declare(&self.program, var)?)
    }

    /// The loop counter with this name.
    pub(crate) fn counter(&mut self, name: &str, ty: Scalar) -> VarId {
        let program = &mut self.program;
        let known = program.vars.iter().find(|(_, var)| var.name == name).map(|(id, _)| *id);
        known.unwrap_or_else(|| program.add_var(Variable::new(name, Type::Scalar(ty), Scope::Counter)))
    }
}
