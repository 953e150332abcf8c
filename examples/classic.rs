//! A 96 x 96 wireframe patch of three sine waves, with its upload counted.

mod common;

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_swell::{prelude::*, stream::StreamStats};
use clap::Parser;

/// A 96 x 96 wireframe patch of three sine waves, with its upload counted. Space pauses it.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    flags: common::Flags,
}

fn main() -> AppExit {
    Args::parse()
        .flags
        .app("classic", DefaultPlugins.build())
        .add_plugins(WaterPlugin)
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .add_systems(Startup, setup)
        .add_systems(Update, (pause, count))
        .run()
}

#[derive(Component)]
struct Counter;

fn setup(mut commands: Commands) -> Result {
    commands.spawn(Water::from_preset(include_bytes!("../assets/presets/classic.water.ron"))?);
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 5.0, 9.0).looking_at(Vec3::new(0.0, -0.7, 0.0), Vec3::Y),
        // The colours as they are, and the same lines on every backend.
        (Tonemapping::None, Msaa::Off),
    ));
    commands.spawn((Counter, Text::default(), Node { margin: px(12).all(), ..default() }));
    Ok(())
}

fn pause(keys: Res<ButtonInput<KeyCode>>, mut clock: ResMut<WaterClock>) {
    if keys.just_pressed(KeyCode::Space) {
        if clock.is_paused() { clock.unpause() } else { clock.pause() }
    }
}

fn count(stats: Res<StreamStats>, mut counter: Single<&mut Text, With<Counter>>) {
    counter.set_if_neq(Text(format!(
        "{} bytes uploaded a frame\n[Space] pause",
        stats.uploaded_bytes
    )));
}
