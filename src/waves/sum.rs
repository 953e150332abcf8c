//! A set of waves, prepared for the kernels.

use bevy::math::{DVec2, DVec3};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{point::Octet, weights::Weights};

/// The most that sway may squeeze the surface. At 1 a crest would come to a point, and past 1 it
/// would loop over itself.
const MAX_PINCH: f64 = 0.9;

/// One term of a [`WaveSum`]. The [module](super) gives the formula.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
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

    /// How much a crest squeezes the surface: the `xx`, `xz` and `zz` entries of `shift ⊗ k`.
    fn pinch(&self) -> DVec3 {
        let (shift, k) = (self.shift(), self.wavevector);
        DVec3::new(shift.x * k.x, shift.x * k.y, shift.y * k.y)
    }

    /// Sway narrows crests and widens troughs, which lowers the mean level by this much.
    pub(super) fn lift(&self) -> f64 {
        self.wavevector.length() * self.amplitude * self.sway / 2.0
    }

    pub(super) fn weights(&self) -> Weights<f32> {
        Weights {
            height: self.amplitude as f32,
            shift: self.shift().as_vec2().into(),
            slope: (self.wavevector * self.amplitude).as_vec2().into(),
            pinch: self.pinch().as_vec3().into(),
        }
    }
}

/// A surface made of [`Harmonic`]s, which has one height at every point and a mean level of zero.
#[derive(Clone, Debug, Default)]
pub struct WaveSum {
    harmonics: Vec<Harmonic>,
    pub(super) octets: Vec<Octet>,
    pub(super) lift: f32,
    reach: Vec3,
    /// The most that the height's gradient and the squeeze can be.
    slope: f32,
    pinch: f32,
}

impl WaveSum {
    /// Sums these waves. Their sway is scaled down together if the surface could otherwise fold.
    pub fn new(harmonics: impl IntoIterator<Item = Harmonic>) -> Self {
        let mut sum = Self::default();
        sum.set(harmonics);
        sum
    }

    /// As [`new`](Self::new), reusing this sum's memory.
    pub fn set(&mut self, harmonics: impl IntoIterator<Item = Harmonic>) {
        self.harmonics.clear();
        self.harmonics.extend(harmonics);

        // The worst squeeze is where every crest meets: the larger eigenvalue of the summed pinch.
        let pinch: DVec3 = self.harmonics.iter().map(Harmonic::pinch).sum();
        let [xx, xz, zz] = pinch.to_array();
        let worst = (xx + zz) / 2.0 + DVec2::new((xx - zz) / 2.0, xz).length();
        let allowed = MAX_PINCH / worst.max(MAX_PINCH);

        let (mut lift, mut reach) = (0.0, DVec3::ZERO);
        for harmonic in &mut self.harmonics {
            harmonic.sway *= allowed;
            lift += harmonic.lift();
            let shift = harmonic.shift().abs();
            reach += DVec3::new(shift.x, harmonic.amplitude, shift.y);
        }
        self.slope =
            self.harmonics.iter().map(|it| it.wavevector.length() * it.amplitude).sum::<f64>()
                as f32;
        self.pinch = (worst * allowed) as f32;
        self.lift = lift as f32;
        self.reach = (reach + DVec3::Y * lift).as_vec3();
        self.octets.clear();
        self.octets.extend(Octet::pack(&self.harmonics));
    }

    /// The terms, with their sway as limited.
    pub fn harmonics(&self) -> &[Harmonic] {
        &self.harmonics
    }

    /// Whether the surface is the same at all times.
    pub fn is_still(&self) -> bool {
        let moves = |wave: &Harmonic| {
            wave.angular_frequency != 0.0 && (wave.amplitude, wave.sway) != (0.0, 0.0)
        };
        !self.harmonics.iter().any(moves)
    }

    /// The furthest that any water can be from its rest position along each axis, in metres.
    pub fn reach(&self) -> Vec3 {
        self.reach
    }

    /// How steep the surface can be, on top of water that is as steep as `beneath`.
    pub(super) fn steepest(&self, beneath: f32) -> f32 {
        (self.slope + beneath) / (1.0 - self.pinch)
    }
}
