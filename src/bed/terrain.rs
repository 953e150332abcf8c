//! Rasterises the game's meshes from above into height grids, which all bodies of water share.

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

/// The fewest cells along a height grid's longer side, and roughly the most cells in all.
const MIN_CELLS: f32 = 512.0;
const MAX_CELLS: f32 = 2048.0 * 2048.0;

/// The smallest cell in metres. Finer detail does not affect waves.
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
#[component(clone_behavior = Ignore)]
pub(crate) struct WaterDrawable;

#[derive(Resource, Default)]
pub(crate) struct Terrain {
    /// Height grids in world space, one for each group of nearby meshes.
    pub reliefs: Vec<Arc<HeightGrid>>,
    /// Counts the changes to the height grids.
    pub revision: u64,
    /// The meshes of each height grid.
    groups: Vec<Vec<Instance>>,
    instances: Vec<Instance>,
    /// The horizontal bounds of each mesh, or `None` if it was refused.
    footprints: EntityHashMap<(Instance, Option<Rect>)>,
    edited: Vec<AssetId<Mesh>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Instance {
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
        if terrain.instances.iter().any(|it| it.mesh == mesh) {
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
    (mut terrain, mut instances): (ResMut<Terrain>, Local<Vec<Instance>>),
    mut reporter: Reporter<WaterError>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let Some(meshes) = meshes else { return };
    let start = Instant::now();
    let family = |root| std::iter::once(root).chain(children.iter_descendants(root));
    instances.clear();
    instances.extend(marked.iter().flat_map(family).filter_map(|entity| {
        let mesh = users.get(entity).ok().filter(|mesh| meshes.contains(*mesh))?.id();
        let transform = world_transform(&transforms, entity).affine();
        // NaN never equals itself, so it would cause a rebuild in every step.
        let transform =
            if transform.is_finite() { transform } else { Affine3A::from_scale(Vec3::MAX) };
        Some(Instance { entity, mesh, transform })
    }));
    if *instances != terrain.instances || !terrain.edited.is_empty() {
        rebuild(&mut terrain, &instances, &meshes, &mut reporter);
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// Only the groups that have changed are rasterised again.
fn rebuild(
    terrain: &mut Terrain,
    instances: &[Instance],
    meshes: &Assets<Mesh>,
    reporter: &mut Reporter<WaterError>,
) {
    let old = std::mem::take(terrain);
    let is_edited = |instance: &Instance| old.edited.contains(&instance.mesh);
    let mut groups = Vec::new();
    for &instance in instances {
        let before = old.footprints.get(&instance.entity);
        let known = before.filter(|(before, _)| *before == instance && !is_edited(&instance));
        let footprint = known.map(|(_, footprint)| *footprint).unwrap_or_else(|| {
            let report = |fault: &&str| {
                if before.is_none_or(|(_, footprint)| footprint.is_some()) {
                    let value = format_args!("a mesh that {fault}");
                    let cause =
                        SettingError::new("Seabed", value, "triangles that the CPU can read");
                    reporter.report(instance.entity, WaterError { entity: instance.entity, cause });
                }
            };
            instance.footprint(meshes).inspect_err(report).ok()
        });
        terrain.footprints.insert(instance.entity, (instance, footprint));
        footprint.into_iter().for_each(|footprint| add_to_groups(&mut groups, instance, footprint));
    }
    for (bounds, group) in groups {
        let known = old.groups.iter().position(|it| *it == group && !group.iter().any(is_edited));
        let fresh = || rasterize_group(bounds, &group, meshes).map(Arc::new);
        if let Some(grid) = known.map(|index| old.reliefs[index].clone()).or_else(fresh) {
            terrain.reliefs.push(grid);
            terrain.groups.push(group);
        }
    }
    (terrain.revision, terrain.instances) = (old.revision + 1, instances.to_vec());
}

impl Instance {
    fn triangles<'a>(&self, meshes: &'a Assets<Mesh>) -> Result<Triangles<'a>, &'static str> {
        Triangles::of(meshes.get(self.mesh).ok_or("is gone")?)
            .and_then(|it| if it.len() > 0 { Ok(it) } else { Err("is empty") })
    }

    fn footprint(&self, meshes: &Assets<Mesh>) -> Result<Rect, &'static str> {
        self.triangles(meshes)?.positions.iter().try_fold(Rect::EMPTY, |bounds, at| {
            let at = self.transform.transform_point3(*at);
            let is_valid = at.abs().cmplt(Vec3::splat(FURTHEST)).all();
            is_valid
                .then(|| bounds.union_point(at.xz()))
                .ok_or("has a vertex that is not finite, or is over 10,000 km out")
        })
    }
}

/// Adds a mesh, and merges the groups whose margins then overlap.
fn add_to_groups(groups: &mut Vec<(Rect, Vec<Instance>)>, instance: Instance, mut bounds: Rect) {
    let mut members = vec![instance];
    let padded = |bounds: Rect| bounds.inflate(HeightGrid::margin(bounds));
    while let Some(near) =
        groups.iter().position(|it| !padded(it.0).intersect(padded(bounds)).is_empty())
    {
        let (theirs, mut others) = groups.remove(near);
        others.append(&mut members);
        (bounds, members) = (bounds.union(theirs), others);
    }
    groups.push((bounds, members));
}

/// Rasterises a group. `None` for a vertical wall, which covers no ground.
fn rasterize_group(bounds: Rect, group: &[Instance], meshes: &Assets<Mesh>) -> Option<HeightGrid> {
    let group: Vec<_> = group
        .iter()
        .filter_map(|instance| Some((instance, instance.triangles(meshes).ok()?)))
        .collect();
    let size = Some(bounds.size()).filter(|size| size.min_element() > 1e-3)?;
    // A regular grid of heights gets a node at each of its vertices.
    let triangles = group.iter().map(|(_, triangles)| triangles.len()).sum::<usize>();
    let usual = (2.0 * size.element_product() / triangles as f32).sqrt();
    let cell = (usual / (usual * MIN_CELLS / size.max_element() - 0.01).ceil().max(1.0))
        .max((size.element_product() / MAX_CELLS).sqrt())
        .max(FINEST_CELL.min(size.max_element() / 32.0));
    let nodes = (size / cell).round().max(Vec2::ONE).as_uvec2() + 1;
    let mut grid = HeightGrid {
        bounds,
        nodes,
        heights: vec![HeightGrid::NOTHING; nodes.element_product() as usize],
    };

    let (corner, scale) = (bounds.min.extend(0.0).xzy(), grid.cell().recip().extend(1.0).xzy());
    for (instance, triangles) in group {
        let to_cells = |at: &Vec3| (instance.transform.transform_point3(*at) - corner) * scale;
        let positions: Vec<_> = triangles.positions.iter().map(to_cells).collect();
        for corners in triangles.iter() {
            rasterize(corners.map(|index| positions[index]), nodes, |node, height| {
                grid.heights[node] = grid.heights[node].max(height.min(*GROUND.end()));
            });
        }
    }
    Some(grid)
}
