//! Keeps each body's mesh entities in step with its settings and pose.

use std::sync::Arc;

use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers},
    },
    light::NotShadowCaster,
    math::Affine3A,
    platform::time::Instant,
    prelude::*,
};

use super::{
    BodyMeshes, Cameras, SurfaceMaterial, WaterDebugView, WaterMesh, WaterQuality,
    debug::detail_color,
    demand::{self, MAX_UNCULLED, MAX_UNSEEN, Viewpoint},
    format::MeshFormat,
    grid::GridMesh,
    meshes::{MeshLayout, MeshPart},
    ribbon::Ribbon,
    tiles::Tiles,
};
use crate::{
    bed::WaterDrawable,
    body::{Body, BodyFrame},
    cpu_time::{CpuTime, WaterStage},
    settings::WaterLook,
    stream::MeshStreams,
    transforms::Transforms,
};

/// The most that a joint can raise or lower a river, in metres.
const MAX_JOINT_OFFSET: f32 = 5.0;

pub(crate) fn build(
    mut commands: Commands,
    mut bodies: Query<
        (
            Entity,
            &Body,
            Option<&mut BodyMeshes>,
            Option<Ref<SurfaceMaterial>>,
            Option<&RenderLayers>,
        ),
        Without<WaterMesh>,
    >,
    (mut children, owners): (
        Query<&mut RenderLayers, (With<WaterMesh>, With<WaterDrawable>)>,
        Query<(Entity, &WaterMesh)>,
    ),
    (cameras, transforms, mut viewpoints): (Cameras, Transforms, Local<Vec<Viewpoint>>),
    (quality, view): (Res<WaterQuality>, Res<WaterDebugView>),
    mut streams: MeshStreams,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    // Cloning a body with its children, or loading one from a scene, brings copies of its meshes.
    for (entity, mesh) in &owners {
        let owner = bodies.get(mesh.body).ok().and_then(|(_, _, meshes, ..)| meshes);
        if owner.and_then(|it| it.parts.get(mesh.part)).is_none_or(|part| part.entity != entity) {
            commands.entity(entity).try_despawn();
        }
    }
    let is_culling = bodies.iter().len() > MAX_UNCULLED;
    if is_culling {
        viewpoints.clear();
        viewpoints.extend(demand::viewpoints(&cameras, &transforms));
    }
    let (mut unseen, mut stalest) = (0, None);
    for (entity, body, mut meshes, material, layers) in &mut bodies {
        let layers = layers.unwrap_or_default();
        if body.basin().overlap.is_dry() {
            if meshes.is_some() {
                commands.entity(entity).try_remove::<BodyMeshes>();
            }
            continue;
        }
        for part in meshes.iter().flat_map(|meshes| meshes.entities()) {
            if let Ok(mut own) = children.get_mut(part) {
                own.set_if_neq(layers.clone());
            }
        }
        let Some(finest) =
            (if is_culling { demand::max_cell_size(&viewpoints, body, layers) } else { Some(0.0) })
        else {
            if let Some(meshes) = &mut meshes {
                meshes.frames_unseen += 1;
                (unseen, stalest) = (unseen + 1, stalest.max(Some((meshes.frames_unseen, entity))));
                // Remember a change of material until the body is seen again.
                meshes.is_outdated |= material.is_some_and(|material| material.is_changed());
            }
            continue;
        };
        let (settings, frame, before) = (&*body.settings, body.frame(), meshes.as_deref());
        let spacing = (frame.pose.size / (settings.resolution - 1).as_vec2()).max_element();
        let lod = demand::lod(spacing, finest, before.map(|it| it.lod));
        let format = MeshFormat::new(
            (settings, frame),
            material.as_deref(),
            (*quality, *view),
            lod,
            before.map(|it| it.format),
        );
        let colors = colors(&settings.look, frame, format);

        // A material of unknown type cannot be removed, so changing it takes new entities.
        let still_fits = |meshes: &BodyMeshes| {
            material.as_ref().map_or(!meshes.custom_material, |material| !material.is_changed())
                && !meshes.is_outdated
                && meshes.format == format
                && meshes.fits_shape(frame)
                && meshes.entities().all(|part| children.contains(part))
        };
        let mut fresh = None;
        let meshes = match meshes {
            Some(meshes) if still_fits(&meshes) => meshes.into_inner(),
            _ => fresh.insert(BodyMeshes::new(frame, format, colors, material.is_some())),
        };
        (meshes.lod, meshes.frames_unseen) = (lod, 0);

        meshes.follow_course(frame, &mut commands);
        let is_repainted = std::mem::replace(&mut meshes.colors, colors) != colors;
        for part in meshes.parts.iter().filter(|_| is_repainted) {
            format.paint(colors, streams.edit(&part.mesh, Mesh::ATTRIBUTE_COLOR, ..)?);
        }
        let wanted = match &meshes.layout {
            MeshLayout::Grid(_) => 1,
            MeshLayout::Tiles(tiles) => tiles.pages_wanted(
                cameras.drawing(Some(layers)).count(),
                is_culling && !frame.pose.is_endless(),
            ),
            MeshLayout::Ribbon(ribbon) => ribbon.bounds.len(),
        };
        for part in meshes.parts.len()..wanted {
            let mesh = streams.add(meshes.mesh(frame), format.streaming())?;
            let mut child = commands.spawn((
                WaterMesh { body: entity, part },
                ChildOf(entity),
                Mesh3d(mesh.clone()),
                layers.clone(),
                (Aabb::default(), NoAutoAabb, NotShadowCaster),
            ));
            if let Some(material) = &material {
                material.material.insert_on(&mut child);
            }
            meshes.parts.push(MeshPart {
                entity: child.id(),
                mesh,
                key: None,
                was_seen: None,
                local: default(),
            });
        }
        if let Some(meshes) = fresh {
            commands.entity(entity).try_insert(meshes);
        }
    }
    if let Some((_, entity)) = stalest.filter(|_| unseen > MAX_UNSEEN) {
        commands.entity(entity).try_remove::<BodyMeshes>();
    }
    cpu_time.add_since(WaterStage::Meshes, start);
    Ok(())
}

