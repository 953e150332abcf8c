//! A stone basin on a lawn, with things afloat in it. It is stretched to fit the water.

use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::{props, stage::Framing};

/// The scene is built for water this many metres across.
const SIZE: f32 = 16.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, setup).add_systems(Update, (fit, moor));
}

pub fn framing(water: &Water) -> Framing {
    let span = water.shape.size().max_element();
    Framing { eye: Vec3::new(0.2, 0.14, 0.62) * span, focus: Vec3::ZERO, span: 2.0 * span }
}

#[derive(Component)]
struct Basin;

/// Floats at this place, as a share of the water's size.
#[derive(Component)]
#[require(Bob { span: 0.5, ..default() })]
struct Float(Vec2);

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    water: Single<&Water>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    if water.shape.size().min_element() >= SIZE {
        commands.spawn(props::dinghy(&assets, Vec2::new(-3.2, -4.0), 1.3));
    }
    let mut paint = |color, perceptual_roughness| {
        MeshMaterial3d(materials.add(StandardMaterial {
            base_color: color,
            perceptual_roughness,
            reflectance: 0.2,
            ..default()
        }))
    };
    let (lawn, bed) =
        (paint(Color::srgb(0.24, 0.36, 0.15), 1.0), paint(Color::srgb(0.4, 0.38, 0.3), 1.0));
    let needles = paint(Color::srgb(0.1, 0.28, 0.14), 1.0);
    let stones = [0.5, 0.56, 0.46, 0.53, 0.59]
        .map(|grey| paint(Color::srgb(grey, grey * 0.96, grey * 0.87), 0.9));
    let cube = Mesh3d(meshes.add(Cuboid::default()));
    commands.spawn((Basin, Transform::default(), Visibility::default())).with_children(|basin| {
        basin.spawn((
            cube.clone(),
            bed.clone(),
            Transform::from_xyz(0.0, -2.1, 0.0).with_scale(Vec3::new(SIZE, 0.2, SIZE)),
        ));
        let (trunk, crown) =
            (Mesh3d(meshes.add(Cylinder::new(0.12, 1.4))), Mesh3d(meshes.add(Cone::new(1.2, 4.2))));
        for i in 0..14 {
            let foot = Transform::from_xyz(-19.0 + 2.4 * i as f32, 0.9, -12.5 - (i * 5 % 7) as f32)
                .with_scale(Vec3::splat(0.7 + 0.1 * (i * 3 % 5) as f32));
            basin.spawn((trunk.clone(), bed.clone(), foot));
            basin.spawn((
                crown.clone(),
                needles.clone(),
                foot * Transform::from_xyz(0.0, 2.5, 0.0),
            ));
        }
        for side in 0..4 {
            let turn = Transform::from_rotation(Quat::from_rotation_y(
                side as f32 * std::f32::consts::FRAC_PI_2,
            ));
            let block = |centre: Vec3, size: Vec3| {
                turn * Transform::from_translation(centre).with_scale(size)
            };
            basin.spawn((
                cube.clone(),
                lawn.clone(),
                block(Vec3::new(192.0, -1.0, 208.0), Vec3::new(400.0, 2.4, 400.0)),
            ));
            for i in 0..12 {
                let centre = Vec3::new(-7.08 + 1.375 * i as f32, -0.9, 8.12);
                let size = Vec3::new(1.345, 2.56 + 0.02 * ((i * 7 + side) % 3) as f32, 0.7);
                basin.spawn((
                    cube.clone(),
                    stones[(i * 3 + side) % stones.len()].clone(),
                    block(centre, size),
                ));
            }
        }
    });

    let (ball, chest) =
        (Mesh3d(meshes.add(Sphere::new(0.28))), Mesh3d(meshes.add(Cuboid::new(0.9, 0.45, 0.6))));
    for (mesh, color, at) in [
        (&ball, Color::srgb(0.9, 0.15, 0.08), Vec2::new(0.14, 0.17)),
        (&ball, Color::srgb(0.95, 0.75, 0.1), Vec2::new(-0.2, -0.15)),
        (&chest, Color::srgb(0.6, 0.4, 0.2), Vec2::new(-0.04, 0.12)),
        (&ball, Color::WHITE, Vec2::new(0.22, -0.22)),
    ] {
        commands.spawn((Float(at), mesh.clone(), paint(color, 0.5)));
    }
}

fn fit(water: Single<&Water, Changed<Water>>, mut basin: Single<&mut Transform, With<Basin>>) {
    let Some(bounds) = water.shape.bounds() else { return };
    let stretch = bounds.size() / SIZE;
    // Tall enough to hold the waves, which seldom all peak together.
    let crest =
        2.0 * water.waves.iter().map(|wave| wave.amplitude.powi(2)).sum::<f64>().sqrt() as f32;
    basin.scale = Vec3::new(stretch.x, stretch.min_element().max(crest / 0.3), stretch.y);
}

fn moor(water: Single<&Water, Changed<Water>>, mut floats: Query<(&Float, &mut Transform)>) {
    let Some(size) = water.shape.bounds().map(|bounds| bounds.size()) else { return };
    for (Float(share), mut transform) in &mut floats {
        transform.translation = (*share * size).extend(0.0).xzy();
        transform.scale = Vec3::splat(size.min_element() / SIZE);
    }
}
