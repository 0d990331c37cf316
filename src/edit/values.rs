//! Values and shapes as far as the text shows them. These are good guesses, not facts: the oracle
//! refuses an edit that was built on a wrong one.

use super::holder::Holder;
use super::query;
use crate::ir::{
    Argument, BinaryOp, Bounds, DeviceMemory, Expr, Extent, Inquiry, Part, Path, Program, Scalar, SizeId,
    Spacing, Step, StmtKind, Subscript, Type, VarId,
};

/// How many assignments, calls and pointers a guess follows. It also ends cycles.
const REACH: u8 = 6;

/// The first subscript that the program's language assumes.
pub(super) fn origin(program: &Program) -> i64 {
    query::is_fortran(program).into()
}

/// The plainest value of a type that is not zero.
pub(super) fn one(ty: Scalar) -> Expr {
    Expr::Literal(ty, if ty == Scalar::Char { b'a'.into() } else { 1 })
}

/// Gathers the `I32` constants at the top of `expr`, whose operands are folded already.
pub(super) fn fold(expr: &mut Expr) {
    /// The terms that vary, and the constant added to them.
    fn split(expr: &Expr) -> (Option<&Expr>, i64) {
        match expr {
            Expr::Literal(Scalar::I32, value) => (None, *value),
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), rest, last) => match **last {
                Expr::Literal(Scalar::I32, value) if *op == BinaryOp::Add => (Some(rest), value),
                Expr::Literal(Scalar::I32, value) => (Some(rest), -value),
                _ => (Some(expr), 0),
            },
            _ => (Some(expr), 0),
        }
    }
    if let Expr::Choose(parts) = expr
        && let Expr::Literal(_, condition) = parts[0]
    {
        *expr = parts[if condition == 0 { 2 } else { 1 }].clone();
        return;
    }
    let Expr::Binary(op, left, right) = &*expr else { return };
    let ((rest, first), (other, second)) = (split(left), split(right));
    let Some(value) = op.on_integers(first, second).filter(|value| Scalar::I32.holds(*value)) else {
        return;
    };
    *expr = match (*op, rest, other) {
        (_, None, None) => Expr::int(value),
        (BinaryOp::Add | BinaryOp::Sub, Some(rest), None) | (BinaryOp::Add, None, Some(rest)) => {
            rest.clone().plus(value)
        }
        // Without an `I32` constant in it, the sum may be of another type.
        (BinaryOp::Add | BinaryOp::Sub, Some(rest), Some(other)) if (first, second) != (0, 0) => {
            Expr::binary(*op, rest.clone(), other.clone()).plus(value)
        }
        (BinaryOp::Mul | BinaryOp::Div, _, None) if second == 1 => (**left).clone(),
        (BinaryOp::Mul, None, _) if first == 1 => (**right).clone(),
        _ => return,
    };
}

/// An `I32` expression in literals and sizes alone, with variables replaced by their first values.
pub(super) fn settle(program: &Program, expr: &Expr) -> Option<Expr> {
    settle_within(program, expr, REACH)
}

fn settle_within(program: &Program, expr: &Expr, reach: u8) -> Option<Expr> {
    let nearer = reach.checked_sub(1)?;
    let mut settled = match expr {
        Expr::Literal(Scalar::I32, _) | Expr::Size(_) => expr.clone(),
        Expr::Opaque(inner) => settle_within(program, inner, reach)?,
        Expr::Binary(op, left, right) => {
            Expr::binary(*op, settle_within(program, left, reach)?, settle_within(program, right, reach)?)
        }
        Expr::Read(path) => settle_within(program, &first_value(program, path)?, nearer)?,
        Expr::Inquire(inquiry, path, dim) => settle_within(
            program,
            &answer(*inquiry, shape_within(program, path, nearer)?.get(*dim)?),
            nearer,
        )?,
        _ => return None,
    };
    fold(&mut settled);
    Some(settled)
}

