//! One cascade's spectrum at one time: all that its FFT depends on.

use std::sync::Arc;

use bevy::math::DVec4;

use super::{
    cascades::{self, Dispersion, RingEdge, SHAPING},
    conditions::Conditions,
};

/// The limit on the standard deviation of horizontal compression. The surface would fold at 1, which for
/// compression along one direction is then about seven deviations out.
const MAX_COMPRESSION: f64 = 0.17;

/// All that a cascade's texels depend on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CascadeSpectrum {
    pub cascade: usize,
    pub time: f64,
    pub(super) conditions: Arc<Conditions>,
    pub(super) dispersion: Arc<Dispersion>,
    /// The choppiness, reduced if the surface would otherwise fold.
    pub(super) choppiness: f64,
    /// The standard deviations of this cascade, and of the whole surface.
    pub own: Deviations,
    pub whole: Deviations,
    /// How much of this cascade carries on over shallows as it is, where the rest becomes surf.
    pub chop: f32,
}

/// Standard deviations of the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Deviations {
    pub height: f32,
    /// The sideways displacement.
    pub displacement: f32,
    /// The gradient's length.
    pub slope: f32,
    /// The relative loss of area to horizontal displacement.
    pub compression: f32,
}

impl CascadeSpectrum {
    pub(super) fn new(
        cascade: usize,
        time: f64,
        conditions: Arc<Conditions>,
        dispersion: Arc<Dispersion>,
    ) -> Self {
        let (own_rings, surface_rings) = (cascades::rings(cascade), cascades::rings(SHAPING - 1));
        let [mut own, mut whole] = [DVec4::ZERO; 2];
        for (ring, variance) in conditions.variances().enumerate() {
            let wavenumber = cascades::middle_wavenumber(ring);
            let width = dispersion.across(ring, |edge| edge.orbit_width);
            let gains = DVec4::new(1.0, width, wavenumber, wavenumber * width);
            own += variance * gains * gains * f64::from(own_rings.contains(&ring));
            whole += variance * gains * gains * f64::from(ring < surface_rings.end);
        }
        let choppiness = f64::from(conditions.choppiness).min(MAX_COMPRESSION / whole.w.sqrt());
        let [own, whole] = [own, whole].map(|variances| {
            let deviations =
                variances.map(f64::sqrt) * DVec4::new(1.0, choppiness, 1.0, choppiness);
            let [height, displacement, slope, compression] = deviations.as_vec4().to_array();
            Deviations { height, displacement, slope, compression }
        });
        let chop = conditions.chop().get(cascade).map_or(1.0, |chop| *chop as f32);
        Self { cascade, time, conditions, dispersion, choppiness, own, whole, chop }
    }

    /// The variance of the cascade's waves, each weighted by a quantity.
    pub(super) fn moment(&self, weight: impl Fn(&RingEdge) -> f64) -> f64 {
        let rings = cascades::rings(self.cascade);
        let variances = self.conditions.variances().enumerate().skip(rings.start).take(rings.len());
        variances.map(|(ring, variance)| variance * self.dispersion.across(ring, &weight)).sum()
    }

    /// How far horizontal displacement lowers the mean level, by narrowing crests and widening troughs.
    pub(super) fn lift(&self) -> f64 {
        self.choppiness * self.moment(|edge| edge.wavenumber * edge.orbit_width)
    }
}
