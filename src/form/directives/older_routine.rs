//! `acc_copyin` and `acc_create` under their older names, which OpenACC keeps as synonyms (3.3, 3.2.18). None is asynchronous.

use super::older_clause::PREFIXES;
use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENACC, Writing},
    },
    ir::{Clause, Leaf, ListKind, Stmt},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.acc.older-routine",
    "the present name of the routine",
    IN_OPENACC,
    Writing::Statement { applies, write },
)
.with_spellings(PREFIXES.len() as u8);

fn applies(place: &StatementPlace<'_>) -> bool {
    place.stmt.directive().is_some_and(|own| {
        own.as_routine
            && own.has(Leaf::AccEnterData)
            && own.items(ListKind::Copyin).chain(own.items(ListKind::Create)).next().is_some()
            && !own.clauses.iter().any(|clause| matches!(clause, Clause::Async(_)))
    })
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let (mut text, older) = (pen.plainly(stmt), PREFIXES[pen.spelling()]);
    for line in &mut text {
        for name in ["copyin", "create"] {
            line.text = line.text.replace(&format!("acc_{name}("), &format!("acc_{older}{name}("));
        }
    }
    text
}
