//! The tree so far, and what each name stands for.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::lexicon::Lexicon;
use crate::{
    check::text::{Location, Stretch, constant},
    ir::{
        Argument, Block, EntryPoint, Expr, Extent, Indirection, Language, Level, NodeId, Passing, Placement,
        ProcId, Procedure, Program, Record, RecordId, Scalar, Scope, SizeId, StmtKind, Trait, Type, VarId,
        Variable,
    },
    source::{Splitter, Word},
};

/// Stands in for a type that the text does not give, so no pattern that names it is judged.
pub(in crate::check) const UNKNOWN: Scalar = Scalar::U16;
/// What a statement calls if all that matters is which variables it names.
const NO_PROCEDURE: ProcId = ProcId(u32::MAX);
/// A constant that has no value here.
pub(super) const UNKNOWN_SIZE: SizeId = SizeId(u32::MAX);
/// The deepest nesting of statements, brackets or modules.
pub(super) const MAX_DEPTH: usize = 256;

#[derive(Clone, Debug)]
pub(super) enum NameBinding {
    /// One whose declaration was not understood is not among the program's variables.
    Variable(VarId),
    Constant(Option<i64>),
    /// A `typedef`.
    Type(Option<Type>),
}

pub(super) type NameScope = HashMap<Arc<str>, NameBinding>;

/// What a file is read with.
pub(in crate::check) struct ReadingAids<'a> {
    pub lexicon: &'a Lexicon,
    pub splitter: &'a Splitter,
    /// Gives the declarations of a module in another file.
    pub module: &'a dyn Fn(&str) -> Option<Arc<[Word]>>,
}

/// What the statements so far have said of a Fortran variable.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub base: Option<Type>,
    /// Each lower bound and extent.
    pub shape: Vec<(i64, Extent)>,
    pub indirection: Option<Indirection>,
}

pub(super) struct TextReader<'a> {
    pub with: &'a ReadingAids<'a>,
    pub program: Program,
    /// Traits that no node of the tree has, such as the call of a run-time routine.
    pub shown: BTreeSet<(Trait, Option<NodeId>)>,
    pub statements_at: HashMap<NodeId, Location>,
    /// Where each variable is declared, or named by a declarative directive.
    pub variables_at: HashMap<VarId, Location>,
    /// Why the rest of the file was not read.
    pub failure: Option<(Location, String)>,

    pub scopes: Vec<NameScope>,
    pub records: HashMap<Arc<str>, RecordId>,
    pub procedures: HashMap<Arc<str>, ProcId>,
    pub device_levels: HashMap<ProcId, Level>,
    /// The scope of a variable that is declared now.
    pub scope: Scope,
    /// The procedures and routines that the statement being read calls.
    pub calls: Vec<ProcId>,
    pub routines: Vec<Trait>,
    depth: usize,

    /// For each C name, a bit for each level at which it is subscripted.
    pub subscripted: HashMap<Arc<str>, u32>,
    /// Whether C's declarations are between `declare target` and its end.
    pub declares_target: bool,
    /// The level that a `routine` directive has given the next C function.
    pub next_level: Option<Level>,

    pub attributes: HashMap<VarId, Attributes>,
    /// What each Fortran module gives; `None` if it was not found.
    pub modules: HashMap<Arc<str>, Option<NameScope>>,
    pub common_blocks: HashMap<Arc<str>, Vec<VarId>>,
    /// The names of the directives whose `end` is still to come.
    pub open_directives: Vec<String>,
    /// The labels that end the loops being read, and that of the latest statement.
    pub open_labels: Vec<Arc<str>>,
    pub label: Option<Arc<str>>,
}

impl<'a> TextReader<'a> {
    pub(super) fn new(with: &'a ReadingAids<'a>) -> Self {
        Self {
            with,
            program: Program::new(with.lexicon.dialect, EntryPoint::Procedure),
            shown: BTreeSet::new(),
            statements_at: HashMap::new(),
            variables_at: HashMap::new(),
            failure: None,
            scopes: vec![NameScope::new()],
            records: HashMap::new(),
            procedures: HashMap::new(),
            device_levels: HashMap::new(),
            scope: Scope::Global,
            calls: Vec::new(),
            routines: Vec::new(),
            depth: 0,
            subscripted: HashMap::new(),
            declares_target: false,
            next_level: None,
            attributes: HashMap::new(),
            modules: HashMap::new(),
            common_blocks: HashMap::new(),
            open_directives: Vec::new(),
            open_labels: Vec::new(),
            label: None,
        }
    }

    pub(super) fn is_fortran(&self) -> bool {
        self.program.dialect.language() == Language::Fortran
    }

    pub(super) fn fail(&mut self, at: &Word, why: impl Into<String>) {
        self.failure.get_or_insert((Location::of(at), why.into()));
    }

