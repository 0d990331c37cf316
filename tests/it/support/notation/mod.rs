//! Builds a program's tree from a few lines of text, the same in both languages.
//!
//! ```text
//! type t { n i32; p ptr f32[:] }        # also alloc f32[:, :], ptr i32, i32[2, 3], i32[-1:4]
//! let a i32[4]; let g i32 global enter  # lower bounds are 0 unless written as lower:extent
//! proc f(x i32[*], k i32 value) seq { x[0] = k }
//! fill a                                # 1, 2, 3, ...
//! !target teams distribute map_tofrom(always: a[0:4]) reduction(add: g)
//! do i = 0, 3 { a[i] = max(a[i], 2); g add= i }
//! print a                               # its sum
//! form 'cxx'; form 'cxx.template' f     # a form of the program, or of what has this name
//! as 'switch' if k == 1 { g = 2 }       # a form of a statement
//! ```
//!
//! Keywords are the tree's own names in snake case. Statements end at `;` or the end of a line.

mod clauses;
mod expressions;
mod tokens;

use std::collections::HashMap;

use offsmith::internal::ir::*;
use tokens::{Tokens, keyword};

/// The tree that `text` describes.
pub fn program(dialect: Dialect, text: &str) -> Program {
    let mut parser = Parser {
        tokens: Tokens::new(text),
        program: Program::new(dialect, EntryPoint::Procedure),
        names: HashMap::new(),
        scope: Scope::Entry,
        declared: Vec::new(),
    };
    parser.program.body = parser.statements("");
    parser.program
}

struct Parser<'t> {
    tokens: Tokens<'t>,
    program: Program,
    /// The latest variable of each name; nothing goes out of scope, so that tests can misuse one.
    names: HashMap<&'t str, VarId>,
    /// Where `let` declares.
    scope: Scope,
    /// What `let` has declared, in order.
    declared: Vec<VarId>,
}

impl<'t> Parser<'t> {
    fn statements(&mut self, end: &str) -> Block {
        let mut block = Block::new();
        loop {
            match self.tokens.peek() {
                ";" => self.tokens.expect(";"),
                "let" => self.variable(),
                "type" => self.record(),
                "mapper" => self.mapper(),
                "proc" => self.procedure(),
                "form" => self.declared_form(),
                _ if self.tokens.eat("main") => self.program.entry = EntryPoint::Main,
                _ if self.tokens.eat(end) => return block,
                _ => block.push(self.statement()),
            }
        }
    }

    fn block(&mut self) -> Block {
        self.tokens.expect("{");
        self.statements("}")
    }

