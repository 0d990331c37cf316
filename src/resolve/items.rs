//! The items of data clauses, and the mappers that expand them.

use std::rc::Rc;

use super::{
    Rule,
    core::{Base, DataAction, DataItem, IfAbsent, Lvalue, Move},
    resolver::Resolver,
};
use crate::ir::{
    Clause, Directive, Flag, Indirection, ListKind, Modifier, Part, Path, RecordId, Scope, Step, Subscript,
    Type, VarId,
};

/// What a clause does to its items, if it is one that maps or moves data.
pub(super) fn action(kind: ListKind, modifiers: &[Modifier]) -> Option<DataAction> {
    use ListKind::*;
    let plain = DataAction {
        always: modifiers.contains(&Modifier::Always),
        zero: modifiers.contains(&Modifier::Zero),
        read_only: modifiers.contains(&Modifier::Readonly),
        presence: if modifiers.contains(&Modifier::Present) { IfAbsent::Require } else { IfAbsent::Create },
        ..DataAction::default()
    };
    Some(match kind {
        MapTo | Copyin | UpdateDevice => DataAction { to: true, ..plain },
        MapFrom | Copyout | UpdateHost => DataAction { from: true, ..plain },
        MapTofrom | Copy => DataAction { to: true, from: true, ..plain },
        MapAlloc | MapRelease | Create | Delete => plain,
        MapDelete => DataAction { force: true, ..plain },
        Present => DataAction { presence: IfAbsent::Require, ..plain },
        NoCreate => DataAction { presence: IfAbsent::Ignore, ..plain },
        Attach | Detach => DataAction { pointer_only: true, ..plain },
        _ => return None,
    })
}

