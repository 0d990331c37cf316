//! The order that reduction descends.

use super::{kinds, query, values};
use crate::ir::{
    Clause, Combiner, EntryPoint, Expr, Extent, Indirection, Level, ListKind, Part, Placement, Program,
    Scalar, Scope, StmtKind, Subscript, Type, Variable,
};

/// How large and how unusual a program is. A smaller one is a better reproducer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// Statements, declarations and clauses, in about tenths of a line.
    pub(super) structure: usize,
    /// Operators and operands.
    expressions: usize,
    /// The sum of the sizes.
    extents: u128,
    /// The sum of the other constants.
    constants: u128,
}

/// The size of `program`.
pub fn size(program: &Program) -> Size {
    let statements = program.statements();
    let records = program.records.values().map(|record| {
        let mapper = record.mapper.iter().map(|mapper| 10 + mapper.clauses.iter().map(clause).sum::<usize>());
        20 + record.fields.iter().map(|field| 10 + ty(program, &field.ty)).chain(mapper).sum::<usize>()
    });
    let procedures = program.procedures.values().map(|procedure| {
        let placement = match procedure.placement {
            Placement::Internal => 0,
            Placement::Module => 10,
            Placement::External => 20,
        };
        let level = procedure.device.map_or(0, |level| if level == Level::Seq { 10 } else { 11 });
        40 + placement + level + 10 * usize::from(procedure.file > 0)
    });
    let structure = statements
        .iter()
        .map(|stmt| kinds::profile(program, stmt).1 + query::clauses(stmt).iter().map(clause).sum::<usize>())
        .chain(program.vars.values().map(|var| variable(program, var)))
        .chain(records)
        .chain(procedures)
        .chain((program.entry == EntryPoint::Procedure).then_some(40))
        .chain([5 * program.all_forms().len()])
        .sum();

    let (mut expressions, mut constants) = (0, 0u128);
    for part in query::all_parts(program) {
        expressions += match part {
            Part::Expr(Expr::Literal(ty, value)) => {
                let plain = if *ty == Scalar::Char { b'a'.into() } else { 0 };
                constants += magnitude(ty.integer(*value) - plain);
                1
            }
            Part::Expr(Expr::Scaled(_, units, exponent)) => {
                constants += magnitude((*units).into()) + magnitude((*exponent).into());
                2
            }
            // It costs a helper procedure or a volatile variable.
            Part::Expr(Expr::Opaque(_)) => 4,
            Part::Path(path) => 1 + path.steps.len(),
            _ => 1,
        };
    }
    for stmt in statements {
        if let StmtKind::Fill { start, period, spacing, .. } = stmt.kind {
            let numbers =
                [i128::from(start) - 1, period.into(), spacing.step.into(), spacing.exponent.into()];
            constants += numbers.map(magnitude).iter().sum::<u128>();
            expressions += usize::from(spacing.step != 1) + usize::from(spacing.exponent != 0);
        }
        constants += query::clauses(stmt).iter().map(|clause| u128::from(numbers(clause))).sum::<u128>();
    }
    let extents = program.sizes.values().map(|size| magnitude((*size).into())).sum();
    Size { structure, expressions, extents, constants }
}

/// Zero and one are equally plain, and a negative number less so than its opposite.
fn magnitude(value: i128) -> u128 {
    value.unsigned_abs().max(1) * 2 + u128::from(value < 0)
}

fn numbers(clause: &Clause) -> u64 {
    match clause {
        Clause::Level(_, Some(size)) => (*size).into(),
        Clause::Tile(sizes) => sizes.iter().flatten().map(|size| u64::from(*size)).sum(),
        _ => 0,
    }
}

fn clause(clause: &Clause) -> usize {
    let strides = clause.items().iter().flat_map(|item| &item.steps).map(|step| match step {
        crate::ir::Step::Select(all) => {
            all.iter().filter(|s| matches!(s, Subscript::Range { stride: 2.., .. })).count()
        }
        _ => 0,
    });
    let arguments = match clause {
        Clause::List { modifiers, .. } => modifiers.len(),
        Clause::Reduction { combiner, declared, .. } => {
            1 + usize::from(*combiner != Combiner::Add) + 10 * usize::from(*declared)
        }
        Clause::Linear(step, _) => 1 + usize::from(*step != 1),
        Clause::Level(_, size) => size.iter().count(),
        Clause::Async(queue) => queue.iter().count(),
        Clause::Wait(queues) => queues.len(),
        Clause::Tile(sizes) => sizes.len(),
        Clause::Collapse(depth) => (*depth).into(),
        Clause::Flag(_)
        | Clause::Setting(..)
        | Clause::Defaultmap(..)
        | Clause::DeviceType(_)
        | Clause::Hint(_) => 0,
    };
    4 + arguments + 2 * clause.items().len() + strides.sum::<usize>()
}

fn variable(program: &Program, var: &Variable) -> usize {
    let scope = match var.scope {
        Scope::Counter => 2,
        Scope::Entry | Scope::Local(_) | Scope::Inner => 8,
        Scope::Global => 30,
        Scope::Common => 40,
        Scope::Dummy(_, passing) => {
            30 + [passing.by_value, passing.optional, passing.assumed_length]
                .map(usize::from)
                .iter()
                .sum::<usize>()
                + passing.intent.iter().count()
        }
    };
    let declared = var
        .declared
        .map_or(0, |kind| if matches!(kind, ListKind::Enter | ListKind::Create) { 10 } else { 11 });
    scope + declared + ty(program, &var.ty) + usize::from(var.is_target) + var.initial.iter().count()
}

fn ty(program: &Program, declared: &Type) -> usize {
    match declared {
        Type::Scalar(Scalar::I32) => 0,
        Type::Scalar(Scalar::I64 | Scalar::F64) | Type::Record(_) => 1,
        Type::Scalar(_) => 2,
        Type::Array { element, dims } => {
            let odd = dims.iter().map(|dim| {
                usize::from(dim.lower != values::origin(program))
                    + usize::from(!matches!(dim.extent, Extent::Size(_)))
            });
            2 * dims.len() + odd.sum::<usize>() + ty(program, element)
        }
        Type::Reference { kind, target, rank } => {
            3 + 3 * usize::from(*rank) + usize::from(*kind == Indirection::Pointer) + ty(program, target)
        }
    }
}
