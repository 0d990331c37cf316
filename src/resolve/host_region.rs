//! OpenMP constructs that compute on the host. They follow a target region's rules, on the host's own data.

use super::{
    Rule,
    core::Op,
    resolver::{Lowered, OnDevice, Resolver, from_node},
};
use crate::ir::{Leaf, NodeId, Version};

impl Resolver<'_> {
    /// The operations of `lower`, for a construct that starts with `leaf` outside any compute region.
    pub(super) fn host_region(
        &mut self,
        node: NodeId,
        leaf: Leaf,
        lower: impl FnOnce(&mut Self) -> Lowered<Vec<Op>>,
    ) -> Lowered<Vec<Op>> {
        Rule::Nesting
            .require(self.is_openmp() && self.context.host.is_none() && !self.in_device_routine())?;
        // A league must be strictly nested in the initial thread's region, and a caller's constructs are not known here.
        let is_outermost = self.context.data.is_empty() && self.context.calls.is_empty();
        Rule::Nesting
            .require(leaf != Leaf::Teams || (is_outermost && self.program.version >= Version::HOST_TEAMS))?;
        self.scoped(|resolver| {
            resolver.context.device = Some(OnDevice::new(leaf));
            Ok(vec![Op::HostRegion(from_node(node, lower(resolver)?))])
        })
    }
}
