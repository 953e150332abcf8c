//! Drop things into a pool, and stir the water. Avian moves them, and `Buoyancy` floats them.

mod basin;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/orbit.rs"]
mod orbit;
mod toys;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;
use clap::Parser;

use toys::{Motor, Toy};

/// Drop things into a pool, and stir the water.
///
/// Click to drop, and drag to stir. Drag with the right button to orbit, and scroll to zoom.
#[derive(Parser)]
struct Args {
    /// Play on the open sea, with a larger boat
    #[arg(long)]
    sea: bool,
    #[command(flatten)]
    flags: common::Flags,
}

fn main() -> AppExit {
    let Args { sea, flags } = common::arguments();
    let mut app = flags.simulating_app("pool", 4.0);
    app.add_plugins((WaterPlugin, PhysicsPlugins::default(), orbit::plugin))
        .insert_resource(WaterSky { background: bevy_swell::SkyBackground::Always, ..default() })
        .insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() })
        .add_systems(Startup, move |commands: Commands, assets: Res<AssetServer>| {
            setup(commands, &assets, sea)
        })
        .add_systems(Update, (point, toys::tidy))
        .add_systems(FixedUpdate, toys::drive)
        .run()
}

fn setup(mut commands: Commands, assets: &AssetServer, is_sea: bool) {
    let scale = if is_sea { 5.0 } else { 1.0 };
    if is_sea {
        commands.spawn(Water::calm());
    } else {
        basin::spawn(&mut commands, assets);
    }
    let motor = Motor { radius: if is_sea { 15.0 } else { 1.7 } };
    let start = Transform::from_xyz(motor.radius, 0.0, 0.0).with_scale(Vec3::splat(scale));
    commands.spawn((toys::boat(assets), start, motor));
    for (toy, index) in Toy::ALL.into_iter().zip(0_u8..) {
        let around = Vec2::from_angle(2.4 * f32::from(index)) * (0.2 + 0.13 * f32::from(index));
        toy.drop(
            &mut commands,
            assets,
            (around * scale).extend(0.6 + 2.5 * f32::from(index)).xzy(),
        );
    }

    let shadows = bevy::light::CascadeShadowConfigBuilder {
        num_cascades: 1,
        maximum_distance: 25.0 * scale,
        ..default()
    };
    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        shadows.build(),
        Transform::from_xyz(-2.0, 6.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let (distance, angles) = (if is_sea { 42.0 } else { 7.6 }, Vec2::new(0.3, 0.58));
    let orbit =
        orbit::Orbit { focus: Vec3::NEG_Y * 0.3, distance, angles, button: MouseButton::Right };
    commands.spawn((orbit, bevy::camera::Hdr));
    commands.spawn((
        Text::new("Click: drop something    Drag: stir    Right button: orbit"),
        TextFont::from_font_size(15.0),
        TextShadow { offset: Vec2::ONE, ..default() },
        Node { margin: px(10).all(), ..default() },
    ));
}

/// A press that moves stirs the water, and one that does not drops the next toy.
fn point(
    mut commands: Commands,
    (water, assets, buttons): (WaterQuery, Res<AssetServer>, Res<ButtonInput<MouseButton>>),
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    (mut finger, mut has_stirred, mut dropped): (Local<Vec3>, Local<bool>, Local<usize>),
) {
    let ray = window
        .cursor_position()
        .and_then(|cursor| camera.0.viewport_to_world(camera.1, cursor).ok());
    let Some(hit) = ray.and_then(|ray| water.cast_ray(ray, 500.0)) else { return };
    let radius = (0.014 * hit.distance).max(0.05);
    if buttons.just_pressed(MouseButton::Left) {
        (*finger, *has_stirred) = (hit.point, false);
    }
    // A dab for each stretch of the way, however few frames that takes.
    while buttons.pressed(MouseButton::Left) && finger.xz().distance(hit.point.xz()) > radius {
        (*finger, *has_stirred) = (finger.move_towards(hit.point, radius), true);
        commands.trigger(Splash { point: *finger, radius, strength: 0.4 });
    }
    if buttons.just_released(MouseButton::Left) && !*has_stirred {
        Toy::ALL[*dropped % Toy::ALL.len()].drop(&mut commands, &assets, hit.point + Vec3::Y * 2.0);
        *dropped += 1;
    }
}
