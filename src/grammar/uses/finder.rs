//! Collects uses, and finds those in expressions.

use crate::ir::{
    Constant, Expr, Form, Language, Meaning, NodeId, Part, Path, ProcId, Program, Scalar, Trait, VarId,
};

/// One use of a feature. A variable's type and storage have no `node`, a construct has no `var`,
/// and a clause has both, once per item; joining them relates the four on one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use<'p> {
    /// What is used.
    pub meaning: Meaning,
    /// The feature's name, if it is a hint or a form.
    pub name: Option<&'p str>,
    /// The statement that uses it.
    pub node: Option<NodeId>,
    /// The variable that it concerns.
    pub var: Option<VarId>,
}

pub(super) struct Finder<'p> {
    pub program: &'p Program,
    pub found: Vec<Use<'p>>,
    /// The statement being looked at.
    pub node: Option<NodeId>,
    /// What the statements so far deallocate.
    pub freed: Vec<&'p Path>,
    /// The procedures called inside `simd` so far; a routine comes after those that call it.
    pub called_in_simd: Vec<ProcId>,
}

/// What surrounds a statement.
#[derive(Clone, Default)]
pub(super) struct Nesting {
    pub in_procedure: bool,
    pub on_device: bool,
    pub in_loop_directive: bool,
    pub in_simd: bool,
    /// The variables that enclosing directives reduce.
    pub reduced: Vec<VarId>,
    /// Those that they list as `private`.
    pub private: Vec<VarId>,
    /// Whether the innermost construct is `teams`.
    pub in_teams: bool,
}

impl<'p> Finder<'p> {
    pub(super) fn add(&mut self, meaning: Meaning, var: Option<VarId>) {
        self.found.push(Use { meaning, name: None, node: self.node, var });
    }

    pub(super) fn add_hint(&mut self, name: &'p str) {
        self.found.push(Use { meaning: Meaning::Hint, name: Some(name), node: self.node, var: None });
    }

    pub(super) fn add_forms(&mut self, forms: impl IntoIterator<Item = &'p Form>, var: Option<VarId>) {
        for form in forms {
            self.found.push(Use { meaning: Meaning::Form, name: Some(&form.name), node: self.node, var });
        }
    }

    pub(super) fn mark(&mut self, shown: Trait, var: Option<VarId>) {
        self.add(Meaning::Trait(shown), var);
    }

    /// Marks the traits whose conditions hold.
    pub(super) fn mark_where<const N: usize>(&mut self, var: Option<VarId>, traits: [(Trait, bool); N]) {
        for (shown, holds) in traits {
            if holds {
                self.mark(shown, var);
            }
        }
    }

    pub(super) fn is_fortran(&self) -> bool {
        self.program.dialect.language() == Language::Fortran
    }

    pub(super) fn is_zero(&self, extent: &Expr) -> bool {
        match extent {
            Expr::Opaque(inner) => self.is_zero(inner),
            _ => self.program.constant(extent).is_some_and(|value| value <= 0),
        }
    }

    /// The uses in every expression in and below `part`.
    pub(super) fn operands(&mut self, part: Part<'p>) {
        part.walk(&mut |part| {
            let Part::Expr(expr) = part else { return };
            Constant::of(expr)
                .into_iter()
                .flat_map(Constant::traits)
                .for_each(|shown| self.mark(shown, None));
            match expr {
                // Counters and conditions have these types in every program.
                Expr::Literal(Scalar::I32 | Scalar::Logical, _) => {}
                Expr::Size(_) | Expr::Read(_) | Expr::Present(_) => {}
                Expr::Literal(ty, _) | Expr::Scaled(ty, ..) => self.add(Meaning::Type(*ty), None),
                Expr::Convert(ty, _) => {
                    self.mark(Trait::Conversion, None);
                    self.add(Meaning::Type(*ty), None);
                }
                Expr::Unary(op, _) => self.add(Meaning::Unary(*op), None),
                Expr::Binary(op, ..) => self.add(Meaning::Binary(*op), None),
                Expr::Opaque(_) => self.mark(Trait::OpaqueBound, None),
                Expr::Choose(_) => self.mark(Trait::Choose, None),
                Expr::Inquire(_, array, _) => self.mark(Trait::Inquiry, Some(array.var)),
                Expr::Sum(_) => self.mark(Trait::Sum, None),
                Expr::MatMul(_) => self.mark(Trait::Matmul, None),
                Expr::ArrayLiteral(_) => self.mark(Trait::ArrayConstructor, None),
                Expr::RecordLiteral(..) => self.mark(Trait::RecordConstructor, None),
            }
        });
    }
}
