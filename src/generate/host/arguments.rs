//! Variables in clauses, where constants could stand.

use crate::{
    generate::generator::{Generator, StepResult},
    ir::{
        BinaryOp, Clause, Directive, Expr, Flag, Implicit, Scalar, Scope, Setting, Step, Subscript, Trait,
        Type, VarId,
    },
};

impl Generator<'_> {
    /// An `if` clause with a known value, which the compiler often cannot see.
    pub(super) fn if_clause(&mut self, value: bool) -> StepResult<Clause> {
        if self.choices.on(Scalar::Logical) && self.choices.wants(Trait::Global, 30) {
            let flag = self.add_variable("flag", Type::Scalar(Scalar::Logical), Scope::Global);
            self.program.variable_mut(flag).initial = Some(value.into());
            self.declare(flag)?;
            return Ok(Clause::Setting(Setting::If, Expr::read(flag)));
        }
        let known = self.state.data.iter().find_map(|datum| datum.holds);
        let size = known.unwrap_or_else(|| self.axis(3).size);
        let condition = match self.attempt(|g| g.opaque(size)) {
            Some(variable) if value => Expr::binary(BinaryOp::Less, Expr::int(-1), Expr::Read(variable.path)),
            Some(variable) => Expr::binary(BinaryOp::Less, Expr::Read(variable.path), Expr::int(0)),
            None => Expr::binary(BinaryOp::Less, Expr::int(0), Expr::int(value.into())),
        };
        Ok(Clause::Setting(Setting::If, condition))
    }

    /// Lets variables give the starts, lengths and strides of some sections that the host evaluates.
    pub(super) fn vary_sections(&mut self, directive: &mut Directive) {
        // Compilers differ on whether such a variable then needs a clause of its own.
        let wants_all_listed = |clause: &Clause| {
            matches!(clause, Clause::Flag(Flag::DefaultNone) | Clause::Defaultmap(Implicit::None, _))
        };
        if directive.clauses.iter().any(wants_all_listed) {
            return;
        }
        let lists = directive.clauses.iter_mut().filter(|clause| matches!(clause, Clause::List { .. }));
        let steps = lists.filter_map(Clause::items_mut).flatten().filter_map(|item| item.steps.last_mut());
        for step in steps {
            let Step::Select(subscripts) = step else { continue };
            for subscript in subscripts {
                let Subscript::Range { first, count, stride, stride_in } = subscript else { continue };
                if !self.choices.wants(Trait::VariableSection, 30) {
                    continue;
                }
                for (part, percent) in [(count, 80), (first, 30)] {
                    let known = self.program.constant(part).filter(|_| self.choices.chance(percent));
                    if let Some(variable) = known.and_then(|value| self.variable_with(value, part)) {
                        *part = variable;
                    }
                }
                *stride_in = (*stride > 1).then(|| self.holder_of(*stride)).flatten();
            }
        }
    }

    /// `constant`, whose value is `value`, as a variable and an offset. A size in it stays one, to shrink with its arrays.
    fn variable_with(&mut self, value: i64, constant: &Expr) -> Option<Expr> {
        let size = match constant {
            Expr::Binary(_, size, _) => size,
            other => other,
        };
        let held = if let Expr::Size(size) = size { self.program.sizes[size] } else { value.max(1) };
        Some(Expr::read(self.holder_of(held)?).plus(value - held))
    }

    fn holder_of(&mut self, value: i64) -> Option<VarId> {
        let size = self.axis(value).size;
        self.attempt(|g| g.opaque(size)).map(|holder| holder.path.var)
    }
}
