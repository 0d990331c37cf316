//! Values that many iterations contribute to: reductions, atomics and critical sections.

use strum::IntoEnumIterator;

use super::{Kernel, Role, Site};
use crate::{
    generate::{
        data::{Access, Axis, Datum, cap},
        generator::{Generator, Setback, Step, require},
        variables::Wanted,
    },
    ir::{
        Atomic, BinaryOp, Block, Clause, Combiner, Directive, Expr, Indirection, Leaf, Path, Scalar, Scope,
        StmtKind, Trait, Type,
    },
};

/// How many statements may contribute to one accumulator.
const CONTRIBUTORS: i64 = 3;

/// Something that the loops in scope reduce.
#[derive(Clone, Debug)]
pub(super) struct Accumulator {
    /// What reduction clauses name.
    pub item: Path,
    /// Its scalars; one of an array's is picked for each contribution.
    target: Datum,
    pub combiner: Combiner,
    pub declared: bool,
    /// The bound on each contribution.
    most: i64,
    contributors: i64,
    /// The number of loops outside it.
    depth: usize,
}

impl Accumulator {
    pub fn clause(&self) -> Clause {
        Clause::Reduction { combiner: self.combiner, declared: self.declared, items: vec![self.item.clone()] }
    }
}

impl Kernel<'_, '_> {
    /// An operator for `ty` and a bound on `count` contributions that keeps the result, from `start`, in range.
    fn combination(
        &mut self,
        ty: Scalar,
        start: i64,
        count: i64,
        allowed: impl Fn(&Self, Combiner) -> u32,
    ) -> Step<(Combiner, i64)> {
        let parts = if ty.is_complex() { 2 } else { 1 };
        let room = |combiner| match combiner {
            Combiner::Add => {
                ((ty.limit().min(1 << 40) / parts - start) / (count.max(1) * CONTRIBUTORS)).min(cap(ty))
            }
            Combiner::Mul => i64::from(start.max(1).saturating_mul(parts << CONTRIBUTORS) <= ty.limit()),
            _ if start > ty.limit() / 2 && ty.is_numeric() => 0,
            _ => cap(ty),
        };
        let fits = |combiner: &Combiner| combiner.operator().result(ty) == Some(ty) && room(*combiner) > 0;
        let options: Vec<_> =
            Combiner::iter().filter(fits).map(|combiner| (combiner, allowed(self, combiner))).collect();
        let combiner = self.g.choices.weighted(options).ok_or(Setback::Unfit)?;
        Ok((combiner, room(combiner)))
    }

    /// A contribution that changes the result without swamping it.
    fn contribution(&mut self, combiner: Combiner, ty: Scalar, most: i64, depth: usize) -> Expr {
        let position = self.loops[depth..]
            .iter()
            .map(|counter| Expr::read(counter.var).plus(-counter.axis.lower))
            .reduce(|sum, position| Expr::binary(BinaryOp::Add, sum, position));
        let first = |position| Expr::binary(BinaryOp::Less, position, Expr::int(1));
        match (combiner, position) {
            // Few factors may be above 1; the others only flip the sign.
            (Combiner::Mul, Some(position))
                if self.repeats == 1
                    && self.g.choices.allows(Trait::Choose)
                    && (ty.is_unsigned() || self.g.choices.chance(50)) =>
            {
                Expr::Choose(Box::new([first(position), Expr::Literal(ty, 2), Expr::Literal(ty, 1)]))
            }
            (Combiner::Mul, Some(position)) if !ty.is_unsigned() => {
                let odd = Expr::binary(
                    BinaryOp::Rem,
                    Expr::binary(BinaryOp::Rem, position, Expr::int(3)),
                    Expr::int(2),
                );
                let sign =
                    Expr::binary(BinaryOp::Sub, Expr::int(1), Expr::binary(BinaryOp::Mul, Expr::int(2), odd));
                if ty == Scalar::I32 { sign } else { Expr::Convert(ty, Box::new(sign)) }
            }
            (Combiner::Mul, _) => Expr::Literal(ty, if ty.is_unsigned() { 1 } else { -1 }),
            (Combiner::Or, Some(position)) if self.g.choices.chance(50) => first(position),
            _ => self.limited(ty, most),
        }
    }

