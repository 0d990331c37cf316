//! Many cases in one executable, with markers around each one's output.

use std::ops::Range;

use super::{
    Unit, c, file_name, fortran,
    printer::{Need, Prerequisites, Printer},
    text::{Line, enclose, lines, list, paragraphs, render},
};
use crate::{
    ir::{Dialect, EntryPoint, Language, Leaf, Model, SourceFile, SourceKind, Stmt},
    oracle::Checked,
};

/// What starts each line that the executable prints about itself.
pub(crate) const MARKER: &str = "@@offsmith ";
/// Has C flush every line.
const UNBUFFER: &str = "setvbuf(stdout, NULL, _IOLBF, 0);";

/// The sources of one executable that runs several cases.
///
/// It takes one optional argument, the position of the first case to run. It prints
/// `@@offsmith device 1` if a region ran on the device, or else `0`, and then each case's output
/// between `@@offsmith begin K` and `@@offsmith end K`. Every line is flushed. If a case
/// initialises the device, the line about the device comes last.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The files, in compile order.
    pub files: Vec<SourceFile>,
    spans: Vec<CaseLines>,
}

/// What a batch does to learn where its regions run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Locator {
    Reporting,
    Quiet,
    /// Nothing, and it has no main program either.
    Absent,
}

/// The lines of one case in one file, counted from 1.
#[derive(Clone, Debug)]
struct CaseLines {
    file: String,
    lines: Range<usize>,
    case: usize,
}

impl Batch {
    /// The position of the case that a line belongs to. `file` may have a folder.
    pub fn case_at(&self, file: &str, line: usize) -> Option<usize> {
        let name = file.rsplit('/').next()?;
        self.spans.iter().find(|span| span.file == name && span.lines.contains(&line)).map(|span| span.case)
    }

    pub(super) fn new(cases: &[&Checked], locator: Locator) -> Self {
        let (reports_device, has_locator) = (locator == Locator::Reporting, locator != Locator::Absent);
        let programs: Vec<_> = cases.iter().map(|case| case.program()).collect();
        let dialect = programs.first().expect("a batch has a case").dialect;
        assert!(programs.iter().all(|program| program.dialect == dialect), "a batch has one dialect");
        let kind = cases[0].source_kind();
        assert!(cases.iter().all(|case| case.source_kind() == kind), "a batch has one kind of source");
        let is_main = programs.iter().any(|program| program.entry == EntryPoint::Main);
        assert!(!is_main || programs.len() == 1, "a main program is a batch of its own");
        let requirement = programs[0].requirement();
        assert!(
            programs.iter().all(|own| own.requirement() == requirement),
            "a requirement binds a whole batch"
        );
        let language = dialect.language();
        let printers: Vec<_> =
            cases.iter().enumerate().map(|(at, case)| Printer::of_case(case, Some(at))).collect();
        let is_late = printers.iter().any(Printer::initialises_device);
        let locates =
            [!is_late, is_late].map(|is_now| lines(is_now.then(|| call_locator(language, reports_device))));
        let around = || if is_main { inside_main(language, locates.clone()) } else { Default::default() };
        let mut cases: Vec<_> = printers.iter().map(|printer| printer.units(around())).collect();
        let firsts: Vec<Unit> = cases.iter_mut().filter_map(|units| units.remove(&0)).collect();

        let (locator, mut needs) = printers[0]
            .collect(|| if has_locator { self::locator(&printers[0], dialect) } else { Vec::new() });
        needs.extend(firsts.iter().flat_map(|unit| unit.needs.clone()));
        needs.extend(["stdio.h", "stdlib.h"].map(Need::Header));
        let entries: Vec<_> = printers.iter().map(Printer::entry_name).collect();
        let driver = if is_main || !has_locator { Vec::new() } else { driver(language, &entries, locates) };

        let mut batch = Self { files: Vec::new(), spans: Vec::new() };
        let start = paragraphs([support(language, &needs), locator]);
        batch.add(file_name("batch", 0, kind, &needs), kind, &start, firsts.into_iter().enumerate(), &driver);
        for (case, units) in cases.into_iter().enumerate() {
            for (number, unit) in units {
                let start = match language {
                    Language::C => {
                        [c::preamble(&unit.needs), lines(["void offsmith_probe(int reports);"])].concat()
                    }
                    Language::Fortran => fortran::preamble(&unit.needs, false),
                };
                let name = file_name(&format!("case{case}"), number, kind, &unit.needs);
                batch.add(name, kind, &start, [(case, unit)], &[]);
            }
        }
        batch
    }

    fn add(
        &mut self,
        name: String,
        kind: SourceKind,
        start: &[Line],
        cases: impl IntoIterator<Item = (usize, Unit)>,
        end: &[Line],
    ) {
        let mut text = render(start, kind);
        let mut line = text.lines().count() + 1;
        for (case, unit) in cases {
            let part = format!("\n{}", render(&unit.lines, kind));
            let next = line + part.lines().count();
            self.spans.push(CaseLines { file: name.clone(), lines: line..next, case });
            (text, line) = (text + &part, next);
        }
        text.extend(["\n", &render(end, kind)]);
        self.files.push(SourceFile { name, text: text.into() });
    }
}

