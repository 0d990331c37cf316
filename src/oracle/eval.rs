//! Evaluates values and finds places.

use super::{
    Rule,
    machine::Machine,
    memory::{Address, AllocatedBy, View},
};
use crate::{
    ir::{BinaryOp, Combiner, Inquiry, Scalar},
    resolve::{
        arithmetic::{self, Computed},
        core::{DimLayout, Extents, Lvalue, MAX_RANK, Move, Register, Selector, TypedCombiner, Value},
    },
};

/// The extents of an array expression; unused dimensions have one position.
pub(crate) type Shape = [i32; MAX_RANK];

impl Machine {
    /// Each common kind of value has a small function of its own, which saves few registers.
    #[inline(always)]
    pub(crate) fn eval(&mut self, value: &Value) -> Result<i64, Rule> {
        match value {
            Value::Constant(constant) => Ok(*constant),
            Value::Register(register) => Ok(self.register(*register)),
            Value::Load(place) => self.eval_load(place),
            Value::Binary(op, ty, operands) => self.eval_binary(*op, *ty, operands),
            Value::Shifted(operand, shift) => self.eval_shifted(operand, *shift),
            Value::Remainder(operand, divisor) => self.eval_remainder(operand, *divisor),
            Value::Convert { from, to, value } => self.eval_conversion(*from, *to, value),
            rare => self.eval_rare(rare),
        }
    }

    #[inline(never)]
    fn eval_load(&mut self, place: &Lvalue) -> Result<i64, Rule> {
        let address = self.address(place)?;
        self.load(address)
    }

    #[inline(never)]
    fn eval_binary(&mut self, op: BinaryOp, ty: Scalar, operands: &[Value; 2]) -> Result<i64, Rule> {
        if ty.is_real() {
            return self.eval_on_reals(op, ty, operands);
        }
        arithmetic::binary(op, ty, self.eval(&operands[0])?, self.eval(&operands[1])?)
    }

    #[inline(never)]
    fn eval_shifted(&mut self, operand: &Value, shift: i64) -> Result<i64, Rule> {
        arithmetic::binary(BinaryOp::Add, Scalar::I32, self.eval(operand)?, shift)
    }

    #[inline(never)]
    fn eval_remainder(&mut self, operand: &Value, divisor: i64) -> Result<i64, Rule> {
        Ok(self.eval(operand)? % divisor)
    }

    #[inline(never)]
    fn eval_conversion(&mut self, from: Scalar, to: Scalar, operand: &Value) -> Result<i64, Rule> {
        arithmetic::convert(from, to, self.eval(operand)?)
    }

    #[inline(never)]
    fn eval_rare(&mut self, value: &Value) -> Result<i64, Rule> {
        match value {
            Value::Unary(op, ty, operand) => arithmetic::unary(*op, *ty, self.eval(operand)?),
            Value::Choose(parts) => {
                let (condition, yes, no) =
                    (self.eval(&parts[0])?, self.eval(&parts[1])?, self.eval(&parts[2])?);
                Ok(if condition != 0 { yes } else { no })
            }
            Value::Inquire(inquiry, place, dim) => self.inquire(*inquiry, place, *dim),
            Value::Present(var) => Ok(self.binding(*var).is_some().into()),
            Value::Real(_, inner) => self.eval(inner),
            Value::Sum { .. } | Value::Product { .. } => Ok(self.eval_sum(value)?.stored),
            Value::Nth(position, values) => {
                self.eval(values.get(self.register(*position) as usize).ok_or(Rule::Shape)?)
            }
            _ => self.eval(value),
        }
    }

    fn inquire(&mut self, inquiry: Inquiry, place: &Lvalue, dim: usize) -> Result<i64, Rule> {
        let view = self.locate(place)?;
        self.check_within(view)?;
        let DimLayout { lower, extent, .. } = view.spans[dim];
        let lower = if extent == 0 { 1 } else { lower };
        Ok(i64::from(match inquiry {
            Inquiry::Extent => extent,
            Inquiry::Lower => lower,
            Inquiry::Upper => lower + extent - 1,
        }))
    }

