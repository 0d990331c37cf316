//! Device routines: procedures that a kernel calls.

use super::{Executor, Kernel, OwnElement};
use crate::{
    generate::{
        data::{Axis, Datum},
        generator::{Setback, StepResult, require},
    },
    ir::{
        Argument, Block, Indirection, Intent, Leaf, Level, Meaning, Path, ProcId, Scalar, Scope, Step,
        StmtKind, Trait, Type,
    },
};

/// A call being put together.
struct Call {
    procedure: ProcId,
    arguments: Vec<Argument>,
    /// What the callee may read and write.
    cells: Vec<OwnElement>,
    arrays: Vec<(Datum, i64)>,
}

impl Kernel<'_, '_> {
    /// Starts a call with some scalar arguments and perhaps an array to read.
    fn start_call(&mut self, level: Level) -> StepResult<Call> {
        let caller = self.routine.as_ref().map(|(routine, _)| *routine).or(self.g.state.procedure);
        let mut call = Call {
            procedure: self.g.new_procedure(caller, Some(level)),
            arguments: Vec::new(),
            cells: Vec::new(),
            arrays: Vec::new(),
        };
        for _ in 0..self.g.choices.between(1, 2) {
            let ty = self.g.scalar_type();
            call.arguments.push(Argument::Value(self.stored(ty)));
            let dummy = self.g.value_dummy(call.procedure, ty);
            call.cells.push(OwnElement {
                path: dummy.into(),
                ty,
                bound: self.g.cap(ty),
                defined: true,
                output_at: None,
            });
        }
        let passable = |datum: &Datum| {
            datum.axes.len() == 1
                && datum.tail.is_empty()
                && datum.window.is_none()
                && datum.own_storage
                && datum.holders.is_empty()
        };
        if self.routine.is_none()
            && self.g.choices.chance(50)
            && let Ok((datum, bound)) = self.input(passable)
            && self.g.variable(datum.path.var).declared.is_none()
            && let Ok(dummy) = self.g.array_dummy(
                call.procedure,
                &datum,
                &datum.axes,
                self.g.is_contiguous(&datum),
                Intent::In,
                &mut call.arguments,
            )
        {
            call.arguments.push(Argument::Place(self.g.item(&datum)));
            call.arrays.push((dummy, bound));
        }
        Ok(call)
    }

    /// Writes a callee's body, with none of the caller's names in scope.
    fn finish_call(
        &mut self,
        call: Call,
        result: Option<Path>,
        write: impl FnOnce(&mut Self) -> StepResult<Block>,
    ) -> StepResult<StmtKind> {
        let Call { procedure, arguments, cells, arrays } = call;
        let repeats = self.executions();
        let outer = (
            std::mem::replace(&mut self.cells, cells),
            std::mem::take(&mut self.loops),
            std::mem::take(&mut self.accumulators),
            std::mem::take(&mut self.owners),
            self.routine.replace((procedure, arrays)),
            std::mem::replace(&mut self.repeats, repeats),
        );
        let body = write(self);
        (self.cells, self.loops, self.accumulators, self.owners, self.routine, self.repeats) = outer;
        // The procedure exists by now, so the region cannot go on without calling it.
        let body = body.map_err(|_| Setback::Abandoned)?;
        self.g.program.procedure_mut(procedure).body = body;
        Ok(StmtKind::Call { procedure, arguments, result })
    }

    /// Computes one of this iteration's elements in a function or subroutine.
    pub(super) fn scalar_call(&mut self, site: Executor, block: &mut Block) -> StepResult {
        require(self.g.choices.on(Meaning::Routine(Level::Seq)) && self.g.program.procedures.len() < 5)?;
        let function = self.g.choices.wants(Trait::Function, 55);
        require(function || self.g.is_fortran() || self.g.choices.allows(Trait::Function))?;
        let cell = self.output(site, None, false)?;
        let OwnElement { path, ty, bound, defined, .. } = self.cells[cell].clone();
        let declared = self.g.variable(path.var).declared.is_some();
        let function = function || declared;
        let mut call = self.start_call(Level::Seq)?;
        let local = self.g.choices.wants(Trait::RoutineArray, 40).then(|| self.local_shape());
        let extent = local.as_ref().filter(|_| self.g.choices.wants(Trait::Automatic, 30)).map(|axes| {
            call.arguments.push(Argument::Value(axes[0].extent()));
            self.g.value_dummy(call.procedure, Scalar::I32)
        });
        let own = if function {
            let result = self.g.add_variable("res", Type::Scalar(ty), Scope::Local(call.procedure));
            self.g.program.procedure_mut(call.procedure).result = Some(result);
            Path::from(result)
        } else {
            call.arguments.push(Argument::Place(path.clone()));
            match self.g.is_fortran() {
                true => self.g.add_dummy(call.procedure, "x", Type::Scalar(ty), Intent::InOut).into(),
                false => {
                    let pointer = Type::Reference {
                        kind: Indirection::Pointer,
                        target: Box::new(Type::Scalar(ty)),
                        rank: 0,
                    };
                    Path::from(self.g.add_dummy(call.procedure, "x", pointer, Intent::InOut))
                        .then(Step::Deref)
                }
            }
        };
        call.cells.push(OwnElement {
            path: own,
            ty,
            bound,
            defined: defined && !function,
            output_at: Some(0),
        });
        let mut new_bound = 0;
        let call = self.finish_call(call, function.then_some(path), |callee| {
            let (site, mut body) =
                (Executor { partitioned: Some(Level::Vector), conditional: false, ..site }, Block::new());
            let own = callee.cells.len() - 1;
            let mut source = None;
            if let Some(axes) = local {
                callee.local_array(axes, extent, &mut body)?;
                let sums = callee.g.choices.wants(Trait::Sum, 60);
                source = sums
                    .then(|| callee.array_sum().ok())
                    .flatten()
                    .or_else(|| callee.input_element(|_| true).ok());
            }
            callee.assign(own, source, &mut body);
            if callee.g.choices.chance(50) {
                callee.statement(Executor { unordered: site.unordered || function, ..site }, &mut body)?;
            }
            new_bound = callee.cells[own].bound;
            Ok(body)
        })?;
        self.wrote(cell, new_bound);
        block.push(self.stmt(call));
        Ok(())
    }

