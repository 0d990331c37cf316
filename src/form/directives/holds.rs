//! An assignment under the assumption that its loop's counter has not gone back past the first value (OpenMP 5.2, 8.3.1).
//!
//! The assignment names the counter too, so the clause changes no variable's attributes.

use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::{inside, is_free_assignment},
    },
    ir::{Loop, Program, Scalar, Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe =
    FormRecipe::new("form.omp.assume-holds", "no `assume`", IN_OPENMP, Writing::Statement { applies, write });

/// The loop that directly holds `stmt`.
fn loop_around<'p>(program: &'p Program, stmt: &Stmt) -> Option<&'p Loop> {
    program.statements().into_iter().find_map(|outer| match &outer.kind {
        StmtKind::Loop(own) if own.body.iter().any(|inner| inner.id == stmt.id) => Some(own),
        _ => None,
    })
}

fn applies(place: &StatementPlace<'_>) -> bool {
    let Some(StmtKind::Loop(own)) = place.around.last().map(|outer| &outer.kind) else { return false };
    is_free_assignment(place)
        && place.program.type_of(&own.first) == Some(Scalar::I32)
        && place.program.constant(&own.first).is_some()
        && place.stmt.parts().iter().any(|part| part.mentions(own.counter))
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let own = loop_around(pen.program(), stmt).expect("the form applies to it");
    let (counter, comparison) =
        (&pen.program().vars[&own.counter].name, if own.step > 0 { ">=" } else { "<=" });
    inside(pen, "assume", &format!("holds({counter} {comparison} {})", pen.expression(&own.first)), stmt)
}
