//! What a target construct takes from the function around it, for the forms that move code into another function.

use std::collections::BTreeSet;

use crate::{
    form::{
        pen::Pen,
        place::StatementPlace,
        queries::{has_opaque_value, nested},
    },
    ir::{Block, Clause, Directive, Flag, Leaf, ListKind, Program, Scope, SlotRole, Stmt, VarId},
};

/// The directive of a `target` construct that ends before its thread goes on, and in which only the usual implicit rules hold.
pub(super) fn plain_target<'p>(place: &'p StatementPlace<'_>) -> Option<&'p Directive> {
    let is_unusual = |clause: &Clause| {
        matches!(
            clause,
            Clause::Defaultmap(..)
                | Clause::Flag(Flag::Nowait | Flag::DefaultNone | Flag::DefaultFirstprivate)
        )
    };
    let directive = place.directive().filter(|directive| directive.has(Leaf::Target))?;
    let directives = nested(std::slice::from_ref(place.stmt)).into_iter().filter_map(Stmt::directive);
    (!has_opaque_value(place.stmt) && !directives.flat_map(|own| &own.clauses).any(is_unusual))
        .then_some(directive)
}

/// The variables that `block` names and does not declare.
pub(super) fn named_in(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut named = BTreeSet::new();
    block.iter().for_each(|stmt| stmt.walk_parts(&mut |part| named.extend(part.var())));
    let declared = BTreeSet::from_iter(nested(block).into_iter().flat_map(Stmt::bound));
    &named - &declared
}

/// Whether `var` is a number of which `stmt` needs nothing but the value.
pub(super) fn is_only_read(program: &Program, stmt: &Stmt, var: VarId) -> bool {
    let roles = [SlotRole::Written, SlotRole::Aliased, SlotRole::Listed];
    let needs_storage = |inner: &Stmt| inner.parts_in(&roles).any(|part| part.var() == Some(var));
    program.vars[&var].ty.scalar().is_some()
        && !nested(std::slice::from_ref(stmt)).into_iter().any(needs_storage)
}

/// Whether `var` has surely been given a value at `place`. C++ may not copy one that has not, even if nothing uses the copy.
pub(super) fn is_set(place: &StatementPlace<'_>, var: VarId) -> bool {
    let sets = |stmt: &Stmt| {
        let mut stored = stmt.parts_in(&[SlotRole::Written, SlotRole::Repointed]);
        stored.any(|part| part.var() == Some(var) && part.path().is_none_or(|path| path.steps.is_empty()))
    };
    let way_in = || place.around.iter().chain([&place.stmt]);
    let body = place.procedure.map_or(&place.program.body, |procedure| &procedure.body);
    let mut blocks = place.around.iter().flat_map(|outer| outer.blocks()).chain([body]);
    let sets_first = |block: &Block| {
        let next = block.iter().position(|stmt| way_in().any(|own| own.id == stmt.id));
        block[..next.unwrap_or(0)].iter().any(sets)
    };
    // A private copy starts without one.
    let may_be_private =
        place.enclosing().any(|outer| outer.items(ListKind::Private).any(|item| item.var == var));
    !may_be_private
        && (matches!(place.program.vars[&var].scope, Scope::Dummy(..) | Scope::Counter)
            || blocks.any(sets_first))
}

/// A parameter that refers to the variable of its own name, whatever form that has.
pub(super) fn by_reference(pen: &dyn Pen, var: VarId) -> String {
    format!("decltype({0}) &{0}", pen.program().vars[&var].name)
}

/// The declaration of a copy of a number or a pointer, under its own name.
pub(super) fn by_value(pen: &dyn Pen, var: VarId) -> String {
    let var = &pen.program().vars[&var];
    pen.declared(&var.name, &var.ty)
}
