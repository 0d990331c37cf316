//! The items that put data on the device, and how clauses list them.

use crate::{
    generate::{
        data::{Access, Datum},
        generator::Generator,
    },
    ir::{Clause, Indirection, ListKind, Modifier, Path, Step, Trait, Type, VarId},
    oracle::{Presence, Readable},
};

/// One item of a data clause.
#[derive(Clone, Debug)]
pub(crate) struct Planned {
    pub path: Path,
    /// How many items must be present before it can be attached.
    pub level: usize,
    /// The data stored in it, or mapped along with it.
    pub data: Vec<Datum>,
    /// Whether it holds nothing but one datum.
    pub exclusive: bool,
    pub named_mapper: bool,
    /// Whether only an `always` map gives it its allocation on the device.
    pub needs_always: bool,
}

impl Planned {
    pub(crate) fn clause(&self, kind: ListKind, mut modifiers: Vec<Modifier>) -> Clause {
        let enters =
            matches!(kind, ListKind::MapTo | ListKind::MapFrom | ListKind::MapTofrom | ListKind::MapAlloc);
        if self.needs_always && enters && !modifiers.contains(&Modifier::Always) {
            modifiers.push(Modifier::Always);
        }
        modifiers.extend(self.named_mapper.then_some(Modifier::Mapper));
        Clause::List { kind, modifiers, items: vec![self.path.clone()] }
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.data.iter().any(|datum| datum.access == Access::Constant)
    }
}

