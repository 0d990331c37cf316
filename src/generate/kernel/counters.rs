//! Loop counters: their types, and where in its type's range a loop runs.

use super::{HostIteration, Kernel};
use crate::{
    generate::{
        data::Axis,
        generator::{Setback, StepResult},
        magnitudes::is_wide,
    },
    ir::{BinaryOp, Expr, Scalar, Trait, VarId},
};

const NAMES: [&str; 5] = ["i", "j", "k", "l", "m"];

/// A loop that encloses the code being written.
#[derive(Clone, Copy, Debug)]
pub(super) struct EnclosingLoop {
    pub var: VarId,
    pub ty: Scalar,
    /// The counter's value at the first position of the axis, as a literal of its type.
    origin: i64,
    pub axis: Axis,
    /// Whether it visits every position of its axis.
    pub complete: bool,
}

impl From<HostIteration> for EnclosingLoop {
    fn from(HostIteration { counter, axis }: HostIteration) -> Self {
        Self { var: counter, ty: Scalar::I32, origin: axis.lower, axis, complete: true }
    }
}

impl EnclosingLoop {
    /// The same, which visits every position of its axis or not.
    pub(super) fn visiting(self, complete: bool) -> Self {
        Self { complete, ..self }
    }

    /// How far along its axis the current iteration is, as an `I32` from 0.
    pub(super) fn position(&self) -> Expr {
        let (counter, narrow) = (Expr::read(self.var), |wide| Expr::Convert(Scalar::I32, Box::new(wide)));
        match self.ty {
            Scalar::I32 => counter.plus(-self.origin),
            _ if self.origin == self.axis.lower => narrow(counter).plus(-self.origin),
            ty => narrow(Expr::binary(BinaryOp::Sub, counter, Expr::Literal(ty, self.origin))),
        }
    }

    /// The counter's value at an `I32` subscript of the axis.
    pub(super) fn at(&self, subscript: Expr) -> Expr {
        let widen = |narrow| Expr::Convert(self.ty, Box::new(narrow));
        match (self.ty, subscript) {
            (Scalar::I32, subscript) => subscript.plus(self.origin - self.axis.lower),
            (ty, Expr::Literal(_, subscript)) => {
                Expr::Literal(ty, self.origin.wrapping_add(subscript - self.axis.lower))
            }
            (_, subscript) if self.origin == self.axis.lower => widen(subscript),
            (ty, subscript) => Expr::binary(
                BinaryOp::Add,
                widen(subscript.plus(-self.axis.lower)),
                Expr::Literal(ty, self.origin),
            ),
        }
    }

    /// How far from zero the counter gets.
    pub(super) fn bound(&self) -> i64 {
        let first = self.ty.integer(self.origin);
        first.abs().max((first + i128::from(self.axis.count - 1)).abs()).try_into().unwrap_or(i64::MAX)
    }
}

impl Kernel<'_, '_> {
    /// The counter of the next loop. A `plain` one is an `I32` that runs through the axis's own subscripts.
    pub(super) fn next_counter(
        &mut self,
        axis: Axis,
        plain: bool,
        descends: bool,
    ) -> StepResult<EnclosingLoop> {
        let name = NAMES.get(self.loops.len()).ok_or(Setback::Unfit)?;
        let choices = &mut self.g.choices;
        let wide = (!plain && choices.wants(Trait::WideCounter, 15))
            .then(|| choices.feature([Scalar::I64, Scalar::U32, Scalar::U64]))
            .flatten();
        let ty = wide.unwrap_or(Scalar::I32);
        // Past its last iteration a counter takes one more step, which must stay in range.
        let margin = choices.among(&[16, 16, 100, 1100]);
        let wraps = ty.is_unsigned() && (descends || axis.lower < 0 || axis.count == 0);
        let mut origin = i128::from(if wraps { margin } else { axis.lower });
        if !plain && is_wide(self.g.cap(ty)) && self.g.choices.chance(if wide.is_some() { 50 } else { 4 }) {
            let (range, count, margin) = (ty.range(), i128::from(axis.count), i128::from(margin));
            let across = [31, 32, 63].map(|bit| (1 << bit) - count / 2);
            let origins = across.into_iter().chain([range.start() + margin, range.end() - margin - count]);
            let fitting: Vec<i128> =
                origins.filter(|origin| origin + count + margin <= *range.end()).collect();
            origin = self.g.choices.among(&fitting);
        }
        let suffix = match ty {
            Scalar::I64 => "l",
            Scalar::U32 => "u",
            Scalar::U64 => "z",
            _ => "",
        };
        let var = self.g.counter(&format!("{name}{suffix}"), ty);
        Ok(EnclosingLoop { var, ty, origin: origin as i64, axis, complete: true })
    }
}
