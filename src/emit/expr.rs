//! What expressions share in both languages: precedence, and the way in.

use std::fmt;

use super::printer::{Need, Printer};
use crate::ir::{Constant, Expr, Language, Path, Scalar, Type, VarId};

/// How tightly an expression's outermost operator binds, loosest first. Each language uses a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Conditional,
    Equivalence,
    Or,
    And,
    Not,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Primary,
}

/// The text of an expression.
pub(super) struct ExprText {
    text: String,
    pub binding: Precedence,
}

impl ExprText {
    pub(crate) fn new(binding: Precedence, text: impl Into<String>) -> Self {
        Self { text: text.into(), binding }
    }

    pub(crate) fn primary(text: impl Into<String>) -> Self {
        Self::new(Precedence::Primary, text)
    }

    /// A number. With a sign it binds as a sum does, which gives `a*(-1)` and `a - (-1)`.
    pub(crate) fn number(value: impl fmt::Display, suffix: &str) -> Self {
        let text = format!("{value}{suffix}");
        Self::new(if text.starts_with('-') { Precedence::Sum } else { Precedence::Primary }, text)
    }

    /// Its text, in parentheses unless it binds at least as tightly as `binding`.
    pub(crate) fn at_least(&self, binding: Precedence) -> String {
        if self.binding >= binding { self.text.clone() } else { format!("({self})") }
    }

    /// Its text, in parentheses unless it binds more tightly than `binding`.
    pub(crate) fn above(&self, binding: Precedence) -> String {
        if self.binding > binding { self.text.clone() } else { format!("({self})") }
    }

    /// Two operands around an operator that associates to the left.
    pub(crate) fn infix(left: &Self, symbol: &str, right: &Self, binding: Precedence) -> Self {
        Self::new(binding, format!("{}{symbol}{}", left.at_least(binding), right.above(binding)))
    }
}

impl fmt::Display for ExprText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Printer<'_> {
    pub(super) fn code(&self, expr: &Expr) -> ExprText {
        match self.language() {
            Language::Fortran => self.fortran_code(&self.fold(expr)),
            Language::C => self.c_code(&self.fold(expr)),
        }
    }

    pub(super) fn expr(&self, expr: &Expr) -> String {
        self.code(expr).text
    }

    /// The right side of an assignment, where a number needs no type of its own.
    pub(super) fn assigned(&self, expr: &Expr) -> String {
        if let Some(formed) = self.formed_operation(expr) {
            return formed.text;
        }
        match expr {
            Expr::Literal(ty, value)
                if ty.is_numeric() && ty.integer(*value).abs() <= Scalar::I32.limit().into() =>
            {
                value.to_string()
            }
            other => self.expr(other),
        }
    }

    /// `target = value`, without C's semicolon.
    pub(super) fn assignment(&self, target: &Path, value: &Expr) -> String {
        format!("{} = {}", self.path(target), self.assigned(value))
    }

    /// A subscript, which may be an integer of any type.
    pub(super) fn subscript(&self, at: &Expr) -> String {
        match at {
            Expr::Convert(Scalar::I32, wide)
                if self.program.type_of(wide).is_some_and(Scalar::is_integer) =>
            {
                self.expr(wide)
            }
            _ => self.expr(at),
        }
    }

    pub(super) fn stride(&self, stride: i64, holder: Option<VarId>) -> String {
        holder.map_or_else(|| stride.to_string(), |holder| self.name(holder).to_owned())
    }

    /// A path as an operand.
    pub(super) fn path(&self, path: &Path) -> String {
        match self.language() {
            Language::Fortran => self.fortran_path(path),
            Language::C => self.c_operand(path).text,
        }
    }

    /// A path as a clause's item.
    pub(super) fn item(&self, path: &Path) -> String {
        match self.language() {
            Language::Fortran => self.fortran_path(path),
            Language::C => self.c_item(path),
        }
    }

    /// The name of a member of the record at `parent`.
    pub(super) fn member_name(&self, parent: &Path, member: usize) -> &str {
        let Type::Record(id) = self.type_at(parent) else { unreachable!("only records have members") };
        &self.program.records[id].fields[member].name
    }

    /// `value` plus a volatile zero.
    pub(super) fn opaque(&self, value: &ExprText) -> ExprText {
        self.need(Need::Zero);
        ExprText::infix(value, " + ", &ExprText::primary(self.zero_name()), Precedence::Sum)
    }

    pub(super) fn zero_name(&self) -> String {
        self.local_name("zero")
    }
}

/// A letter or digit in quotes.
pub(super) fn character(code: i64) -> Option<ExprText> {
    let letter = u8::try_from(code).ok().filter(u8::is_ascii_alphanumeric)?;
    Some(ExprText::primary(format!("'{}'", char::from(letter))))
}

/// A real constant's exact decimal expansion, with a point, if that is short.
pub(super) fn decimal(constant: Constant) -> Option<String> {
    const LONGEST: usize = 20;
    // Each bit after the point needs one digit there.
    let digits = -(constant.exponent + constant.units.trailing_zeros() as i32);
    Some(format!("{:.*}", digits.max(1) as usize, constant.real())).filter(|text| text.len() <= LONGEST)
}