    /// Hands the last loop to a subroutine, with this iteration's row of an array.
    pub(super) fn row_call(&mut self, site: Executor, axis: Axis, block: &mut Block) -> StepResult {
        require(self.routine.is_none() && axis.count > 0 && self.g.program.procedures.len() < 5)?;
        let fits = |level: &Level| match *level {
            _ if self.g.is_openmp() || self.compute == Leaf::AccKernels => {
                *level == Level::Seq && !site.redundant
            }
            Level::Gang => site.partitioned.is_none(),
            level => !site.redundant && (level == Level::Seq || site.partitioned < Some(level)),
        };
        let orphan = match site.leaf {
            Some(Leaf::Parallel) => self.g.choices.on(Leaf::For),
            Some(Leaf::Teams) => self.g.choices.on(Leaf::Distribute) && self.g.choices.on(Trait::CallInTeams),
            _ => false,
        };
        let levels: Vec<_> = [Level::Gang, Level::Worker, Level::Vector, Level::Seq]
            .into_iter()
            .filter(|level| fits(level) || (orphan && *level == Level::Seq))
            .map(|level| (level, self.g.choices.weight(Meaning::Routine(level))))
            .collect();
        let level = self.g.choices.weighted(levels).ok_or(Setback::Unfit)?;
        require(!(site.unordered && site.redundant))?;
        require(
            !self.g.is_fortran()
                || self.g.choices.on(Trait::ExplicitShape)
                || self.g.choices.on(Trait::AssumedShape),
        )?;

        let used =
            self.output_datum(Executor { redundant: false, conditional: true, ..site }, &[axis], None)?;
        let (datum, defined, bound) =
            (self.uses[used].datum.clone(), self.uses[used].needs_values, self.uses[used].bound);
        require(datum.tail.is_empty() && self.g.variable(datum.path.var).declared.is_none())?;
        let row = Self::leading(&datum, &[axis], self.own_subscripts(&datum.live_axes()[1..]));
        let row = if self.g.is_fortran() || datum.behind.is_none() { row } else { self.g.item(&datum) };
        let whole_rows = datum.live_axes()[0].count == axis.count && datum.axes.len() > 1;
        let mut call = self.start_call(level)?;
        let dummy = self
            .g
            .array_dummy(
                call.procedure,
                &datum,
                &[axis],
                whole_rows && self.g.is_contiguous(&datum),
                Intent::InOut,
                &mut call.arguments,
            )
            .map_err(|_| Setback::Abandoned)?;
        call.arguments.push(Argument::Place(row));
        self.uses[used].bound = bound.saturating_add(self.g.cap(datum.ty).saturating_mul(4));

        let plain = site.unordered || (site.in_simd && !self.g.choices.on(Trait::NestedInSimd));
        let site = Executor {
            partitioned: level.coarser(),
            plain,
            redundant: site.redundant || level == Level::Gang,
            conditional: false,
            ..site
        };
        self.row = Some(DummyRow { array: dummy.clone(), bound, defined });
        let call = self.finish_call(call, None, |callee| Ok(vec![callee.construct(site, &dummy.axes)?]));
        self.row = None;
        block.push(self.stmt(call?));
        Ok(())
    }

    /// Inside a routine's loop: brings the row's element into scope.
    pub(super) fn enter_row(&mut self) {
        if let Some(DummyRow { array, bound, defined }) = self.row.take() {
            let path = array.element(self.own_subscripts(&array.axes));
            self.cells.push(OwnElement {
                path,
                ty: array.ty,
                bound,
                defined,
                output_at: Some(self.loops.len()),
            });
        }
    }
}

/// The dummy array that a routine's loop is to write.
pub(super) struct DummyRow {
    array: Datum,
    bound: i64,
    defined: bool,
}
