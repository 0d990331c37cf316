//! Writes programs as Fortran, C or C++ text.
//!
//! The text is short and declares only what it uses, since a reduced program is sent as it is.

mod batch;
mod c;
mod digest;
mod directive;
mod elements;
mod expr;
mod fold;
mod forms;
mod fortran;
mod printer;
mod reduction;
mod routine;
mod spelling;
mod text;

use std::collections::BTreeMap;

pub(crate) use batch::Batch;
use batch::Locator;
pub(crate) use batch::MARKER;
use printer::{Prerequisites, Printer};
use text::{Line, paragraphs, render};

use crate::{
    ir::{Clause, Directive, Expr, Language, Path, Program, SourceFile, SourceKind, Stmt, VarId},
    oracle::Checked,
};

/// The files of a program that runs by itself, in compile order.
pub fn standalone(case: &Checked) -> Vec<SourceFile> {
    let kind = case.source_kind();
    let file = |(number, unit): (u8, Unit)| {
        let parts = match kind.language() {
            Language::C => vec![c::preamble(&unit.needs), unit.lines],
            Language::Fortran => {
                let helpers = if number == 0 { fortran::helpers(&unit.needs, false) } else { Vec::new() };
                vec![fortran::preamble(&unit.needs, number == 0), unit.lines, helpers]
            }
        };
        let name = file_name("repro", number, kind, &unit.needs);
        SourceFile { name, text: render(&paragraphs(parts), kind).into() }
    };
    Printer::of_case(case, None).units(Default::default()).into_iter().map(file).collect()
}

/// The files of one executable that runs `cases` in turn.
///
/// # Panics
///
/// If there is no case, the cases differ in dialect, in their requirement or in the kind of their sources, or a main program has company.
pub fn batch(cases: &[&Checked]) -> Batch {
    Batch::new(cases, Locator::Reporting)
}

/// The same without the line about the device, so that its output is the same on every toolchain.
pub(crate) fn quiet_batch(cases: &[&Checked]) -> Batch {
    Batch::new(cases, Locator::Quiet)
}

/// The procedures of `cases` alone, for a build that does not link.
pub(crate) fn library(cases: &[&Checked]) -> Batch {
    Batch::new(cases, Locator::Absent)
}

/// A statement on one line, without the statements inside it: `do i = 1, 64`.
pub(crate) fn statement(program: &Program, stmt: &Stmt) -> String {
    let printer = Printer::new(program);
    let lines = match (stmt.directive(), printer.language()) {
        (Some(found), _) => return directive(program, found),
        (None, Language::Fortran) => printer.fortran_header(stmt),
        (None, Language::C) => printer.c_header(stmt),
    };
    lines.into_iter().map(|line| line.text).collect::<Vec<_>>().join(printer.spell("; ", " "))
}

/// A directive on one line with its sentinel, or the calls that stand for it.
fn directive(program: &Program, directive: &Directive) -> String {
    let printer = Printer::new(program);
    if directive.as_routine {
        printer.directive_calls(directive).join(printer.spell("; ", " "))
    } else {
        printer.directive(directive, &Prerequisites::new())
    }
}

/// The names of a directive's constructs: `target teams`.
pub(crate) fn constructs(program: &Program, directive: &Directive) -> String {
    Printer::new(program).constructs(directive)
}

/// A clause as it is written on `directive`: `map(to: a(1:8))`.
pub(crate) fn clause(program: &Program, directive: &Directive, clause: &Clause) -> String {
    Printer::new(program).clause(directive, clause)
}

/// A path as a clause lists it.
pub(crate) fn path(program: &Program, path: &Path) -> String {
    Printer::new(program).item(path)
}

/// An expression.
pub(crate) fn expression(program: &Program, expr: &Expr) -> String {
    Printer::new(program).expr(expr)
}

/// The declaration of one variable: `real, allocatable :: a(:)` or `float *a`.
pub(crate) fn declaration(program: &Program, var: VarId) -> String {
    let printer = Printer::new(program);
    let (ty, entity) = match printer.language() {
        Language::Fortran => printer.fortran_declaration(var),
        Language::C => printer.c_declaration(var, false),
    };
    format!("{ty}{}{entity}", printer.spell(" :: ", " "))
}

/// One file's part of a program, without the includes and helpers that it needs.
#[derive(Default)]
struct Unit {
    lines: Vec<Line>,
    needs: Prerequisites,
}

impl Printer<'_> {
    fn units(&self, around: [Vec<Line>; 2]) -> BTreeMap<u8, Unit> {
        match self.language() {
            Language::Fortran => self.fortran_units(around),
            Language::C => self.c_units(around),
        }
    }
}

fn file_name(stem: &str, number: u8, kind: SourceKind, needs: &Prerequisites) -> String {
    // A suffix in capitals has every Fortran compiler run its preprocessor.
    let is_capital =
        kind.language() == Language::Fortran && needs.iter().any(|need| need.macro_line().is_some());
    let extension = if is_capital { kind.suffix().to_uppercase() } else { kind.suffix().to_owned() };
    if number == 0 { format!("{stem}.{extension}") } else { format!("{stem}_{number}.{extension}") }
}

#[cfg(test)]
mod tests;
