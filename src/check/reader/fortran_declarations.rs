//! Reads Fortran's declarations of variables, constants and types.

use super::{
    expressions::bounds,
    state::{Attributes, NameBinding, TextReader, UNKNOWN},
};
use crate::{
    check::text::{Location, Stretch, group, position, split, take},
    ir::{Dim, Extent, Field, Indirection, Scalar, Scope, Type, VarId},
    source::{Word, WordKind},
};

/// The attributes that a statement of their own can give.
const ATTRIBUTE_STATEMENTS: &[&str] = &["dimension", "allocatable", "pointer", "target", "optional", "value"];

/// The value of a kind that an intrinsic module names, on the compilers that offload.
pub(super) fn standard_kind(name: &str) -> Option<i64> {
    Some(match name {
        "int8" | "c_int8_t" | "c_bool" => 1,
        "int16" | "c_int16_t" | "c_short" => 2,
        "int32" | "real32" | "c_int" | "c_int32_t" | "c_float" | "c_float_complex" => 4,
        "int64" | "real64" | "c_long" | "c_int64_t" | "c_size_t" | "c_double" | "c_double_complex" => 8,
        _ => return None,
    })
}

fn type_of(Attributes { base, shape, indirection }: &Attributes) -> Type {
    let base = base.clone().unwrap_or(Type::Scalar(UNKNOWN));
    let dims = shape.iter().map(|(lower, extent)| Dim { lower: *lower, extent: *extent });
    match indirection {
        Some(kind) => Type::Reference { kind: *kind, target: Box::new(base), rank: shape.len() as u8 },
        None if shape.is_empty() => base,
        None => Type::Array { element: Box::new(base), dims: dims.collect() },
    }
}

/// A statement that gives names a type or attributes.
struct Specification<'w> {
    base: Option<Type>,
    attributes: Vec<Stretch<'w>>,
    entities: Vec<Stretch<'w>>,
}

