//! C statements.

use crate::{
    emit::{
        digest::digest_number,
        elements::fill_value,
        expr::Precedence,
        printer::{Need, Printer},
        text::{Line, enclose, indent, lines, list},
    },
    ir::{
        Argument, Atomic, Combiner, Digest, Directive, Expr, Leaf, Loop, LoopForm, Path, QUEUE_LABEL, Scalar,
        Setting, Stmt, StmtKind, Type, UnaryOp,
    },
};

/// A statement follows its `for` or `if` on one line up to this length.
const ONE_LINE: usize = 90;

/// One C statement, declaration or stand-alone directive.
pub(super) enum CStatement {
    /// A statement that holds no other.
    Simple(String),
    /// A statement that does.
    Nested(Vec<Line>),
    /// A compound statement, without its braces.
    Compound(Vec<Line>),
    /// What only a compound statement can hold.
    BlockItem(String),
}

pub(super) fn flatten(pieces: Vec<CStatement>) -> Vec<Line> {
    let unfold = |piece| match piece {
        CStatement::Simple(text) | CStatement::BlockItem(text) => lines([text]),
        CStatement::Nested(inner) => inner,
        CStatement::Compound(inner) => enclose("{", inner, "}"),
    };
    pieces.into_iter().flat_map(unfold).collect()
}

/// The lines that go between the braces around `body`.
fn contents(body: Vec<CStatement>) -> Vec<Line> {
    match <[CStatement; 1]>::try_from(body) {
        Ok([CStatement::Compound(inner)]) => inner,
        Ok(one) => flatten(one.into()),
        Err(several) => flatten(several),
    }
}

fn braced(header: &str, body: Vec<CStatement>) -> Vec<Line> {
    enclose(format!("{header} {{"), contents(body), "}")
}

/// `body` under a `for` or `if`, with braces only if it needs them.
fn under(header: &str, body: Vec<CStatement>) -> Vec<Line> {
    match &body[..] {
        [] => lines([format!("{header} {{}}")]),
        [CStatement::Simple(text)] if header.len() + text.len() < ONE_LINE => {
            lines([format!("{header} {text}")])
        }
        [CStatement::Simple(_) | CStatement::Nested(_)] => {
            [header.into()].into_iter().chain(indent(flatten(body))).collect()
        }
        _ => braced(header, body),
    }
}

/// An `if` statement. Nested statements get braces, so that no `else` dangles.
fn branch(header: &str, then: Vec<CStatement>, otherwise: Vec<CStatement>) -> CStatement {
    let is_simple = |body: &[CStatement]| matches!(body, [] | [CStatement::Simple(_)]);
    CStatement::Nested(match (is_simple(&then) && is_simple(&otherwise), otherwise.is_empty()) {
        (true, true) => under(header, then),
        (true, false) => [under(header, then), under("else", otherwise)].concat(),
        (false, true) => braced(header, then),
        (false, false) => {
            let mut text = braced(header, then);
            text.pop();
            [text, braced("} else", otherwise)].concat()
        }
    })
}

