//! Bodies of water, through the plugin.

mod bad_input;
mod bodies;
mod clock;
mod edits;
mod meshes;
mod presets;

use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::rig::Rig;

const THOUSAND_HOURS: f64 = 3.6e6;

pub fn classic() -> Water {
    Water::from_preset(include_bytes!("../../../assets/presets/classic.water.ron")).unwrap()
}

fn classic_formula(x: f64, z: f64, t: f64) -> f64 {
    0.25 * (1.3 * x + 1.7 * t).sin()
        + 0.15 * (2.1 * z - 1.1 * t).sin()
        + 0.08 * (3.7 * (x + z) + 2.3 * t).sin()
}

/// Heights at points all over an 8 m square.
fn survey(app: &mut App) -> Vec<f32> {
    let points = (0..49).map(|i| Vec2::new((i % 7) as f32, (i / 7) as f32) * 1.3 - 3.9);
    app.water(|water| points.map(|point| water.height(point).unwrap()).collect())
}

pub fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    let differences = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    differences.max_by(f32::total_cmp).unwrap()
}
