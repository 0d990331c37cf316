//! Which declarations are used where, and what must go when one does.

use std::collections::{BTreeMap, BTreeSet};

use super::cuts::{Cut, Cuts, with_separators};
use super::lex::{self, Kind, Span, Token};
use super::preprocessor::Macro;
use super::syntax::{Definition, Role, Sort, Syntax, contains};
use crate::ir::Language;

/// One declared thing. A dummy is declared twice, and a procedure may have a prototype.
#[derive(Clone, Debug)]
pub(super) struct Entity<'s> {
    pub name: Vec<u8>,
    pub definitions: Vec<&'s Definition>,
    /// Indices into [`Syntax::code`], outside its own definitions.
    pub uses: Vec<usize>,
}

impl Entity<'_> {
    pub fn role(&self) -> &Role {
        &self.definitions[0].role
    }

    pub fn is_parameter(&self) -> bool {
        self.definitions.iter().any(|definition| matches!(definition.role, Role::Parameter(..)))
    }
}

/// Every entity of a program.
pub(super) struct Names<'s> {
    syntax: &'s Syntax,
    pub entities: Vec<Entity<'s>>,
}

impl<'s> Names<'s> {
    pub fn new(syntax: &'s Syntax) -> Self {
        let mut entities: Vec<Entity<'s>> = Vec::new();
        let mut by_name: BTreeMap<Vec<u8>, Vec<usize>> = BTreeMap::new();
        for definition in &syntax.definitions {
            let name = syntax.name_at(&definition.name);
            let namesakes = by_name.entry(name.clone()).or_default();
            let is_same = |first: &Definition| {
                let scope_end = |definition: &Definition| definition.scope.as_ref().map(|scope| scope.end);
                scope_end(first) == scope_end(definition)
                    && (first.role == Role::Member) == (definition.role == Role::Member)
            };
            match namesakes.iter().find(|index| is_same(entities[**index].definitions[0])) {
                Some(index) => entities[*index].definitions.push(definition),
                None => {
                    namesakes.push(entities.len());
                    entities.push(Entity { name, definitions: vec![definition], uses: Vec::new() });
                }
            }
        }
        for (index, token) in syntax.code.iter().enumerate().filter(|(_, token)| token.kind == Kind::Word) {
            let Some(namesakes) = by_name.get(&syntax.name_at(&token.span)) else { continue };
            let declares =
                |entity: &usize| entities[*entity].definitions.iter().any(|found| found.name == token.span);
            let is_member = syntax.follows_selector(index);
            let scope =
                |entity: &usize| entities[*entity].definitions[0].scope.clone().unwrap_or(0..usize::MAX);
            let fits = |entity: &&usize| {
                (*entities[**entity].role() == Role::Member) == is_member
                    && contains(&scope(entity), &token.span)
            };
            if let Some(&meant) = namesakes.iter().filter(fits).min_by_key(|entity| scope(entity).len())
                && !namesakes.iter().any(declares)
                && !entities[meant].definitions.iter().any(|own| contains(&own.span, &token.span))
            {
                entities[meant].uses.push(index);
            }
        }
        Self { syntax, entities }
    }

    /// The entities that can be swept away: nothing uses them, and no layout or call depends on them.
    pub fn unused(&self) -> impl Iterator<Item = &Entity<'s>> {
        self.entities.iter().filter(|entity| {
            entity.uses.is_empty() && *entity.role() != Role::Member && !entity.is_parameter()
        })
    }

    /// An entity that `cuts` leave in use but not declared.
    pub fn dangling(&self, cuts: &Cuts) -> Option<&Entity<'s>> {
        self.entities.iter().find(|entity| {
            entity.definitions.iter().all(|definition| cuts.covers(&definition.name))
                && entity.uses.iter().any(|index| !cuts.covers(&self.syntax.code[*index].span))
        })
    }

    /// Removes an entity with every statement, clause item and declaration that names it.
    pub fn erase(&self, first: &Entity<'s>) -> Option<Vec<Cut>> {
        let (syntax, mut list, mut cuts) = (self.syntax, Vec::new(), Cuts::default());
        let mut next = Some(first);
        while let Some(entity) = next {
            let start = list.len();
            for definition in &entity.definitions {
                match &definition.role {
                    Role::Parameter(procedure, position) => list.extend(self.arguments(procedure, *position)),
                    _ => list.push(syntax.removal_of(&definition.span)?),
                }
            }
            list[start..].iter().for_each(|cut| cuts.insert(syntax, cut));
            for span in entity.uses.iter().map(|index| &syntax.code[*index].span) {
                if !cuts.covers(span) {
                    list.push(syntax.removal_of(span)?);
                    cuts.insert(syntax, list.last()?);
                }
            }
            next = self.dangling(&cuts);
        }
        Some(list)
    }

    /// The argument at `position` wherever a procedure is declared or called.
    fn arguments(&self, procedure: &Span, position: usize) -> Vec<Cut> {
        let (syntax, name) = (self.syntax, self.syntax.name_at(procedure));
        let calls = syntax
            .code
            .iter()
            .enumerate()
            .filter(|(_, token)| token.kind == Kind::Word && syntax.name_at(&token.span) == name);
        let lists = calls.filter_map(|(index, _)| Some(syntax.arguments_at(index + 1)?.0));
        let argument = |list: Vec<Span>| with_separators(&list, &BTreeSet::from([position])).next();
        lists.filter(|list| position < list.len()).filter_map(argument).map(Cut::delete).collect()
    }

    /// Writes a macro's, constant's or type alias's value wherever it is used.
    pub fn expand(&self, entity: &Entity<'s>) -> Option<Vec<Cut>> {
        let syntax = self.syntax;
        let [definition @ Definition { value: Some(Macro { parameters, body }), .. }] =
            entity.definitions[..]
        else {
            return None;
        };
        let mut cuts = vec![syntax.removal_of(&definition.span)?];
        for &index in &entity.uses {
            let mut span = syntax.code[index].span.clone();
            let mut bound = Vec::new();
            if let Some(parameters) = parameters {
                let (arguments, end) = syntax.arguments_at(index + 1)?;
                span.end = end;
                bound = parameters.iter().map(|name| syntax.slice(name)).zip(arguments).collect();
            }
            let is_variable = definition.role != Role::Macro;
            if is_variable
                && (syntax.is_assigned(index)
                    || syntax.lists.iter().any(|list| list.is_loose && list.elements.contains(&span)))
            {
                return None;
            }
            let mut text = Vec::new();
            for (position, token) in body.iter().enumerate() {
                if position > 0 && body[position - 1].span.end < token.span.start {
                    text.push(b' ');
                }
                let argument = bound.iter().find(|(name, _)| *name == syntax.slice(&token.span));
                text.extend_from_slice(syntax.slice(argument.map_or(&token.span, |(_, argument)| argument)));
            }
            if is_variable && body.iter().any(|token| token.kind == Kind::Symbol) {
                text = [b"(", &text[..], b")"].concat();
            }
            cuts.push(Cut::replace(span, text));
        }
        Some(cuts)
    }
}

