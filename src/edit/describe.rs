//! What an edit does, in words.

use super::change::{ClauseSite, Restatement, Rewrite};
use super::holder::Holder;
use super::{clauses, kinds, query};
use crate::ir::{
    Bearer, Clause, Directive, Expr, Extent, Indirection, Leaf, NodeId, Placement, ProcId, Program, RecordId,
    Scope, Stmt, StmtKind, Type, VarId,
};
use crate::{emit, form};

/// What `change` did to make `edited`: with the program's own names and text, and without names and
/// numbers. Only an edit that applies is sure to name nothing that is gone.
pub(super) fn words(change: &Rewrite, program: &Program, edited: Option<&Program>) -> (String, String) {
    let words = edited.and_then(|edited| Words { program, edited }.of(change));
    words.unwrap_or_else(|| ("no change".to_owned(), "none".to_owned()))
}

struct Words<'p> {
    program: &'p Program,
    edited: &'p Program,
}

fn same(text: &str) -> (String, String) {
    (text.to_owned(), text.to_owned())
}

impl Words<'_> {
    fn of(&self, change: &Rewrite) -> Option<(String, String)> {
        use Rewrite::*;
        Some(match change {
            Slice { observation: node, .. } | Isolate(node) => {
                (format!("only what {} needs kept", self.quote(*node)?), "slice".into())
            }
            Prefix { until, .. } => (
                format!("initial values in place of what precedes {}", self.quote(*until)?),
                "replace prefix".into(),
            ),
            Remove(nodes) => match nodes[..] {
                [node] => (format!("{} removed", self.quote(node)?), format!("remove {}", self.noun(node)?)),
                _ => (format!("{} statements removed", nodes.len()), "remove statements".into()),
            },
            Unwrap(node) => match self.stmt(*node)?.kind {
                StmtKind::Loop(_) => {
                    (format!("only the first iteration of {}", self.quote(*node)?), "first iteration".into())
                }
                StmtKind::Construct { .. } => {
                    (format!("{} removed", self.quote(*node)?), format!("remove {}", self.noun(*node)?))
                }
                _ => (
                    format!("{} replaced by its body", self.quote(*node)?),
                    format!("unwrap {}", self.noun(*node)?),
                ),
            },
            TakeOtherwise(node) => {
                (format!("{} replaced by its other branch", self.quote(*node)?), "unwrap if".into())
            }
            Serialise(node) => (format!("`{}` run by one thread", self.noun(*node)?), "serialise".into()),
            Inline(node) => (format!("{} inlined", self.quote(*node)?), "inline".into()),
            Leaves { node, from, to } => {
                let names = |leaves: &[Leaf]| emit::constructs(self.program, &Directive::new(leaves, []));
                if to.is_empty() {
                    (
                        format!("`{}` removed from `{}`", names(from), self.noun(*node)?),
                        format!("remove {}", names(from)),
                    )
                } else {
                    (
                        format!("`{}` instead of `{}`", names(to), names(from)),
                        format!("{} -> {}", names(from), names(to)),
                    )
                }
            }
            Merge(node) => (
                format!("`{}` joined with the construct inside it", self.noun(*node)?),
                "join constructs".into(),
            ),
            Split(node, leaf) => {
                let inner = emit::constructs(self.program, &Directive::new([*leaf], []));
                (format!("`{}` split before `{inner}`", self.noun(*node)?), format!("split before {inner}"))
            }
            Rewrite::Entry(crate::ir::EntryPoint::Main) => same("the code moved into the main program"),
            Rewrite::Entry(_) => same("the code moved from the main program into a procedure"),
            ResetForm(_, None) => same("everything written plainly"),
            ResetForm(bearer, Some(name)) => {
                let words = form::recipe(name)?.reset;
                let place = match *bearer {
                    None | Some(Bearer::Program) => return Some(same(words)),
                    Some(Bearer::Statement(node)) => self.quote(node)?,
                    Some(Bearer::Variable(var)) => format!("`{}`", self.name(var)?),
                    Some(Bearer::Record(id)) => format!("`{}`", self.record(id)?),
                    Some(Bearer::Procedure(id)) => format!("`{}`", self.procedure(id)?),
                };
                (format!("{place}: {words}"), words.into())
            }
            ReplaceExpr { node, from, to, .. } => {
                let text = |expr| emit::expression(self.program, expr);
                let place = self.noun(*node)?;
                let kind = format!("{} -> {} in {place}", expression_noun(from), expression_noun(to));
                // A section is written with other numbers than those that the tree holds.
                if let Some(edited) =
                    query::find(self.edited, *node).filter(|stmt| stmt.directive().is_some())
                {
                    return Some((
                        format!(
                            "`{}` instead of {}",
                            emit::statement(self.edited, edited),
                            self.quote(*node)?
                        ),
                        kind,
                    ));
                }
                (format!("`{}` instead of `{}` in {}", text(to), text(from), self.quote(*node)?), kind)
            }
            Restate(None, form) => same(form_words(*form)),
            Restate(Some(node), form) => {
                (format!("{}: {}", self.quote(*node)?, form_words(*form)), form_words(*form).into())
            }
            Cap(Some(size), limit) => (
                format!("the size {limit} instead of {}", self.program.sizes.get(size)?),
                "smaller size".into(),
            ),
            Cap(None, limit) => (format!("no size above {limit}"), "smaller sizes".into()),
            HalveSizes => ("every size halved".into(), "smaller sizes".into()),
            DropHints(None) => same("every hint removed"),
            DropHints(Some(node)) => match &self.stmt(*node)?.kind {
                StmtKind::Atomic { hints, .. } => {
                    let hint = hints.first()?;
                    (format!("`{}` removed from `atomic`", hint.text), format!("remove {}", hint.keyword()))
                }
                _ => (format!("the hints removed from `{}`", self.noun(*node)?), "remove hints".into()),
            },
            RemoveClause(Some(site), clause) => {
                let (text, name) = self.clause(*site, clause)?;
                let name = if let Clause::Hint(hint) = clause { hint.keyword() } else { &name };
                (format!("`{text}` removed from {}", self.site(*site)?), format!("remove {name}"))
            }
            RemoveClause(None, clause) => {
                let has_it =
                    |stmt: &&Stmt| query::clauses(stmt).iter().any(|own| clauses::same_kind(own, clause));
                let (_, name) = self.clause(
                    ClauseSite::Node(self.program.statements().into_iter().find(has_it)?.id),
                    clause,
                )?;
                (format!("every `{name}` clause removed"), format!("remove every {name}"))
            }
            ReplaceClause { site, from, to } => {
                let ((old, old_name), (new, new_name)) = (self.clause(*site, from)?, self.clause(*site, to)?);
                (
                    format!("`{new}` instead of `{old}` on {}", self.site(*site)?),
                    format!("{old_name} -> {new_name}"),
                )
            }
            AddClause(nodes, clause) => {
                let (text, name) = self.clause(ClauseSite::Node(*nodes.first()?), clause)?;
                let places: Option<Vec<_>> =
                    nodes.iter().map(|node| self.site(ClauseSite::Node(*node))).collect();
                let everywhere = if nodes.len() > 1 { " everywhere" } else { "" };
                (format!("`{text}` added to {}", places?.join(" and ")), format!("add {name}{everywhere}"))
            }
            MoveClause { from, to, clause } => {
                let (text, name) = self.clause(ClauseSite::Node(*from), clause)?;
                (
                    format!("`{text}` moved from `{}` to `{}`", self.noun(*from)?, self.noun(*to)?),
                    format!("move {name}"),
                )
            }
            RemoveItem { site, clause, item } => {
                let (_, name) = self.clause(*site, clause)?;
                let item = emit::path(self.program, item);
                (format!("`{item}` removed from `{name}` on {}", self.site(*site)?), format!("remove {name}"))
            }
            Unlist(_, var) => (format!("`{}` removed from clauses", self.name(*var)?), "unlist".into()),
            ReplacePath { node, from, to } => {
                let kind = match to.steps.len().cmp(&from.steps.len()) {
                    std::cmp::Ordering::Less => "part -> whole",
                    std::cmp::Ordering::Equal => "other section",
                    std::cmp::Ordering::Greater => "whole -> part",
                };
                let text = |path| emit::path(self.program, path);
                (
                    format!("`{}` instead of `{}` in `{}`", text(to), text(from), self.noun(*node)?),
                    kind.into(),
                )
            }
            RemoveMapper(record) => {
                (format!("{} removed", self.site(ClauseSite::Mapper(*record))?), "remove mapper".into())
            }
            Atomise(node, var) => (
                format!(
                    "atomic updates of `{}` instead of its reduction on `{}`",
                    self.name(*var)?,
                    self.noun(*node)?
                ),
                "reduction -> atomic".into(),
            ),
            SumUp(var) => {
                (format!("`+` as the operator that combines `{}`", self.name(*var)?), "operator -> +".into())
            }
            Erase(holder) => self.redeclared(holder, "removed", "remove declaration"),
            Fix(holder) => {
                let old = storage_noun(holder.ty(self.program)?);
                self.redeclared(
                    holder,
                    &format!("of fixed shape instead of {old}"),
                    &format!("{old} -> fixed"),
                )
            }
            Indirect(holder, kind) => {
                let (old, new) = (storage_noun(holder.ty(self.program)?), indirection_noun(*kind));
                self.redeclared(holder, &format!("{new} instead of {old}"), &format!("{old} -> {new}"))
            }
            DropDimension(holder, _) if holder.ty(self.program)?.rank() == 1 => {
                self.redeclared(holder, "scalar instead of an array", "array -> scalar")
            }
            Scalarise(var) => {
                self.redeclared(&Holder::Var(*var), "scalar instead of an array", "array -> scalar")
            }
            DropDimension(holder, _) => self.redeclared(holder, "with one dimension fewer", "lower rank"),
            Rebound(Some(holder)) => self.redeclared(holder, "with lower bounds of 1", "plain lower bounds"),
            Rebound(None) => same("lower bounds of 1 everywhere"),
            Retype { only, from, to } => {
                let [from, to] = [from, to].map(|ty| format!("{ty:?}").to_lowercase());
                let (what, kind) = (format!("of type {to} instead of {from}"), format!("{from} -> {to}"));
                match only {
                    Some(holder) => self.redeclared(holder, &what, &kind),
                    None => (format!("everything {what}"), format!("{kind} everywhere")),
                }
            }
            RemoveAttribute(var, attribute) => self.redeclared(
                &Holder::Var(*var),
                &format!("without `{attribute}`"),
                &format!("remove attribute {attribute}"),
            ),
            Localise(var) => {
                let old = if matches!(self.program.vars.get(var)?.scope, Scope::Dummy(..)) {
                    "dummy"
                } else {
                    "global"
                };
                (format!("`{}` local instead of {old}", self.name(*var)?), format!("{old} -> local"))
            }
            Dissolve(var) => {
                (format!("the members of `{}` as variables", self.name(*var)?), "members -> variables".into())
            }
            Flatten(record) => (
                format!("`{}` replaced by its only member", self.record(*record)?),
                "record -> member".into(),
            ),
            Substitute(var, path) => (
                format!("`{}` instead of `{}`", emit::path(self.program, path), self.name(*var)?),
                "substitute".into(),
            ),
            Declare(var, None) => {
                (format!("`{}` not declared for the device", self.name(*var)?), "remove declare".into())
            }
            Declare(var, Some(kind)) => {
                let (text, name) = self
                    .clause_on(&Directive::new([Leaf::AccData], []), &Clause::list(*kind, [(*var).into()]));
                (format!("`{}` declared by `{text}`", self.name(*var)?), format!("declare -> {name}"))
            }
            RemoveProcedure(id) => {
                (format!("`{}` removed with its calls", self.procedure(*id)?), "remove procedure".into())
            }
            Place(id, placement) => {
                let new = match placement {
                    Placement::Module if query::is_fortran(self.program) => "a module procedure",
                    Placement::Module => "a static function",
                    Placement::Internal => "an internal procedure",
                    Placement::External => "an external procedure in the same file",
                };
                (format!("`{}` as {new}", self.procedure(*id)?), format!("procedure -> {new}"))
            }
            Routine(id, None) => {
                (format!("`{}` not declared for the device", self.procedure(*id)?), "remove routine".into())
            }
            Routine(id, Some(level)) => {
                let level = format!("{level:?}").to_lowercase();
                (format!("`{}` as a `{level}` routine", self.procedure(*id)?), format!("routine -> {level}"))
            }
            Version(version) => (format!("the spellings of version {version}"), "older spelling".into()),
            RemoveUnused => same("unused declarations removed"),
            ShareCounters => same("loop counters shared"),
        })
    }

    /// The words for a change of a declaration, which show it if they can.
    fn redeclared(&self, holder: &Holder, what: &str, kind: &str) -> (String, String) {
        let name = holder.name(self.program);
        let Holder::Var(var) = *holder else {
            return (format!("the member `{name}` {what}"), format!("member: {kind}"));
        };
        let both = || [self.program, self.edited].map(|program| emit::declaration(program, var));
        match self.edited.vars.contains_key(&var).then(both) {
            Some([old, new]) if old != new => (format!("`{new}` instead of `{old}`"), kind.into()),
            _ => (format!("`{name}` {what}"), kind.into()),
        }
    }

    fn stmt(&self, node: NodeId) -> Option<&Stmt> {
        query::find(self.program, node)
    }

    fn quote(&self, node: NodeId) -> Option<String> {
        Some(format!("`{}`", emit::statement(self.program, self.stmt(node)?)))
    }

    /// A directive's constructs, or the kind of any other statement.
    fn noun(&self, node: NodeId) -> Option<String> {
        let stmt = self.stmt(node)?;
        let constructs = stmt.directive().map(|directive| emit::constructs(self.program, directive));
        constructs.or_else(|| Some(kinds::profile(self.program, stmt).0.to_owned()))
    }

    fn site(&self, site: ClauseSite) -> Option<String> {
        Some(match site {
            ClauseSite::Node(node) => format!("`{}`", self.noun(node)?),
            ClauseSite::Mapper(record) => format!("the mapper of `{}`", self.record(record)?),
        })
    }

    /// A clause as written, and without its items and numbers.
    fn clause(&self, site: ClauseSite, clause: &Clause) -> Option<(String, String)> {
        clause.items().iter().try_for_each(|item| self.program.designate(item).map(drop))?;
        Some(match site {
            ClauseSite::Node(node) => self.clause_on(self.stmt(node)?.directive()?, clause),
            ClauseSite::Mapper(_) => self.clause_on(&Directive::new([Leaf::Target], []), clause),
        })
    }

    fn clause_on(&self, directive: &Directive, clause: &Clause) -> (String, String) {
        let text = emit::clause(self.program, directive, clause);
        let (keyword, arguments) = text.split_once('(').unwrap_or((&text, ""));
        let name = match clause {
            Clause::Hint(hint) => {
                hint.feature.split_once('.').map_or(&*hint.feature, |(_, name)| name).to_owned()
            }
            Clause::Defaultmap(..) => text.clone(),
            Clause::Flag(_) if !arguments.contains('(') => text.clone(),
            Clause::List { .. } => match arguments.split_once(": ") {
                Some((words, _)) => format!("{keyword}({})", words.split('(').next().unwrap_or(words)),
                None => keyword.to_owned(),
            },
            _ => keyword.to_owned(),
        };
        let name = if name.is_empty() { emit::constructs(self.program, directive) } else { name };
        (text, name)
    }

    fn name(&self, var: VarId) -> Option<&str> {
        Some(&self.program.vars.get(&var)?.name)
    }

    fn record(&self, id: RecordId) -> Option<&str> {
        Some(&self.program.records.get(&id)?.name)
    }

    fn procedure(&self, id: ProcId) -> Option<&str> {
        Some(&self.program.procedures.get(&id)?.name)
    }
}

