//! A directive as the variant that a metadirective must choose (OpenMP 5.2, 7.4).
//!
//! Its conditions are constants, so the choice is made when compiling and is the same on every device.

use crate::{
    base::text::{Line, lines},
    form::{
        directive_text::DirectiveText,
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Flag, Language, Leaf, Stmt, Version},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.metadirective",
    "the directive itself instead of a metadirective",
    IN_OPENMP,
    Writing::Statement { applies, write },
)
.with_spellings(2);

fn applies(place: &StatementPlace<'_>) -> bool {
    let is_fortran = place.program.dialect.language() == Language::Fortran;
    place.directive().is_some_and(|directive| {
        // Fortran has these on the end directive, and `end metadirective` takes no clause.
        let has_late_clause = is_fortran && directive.has_flag(Flag::Nowait) && !directive.offloads();
        !directive.has(Leaf::Section) && !directive.has(Leaf::Sections) && !has_late_clause
    })
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let DirectiveText { words, mut rest, .. } = DirectiveText::of(pen, stmt);
    let [yes, no] = [true, false].map(|holds| pen.truth(holds));
    let otherwise = if pen.program().version < Version::new(5, 2) { "default" } else { "otherwise" };
    let clauses = match pen.spelling() {
        0 => format!("when(user={{condition({yes})}}: {words})"),
        _ => format!("when(user={{condition({no})}}:) {otherwise}({words})"),
    };
    let is_open = |leaf: &Leaf| leaf.stands_alone() || leaf.takes_loop();
    if !pen.is_fortran() || stmt.directive().is_some_and(|directive| directive.leaves.iter().any(is_open)) {
        return [lines([pen.directive_line(&format!("metadirective {clauses}"))]), rest].concat();
    }
    rest.pop();
    let [begin, end] = [&format!("begin metadirective {clauses}"), "end metadirective"]
        .map(|words| lines([pen.directive_line(words)]));
    [begin, rest, end].concat()
}