    /// Does `read` one level down, unless that is too deep or the file has been given up.
    pub(super) fn nested<T>(&mut self, at: &Word, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.fail(at, format!("nested more than {MAX_DEPTH} levels deep"));
        }
        self.failure.is_none().then(|| {
            self.depth += 1;
            let result = read(self);
            self.depth -= 1;
            result
        })
    }

    /// Does `read` with names of its own, which are declared in `scope`.
    pub(super) fn scoped<T>(&mut self, scope: Scope, read: impl FnOnce(&mut Self) -> T) -> (T, NameScope) {
        let outer = std::mem::replace(&mut self.scope, scope);
        self.scopes.push(NameScope::new());
        let result = read(self);
        self.scope = outer;
        (result, self.scopes.pop().unwrap_or_default())
    }

    pub(super) fn binding(&self, name: &str) -> Option<&NameBinding> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub(super) fn variable(&self, name: &str) -> Option<VarId> {
        if let NameBinding::Variable(var) = self.binding(name)? { Some(*var) } else { None }
    }

    pub(super) fn bind(&mut self, name: &Word, binding: NameBinding) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name.text.clone(), binding);
        }
    }

    /// A variable that no name stands for, and of which nothing is known.
    pub(super) fn fresh_variable(&mut self, at: &Word) -> VarId {
        let var = VarId(self.variables_at.len() as u32);
        self.variables_at.insert(var, Location::of(at));
        var
    }

    pub(super) fn declare(&mut self, name: &Word, ty: Option<Type>) -> VarId {
        let var = self.fresh_variable(name);
        self.program.vars.extend(ty.map(|ty| (var, Variable::new(&*name.text, ty, self.scope))));
        self.bind(name, NameBinding::Variable(var));
        var
    }

    /// The variable of a name that must be one, though its declaration may be out of sight.
    pub(super) fn named_variable(&mut self, name: &Word) -> VarId {
        self.variable(&name.text).unwrap_or_else(|| self.declare(name, None))
    }

    pub(super) fn counter(&mut self, name: &Word) -> VarId {
        let var = self.named_variable(name);
        if let Some(variable) =
            self.program.vars.get_mut(&var).filter(|variable| variable.ty.scalar().is_some())
        {
            variable.scope = Scope::Counter;
        }
        var
    }

    /// The record of this name. One that is defined a second time is another.
    pub(super) fn record(&mut self, name: &Arc<str>, is_definition: bool) -> RecordId {
        let is_usable = |id: &&RecordId| !is_definition || self.program.records[id].fields.is_empty();
        self.records.get(name).filter(is_usable).copied().unwrap_or_else(|| {
            let id = self.program.add_record(Record {
                name: name.to_string(),
                fields: Vec::new(),
                mapper: None,
                form: None,
            });
            self.records.insert(name.clone(), id);
            id
        })
    }

    pub(super) fn procedure(&mut self, name: &Arc<str>) -> ProcId {
        // Overloads and namesakes get ids of their own, from the nodes' supply.
        *self.procedures.entry(name.clone()).or_insert_with(|| {
            self.program.next_node += 1;
            ProcId(self.program.next_node - 1)
        })
    }

    /// Reads a procedure's dummies and body with `read`.
    pub(super) fn define(
        &mut self,
        name: &Word,
        placement: Placement,
        read: impl FnOnce(&mut Self, ProcId) -> Block,
    ) {
        if self.procedures.get(&name.text).is_some_and(|id| self.program.procedures.contains_key(id)) {
            self.procedures.remove(&name.text);
        }
        let id = self.procedure(&name.text);
        let (name, dummies, body) = (name.text.to_string(), Vec::new(), Block::new());
        let mut procedure =
            Procedure { name, dummies, result: None, device: None, placement, file: 0, body, form: None };
        self.program.procedures.insert(id, procedure.clone());
        procedure.body = self.scoped(Scope::Local(id), |reader| read(reader, id)).0;
        self.program.procedures.insert(id, procedure);
    }

    pub(super) fn dummy(&mut self, name: &Word, ty: Option<Type>, procedure: ProcId) -> VarId {
        let outer = std::mem::replace(&mut self.scope, Scope::Dummy(procedure, Passing::default()));
        let var = self.declare(name, ty);
        self.scope = outer;
        var
    }

    pub(super) fn constant(&self, words: Stretch<'_>) -> Option<i64> {
        constant(words, self.program.dialect.language(), &|name| {
            if let NameBinding::Constant(value) = self.binding(name)? { *value } else { None }
        })
    }

    /// An array's extent is taken for a constant unless a variable gives it.
    pub(super) fn extent(&mut self, words: Stretch<'_>) -> Extent {
        let is_static = matches!(self.scope, Scope::Global) || words.iter().any(|word| word.is("sizeof"));
        match words.iter().find_map(|word| self.variable(&word.text)).filter(|_| !is_static) {
            Some(var) => Extent::Variable(var),
            None => {
                Extent::Size(self.constant(words).map_or(UNKNOWN_SIZE, |value| self.program.add_size(value)))
            }
        }
    }

    /// Appends a statement that starts at `at`, after one for each procedure that it calls.
    pub(super) fn push(&mut self, block: &mut Block, at: &Word, kind: StmtKind) {
        let calls = std::mem::take(&mut self.calls).into_iter();
        let calls = calls.map(|procedure| StmtKind::Call { procedure, arguments: Vec::new(), result: None });
        for kind in calls.chain([kind]) {
            let stmt = self.program.stmt(kind);
            self.statements_at.insert(stmt.id, Location::of(at));
            block.push(stmt);
        }
        self.shown.extend(self.routines.drain(..).map(|shown| (shown, block.last().map(|stmt| stmt.id))));
    }

    /// Appends a statement of which nothing is known but what it names.
    pub(super) fn push_other(&mut self, block: &mut Block, at: &Word, value: Expr) {
        let procedure = self.calls.pop().unwrap_or(NO_PROCEDURE);
        let arguments = vec![Argument::Value(value)];
        self.push(block, at, StmtKind::Call { procedure, arguments, result: None });
    }
}
