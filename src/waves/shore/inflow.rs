//! The waves on a tile's edges, from the coarser grid.

use bytemuck::Zeroable;

use super::{grid::NESTING, node::Node, tile_bed::TileBed};

/// The coarser grid's nodes on a tile's edges at `-x`, `+x`, `-z` and `+z`.
pub(super) type Edges = [Vec<Node>; 4];

/// Each outer node's index, and its waves. They are interpolated along the edge, but never through a wall.
pub(super) fn along_edges(edges: &Edges, bed: &TileBed) -> impl Iterator<Item = (usize, Node)> {
    let ([_, width], nesting) = (bed.steps(), NESTING as usize);
    let starts = [(0, 1), (width - 1, 1), (0, 0), (bed.depths.len() - width, 0)];
    edges.iter().zip(starts).flat_map(move |(coarse, (start, axis))| {
        let index = move |along: usize| start + along * bed.steps()[axis];
        (0..bed.size[axis] as usize).map(move |along| {
            let (before, after) = (along / nesting, along.div_ceil(nesting));
            let is_clear = |mut links: std::ops::Range<usize>| {
                links.all(|link| !bed.is_cut(index(link), axis))
            };
            let between =
                coarse[before].lerp(&coarse[after], (along % nesting) as f32 / nesting as f32);
            let mut node =
                match (is_clear(before * nesting..along), is_clear(along..after * nesting)) {
                    (true, true) => between,
                    (true, false) => coarse[before],
                    (false, true) => coarse[after],
                    (false, false) => Node::zeroed(),
                };
            // A phase that is too early would send out a false wave. One that is too late is overtaken.
            node.lag.iter_mut().zip(between.lag).for_each(|(own, between)| *own = own.max(between));
            (index(along), node)
        })
    })
}