/// The colours of the first and last rows of vertices.
fn colors(look: &WaterLook, frame: &BodyFrame, format: MeshFormat) -> [LinearRgba; 2] {
    if format.shows_detail {
        // Tiles are painted one by one.
        let across =
            frame.domain.course().map_or(frame.pose.size.x, |course| course.area / course.length());
        return [detail_color(across.min(1e5) / (format.points.x - 1) as f32); 2];
    }
    let is_grid = format.tiling.is_none() && frame.domain.course().is_none();
    [look.color, look.near_color.filter(|_| is_grid).unwrap_or(look.color)].map(LinearRgba::from)
}

impl BodyMeshes {
    fn new(
        frame: &BodyFrame,
        format: MeshFormat,
        colors: [LinearRgba; 2],
        custom_material: bool,
    ) -> Self {
        let layout = match (frame.domain.course(), format.tiling) {
            (Some(course), _) => MeshLayout::Ribbon(Ribbon::new(course)),
            (_, Some(quality)) => MeshLayout::Tiles(Tiles::new(quality)),
            _ => MeshLayout::Grid(default()),
        };
        let (parts, lod, frames_unseen, is_outdated) = default();
        Self { parts, format, layout, colors, custom_material, lod, frames_unseen, is_outdated }
    }

    /// An edited river keeps its meshes, and each is rewritten when it is next seen.
    fn follow_course(&mut self, frame: &BodyFrame, commands: &mut Commands) {
        if let (MeshLayout::Ribbon(ribbon), Some(course)) =
            (&mut self.layout, frame.domain.course())
            && !Arc::ptr_eq(&ribbon.course, course)
        {
            *ribbon = Ribbon::new(course);
            for part in self.parts.drain(ribbon.bounds.len().min(self.parts.len())..) {
                commands.entity(part.entity).try_despawn();
            }
            self.parts.iter_mut().for_each(|part| (part.key, part.was_seen) = (None, Some(false)));
        }
    }

