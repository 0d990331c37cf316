//! Fortran files: the module, procedures and their specification parts.

mod expr;
mod stmt;
mod sums;

use std::collections::BTreeMap;

pub(super) use sums::has_small_sums;

use super::{
    Unit,
    digest::{fortran_bits, fortran_bits_step},
    printer::{Need, Prerequisites, Printer},
    routine::width,
    text::{Line, enclose, indent, lines, list, paragraphs},
};
use crate::{
    form::{ProcedureParts, ProcedureText},
    ir::{
        Digest, EntryPoint, Expr, Indirection, Intent, Placement, ProcId, RecordId, Scalar, Scope, Type,
        VarId,
    },
};

/// Prints one line of output.
pub(super) fn print(label: &str, value: &str, flushed: bool) -> Vec<Line> {
    let print = format!("print '(a,1x,i0)', {label}, {value}");
    lines([print].into_iter().chain(flushed.then(|| "flush(6)".to_owned())))
}

/// The macros that a file with these needs defines, and if it `is_first` the modules that forms bring.
pub(super) fn preamble(needs: &Prerequisites, is_first: bool) -> Vec<Line> {
    let macros = needs.iter().filter_map(Need::macro_line).collect();
    let modules = needs.iter().filter_map(|need| match need {
        Need::SupportModule(_, text) if is_first => Some(text.clone()),
        _ => None,
    });
    paragraphs([macros].into_iter().chain(modules))
}

/// The external subroutines that text with these needs calls; the cases of a batch share them.
pub(super) fn helpers(needs: &Prerequisites, flushed: bool) -> Vec<Line> {
    paragraphs(needs.iter().filter_map(|need| {
        let Need::Checksum(ty, of_bits) = *need else { return None };
        let step = match of_bits {
            true => fortran_bits_step("h", &fortran_bits(ty, "values(k)")),
            false => format!("h = mod({}*h + int(values(k), 8), {}_8)", Digest::MULTIPLIER, Digest::MODULUS),
        };
        let values = format!("{} :: values(n)", expr::type_name(ty));
        let start = [
            "implicit none",
            "character(*) :: label",
            "integer :: n, k",
            &values,
            "integer(8) :: h",
            "h = 0",
        ];
        let body =
            [lines(start), enclose("do k = 1, n", lines([step]), "end do"), print("label", "h", flushed)];
        Some(unit(
            "subroutine",
            &format!("{}(label, values, n)", checksum_name(ty, of_bits)),
            body.concat(),
            Vec::new(),
        ))
    }))
}

fn checksum_name(ty: Scalar, of_bits: bool) -> String {
    format!(
        "{}_{}{}",
        if of_bits { "bitsum" } else { "checksum" },
        if ty.is_real() { 'r' } else { 'i' },
        width(ty)
    )
}

/// A program unit or procedure, with the procedures that it contains.
fn unit(kind: &str, heading: &str, body: Vec<Line>, contained: Vec<Line>) -> Vec<Line> {
    let mut text = lines([format!("{kind} {heading}")]);
    text.extend(indent(body));
    if !contained.is_empty() {
        text.push("contains".into());
        text.extend(indent(contained));
    }
    text.push(format!("end {kind}").into());
    text
}

