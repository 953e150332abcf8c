//! Gives each body a mesh, and rewrites its positions from the waves in every frame that shows it.

mod build;
mod cameras;
mod choose_format;
mod debug;
mod deform;
mod demand;
mod format;
mod grid;
mod local;
mod material;
mod meshes;
mod ribbon;
mod tiles;

use bevy::{
    asset::AssetEventSystems,
    camera::{CameraUpdateSystems, visibility::VisibilitySystems},
    prelude::*,
};

pub(crate) use build::{build, level};
pub(crate) use cameras::Cameras;
pub use debug::WaterDebugView;
pub(crate) use deform::deform;
pub(crate) use format::{ATTRIBUTE_LOCAL, ATTRIBUTE_RIVER, ATTRIBUTE_SURF};
pub use material::SurfaceMaterial;
pub(crate) use meshes::BodyMeshes;
pub use meshes::WaterMesh;
pub use tiles::WaterQuality;

use crate::{schedule::WaterSystems, stream::StreamSystems};

pub(crate) fn plugin(app: &mut App) {
    let build = WaterSystems::Build
        .after(WaterSystems::Bob)
        .after(CameraUpdateSystems)
        .before(TransformSystems::Propagate)
        .before(AssetEventSystems);
    // Bounds do not depend on the vertices, so deforming can wait until visibility is known.
    let deform = WaterSystems::Deform.after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible);
    let level = build::level
        .after(TransformSystems::Propagate)
        .after(VisibilitySystems::CalculateBounds)
        .before(StreamSystems::Bounds);
    let choose = build::choose_tiles
        .after(VisibilitySystems::UpdateFrusta)
        .before(VisibilitySystems::VisibilityPropagate);
    app.init_resource::<WaterQuality>()
        .init_resource::<WaterDebugView>()
        .register_type::<WaterQuality>()
        .register_type::<WaterDebugView>()
        .register_type::<WaterMesh>()
        .register_type::<SurfaceMaterial>()
        .add_observer(build::remove)
        .add_observer(build::remove_parts)
        .configure_sets(PostUpdate, (build, deform))
        .add_systems(
            PostUpdate,
            (build::build.in_set(WaterSystems::Build), (choose, level).chain()),
        )
        .add_systems(PostUpdate, deform::deform.in_set(WaterSystems::Deform));
}
