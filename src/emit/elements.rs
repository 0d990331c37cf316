//! Loops over the elements of an array or section, for filling and observing it.

use super::{
    fold::{combine, constant, last_position, offset},
    printer::Printer,
};
use crate::ir::{
    BinaryOp, Constant, Dim, Expr, Extent, Inquiry, Language, Loop, LoopForm, Path, Scalar, Spacing, Step,
    Subscript, Type,
};

/// One open dimension of a path.
struct OpenDim {
    first: Expr,
    last: Expr,
    count: Expr,
    stride: i64,
}

/// The elements of a path, in storage order.
pub(super) struct Elements {
    /// Loops without bodies, innermost first; none for a single object.
    pub loops: Vec<Loop>,
    /// The element that their counters select.
    pub element: Path,
    /// Its position, from 0.
    pub position: Expr,
    /// The first element.
    pub first: Path,
    /// The number of elements in each open dimension.
    pub shape: Vec<Expr>,
}

impl Elements {
    pub(crate) fn count(&self) -> Expr {
        self.shape.iter().cloned().fold(Expr::int(1), |all, one| combine(BinaryOp::Mul, all, one))
    }
}

impl Printer<'_> {
    /// The type of the elements that `path` stands for, and their rank.
    pub(super) fn data_of(&self, path: &Path) -> (&Type, usize) {
        self.program.data_of(path).expect("a path fits its variable's type")
    }

    /// The intrinsic type of the elements that `path` stands for.
    pub(super) fn scalar_of(&self, path: &Path) -> Scalar {
        self.data_of(path).0.scalar().expect("only intrinsic types are filled and observed")
    }

    /// The value with which a fill of `target` starts.
    pub(super) fn first_filled(&self, target: &Path, start: i64, spacing: Spacing) -> Constant {
        spacing.at(self.scalar_of(target), start, 0).expect("no step is taken")
    }

    /// The type after the last step of `path`.
    pub(super) fn type_at(&self, path: &Path) -> &Type {
        self.program.designate(path).expect("a path fits its variable's type").ty
    }

    /// `path`, with a whole array at its end written as a section.
    pub(super) fn as_section(&self, path: &Path) -> Path {
        let ty = self.type_at(path);
        let is_whole = ty.rank() > 0 && (self.language() == Language::Fortran || ty.indirection().is_none());
        if is_whole { path.clone().then(Step::Select(vec![Subscript::All; ty.rank()])) } else { path.clone() }
    }

    /// A declared extent, unless it is assumed.
    pub(super) fn extent(&self, dim: &Dim) -> Option<Expr> {
        match dim.extent {
            Extent::Size(id) => Some(self.fold(&Expr::Size(id))),
            Extent::Variable(id) => Some(Expr::read(id)),
            Extent::Assumed => None,
        }
    }

    fn axis(&self, array: &Path, dimension: usize, subscript: &Subscript) -> Option<OpenDim> {
        let counted = |first: Expr, count: Expr, stride| OpenDim {
            last: last_position(first.clone(), count.clone(), stride),
            first,
            count,
            stride,
        };
        let inquire = |inquiry| Expr::Inquire(inquiry, array.clone(), dimension);
        Some(match (subscript, self.type_at(array)) {
            (Subscript::At(_), _) => return None,
            (Subscript::Range { first, count, stride, .. }, _) => {
                counted(self.fold(first), self.fold(count), *stride)
            }
            (Subscript::All, Type::Array { dims, .. }) => {
                let count = self.extent(&dims[dimension]).unwrap_or_else(|| inquire(Inquiry::Extent));
                counted(Expr::int(dims[dimension].lower), count, 1)
            }
            (Subscript::All, _) => OpenDim {
                first: inquire(Inquiry::Lower),
                last: inquire(Inquiry::Upper),
                count: inquire(Inquiry::Extent),
                stride: 1,
            },
        })
    }

    pub(super) fn elements(&self, path: &Path) -> Elements {
        let section = self.as_section(path);
        let (mut element, mut start) = (Path::from(path.var), Path::from(path.var));
        let (mut loops, mut shape, mut distances) = (Vec::new(), Vec::new(), Vec::new());
        for (depth, step) in section.steps.iter().enumerate() {
            let Step::Select(subscripts) = step else {
                element.steps.push(step.clone());
                start.steps.push(step.clone());
                continue;
            };
            let (mut current, mut firsts) = (subscripts.clone(), subscripts.clone());
            for (dimension, subscript) in subscripts.iter().enumerate() {
                let Some(axis) = self.axis(&section.prefix(depth), dimension, subscript) else { continue };
                let counter = self.scratch.counters[loops.len()];
                let index = Expr::read(counter);
                firsts[dimension] = Subscript::At(axis.first.clone());
                let (first, last, at, distance) = if axis.stride == 1 {
                    let distance = combine(BinaryOp::Sub, index.clone(), axis.first.clone());
                    (axis.first, axis.last, index, distance)
                } else {
                    let span = combine(BinaryOp::Mul, Expr::int(axis.stride), index.clone());
                    let at = combine(BinaryOp::Add, span, axis.first);
                    (Expr::int(0), offset(axis.count.clone(), -1), at, index)
                };
                current[dimension] = Subscript::At(at);
                loops.push(Loop { counter, first, last, step: 1, form: LoopForm::Plain, body: Vec::new() });
                shape.push(axis.count);
                distances.push(distance);
            }
            element.steps.push(Step::Select(current));
            start.steps.push(Step::Select(firsts));
        }
        let mut outwards = distances.into_iter().zip(&shape).rev();
        let outermost = outwards.next().map_or(Expr::int(0), |(distance, _)| distance);
        let position = outwards.fold(outermost, |outer, (distance, count)| {
            combine(BinaryOp::Add, distance, combine(BinaryOp::Mul, count.clone(), outer))
        });
        Elements { loops, element, position, first: start, shape }
    }
}

