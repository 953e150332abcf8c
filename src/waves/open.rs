//! A body's waves in open water at one time, before a bed or anything else changes them.

use std::sync::Arc;

use bevy::math::DVec2;

use super::{WaveSum, sea::SeaFrame};

pub(crate) struct OpenWaves {
    pub time: f64,
    /// How far the current has carried the water since time zero.
    pub drift: DVec2,
    pub sea: Option<Arc<SeaFrame>>,
    /// The sine and Gerstner waves, whose phases include the drift.
    pub placed: Arc<WaveSum>,
}

impl OpenWaves {
    /// The mean of the waves' wavenumbers, weighted by energy. It says how fast they die away with depth.
    pub fn wavenumber(&self) -> f32 {
        let moments = self.moments();
        (moments.y / moments.x.max(1e-12)) as f32
    }

    /// The significant wave height: four standard deviations of the surface.
    #[cfg(feature = "render")]
    pub fn significant_height(&self) -> f32 {
        4.0 * self.moments().x.sqrt() as f32
    }

    /// The variance of the height, and the same with each wave weighted by its wavenumber.
    fn moments(&self) -> DVec2 {
        let placed = self.placed.harmonics().iter();
        let moments = placed
            .map(|wave| DVec2::new(1.0, wave.wavevector.length()) * wave.amplitude.powi(2) / 2.0);
        moments.sum::<DVec2>() + self.sea.as_ref().map_or(DVec2::ZERO, |sea| sea.moments())
    }
}
