//! The usual way to move water, for comparison: the formula again, in a vertex shader.

use std::f64::consts::TAU;

use bevy::{
    asset::uuid_handle, prelude::*, render::render_resource::AsBindGroup, shader::ShaderRef,
};
use bevy_swell::{WaterMesh, prelude::*};

use crate::Mode;

const SHADER: Handle<Shader> = uuid_handle!("e27c4b19-6d53-4a80-8f3e-1b9d5a7c2046");

pub fn plugin(app: &mut App) {
    let shader = Shader::from_wesl(include_str!("waves.wesl"), "classic/waves.wesl");
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, shader)
        .expect("a UUID is always valid");
    app.add_plugins(MaterialPlugin::<ShaderWaves>::default())
        .add_systems(Update, draw.after(crate::read_keys));
}

#[derive(Asset, TypePath, AsBindGroup, Clone, Default, PartialEq)]
struct ShaderWaves {
    /// The part of each wave's angle that comes from the time.
    #[uniform(0)]
    phases: Vec4,
}

impl Material for ShaderWaves {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

fn draw(
    mut commands: Commands,
    (mode, clock): (Res<Mode>, Res<WaterClock>),
    mesh: Single<&Mesh3d, With<WaterMesh>>,
    patch: Option<Single<(Entity, &MeshMaterial3d<ShaderWaves>)>>,
    mut materials: ResMut<Assets<ShaderWaves>>,
) -> Result {
    let phases = [1.7, -1.1, 2.3, 0.0].map(|frequency| (frequency * clock.seconds() % TAU) as f32);
    let waves = ShaderWaves { phases: phases.into() };
    match (*mode == Mode::Shader, patch.as_deref()) {
        (true, None) => _ = commands.spawn(((*mesh).clone(), MeshMaterial3d(materials.add(waves)))),
        (true, Some((_, material))) => materials.insert(*material, waves)?,
        (false, Some((entity, _))) => commands.entity(*entity).despawn(),
        (false, None) => {}
    }
    Ok(())
}
