//! Reads the declarations of C and C++. What is peculiar to classes and templates has no type here.

use std::sync::Arc;

use super::state::{MAX_DEPTH, NameBinding, TextReader, UNKNOWN};
use crate::{
    check::text::{Stretch, group, position, spelt, split, take, take_group},
    ir::{Block, Dim, EntryPoint, Field, Indirection, Level, ListKind, Placement, Scalar, Scope, Type},
    source::{Word, WordKind},
};

const QUALIFIERS: &[&str] = &[
    "const",
    "constexpr",
    "volatile",
    "static",
    "extern",
    "inline",
    "register",
    "typedef",
    "restrict",
    "__restrict",
    "__restrict__",
    "mutable",
    "thread_local",
    "_Thread_local",
    "virtual",
    "explicit",
    "friend",
    "typename",
    "__inline",
    "__inline__",
    "_Atomic",
    "&",
    "&&",
];
const TYPE_WORDS: &[&str] = &[
    "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "bool",
    "_Complex", "complex", "_Float16", "auto",
];
/// Each takes an argument in parentheses.
const ATTRIBUTES: &[&str] = &["__attribute__", "alignas", "_Alignas", "__declspec"];
const RECORD_WORDS: &[&str] = &["struct", "class", "union", "enum"];

fn is_among(word: &Word, texts: &[&str]) -> bool {
    texts.contains(&&*word.text)
}

/// Steps over qualifiers and attributes, and returns them.
fn qualifiers<'w>(words: &mut Stretch<'w>) -> Stretch<'w> {
    let all = *words;
    loop {
        *words = match *words {
            [first, rest @ ..] if is_among(first, QUALIFIERS) => rest,
            [first, rest @ ..] if is_among(first, ATTRIBUTES) => {
                group(rest, "(").map_or(rest, |(_, after)| after)
            }
            [first, second, ..] if first.is("[") && second.is("[") => {
                group(words, "[").map_or(&[], |(_, after)| after)
            }
            _ => return &all[..all.len() - words.len()],
        };
    }
}

/// What follows the arguments of a template, if `words` start with some.
fn after_angles(words: Stretch<'_>) -> Option<Stretch<'_>> {
    words.first().filter(|first| first.is("<"))?;
    let mut depth = 0;
    let close = words.iter().take_while(|word| !word.is(";") && !word.is("{")).position(|word| {
        depth += match &*word.text {
            "<" => 1,
            ">" => -1,
            ">>" => -2,
            _ => 0,
        };
        depth <= 0
    });
    Some(&words[close? + 1..])
}

/// One name that a declaration declares.
pub(super) struct CDeclarator<'w> {
    pub name: &'w Word,
    pub ty: Option<Type>,
    /// Those of a function.
    parameters: Option<Stretch<'w>>,
    pub initial: Option<Stretch<'w>>,
}

/// What precedes the declarators.
#[derive(Default)]
struct Specifiers {
    ty: Option<Type>,
    is_typedef: bool,
    is_constant: bool,
    is_static: bool,
}