/// The value that a fill gives to the element at `position` of `count`. A number is left for the
/// assignment to convert.
pub(super) fn fill_value(first: Constant, period: i64, step: i64, position: Expr, count: &Expr) -> Expr {
    if period == 1 || constant(&position) == Some(0) {
        return first.into();
    }
    let Constant { ty, units: start, exponent } = first;
    let most = constant(count).unwrap_or(Scalar::I32.limit());
    let phase = if period >= most { position } else { combine(BinaryOp::Rem, position, Expr::int(period)) };
    // The step is written even where there are no elements.
    let reach = ty.integer(start).abs() + i128::from(step).abs() * i128::from(period.min(most).max(1));
    let number = if reach <= Scalar::I32.limit().into() && (step > 0 || !ty.is_unsigned()) {
        offset(combine(BinaryOp::Mul, Expr::int(step), phase), start)
    } else {
        let wide = |value| Expr::Literal(if ty == Scalar::U64 { ty } else { Scalar::I64 }, value);
        let distance = if step == 1 { phase } else { Expr::binary(BinaryOp::Mul, wide(step), phase) };
        Expr::binary(BinaryOp::Add, wide(start), distance)
    };
    match ty {
        Scalar::Logical => {
            let last_bit = Expr::binary(BinaryOp::Rem, number, Expr::int(2));
            Expr::binary(BinaryOp::NotEqual, last_bit, Expr::int(0))
        }
        Scalar::Char => Expr::Convert(ty, Box::new(number)),
        _ if exponent != 0 => {
            Expr::binary(BinaryOp::Mul, Expr::Convert(ty, number.into()), Expr::Scaled(ty, 1, exponent))
        }
        _ => number,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Part;

    #[test]
    fn a_wide_step_has_a_wide_type_however_few_the_elements() {
        let (first, step) = (Constant { ty: Scalar::I64, units: 1, exponent: 0 }, 1 << 40);
        for count in [0, 1, 5] {
            let value = fill_value(first, 11, step, Expr::Opaque(Expr::int(1).into()), &Expr::int(count));
            let mut types = Vec::new();
            Part::Expr(&value).walk(&mut |part| match part {
                Part::Expr(Expr::Literal(ty, value)) if *value == step => types.push(*ty),
                _ => {}
            });
            assert_eq!(types, [Scalar::I64], "{count}");
        }
    }
}
