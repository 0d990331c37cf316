//! Reductions, and contributions to them that cannot overflow.

use strum::IntoEnumIterator;

use super::{DatumRole, EnclosingLoop, Kernel, expressions::Bounded};
use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult, require},
        variables::DatumSpec,
    },
    ir::{BinaryOp, Block, Clause, Combiner, Expr, Indirection, Path, Scalar, Scope, StmtKind, Trait, Type},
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
    pub(crate) fn clause(&self) -> Clause {
        Clause::Reduction { combiner: self.combiner, declared: self.declared, items: vec![self.item.clone()] }
    }
}

impl Kernel<'_, '_> {
    /// An operator for `ty` and a bound on `count` contributions that keeps the result, from `start`, in range.
    pub(super) fn combination(
        &mut self,
        ty: Scalar,
        start: i64,
        count: i64,
        allowed: impl Fn(&Self, Combiner) -> u32,
    ) -> StepResult<(Combiner, i64)> {
        let parts = if ty.is_complex() { 2 } else { 1 };
        let cap = self.g.cap(ty);
        let room = |combiner| match combiner {
            _ if ty.wraps() || !ty.is_numeric() => cap,
            Combiner::Add => ((ty.limit() / parts - start) / (count.max(1) * CONTRIBUTORS)).min(cap),
            Combiner::Mul => i64::from(start.max(1) <= ty.limit() / (parts << CONTRIBUTORS)),
            Combiner::Min | Combiner::Max => cap,
            _ if ty.is_unsigned() => cap,
            // The bits of two negative numbers can give the one value that is too low.
            _ => cap.min(ty.limit() / 2) * i64::from(start <= ty.limit() / 2),
        };
        let fits = |combiner: &Combiner| combiner.operator().result(ty) == Some(ty) && room(*combiner) > 0;
        let options: Vec<_> =
            Combiner::iter().filter(fits).map(|combiner| (combiner, allowed(self, combiner))).collect();
        let combiner = self.g.choices.weighted(options).ok_or(Setback::Unfit)?;
        Ok((combiner, room(combiner)))
    }

    /// A contribution that changes the result without swamping it.
    pub(super) fn contribution(&mut self, combiner: Combiner, ty: Scalar, most: i64, depth: usize) -> Expr {
        let position = self.loops[depth..]
            .iter()
            .map(EnclosingLoop::position)
            .reduce(|sum, position| Expr::binary(BinaryOp::Add, sum, position));
        let first = |position| Expr::binary(BinaryOp::Less, position, Expr::int(1));
        match (combiner, position) {
            // Few factors may be above 1; the others only flip the sign.
            (Combiner::Mul, _)
                if ty.wraps() && most == ty.limit() && self.g.choices.allows(BinaryOp::BitOr) =>
            {
                // Odd factors never multiply to zero.
                Expr::binary(BinaryOp::BitOr, self.limited(ty, most), Expr::Literal(ty, 1))
            }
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
            _ => self.swept_element(ty, most).unwrap_or_else(|| self.limited(ty, most)),
        }
    }

    /// Mostly, the iteration's own element of the array that the nest goes through.
    fn swept_element(&mut self, ty: Scalar, most: i64) -> Option<Expr> {
        let (array, bound) =
            self.swept.clone().filter(|_| self.routine.is_none() && self.g.choices.chance(80))?;
        let axes = array.live_axes();
        let covers = self.loops.iter().map(|counter| counter.axis).eq(axes.iter().rev().copied());
        let expr = Expr::Read(array.element(covers.then(|| self.own_subscripts(&axes))?));
        self.fit(Bounded { expr, ty: array.ty, bound }, ty, most).ok()
    }