impl TextReader<'_> {
    /// The value of a constant, which may be a kind.
    fn fortran_constant(&self, words: Stretch<'_>) -> Option<i64> {
        let (name, rest) = words.split_first()?;
        let Some((arguments, [])) = group(rest, "(") else {
            return self.constant(words).or(standard_kind(&name.text).filter(|_| rest.is_empty()));
        };
        let digits = || self.constant(split(split(arguments, ",")[0], "=").pop()?);
        match (&*name.text, arguments) {
            ("kind", [number]) if number.kind == WordKind::Number => {
                Some(if number.text.contains('d') { 8 } else { 4 })
            }
            ("selected_real_kind", _) => {
                [(6, 4), (15, 8)].iter().find(|(most, _)| digits() <= Some(*most)).map(|(_, kind)| *kind)
            }
            ("selected_int_kind", _) => [(2, 1), (4, 2), (9, 4), (18, 8)]
                .iter()
                .find(|(most, _)| digits() <= Some(*most))
                .map(|(_, kind)| *kind),
            _ => None,
        }
    }

    /// Takes a type from the start of `words`.
    pub(super) fn fortran_type(&mut self, words: &mut Stretch<'_>) -> Option<Type> {
        let (keyword, mut rest) = words.split_first()?;
        let name = match &*keyword.text {
            "double" => format!("double{}", rest.split_off_first()?.text),
            other => other.to_owned(),
        };
        let (mut kind, mut argument) = (Some(4), None);
        if take(&mut rest, "*") {
            let (length, after) = group(rest, "(").or(rest.split_at_checked(1))?;
            (kind, rest) =
                (self.constant(length).map(|bytes| if name == "complex" { bytes / 2 } else { bytes }), after);
        } else if let Some((inside, after)) = group(rest, "(") {
            (kind, argument, rest) =
                (self.fortran_constant(split(inside, "=").pop()?), inside.first(), after);
        }
        let scalar = match (&*name, kind) {
            ("type" | "class", _) => {
                *words = argument.map(|_| rest)?;
                return Some(Type::Record(self.record(&argument?.text, false)));
            }
            ("integer", Some(1)) => Scalar::I8,
            ("integer", Some(2)) => Scalar::I16,
            ("integer", Some(4)) => Scalar::I32,
            ("integer", Some(8)) => Scalar::I64,
            ("real", Some(4)) => Scalar::F32,
            ("real", Some(8)) | ("doubleprecision", _) => Scalar::F64,
            ("complex", Some(4)) => Scalar::C32,
            ("complex", Some(8)) | ("doublecomplex", _) => Scalar::C64,
            ("logical", _) => Scalar::Logical,
            ("character", _) => Scalar::Char,
            ("integer" | "real" | "complex", _) => UNKNOWN,
            _ => return None,
        };
        *words = rest;
        Some(Type::Scalar(scalar))
    }

    fn specification<'w>(&mut self, words: Stretch<'w>) -> Option<Specification<'w>> {
        let mut rest = words;
        let base = self.fortran_type(&mut rest);
        if base.is_none() && !ATTRIBUTE_STATEMENTS.contains(&&*words.first()?.text) {
            return None;
        }
        let (attributes, entities) = match position(rest, |word| word.is("::")) {
            Some(at) => (&rest[..at], &rest[at + 1..]),
            None => rest.split_at(usize::from(base.is_none())),
        };
        entities.first().filter(|first| first.kind == WordKind::Name)?;
        Some(Specification { base, attributes: split(attributes, ","), entities: split(entities, ",") })
    }

    fn shape(&mut self, words: Stretch<'_>) -> Option<Vec<(i64, Extent)>> {
        let dimension = |words| match bounds(words)[..] {
            [lower, []] => (self.constant(lower).unwrap_or(1), Extent::Assumed),
            [lower, _] => (self.constant(lower).unwrap_or(1), self.extent(words)),
            _ => (1, self.extent(words)),
        };
        Some(split(group(words, "(")?.0, ",").into_iter().map(dimension).collect())
    }

    /// `known` with what `specification` says of its `entity`.
    fn with_attributes(
        &mut self,
        mut known: Attributes,
        specification: &Specification<'_>,
        entity: Stretch<'_>,
    ) -> Attributes {
        known.base = specification.base.clone().or(known.base);
        for (keyword, rest) in specification.attributes.iter().filter_map(|words| words.split_first()) {
            match &*keyword.text {
                "dimension" => known.shape = self.shape(rest).unwrap_or(known.shape),
                "allocatable" => known.indirection = Some(Indirection::Allocatable),
                "pointer" => known.indirection = Some(Indirection::Pointer),
                _ => {}
            }
        }
        known.shape = self.shape(&entity[1..]).unwrap_or(known.shape);
        known
    }

    /// The variable that the innermost scope has, or now gets, under a name.
    fn own_variable(&mut self, name: &Word) -> VarId {
        match self.scopes.last().and_then(|scope| scope.get(&name.text)) {
            Some(NameBinding::Variable(var)) if self.program.vars.contains_key(var) => *var,
            _ => self.declare(name, Some(Type::Scalar(UNKNOWN))),
        }
    }

    fn specify(&mut self, specification: &Specification<'_>, entity: Stretch<'_>) -> Option<VarId> {
        let name = entity.first().filter(|name| name.kind == WordKind::Name)?;
        let has = |text| {
            specification.attributes.iter().any(|words| words.first().is_some_and(|word| word.is(text)))
        };
        if has("parameter") {
            let value = split(entity, "=").pop().and_then(|value| self.fortran_constant(value));
            self.bind(name, NameBinding::Constant(value));
            return None;
        } else if has("external") {
            return None;
        }
        let var = self.own_variable(name);
        let known = self.attributes.remove(&var).unwrap_or_default();
        let attributes = self.with_attributes(known, specification, entity);
        let variable = self.program.vars.get_mut(&var)?;
        variable.ty = type_of(&attributes);
        variable.is_target |= has("target");
        if let Scope::Dummy(_, passing) = &mut variable.scope {
            passing.optional |= has("optional");
            passing.by_value |= has("value");
        }
        self.attributes.insert(var, attributes);
        self.variables_at.insert(var, Location::of(name));
        Some(var)
    }

    /// Takes note of `words`, if they are a declaration.
    pub(super) fn fortran_declaration(&mut self, words: Stretch<'_>) -> bool {
        let (keyword, rest) = (&words[0], &words[1..]);
        if let (true, Some((list, []))) = (keyword.is("parameter"), group(rest, "(")) {
            let attributes = vec![&words[..1]];
            let specification = Specification { base: None, attributes, entities: split(list, ",") };
            specification.entities.iter().for_each(|entity| _ = self.specify(&specification, entity));
        } else if keyword.is("common") {
            self.common(rest);
        } else if let Some(specification) = self.specification(words) {
            specification.entities.iter().for_each(|entity| _ = self.specify(&specification, entity));
        } else {
            return false;
        }
        true
    }

    fn common(&mut self, words: Stretch<'_>) {
        let mut parts = split(words, "/");
        parts.insert(0, &[]);
        let plain = Specification { base: None, attributes: Vec::new(), entities: Vec::new() };
        for (name, members) in parts.chunks_exact(2).map(|pair| (pair[0].first(), pair[1])) {
            let vars: Vec<_> =
                split(members, ",").into_iter().filter_map(|entity| self.specify(&plain, entity)).collect();
            for var in &vars {
                self.program.vars.entry(*var).and_modify(|variable| variable.scope = Scope::Common);
            }
            self.common_blocks.extend(name.map(|name| (name.text.clone(), vars)));
        }
    }

    /// Defines the derived type whose first statement is `header`.
    pub(super) fn derived_type(&mut self, header: Stretch<'_>, components: &[Stretch<'_>]) {
        let Some(name) = header.get(position(header, |word| word.is("::")).unwrap_or(0) + 1) else { return };
        let parent = header
            .windows(3)
            .find(|words| words[0].is("extends"))
            .map(|words| self.record(&words[2].text, false));
        let mut fields =
            parent.map(|parent| self.program.records[&parent].fields.clone()).unwrap_or_default();
        for words in components.iter().take_while(|words| !words[0].is("contains")) {
            let Some(specification) = self.specification(words) else { continue };
            for entity in specification.entities.iter().filter(|entity| !entity.is_empty()) {
                let ty = type_of(&self.with_attributes(Attributes::default(), &specification, entity));
                fields.push(Field { name: entity[0].text.to_string(), ty });
            }
        }
        let id = self.record(&name.text, true);
        self.program.records.entry(id).and_modify(|record| record.fields = fields);
    }
}
