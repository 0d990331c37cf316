//! What a form may ask of the printer.

use super::procedure_text::ProcedureText;
use crate::{
    base::text::Line,
    ir::{Directive, Expr, Field, Language, ProcId, Program, Scalar, Stmt, Type},
};

/// Prints the parts of which a form makes its text.
pub(crate) trait Pen {
    /// The program, with the names that its text has.
    fn program(&self) -> &Program;
    /// Which spelling of the form to write.
    fn spelling(&self) -> usize;

    /// An expression.
    fn expression(&self, expr: &Expr) -> String;
    /// The same, in parentheses unless it is a name, a number or a call.
    fn operand(&self, expr: &Expr) -> String;
    /// A statement without its own form.
    fn plainly(&self, stmt: &Stmt) -> Vec<Line>;
    /// Statements. In C they may declare something, and so belong between braces.
    fn statements(&self, block: &[Stmt]) -> Vec<Line>;
    /// The name of a scalar or record type.
    fn type_name(&self, ty: &Type) -> String;
    /// The declaration of a variable or member, without C's semicolon.
    fn declared(&self, name: &str, ty: &Type) -> String;
    /// A directive of the program's model.
    fn directive_line(&self, words: &str) -> String;
    /// The names of a directive's constructs: `target teams`.
    fn directive_name(&self, directive: &Directive) -> String;
    /// The program's `requires` directive, which every Fortran program unit with a directive repeats.
    fn requires_line(&self) -> Option<String>;
    /// The name of the Fortran module.
    fn module(&self) -> String;
    /// The interface body of a Fortran procedure, for that module.
    fn interface_body(&self, id: ProcId) -> ProcedureText;
    /// A name like `base` that the program does not use. Its own have no capitals.
    fn fresh_name(&self, base: &str) -> String;

    /// Runs `print` while C calls `ty` by another name.
    fn renaming(&self, ty: Scalar, name: &'static str, print: &mut dyn FnMut());
    /// Includes a C header.
    fn include(&self, header: &'static str);
    /// Defines a macro at the top of the file. Fortran's then gets a suffix that asks for the preprocessor.
    fn define(&self, definition: &str);
    /// Uses a Fortran module, which the executable has once however often it is asked for.
    fn use_module(&self, name: &str, text: Vec<Line>);
    /// Makes the names of the model's run-time library known.
    fn use_library(&self);
    /// Puts lines at the top of the C file, or into the specification part of the Fortran unit, once however often it is asked.
    fn declare(&self, lines: &[&str]);

    fn is_fortran(&self) -> bool {
        self.program().dialect.language() == Language::Fortran
    }

    /// A logical constant.
    fn truth(&self, holds: bool) -> String {
        if self.is_fortran() { format!(".{holds}.") } else { u8::from(holds).to_string() }
    }

    /// The declarations of a record's members.
    fn members(&self, fields: &[Field]) -> Vec<String> {
        fields.iter().map(|field| self.declared(&field.name, &field.ty)).collect()
    }

    /// The name of an intrinsic type.
    fn scalar_name(&self, ty: Scalar) -> String {
        self.type_name(&Type::Scalar(ty))
    }
}
