//! The body of a combined target loop as a lambda that the host makes, which is how Kokkos and RAJA launch one.
//!
//! It captures mapped arrays by reference, and by value mapped pointers and the numbers that it only reads. Mapping the closure
//! makes those refer to the device's data, which must be there before the construct (OpenMP 5.2, 5.8.3). So their items move to a
//! `target data` around it. Counters and other variables are arguments, so the construct still names them and gives them attributes.

use super::{
    language,
    outer_variables::{by_reference, by_value, is_only_read, is_set, named_in, plain_target},
};
use crate::{
    base::text::{Line, enclose, lines, list},
    form::{
        directive_text::DirectiveText,
        pen::Pen,
        place::StatementPlace,
        queries::{addressed_paths, has_device_address, nested},
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::{
        Block, Clause, Directive, Leaf, Path, Program, Scope, Setting, Step, Stmt, StmtKind, Subscript, Type,
        VarId,
    },
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.captures",
    "the loop's body moved out of the lambda",
    IN_OPENMP_C,
    Writing::Statement { applies, write },
)
.needing(&language::FORM);

/// How the lambda gets a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LambdaInput {
    MappedArray,
    MappedPointer,
    Number,
    Counter,
    Argument,
}

/// `stmt` without the body of its innermost controlled loop, and that body.
fn hollowed(stmt: &Stmt) -> Option<(Stmt, Block)> {
    let (mut shell, depth) = (stmt.clone(), stmt.directive()?.loop_depth());
    let mut block = shell.blocks_mut().next()?;
    for _ in 0..depth {
        block = block.first_mut()?.blocks_mut().next()?;
    }
    let body = std::mem::take(block);
    Some((shell, body))
}

fn is_map(clause: &Clause) -> bool {
    matches!(clause, Clause::List { kind, .. } if kind.is_map())
}

/// Whether a section has the element that its pointer points to.
fn holds_first(program: &Program, item: &Path) -> bool {
    match &item.steps[..] {
        [Step::Deref] => true,
        [Step::Select(subscripts)] => matches!(&subscripts[..], [Subscript::Range { first, count, .. }]
            if program.constant(first) == Some(0) && program.constant(count).is_some_and(|count| count > 0)),
        _ => false,
    }
}

fn way(program: &Program, stmt: &Stmt, shell: &Stmt, id: VarId) -> Option<LambdaInput> {
    let (var, clauses) = (program.vars.get(&id)?, &stmt.directive()?.clauses);
    let items = clauses.iter().flat_map(|clause| clause.items().iter().map(move |item| (clause, item)));
    let items = Vec::from_iter(items.filter(|(_, item)| item.var == id));
    let is_capturable = var.scope != Scope::Global && var.ty.element().scalar().is_some();
    let is_mapped = |test: &dyn Fn(&Path) -> bool| {
        is_capturable && !items.is_empty() && items.iter().all(|(clause, item)| is_map(clause) && test(item))
    };
    let addressed = Vec::from_iter(addressed_paths(program).into_iter().filter(|path| path.var == id));
    let is_bound = nested(std::slice::from_ref(shell)).into_iter().flat_map(Stmt::bound).any(|own| own == id);
    Some(match var.ty {
        _ if is_bound => LambdaInput::Counter,
        // An argument names the whole of a struct, and only some members may be on the device.
        _ if addressed.iter().flat_map(|path| &path.steps).any(|step| matches!(step, Step::Member(_))) => {
            return None;
        }
        // Nor has a private copy of a section the rest of its array.
        _ if items.iter().any(|(clause, item)| !is_map(clause) && !item.steps.is_empty()) => return None,
        _ if has_device_address(program, id) => return None,
        _ if is_capturable && is_only_read(program, stmt, id) => LambdaInput::Number,
        Type::Array { .. } if is_mapped(&|item| item.steps.is_empty()) => LambdaInput::MappedArray,
        // A copy is not the pointer that may itself be on the device.
        Type::Reference { .. }
            if is_mapped(&|item| holds_first(program, item)) && !addressed.contains(&&Path::from(id)) =>
        {
            LambdaInput::MappedPointer
        }
        _ => LambdaInput::Argument,
    })
}

