//! OpenACC's older names of clauses, which it keeps as synonyms: `pcopy` and `present_or_copy` with their relatives, and `host` on `update`.

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENACC, Writing},
    },
    ir::{Clause, Directive, Leaf, ListKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.acc.older-clause",
    "the present name of the clause",
    IN_OPENACC,
    Writing::Clause { applies, write },
)
.with_spellings(PREFIXES.len() as u8);

pub(super) const PREFIXES: [&str; 2] = ["p", "present_or_"];

fn applies(directive: &Directive, clause: &Clause) -> bool {
    let Clause::List { kind, modifiers, .. } = clause else { return false };
    match kind {
        ListKind::UpdateHost => true,
        // On `exit data`, "present or" would say nothing.
        ListKind::Copy | ListKind::Copyin | ListKind::Copyout | ListKind::Create => {
            modifiers.is_empty() && !directive.has(Leaf::AccExitData)
        }
        _ => false,
    }
}

fn write(pen: &dyn Pen, _: &Clause, plain: &str) -> String {
    match plain.strip_prefix("self") {
        Some(items) => format!("host{items}"),
        None => format!("{}{plain}", PREFIXES[pen.spelling()]),
    }
}
