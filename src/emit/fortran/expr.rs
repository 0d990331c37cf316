//! Fortran types, paths and expressions.

use crate::{
    emit::{
        expr::{ExprText, Precedence, character, decimal},
        fold::last_position,
        printer::Printer,
        routine::width,
        text::list,
    },
    ir::{BinaryOp, Constant, Expr, Inquiry, Path, Scalar, Step, Subscript, Type, UnaryOp},
};

/// The kind number of a type, unless it is the default of its class.
fn kind(ty: Scalar) -> Option<i64> {
    Some(width(ty.part())).filter(|bytes| ty.is_numeric() && *bytes != 4)
}

pub(super) fn type_name(scalar: Scalar) -> String {
    let class = match scalar {
        Scalar::Logical => "logical",
        Scalar::Char => "character",
        _ if scalar.is_complex() => "complex",
        _ if scalar.is_real() => "real",
        _ => "integer",
    };
    kind(scalar).map_or(class.to_owned(), |kind| format!("{class}({kind})"))
}

fn function<T: ToString>(name: &str, arguments: impl IntoIterator<Item = T>) -> ExprText {
    ExprText::primary(format!("{name}({})", list(arguments.into_iter().map(|argument| argument.to_string()))))
}

fn literal(ty: Scalar, value: i64) -> ExprText {
    match ty {
        Scalar::Logical => ExprText::primary(if value == 0 { ".false." } else { ".true." }),
        Scalar::Char => character(value).unwrap_or_else(|| function("achar", [value])),
        Scalar::F32 => ExprText::number(value, ".0"),
        Scalar::F64 => ExprText::number(value, "d0"),
        Scalar::C32 | Scalar::C64 => function("", [literal(ty.part(), value), literal(ty.part(), 0)]),
        _ => ExprText::number(value, &kind(ty).map_or(String::new(), |kind| format!("_{kind}"))),
    }
}

impl Printer<'_> {
    /// The name of the scalar or record at the bottom of `ty`.
    pub(in crate::emit) fn fortran_type(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => type_name(*scalar),
            Type::Record(id) => format!("type({})", self.record_name(*id)),
            _ => self.fortran_type(ty.base()),
        }
    }

    pub(in crate::emit) fn fortran_path(&self, path: &Path) -> String {
        let subscript = |subscript: &Subscript| match subscript {
            Subscript::At(at) => self.subscript(at),
            Subscript::All => ":".to_owned(),
            Subscript::Range { first, count, stride, stride_in } => {
                let last = last_position(self.fold(first), self.fold(count), *stride);
                let stride = if *stride == 1 {
                    String::new()
                } else {
                    format!(":{}", self.stride(*stride, *stride_in))
                };
                format!("{}:{}{stride}", self.expr(first), self.expr(&last))
            }
        };
        let mut text = self.name(path.var).to_owned();
        for (depth, step) in path.steps.iter().enumerate() {
            match step {
                Step::Member(member) => text.extend(["%", self.member_name(&path.prefix(depth), *member)]),
                Step::Select(subscripts) => text += &format!("({})", list(subscripts.iter().map(subscript))),
                Step::Deref => {}
            }
        }
        text
    }

    /// The bounds of one dimension in a declaration or allocation.
    pub(super) fn fortran_bounds(&self, lower: i64, extent: Option<&Expr>) -> String {
        match (lower, extent) {
            (1, None) => ":".to_owned(),
            (1, Some(extent)) => self.expr(extent),
            (_, None) => format!("{lower}:"),
            (_, Some(extent)) => {
                format!("{lower}:{}", self.expr(&last_position(Expr::int(lower), self.fold(extent), 1)))
            }
        }
    }

    /// The text of a folded expression.
    pub(in crate::emit) fn fortran_code(&self, expr: &Expr) -> ExprText {
        if let Some(formed) = self.formed_operation(expr) {
            return formed;
        }
        match expr {
            Expr::Literal(ty, value) => literal(*ty, *value),
            &Expr::Scaled(ty, units, exponent) => match decimal(Constant { ty, units, exponent }) {
                Some(digits) => ExprText::number(digits, if ty == Scalar::F64 { "d0" } else { "" }),
                // How a decimal constant is rounded is the compiler's choice, and `scale` is exact.
                None => function("scale", [literal(ty, units), literal(Scalar::I32, exponent.into())]),
            },
            Expr::Size(_) => self.code(expr),
            Expr::Read(path) => ExprText::primary(self.path(path)),
            Expr::Opaque(value) => self.opaque(&self.fortran_code(value)),
            Expr::Unary(op, operand) => {
                let operand = self.fortran_code(operand);
                match op {
                    UnaryOp::Negate => {
                        ExprText::new(Precedence::Sum, format!("-{}", operand.above(Precedence::Product)))
                    }
                    UnaryOp::Not => ExprText::new(
                        Precedence::Not,
                        format!(".not. {}", operand.above(Precedence::Comparison)),
                    ),
                    UnaryOp::Abs => function("abs", [operand]),
                    UnaryOp::Complement => function("not", [operand]),
                    UnaryOp::Conjugate => function("conjg", [operand]),
                    UnaryOp::Imaginary => function("aimag", [operand]),
                }
            }
            Expr::Binary(BinaryOp::Complex, real, imaginary) => {
                let kind = self.program.type_of(real).and_then(kind).map(|kind| kind.to_string());
                function("cmplx", [self.expr(real), self.expr(imaginary)].into_iter().chain(kind))
            }
            Expr::Binary(op, left, right) => binary(*op, self.fortran_code(left), self.fortran_code(right)),
            Expr::Convert(ty, value) => convert(self.program.type_of(value), *ty, &self.fortran_code(value)),
            Expr::Choose(parts) => function("merge", [1, 2, 0].map(|part| self.fortran_code(&parts[part]))),
            Expr::Inquire(inquiry, array, dimension) => {
                let name = match inquiry {
                    Inquiry::Extent if self.data_of(array).1 == 1 => {
                        return function("size", [self.path(array)]);
                    }
                    Inquiry::Extent => "size",
                    Inquiry::Lower => "lbound",
                    Inquiry::Upper => "ubound",
                };
                function(name, [self.path(array), (dimension + 1).to_string()])
            }
            Expr::Present(dummy) => function("present", [self.name(*dummy)]),
            Expr::Sum(array) => function("sum", [self.code(array)]),
            Expr::MatMul(operands) => function("matmul", operands.iter().map(|path| self.path(path))),
            Expr::ArrayLiteral(values) => {
                ExprText::primary(format!("[{}]", list(values.iter().map(|v| self.expr(v)))))
            }
            Expr::RecordLiteral(id, values) => {
                ExprText::primary(self.record_literal(*id, values.iter().map(|value| self.assigned(value))))
            }
        }
    }
}