fn first_value(program: &Program, path: &Path) -> Option<Expr> {
    let passed = || {
        query::actuals(program, path.var).into_iter().find_map(|actual| match actual {
            Argument::Value(value) => Some(value),
            Argument::Place(place) => Some(Expr::Read(place)),
            Argument::Absent => None,
        })
    };
    let assigned = || {
        program.statements().into_iter().find_map(|stmt| match &stmt.kind {
            StmtKind::Assign { target, value } if target == path => Some(value.clone()),
            StmtKind::Fill { target, start, .. } if target == path => Some(Expr::int(*start)),
            _ => None,
        })
    };
    let initial = || program.vars.get(&path.var)?.initial.map(Expr::int);
    if path.steps.is_empty() { passed().or_else(initial).or_else(assigned) } else { assigned() }
}

fn answer(inquiry: Inquiry, bounds: &Bounds) -> Expr {
    match inquiry {
        Inquiry::Extent => bounds.extent.clone(),
        Inquiry::Lower => Expr::int(bounds.lower),
        Inquiry::Upper => bounds.extent.clone().plus(bounds.lower - 1),
    }
}

/// A size with the value of `expr`: the one that it names, else a new one.
pub(super) fn size_for(program: &mut Program, known: &Program, expr: &Expr) -> Option<SizeId> {
    match settle(known, expr)? {
        Expr::Size(size) => Some(size),
        other => Some(program.add_size(known.constant(&other)?)),
    }
}

/// The position of the step that leaves dimensions open.
pub(super) fn section_step(path: &Path) -> Option<usize> {
    let opens = |subscript: &Subscript| !matches!(subscript, Subscript::At(_));
    path.steps.iter().position(|step| matches!(step, Step::Select(all) if all.iter().any(opens)))
}

/// The bounds of the array, section or reference's target at `path`.
pub(super) fn shape(program: &Program, path: &Path) -> Option<Vec<Bounds>> {
    shape_within(program, path, REACH)
}

/// The lower bounds of the same, which C knows even for a pointer.
pub(super) fn lower_bounds(program: &Program, path: &Path) -> Option<Vec<i64>> {
    match program.designate(path)?.ty {
        Type::Array { dims, .. } => Some(dims.iter().map(|dim| dim.lower).collect()),
        ty if !query::is_fortran(program) => Some(vec![0; ty.rank()]),
        _ => Some(shape(program, path)?.iter().map(|bounds| bounds.lower).collect()),
    }
}

fn shape_within(program: &Program, path: &Path, reach: u8) -> Option<Vec<Bounds>> {
    let reach = reach.checked_sub(1)?;
    let from_origin = |extent: Expr| Bounds { lower: origin(program), extent };
    let extent_of =
        |array: &Path, dim: usize| Some(shape_within(program, array, reach)?.get(dim).cloned()?.extent);
    if let Some(position) = section_step(path)
        && let Step::Select(subscripts) = &path.steps[position]
    {
        let open = subscripts.iter().enumerate().filter_map(|(dim, subscript)| match subscript {
            Subscript::At(_) => None,
            Subscript::Range { count, .. } => Some(Some(count.clone())),
            Subscript::All => Some(extent_of(&path.prefix(position), dim)),
        });
        return open.map(|extent| extent.map(from_origin)).collect();
    }
    let ty = program.designate(path)?.ty;
    let mut shapes: Vec<Vec<Bounds>> = Vec::new();
    match ty {
        Type::Array { dims, .. } => {
            let extents = dims.iter().enumerate().map(|(position, dim)| {
                let extent = match dim.extent {
                    Extent::Size(size) => Expr::Size(size),
                    Extent::Variable(var) => Expr::read(var),
                    Extent::Assumed => extent_of(places(program, path.var).first()?, position)?,
                };
                Some(Bounds { lower: dim.lower, extent })
            });
            return extents.collect();
        }
        Type::Reference { rank: 1.., .. } => {
            let holder = Holder::of(program, path)?;
            let sets = |other: &Path| {
                other.steps.len() == path.steps.len()
                    && other.var == path.var
                    && Holder::of(program, other).as_ref() == Some(&holder)
                    || path.var != other.var && !path.steps.is_empty() && holder.ends(program, other)
            };
            let mut statements = program.statements();
            statements.sort_by_key(|stmt| stmt.written().all(|set| set.var != path.var));
            for stmt in statements {
                shapes.extend(match &stmt.kind {
                    StmtKind::Allocate { target, bounds } if sets(target) => Some(bounds.clone()),
                    StmtKind::Point { pointer, target: Some(target) } if sets(pointer) => {
                        shape_within(program, target, reach)
                    }
                    StmtKind::Memory(DeviceMemory::Allocate { pointer, count }) if *pointer == path.var => {
                        Some(vec![from_origin(count.clone())])
                    }
                    StmtKind::Memory(DeviceMemory::Locate { pointer, host }) if *pointer == path.var => {
                        extent_of(host, 0).map(|extent| vec![from_origin(extent)])
                    }
                    _ => None,
                });
            }
            if path.steps.is_empty() {
                let passed = places(program, path.var);
                shapes.extend(passed.iter().filter_map(|actual| shape_within(program, actual, reach)));
            }
        }
        _ => return Some(Vec::new()),
    }
    shapes.into_iter().find(|shape| shape.len() == ty.rank())
}

