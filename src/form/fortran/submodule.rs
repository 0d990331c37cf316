//! A module procedure whose body is in a submodule, which sees all that the module does.
//!
//! The interface repeats its directive for the device (OpenMP 5.2, 7.8.1).

use crate::{
    base::text::{enclose, indent, lines},
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        queries::is_in_module,
        recipe::{FormRecipe, IN_FORTRAN, PlainProcedure, Writing},
    },
    ir::ProcId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.submodule",
    "in the module instead of a submodule",
    IN_FORTRAN,
    Writing::Procedure { applies: is_in_module, write, callee: None },
);

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let separate = |text| ProcedureText { prefix: "module ".into(), ..text }.definition();
    let name = pen.fresh_name(&format!("{}_body", pen.program().procedures[&id].name));
    let opening = lines([format!("submodule ({}) {name}", pen.module())]);
    ProcedureParts {
        definition: Vec::new(),
        in_module: enclose("interface", separate(pen.interface_body(id)), "end interface"),
        after_module: [
            opening,
            indent(lines(pen.requires_line())).collect(),
            enclose("contains", separate(plain()), "end submodule"),
        ]
        .concat(),
    }
}
