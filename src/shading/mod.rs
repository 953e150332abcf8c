//! The water's own material, and the textures that the waves fill for it.

mod material;
mod slopes;

use bevy::{asset::embedded_asset, platform::time::Instant, prelude::*};

use crate::{
    stream::{BufferStreams, ImageStreams},
    surface::{self, Surface, SurfaceMaterial},
    water::{Body, CpuTime, WaterLook, WaterSystems},
};
use material::{WaterExtension, WaterMaterial, WaterUniform};
use slopes::Slopes;

pub(crate) fn plugin(app: &mut App) {
    embedded_asset!(app, "water.wgsl");
    app.add_plugins(MaterialPlugin::<WaterMaterial>::default())
        .add_observer(remove)
        .add_systems(PostUpdate, dress.in_set(WaterSystems::Build).after(surface::build))
        .add_systems(PostUpdate, stream.in_set(WaterSystems::Deform).after(surface::deform));
}

/// On a body: its material, and what that was made from.
#[derive(Component)]
struct Shading {
    look: WaterLook,
    material: Handle<WaterMaterial>,
    extension: WaterExtension,
    uniform: WaterUniform,
    slopes: Option<Slopes>,
}

fn dress(
    mut commands: Commands,
    mut bodies: Query<(Entity, &Body, &Surface, Option<&mut Shading>), Without<SurfaceMaterial>>,
    dressed: Query<&MeshMaterial3d<WaterMaterial>>,
    mut materials: ResMut<Assets<WaterMaterial>>,
    (mut images, mut buffers): (ImageStreams, BufferStreams),
) -> Result {
    for (entity, body, surface, shading) in &mut bodies {
        let (look, has_slopes) =
            (&body.settings.look, body.settings.look.lit && body.now.waves.sea.is_some());
        let material = match shading {
            Some(mut shading) if shading.slopes.is_some() == has_slopes => {
                if shading.look != *look {
                    shading.look = look.clone();
                    shading.material = materials.add(shading.extension.clone().with_look(look));
                }
                shading.material.clone()
            }
            _ => {
                let (uniform, slopes) = (
                    WaterUniform::default(),
                    has_slopes.then(|| Slopes::new(&mut images)).transpose()?,
                );
                let extension = WaterExtension {
                    uniform: buffers.buffers_mut().add(uniform.buffer()),
                    slopes: slopes.as_ref().map(|slopes| slopes.image.clone()),
                };
                let (look, material) =
                    (look.clone(), materials.add(extension.clone().with_look(look)));
                commands.entity(entity).try_insert(Shading {
                    look,
                    material: material.clone(),
                    extension,
                    uniform,
                    slopes,
                });
                material
            }
        };
        for part in surface
            .entities()
            .filter(|part| !dressed.get(*part).is_ok_and(|worn| worn.0 == material))
        {
            commands.entity(part).try_insert(MeshMaterial3d(material.clone()));
        }
    }
    Ok(())
}

fn stream(
    mut bodies: Query<(&Body, &Surface, &mut Shading), Without<SurfaceMaterial>>,
    (mut images, mut buffers): (ImageStreams, BufferStreams),
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (Body { now, .. }, surface, shading) in
        bodies.iter_mut().filter(|(_, surface, _)| surface.is_seen())
    {
        let Shading { look, extension, uniform, slopes, .. } = shading.into_inner();
        let mut fresh = WaterUniform {
            brightness: Vec2::new(look.brightness, look.crest_brightness),
            ..default()
        };
        if let (Some(slopes), Some(sea)) = (slopes, &now.waves.sea) {
            fresh.cascades = slopes.update(sea, surface.lattice_from_uv(now), &mut images)?;
            fresh.choppiness = sea.choppiness();
        }
        if std::mem::replace(uniform, fresh) != fresh {
            buffers.write(&extension.uniform, 0, &[fresh])?;
        }
    }
    cpu_time.add_since(start);
    Ok(())
}

fn remove(removed: On<Remove, Surface>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Shading>();
}
