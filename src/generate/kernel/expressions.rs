//! Expressions whose value stays within a given bound.

use strum::IntoEnumIterator;

use super::Kernel;
use crate::{
    generate::{
        data::{Axis, Datum},
        generator::{Setback, StepResult, require},
        magnitudes::{bits, is_wide},
    },
    ir::{BinaryOp, Expr, Scalar, Trait, UnaryOp},
};

/// An expression of some type, no part of whose value is further from zero than `bound`.
#[derive(Clone)]
pub(super) struct Bounded {
    pub expr: Expr,
    pub ty: Scalar,
    pub bound: i64,
}

#[derive(Clone, Copy)]
enum ExprForm {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Choose,
}

#[derive(Clone, Copy)]
enum OperandKind {
    Input,
    Cell,
    Counter,
    Literal,
    Sum,
}

impl Kernel<'_, '_> {
    /// An expression of the usual depth that a statement may store.
    pub(super) fn stored(&mut self, ty: Scalar) -> Expr {
        self.limited(ty, self.g.cap(ty))
    }

    pub(super) fn limited(&mut self, ty: Scalar, most: i64) -> Expr {
        let depth = self.g.choices.within(&self.g.sizes.expression_depth);
        self.expression(ty, most, depth, &[])
    }

    /// With a `shape`, operands may be array sections of it.
    pub(super) fn expression(&mut self, ty: Scalar, most: i64, depth: u32, shape: &[Axis]) -> Expr {
        let compound = (depth > 0 && (most >= 4 || !ty.is_numeric()))
            .then(|| self.compound(ty, most, depth - 1, shape).ok())
            .flatten();
        compound.unwrap_or_else(|| self.leaf(ty, most, shape))
    }

