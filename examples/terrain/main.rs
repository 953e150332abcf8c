//! Terrain that is sculpted and painted in play. Only what the brush touches is uploaded: vertices
//! by range, texels by rectangle, and the trees' colours by instance.

mod brush;
#[path = "../common/mod.rs"]
mod common;
mod ground;
#[path = "../common/orbit.rs"]
mod orbit;
mod panel;
mod trees;

use bevy::{camera::Hdr, light::CascadeShadowConfigBuilder, prelude::*, winit::WinitPlugin};
use bevy_swell::stream::{StreamPlugin, StreamStats};
use clap::Parser;

/// Perlin-noise terrain with sliders, and a brush that sculpts and paints it.
///
/// The left button uses the brush, and the right one orbits. A picture shows a scripted stroke.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    flags: common::Flags,
}

fn main() -> AppExit {
    let mut app = common::arguments::<Args>().flags.app("terrain", None);
    app.add_plugins((StreamPlugin, orbit::plugin, trees::plugin))
        .insert_resource(ClearColor(Color::srgb(0.7, 0.85, 1.05)))
        .insert_resource(GlobalAmbientLight { brightness: 600.0, ..default() })
        .init_resource::<ground::Hills>()
        .init_resource::<brush::Brush>()
        .add_message::<brush::Dab>()
        .add_systems(Startup, (setup, ground::spawn, trees::spawn).chain())
        .add_systems(
            Update,
            (
                ground::generate.run_if(resource_changed::<ground::Hills>),
                brush::apply,
                trees::follow,
                report,
            )
                .chain(),
        );
    if app.is_plugin_added::<WinitPlugin>() {
        app.add_plugins(panel::plugin)
            .add_systems(Update, brush::follow_pointer.before(brush::apply));
    } else {
        app.add_systems(Update, brush::demonstrate.before(brush::apply));
    }
    app.run()
}

#[derive(Component)]
struct Report;

fn setup(mut commands: Commands) {
    commands.spawn((
        orbit::Orbit {
            focus: Vec3::NEG_Y * 3.0,
            distance: 72.0,
            angles: Vec2::new(0.5, 0.6),
            button: MouseButton::Right,
        },
        Hdr,
    ));
    commands.spawn((
        DirectionalLight { illuminance: 7000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 130.0, ..default() }
            .build(),
        Transform::from_xyz(-6.0, 4.5, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let corner =
        Node { position_type: PositionType::Absolute, left: px(12), bottom: px(10), ..default() };
    commands.spawn((
        Report,
        Text::default(),
        TextFont::from_font_size(15.0),
        TextColor::BLACK,
        corner,
    ));
}

fn report(
    stats: Res<StreamStats>,
    mut text: Single<&mut Text, With<Report>>,
    mut latest: Local<u64>,
) {
    if stats.uploaded_bytes > 0 {
        *latest = stats.uploaded_bytes;
    }
    text.set_if_neq(Text(format!(
        "{} bytes in this frame\n{} bytes for the last edit",
        stats.uploaded_bytes, *latest
    )));
}
