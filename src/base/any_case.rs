//! Lets the names of fields and variants be written in any letter case. Only the type being read
//! knows which words those are: the keys of a map, such as variables to set, keep their case.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

/// A deserializer, or any part of the dialogue with one, that gives identifiers in lower case.
pub(super) struct AnyCase<T>(pub T);

/// Methods that hand their last argument on, wrapped.
macro_rules! pass_on {
    ($bound:ident: $($method:ident($($name:ident: $type:ty),*))*) => {$(
        fn $method<V: $bound<'de>>(self, $($name: $type,)* last: V) -> Result<V::Value, Self::Error> {
            self.0.$method($($name,)* AnyCase(last))
        }
    )*};
}

macro_rules! visit {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<V::Value, E> {
            self.0.$method(value)
        }
    )*};
    ($($method:ident: $bound:ident)*) => {$(
        fn $method<A: $bound<'de>>(self, access: A) -> Result<V::Value, A::Error> {
            self.0.$method(AnyCase(access))
        }
    )*};
}

type Identifiers = &'static [&'static str];

impl<'de, D: Deserializer<'de>> Deserializer<'de> for AnyCase<D> {
    type Error = D::Error;

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_str(&String::deserialize(self.0)?.to_ascii_lowercase())
    }

    pass_on! {
        Visitor: deserialize_any() deserialize_option() deserialize_newtype_struct(name: &'static str)
        deserialize_struct(name: &'static str, fields: Identifiers)
        deserialize_enum(name: &'static str, variants: Identifiers)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map ignored_any
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for AnyCase<V> {
    type Value = V::Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.expecting(formatter)
    }

    visit! { visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) }
    visit! { visit_str(&str) visit_borrowed_str(&'de str) }
    visit! { visit_some: Deserializer visit_newtype_struct: Deserializer }
    visit! { visit_seq: SeqAccess visit_map: MapAccess visit_enum: EnumAccess }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for AnyCase<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.0.deserialize(AnyCase(deserializer))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for AnyCase<A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.0.next_element_seed(AnyCase(seed))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for AnyCase<A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.0.next_key_seed(AnyCase(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(AnyCase(seed))
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for AnyCase<A> {
    type Error = A::Error;
    type Variant = AnyCase<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        self.0.variant_seed(AnyCase(seed)).map(|(name, contents)| (name, AnyCase(contents)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for AnyCase<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    pass_on! { DeserializeSeed: newtype_variant_seed() }
    pass_on! { Visitor: tuple_variant(length: usize) struct_variant(fields: Identifiers) }
}