    /// A sum that a compiler may take in any order: of an array, or for an element of a matrix product.
    pub(super) fn eval_sum(&mut self, value: &Value) -> Result<Computed, Rule> {
        let mut total = Computed::default();
        let by = |combiner, ty: &Scalar| TypedCombiner { combiner, ty: *ty };
        match value {
            Value::Sum { ty, position, operands, value } => {
                let shape = self.conforming(None, operands)?;
                self.at_each_position(shape, *position, |machine| {
                    total = total.combined(by(Combiner::Add, ty), machine.compute(*ty, value)?)?;
                    Ok(())
                })?;
            }
            Value::Product { ty, position, factors } => {
                let (left, right) = (self.locate(&factors[0])?, self.locate(&factors[1])?);
                let row = left.first.plus(self.register(*position) as i32 * left.spans[0].stride);
                let column = right.first.plus(self.register(position + 1) as i32 * right.spans[1].stride);
                self.spend(left.spans[1].extent as usize)?;
                for k in 0..left.spans[1].extent {
                    let mut factor = |cell| self.load(cell).map(|stored| self.recall(cell, *ty, stored));
                    let (a, b) = (
                        factor(row.plus(k * left.spans[1].stride))?,
                        factor(column.plus(k * right.spans[0].stride))?,
                    );
                    total = total.combined(by(Combiner::Add, ty), a.combined(by(Combiner::Mul, ty), b)?)?;
                }
            }
            _ => return Err(Rule::Malformed),
        }
        Ok(total)
    }

    /// The one shape of `operands`, which must be `expected` if that is given.
    pub(crate) fn conforming(
        &mut self,
        mut expected: Option<Shape>,
        operands: &[Extents],
    ) -> Result<Shape, Rule> {
        for operand in operands {
            let shape = match operand {
                Extents::Of(place) => self.shape(place)?,
                Extents::Vector(length) => [*length as i32, 1, 1],
                Extents::Product(factors) => {
                    let (left, right) = (self.shape(&factors[0])?, self.shape(&factors[1])?);
                    Rule::Shape.require(left[1] == right[0])?;
                    [left[0], right[1], 1]
                }
            };
            Rule::Shape.require(*expected.get_or_insert(shape) == shape)?;
        }
        expected.ok_or(Rule::Shape)
    }

    pub(crate) fn shape(&mut self, place: &Lvalue) -> Result<Shape, Rule> {
        let view = self.locate(place)?;
        self.check_within(view)?;
        Ok(std::array::from_fn(|dim| view.dims().get(dim).map_or(1, |span| span.extent)))
    }

    /// Calls `visit` with each position of `shape`, in storage order, held from `position` on.
    pub(crate) fn at_each_position(
        &mut self,
        shape: Shape,
        position: Register,
        mut visit: impl FnMut(&mut Self) -> Result<(), Rule>,
    ) -> Result<(), Rule> {
        let outer: [i64; MAX_RANK] = std::array::from_fn(|dim| self.register(position + dim));
        let count = shape.iter().map(|extent| *extent as usize).product();
        self.spend(count)?;
        for element in 0..count as i32 {
            let mut rest = element;
            for (dim, extent) in shape.into_iter().enumerate() {
                self.set_register(position + dim, (rest % extent).into());
                rest /= extent;
            }
            visit(self)?;
        }
        for (dim, value) in outer.into_iter().enumerate() {
            self.set_register(position + dim, value);
        }
        Ok(())
    }

    /// An array that is named as a whole must lie wholly in storage that this code can use.
    pub(crate) fn check_within(&self, view: View) -> Result<(), Rule> {
        if view.count() == 0 {
            return Ok(());
        }
        let last =
            view.first.plus(view.dims().iter().map(|span| (span.extent - 1) * span.stride).sum::<i32>());
        self.memory.get(view.first)?;
        self.memory.get(last)?;
        Rule::Unmapped.require(self.memory[last.alloc].side == self.side)
    }

