//! Local control of the water: modifiers, a game's own waves, and queries of chosen bodies.

mod filters;
mod modifiers;
mod own_waves;

use bevy::prelude::*;
use bevy_swell::{WaterError, WaterSample, prelude::*};

use crate::{
    ocean::{rms, scatter, with},
    rig::{self, Rig},
};

fn flat() -> Water {
    Water { shape: WaterShape::Endless, ..default() }
}

fn height(app: &mut App, x: f32, z: f32) -> f32 {
    app.water(|water| water.height(vec2(x, z)).unwrap())
}

/// At the surface, for water whose level is about 0.
fn sample(app: &mut App, x: f32, z: f32) -> WaterSample {
    let y = height(app, x, z);
    app.water(|water| water.sample(vec3(x, y, z)).unwrap())
}

/// The normal is that of the heights around it, and a slanting ray lands on them.
fn assert_consistent(app: &mut App, at: Vec2) {
    const STEP: f32 = 0.01;
    let slope = Vec2::from(Vec2::AXES.map(|axis| {
        let [ahead, behind] = [at + axis * STEP, at - axis * STEP];
        (height(app, ahead.x, ahead.y) - height(app, behind.x, behind.y)) / (2.0 * STEP)
    }));
    let WaterSample { normal, height: y, .. } = sample(app, at.x, at.y);
    assert!(normal.distance(vec3(-slope.x, 1.0, -slope.y).normalize()) < 0.02, "{normal} at {at}");
    let direction = Dir3::new(vec3(1.0, -0.4, 0.3)).unwrap();
    let ray = Ray3d::new(at.extend(y).xzy() - direction * 80.0, direction);
    let hit = app.water(|water| water.cast_ray(ray, 100.0)).unwrap();
    assert!(
        hit.distance < 80.05 && (hit.point.y - height(app, hit.point.x, hit.point.z)).abs() < 5e-3
    );
}
