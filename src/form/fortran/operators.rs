//! Sums, differences and products through defined operators, which a module has for each type.
//!
//! Each is an elemental function for host and device that computes what the intrinsic operator does. OpenMP allows `declare target`
//! there (5.2, 3.1), and OpenACC has not always allowed `routine`.

use crate::{
    base::text::{enclose, indent, lines},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP_FORTRAN, Writing},
    },
    ir::{BinaryOp, Expr, Program, Scalar},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.operators",
    "intrinsic operators instead of defined ones",
    IN_OPENMP_FORTRAN,
    Writing::Operation { applies, write },
);

/// An operation with its defined operator's name and its symbol.
type Operator = (BinaryOp, &'static str, char);

const OPERATORS: [Operator; 3] =
    [(BinaryOp::Add, "plus", '+'), (BinaryOp::Sub, "minus", '-'), (BinaryOp::Mul, "times", '*')];

/// The operator, type and operands of an operation. An operand of a narrower type may be written as a default integer.
fn operation<'e>(program: &Program, expr: &'e Expr) -> Option<(Operator, Scalar, [&'e Expr; 2])> {
    use Scalar::{F32, F64, I32, I64};
    let Expr::Binary(op, left, right) = expr else { return None };
    let operator = OPERATORS.into_iter().find(|(own, ..)| own == op)?;
    Some((operator, program.type_of(expr).filter(|ty| matches!(ty, I32 | I64 | F32 | F64))?, [left, right]))
}

fn applies(program: &Program, expr: &Expr) -> bool {
    operation(program, expr).is_some()
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let (operator @ (_, word, _), ty, operands) =
        operation(pen.program(), expr).expect("the form applies to it");
    use_operator(pen, operator, &pen.scalar_name(ty));
    let [left, right] = operands.map(|operand| pen.operand(operand));
    format!("({left} .{word}. {right})")
}

fn use_operator(pen: &dyn Pen, (_, word, symbol): Operator, ty: &str) {
    let function = format!("{word}_{}", ty.replace(['(', ')'], ""));
    let name = format!("{function}_operator");
    let specification = [
        lines(["implicit none"]),
        lines(pen.requires_line()),
        lines([format!("private :: {function}")]),
        enclose(
            format!("interface operator(.{word}.)"),
            lines([format!("module procedure {function}")]),
            "end interface",
        ),
    ];
    let body = [
        format!("{ty}, intent(in) :: a, b"),
        format!("{ty} :: c"),
        pen.directive_line("declare target"),
        format!("c = a {symbol} b"),
    ];
    let definition =
        enclose(format!("elemental function {function}(a, b) result(c)"), lines(body), "end function");
    let head = enclose(format!("module {name}"), specification.concat(), "contains");
    pen.use_module(&name, head.into_iter().chain(indent(definition)).chain(["end module".into()]).collect());
}
