//! `do concurrent` with `shared` for its local variables, or with `local_init` for the numbers among them that it only reads.
//!
//! The oracle has checked that the iterations can share everything. OpenACC is left out, where these are data clauses (3.3, 2.9).

use std::collections::BTreeSet;

use crate::{
    base::text::{Line, list},
    form::{
        pen::Pen,
        queries::{addressed_paths, nested},
        recipe::{FormRecipe, IN_OPENMP_FORTRAN, Writing},
    },
    ir::{Loop, LoopForm, Program, Scope, Stmt, StmtKind, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.locality",
    "`do concurrent` without locality",
    IN_OPENMP_FORTRAN,
    Writing::Statement { applies: |place| !locals(place.program, place.stmt).is_empty(), write },
)
.with_spellings(2);

/// The procedure's or program's own variables that a concurrent loop's body names.
fn locals(program: &Program, stmt: &Stmt) -> BTreeSet<VarId> {
    let mut named = BTreeSet::new();
    if let StmtKind::Loop(Loop { form: LoopForm::Concurrent, body, .. }) = &stmt.kind {
        body.iter().for_each(|inner| inner.walk_parts(&mut |part| named.extend(part.var())));
    }
    named.retain(|id| {
        program.vars.get(id).is_some_and(|var| matches!(var.scope, Scope::Entry | Scope::Local(_)))
    });
    named
}

fn can_be_copied(program: &Program, stmt: &Stmt, id: VarId) -> bool {
    let written = nested(std::slice::from_ref(stmt)).into_iter().flat_map(Stmt::written);
    // Where its address is taken, another name might be written.
    program.vars[&id].ty.scalar().is_some()
        && written.chain(addressed_paths(program)).all(|path| path.var != id)
        && !stmt.parts().iter().any(|bound| bound.mentions(id))
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let (program, mut text) = (pen.program(), pen.plainly(stmt));
    let (copied, shared): (Vec<_>, Vec<_>) = locals(program, stmt)
        .into_iter()
        .partition(|id| pen.spelling() == 1 && can_be_copied(program, stmt, *id));
    for (word, vars) in
        [("local_init", copied), ("shared", shared)].into_iter().filter(|(_, vars)| !vars.is_empty())
    {
        text[0].text += &format!(" {word}({})", list(vars.iter().map(|id| program.vars[id].name.clone())));
    }
    text
}