fn support(language: Language, needs: &Prerequisites) -> Vec<Line> {
    match language {
        Language::C => c::preamble(needs),
        Language::Fortran => {
            let declarations = lines(["implicit none", "character(*) :: word", "integer :: number"]);
            let body = [declarations, fortran::print(&format!("'{MARKER}'//word"), "number", true)].concat();
            let mark = enclose("subroutine offsmith_mark(word, number)", body, "end subroutine");
            paragraphs([fortran::preamble(needs, true), fortran::helpers(needs, true), mark])
        }
    }
}

impl Printer<'_> {
    /// A device that the locator has used is active, and initialising an active device is an error.
    fn initialises_device(&self) -> bool {
        self.program.statements().iter().any(|stmt| stmt.directive().is_some_and(|d| d.has(Leaf::AccInit)))
    }

    /// A call of the locator, if `stmt` ends the last chance for it.
    pub(super) fn locator_before(&self, stmt: &Stmt) -> Option<String> {
        let shuts_down = self.position.is_some() && stmt.directive()?.has(Leaf::AccShutdown);
        (shuts_down && self.initialises_device()).then(|| call_locator(self.language(), false))
    }
}

/// The procedure that measures where regions run, once, and reports that if asked to.
fn locator(printer: &Printer, dialect: Dialect) -> Vec<Line> {
    let (construct, clauses, test) = match dialect.model() {
        Model::OpenMp => {
            let test =
                printer.spell(".not. ", "!").to_owned() + &printer.runtime("omp_is_initial_device", []);
            ("target", "map(tofrom: on_device)", test)
        }
        Model::OpenAcc => {
            let test = printer.runtime("acc_on_device", ["acc_device_not_host".to_owned()]);
            ("parallel", "num_gangs(1) copy(on_device)", test)
        }
    };
    let open = printer.pragma([format!("{construct} {clauses}")]);
    match dialect.language() {
        Language::C => {
            let measure =
                enclose("if (on_device < 0) {", lines([open, format!("on_device = {test} ? 1 : 0;")]), "}");
            let body = [
                lines(["static int known = -1;", "int on_device = known;"]),
                measure,
                lines([
                    "known = on_device;".to_owned(),
                    format!("if (reports) printf(\"{MARKER}device %d\\n\", on_device);"),
                ]),
            ];
            enclose("void offsmith_probe(int reports) {", body.concat(), "}")
        }
        Language::Fortran => {
            let module = if dialect.model() == Model::OpenMp { "use omp_lib" } else { "use openacc" };
            let region = [
                open,
                format!("on_device = merge(1, 0, {test})"),
                printer.pragma([format!("end {construct}")]),
            ];
            let body = [
                lines([module]),
                printer.unit_start(),
                lines(["logical :: reports", "integer :: on_device, known = -1", "on_device = known"]),
                enclose("if (on_device < 0) then", lines(region), "end if"),
                lines(["known = on_device", "if (reports) call offsmith_mark('device', on_device)"]),
            ];
            enclose("subroutine offsmith_probe(reports)", body.concat(), "end subroutine")
        }
    }
}

fn call_locator(language: Language, reports: bool) -> String {
    match language {
        Language::C => format!("offsmith_probe({});", u8::from(reports)),
        Language::Fortran => format!("call offsmith_probe(.{reports}.)"),
    }
}

fn mark(language: Language, word: &str, case: &str) -> Line {
    match language {
        Language::C => format!("printf(\"{MARKER}{word} %d\\n\", {case});").into(),
        Language::Fortran => format!("call offsmith_mark('{word}', {case})").into(),
    }
}

/// What goes before and after the statements of a case that is a main program.
fn inside_main(language: Language, [early, late]: [Vec<Line>; 2]) -> [Vec<Line>; 2] {
    let unbuffer = lines((language == Language::C).then_some(UNBUFFER));
    [
        [unbuffer, early, vec![mark(language, "begin", "0")]].concat(),
        [vec![mark(language, "end", "0")], late].concat(),
    ]
}

/// The main program that calls the cases.
fn driver(language: Language, entries: &[String], [early, late]: [Vec<Line>; 2]) -> Vec<Line> {
    let marked = |call| [vec![mark(language, "begin", "k")], call, vec![mark(language, "end", "k")]].concat();
    let count = entries.len();
    match language {
        Language::C => {
            let table = format!("static void (*const cases[])(void) = {{{}}};", list(entries.to_vec()));
            let header = format!("for (int k = argc > 1 ? atoi(argv[1]) : 0; k < {count}; k++) {{");
            let each = enclose(header, marked(lines(["cases[k]();"])), "}");
            enclose(
                "int main(int argc, char **argv) {",
                [lines([&table, UNBUFFER]), early, each, late].concat(),
                "}",
            )
        }
        Language::Fortran => {
            let start = lines([
                "implicit none",
                "character(12) :: argument",
                "integer :: first, k",
                "first = 0",
                "call get_command_argument(1, argument)",
                "if (argument /= '') read (argument, *) first",
            ]);
            let calls = entries.iter().enumerate().map(|(k, name)| format!("if (k == {k}) call {name}()"));
            let each = enclose(format!("do k = first, {}", count - 1), marked(lines(calls)), "end do");
            enclose("program main", [start, early, each, late].concat(), "end program")
        }
    }
}
