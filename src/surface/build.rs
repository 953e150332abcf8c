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
    Lattice, Layout, Part, Surface, SurfaceMaterial, WaterDebugView, WaterMesh, WaterQuality,
    debug::detail_color,
    demand::{self, Audience, CROWD, KEPT},
    ribbon::Ribbon,
    sheet::Sheet,
    tiles::{self, Cameras, Tiles},
};
use crate::{
    stream::MeshStreams,
    water::{Body, CpuTime, Moment, WaterClock, WaterStage},
};

/// Metres by which a joint can pull a river from its own level, at most.
const JOINT_PULL: f32 = 5.0;

pub(crate) fn build(
    mut commands: Commands,
    mut bodies: Query<
        (
            Entity,
            &mut Body,
            Option<&mut Surface>,
            Option<Ref<SurfaceMaterial>>,
            Option<&RenderLayers>,
        ),
        Without<WaterMesh>,
    >,
    (mut children, owners): (
        Query<&mut RenderLayers, With<WaterMesh>>,
        Query<(Entity, &WaterMesh)>,
    ),
    (cameras, mut audience): (Cameras, Audience),
    (quality, view, clock): (Res<WaterQuality>, Res<WaterDebugView>, Res<WaterClock>),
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
        audience.look();
    }
    let (time, mut unseen, mut stalest) = (clock.seconds(), 0, None);
    for (entity, mut body, mut surface, material, layers) in &mut bodies {
        let layers = layers.unwrap_or_default();
        if body.now.overlap.is_dry() {
            if surface.is_some() {
                commands.entity(entity).try_remove::<Surface>();
            }
            continue;
        }
        for part in surface.iter().flat_map(|surface| surface.entities()) {
            if let Ok(mut own) = children.get_mut(part) {
                own.set_if_neq(layers.clone());
            }
        }
        let Some(finest) = (if is_crowd { audience.finest(&body.now, layers) } else { Some(0.0) })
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
        body.wake(time);

        let (Body { settings, now, .. }, before) = (&*body, surface.as_deref());
        let spacing = (now.pose.size / (settings.resolution - 1).as_vec2()).max_element();
        let halvings = demand::halvings(spacing, finest, before.map(|it| it.halvings));
        let lattice = Lattice::new(
            &body,
            material.as_deref(),
            (*quality, *view),
            halvings,
            before.map(|it| it.lattice),
        );
        let colors = colors(&body, lattice);

        // A material of another type cannot be taken off by name, so it takes new entities.
        let still_fits = |surface: &Surface| {
            material.as_ref().map_or(!surface.custom_material, |material| !material.is_changed())
                && !surface.is_outdated
                && surface.lattice == lattice
                && surface.has_plan_of(now)
                && surface.entities().all(|part| children.contains(part))
        };
        let mut fresh = None;
        let surface = match surface {
            Some(surface) if still_fits(&surface) => surface.into_inner(),
            _ => fresh.insert(Surface::new(now, lattice, colors, material.is_some())),
        };
        (surface.halvings, surface.frames_unseen) = (halvings, 0);

        surface.follow_course(now, &mut commands);
        let is_repainted = std::mem::replace(&mut surface.colors, colors) != colors;
        for part in surface.parts.iter().filter(|_| is_repainted) {
            lattice.paint(colors, streams.edit(&part.mesh, Mesh::ATTRIBUTE_COLOR, ..)?);
        }
        let wanted = match &surface.layout {
            Layout::Sheet(_) => 1,
            Layout::Tiles(tiles) => tiles.pages_wanted(
                tiles::watching(&cameras, layers).count(),
                is_crowd && !now.pose.is_endless(),
            ),
            Layout::Ribbon(ribbon) => ribbon.bounds.len(),
        };
        for part in surface.parts.len()..wanted {
            let mesh = streams.add(surface.mesh(now), lattice.streaming())?;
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
            surface.parts.push(Part { entity: child.id(), mesh, shown: None, was_seen: None });
        }
        if let Some(surface) = fresh {
            commands.entity(entity).try_insert(surface);
        }
    }
    if let Some((_, entity)) = stalest.filter(|_| unseen > KEPT) {
        commands.entity(entity).try_remove::<Surface>();
    }
    cpu_time.add_since(WaterStage::Meshes, start);
    Ok(())
}

