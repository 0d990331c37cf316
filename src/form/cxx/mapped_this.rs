//! A target construct in a member function, with the numbers that it only reads as members.
//!
//! Naming a member maps `this[:1]` (OpenMP 5.2, 5.8.1). The object is a temporary that holds the values which the construct would
//! have made firstprivate. Other variables are parameters: copies if the construct takes only their value, and else references.

use super::{
    language,
    outer_variables::{by_reference, by_value, is_only_read, is_set, named_in, plain_target},
};
use crate::{
    base::text::{Line, enclose, lines, list},
    form::{
        pen::Pen,
        place::StatementPlace,
        queries::{addressed_paths, has_device_address},
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::{Clause, ListKind, Path, Program, Scope, Stmt, Type, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.mapped-this",
    "the construct moved out of the member function",
    IN_OPENMP_C,
    Writing::Statement { applies, write },
)
.needing(&language::FORM);

/// How the member function gets a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Handover {
    Member,
    Copy,
    Reference,
}

fn handover(program: &Program, stmt: &Stmt, var: VarId) -> Option<Handover> {
    use ListKind::{Firstprivate, Lastprivate, Private};
    let clauses = &stmt.directive()?.clauses;
    let mut listing = clauses.iter().filter(|clause| clause.items().iter().any(|item| item.var == var));
    let gives_attribute = |clause: &Clause| match clause {
        Clause::List { kind, .. } => kind.is_map() || matches!(kind, Private | Firstprivate | Lastprivate),
        _ => true,
    };
    match program.vars[&var].ty {
        _ if is_only_read(program, stmt, var) => Some(Handover::Member),
        Type::Scalar(_) if listing.clone().next().is_none() => Some(Handover::Copy),
        // The implicit rules do not say whether a reference to a scalar is one.
        Type::Scalar(_) => listing.any(gives_attribute).then_some(Handover::Reference),
        // A copy is not the pointer that may itself be on the device.
        Type::Reference { .. } => {
            (!addressed_paths(program).contains(&&Path::from(var))).then_some(Handover::Copy)
        }
        _ => Some(Handover::Reference),
    }
    .filter(|_| !has_device_address(program, var))
}

fn handovers(program: &Program, stmt: &Stmt) -> Option<Vec<(VarId, Handover)>> {
    let named = named_in(std::slice::from_ref(stmt)).into_iter();
    let locals = named.filter(|var| program.vars.get(var).is_some_and(|var| var.scope != Scope::Global));
    locals.map(|var| Some((var, handover(program, stmt, var)?))).collect()
}

fn applies(place: &StatementPlace<'_>) -> bool {
    plain_target(place).and_then(|_| handovers(place.program, place.stmt)).is_some_and(|all| {
        all.iter().any(|(_, way)| *way == Handover::Member)
            && all.iter().all(|(var, way)| *way == Handover::Reference || is_set(place, *var))
    })
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let all = handovers(pen.program(), stmt).expect("the form applies to it");
    let (members, parameters): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(_, way)| *way == Handover::Member);
    let declared = |(var, way): &(VarId, Handover)| match way {
        Handover::Reference => by_reference(pen, *var),
        _ => by_value(pen, *var),
    };
    let names =
        |vars: &[(VarId, Handover)]| list(vars.iter().map(|(var, _)| pen.program().vars[var].name.clone()));
    let method =
        enclose(format!("void Run({}) {{", list(parameters.iter().map(declared))), pen.plainly(stmt), "}");
    let class = enclose(
        "struct Kernel {",
        [lines(members.iter().map(|own| declared(own) + ";")), method].concat(),
        "};",
    );
    let call = format!("Kernel{{{}}}.Run({});", names(&members), names(&parameters));
    enclose("{", [class, lines([call])].concat(), "}")
}
