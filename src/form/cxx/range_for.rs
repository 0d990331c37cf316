//! A loop that no directive controls, as a `for` over a range of integers.
//!
//! The range gives the counter's values in order. The oracle has checked that the bounds do not change while the loop runs.

use super::{
    device::{ROUTINE, declare_helpers},
    language,
};
use crate::{
    base::text::{Line, enclose},
    form::{
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{LoopForm, Scalar, Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.range-for",
    "a counted loop instead of a range `for`",
    IN_C,
    Writing::Statement { applies, write },
)
.needing(&language::FORM);

const RANGE: &[&str] = &[
    "struct Range { int first, last; };",
    ROUTINE,
    "inline Range begin(Range range) { return range; }",
    ROUTINE,
    "inline int end(Range range) { return range.last; }",
    ROUTINE,
    "inline bool operator!=(Range range, int last) { return range.first <= last; }",
    ROUTINE,
    "inline void operator++(Range &range) { range.first++; }",
    ROUTINE,
    "inline int operator*(Range range) { return range.first; }",
];

fn applies(place: &StatementPlace<'_>) -> bool {
    let StmtKind::Loop(own) = &place.stmt.kind else { return false };
    own.step == 1
        && own.form == LoopForm::Plain
        && place.program.type_of(&own.first) == Some(Scalar::I32)
        && !place.is_controlled()
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let StmtKind::Loop(own) = &stmt.kind else { return pen.plainly(stmt) };
    declare_helpers(pen, RANGE);
    let [first, last] = [&own.first, &own.last].map(|bound| pen.expression(bound));
    let counter = &pen.program().vars[&own.counter].name;
    enclose(format!("for (int {counter} : Range{{{first}, {last}}}) {{"), pen.statements(&own.body), "}")
}
