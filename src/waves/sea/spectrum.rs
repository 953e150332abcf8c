//! Pierson-Moskowitz, JONSWAP, TMA and measured spectra, as the variance in each ring of wavenumber.
//!
//! Spectra are integrated over the rings, not sampled, so the narrowest peak keeps its energy.

use std::f64::consts::TAU;

use super::{
    Spectrum, Swell,
    cascades::{Dispersion, RINGS},
    settings::usual_sharpness,
};
use crate::waves::GRAVITY;

/// The probable height of waves in the open sea at each Beaufort force, in metres, as the World
/// Meteorological Organization gives it.
const BEAUFORT_HEIGHTS: [f64; 13] =
    [0.0, 0.1, 0.2, 0.6, 1.0, 2.0, 3.0, 4.0, 5.5, 7.0, 9.0, 11.5, 14.0];

/// The standard deviation of a swell's frequencies, as a share of its peak's.
const SWELL_BANDWIDTH: f64 = 0.07;

/// Points at which a formula is evaluated in each ring.
const SAMPLES: usize = 4;

impl Spectrum {
    /// The variance of each ring, in m².
    pub(super) fn variances(&self, dispersion: &Dispersion) -> Vec<f64> {
        match *self {
            Self::Wind { speed, fetch } => {
                let developed = Jonswap::developed(speed).variances(dispersion);
                let young = fetch.map(|fetch| Jonswap::young(speed, fetch).variances(dispersion));
                young.filter(|young| total(young) < total(&developed)).unwrap_or(developed)
            }
            Self::Beaufort(force) => {
                let below = (force as usize).min(BEAUFORT_HEIGHTS.len() - 2);
                let [low, high] = [BEAUFORT_HEIGHTS[below], BEAUFORT_HEIGHTS[below + 1]];
                let height = low + (high - low) * (force - below as f64);
                with_height(Jonswap::developed_to(height).variances(dispersion), height)
            }
            Self::Peak { significant_height, peak_period, sharpness } => {
                let shape = Jonswap { alpha: 1.0, peak: TAU / peak_period, gamma: sharpness };
                with_height(shape.variances(dispersion), significant_height)
            }
            Self::Measured { ref density } => integrate_table(density, dispersion),
        }
    }
}

impl Swell {
    /// The variance of each ring, in m².
    pub(super) fn variances(&self, dispersion: &Dispersion) -> Vec<f64> {
        let bell = |hertz: f64| gaussian((hertz * self.peak_period - 1.0) / SWELL_BANDWIDTH);
        with_height(integrate(bell, dispersion), self.significant_height)
    }
}

/// `S(ω) = α g² ω⁻⁵ exp(-5/4 (ωp/ω)⁴) γ^r`: Hasselmann and others, 1973.
struct Jonswap {
    alpha: f64,
    /// `ωp`, in rad/s.
    peak: f64,
    gamma: f64,
}

impl Jonswap {
    /// Pierson and Moskowitz, 1964, for the wind 19.5 m up.
    const ALPHA: f64 = 0.0081;
    const BETA: f64 = 0.74;

    fn developed(wind_speed: f64) -> Self {
        let peak = (0.8 * Self::BETA).powf(0.25) * GRAVITY / wind_speed.abs();
        Self { alpha: Self::ALPHA, peak, gamma: 1.0 }
    }

    /// The fully developed sea that is so high in deep water, where its variance is `α U⁴ / 4βg²`.
    fn developed_to(significant_height: f64) -> Self {
        Self::developed(
            (significant_height * GRAVITY / 2.0 * (Self::BETA / Self::ALPHA).sqrt()).sqrt(),
        )
    }

    fn young(wind_speed: f64, fetch: f64) -> Self {
        let fetch = GRAVITY * fetch / wind_speed.powi(2);
        let peak = 22.0 * GRAVITY / wind_speed / fetch.cbrt();
        Self { alpha: 0.076 * fetch.powf(-0.22), peak, gamma: usual_sharpness() }
    }

    fn variances(&self, dispersion: &Dispersion) -> Vec<f64> {
        let density = |hertz: f64| {
            let (omega, ratio) = (TAU * hertz, TAU * hertz / self.peak);
            // Nothing is left this far below the peak. With no wind, the peak is not a number.
            if ratio.is_nan() || ratio < 0.4 {
                return 0.0;
            }
            let width = if ratio < 1.0 { 0.07 } else { 0.09 };
            let shape = gaussian((ratio - 1.0) / width) * self.gamma.ln() - 1.25 / ratio.powi(4);
            let deep = self.alpha * GRAVITY * GRAVITY / omega.powi(5) * shape.exp();
            TAU * deep * shallowness(omega, dispersion.depth)
        };
        integrate(density, dispersion)
    }
}

/// The TMA spectrum's factor for finite depth, in Thompson and Vincent's form of 1983.
fn shallowness(angular_frequency: f64, depth: f64) -> f64 {
    match angular_frequency * (depth / GRAVITY).sqrt() {
        scaled if scaled < 1.0 => scaled * scaled / 2.0,
        scaled => 1.0 - (2.0 - scaled).max(0.0).powi(2) / 2.0,
    }
}

fn gaussian(deviations: f64) -> f64 {
    if deviations.abs() > 8.0 { 0.0 } else { (-deviations * deviations / 2.0).exp() }
}

fn integrate(density: impl Fn(f64) -> f64, dispersion: &Dispersion) -> Vec<f64> {
    let ring = |ring| {
        let band = dispersion.hertz(ring);
        let step = (band.end - band.start) / SAMPLES as f64;
        (0..SAMPLES).map(|i| density(band.start + (i as f64 + 0.5) * step) * step).sum()
    };
    (0..RINGS).map(ring).collect()
}

/// Integrates a table exactly, by trapezoids. Frequencies below the first ring's go into it.
fn integrate_table(rows: &[(f64, f64)], dispersion: &Dispersion) -> Vec<f64> {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut variances, mut ring) = (vec![0.0; RINGS], 0);
    for &[(low, first), (high, last)] in rows.array_windows() {
        let mut from = low;
        while from < high && ring < RINGS {
            let to = dispersion.hertz(ring).end.clamp(from, high);
            let share = (from.midpoint(to) - low) / (high - low);
            variances[ring] += (to - from) * (first + (last - first) * share);
            ring += usize::from(to < high);
            from = to;
        }
    }
    variances
}

fn total(variances: &[f64]) -> f64 {
    variances.iter().sum()
}

fn with_height(mut variances: Vec<f64>, significant_height: f64) -> Vec<f64> {
    let scale = (significant_height / 4.0).powi(2) / total(&variances).max(1e-30);
    variances.iter_mut().for_each(|variance| *variance *= scale);
    variances
}
