//! `declare reduction` directives.

use super::printer::{Need, Printer};
use crate::ir::{Combiner, Expr, Language, Scalar, Type};

impl Printer<'_> {
    pub(super) fn reduction_name(&self, combiner: Combiner) -> String {
        self.global_name(match combiner {
            Combiner::Add => "plus",
            Combiner::Mul => "times",
            Combiner::Min => "least",
            Combiner::Max => "most",
            Combiner::BitAnd => "all_bits",
            Combiner::BitOr => "any_bits",
            Combiner::BitXor => "odd_bits",
            Combiner::And => "all_of",
            Combiner::Or => "any_of",
            Combiner::Eqv => "agree",
            Combiner::Neqv => "differ",
        })
    }

    pub(super) fn declare_reduction(&self, combiner: Combiner, ty: &Type) {
        // The directive stands outside any template.
        let renamed = self.renamed.take();
        let symbol = self.combiner(combiner);
        let both = |member: &str| {
            let (left, right) = (format!("omp_out{member}"), format!("omp_in{member}"));
            match (combiner, self.language()) {
                (Combiner::Min, Language::C) => format!("{right} < {left} ? {right} : {left}"),
                (Combiner::Max, Language::C) => format!("{right} > {left} ? {right} : {left}"),
                _ if symbol.starts_with(char::is_alphabetic) => format!("{symbol}({left}, {right})"),
                _ => format!("{left} {symbol} {right}"),
            }
        };
        let identity = |ty: &Type| {
            ty.scalar().map_or_else(String::new, |ty| self.assigned(&self.identity(combiner, ty)))
        };
        let (combined, initial) = match ty {
            Type::Record(id) => {
                let members = || self.program.records[id].fields.iter();
                let access = self.spell('%', '.');
                (
                    self.record_literal(*id, members().map(|field| both(&format!("{access}{}", field.name)))),
                    self.record_literal(*id, members().map(|field| identity(&field.ty))),
                )
            }
            _ => (both(""), identity(ty)),
        };
        let ty = match (self.language(), ty) {
            (Language::Fortran, Type::Record(id)) => self.record_name(*id).to_owned(),
            (Language::Fortran, _) => self.fortran_type(ty),
            (Language::C, _) => self.c_type(ty),
        };
        self.need(Need::Reduction(self.pragma([
            format!("declare reduction({}: {ty}: omp_out = {combined})", self.reduction_name(combiner)),
            format!("initializer(omp_priv = {initial})"),
        ])));
        self.renamed.set(renamed);
    }

    /// The value that changes none that the oracle allows.
    fn identity(&self, combiner: Combiner, ty: Scalar) -> Expr {
        let least = self.spell(-ty.limit(), *ty.range().start() as i64);
        match (combiner, ty.largest_exponent()) {
            (Combiner::Min, Some(exponent)) => Expr::Scaled(ty, 1, exponent.into()),
            (Combiner::Max, Some(exponent)) => Expr::Scaled(ty, -1, exponent.into()),
            (Combiner::Max, None) => Expr::Literal(ty, least),
            (Combiner::BitAnd, _) if !ty.is_unsigned() => Expr::Literal(ty, -1),
            (Combiner::Min | Combiner::BitAnd, _) => Expr::Literal(ty, *ty.range().end() as i64),
            (Combiner::Mul | Combiner::And | Combiner::Eqv, _) => Expr::Literal(ty, 1),
            _ => Expr::Literal(ty, 0),
        }
    }
}
