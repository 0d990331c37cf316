//! Ports a program to the other language, or to its base language alone.

use super::change::Restatement;
use super::holder::Holder;
use super::query;
use super::restate;
use super::walk;
use super::{alias, inline, kinds, repair, retype, storage, structure, values};
use crate::ir::{
    Argument, BinaryOp, Clause, Dialect, Dim, Expr, Extent, Form, Indirection, Language, Leaf, ListKind,
    Loop, LoopForm, NodeId, PartMut, Passing, Path, Placement, Program, Scalar, Scope, Step, Stmt, StmtKind,
    Subscript, Type, VarId, Variable,
};
use crate::{
    form,
    oracle::{self, Checked},
};

/// The same program in the other language, if that language can say it. Its output may differ,
/// where counters shift with lower bounds.
pub fn translate(checked: &Checked) -> Option<Checked> {
    let original = checked.program();
    let mut program = original.clone();
    if query::is_fortran(original) {
        to_c(&mut program)?
    } else {
        to_fortran(&mut program)?
    }
    repair::repair(&mut program, original);
    oracle::check(program).ok()
}

/// Applies `edit` to each statement that `chosen` accepts, until there is none.
fn exhaust(
    program: &mut Program,
    chosen: impl Fn(&Program, &Stmt) -> bool,
    edit: impl Fn(&mut Program, NodeId) -> Option<()>,
) -> Option<()> {
    while let Some(node) =
        program.statements().into_iter().find(|stmt| chosen(program, stmt)).map(|stmt| stmt.id)
    {
        let before = program.clone();
        edit(program, node)?;
        repair::repair(program, &before);
    }
    Some(())
}

/// Moves arrays and loops to the first subscript of `language`, and makes that the program's.
fn switch(program: &mut Program, language: Language) -> Option<()> {
    let (old, new) = (values::origin(program), i64::from(language == Language::Fortran));
    storage::rebound(program, None, new)?;
    walk::each_stmt(program, |stmt| {
        if let StmtKind::Loop(inner) = &mut stmt.kind
            && inner.first == Expr::int(old)
        {
            restate::start_at(inner, new);
        }
    });
    restate::restate(program, None, Restatement::PlainLoop);
    program.dialect = Dialect::new(program.dialect.model(), language);
    let dialect = program.dialect;
    program.reset_forms(|_, form| {
        form::recipe(&form.name).is_none_or(|recipe| !recipe.dialects.contains(&dialect))
    });
    Some(())
}

fn to_c(program: &mut Program) -> Option<()> {
    exhaust(program, |_, stmt| matches!(stmt.kind, StmtKind::Associate { .. }), structure::unwrap)?;
    exhaust(program, |program, stmt| !c_can_call(program, stmt), inline::inline)?;
    for holder in Holder::all(program) {
        if matches!(holder.ty(program)?, Type::Reference { rank: 2.., .. }) {
            storage::fix(program, &holder)?;
        }
    }
    storage::settle_inquiries(program, &program.clone(), |_| true);
    exhaust(program, |program, stmt| array_target(program, stmt).is_some(), write_as_loops)?;
    spell_out_targets(program);
    switch(program, Language::C)?;

    walk::rewrite_exprs(program, |expr| {
        if let Expr::Binary(op @ BinaryOp::Modulo, ..) = expr {
            *op = BinaryOp::Rem;
        }
    });
    let counters = query::counter_vars(program);
    walk::each_clause_list(program, |clauses| {
        walk::retain_items(clauses, |item| !counters.contains(&item.var))
    });
    for ty in walk::types(program) {
        if let Type::Reference { kind, .. } = ty {
            *kind = Indirection::Pointer;
        }
    }
    for var in program.vars.values_mut() {
        var.is_target = false;
        match &mut var.scope {
            scope @ Scope::Common => *scope = Scope::Global,
            Scope::Dummy(_, passing) => {
                *passing = Passing { by_value: true, ..Passing::default() };
                if let Type::Array { element, .. } = &var.ty {
                    var.ty = Type::Reference { kind: Indirection::Pointer, target: element.clone(), rank: 1 };
                }
            }
            _ => {}
        }
    }
    let typed = program.clone();
    walk::each_stmt(program, |stmt| {
        let StmtKind::Call { arguments, .. } = &mut stmt.kind else { return };
        for argument in arguments {
            if let Argument::Place(path) = argument
                && let Some((Type::Scalar(_), 0)) = typed.data_of(path)
            {
                *argument = Argument::Value(Expr::read(path.clone()));
            }
        }
    });
    Some(())
}

