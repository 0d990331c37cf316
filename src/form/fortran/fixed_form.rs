//! The program in fixed source form, with 72 columns and the sentinels of OpenMP 5.2, 3.1.1, and their likes in OpenACC.
//!
//! No statement that the printer writes depends on its blanks.

use crate::{
    form::recipe::{FormRecipe, IN_FORTRAN, Writing},
    ir::SourceKind,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.fixed-form",
    "free form instead of fixed form",
    IN_FORTRAN,
    Writing::Source { applies: |_| true, kind: SourceKind::FIXED_FORM },
);
