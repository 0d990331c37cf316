//! A whole program: its variables, records, procedures and body.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Block, Clause, Dialect, Directive, Expr, Field, Form, GpuVendor, Level, ListKind, Path, Scalar, Step,
    Stmt, StmtKind, Type, Version,
};

/// Names a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VarId(pub u32);

/// Names a record type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId(pub u32);

/// Names a procedure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcId(pub u32);

/// Names a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SizeId(pub u32);

/// Names a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

/// A program in one dialect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    /// Its model and language.
    pub dialect: Dialect,
    /// The specification version whose spellings it uses.
    pub version: Version,
    /// What `body` is the body of.
    pub entry: EntryPoint,
    /// Constants that extents, sections and loop bounds share, so that they shrink together. The
    /// source shows their values.
    pub sizes: BTreeMap<SizeId, i64>,
    /// Record types; one contains only those with smaller ids.
    pub records: BTreeMap<RecordId, Record>,
    /// Variables of every scope. Names are unique among those visible at one place.
    pub vars: BTreeMap<VarId, Variable>,
    /// Procedures, without recursion.
    pub procedures: BTreeMap<ProcId, Procedure>,
    /// The statements that run.
    pub body: Block,
    /// Above every [`NodeId`] in use.
    pub next_node: u32,
    /// Other ways to write it as a whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forms: Vec<Form>,
}

impl Program {
    /// An empty program in the latest version of its model.
    pub fn new(dialect: Dialect, entry: EntryPoint) -> Self {
        Self {
            dialect,
            version: dialect.model().latest(),
            entry,
            sizes: BTreeMap::new(),
            records: BTreeMap::new(),
            vars: BTreeMap::new(),
            procedures: BTreeMap::new(),
            body: Block::new(),
            next_node: 0,
            forms: Vec::new(),
        }
    }

    /// Makes a statement with a fresh id; the caller places it.
    pub fn stmt(&mut self, kind: StmtKind) -> Stmt {
        self.next_node += 1;
        Stmt { id: NodeId(self.next_node - 1), kind, form: None }
    }

    /// Adds a size.
    pub fn add_size(&mut self, value: i64) -> SizeId {
        append(&mut self.sizes, value, |last| SizeId(last.map_or(0, |id| id.0 + 1)))
    }

    /// Adds a variable.
    pub fn add_var(&mut self, variable: Variable) -> VarId {
        append(&mut self.vars, variable, |last| VarId(last.map_or(0, |id| id.0 + 1)))
    }

    /// Adds a record type.
    pub fn add_record(&mut self, record: Record) -> RecordId {
        append(&mut self.records, record, |last| RecordId(last.map_or(0, |id| id.0 + 1)))
    }

    /// Adds a procedure.
    pub fn add_procedure(&mut self, procedure: Procedure) -> ProcId {
        append(&mut self.procedures, procedure, |last| ProcId(last.map_or(0, |id| id.0 + 1)))
    }

    /// The value of an expression made of literals and sizes.
    pub(crate) fn constant(&self, expr: &Expr) -> Option<i64> {
        match expr {
            Expr::Literal(_, value) => Some(*value),
            Expr::Size(size) => self.sizes.get(size).copied(),
            Expr::Convert(ty, size) if ty.is_integer() && self.type_of(size)? == Scalar::I32 => {
                self.constant(size)
            }
            Expr::Binary(op, left, right) => op.on_integers(self.constant(left)?, self.constant(right)?),
            _ => None,
        }
    }

    /// Whether it needs a process of its own: it is a main program, has a requirement, or changes the state of the
    /// device as a whole.
    pub fn runs_alone(&self) -> bool {
        self.entry == EntryPoint::Main
            || self.requirement().is_some()
            || self.device_controls().next().is_some()
    }

    /// Its `init`, `set` and `shutdown` directives, and the routines that stand for those.
    pub fn device_controls(&self) -> impl Iterator<Item = &Directive> {
        self.statements().into_iter().filter_map(Stmt::directive).filter(|found| found.controls_device())
    }

    /// The vendors that its `device_type` clauses name.
    pub(crate) fn named_vendors(&self) -> impl Iterator<Item = GpuVendor> {
        self.device_controls().flat_map(|directive| &directive.clauses).filter_map(Clause::vendor)
    }

