//! Edits that take the abstractions of C++ away: namespaces, classes, templates, methods and lambdas.

use std::collections::{BTreeMap, BTreeSet};

use super::cuts::with_separators;
use super::lex::{self, Span, TokenKind};
use super::names::NameTable;
use super::syntax::{Callable, Cut, Role, Syntax, Template, contains};
use super::top_level::Namespace;

/// How many of the arguments that a template gets are tried in its parameter's place.
const MAX_ARGUMENTS: usize = 3;

impl NameTable<'_> {
    /// Each namespace replaced by what it holds, and each class that only qualifies names.
    pub(super) fn dissolved_scopes(&self) -> Vec<Vec<Cut>> {
        let syntax = self.syntax;
        let classes = syntax.cxx.classes.iter().map(|(class, _)| class).filter(|class| class.name.is_some());
        let mut scopes = BTreeMap::<_, Vec<_>>::new();
        for scope in syntax.namespaces.iter().chain(classes) {
            let name = scope.name.as_ref().map(|name| syntax.slice(name)).ok_or(scope.span.start);
            scopes.entry(name).or_default().push(scope);
        }
        let dissolve = |(name, blocks): (Result<&[u8], _>, Vec<&Namespace>)| {
            let mut cuts: Vec<_> =
                blocks.iter().flat_map(|block| Cut::around(&block.span, &block.inside)).collect();
            for &index in name.map_or(&[][..], |name| self.mentions(name)) {
                let span = &syntax.code[index].span;
                if syntax.spells(index + 1, b"::") {
                    cuts.push(Cut::delete(span.start..syntax.code[index + 2].span.end));
                } else if blocks.iter().all(|block| block.name.as_ref() != Some(span)) {
                    let is_using = index > 0 && syntax.slice(&syntax.code[index - 1].span) == b"namespace";
                    cuts.push(syntax.removal_of(span).filter(|_| is_using)?);
                }
            }
            Some(cuts)
        };
        scopes.into_iter().filter_map(dissolve).collect()
    }

    /// Each class made a `struct`, with everything public.
    pub(super) fn opened_classes(&self) -> Vec<Vec<Cut>> {
        let syntax = self.syntax;
        let open = |(class, keyword): &(Namespace, Span)| {
            let labels = syntax.code_in(&class.inside).windows(2).filter(|pair| {
                matches!(syntax.slice(&pair[0].span), b"public" | b"protected" | b"private")
                    && pair[1].is(&syntax.text, b':')
            });
            let labels = labels.map(|pair| Cut::delete(pair[0].span.start..pair[1].span.end));
            labels.chain([Cut::replace(keyword.clone(), "struct")]).collect()
        };
        syntax.cxx.classes.iter().filter(|(_, keyword)| syntax.slice(keyword) == b"class").map(open).collect()
    }

    /// Each parameter of a template replaced by an argument that it gets.
    pub(super) fn fixed_templates(&self) -> Vec<Vec<Cut>> {
        let syntax = self.syntax;
        let mut families = BTreeMap::<_, Vec<&Template>>::new();
        for template in &syntax.cxx.templates {
            families
                .entry((syntax.slice(&template.name), template.parameters.len()))
                .or_default()
                .push(template);
        }
        let mut edits = Vec::new();
        for ((name, count), family) in families {
            let uses: Vec<_> =
                self.mentions(name).iter().filter_map(|index| syntax.angle_arguments(index + 1)).collect();
            let outside =
                || uses.iter().filter(|(whole, _)| family.iter().all(|own| !contains(&own.span, whole)));
            for position in 0..count {
                let first = &family[0].parameters[position];
                let given =
                    outside().filter_map(|(_, arguments)| arguments.get(position)).chain(&first.default);
                let mut seen = BTreeSet::new();
                let mut values: Vec<_> = given
                    .map(|span| syntax.slice(span))
                    .filter(|value| seen.insert(*value))
                    .take(MAX_ARGUMENTS)
                    .collect();
                // Calls may leave the type to be deduced.
                if values.is_empty() && first.is_type {
                    values = vec![b"int", b"double"];
                }
                let without = |whole: &Span, list: &[Span]| match list {
                    [_] if position == 0 => Some(whole.clone()),
                    _ => with_separators(
                        list,
                        &BTreeSet::from([position]).into_iter().filter(|at| *at < list.len()).collect(),
                    )
                    .next(),
                };
                let headers = family.iter().filter_map(|own| {
                    let whole =
                        own.header.start..syntax.code_in(&(own.header.end..own.span.end)).first()?.span.start;
                    without(
                        &whole,
                        &Vec::from_iter(own.parameters.iter().map(|parameter| parameter.span.clone())),
                    )
                });
                let removals: Vec<_> = headers
                    .chain(uses.iter().filter_map(|(whole, list)| without(whole, list)))
                    .map(Cut::delete)
                    .collect();
                let places = family.iter().flat_map(|own| {
                    let name = own.parameters[position].name.as_ref().map(|name| syntax.slice(name));
                    syntax
                        .code_in(&own.span)
                        .iter()
                        .filter(move |token| Some(syntax.slice(&token.span)) == name)
                });
                let mut gone = rangemap::RangeSet::new();
                gone.extend(removals.iter().map(|cut| cut.span(syntax)).filter(|span| !span.is_empty()));
                let places: Vec<_> = places.filter(|token| !gone.contains(&token.span.start)).collect();
                for value in values {
                    let written = places.iter().map(|token| Cut::replace(token.span.clone(), value));
                    edits.push(removals.iter().cloned().chain(written).collect());
                }
            }
        }
        edits
    }

    /// The body of each function, method or lambda in the place of its only call. With `keeps_copies`, not
    /// one that assigns to a parameter, which would then be a variable that threads may share.
    pub(super) fn inlined_calls(&self, keeps_copies: bool) -> Vec<Vec<Cut>> {
        let syntax = self.syntax;
        let assigns = |callable: &Callable| {
            let mut mentions =
                callable.parameters.iter().flatten().flat_map(|name| self.mentions(syntax.slice(name)));
            mentions.any(|index| {
                contains(&callable.body, &syntax.code[*index].span) && syntax.is_assigned(*index)
            })
        };
        let callables = syntax.cxx.callables.iter().filter(|callable| !(keeps_copies && assigns(callable)));
        callables.filter_map(|callable| self.inlined(callable)).collect()
    }

    fn inlined(&self, callable: &Callable) -> Option<Vec<Cut>> {
        let syntax = self.syntax;
        let index_at = |at: usize| syntax.code.partition_point(|token| token.span.start < at);
        let (mut cuts, mut object) = (Vec::new(), None);
        let (start, open) = match &callable.name {
            None => (callable.span.start, index_at(callable.span.end)),
            Some(name) => {
                let entity = self.declared_at(name)?;
                let [called] = entity.uses[..] else { return None };
                cuts.extend(entity.definitions.iter().filter_map(|own| syntax.removal_of(&own.span)));
                // Back over `a.b.`, `p->` and `n::`.
                let mut first = called;
                while let Some(length) = [&b"."[..], b"->", b"::"]
                    .iter()
                    .map(|selector| (selector, selector.len()))
                    .find_map(|(selector, length)| {
                        let before = first.checked_sub(length + 1)?;
                        (syntax.spells(before + 1, selector) && syntax.code[before].kind == TokenKind::Word)
                            .then_some(length)
                    })
                {
                    first -= length + 1;
                }
                let start = syntax.code[first].span.start;
                object = (*entity.role() == Role::Member)
                    .then(|| &syntax.text[start..syntax.code[called].span.start]);
                (
                    start,
                    syntax.angle_arguments(called + 1).map_or(called + 1, |(whole, _)| index_at(whole.end)),
                )
            }
        };
        let (arguments, end) = syntax
            .arguments_at(open)
            .filter(|(arguments, _)| arguments.len() == callable.parameters.len())?;
        let mut call = start..end;
        if !callable.is_value {
            let returns =
                syntax.code_in(&callable.body).iter().any(|token| syntax.slice(&token.span) == b"return");
            call = syntax.around(&(start..end)).next().map(|item| item.span.clone()).filter(|statement| {
                !returns && statement.start == start && syntax.code_in(&(end..statement.end)).len() == 1
            })?;
        }

        let (mut text, mut at) = (Vec::new(), callable.body.start);
        for (token, index) in syntax.code_in(&callable.body).iter().zip(index_at(callable.body.start)..) {
            if token.span.start < at || token.kind != TokenKind::Word || syntax.follows_selector(index) {
                continue;
            }
            let word = syntax.slice(&token.span);
            text.extend_from_slice(&syntax.text[at..token.span.start]);
            at = token.span.end;
            let position = callable
                .parameters
                .iter()
                .position(|name| name.as_ref().is_some_and(|name| syntax.slice(name) == word));
            let is_member = self.used_at(&token.span).is_some_and(|entity| *entity.role() == Role::Member);
            match (position.map(|position| &arguments[position]), object) {
                (Some(argument), _) => text.extend(syntax.as_operand(argument, syntax.slice(argument))),
                (None, Some(object)) if word == b"this" && syntax.spells(index + 1, b"->") => {
                    text.extend_from_slice(object);
                    at = syntax.code[index + 2].span.end;
                }
                (None, Some(object)) if is_member => text.extend([object, word].concat()),
                _ => text.extend_from_slice(word),
            }
        }
        text.extend_from_slice(syntax.text.get(at..callable.body.end)?);
        cuts.insert(
            0,
            Cut::replace(
                call,
                if callable.is_value { syntax.as_operand(&callable.body, &text) } else { text },
            ),
        );
        Some(cuts)
    }
}

impl Syntax {
    /// The angle brackets that open at `index` of `code`, and the arguments in them.
    fn angle_arguments(&self, index: usize) -> Option<(Span, Vec<Span>)> {
        let open = self.code.get(index).filter(|token| token.is(&self.text, b'<'))?;
        let (mut angles, mut brackets, mut first, mut arguments) = (0, 0, index + 1, Vec::new());
        for (token, at) in self.code[index..].iter().zip(index..) {
            brackets += lex::nesting(&self.text, token);
            match self.slice(&token.span) {
                b";" | b"{" => return None,
                _ if brackets < 0 => return None,
                _ if brackets > 0 => continue,
                b"<" => angles += 1,
                b">" => angles -= 1,
                _ => {}
            }
            if angles == 0 || (angles == 1 && token.is(&self.text, b',')) {
                arguments.extend(lex::hull(&self.code[first..at]));
                first = at + 1;
            }
            if angles == 0 {
                return Some((open.span.start..token.span.end, arguments));
            }
        }
        None
    }
}