    /// Starts a reduction whose result the host sees, over `count` iterations.
    pub(super) fn shared_accumulator(&mut self, count: i64) -> Step {
        let (openmp, fortran) = (self.g.is_openmp(), self.g.is_fortran());
        let arrays = self.g.choices.wants(Trait::ArrayReduction, 25);
        let records = self.g.choices.on(Trait::DeclaredReduction);
        let anchor = self.anchor.as_ref().map(|anchor| anchor.path.var);
        let suits = |g: &Generator, datum: &Datum| {
            let (program, variable) = (&g.state.program, g.variable(datum.path.var));
            let uniform = matches!(&variable.ty, Type::Record(id) if records && program.records[id].mapper.is_none() && program.records[id].fields.iter().all(|field| field.ty == Type::Scalar(datum.ty)));
            let storage = match datum.behind {
                None => true,
                Some(Indirection::Allocatable) => openmp,
                Some(Indirection::Pointer) => !fortran,
            };
            let shape = if datum.axes.is_empty() {
                !arrays
            } else {
                arrays && (1..=33).contains(&datum.without_window().count())
            };
            let plain = variable.declared.is_none()
                && variable.scope != Scope::Common
                && datum.access == Access::Any
                && Some(datum.path.var) != anchor;
            u32::from(
                (datum.is_variable() || uniform)
                    && storage
                    && shape
                    && plain
                    && datum.ty != Scalar::Char
                    && (openmp || datum.ty != Scalar::F16),
            ) * if uniform { 400 } else { 100 }
        };
        let axes = if arrays { self.g.draw_axes(1, 10, false) } else { Vec::new() };
        let datum = self.find_or_declare(
            Role::Result,
            suits,
            Wanted { axes: Some(axes), variable: true, ..Wanted::default() },
        )?;
        let datum = if self.g.choices.on(Trait::SectionReduction) {
            self.windowed(datum)
        } else {
            datum.without_window()
        };
        let (is_record, item) = (!datum.is_variable(), self.g.item(&datum));
        require(item.steps.is_empty() || is_record || self.g.choices.allows(Trait::SectionReduction))?;
        require(datum.behind.is_none() || !fortran || self.g.choices.allows(Trait::PrivateDescriptor))?;

        let members: Vec<Datum> = self
            .g
            .state
            .data
            .iter()
            .filter(|other| is_record && other.path.var == datum.path.var && !other.is(&datum))
            .cloned()
            .collect();
        let uses = self.uses.len();
        let started = (|| {
            let mut start = 0;
            for member in members.into_iter().chain([datum.clone()]) {
                let used = self.acquire(member, Role::Result, true)?;
                start = start.max(self.uses[used].bound);
            }
            let declarable = |combiner| matches!(combiner, Combiner::Add | Combiner::Mul);
            let repeats = if self.g.state.setting.in_loop { 3 } else { 1 };
            let (combiner, most) =
                self.combination(datum.ty, start, count * repeats, |kernel, combiner| {
                    kernel.g.choices.weight(combiner) * u32::from(!is_record || declarable(combiner))
                })?;
            let declared =
                is_record || (declarable(combiner) && self.g.choices.wants(Trait::DeclaredReduction, 15));
            let item = if is_record { datum.path.var.into() } else { item };
            self.accumulators.push(Accumulator {
                item,
                target: datum,
                combiner,
                declared,
                most,
                contributors: 0,
                depth: 0,
            });
            Ok(())
        })();
        if started.is_err() {
            self.uses.truncate(uses);
        }
        started
    }

    /// Starts a reduction into a temporary, over the `count` iterations of the loops that follow.
    pub(super) fn local_accumulator(&mut self, count: i64, block: &mut Block) -> Step<usize> {
        let ty = Some(self.g.scalar_type())
            .filter(|ty| *ty != Scalar::Char && (self.g.is_openmp() || *ty != Scalar::F16))
            .unwrap_or(Scalar::I32);
        let (combiner, most) =
            self.combination(ty, 3, count, |kernel, combiner| kernel.g.choices.weight(combiner))?;
        let cell = self.fresh_temporary(ty)?;
        let item = self.cells[cell].path.clone();
        let value = self.literal(ty, 3);
        block.push(self.stmt(StmtKind::Assign { target: item.clone(), value }));
        self.cells[cell].bound = if combiner == Combiner::Add {
            3 + most * count * CONTRIBUTORS
        } else {
            (cap(ty) * 2).max(3 << CONTRIBUTORS)
        };
        let target = Datum::new(item.clone(), Vec::new(), ty);
        self.accumulators.push(Accumulator {
            item,
            target,
            combiner,
            declared: false,
            most,
            contributors: 0,
            depth: self.loops.len(),
        });
        Ok(cell)
    }

    fn accumulate(&mut self, index: usize, block: &mut Block) -> Step {
        let Accumulator { target, combiner, most, contributors, depth, .. } =
            self.accumulators[index].clone();
        require(contributors < CONTRIBUTORS)?;
        self.accumulators[index].contributors += 1;
        let indices: Vec<Expr> = target.live_axes().iter().map(|axis| self.subscript(axis)).collect();
        let value = self.contribution(combiner, target.ty, most, depth);
        block.push(self.stmt(StmtKind::Accumulate { target: target.element(indices), combiner, value }));
        Ok(())
    }

    pub(super) fn accumulate_any(&mut self, block: &mut Block) -> Step {
        require(!self.accumulators.is_empty())?;
        let index = self.g.choices.below(self.accumulators.len());
        self.accumulate(index, block)
    }

