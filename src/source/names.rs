//! Which declarations are used where, and what must go when one does.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::cuts::{Cuts, with_separators};
use super::lex::{Span, Token, TokenKind};
use super::syntax::{Cut, Declarator, Macro, Role, Sort, Syntax, contains, starting_in};

/// A name's removal takes those that depend on it, and theirs in turn, this many times. In a longer
/// chain, the edits of all names would together grow with its square.
const MAX_CHAIN: usize = 16;

/// One declared thing. A dummy is declared twice, and a procedure may have a prototype.
#[derive(Clone, Debug)]
pub(super) struct Entity<'s> {
    pub name: Vec<u8>,
    pub definitions: Vec<&'s Declarator>,
    /// Indices into [`Syntax::code`], outside its own definitions.
    pub uses: Vec<usize>,
}

impl Entity<'_> {
    pub(crate) fn role(&self) -> &Role {
        &self.definitions[0].role
    }

    pub(crate) fn is_parameter(&self) -> bool {
        self.definitions.iter().any(|definition| matches!(definition.role, Role::Parameter(..)))
    }

    /// Whether it can go once nothing uses it: no layout or call depends on it.
    fn is_loose(&self) -> bool {
        *self.role() != Role::Member && !self.is_parameter()
    }

    pub(crate) fn is_unused(&self) -> bool {
        self.uses.is_empty() && self.is_loose()
    }

    fn scope(&self) -> Span {
        self.definitions[0].scope.clone().unwrap_or(0..usize::MAX)
    }
}

/// Every entity of a program.
pub(super) struct NameTable<'s> {
    pub syntax: &'s Syntax,
    pub entities: Vec<Entity<'s>>,
    /// For each word, its indices into [`Syntax::code`].
    words: HashMap<Vec<u8>, Vec<usize>>,
    /// Where each declared name starts, and its entity, in order.
    declared: Vec<(usize, usize)>,
    /// The same for each use.
    used: Vec<(usize, usize)>,
}

