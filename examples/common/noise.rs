//! What ground is shaped with.

use bevy::prelude::*;
use noiz::prelude::*;

/// Rolling noise within about ±0.5, whose largest features are so many metres across.
pub fn bumps(at: Vec2, metres: f32) -> f32 {
    Noise::<common_noise::Fbm<common_noise::Perlin>>::default().sample(at / metres)
}

/// From 0 to 1 as `value` goes from `from` to `to`.
pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    SmoothStepCurve.sample_clamped((value - from) / (to - from))
}