impl Syntax {
    /// A name as the language compares it.
    pub(super) fn name_at(&self, span: &Span) -> Vec<u8> {
        if self.language == Language::Fortran {
            self.slice(span).to_ascii_lowercase()
        } else {
            self.slice(span).to_vec()
        }
    }

    fn symbol(&self, index: Option<usize>) -> u8 {
        let token = index.and_then(|index| self.code.get(index)).filter(|token| token.kind == Kind::Symbol);
        token.map_or(0, |token| self.text[token.span.start])
    }

    fn follows_selector(&self, index: usize) -> bool {
        match (self.language, self.symbol(index.checked_sub(2)), self.symbol(index.checked_sub(1))) {
            (Language::Fortran, _, selector) => selector == b'%',
            (Language::C, before, selector) => selector == b'.' || (before, selector) == (b'-', b'>'),
        }
    }

    /// The index after the subscripts and members that follow the name at `index`.
    pub(super) fn designator_end(&self, index: usize) -> usize {
        let mut next = index + 1;
        loop {
            next = match self.symbol(Some(next)) {
                b'(' | b'[' => {
                    lex::enclosed(&self.text, &self.code, next).map_or(self.code.len(), |(_, after)| after)
                }
                _ if self.follows_selector(next + 1) => next + 2,
                _ if self.follows_selector(next + 2) && self.symbol(Some(next)) == b'-' => next + 3,
                _ => return next,
            };
        }
    }

    /// Whether the name at `index` is assigned to, or has its address taken.
    pub(super) fn is_assigned(&self, index: usize) -> bool {
        let next = self.designator_end(index);
        let before = [self.symbol(index.checked_sub(2)), self.symbol(index.checked_sub(1))];
        match [self.symbol(Some(next)), self.symbol(Some(next + 1))] {
            [b'=', second] => second != b'=',
            _ if self.language == Language::Fortran => false,
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=']
            | [b'+', b'+']
            | [b'-', b'-']
            | [b'<', b'<']
            | [b'>', b'>'] => true,
            _ => matches!(before, [b'+', b'+'] | [b'-', b'-'] | [b'(' | b',' | b'=', b'&']),
        }
    }

    /// The arguments in the parentheses that open at `index` of `code`, and where those end.
    fn arguments_at(&self, index: usize) -> Option<(Vec<Span>, usize)> {
        let (inside, after) =
            lex::enclosed(&self.text, &self.code, index).filter(|_| self.symbol(Some(index)) == b'(')?;
        let arguments: Vec<&[Token]> = lex::split(&self.text, inside, b',');
        Some((arguments.into_iter().filter_map(lex::hull).collect(), self.code[after - 1].span.end))
    }

    /// The least that must go for the text at `span` to go; `None` if that is the main program.
    pub(super) fn removal_of(&self, span: &Span) -> Option<Cut> {
        let item = self.around(span).find(|item| !item.is_bound && item.sort != Sort::Conditional);
        let clauses =
            item.and_then(|item| self.directive_of(item)).map_or(&[][..], |directive| &directive.clauses);
        let elements = self.lists.iter().enumerate().flat_map(|(index, list)| {
            let can_go =
                move |element: &Span| list.is_loose || clauses.iter().any(|clause| clause.span == *element);
            let holding = list
                .elements
                .iter()
                .enumerate()
                .filter(move |(_, element)| contains(element, span) && can_go(element));
            holding.map(move |(position, element)| (element.len(), Cut::Element(index, position)))
        });
        let whole = item.map(|item| (item.span.len(), Cut::replace(item.span.clone(), item.stub)));
        elements.chain(whole).min_by_key(|(length, _)| *length).map(|(_, cut)| cut)
    }
}
