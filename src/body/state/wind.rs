//! The wind that goes with a sea.

use bevy::math::DVec2;

use crate::waves::{GRAVITY, Sea, Spectrum};

/// In m/s. For a sea that was given by its waves, it is the wind that would raise them.
pub(super) fn wind_of(sea: Option<&Sea>, depth: f64) -> DVec2 {
    let Some(sea) = sea else { return DVec2::ZERO };
    let speed = match &sea.spectrum {
        Spectrum::Wind { speed, .. } => *speed,
        // The scale's definition.
        Spectrum::Beaufort(force) => 0.836 * force.powf(1.5),
        // Pierson and Moskowitz's fully developed sea is 0.21 U²/g high.
        spectrum => (Sea::from(spectrum.clone()).significant_height(depth) * GRAVITY / 0.21).sqrt(),
    };
    sea.direction.as_dvec2().normalize() * speed
}
