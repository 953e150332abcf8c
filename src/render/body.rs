//! Creates each body's material, and streams its uniform and slope maps every frame.

use bevy::{platform::time::Instant, prelude::*};

use super::{
    backdrop::Backdrop,
    component::{Extended, Shading},
    hull::Hulls,
    material::WaterMaterial,
    overlay::Overlay,
    patterns::Patterns,
    sky::WaterSky,
    slopes::SlopeTextures,
    stencils::{StencilBuilder, Stencils},
    underwater::UnderwaterAssets,
    uniform::{WaterUniform, Whitecaps},
    wakes::Wakes,
};
use crate::{
    body::Body,
    cpu_time::{CpuTime, WaterStage},
    mesh::{BodyMeshes, SurfaceMaterial, WaterDebugView},
    stream::{BufferStreams, ImageStreams},
    waves::sea::cascades::CASCADES,
};

pub(super) fn prepare(
    mut commands: Commands,
    mut bodies: Query<
        (Entity, &Body, Option<&mut Shading>, Has<SurfaceMaterial>),
        With<BodyMeshes>,
    >,
    mut stencil_builder: StencilBuilder,
    (mut patterns, mut hulls, mut wakes): (ResMut<Patterns>, ResMut<Hulls>, ResMut<Wakes>),
    (backdrop, overlays): (Res<Backdrop>, Query<(), With<Overlay>>),
    (mut materials, mut underwater_assets): (ResMut<Assets<WaterMaterial>>, UnderwaterAssets),
    (mut images, mut buffers): (ImageStreams, BufferStreams),
) -> Result {
    for (entity, body, shading, is_custom) in &mut bodies {
        let has_slopes = body.settings.look.lit && body.frame().waves.sea.is_some();
        if is_custom {
            if shading.is_some() {
                commands.entity(entity).try_remove::<Shading>();
            }
        } else if let Some(shading) = shading.filter(|shading| {
            shading.slopes.is_some() == has_slopes && overlays.contains(shading.underwater.entity)
        }) {
            let Shading { material, handle, underwater, stencils, .. } = shading.into_inner();
            stencil_builder.update(body, stencils, images.images_mut());
            if (&material.backdrop, &material.polygons) != (&*backdrop, &stencils.image) {
                (material.backdrop, material.polygons) = (backdrop.clone(), stencils.image.clone());
                *handle = materials.add(material.clone());
                underwater_assets.assign_material(&mut commands, underwater, material);
            }
        } else {
            let uniform = WaterUniform::default();
            let slopes = has_slopes.then(|| SlopeTextures::new(&mut images)).transpose()?;
            let mut stencils = Stencils::default();
            stencil_builder.update(body, &mut stencils, images.images_mut());
            let material = WaterMaterial {
                patterns: patterns.get(&mut images)?,
                uniform: buffers.buffers_mut().add(uniform.buffer()),
                slopes: slopes.as_ref().map(|slopes| slopes.image.clone()),
                hull_bottoms: hulls.bottoms(images.images_mut()),
                backdrop: backdrop.clone(),
                wakes: wakes.image(&mut images)?,
                polygons: stencils.image.clone(),
            };
            let handle = materials.add(material.clone());
            let underwater = underwater_assets.spawn(&mut commands, &material);
            let shading = Shading { material, handle, uniform, slopes, underwater, stencils };
            commands.entity(entity).try_insert(shading);
        }
    }
    Ok(())
}

pub(super) fn assign_material(
    mut commands: Commands,
    mut bodies: Query<(NameOrEntity, &BodyMeshes, &Shading, Option<&mut Extended>)>,
    assigned: Query<&MeshMaterial3d<WaterMaterial>>,
) {
    for (name, meshes, shading, extended) in &mut bodies {
        match extended.map(Mut::into_inner) {
            Some(Extended::Applied) => continue,
            Some(state @ Extended::Requested) => {
                error!(
                    "water {name} is drawn without its `ExtendedWater`: add the `WaterExtensionPlugin` of that type, after `WaterPlugin`"
                );
                *state = Extended::MissingPlugin;
            }
            _ => {}
        }
        assign_to_meshes(&mut commands, meshes, &shading.handle, &assigned);
    }
}

