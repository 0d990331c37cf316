//! Atomic constructs and critical sections.

use super::{DatumRole, Executor, Kernel, expressions::Bounded};
use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult, require},
        variables::DatumSpec,
    },
    ir::{
        Atomic, BinaryOp, Block, Combiner, Directive, Expr, Leaf, Path, Scalar, Step, StmtKind, Subscript,
        Trait,
    },
};
use strum::IntoEnumIterator;

/// The atomic operations that an iteration may make on an element of its own.
pub(super) const EXCHANGES: [Trait; 5] =
    [Trait::AtomicRead, Trait::AtomicWrite, Trait::AtomicCapture, Trait::AtomicSwap, Trait::AtomicCompare];

impl Kernel<'_, '_> {
    fn may_be_atomic(&self, site: Executor) -> StepResult {
        require(
            !site.unordered && !site.redundant && (!site.in_simd || self.g.choices.on(Trait::NestedInSimd)),
        )
    }

    /// C's atomic minimum and maximum are `atomic compare`.
    fn atomic_weight(&self, combiner: Combiner) -> u32 {
        match combiner {
            Combiner::Min | Combiner::Max if !self.g.is_fortran() => {
                self.g.choices.weight(Trait::AtomicCompare)
            }
            _ => self.g.choices.weight(combiner.operator()),
        }
    }

    fn atomic(&mut self, operation: Atomic, block: &mut Block) {
        let mut hints = self.g.choices.hints(&[Leaf::Atomic], 25);
        hints.truncate(1);
        block.push(self.stmt(StmtKind::Atomic { operation, hints }));
    }

    /// Every iteration updates one of a few shared elements, atomically or in a critical section.
    pub(super) fn contended_update(&mut self, site: Executor, block: &mut Block) -> StepResult {
        self.may_be_atomic(site)?;
        require(self.routine.is_none() && !self.beside_others)?;
        let critical =
            site.in_parallel && !site.in_league && !site.in_simd && self.g.choices.wants(Leaf::Critical, 50);
        require(critical || self.g.choices.on(Trait::AtomicUpdate))?;
        let types: Vec<Scalar> = Scalar::iter()
            .filter(|ty| *ty != Scalar::Char && (critical || ty.is_atomic_in(self.g.program.dialect)))
            .collect();
        let anchor = self.anchor.clone();
        let suits = |_: &Generator, datum: &Datum| {
            let spare = !anchor.as_ref().is_some_and(|anchor| anchor.is(datum));
            u32::from(
                spare
                    && types.contains(&datum.ty)
                    && datum.access == Access::Any
                    && datum.count() > 0
                    && (datum.behind.is_none() || !datum.axes.is_empty()),
            ) * 100
        };
        let rank = self.g.choices.below(2);
        let wanted = DatumSpec {
            ty: self.g.choices.feature(types.iter().copied()),
            axes: Some(self.g.draw_axes(rank, 10, false)),
            ..DatumSpec::default()
        };
        let datum = self.find_or_declare(DatumRole::Contended, suits, wanted)?;
        let datum = self.windowed(datum);
        let used = self.acquire(datum.clone(), DatumRole::Contended, true)?;
        let count = self.executions() * if self.g.state.setting.in_loop { 3 } else { 1 };
        let (combiner, most) =
            self.combination(datum.ty, self.uses[used].bound, count, |kernel, combiner| {
                if critical {
                    kernel.g.choices.weight(combiner.operator())
                } else {
                    kernel.atomic_weight(combiner)
                }
            })?;
        let indices: Vec<Expr> = datum.live_axes().iter().map(|axis: &Axis| self.subscript(axis)).collect();
        let (x, value) = (datum.element(indices), self.contribution(combiner, datum.ty, most, 0));
        if critical {
            let body = vec![self.stmt(StmtKind::Accumulate { target: x, combiner, value })];
            block.push(
                self.stmt(StmtKind::Construct { directive: Directive::new([Leaf::Critical], []), body }),
            );
        } else if self.g.choices.wants(Trait::AtomicWrite, 10) {
            let value = self.literal(datum.ty, 9);
            self.atomic(Atomic::Write { x, value }, block);
        } else {
            self.atomic(Atomic::Update { x, combiner, value }, block);
        }
        Ok(())
    }

