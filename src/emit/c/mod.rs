//! C files: declarations and functions.

mod expr;
mod stmt;

use std::collections::{BTreeMap, BTreeSet};

use stmt::flatten;

use super::{
    Unit,
    printer::{Need, Prerequisites, Printer},
    text::{Line, enclose, lines, list, paragraphs},
};
use crate::ir::{EntryPoint, Expr, Extent, Model, Placement, ProcId, Record, Scope, Stmt, Type, VarId};

/// Arrays up to this length get each initial value written out.
const LISTED_VALUES: i64 = 8;

/// The includes and macros that the text of a file needs.
pub(super) fn preamble(needs: &Prerequisites) -> Vec<Line> {
    lines(needs.iter().filter_map(|need| match need {
        Need::Header(name) => Some(format!("#include <{name}>")),
        Need::Macro(definition) => Some(format!("#define {definition}")),
        _ => None,
    }))
}

impl Printer<'_> {
    /// The program's files by number. `around` goes before and after a main program's statements.
    pub(super) fn c_units(&self, around: [Vec<Line>; 2]) -> BTreeMap<u8, Unit> {
        let bodies: BTreeMap<_, _> = (self.program.procedures.iter())
            .map(|(id, procedure)| {
                let is_local = |scope| scope == Scope::Local(*id);
                (
                    *id,
                    self.collect(|| {
                        self.c_body(&procedure.body, is_local, procedure.result, Default::default())
                    }),
                )
            })
            .collect();
        let is_shared = |id: ProcId| {
            let file = |id| self.program.procedures[id].file;
            bodies
                .iter()
                .any(|(caller, (_, needs))| file(caller) != file(&id) && needs.contains(&Need::Call(id)))
        };
        let mut units: BTreeMap<u8, Unit> = BTreeMap::new();
        let mut add = |file, (text, needs): (Vec<Line>, Prerequisites)| {
            let unit = units.entry(file).or_default();
            unit.lines = paragraphs([std::mem::take(&mut unit.lines), text]);
            unit.needs.extend(needs);
        };
        for id in callees_first(&bodies) {
            let (procedure, (body, needs)) = (&self.program.procedures[&id], &bodies[&id]);
            let is_static = procedure.placement != Placement::External && !is_shared(id);
            let function = self.collect(|| {
                self.need_all(needs.clone());
                let header = format!("{}{} {{", if is_static { "static " } else { "" }, self.c_signature(id));
                self.with_routine_directive(id, enclose(header, body.clone(), "}"))
            });
            add(procedure.file, function);
        }
        add(0, self.collect(|| self.c_entry(around)));

        let everywhere: Prerequisites = units.values().flat_map(|unit| unit.needs.clone()).collect();
        for (file, unit) in &mut units {
            let globals =
                self.variables(if *file == 0 { &everywhere } else { &unit.needs }, |s| s == Scope::Global);
            let (declarations, needs) = self.collect(|| self.c_file_scope(*file, &globals, &unit.needs));
            unit.lines = paragraphs([declarations, std::mem::take(&mut unit.lines)]);
            unit.needs.extend(needs);
        }
        units
    }

    fn c_entry(&self, around: [Vec<Line>; 2]) -> Vec<Line> {
        let body = self.c_body(&self.program.body, |scope| scope == Scope::Entry, None, around);
        let name = self.entry_name();
        match (self.program.entry, self.position) {
            (EntryPoint::Main, _) => enclose("int main(void) {", body, "}"),
            (EntryPoint::Procedure, position) => paragraphs([
                enclose(format!("void {name}(void) {{"), body, "}"),
                lines(position.is_none().then(|| format!("int main(void) {{ {name}(); }}"))),
            ]),
        }
    }

    fn c_body(
        &self,
        body: &[Stmt],
        is_local: impl Fn(Scope) -> bool,
        result: Option<VarId>,
        [before, after]: [Vec<Line>; 2],
    ) -> Vec<Line> {
        let (statements, needs) = self.collect(|| {
            [flatten(self.c_block(body)), lines(result.map(|id| format!("return {};", self.name(id))))]
                .concat()
        });
        let zero = needs.contains(&Need::Zero).then(|| format!("volatile int {} = 0;", self.zero_name()));
        let declarations = self.c_declarations(&self.variables(&needs, is_local), false);
        let dummies = self.variables(&needs, |scope| matches!(scope, Scope::Dummy(..)));
        self.need_all(needs);
        [lines(zero), declarations, lines(self.declare_directives(&dummies)), before, statements, after]
            .concat()
    }

    /// What a file declares before its functions, which have the needs `functions`.
    fn c_file_scope(&self, file: u8, globals: &[VarId], functions: &Prerequisites) -> Vec<Line> {
        let (rest, mut needs) = self.collect(|| {
            let prototype = |need: &Need| match need {
                Need::Call(id) if self.program.procedures[id].file != file => {
                    self.with_routine_directive(*id, lines([self.c_signature(*id) + ";"]))
                }
                _ => Vec::new(),
            };
            [self.c_declarations(globals, file != 0), functions.iter().flat_map(prototype).collect()].concat()
        });
        needs.extend(functions.clone());
        let definition = |need: &Need| match need {
            Need::Record(id) => lines(
                [self.c_struct(&self.program.records[id])].into_iter().chain(self.mapper_directive(*id)),
            ),
            Need::Reduction(directive) => lines([directive]),
            _ => Vec::new(),
        };
        let definitions = needs.iter().flat_map(definition).collect();
        self.need_all(needs);
        [definitions, rest].concat()
    }

    fn c_struct(&self, record: &Record) -> String {
        let members = record.fields.chunk_by(|a, b| a.ty.base() == b.ty.base()).map(|alike| {
            let declarators = list(alike.iter().map(|field| self.declarator(&field.name, &field.ty)));
            format!("{} {declarators}; ", self.c_type(alike[0].ty.base()))
        });
        format!("struct {} {{ {}}};", record.name, members.collect::<String>())
    }

    fn c_signature(&self, id: ProcId) -> String {
        let procedure = &self.program.procedures[&id];
        let result = procedure.result.map_or("void".into(), |id| self.c_type(&self.program.vars[&id].ty));
        let parameter = |id: &VarId| {
            let (ty, declarator) = self.c_declaration(*id, true);
            format!("{ty} {declarator}")
        };
        let parameters = list(procedure.dummies.iter().map(parameter));
        format!("{result} {}({})", procedure.name, if parameters.is_empty() { "void" } else { &parameters })
    }

    /// A function's definition or prototype, marked for the device if it runs there.
    fn with_routine_directive(&self, id: ProcId, function: Vec<Line>) -> Vec<Line> {
        let procedure = &self.program.procedures[&id];
        let Some(directive) = procedure.device.map(|level| self.routine_directive(level)) else {
            return function;
        };
        match self.model() {
            // The plain list is the one form that every version has.
            Model::OpenMp => [function, lines([format!("{directive}({})", procedure.name)])].concat(),
            Model::OpenAcc => [lines([directive]), function].concat(),
        }
    }

    /// A variable's base type and declarator, the latter with its initial value unless `bare`.
    pub(super) fn c_declaration(&self, id: VarId, bare: bool) -> (String, String) {
        let var = &self.program.vars[&id];
        let mut declarator = self.declarator(self.name(id), &var.ty);
        if let (Some(initial), Some(ty), false) = (var.initial, var.ty.base().scalar(), bare) {
            let mut value = self.assigned(&Expr::Literal(ty, initial));
            let dims = if let Type::Array { dims, .. } = &var.ty { dims.as_slice() } else { &[] };
            for dim in dims {
                let Extent::Size(size) = dim.extent else { continue };
                value = match self.program.sizes[&size] {
                    _ if initial == 0 => format!("{{{value}}}"),
                    count @ ..=LISTED_VALUES if dims.len() == 1 => {
                        format!("{{{}}}", list((0..count).map(|_| value.clone())))
                    }
                    count => format!("{{[0 ... {}] = {value}}}", count - 1),
                };
            }
            declarator += &format!(" = {value}");
        }
        (self.c_type(var.ty.base()), declarator)
    }

    fn c_declarations(&self, vars: &[VarId], is_extern: bool) -> Vec<Line> {
        let storage = if is_extern { "extern " } else { "" };
        let merged = self.merge_declarations(vars, |id| self.c_declaration(id, is_extern));
        let declarations =
            merged.into_iter().map(|(ty, declarators)| format!("{storage}{ty} {declarators};"));
        lines(declarations.chain(self.declare_directives(vars)))
    }
}

/// An order in which functions need no prototypes.
fn callees_first(bodies: &BTreeMap<ProcId, (Vec<Line>, Prerequisites)>) -> Vec<ProcId> {
    let mut order = Vec::new();
    let mut waiting: BTreeSet<_> = bodies.keys().copied().collect();
    while let Some(&ready) =
        waiting.iter().find(|id| waiting.iter().all(|other| !bodies[*id].1.contains(&Need::Call(*other))))
    {
        waiting.remove(&ready);
        order.push(ready);
    }
    order
}
