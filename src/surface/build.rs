//! Keeps each body's mesh entity in step with its settings and pose.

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

use super::{Lattice, Surface, SurfaceMaterial, WaterMesh};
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
    mut streams: MeshStreams,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    // Cloning a body with its children, or loading one from a scene, brings a copy of its mesh.
    for (entity, mesh) in &owners {
        if !matches!(bodies.get(mesh.body), Ok((_, _, Some(surface), ..)) if surface.entity == entity)
        {
            commands.entity(entity).try_despawn();
        }
    }
    for (body, Body { settings, .. }, surface, material, layers) in &mut bodies {
        let (look, layers) = (&settings.look, layers.unwrap_or_default());
        let normals = material.as_ref().map_or(look.lit, |material| material.normals);
        let lattice = Lattice { points: settings.resolution, wireframe: look.wireframe, normals };
        let colors = [look.color, look.near_color.unwrap_or(look.color)].map(LinearRgba::from);

        if let Some(mut surface) = surface {
            // A material of another type cannot be taken off by name, so it takes a new entity.
            let same_material = material
                .as_ref()
                .map_or(!surface.custom_material, |material| !material.is_changed());
            if same_material
                && surface.lattice == lattice
                && let Ok(mut child_layers) = children.get_mut(surface.entity)
            {
                child_layers.set_if_neq(layers.clone());
                if surface.colors != colors {
                    surface.colors = colors;
                    lattice.paint(colors, streams.edit(&surface.mesh, Mesh::ATTRIBUTE_COLOR, ..)?);
                }
                continue;
            }
            commands.entity(surface.entity).try_despawn();
        }
        let mesh = streams.add(lattice.mesh(colors), lattice.streaming())?;
        let mut child = commands.spawn((
            WaterMesh { body },
            ChildOf(body),
            Mesh3d(mesh.clone()),
            layers.clone(),
            (Aabb::default(), NoAutoAabb, NotShadowCaster),
        ));
        if let Some(material) = &material {
            material.material.insert_on(&mut child);
        }
        let (entity, custom_material) = (child.id(), material.is_some());
        commands.entity(body).insert(Surface {
            entity,
            mesh,
            lattice,
            colors,
            custom_material,
            shown: None,
            was_seen: None,
            warned: false,
        });
    }
    cpu_time.add_since(start);
    Ok(())
}

/// Overrules the transform that each mesh inherited, and bounds it by the reach of its waves.
pub(super) fn level(
    bodies: Query<&Body>,
    mut meshes: Query<(&WaterMesh, &mut GlobalTransform, &mut Aabb)>,
) {
    for (mesh, mut transform, mut aabb) in &mut meshes {
        let Ok(Body { pose, waves, .. }) = bodies.get(mesh.body) else { continue };
        transform.set_if_neq(Affine3A::from_mat3_translation(pose.rotation(), pose.origin).into());
        let half_extents = Vec3::new(pose.size.x, 0.0, pose.size.y) / 2.0 + waves.reach();
        aabb.set_if_neq(Aabb::from_min_max(-half_extents, half_extents));
    }
}

pub(super) fn remove(removed: On<Remove, Body>, surfaces: Query<&Surface>, mut commands: Commands) {
    if let Ok(surface) = surfaces.get(removed.entity) {
        commands.entity(surface.entity).try_despawn();
        commands.entity(removed.entity).try_remove::<Surface>();
    }
}