    fn compound(&mut self, ty: Scalar, most: i64, depth: u32, shape: &[Axis]) -> StepResult<Expr> {
        use BinaryOp::*;
        let choices = &self.g.choices;
        let comparison = |op| matches!(op, Equal | NotEqual | Less | LessEqual);
        let gives = |op: &BinaryOp| match op {
            Complex => ty.is_complex() && choices.allows(ty.part()),
            Sub => ty.is_numeric() && (!ty.is_unsigned() || ty.wraps()),
            _ => op.result(ty) == Some(ty) || (ty == Scalar::Logical && comparison(*op)),
        };
        let unary = |op: &UnaryOp| {
            op.result(ty) == Some(ty)
                || (*op == UnaryOp::Imaginary && matches!(ty, Scalar::F32 | Scalar::F64))
        };
        let forms: Vec<(ExprForm, u32)> = BinaryOp::iter()
            .filter(gives)
            .map(|op| (ExprForm::Binary(op), choices.weight(op)))
            .chain(UnaryOp::iter().filter(unary).map(|op| (ExprForm::Unary(op), choices.scaled(op, 50))))
            .chain([(ExprForm::Choose, choices.scaled(Trait::Choose, 50))])
            .collect();
        let divisor = |kernel: &mut Self, small: i64| {
            let is_small = !is_wide(most) || kernel.g.choices.chance(40);
            Expr::Literal(
                ty,
                if is_small {
                    kernel.g.choices.between(2, most.min(small))
                } else {
                    kernel.g.wide_magnitude(most).max(2)
                },
            )
        };
        // Then any result will do.
        let wraps = ty.wraps() && most >= ty.limit();
        Ok(match self.g.choices.weighted(forms).ok_or(Setback::Unfit)? {
            ExprForm::Choose => {
                let condition = self.expression(Scalar::Logical, 1, depth, shape);
                Expr::Choose(Box::new([
                    condition,
                    self.expression(ty, most, depth, shape),
                    self.leaf(ty, most, shape),
                ]))
            }
            ExprForm::Unary(UnaryOp::Imaginary) => {
                let complex = if ty == Scalar::F32 { Scalar::C32 } else { Scalar::C64 };
                require(self.g.choices.on(complex))?;
                let whole = self.expression(complex, most.min(self.g.cap(complex)), depth, shape);
                self.g.as_units(ty, Expr::Unary(UnaryOp::Imaginary, Box::new(whole)))
            }
            ExprForm::Unary(op) => Expr::Unary(op, Box::new(self.expression(ty, most - 1, depth, shape))),
            ExprForm::Binary(op) if comparison(op) => self.comparison(op, depth, shape),
            ExprForm::Binary(Complex) => {
                let [real, imaginary] = [depth, 0].map(|depth| {
                    let part = self.expression(ty.part(), most, depth, shape);
                    self.g.as_whole(ty.part(), part)
                });
                Expr::binary(Complex, real, imaginary)
            }
            ExprForm::Binary(op @ (Add | Sub | Mul)) if wraps || (op == Sub && ty.wraps()) => {
                let [left, right] = [depth, 0].map(|depth| self.expression(ty, self.g.cap(ty), depth, shape));
                let any = Expr::binary(op, left, right);
                if wraps { any } else { Expr::binary(Rem, any, divisor(self, 99)) }
            }
            ExprForm::Binary(op @ (Div | Rem | Modulo)) => {
                let dividend = self.expression(
                    ty,
                    if op == Div { most } else { most.max(self.g.cap(ty)) },
                    depth,
                    shape,
                );
                Expr::binary(op, dividend, divisor(self, 13))
            }
            ExprForm::Binary(op @ (ShiftLeft | ShiftRight)) => {
                require(ty.is_unsigned() || self.g.choices.on(UnaryOp::Abs))?;
                let count = self.g.choices.between(1, bits(most) - i64::from(!wraps) - 1);
                let room = if wraps {
                    most
                } else if op == ShiftLeft {
                    most >> count
                } else {
                    most - 1
                };
                let operand = self.expression(ty, room, depth, shape);
                let operand =
                    if ty.is_unsigned() { operand } else { Expr::Unary(UnaryOp::Abs, Box::new(operand)) };
                Expr::binary(op, operand, Expr::Literal(ty, count))
            }
            ExprForm::Binary(Mul) => self.product(ty, most, depth, shape),
            ExprForm::Binary(op) => {
                let halves = matches!(op, Add | Sub) || (matches!(op, BitAnd | BitOr | BitXor) && !wraps);
                let (each, shallower) =
                    (if halves { most / 2 } else { most }, self.g.choices.between(0, depth.into()));
                Expr::binary(
                    op,
                    self.expression(ty, each, depth, shape),
                    self.expression(ty, each, shallower as u32, shape),
                )
            }
        })
    }

    /// The right factor is a whole number, so that the product has the left one's unit.
    fn product(&mut self, ty: Scalar, most: i64, depth: u32, shape: &[Axis]) -> Expr {
        let room = if ty.is_complex() { most / 4 } else { most };
        let largest = if is_wide(room) {
            1 << self.g.choices.between(1, bits(room) / 2)
        } else {
            room.isqrt().clamp(2, 9)
        };
        let factor = self.g.choices.between(2, largest).min(room);
        let left = self.expression(ty, room / factor, depth, shape);
        let shallower = self.g.choices.between(0, depth.into()) as u32;
        let right = if self.g.multiplies(ty) {
            let units = self.expression(ty, factor, shallower, shape);
            self.g.as_whole(ty, units)
        } else {
            Expr::Convert(ty, Box::new(self.expression(Scalar::I32, factor, shallower, shape)))
        };
        Expr::binary(BinaryOp::Mul, left, right)
    }

