//! How C++ declares templates and member functions for the device. OpenMP can name neither, and encloses them
//! (OpenMP 5.2, 7.8.2). OpenACC's `routine` stands before the function itself.

use crate::{
    base::text::{Line, enclose, lines},
    form::{pen::Pen, procedure_text::ProcedureText},
    ir::Model,
};

/// A function, after `head` such as a template's parameters, as it stands in what [`enclosed`] is given.
pub(super) fn function(head: Option<&str>, text: ProcedureText) -> Vec<Line> {
    let routine = text.device_directive.clone().filter(|_| text.dialect.model() == Model::OpenAcc);
    [lines(routine), lines(head), enclose(text.heading() + " {", text.body, "}")].concat()
}

/// Definitions at file scope, whose functions may be `for_device`.
pub(super) fn enclosed(pen: &dyn Pen, for_device: bool, text: Vec<Line>) -> Vec<Line> {
    if !for_device || pen.program().dialect.model() == Model::OpenAcc {
        return text;
    }
    // Every version has this spelling, where `begin declare target` came in 5.1.
    let [open, close] =
        ["declare target", "end declare target"].map(|words| lines([pen.directive_line(words)]));
    [open, text, close].concat()
}

/// A class with one member function. OpenACC's `routine` goes on a definition outside the class, since GCC takes it at file scope only.
pub(super) fn class_with(pen: &dyn Pen, class: &str, method: ProcedureText) -> Vec<Line> {
    let (open, for_device) = (format!("struct {class} {{"), method.device_directive.is_some());
    if !for_device || method.dialect.model() == Model::OpenMp {
        return enclosed(pen, for_device, enclose(open, function(None, method), "};"));
    }
    let declaration = enclose(open, lines([method.heading() + ";"]), "};");
    let outside =
        ProcedureText { prefix: String::new(), name: format!("{class}::{}", method.name), ..method };
    [declaration, function(None, outside)].concat()
}

/// The line in a helper's text that stands before each of its functions.
pub(super) const ROUTINE: &str = "#pragma acc routine seq";

/// Declares helpers that host and device may call.
pub(super) fn declare_helpers(pen: &dyn Pen, text: &[&str]) {
    let is_openacc = pen.program().dialect.model() == Model::OpenAcc;
    let own = lines(text.iter().copied().filter(|line| is_openacc || *line != ROUTINE));
    let all = enclosed(pen, true, own);
    pen.declare(&Vec::from_iter(all.iter().map(|line| line.text.as_str())));
}
