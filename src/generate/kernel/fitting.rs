//! Makes an operand of any type and size fit where it is to go.

use super::{Kernel, expressions::Bounded};
use crate::{
    generate::{
        generator::{StepResult, require},
        magnitudes::is_wide,
    },
    ir::{BinaryOp, Expr, Scalar, Trait},
};

impl Bounded {
    fn converted(self, ty: Scalar) -> Self {
        let expr = if self.ty == ty { self.expr } else { Expr::Convert(ty, Box::new(self.expr)) };
        Self { expr, ty, ..self }
    }

    fn with(self, op: BinaryOp, constant: i64, bound: i64) -> Self {
        Self { expr: Expr::binary(op, self.expr, Expr::Literal(self.ty, constant)), bound, ..self }
    }

    fn remainder(self, modulus: i64) -> Self {
        self.with(BinaryOp::Rem, modulus, modulus - 1)
    }
}

impl Kernel<'_, '_> {
    /// Turns an operand into a value of `ty` within `most`, keeping what it can of the information.
    pub(super) fn fit(&mut self, mut operand: Bounded, ty: Scalar, most: i64) -> StepResult<Expr> {
        let from = operand.ty;
        if !from.is_integer() || from.is_unsigned() {
            operand.bound = operand.bound.min(from.limit());
        }
        // The largest bound stands for any value, and C's least one is beyond the others.
        let is_within = operand.bound <= most && (operand.bound < i64::MAX || from == ty);
        if from == ty && (is_within || !ty.is_numeric()) {
            return Ok(operand.expr);
        }
        if from == Scalar::Logical {
            require(self.g.choices.on(Trait::Choose))?;
            return Ok(Expr::Choose(Box::new([
                operand.expr,
                self.literal(ty, most),
                self.literal(ty, most),
            ])));
        }
        if from == Scalar::Char {
            operand = Bounded { bound: from.limit(), ..operand }.converted(Scalar::I32);
        }
        let is_within = is_within && operand.bound <= most;
        if is_within && ty.is_real() && from.is_real() && self.g.exponent(from) == self.g.exponent(ty) {
            return Ok(operand.converted(ty).expr);
        }
        // A real that is cut to an integer may lose its fraction on the way.
        let truncates = ty.is_integer() && self.g.multiplies(from) && self.g.choices.chance(30);
        if !truncates {
            operand.expr = self.g.as_whole(from, operand.expr);
        }
        let signs_agree = from.is_unsigned() || !ty.is_unsigned();
        let wraps = ty.is_unsigned() && most >= ty.limit() && operand.ty.is_integer();
        if !(wraps || (ty.is_numeric() && is_within && signs_agree)) {
            operand = self.narrowed(operand, ty, most)?;
        }
        Ok(self.g.as_units(ty, operand.converted(ty).expr))
    }

    /// Takes the remainder of a whole number, in a signed integer of 32 or 64 bits.
    fn narrowed(&mut self, mut operand: Bounded, ty: Scalar, most: i64) -> StepResult<Bounded> {
        let most = if ty.is_unsigned() { most / 2 } else { most };
        require(most >= 1 || !ty.is_numeric())?;
        let is_small = !is_wide(most) || self.g.choices.chance(20);
        let largest = if is_small {
            most.min(self.g.choices.among(&[6, 12, 30, 96]))
        } else {
            self.g.wide_magnitude(most)
        };
        if operand.ty == Scalar::U64 {
            operand = operand.remainder(largest.clamp(96, i64::MAX - 1) + 1);
        }
        if !matches!(operand.ty, Scalar::I32 | Scalar::I64) {
            let is_short = operand.bound <= Scalar::I32.limit();
            require(is_short || self.g.choices.allows(Scalar::I64))?;
            operand = operand.converted(if is_short { Scalar::I32 } else { Scalar::I64 });
        }
        let largest = largest.min(operand.ty.limit() / 2);
        Ok(match ty {
            Scalar::Logical => {
                let odd = operand.remainder(self.g.choices.between(2, 5));
                Bounded { ty, ..odd.with(BinaryOp::Less, 1, 1) }
            }
            Scalar::Char => {
                operand.remainder(12).converted(Scalar::I32).with(BinaryOp::Add, b'm'.into(), ty.limit())
            }
            _ if ty.is_unsigned() => operand.remainder(largest + 1).with(BinaryOp::Add, largest, 2 * largest),
            _ => operand.remainder(largest + 1),
        })
    }
}