    /// The first cell at a place.
    #[inline(always)]
    pub(crate) fn address(&mut self, place: &Lvalue) -> Result<Address, Rule> {
        let view = self.binding(place.var).ok_or(Rule::Allocation)?;
        // Nearly every access is to a scalar variable or an element of an array or pointer variable.
        match place.moves.as_slice() {
            [] => Ok(view.first),
            [Move::Index(indices)] => {
                let view = *view;
                self.index(view.first, view.dims().iter().zip(indices))
            }
            [Move::Follow, Move::Index(indices)] => {
                let target = self.descriptor(view.first)?;
                let mut first = self.memory.descriptors[target].first;
                for (dim, index) in indices.iter().enumerate() {
                    let index = self.eval(index)?;
                    first.offset += offset(&self.memory.descriptors[target].spans[dim], index)?;
                }
                Ok(first)
            }
            _ => Ok(self.locate(place)?.first),
        }
    }

    pub(crate) fn locate(&mut self, place: &Lvalue) -> Result<View, Rule> {
        let mut view = *self.binding(place.var).ok_or(Rule::Allocation)?;
        for step in &place.moves {
            match step {
                Move::Offset(cells) => view.first.offset += cells,
                Move::Shape(spans) => spans.iter().for_each(|span| view.push(*span)),
                Move::Within(indices) => {
                    view.first = self.index(view.first, indices.iter().map(|(span, at)| (span, at)))?
                }
                Move::Follow => view = self.follow(view.first)?,
                Move::Index(indices) => {
                    view = View::scalar(self.index(view.first, view.dims().iter().zip(indices))?)
                }
                Move::Section(selectors) => view = self.section(view, selectors)?,
                Move::Position(position) => {
                    let steps = view
                        .dims()
                        .iter()
                        .enumerate()
                        .map(|(dim, span)| self.register(position + dim) as i32 * span.stride);
                    view = View::scalar(view.first.plus(steps.sum::<i32>()));
                }
            }
        }
        Ok(view)
    }

    /// The target of the reference in a cell.
    pub(crate) fn follow(&mut self, cell: Address) -> Result<View, Rule> {
        self.descriptor(cell).map(|target| self.memory.descriptors[target])
    }

    /// The same as a position among the descriptors, which spares a subscript the copy of a view.
    #[inline(always)]
    fn descriptor(&mut self, cell: Address) -> Result<usize, Rule> {
        self.load(cell)?;
        let target = self.memory.descriptor(cell).ok_or(Rule::Allocation)?;
        let is_live = self.memory[self.memory.descriptors[target].first.alloc].origin != AllocatedBy::Freed;
        Rule::Allocation.require(is_live).map(|()| target)
    }

    #[inline(always)]
    fn index<'c>(
        &mut self,
        mut first: Address,
        indices: impl Iterator<Item = (&'c DimLayout, &'c Value)>,
    ) -> Result<Address, Rule> {
        for (span, index) in indices {
            first.offset += offset(span, self.eval(index)?)?;
        }
        Ok(first)
    }

    fn section(&mut self, whole: View, selectors: &[Selector]) -> Result<View, Rule> {
        let mut view = View::scalar(whole.first);
        for (span, selector) in whole.dims().iter().zip(selectors) {
            match selector {
                Selector::At(index) => view.first.offset += offset(span, self.eval(index)?)?,
                Selector::All => view.push(DimLayout { lower: 1, ..*span }),
                Selector::Range { first, count, stride, written } => {
                    let written = written.as_ref().map(|written| self.eval(written)).transpose()?;
                    Rule::Bounds.require(written.is_none_or(|written| written == *stride))?;
                    let (first, count) = (self.eval(first)?, self.eval(count)?);
                    if count == 0 {
                        Rule::Bounds
                            .require(first == i64::from(span.lower) || offset(span, first).is_ok())?;
                    } else {
                        Rule::Bounds.require(count > 0)?;
                        offset(span, first + (count - 1) * stride)?;
                        view.first.offset += offset(span, first)?;
                    }
                    let stride = if count > 1 { span.stride * *stride as i32 } else { span.stride };
                    view.push(DimLayout { lower: 1, extent: count as i32, stride });
                }
            }
        }
        Ok(view)
    }
}

#[inline]
fn offset(span: &DimLayout, index: i64) -> Result<i32, Rule> {
    let position = index.saturating_sub(span.lower.into());
    Rule::Bounds
        .require((0..i64::from(span.extent)).contains(&position))
        .map(|()| position as i32 * span.stride)
}
