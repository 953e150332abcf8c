//! One wave, as a user describes it.

use std::f64::consts::TAU;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Harmonic;

/// The acceleration of gravity that waves obey, in m/s².
pub const GRAVITY: f64 = 9.81;

/// A train of parallel crests that travels across the water.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Wave {
    /// Where the crests go, as `(x, z)` in the body's frame. Any length but zero.
    pub direction: Vec2,
    /// The distance from crest to crest, in metres: 0.01 to 10,000.
    pub wavelength: f64,
    /// The height of a crest above the mean level, in metres: 0 to 100.
    pub amplitude: f64,
    /// How far the water sways sideways, as a share of the amplitude: 0 to 1.
    ///
    /// 0 gives a sine wave. 1 gives a Gerstner wave, with sharp crests and wide troughs.
    pub steepness: f64,
    /// The wave's angle at the body's origin at time zero, in radians: -1,000 to 1,000.
    pub phase: f64,
    /// How fast the crests travel.
    pub pace: Pace,
}

/// The angular frequency of a gravity wave.
pub(super) fn dispersion(wavenumber: f64, depth: f64) -> f64 {
    (GRAVITY * wavenumber * (wavenumber * depth).tanh()).sqrt()
}

/// How fast a [`Wave`] travels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self")]
pub enum Pace {
    /// As real water of the body's depth carries that wavelength: `ω² = g k tanh(k h)`.
    #[default]
    Dispersion,
    /// The speed of the crests, in m/s: 0 to 1,000.
    Speed(f64),
    /// The rate at which the wave's angle turns, in rad/s: 0 to 1,000.
    AngularFrequency(f64),
}

impl Default for Wave {
    fn default() -> Self {
        Self {
            direction: Vec2::X,
            wavelength: 4.0,
            amplitude: 0.05,
            steepness: 0.0,
            phase: 0.0,
            pace: Pace::Dispersion,
        }
    }
}

impl Wave {
    /// Radians of phase per metre along the direction of travel.
    pub fn wavenumber(&self) -> f64 {
        TAU / self.wavelength
    }

    /// Radians of phase per second, in water that is `depth` metres deep.
    pub fn angular_frequency(&self, depth: f64) -> f64 {
        let wavenumber = self.wavenumber();
        match self.pace {
            Pace::Dispersion => dispersion(wavenumber, depth),
            Pace::Speed(speed) => speed * wavenumber,
            Pace::AngularFrequency(angular_frequency) => angular_frequency,
        }
    }

    /// This wave as a term of a [`WaveSum`](super::WaveSum), in water that is `depth` metres deep.
    pub fn harmonic(&self, depth: f64) -> Harmonic {
        Harmonic {
            wavevector: self.direction.as_dvec2().normalize() * self.wavenumber(),
            angular_frequency: self.angular_frequency(depth),
            phase: self.phase,
            amplitude: self.amplitude,
            sway: self.steepness * self.amplitude,
        }
    }
}