impl<'s> NameTable<'s> {
    pub(crate) fn new(syntax: &'s Syntax) -> Self {
        let (entities, words, declared, used) = Default::default();
        let mut names = Self { syntax, entities, words, declared, used };
        for (index, token) in
            syntax.code.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word)
        {
            names.words.entry(syntax.name_at(&token.span)).or_default().push(index);
        }
        let (mut known, mut namesakes) = (HashMap::new(), HashMap::<_, Vec<usize>>::new());
        for definition in &syntax.definitions {
            let key = (syntax.name_at(&definition.name), definition.role == Role::Member);
            let scope_end = definition.scope.as_ref().map(|scope| scope.end);
            let entity = *known.entry((key.clone(), scope_end)).or_insert_with(|| {
                names.entities.push(Entity {
                    name: key.0.clone(),
                    definitions: Vec::new(),
                    uses: Vec::new(),
                });
                namesakes.entry(key).or_default().push(names.entities.len() - 1);
                names.entities.len() - 1
            });
            names.entities[entity].definitions.push(definition);
            names.declared.push((definition.name.start, entity));
        }
        names.declared.sort_unstable();
        // In C++, a member is also what a name means where nothing local hides it.
        let (members, others): (Vec<_>, Vec<_>) =
            namesakes.into_iter().partition(|((_, is_member), _)| *is_member);
        let mut is_local = vec![false; syntax.code.len()];
        for ((name, is_member), entities) in others.into_iter().chain(members) {
            names.find_uses(&name, is_member, entities, &mut is_local);
        }
        names.used.sort_unstable();
        names
    }

    /// Gives each use of `name` to the one of its `namesakes` whose scope is innermost there.
    fn find_uses(&mut self, name: &[u8], is_member: bool, mut namesakes: Vec<usize>, is_local: &mut [bool]) {
        let Self { syntax, entities, words, declared, used } = self;
        namesakes
            .sort_by_key(|entity| (Reverse(entities[*entity].scope().start), entities[*entity].scope().end));
        let mut open = Vec::new();
        for &index in words.get(name).into_iter().flatten() {
            let span = &syntax.code[index].span;
            while let Some(entity) = namesakes.pop_if(|entity| entities[*entity].scope().start <= span.start)
            {
                open.push(entity);
            }
            while open.pop_if(|entity| entities[*entity].scope().end < span.end).is_some() {}
            let is_implied = is_member && syntax.is_cxx(span.start) && !is_local[index];
            if let Some(&meant) = open.last()
                && (syntax.follows_selector(index) == is_member || is_implied)
                && entities_in(declared, span).next().is_none()
                && !entities[meant].definitions.iter().any(|own| contains(&own.span, span))
            {
                is_local[index] |= entities[meant].definitions[0].scope.is_some();
                entities[meant].uses.push(index);
                used.push((span.start, meant));
            }
        }
    }

    /// The entity that is used at the start of `span`.
    pub(crate) fn used_at(&self, span: &Span) -> Option<&Entity<'s>> {
        entities_in(&self.used, &(span.start..span.start + 1)).next().map(|entity| &self.entities[entity])
    }

    /// The entity whose declared name is at `span`.
    pub(crate) fn declared_at(&self, span: &Span) -> Option<&Entity<'s>> {
        entities_in(&self.declared, span).next().map(|entity| &self.entities[entity])
    }

    /// Where a word is, as indices into [`Syntax::code`].
    pub(crate) fn mentions(&self, word: &[u8]) -> &[usize] {
        self.words.get(word).map_or(&[], Vec::as_slice)
    }

    fn is_used_after(&self, entity: &Entity<'_>, cuts: &Cuts) -> bool {
        entity.uses.iter().any(|index| !cuts.covers(&self.syntax.code[*index].span))
    }

    /// The entities that `cuts` leave in use but not declared.
    pub(crate) fn dangling(&self, cuts: &Cuts) -> Vec<&Entity<'s>> {
        let touched: BTreeSet<_> =
            cuts.gone.iter().flat_map(|gone| entities_in(&self.declared, gone)).collect();
        let dangles = |entity: &&Entity<'_>| {
            entity.definitions.iter().all(|own| cuts.covers(&own.name)) && self.is_used_after(entity, cuts)
        };
        touched.into_iter().map(|entity| &self.entities[entity]).filter(dangles).collect()
    }

    /// Removes an entity with every statement, clause item and declaration that names it.
    pub(crate) fn erase(&self, first: &Entity<'s>) -> Option<Vec<Cut>> {
        let (syntax, mut list, mut cuts) = (self.syntax, Vec::new(), Cuts::default());
        let mut next = vec![first];
        for _ in 0..MAX_CHAIN {
            for entity in next {
                let own = self.undeclare(entity)?;
                own.iter().for_each(|cut| cuts.insert(syntax, cut));
                list.extend(own);
                for span in entity.uses.iter().map(|index| &syntax.code[*index].span) {
                    if !cuts.covers(span) {
                        list.push(syntax.removal_of(span)?);
                        cuts.insert(syntax, list.last()?);
                    }
                }
            }
            next = self.dangling(&cuts);
            if next.is_empty() {
                return Some(list);
            }
        }
        None
    }

    /// Removes the `wanted` entities that nothing uses, and those that only they used; `None` if there are none.
    pub(crate) fn sweep(&self, wanted: impl Fn(&Entity<'s>) -> bool) -> Option<Cuts> {
        let (syntax, mut cuts) = (self.syntax, Cuts::default());
        let mut pending: Vec<_> = self.entities.iter().collect();
        while let Some(entity) = pending.pop() {
            if entity.is_loose()
                && !self.is_used_after(entity, &cuts)
                && !cuts.covers(&entity.definitions[0].name)
                && wanted(entity)
                && let Some(own) = self.undeclare(entity)
                && self.dangling(&Cuts::of(syntax, &own)).iter().all(|lost| !self.is_used_after(lost, &cuts))
            {
                for cut in &own {
                    cuts.insert(syntax, cut);
                    pending.extend(
                        entities_in(&self.used, &cut.span(syntax)).map(|freed| &self.entities[freed]),
                    );
                }
            }
        }
        (!cuts.gone.is_empty()).then_some(cuts)
    }

    fn undeclare(&self, entity: &Entity<'s>) -> Option<Vec<Cut>> {
        let mut cuts = Vec::new();
        for definition in &entity.definitions {
            match &definition.role {
                Role::Parameter(procedure, position) => cuts.extend(self.arguments(procedure, *position)),
                _ => cuts.push(self.syntax.removal_of(&definition.span)?),
            }
        }
        Some(cuts)
    }

    /// The argument at `position` wherever a procedure is declared or called.
    fn arguments(&self, procedure: &Span, position: usize) -> Vec<Cut> {
        let calls = self.mentions(&self.syntax.name_at(procedure)).iter();
        let lists = calls.filter_map(|index| Some(self.syntax.arguments_at(index + 1)?.0));
        let argument = |list: Vec<Span>| with_separators(&list, &BTreeSet::from([position])).next();
        lists.filter(|list| position < list.len()).filter_map(argument).map(Cut::delete).collect()
    }

    /// Writes a macro's, constant's or type alias's value wherever it is used.
    pub(crate) fn expand(&self, entity: &Entity<'s>) -> Option<Vec<Cut>> {
        let syntax = self.syntax;
        let [definition @ Declarator { value: Some(Macro { parameters, body }), .. }] =
            entity.definitions[..]
        else {
            return None;
        };
        // Inside another macro, `#` and `##` would take that one's parameters for their arguments.
        let is_in_macro = |index: &usize| {
            syntax.around(&syntax.code[*index].span).next().is_some_and(|item| item.sort == Sort::Line)
        };
        if body.iter().any(|token| token.is(&syntax.text, b'#')) && entity.uses.iter().any(is_in_macro) {
            return None;
        }
        let mut cuts = vec![syntax.removal_of(&definition.span)?];
        for &index in &entity.uses {
            let mut span = syntax.code[index].span.clone();
            let mut bound = Vec::<(&[u8], Span)>::new();
            if let Some(parameters) = parameters {
                let (arguments, end) = syntax.arguments_at(index + 1)?;
                span.end = end;
                bound = parameters.iter().map(|name| syntax.slice(name)).zip(arguments.clone()).collect();
                if let (Some((name, rest)), Some(last)) =
                    (bound.last_mut().filter(|(name, _)| *name == b"..."), arguments.last())
                {
                    (*name, rest.end) = (b"__VA_ARGS__", last.end);
                }
            }
            let is_variable = definition.role != Role::Macro;
            if is_variable
                && (syntax.is_assigned(index)
                    || syntax
                        .element_around(&span)
                        .is_some_and(|(list, own, _)| list.is_loose && *own == span))
            {
                return None;
            }
            let mut text = syntax.substituted(body, &bound);
            if is_variable && body.iter().any(|token| token.kind == TokenKind::Symbol) {
                text = [b"(", &text[..], b")"].concat();
            }
            cuts.push(Cut::replace(span, text));
        }
        Some(cuts)
    }
}

