//! Expressions whose value stays within a given bound.

use strum::IntoEnumIterator;

use super::Kernel;
use crate::{
    generate::{
        data::{Axis, cap},
        generator::{Setback, StepResult, require},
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

impl Kernel<'_, '_> {
    /// An expression of the usual depth that a statement may store.
    pub(super) fn stored(&mut self, ty: Scalar) -> Expr {
        self.limited(ty, cap(ty))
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
            Sub => ty.is_numeric() && (!ty.is_unsigned() || ty == Scalar::U32),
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
        let small = |kernel: &mut Self, least, most| Expr::Literal(ty, kernel.g.choices.between(least, most));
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
                Expr::Unary(
                    UnaryOp::Imaginary,
                    Box::new(self.expression(complex, most.min(cap(complex)), depth, shape)),
                )
            }
            ExprForm::Unary(op) => Expr::Unary(op, Box::new(self.expression(ty, most - 1, depth, shape))),
            ExprForm::Binary(op) if comparison(op) => self.comparison(op, depth, shape),
            ExprForm::Binary(Complex) => {
                let [real, imaginary] =
                    [depth, 0].map(|depth| self.expression(ty.part(), most, depth, shape));
                Expr::binary(Complex, real, imaginary)
            }
            ExprForm::Binary(Sub) if ty == Scalar::U32 => {
                let [left, right] = [depth, 0].map(|depth| self.expression(ty, cap(ty), depth, shape));
                Expr::binary(Rem, Expr::binary(Sub, left, right), small(self, 2, most.min(99)))
            }
            ExprForm::Binary(op @ (Div | Rem | Modulo)) => {
                let dividend =
                    self.expression(ty, if op == Div { most } else { most.max(cap(ty)) }, depth, shape);
                Expr::binary(op, dividend, small(self, 2, most.min(13)))
            }
            ExprForm::Binary(op @ (ShiftLeft | ShiftRight)) => {
                let operand = self.expression(ty, most / 4, depth, shape);
                require(ty.is_unsigned() || self.g.choices.on(UnaryOp::Abs))?;
                Expr::binary(
                    op,
                    if ty.is_unsigned() { operand } else { Expr::Unary(UnaryOp::Abs, Box::new(operand)) },
                    small(self, 1, 2),
                )
            }
            ExprForm::Binary(op) => {
                let (left, right) = match op {
                    Mul => {
                        let room = if ty.is_complex() { most / 4 } else { most };
                        let factor = self.g.choices.between(2, room.isqrt().clamp(2, 9)).min(room);
                        (room / factor, factor)
                    }
                    Add | Sub | BitAnd | BitOr | BitXor => (most / 2, most / 2),
                    _ => (most, most),
                };
                let shallower = self.g.choices.between(0, depth.into()) as u32;
                Expr::binary(
                    op,
                    self.expression(ty, left, depth, shape),
                    self.expression(ty, right, shallower, shape),
                )
            }
        })
    }

    /// Compares operands that are small enough to be equal at times.
    fn comparison(&mut self, op: BinaryOp, depth: u32, shape: &[Axis]) -> Expr {
        let ty = Some(self.g.scalar_type())
            .filter(|ty| op.result(*ty).is_some() && *ty != Scalar::Logical)
            .unwrap_or(Scalar::I32);
        let most = self.g.choices.among(&[3, 7, 20]);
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
        let most = most.min(9);
        Expr::Literal(
            ty,
            match ty {
                Scalar::Char => self.g.choices.between(b'a'.into(), b'm'.into()),
                Scalar::Logical => self.g.choices.between(0, 1),
                _ if ty.is_unsigned() || self.g.choices.chance(80) => {
                    self.g.choices.between(most.min(1), most)
                }
                _ => self.g.choices.between(-most, 0),
            },
        )
    }

    /// Something to read, of any type; the wanted one is preferred.
    fn operand(&mut self, wanted: Scalar, shape: &[Axis]) -> StepResult<Bounded> {
        if !shape.is_empty() && self.g.choices.chance(75) {
            return self.section(shape, None);
        }
        let cells: Vec<_> = self.cells.iter().filter(|cell| cell.defined).cloned().collect();
        let sum = self.g.choices.scaled(Trait::Sum, 10);
        let kinds = [
            (0, 45),
            (1, if cells.is_empty() { 0 } else { 30 }),
            (2, if self.loops.is_empty() { 0 } else { 30 }),
            (3, 8),
            (4, sum),
        ];
        match self.g.choices.weighted(kinds) {
            Some(0) => {
                let strict = self.g.choices.chance(40);
                let (datum, bound) = self.input(|datum| !strict || datum.ty == wanted)?;
                let indices: Vec<Expr> = datum.live_axes().iter().map(|axis| self.subscript(axis)).collect();
                Ok(Bounded { expr: Expr::Read(datum.element(indices)), ty: datum.ty, bound })
            }
            Some(1) => {
                // The newest are most in need of a reader.
                let newest = self.g.choices.below(cells.len()).max(self.g.choices.below(cells.len()));
                let cell = &cells[newest];
                Ok(Bounded { expr: Expr::Read(cell.path.clone()), ty: cell.ty, bound: cell.bound })
            }
            Some(2) => {
                let counter = self.g.choices.among(&self.loops);
                let bound = counter.axis.lower.abs().max(counter.axis.upper().abs());
                Ok(Bounded { expr: Expr::read(counter.var), ty: Scalar::I32, bound })
            }
            Some(4) => self.array_sum(),
            _ => Ok(Bounded { expr: self.literal(wanted, 1), ty: wanted, bound: 1 })
                .and_then(|literal| require(!wanted.is_numeric()).map(|()| literal)),
        }
    }

    /// Turns an operand into a value of `ty` within `most`, keeping what it can of the information.
    pub(super) fn fit(&mut self, operand: Bounded, ty: Scalar, most: i64) -> StepResult<Expr> {
        let Bounded { mut expr, ty: mut from, mut bound } = operand;
        let convert = |to, expr| Expr::Convert(to, Box::new(expr));
        if from == ty && (bound <= most || !ty.is_numeric()) {
            return Ok(expr);
        }
        if from == Scalar::Logical {
            require(self.g.choices.on(Trait::Choose))?;
            return Ok(Expr::Choose(Box::new([expr, self.literal(ty, most), self.literal(ty, most)])));
        }
        if from == Scalar::Char {
            (expr, from, bound) = (convert(Scalar::I32, expr), Scalar::I32, Scalar::Char.limit());
        }
        let signs_clash = !from.is_unsigned() && (ty.is_unsigned() || ty == Scalar::Char);
        if ty.is_numeric() && bound <= most && !signs_clash {
            return Ok(if from == ty { expr } else { convert(ty, expr) });
        }
        // Everything else goes through the remainder of a signed 32-bit or wider integer.
        if !matches!(from, Scalar::I32 | Scalar::I64) {
            require(bound <= Scalar::I32.limit())?;
            (expr, from) = (convert(Scalar::I32, expr), Scalar::I32);
        }
        let remainder = |expr, modulus| Expr::binary(BinaryOp::Rem, expr, Expr::Literal(from, modulus));
        let plus = |expr, offset| Expr::binary(BinaryOp::Add, expr, Expr::Literal(from, offset));
        expr = match ty {
            Scalar::Logical => {
                return Ok(Expr::binary(
                    BinaryOp::Less,
                    remainder(expr, self.g.choices.between(2, 5)),
                    Expr::Literal(from, 1),
                ));
            }
            Scalar::Char if from == Scalar::I32 => plus(remainder(expr, 12), b'm'.into()),
            Scalar::Char => return Err(Setback::Unfit),
            _ if ty.is_unsigned() => {
                require(most >= 2)?;
                let half = (most / 2).min(48);
                plus(remainder(expr, half + 1), half)
            }
            _ => {
                require(most >= 1)?;
                remainder(expr, (most + 1).min(self.g.choices.among(&[7, 13, 31, 97])))
            }
        };
        Ok(if from == ty { expr } else { convert(ty, expr) })
    }
}
