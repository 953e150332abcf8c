//! Gives each body its material, and streams what that reads.

use bevy::{platform::time::Instant, prelude::*};

use super::{
    backdrop::Backdrop,
    extension::Extended,
    hull::Hulls,
    material::WaterMaterial,
    overlay::Overlay,
    patterns::Patterns,
    sky::WaterSky,
    slopes::Slopes,
    spray::Spray,
    stencils::{Cutter, Stencils},
    uniform::{WaterUniform, Whitecaps},
    veil::{Veil, Veils},
    wakes::Wakes,
};
use crate::{
    stream::{BufferStreams, ImageStreams},
    surface::{Surface, SurfaceMaterial, WaterDebugView},
    water::{Body, CpuTime, WaterStage},
    waves::sea::ladder::CASCADES,
};

/// On a body that is drawn with our material, extended or not.
#[derive(Component)]
#[require(Spray)]
pub(super) struct Shading {
    pub material: WaterMaterial,
    handle: Handle<WaterMaterial>,
    /// As last written.
    pub uniform: WaterUniform,
    pub slopes: Option<Slopes>,
    pub veil: Veil,
    stencils: Stencils,
}

pub(super) fn prepare(
    mut commands: Commands,
    mut bodies: Query<(Entity, &Body, &Surface, Option<&mut Shading>, Has<SurfaceMaterial>)>,
    mut cutter: Cutter,
    (mut patterns, mut hulls, mut wakes): (ResMut<Patterns>, ResMut<Hulls>, ResMut<Wakes>),
    (backdrop, overlays): (Res<Backdrop>, Query<(), With<Overlay>>),
    (mut materials, mut veils): (ResMut<Assets<WaterMaterial>>, Veils),
    (mut images, mut buffers): (ImageStreams, BufferStreams),
) -> Result {
    for (entity, body, surface, shading, is_custom) in &mut bodies {
        let has_slopes = body.settings.look.lit && body.now.waves.sea.is_some();
        if is_custom {
            if shading.is_some() {
                commands.entity(entity).try_remove::<Shading>();
            }
        } else if let Some(shading) = shading.filter(|shading| {
            shading.slopes.is_some() == has_slopes && overlays.contains(shading.veil.entity)
        }) {
            let Shading { material, handle, veil, stencils, .. } = shading.into_inner();
            cutter.cut(body, surface, stencils, images.images_mut());
            if (&material.backdrop, &material.polygons) != (&*backdrop, &stencils.image) {
                (material.backdrop, material.polygons) = (backdrop.clone(), stencils.image.clone());
                *handle = materials.add(material.clone());
                veils.dress(&mut commands, veil, material);
            }
        } else {
            let (uniform, slopes) = (
                WaterUniform::default(),
                has_slopes.then(|| Slopes::new(&mut images)).transpose()?,
            );
            let mut stencils = Stencils::default();
            cutter.cut(body, surface, &mut stencils, images.images_mut());
            let material = WaterMaterial {
                patterns: patterns.get(&mut images)?,
                uniform: buffers.buffers_mut().add(uniform.buffer()),
                slopes: slopes.as_ref().map(|slopes| slopes.image.clone()),
                hull_bottoms: hulls.bottoms(images.images_mut()),
                backdrop: backdrop.clone(),
                wakes: wakes.image(&mut images)?,
                polygons: stencils.image.clone(),
            };
            let (handle, veil) =
                (materials.add(material.clone()), veils.spawn(&mut commands, &material));
            commands.entity(entity).try_insert(Shading {
                material,
                handle,
                uniform,
                slopes,
                veil,
                stencils,
            });
        }
    }
    Ok(())
}

pub(super) fn dress(
    mut commands: Commands,
    mut bodies: Query<(NameOrEntity, &Surface, &Shading, Option<&mut Extended>)>,
    worn: Query<&MeshMaterial3d<WaterMaterial>>,
) {
    for (name, surface, shading, extended) in &mut bodies {
        match extended.map(Mut::into_inner) {
            Some(Extended::Worn) => continue,
            Some(state @ Extended::Asked) => {
                error!(
                    "water {name} is drawn without its `ExtendedWater`: add the `WaterExtensionPlugin` of that type, after `WaterPlugin`"
                );
                *state = Extended::Refused;
            }
            _ => {}
        }
        put_on(&mut commands, surface, &shading.handle, &worn);
    }
}

/// Gives each of a body's meshes this material, in place of the plain one.
pub(super) fn put_on<M: Material>(
    commands: &mut Commands,
    surface: &Surface,
    material: &Handle<M>,
    worn: &Query<&MeshMaterial3d<M>>,
) {
    for part in
        surface.entities().filter(|part| !worn.get(*part).is_ok_and(|worn| worn.0 == *material))
    {
        commands
            .entity(part)
            .try_remove::<MeshMaterial3d<WaterMaterial>>()
            .try_insert(MeshMaterial3d(material.clone()));
    }
}

pub(super) fn stream(
    mut bodies: Query<(Entity, &Body, &Surface, &mut Shading)>,
    lamps: Query<(), Or<(With<PointLight>, With<SpotLight>)>>,
    (hulls, wakes, sky, view): (Res<Hulls>, Res<Wakes>, Res<WaterSky>, Res<WaterDebugView>),
    (mut images, mut buffers): (ImageStreams, BufferStreams),
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (entity, Body { settings, now, .. }, surface, shading) in &mut bodies {
        let Shading { material, uniform, slopes, veil, stencils, .. } = shading.into_inner();
        if !surface.is_seen() && veil.lenses.is_empty() {
            continue;
        }
        let mapping = surface.lattice_from_uv(now);
        let mut fresh = WaterUniform::new(&settings.look, now, mapping);
        if let (Some(slopes), Some(sea)) = (slopes, &now.waves.sea) {
            (fresh.cascades, fresh.cascade_count) =
                (slopes.update(sea, mapping, &mut images)?, CASCADES as u32);
            fresh.choppiness = sea.choppiness();
            fresh.whitecaps =
                Whitecaps::new(&fresh.cascades, now.waves.significant_height(), settings.look.foam);
        }
        (fresh.cloud_cover, fresh.has_lamps) = (sky.cover(), (!lamps.is_empty()).into());
        fresh.lenses[..veil.lenses.len()].copy_from_slice(&veil.lenses);
        fresh.hulls[..hulls.nearest.len()].copy_from_slice(&hulls.nearest);
        (fresh.lens_count, fresh.hull_count) =
            (veil.lenses.len() as u32, hulls.nearest.len() as u32);
        fresh.stencils[..stencils.uniforms.len()].copy_from_slice(&stencils.uniforms);
        (fresh.stencil_count, fresh.debug_view) = (stencils.uniforms.len() as u32, *view as u32);
        // A river has no one level, and only its veil needs any.
        if let Some(lens) = veil.lenses.first().filter(|_| now.plan.river().is_some()) {
            fresh.level = lens.surface_height;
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

pub(super) fn remove(removed: On<Remove, Surface>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(Shading, Spray)>();
}

pub(super) fn remove_veil(
    discarded: On<Discard, Shading>,
    bodies: Query<&Shading>,
    mut commands: Commands,
) {
    if let Ok(shading) = bodies.get(discarded.entity) {
        commands.entity(shading.veil.entity).try_despawn();
    }
}