impl TextReader<'_> {
    /// Notes which pointers lead to arrays: those with a subscript other than the section of one object.
    pub(super) fn find_subscripts(&mut self, words: Stretch<'_>) {
        for (at, name) in words.iter().enumerate().filter(|(_, word)| word.kind == WordKind::Name) {
            // A subscript is short, and this keeps unpaired brackets from costing more.
            let (mut rest, mut level) = (&words[at + 1..words.len().min(at + 200)], 0);
            while let Some((inside, after)) = group(rest, "[").filter(|_| level < u32::BITS) {
                if !["0:1", ":1"].contains(&&*spelt(inside)) {
                    *self.subscripted.entry(name.text.clone()).or_default() |= 1 << level;
                }
                (rest, level) = (after, level + 1);
            }
        }
    }

    /// The arithmetic type that `words` are, all of them.
    pub(super) fn c_scalar(&self, words: Stretch<'_>) -> Option<Scalar> {
        if let [name] = words
            && let Some(NameBinding::Type(ty)) = self.binding(&name.text)
        {
            return ty.as_ref()?.scalar();
        }
        let has = |text| words.iter().any(|word| word.is(text));
        let signed = |yes, no| Some(if has("unsigned") { no } else { yes });
        let real = |real, complex| Some(if has("_Complex") || has("complex") { complex } else { real });
        match &*words.last()?.text {
            "int8_t" if words.len() == 1 => Some(Scalar::I8),
            "int16_t" if words.len() == 1 => Some(Scalar::I16),
            "int32_t" if words.len() == 1 => Some(Scalar::I32),
            "int64_t" | "ptrdiff_t" if words.len() == 1 => Some(Scalar::I64),
            "uint8_t" if words.len() == 1 => Some(Scalar::U8),
            "uint16_t" if words.len() == 1 => Some(Scalar::U16),
            "uint32_t" if words.len() == 1 => Some(Scalar::U32),
            "uint64_t" | "size_t" if words.len() == 1 => Some(Scalar::U64),
            _ if !words.iter().all(|word| is_among(word, TYPE_WORDS)) || has("void") || has("auto") => None,
            _ if has("double") && has("long") => Some(UNKNOWN),
            _ if has("double") => real(Scalar::F64, Scalar::C64),
            _ if has("float") => real(Scalar::F32, Scalar::C32),
            _ if has("_Float16") => Some(Scalar::F16),
            _ if has("_Bool") || has("bool") => Some(Scalar::Logical),
            _ if has("char") => signed(if has("signed") { Scalar::I8 } else { Scalar::Char }, Scalar::U8),
            _ if has("short") => signed(Scalar::I16, Scalar::U16),
            _ if has("long") => signed(Scalar::I64, Scalar::U64),
            _ => signed(Scalar::I32, Scalar::U32),
        }
    }

    /// Takes a type from the start of `words`, if they are a declaration.
    fn specifiers(&mut self, words: &mut Stretch<'_>) -> Option<Specifiers> {
        let mut rest = *words;
        let before = qualifiers(&mut rest);
        let first = rest.first().filter(|first| first.kind == WordKind::Name || first.is("::"))?;
        let ty = if is_among(first, RECORD_WORDS) {
            self.record_specifier(&mut rest)
        } else if is_among(first, TYPE_WORDS) && !rest.get(1).is_some_and(|next| next.is("<")) {
            let length =
                rest.iter().take_while(|word| is_among(word, TYPE_WORDS) || word.is("const")).count();
            let own: Vec<_> =
                rest.split_off(..length)?.iter().filter(|word| !word.is("const")).cloned().collect();
            self.c_scalar(&own).map(Type::Scalar)
        } else {
            self.named_type(&mut rest)?
        };
        let after = qualifiers(&mut rest);
        let has = |text| before.iter().chain(after).any(|word| word.is(text));
        *words = rest;
        let is_constant = has("const") || has("constexpr");
        Some(Specifiers { ty, is_typedef: has("typedef"), is_constant, is_static: has("static") })
    }

    /// Takes the name of a type, which is known to be one from the declarator after it.
    fn named_type(&mut self, words: &mut Stretch<'_>) -> Option<Option<Type>> {
        take(words, "::");
        let mut name = words.split_off_first().filter(|name| self.variable(&name.text).is_none())?;
        let mut is_template = false;
        loop {
            if let Some(rest) = after_angles(words) {
                (*words, is_template) = (rest, true);
            } else if take(words, "::") {
                name = words.split_off_first()?;
            } else {
                break;
            }
        }
        let is_keyword =
            ["return", "delete", "goto", "throw", "new", "else", "case", "using"].contains(&&*name.text);
        let next = words.iter().find(|word| !["*", "&", "&&"].contains(&&*word.text));
        let is_known = matches!(self.binding(&name.text), Some(NameBinding::Type(_)));
        next.filter(|next| !is_keyword && (next.kind == WordKind::Name || is_known && next.is("(")))?;
        Some(match self.binding(&name.text) {
            _ if is_template => None,
            Some(NameBinding::Type(ty)) => ty.clone(),
            _ => self
                .records
                .get(&name.text)
                .map(|id| Type::Record(*id))
                .or_else(|| self.c_scalar(std::slice::from_ref(name)).map(Type::Scalar)),
        })
    }

    fn record_specifier(&mut self, words: &mut Stretch<'_>) -> Option<Type> {
        let keyword = words.split_off_first()?;
        let _ = take(words, "class") || take(words, "struct");
        qualifiers(words);
        let tag =
            words.first().filter(|tag| tag.kind == WordKind::Name).and_then(|_| words.split_off_first());
        let tag: Arc<str> =
            tag.map_or_else(|| format!("{}", self.program.records.len()).into(), |tag| tag.text.clone());
        // Its bases may stand before its body.
        let has_body = words.first().is_some_and(|next| ["{", ":", "final", "<"].contains(&&*next.text));
        let open = position(words, |word| word.is("{")).filter(|_| has_body);
        let body = open.and_then(|open| {
            *words = &words[open..];
            take_group(words, "{")
        });
        if keyword.is("enum") {
            for name in split(body.unwrap_or_default(), ",").into_iter().filter_map(<[Word]>::first) {
                self.bind(name, NameBinding::Constant(None));
            }
            return Some(Type::Scalar(UNKNOWN));
        }
        let Some(body) = body else { return Some(Type::Record(self.record(&tag, false))) };
        let (mut fields, mut methods) = (Vec::new(), Vec::new());
        self.nested(keyword, |reader| reader.members(body, &mut fields, &mut methods));
        // After its members' records, as the tree orders them.
        let id = self.record(&tag, true);
        self.scoped(self.scope, |reader| {
            // A member is reached through `this`, which the tree has no place for.
            for field in &fields {
                reader.declare(&Word { text: field.name.as_str().into(), ..keyword.clone() }, None);
            }
            reader.program.records.entry(id).and_modify(|record| record.fields = fields);
            methods.into_iter().for_each(|method| _ = reader.nested(keyword, |reader| reader.c_file(method)));
        });
        Some(Type::Record(id))
    }

    fn members<'w>(
        &mut self,
        mut body: Stretch<'w>,
        fields: &mut Vec<Field>,
        methods: &mut Vec<Stretch<'w>>,
    ) {
        while !body.is_empty() {
            let all = body;
            let (head, definition) = next_definition(&mut body);
            if definition.is_some() || all[0].kind != WordKind::Name && !all[0].is("[") {
                methods.push(&all[..all.len() - body.len()]);
                continue;
            }
            let (declarators, _) = self.scoped(Scope::Global, |reader| reader.declarators(head));
            let Some((specifiers, declarators)) = declarators else { continue };
            for CDeclarator { name, ty, parameters, .. } in declarators {
                if specifiers.is_typedef {
                    self.bind(name, NameBinding::Type(ty));
                } else if parameters.is_none() && !specifiers.is_static {
                    fields
                        .push(Field { name: name.text.to_string(), ty: ty.unwrap_or(Type::Scalar(UNKNOWN)) });
                }
            }
        }
    }

    fn declarators<'w>(&mut self, mut words: Stretch<'w>) -> Option<(Specifiers, Vec<CDeclarator<'w>>)> {
        let specifiers = self.specifiers(&mut words)?;
        let each =
            split(words, ",").into_iter().filter_map(|words| self.declarator(words, specifiers.ty.clone()));
        let declarators = each.collect();
        Some((specifiers, declarators))
    }

    fn declarator<'w>(&mut self, mut words: Stretch<'w>, mut ty: Option<Type>) -> Option<CDeclarator<'w>> {
        let element = |ty: Option<Type>| Box::new(ty.unwrap_or(Type::Scalar(UNKNOWN)));
        qualifiers(&mut words);
        for _ in 0..MAX_DEPTH {
            if take(&mut words, "*") {
                ty = Some(Type::Reference { kind: Indirection::Pointer, target: element(ty), rank: 0 });
                qualifiers(&mut words);
            }
        }
        let first = words.first()?;
        let (inner, mut rest) = group(words, "(").unwrap_or((&words[..1], &words[1..]));
        let mut dims = Vec::new();
        while let Some((extent, after)) = group(rest, "[") {
            dims.push(Dim { lower: 0, extent: self.extent(extent) });
            rest = after;
        }
        if !dims.is_empty() {
            ty = Some(Type::Array { element: element(ty), dims });
        }
        let parameters = group(rest, "(").map(|(inside, _)| inside);
        let initial = position(rest, |word| word.is("=")).map(|at| &rest[at + 1..]);
        if first.is("(") {
            let ty = ty.filter(|_| parameters.is_none());
            return Some(CDeclarator {
                initial,
                ..self.nested(first, |reader| reader.declarator(inner, ty))??
            });
        }
        let levels = self.subscripted.get(&first.text).copied().unwrap_or_default();
        ty.iter_mut().for_each(|ty| set_ranks(ty, levels));
        (first.kind == WordKind::Name).then_some(CDeclarator { name: first, ty, parameters, initial })
    }

    /// Declares what `words` declare, and returns the variables; `None` if they are no declaration.
    pub(super) fn c_declaration<'w>(&mut self, words: Stretch<'w>) -> Option<Vec<CDeclarator<'w>>> {
        if let [using, name, equals, ty @ ..] = words
            && using.is("using")
            && equals.is("=")
        {
            let declarator = [ty, std::slice::from_ref(name)].concat();
            let ty = self.declarators(&declarator).and_then(|(_, mut all)| all.pop()?.ty);
            self.bind(name, NameBinding::Type(ty));
            return Some(Vec::new());
        }
        let (specifiers, mut declarators) = self.declarators(words)?;
        declarators.retain(|CDeclarator { name, ty, parameters, initial }| {
            let is_number =
                specifiers.is_constant && ty.as_ref().and_then(Type::scalar).is_some_and(Scalar::is_integer);
            let value = initial.filter(|_| is_number).and_then(|initial| self.constant(initial));
            if specifiers.is_typedef {
                self.bind(name, NameBinding::Type(ty.clone()));
            } else if value.is_some() {
                self.bind(name, NameBinding::Constant(value));
            } else if parameters.is_some() && self.scope == Scope::Global {
                self.mark_routine(name);
            } else {
                let var = self.declare(name, ty.clone());
                if let Some(variable) =
                    self.program.vars.get_mut(&var).filter(|variable| variable.scope == Scope::Global)
                {
                    variable.declared = self.declares_target.then_some(ListKind::Enter);
                }
                return true;
            }
            false
        });
        Some(declarators)
    }

    fn mark_routine(&mut self, name: &Word) {
        if let Some(level) = self.next_level.take().or(self.declares_target.then_some(Level::Seq)) {
            let procedure = self.procedure(&name.text);
            self.device_levels.insert(procedure, level);
        }
    }

    /// Reads what stands outside functions.
    pub(super) fn c_file(&mut self, mut words: Stretch<'_>) {
        while let Some(first) = words.first().filter(|_| self.failure.is_none()) {
            let (head, body) = next_definition(&mut words);
            if let Some(opening) = self.opening(head) {
                self.declarative(&opening);
                continue;
            }
            match (body, function_head(head)) {
                (Some(body), Some((name, parameters))) => self.c_function(head, name, parameters, body),
                (Some(body), None) => drop(self.nested(first, |reader| reader.c_file(body))),
                (None, _) => drop(self.c_declaration(head)),
            }
        }
    }

    fn c_function(&mut self, head: Stretch<'_>, name: &Word, parameters: Stretch<'_>, body: Stretch<'_>) {
        let read_body = |reader: &mut Self| {
            let mut block = Block::new();
            reader.c_statements(body, &mut block);
            block
        };
        if name.is("main") {
            self.program.entry = EntryPoint::Main;
            self.program.body = self.scoped(Scope::Entry, read_body).0;
            return;
        }
        self.mark_routine(name);
        let placement =
            if head.iter().any(|word| word.is("static")) { Placement::Module } else { Placement::External };
        self.define(name, placement, |reader, id| {
            for parameter in split(parameters, ",") {
                let Some(declarator) = reader.declarators(parameter).and_then(|(_, mut all)| all.pop())
                else {
                    continue;
                };
                reader.dummy(declarator.name, declarator.ty.map(decayed), id);
            }
            read_body(reader)
        });
    }
}

