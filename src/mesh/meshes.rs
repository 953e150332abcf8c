//! The components that hold a body's meshes.

use bevy::{math::DVec2, prelude::*};

use super::{
    format::MeshFormat, grid::GridMesh, local::LocalAttribute, ribbon::Ribbon, tiles::Tiles,
};
use crate::{
    bed::WaterDrawable,
    body::{BodyFrame, Span},
    waves::Grid,
};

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
#[require(WaterDrawable)]
pub struct WaterMesh {
    /// The entity with the `Water`.
    #[entities]
    pub body: Entity,
    /// Its index among the body's meshes.
    #[reflect(default)]
    pub(super) part: usize,
}

/// On a body: its [`WaterMesh`]es, and what they were made from.
#[derive(Component)]
pub(crate) struct BodyMeshes {
    /// One for a grid, and one for each page of tiles or segment of a ribbon.
    pub(super) parts: Vec<MeshPart>,
    pub(super) format: MeshFormat,
    pub(super) layout: MeshLayout,
    pub(super) colors: [LinearRgba; 2],
    pub(super) custom_material: bool,
    /// With many bodies: its level of detail, its frames out of view, and whether its material changed in
    /// that time.
    pub(super) lod: u32,
    pub(super) frames_unseen: u32,
    pub(super) is_outdated: bool,
}

pub(super) enum MeshLayout {
    Grid(GridMesh),
    Tiles(Tiles),
    Ribbon(Ribbon),
}

pub(super) struct MeshPart {
    pub(super) entity: Entity,
    pub(super) mesh: Handle<Mesh>,
    /// What the vertices were last written from.
    pub(super) key: Option<MeshKey>,
    /// Whether a camera saw it in the last frame, or `None` before its first.
    pub(super) was_seen: Option<bool>,
    pub(super) local: LocalAttribute,
}

impl BodyMeshes {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.parts.iter().map(|part| part.entity)
    }

    /// Whether a camera sees it, once it has been deformed.
    pub fn is_seen(&self) -> bool {
        self.parts.iter().any(|part| part.was_seen == Some(true))
    }

    /// A UV stands for the point `uv * scale + offset` of the sea's lattice.
    pub fn lattice_from_uv(&self, frame: &BodyFrame) -> (Vec2, DVec2) {
        match &self.layout {
            MeshLayout::Tiles(tiles) => (Vec2::ONE, tiles.uv_origin),
            MeshLayout::Ribbon(_) => (Vec2::ONE, -frame.waves.drift),
            MeshLayout::Grid(mesh) => {
                let grid = mesh.grid(frame, UVec2::splat(2));
                (grid.spacing.as_vec2(), grid.origin - frame.waves.drift)
            }
        }
    }
}

/// A cache key of all that a mesh's vertices depend on. A grid's transform is not part of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MeshKey {
    Grid(SurfaceKey, Grid),
    /// Also holds the tiles' revision, and the origin of their vertices.
    Tiles(SurfaceKey, u64, DVec2),
    /// Also holds the sum of the cameras' positions if it has waves, and its joints with other bodies.
    Ribbon(Option<(SurfaceKey, Vec3)>, [Option<(Span, f32)>; 2]),
}

/// A frame's time, or 0 if it is still, and its revision.
pub(super) type SurfaceKey = (f64, u64);
