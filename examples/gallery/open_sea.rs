//! Buoys and a crate, afloat on endless water.

use bevy::{camera::Hdr, prelude::*};
use bevy_swell::prelude::*;

use crate::orbit::Orbit;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.75, 0.9, 1.1)))
        .add_systems(Startup, setup)
        .add_systems(Update, float);
}

#[derive(Component)]
struct Float;

fn setup(mut commands: Commands, assets: Res<AssetServer>, water: Single<&Water>) {
    let waves = water.sea.as_ref().map_or(0.0, |sea| sea.significant_height(water.depth)) as f32;
    let distance = 14.0 + 5.0 * waves;
    commands.spawn((
        Hdr,
        Orbit {
            focus: Vec3::Y * waves,
            distance,
            angles: Vec2::new(0.35, 0.17),
            button: MouseButton::Left,
        },
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::from_xyz(-1.0, 4.2, -8.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    for (mesh, color, at) in [
        (Mesh::from(Sphere::new(0.6)), Color::srgb(0.9, 0.15, 0.08), Vec3::new(4.0, 0.0, 3.0)),
        (Cuboid::new(1.8, 0.9, 1.2).into(), Color::srgb(0.6, 0.4, 0.2), Vec3::new(-3.0, 0.0, 5.0)),
        (Sphere::new(0.6).into(), Color::srgb(0.95, 0.75, 0.1), Vec3::new(-16.0, 0.0, -25.0)),
    ] {
        let material = MeshMaterial3d(assets.add(StandardMaterial::from_color(color)));
        commands.spawn((
            Float,
            Mesh3d(assets.add(mesh)),
            material,
            Transform::from_translation(at),
        ));
    }
}

fn float(water: WaterQuery, mut floats: Query<&mut Transform, With<Float>>) {
    for mut transform in &mut floats {
        if let Some(surface) = water.surface(transform.translation.xz()) {
            transform.translation.y = surface.height;
            transform.rotation = Quat::from_rotation_arc(Vec3::Y, surface.normal);
        }
    }
}
