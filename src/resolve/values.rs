//! Type-checks expressions and paths, and lowers them to values and places.

use super::{
    Rule, arithmetic,
    constants::{check_right_operand, known},
    core::{
        Extents, FIRST_COUNTER, Lvalue, MAX_RANK, Move, Pointee, Register, Selector, TypedCombiner, Value,
    },
    resolver::Resolver,
};
use crate::ir::{
    BinaryOp, Combiner, Constant, Dim, Expr, Extent, Intent, ListKind, Path, Placement, Scalar, Scope, Step,
    Subscript, Type, VarId, Variable,
};

/// The array operands met in an elemental expression.
pub(super) struct Elemental {
    pub position: Register,
    pub rank: Option<usize>,
    pub operands: Vec<Extents>,
}

impl Elemental {
    fn add(&mut self, rank: usize, operand: Extents) -> Result<Register, Rule> {
        Rule::Shape.require(*self.rank.get_or_insert(rank) == rank)?;
        self.operands.push(operand);
        Ok(self.position)
    }
}

/// The register of a loop counter.
pub(super) fn register(counter: VarId) -> Register {
    FIRST_COUNTER + counter.0 as usize
}

impl<'p> Resolver<'p> {
    /// A variable's declaration, if the statement being lowered may name it.
    pub(super) fn variable(&self, var: VarId) -> Result<&'p Variable, Rule> {
        let variable = self.declaration(var)?;
        let caller = self.context.calls.last();
        let procedure = caller.map(|id| &self.program.procedures[id]);
        let visible = match variable.scope {
            Scope::Global | Scope::Common => true,
            Scope::Entry => procedure.is_none_or(|p| p.placement == Placement::Internal),
            Scope::Local(owner) | Scope::Dummy(owner, _) => caller == Some(&owner),
            Scope::Inner => self.context.inner.contains(&var),
            Scope::Counter => self.context.counters.contains(&var),
        };
        Rule::Malformed.require(visible)?;
        let global = variable.scope.is_static();
        if global && procedure.is_some_and(|p| p.device.is_some()) {
            // A callee may see either copy of a privatised global.
            let privatised = self.context.device.as_ref().is_some_and(|d| d.privatised.contains(&var));
            Rule::DeviceProcedure.require(variable.declared.is_some() && !privatised)?;
        }
        let resident = variable.declared == Some(ListKind::DeviceResident);
        Rule::Unmapped.require(!resident || self.context.device.is_some() || self.context.surveying)?;
        Ok(variable)
    }

    /// The value of an expression made of literals and valid sizes.
    pub(super) fn constant(&self, expr: &Expr) -> Option<i64> {
        match expr {
            Expr::Literal(_, value) => Some(*value),
            Expr::Size(size) => self.size(*size).ok(),
            Expr::Binary(op, left, right) => op.on_integers(self.constant(left)?, self.constant(right)?),
            _ => None,
        }
    }

    /// The stored value of a constant.
    pub(super) fn literal(&self, constant: Constant) -> Result<i64, Rule> {
        Rule::Dialect.require(!(self.is_fortran() && constant.ty.is_c_only()))?;
        arithmetic::constant(constant, !self.is_fortran())
    }

    /// Compilers may reject a constant subscript that is out of bounds, even in code that never runs.
    fn check_subscript(&self, dim: &Dim, subscript: &Subscript) -> Result<(), Rule> {
        let Subscript::At(at) = subscript else { return Ok(()) };
        let extent = if let Extent::Size(size) = dim.extent { self.size(size)? } else { Scalar::I32.limit() };
        Rule::Bounds
            .require(self.constant(at).is_none_or(|at| (0..extent).contains(&at.saturating_sub(dim.lower))))
    }

    /// Lowers a scalar expression that must have type `ty`.
    pub(super) fn typed(&mut self, expr: &Expr, ty: Scalar) -> Result<Value, Rule> {
        self.whole(expr, ty, &mut None)
    }

    /// Lowers an expression that is part of no other.
    pub(super) fn whole(
        &mut self,
        expr: &Expr,
        ty: Scalar,
        arrays: &mut Option<Elemental>,
    ) -> Result<Value, Rule> {
        let value = self.operand(expr, ty, arrays)?;
        Ok(if ty.is_real() { Value::Real(ty, value.into()) } else { value })
    }

    pub(super) fn operand(
        &mut self,
        expr: &Expr,
        ty: Scalar,
        arrays: &mut Option<Elemental>,
    ) -> Result<Value, Rule> {
        let (value, found) = self.value(expr, arrays)?;
        Rule::Malformed.require(found == ty).map(|()| value)
    }

    fn value(&mut self, expr: &Expr, arrays: &mut Option<Elemental>) -> Result<(Value, Scalar), Rule> {
        let (value, ty) = match expr {
            &Expr::Literal(ty, units) => {
                (Value::Constant(self.literal(Constant { ty, units, exponent: 0 })?), ty)
            }
            &Expr::Scaled(ty, units, exponent) => {
                (Value::Constant(self.literal(Constant { ty, units, exponent })?), ty)
            }
            Expr::Size(size) => (Value::Constant(self.size(*size)?), Scalar::I32),
            Expr::Read(path) => self.read(path, arrays)?,
            Expr::Unary(op, operand) => {
                let (operand, ty) = self.value(operand, arrays)?;
                (Value::Unary(*op, ty, Box::new(operand)), op.result(ty).ok_or(Rule::Malformed)?)
            }
            Expr::Binary(op, left, right) => {
                Rule::Dialect.require(self.is_fortran() || *op != BinaryOp::Modulo)?;
                let (left, ty) = self.value(left, arrays)?;
                let (right, result) =
                    (self.operand(right, ty, arrays)?, op.result(ty).ok_or(Rule::Malformed)?);
                check_right_operand(*op, ty, &right)?;
                (Value::binary(*op, ty, left, right), result)
            }
            Expr::Convert(to, operand) => {
                let (value, from) = self.value(operand, arrays)?;
                let coded = matches!((from, *to), (Scalar::Char, Scalar::I32) | (Scalar::I32, Scalar::Char));
                Rule::Malformed.require(coded || (from.is_numeric() && to.is_numeric()))?;
                Rule::Dialect.require(!(self.is_fortran() && to.is_c_only()))?;
                (value.convert(from, *to), *to)
            }
            Expr::Choose(parts) => {
                let condition = self.operand(&parts[0], Scalar::Logical, arrays)?;
                let (chosen, ty) = self.value(&parts[1], arrays)?;
                (Value::Choose(Box::new([condition, chosen, self.operand(&parts[2], ty, arrays)?])), ty)
            }
            Expr::Present(var) => {
                Rule::Malformed.require(self.variable(*var)?.scope.is_optional())?;
                (Value::Present(*var), Scalar::Logical)
            }
            Expr::Opaque(_) | Expr::RecordLiteral(..) => return Err(Rule::Malformed),
            _ => self.intrinsic(expr, arrays)?,
        };
        known(&value).map(|_| (value, ty))
    }

    fn read(&mut self, path: &Path, arrays: &mut Option<Elemental>) -> Result<(Value, Scalar), Rule> {
        let variable = self.variable(path.var)?;
        if variable.scope == Scope::Counter {
            Rule::Malformed.require(path.steps.is_empty())?;
            return Ok((Value::Register(register(path.var)), variable.ty.scalar().ok_or(Rule::Malformed)?));
        }
        let (mut place, ty, rank) = self.scalars(path)?;
        if rank > 0 {
            let position = arrays.as_mut().ok_or(Rule::Shape)?.add(rank, Extents::Of(place.clone()))?;
            place.moves.push(Move::Position(position));
        }
        Ok((Value::Load(place), ty))
    }

    /// Fortran's array intrinsics and constructors.
    fn intrinsic(&mut self, expr: &Expr, arrays: &mut Option<Elemental>) -> Result<(Value, Scalar), Rule> {
        Rule::Dialect.require(self.is_fortran())?;
        Ok(match expr {
            Expr::Inquire(inquiry, path, dim) => {
                Rule::Malformed
                    .require(*dim < self.program.designate(path).ok_or(Rule::Malformed)?.ty.rank())?;
                (Value::Inquire(*inquiry, self.data(path)?.0, *dim), Scalar::I32)
            }
            Expr::Sum(operand) => {
                // A sum restores the registers that it uses, so nested ones can share them.
                let position = MAX_RANK;
                let mut inner = Some(Elemental { position, rank: None, operands: Vec::new() });
                let (value, ty) = self.value(operand, &mut inner)?;
                let operands = inner.map(|inner| inner.operands).unwrap_or_default();
                Rule::Malformed.require(ty.is_numeric() && !operands.is_empty())?;
                (Value::Sum { ty, position, operands, value: Box::new(value) }, ty)
            }
            Expr::MatMul(paths) => {
                let ((left, ty, left_rank), (right, right_ty, rank)) =
                    (self.scalars(&paths[0])?, self.scalars(&paths[1])?);
                Rule::Malformed
                    .require(ty == right_ty && ty.is_numeric() && left_rank == 2 && matches!(rank, 1 | 2))?;
                let factors = Box::new([left, right]);
                let position =
                    arrays.as_mut().ok_or(Rule::Shape)?.add(rank, Extents::Product(factors.clone()))?;
                (Value::Product { ty, position, factors }, ty)
            }
            Expr::ArrayLiteral(elements) => {
                let ty = self.program.type_of(expr).ok_or(Rule::Malformed)?;
                let values =
                    elements.iter().map(|element| self.typed(element, ty)).collect::<Result<_, _>>()?;
                let position = arrays.as_mut().ok_or(Rule::Shape)?.add(1, Extents::Vector(elements.len()))?;
                (Value::Nth(position, values), ty)
            }
            _ => return Err(Rule::Malformed),
        })
    }

    /// The place that `path` designates; a reference at its end is not followed.
    pub(super) fn place(&mut self, path: &Path) -> Result<(Lvalue, &'p Type), Rule> {
        let variable = self.variable(path.var)?;
        Rule::Malformed
            .require(variable.scope != Scope::Counter && self.program.designate(path).is_some())?;
        let mut ty = &variable.ty;
        let mut moves = Vec::new();
        for (position, step) in path.steps.iter().enumerate() {
            if let (Step::Select(subscripts), Type::Array { dims, .. }) = (step, ty) {
                dims.iter().zip(subscripts).try_for_each(|(dim, at)| self.check_subscript(dim, at))?;
            }
            match (step, ty) {
                (Step::Member(member), Type::Record(id)) => {
                    moves.push(Move::Offset(self.member_offset(*id, *member)?));
                    ty = &self.program.records[id].fields[*member].ty;
                    continue;
                }
                (Step::Select(subscripts), Type::Array { element, dims }) if position > 0 => {
                    let spans = self.constant_spans(dims, self.cells(element)?)?;
                    match self.select(subscripts)? {
                        Move::Index(indices) => {
                            moves.push(Move::Within(spans.into_iter().zip(indices).collect()))
                        }
                        section => moves.extend([Move::Shape(spans), section]),
                    }
                }
                (Step::Select(subscripts), Type::Array { .. }) => moves.push(self.select(subscripts)?),
                (Step::Select(subscripts), _) => {
                    Rule::Malformed.require(self.is_fortran() || !subscripts.contains(&Subscript::All))?;
                    moves.extend([Move::Follow, self.select(subscripts)?]);
                }
                _ => moves.push(Move::Follow),
            }
            ty = ty.element();
        }
        Ok((Lvalue { var: path.var, moves }, ty))
    }

    fn select(&mut self, subscripts: &[Subscript]) -> Result<Move, Rule> {
        let mut selectors = Vec::new();
        for subscript in subscripts {
            selectors.push(match subscript {
                Subscript::At(at) => Selector::At(self.typed(at, Scalar::I32)?),
                Subscript::Range { first, count, stride, stride_in } => {
                    Rule::Bounds.require((1..1 << 20).contains(stride))?;
                    let (first, count) = (self.typed(first, Scalar::I32)?, self.typed(count, Scalar::I32)?);
                    let written =
                        stride_in.map(|holder| self.typed(&Expr::read(holder), Scalar::I32)).transpose()?;
                    Selector::Range { first, count, stride: *stride, written }
                }
                Subscript::All => Selector::All,
            });
        }
        if !selectors.iter().all(|selector| matches!(selector, Selector::At(_))) {
            return Ok(Move::Section(selectors));
        }
        let index = |selector| if let Selector::At(index) = selector { Some(index) } else { None };
        Ok(Move::Index(selectors.into_iter().filter_map(index).collect()))
    }

    /// The place, element type and rank of the data that `path` stands for.
    pub(super) fn data(&mut self, path: &Path) -> Result<(Lvalue, &'p Type, usize), Rule> {
        let (mut place, ty) = self.place(path)?;
        let (element, rank) = self.program.data_of(path).ok_or(Rule::Malformed)?;
        match ty {
            Type::Array { dims, .. } if !path.steps.is_empty() => {
                place.moves.push(Move::Shape(self.constant_spans(dims, self.cells(element)?)?));
            }
            Type::Reference { .. } if self.is_fortran() => place.moves.push(Move::Follow),
            _ => {}
        }
        Ok((place, element, rank))
    }

    /// As [`Self::data`], for data of intrinsic type.
    pub(super) fn scalars(&mut self, path: &Path) -> Result<(Lvalue, Scalar, usize), Rule> {
        let (place, element, rank) = self.data(path)?;
        Ok((place, element.scalar().ok_or(Rule::Malformed)?, rank))
    }

    /// The place of some data, the cells in each element, and its intrinsic type if it has one.
    pub(crate) fn surveyed(&mut self, path: &Path) -> Result<(Lvalue, usize, Option<Scalar>), Rule> {
        self.context.surveying = true;
        let data = self.data(path);
        self.context.surveying = false;
        let (place, element, _) = data?;
        Ok((place, self.cells(element)?, element.scalar()))
    }

    /// One writable element of intrinsic type.
    pub(super) fn element(&mut self, path: &Path) -> Result<(Lvalue, Scalar), Rule> {
        self.check_writable(path.var)?;
        let (place, ty, rank) = self.scalars(path)?;
        Rule::Shape.require(rank == 0).map(|()| (place, ty))
    }

    pub(super) fn check_writable(&self, var: VarId) -> Result<(), Rule> {
        let scope = self.variable(var)?.scope;
        Rule::ReadOnly
            .require(!matches!(scope, Scope::Dummy(_, passing) if passing.intent == Some(Intent::In)))
    }

    pub(super) fn combination(&self, combiner: Combiner, ty: Scalar) -> Result<TypedCombiner, Rule> {
        Rule::Malformed
            .require(combiner.operator().result(ty) == Some(ty))
            .map(|()| TypedCombiner { combiner, ty })
    }

    /// What a pointer of type `pointer` is set to, to reach `target`.
    pub(super) fn address(&mut self, target: &Path, pointer: &Type) -> Result<Pointee, Rule> {
        let (place, element, rank) = self.data(target)?;
        if element == pointer && rank == 0 {
            return Ok(Pointee { target: place.then(Move::Follow), lower: None });
        }
        Rule::Malformed.require(element == pointer.element() && rank == pointer.rank())?;
        if !self.is_fortran() {
            // C reaches neighbouring elements of the last dimension only.
            let adjacent = match target.steps.last() {
                Some(Step::Select(subscripts)) if rank == 1 => {
                    matches!(subscripts[0], Subscript::All | Subscript::Range { stride: 1, .. })
                }
                _ => rank == 0 || self.program.designate(target).is_some_and(|d| d.section_rank == 0),
            };
            Rule::NotContiguous.require(adjacent)?;
        }
        Ok(Pointee { target: place, lower: (!self.is_fortran()).then_some(0) })
    }
}
