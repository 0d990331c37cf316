//! Edits of constants: small ones for wide ones, and whole numbers for fractions.

use super::{change::Restatement, query, walk};
use crate::ir::{Constant, Expr, Part, Program, Scalar, Spacing, Stmt, StmtKind};

/// Equal constants stay equal and the sign stays, so that a loop's bound still cancels in its subscripts.
fn plainer(constant: Constant, form: Restatement) -> Constant {
    let number = constant.ty.integer(constant.units);
    match form {
        Restatement::SmallValues if constant.is_wide() || constant.is_extreme() => {
            Constant { units: (number.signum() * (10 + number.abs() % 9)) as i64, ..constant }
        }
        Restatement::WholeNumbers => Constant { exponent: 0, ..constant },
        _ => constant,
    }
}

/// Gives every constant of `stmt` one of the two forms.
pub(super) fn restate(program: &Program, stmt: &mut Stmt, form: Restatement) {
    let ends = program.fill_ends(&stmt.kind);
    if let (StmtKind::Fill { start, spacing, .. }, Some(ends)) = (&mut stmt.kind, ends)
        && ends.iter().any(|end| plainer(*end, form) != *end)
    {
        let first = plainer(ends[0], form);
        let step = if form == Restatement::SmallValues { 1 } else { spacing.step };
        (*start, *spacing) = (first.units, Spacing { step, exponent: first.exponent });
    }
    let mut visit = walk::exprs(|expr| {
        if let Some(constant) = Constant::of(expr) {
            *expr = plainer(constant, form).into();
        }
    });
    stmt.parts_mut().into_iter().for_each(|part| walk::rewrite_part(part, &mut visit));
}

/// The forms that would change a constant of `stmt`.
pub(super) fn forms(program: &Program, stmt: &Stmt) -> impl Iterator<Item = Restatement> + use<> {
    let written = query::below(stmt.parts()).into_iter().filter_map(|part| match part {
        Part::Expr(expr) => Constant::of(expr),
        _ => None,
    });
    let constants: Vec<_> = written.chain(program.fill_ends(&stmt.kind).into_iter().flatten()).collect();
    let changes =
        move |form: &Restatement| constants.iter().any(|constant| plainer(*constant, *form) != *constant);
    [Restatement::SmallValues, Restatement::WholeNumbers].into_iter().filter(changes)
}

/// Constants nearer to zero. A bug in wide values needs some bit, and halving would take sixty steps to find it.
pub(super) fn smaller(constant: Constant) -> Vec<Expr> {
    let Constant { ty, units, exponent } = constant;
    let number = ty.integer(units);
    let top = number.signum() << number.abs().max(1).ilog2();
    let edges = [7, 15, 24, 31, 32, 53].into_iter().map(|bit| (1 << bit) + 1).filter(|_| constant.is_wide());
    let nearer = edges.chain([top, top + number.signum()].into_iter().filter(|_| constant.is_wide()));
    let halved = (!constant.is_wide()).then_some(number / 2);
    let numbers = nearer
        .chain(halved)
        .filter(|other| other.abs() < number.abs())
        .chain((ty != Scalar::U64).then_some(-number));
    let exponents = [0, exponent / 2].into_iter().filter(|other| *other != exponent);
    (numbers.map(|number| Constant { units: number as i64, ..constant }))
        .chain(exponents.map(|exponent| Constant { exponent, ..constant }))
        .map(Expr::from)
        .collect()
}
