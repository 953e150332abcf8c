//! Keeps the bounds of streamed meshes right. Bevy refits only on an `AssetEvent`.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{DynamicSkinnedMeshBounds, NoAutoAabb},
    },
    ecs::{entity_disabling::Disabled, query::Allow},
    prelude::*,
    render::sync_world::MainEntityHashMap,
};

use super::{Stream, StreamedMesh, StreamedMeshes, values};
use crate::{
    parallel,
    stream::{
        extent::Extent,
        ranges::RangeSet,
        upload::{Field, Packed, Target, Uploads},
    },
};

/// Vertices that share a box. An edit refits the boxes that it touches, and no others.
const BLOCK: usize = 2048;

/// Blocks from which refitting is shared between threads, and blocks to a thread's job.
const PARALLEL_BLOCKS: usize = 128;
const JOB_BLOCKS: usize = 16;

/// The entities whose mesh is streamed.
#[derive(Resource, Default)]
pub(in crate::stream) struct Users(pub MainEntityHashMap<User>);

#[derive(Clone, Copy)]
pub(in crate::stream) struct User {
    pub mesh: AssetId<Mesh>,
    /// Where to sort it from, in the world, once that differs from what Bevy thinks.
    pub centre: Option<Vec3>,
}

#[derive(Default)]
pub(super) struct Bounds {
    /// Empty until an edit of a part needs them.
    blocks: Vec<Extent>,
    stale: RangeSet,
    whole: Option<Aabb>,
}

impl Bounds {
    pub fn invalidate(&mut self, vertices: Range<usize>) {
        self.stale.insert(vertices.start / BLOCK..vertices.end.div_ceil(BLOCK));
    }

    /// After a stock edit, which may have moved any vertex.
    pub fn forget(&mut self) {
        self.blocks.clear();
        self.whole = None;
    }

    fn refit(&mut self, positions: &[[f32; 3]]) {
        let count = positions.len().div_ceil(BLOCK);
        if self.blocks.len() != count {
            self.blocks.resize(count, Extent::EMPTY);
            self.stale.insert(0..count);
        }
        for range in self.stale.drain(count) {
            let sources = positions[range.start * BLOCK..].chunks(JOB_BLOCKS * BLOCK);
            let jobs = self.blocks[range.clone()].chunks_mut(JOB_BLOCKS).zip(sources);
            parallel::for_each(range.len() >= PARALLEL_BLOCKS, jobs, |(blocks, positions)| {
                for (block, positions) in blocks.iter_mut().zip(positions.chunks(BLOCK)) {
                    *block = Extent::of_positions(positions);
                }
            });
        }
        self.whole = self.blocks.iter().copied().fold(Extent::EMPTY, Extent::union).aabb();
    }
}

impl StreamedMesh {
    /// Positions that were replaced whole are staged now, and bounded on the way, since both are
    /// limited by reading them from memory.
    fn refit(&mut self, id: AssetId<Mesh>, positions: &[[f32; 3]], uploads: &mut Uploads) {
        let (stream, all) = (Stream::from(Mesh::ATTRIBUTE_POSITION), 0..positions.len());
        let split = self
            .streaming
            .find(stream)
            .filter(|_| self.streaming.splits(stream) && !self.sent_whole);
        if let Some(unstaged) = split.map(|(index, _)| &mut self.changes[index].unstaged)
            && unstaged.is_only(&all)
        {
            let bounds = Mutex::new(Extent::EMPTY);
            let bound = |vertices: Range<usize>| {
                let part = Extent::of_positions(&positions[vertices]);
                let mut bounds = bounds.lock().unwrap_or_else(PoisonError::into_inner);
                *bounds = bounds.union(part);
            };
            let field = Field { bytes: bytemuck::cast_slice(positions), size: size_of::<Vec3>() };
            let target = Target::Block(id, Mesh::ATTRIBUTE_POSITION.id);
            if uploads.write_and(&Packed::Fields(&[field]), all, target, 0, bound) {
                unstaged.clear();
                self.bounds.stale.clear();
                self.bounds.forget();
                self.bounds.whole =
                    bounds.into_inner().unwrap_or_else(PoisonError::into_inner).aabb();
                return;
            }
        }
        self.bounds.refit(positions);
    }
}

type AnyMesh = AnyOf<(&'static Mesh3d, &'static Mesh2d)>;

pub(super) fn refit(
    meshes: Res<Assets<Mesh>>,
    mut streamed: ResMut<StreamedMeshes>,
    mut users: ResMut<Users>,
    mut uploads: ResMut<Uploads>,
    changed: Query<(Entity, AnyMesh), (Or<(Changed<Mesh3d>, Changed<Mesh2d>)>, Allow<Disabled>)>,
    mut entities: Query<
        (
            AnyMesh,
            &GlobalTransform,
            Option<&mut Aabb>,
            Has<NoAutoAabb>,
            Has<DynamicSkinnedMeshBounds>,
        ),
        Allow<Disabled>,
    >,
) {
    let id = |(solid, flat): (Option<&Mesh3d>, Option<&Mesh2d>)| {
        solid.map(|mesh| mesh.id()).or(flat.map(|mesh| mesh.id())).unwrap_or_default()
    };
    for (entity, mesh) in changed.iter().map(|(entity, mesh)| (entity, id(mesh))) {
        if streamed.meshes.contains_key(&mesh) {
            users.0.insert(entity.into(), User { mesh, centre: None });
        }
    }

    uploads.doubt_device();
    users.0.retain(|entity, user| {
        let Ok((mesh, transform, aabb, manual, skinned)) = entities.get_mut(entity.id()) else {
            return false;
        };
        let mesh = id(mesh);
        let Some(state) = streamed.meshes.get_mut(&mesh) else { return false };
        let bounds = if manual || skinned {
            aabb.as_deref().copied()
        } else {
            // The first entity to need them pays, so bounds that nobody needs cost nothing.
            if !state.bounds.stale.is_empty()
                && let Some(asset) = meshes.get(mesh)
                && let Ok(values) = values::get(asset, Mesh::ATTRIBUTE_POSITION.into())
                && let Ok(positions) = values.typed()
            {
                state.refit(mesh, positions, &mut uploads);
            }
            if let (Some(mut aabb), Some(whole)) = (aabb, state.bounds.whole) {
                aabb.set_if_neq(whole);
            }
            state.bounds.whole
        };
        user.centre = bounds.map(|bounds| transform.transform_point(bounds.center.into()));
        true
    });
}

#[cfg(test)]
mod tests {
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
