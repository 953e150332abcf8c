//! A dinghy, a buoy and an island, made from formulas.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::{
    noise::bumps,
    shapes::{part, sheet},
};

/// An open boat, 4.4 m long, which its `HullMask` keeps dry.
pub fn dinghy(assets: &AssetServer, at: Vec2, heading: f32) -> impl Bundle {
    let (wood, paint) = (Color::srgb(0.55, 0.36, 0.2), Color::srgb(0.92, 0.9, 0.84));
    let hull = |inset: f32, color: fn(f32) -> Color| {
        sheet(UVec2::new(41, 41), move |Vec2 { x: round, y: along }| {
            let (fullness, (up, out)) =
                ((along * PI).sin().max(0.0).powf(0.6), (round * PI).sin_cos());
            let sheer = 0.42 + 0.9 * (along - 0.45).powi(2);
            let y = sheer - (sheer + 0.28 - inset) * up.max(0.0).powf(0.7) * fullness.powf(0.3);
            (
                Vec3::new(out * fullness * (0.8 - inset), y, (along - 0.5) * (4.4 - inset)),
                color(sheer - y),
            )
        })
    };
    let stripes = |below_rail| {
        if (0.0..0.16).contains(&below_rail) { Color::srgb(0.1, 0.25, 0.5) } else { Color::WHITE }
    };
    (
        Bob { span: 3.0, ..default() },
        Transform::from_xyz(at.x, 0.0, at.y).with_rotation(Quat::from_rotation_y(heading)),
        Visibility::default(),
        children![
            (part(assets, hull(0.0, stripes), paint, [0.0; 3]), HullMask::default()),
            part(assets, hull(0.03, |_| Color::WHITE), wood, [0.0; 3]),
            part(assets, Cuboid::new(1.42, 0.04, 0.28), wood, [0.0, 0.28, 0.45]),
            part(assets, Cuboid::new(1.24, 0.04, 0.28), wood, [0.0, 0.28, -0.9]),
            part(assets, Cylinder::new(0.04, 4.4), wood, [0.0, 2.0, 0.6]),
            part(
                assets,
                Triangle3d::new(Vec3::ZERO, Vec3::Y * 3.2, Vec3::new(0.5, 0.1, -2.2)),
                Color::srgb(0.75, 0.25, 0.15),
                [0.0, 0.9, 0.55]
            ),
        ],
    )
}

pub fn buoy(assets: &AssetServer, at: Vec2, color: Color) -> impl Bundle {
    let tower =
        |height, radius_bottom, radius_top| ConicalFrustum { radius_top, radius_bottom, height };
    (
        Bob { span: 2.0, ..default() },
        Transform::from_xyz(at.x, 0.0, at.y),
        Visibility::default(),
        children![
            part(assets, Cylinder::new(0.8, 1.0), color, [0.0, -0.1, 0.0]),
            part(assets, Cylinder::new(0.12, 2.0), Color::srgb(0.2, 0.2, 0.2), [0.0, -1.5, 0.0]),
            part(assets, tower(0.8, 0.55, 0.4), color, [0.0, 0.8, 0.0]),
            part(assets, tower(0.5, 0.4, 0.31), Color::WHITE, [0.0, 1.45, 0.0]),
            part(assets, tower(0.7, 0.31, 0.18), color, [0.0, 2.05, 0.0]),
            part(assets, Sphere::new(0.2), Color::srgb(1.0, 0.85, 0.4), [0.0, 2.55, 0.0]),
        ],
    )
}

/// A rocky island 45 m along `-z`, on a sandy shelf that falls away to `depth`.
pub fn island(assets: &AssetServer, depth: f32) -> impl Bundle {
    let ground = sheet(UVec2::splat(320), |place| {
        // Finest near the middle.
        let place = 2.0 * place - 1.0;
        let at = place * (45.0 + 400.0 * place * place * place * place) + Vec2::new(0.0, -15.0);
        let bumps = |metres| bumps(at, metres);
        let from_peak =
            ((at - Vec2::new(-12.0, -48.0)) * Vec2::new(0.7, 1.0)).length() + 14.0 * bumps(40.0);
        let shelf =
            (depth + 1.2) * ((-from_peak / 55.0).exp() * 1.45).min(1.0) - depth + 0.5 * bumps(9.0);
        let crag = 11.0 * (1.0 - from_peak / 17.0).clamp(0.0, 1.0).powf(0.7) * (1.0 + bumps(7.0));
        let reef = ((bumps(6.0) - 0.22) * 9.0).clamp(0.0, 1.0) * (-shelf - 0.8).clamp(0.0, 1.0);
        let rock = Color::srgb(0.42, 0.38, 0.33).mix(
            &Color::srgb(0.2, 0.34, 0.12),
            (crag / 3.0 - 1.2 + 3.0 * bumps(3.0)).clamp(0.0, 1.0),
        );
        let color = Color::srgb(0.85, 0.78, 0.62)
            .mix(&Color::srgb(0.3, 0.28, 0.2), reef)
            .mix(&rock, crag.min(1.0));
        (Vec3::new(at.x, shelf + crag + reef * (0.5 + 0.6 * bumps(1.1)), at.y), color)
    });
    (part(assets, ground, Color::WHITE, [0.0; 3]), Seabed)
}
