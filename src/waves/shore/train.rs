//! The waves that stand for a body's own over shallows.

use std::f64::consts::{FRAC_PI_2, TAU};

use bevy::math::{DVec2, Vec4};

use super::{LANES, rays};
use crate::waves::{GRAVITY, Harmonic, sea::Breakers, spline, wave::dispersion};

/// From one rung of the ladder of frequencies to the next, as a logarithm. Four rungs are then as wide
/// as a swell.
const RUNG: f64 = 0.11;

/// Rungs of direction. It is even.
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

    /// The four frequencies and two directions around those of one of a sea's systems, with its energy.
    pub fn of_sea(breakers: &Breakers, depth: f64, drift: DVec2) -> Self {
        let frequency = dispersion(breakers.wavenumber, depth).ln() / RUNG;
        let heading = breakers.heading / TAU * HEADINGS as f64;
        let (t, turn) = (frequency - frequency.floor(), (heading - heading.floor()) * FRAC_PI_2);
        // A cubic B-spline's weights, whose mean is the frequency itself.
        // The first is a sum, which can round to just under zero.
        let shares = spline::weights(t as f32).max(Vec4::ZERO).as_dvec4();

        let waves = std::array::from_fn(|lane| {
            let rung = frequency.floor() as i64 - 1 + lane as i64 / 2;
            let spoke = (heading.floor() as i64 + lane as i64 % 2).rem_euclid(HEADINGS);
            // Two directions at one frequency would stand still against each other.
            let detuned = rung as f64 + 0.45 * ((spoke % 2) as f64 - 0.5);
            let angular_frequency = (detuned * RUNG).exp();
            let wavevector = DVec2::from_angle(spoke as f64 * TAU / HEADINGS as f64)
                * wavenumber(angular_frequency, depth);
            let own = (rung * HEADINGS + spoke) * 2 + breakers.system as i64;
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

    /// All that its rays depend on.
    pub fn rays(&self) -> rays::Incoming {
        let wavevectors = [0, 1].map(|axis| self.waves.map(|wave| wave.wavevector[axis] as f32));
        rays::Incoming { wavevectors, are_placed: self.are_placed }
    }
}

/// Undoes [`dispersion`], by Newton's method from Eckart's guess.
fn wavenumber(angular_frequency: f64, depth: f64) -> f64 {
    let deep = angular_frequency.powi(2) / GRAVITY;
    (0..3).fold(deep / (deep * depth).tanh().sqrt(), |k, _| {
        let tanh = (k * depth).tanh();
        k - (k * tanh - deep) / (tanh + k * depth * (1.0 - tanh * tanh))
    })
}
