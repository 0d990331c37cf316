//! C types, paths and expressions.

use crate::{
    emit::{
        expr::{ExprText, Precedence, character, decimal},
        fold::constant,
        printer::{Need, Printer},
    },
    ir::{BinaryOp, Constant, Expr, Path, Scalar, Step, Subscript, Type, UnaryOp},
};

impl Printer<'_> {
    /// The name of a type that is not an array.
    pub(in crate::emit) fn c_type(&self, ty: &Type) -> String {
        if let Some((_, name)) = self.renamed.get().filter(|(own, _)| ty.scalar() == Some(*own)) {
            return name.to_owned();
        }
        let name = match ty {
            Type::Record(id) if self.is_cxx => return self.record_name(*id).to_owned(),
            Type::Record(id) => return format!("struct {}", self.record_name(*id)),
            Type::Array { .. } | Type::Reference { .. } => {
                return format!("{} {}", self.c_type(ty.base()), self.declarator("", ty));
            }
            Type::Scalar(scalar) => match scalar {
                Scalar::I8 => "signed char",
                Scalar::I16 => "short",
                Scalar::I32 => "int",
                Scalar::I64 => "long",
                Scalar::U8 => "unsigned char",
                Scalar::U16 => "unsigned short",
                Scalar::U32 => "unsigned",
                Scalar::U64 => "unsigned long",
                Scalar::F16 => "_Float16",
                Scalar::F32 => "float",
                Scalar::F64 => "double",
                Scalar::C32 => self.complex("float complex"),
                Scalar::C64 => self.complex("double complex"),
                Scalar::Logical if self.is_cxx => "bool",
                Scalar::Logical => "_Bool",
                Scalar::Char => "char",
            },
        };
        name.to_owned()
    }

    /// A `void *` as the value of a pointer of type `ty`, which needs a cast in C++.
    pub(in crate::emit) fn typed_address(&self, ty: &Type, address: &str) -> String {
        if self.is_cxx { format!("({}){address}", self.c_type(ty)) } else { address.to_owned() }
    }

    /// Text that uses `complex.h`.
    fn complex<'t>(&self, text: &'t str) -> &'t str {
        self.need(Need::Header("complex.h"));
        text
    }

    /// `name` with the stars and dimensions of `ty`.
    pub(in crate::emit) fn declarator(&self, name: &str, ty: &Type) -> String {
        match ty {
            Type::Reference { target, .. } => self.declarator(&format!("*{name}"), target),
            Type::Array { element, dims } => {
                let extent = |dim| self.extent(dim).map_or(String::new(), |extent| self.expr(&extent));
                let array =
                    dims.iter().rev().fold(name.to_owned(), |text, dim| format!("{text}[{}]", extent(dim)));
                self.declarator(&array, element)
            }
            _ => name.to_owned(),
        }
    }

    pub(in crate::emit) fn c_operand(&self, path: &Path) -> ExprText {
        match path.steps.split_last() {
            Some((Step::Deref, before)) => {
                ExprText::new(Precedence::Prefix, format!("*{}", self.c_operand(&path.prefix(before.len()))))
            }
            _ => ExprText::primary(self.c_item(path)),
        }
    }

    pub(in crate::emit) fn c_item(&self, path: &Path) -> String {
        let mut text = self.name(path.var).to_owned();
        for (depth, step) in path.steps.iter().enumerate() {
            let parent = path.prefix(depth);
            match (step, path.steps.get(depth + 1)) {
                (Step::Deref, Some(Step::Member(_))) => {}
                (Step::Deref, Some(_)) => text += "[0]",
                (Step::Deref, None) => text += "[0:1]",
                (Step::Member(member), _) => {
                    text += if parent.steps.last() == Some(&Step::Deref) { "->" } else { "." };
                    text += self.member_name(&parent, *member);
                }
                (Step::Select(subscripts), _) => {
                    for (dimension, subscript) in subscripts.iter().enumerate().rev() {
                        text += &format!("[{}]", self.c_subscript(&parent, dimension, subscript));
                    }
                }
            }
        }
        text
    }

    fn c_subscript(&self, array: &Path, dimension: usize, subscript: &Subscript) -> String {
        let part = |expr: &Expr| self.code(expr).above(Precedence::Conditional);
        match (subscript, self.type_at(array)) {
            (Subscript::At(at), _) => self.subscript(at),
            (Subscript::Range { first, count, stride: 1, .. }, _) => {
                format!("{}:{}", part(first), part(count))
            }
            (Subscript::Range { first, count, stride, stride_in }, _) => {
                format!("{}:{}:{}", part(first), part(count), self.stride(*stride, *stride_in))
            }
            (Subscript::All, Type::Array { dims, .. }) => {
                format!("0:{}", self.extent(&dims[dimension]).as_ref().map_or(String::new(), part))
            }
            (Subscript::All, _) => ":".to_owned(),
        }
    }

    /// The address of the first element of `path`.
    pub(in crate::emit) fn c_address(&self, path: &Path) -> String {
        let first = self.elements(path).first;
        let is_start = |step: &Step| match step {
            Step::Deref => true,
            Step::Select(at) => matches!(&at[..], [Subscript::At(at)] if constant(&self.fold(at)) == Some(0)),
            Step::Member(_) => false,
        };
        match first.steps.split_last() {
            Some((last, before)) if is_start(last) => self.path(&first.prefix(before.len())),
            _ => format!("&{}", self.path(&first)),
        }
    }

    /// The text of a folded expression. Narrow types promote to `int`, which keeps every value.
    pub(in crate::emit) fn c_code(&self, expr: &Expr) -> ExprText {
        if let Some(formed) = self.formed_operation(expr) {
            return formed;
        }
        match expr {
            Expr::Literal(ty, value) => self.c_literal(*ty, *value),
            &Expr::Scaled(ty, units, exponent) => self.c_real(Constant { ty, units, exponent }),
            Expr::Read(path) => self.c_operand(path),
            Expr::Opaque(value) => self.opaque(&self.c_code(value)),
            Expr::Unary(op, operand) => self.c_unary(*op, operand),
            Expr::Binary(op, left, right) => self.c_binary(*op, left, right),
            Expr::Convert(ty, value) => self.cast(*ty, &self.c_code(value)),
            Expr::Choose(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.c_code(part));
                conditional(&condition.above(Precedence::Conditional), &yes, &no)
            }
            Expr::RecordLiteral(id, values) => {
                ExprText::primary(self.record_literal(*id, values.iter().map(|value| self.assigned(value))))
            }
            other => unreachable!("{other:?} is neither folded nor C"),
        }
    }

    fn cast(&self, ty: Scalar, value: &ExprText) -> ExprText {
        ExprText::new(
            Precedence::Prefix,
            format!("({}){}", self.c_type(&Type::Scalar(ty)), value.at_least(Precedence::Prefix)),
        )
    }

    fn c_literal(&self, ty: Scalar, value: i64) -> ExprText {
        let suffix = match ty {
            Scalar::Char => return character(value).unwrap_or_else(|| ExprText::number(value, "")),
            Scalar::F16 => return self.cast(ty, &ExprText::number(value, "")),
            Scalar::I64 => "L",
            Scalar::U32 => "u",
            Scalar::U64 => "UL",
            Scalar::F32 | Scalar::C32 => ".0f",
            Scalar::F64 | Scalar::C64 => ".0",
            _ => "",
        };
        if matches!(ty, Scalar::I32 | Scalar::I64) && !ty.holds(value) {
            // The least value has no literal, since its magnitude is not of its type.
            return ExprText::new(Precedence::Sum, format!("{}{suffix} - 1", value.saturating_add(1)));
        }
        ExprText::number(ty.integer(value), suffix)
    }

    fn c_real(&self, constant: Constant) -> ExprText {
        let Constant { ty, units, exponent } = constant;
        let sign = if units < 0 { "-" } else { "" };
        let digits =
            decimal(constant).unwrap_or_else(|| format!("{sign}{:#x}p{exponent}", units.unsigned_abs()));
        let number = ExprText::number(digits, if ty == Scalar::F32 { "f" } else { "" });
        if ty == Scalar::F16 { self.cast(ty, &number) } else { number }
    }

    fn c_unary(&self, op: UnaryOp, operand: &Expr) -> ExprText {
        let code = self.c_code(operand);
        let prefix = |symbol, binding| {
            ExprText::new(binding, format!("{symbol}{}", code.at_least(Precedence::Prefix)))
        };
        // Compilers expand these in place, so the device needs no maths library.
        let function = |name| {
            let precision = if self.program.type_of(operand) == Some(Scalar::C32) { "f" } else { "" };
            ExprText::primary(format!("{}{precision}({code})", self.complex(name)))
        };
        match op {
            // Binding as a sum keeps two signs from meeting.
            UnaryOp::Negate => prefix("-", Precedence::Sum),
            UnaryOp::Not => prefix("!", Precedence::Prefix),
            UnaryOp::Complement => prefix("~", Precedence::Prefix),
            UnaryOp::Conjugate => function("conj"),
            UnaryOp::Imaginary => function("cimag"),
            UnaryOp::Abs if is_short(operand) => {
                conditional(&format!("{code} < 0"), &prefix("-", Precedence::Sum), &code)
            }
            UnaryOp::Abs => {
                self.need(Need::Macro("ABS(x) ((x) < 0 ? -(x) : (x))".into()));
                ExprText::primary(format!("ABS({code})"))
            }
        }
    }

    fn c_binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> ExprText {
        let (a, b) = (self.c_code(left), self.c_code(right));
        let infix = |symbol, binding| ExprText::infix(&a, symbol, &b, binding);
        // Few remember how these operators rank, so people and compilers' warnings want parentheses.
        let guarded = |symbol, binding, operands| {
            ExprText::new(binding, format!("{}{symbol}{}", a.at_least(operands), b.at_least(operands)))
        };
        let extreme = |symbol, name, definition: &str| {
            if is_short(left) && is_short(right) {
                return conditional(&format!("{a} {symbol} {b}"), &a, &b);
            }
            self.need(Need::Macro(definition.into()));
            ExprText::primary(format!("{name}({a}, {b})"))
        };
        match op {
            BinaryOp::Add => infix(" + ", Precedence::Sum),
            BinaryOp::Sub => infix(" - ", Precedence::Sum),
            BinaryOp::Mul => infix(" * ", Precedence::Product),
            BinaryOp::Div => infix(" / ", Precedence::Product),
            BinaryOp::Rem => infix(" % ", Precedence::Product),
            BinaryOp::Modulo => unreachable!("the operator is Fortran's"),
            BinaryOp::Min => extreme("<", "MIN", "MIN(x, y) ((x) < (y) ? (x) : (y))"),
            BinaryOp::Max => extreme(">", "MAX", "MAX(x, y) ((x) > (y) ? (x) : (y))"),
            BinaryOp::BitAnd => guarded(" & ", Precedence::Bitwise, Precedence::Prefix),
            BinaryOp::BitOr => guarded(" | ", Precedence::Bitwise, Precedence::Prefix),
            BinaryOp::BitXor => guarded(" ^ ", Precedence::Bitwise, Precedence::Prefix),
            BinaryOp::ShiftLeft => guarded(" << ", Precedence::Shift, Precedence::Prefix),
            BinaryOp::ShiftRight => guarded(" >> ", Precedence::Shift, Precedence::Prefix),
            BinaryOp::Equal => guarded(" == ", Precedence::Comparison, Precedence::Shift),
            BinaryOp::NotEqual => guarded(" != ", Precedence::Comparison, Precedence::Shift),
            BinaryOp::Less => guarded(" < ", Precedence::Comparison, Precedence::Shift),
            BinaryOp::LessEqual => guarded(" <= ", Precedence::Comparison, Precedence::Shift),
            BinaryOp::Eqv => guarded(" == ", Precedence::Comparison, Precedence::Primary),
            BinaryOp::Neqv => guarded(" != ", Precedence::Comparison, Precedence::Primary),
            BinaryOp::And => infix(" && ", Precedence::And),
            BinaryOp::Or => guarded(" || ", Precedence::Or, Precedence::Comparison),
            BinaryOp::Complex => {
                let imaginary =
                    ExprText::infix(&b, " * ", &ExprText::primary(self.complex("I")), Precedence::Product);
                ExprText::infix(&a, " + ", &imaginary, Precedence::Sum)
            }
        }
    }
}

/// Whether an operand can be written twice without clutter.
fn is_short(expr: &Expr) -> bool {
    matches!(expr, Expr::Literal(..) | Expr::Scaled(..) | Expr::Read(_))
}

fn conditional(condition: &str, yes: &ExprText, no: &ExprText) -> ExprText {
    let [yes, no] = [yes, no].map(|value| value.above(Precedence::Conditional));
    ExprText::new(Precedence::Conditional, format!("{condition} ? {yes} : {no}"))
}
