//! A set of waves, prepared for the kernels.

use bevy::math::{DVec2, DVec3, Vec3};

use super::harmonic::{Harmonic, WaveLanes};

/// The limit on horizontal compression. At 1 a crest would come to a point, and past 1 it would loop
/// over itself.
const MAX_COMPRESSION: f64 = 0.9;

/// A surface made of [`Harmonic`]s, which has one height at every point and a mean level of zero.
#[derive(Clone, Debug, Default)]
pub struct WaveSum {
    harmonics: Vec<Harmonic>,
    pub(super) groups: Vec<WaveLanes>,
    pub(super) lift: f32,
    reach: Vec3,
    /// Upper bounds on the height's gradient and on the horizontal compression.
    slope: f32,
    compression: f32,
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

        // The worst case is where all crests meet: the larger eigenvalue of the summed compression.
        let compression: DVec3 = self.harmonics.iter().map(Harmonic::compression).sum();
        let [xx, xz, zz] = compression.to_array();
        let worst = (xx + zz) / 2.0 + DVec2::new((xx - zz) / 2.0, xz).length();
        let allowed = MAX_COMPRESSION / worst.max(MAX_COMPRESSION);

        let (mut lift, mut slope, mut reach) = (0.0, 0.0, DVec3::ZERO);
        for harmonic in &mut self.harmonics {
            harmonic.sway *= allowed;
            lift += harmonic.lift();
            slope += harmonic.wavevector.length() * harmonic.amplitude;
            let shift = harmonic.shift().abs();
            reach += DVec3::new(shift.x, harmonic.amplitude, shift.y);
        }
        self.slope = slope as f32;
        self.compression = (worst * allowed) as f32;
        self.lift = lift as f32;
        self.reach = (reach + DVec3::Y * lift).as_vec3();
        self.groups.clear();
        self.groups.extend(WaveLanes::pack(&self.harmonics));
    }

    /// The terms, with their sway scaled down if the surface would otherwise fold.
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
    pub(crate) fn steepest(&self, beneath: f32) -> f32 {
        (self.slope + beneath) / (1.0 - self.compression)
    }
}
