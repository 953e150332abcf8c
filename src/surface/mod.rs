//! Gives each body a mesh, and rewrites its positions from the waves in every frame that shows it.

mod build;
mod debug;
mod deform;
mod demand;
mod lattice;
mod material;
mod ribbon;
mod sheet;
mod tiles;

use bevy::{
    asset::AssetEventSystems,
    camera::{CameraUpdateSystems, visibility::VisibilitySystems},
    math::DVec2,
    prelude::*,
};

pub(crate) use build::{build, level};
pub use debug::WaterDebugView;
pub(crate) use deform::deform;
pub(crate) use lattice::{ATTRIBUTE_RIVER, ATTRIBUTE_SURF};
pub use material::SurfaceMaterial;
pub use tiles::WaterQuality;

use crate::{
    stream::StreamSystems,
    water::{Drawn, Moment, WaterSystems},
};
use lattice::Lattice;

pub(crate) fn plugin(app: &mut App) {
    let build = WaterSystems::Build
        .after(WaterSystems::Bob)
        .after(CameraUpdateSystems)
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
        .init_resource::<WaterDebugView>()
        .register_type::<WaterQuality>()
        .register_type::<WaterDebugView>()
        .register_type::<WaterMesh>()
        .add_observer(build::remove)
        .add_observer(build::remove_parts)
        .configure_sets(PostUpdate, (build, deform))
        .add_systems(
            PostUpdate,
            (build::build.in_set(WaterSystems::Build), (choose, level).chain()),
        )
        .add_systems(PostUpdate, deform::deform.in_set(WaterSystems::Deform));
}

/// Marks a child of a [`Water`](crate::Water) entity that has a `Mesh3d` of it. Large ones have several.
///
/// The mesh is on a child so that it can lie level, in real metres, whatever the body's transform.
/// It takes the body's visibility and `RenderLayers`, and casts no shadow. It is not brought up to
/// date while no camera sees it: for the true surface, use [`WaterQuery`](crate::WaterQuery).
///
/// A change of resolution, quality, wireframe, lighting or material makes a new entity, and among more
/// than 32 bodies only those near the view have any. To keep components of your own on it, add them from
/// an observer of `Add`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Drawn)]
pub struct WaterMesh {
    /// The entity with the `Water`.
    #[entities]
    pub body: Entity,
    /// Its place among the body's.
    #[reflect(default)]
    part: usize,
}

/// On a body: its [`WaterMesh`]es, and what they were made from.
#[derive(Component)]
pub(crate) struct Surface {
    /// One for a sheet, and one for each page of tiles or stretch of a ribbon.
    parts: Vec<Part>,
    lattice: Lattice,
    layout: Layout,
    colors: [LinearRgba; 2],
    custom_material: bool,
    /// In a crowd: how much coarser it is for its distance, how long it has been out of view, and
    /// whether its material has changed in that time.
    halvings: u32,
    frames_unseen: u32,
    is_outdated: bool,
}

enum Layout {
    Sheet(sheet::Sheet),
    Tiles(tiles::Tiles),
    Ribbon(ribbon::Ribbon),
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
        match &self.layout {
            Layout::Tiles(tiles) => (Vec2::ONE, tiles.uv_origin),
            Layout::Ribbon(_) => (Vec2::ONE, -now.waves.drift),
            Layout::Sheet(sheet) => {
                let grid = sheet.grid(now, UVec2::splat(2));
                (grid.spacing.as_vec2(), grid.origin - now.waves.drift)
            }
        }
    }

    pub fn is_tiled(&self) -> bool {
        self.lattice.tiling.is_some()
    }
}
