//! The program as C++17.
//!
//! What is left of C once complex, half-precision and variable-length types are out means the same in C++, and the
//! rules of both models are the same for it. The printer adds the casts that C++ needs.

use crate::{
    form::recipe::{FormRecipe, IN_C, Writing},
    ir::{Expr, Extent, Part, Program, Scalar, SourceKind, Type},
};

pub(super) const FORM: FormRecipe =
    FormRecipe::new("form.cxx", "C instead of C++", IN_C, Writing::Source { applies, kind: SourceKind::Cxx });

/// An array's initial values are listed one by one.
const MOST_INITIAL_VALUES: i64 = 5000;

fn applies(program: &Program) -> bool {
    let is_foreign = |ty: Scalar| ty.is_complex() || ty == Scalar::F16;
    let mut has_foreign_value = false;
    for stmt in program.body.iter().chain(program.procedures.values().flat_map(|procedure| &procedure.body)) {
        stmt.walk_parts(&mut |part| {
            let type_of = |expr: &Expr| program.type_of(expr);
            has_foreign_value |= matches!(part, Part::Expr(expr) if type_of(expr).is_some_and(is_foreign));
        });
    }
    let members = program.records.values().flat_map(|record| &record.fields).map(|field| &field.ty);
    let mut types = program.vars.values().map(|var| &var.ty).chain(members);
    let mut initialised = program.vars.values().filter(|var| var.initial.is_some_and(|value| value != 0));
    !has_foreign_value
        && types.all(|ty| !ty.base().scalar().is_some_and(is_foreign) && elements(program, ty).is_some())
        && initialised.all(|var| elements(program, &var.ty).is_some_and(|count| count <= MOST_INITIAL_VALUES))
}

/// How many elements it holds in place, if that is a constant.
fn elements(program: &Program, ty: &Type) -> Option<i64> {
    let Type::Array { dims, .. } = ty else { return Some(1) };
    dims.iter().try_fold(1_i64, |count, dim| match dim.extent {
        Extent::Size(size) => Some(count.saturating_mul(*program.sizes.get(&size)?)),
        _ => None,
    })
}
