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
    bounding_box::BoundingBox,
    upload::{Packed, RawSlice, Target, Uploads},
};

/// The entities whose mesh is streamed.
#[derive(Resource, Default)]
pub(in crate::stream) struct StreamedEntities(pub MainEntityHashMap<StreamedEntity>);

#[derive(Clone, Copy)]
pub(in crate::stream) struct StreamedEntity {
    pub mesh: AssetId<Mesh>,
    /// Its centre in the world, for sorting by distance. `None` if Bevy's is still right.
    pub centre: Option<Vec3>,
}

impl StreamedMesh {
    /// If all the positions changed, this stages and bounds them in one pass, since memory
    /// bandwidth limits both.
    fn refit(&mut self, id: AssetId<Mesh>, positions: &[[f32; 3]], uploads: &mut Uploads) {
        let (stream, all) = (Stream::from(Mesh::ATTRIBUTE_POSITION), 0..positions.len());
        if self.streaming.splits(stream)
            && !self.full_upload
            && let Some((index, _)) = self.streaming.find(stream)
            && let dirty = &mut self.changes[index].dirty
            && dirty.is_only(&all)
        {
            let bounds = Mutex::new(BoundingBox::EMPTY);
            let bound = |vertices: Range<usize>| {
                let part = BoundingBox::of_positions(&positions[vertices]);
                let mut bounds = bounds.lock().unwrap_or_else(PoisonError::into_inner);
                *bounds = bounds.union(part);
            };
            let field = RawSlice::new(positions);
            let target = Target::Split(id, Mesh::ATTRIBUTE_POSITION.id);
            if uploads.write_and_visit(&Packed::Fields(&[field]), all, target, 0, bound) {
                dirty.clear();
                self.bounds.stale.clear();
                self.bounds.reset();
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
    mut tracked: ResMut<StreamedEntities>,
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
    let id = |(mesh_3d, mesh_2d): (Option<&Mesh3d>, Option<&Mesh2d>)| {
        mesh_3d.map(|mesh| mesh.id()).or(mesh_2d.map(|mesh| mesh.id())).unwrap_or_default()
    };
    for (entity, mesh) in changed.iter().map(|(entity, mesh)| (entity, id(mesh))) {
        if streamed.meshes.contains_key(&mesh) {
            tracked.0.insert(entity.into(), StreamedEntity { mesh, centre: None });
        }
    }

    uploads.recheck_device();
    tracked.0.retain(|entity, entry| {
        let Ok((mesh, transform, aabb, manual, skinned)) = entities.get_mut(entity.id()) else {
            return false;
        };
        let mesh = id(mesh);
        let Some(state) = streamed.meshes.get_mut(&mesh) else { return false };
        let bounds = if manual || skinned {
            aabb.as_deref().copied()
        } else {
            // Refitted on first use, so a mesh that needs no bounds costs nothing.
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
        entry.centre = bounds.map(|bounds| transform.transform_point(bounds.center.into()));
        true
    });
}
