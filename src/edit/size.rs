//! The order that reduction descends.

use super::{query, values};
use crate::ir::{
    Atomic, Clause, Combiner, Digest, EntryPoint, Expr, Extent, Indirection, Level, ListKind, Loop, LoopForm,
    Part, Placement, Program, Scalar, Scope, Stmt, StmtKind, Subscript, Type, Variable,
};

/// How large and how unusual a program is. A smaller one is a better reproducer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// Statements, declarations and clauses, in about tenths of a line.
    pub(super) structure: usize,
    /// Operators and operands.
    expressions: usize,
    /// The sum of the sizes.
    extents: u64,
    /// The sum of the other constants.
    constants: u64,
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
        .map(|stmt| statement(program, stmt))
        .chain(program.vars.values().map(|var| variable(program, var)))
        .chain(records)
        .chain(procedures)
        .chain((program.entry == EntryPoint::Procedure).then_some(40))
        .sum();

    let (mut expressions, mut constants) = (0, 0u64);
    for part in query::all_parts(program) {
        expressions += match part {
            Part::Expr(Expr::Literal(ty, value)) => {
                let plain = if *ty == Scalar::Char { b'a'.into() } else { 0 };
                constants = constants.saturating_add(magnitude(value.saturating_sub(plain)));
                1
            }
            // It costs a helper procedure or a volatile variable.
            Part::Expr(Expr::Opaque(_)) => 4,
            Part::Path(path) => 1 + path.steps.len(),
            _ => 1,
        };
    }
    for stmt in statements {
        if let StmtKind::Fill { start, period, .. } = stmt.kind {
            constants = constants
                .saturating_add(magnitude(start.saturating_sub(1)))
                .saturating_add(magnitude(period));
        }
        let clauses = stmt.directive().into_iter().flat_map(|directive| &directive.clauses);
        constants = clauses.map(numbers).fold(constants, u64::saturating_add);
    }
    let extents = program.sizes.values().map(|size| magnitude(*size)).fold(0, u64::saturating_add);
    Size { structure, expressions, extents, constants }
}

/// Zero and one are equally plain, and a negative number less so than its opposite.
fn magnitude(value: i64) -> u64 {
    value.unsigned_abs().max(1).saturating_mul(2).saturating_add((value < 0).into())
}

fn numbers(clause: &Clause) -> u64 {
    match clause {
        Clause::Level(_, Some(size)) => (*size).into(),
        Clause::Tile(sizes) => sizes.iter().flatten().map(|size| u64::from(*size)).sum(),
        _ => 0,
    }
}

fn statement(program: &Program, stmt: &Stmt) -> usize {
    let unusual = |combiner: &Combiner| usize::from(*combiner != Combiner::Add);
    // C writes a loop for what Fortran says of a whole array in one line.
    let loops = |path| if query::is_fortran(program) { 0 } else { 5 * values::rank(program, path) };
    match &stmt.kind {
        StmtKind::Accumulate { combiner, .. } => 11 + unusual(combiner),
        StmtKind::Fill { target, period, .. } => 11 + loops(target) + 5 * usize::from(*period > 1),
        StmtKind::Observe { path, digest } => {
            let is_array = values::rank(program, path) > 0;
            10 + 3 * loops(path) + 30 * usize::from(is_array && *digest == Digest::Checksum)
        }
        StmtKind::Where { .. } | StmtKind::ObservePresence { .. } => 13,
        StmtKind::Memory(_) => 20,
        StmtKind::If { otherwise, .. } => 20 + 10 * usize::from(!otherwise.is_empty()),
        StmtKind::Loop(inner) => {
            20 + usize::from(inner.step != 1)
                + usize::from(inner.form != LoopForm::Plain)
                + shortness(program, inner)
        }
        StmtKind::Scope { .. } | StmtKind::Associate { .. } => 20,
        StmtKind::Construct { directive, .. } => {
            let clauses: usize = directive.clauses.iter().map(clause).sum();
            let closes = !directive.takes_loop() && !query::stands_alone(stmt);
            10 + 10 * usize::from(closes)
                + 3 * directive.leaves.len()
                + 2 * usize::from(directive.as_routine)
                + clauses
        }
        StmtKind::Atomic { operation, hints } => {
            4 * hints.len()
                + match operation {
                    Atomic::Read { .. } | Atomic::Write { .. } => 20,
                    Atomic::Update { combiner, .. } => 21 + unusual(combiner),
                    Atomic::Capture { combiner, .. } => 40 + unusual(combiner),
                    Atomic::Swap { .. } | Atomic::CompareSwap { .. } => 40,
                }
        }
        StmtKind::Allocate { bounds, .. } => {
            10 + bounds.iter().filter(|b| b.lower != values::origin(program)).count()
        }
        StmtKind::Point { .. } => 20,
        StmtKind::Assign { .. } | StmtKind::Call { .. } | StmtKind::Deallocate { .. } => 10,
    }
}

/// A loop of no or one iteration is legal whatever its body does, and so misleads a reader.
fn shortness(program: &Program, inner: &Loop) -> usize {
    let value = |bound| program.constant(bound);
    let distance =
        value(&inner.last).zip(value(&inner.first)).map(|(last, first)| last.saturating_sub(first));
    match distance.map(|distance| distance.saturating_mul(inner.step.signum())) {
        Some(..0) => 2,
        Some(distance) if distance < inner.step.abs() => 1,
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
        _ => 0,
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
            30 + usize::from(passing.by_value) + usize::from(passing.optional) + passing.intent.iter().count()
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
