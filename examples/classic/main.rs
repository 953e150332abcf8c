//! A 96 x 96 wireframe patch of three sine waves, drawn three ways, with each way's upload counted.

#[path = "../common/mod.rs"]
mod common;
mod shader;

use bevy::{
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
};
use bevy_swell::{WaterMesh, prelude::*, stream::StreamStats};
use clap::{Parser, ValueEnum};

const SIDE: usize = 96;

/// The rows that a press of C recolours.
const BAND: usize = 12;

/// A 96 x 96 wireframe patch of three sine waves, with its upload counted.
///
/// 1, 2 and 3 switch the mode, C recolours a band, and Space pauses.
#[derive(Parser)]
struct Args {
    /// How the waves reach the screen
    #[arg(long, default_value = "split")]
    mode: Mode,
    /// Leave out the text, so that pictures of the modes can be compared
    #[arg(long)]
    no_text: bool,
    #[command(flatten)]
    flags: common::Flags,
}

#[derive(Resource, ValueEnum, Clone, Copy, PartialEq)]
enum Mode {
    /// The CPU's positions, in a vertex-buffer slot of their own
    Split,
    /// The CPU's positions, by rewriting whole vertices in Bevy's buffer
    Interleaved,
    /// The same formula in a vertex shader, which the game cannot query
    Shader,
}

fn main() -> AppExit {
    let Args { mode, no_text, flags } = common::arguments();
    let mut app = flags.app("classic", None);
    app.add_plugins((WaterPlugin, shader::plugin))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.06)))
        .insert_resource(mode)
        .add_systems(Startup, setup)
        .add_systems(Update, (read_keys, switch, recolor, report).chain());
    if !no_text {
        app.world_mut().spawn((
            Report::default(),
            Text::default(),
            TextFont::from_font_size(15.0),
            Node { margin: px(12).all(), ..default() },
        ));
    }
    app.run()
}

/// The bytes of the last frame that uploaded colours.
#[derive(Component, Default)]
struct Report {
    recolor_bytes: Option<u64>,
}

fn setup(mut commands: Commands) -> Result {
    commands.spawn(Water::from_preset(include_bytes!("../../assets/presets/classic.water.ron"))?);
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 5.0, 9.0).looking_at(Vec3::new(0.0, -0.4, 0.0), Vec3::Y),
        // The colours as they are, and the same lines on every backend.
        (Tonemapping::None, DebandDither::Disabled, Msaa::Off),
    ));
    Ok(())
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut mode: ResMut<Mode>,
    mut clock: ResMut<WaterClock>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Digit1 => *mode = Mode::Split,
            KeyCode::Digit2 => *mode = Mode::Interleaved,
            KeyCode::Digit3 => *mode = Mode::Shader,
            KeyCode::Space if clock.is_paused() => clock.unpause(),
            KeyCode::Space => clock.pause(),
            _ => {}
        }
    }
}

/// Hidden water uploads nothing, and the shader's entity draws the same mesh in its place.
fn switch(
    mode: Res<Mode>,
    mesh: Single<&Mesh3d, With<WaterMesh>>,
    mut water: Single<&mut Visibility, With<Water>>,
    mut streams: MeshStreams,
    mut applied: Local<Option<Mode>>,
) -> Result {
    if applied.replace(*mode) == Some(*mode) {
        return Ok(());
    }
    **water = if *mode == Mode::Shader { Visibility::Hidden } else { Visibility::Inherited };
    let split =
        Streaming::default().per_frame(Mesh::ATTRIBUTE_POSITION).occasional(Mesh::ATTRIBUTE_COLOR);
    Ok(streams
        .start(*mesh, if *mode == Mode::Interleaved { split.interleaved() } else { split })?)
}

fn recolor(
    keys: Res<ButtonInput<KeyCode>>,
    mesh: Single<&Mesh3d, With<WaterMesh>>,
    mut streams: MeshStreams,
    mut presses: Local<usize>,
) -> Result {
    if keys.just_pressed(KeyCode::KeyC) {
        let first = *presses * BAND % SIDE * SIDE;
        let color = Color::hsl(*presses as f32 * 47.0 % 360.0, 0.8, 0.55);
        streams
            .edit(*mesh, Mesh::ATTRIBUTE_COLOR, first..first + BAND * SIDE)?
            .fill(color.to_linear());
        *presses += 1;
    }
    Ok(())
}

fn report(
    (mode, stats, keys): (Res<Mode>, Res<StreamStats>, Res<ButtonInput<KeyCode>>),
    water: WaterQuery,
    report: Single<(&mut Report, &mut Text)>,
    mut recolored: Local<bool>,
) {
    let (mut report, mut text) = report.into_inner();
    // The figures are those of the frame before.
    if std::mem::replace(&mut *recolored, keys.just_pressed(KeyCode::KeyC)) {
        report.recolor_bytes = Some(stats.uploaded_bytes);
    }
    let mut lines = String::new();
    for (key, name, shown) in [
        (1, "split streams", Mode::Split),
        (2, "interleaved", Mode::Interleaved),
        (3, "vertex shader", Mode::Shader),
    ] {
        let bytes = if shown == *mode {
            format!("{:>7} bytes a frame", stats.uploaded_bytes)
        } else {
            String::new()
        };
        lines += &format!("[{key}] {name:<14}{bytes}\n");
    }
    let bytes = report
        .recolor_bytes
        .map(|bytes| format!("{bytes:>7} bytes in that frame"))
        .unwrap_or_default();
    lines += &format!("[C] {:<14}{bytes}\n[Space] pause\n\n", "recolour");
    lines += &match water.height(Vec2::ZERO).filter(|_| *mode != Mode::Shader) {
        Some(height) => format!("height at the centre: {height:+.3} m"),
        None => "height at the centre: only the GPU knows".into(),
    };
    text.set_if_neq(Text(lines));
}