/// Whether a statement is no call, or one whose dummies are vectors and scalars that stay unwritten.
fn c_can_call(program: &Program, stmt: &Stmt) -> bool {
    let Some(callee) = query::callee(stmt).and_then(|id| program.procedures.get(&id)) else { return true };
    let passed_on = |inner: &Stmt, dummy: &VarId| {
        query::callee(inner).is_some() && query::own_vars(inner).contains(dummy)
    };
    let is_portable = |dummy: &VarId| match &program.vars[dummy] {
        Variable { scope: Scope::Dummy(_, Passing { optional: true, .. }), .. } => false,
        Variable { ty: Type::Array { dims, .. }, .. } => dims.len() == 1,
        Variable { ty: Type::Scalar(_), scope: Scope::Dummy(_, passing), .. } => {
            let changes =
                |inner: &Stmt| passed_on(inner, dummy) || inner.written().any(|path| path.var == *dummy);
            passing.by_value || !query::nested(&callee.body).into_iter().any(changes)
        }
        _ => false,
    };
    callee.placement != Placement::Internal && callee.dummies.iter().all(is_portable)
}

fn array_target<'p>(program: &Program, stmt: &'p Stmt) -> Option<&'p Path> {
    let assigns = matches!(stmt.kind, StmtKind::Assign { .. }) || kinds::unmasked(&stmt.kind).is_some();
    stmt.written().find(|target| assigns && values::rank(program, target) > 0)
}

/// Writes an elemental assignment as a nest of loops.
fn write_as_loops(program: &mut Program, node: NodeId) -> Option<()> {
    let before = program.clone();
    let mut stmt = query::find(&before, node)?.clone();
    let shape = values::shape(&before, array_target(&before, &stmt)?)?;
    let mut counter = || {
        program.add_var(Variable::new(
            query::free_name(program, "k"),
            Type::Scalar(Scalar::I32),
            Scope::Counter,
        ))
    };
    let counters: Vec<_> = shape.iter().map(|_| counter()).collect();
    let subscripts: Vec<_> = counters.iter().map(|counter| Subscript::At(Expr::read(*counter))).collect();
    let mut complete = true;
    for part in stmt.parts_mut() {
        part.walk(&mut |part| match part {
            PartMut::Path(path) if values::rank(&before, path) > 0 => {
                match alias::select(&before, path, &subscripts, &vec![1; shape.len()]) {
                    Some(element) => *path = element,
                    None => complete = false,
                }
            }
            PartMut::Expr(Expr::Sum(_) | Expr::MatMul(_) | Expr::ArrayLiteral(_)) => complete = false,
            _ => {}
        });
    }
    if let Some((mask, plain)) = kinds::unmasked(&stmt.kind) {
        stmt.kind =
            StmtKind::If { condition: mask.clone(), then: vec![program.stmt(plain)], otherwise: Vec::new() };
    }
    for (counter, bounds) in counters.into_iter().zip(shape) {
        let last = values::settle(&before, &bounds.extent).unwrap_or(bounds.extent);
        let body = vec![stmt];
        stmt = program.stmt(StmtKind::Loop(Loop {
            counter,
            first: Expr::int(1),
            last,
            step: 1,
            form: LoopForm::Plain,
            body,
        }));
    }
    walk::splice(program, node, vec![stmt]).filter(|()| complete)
}

/// The paths of a statement that stand for references themselves in both languages.
fn names_references(stmt: &Stmt) -> Vec<Path> {
    use ListKind::{Attach, Detach, Deviceptr, IsDevicePtr, UseDevice, UseDevicePtr};
    let kinds = [Attach, Detach, Deviceptr, IsDevicePtr, UseDevice, UseDevicePtr];
    let listed = stmt
        .directive()
        .into_iter()
        .flat_map(|directive| kinds.into_iter().flat_map(|kind| directive.items(kind)));
    stmt.repointed().chain(listed).cloned().collect()
}

