//! Directives and their clauses, declarative ones included.

use super::{
    printer::{Need, Prerequisites, Printer},
    spelling::{category_name, implicit_name, level_name, setting_name},
    text::list,
};
use crate::ir::{
    Atomic, Clause, Combiner, Directive, Field, Flag, Hint, Language, Leaf, Level, ListKind, Model, RecordId,
    Scope, Setting, Type, VarId,
};

impl Printer<'_> {
    /// A directive line made of `words`.
    pub(super) fn pragma(&self, words: impl IntoIterator<Item = String>) -> String {
        let model = if self.model() == Model::OpenMp { "omp" } else { "acc" };
        let sentinel = format!("{}{model}", self.spell("!$", "#pragma "));
        words.into_iter().fold(sentinel, |line, word| line + " " + &word)
    }

    /// The names of a directive's constructs.
    pub(super) fn constructs(&self, directive: &Directive) -> String {
        directive.leaves.iter().map(|leaf| self.leaf(*leaf)).collect::<Vec<_>>().join(" ")
    }

    /// Whether `nowait` goes on the end directive, the only place that Fortran had for it before 5.2.
    pub(super) fn ends_with_nowait(&self, directive: &Directive) -> bool {
        self.language() == Language::Fortran
            && directive.has_flag(Flag::Nowait)
            && matches!(directive.leaves.first(), Some(Leaf::For | Leaf::Single | Leaf::Sections))
    }

    /// The line that opens a construct whose body has the needs `inside`.
    pub(super) fn directive(&self, directive: &Directive, inside: &Prerequisites) -> String {
        let is_argument = |clause: &&Clause| match clause {
            Clause::Wait(_) => directive.has(Leaf::AccWait),
            Clause::List { kind, .. } => *kind == ListKind::Cache,
            _ => false,
        };
        let is_late =
            |clause: &&Clause| **clause == Clause::Flag(Flag::Nowait) && self.ends_with_nowait(directive);
        let (argument, clauses): (Vec<_>, Vec<_>) =
            directive.clauses.iter().filter(|clause| !is_late(clause)).partition(is_argument);
        // `wait(1)` and `cache(a)` are the directive's name and argument in one.
        let name = argument.is_empty().then(|| self.constructs(directive));
        let clauses = argument.into_iter().chain(clauses).map(|clause| self.formed_clause(directive, clause));
        self.pragma(name.into_iter().chain(clauses).chain(self.scratch_clauses(directive, inside)))
    }

    /// Gives host threads their own scratch variables.
    fn scratch_clauses(&self, directive: &Directive, inside: &Prerequisites) -> Vec<String> {
        let is_written = |id: &VarId| directive.has(Leaf::Parallel) && inside.contains(&Need::Var(*id));
        let written = [self.scratch.digest, self.scratch.status].into_iter().filter(is_written);
        written.map(|id| format!("private({})", self.name(id))).collect()
    }

    pub(super) fn clause(&self, directive: &Directive, clause: &Clause) -> String {
        let items = || list(clause.items().iter().map(|item| self.item(item)));
        let with = |name: &str, argument: Option<String>| match argument {
            Some(argument) => format!("{name}({argument})"),
            None => name.to_owned(),
        };
        match clause {
            Clause::List { kind, modifiers, items: paths } => {
                let (name, way) = self.list_kind(*kind);
                let modifiers = modifiers.iter().map(|modifier| self.modifier(*modifier, paths));
                let head = list(modifiers.chain(way.map(str::to_owned)));
                format!("{name}({head}{}{})", if head.is_empty() { "" } else { ": " }, items())
            }
            Clause::Reduction { combiner, declared: true, items: paths } => {
                paths.iter().for_each(|path| self.declare_reduction(*combiner, self.type_at(path).base()));
                format!("reduction({}: {})", self.reduction_name(*combiner), items())
            }
            Clause::Reduction { combiner, .. } => {
                format!("reduction({}: {})", self.combiner(*combiner), items())
            }
            Clause::Linear(step, _) => format!("linear({}: {step})", items()),
            Clause::Flag(flag) => self.flag(*flag),
            Clause::Setting(Setting::If, value)
                if directive.has(Leaf::Target) && directive.leaves.len() > 1 =>
            {
                format!("if(target: {})", self.expr(value))
            }
            Clause::Setting(setting, value) => with(setting_name(*setting), Some(self.expr(value))),
            Clause::Level(level, size) => with(level_name(*level), size.map(|size| size.to_string())),
            Clause::Collapse(depth) => format!("collapse({depth})"),
            Clause::Tile(sizes) => {
                with("tile", Some(list(sizes.iter().map(|size| size.map_or("*".into(), |n| n.to_string())))))
            }
            Clause::Async(queue) => with("async", queue.map(|queue| queue.to_string())),
            Clause::Wait(queues) => {
                with("wait", (!queues.is_empty()).then(|| list(queues.iter().map(u8::to_string))))
            }
            Clause::Defaultmap(implicit, category) => {
                let category = category.map_or(String::new(), |c| format!(": {}", category_name(c)));
                format!("defaultmap({}{category})", implicit_name(*implicit))
            }
            Clause::DeviceType(name) => format!("device_type({name})"),
            Clause::Hint(hint) => hint.text.clone(),
        }
    }

    pub(super) fn atomic_directive(&self, operation: &Atomic, hints: &[Hint]) -> String {
        let compares = |combiner: &Combiner| {
            self.language() == Language::C && matches!(combiner, Combiner::Min | Combiner::Max)
        };
        let form = match operation {
            Atomic::Read { .. } => "read",
            Atomic::Write { .. } => "write",
            Atomic::Update { combiner, .. } if compares(combiner) => "compare",
            Atomic::Update { .. } => "update",
            Atomic::Capture { combiner, .. } if compares(combiner) => "compare capture",
            Atomic::Capture { .. } | Atomic::Swap { .. } => "capture",
            Atomic::CompareSwap { .. } => "compare",
        };
        self.pragma([format!("atomic {form}")].into_iter().chain(hints.iter().map(|hint| hint.text.clone())))
    }

    /// The `declare target` or `declare` directives of those among `vars` that have one.
    pub(super) fn declare_directives(&self, vars: &[VarId]) -> Vec<String> {
        let directive = if self.model() == Model::OpenMp { "declare target" } else { "declare" };
        let declare = |id: &VarId| {
            let var = &self.program.vars[id];
            let item = if var.scope == Scope::Common { self.common_block(*id) } else { var.name.clone() };
            Some(self.pragma([format!("{directive} {}({item})", self.list_kind(var.declared?).0)]))
        };
        vars.iter().filter_map(declare).collect()
    }

    /// The name, with its slashes, of the common block that holds `var`.
    pub(super) fn common_block(&self, var: VarId) -> String {
        format!("/{}/", self.local_name(&format!("{}_block", self.program.vars[&var].name)))
    }

    /// The program's `requires` directive, if it has one.
    pub(super) fn requires_directive(&self) -> Option<String> {
        Some(self.pragma([format!("requires {}", self.program.requirement()?)]))
    }

    pub(super) fn routine_directive(&self, level: Level) -> String {
        self.pragma([match self.model() {
            Model::OpenMp => "declare target".to_owned(),
            Model::OpenAcc => format!("routine {}", level_name(level)),
        }])
    }

    /// A record's `declare mapper` directive, if it has one.
    pub(super) fn mapper_directive(&self, id: RecordId) -> Option<String> {
        let record = &self.program.records[&id];
        let mapper = record.mapper.as_ref()?;
        let name = if mapper.named { format!("{}: ", self.mapper_name(id)) } else { String::new() };
        let (ty, var) = (&record.name, self.name(mapper.var));
        let declaration =
            self.spell(format!("{ty} :: {var}"), format!("{} {var}", self.c_type(&Type::Record(id))));
        let clauses = mapper.clauses.iter().map(|clause| self.clause(&Directive::new([], []), clause));
        Some(self.pragma([format!("declare mapper({name}{declaration})")].into_iter().chain(clauses)))
    }

    pub(super) fn mapper_name(&self, id: RecordId) -> String {
        self.local_name(&format!("{}_map", self.record_name(id)))
    }

    /// A structure constructor or compound literal.
    pub(super) fn record_literal(&self, id: RecordId, values: impl Iterator<Item = String>) -> String {
        if self.is_cxx {
            // Braces refuse a conversion that narrows, as from the `int` to which a `short` is promoted.
            let fields = &self.program.records[&id].fields;
            let converted = |(value, field): (String, &Field)| match value.parse::<u8>() {
                Ok(0 | 1) => value,
                _ => format!("({})({value})", self.c_type(&field.ty)),
            };
            return format!("{}{{{}}}", self.record_name(id), list(values.zip(fields).map(converted)));
        }
        let (name, values) = (self.record_name(id), list(values));
        self.spell(format!("{name}({values})"), format!("(struct {name}){{{values}}}"))
    }
}