impl Generator<'_> {
    /// Items that map all of `data`: records whole or by member, and what their references lead to.
    pub(super) fn plan(&mut self, data: &[Datum]) -> Vec<Planned> {
        let mut planned: Vec<Planned> = Vec::new();
        for (position, first) in data.iter().enumerate() {
            let var = first.path.var;
            if data[..position].iter().any(|earlier| earlier.path.var == var) {
                continue;
            }
            let cut = self.cut(var);
            let windowless =
                self.state.data.iter().all(|datum| datum.path.var != var || datum.window.is_none());
            let deep = windowless && self.choices.wants(Trait::DeepMap, 40);
            for datum in data.iter().filter(|datum| datum.path.var == var) {
                let chain = self.chain(datum, cut, deep);
                let named_mapper = self.mapper_is_named(datum);
                for (level, path) in chain.iter().enumerate() {
                    let index = planned.iter().position(|item| item.path == *path).unwrap_or_else(|| {
                        let exclusive = datum.tail.is_empty() && (*path == self.item(datum));
                        planned.push(Planned {
                            path: path.clone(),
                            level,
                            data: Vec::new(),
                            exclusive,
                            named_mapper,
                            needs_always: self.program.is_resident_allocatable(var)
                                && self.choices.allows(Modifier::Always),
                        });
                        planned.len() - 1
                    });
                    planned[index].data.extend((level + 1 == chain.len()).then(|| datum.clone()));
                }
            }
        }
        planned
    }

    pub(super) fn mapper_is_named(&self, datum: &Datum) -> bool {
        self.mapper_of(datum).is_some_and(|mapper| mapper.named)
    }

    /// Whether only items that name a variable's members reach the mapper in it.
    pub(super) fn has_member_mapper(&self, var: VarId) -> bool {
        self.mapper_within(var).is_some_and(|(member, _)| member.is_some())
    }

    /// How many members deep a record variable's items go; it cannot change while they are present.
    fn cut(&mut self, var: VarId) -> usize {
        let Type::Record(id) = self.variable(var).ty else { return 0 };
        if self.has_member_mapper(var) {
            return 1;
        }
        let presence = self.survey_path(&var.into()).map(|survey| survey.presence);
        if presence == Some(Presence::Partial)
            || (presence == Some(Presence::Whole) && self.state.cuts.get(&var).is_some_and(|cut| *cut > 0))
        {
            return self.state.cuts.get(&var).copied().unwrap_or(0);
        }
        let apart = self.program.records[&id].mapper.is_none() && self.choices.wants(Trait::MemberItem, 22);
        let cut = if apart { self.choices.among(&[1, 1, 2, 3]) } else { 0 };
        if presence == Some(Presence::Absent) {
            self.state.cuts.insert(var, cut);
        }
        cut
    }

    /// The items on the way to a datum, outermost first; the last holds it.
    fn chain(&self, datum: &Datum, cut: usize, deep: bool) -> Vec<Path> {
        let program = &self.program;
        let mut chain = datum.holders.clone();
        chain.extend(datum.own_storage.then(|| self.item(datum)));
        let reference = |path: &Path| program.designate(path).and_then(|found| found.ty.indirection());
        let is_resident = self.variable(datum.path.var).has_lasting_device_copy();
        if self.has_mapper(datum) && cut > 0 {
            return vec![datum.path.prefix(1)];
        } else if self.has_mapper(datum) {
            chain.truncate(1);
        } else if is_resident && chain.len() > 1 {
            // The record is there already.
            chain.remove(0);
            return chain;
        } else if cut > 0 {
            let members = datum.path.steps.iter().take_while(|step| matches!(step, Step::Member(_))).count();
            let member = datum.path.prefix(members.min(cut));
            if reference(&member).is_some() {
                chain.remove(0);
            } else {
                chain[0] = member;
            }
        }
        while deep && chain.len() > 1 && chain.last().and_then(reference) == Some(Indirection::Allocatable) {
            chain.pop();
        }
        chain
    }

    /// Whether an item is present, and whether the host's and the device's copies of its data are current.
    pub(super) fn currency(&mut self, item: &Planned) -> (bool, bool, bool) {
        let present = self.survey_path(&item.path).is_some_and(|survey| survey.presence != Presence::Absent);
        let surveys: Vec<_> = item.data.iter().filter_map(|datum| self.survey(datum)).collect();
        (
            present,
            surveys.iter().all(|survey| survey.host == Readable::Yes),
            surveys.iter().all(|survey| survey.device == Readable::Yes),
        )
    }

    /// Shuffles clauses, and spreads their items over fewer or more of them.
    pub(crate) fn arrange(&mut self, mut clauses: Vec<Clause>) -> Vec<Clause> {
        self.choices.shuffle(&mut clauses);
        let percent = self.choices.among(&[0, 70, 100, 100]);
        let mut arranged: Vec<Clause> = Vec::new();
        for clause in clauses {
            let joins = self.choices.chance(percent);
            let twin = arranged.iter_mut().filter(|_| joins).find_map(|earlier| match (earlier, &clause) {
                (
                    Clause::List { kind, modifiers, items },
                    Clause::List { kind: same, modifiers: alike, .. },
                ) if kind == same && modifiers == alike && !alike.contains(&Modifier::Mapper) => Some(items),
                (
                    Clause::Reduction { combiner, declared: false, items },
                    Clause::Reduction { combiner: same, declared: false, .. },
                ) if combiner == same => Some(items),
                _ => None,
            });
            match twin {
                Some(items) => items.extend_from_slice(clause.items()),
                None => arranged.push(clause),
            }
        }
        arranged
    }

    /// One of some clause kinds, by weight; `last_resort` if all are off.
    pub(super) fn clause_kind(&mut self, options: &[(ListKind, u32)], last_resort: ListKind) -> ListKind {
        let weighted: Vec<_> =
            options.iter().map(|(kind, base)| (*kind, self.choices.scaled(*kind, *base))).collect();
        self.choices.weighted(weighted).unwrap_or(last_resort)
    }

    /// A clause of a compute or data construct for an item. `copy_in` and `copy_out` say what the
    /// code inside needs if the item is absent.
    pub(super) fn structured_clause(&mut self, item: &Planned, copy_in: bool, copy_out: bool) -> Clause {
        use ListKind::*;
        let (present, host, device) = self.currency(item);
        let [both, to, from, neither] = if self.is_openmp() {
            [MapTofrom, MapTo, MapFrom, MapAlloc]
        } else {
            [Copy, Copyin, Copyout, Create]
        };
        let empty = item.data.iter().any(|datum| datum.count() == 0 || datum.optional == Some(false));
        let (writable, held) = (u32::from(!item.is_constant()), u32::from(present && !empty));
        let may_skip_in = u32::from(present || (!copy_in && (item.exclusive || item.data.is_empty())));
        let options = [
            (both, 80 * writable),
            (to, if copy_out && !present { 1 } else { 80 }),
            (
                from,
                writable
                    * may_skip_in
                    * u32::from(item.exclusive)
                    * if copy_out && !present { 120 } else { 15 * held },
            ),
            (neither, may_skip_in * if copy_out && !present { 0 } else { 25 }),
            (Present, 150 * held),
            (NoCreate, 25 * held),
        ];
        let kind = self.clause_kind(&options, if writable == 0 { to } else { both });
        let copies = |wanted: [ListKind; 2]| wanted.contains(&kind);
        // `always` must not overwrite the only current copy.
        let harmless =
            !present || ((host || !copies([both, to])) && (device || copy_out || !copies([both, from])));
        let candidates = [
            (Modifier::Always, harmless && kind.is_map(), if present { 20 } else { 5 }),
            (Modifier::Close, kind.is_map(), 5),
            (Modifier::Present, kind.is_map() && held == 1, 20),
            (Modifier::Zero, matches!(kind, Create | Copyout) && item.exclusive, 25),
            (Modifier::Readonly, kind == Copyin && !copy_out && !present && item.exclusive, 12),
        ];
        let mut modifiers: Vec<Modifier> = candidates
            .into_iter()
            .filter(|(modifier, fits, percent)| *fits && self.choices.wants(*modifier, *percent))
            .map(|(modifier, ..)| modifier)
            .collect();
        self.choices.shuffle(&mut modifiers);
        item.clause(kind, modifiers)
    }
}
