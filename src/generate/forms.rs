//! Gives a finished tree its forms. They have a random stream of their own, so the tree is the same without them.

use std::collections::HashSet;

use super::{
    CaseId,
    choices::{Choices, NORMAL},
};
use crate::{
    form::{self, FormRecipe},
    grammar::FeatureMenu,
    ir::{Bearer, Form, Meaning, Program},
};

/// At normal weight, a form takes this percentage of the places where it applies.
const SHARE: u32 = 30;
/// The percentages of the forms that a seed may switch off.
const SWITCHED_OFF: [u32; 4] = [0, 25, 50, 75];

/// `program` with some of the forms of `menu`, or the reason why it cannot have one that it must.
pub(super) fn with_forms(
    mut program: Program,
    menu: &FeatureMenu<'_>,
    stratum: &str,
    case: &CaseId,
    attempt: u32,
) -> Result<Program, String> {
    let forms = menu.entries().filter(|(feature, _)| feature.meaning == Meaning::Form);
    let mut forms: Vec<_> = forms
        .filter_map(|(feature, weight)| {
            Some((form::recipe(&feature.name)?, weight, menu.is_always_on(feature)))
        })
        .collect();
    if forms.is_empty() {
        return Ok(program);
    }
    let mut choices = Choices::bare(menu, &format!("forms of {stratum}"), case, attempt);
    let (has_forms, off) = (choices.share(menu.form_share()), choices.among(&SWITCHED_OFF));
    // Few trees can be C++, and those take its forms whatever the share is.
    let is_of_language = |recipe: &FormRecipe| recipe.is_source() || recipe.needs.is_some();
    forms.retain(|(recipe, _, is_always_on)| {
        (!choices.chance(off) && (has_forms || is_of_language(recipe))) || *is_always_on
    });
    // The first form to take a place keeps it.
    choices.shuffle(&mut forms);
    // Others need the program's own forms, or yield to them.
    forms.sort_by_key(|(recipe, ..)| (recipe.needs.is_some(), !recipe.is_of_program()));

    let mut taken = HashSet::new();
    for (recipe, weight, is_always_on) in forms {
        let is_due = is_always_on && recipe.is_of_program();
        let bearers = form::candidates(&program, recipe);
        if is_due && bearers.is_empty() {
            return Err(format!("{} does not apply", recipe.name));
        }
        for bearer in bearers {
            let is_wanted = is_due || choices.chance(weight * SHARE / NORMAL);
            if is_wanted && (bearer == Bearer::Program || taken.insert(bearer)) {
                program.set_form(bearer, spelt(recipe, &mut choices));
            }
        }
    }
    Ok(program)
}

fn spelt(recipe: &FormRecipe, choices: &mut Choices<'_>) -> Form {
    Form { name: recipe.name.to_owned(), spelling: choices.below(recipe.spellings.into()) as u8 }
}
