//! A procedure as text, in the parts that forms rearrange.

use crate::{
    base::text::{Line, enclose, lines, list},
    ir::{Dialect, Language, Model},
};

/// A C function or a Fortran procedure.
#[derive(Clone)]
pub(crate) struct ProcedureText {
    pub dialect: Dialect,
    /// What its first line starts with, such as `static` or `elemental`, with a space behind.
    pub prefix: String,
    /// C's result type, or Fortran's `function` or `subroutine`.
    pub kind: String,
    pub name: String,
    /// C's declarations of them, or Fortran's names.
    pub parameters: Vec<String>,
    /// What its first line ends with, such as Fortran's `result`, with a space in front.
    pub suffix: String,
    /// Fortran's specification part.
    pub specification: Vec<Line>,
    /// The directive that declares it for the device, without a name.
    pub device_directive: Option<String>,
    /// Its statements, and in C its declarations.
    pub body: Vec<Line>,
}

impl ProcedureText {
    /// Its first line, without C's brace.
    pub(crate) fn heading(&self) -> String {
        let Self { prefix, kind, name, suffix, .. } = self;
        let is_void = self.parameters.is_empty() && self.dialect.language() == Language::C;
        let parameters = if is_void { "void".to_owned() } else { list(self.parameters.clone()) };
        format!("{prefix}{kind} {name}({parameters}){suffix}")
    }

    /// Its plain definition.
    pub(crate) fn definition(self) -> Vec<Line> {
        let heading = self.heading();
        if self.dialect.language() == Language::Fortran {
            let inside = [self.specification, lines(self.device_directive), self.body].concat();
            return enclose(heading, inside, format!("end {}", self.kind));
        }
        Self::marked(self.dialect, self.device_directive, &self.name, enclose(heading + " {", self.body, "}"))
    }

    /// The definition or prototype of the C function `name`, with its directive for the device.
    pub(crate) fn marked(
        dialect: Dialect,
        directive: Option<String>,
        name: &str,
        text: Vec<Line>,
    ) -> Vec<Line> {
        match dialect.model() {
            // The plain list is the one form that every version has.
            Model::OpenMp => {
                [text, lines(directive.map(|directive| format!("{directive}({name})")))].concat()
            }
            Model::OpenAcc => [lines(directive), text].concat(),
        }
    }
}

/// All that a form writes for a procedure.
#[derive(Default)]
pub(crate) struct ProcedureParts {
    /// What stands where the plain definition would.
    pub definition: Vec<Line>,
    /// What goes into the specification part of the Fortran module.
    pub in_module: Vec<Line>,
    /// What follows that module.
    pub after_module: Vec<Line>,
}

impl From<Vec<Line>> for ProcedureParts {
    fn from(definition: Vec<Line>) -> Self {
        Self { definition, ..Self::default() }
    }
}