    /// Its constructs that compute on the host, outside compute regions and device routines.
    pub fn host_regions(&self) -> Vec<&Stmt> {
        fn search<'p>(block: &'p [Stmt], found: &mut Vec<&'p Stmt>) {
            for stmt in block {
                let body = stmt.blocks().next().map_or(&[][..], Vec::as_slice);
                match stmt.directive() {
                    Some(directive) if directive.offloads() => {}
                    Some(directive) if directive.computes_on_host(body) => found.push(stmt),
                    _ if matches!(stmt.kind, StmtKind::Atomic { .. }) => found.push(stmt),
                    _ => stmt.blocks().for_each(|inner| search(inner, found)),
                }
            }
        }
        let on_host = self.procedures.values().filter(|procedure| procedure.device.is_none());
        let mut found = Vec::new();
        on_host
            .map(|procedure| &procedure.body)
            .chain([&self.body])
            .for_each(|body| search(body, &mut found));
        found
    }

    /// What an observation of `path` prints first: the variable and its members, joined by dots.
    pub fn label(&self, path: &Path) -> String {
        let mut label = self.vars.get(&path.var).map_or_else(String::new, |var| var.name.clone());
        for (position, step) in path.steps.iter().enumerate() {
            if let Step::Member(member) = step
                && let Some(Type::Record(record)) = self.designate(&path.prefix(position)).map(|d| d.ty)
                && let Some(field) = self.records.get(record).and_then(|r| r.fields.get(*member))
            {
                label = format!("{label}.{}", field.name);
            }
        }
        label
    }
}

fn append<K: Ord + Copy, V>(table: &mut BTreeMap<K, V>, value: V, next: impl Fn(Option<K>) -> K) -> K {
    let id = next(table.keys().next_back().copied());
    table.insert(id, value);
    id
}

/// What a program's body is the body of. A main program's variables are static in Fortran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EntryPoint {
    /// The main program.
    Main,
    /// A procedure without arguments, which a main program calls.
    Procedure,
}

/// A variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// Its name in the source.
    pub name: String,
    /// Its type, shape and storage kind.
    pub ty: Type,
    /// Where it is declared.
    pub scope: Scope,
    /// Whether it has Fortran's `target` attribute.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_target: bool,
    /// The static initial value of every element, for a global of intrinsic type outside a common
    /// block. Without one it starts undefined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial: Option<i64>,
    /// The clause that names it on `declare target` or OpenACC's `declare`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<ListKind>,
    /// Another way to write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
}

impl Variable {
    /// A variable without attributes.
    pub fn new(name: impl Into<String>, ty: Type, scope: Scope) -> Self {
        Self { name: name.into(), ty, scope, is_target: false, initial: None, declared: None, form: None }
    }

    /// Whether a declaration gives it a device copy for its whole life. `link` leaves that to clauses.
    pub(crate) fn has_lasting_device_copy(&self) -> bool {
        self.declared.is_some_and(|kind| kind != ListKind::Link)
    }
}

/// Where a variable is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// A module variable or C global.
    Global,
    /// The only member of a Fortran common block, which `declare target` names as a whole.
    Common,
    /// A local of the program's body; internal procedures see it too.
    Entry,
    /// A local of a procedure.
    Local(ProcId),
    /// A dummy argument.
    Dummy(ProcId, Passing),
    /// Declared by a `Scope` or `Associate` statement or by a mapper.
    Inner,
    /// A loop counter: an integer of 32 or 64 bits. C declares it in each `for`; Fortran in each procedure that uses it.
    Counter,
}

impl Scope {
    /// Whether it is a global or a common block.
    pub(crate) fn is_static(self) -> bool {
        matches!(self, Self::Global | Self::Common)
    }

    /// Whether it is a dummy that may be absent.
    pub(crate) fn is_optional(self) -> bool {
        matches!(self, Self::Dummy(_, passing) if passing.optional)
    }
}

/// How a dummy argument is passed. Every C parameter is by value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Passing {
    /// Fortran's `value`.
    pub by_value: bool,
    /// Fortran's `optional`.
    pub optional: bool,
    /// Fortran's `intent`.
    pub intent: Option<Intent>,
    /// Fortran's `character(*)`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub assumed_length: bool,
}

/// A Fortran dummy's intent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    /// Never written, nor copied back from the device.
    In,
    /// Read and written.
    InOut,
}

/// A derived type or struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// Its name in the source.
    pub name: String,
    /// Its members, at least one.
    pub fields: Vec<Field>,
    /// Its `declare mapper`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mapper: Option<Mapper>,
    /// Another way to write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
}

/// A `declare mapper` directive.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapper {
    /// Whether it has a name, and applies only through [`Modifier::Mapper`](super::Modifier).
    pub named: bool,
    /// The variable that stands for the mapped record.
    pub var: VarId,
    /// Its map clauses.
    pub clauses: Vec<Clause>,
}

/// A subroutine or function.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Procedure {
    /// Its name in the source.
    pub name: String,
    /// Its dummy arguments, in order; optional ones come last.
    pub dummies: Vec<VarId>,
    /// The scalar local whose value a function returns.
    pub result: Option<VarId>,
    /// Its level as a device routine; `Seq` stands for OpenMP's `declare target`.
    pub device: Option<Level>,
    /// Where Fortran puts it. In C, `Module` is a `static` function and `External` is not.
    pub placement: Placement,
    /// 0 for the file of the program's body. An `External` procedure may have a file of its own.
    pub file: u8,
    /// Its statements.
    pub body: Block,
    /// Another way to write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
}

/// Where a procedure is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    /// In the module that holds the records and globals. It calls only others there.
    Module,
    /// Inside the program's body, which alone calls it.
    Internal,
    /// On its own, called through an interface block.
    External,
}