/// A parameter that is declared as an array is a pointer.
fn decayed(ty: Type) -> Type {
    let Type::Array { element, dims } = ty else { return ty };
    let target =
        if dims.len() > 1 { Box::new(Type::Array { element, dims: dims[1..].to_vec() }) } else { element };
    Type::Reference { kind: Indirection::Pointer, target, rank: 1 }
}

/// Gives each pointer in `ty` the rank that the bits of `levels` show.
fn set_ranks(ty: &mut Type, levels: u32) {
    match ty {
        Type::Array { element, dims } => {
            set_ranks(element, levels.checked_shr(dims.len() as u32).unwrap_or(0))
        }
        Type::Reference { target, rank, .. } => {
            *rank = (levels & 1) as u8;
            set_ranks(target, levels >> 1);
        }
        Type::Scalar(_) | Type::Record(_) => {}
    }
}

/// The name and parameters of the function that `head` starts.
fn function_head(head: Stretch<'_>) -> Option<(&Word, Stretch<'_>)> {
    let mut rest = head;
    loop {
        let open = position(rest, |word| word.is("("))?;
        let (name, (parameters, after)) = (rest[..open].last()?, group(&rest[open..], "(")?);
        let is_call_operator = name.is("operator") && after.first().is_some_and(|next| next.is("("));
        if is_call_operator {
            return Some((name, group(after, "(")?.0));
        } else if !is_among(name, ATTRIBUTES) {
            return Some((name, parameters));
        }
        rest = after;
    }
}

