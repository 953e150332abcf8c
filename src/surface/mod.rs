//! Gives each body a mesh, and rewrites its positions from the waves in every frame that shows it.

mod build;
mod deform;
mod lattice;
mod material;

use bevy::{asset::AssetEventSystems, camera::visibility::VisibilitySystems, prelude::*};

pub(crate) use build::build;
pub use material::SurfaceMaterial;

use crate::{stream::StreamSystems, water::WaterSystems};
use lattice::Lattice;

pub(crate) fn plugin(app: &mut App) {
    let build = WaterSystems::Build
        .after(WaterSystems::Step)
        .before(TransformSystems::Propagate)
        .before(AssetEventSystems);
    // The bounds do not come from the vertices, so those can wait until it is known who sees them.
    let deform = WaterSystems::Deform.after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible);
    let level = build::level
        .after(TransformSystems::Propagate)
        .after(VisibilitySystems::CalculateBounds)
        .before(StreamSystems::Bounds);
    app.register_type::<WaterMesh>()
        .add_observer(build::remove)
        .configure_sets(PostUpdate, (build, deform))
        .add_systems(PostUpdate, (build::build.in_set(WaterSystems::Build), level))
        .add_systems(PostUpdate, deform::deform.in_set(WaterSystems::Deform));
}

/// Marks a child of a [`Water`](crate::Water) entity that has its `Mesh3d`.
///
/// The mesh is on a child so that it can lie level, in real metres, whatever the body's transform.
/// It takes the body's visibility and `RenderLayers`, and casts no shadow. It is not brought up to
/// date while no camera sees it: for the true surface, use [`WaterQuery`](crate::WaterQuery).
///
/// A change of resolution, wireframe, lighting or material makes a new entity. To keep components
/// of your own on it, add them from an observer of `Add`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterMesh {
    /// The entity with the `Water`.
    #[entities]
    pub body: Entity,
}

/// On a body: its [`WaterMesh`], and what that was made from.
#[derive(Component)]
pub(crate) struct Surface {
    pub entity: Entity,
    mesh: Handle<Mesh>,
    lattice: Lattice,
    colors: [LinearRgba; 2],
    custom_material: bool,
    /// What the vertices were last written from.
    shown: Option<deform::Shot>,
    /// Whether a camera saw it in the last frame, or `None` before its first.
    was_seen: Option<bool>,
    /// Whether the user has been told that the mesh is too coarse.
    warned: bool,
}
