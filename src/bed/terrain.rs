//! The game's own meshes as ground: seen from above, and rasterised once for all the bodies.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, math::Affine3A, platform::time::Instant, prelude::*};

use crate::{
    cpu_time::{CpuTime, WaterStage},
    settings::{
        Reporter, SettingError, WaterError,
        limits::{FURTHEST, GROUND},
    },
    transforms::{Transforms, world_transform},
    triangles::{Triangles, rasterize},
    waves::shore::HeightGrid,
};

/// A relief has at least so many cells along its longer side, and about so many in all at most.
const FEWEST_CELLS: f32 = 512.0;
const MOST_CELLS: f32 = 2048.0 * 2048.0;

/// Waves feel nothing finer, in metres.
const FINEST_CELL: f32 = 0.1;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Terrain>().register_type::<Seabed>().add_systems(PreUpdate, notice_edits);
}

/// Makes the meshes of an entity and its descendants the ground under every body of water.
///
/// What counts is the topmost triangle at each place, so leave out bridges and trees. The meshes must be
/// kept in the main world, as they are by default, and a server needs `Assets<Mesh>` but no renderer.
/// They can be moved and edited in play, also through `MeshStreams`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # fn spawn(mut commands: Commands, island: Handle<Mesh>) {
/// commands.spawn((Mesh3d(island), Seabed));
/// commands.spawn(Water::ocean());
/// # }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct Seabed;

/// On each mesh of the plugin's own, so that it is never taken for ground.
#[derive(Component, Default)]
pub(crate) struct WaterDrawable;

