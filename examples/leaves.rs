//! Thousands of falling leaves, each bent on the CPU and submitted as a batch of its own.

mod common;

use std::f32::consts::{PI, TAU};

use bevy::{camera::Hdr, light::CascadeShadowConfigBuilder, prelude::*};
use bevy_swell::stream::{BatchStyle, BatchVertex, Batches, StreamPlugin, StreamStats};
use clap::Parser;
use noiz::rng::{AnyValueFromBits, NoiseRng, UNorm};

/// A leaf is this many vertices long and wide.
const SIDE: usize = 5;

/// The height from which leaves fall, in metres.
const CANOPY: f32 = 9.0;

const MAX_LEAVES: u32 = 200_000;
const HAZE: Color = Color::srgb(1.25, 1.2, 1.05);

/// Thousands of falling leaves, each bent on the CPU. Up and Down double and halve their number.
#[derive(Parser)]
struct Args {
    /// How many leaves
    #[arg(long, default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_LEAVES)))]
    count: u32,
    #[command(flatten)]
    flags: common::Flags,
}

#[derive(Resource)]
struct Leaves {
    count: u32,
    style: BatchStyle,
    indices: Vec<u32>,
}

fn main() -> AppExit {
    let Args { count, flags } = common::arguments();
    let mut app = flags.app("leaves", None);
    let material = StandardMaterial {
        perceptual_roughness: 0.8,
        reflectance: 0.2,
        diffuse_transmission: 0.4,
        double_sided: true,
        cull_mode: None,
        ..default()
    };
    let style = BatchStyle::triangles(&app.world_mut().add_asset::<StandardMaterial>(material));
    let corners = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE < SIDE - 1);
    let indices = corners
        .flat_map(|i| [i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1])
        .map(|i| i as u32)
        .collect();
    app.add_plugins(StreamPlugin)
        .insert_resource(Leaves { count, style, indices })
        .insert_resource(ClearColor(HAZE))
        .insert_resource(GlobalAmbientLight { color: HAZE, brightness: 450.0, ..default() })
        .add_systems(Startup, setup)
        .add_systems(Update, ((read_keys, submit).chain(), report))
        .run()
}

fn submit(mut batches: Batches, leaves: Res<Leaves>, playhead: Res<common::Playhead>) -> Result {
    let mut writer = batches.writer(&leaves.style);
    for leaf in 0..leaves.count {
        shape(leaf, playhead.seconds, writer.push(SIDE * SIDE, &leaves.indices)?);
    }
    Ok(())
}

/// A leaf has no state: its number and the time say where it is, and how it curls.
fn shape(leaf: u32, seconds: f64, vertices: &mut [BatchVertex]) {
    // Hashed twice, since one round leaves neighbouring inputs related.
    let hash = |bits: u32| NoiseRng(1).rand_u32(bits);
    let random = |which: u32| -> f32 { UNorm.any_value(hash(hash(leaf * 10 + which))) };
    let fallen = (f64::from(random(0)) + seconds * f64::from(0.06 + 0.05 * random(1)))
        .rem_euclid(1.0) as f32;
    let swing = TAU * (random(2) + fallen * (3.0 + 3.0 * random(3)));
    let place =
        Vec2::from_angle(TAU * random(4)) * 11.0 * random(5).sqrt() + Vec2::from_angle(swing) * 0.4;
    let centre = Vec3::new(place.x + 2.0 * fallen - 1.0, CANOPY * (1.0 - fallen) - 0.2, place.y);
    let turn = Mat3::from_euler(
        EulerRot::YXZ,
        TAU * random(6) + 0.5 * swing,
        0.9 * swing.sin(),
        0.8 * swing.cos(),
    );
    let (length, curl, fold) =
        (0.1 + 0.08 * random(7), 0.55 * (2.0 * swing).sin(), 0.45 + 0.25 * swing.cos());
    let color =
        Color::hsl(4.0 + 48.0 * random(8).powf(1.3), 0.85, 0.33 + 0.17 * random(9)).to_linear();

    for (row, vertices) in vertices.chunks_mut(SIDE).enumerate() {
        let share = row as f32 / (SIDE - 1) as f32;
        let (along, width) = (2.0 * share - 1.0, (PI * share).sin() * (0.75 - 0.35 * share));
        for (column, vertex) in vertices.iter_mut().enumerate() {
            let side = 2.0 * column as f32 / (SIDE - 1) as f32 - 1.0;
            let across = side * width;
            let local = Vec3::new(across, curl * along * along + fold * across.abs(), along);
            vertex.position = centre + turn * local * length;
            vertex.normal = turn * Vec3::new(-fold * side, 1.0, -2.0 * curl * along).normalize();
            // The midrib is darker.
            vertex.color = (color * (0.6 + 0.4 * side.abs().sqrt())).with_alpha(1.0);
        }
    }
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Hdr,
        Transform::from_xyz(0.0, 2.2, 12.5).looking_at(Vec3::Y * 1.7, Vec3::Y),
        DistanceFog {
            color: HAZE,
            falloff: FogFalloff::ExponentialSquared { density: 0.014 },
            ..default()
        },
    ));
    commands.spawn((
        DirectionalLight { illuminance: 7000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 22.0, ..default() }.build(),
        Transform::from_xyz(4.0, 7.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let mut matt = |base_color| {
        MeshMaterial3d(materials.add(StandardMaterial {
            base_color,
            perceptual_roughness: 1.0,
            reflectance: 0.1,
            ..default()
        }))
    };
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(300.0)))),
        matt(Color::srgb(0.33, 0.38, 0.17)),
    ));
    let trunk = (Mesh3d(meshes.add(Cylinder::new(0.22, 80.0))), matt(Color::srgb(0.27, 0.2, 0.15)));
    for tree in 0..90 {
        let place = Vec2::from_angle(tree as f32 * 2.4) * (3.0 + 4.5 * (tree as f32).sqrt());
        if place.y < 4.0 {
            commands.spawn((trunk.clone(), Transform::from_xyz(place.x, 0.0, place.y)));
        }
    }
    let panel = Node {
        margin: px(12).all(),
        padding: px(8).all(),
        align_self: AlignSelf::Start,
        ..default()
    };
    commands.spawn((
        Report,
        Text::default(),
        TextFont::from_font_size(15.0),
        panel,
        BackgroundColor(Color::BLACK.with_alpha(0.7)),
    ));
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut leaves: ResMut<Leaves>) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::ArrowUp => leaves.count = (leaves.count * 2).min(MAX_LEAVES),
            KeyCode::ArrowDown => leaves.count = (leaves.count / 2).max(1),
            _ => {}
        }
    }
}

#[derive(Component)]
struct Report;

fn report(stats: Res<StreamStats>, mut text: Single<&mut Text, With<Report>>) {
    let megabytes = |bytes: u64| bytes as f64 / 1e6;
    text.0 = format!(
        "{} batches  [Up] more  [Down] fewer\n{:.2} MB a frame, staged in {:.2} ms\nring: {} chunks, {} busy, {:.0} MB",
        stats.batches,
        megabytes(stats.uploaded_bytes),
        stats.staging_time.as_secs_f64() * 1e3,
        stats.chunks,
        stats.busy_chunks,
        megabytes(stats.staging_bytes),
    );
}