    /// An atomic operation on the iteration's own element, whose old value can then be looked at.
    pub(super) fn atomic_exchange(&mut self, site: Executor, block: &mut Block) -> StepResult {
        self.may_be_atomic(site)?;
        let cell = self.output(site, None, false)?;
        let (x, ty) = (self.cells[cell].path.clone(), self.cells[cell].ty);
        if !self.cells[cell].defined {
            self.assign(cell, None, block);
        }
        let scalar_reference = |kernel: &Self, path: &Path| {
            kernel.g.is_fortran()
                && kernel.g.program.designate(path).is_some_and(|found| found.ty.indirection().is_some())
        };
        require(ty.is_atomic_in(self.g.program.dialect) && !scalar_reference(self, &x))?;
        let form = self
            .g
            .choices
            .feature(EXCHANGES.into_iter().filter(|form| *form != Trait::AtomicCompare || ty.is_integer()))
            .ok_or(Setback::Unfit)?;
        let bound = self.cells[cell].bound;
        let (combiner, most) = self.combination(ty, bound, 1, Self::atomic_weight)?;

        // The other operands may not be the element itself, though they may be its neighbours.
        self.cells[cell].defined = false;
        let others = self.uses.iter().filter(|used| used.datum.path.var == x.var).map(|used| used.bound);
        let room = self.room_above(ty, others.fold(bound, i64::max)).filter(|_| form != Trait::AtomicCapture);
        let value = match self.neighbour(&x).zip(room).filter(|_| self.g.choices.chance(60)) {
            Some((neighbour, room)) => {
                Expr::binary(BinaryOp::Add, Expr::Read(neighbour), self.limited(ty, room))
            }
            None if form == Trait::AtomicCapture => self.contribution(combiner, ty, most, self.loops.len()),
            None => self.stored(ty),
        };
        let expected = self.limited(ty, 3);
        self.wrote(cell, bound.saturating_mul(2).saturating_add(self.g.cap(ty).saturating_mul(2)));

        let captures = matches!(form, Trait::AtomicRead | Trait::AtomicCapture | Trait::AtomicSwap);
        let captured = if captures { Some(self.output(site, Some(ty), true)?) } else { None };
        let v = captured.map_or(x.clone(), |captured| self.cells[captured].path.clone());
        if let Some(captured) = captured {
            if scalar_reference(self, &v) {
                self.assign(captured, None, block);
                return Ok(());
            }
            self.wrote(captured, self.cells[cell].bound);
        }
        let operation = match form {
            Trait::AtomicRead => Atomic::Read { x, v },
            Trait::AtomicWrite => Atomic::Write { x, value },
            Trait::AtomicSwap => Atomic::Swap { x, value, v },
            Trait::AtomicCapture => {
                Atomic::Capture { x, combiner, value, v, before: self.g.choices.chance(50) }
            }
            _ if self.g.is_fortran() => {
                let bound = self.cells[cell].bound;
                let mut in_variable =
                    |operand| self.in_variable(site, Bounded { expr: operand, ty, bound }, block);
                Atomic::CompareSwap { x, expected: in_variable(expected)?, value: in_variable(value)? }
            }
            _ => Atomic::CompareSwap { x, expected, value },
        };
        self.atomic(operation, block);
        Ok(())
    }

    /// `operand` as the value of a variable, which is assigned first if need be.
    fn in_variable(&mut self, site: Executor, operand: Bounded, block: &mut Block) -> StepResult<Expr> {
        if matches!(operand.expr, Expr::Read(_)) {
            return Ok(operand.expr);
        }
        let cell = self.output(site, Some(operand.ty), true)?;
        let target = self.cells[cell].path.clone();
        self.wrote(cell, operand.bound);
        block.push(self.stmt(StmtKind::Assign { target: target.clone(), value: operand.expr }));
        Ok(Expr::Read(target))
    }

    /// Another element of the same array that belongs to this iteration too.
    fn neighbour(&self, element: &Path) -> Option<Path> {
        let used = self.uses.iter().find(|used| {
            used.role == DatumRole::Output
                && used.needs_values
                && used.datum.tail.is_empty()
                && used.datum.path == element.prefix(element.steps.len().saturating_sub(1))
        })?;
        let axes = used.datum.live_axes();
        let first = axes.first().filter(|axis| axes.len() > self.loops.len() && axis.count > 1)?;
        let Some(Step::Select(subscripts)) = element.steps.last() else { return None };
        let Subscript::At(index) = subscripts[0].clone() else { return None };
        let next = match index {
            Expr::Literal(_, index) => Expr::int((index - first.lower + 1) % first.count + first.lower),
            index => {
                Expr::binary(BinaryOp::Rem, index.plus(1 - first.lower), first.extent()).plus(first.lower)
            }
        };
        Some(
            used.datum
                .select([Subscript::At(next)].into_iter().chain(subscripts[1..].iter().cloned()).collect()),
        )
    }
}
