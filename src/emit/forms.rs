//! Where the printer hands over to a form, and what it does for one.

use super::{
    expr::{ExprText, Precedence},
    printer::{Need, Printer},
    text::Line,
};
use crate::{
    form::{self, Pen, ProcedureParts, ProcedureText, Writing},
    ir::{
        Clause, Directive, Expr, Form, Language, Path, ProcId, Program, RecordId, Scalar, Stmt, Type, VarId,
    },
};

impl Printer<'_> {
    /// Runs `print` with `form` as the one in force, and gives it the way in which that is written.
    fn in_form<T>(&self, form: Option<&Form>, print: impl FnOnce(Option<&'static Writing>) -> T) -> T {
        let own = form.and_then(|form| Some((form::recipe(&form.name)?, form.spelling)));
        let outer = self.form.replace(own);
        let printed = print(own.map(|(recipe, _)| &recipe.writing));
        self.form.set(outer);
        printed
    }

    /// A statement as `plain` prints it, or as `formed` takes it from its form.
    pub(super) fn formed_statement<T>(
        &self,
        stmt: &Stmt,
        plain: impl FnOnce() -> T,
        formed: impl FnOnce(Vec<Line>) -> T,
    ) -> T {
        self.in_form(stmt.form.as_ref(), |writing| match writing {
            Some(Writing::Statement { write, .. }) => formed(write(self, stmt)),
            _ => plain(),
        })
    }

    /// An expression as the form of its statement writes it, if that applies.
    pub(super) fn formed_operation(&self, expr: &Expr) -> Option<ExprText> {
        let Writing::Operation { applies, write } = self.form.get()?.0.writing else { return None };
        applies(&self.program, expr).then(|| ExprText::primary(write(self, expr)))
    }

    /// A clause as the form of its construct writes it.
    pub(super) fn formed_clause(&self, directive: &Directive, clause: &Clause) -> String {
        let plain = self.clause(directive, clause);
        match self.form.get().map(|(recipe, _)| &recipe.writing) {
            Some(Writing::Clause { applies, write }) if applies(directive, clause) => {
                write(self, clause, &plain)
            }
            _ => plain,
        }
    }

    pub(super) fn formed_record(&self, id: RecordId) -> Option<Vec<Line>> {
        self.in_form(self.program.records[&id].form.as_ref(), |writing| match writing? {
            Writing::Record { write, .. } => Some(write(self, id)),
            _ => None,
        })
    }

    pub(super) fn formed_variable(&self, id: VarId) -> Option<String> {
        self.in_form(self.program.vars[&id].form.as_ref(), |writing| match writing? {
            Writing::Variable { write, .. } | Writing::Storage { write, .. } => Some(write(self, id)),
            _ => None,
        })
    }

    /// The statements that allocate `count` elements for `pointer`, or else free it, if its form has its own.
    pub(super) fn formed_storage(&self, pointer: &Path, count: Option<&Expr>) -> Option<Vec<String>> {
        self.in_form(self.program.vars[&pointer.var].form.as_ref(), |writing| match writing? {
            Writing::Storage { allocate, free, .. } if pointer.steps.is_empty() => Some(
                count.map_or_else(|| free(self, pointer.var), |count| allocate(self, pointer.var, count)),
            ),
            _ => None,
        })
    }

    pub(super) fn formed_procedure(&self, id: ProcId, plain: &dyn Fn() -> ProcedureText) -> ProcedureParts {
        self.in_form(self.program.procedures[&id].form.as_ref(), |writing| match writing {
            Some(Writing::Procedure { write, .. }) => write(self, id, plain),
            _ => plain().definition().into(),
        })
    }

    /// The C function that holds the program's body.
    pub(super) fn formed_body(&self, plain: &dyn Fn() -> ProcedureText) -> Vec<Line> {
        let written = |form| {
            self.in_form(Some(form), |writing| match writing? {
                Writing::Body { write, .. } => Some(write(self, plain)),
                _ => None,
            })
        };
        self.program.forms.iter().find_map(written).unwrap_or_else(|| plain().definition())
    }

    /// A procedure that has only its kind and its name.
    pub(super) fn bare_procedure(&self, kind: &str, name: &str) -> ProcedureText {
        ProcedureText {
            dialect: self.program.dialect,
            prefix: String::new(),
            kind: kind.to_owned(),
            name: name.to_owned(),
            parameters: Vec::new(),
            suffix: String::new(),
            specification: Vec::new(),
            device_directive: None,
            body: Vec::new(),
        }
    }

    /// What a call of a procedure has before its arguments.
    pub(super) fn callee(&self, id: ProcId) -> String {
        let procedure = &self.program.procedures[&id];
        self.need(Need::Call(id));
        self.in_form(procedure.form.as_ref(), |writing| match writing {
            Some(Writing::Procedure { callee: Some(callee), .. }) => callee(self, id),
            _ => procedure.name.clone(),
        })
    }
}

impl Pen for Printer<'_> {
    fn program(&self) -> &Program {
        &self.program
    }

    fn spelling(&self) -> usize {
        self.form.get().map_or(0, |(_, spelling)| spelling.into())
    }

    fn expression(&self, expr: &Expr) -> String {
        self.expr(expr)
    }

    fn operand(&self, expr: &Expr) -> String {
        self.code(expr).at_least(Precedence::Primary)
    }

    fn plainly(&self, stmt: &Stmt) -> Vec<Line> {
        match self.language() {
            Language::Fortran => self.fortran_stmt(stmt),
            Language::C => self.c_plainly(stmt),
        }
    }

    fn statements(&self, block: &[Stmt]) -> Vec<Line> {
        match self.language() {
            Language::Fortran => self.fortran_block(block),
            Language::C => self.c_statements(block),
        }
    }

    fn type_name(&self, ty: &Type) -> String {
        match self.language() {
            Language::Fortran => self.fortran_type(ty),
            Language::C => self.c_type(ty),
        }
    }

    fn declared(&self, name: &str, ty: &Type) -> String {
        match self.language() {
            Language::Fortran => format!("{} :: {}", self.type_spec(ty), self.entity(name, ty)),
            Language::C => format!("{} {}", self.c_type(ty.base()), self.declarator(name, ty)),
        }
    }

    fn directive_line(&self, words: &str) -> String {
        self.pragma([words.to_owned()])
    }

    fn directive_name(&self, directive: &Directive) -> String {
        self.constructs(directive)
    }

    fn requires_line(&self) -> Option<String> {
        self.requires_directive()
    }

    fn module(&self) -> String {
        self.module_name()
    }

    fn interface_body(&self, id: ProcId) -> ProcedureText {
        self.interface(id, false)
    }

    fn fresh_name(&self, base: &str) -> String {
        self.local_name(base)
    }

    fn renaming(&self, ty: Scalar, name: &'static str, print: &mut dyn FnMut()) {
        let outer = self.renamed.replace(Some((ty, name)));
        print();
        self.renamed.set(outer);
    }

    fn include(&self, header: &'static str) {
        self.need(Need::Header(header));
    }

    fn define(&self, definition: &str) {
        self.need(Need::Macro(definition.to_owned()));
    }

    fn use_module(&self, name: &str, text: Vec<Line>) {
        self.need(Need::SupportModule(name.to_owned(), text));
    }

    fn use_library(&self) {
        self.need_library();
    }

    fn declare(&self, lines: &[&str]) {
        self.need(Need::Support(lines.iter().map(|line| (*line).to_owned()).collect()));
    }
}
