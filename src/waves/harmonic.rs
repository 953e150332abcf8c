//! One sine or Gerstner wave, in the form that the kernels sum.

use bevy::{
    math::{DVec2, DVec3},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::terms::Terms;

/// One term of a [`WaveSum`](super::WaveSum). The [module](super) gives the formula.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[serde(remote = "Self")]
pub struct Harmonic {
    /// `k`: the direction of travel times the wavenumber, in rad/m. Never zero.
    pub wavevector: DVec2,
    /// `ω`, in rad/s.
    pub angular_frequency: f64,
    /// The angle at the origin at time zero, in radians.
    pub phase: f64,
    /// How far the water moves up and down, in metres.
    pub amplitude: f64,
    /// How far the water moves back and forth, in metres.
    pub sway: f64,
}

impl Harmonic {
    /// `θ` for the water that rests at `rest`.
    pub fn angle(&self, rest: DVec2, time: f64) -> f64 {
        self.wavevector.dot(rest) - self.angular_frequency * time + self.phase
    }

    /// The horizontal displacement where `cos θ` is 1.
    pub(super) fn shift(&self) -> DVec2 {
        self.wavevector.normalize() * self.sway
    }

    /// The horizontal compression at a crest: the `xx`, `xz` and `zz` entries of `shift ⊗ k`.
    pub(super) fn compression(&self) -> DVec3 {
        let (shift, k) = (self.shift(), self.wavevector);
        DVec3::new(shift.x * k.x, shift.x * k.y, shift.y * k.y)
    }

    /// Sway narrows crests and widens troughs, which lowers the mean level by this much.
    pub(crate) fn lift(&self) -> f64 {
        self.wavevector.length() * self.amplitude * self.sway / 2.0
    }

    pub(super) fn weights(&self) -> Terms<f32> {
        Terms {
            height: self.amplitude as f32,
            shift: self.shift().as_vec2().into(),
            slope: (self.wavevector * self.amplitude).as_vec2().into(),
            compression: self.compression().as_vec3().into(),
        }
    }
}

/// Eight waves in SIMD lanes. Unused lanes have zero weights.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WaveLanes {
    pub wavevector: [[f64; 8]; 2],
    pub angular_frequency: [f64; 8],
    pub phase: [f64; 8],
    pub weights: Terms<[f32; 8]>,
}

impl WaveLanes {
    pub fn pack(harmonics: &[Harmonic]) -> impl Iterator<Item = Self> {
        harmonics.chunks(8).map(|harmonics| {
            let mut group = Self::default();
            for (lane, harmonic) in harmonics.iter().enumerate() {
                group.wavevector[0][lane] = harmonic.wavevector.x;
                group.wavevector[1][lane] = harmonic.wavevector.y;
                group.angular_frequency[lane] = harmonic.angular_frequency;
                group.phase[lane] = harmonic.phase;
                group.weights = group.weights.zip(&harmonic.weights(), |mut lanes, weight| {
                    lanes[lane] = weight;
                    lanes
                });
            }
            group
        })
    }
}
