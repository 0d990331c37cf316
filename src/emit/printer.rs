//! The state that printing shares: names, and what the text so far needs declared.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
};

use super::{
    fortran::has_small_sums,
    text::{Line, list},
};
use crate::{
    form::{self, FormRecipe},
    ir::{
        Extent, Language, Model, Path, ProcId, Program, RecordId, Scalar, Scope, SourceKind, Type, VarId,
        Variable,
    },
    oracle::Checked,
};

/// Something that printed text refers to. Declarations are made from these, so that nothing
/// unused is declared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// A C header.
    Header(&'static str),
    /// A Fortran module that comes with the compiler.
    Module(&'static str),
    /// A Fortran module that a form brings, by its name and text.
    SupportModule(String, Vec<Line>),
    /// The `requires` directive that every C file of the executable has.
    Requirement(String),
    /// A macro's definition.
    Macro(String),
    /// Lines that a form has at the top of a C file, or in a Fortran specification part.
    Support(Vec<String>),
    Var(VarId),
    Record(RecordId),
    Call(ProcId),
    /// A `declare reduction` directive.
    Reduction(String),
    /// The volatile zero behind opaque values.
    Zero,
    /// The Fortran subroutine that prints the checksum of an array of this type, and whether it is of the bits.
    Checksum(Scalar, bool),
}

impl Need {
    /// Its `#define`, if it is a macro.
    pub(super) fn macro_line(&self) -> Option<Line> {
        if let Self::Macro(definition) = self { Some(format!("#define {definition}").into()) } else { None }
    }
}

pub(super) type Prerequisites = BTreeSet<Need>;

/// Variables that the tree does not have, but its text may.
pub(super) struct Temporaries {
    /// The counters of loops over an array's elements.
    pub counters: [VarId; 3],
    /// A digest in the making.
    pub digest: VarId,
    /// The ignored result of a run-time function.
    pub status: VarId,
}

/// Prints one program.
pub(super) struct Printer<'p> {
    /// The program as given, whose names label the output.
    source: &'p Program,
    /// The program with prefixed global names and the scratch variables.
    pub program: Program,
    pub scratch: Temporaries,
    /// The case's position, if it is part of a batch.
    pub position: Option<usize>,
    /// Whether Fortran can sum every observed array of default integers without converting it.
    pub has_small_sums: bool,
    pub is_cxx: bool,
    /// The form of what is being printed, with its spelling.
    pub form: Cell<Option<(&'static FormRecipe, u8)>>,
    /// A type that C calls by another name here, such as a template's parameter.
    pub renamed: Cell<Option<(Scalar, &'static str)>>,
    needs: RefCell<Prerequisites>,
}

impl<'p> Printer<'p> {
    /// For a fragment of a program that need not be legal.
    pub(crate) fn new(source: &'p Program) -> Self {
        Self::at(source, None)
    }

    /// For a whole program, alone or at a position in a batch.
    pub(crate) fn of_case(case: &'p Checked, position: Option<usize>) -> Self {
        Self { has_small_sums: has_small_sums(case), ..Self::at(case.program(), position) }
    }

    fn at(source: &'p Program, position: Option<usize>) -> Self {
        let mut program = source.clone();
        let mut add = |name, ty| {
            program.add_var(Variable::new(unused_name(source, name), Type::Scalar(ty), Scope::Counter))
        };
        let scratch = Temporaries {
            counters: ["k", "l", "m"].map(|name| add(name, Scalar::I32)),
            digest: add("h", Scalar::I64),
            status: add("rc", Scalar::I32),
        };
        let globals = program.vars.values_mut().filter(|v| matches!(v.scope, Scope::Global | Scope::Common));
        (globals.map(|var| &mut var.name))
            .chain(program.records.values_mut().map(|record| &mut record.name))
            .chain(program.procedures.values_mut().map(|procedure| &mut procedure.name))
            .for_each(|name| name.insert_str(0, &prefix(position)));
        Self {
            source,
            program,
            scratch,
            position,
            has_small_sums: false,
            is_cxx: form::source_kind(source) == SourceKind::Cxx,
            form: Cell::default(),
            renamed: Cell::default(),
            needs: RefCell::default(),
        }
    }

    pub(crate) fn language(&self) -> Language {
        self.program.dialect.language()
    }

    pub(crate) fn model(&self) -> Model {
        self.program.dialect.model()
    }

    /// `fortran` or `c`, by the program's language.
    pub(crate) fn spell<T>(&self, fortran: T, c: T) -> T {
        if self.language() == Language::Fortran { fortran } else { c }
    }

    /// What an observation of `path` prints first.
    pub(crate) fn label(&self, path: &Path) -> String {
        self.source.label(path)
    }

    /// A name like `base` that the program does not use.
    pub(crate) fn local_name(&self, base: &str) -> String {
        unused_name(self.source, base)
    }

    /// The same for a name that other cases of a batch can see.
    pub(crate) fn global_name(&self, base: &str) -> String {
        prefix(self.position) + &self.local_name(base)
    }

    /// The name of the procedure that holds the body, unless that is a main program.
    pub(crate) fn entry_name(&self) -> String {
        self.global_name("run")
    }

    pub(crate) fn need(&self, need: Need) {
        self.needs.borrow_mut().insert(need);
    }

    pub(crate) fn need_all(&self, needs: impl IntoIterator<Item = Need>) {
        self.needs.borrow_mut().extend(needs);
    }

    /// Runs `print` and returns what its text needs, which the caller declares or passes on.
    pub(crate) fn collect<T>(&self, print: impl FnOnce() -> T) -> (T, Prerequisites) {
        let outer = self.needs.take();
        let printed = print();
        (printed, self.needs.replace(outer))
    }

    /// A variable's name. Its declaration is then needed, with all that this refers to.
    pub(crate) fn name(&self, id: VarId) -> &str {
        let var = &self.program.vars[&id];
        self.need(Need::Var(id));
        self.need_type(&var.ty);
        &var.name
    }

    pub(crate) fn record_name(&self, id: RecordId) -> &str {
        self.need_type(&Type::Record(id));
        &self.program.records[&id].name
    }

    fn need_type(&self, ty: &Type) {
        for extent in extent_variables(ty) {
            self.name(extent);
        }
        match ty.base() {
            Type::Record(id) if self.needs.borrow_mut().insert(Need::Record(*id)) => {
                self.program.records[id].fields.iter().for_each(|field| self.need_type(&field.ty));
            }
            Type::Scalar(scalar) if scalar.is_complex() => self.need(Need::Header("complex.h")),
            _ => {}
        }
    }

    /// The variables among `needs` whose scope `wanted` accepts.
    pub(crate) fn variables(&self, needs: &Prerequisites, wanted: impl Fn(Scope) -> bool) -> Vec<VarId> {
        let needed = |(id, var): (&VarId, &Variable)| {
            (wanted(var.scope) && needs.contains(&Need::Var(*id))).then_some(*id)
        };
        self.program.vars.iter().filter_map(needed).collect()
    }

    /// A call of a routine of the model's run-time library.
    pub(crate) fn runtime(&self, name: &str, arguments: impl IntoIterator<Item = String>) -> String {
        self.need_library();
        format!("{name}({})", list(arguments))
    }

    pub(super) fn need_library(&self) {
        let (module, header) = match self.model() {
            Model::OpenMp => ("omp_lib", "omp.h"),
            Model::OpenAcc => ("openacc", "openacc.h"),
        };
        self.need(self.spell(Need::Module(module), Need::Header(header)));
    }

    /// Declarations of `vars` as pairs of a type and what shares it, given each one's own pair.
    pub(crate) fn merge_declarations(
        &self,
        vars: &[VarId],
        declare: impl Fn(VarId) -> (String, String),
    ) -> Vec<(String, String)> {
        let is_automatic = |id: &VarId| extent_variables(&self.program.vars[id].ty).next().is_some();
        let (automatic, fixed): (Vec<_>, Vec<_>) = vars.iter().copied().partition(is_automatic);
        let mut merged: Vec<(String, String)> = Vec::new();
        for id in fixed.into_iter().chain(automatic) {
            // An automatic array stays behind the declarations of its extents.
            let earliest = if is_automatic(&id) { merged.len().saturating_sub(1) } else { 0 };
            let (ty, entity) = declare(id);
            match merged[earliest..].iter_mut().find(|(other, _)| *other == ty) {
                Some((_, entities)) => entities.extend([", ", &entity]),
                None => merged.push((ty, entity)),
            }
        }
        merged
    }
}

fn extent_variables(ty: &Type) -> impl Iterator<Item = VarId> {
    let dims = if let Type::Array { dims, .. } = ty { dims.as_slice() } else { &[] };
    dims.iter().filter_map(|dim| if let Extent::Variable(id) = dim.extent { Some(id) } else { None })
}

fn prefix(position: Option<usize>) -> String {
    position.map_or_else(String::new, |position| format!("c{position}_"))
}

fn unused_name(program: &Program, base: &str) -> String {
    let is_taken = |name: &str| {
        (program.vars.values().map(|var| &var.name))
            .chain(program.records.values().map(|record| &record.name))
            .chain(program.procedures.values().map(|procedure| &procedure.name))
            .any(|taken| taken.eq_ignore_ascii_case(name))
    };
    let (mut name, mut number) = (base.to_owned(), 0);
    while is_taken(&name) {
        number += 1;
        name = format!("{base}{number}");
    }
    name
}