#[derive(Resource, Default)]
pub(crate) struct Terrain {
    /// In the world: one for each group of meshes that lie near each other.
    pub reliefs: Vec<Arc<HeightGrid>>,
    /// Counts the changes to those.
    pub revision: u64,
    /// The pieces of each of those.
    groups: Vec<Vec<Piece>>,
    pieces: Vec<Piece>,
    /// What each piece covers, or `None` if it was refused.
    covers: EntityHashMap<(Piece, Option<Rect>)>,
    edited: Vec<AssetId<Mesh>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Piece {
    entity: Entity,
    mesh: AssetId<Mesh>,
    transform: Affine3A,
}

fn notice_edits(
    mut terrain: ResMut<Terrain>,
    events: Option<MessageReader<AssetEvent<Mesh>>>,
    #[cfg(feature = "render")] streamed: Option<MessageReader<crate::stream::MeshEdited>>,
) {
    let mut notice = |mesh| {
        if terrain.pieces.iter().any(|it| it.mesh == mesh) {
            terrain.edited.push(mesh);
        }
    };
    for event in { events }.iter_mut().flat_map(MessageReader::read) {
        if let AssetEvent::Modified { id } = event {
            notice(*id);
        }
    }
    #[cfg(feature = "render")]
    for edit in { streamed }.iter_mut().flat_map(MessageReader::read).filter(|it| it.is_of_shape())
    {
        notice(edit.mesh);
    }
}

pub(crate) fn update_terrain(
    (marked, children, users): (
        Query<Entity, With<Seabed>>,
        Query<&Children>,
        Query<&Mesh3d, Without<WaterDrawable>>,
    ),
    (transforms, meshes): (Transforms, Option<Res<Assets<Mesh>>>),
    (mut terrain, mut pieces): (ResMut<Terrain>, Local<Vec<Piece>>),
    mut reporter: Reporter<WaterError>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let Some(meshes) = meshes else { return };
    let start = Instant::now();
    let family = |root| std::iter::once(root).chain(children.iter_descendants(root));
    pieces.clear();
    pieces.extend(marked.iter().flat_map(family).filter_map(|entity| {
        let mesh = users.get(entity).ok().filter(|mesh| meshes.contains(*mesh))?.id();
        // NaN would differ from itself in every step.
        let transform =
            Some(world_transform(&transforms, entity).affine()).filter(Affine3A::is_finite);
        Some(Piece {
            entity,
            mesh,
            transform: transform.unwrap_or(Affine3A::from_scale(Vec3::MAX)),
        })
    }));
    if *pieces != terrain.pieces || !terrain.edited.is_empty() {
        rebuild(&mut terrain, &pieces, &meshes, &mut reporter);
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// Only the groups that have changed are rasterised again.
fn rebuild(
    terrain: &mut Terrain,
    pieces: &[Piece],
    meshes: &Assets<Mesh>,
    reporter: &mut Reporter<WaterError>,
) {
    let old = std::mem::take(terrain);
    let is_edited = |piece: &Piece| old.edited.contains(&piece.mesh);
    let mut groups = Vec::new();
    for &piece in pieces {
        let before = old.covers.get(&piece.entity);
        let known = before.filter(|(before, _)| *before == piece && !is_edited(&piece));
        let cover = known.map(|(_, cover)| *cover).unwrap_or_else(|| {
            let report = |fault: &&str| {
                if before.is_none_or(|(_, cover)| cover.is_some()) {
                    let value = format_args!("a mesh that {fault}");
                    let cause =
                        SettingError::new("Seabed", value, "triangles that the CPU can read");
                    reporter.report(piece.entity, WaterError { entity: piece.entity, cause });
                }
            };
            piece.cover(meshes).inspect_err(report).ok()
        });
        terrain.covers.insert(piece.entity, (piece, cover));
        cover.into_iter().for_each(|cover| gather(&mut groups, piece, cover));
    }
    for (bounds, group) in groups {
        let known = old.groups.iter().position(|it| *it == group && !group.iter().any(is_edited));
        let fresh = || relief(bounds, &group, meshes).map(Arc::new);
        if let Some(relief) = known.map(|index| old.reliefs[index].clone()).or_else(fresh) {
            terrain.reliefs.push(relief);
            terrain.groups.push(group);
        }
    }
    (terrain.revision, terrain.pieces) = (old.revision + 1, pieces.to_vec());
}

impl Piece {
    fn triangles<'a>(&self, meshes: &'a Assets<Mesh>) -> Result<Triangles<'a>, &'static str> {
        Triangles::of(meshes.get(self.mesh).ok_or("is gone")?)
            .and_then(|it| if it.len() > 0 { Ok(it) } else { Err("is empty") })
    }

    fn cover(&self, meshes: &Assets<Mesh>) -> Result<Rect, &'static str> {
        self.triangles(meshes)?.positions.iter().try_fold(Rect::EMPTY, |bounds, at| {
            let at = self.transform.transform_point3(*at);
            let is_sound = at.abs().cmplt(Vec3::splat(FURTHEST)).all();
            is_sound
                .then(|| bounds.union_point(at.xz()))
                .ok_or("has a vertex that is not finite, or is over 10,000 km out")
        })
    }
}

/// Adds a piece, and merges the groups whose margins then overlap.
fn gather(groups: &mut Vec<(Rect, Vec<Piece>)>, piece: Piece, mut bounds: Rect) {
    let mut members = vec![piece];
    let felt = |bounds: Rect| bounds.inflate(HeightGrid::margin(bounds));
    while let Some(near) =
        groups.iter().position(|it| !felt(it.0).intersect(felt(bounds)).is_empty())
    {
        let (theirs, mut others) = groups.remove(near);
        others.append(&mut members);
        (bounds, members) = (bounds.union(theirs), others);
    }
    groups.push((bounds, members));
}

/// `None` for a wall, which covers no ground.
fn relief(bounds: Rect, group: &[Piece], meshes: &Assets<Mesh>) -> Option<HeightGrid> {
    let group: Vec<_> =
        group.iter().filter_map(|piece| Some((piece, piece.triangles(meshes).ok()?))).collect();
    let size = Some(bounds.size()).filter(|size| size.min_element() > 1e-3)?;
    // A regular grid of heights gets a node at each of its vertices.
    let triangles = group.iter().map(|(_, triangles)| triangles.len()).sum::<usize>();
    let usual = (2.0 * size.element_product() / triangles as f32).sqrt();
    let cell = (usual / (usual * FEWEST_CELLS / size.max_element() - 0.01).ceil().max(1.0))
        .max((size.element_product() / MOST_CELLS).sqrt())
        .max(FINEST_CELL.min(size.max_element() / 32.0));
    let nodes = (size / cell).round().max(Vec2::ONE).as_usizevec2() + 1;
    let mut relief =
        HeightGrid { bounds, nodes, heights: vec![HeightGrid::NOTHING; nodes.element_product()] };

    let (corner, scale) = (bounds.min.extend(0.0).xzy(), relief.cell().recip().extend(1.0).xzy());
    for (piece, triangles) in group {
        let positions = triangles
            .positions
            .iter()
            .map(|at| (piece.transform.transform_point3(*at) - corner) * scale);
        let positions: Vec<_> = positions.collect();
        for corners in triangles.iter() {
            rasterize(corners.map(|index| positions[index]), nodes, |node, height| {
                relief.heights[node] = relief.heights[node].max(height.min(*GROUND.end()));
            });
        }
    }
    Some(relief)
}