fn places(program: &Program, var: VarId) -> Vec<Path> {
    let place = |actual| if let Argument::Place(path) = actual { Some(path) } else { None };
    query::actuals(program, var).into_iter().filter_map(place).collect()
}

/// All the data at `path`, as a clause, a fill or an observation names it: C needs a section for
/// what a pointer reaches.
pub(super) fn contents(program: &Program, path: Path) -> Option<Path> {
    match program.designate(&path)?.ty {
        Type::Reference { .. } if query::is_fortran(program) => Some(path),
        Type::Reference { rank: 0, .. } => Some(path.then(Step::Deref)),
        Type::Reference { .. } => {
            let count = settle(program, &shape(program, &path)?.first()?.extent)?;
            Some(path.then(Step::Select(vec![Subscript::range(Expr::int(0), count, 1)])))
        }
        _ => Some(path),
    }
}

/// The whole array of which `path` is an element or section; any other path is its own.
pub(super) fn whole(program: &Program, path: &Path) -> Option<Path> {
    match path.steps.last() {
        Some(Step::Select(_)) => contents(program, path.prefix(path.steps.len() - 1)),
        _ => Some(path.clone()),
    }
}

/// Whether `expr` stands for an array.
pub(super) fn is_elemental(program: &Program, expr: &Expr) -> bool {
    match expr {
        Expr::Read(path) => rank(program, path) > 0,
        Expr::MatMul(_) | Expr::ArrayLiteral(_) => true,
        Expr::Unary(..) | Expr::Convert(..) | Expr::Binary(..) | Expr::Choose(_) => {
            let mut any = false;
            Part::Expr(expr)
                .slots(|part, _| any |= matches!(part, Part::Expr(e) if is_elemental(program, e)));
            any
        }
        Expr::Literal(..) | Expr::Scaled(..) | Expr::Size(_) | Expr::Opaque(_) | Expr::Present(_) => false,
        Expr::Inquire(..) | Expr::Sum(_) | Expr::RecordLiteral(..) => false,
    }
}

/// The number of dimensions that `path` leaves open.
pub(super) fn rank(program: &Program, path: &Path) -> usize {
    program.data_of(path).map_or(0, |(_, rank)| rank)
}

/// The intrinsic type of the data at `path`.
pub(super) fn scalar(program: &Program, path: &Path) -> Option<Scalar> {
    program.data_of(path)?.0.scalar()
}

/// A statement that gives every scalar at `path` a plain value.
pub(super) fn define(program: &Program, path: &Path) -> Option<StmtKind> {
    let target = contents(program, path.clone())?;
    let value = one(scalar(program, &target)?);
    if query::below([Part::Path(&target)]).len() > 1 && section_step(&target).is_none() {
        return None;
    }
    Some(match rank(program, &target) {
        0 => StmtKind::Assign { target, value },
        _ => StmtKind::Fill { target, start: program.constant(&value)?, period: 1, spacing: Spacing::UNIT },
    })
}
