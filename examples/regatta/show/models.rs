//! Dresses the game's boats and crates as they appear.

use bevy::prelude::*;

use super::LIVERIES;
use crate::{
    game::{
        boat::{Boat, Helm, LINES},
        crates::{Crate, Prize, SIZE},
    },
    shapes::{part, sheet},
};

const DARK: Color = Color::srgb(0.1, 0.11, 0.13);
const CREAM: Color = Color::srgb(0.95, 0.94, 0.9);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (dress_boats, dress_crates, turn_engines, show_prizes));
}

#[derive(Component)]
struct Engine;

/// The hull's lines at a share of the way from the bow, with their corners rounded off.
fn section(along: f32) -> [f32; 6] {
    let curve = |index: usize| {
        let spline = CubicCardinalSpline::new_catmull_rom(LINES.map(|line| line[index]));
        spline
            .to_curve()
            .expect("there are several lines")
            .position(along * (LINES.len() - 1) as f32)
    };
    std::array::from_fn(curve)
}

/// From one gunwale, round the keel, to the other.
fn hull(color: Color) -> Mesh {
    sheet(UVec2::new(13, 24), |Vec2 { x: round, y: along }| {
        let ([z, keel, chine_x, chine_y, x, y], side) = (section(along), 2.0 * round - 1.0);
        let (chine, gunwale) = (vec2(chine_x, chine_y), vec2(x, y));
        // A point that is doubled makes a sharp edge, of shape or of paint.
        let rows = [
            (Vec2::Y * keel, DARK),
            (chine, DARK),
            (chine, CREAM),
            (chine.lerp(gunwale, 0.55), CREAM),
            (chine.lerp(gunwale, 0.56), color),
            (gunwale, color),
            (gunwale + vec2(-0.05 * x, 0.04), DARK),
        ];
        let (at, color) = rows[(side.abs() * 6.0).round() as usize];
        (vec3(-side.signum() * at.x, at.y, z), color)
    })
}

/// Cambered, with two stripes, and a well for the driver.
fn deck(color: Color) -> Mesh {
    sheet(UVec2::new(41, 48), |Vec2 { x: across, y: along }| {
        let ([z, .., x, y], side) = (section(along), 2.0 * across - 1.0);
        let is_well = side.abs() < 0.62 && (0.1..1.55).contains(&z);
        let rise = if is_well {
            -0.12
        } else {
            0.04 + 0.2 * x * (1.0 - side * side) * (1.0 - 0.6 * along)
        };
        let paint = if is_well {
            DARK
        } else if (0.07..0.22).contains(&side.abs()) {
            CREAM
        } else {
            color
        };
        (vec3(0.95 * side * x, y + rise, z), paint)
    })
}

fn transom(color: Color) -> Mesh {
    let [z, keel, chine_x, chine_y, x, y] = section(1.0);
    sheet(UVec2::new(5, 2), |Vec2 { x: across, y: up }| {
        let (side, bottom) = (2.0 * across - 1.0, if across == 0.5 { keel } else { chine_y });
        (
            vec3(
                side * chine_x.lerp(x, up),
                bottom.lerp(y + 0.04 + 0.09 * (1.0 - side * side), up),
                z,
            ),
            color,
        )
    })
}

fn windscreen() -> Mesh {
    sheet(UVec2::new(13, 2), |Vec2 { x: across, y: up }| {
        let round = Vec2::from_angle(3.4 * across - 0.13);
        let height = 0.58 + up * (0.25 + 0.2 * round.y);
        (
            vec3(0.74 * round.x, height, 0.35 - (0.65 - 0.3 * up) * round.y),
            Color::srgb(0.1, 0.2, 0.26),
        )
    })
}