/// Gives each of a body's meshes this material, in place of the plain one.
pub(super) fn assign_to_meshes<M: Material>(
    commands: &mut Commands,
    meshes: &BodyMeshes,
    material: &Handle<M>,
    assigned: &Query<&MeshMaterial3d<M>>,
) {
    for part in meshes.entities() {
        if !assigned.get(part).is_ok_and(|assigned| assigned.0 == *material) {
            let mut part = commands.entity(part);
            part.try_remove::<MeshMaterial3d<WaterMaterial>>();
            part.try_insert(MeshMaterial3d(material.clone()));
        }
    }
}

pub(super) fn stream(
    mut bodies: Query<(Entity, &Body, &BodyMeshes, &mut Shading)>,
    lamps: Query<(), Or<(With<PointLight>, With<SpotLight>)>>,
    (hulls, wakes, sky, view): (Res<Hulls>, Res<Wakes>, Res<WaterSky>, Res<WaterDebugView>),
    (mut images, mut buffers): (ImageStreams, BufferStreams),
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (entity, body, meshes, shading) in &mut bodies {
        let Shading { material, uniform, slopes, underwater, stencils, .. } = shading.into_inner();
        if !meshes.is_seen() && underwater.divers.is_empty() {
            continue;
        }
        let (settings, frame) = (&body.settings, body.frame());
        let mapping = meshes.lattice_from_uv(frame);
        let mut fresh = WaterUniform::new(&settings.look, frame, mapping);
        if let (Some(slopes), Some(sea)) = (slopes, &frame.waves.sea) {
            (fresh.cascades, fresh.cascade_count) =
                (slopes.update(sea, mapping, &mut images)?, CASCADES as u32);
            fresh.choppiness = sea.choppiness();
            let height = frame.waves.significant_height();
            fresh.whitecaps = Whitecaps::new(&fresh.cascades, height, settings.look.foam);
        }
        (fresh.cloud_cover, fresh.has_lamps) = (sky.cover(), (!lamps.is_empty()).into());
        fresh.diver_count = fill(&mut fresh.divers, &underwater.divers);
        fresh.hull_count = fill(&mut fresh.hulls, &hulls.nearest);
        fresh.stencil_count = fill(&mut fresh.stencils, &stencils.uniforms);
        fresh.debug_view = *view as u32;
        // A river has no single level, so the underwater view uses the height at the camera.
        if let Some(diver) = underwater.divers.first().filter(|_| frame.domain.course().is_some()) {
            fresh.level = diver.surface_height;
        }
        for (_, wake) in wakes.shown.iter().filter(|(body, _)| *body == entity) {
            fresh.wakes[fresh.wake_count as usize] = *wake;
            fresh.wake_count += 1;
        }
        if std::mem::replace(uniform, fresh) != fresh {
            buffers.write(&material.uniform, 0, &[fresh])?;
        }
    }
    cpu_time.add_since(WaterStage::Shading, start);
    Ok(())
}

/// Copies `items` to the start of a uniform's array, and returns their count.
fn fill<T: Copy>(array: &mut [T], items: &[T]) -> u32 {
    array[..items.len()].copy_from_slice(items);
    items.len() as u32
}

pub(super) fn remove(removed: On<Remove<BodyMeshes>>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Shading>();
}

pub(super) fn remove_underwater(
    discarded: On<Discard<Shading>>,
    bodies: Query<&Shading>,
    mut commands: Commands,
) {
    if let Ok(shading) = bodies.get(discarded.entity) {
        commands.entity(shading.underwater.entity).try_despawn();
    }
}