    /// Compares operands that are small enough to be equal at times, or else are ordered.
    fn comparison(&mut self, op: BinaryOp, depth: u32, shape: &[Axis]) -> Expr {
        let ty = Some(self.g.scalar_type())
            .filter(|ty| op.result(*ty).is_some() && *ty != Scalar::Logical)
            .unwrap_or(Scalar::I32);
        let orders = matches!(op, BinaryOp::Less | BinaryOp::LessEqual)
            && ty.is_numeric()
            && self.g.choices.chance(50);
        let widest = self.g.cap(ty).min(if ty.is_real() { ty.limit() / 2 } else { ty.limit() });
        let most = if orders { widest } else { self.g.choices.among(&[3, 7, 20]) };
        let left = self.expression(ty, most, depth, shape);
        let right = Some(self.leaf(ty, most, shape))
            .filter(|right| *right != left)
            .unwrap_or_else(|| self.literal(ty, most));
        Expr::binary(op, left, right)
    }

    pub(super) fn condition(&mut self) -> Expr {
        let depth = self.g.choices.between(0, 2) as u32;
        self.expression(Scalar::Logical, 1, depth, &[])
    }

    fn leaf(&mut self, ty: Scalar, most: i64, shape: &[Axis]) -> Expr {
        let found = (0..3).find_map(|_| {
            let operand = self.operand(ty, shape).ok()?;
            self.fit(operand, ty, most).ok()
        });
        found.unwrap_or_else(|| self.literal(ty, most))
    }

    pub(super) fn literal(&mut self, ty: Scalar, most: i64) -> Expr {
        let small = most.min(9);
        let units = match ty {
            Scalar::Char => self.g.choices.between(b'a'.into(), b'm'.into()),
            Scalar::Logical => self.g.choices.between(0, 1),
            _ if (is_wide(most) || most == ty.limit()) && self.g.choices.chance(70) => {
                self.g.wide_number(ty, most)
            }
            _ if ty.is_unsigned() || self.g.choices.chance(80) => self.g.choices.between(small.min(1), small),
            _ => self.g.choices.between(-small, 0),
        };
        self.g.units(ty, units)
    }

    /// An element of some input that `fits`.
    pub(super) fn input_element(&mut self, fits: impl Fn(&Datum) -> bool) -> StepResult<Bounded> {
        let (datum, bound) = self.input(fits)?;
        let indices: Vec<Expr> = datum.live_axes().iter().map(|axis| self.subscript(axis)).collect();
        Ok(Bounded { expr: Expr::Read(datum.element(indices)), ty: datum.ty, bound })
    }

    /// Something to read, of any type; the wanted one is preferred.
    fn operand(&mut self, wanted: Scalar, shape: &[Axis]) -> StepResult<Bounded> {
        if !shape.is_empty() && self.g.choices.chance(75) {
            return self.section(shape, None);
        }
        let cells: Vec<_> = self.cells.iter().filter(|cell| cell.defined).collect();
        let sum = self.g.choices.scaled(Trait::Sum, 10);
        let kinds = [
            (OperandKind::Input, 45),
            (OperandKind::Cell, if cells.is_empty() { 0 } else { 30 }),
            (OperandKind::Counter, if self.loops.is_empty() { 0 } else { 30 }),
            (OperandKind::Literal, 8),
            (OperandKind::Sum, sum),
        ];
        match self.g.choices.weighted(kinds) {
            Some(OperandKind::Input) => {
                let strict = self.g.choices.chance(40);
                self.input_element(|datum| !strict || datum.ty == wanted)
            }
            Some(OperandKind::Cell) => {
                // The newest are most in need of a reader.
                let newest = self.g.choices.below(cells.len()).max(self.g.choices.below(cells.len()));
                let cell = cells[newest];
                Ok(Bounded { expr: Expr::Read(cell.path.clone()), ty: cell.ty, bound: cell.bound })
            }
            Some(OperandKind::Counter) => {
                let counter = self.g.choices.among(&self.loops);
                Ok(Bounded { expr: Expr::read(counter.var), ty: counter.ty, bound: counter.bound() })
            }
            Some(OperandKind::Sum) => self.array_sum(),
            Some(OperandKind::Literal) | None => {
                Ok(Bounded { expr: self.literal(wanted, 1), ty: wanted, bound: 1 })
                    .and_then(|literal| require(!wanted.is_numeric()).map(|()| literal))
            }
        }
    }
}