fn dress_boats(
    mut commands: Commands,
    assets: Res<AssetServer>,
    boats: Populated<(Entity, &Boat), Added<Boat>>,
) {
    let gloss = assets.add(StandardMaterial {
        perceptual_roughness: 0.25,
        double_sided: true,
        cull_mode: None,
        ..default()
    });
    for (entity, boat) in &*boats {
        let color = LIVERIES[boat.number].1;
        commands.entity(entity).insert(Visibility::default()).with_children(|boat| {
            for mesh in [hull(color), deck(color), transom(CREAM), windscreen()] {
                boat.spawn((Mesh3d(assets.add(mesh)), MeshMaterial3d(gloss.clone())));
            }
            let egg = |size: Vec3| Sphere::new(0.5).mesh().uv(14, 9).scaled_by(size);
            boat.spawn(part(&assets, Cuboid::new(0.6, 0.45, 0.12), CREAM, [0.0, 0.55, 1.15]));
            boat.spawn(part(
                &assets,
                egg(vec3(0.6, 0.75, 0.38)),
                Color::srgb(1.0, 0.45, 0.08),
                [0.0, 0.72, 0.85],
            ));
            boat.spawn(part(&assets, egg(Vec3::splat(0.34)), CREAM, [0.0, 1.22, 0.82]));
            boat.spawn(part(&assets, egg(vec3(0.12, 0.36, 0.36)), color, [0.0, 1.23, 0.82]));
            boat.spawn(part(&assets, egg(vec3(0.28, 0.15, 0.2)), DARK, [0.0, 1.22, 0.72]));
            boat.spawn((
                Engine,
                Transform::from_xyz(0.0, 0.0, 2.35),
                Visibility::default(),
                children![
                    part(&assets, egg(vec3(0.52, 0.56, 0.8)), DARK, [0.0, 0.72, 0.2]),
                    part(&assets, egg(vec3(0.54, 0.1, 0.82)), color, [0.0, 0.72, 0.2]),
                    part(&assets, Cuboid::new(0.12, 1.0, 0.28), DARK, [0.0, 0.05, 0.2]),
                ],
            ));
        });
    }
}

fn turn_engines(mut engines: Query<(&ChildOf, &mut Transform), With<Engine>>, helms: Query<&Helm>) {
    for (boat, mut transform) in &mut engines {
        transform.rotation = Quat::from_rotation_y(
            helms.get(boat.parent()).map_or(0.0, |helm| 0.45 * helm.steering),
        );
    }
}

fn dress_crates(
    mut commands: Commands,
    assets: Res<AssetServer>,
    crates: Query<(Entity, Has<Prize>), Added<Crate>>,
) {
    if crates.is_empty() {
        return;
    }
    let mut battens = Mesh::from(Cuboid::from_size(SIZE * vec3(1.04, 1.04, 0.14)));
    for side in [-0.45, 0.45] {
        for (size, at) in [(vec3(0.13, 1.04, 1.04), Vec3::X), (vec3(1.04, 0.16, 1.04), Vec3::Y)] {
            battens
                .merge(&Mesh::from(Cuboid::from_size(SIZE * size)).translated_by(SIZE * at * side))
                .expect("both are boxes");
        }
    }
    let battens = part(&assets, battens, Color::srgb(0.4, 0.26, 0.14), [0.0; 3]);
    let planks = part(&assets, Cuboid::from_size(SIZE), Color::srgb(0.72, 0.53, 0.3), [0.0; 3]);
    let gold = assets.add(StandardMaterial {
        base_color: Color::srgb(1.0, 0.8, 0.1),
        emissive: LinearRgba::rgb(1.6, 0.9, 0.05),
        ..default()
    });
    let gem = Mesh3d(assets.add(Sphere::new(0.45).mesh().uv(4, 2).scaled_by(vec3(1.0, 1.5, 1.0))));
    for (entity, is_prize) in &crates {
        commands.entity(entity).insert(Visibility::default()).with_children(|parts| {
            if is_prize {
                parts.spawn((planks.0.clone(), MeshMaterial3d(gold.clone())));
                parts.spawn((
                    gem.clone(),
                    MeshMaterial3d(gold.clone()),
                    Transform::from_xyz(0.0, 1.6, 0.0),
                ));
            } else {
                parts.spawn(planks.clone());
            }
            parts.spawn(battens.clone());
        });
    }
}

fn show_prizes(mut prizes: Query<(&Prize, &mut Visibility)>) {
    for (prize, mut visibility) in &mut prizes {
        visibility.set_if_neq(if prize.away > 0.0 {
            Visibility::Hidden
        } else {
            Visibility::Inherited
        });
    }
}