/// Of the first row of vertices, and of the last.
fn colors(Body { settings, now, .. }: &Body, lattice: Lattice) -> [LinearRgba; 2] {
    if lattice.shows_detail {
        // Tiles are painted one by one.
        let across =
            now.plan.river().map_or(now.pose.size.x, |course| course.area / course.length());
        return [detail_color(across.min(1e5) / (lattice.points.x - 1) as f32); 2];
    }
    let is_sheet = lattice.tiling.is_none() && now.plan.river().is_none();
    let look = &settings.look;
    [look.color, look.near_color.filter(|_| is_sheet).unwrap_or(look.color)].map(LinearRgba::from)
}

impl Surface {
    fn new(now: &Moment, lattice: Lattice, colors: [LinearRgba; 2], custom_material: bool) -> Self {
        let layout = match (now.plan.river(), lattice.tiling) {
            (Some(course), _) => Layout::Ribbon(Ribbon::new(course)),
            (_, Some(quality)) => Layout::Tiles(Tiles::new(quality)),
            _ => Layout::Sheet(default()),
        };
        let (parts, halvings, frames_unseen, is_outdated) = default();
        Self {
            parts,
            lattice,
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
    fn follow_course(&mut self, now: &Moment, commands: &mut Commands) {
        if let (Layout::Ribbon(ribbon), Some(course)) = (&mut self.layout, now.plan.river())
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

    fn has_plan_of(&self, now: &Moment) -> bool {
        match (&self.layout, now.plan.river()) {
            (Layout::Ribbon(_), Some(_)) => true,
            (Layout::Sheet(sheet), None) => !self.custom_material || sheet.is_cut_to(now),
            (Layout::Tiles(_), None) => true,
            _ => false,
        }
    }

    fn mesh(&mut self, now: &Moment) -> Mesh {
        let mut mesh = self.lattice.mesh(self.colors);
        if let Layout::Sheet(sheet) = &mut self.layout
            && self.custom_material
        {
            *sheet = Sheet::cut(now, self.lattice, &mut mesh);
        }
        mesh
    }
}

/// Overrules the transform that each mesh inherited, and bounds it by the reach of its waves.
///
/// Tiles are measured from Bevy's origin, where `f32` is finest, and not from their body's.
pub(crate) fn level(
    bodies: Query<(&Body, &Surface)>,
    mut meshes: Query<(&WaterMesh, &mut GlobalTransform, &mut Aabb)>,
) {
    for (mesh, mut transform, mut aabb) in &mut meshes {
        let Ok((Body { now, .. }, surface)) = bodies.get(mesh.body) else { continue };
        let (pose, reach) = (&now.pose, now.waves.reach());
        let bounds = match &surface.layout {
            Layout::Tiles(_) => None,
            Layout::Sheet(sheet) => {
                let grid = sheet.grid(now, UVec2::splat(2));
                let half = grid.spacing.as_vec2().extend(0.0).xzy() / 2.0 + reach;
                Some(Aabb {
                    center: pose.centre.extend(0.0).xzy().into(),
                    half_extents: half.into(),
                })
            }
            Layout::Ribbon(ribbon) => ribbon.bounds.get(mesh.part).map(|bounds| {
                // A tide can pull it further than its joint does.
                let joined = now.mouths.others().map(|other| {
                    other.waves.reach().y + (other.level - other.pose.origin.y).abs() + JOINT_PULL
                });
                let half_extents = bounds.half_extents + Vec3A::Y * joined.fold(reach.y, f32::max);
                Aabb { half_extents, ..*bounds }
            }),
        };
        let origin = bounds.map_or(Vec3::ZERO, |_| pose.origin).with_y(now.level);
        transform.set_if_neq(Affine3A::from_mat3_translation(pose.rotation(), origin).into());
        if let Some(bounds) = bounds {
            aabb.set_if_neq(bounds);
        }
    }
}

pub(super) fn remove(removed: On<Remove, Body>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Surface>();
}

pub(super) fn remove_parts(
    old: On<Discard, Surface>,
    surfaces: Query<&Surface>,
    mut commands: Commands,
) {
    for part in surfaces.get(old.entity).into_iter().flat_map(Surface::entities) {
        commands.entity(part).try_despawn();
    }
}