impl Resolver<'_> {
    /// The items of every clause on `directive` that maps or moves data.
    pub(super) fn items(&mut self, directive: &Directive) -> Result<Vec<DataItem>, Rule> {
        let mut items = Vec::new();
        let mut seen: Vec<&Path> = Vec::new();
        for clause in &directive.clauses {
            let Clause::List { kind, modifiers, items: paths } = clause else { continue };
            let Some(mut action) = action(*kind, modifiers) else { continue };
            Rule::Dialect.require(
                self.is_openmp()
                    || modifiers.iter().all(|m| matches!(m, Modifier::Zero | Modifier::Readonly)),
            )?;
            action.force |= directive.has_flag(Flag::Finalize);
            let motion = matches!(kind, ListKind::UpdateDevice | ListKind::UpdateHost);
            for path in paths {
                Rule::ClauseConflict.require(!seen.contains(&path))?;
                // OpenACC gives clauses no order, so nothing says that a parent arrives before its member's target.
                let nested = seen.iter().any(|other| leads_to(other, path) || leads_to(path, other));
                Rule::Attachment.require(self.is_openmp() || motion || !nested)?;
                // Items in one array must name the same elements, and Fortran's members may count as in it.
                let splits_array = seen.iter().any(|other| part_within_array(other, path));
                Rule::ClauseConflict.require(!(splits_array && self.is_openmp() && self.is_fortran()))?;
                seen.push(path);
                if action.from {
                    self.check_writable(path.var)?;
                }
                if !action.pointer_only || !path.steps.is_empty() {
                    self.check_item_form(path, motion && !directive.as_routine)?;
                }
                let mut item = match action.pointer_only {
                    true => self.pointer_item(path, action)?,
                    false => self.item(path, action, modifiers.contains(&Modifier::Mapper))?,
                };
                if directive.as_routine {
                    self.check_routine_item(path, action)?;
                    // A routine is given an address, so it knows of no pointer to attach.
                    item.base = item.base.filter(|_| action.pointer_only);
                }
                items.push(item);
            }
        }
        Ok(items)
    }

    fn check_routine_item(&self, path: &Path, action: DataAction) -> Result<(), Rule> {
        let variable = self.variable(path.var)?;
        let optional = variable.scope.is_optional();
        // Fortran's routines take intrinsic types, and could be handed a packed temporary.
        let whole = self.program.designate(path).is_some_and(|d| {
            d.section_rank == 0
                && !d.ty.is_assumed_shape()
                && d.ty.indirection() != Some(Indirection::Pointer)
        });
        let intrinsic = self.program.data_of(path).is_some_and(|(element, _)| element.scalar().is_some());
        Rule::ClauseItem
            .require(!optional && (!self.is_fortran() || action.pointer_only || (whole && intrinsic)))
    }

    /// A section comes last in an item, and has a stride only in an update.
    fn check_item_form(&self, path: &Path, strides: bool) -> Result<(), Rule> {
        let variable = self.variable(path.var)?;
        Rule::ClauseItem.require(variable.scope != Scope::Counter)?;
        for (position, step) in path.steps.iter().enumerate() {
            let Step::Select(subscripts) = step else { continue };
            let open = subscripts.iter().any(|subscript| !matches!(subscript, Subscript::At(_)));
            let strided = subscripts.iter().any(|s| matches!(s, Subscript::Range { stride: 2.., .. }));
            Rule::ClauseItem.require(!open || position + 1 == path.steps.len())?;
            // OpenACC may copy the gaps, and has no strides in C.
            Rule::NotContiguous.require(!strided || (strides && self.is_openmp()))?;
            if let Some((slowest, faster)) = subscripts.split_last().filter(|_| open && !self.is_openmp()) {
                // Outside an update, only one dimension may be partial (2.7.1). In C the text shows only ranges.
                let is_range = self.is_fortran() || !matches!(slowest, Subscript::At(_));
                let is_whole = |own: &Subscript| match own {
                    Subscript::All => true,
                    Subscript::Range { .. } => strides,
                    Subscript::At(_) => strides && self.is_fortran(),
                };
                Rule::ClauseItem.require(is_range && faster.iter().all(is_whole))?;
            }
        }
        // OpenACC's update takes no Fortran member with subscripts if a parent has them too.
        let selections = path.steps.iter().filter(|step| matches!(step, Step::Select(_))).count();
        Rule::ClauseItem.require(selections < 2 || !strides || self.is_openmp() || !self.is_fortran())?;
        let bare_c_pointer =
            !self.is_fortran() && path.steps.is_empty() && variable.ty.indirection().is_some();
        Rule::ClauseItem.require(!bare_c_pointer)
    }

    fn pointer_item(&mut self, path: &Path, action: DataAction) -> Result<DataItem, Rule> {
        let is_reference =
            self.program.designate(path).is_some_and(|d| d.section_rank == 0 && d.ty.indirection().is_some());
        // Only `declare` gives a pointer variable a copy on the device, and Fortran attaches that by itself.
        let is_declared = self.variable(path.var)?.declared.is_some() && !self.is_fortran();
        Rule::ClauseItem.require(is_reference && (is_declared || !path.steps.is_empty()))?;
        let (pointer, ty) = self.place(path)?;
        let (data, cells) = (pointer.clone().then(Move::Follow), self.cells(ty.element())?);
        let base = Some(Base { pointer, mappable: false });
        Ok(DataItem { data, cells, action, base, container: None, through: None, parts: None })
    }

    /// An item with the mapper that applies to it.
    pub(super) fn item(
        &mut self,
        path: &Path,
        action: DataAction,
        named_mapper: bool,
    ) -> Result<DataItem, Rule> {
        let mut item = self.plain_item(path, action)?;
        let (element, _) = self.program.data_of(path).ok_or(Rule::Malformed)?;
        let mapper = match element {
            Type::Record(id) => self.program.records[id].mapper.as_ref().map(|mapper| (*id, mapper)),
            _ => None,
        };
        Rule::ClauseItem.require(!named_mapper || mapper.is_some_and(|(_, mapper)| mapper.named))?;
        // A named mapper's type must be the item's, and a C array's type is not its elements'.
        let is_array = self.program.designate(path).is_some_and(|d| d.section_rank == 0 && d.ty.rank() > 0);
        Rule::ClauseItem.require(!named_mapper || !is_array || self.is_fortran())?;
        match mapper {
            Some((id, mapper)) if mapper.named == named_mapper => {
                // Only the map type is said to reach a mapper's clauses (5.8.3).
                Rule::ClauseItem.require(!action.always)?;
                item.parts = Some((mapper.var, self.mapper_parts(id, action)?))
            }
            // Implementations differ on whether a member's default mapper applies through its parent.
            _ => Rule::ClauseItem.require(!self.members_have_mapper(element))?,
        }
        Ok(item)
    }

    /// An item as the predefined mapper maps it.
    pub(super) fn plain_item(&mut self, path: &Path, action: DataAction) -> Result<DataItem, Rule> {
        let variable = self.variable(path.var)?;
        let (data, element, _) = self.data(path)?;
        let followed = data.moves.iter().rposition(|step| matches!(step, Move::Follow));
        let prefix = |moves: usize| Lvalue { var: path.var, moves: data.moves[..moves].to_vec() };
        let after = followed.map_or(0, |position| position + 1);
        let member = data.moves[after..].iter().position(|step| matches!(step, Move::Offset(_)));
        let own_reference = followed == Some(0);
        let base = followed.filter(|_| !own_reference || variable.declared.is_some()).map(|position| Base {
            pointer: prefix(position),
            mappable: position > 0
                && data.moves[..position].iter().all(|step| matches!(step, Move::Offset(_))),
        });
        let fortran_pointer = self.is_fortran() && variable.ty.indirection() == Some(Indirection::Pointer);
        Ok(DataItem {
            container: member.map(|position| prefix(after + position)),
            through: (own_reference && fortran_pointer).then_some(path.var),
            cells: self.cells(element)?,
            data,
            action,
            base,
            parts: None,
        })
    }

    /// The item that OpenACC's `declare` makes of a procedure's variable.
    pub(super) fn declared_item(&mut self, var: VarId, kind: ListKind) -> Result<DataItem, Rule> {
        let action = action(kind, &[]).ok_or(Rule::Declaration)?;
        if action.from {
            self.check_writable(var)?;
        }
        self.plain_item(&var.into(), action)
    }

    /// A mapper's items, with their map types decayed by that of the clause that invokes it.
    fn mapper_parts(&mut self, id: RecordId, outer: DataAction) -> Result<Rc<[DataItem]>, Rule> {
        let mapper = self.program.records[&id].mapper.as_ref().ok_or(Rule::Malformed)?;
        let variable = self.declaration(mapper.var)?;
        Rule::Malformed.require(variable.ty == Type::Record(id) && variable.scope == Scope::Inner)?;
        self.scoped(|resolver| {
            resolver.context.inner = vec![mapper.var];
            let mut parts = Vec::new();
            for clause in &mapper.clauses {
                use ListKind::{MapAlloc, MapFrom, MapTo, MapTofrom};
                let Clause::List { kind: kind @ (MapTo | MapFrom | MapTofrom | MapAlloc), modifiers, items } =
                    clause
                else {
                    return Err(Rule::ClausePlacement);
                };
                Rule::ClauseItem.require(modifiers.is_empty() && !items.is_empty())?;
                let own = action(*kind, &[]).unwrap_or_default();
                let action = DataAction {
                    to: outer.to && own.to,
                    from: outer.from && own.from,
                    implicit: false,
                    ..outer
                };
                for path in items {
                    let mut only_itself = true;
                    Part::Path(path)
                        .walk(&mut |part| only_itself &= part.var().is_none_or(|var| var == mapper.var));
                    Rule::ClauseItem.require(only_itself)?;
                    resolver.check_item_form(path, false)?;
                    parts.push(match path.steps.is_empty() {
                        true if resolver.members_have_mapper(&variable.ty) => return Err(Rule::ClauseItem),
                        true => resolver.plain_item(path, action)?,
                        false => resolver.item(path, action, false)?,
                    });
                }
            }
            Rule::ClausePlacement.require(!parts.is_empty()).map(|()| parts.into())
        })
    }

    /// A mapper must be well formed even if nothing invokes it.
    pub(super) fn check_mapper(&mut self, id: RecordId) -> Result<(), Rule> {
        let Some(mapper) = &self.program.records[&id].mapper else { return Ok(()) };
        Rule::Dialect.require(self.is_openmp())?;
        let items: Vec<&Path> = mapper.clauses.iter().flat_map(Clause::items).collect();
        Rule::ClauseConflict
            .require((0..items.len()).all(|position| !items[..position].contains(&items[position])))?;
        let parts = self.mapper_parts(id, DataAction::default())?;
        // It must map the variable or an element of it, which a C member's pointee may not count as.
        let in_variable = |part: &DataItem| !part.data.moves.iter().any(|step| matches!(step, Move::Follow));
        Rule::ClauseItem.require(self.is_fortran() || parts.iter().any(in_variable))
    }

    pub(super) fn has_mapper(&self, ty: &Type) -> bool {
        let Type::Record(id) = ty.base() else { return false };
        self.program.records.get(id).is_some_and(|record| record.mapper.is_some())
            || self.members_have_mapper(ty.base())
    }

    fn members_have_mapper(&self, ty: &Type) -> bool {
        let Type::Record(id) = ty else { return false };
        // Looking only at earlier records ends the search even in a malformed tree.
        let earlier = |ty: &Type| matches!(ty.base(), Type::Record(inner) if inner < id);
        let record = self.program.records.get(id);
        record.is_some_and(|record| {
            record.fields.iter().any(|field| earlier(&field.ty) && self.has_mapper(&field.ty))
        })
    }
}

/// Whether one path goes on through an element of an array, and the other names that array otherwise.
fn part_within_array(one: &Path, other: &Path) -> bool {
    let shared = one.steps.iter().zip(&other.steps).take_while(|(a, b)| a == b).count();
    one.var == other.var
        && [one, other].iter().any(|path| matches!(path.steps[shared..], [Step::Select(_), _, ..]))
}

/// Whether `inner` is a member or pointee of something in `outer`.
fn leads_to(outer: &Path, inner: &Path) -> bool {
    let section = matches!(outer.steps.last(), Some(Step::Select(subscripts)) if subscripts.iter().any(|s| !matches!(s, Subscript::At(_))));
    let stem = &outer.steps[..outer.steps.len() - usize::from(section)];
    outer.var == inner.var
        && inner.steps.len() > outer.steps.len()
        && inner.steps.starts_with(stem)
        && inner.steps[stem.len()..]
            .iter()
            .enumerate()
            .any(|(at, step)| at > 0 || matches!(step, Step::Member(_)))
}
