//! Takes out at one stroke what a program does not use of the headers that were preprocessed into it.

use std::collections::{HashMap, HashSet};

use super::lex::{Span, Token, TokenKind};
use super::syntax::{Cut, Syntax, contains, starting_in};
use super::top_level::TopLevel;

/// With fewer outermost declarations than this, the search is as quick to try them itself.
const MANY_DECLARATIONS: usize = 100;

impl Syntax {
    pub(super) fn has_library(&self) -> bool {
        self.hides_library || self.top_level.len() >= MANY_DECLARATIONS
    }

    /// Whether a declaration is the user's own beyond doubt: it is the main program or has a directive.
    fn is_root(&self, declaration: &TopLevel) -> bool {
        self.mains.iter().any(|main| contains(&declaration.span, main))
            || !self.directives_at(&declaration.span).is_empty()
    }

    /// Ways to remove the declarations that no root can reach, the boldest first.
    pub(super) fn unreachable(&self) -> Vec<Vec<Cut>> {
        let last = self.top_level.len().saturating_sub(1);
        let first_root = self.top_level.iter().position(|declaration| self.is_root(declaration));
        let mut reach = Reach::new(self);
        let mut ways = Vec::new();
        let is_root =
            |index: &usize| self.is_root(&self.top_level[*index]) || (first_root.is_none() && *index == last);
        reach.keep((0..self.top_level.len()).filter(is_root).collect());
        ways.push(reach.cuts());
        reach.keep_fitting_operators();
        ways.push(reach.cuts());
        reach.keep((first_root.unwrap_or(last)..self.top_level.len()).collect());
        reach.keep_fitting_operators();
        ways.push(reach.cuts());
        ways.dedup();
        ways.retain(|cuts| !cuts.is_empty());
        ways
    }

    fn words_in(&self, span: &Span) -> impl Iterator<Item = &[u8]> {
        self.code_in(span)
            .iter()
            .filter(|token| token.kind == TokenKind::Word)
            .map(|token| self.slice(&token.span))
    }
}

/// Goes by names alone, so it keeps every overload and specialisation of what is used.
struct Reach<'s> {
    syntax: &'s Syntax,
    declarations: HashMap<&'s [u8], Vec<usize>>,
    mentioned: HashSet<&'s [u8]>,
    is_kept: Vec<bool>,
}

impl<'s> Reach<'s> {
    fn new(syntax: &'s Syntax) -> Self {
        let mut declarations = HashMap::<_, Vec<_>>::new();
        let (mut between, mut at, mut always) = (Vec::new(), 0, Vec::new());
        for (index, TopLevel { span, names }) in syntax.top_level.iter().enumerate() {
            for name in names.iter().map(|name| syntax.slice(name)) {
                declarations.entry(name).or_default().push(index);
            }
            always.extend(syntax.words_in(span).take(2).eq([&b"using"[..], b"namespace"]).then_some(index));
            between.push(std::mem::replace(&mut at, span.end)..span.start);
        }
        between.push(at..syntax.text.len());
        let heads: HashSet<_> =
            syntax.namespaces.iter().filter_map(|namespace| Some(namespace.name.as_ref()?.start)).collect();
        let outside = between
            .iter()
            .flat_map(|span| syntax.code_in(span))
            .filter(|token| !heads.contains(&token.span.start));
        let mentioned: HashSet<_> = outside.map(|token| syntax.slice(&token.span)).collect();
        always.extend(mentioned.iter().filter_map(|name| declarations.get(name)).flatten());
        let mut reach =
            Self { syntax, declarations, mentioned, is_kept: vec![false; syntax.top_level.len()] };
        reach.keep(always);
        reach
    }

    fn keep(&mut self, mut pending: Vec<usize>) {
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut self.is_kept[index], true) {
                let syntax = self.syntax;
                let is_member = |token: &&Token| {
                    matches!(
                        syntax.text[..token.span.start],
                        [.., b'_' | b')' | b']' | b'a'..=b'z', b'.'] | [.., b'-', b'>']
                    )
                };
                let words =
                    syntax.code_in(&syntax.top_level[index].span).iter().filter(|token| !is_member(token));
                let new =
                    words.map(|token| syntax.slice(&token.span)).filter(|word| self.mentioned.insert(*word));
                pending.extend(new.filter_map(|word| self.declarations.get(word)).flatten());
            }
        }
    }

    /// An operator is used without being named. Keeps those that take only types which are kept.
    fn keep_fitting_operators(&mut self) {
        let syntax = self.syntax;
        loop {
            let fits = |index: &usize| {
                let TopLevel { span, names } = &syntax.top_level[*index];
                let head = syntax.code_in(span).iter().take_while(|token| !token.is(&syntax.text, b'{'));
                let mut words = head.map(|token| syntax.slice(&token.span));
                !self.is_kept[*index]
                    && names.is_empty()
                    && words.clone().any(|word| word == b"operator")
                    && words
                        .all(|word| self.mentioned.contains(word) || !self.declarations.contains_key(word))
            };
            match (0..syntax.top_level.len()).filter(fits).collect::<Vec<_>>() {
                fitting if fitting.is_empty() => return,
                fitting => self.keep(fitting),
            }
        }
    }

    fn cuts(&self) -> Vec<Cut> {
        let syntax = self.syntax;
        let spans = |is_kept| {
            syntax
                .top_level
                .iter()
                .zip(&self.is_kept)
                .filter(move |(_, own)| **own == is_kept)
                .map(|(one, _)| one.span.clone())
        };
        let kept: Vec<_> = spans(true).collect();
        let holds_one = |span: &Span| {
            !starting_in(&kept, span, |inner| inner.start).is_empty()
                || !syntax.directives_at(span).is_empty()
        };
        let (full, empty): (Vec<_>, Vec<_>) =
            syntax.namespaces.iter().partition(|namespace| holds_one(&namespace.span));
        // The first block of a namespace declares its name, and says whether it is inline.
        let mut wanted = self.mentioned.clone();
        wanted.extend(full.iter().filter_map(|namespace| Some(syntax.slice(namespace.name.as_ref()?))));
        let mut seen = HashSet::new();
        let firsts = syntax.namespaces.iter().filter(|namespace| {
            let parent =
                syntax.around(&namespace.span).nth(1).and_then(|outer| syntax.words_in(&outer.span).nth(1));
            namespace
                .name
                .as_ref()
                .map(|name| syntax.slice(name))
                .is_some_and(|name| wanted.contains(name) && seen.insert((parent, name)))
        });
        let firsts: Vec<_> = firsts.map(|namespace| &namespace.span).collect();
        let empty = empty.into_iter().map(|namespace| namespace.span.clone());
        spans(false)
            .chain(empty.filter(|span| !firsts.iter().any(|first| contains(span, first))))
            .map(Cut::delete)
            .collect()
    }
}