fn indirection_noun(kind: Indirection) -> &'static str {
    match kind {
        Indirection::Allocatable => "allocatable",
        Indirection::Pointer => "pointer",
    }
}

fn storage_noun(ty: &Type) -> &'static str {
    match ty {
        Type::Reference { kind, .. } => indirection_noun(*kind),
        Type::Array { dims, .. } if dims.iter().any(|dim| dim.extent == Extent::Assumed) => "assumed-shape",
        _ => "automatic",
    }
}

fn expression_noun(expr: &Expr) -> &'static str {
    match expr {
        Expr::Literal(..) | Expr::Scaled(..) | Expr::Size(_) => "constant",
        Expr::Read(_) => "variable",
        _ => "expression",
    }
}

fn form_words(form: Restatement) -> &'static str {
    match form {
        Restatement::Sum => "a sum instead of a checksum",
        Restatement::WholeChecksum => "a checksum of whole numbers",
        Restatement::SmallValues => "small values instead of wide ones",
        Restatement::WholeNumbers => "whole numbers instead of fractions and exponents",
        Restatement::ConstantFill => "one initial value for all elements",
        Restatement::SmallFill => "smaller initial values",
        Restatement::Assignment => "a plain assignment instead",
        Restatement::NotAtomic => "not atomic",
        Restatement::SimpleAtomic => "a plain atomic update or write instead",
        Restatement::PlainLoop => "an ordinary loop instead",
        Restatement::UnitStep => "a step of 1 instead",
        Restatement::FromOrigin => "counted from the first subscript",
        Restatement::JoinedLists => "its lists joined",
        Restatement::Directive => "a directive instead of a routine",
        Restatement::Routine => "a routine instead of a directive",
    }
}
