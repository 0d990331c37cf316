//! Evaluates reals, and follows their spread through expressions and through the variables of one region.

use super::{Rule, machine::Machine, memory::Address};
use crate::{
    ir::{BinaryOp, Scalar},
    resolve::{
        arithmetic::{self, Computed},
        core::Value,
        spread::Spread,
    },
};

impl Machine {
    /// A value of type `ty`.
    #[inline]
    pub(crate) fn compute(&mut self, ty: Scalar, value: &Value) -> Result<Computed, Rule> {
        if ty.is_real() { self.eval_real(ty, value) } else { Ok(Computed::plain(ty, self.eval(value)?)) }
    }

    /// A value that is about to be stored. Only a real one has a spread to [keep](Self::keep).
    #[inline(always)]
    pub(crate) fn compute_stored(&mut self, value: &Value) -> Result<Computed, Rule> {
        match value {
            Value::Real(ty, inner) => self.eval_real(*ty, inner),
            _ => Ok(Computed { stored: self.eval(value)?, spread: Spread::default() }),
        }
    }

    fn eval_real(&mut self, ty: Scalar, value: &Value) -> Result<Computed, Rule> {
        match value {
            Value::Load(place) => {
                let address = self.address(place)?;
                let stored = self.load(address)?;
                Ok(self.recall(address, ty, stored))
            }
            Value::Binary(op, _, operands) => {
                self.eval_real(ty, &operands[0])?.with_real(*op, ty, self.eval_real(ty, &operands[1])?)
            }
            Value::Unary(op, of, operand) if of.is_real() => {
                let operand = self.eval_real(ty, operand)?;
                Ok(Computed { stored: arithmetic::unary(*op, ty, operand.stored)?, ..operand })
            }
            Value::Choose(parts) => {
                let (condition, yes, no) =
                    (self.eval(&parts[0])?, self.eval_real(ty, &parts[1])?, self.eval_real(ty, &parts[2])?);
                Ok(if condition != 0 { yes } else { no })
            }
            Value::Convert { from, value, .. } => arithmetic::convert_to_real(*from, ty, self.eval(value)?),
            Value::Real(_, inner) => self.eval_real(ty, inner),
            Value::Sum { .. } | Value::Product { .. } => self.eval_sum(value),
            Value::Nth(position, values) => {
                self.eval_real(ty, values.get(self.register(*position) as usize).ok_or(Rule::Shape)?)
            }
            _ => Ok(Computed::plain(ty, self.eval(value)?)),
        }
    }

    /// Any operation on two reals.
    pub(super) fn eval_on_reals(
        &mut self,
        op: BinaryOp,
        ty: Scalar,
        operands: &[Value; 2],
    ) -> Result<i64, Rule> {
        let (left, right) = (self.eval_real(ty, &operands[0])?, self.eval_real(ty, &operands[1])?);
        if op.result(ty) == Some(ty) {
            return Ok(left.with_real(op, ty, right)?.stored);
        }
        let is_computed = |part: Computed| part.spread != Computed::plain(ty, part.stored).spread;
        let has_operator = operands.iter().any(|operand| matches!(operand, Value::Binary(..)));
        if op != BinaryOp::Complex && (has_operator || is_computed(left) || is_computed(right)) {
            // A compiler may move a term to the other side of a comparison.
            left.spread.plus(right.spread, ty)?;
        }
        arithmetic::binary(op, ty, left.stored, right.stored)
    }

    /// The value `stored` of a cell, with the spread that this region has given it.
    #[inline]
    pub(crate) fn recall(&self, address: Address, ty: Scalar, stored: i64) -> Computed {
        match self.kept(address) {
            spread if spread != Spread::default() => Computed { stored, spread },
            _ => Computed::plain(ty, stored),
        }
    }

    /// What a copy of the cell must [keep](Self::keep), since a compiler sees through copies.
    #[inline]
    pub(crate) fn kept(&self, address: Address) -> Spread {
        self.memory[address.alloc].spreads.get(address.offset as usize).copied().unwrap_or_default()
    }

    /// Notes how the value just written to a cell came about, since a compiler may carry it on in a register.
    #[inline]
    pub(crate) fn keep(&mut self, address: Address, spread: Spread) {
        if spread == Spread::default() {
            return;
        }
        let allocation = &mut self.memory[address.alloc];
        if allocation.spreads.is_empty() {
            allocation.spreads = vec![Spread::default(); allocation.values.len()];
            self.with_spreads.insert(address.alloc);
        }
        allocation.spreads[address.offset as usize] = spread;
    }

    #[inline]
    pub(crate) fn store_computed(&mut self, address: Address, value: Computed) -> Result<(), Rule> {
        self.store(address, value.stored).map(|()| self.keep(address, value.spread))
    }

    /// No compiler reorders across the end of a region.
    pub(crate) fn drop_spreads(&mut self) {
        for alloc in std::mem::take(&mut self.with_spreads) {
            self.memory[alloc].spreads = Vec::new();
        }
    }
}
