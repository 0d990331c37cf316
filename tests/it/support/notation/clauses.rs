//! Directives and their clauses.

use offsmith::internal::{grammar::Catalog, ir::*};

use super::{Parser, keyword};

impl Parser<'_> {
    /// A directive with its body: a block in braces, or else the next statement.
    pub(super) fn construct(&mut self) -> StmtKind {
        let directive = self.directive();
        let body = if self.tokens.peek() == "{" {
            self.block()
        } else if directive.leaves[0].stands_alone() {
            Block::new()
        } else {
            while self.tokens.eat(";") {}
            vec![self.statement()]
        };
        StmtKind::Construct { directive, body }
    }

    pub(super) fn directive(&mut self) -> Directive {
        let as_routine = self.tokens.eat("routine");
        let leaves = std::iter::from_fn(|| self.tokens.eat_keyword()).collect();
        let mut clauses = Vec::new();
        while !matches!(self.tokens.peek(), ";" | "{" | "}" | "do") {
            clauses.push(self.clause());
        }
        Directive { leaves, clauses, as_routine }
    }

    fn clause(&mut self) -> Clause {
        let name = self.tokens.next();
        if name == "hint" {
            return Clause::Hint(self.hint());
        } else if let Some(flag) = keyword(name) {
            return Clause::Flag(flag);
        } else if let Some(level) = keyword(name) {
            return Clause::Level(level, self.numbers().pop());
        }
        match name {
            "collapse" => return Clause::Collapse(self.numbers()[0]),
            "tile" => return Clause::Tile(self.numbers().into_iter().map(Some).collect()),
            "async" => return Clause::Async(self.numbers().pop()),
            "wait" => return Clause::Wait(self.numbers()),
            _ => self.tokens.expect("("),
        }
        let mut heads = Vec::new();
        while self.tokens.peek_past(1) == ":" {
            heads.push(self.tokens.next());
            self.tokens.expect(":");
        }
        if let Some(setting) = keyword(name) {
            return Clause::Setting(setting, self.list(")", Self::expr).remove(0));
        }
        match name {
            "reduction" => Clause::Reduction {
                combiner: keyword(heads[0]).unwrap(),
                declared: heads.contains(&"declared"),
                items: self.list(")", Self::path),
            },
            "linear" => Clause::Linear(heads[0].parse().unwrap(), self.list(")", Self::path)),
            "defaultmap" => {
                let words = self.list(")", |parser| parser.tokens.next());
                Clause::Defaultmap(keyword(words[0]).unwrap(), words.get(1).and_then(|word| keyword(word)))
            }
            "device_type" => Clause::DeviceType(self.list(")", |parser| parser.tokens.next()).concat()),
            _ => Clause::List {
                kind: keyword(name).expect(name),
                modifiers: heads.into_iter().map(|word| keyword(word).expect(word)).collect(),
                items: self.list(")", Self::path),
            },
        }
    }

    fn numbers<T: TryFrom<i64>>(&mut self) -> Vec<T> {
        let number = |parser: &mut Self| parser.tokens.number().try_into().ok().unwrap();
        if self.tokens.eat("(") { self.list(")", number) } else { Vec::new() }
    }

    /// The first spelling of a built-in hint, named as in `hint 'omp.safelen'`.
    pub(super) fn hint(&mut self) -> Hint {
        let (name, dialect) = (self.tokens.next().trim_matches('\''), self.program.dialect);
        Catalog::builtin()
            .feature(name)
            .expect(name)
            .hints(dialect.language(), self.program.version)
            .remove(0)
    }
}
