//! The one edit of forms, which resets them.

use std::collections::BTreeSet;

use super::change::Rewrite;
use crate::{
    form::{self, FormRecipe},
    ir::{Bearer, Form, Program},
    oracle::{self, Checked},
};

/// Resets the form `name`, or any, on `bearer`, or everywhere. Those that need it go too.
pub(super) fn reset(program: &mut Program, bearer: Option<Bearer>, name: Option<&str>) {
    program.reset_forms(|own, form| {
        bearer.is_none_or(|bearer| bearer == own) && name.is_none_or(|name| name == form.name)
    });
}

/// Resets the forms that a change has left without their precondition. The language of the files
/// stays, and the oracle refuses the change: a control must not pass because it has stopped being C++.
pub(super) fn reset_misfits(program: &mut Program) {
    let dialect = program.dialect;
    let stays = |form: &Form| {
        form::recipe(&form.name)
            .is_some_and(|recipe| recipe.is_source() && recipe.dialects.contains(&dialect))
    };
    let misfits = form::misfits(program).into_iter().filter(|(_, form)| !stays(form));
    let misfits: Vec<_> = misfits.map(|(bearer, form)| (bearer, form.clone())).collect();
    if !misfits.is_empty() {
        program
            .reset_forms(|bearer, form| misfits.iter().any(|(own, misfit)| *own == bearer && misfit == form));
    }
}

/// Resets of all forms, of each one everywhere, and of those that no statement or variable bears.
pub(super) fn program_wide(program: &Program) -> Vec<Rewrite> {
    let forms = program.all_forms();
    let names = BTreeSet::from_iter(forms.iter().map(|(_, form)| &form.name));
    let all = (names.len() > 1).then_some(Rewrite::ResetForm(None, None));
    let everywhere = names.iter().map(|name| Rewrite::ResetForm(None, Some((*name).clone())));
    let declared =
        forms.iter().filter(|(bearer, _)| matches!(bearer, Bearer::Record(_) | Bearer::Procedure(_)));
    all.into_iter()
        .chain(everywhere)
        .chain(declared.filter_map(|(bearer, form)| of(*bearer, Some(form))))
        .collect()
}

/// The reset of the form that `bearer` has, if it has one.
pub(super) fn of(bearer: Bearer, form: Option<&Form>) -> Option<Rewrite> {
    Some(Rewrite::ResetForm(Some(bearer), Some(form?.name.clone())))
}

/// `checked` as C or as free-form Fortran.
pub(crate) fn in_plain_source(checked: &Checked) -> Option<Checked> {
    let mut program = checked.program().clone();
    program.reset_forms(|_, form| form::recipe(&form.name).is_some_and(FormRecipe::is_source));
    reset_misfits(&mut program);
    oracle::check(program).ok()
}
