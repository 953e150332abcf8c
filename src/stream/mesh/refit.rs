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

use super::{
    state::{StreamedMesh, StreamedMeshes},
    values,
};
use crate::stream::{
    Stream,
    extent::Extent,
    upload::{Field, Packed, Target, Uploads},
};

/// The entities whose mesh is streamed.
#[derive(Resource, Default)]
pub(in crate::stream) struct Users(pub MainEntityHashMap<User>);

#[derive(Clone, Copy)]
pub(in crate::stream) struct User {
    pub mesh: AssetId<Mesh>,
    /// Where to sort it from, in the world, once that differs from what Bevy thinks.
    pub centre: Option<Vec3>,
}

impl StreamedMesh {
    /// Positions that were replaced whole are staged now, and bounded on the way, since both are
    /// limited by reading them from memory.
    fn refit(&mut self, id: AssetId<Mesh>, positions: &[[f32; 3]], uploads: &mut Uploads) {
        let (stream, all) = (Stream::from(Mesh::ATTRIBUTE_POSITION), 0..positions.len());
        if self.streaming.splits(stream)
            && !self.sent_whole
            && let Some((index, _)) = self.streaming.find(stream)
            && let unstaged = &mut self.changes[index].unstaged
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