pub(super) fn binary(op: BinaryOp, left: ExprText, right: ExprText) -> ExprText {
    let infix = |symbol, binding| ExprText::infix(&left, symbol, &right, binding);
    let intrinsic = |name| function(name, [&left, &right]);
    match op {
        BinaryOp::Add => infix(" + ", Precedence::Sum),
        BinaryOp::Sub => infix(" - ", Precedence::Sum),
        BinaryOp::Mul => infix("*", Precedence::Product),
        BinaryOp::Div => infix("/", Precedence::Product),
        BinaryOp::Equal => infix(" == ", Precedence::Comparison),
        BinaryOp::NotEqual => infix(" /= ", Precedence::Comparison),
        BinaryOp::Less => infix(" < ", Precedence::Comparison),
        BinaryOp::LessEqual => infix(" <= ", Precedence::Comparison),
        BinaryOp::And => infix(" .and. ", Precedence::And),
        BinaryOp::Or => infix(" .or. ", Precedence::Or),
        BinaryOp::Eqv => infix(" .eqv. ", Precedence::Equivalence),
        BinaryOp::Neqv => infix(" .neqv. ", Precedence::Equivalence),
        BinaryOp::Rem => intrinsic("mod"),
        BinaryOp::Modulo => intrinsic("modulo"),
        BinaryOp::Min => intrinsic("min"),
        BinaryOp::Max => intrinsic("max"),
        BinaryOp::BitAnd => intrinsic("iand"),
        BinaryOp::BitOr => intrinsic("ior"),
        BinaryOp::BitXor => intrinsic("ieor"),
        BinaryOp::ShiftLeft => intrinsic("shiftl"),
        BinaryOp::ShiftRight => intrinsic("shiftr"),
        BinaryOp::Complex => intrinsic("cmplx"),
    }
}

fn convert(from: Option<Scalar>, to: Scalar, value: &ExprText) -> ExprText {
    let number = kind(to).map(|kind| kind.to_string());
    let (name, kind) = match to {
        Scalar::Char => ("achar", None),
        _ if from == Some(Scalar::Char) => ("iachar", None),
        _ if to.is_complex() => ("cmplx", number.map(|kind| format!("kind={kind}"))),
        // Without a kind, `real` of a complex number keeps that number's.
        Scalar::F32 if from == Some(Scalar::C64) => ("real", Some("4".to_owned())),
        _ if to.is_real() => ("real", number),
        _ => ("int", number),
    };
    function(name, [value.to_string()].into_iter().chain(kind))
}
