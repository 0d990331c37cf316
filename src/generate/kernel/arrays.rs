//! Fortran's array assignments and intrinsics.

use super::{Executor, Kernel, expressions::Bounded};
use crate::{
    generate::{
        data::{Axis, Datum},
        generator::{Setback, StepResult, require},
    },
    ir::{BinaryOp, Block, Expr, Path, Scalar, StmtKind, Subscript, Trait},
};

impl Kernel<'_, '_> {
    /// The part of `datum` whose leading axes have `shape`, at `rest` in the others.
    pub(super) fn leading(datum: &Datum, shape: &[Axis], rest: Vec<Expr>) -> Path {
        let part = |(dim, (own, wanted)): (usize, (&Axis, &Axis))| match own.count == wanted.count
            && (datum.window.is_none() || dim + 1 < datum.axes.len())
        {
            true => Subscript::All,
            false => Axis { lower: own.lower, ..*wanted }.range(),
        };
        let subscripts: Vec<Subscript> = datum
            .live_axes()
            .iter()
            .zip(shape)
            .enumerate()
            .map(part)
            .chain(rest.into_iter().map(Subscript::At))
            .collect();
        datum.select(subscripts)
    }

    /// A section of some input with this shape.
    pub(super) fn section(&mut self, shape: &[Axis], ty: Option<Scalar>) -> StepResult<Bounded> {
        let covers = |datum: &Datum| {
            datum.axes.len() >= shape.len()
                && datum.live_axes().iter().zip(shape).all(|(own, wanted)| own.count >= wanted.count)
                && ty.is_none_or(|ty| ty == datum.ty)
        };
        let (datum, bound) = self.input(covers)?;
        let rest = datum.live_axes()[shape.len()..].iter().map(|axis| self.subscript(axis)).collect();
        Ok(Bounded { expr: Expr::Read(Self::leading(&datum, shape, rest)), ty: datum.ty, bound })
    }

    pub(super) fn array_sum(&mut self) -> StepResult<Bounded> {
        let count = self.g.choices.between(2, 5);
        let shape = [self.g.axis(count)];
        let Bounded { expr, ty, bound } = self.section(&shape, None)?;
        require(ty.is_numeric() && bound <= ty.limit() / (2 * count))?;
        Ok(Bounded { expr: Expr::Sum(Box::new(expr)), ty, bound: bound * count })
    }

    /// One statement in place of loops over `shape`.
    pub(super) fn array_statement(
        &mut self,
        site: Executor,
        shape: &[Axis],
        block: &mut Block,
    ) -> StepResult {
        let used = self.output_datum(site, shape, None)?;
        let (datum, defined, bound) =
            (self.uses[used].datum.clone(), self.uses[used].needs_values, self.uses[used].bound);
        let ty = datum.ty;
        let increment = self.room_above(ty, bound).filter(|_| defined && self.g.choices.chance(50));
        let most = increment.unwrap_or(self.g.cap(ty));
        let whole = self.loops.is_empty()
            && datum.tail.is_empty()
            && datum.window.is_none()
            && datum.count() == shape.iter().map(|axis| axis.count).product::<i64>();
        let target = match whole && self.g.choices.chance(50) {
            true => datum.path.clone(),
            false => Self::leading(&datum, shape, self.own_subscripts(&datum.live_axes()[shape.len()..])),
        };
        let depth = self.g.choices.within(&self.g.sizes.expression_depth);
        let mut value = match shape {
            [axis] if (1..=5).contains(&axis.count) && self.g.choices.wants(Trait::ArrayConstructor, 60) => {
                Expr::ArrayLiteral((0..axis.count).map(|_| self.expression(ty, most, 0, &[])).collect())
            }
            _ => self
                .matrix_product(shape, ty, most)
                .unwrap_or_else(|_| self.expression(ty, most, depth, shape)),
        };
        if increment.is_some() {
            value = Expr::binary(BinaryOp::Add, Expr::Read(target.clone()), value);
        }
        self.uses[used].bound =
            if increment.is_some() { bound.saturating_add(most) } else { bound.max(most) };
        let mask = match defined && self.g.choices.wants(Trait::Where, 40) {
            true => self.section(shape, None).and_then(|section| self.fit(section, Scalar::Logical, 1)).ok(),
            false => None,
        };
        block.push(self.stmt(match mask {
            Some(mask) => StmtKind::Where { mask, target, value },
            None => StmtKind::Assign { target, value },
        }));
        Ok(())
    }

    fn matrix_product(&mut self, shape: &[Axis], ty: Scalar, most: i64) -> StepResult<Expr> {
        require(shape.len() <= 2 && self.g.choices.wants(Trait::Matmul, 50))?;
        let count = self.g.choices.between(1, 3);
        let inner = self.g.axis(count);
        let left = self.section(&[shape[0], inner], None)?;
        let right = self.section(&[&[inner], &shape[1..]].concat(), Some(left.ty))?;
        let bound = left.bound.saturating_mul(right.bound).saturating_mul(4 * count);
        require(left.ty.is_numeric() && self.g.exponent(left.ty) == 0 && bound <= left.ty.limit() / 2)?;
        let (Expr::Read(first), Expr::Read(second)) = (left.expr, right.expr) else {
            return Err(Setback::Unfit);
        };
        self.fit(Bounded { expr: Expr::MatMul(Box::new([first, second])), ty: left.ty, bound }, ty, most)
    }
}
