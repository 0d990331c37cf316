//! An `if` as `switch` or `select case`, on its condition or on the integer that it compares with a constant.
//!
//! The selector is evaluated once, and exactly one branch runs.

use crate::{
    base::text::{Line, enclose, indent, lines},
    form::{
        pen::Pen,
        recipe::{EVERY_DIALECT, FormRecipe, Writing},
    },
    ir::{BinaryOp, Expr, Scalar, Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.switch",
    "an `if` instead of a choice among cases",
    EVERY_DIALECT,
    Writing::Statement { applies: |place| matches!(place.stmt.kind, StmtKind::If { .. }), write },
);

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let StmtKind::If { condition, then, otherwise } = &stmt.kind else { return pen.plainly(stmt) };
    let (selector, label, branches) = match condition {
        Expr::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right)
            if matches!(**right, Expr::Literal(Scalar::I32, _)) =>
        {
            let branches = if *op == BinaryOp::Equal { [then, otherwise] } else { [otherwise, then] };
            (pen.expression(left), pen.expression(right), branches)
        }
        _ if pen.is_fortran() => (pen.expression(condition), ".true.".to_owned(), [then, otherwise]),
        _ => (format!("(int){}", pen.operand(condition)), "1".to_owned(), [then, otherwise]),
    };
    let [chosen, rest] = branches.map(|branch| pen.statements(branch));
    if pen.is_fortran() {
        let opening = lines([format!("select case ({selector})"), format!("case ({label})")]);
        return opening
            .into_iter()
            .chain(indent(chosen))
            .chain(enclose("case default", rest, "end select"))
            .collect();
    }
    let cases = [enclose(format!("case {label}: {{"), chosen, "} break;"), enclose("default: {", rest, "}")];
    enclose(format!("switch ({selector}) {{"), cases.concat(), "}")
}
