//! A mesh's bounding box, kept in blocks so that an edit refits only a part of it.

use std::ops::Range;

use bevy::camera::primitives::Aabb;

use crate::{
    parallel,
    stream::{bounding_box::BoundingBox, ranges::RangeSet},
};

/// Vertices that share a box. An edit refits the boxes that it touches, and no others.
const BLOCK: usize = 2048;

/// Refits of `PARALLEL_BLOCKS` or more are shared between threads, in jobs of `JOB_BLOCKS`.
const PARALLEL_BLOCKS: usize = 128;
const JOB_BLOCKS: usize = 16;

#[derive(Default)]
pub(super) struct Bounds {
    /// Empty until a partial edit needs them.
    blocks: Vec<BoundingBox>,
    pub stale: RangeSet,
    pub whole: Option<Aabb>,
}

impl Bounds {
    pub fn invalidate(&mut self, vertices: Range<usize>) {
        self.stale.insert(vertices.start / BLOCK..vertices.end.div_ceil(BLOCK));
    }

    /// Call this after an edit through `Assets::get_mut`, which may have moved any vertex.
    pub fn reset(&mut self) {
        self.blocks.clear();
        self.whole = None;
    }

    pub fn refit(&mut self, positions: &[[f32; 3]]) {
        let count = positions.len().div_ceil(BLOCK);
        if self.blocks.len() != count {
            self.blocks.resize(count, BoundingBox::EMPTY);
            self.stale.insert(0..count);
        }
        for range in self.stale.drain(count) {
            let sources = positions[range.start * BLOCK..].chunks(JOB_BLOCKS * BLOCK);
            let jobs = self.blocks[range.clone()].chunks_mut(JOB_BLOCKS).zip(sources);
            parallel::for_each(range.len() >= PARALLEL_BLOCKS, jobs, |(blocks, positions)| {
                for (block, positions) in blocks.iter_mut().zip(positions.chunks(BLOCK)) {
                    *block = BoundingBox::of_positions(positions);
                }
            });
        }
        self.whole =
            self.blocks.iter().copied().fold(BoundingBox::EMPTY, BoundingBox::union).aabb();
    }
}

#[cfg(test)]
mod tests {
    use bevy::math::Vec3;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn refitting_the_edited_blocks_gives_the_bounds_of_the_whole(
            len in 1..4 * BLOCK,
            edits in prop::collection::vec((0.0..1.0, prop::array::uniform3(-9.0..9.0_f32)), 1..20),
        ) {
            let (mut positions, mut bounds) = (vec![[0.5; 3]; len], Bounds::default());
            for (at, position) in edits.iter().copied().chain(edits.iter().map(|(at, _)| (*at, [0.5; 3]))) {
                let at = (at * len as f64) as usize;
                positions[at] = position;
                bounds.invalidate(at..at + 1);
                bounds.refit(&positions);
                prop_assert_eq!(bounds.whole, Aabb::enclosing(positions.iter().map(|p| Vec3::from(*p))));
            }
        }
    }
}
