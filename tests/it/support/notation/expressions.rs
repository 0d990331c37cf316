//! Expressions and paths.

use offsmith::internal::ir::*;

use super::{Parser, keyword};

/// Infix operators, loosest first; the others are written as calls.
const INFIX: [&[(&str, BinaryOp)]; 3] = [
    &[("<", BinaryOp::Less), ("==", BinaryOp::Equal)],
    &[("+", BinaryOp::Add), ("-", BinaryOp::Sub)],
    &[("*", BinaryOp::Mul), ("/", BinaryOp::Div), ("%", BinaryOp::Rem)],
];

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Expr {
        self.infix(0)
    }

    fn infix(&mut self, level: usize) -> Expr {
        let Some(operators) = INFIX.get(level) else { return self.operand() };
        let mut left = self.infix(level + 1);
        while let Some((_, op)) = operators.iter().find(|(sign, _)| self.tokens.eat(sign)) {
            left = Expr::binary(*op, left, self.infix(level + 1));
        }
        left
    }

    fn operand(&mut self) -> Expr {
        match self.tokens.peek() {
            word if word == "-" || word.parse::<i64>().is_ok() => Expr::int(self.tokens.number()),
            "true" | "false" => Expr::Literal(Scalar::Logical, (self.tokens.next() == "true").into()),
            "(" if self.tokens.eat("(") => self.list(")", Self::expr).remove(0),
            "[" if self.tokens.eat("[") => Expr::ArrayLiteral(self.list("]", Self::expr)),
            _ if self.tokens.peek_past(1) == "(" => self.function(),
            _ => Expr::Read(self.path()),
        }
    }

    /// An operator by name, or a type: `f32(1)` is a literal, `f32(3, -1)` is 1.5, and `f32(x)` a conversion.
    fn function(&mut self) -> Expr {
        let name = self.tokens.next();
        self.tokens.expect("(");
        let operands = self.list(")", Self::expr);
        let boxed = |operand: &Expr| Box::new(operand.clone());
        match (name, keyword(name), operands.as_slice()) {
            (_, Some(ty), [Expr::Literal(Scalar::I32, value)]) => Expr::Literal(ty, *value),
            (_, Some(ty), [operand]) => Expr::Convert(ty, boxed(operand)),
            (_, Some(ty), [Expr::Literal(_, units), Expr::Literal(_, exponent)]) => {
                Expr::Scaled(ty, *units, *exponent as i32)
            }
            ("opaque", _, [operand]) => Expr::Opaque(boxed(operand)),
            ("sum", _, [operand]) => Expr::Sum(boxed(operand)),
            ("present", _, [Expr::Read(path)]) => Expr::Present(path.var),
            ("extent" | "lower" | "upper", _, [Expr::Read(path)]) => {
                Expr::Inquire(keyword(name).unwrap(), path.clone(), 0)
            }
            ("matmul", _, [Expr::Read(a), Expr::Read(b)]) => Expr::MatMul(Box::new([a.clone(), b.clone()])),
            ("choose", ..) => Expr::Choose(Box::new(operands.try_into().unwrap())),
            (.., [operand]) => Expr::Unary(keyword(name).expect(name), boxed(operand)),
            (.., [left, right]) => Expr::Binary(keyword(name).expect(name), boxed(left), boxed(right)),
            _ => panic!("no function {name}"),
        }
    }

    /// `s.a[i, first:count, first:count:stride [in holder], :]`, or `p^` for a target of rank 0.
    pub(super) fn path(&mut self) -> Path {
        let name = self.tokens.next();
        let mut path = Path::from(*self.names.get(name).unwrap_or_else(|| panic!("no variable `{name}`")));
        loop {
            let step = if self.tokens.eat("[") {
                Step::Select(self.list("]", Self::subscript))
            } else if self.tokens.eat("^") {
                Step::Deref
            } else if self.tokens.eat(".") {
                let Type::Record(record) = self.program.designate(&path).unwrap().ty else {
                    panic!("`{name}` leads to no record");
                };
                let member = self.tokens.next();
                Step::Member(
                    self.program.records[record].fields.iter().position(|f| f.name == member).expect(member),
                )
            } else {
                return path;
            };
            path = path.then(step);
        }
    }

    fn subscript(&mut self) -> Subscript {
        if self.tokens.eat(":") {
            return Subscript::All;
        }
        let first = self.expr();
        if !self.tokens.eat(":") {
            return Subscript::At(first);
        }
        let count = self.expr();
        let stride = if self.tokens.eat(":") { self.tokens.number() } else { 1 };
        Subscript::Range { first, count, stride, stride_in: self.tokens.eat("in").then(|| self.path().var) }
    }
}
