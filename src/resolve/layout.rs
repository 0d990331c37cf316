//! How data lies in memory.

use std::rc::Rc;

use super::{
    Rule,
    core::{DimLayout, Layout},
    resolver::Resolver,
};
use crate::ir::{Dim, Extent, RecordId, Scalar, SizeId, Type};

/// Keeps records small enough for offsets and for private copies.
const MAX_RECORD_CELLS: usize = 1 << 20;

impl Resolver<'_> {
    pub(super) fn size(&self, size: SizeId) -> Result<i64, Rule> {
        let value = *self.program.sizes.get(&size).ok_or(Rule::Malformed)?;
        Rule::Overflow.require((0..=Scalar::I32.limit()).contains(&value)).map(|()| value)
    }

    /// How a value of `ty` lies in memory; an array must have constant extents.
    pub(super) fn layout(&self, ty: &Type) -> Result<Rc<Layout>, Rule> {
        let mut layout = Layout { cells: 0, references: Vec::new() };
        self.lay_out(ty, &mut layout, 0)?;
        Ok(Rc::new(layout))
    }

    fn lay_out(&self, ty: &Type, layout: &mut Layout, depth: usize) -> Result<(), Rule> {
        Rule::TooLarge.require(layout.cells < MAX_RECORD_CELLS && depth < 16)?;
        match ty {
            Type::Scalar(_) => layout.cells += 1,
            Type::Reference { kind, .. } => {
                layout.references.push((layout.cells, *kind));
                layout.cells += 1;
            }
            Type::Record(id) => {
                let record = self.program.records.get(id).ok_or(Rule::Malformed)?;
                record.fields.iter().try_for_each(|field| self.lay_out(&field.ty, layout, depth + 1))?;
            }
            Type::Array { element, dims } => {
                let count = self.constant_spans(dims, 1)?.iter().map(|span| span.extent as usize).product();
                if element.scalar().is_some() {
                    layout.cells += count;
                } else {
                    (0..count).try_for_each(|_| self.lay_out(element, layout, depth + 1))?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn cells(&self, ty: &Type) -> Result<usize, Rule> {
        match ty {
            Type::Scalar(_) | Type::Reference { .. } => Ok(1),
            _ => Ok(self.layout(ty)?.cells),
        }
    }

    pub(super) fn member_offset(&self, record: RecordId, member: usize) -> Result<i32, Rule> {
        let fields = &self.program.records.get(&record).ok_or(Rule::Malformed)?.fields;
        let cells =
            fields.iter().take(member).map(|field| self.cells(&field.ty)).sum::<Result<usize, _>>()?;
        i32::try_from(cells).map_err(|_| Rule::TooLarge)
    }

    /// The dimensions of a member array.
    pub(super) fn constant_spans(&self, dims: &[Dim], cells: usize) -> Result<Vec<DimLayout>, Rule> {
        let mut stride = cells as i64;
        let mut span = |dim: &Dim| {
            let Extent::Size(size) = dim.extent else { return Err(Rule::Declaration) };
            let extent = self.size(size)?;
            Rule::Declaration.require(extent > 0)?;
            let span = DimLayout { lower: dim.lower as i32, extent: extent as i32, stride: stride as i32 };
            stride *= extent;
            Rule::TooLarge.require(stride <= MAX_RECORD_CELLS as i64).map(|()| span)
        };
        dims.iter().map(&mut span).collect()
    }
}