    /// Contributes to each accumulator that has had nothing yet.
    pub(super) fn feed_accumulators(&mut self, block: &mut Block) -> Step {
        let unfed: Vec<usize> = (0..self.accumulators.len())
            .filter(|index| self.accumulators[*index].contributors == 0)
            .collect();
        unfed.into_iter().try_for_each(|index| self.accumulate(index, block))
    }

    fn may_be_atomic(&self, site: Site) -> Step {
        require(
            !site.unordered && !site.redundant && (!site.in_simd || self.g.choices.on(Trait::NestedInSimd)),
        )
    }

    fn is_atomic_type(&self, ty: Scalar) -> bool {
        let native =
            matches!(ty, Scalar::I32 | Scalar::I64 | Scalar::U32 | Scalar::U64 | Scalar::F32 | Scalar::F64);
        native || (ty.is_integer() && self.g.is_openmp()) || (ty == Scalar::Logical && self.g.is_fortran())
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
    pub(super) fn contended_update(&mut self, site: Site, block: &mut Block) -> Step {
        self.may_be_atomic(site)?;
        require(self.routine.is_none())?;
        let critical =
            site.in_parallel && !site.in_league && !site.in_simd && self.g.choices.wants(Leaf::Critical, 50);
        require(critical || self.g.choices.on(Trait::AtomicUpdate))?;
        let types: Vec<Scalar> = Scalar::iter()
            .filter(|ty| *ty != Scalar::Char && (critical || self.is_atomic_type(*ty)))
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
        let wanted = Wanted {
            ty: self.g.choices.feature(types.iter().copied()),
            axes: Some(self.g.draw_axes(rank, 10, false)),
            ..Wanted::default()
        };
        let datum = self.find_or_declare(Role::Contended, suits, wanted)?;
        let datum = self.windowed(datum);
        let used = self.acquire(datum.clone(), Role::Contended, true)?;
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
    pub(super) fn atomic_exchange(&mut self, site: Site, block: &mut Block) -> Step {
        self.may_be_atomic(site)?;
        let cell = self.output(site, None, false)?;
        let (x, ty) = (self.cells[cell].path.clone(), self.cells[cell].ty);
        if !self.cells[cell].defined {
            self.assign(cell, None, block);
        }
        let scalar_reference = |kernel: &Self, path: &Path| {
            kernel.g.is_fortran()
                && kernel
                    .g
                    .state
                    .program
                    .designate(path)
                    .is_some_and(|found| found.ty.indirection().is_some())
        };
        require(self.is_atomic_type(ty) && !scalar_reference(self, &x))?;
        let forms = [
            Trait::AtomicRead,
            Trait::AtomicWrite,
            Trait::AtomicCapture,
            Trait::AtomicSwap,
            Trait::AtomicCompare,
        ];
        let form = self
            .g
            .choices
            .feature(forms.into_iter().filter(|form| *form != Trait::AtomicCompare || ty.is_integer()))
            .ok_or(Setback::Unfit)?;
        let bound = self.cells[cell].bound;
        let (combiner, most) = self.combination(ty, bound, 1, Self::atomic_weight)?;

        // The other operands may not be the element itself, though they may be its neighbours.
        self.cells[cell].defined = false;
        let neighbour = self
            .neighbour(&x)
            .filter(|_| ty.is_numeric() && bound <= ty.limit() / 4 && self.g.choices.chance(60));
        let mut value = if form == Trait::AtomicCapture {
            self.contribution(combiner, ty, most, self.loops.len())
        } else {
            self.stored(ty)
        };
        if let Some(neighbour) = neighbour.filter(|_| form != Trait::AtomicCapture) {
            value = Expr::binary(BinaryOp::Add, Expr::Read(neighbour), value);
        }
        let expected = self.limited(ty, 3);
        self.wrote(cell, bound.saturating_mul(2).saturating_add(cap(ty) * 2));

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
            _ => Atomic::CompareSwap { x, expected, value },
        };
        self.atomic(operation, block);
        Ok(())
    }

    /// Another element of the same array that belongs to this iteration too.
    fn neighbour(&self, element: &Path) -> Option<Path> {
        let used = self.uses.iter().find(|used| {
            used.role == Role::Output
                && used.needs_values
                && used.datum.tail.is_empty()
                && used.datum.path == element.prefix(element.steps.len().saturating_sub(1))
        })?;
        let axes = used.datum.live_axes();
        let first = axes.first().filter(|axis| axes.len() > self.loops.len() && axis.count > 1)?;
        let Some(crate::ir::Step::Select(subscripts)) = element.steps.last() else { return None };
        let crate::ir::Subscript::At(index) = subscripts[0].clone() else { return None };
        let next = match index {
            Expr::Literal(_, index) => Expr::int((index - first.lower + 1) % first.count + first.lower),
            index => {
                Expr::binary(BinaryOp::Rem, index.plus(1 - first.lower), first.extent()).plus(first.lower)
            }
        };
        Some(used.datum.select(
            [crate::ir::Subscript::At(next)].into_iter().chain(subscripts[1..].iter().cloned()).collect(),
        ))
    }
}
