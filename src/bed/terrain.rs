//! Keeps the game's marked meshes as pieces of one [`Ground`], which all bodies of water share.

use std::sync::Arc;

use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap},
    math::DVec2,
    platform::{collections::HashSet, time::Instant},
    prelude::*,
};

use super::instance::Instance;
use crate::{
    cpu_time::{CpuTime, WaterStage},
    parallel,
    settings::{Reporter, WaterError},
    transforms::{Transforms, world_transform},
    waves::ground::Ground,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Terrain>().register_type::<Seabed>().add_systems(PreUpdate, notice_edits);
}

/// Makes the meshes of an entity and its descendants the ground under every body of water.
///
/// They can be any shape: terrain, rocks, walls, and arches, piers or caves with water under them. They can be
/// streamed in and out, moved and edited, also through `MeshStreams`, and each change costs the meshes that it
/// touches. They must be kept in the main world, as they are by default. A server needs `Assets<Mesh>` but no
/// renderer.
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
    /// In the true world, which a shift of the origin does not move.
    pub ground: Arc<Ground>,
    /// Counts the changes to it.
    pub revision: u64,
    instances: EntityHashMap<Instance>,
    /// The marked entities with their ancestors and descendants, and the checksum of their change ticks.
    watched: Vec<Entity>,
    checksum: u64,
    origin: DVec2,
    /// The meshes that are in use, that have changed since they were read, and that have yet to load.
    used: HashSet<AssetId<Mesh>>,
    edited: HashSet<AssetId<Mesh>>,
    loading: Vec<AssetId<Mesh>>,
}

/// All that decides whether and where an entity is ground.
type Placing = (
    Option<Ref<'static, Transform>>,
    Option<Ref<'static, ChildOf>>,
    Option<Ref<'static, Children>>,
    Option<Ref<'static, Mesh3d>>,
);

fn notice_edits(
    terrain: ResMut<Terrain>,
    events: Option<MessageReader<AssetEvent<Mesh>>>,
    #[cfg(feature = "render")] streamed: Option<MessageReader<crate::stream::MeshEdited>>,
) {
    let Terrain { used, edited, .. } = terrain.into_inner();
    for event in { events }.iter_mut().flat_map(MessageReader::read) {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = event {
            edited.extend(used.get(id));
        }
    }
    #[cfg(feature = "render")]
    for edit in { streamed }.iter_mut().flat_map(MessageReader::read).filter(|it| it.is_of_shape())
    {
        edited.extend(used.get(&edit.mesh));
    }
}

/// `origin` is where Bevy's is in the true world.
pub(crate) fn update_terrain(
    In(origin): In<DVec2>,
    (marked, placings): (Query<Entity, With<Seabed>>, Query<Placing>),
    (parents, children, transforms): (Query<&ChildOf>, Query<&Children>, Transforms),
    (users, meshes): (Query<&Mesh3d, Without<WaterDrawable>>, Option<Res<Assets<Mesh>>>),
    terrain: ResMut<Terrain>,
    mut reporter: Reporter<WaterError>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let Some(meshes) = meshes else { return };
    let (start, terrain) = (Instant::now(), terrain.into_inner());
    if terrain.checksum != checksum(&marked, &terrain.watched, &placings)
        || terrain.origin != origin
        || !terrain.edited.is_empty()
        || terrain.loading.iter().any(|mesh| meshes.contains(*mesh))
    {
        let mut family: Vec<_> = marked.iter().collect();
        family.extend(marked.iter().flat_map(|root| children.iter_descendants(root)));
        family.sort_unstable();
        family.dedup();
        let found = family.iter().filter_map(|&entity| {
            let mesh = users.get(entity).ok()?.id();
            Some((entity, mesh, world_transform(&transforms, entity)))
        });
        terrain.replace_instances(found, origin, &meshes, &mut reporter);

        family.extend(marked.iter().flat_map(|root| parents.iter_ancestors(root)));
        family.sort_unstable();
        family.dedup();
        (terrain.checksum, terrain.watched) = (checksum(&marked, &family, &placings), family);
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// Tells whether anything has changed. The step is in several schedules, and Bevy's change detection would tell each of them.
fn checksum(
    marked: &Query<Entity, With<Seabed>>,
    watched: &[Entity],
    placings: &Query<Placing>,
) -> u64 {
    fn tick<T>(component: Option<Ref<T>>) -> u64 {
        component.as_ref().map(Ref::last_changed).map_or(0, |tick: Tick| tick.get().into())
    }
    // The prime is that of the FNV hash.
    let mix = |sum: u64, value: u64| (sum ^ value).wrapping_mul(0x100_0000_01b3);
    let roots = marked.iter().map(Entity::to_bits).fold(0, mix);
    placings.iter_many(watched).matched().fold(roots, |sum, (transform, parent, children, mesh)| {
        [tick(transform), tick(parent), tick(children), tick(mesh)].into_iter().fold(sum, mix)
    })
}

impl Terrain {
    /// Only the meshes that have changed or moved are read.
    fn replace_instances(
        &mut self,
        found: impl Iterator<Item = (Entity, AssetId<Mesh>, GlobalTransform)>,
        origin: DVec2,
        meshes: &Assets<Mesh>,
        reporter: &mut Reporter<WaterError>,
    ) {
        let shift = origin - std::mem::replace(&mut self.origin, origin);
        let mut kept = EntityHashMap::with_capacity(self.instances.len());
        let mut fresh = Vec::new();
        self.loading.clear();
        self.used.clear();
        for (entity, id, transform) in found {
            self.used.insert(id);
            let Some(mesh) = meshes.get(id) else {
                self.loading.push(id);
                continue;
            };
            let is_same =
                |old: &Instance| !self.edited.contains(&id) && old.is_at(id, &transform, shift);
            if self.instances.get(&entity).is_some_and(is_same) {
                let old = self.instances.remove(&entity);
                kept.extend(old.map(|old| (entity, Instance { transform, ..old })));
            } else {
                fresh.push((
                    entity,
                    mesh,
                    Instance { mesh: id, transform, piece: Err("is unread") },
                ));
            }
        }
        self.edited.clear();
        parallel::for_each(fresh.len() > 4, fresh.iter_mut(), |(_, mesh, instance)| {
            instance.read(mesh, origin)
        });

        let replaced = std::mem::replace(&mut self.instances, kept);
        let removed: Vec<_> = replaced.values().filter_map(|it| it.piece.clone().ok()).collect();
        let added: Vec<_> = fresh.iter().filter_map(|(.., it)| it.piece.clone().ok()).collect();
        for (entity, _, instance) in fresh {
            if let Some(cause) = instance.error()
                && replaced.get(&entity).is_none_or(|old| old.piece.is_ok())
            {
                reporter.report(entity, WaterError { entity, cause });
            }
            self.instances.insert(entity, instance);
        }
        if !removed.is_empty() || !added.is_empty() {
            self.ground = Arc::new(self.ground.edited(&removed, added));
            self.revision += 1;
        }
    }
}