    /// Items between commas, up to and including `end`.
    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.tokens.eat(end) {
            items.push(item(self));
            self.tokens.eat(",");
        }
        items
    }

    fn declare(&mut self, name: &'t str, ty: Type, scope: Scope) -> VarId {
        let id = self.program.add_var(Variable::new(name, ty, scope));
        self.names.insert(name, id);
        id
    }

    fn variable(&mut self) {
        self.tokens.expect("let");
        let (name, ty) = (self.tokens.next(), self.ty());
        let id = self.declare(name, ty, self.scope);
        self.declared.push(id);
        let variable = self.program.vars.get_mut(&id).unwrap();
        while !matches!(self.tokens.peek(), ";" | "}") {
            match self.tokens.next() {
                "global" => variable.scope = Scope::Global,
                "common" => variable.scope = Scope::Common,
                "target" => variable.is_target = true,
                "=" => variable.initial = Some(self.tokens.number()),
                clause => variable.declared = Some(keyword(clause).expect(clause)),
            }
        }
    }

    fn record_named(&self, name: &str) -> RecordId {
        *self.program.records.iter().find(|(_, record)| record.name == name).expect(name).0
    }

    fn ty(&mut self) -> Type {
        let kinds = [("ptr", Indirection::Pointer), ("alloc", Indirection::Allocatable)];
        let kind = kinds.into_iter().find(|(word, _)| self.tokens.eat(word));
        let element = match self.tokens.next() {
            "(" => self.list(")", Self::ty).remove(0),
            name => keyword(name).map_or_else(|| Type::Record(self.record_named(name)), Type::Scalar),
        };
        let shaped = self.tokens.eat("[");
        if let Some((_, kind)) = kind {
            let rank = if shaped { self.list("]", |parser| parser.tokens.expect(":")).len() } else { 0 };
            Type::Reference { kind, target: Box::new(element), rank: rank as u8 }
        } else if shaped {
            Type::Array { element: Box::new(element), dims: self.list("]", Self::dim) }
        } else {
            element
        }
    }

    fn dim(&mut self) -> Dim {
        if self.tokens.eat("*") {
            return Dim { lower: 0, extent: Extent::Assumed };
        }
        let Bounds { lower, extent } = self.bounds();
        match extent {
            Expr::Literal(_, count) => Dim { lower, extent: Extent::Size(self.program.add_size(count)) },
            Expr::Read(path) => Dim { lower, extent: Extent::Variable(path.var) },
            other => panic!("{other:?} is no extent"),
        }
    }

    fn bounds(&mut self) -> Bounds {
        match self.expr() {
            Expr::Literal(_, lower) if self.tokens.eat(":") => Bounds { lower, extent: self.expr() },
            extent => Bounds { lower: 0, extent },
        }
    }

    fn record(&mut self) {
        self.tokens.expect("type");
        let name = self.tokens.next().to_owned();
        self.tokens.expect("{");
        let fields = self.list("}", |parser| {
            let field = Field { name: parser.tokens.next().to_owned(), ty: parser.ty() };
            parser.tokens.eat(";");
            field
        });
        self.program.add_record(Record { name, fields, mapper: None, form: None });
    }

    /// `mapper [named] RECORD VARIABLE CLAUSES`.
    fn mapper(&mut self) {
        self.tokens.expect("mapper");
        let (named, record, name) = (self.tokens.eat("named"), self.tokens.next(), self.tokens.next());
        let record = self.record_named(record);
        let var = self.declare(name, Type::Record(record), Scope::Inner);
        let clauses = self.directive().clauses;
        self.program.records.get_mut(&record).unwrap().mapper = Some(Mapper { named, var, clauses });
    }

    /// A local named `result` makes it a function.
    fn procedure(&mut self) {
        self.tokens.expect("proc");
        let (id, name) = (ProcId(self.program.procedures.len() as u32), self.tokens.next().to_owned());
        let outside = self.names.clone();
        self.tokens.expect("(");
        let dummies = self.list(")", |parser| {
            let (name, ty) = (parser.tokens.next(), parser.ty());
            let in_c = parser.program.dialect.language() == Language::C;
            let passing = Passing {
                by_value: parser.tokens.eat("value") || in_c,
                optional: parser.tokens.eat("optional"),
                intent: parser.tokens.eat("in").then_some(Intent::In),
                assumed_length: parser.tokens.eat("assumed_length"),
            };
            parser.declare(name, ty, Scope::Dummy(id, passing))
        });
        let placement = self.tokens.eat_keyword().unwrap_or(Placement::Module);
        let device = self.tokens.eat_keyword();
        self.scope = Scope::Local(id);
        let body = self.block();
        self.scope = Scope::Entry;
        let result = self.names.remove("result");
        self.names.extend(outside);
        self.program.add_procedure(Procedure {
            name,
            dummies,
            result,
            device,
            placement,
            file: 0,
            body,
            form: None,
        });
    }

    fn form(&mut self) -> Form {
        Form { name: format!("form.{}", self.tokens.next().trim_matches('\'')), spelling: 0 }
    }

    fn declared_form(&mut self) {
        self.tokens.expect("form");
        let (form, name) = (self.form(), self.tokens.next());
        let procedure = self.program.procedures.iter().find(|(_, procedure)| procedure.name == name);
        let bearer = match (procedure, self.names.get(name)) {
            _ if name == ";" => Bearer::Program,
            (Some((id, _)), _) => Bearer::Procedure(*id),
            (_, Some(var)) => Bearer::Variable(*var),
            _ => Bearer::Record(self.record_named(name)),
        };
        self.program.set_form(bearer, form);
    }

    fn statement(&mut self) -> Stmt {
        if self.tokens.eat("as") {
            return Stmt { form: Some(self.form()), ..self.statement() };
        }
        let kind = match self.tokens.next() {
            "!" => self.construct(),
            "do" => self.counted_loop(),
            "if" => StmtKind::If {
                condition: self.expr(),
                then: self.block(),
                otherwise: if self.tokens.eat("else") { self.block() } else { Block::new() },
            },
            "fill" => StmtKind::Fill { target: self.path(), start: 1, period: 100, spacing: Spacing::UNIT },
            "print" => StmtKind::Observe { path: self.path(), digest: Digest::Sum },
            "bits" => StmtKind::Observe { path: self.path(), digest: Digest::Bits },
            "query" => StmtKind::ObservePresence { path: self.path() },
            "query_queue" => StmtKind::ObserveQueue,
            "where" => StmtKind::Where { mask: self.expr(), target: self.path(), value: self.assigned() },
            "allocate" => StmtKind::Allocate {
                target: self.path(),
                bounds: if self.tokens.eat("(") { self.list(")", Self::bounds) } else { Vec::new() },
            },
            "free" => StmtKind::Deallocate { target: self.path() },
            "atomic" => self.atomic(),
            "memory" => StmtKind::Memory(self.memory()),
            "call" => self.call(),
            "block" => {
                let (outer, known) = (std::mem::replace(&mut self.scope, Scope::Inner), self.declared.len());
                let body = self.block();
                self.scope = outer;
                StmtKind::Scope { locals: self.declared.split_off(known), body }
            }
            "associate" => self.associate(),
            _ => {
                self.tokens.back();
                self.assignment()
            }
        };
        self.program.stmt(kind)
    }

    fn assigned(&mut self) -> Expr {
        self.tokens.expect("=");
        self.expr()
    }

    /// `x = e`, `x add= e`, `p => a` or `p => null`.
    fn assignment(&mut self) -> StmtKind {
        let target = self.path();
        if self.tokens.eat("=>") {
            StmtKind::Point { pointer: target, target: (!self.tokens.eat("null")).then(|| self.path()) }
        } else if let Some(combiner) = self.tokens.eat_keyword() {
            StmtKind::Accumulate { target, combiner, value: self.assigned() }
        } else {
            StmtKind::Assign { target, value: self.assigned() }
        }
    }

    fn counted_loop(&mut self) -> StmtKind {
        let form = self.tokens.eat_keyword().unwrap_or(LoopForm::Plain);
        let name = self.tokens.next();
        let known = self.names.get(name).copied();
        let first = self.assigned();
        let ty = Type::Scalar(self.program.type_of(&first).unwrap());
        let counter = known.unwrap_or_else(|| self.declare(name, ty, Scope::Counter));
        self.tokens.expect(",");
        let last = self.expr();
        let step = if self.tokens.eat(",") { self.tokens.number() } else { 1 };
        StmtKind::Loop(Loop { counter, first, last, step, form, body: self.block() })
    }

    /// `call f(&place, value, absent) [=> result]`.
    fn call(&mut self) -> StmtKind {
        let name = self.tokens.next();
        let procedure = *self.program.procedures.iter().find(|(_, found)| found.name == name).expect(name).0;
        self.tokens.expect("(");
        let arguments = self.list(")", |parser| match () {
            () if parser.tokens.eat("absent") => Argument::Absent,
            () if parser.tokens.eat("&") => Argument::Place(parser.path()),
            () => Argument::Value(parser.expr()),
        });
        StmtKind::Call { procedure, arguments, result: self.tokens.eat("=>").then(|| self.path()) }
    }

    fn associate(&mut self) -> StmtKind {
        let name = self.tokens.next();
        self.tokens.expect("=>");
        let selector = self.path();
        let ty = match self.program.data_of(&selector).unwrap() {
            (element, 0) => element.clone(),
            (element, rank) => Type::Array {
                element: Box::new(element.clone()),
                dims: vec![Dim { lower: 1, extent: Extent::Assumed }; rank],
            },
        };
        StmtKind::Associate { name: self.declare(name, ty, Scope::Inner), selector, body: self.block() }
    }

    /// `atomic read v x`, `write x = e`, `update x add= e`, `capture v x add= e` (the old value),
    /// `swap v x = e` or `compare x expected = e`.
    fn atomic(&mut self) -> StmtKind {
        let form = self.tokens.next();
        let v = matches!(form, "read" | "capture" | "swap").then(|| self.path());
        let (x, combiner) = (self.path(), self.tokens.eat_keyword());
        let operation = match (form, v, combiner) {
            ("read", Some(v), None) => Atomic::Read { x, v },
            ("write", None, None) => Atomic::Write { x, value: self.assigned() },
            ("update", None, Some(combiner)) => Atomic::Update { x, combiner, value: self.assigned() },
            ("capture", Some(v), Some(combiner)) => {
                Atomic::Capture { x, combiner, value: self.assigned(), v, before: true }
            }
            ("swap", Some(v), None) => Atomic::Swap { x, value: self.assigned(), v },
            ("compare", None, None) => {
                Atomic::CompareSwap { x, expected: self.expr(), value: self.assigned() }
            }
            _ => panic!("malformed atomic {form}"),
        };
        let hints = std::iter::from_fn(|| self.tokens.eat("hint").then(|| self.hint())).collect();
        StmtKind::Atomic { operation, hints }
    }

    /// `memory ROUTINE pointer [host or count]`; `memory unmap host`.
    fn memory(&mut self) -> DeviceMemory {
        let (routine, first) = (self.tokens.next(), self.path());
        let pointer = first.var;
        match routine {
            "allocate" => DeviceMemory::Allocate { pointer, count: self.expr() },
            "free" => DeviceMemory::Free { pointer },
            "copy_in" => DeviceMemory::CopyIn { pointer, host: self.path() },
            "copy_out" => DeviceMemory::CopyOut { pointer, host: self.path() },
            "map" => DeviceMemory::Map { pointer, host: self.path() },
            "locate" => DeviceMemory::Locate { pointer, host: self.path() },
            "unmap" => DeviceMemory::Unmap { host: first },
            _ => panic!("no routine {routine}"),
        }
    }
}
