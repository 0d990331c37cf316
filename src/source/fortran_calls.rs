//! The edit that writes a Fortran subroutine's body in the place of its only call.

use super::Caution;
use super::lex::{Span, TokenKind};
use super::names::{Entity, NameTable};
use super::syntax::{Cut, Part, Role, Sort, contains};
use crate::ir::SourceKind;

impl NameTable<'_> {
    /// One edit for each such subroutine. Fixed form is left out, since its columns would shift.
    pub(super) fn inlined_subroutines(&self, caution: Caution) -> Vec<Vec<Cut>> {
        let units = self.entities.iter().filter(|entity| *entity.role() == Role::Unit);
        units.filter_map(|unit| self.inlined_subroutine(unit, caution)).collect()
    }

    fn inlined_subroutine(&self, subroutine: &Entity<'_>, caution: Caution) -> Option<Vec<Cut>> {
        let syntax = self.syntax;
        let ([definition], [called]) = (&subroutine.definitions[..], &subroutine.uses[..]) else {
            return None;
        };
        let call = syntax.around(&syntax.code[*called].span).next()?;
        let is_free = |span: &Span| syntax.file_at(span.start).1 == Some(SourceKind::FreeForm);
        let is_call = syntax.name_at(&syntax.code_in(&call.span).first()?.span) == b"call";
        // Threads would share what were their own local variables.
        let may_race = caution.at_run_time && syntax.is_concurrent(&call.span);
        if !is_call || call.is_bound || may_race || !is_free(&call.span) || !is_free(&definition.span) {
            return None;
        }
        let parts = syntax.parts_of(syntax.around(&definition.span).next()?);
        let body = &parts[parts.iter().take_while(|part| part.sort == Sort::Declaration).count()..];
        if body.iter().any(|part| matches!(part.sort, Sort::Declaration | Sort::Unit)) {
            return None;
        }
        let body = body.first()?.span.start..body.last()?.span.end;
        if self.mentions(b"return").iter().any(|index| contains(&body, &syntax.code[*index].span)) {
            return None;
        }

        let arguments = syntax.arguments_at(called + 1).map(|(arguments, _)| arguments).unwrap_or_default();
        let caller = syntax.around(&call.span).find(|item| item.sort == Sort::Unit)?;
        let mut cuts = vec![
            Cut::replace(call.span.clone(), self.with_arguments(&body, &arguments)?),
            syntax.removal_of(&definition.span)?,
        ];
        let locals = self.moved_locals(&definition.span, caller, &arguments)?;
        if !locals.is_empty() {
            let last = syntax.parts_of(caller).into_iter().rfind(|part| part.sort == Sort::Declaration)?;
            let line_end = last.span.end..last.span.end + 1;
            cuts.push(Cut::replace(line_end.clone(), [&locals, syntax.text.get(line_end)?].concat()));
        }
        Some(cuts)
    }

    /// A line that declares each local variable of `callee`. One that `caller` has too becomes the caller's.
    fn moved_locals(&self, callee: &Span, caller: &Part, arguments: &[Span]) -> Option<Vec<u8>> {
        let syntax = self.syntax;
        let within = |unit: Span| {
            self.entities.iter().filter(move |entity| {
                *entity.role() != Role::Unit && contains(&unit, &entity.definitions[0].name)
            })
        };
        let is_new = |local: &&Entity<'_>| {
            !local.is_parameter() && within(caller.span.clone()).all(|own| own.name != local.name)
        };
        let mut text = Vec::new();
        for local in within(callee.clone()).filter(is_new) {
            let name = &local.definitions[0].name;
            let (list, element, _) = syntax.element_around(name)?;
            let its_type = syntax.around(name).next()?.span.start..list.elements[0].start;
            text.extend_from_slice(b"\n  ");
            text.extend(self.with_arguments(&its_type, arguments)?);
            text.extend(self.with_arguments(element, arguments)?);
        }
        Some(text)
    }

    /// The text at `span`, with each dummy replaced by its actual argument.
    fn with_arguments(&self, span: &Span, arguments: &[Span]) -> Option<Vec<u8>> {
        let syntax = self.syntax;
        let (mut text, mut at) = (Vec::new(), span.start);
        for token in syntax.code_in(span).iter().filter(|token| token.kind == TokenKind::Word) {
            let roles = self.used_at(&token.span).into_iter().flat_map(|entity| &entity.definitions);
            let position = roles.into_iter().find_map(|definition| match definition.role {
                Role::Parameter(_, position) => Some(position),
                _ => None,
            });
            let Some(position) = position else { continue };
            let argument = arguments.get(position)?;
            text.extend_from_slice(&syntax.text[at..token.span.start]);
            text.extend(syntax.as_operand(argument, syntax.slice(argument)));
            at = token.span.end;
        }
        text.extend_from_slice(syntax.text.get(at..span.end)?);
        Some(text)
    }
}