impl Printer<'_> {
    pub(super) fn c_block(&self, block: &[Stmt]) -> Vec<CStatement> {
        // Each block declares its own digest, so that threads never share one.
        let mut has_digest = false;
        let pieces = |stmt: &Stmt| {
            let stands_alone =
                |directive: &Directive| directive.leaves.iter().any(|leaf| leaf.stands_alone());
            let formed = |text: Vec<Line>| match stmt.directive().is_some_and(stands_alone) {
                true => text.into_iter().map(|line| CStatement::BlockItem(line.text)).collect(),
                false => vec![CStatement::Nested(text)],
            };
            let own = self.formed_statement(stmt, || self.c_stmt(stmt, &mut has_digest), formed);
            self.locator_before(stmt).map(CStatement::Simple).into_iter().chain(own)
        };
        block.iter().flat_map(pieces).collect()
    }

    /// What goes between the braces around `block`.
    pub(in crate::emit) fn c_statements(&self, block: &[Stmt]) -> Vec<Line> {
        contents(self.c_block(block))
    }

    pub(in crate::emit) fn c_plainly(&self, stmt: &Stmt) -> Vec<Line> {
        flatten(self.c_stmt(stmt, &mut false))
    }

    /// The first line of a statement that holds others, or else the whole statement.
    pub(in crate::emit) fn c_header(&self, stmt: &Stmt) -> Vec<Line> {
        match &stmt.kind {
            StmtKind::If { condition, .. } => lines([self.c_if(condition)]),
            StmtKind::Loop(inner) => lines([self.c_for(inner)]),
            StmtKind::Scope { .. } => lines(["{ ... }"]),
            _ => flatten(self.c_stmt(stmt, &mut true)),
        }
    }

    fn c_stmt(&self, stmt: &Stmt, has_digest: &mut bool) -> Vec<CStatement> {
        let simple = |text: String| CStatement::Simple(text + ";");
        vec![match &stmt.kind {
            StmtKind::Assign { target, value } => simple(self.assignment(target, value)),
            StmtKind::Accumulate { target, combiner, value } => {
                simple(self.c_update(target, *combiner, value))
            }
            StmtKind::Fill { target, start, period, spacing } => {
                let (all, first) = (self.elements(target), self.first_filled(target, *start, *spacing));
                let value = fill_value(first, *period, spacing.step, all.position.clone(), &all.count());
                self.c_nest(&all.loops, self.assignment(&all.element, &value))
            }
            StmtKind::If { condition, then, otherwise } => {
                branch(&self.c_if(condition), self.c_block(then), self.c_block(otherwise))
            }
            StmtKind::Loop(inner) => CStatement::Nested(under(&self.c_for(inner), self.c_block(&inner.body))),
            StmtKind::Construct { directive, .. } if directive.as_routine => {
                let calls = self.directive_calls(directive).into_iter().map(CStatement::Simple).collect();
                match directive.setting(Setting::If) {
                    Some(condition) => branch(&self.c_if(condition), calls, Vec::new()),
                    None => return calls,
                }
            }
            StmtKind::Construct { directive, body } => self.c_construct(directive, body),
            StmtKind::Atomic { operation, hints } => {
                CStatement::Nested(lines([self.atomic_directive(operation, hints), self.c_atomic(operation)]))
            }
            StmtKind::Call { procedure, arguments, result } => {
                let callee = &self.program.procedures[procedure];
                let actual = |(argument, dummy): (&Argument, _)| match argument {
                    Argument::Value(value) => self.expr(value),
                    Argument::Place(path) => self.c_pointer(&self.program.vars[dummy].ty, Some(path)),
                    Argument::Absent => self.c_pointer(&self.program.vars[dummy].ty, None),
                };
                let call = format!(
                    "{}({})",
                    self.callee(*procedure),
                    list(arguments.iter().zip(&callee.dummies).map(actual))
                );
                simple(result.as_ref().map_or(String::new(), |result| self.path(result) + " = ") + &call)
            }
            StmtKind::Scope { locals, body } => {
                let (body, needs) = self.collect(|| flatten(self.c_block(body)));
                let used: Vec<_> =
                    locals.iter().copied().filter(|id| needs.contains(&Need::Var(*id))).collect();
                self.need_all(needs);
                CStatement::Compound([self.c_declarations(&used, false), body].concat())
            }
            StmtKind::Allocate { target, bounds } => {
                let count = bounds.first().map_or(Expr::int(1), |bounds| bounds.extent.clone());
                if let Some(formed) = self.formed_storage(target, Some(&count)) {
                    return formed.into_iter().map(simple).collect();
                }
                self.need(Need::Header("stdlib.h"));
                let ty = self.type_at(target);
                let address = format!("malloc({})", self.bytes(ty.element(), &count));
                simple(format!("{} = {}", self.path(target), self.typed_address(ty, &address)))
            }
            StmtKind::Deallocate { target } => {
                if let Some(formed) = self.formed_storage(target, None) {
                    return formed.into_iter().map(simple).collect();
                }
                self.need(Need::Header("stdlib.h"));
                simple(format!("free({})", self.path(target)))
            }
            StmtKind::Point { pointer, target } => simple(format!(
                "{} = {}",
                self.path(pointer),
                self.c_pointer(self.type_at(pointer), target.as_ref())
            )),
            StmtKind::Memory(routine) => CStatement::Simple(self.memory_statement(routine)),
            StmtKind::Observe { path, digest } => return self.c_observe(path, *digest, has_digest),
            StmtKind::ObservePresence { path } => {
                self.printf(&format!("present:{}", self.label(path)), "d", &self.presence(path))
            }
            StmtKind::ObserveQueue => self.printf(QUEUE_LABEL, "d", &self.default_queue()),
            StmtKind::Where { .. } | StmtKind::Associate { .. } => unreachable!("the statement is Fortran's"),
        }]
    }

    /// The value for a pointer of type `ty` that points at `target`.
    fn c_pointer(&self, ty: &Type, target: Option<&Path>) -> String {
        let depth =
            |ty| std::iter::successors(Some(ty), |ty: &&Type| ty.indirection().map(|_| ty.element())).count();
        match target {
            Some(path) if depth(self.data_of(path).0) == depth(ty) && ty.indirection().is_some() => {
                self.path(path)
            }
            Some(path) => self.c_address(path),
            None => {
                self.need(Need::Header("stdio.h"));
                "NULL".to_owned()
            }
        }
    }

    fn c_if(&self, condition: &Expr) -> String {
        format!("if ({})", self.expr(condition))
    }

    fn c_for(&self, inner: &Loop) -> String {
        let counter = self.name(inner.counter);
        let (comparison, sign) = if inner.step > 0 { ("<", "+") } else { (">", "-") };
        let (equal, limit) = match inner.form {
            LoopForm::Inclusive => ("=", self.shifted_bound(&inner.last, 0)),
            _ => ("", self.shifted_bound(&inner.last, inner.step.signum())),
        };
        let step = match inner.step.abs() {
            1 => format!("{sign}{sign}"),
            distance => format!(" {sign}= {distance}"),
        };
        let (first, limit) = (
            self.expr(&self.shifted_bound(&inner.first, 0)),
            self.code(&limit).above(Precedence::Comparison),
        );
        let ty = self.c_type(&self.program.vars[&inner.counter].ty);
        format!("for ({ty} {counter} = {first}; {counter} {comparison}{equal} {limit}; {counter}{step})")
    }

    fn c_nest(&self, loops: &[Loop], statement: String) -> CStatement {
        let around = |body, inner| CStatement::Nested(under(&self.c_for(inner), vec![body]));
        loops.iter().fold(CStatement::Simple(statement + ";"), around)
    }

    fn c_construct(&self, directive: &Directive, body: &[Stmt]) -> CStatement {
        let (body, inside) = self.collect(|| self.c_block(body));
        let pragma = self.directive(directive, &inside);
        self.need_all(inside);
        let body = match &body[..] {
            _ if directive.leaves.iter().any(|leaf| leaf.stands_alone()) => {
                return CStatement::BlockItem(pragma);
            }
            [] => lines(["{}"]),
            [CStatement::Simple(_) | CStatement::Nested(_)] if !directive.has(Leaf::Sections) => {
                flatten(body)
            }
            _ => enclose("{", contents(body), "}"),
        };
        CStatement::Nested([lines([pragma]), body].concat())
    }

    fn c_update(&self, target: &Path, combiner: Combiner, value: &Expr) -> String {
        match combiner {
            Combiner::Add | Combiner::Mul | Combiner::BitAnd | Combiner::BitOr | Combiner::BitXor => {
                format!("{} {}= {}", self.path(target), self.combiner(combiner), self.expr(value))
            }
            _ => self.assignment(
                target,
                &Expr::binary(combiner.operator(), Expr::read(target.clone()), value.clone()),
            ),
        }
    }

    fn c_atomic(&self, operation: &Atomic) -> String {
        let read = |x: &Path, v: &Path| format!("{} = {};", self.path(v), self.path(x));
        let operand = |value: &Expr| self.code(value).above(Precedence::Comparison);
        let store_if = |x: &Path, comparison: &str, other: &Expr, value: &Expr| {
            let x = self.path(x);
            format!("if ({x} {comparison} {}) {{ {x} = {}; }}", operand(other), self.expr(value))
        };
        // Atomic updates have no logical operators; on 0 and 1 the bitwise ones do the same.
        let update = |x: &Path, combiner: Combiner, value: &Expr| match combiner {
            Combiner::Min => store_if(x, ">", value, value),
            Combiner::Max => store_if(x, "<", value, value),
            Combiner::And => self.c_update(x, Combiner::BitAnd, value) + ";",
            Combiner::Or => self.c_update(x, Combiner::BitOr, value) + ";",
            Combiner::Neqv => self.c_update(x, Combiner::BitXor, value) + ";",
            Combiner::Eqv => {
                self.c_update(x, Combiner::BitXor, &Expr::Unary(UnaryOp::Not, Box::new(value.clone()))) + ";"
            }
            _ => self.c_update(x, combiner, value) + ";",
        };
        match operation {
            Atomic::Read { x, v } => read(x, v),
            Atomic::Write { x, value } => self.assignment(x, value) + ";",
            Atomic::Update { x, combiner, value } => update(x, *combiner, value),
            Atomic::Capture { x, combiner, value, v, before } => {
                let (read, update) = (read(x, v), update(x, *combiner, value));
                if *before { format!("{{ {read} {update} }}") } else { format!("{{ {update} {read} }}") }
            }
            Atomic::Swap { x, value, v } => format!("{{ {} {}; }}", read(x, v), self.assignment(x, value)),
            Atomic::CompareSwap { x, expected, value } => store_if(x, "==", expected, value),
        }
    }

    fn c_observe(&self, path: &Path, digest: Digest, has_digest: &mut bool) -> Vec<CStatement> {
        let (ty, all, label) = (self.scalar_of(path), self.elements(path), self.label(path));
        let element = Expr::Read(all.element);
        if all.loops.is_empty() && digest.on(ty) == Digest::Bits {
            return vec![self.printf(
                &label,
                if ty == Scalar::U64 { "lu" } else { "ld" },
                &self.bits(ty, &element),
            )];
        }
        let number =
            if ty.is_numeric() { digest_number(ty, element.clone(), false) } else { element.clone() };
        if all.loops.is_empty() {
            let format = match ty {
                Scalar::U32 => "u",
                Scalar::I64 | Scalar::U64 => "ld",
                _ if ty.is_real() || ty.is_complex() => "ld",
                _ => "d",
            };
            return vec![self.printf(&label, format, &self.expr(&number))];
        }
        // The digest is declared here, and not with the function's variables.
        let (pieces, mut needs) = self.collect(|| {
            let total = Path::from(self.scratch.digest);
            let step = match digest {
                Digest::Sum => self.c_update(&total, Combiner::Add, &number),
                Digest::Checksum | Digest::Bits => self.checksum_step(digest, ty, element),
            };
            let declaration = if std::mem::replace(has_digest, true) { "" } else { "long " };
            let total = self.path(&total);
            let start = CStatement::BlockItem(format!("{declaration}{total} = 0;"));
            vec![start, self.c_nest(&all.loops, step), self.printf(&label, "ld", &total)]
        });
        needs.remove(&Need::Var(self.scratch.digest));
        self.need_all(needs);
        pieces
    }

    fn printf(&self, label: &str, format: &str, value: &str) -> CStatement {
        self.need(Need::Header("stdio.h"));
        CStatement::Simple(format!("printf(\"{label} %{format}\\n\", {value});"))
    }
}
