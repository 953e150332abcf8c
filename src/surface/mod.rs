//! Gives each body a mesh, and rewrites its positions from the waves in every frame that shows it.

mod build;
mod deform;
mod lattice;
mod material;
mod tiles;

use bevy::{
    asset::AssetEventSystems, camera::visibility::VisibilitySystems, math::DVec2, prelude::*,
};

pub(crate) use build::{build, level};
pub(crate) use deform::deform;
pub use material::SurfaceMaterial;
pub use tiles::WaterQuality;

use crate::{
    stream::StreamSystems,
    water::{Moment, WaterSystems},
};
use lattice::Lattice;

pub(crate) fn plugin(app: &mut App) {
    let build = WaterSystems::Build
        .after(WaterSystems::Bob)
        .before(TransformSystems::Propagate)
        .before(AssetEventSystems);
    // The bounds do not come from the vertices, so those can wait until it is known who sees them.
    let deform = WaterSystems::Deform.after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible);
    let level = build::level
        .after(TransformSystems::Propagate)
        .after(VisibilitySystems::CalculateBounds)
        .before(StreamSystems::Bounds);
    let choose = tiles::choose
        .after(VisibilitySystems::UpdateFrusta)
        .before(VisibilitySystems::VisibilityPropagate);
    app.init_resource::<WaterQuality>()
        .register_type::<WaterQuality>()
        .register_type::<WaterMesh>()
        .add_observer(build::remove)
        .configure_sets(PostUpdate, (build, deform))
        .add_systems(
            PostUpdate,
            (build::build.in_set(WaterSystems::Build), (choose, level).chain()),
        )
        .add_systems(PostUpdate, deform::deform.in_set(WaterSystems::Deform));
}

/// Marks a child of a [`Water`](crate::Water) entity that has a `Mesh3d` of it. Endless water has several.
///
/// The mesh is on a child so that it can lie level, in real metres, whatever the body's transform.
/// It takes the body's visibility and `RenderLayers`, and casts no shadow. It is not brought up to
/// date while no camera sees it: for the true surface, use [`WaterQuery`](crate::WaterQuery).
///
/// A change of resolution, quality, wireframe, lighting or material makes a new entity. To keep components
/// of your own on it, add them from an observer of `Add`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterMesh {
    /// The entity with the `Water`.
    #[entities]
    pub body: Entity,
}

/// On a body: its [`WaterMesh`]es, and what they were made from.
#[derive(Component)]
pub(crate) struct Surface {
    /// One for a rectangle, and a page each for tiles.
    parts: Vec<Part>,
    lattice: Lattice,
    colors: [LinearRgba; 2],
    custom_material: bool,
    tiles: Option<tiles::Tiles>,
    /// Whether the user has been told that the mesh is too coarse.
    warned: bool,
}

struct Part {
    entity: Entity,
    mesh: Handle<Mesh>,
    /// What the vertices were last written from.
    shown: Option<deform::Shot>,
    /// Whether a camera saw it in the last frame, or `None` before its first.
    was_seen: Option<bool>,
}

impl Surface {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.parts.iter().map(|part| part.entity)
    }

    /// Whether a camera sees it, once it has been deformed.
    pub fn is_seen(&self) -> bool {
        self.parts.iter().any(|part| part.was_seen == Some(true))
    }

    /// A UV stands for the point `uv * scale + offset` of the sea's lattice.
    pub fn lattice_from_uv(&self, now: &Moment) -> (Vec2, DVec2) {
        match &self.tiles {
            Some(tiles) => (Vec2::ONE, tiles.uv_origin),
            None => (now.pose.size, now.pose.size.as_dvec2() / -2.0 - now.waves.drift),
        }
    }

    fn despawn_parts(&self, commands: &mut Commands) {
        self.entities().for_each(|part| commands.entity(part).try_despawn());
    }
}
