//! An ocean, and a ball that rides its waves.

use bevy::prelude::*;
use bevy_swell::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WaterPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, float)
        .run();
}

#[derive(Component)]
struct Ball;

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let looking_from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn(Water::ocean());
    commands.spawn((Camera3d::default(), looking_from(0.0, 4.0, 18.0)));
    commands.spawn((DirectionalLight::default(), looking_from(-3.0, 4.0, -6.0)));
    commands.spawn((
        Ball,
        Mesh3d(assets.add(Sphere::new(0.6).into())),
        MeshMaterial3d(assets.add(StandardMaterial::from_color(Srgba::RED))),
    ));
}

fn float(water: WaterQuery, mut ball: Single<&mut Transform, With<Ball>>) {
    if let Some(height) = water.height(ball.translation.xz()) {
        ball.translation.y = height;
    }
}