fn ways(program: &Program, stmt: &Stmt) -> Option<Vec<(VarId, LambdaInput)>> {
    let (shell, body) = hollowed(stmt)?;
    // A directive there would be orphaned.
    let is_plain = |inner: &Stmt| inner.directive().is_none() && inner.repointed().next().is_none();
    nested(&body).into_iter().all(is_plain).then_some(())?;
    named_in(&body).into_iter().map(|var| Some((var, way(program, stmt, &shell, var)?))).collect()
}

fn applies(place: &StatementPlace<'_>) -> bool {
    // These decide whether and when the data is mapped.
    let defers_maps = |clause: &Clause| match clause {
        Clause::List { kind, .. } => kind.is_depend(),
        other => matches!(other, Clause::Setting(Setting::If, _)),
    };
    let is_captured =
        |(_, way): &(VarId, LambdaInput)| !matches!(way, LambdaInput::Counter | LambdaInput::Argument);
    plain_target(place)
        .is_some_and(|directive| directive.takes_loop() && !directive.clauses.iter().any(defers_maps))
        && ways(place.program, place.stmt).is_some_and(|all| {
            all.iter().any(is_captured)
                && all.iter().all(|(var, way)| *way != LambdaInput::Number || is_set(place, *var))
        })
}

/// Takes the items of `vars` out of the directive's maps, and gives them as maps of their own.
fn take_maps(directive: &mut Directive, vars: &[VarId]) -> Vec<Clause> {
    let mut taken = Vec::new();
    for clause in directive.clauses.iter_mut().filter(|clause| is_map(clause)) {
        let mut own = clause.clone();
        own.items_mut().into_iter().for_each(|items| items.retain(|item| vars.contains(&item.var)));
        clause.items_mut().into_iter().for_each(|items| items.retain(|item| !vars.contains(&item.var)));
        taken.extend((!own.items().is_empty()).then_some(own));
    }
    directive.clauses.retain(|clause| !is_map(clause) || !clause.items().is_empty());
    taken
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let (Some((mut shell, body)), Some(all)) = (hollowed(stmt), ways(pen.program(), stmt)) else {
        unreachable!("the form applies to it")
    };
    let (mut mapped, mut captures, mut parameters, mut arguments) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (var, way) in all {
        let name = pen.program().vars[&var].name.clone();
        mapped.extend(matches!(way, LambdaInput::MappedArray | LambdaInput::MappedPointer).then_some(var));
        match way {
            LambdaInput::MappedArray => captures.push(format!("&{name}")),
            LambdaInput::MappedPointer | LambdaInput::Number => captures.push(name),
            LambdaInput::Counter | LambdaInput::Argument => {
                parameters.push(if way == LambdaInput::Counter {
                    by_value(pen, var)
                } else {
                    by_reference(pen, var)
                });
                arguments.push(name);
            }
        }
    }
    let StmtKind::Construct { directive, .. } = &mut shell.kind else { unreachable!("it has a directive") };
    let maps = take_maps(directive, &mapped);
    let data = (!maps.is_empty()).then(|| {
        let kind =
            StmtKind::Construct { directive: Directive::new([Leaf::TargetData], maps), body: Block::new() };
        pen.directive_line(&DirectiveText::of(pen, &Stmt { id: stmt.id, kind, form: None }).words)
    });
    let lambda = enclose(
        format!("auto Body = [{}]({}) {{", list(captures), list(parameters)),
        pen.statements(&body),
        "};",
    );
    let mut launch = pen.plainly(&shell);
    if let Some(innermost) = launch.last_mut() {
        innermost.text = format!("{}Body({});", innermost.text.trim_end_matches("{}"), list(arguments));
    }
    [lines(data), enclose("{", [lambda, launch].concat(), "}")].concat()
}