    fn fits_shape(&self, frame: &BodyFrame) -> bool {
        match (&self.layout, frame.domain.course()) {
            (MeshLayout::Ribbon(_), Some(_)) | (MeshLayout::Tiles(_), None) => true,
            (MeshLayout::Grid(grid_mesh), None) => {
                !self.custom_material || grid_mesh.is_cut_to(frame)
            }
            _ => false,
        }
    }

    fn mesh(&mut self, frame: &BodyFrame) -> Mesh {
        let mut mesh = self.format.mesh(self.colors);
        if let MeshLayout::Grid(grid_mesh) = &mut self.layout
            && self.custom_material
        {
            *grid_mesh = GridMesh::cut(frame, self.format, &mut mesh);
        }
        mesh
    }
}

/// Overrules the transform that each mesh inherited, and bounds it by the reach of its waves.
///
/// Tiles are measured from Bevy's origin, where `f32` is finest, and not from their body's.
pub(crate) fn level(
    bodies: Query<(&Body, &BodyMeshes)>,
    mut parts: Query<(&WaterMesh, &mut GlobalTransform, &mut Aabb)>,
) {
    for (mesh, mut transform, mut aabb) in &mut parts {
        let Ok((body, meshes)) = bodies.get(mesh.body) else { continue };
        let frame = body.frame();
        let (pose, reach) = (&frame.pose, frame.reach);
        let bounds = match &meshes.layout {
            MeshLayout::Tiles(_) => None,
            MeshLayout::Grid(grid_mesh) => {
                let grid = grid_mesh.grid(frame, UVec2::splat(2));
                let half = grid.spacing.as_vec2().extend(0.0).xzy() / 2.0 + reach;
                let center = pose.centre.extend(0.0).xzy().into();
                Some(Aabb { center, half_extents: half.into() })
            }
            MeshLayout::Ribbon(ribbon) => ribbon.bounds.get(mesh.part).map(|bounds| {
                // A tide can pull it further than its joint does.
                let joined = frame.joints.iter().flatten().map(|joint| &joint.other).map(|other| {
                    other.reach.y + (other.level - other.pose.origin.y).abs() + MAX_JOINT_OFFSET
                });
                let half_extents = bounds.half_extents + Vec3A::Y * joined.fold(reach.y, f32::max);
                Aabb { half_extents, ..*bounds }
            }),
        };
        let origin = bounds.map_or(Vec3::ZERO, |_| pose.origin).with_y(frame.level);
        transform.set_if_neq(Affine3A::from_mat3_translation(pose.rotation(), origin).into());
        if let Some(bounds) = bounds {
            aabb.set_if_neq(bounds);
        }
    }
}

/// Chooses each tiled body's tiles, and sets the visibility and bounds of their pages.
pub(super) fn choose_tiles(
    mut bodies: Query<(&Body, &mut BodyMeshes, Option<&RenderLayers>)>,
    mut pages: Query<(&mut Visibility, &mut Aabb), With<WaterMesh>>,
    cameras: Cameras,
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    for (body, meshes, layers) in &mut bodies {
        let BodyMeshes { layout: MeshLayout::Tiles(tiles), parts, .. } = meshes.into_inner() else {
            continue;
        };
        tiles.choose(cameras.drawing(layers), body.frame(), parts.len());
        for (index, part) in parts.iter().enumerate() {
            let Ok((mut visibility, mut aabb)) = pages.get_mut(part.entity) else { continue };
            let bounds = tiles.bounds(index);
            visibility.set_if_neq(bounds.map_or(Visibility::Hidden, |_| Visibility::Inherited));
            aabb.set_if_neq(bounds.unwrap_or_default());
        }
    }
    cpu_time.add_since(WaterStage::Meshes, start);
}

pub(super) fn remove(removed: On<Remove<Body>>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<BodyMeshes>();
}

pub(super) fn remove_parts(
    old: On<Discard<BodyMeshes>>,
    bodies: Query<&BodyMeshes>,
    mut commands: Commands,
) {
    for part in bodies.get(old.entity).into_iter().flat_map(BodyMeshes::entities) {
        commands.entity(part).try_despawn();
    }
}
