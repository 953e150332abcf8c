//! Splits a sea into long waves, which become surf over shallows, and short chop that rides on them.

use super::{
    Forecast,
    cascades::{self, SHAPING},
    conditions::{Conditions, SEED_AXES},
};

/// A cascade's wavenumber, over that of the whole sea, at which it starts to be chop and is all chop.
const SHORT: [f64; 2] = [1.6, 3.0];

/// A system with less than this share of the other's variance is folded into that one.
const MINOR: f64 = 0.12;

/// The long waves of the wind's system, or of the swell.
#[derive(Clone, Copy)]
pub(in crate::waves) struct Breakers {
    pub system: usize,
    pub variance: f64,
    pub wavenumber: f64,
    /// The mean direction, in radians from `x` toward `z`.
    pub heading: f64,
    pub seed: [f32; SEED_AXES],
}

impl Conditions {
    /// For each cascade, how much of its height is chop.
    pub fn chop(&self) -> [f64; SHAPING] {
        let (mut variances, mut each) = (self.variances(), [[1e-30; 2]; SHAPING]);
        let [mut whole, mut lengths] = [1e-30; 2];
        for (cascade, [own, steep]) in each.iter_mut().enumerate() {
            for (ring, variance) in cascades::rings(cascade).zip(&mut variances) {
                let wavenumber = cascades::middle_wavenumber(ring);
                (*own, *steep) = (*own + variance, *steep + variance * wavenumber);
                (whole, lengths) = (whole + variance, lengths + variance / wavenumber);
            }
        }
        each.map(|[own, steep]| {
            ((steep / own * lengths / whole - SHORT[0]) / (SHORT[1] - SHORT[0])).clamp(0.0, 1.0)
        })
    }
}

impl Forecast {
    /// The long waves of each wave system, and the standard deviation of the chop's height.
    pub(in crate::waves) fn breakers(&self, time: f64) -> ([Option<Breakers>; 2], f32) {
        let conditions = self.conditions(time);
        let (shares, mut chop) = (conditions.chop(), 0.0);
        let mut systems = [0, 1].map(|system| {
            let own = &conditions.systems[system];
            let [mut variance, mut lengths, mut squares] = [0.0, 1e-30, 1e-30];
            for (cascade, share) in shares.into_iter().enumerate() {
                for ring in cascades::rings(cascade) {
                    let all = f64::from(own.deviations[ring]).powi(2);
                    let (long, length) =
                        (all * (1.0 - share * share), cascades::middle_wavenumber(ring).recip());
                    (chop, variance) = (chop + all - long, variance + long);
                    (lengths, squares) =
                        (lengths + long * length, squares + long * length * length);
                }
            }
            // Weighted toward the long waves, this is near the peak of a wind's broad spectrum.
            let (wavenumber, heading) = (lengths / squares, own.heading.into());
            Breakers { system, variance, wavenumber, heading, seed: conditions.seed }
        });
        let total = systems[0].variance + systems[1].variance;
        let minor = usize::from(systems[1].variance < systems[0].variance);
        let share = systems[minor].variance / total.max(1e-30);
        systems[minor].variance *= (share / MINOR - 1.0).clamp(0.0, 1.0).powi(2);
        systems[1 - minor].variance = total - systems[minor].variance;
        (systems.map(|it| (it.variance > 0.0).then_some(it)), chop.sqrt() as f32)
    }
}
