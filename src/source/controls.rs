//! Single changes of written sources that might cure a failure.

use super::directive::{WrittenClause, WrittenDirective};
use super::lex::{self, TokenKind};
use super::names::NameTable;
use super::reductions::{SourcePass, offers};
use super::syntax::{Cut, Declarator, Role, Syntax};
use super::vocabulary::Body;
use super::{Cause, Caution};
use crate::ir::{Language, Leaf};

/// A change in words, and its cuts.
pub(super) struct ControlCuts {
    pub description: String,
    /// The description without names and numbers.
    pub kind: String,
    pub cuts: Vec<Cut>,
    pub cause: Option<Cause>,
}

impl ControlCuts {
    fn blaming(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }
}

fn control(description: String, kind: impl Into<String>, cuts: impl IntoIterator<Item = Cut>) -> ControlCuts {
    ControlCuts { description, kind: kind.into(), cuts: cuts.into_iter().collect(), cause: None }
}

/// The most telling first. None takes a region off the device, or lets its threads collide.
pub(super) fn controls(syntax: &Syntax) -> Vec<ControlCuts> {
    let directives: Vec<_> = syntax.directive_items().collect();
    let mut clauses: Vec<_> = directives
        .iter()
        .flat_map(|(item, d)| d.clauses.iter().map(move |clause| (*item, *d, clause)))
        .collect();
    clauses.retain(|(item, _, clause)| !syntax.protects(item, clause));
    clauses.sort_by_key(|(_, _, clause)| clause.name == "map" || clause.name.starts_with("copy"));

    let mut all = Vec::new();
    for (_, directive, clause) in &clauses {
        let changes = changed_clause(syntax, directive, clause).into_iter();
        all.extend(changes.map(|change| change.blaming(Cause::of_clause(directive, clause))));
    }
    for (_, directive, clause) in &clauses {
        let description = format!("`{}` removed from `{}`", syntax.quote(&clause.span), directive.name());
        let position = if clause.items.is_empty() { 0 } else { all.len() };
        all.insert(
            position,
            control(description, format!("remove {}", clause.name), syntax.element(&clause.span))
                .blaming(Cause::of_clause(directive, clause)),
        );
    }
    for (item, directive) in &directives {
        if !directive.offloads() && !directive.closes && !syntax.prevents_races(item) {
            let description = format!("`{}` removed", syntax.quote(&directive.span));
            all.push(
                control(description, format!("remove {}", directive.name()), syntax.without_directive(item))
                    .blaming(Cause::of_directive(directive)),
            );
        }
        let shorter = syntax.fewer_constructs(item).into_iter();
        all.extend(shorter.map(|cuts| {
            control(
                format!("`{}` shortened to its outer constructs", directive.name()),
                "fewer constructs",
                cuts,
            )
            .blaming(Cause::of_directive(directive))
        }));
    }
    all.extend(declared_allocations(syntax));
    all.extend(fixed_arrays(syntax));
    let names = NameTable::new(syntax);
    for member in
        names.entities.iter().filter(|entity| *entity.role() == Role::Member && entity.uses.is_empty())
    {
        let description = format!("the unused member `{}` removed", String::from_utf8_lossy(&member.name));
        all.extend(
            names
                .erase(member)
                .map(|cuts| control(description, "remove member", cuts).blaming(Cause::Member)),
        );
    }
    all.extend(directives.iter().flat_map(|(_, directive)| additions(directive)));

    let offered = |pass| offers(syntax, Caution { unwitnessed: false, at_run_time: true }, pass);
    for edit in [SourcePass::Expressions, SourcePass::InnerStatements].into_iter().flat_map(offered) {
        let [Cut::Text(span, text)] = &edit.cuts[..] else { continue };
        if syntax.is_in_region(span) {
            let old = syntax.quote(span);
            all.push(match &text[..] {
                [] => control(format!("`{old}` removed"), "remove statement", edit.cuts),
                new => control(
                    format!("`{}` instead of `{old}`", String::from_utf8_lossy(new)),
                    "simpler expression",
                    edit.cuts,
                ),
            });
        }
    }
    all
}

fn changed_clause(syntax: &Syntax, directive: &WrittenDirective, clause: &WrittenClause) -> Vec<ControlCuts> {
    let (old, place) = (syntax.quote(&clause.span), directive.name());
    let mut changes = Vec::new();
    for cuts in syntax.plainer_lists(clause) {
        let what = syntax.quote(&cuts[0].span(syntax));
        let description = format!("`{}` removed from `{old}` on `{place}`", what.trim_end_matches(','));
        changes.push(control(description, format!("simplify {}", clause.name), cuts));
    }
    let (word, new) = match (&*clause.name, clause.modifiers.last()) {
        ("map", Some(kind)) => (kind.clone(), "tofrom"),
        ("copyin" | "copyout" | "create" | "present", None) => {
            (clause.span.start..clause.span.start + clause.name.len(), "copy")
        }
        _ => return changes,
    };
    if directive.body() != Body::Nothing {
        let description = format!("`{new}` instead of `{}` in `{old}` on `{place}`", syntax.quote(&word));
        changes.push(control(
            description,
            format!("{} -> {new}", syntax.quote(&word).to_lowercase()),
            [Cut::replace(word, new)],
        ));
    }
    changes
}

