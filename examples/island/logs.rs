//! Logs that drift from the lake to the sea. Nothing steers them.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::{Source, shapes::part};

/// Seconds from one log to the next, and for which each lasts.
const INTERVAL: f32 = 9.0;
const LIFE: f32 = 130.0;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, (launch, retire));
}

#[derive(Component)]
struct Log {
    launched: f32,
}

fn launch(
    mut commands: Commands,
    assets: Res<AssetServer>,
    source: Res<Source>,
    time: Res<Time>,
    mut count: Local<f32>,
) {
    if time.elapsed_secs() < *count * INTERVAL {
        return;
    }
    *count += 1.0;
    let (radius, length) = (0.2 + 0.04 * (*count * 1.7).sin(), 2.3 + 0.5 * (*count * 2.9).sin());
    let lying =
        Quat::from_rotation_y(0.6 * count.sin()) * Quat::from_rotation_x(90_f32.to_radians());
    let (mesh, material, _) =
        part(&assets, Cylinder::new(radius, length), Color::srgb(0.36, 0.24, 0.14), [0.0; 3]);
    commands.spawn((
        (Log { launched: time.elapsed_secs() }, mesh, material),
        Transform::from_translation(source.0 + Vec3::X * 0.8 * count.cos()).with_rotation(lying),
        (
            RigidBody::Dynamic,
            Collider::cylinder(radius, length),
            ColliderDensity(550.0),
            Friction::new(0.1),
        ),
        (Buoyancy::default(), TransformInterpolation),
        children![part(
            &assets,
            Cylinder::new(0.85 * radius, length + 0.02),
            Color::srgb(0.8, 0.64, 0.4),
            [0.0; 3]
        )],
    ));
}

fn retire(mut commands: Commands, logs: Query<(Entity, &Log)>, time: Res<Time>) {
    for (entity, _) in logs.iter().filter(|(_, log)| time.elapsed_secs() > log.launched + LIFE) {
        commands.entity(entity).despawn();
    }
}
