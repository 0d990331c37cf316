//! C files: declarations and functions.

mod expr;
mod stmt;

use std::collections::{BTreeMap, BTreeSet};

use stmt::flatten;

use super::{
    Unit,
    printer::{Need, Prerequisites, Printer},
    text::{Line, lines, list, paragraphs},
};
use crate::{
    form::{ProcedureText, struct_line},
    ir::{EntryPoint, Expr, Extent, Placement, ProcId, Record, Scope, Stmt, StmtKind, Type, VarId},
};

/// Arrays up to this length get each initial value written out.
const LISTED_VALUES: i64 = 8;

/// The includes, macros and helpers that the text of a file needs.
pub(super) fn preamble(needs: &Prerequisites) -> Vec<Line> {
    let text = |need: &Need| match need {
        Need::Header(name) => lines([format!("#include <{name}>")]),
        Need::Requirement(directive) => lines([directive]),
        Need::Support(text) => lines(text),
        _ => lines(need.macro_line()),
    };
    needs.iter().flat_map(text).collect()
}

impl Printer<'_> {
    /// The program's files by number. `around` goes before and after a main program's statements.
    pub(super) fn c_units(&self, around: [Vec<Line>; 2]) -> BTreeMap<u8, Unit> {
        let function = |id: &ProcId| self.formed_procedure(*id, &|| self.c_function(*id)).definition;
        let mut functions: BTreeMap<_, _> =
            self.program.procedures.keys().map(|id| (*id, self.collect(|| function(id)))).collect();
        let mut units: BTreeMap<u8, Unit> = BTreeMap::new();
        let mut add = |file, (text, needs): (Vec<Line>, Prerequisites)| {
            let unit = units.entry(file).or_default();
            unit.lines = paragraphs([std::mem::take(&mut unit.lines), text]);
            unit.needs.extend(needs);
        };
        for id in callees_first(&functions) {
            add(self.program.procedures[&id].file, functions.remove(&id).unwrap_or_default());
        }
        add(0, self.collect(|| self.c_entry(around)));

        let everywhere: Prerequisites = units.values().flat_map(|unit| unit.needs.clone()).collect();
        for (file, unit) in &mut units {
            let globals =
                self.variables(if *file == 0 { &everywhere } else { &unit.needs }, |s| s == Scope::Global);
            let (declarations, needs) = self.collect(|| self.c_file_scope(*file, &globals, &unit.needs));
            unit.lines = paragraphs([declarations, std::mem::take(&mut unit.lines)]);
            unit.needs.extend(needs.into_iter().chain(self.requires_directive().map(Need::Requirement)));
        }
        units
    }

    fn c_entry(&self, around: [Vec<Line>; 2]) -> Vec<Line> {
        let is_main = self.program.entry == EntryPoint::Main;
        let name = if is_main { "main".to_owned() } else { self.entry_name() };
        let function = self.formed_body(&|| ProcedureText {
            body: self.c_body(&self.program.body, |scope| scope == Scope::Entry, None, around.clone()),
            ..self.bare_procedure(if is_main { "int" } else { "void" }, &name)
        });
        let caller = (!is_main && self.position.is_none()).then(|| format!("int main(void) {{ {name}(); }}"));
        paragraphs([function, lines(caller)])
    }

    fn c_function(&self, id: ProcId) -> ProcedureText {
        let procedure = &self.program.procedures[&id];
        let is_local = |scope| scope == Scope::Local(id);
        let mut is_shared = false;
        let others = self.program.procedures.values().filter(|other| other.file != procedure.file);
        for stmt in others.flat_map(|other| &other.body) {
            stmt.walk(&mut |inner| {
                is_shared |= matches!(inner.kind, StmtKind::Call { procedure, .. } if procedure == id)
            });
        }
        let is_static = procedure.placement != Placement::External && !is_shared;
        ProcedureText {
            prefix: if is_static { "static " } else { "" }.to_owned(),
            body: self.c_body(&procedure.body, is_local, procedure.result, Default::default()),
            ..self.c_signature(id)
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
                    let function = self.c_signature(*id);
                    let prototype = lines([function.heading() + ";"]);
                    ProcedureText::marked(
                        function.dialect,
                        function.device_directive,
                        &function.name,
                        prototype,
                    )
                }
                _ => Vec::new(),
            };
            [self.c_declarations(globals, file != 0), functions.iter().flat_map(prototype).collect()].concat()
        });
        needs.extend(functions.clone());
        let definition = |need: &Need| match need {
            Need::Record(id) => {
                let plain = || lines([self.c_struct(&self.program.records[id])]);
                [self.formed_record(*id).unwrap_or_else(plain), lines(self.mapper_directive(*id))].concat()
            }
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
            format!("{} {declarators}", self.c_type(alike[0].ty.base()))
        });
        struct_line(&record.name, members)
    }

    /// A function without its body.
    fn c_signature(&self, id: ProcId) -> ProcedureText {
        let procedure = &self.program.procedures[&id];
        let result = procedure.result.map_or("void".into(), |id| self.c_type(&self.program.vars[&id].ty));
        let parameter = |id: &VarId| {
            let (ty, declarator) = self.c_declaration(*id, true);
            format!("{ty} {declarator}")
        };
        ProcedureText {
            parameters: procedure.dummies.iter().map(parameter).collect(),
            device_directive: procedure.device.map(|level| self.routine_directive(level)),
            ..self.bare_procedure(&result, &procedure.name)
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
                    // C++ has no designator for a range.
                    count if self.is_cxx || (count <= LISTED_VALUES && dims.len() == 1) => {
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
        let (formed, plain): (Vec<_>, Vec<_>) =
            vars.iter().partition(|id| self.program.vars[id].form.is_some());
        let merged = self.merge_declarations(&plain, |id| self.c_declaration(id, is_extern));
        let formed = formed.into_iter().filter_map(|id| self.formed_variable(id));
        let declarations =
            merged.into_iter().map(|(ty, declarators)| format!("{storage}{ty} {declarators};"));
        lines(declarations.chain(formed).chain(self.declare_directives(vars)))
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
