//! A sea's statistics, in one form for every kind of spectrum.
//!
//! Interpolating two [`Conditions`] gives another. So weather can be retargeted in mid-change any number
//! of times, and the stored state does not grow.

use std::{
    f32::consts::{PI, TAU},
    hash::Hasher,
};

use bevy::math::{FloatExt, Vec2};
use rand_pcg::{
    Pcg32,
    rand_core::{Rng, SeedableRng},
};
use serde::{Deserialize, Serialize};

use super::{
    Sea,
    cascades::{self, Dispersion, RINGS, peak_ring},
};

/// Dimensions of the space in which a seed is a point.
pub(in crate::waves) const SEED_AXES: usize = 7;

/// The range of each seed axis. Seeds much under 1 apart on every axis would give similar seas.
const SEED_RANGE: f32 = 2.0;

/// Short waves are spread no wider than this concentration gives, so they still run downwind.
const LEAST_CONCENTRATION: f32 = 1.3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Conditions {
    /// The wind's waves, and the swell.
    pub systems: [WaveSystem; 2],
    pub choppiness: f32,
    /// The depth that shapes the orbits. It is eased, whereas frequencies follow a new depth at once.
    pub depth: f64,
    /// Each wave's phase is a random linear function of this. So a new seed can be eased in: every
    /// phase turns a little, and every amplitude stays.
    pub seed: [f32; SEED_AXES],
}

/// Waves that share a direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct WaveSystem {
    /// The standard deviation of the height that each ring adds, in metres.
    pub deviations: Vec<f32>,
    /// The mean direction, in radians from `x` toward `z`.
    pub heading: f32,
    spread: f32,
    peak_wavenumber: f32,
}

impl Conditions {
    pub fn of(sea: Option<&Sea>, dispersion: &Dispersion) -> Self {
        let system = |variances: Vec<f64>, direction: Vec2, spread: f64| {
            let peak = peak_ring(&dispersion.densities(variances.iter().copied())).unwrap_or(0);
            WaveSystem {
                deviations: variances.iter().map(|variance| variance.sqrt() as f32).collect(),
                heading: direction.to_angle(),
                spread: spread as f32,
                peak_wavenumber: cascades::wavenumber(peak + 1) as f32,
            }
        };
        let systems = [
            sea.map(|sea| system(sea.spectrum.variances(dispersion), sea.direction, sea.spread)),
            sea.and_then(|sea| sea.swell)
                .map(|swell| system(swell.variances(dispersion), swell.direction, swell.spread)),
        ];
        let mut random = Pcg32::seed_from_u64(sea.map_or(0, |sea| sea.seed.into()));
        Self {
            systems: systems.map(|it| it.unwrap_or_else(|| system(vec![0.0; RINGS], Vec2::X, 1.0))),
            depth: dispersion.depth,
            choppiness: sea.map_or(0.0, |sea| sea.choppiness as f32),
            seed: [(); SEED_AXES]
                .map(|()| SEED_RANGE * (random.next_u32() as i32 as f32 / i32::MAX as f32)),
        }
    }

    /// The variance of the height that each ring adds, in m².
    pub fn variances(&self) -> impl Iterator<Item = f64> {
        let [wind, swell] = &self.systems;
        wind.deviations.iter().zip(&swell.deviations).map(|(a, b)| f64::from(a * a + b * b))
    }

    pub fn lerp(&self, to: &Self, share: f32) -> Self {
        let (first, last) = with_waves(self, to, |it| it.systems.iter().all(WaveSystem::is_flat));
        Self {
            systems: [0, 1].map(|i| self.systems[i].lerp(&to.systems[i], share)),
            // In shallow water, horizontal displacement is inversely proportional to depth.
            depth: if self.depth == to.depth {
                to.depth
            } else {
                self.depth.recip().lerp(to.depth.recip(), share.into()).recip()
            },
            choppiness: first.choppiness.lerp(last.choppiness, share),
            seed: std::array::from_fn(|i| first.seed[i].lerp(last.seed[i], share)),
        }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        for WaveSystem { deviations, heading, spread, peak_wavenumber } in &self.systems {
            hasher.write(bytemuck::cast_slice(deviations));
            hasher.write(bytemuck::bytes_of(&[*heading, *spread, *peak_wavenumber]));
        }
        hasher.write(bytemuck::bytes_of(&self.seed));
        hasher.write(bytemuck::bytes_of(&[self.depth, self.choppiness.into()]));
    }

    /// Whether settings could have given these. Anything else might put NaN in the surface.
    pub fn is_sound(&self) -> bool {
        let is_sound = |system: &WaveSystem| {
            system.deviations.len() == RINGS
                && system.deviations.iter().all(|deviation| (0.0..1e3).contains(deviation))
                && system.heading.abs() < 1e3
                && (0.01..2.0).contains(&system.spread)
                && (1e-4..1e3).contains(&system.peak_wavenumber)
        };
        self.systems.iter().all(is_sound)
            && (1e-3..1e5).contains(&self.depth)
            && (0.0..3.0).contains(&self.choppiness)
            && self.seed.iter().all(|axis| axis.abs() < 2.0 * SEED_RANGE)
    }
}

impl WaveSystem {
    /// `κ` of a ring's directions, whose density is `exp(κ cos θ)`.
    ///
    /// Above the peak it falls as `ω^-2.5`, as Mitsuyasu and others measured in 1975.
    pub fn concentration(&self, ring: usize) -> f32 {
        let at_peak = self.spread.powi(-2);
        let length = (self.peak_wavenumber / cascades::wavenumber(ring) as f32).min(1.0);
        (at_peak * length * length.sqrt().sqrt()).max(LEAST_CONCENTRATION.min(at_peak))
    }

    fn is_flat(&self) -> bool {
        self.deviations.iter().all(|deviation| *deviation == 0.0)
    }

    fn lerp(&self, to: &Self, share: f32) -> Self {
        let (first, last) = with_waves(self, to, Self::is_flat);
        let deviations = self.deviations.iter().zip(&to.deviations);
        let shorter_way = (last.heading - first.heading + PI).rem_euclid(TAU) - PI;
        Self {
            deviations: deviations.map(|(from, to)| from.lerp(*to, share).max(0.0)).collect(),
            heading: (first.heading + shorter_way * share).rem_euclid(TAU),
            spread: first.spread.lerp(last.spread, share),
            peak_wavenumber: first.peak_wavenumber.lerp(last.peak_wavenumber, share),
        }
    }
}

/// Flat water has no direction to turn from or to, so the other end stands in for it.
fn with_waves<'a, T>(from: &'a T, to: &'a T, is_flat: impl Fn(&T) -> bool) -> (&'a T, &'a T) {
    (if is_flat(from) { to } else { from }, if is_flat(to) { from } else { to })
}

impl Sea {
    /// The significant wave height in metres, swell included, in water that is `depth` metres deep.
    pub fn significant_height(&self, depth: f64) -> f64 {
        4.0 * Conditions::of(Some(self), &Dispersion::new(depth)).variances().sum::<f64>().sqrt()
    }

    /// Rows of `(hertz, m²/Hz)` in rising order, swell included, as the waves really have it.
    pub fn spectral_density(&self, depth: f64) -> Vec<(f64, f64)> {
        let dispersion = Dispersion::new(depth);
        dispersion.densities(Conditions::of(Some(self), &dispersion).variances())
    }

    /// The period with the most energy, in seconds and to about 3%. Flat water has none.
    pub fn peak_period(&self, depth: f64) -> Option<f64> {
        let rows = self.spectral_density(depth);
        peak_ring(&rows).map(|peak| rows[peak].0.recip())
    }
}
