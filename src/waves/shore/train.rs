//! Wave trains: the groups of eight sine waves that replace a body's open waves over shallows.

use std::f64::consts::{FRAC_PI_2, TAU};

use bevy::math::{DVec2, Vec4};

use super::{LANES, rays};
use crate::waves::{GRAVITY, Harmonic, sea::Breakers, spline, wave::dispersion};

/// The logarithm of the ratio between frequency bins. Four bins are about as wide as a swell.
const FREQUENCY_STEP: f64 = 0.11;

/// The number of direction bins, which must be even.
const HEADINGS: i64 = 24;

/// The most placed waves that carry on over shallows. Any others just die away there.
const MOST_PLACED: usize = 4 * LANES;

#[derive(Clone, Copy)]
pub(super) struct Train {
    pub waves: [Harmonic; LANES],
    pub are_placed: bool,
}

impl Train {
    pub fn of_placed(waves: &[Harmonic]) -> impl Iterator<Item = Self> {
        waves[..waves.len().min(MOST_PLACED)].chunks(LANES).map(|waves| {
            let silent = Harmonic { amplitude: 0.0, ..waves[0] };
            let waves = std::array::from_fn(|lane| waves.get(lane).copied().unwrap_or(silent));
            Self { waves, are_placed: true }
        })
    }

    /// Shares a wave system's energy among the nearest four frequency bins and two direction bins.
    pub fn of_sea(breakers: &Breakers, depth: f64, drift: DVec2) -> Self {
        let frequency = dispersion(breakers.wavenumber, depth).ln() / FREQUENCY_STEP;
        let heading = breakers.heading / TAU * HEADINGS as f64;
        let (t, turn) = (frequency - frequency.floor(), (heading - heading.floor()) * FRAC_PI_2);
        // A cubic B-spline's weights, whose mean is the frequency itself.
        // The first is a sum, which can round to just under zero.
        let shares = spline::weights(t as f32).max(Vec4::ZERO).as_dvec4();

        let waves = std::array::from_fn(|lane| {
            let bin = frequency.floor() as i64 - 1 + lane as i64 / 2;
            let sector = (heading.floor() as i64 + lane as i64 % 2).rem_euclid(HEADINGS);
            // Two directions at one frequency would stand still against each other.
            let detuned = bin as f64 + 0.45 * ((sector % 2) as f64 - 0.5);
            let angular_frequency = (detuned * FREQUENCY_STEP).exp();
            let wavevector = DVec2::from_angle(sector as f64 * TAU / HEADINGS as f64)
                * wavenumber(angular_frequency, depth);
            let own = (bin * HEADINGS + sector) * 2 + breakers.system as i64;
            let seed = breakers.seed[own.rem_euclid(breakers.seed.len() as i64) as usize];
            Harmonic {
                wavevector,
                angular_frequency,
                phase: (own * own) as f64 + 3.0 * f64::from(seed) - wavevector.dot(drift),
                amplitude: (2.0 * breakers.variance * shares[lane / 2]).sqrt()
                    * if lane % 2 == 0 { turn.cos() } else { turn.sin() },
                sway: 0.0,
            }
        });
        Self { waves, are_placed: false }
    }

    /// The inputs of ray tracing, which are also the key of its cache.
    pub fn rays(&self) -> rays::IncidentWaves {
        let wavevectors = [0, 1].map(|axis| self.waves.map(|wave| wave.wavevector[axis] as f32));
        rays::IncidentWaves { wavevectors, are_placed: self.are_placed }
    }
}

/// Inverts [`dispersion`], by Newton's method from Eckart's approximation.
fn wavenumber(angular_frequency: f64, depth: f64) -> f64 {
    let deep = angular_frequency.powi(2) / GRAVITY;
    (0..3).fold(deep / (deep * depth).tanh().sqrt(), |k, _| {
        let tanh = (k * depth).tanh();
        k - (k * tanh - deep) / (tanh + k * depth * (1.0 - tanh * tanh))
    })
}