/// Takes a directive, a declaration without its semicolon, or the head and body of a function or namespace.
fn next_definition<'w>(words: &mut Stretch<'w>) -> (Stretch<'w>, Option<Stretch<'w>>) {
    loop {
        *words = match *words {
            [template, rest @ ..] if template.is("template") => after_angles(rest).unwrap_or(rest),
            [access, colon, rest @ ..]
                if colon.is(":") && is_among(access, &["public", "private", "protected"]) =>
            {
                rest
            }
            _ => break,
        };
    }
    let all = *words;
    let is_directive = all.first().is_some_and(|first| matches!(first.kind, WordKind::Sentinel(_)));
    let ends =
        |word: &Word| if is_directive { word.kind == WordKind::End } else { word.is(";") || word.is("{") };
    let mut at = 0;
    while let Some(length) = position(&all[at..], ends) {
        let head = &all[..at + length];
        let Some((body, rest)) = group(&all[head.len()..], "{") else {
            *words = &all[head.len() + 1..];
            return (head, None);
        };
        let is_scope = head.iter().any(|word| word.is("namespace"))
            || head.last().is_some_and(|last| last.kind == WordKind::Text);
        let is_value =
            position(head, |word| word.is("=")).is_some() && !head.iter().any(|word| word.is("operator"));
        // A constructor may initialise its members with braces.
        let is_member = rest.first().is_some_and(|next| next.is(",") || next.is("{"));
        if is_scope || (!is_value && !is_member && function_head(head).is_some()) {
            *words = rest;
            return (head, Some(body));
        }
        at = all.len() - rest.len();
    }
    *words = &[];
    (all, None)
}