impl Printer<'_> {
    /// The program's files by number. `around` goes before and after a main program's statements.
    pub(super) fn fortran_units(&self, [before, after]: [Vec<Line>; 2]) -> BTreeMap<u8, Unit> {
        let placed =
            |placement| self.program.procedures.iter().filter(move |(_, p)| p.placement == placement);
        let contained = |placement| {
            let mut all = ProcedureParts::default();
            for parts in placed(placement).map(|(id, _)| self.procedure(*id)) {
                all.definition.extend(parts.definition);
                all.in_module.extend(parts.in_module);
                all.after_module.extend(parts.after_module);
            }
            all
        };
        let (of_module, mut everywhere) = self.collect(|| contained(Placement::Module));
        let (externals, outside) = self.collect(|| {
            placed(Placement::External)
                .map(|(id, p)| (p.file, self.procedure(*id).definition))
                .collect::<Vec<_>>()
        });
        let ((statements, internals), mut needs) = self
            .collect(|| (self.fortran_block(&self.program.body), contained(Placement::Internal).definition));
        let shares_records = outside.iter().any(|need| matches!(need, Need::Record(_)));
        everywhere.extend(outside.into_iter().chain(needs.clone()));

        // A common block keeps its values only while a unit that declares it runs.
        needs.extend(self.variables(&everywhere, |scope| scope == Scope::Common).into_iter().map(Need::Var));
        let globals = self.variables(&everywhere, |scope| scope == Scope::Global);
        let has_module = shares_records || !globals.is_empty() || placed(Placement::Module).next().is_some();
        let records = self.record_definitions(&everywhere);
        let (module, own_records) = if has_module {
            let specification =
                [self.unit_start(), records, self.fortran_declarations(&globals), of_module.in_module];
            (unit("module", &self.module_name(), specification.concat(), of_module.definition), Vec::new())
        } else {
            (Vec::new(), records)
        };
        let own =
            self.variables(&needs, |scope| matches!(scope, Scope::Entry | Scope::Common | Scope::Counter));
        let body = [
            self.uses(&needs, has_module),
            self.unit_start(),
            own_records,
            self.specification(&own, &needs),
            before,
            statements,
            after,
        ];
        let (main, name) = (self.local_name("main"), self.entry_name());
        let entry = match self.program.entry {
            EntryPoint::Main => vec![unit("program", &main, body.concat(), internals)],
            EntryPoint::Procedure => {
                let caller = unit("program", &main, lines([format!("call {name}()")]), Vec::new());
                let procedure = unit("subroutine", &format!("{name}()"), body.concat(), internals);
                [procedure].into_iter().chain(self.position.is_none().then_some(caller)).collect()
            }
        };

        let mut files = BTreeMap::from([(0, vec![module, of_module.after_module])]);
        for (file, text) in externals.into_iter().chain(entry.into_iter().map(|text| (0, text))) {
            files.entry(file).or_default().push(text);
        }
        let finish = |(file, parts)| (file, Unit { lines: paragraphs(parts), needs: everywhere.clone() });
        files.into_iter().map(finish).collect()
    }

    /// What a program unit has after its `use` statements.
    pub(super) fn unit_start(&self) -> Vec<Line> {
        lines(["implicit none".to_owned()].into_iter().chain(self.requires_directive()))
    }

    pub(super) fn module_name(&self) -> String {
        self.global_name("defs")
    }

    fn procedure(&self, id: ProcId) -> ProcedureParts {
        self.formed_procedure(id, &|| self.plain_procedure(id))
    }

    /// An internal procedure leaves to its host all that the host can declare.
    fn plain_procedure(&self, id: ProcId) -> ProcedureText {
        let procedure = &self.program.procedures[&id];
        let ((heading, body), needs) =
            self.collect(|| (self.heading(id), self.fortran_block(&procedure.body)));
        let is_internal = procedure.placement == Placement::Internal;
        let own = self.variables(&needs, |scope| match scope {
            Scope::Local(_) | Scope::Dummy(..) | Scope::Counter => true,
            Scope::Common => !is_internal,
            _ => false,
        });
        let is_own = |need: &Need| match need {
            Need::Var(id) => self.program.vars[id].scope == Scope::Counter,
            Need::Zero => true,
            _ => false,
        };
        let (local, for_host): (Prerequisites, Prerequisites) = needs.iter().cloned().partition(is_own);
        let is_external = procedure.placement == Placement::External;
        let met = if is_internal { &local } else { &needs };
        let specification = [
            self.uses(met, is_external),
            if is_external { self.unit_start() } else { Vec::new() },
            self.specification(&own, met),
        ];
        self.need_all(for_host);
        ProcedureText { specification: specification.concat(), body, ..heading }
    }

    /// A procedure without its declarations and statements.
    fn heading(&self, id: ProcId) -> ProcedureText {
        let procedure = &self.program.procedures[&id];
        let kind = if procedure.result.is_some() { "function" } else { "subroutine" };
        ProcedureText {
            parameters: procedure.dummies.iter().map(|dummy| self.name(*dummy).to_owned()).collect(),
            suffix: procedure
                .result
                .map_or_else(String::new, |result| format!(" result({})", self.name(result))),
            device_directive: procedure.device.map(|level| self.routine_directive(level)),
            ..self.bare_procedure(kind, &procedure.name)
        }
    }

    /// A procedure's interface body, for a unit that may be `outside_module`.
    pub(super) fn interface(&self, id: ProcId, outside_module: bool) -> ProcedureText {
        let (heading, needs) = self.collect(|| self.heading(id));
        let own = self.variables(&needs, |scope| scope != Scope::Global);
        let (declarations, _) = self.collect(|| self.type_declarations(&own));
        ProcedureText { specification: [self.uses(&needs, outside_module), declarations].concat(), ..heading }
    }

    /// The `use` statements of a unit, which may need the program's own module if `outside_module`.
    fn uses(&self, needs: &Prerequisites, outside_module: bool) -> Vec<Line> {
        let is_in_module = |need: &Need| match need {
            Need::Var(id) => self.program.vars[id].scope == Scope::Global,
            Need::Call(id) => self.program.procedures[id].placement == Placement::Module,
            Need::Record(_) => true,
            _ => false,
        };
        let own = (outside_module && needs.iter().any(is_in_module)).then(|| self.module_name());
        let supplied = needs.iter().filter_map(|need| match need {
            Need::Module(name) => Some((*name).to_owned()),
            Need::SupportModule(name, _) => Some(name.clone()),
            _ => None,
        });
        lines(supplied.chain(own).map(|name| format!("use {name}")))
    }

    fn specification(&self, vars: &[VarId], needs: &Prerequisites) -> Vec<Line> {
        let mut text = self.fortran_declarations(vars);
        let mut interfaces = Vec::new();
        for need in needs {
            match need {
                Need::Zero => text.push(format!("integer, volatile :: {} = 0", self.zero_name()).into()),
                Need::Support(declarations) => text.extend(lines(declarations)),
                Need::Reduction(directive) => text.push(directive.into()),
                Need::Call(id) if self.program.procedures[id].placement == Placement::External => {
                    interfaces.extend(self.interface(*id, true).definition());
                }
                _ => {}
            }
        }
        if !interfaces.is_empty() {
            text.extend(enclose("interface", interfaces, "end interface"));
        }
        text
    }

    fn record_definitions(&self, needs: &Prerequisites) -> Vec<Line> {
        let define = |id: &RecordId| {
            let record = &self.program.records[id];
            let members = record.fields.chunk_by(|a, b| self.type_spec(&a.ty) == self.type_spec(&b.ty));
            let members = members.map(|alike| {
                let entities = list(alike.iter().map(|field| self.entity(&field.name, &field.ty)));
                format!("{} :: {entities}", self.type_spec(&alike[0].ty))
            });
            let plain = || enclose(format!("type {}", record.name), lines(members), "end type");
            [self.formed_record(*id).unwrap_or_else(plain), lines(self.mapper_directive(*id))].concat()
        };
        self.program
            .records
            .keys()
            .filter(|id| needs.contains(&Need::Record(**id)))
            .flat_map(define)
            .collect()
    }

    fn fortran_declarations(&self, vars: &[VarId]) -> Vec<Line> {
        [self.type_declarations(vars), lines(self.declare_directives(vars))].concat()
    }

    fn type_declarations(&self, vars: &[VarId]) -> Vec<Line> {
        let merged = self.merge_declarations(vars, |id| self.fortran_declaration(id));
        let commons = vars.iter().filter(|id| self.program.vars[*id].scope == Scope::Common);
        let commons = commons.map(|id| format!("common {} {}", self.common_block(*id), self.name(*id)));
        lines(merged.into_iter().map(|(ty, entities)| format!("{ty} :: {entities}")).chain(commons))
    }

    /// A variable's type with its attributes, and its name with its shape and initial value.
    pub(super) fn fortran_declaration(&self, id: VarId) -> (String, String) {
        let var = &self.program.vars[&id];
        let mut attributes = vec![self.type_spec(&var.ty)];
        attributes.extend(var.is_target.then(|| "target".into()));
        if let Scope::Dummy(_, passing) = var.scope {
            if passing.assumed_length && var.ty.base().scalar() == Some(Scalar::Char) {
                attributes[0] = attributes[0].replacen("character", "character(*)", 1);
            }
            attributes.extend(passing.by_value.then(|| "value".into()));
            attributes.extend(passing.optional.then(|| "optional".into()));
            attributes.extend(passing.intent.map(|intent| match intent {
                Intent::In => "intent(in)".into(),
                Intent::InOut => "intent(inout)".into(),
            }));
        }
        let mut entity = self.entity(self.name(id), &var.ty);
        if let (Some(initial), Some(ty)) = (var.initial, var.ty.base().scalar()) {
            entity += &format!(" = {}", self.assigned(&Expr::Literal(ty, initial)));
        }
        (list(attributes), entity)
    }

    pub(super) fn type_spec(&self, ty: &Type) -> String {
        self.fortran_type(ty)
            + match ty.indirection() {
                Some(Indirection::Allocatable) => ", allocatable",
                Some(Indirection::Pointer) => ", pointer",
                None => "",
            }
    }

    pub(super) fn entity(&self, name: &str, ty: &Type) -> String {
        let shape = match ty {
            Type::Array { dims, .. } => {
                list(dims.iter().map(|dim| self.fortran_bounds(dim.lower, self.extent(dim).as_ref())))
            }
            _ => list((0..ty.rank()).map(|_| ":".to_owned())),
        };
        if shape.is_empty() { name.to_owned() } else { format!("{name}({shape})") }
    }
}