fn entities_in<'m>(mentions: &'m [(usize, usize)], span: &Span) -> impl Iterator<Item = usize> + use<'m> {
    starting_in(mentions, span, |(start, _)| *start).iter().map(|(_, entity)| *entity)
}

impl Syntax {
    /// A macro's body with its arguments, after `#` and `##`.
    fn substituted(&self, body: &[Token], arguments: &[(&[u8], Span)]) -> Vec<u8> {
        let (mut text, mut hashes) = (Vec::new(), 0);
        for (position, token) in body.iter().enumerate() {
            let argument = arguments
                .iter()
                .find(|(name, _)| *name == self.slice(&token.span))
                .map(|(_, argument)| argument);
            let is_hash = token.is(&self.text, b'#');
            let pastes = hashes == 2
                || (is_hash && body.get(position + 1).is_some_and(|next| next.is(&self.text, b'#')));
            if position > 0 && body[position - 1].span.end < token.span.start && !pastes {
                text.push(b' ');
            }
            match argument {
                _ if is_hash => {}
                Some(argument) if hashes == 1 => text.extend(format!("{:?}", self.quote(argument)).bytes()),
                _ => text.extend_from_slice(self.slice(argument.unwrap_or(&token.span))),
            }
            hashes = if is_hash { hashes + 1 } else { 0 };
        }
        text
    }

    /// The least that must go for the text at `span` to go; `None` if that is the main program.
    pub(super) fn removal_of(&self, span: &Span) -> Option<Cut> {
        let item = self.around(span).find(|item| !item.is_bound && item.sort != Sort::Conditional);
        let clauses =
            item.and_then(|item| self.directive_of(item)).map_or(&[][..], |directive| &directive.clauses);
        let element = self.element_around(span).filter(|(list, element, _)| {
            let is_least = item.is_none_or(|item| element.len() <= item.span.len());
            is_least && (list.is_loose || clauses.iter().any(|clause| clause.span == **element))
        });
        element.map(|(.., cut)| cut).or(item.map(|item| Cut::replace(item.span.clone(), item.stub)))
    }
}
