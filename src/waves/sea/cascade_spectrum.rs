//! One cascade's spectrum at one time: all that its FFT depends on.

use std::sync::Arc;

use super::{
    cascades::{self, Dispersion, Edge, SHAPING},
    conditions::Conditions,
};

/// The most that the standard deviation of the sway's squeeze may be. The surface would fold at 1,
/// which for a squeeze along one direction is then about seven deviations out.
const MAX_COMPRESSION: f64 = 0.17;

/// All that a cascade's texels depend on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CascadeSpectrum {
    pub cascade: usize,
    pub time: f64,
    pub(super) conditions: Arc<Conditions>,
    pub(super) dispersion: Arc<Dispersion>,
    /// As limited.
    pub(super) choppiness: f64,
    /// Of this cascade, and of the whole surface.
    pub own: Deviations,
    pub whole: Deviations,
    /// How much of this cascade carries on over shallows as it is, where the rest becomes surf.
    pub chop: f32,
}

/// Standard deviations of the surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Deviations {
    pub height: f32,
    /// The sideways displacement.
    pub displacement: f32,
    /// The gradient's length.
    pub slope: f32,
    /// How much the sway squeezes an area.
    pub compression: f32,
}

impl CascadeSpectrum {
    pub(super) fn new(
        cascade: usize,
        time: f64,
        conditions: Arc<Conditions>,
        dispersion: Arc<Dispersion>,
    ) -> Self {
        let (own_rings, surface_rings) =
            (cascades::rings(cascade), cascades::rings(SHAPING - 1).end);
        let [mut own, mut whole] = [[0.0; 4]; 2];
        for (ring, variance) in conditions.variances().enumerate() {
            let wavenumber = cascades::middle_wavenumber(ring);
            let width = dispersion.across(ring, |edge| edge.orbit_width);
            for (i, gain) in [1.0, width, wavenumber, wavenumber * width].into_iter().enumerate() {
                own[i] += if own_rings.contains(&ring) { variance * gain * gain } else { 0.0 };
                whole[i] += if ring < surface_rings { variance * gain * gain } else { 0.0 };
            }
        }
        let choppiness = f64::from(conditions.choppiness).min(MAX_COMPRESSION / whole[3].sqrt());
        let [own, whole] = [own, whole].map(|variances| {
            let [height, displacement, slope, compression] = variances.map(f64::sqrt);
            let [height, displacement, slope, compression] =
                [height, displacement * choppiness, slope, compression * choppiness]
                    .map(|it| it as f32);
            Deviations { height, displacement, slope, compression }
        });
        let chop = conditions.chop().get(cascade).map_or(1.0, |chop| *chop as f32);
        Self { cascade, time, conditions, dispersion, choppiness, own, whole, chop }
    }

    /// The variance of the cascade's waves, each weighted by a quantity.
    pub(super) fn moment(&self, weight: impl Fn(&Edge) -> f64) -> f64 {
        let rings = cascades::rings(self.cascade);
        let variances = self.conditions.variances().enumerate().skip(rings.start).take(rings.len());
        variances.map(|(ring, variance)| variance * self.dispersion.across(ring, &weight)).sum()
    }

    /// Sway narrows crests and widens troughs, which lowers the mean level by this much.
    pub(super) fn lift(&self) -> f64 {
        self.choppiness * self.moment(|edge| edge.wavenumber * edge.orbit_width)
    }
}