/// Fortran's name of a reference or dummy array stands for its data, which C must spell out.
fn spell_out_targets(program: &mut Program) {
    let before = program.clone();
    walk::each_stmt(program, |stmt| {
        let kept = names_references(stmt);
        let mut spell_out = walk::paths(|path| {
            let is_dummy = path.steps.is_empty() && matches!(before.vars[&path.var].scope, Scope::Dummy(..));
            let step = match before.designate(path).map(|found| found.ty).filter(|_| !kept.contains(path)) {
                Some(Type::Reference { rank: 0, .. }) => Some(Step::Deref),
                Some(ty) if ty.rank() > 0 && (is_dummy || ty.indirection().is_some()) => {
                    values::shape(&before, path).and_then(|shape| {
                        let count = values::settle(&before, &shape.first()?.extent)?;
                        Some(Step::Select(vec![Subscript::Range {
                            first: Expr::int(shape[0].lower),
                            count,
                            stride: 1,
                            stride_in: None,
                        }]))
                    })
                }
                _ => None,
            };
            path.steps.extend(step);
        });
        stmt.parts_mut().into_iter().for_each(|part| part.walk(&mut spell_out));
    });
}

fn to_fortran(program: &mut Program) -> Option<()> {
    use Scalar::{F16, F32, I16, I32, I64, U8, U16, U32, U64};
    for (from, to) in [(U8, I16), (U16, I32), (U32, I64), (U64, I64), (F16, F32)] {
        retype::retype(program, None, from, to)?;
    }
    let before = program.clone();
    switch(program, Language::Fortran)?;
    let (mut pointers, mut targets) = (Vec::new(), Vec::new());
    for stmt in before.statements() {
        match &stmt.kind {
            StmtKind::Point { pointer, target } => {
                pointers.push(pointer.var);
                targets.extend(target.as_ref().map(|target| target.var));
            }
            StmtKind::Memory(_) => {
                pointers.extend(query::own_vars(stmt));
                targets.extend(query::own_vars(stmt));
            }
            _ => {}
        }
    }
    let mut plain = Vec::new();
    for (id, var) in &mut program.vars {
        match (&mut var.scope, &mut var.ty) {
            (Scope::Dummy(_, passing), Type::Reference { target, rank, .. }) => {
                passing.by_value = false;
                let dims = vec![Dim { lower: 1, extent: Extent::Assumed }];
                plain.push(*id);
                var.ty = if *rank == 0 {
                    (**target).clone()
                } else {
                    Type::Array { element: target.clone(), dims }
                };
            }
            (_, Type::Reference { kind, .. }) if !pointers.contains(id) => *kind = Indirection::Allocatable,
            _ => {}
        }
        var.is_target = targets.contains(id) && var.ty.indirection() != Some(Indirection::Pointer);
    }
    walk::rewrite_paths(program, |path| {
        if plain.contains(&path.var) && path.steps.first() == Some(&Step::Deref) {
            path.steps.remove(0);
        }
        path.steps.pop_if(|last| *last == Step::Deref);
    });
    privatise_counters(program);
    Some(())
}

/// C declares a counter in its loop; Fortran needs a clause where `loop` or `simd` would share it.
fn privatise_counters(program: &mut Program) {
    walk::each_stmt(program, |stmt| {
        let StmtKind::Construct { directive, body } = &mut stmt.kind else { return };
        if directive.has(Leaf::Loop) || directive.has(Leaf::Simd) {
            let inner = query::inner_counters(body, directive.loop_depth());
            directive.clauses.push(Clause::list(ListKind::Private, inner));
        }
    });
}

/// The program as a compiler sees it with directives off, if it calls no run-time routine.
pub fn without_directives(checked: &Checked) -> Option<Checked> {
    let mut program = checked.program().clone();
    let calls_routine = |stmt: &&Stmt| {
        matches!(stmt.kind, StmtKind::Memory(_) | StmtKind::ObservePresence { .. } | StmtKind::ObserveQueue)
            || stmt.directive().is_some_and(|directive| directive.as_routine)
    };
    let is_directive = |form: &Form| form::recipe(&form.name).is_some_and(form::FormRecipe::is_directive);
    // `declare variant` decides which procedure runs.
    let mut of_procedures = program.procedures.values().flat_map(|procedure| &procedure.form);
    if program.statements().iter().any(calls_routine) || of_procedures.any(is_directive) {
        return None;
    }
    program.reset_forms(|_, form| is_directive(form));
    restate::restate(&mut program, None, Restatement::NotAtomic);
    walk::flat_map(&mut program, |stmt| match stmt.kind {
        StmtKind::Construct { body, .. } => body,
        _ => vec![stmt],
    });
    program.vars.values_mut().for_each(|var| var.declared = None);
    program.procedures.values_mut().for_each(|procedure| procedure.device = None);
    program.records.values_mut().for_each(|record| record.mapper = None);
    repair::repair(&mut program, checked.program());
    oracle::check(program).ok()
}
