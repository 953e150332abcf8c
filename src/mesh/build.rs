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
    demand::{self, CROWD, KEPT, Viewpoint},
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

/// Metres by which a joint can pull a river from its own level, at most.
const JOINT_PULL: f32 = 5.0;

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
        if !matches!(bodies.get(mesh.body), Ok((_, _, Some(surface), ..)) if surface.has(entity, mesh.part))
        {
            commands.entity(entity).try_despawn();
        }
    }
    let is_crowd = bodies.iter().len() > CROWD;
    if is_crowd {
        viewpoints.clear();
        viewpoints.extend(demand::viewpoints(&cameras, &transforms));
    }
    let (mut unseen, mut stalest) = (0, None);
    for (entity, body, mut surface, material, layers) in &mut bodies {
        let layers = layers.unwrap_or_default();
        if body.basin().overlap.is_dry() {
            if surface.is_some() {
                commands.entity(entity).try_remove::<BodyMeshes>();
            }
            continue;
        }
        for part in surface.iter().flat_map(|surface| surface.entities()) {
            if let Ok(mut own) = children.get_mut(part) {
                own.set_if_neq(layers.clone());
            }
        }
        let Some(finest) =
            (if is_crowd { demand::widest_square(&viewpoints, body, layers) } else { Some(0.0) })
        else {
            if let Some(surface) = &mut surface {
                surface.frames_unseen += 1;
                (unseen, stalest) =
                    (unseen + 1, stalest.max(Some((surface.frames_unseen, entity))));
                // So that a change is not missed by the time that it is seen again.
                surface.is_outdated |= material.is_some_and(|material| material.is_changed());
            }
            continue;
        };
        let (settings, frame, before) = (&*body.settings, body.frame(), surface.as_deref());
        let spacing = (frame.pose.size / (settings.resolution - 1).as_vec2()).max_element();
        let halvings = demand::halvings(spacing, finest, before.map(|it| it.halvings));
        let format = MeshFormat::new(
            (settings, frame),
            material.as_deref(),
            (*quality, *view),
            halvings,
            before.map(|it| it.format),
        );
        let colors = colors(&settings.look, frame, format);

        // A material of another type cannot be taken off by name, so it takes new entities.
        let still_fits = |surface: &BodyMeshes| {
            material.as_ref().map_or(!surface.custom_material, |material| !material.is_changed())
                && !surface.is_outdated
                && surface.format == format
                && surface.suits(frame)
                && surface.entities().all(|part| children.contains(part))
        };
        let mut fresh = None;
        let surface = match surface {
            Some(surface) if still_fits(&surface) => surface.into_inner(),
            _ => fresh.insert(BodyMeshes::new(frame, format, colors, material.is_some())),
        };
        (surface.halvings, surface.frames_unseen) = (halvings, 0);

        surface.follow_course(frame, &mut commands);
        let is_repainted = std::mem::replace(&mut surface.colors, colors) != colors;
        for part in surface.parts.iter().filter(|_| is_repainted) {
            format.paint(colors, streams.edit(&part.mesh, Mesh::ATTRIBUTE_COLOR, ..)?);
        }
        let wanted = match &surface.layout {
            MeshLayout::Grid(_) => 1,
            MeshLayout::Tiles(tiles) => tiles.pages_wanted(
                cameras.drawing(Some(layers)).count(),
                is_crowd && !frame.pose.is_endless(),
            ),
            MeshLayout::Ribbon(ribbon) => ribbon.bounds.len(),
        };
        for part in surface.parts.len()..wanted {
            let mesh = streams.add(surface.mesh(frame), format.streaming())?;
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
            surface.parts.push(MeshPart { entity: child.id(), mesh, shown: None, was_seen: None });
        }
        if let Some(surface) = fresh {
            commands.entity(entity).try_insert(surface);
        }
    }
    if let Some((_, entity)) = stalest.filter(|_| unseen > KEPT) {
        commands.entity(entity).try_remove::<BodyMeshes>();
    }
    cpu_time.add_since(WaterStage::Meshes, start);
    Ok(())
}

/// Of the first row of vertices, and of the last.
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
        let (parts, halvings, frames_unseen, is_outdated) = default();
        Self {
            parts,
            format,
            layout,
            colors,
            custom_material,
            halvings,
            frames_unseen,
            is_outdated,
        }
    }

    fn has(&self, entity: Entity, part: usize) -> bool {
        self.parts.get(part).is_some_and(|part| part.entity == entity)
    }

    /// A river that is edited keeps its meshes, and each is laid again when it is next seen.
    fn follow_course(&mut self, frame: &BodyFrame, commands: &mut Commands) {
        if let (MeshLayout::Ribbon(ribbon), Some(course)) =
            (&mut self.layout, frame.domain.course())
            && !Arc::ptr_eq(&ribbon.course, course)
        {
            *ribbon = Ribbon::new(course);
            for part in self.parts.drain(ribbon.bounds.len().min(self.parts.len())..) {
                commands.entity(part.entity).try_despawn();
            }
            self.parts
                .iter_mut()
                .for_each(|part| (part.shown, part.was_seen) = (None, Some(false)));
        }
    }

    fn suits(&self, frame: &BodyFrame) -> bool {
        match (&self.layout, frame.domain.course()) {
            (MeshLayout::Ribbon(_), Some(_)) => true,
            (MeshLayout::Grid(sheet), None) => !self.custom_material || sheet.is_cut_to(frame),
            (MeshLayout::Tiles(_), None) => true,
            _ => false,
        }
    }

    fn mesh(&mut self, frame: &BodyFrame) -> Mesh {
        let mut mesh = self.format.mesh(self.colors);
        if let MeshLayout::Grid(sheet) = &mut self.layout
            && self.custom_material
        {
            *sheet = GridMesh::cut(frame, self.format, &mut mesh);
        }
        mesh
    }
}

/// Overrules the transform that each mesh inherited, and bounds it by the reach of its waves.
///
/// Tiles are measured from Bevy's origin, where `f32` is finest, and not from their body's.
pub(crate) fn level(
    bodies: Query<(&Body, &BodyMeshes)>,
    mut meshes: Query<(&WaterMesh, &mut GlobalTransform, &mut Aabb)>,
) {
    for (mesh, mut transform, mut aabb) in &mut meshes {
        let Ok((body, surface)) = bodies.get(mesh.body) else { continue };
        let frame = body.frame();
        let (pose, reach) = (&frame.pose, frame.reach);
        let bounds = match &surface.layout {
            MeshLayout::Tiles(_) => None,
            MeshLayout::Grid(sheet) => {
                let grid = sheet.grid(frame, UVec2::splat(2));
                let half = grid.spacing.as_vec2().extend(0.0).xzy() / 2.0 + reach;
                Some(Aabb {
                    center: pose.centre.extend(0.0).xzy().into(),
                    half_extents: half.into(),
                })
            }
            MeshLayout::Ribbon(ribbon) => ribbon.bounds.get(mesh.part).map(|bounds| {
                // A tide can pull it further than its joint does.
                let joined = frame.joints.iter().flatten().map(|joint| &joint.other).map(|other| {
                    other.reach.y + (other.level - other.pose.origin.y).abs() + JOINT_PULL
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

pub(super) fn remove(removed: On<Remove, Body>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<BodyMeshes>();
}

pub(super) fn remove_parts(
    old: On<Discard, BodyMeshes>,
    surfaces: Query<&BodyMeshes>,
    mut commands: Commands,
) {
    for part in surfaces.get(old.entity).into_iter().flat_map(BodyMeshes::entities) {
        commands.entity(part).try_despawn();
    }
}
