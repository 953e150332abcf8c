//! Keeps each body's mesh entities in step with its settings and pose.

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
    Lattice, Part, Surface, SurfaceMaterial, WaterMesh, WaterQuality,
    tiles::{self, Cameras, Tiles},
};
use crate::{
    stream::MeshStreams,
    water::{Body, CpuTime},
};

pub(crate) fn build(
    mut commands: Commands,
    mut bodies: Query<
        (Entity, &Body, Option<&mut Surface>, Option<Ref<SurfaceMaterial>>, Option<&RenderLayers>),
        Without<WaterMesh>,
    >,
    mut children: Query<&mut RenderLayers, With<WaterMesh>>,
    owners: Query<(Entity, &WaterMesh)>,
    cameras: Cameras,
    quality: Res<WaterQuality>,
    mut streams: MeshStreams,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    // Cloning a body with its children, or loading one from a scene, brings copies of its meshes.
    for (entity, mesh) in &owners {
        if !matches!(bodies.get(mesh.body), Ok((_, _, Some(surface), ..)) if surface.entities().any(|own| own == entity))
        {
            commands.entity(entity).try_despawn();
        }
    }
    for (entity, body, surface, material, layers) in &mut bodies {
        let (look, layers) = (&body.settings.look, layers.unwrap_or_default());
        let lattice = Lattice::new(body, material.as_deref(), *quality);
        let far = look.color;
        let near = look.near_color.filter(|_| lattice.tiling.is_none()).unwrap_or(far);
        let colors = [far, near].map(LinearRgba::from);

        // A material of another type cannot be taken off by name, so it takes new entities.
        let still_fits = |surface: &Surface| {
            material.as_ref().map_or(!surface.custom_material, |material| !material.is_changed())
                && surface.lattice == lattice
                && surface.entities().all(|part| children.contains(part))
        };
        let mut fresh = None;
        let surface = match surface {
            Some(surface) if still_fits(&surface) => surface.into_inner(),
            outdated => {
                outdated.inspect(|surface| surface.despawn_parts(&mut commands));
                let (custom_material, tiles) = (material.is_some(), lattice.tiling.map(Tiles::new));
                fresh.insert(Surface {
                    parts: Vec::new(),
                    lattice,
                    colors,
                    custom_material,
                    tiles,
                    warned: false,
                })
            }
        };

        let is_repainted = std::mem::replace(&mut surface.colors, colors) != colors;
        for part in &surface.parts {
            children.get_mut(part.entity)?.set_if_neq(layers.clone());
            if is_repainted {
                lattice.paint(colors, streams.edit(&part.mesh, Mesh::ATTRIBUTE_COLOR, ..)?);
            }
        }
        let pages = |tiles: &Tiles| tiles.pages_wanted(tiles::watching(&cameras, layers).count());
        for _ in surface.parts.len()..surface.tiles.as_ref().map_or(1, pages) {
            let mesh = streams.add(lattice.mesh(colors), lattice.streaming())?;
            let mut child = commands.spawn((
                WaterMesh { body: entity },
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
            commands.entity(entity).insert(surface);
        }
    }
    cpu_time.add_since(start);
    Ok(())
}

/// Overrules the transform that each mesh inherited, and bounds a rectangle by the reach of its waves.
///
/// Endless water is measured from Bevy's origin, where `f32` is finest, and not from its own.
pub(crate) fn level(
    bodies: Query<&Body>,
    mut meshes: Query<(&WaterMesh, &mut GlobalTransform, &mut Aabb)>,
) {
    for (mesh, mut transform, mut aabb) in &mut meshes {
        let Ok(Body { now, .. }) = bodies.get(mesh.body) else { continue };
        let pose = &now.pose;
        let origin = if pose.is_endless() { Vec3::ZERO } else { pose.origin }.with_y(now.level);
        transform.set_if_neq(Affine3A::from_mat3_translation(pose.rotation(), origin).into());
        if !pose.is_endless() {
            let half_extents = Vec3::new(pose.size.x, 0.0, pose.size.y) / 2.0 + now.waves.reach();
            aabb.set_if_neq(Aabb::from_min_max(-half_extents, half_extents));
        }
    }
}

pub(super) fn remove(removed: On<Remove, Body>, surfaces: Query<&Surface>, mut commands: Commands) {
    if let Ok(surface) = surfaces.get(removed.entity) {
        surface.despawn_parts(&mut commands);
        commands.entity(removed.entity).try_remove::<Surface>();
    }
}
