//! The endless sea, through the plugin.

mod queries;
mod statistics;
mod tiles;
mod weather;

use bevy::prelude::*;
use bevy_swell::{WaterSnapshot, prelude::*};

use crate::rig::{self, Rig};

const THOUSAND_HOURS: f64 = 3.6e6;

fn endless(sea: Sea) -> Water {
    Water { sea: Some(sea), ..Water::ocean() }
}

/// A server with one body, at time zero.
pub fn with(water: Water) -> (App, Entity) {
    let mut app = rig::server();
    let body = app.spawn(water);
    app.update();
    (app, body)
}

fn snapshot(water: Water) -> WaterSnapshot {
    with(water).0.water(|water| water.snapshot())
}

/// Points spread evenly over a square of so many metres around the origin.
pub fn scatter(count: u32, metres: f32) -> Vec<Vec2> {
    let step = bevy::math::DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
    (0..count).map(|i| ((step * f64::from(i)).fract().as_vec2() - 0.5) * metres).collect()
}

fn heights(water: &WaterSnapshot, positions: &[Vec2]) -> Vec<f32> {
    let mut heights = vec![None; positions.len()];
    water.heights(positions, &mut heights);
    heights.into_iter().map(Option::unwrap).collect()
}

/// The present heights over 200 m.
pub fn survey(app: &mut App) -> Vec<f32> {
    app.water(|water| heights(&water.snapshot(), &scatter(100, 200.0)))
}

fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    (sum / count) as f32
}

pub fn rms(values: impl IntoIterator<Item = f32>) -> f32 {
    mean(values.into_iter().map(|value| value * value)).sqrt()
}
