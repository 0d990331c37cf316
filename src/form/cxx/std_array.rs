//! A local array of one dimension as a `std::array`.
//!
//! It has the same storage, and is an aggregate to the implicit rules. It takes no section and no reduction, and does not decay to a
//! pointer. Its `operator[]` is declared for the device by being called there (OpenMP 5.2, 7.8 and 13.8).

use super::language;
use crate::{
    form::{
        pen::Pen,
        queries::{addressed_paths, clauses_listing},
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::{Clause, Dim, Extent, ListKind, Program, Scope, Type, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.std-array",
    "a plain array instead of `std::array`",
    IN_OPENMP_C,
    Writing::Variable { applies, write },
)
.needing(&language::FORM);

fn length(program: &Program, ty: &Type) -> Option<i64> {
    let Type::Array { dims, element } = ty else { return None };
    let [Dim { extent: Extent::Size(size), .. }] = dims[..] else { return None };
    program.sizes.get(&size).copied().filter(|length| *length > 0 && element.scalar().is_some())
}

fn applies(program: &Program, id: VarId) -> bool {
    use ListKind::{Firstprivate, Lastprivate, Private, Shared, UpdateDevice, UpdateHost};
    let var = &program.vars[&id];
    let takes_a_class = |clause: &Clause| {
        matches!(clause, Clause::List { kind, .. }
            if kind.is_map() || matches!(kind, Private | Firstprivate | Lastprivate | Shared | UpdateDevice | UpdateHost))
    };
    let whole_items = || {
        let items = clauses_listing(program, id).filter(|(_, clause)| takes_a_class(clause));
        items.flat_map(|(_, clause)| clause.items()).filter(|item| **item == id.into()).count()
    };
    matches!(var.scope, Scope::Entry | Scope::Local(_))
        && length(program, &var.ty).is_some()
        && addressed_paths(program).iter().filter(|path| path.var == id).count() == whole_items()
}

fn write(pen: &dyn Pen, id: VarId) -> String {
    let (program, var) = (pen.program(), &pen.program().vars[&id]);
    pen.include("array");
    format!(
        "std::array<{}, {}> {};",
        pen.type_name(var.ty.element()),
        length(program, &var.ty).unwrap_or(1),
        var.name
    )
}