/// Sizes that the directive leaves to the compiler.
fn additions(directive: &WrittenDirective) -> Vec<ControlCuts> {
    let clauses = directive.leaves().flat_map(|leaf| match leaf {
        Leaf::Teams => &["num_teams(1)", "thread_limit(1)"][..],
        Leaf::Parallel => &["num_threads(1)"],
        Leaf::AccParallel | Leaf::AccKernels => &["num_gangs(1)", "vector_length(32)"],
        Leaf::AccLoop => &["seq"],
        _ => &[],
    });
    let add = |clause: &&str| {
        let name = clause.split('(').next().unwrap_or(clause);
        let cut = Cut::replace(directive.head.end..directive.head.end, format!(" {clause}"));
        let description = format!("`{clause}` added to `{}`", directive.name());
        (!directive.closes && !directive.has_clause(name))
            .then(|| control(description, format!("add {name}"), [cut]))
    };
    clauses.filter_map(add).collect()
}

/// Takes away each privatisation that keeps threads apart. That is no control, but its success can confirm a known bug.
pub(super) fn shared_instead(syntax: &Syntax) -> Vec<ControlCuts> {
    let mut all = Vec::new();
    for (item, directive) in syntax.directive_items() {
        let private = directive.clauses.iter().filter(|clause| clause.name.ends_with("private"));
        all.extend(private.filter(|clause| syntax.protects(item, clause)).map(|clause| {
            let description = format!("`{}` removed from `{}`", syntax.quote(&clause.span), directive.name());
            let cause =
                Cause::Clause { name: clause.name.clone(), construct: directive.name(), moves_data: true };
            control(description, format!("remove {}", clause.name), syntax.element(&clause.span))
                .blaming(cause)
        }));
    }
    all
}

/// Spells out what OpenACC implies: an allocatable in a `declare` directive gets its device copy as it is allocated.
fn declared_allocations(syntax: &Syntax) -> Option<ControlCuts> {
    let declarations = syntax.directives.iter().filter(|directive| directive.name() == "declare");
    let clauses = declarations.flat_map(|directive| &directive.clauses);
    let declared = clauses.filter(|clause| ["create", "device_resident"].contains(&&*clause.name));
    let declared =
        Vec::from_iter(declared.flat_map(|clause| clause.items.iter().map(move |item| (clause, item))));
    let (mut cuts, mut first) = (Vec::new(), None);
    for element in syntax.lists.iter().flat_map(|list| &list.elements).filter(|_| !declared.is_empty()) {
        let (Some(name), Some(statement)) = (syntax.code_in(element).first(), syntax.around(element).next())
        else {
            continue;
        };
        let keyword = syntax.code_in(&statement.span).first().map(|token| syntax.name_at(&token.span));
        let found = declared.iter().find(|(_, item)| syntax.name_at(item) == syntax.name_at(&name.span));
        if let Some((clause, item)) = found.filter(|_| keyword.as_deref() == Some(b"allocate")) {
            let directive = format!("!$acc enter data create({})", syntax.quote(item));
            cuts.push(Cut::replace(statement.span.end..statement.span.end, format!("\n{directive}")));
            first = first.or(Some((directive, clause.name.clone())));
        }
    }
    let (directive, clause) = first?;
    let description = format!("`{directive}` added after `allocate`, as `declare {clause}` implies");
    Some(control(description, "add enter data", cuts).blaming(Cause::Declared { clause }))
}

/// Declares an allocatable of Fortran with the shape that its `allocate` statement or an assignment gives it.
fn fixed_arrays(syntax: &Syntax) -> Vec<ControlCuts> {
    let fixed = |definition: &Declarator| {
        let declaration = syntax.around(&definition.span).next()?;
        let tokens = syntax.code_in(&declaration.span);
        let attribute = tokens.iter().position(|token| syntax.name_at(&token.span) == b"allocatable")?;
        let name = syntax.name_at(&definition.name);
        let allocations = syntax.lists.iter().enumerate().filter(|(_, list)| {
            let statement = list.elements.first().and_then(|first| syntax.around(first).next());
            let keyword = statement
                .and_then(|item| syntax.code_in(&item.span).first())
                .map(|token| syntax.name_at(&token.span));
            matches!(keyword.as_deref(), Some(b"allocate" | b"deallocate"))
        });
        let (mut cuts, mut shape) = (
            vec![Cut::delete(tokens[attribute.checked_sub(1)?].span.start..tokens[attribute].span.end)],
            None,
        );
        for (index, list) in allocations {
            for (position, element) in list.elements.iter().enumerate() {
                let last = *lex::split(&syntax.text, syntax.code_in(element), b'%').last()?;
                if last
                    .first()
                    .is_some_and(|token| token.kind == TokenKind::Word && syntax.name_at(&token.span) == name)
                {
                    shape = shape.or(lex::hull(last));
                    cuts.push(Cut::Element(index, position));
                }
            }
        }
        let shape = shape.map(|shape| syntax.quote(&shape)).or_else(|| assigned_shape(syntax, &name))?;
        cuts.push(Cut::replace(definition.span.clone(), shape.clone()));
        Some(
            control(format!("`{shape}` of fixed shape instead of allocatable"), "allocatable -> fixed", cuts)
                .blaming(Cause::Allocatable),
        )
    };
    syntax
        .definitions
        .iter()
        .filter(|found| syntax.language_at(found.name.start) == Language::Fortran)
        .filter_map(fixed)
        .collect()
}

/// `name(N)`, if `name` is assigned an array constructor of `N` values.
fn assigned_shape(syntax: &Syntax, name: &[u8]) -> Option<String> {
    syntax.tokens.iter().filter(|token| syntax.name_at(&token.span) == name).find_map(|token| {
        let statement = syntax.around(&token.span).next()?;
        let [target, equals, open, values @ .., _] = syntax.code_in(&statement.span) else { return None };
        let assigns = target.span == token.span
            && [equals, open].map(|token| syntax.slice(&token.span)) == [b"=", b"["];
        assigns.then(|| {
            format!("{}({})", syntax.quote(&token.span), lex::split(&syntax.text, values, b',').len())
        })
    })
}
