//! Where in a program each form applies.

use std::collections::HashSet;

use super::{
    place::StatementPlace,
    recipe::{FormRecipe, Writing},
    table::{recipe, recipes},
};
use crate::ir::{Bearer, Form, Part, Program, SourceKind, StmtKind};

/// Everything in `program` that may have this form, whichever it has now.
pub(crate) fn candidates(program: &Program, recipe: &FormRecipe) -> Vec<Bearer> {
    candidates_among(program, recipe, &|_| true)
}

fn candidates_among(
    program: &Program,
    recipe: &FormRecipe,
    is_asked: &dyn Fn(Bearer) -> bool,
) -> Vec<Bearer> {
    let mut found = Vec::new();
    let lacks_other = recipe.needs.is_some_and(|other| program.forms.iter().all(|form| form.name != other));
    if lacks_other || !recipe.dialects.contains(&program.dialect) || has_rival(program, recipe) {
        return found;
    }
    let mut offer = |bearer, applies: &dyn Fn() -> bool| {
        if is_asked(bearer) && applies() {
            found.push(bearer);
        }
    };
    match recipe.writing {
        Writing::Source { applies, .. }
        | Writing::Body { applies, .. }
        | Writing::Requirement { applies } => {
            offer(Bearer::Program, &|| applies(program));
        }
        Writing::Record { applies, .. } => {
            program.records.keys().for_each(|id| offer(Bearer::Record(*id), &|| applies(program, *id)));
        }
        Writing::Variable { applies, .. } | Writing::Storage { applies, .. } => {
            program.vars.keys().for_each(|id| offer(Bearer::Variable(*id), &|| applies(program, *id)));
        }
        Writing::Procedure { applies, .. } => {
            program.procedures.keys().for_each(|id| offer(Bearer::Procedure(*id), &|| applies(program, *id)));
        }
        Writing::Statement { .. } | Writing::Clause { .. } | Writing::Operation { .. } => {
            StatementPlace::each(program, |place| {
                offer(Bearer::Statement(place.stmt.id), &|| applies_at(recipe, place));
            });
        }
    }
    found
}

fn has_rival(program: &Program, own: &FormRecipe) -> bool {
    let are_rivals =
        |other: &&FormRecipe| own.rivals.contains(&other.name) || other.rivals.contains(&own.name);
    let rivals = Vec::from_iter(recipes().filter(are_rivals).map(|rival| rival.name));
    !rivals.is_empty() && program.all_forms().iter().any(|(_, form)| rivals.contains(&form.name.as_str()))
}

fn applies_at(recipe: &FormRecipe, place: &StatementPlace<'_>) -> bool {
    match (&recipe.writing, &place.stmt.kind) {
        (Writing::Statement { applies, .. }, _) => applies(place),
        (Writing::Clause { applies, .. }, _) => place
            .directive()
            .is_some_and(|directive| directive.clauses.iter().any(|clause| applies(directive, clause))),
        (
            Writing::Operation { applies, .. },
            StmtKind::Assign { value, .. } | StmtKind::Accumulate { value, .. },
        ) => {
            let mut is_found = false;
            Part::Expr(value).walk(&mut |part| {
                is_found |= matches!(part, Part::Expr(expr) if applies(place.program, expr));
            });
            is_found
        }
        _ => false,
    }
}

/// The forms in `program` that do not exist, or do not apply where they are.
pub(crate) fn misfits(program: &Program) -> Vec<(Bearer, &Form)> {
    let forms = program.all_forms();
    let mut fitting = HashSet::new();
    for name in HashSet::<&str>::from_iter(forms.iter().map(|(_, form)| form.name.as_str())) {
        let has_it = |bearer| forms.iter().any(|(own, form)| *own == bearer && form.name == name);
        let bearers = recipe(name).into_iter().flat_map(|recipe| candidates_among(program, recipe, &has_it));
        fitting.extend(bearers.map(|bearer| (bearer, name)));
    }
    let fits = |(bearer, form): &(Bearer, &Form)| {
        fitting.contains(&(*bearer, form.name.as_str()))
            && recipe(&form.name).is_some_and(|recipe| form.spelling < recipe.spellings)
    };
    forms.iter().copied().filter(|found| !fits(found)).collect()
}

/// How the files of `program` are written.
pub(crate) fn source_kind(program: &Program) -> SourceKind {
    let kind_of = |form: &Form| match recipe(&form.name)?.writing {
        Writing::Source { kind, .. } => Some(kind),
        _ => None,
    };
    program.forms.iter().find_map(kind_of).unwrap_or(program.dialect.language().into())
}