    /// Starts a reduction whose result the host sees, over `count` iterations.
    pub(super) fn shared_accumulator(&mut self, count: i64) -> StepResult {
        let (openmp, fortran) = (self.g.is_openmp(), self.g.is_fortran());
        let arrays = self.g.choices.wants(Trait::ArrayReduction, 25);
        let records = self.g.choices.on(Trait::DeclaredReduction);
        let anchor = self.anchor.as_ref().map(|anchor| anchor.path.var);
        let suits = |g: &Generator, datum: &Datum| {
            let (program, variable) = (&g.program, g.variable(datum.path.var));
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
            DatumRole::Result,
            suits,
            DatumSpec { axes: Some(axes), variable: true, ..DatumSpec::default() },
        )?;
        let datum = if self.g.choices.on(Trait::SectionReduction) {
            Some(self.windowed(datum)).filter(|datum| datum.count() > 0).ok_or(Setback::Unfit)?
        } else {
            datum.without_window()
        };
        let element = (datum.is_variable()
            && !datum.axes.is_empty()
            && datum.count() > 0
            && self.g.choices.allows(Trait::SectionReduction))
        .then(|| self.g.choices.wants(Trait::ElementReduction, 35).then(|| self.one_element(&datum)))
        .flatten();
        let (is_record, item) =
            (!datum.is_variable(), element.clone().unwrap_or_else(|| self.g.item(&datum)));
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
                let used = self.acquire(member, DatumRole::Result, true)?;
                start = start.max(self.uses[used].bound);
            }
            let repeats = if self.g.state.setting.in_loop { 3 } else { 1 };
            let (combiner, most) =
                self.combination(datum.ty, start, count * repeats, |kernel, combiner| {
                    kernel.g.choices.weight(combiner)
                })?;
            let declared = is_record || self.g.choices.wants(Trait::DeclaredReduction, 15);
            let item = if is_record { datum.path.var.into() } else { item };
            self.accumulators.push(Accumulator {
                item,
                target: element.map_or(datum.clone(), |element| Datum::new(element, Vec::new(), datum.ty)),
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

    /// The last element of a datum's window, whose subscript a variable may give.
    fn one_element(&mut self, datum: &Datum) -> Path {
        let axes = datum.live_axes();
        let last = |axis: &Axis| {
            let holder =
                self.g.choices.wants(Trait::OpaqueBound, 60).then(|| self.size_holder(axis.size)).flatten();
            holder.map_or(Expr::Size(axis.size), Expr::Read).plus(axis.lower - axis.trim - 1)
        };
        datum.element(Vec::from_iter(axes.iter().map(last)))
    }

    /// Starts a reduction into a temporary, over the `count` iterations of the loops that follow.
    pub(super) fn local_accumulator(&mut self, count: i64, block: &mut Block) -> StepResult<usize> {
        let ty = Some(self.g.scalar_type())
            .filter(|ty| *ty != Scalar::Char && (self.g.is_openmp() || *ty != Scalar::F16))
            .unwrap_or(Scalar::I32);
        let (combiner, most) =
            self.combination(ty, 3, count, |kernel, combiner| kernel.g.choices.weight(combiner))?;
        let cell = self.fresh_temporary(ty)?;
        let item = self.cells[cell].path.clone();
        let value = self.literal(ty, 3);
        block.push(self.stmt(StmtKind::Assign { target: item.clone(), value }));
        let bound = if combiner == Combiner::Add {
            most.saturating_mul(count * CONTRIBUTORS).saturating_add(3)
        } else {
            self.g.cap(ty).saturating_mul(2).max(3 << CONTRIBUTORS)
        };
        self.cells[cell].bound = bound.min(ty.limit());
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

    fn accumulate(&mut self, index: usize, block: &mut Block) -> StepResult {
        let Accumulator { target, combiner, most, contributors, depth, .. } =
            self.accumulators[index].clone();
        require(contributors < CONTRIBUTORS)?;
        self.accumulators[index].contributors += 1;
        let indices: Vec<Expr> = target.live_axes().iter().map(|axis| self.subscript(axis)).collect();
        let value = self.contribution(combiner, target.ty, most, depth);
        block.push(self.stmt(StmtKind::Accumulate { target: target.element(indices), combiner, value }));
        Ok(())
    }

    pub(super) fn accumulate_any(&mut self, block: &mut Block) -> StepResult {
        require(!self.accumulators.is_empty())?;
        let index = self.g.choices.below(self.accumulators.len());
        self.accumulate(index, block)
    }

    /// Contributes to each accumulator that has had nothing yet.
    pub(super) fn feed_accumulators(&mut self, block: &mut Block) -> StepResult {
        let unfed: Vec<usize> = (0..self.accumulators.len())
            .filter(|index| self.accumulators[*index].contributors == 0)
            .collect();
        unfed.into_iter().try_for_each(|index| self.accumulate(index, block))
    }
}
