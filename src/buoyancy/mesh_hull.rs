//! Makes a body's hull from the meshes that it is drawn with.

use bevy::{math::Vec3A, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    Hull, HullError,
    components::HullState,
    hull::{TriangleMesh, read_mesh},
    prepare::Reporter,
};
use crate::{
    settings::{Water, check, limits::MAX_MESH_HULL_TRIANGLES},
    transforms::{Transforms, ancestor_transform, self_and_ancestors},
};

/// Seconds that a body is held up for meshes to appear and load. Past that, it has none.
const PATIENCE: f32 = 30.0;

/// Makes a [`Hull`] from the meshes of this entity and its descendants, such as those of a glTF scene.
///
/// Put it on a body with [`Buoyancy`](crate::Buoyancy), or on a descendant of one. It takes meshes as
/// artists make them, with `y` up: holes get lids, an open boat's hold is filled, normals are mended, and
/// sheets such as sails are left out, as are small fittings. A mesh that is very fine is made coarser.
///
/// The body is held where it is until the meshes have loaded. If it has no collider, it gets a convex one.
/// The hull is made again when a mesh is added or changed, and not when one is moved.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Transform, Pending)]
pub struct MeshHull;

/// The seconds for which a [`MeshHull`] has been waiting to be made, if it is.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Pending(Option<f32>);

impl Default for Pending {
    fn default() -> Self {
        Self(Some(0.0))
    }
}

/// A [`MeshHull`] has given a body its hull.
#[derive(EntityEvent)]
pub(super) struct MeshHullMade {
    pub entity: Entity,
}

/// A body is not held up for meshes that will never come.
pub(super) fn release(
    removed: On<Remove<MeshHull>>,
    parents: Query<&ChildOf>,
    mut bodies: Query<&mut HullState>,
) {
    let body = self_and_ancestors(&parents, removed.entity).find(|it| bodies.contains(*it));
    if let Some(Ok(mut state)) = body.map(|body| bodies.get_mut(body)) {
        state.is_loading = false;
    }
}

pub(super) fn build(
    mut roots: Query<(Entity, &mut Pending), With<MeshHull>>,
    mut bodies: Query<&mut HullState>,
    changed: Query<Entity, Or<(Changed<Mesh3d>, AssetChanged<Mesh3d>)>>,
    (parents, children, waters): (Query<&ChildOf>, Query<&Children>, Query<(), With<Water>>),
    (handles, meshes, transforms): (Query<&Mesh3d>, Res<Assets<Mesh>>, Transforms),
    (time, mut reporter, mut commands): (Res<Time>, Reporter, Commands),
) {
    // A pool on the deck has meshes too.
    let owner = |mesh, roots: &Query<_, _>| {
        self_and_ancestors(&parents, mesh)
            .take_while(|it| !waters.contains(*it))
            .find(|it| roots.contains(*it))
    };
    for mesh in &changed {
        if let Some(Ok((_, mut pending))) = owner(mesh, &roots).map(|root| roots.get_mut(root)) {
            pending.0.get_or_insert(0.0);
        }
    }
    let waiting: Vec<_> = roots.iter().filter_map(|(root, it)| Some((root, it.0?))).collect();
    for (root, waited) in waiting {
        let Some(body) = self_and_ancestors(&parents, root).find(|it| bodies.contains(*it)) else {
            continue;
        };
        let all = std::iter::once(root).chain(children.iter_descendants(root));
        let parts = all.filter(|it| owner(*it, &roots) == Some(root));
        let parts: Vec<_> =
            parts.filter_map(|it| Some((it, meshes.get(handles.get(it).ok()?)))).collect();
        let is_loading =
            waited < PATIENCE && (parts.is_empty() || parts.iter().any(|(_, mesh)| mesh.is_none()));
        bodies.get_mut(body).iter_mut().for_each(|state| state.is_loading = is_loading);
        roots
            .get_mut(root)
            .iter_mut()
            .for_each(|(_, it)| it.0 = is_loading.then_some(waited + time.delta_secs()));
        if is_loading {
            continue;
        }
        let (mut placed, mut triangles) = (Vec::new(), 0);
        for (part, mesh) in parts.into_iter().filter_map(|(part, mesh)| Some((part, mesh?))) {
            let read = read_mesh(mesh, MAX_MESH_HULL_TRIANGLES).and_then(|(positions, indices)| {
                check(
                    "the triangles of all its meshes",
                    triangles + indices.len(),
                    0..=MAX_MESH_HULL_TRIANGLES,
                )?;
                triangles += indices.len();
                Ok(TriangleMesh::from_indices(|index| Vec3A::from(positions[index]), &indices))
            });
            let place = ancestor_transform(&transforms, part, Some(body)).affine();
            match read {
                Ok(mesh) => placed.extend(place.is_finite().then(|| mesh.transformed(place))),
                Err(cause) => reporter.refuse(body, HullError::Part { part, cause: cause.into() }),
            }
        }
        match Hull::repaired(&placed) {
            Ok(hull) => {
                _ = commands.entity(body).try_insert(hull).trigger(|entity| MeshHullMade { entity })
            }
            Err(cause) => {
                bodies.get_mut(body).iter_mut().for_each(|state| state.waited = f32::INFINITY);
                reporter.refuse(body, cause);
            }
        }
    }
}
