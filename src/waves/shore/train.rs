//! Wave trains: the groups of eight sine waves that replace a body's open waves over shallows.

use std::{
    f64::consts::{FRAC_PI_2, TAU},
    hash::BuildHasher,
};

use bevy::{
    math::{DVec2, Vec4},
    platform::hash::FixedHasher,
};

use super::{LANES, node::IncidentWaves, rays::SILL_REGROWTH};
use crate::waves::{GRAVITY, Harmonic, OpenWaves, sea::Breakers, spline, wave::dispersion};

/// The logarithm of the ratio between frequency bins. Four bins are about as wide as a swell.
const FREQUENCY_STEP: f64 = 0.11;

/// The number of direction bins, which must be even.
const HEADINGS: i64 = 24;

/// The most placed waves that carry on over shallows. Any others just die away there.
const MOST_PLACED: usize = 4 * LANES;

/// Metres between the tides that rays are traced for. In between, two tables are mixed.
const TIDE_STEP: f32 = 0.5;

/// The significant height that a wind `U` raises over a fetch `F` is this times `U √(F / g)` (JONSWAP, 1973).
const FETCH_LAW: f32 = 1.6e-3;

/// A wave passes a sill whole if its amplitude is under this share of the depth there.
const SILL_PASSES: f32 = 0.39;

/// What comes to a coast from the open water.
#[derive(Clone, Copy)]
pub(crate) struct Offshore<'a> {
    pub waves: &'a OpenWaves,
    pub tide: f32,
    /// In m/s.
    pub wind: f32,
}

/// All of a body's trains that have any height.
pub(super) struct Trains {
    pub all: Vec<Train>,
    pub typical: TrainStatistics,
    pub tide: f32,
    /// How many [`carriers`](Self::carriers) there are.
    pub carriers: usize,
    /// That of all but their phases.
    pub fingerprint: u64,
}

/// Energy-weighted statistics of all the trains in open water.
#[derive(Clone, Copy)]
pub(super) struct TrainStatistics {
    pub amplitude: f32,
    pub wavenumber: f32,
    pub angular_frequency: f32,
    /// The standard deviation of the height of the short waves, which no train stands for.
    pub chop: f32,
    /// For each metre of a sill's depth: the share of the waves' height that passes it, and the share of the
    /// chop's variance that the wind has raised since the last land.
    pub per_sill: f32,
    pub chop_per_sill: f32,
}

impl Trains {
    /// Those of a time that need not be the waves' own, in open water of this depth.
    pub fn new(Offshore { waves, tide, wind }: Offshore, depth: f32, time: f64) -> Self {
        let (breakers, chop) = waves.sea.as_ref().map(|sea| sea.forecast.breakers(time)).unzip();
        let of_sea = breakers
            .iter()
            .flatten()
            .flatten()
            .map(|it| Train::of_sea(it, depth.into(), waves.drift));
        let all = Train::of_placed(waves.placed.harmonics()).chain(of_sea);
        let all: Vec<_> =
            all.filter(|train| train.waves.iter().any(|wave| wave.amplitude > 1e-7)).collect();

        let [mut energy, mut wavenumber, mut frequency] = [1e-30; 3];
        let mut fingerprint = u64::from(tide.to_bits());
        for wave in all.iter().flat_map(|train| &train.waves) {
            energy += wave.amplitude.powi(2);
            wavenumber += wave.amplitude.powi(2) * wave.wavevector.length();
            frequency += wave.amplitude.powi(2) * wave.angular_frequency;
            let numbers = [wave.amplitude, wave.wavevector.x, wave.wavevector.y];
            fingerprint = FixedHasher.hash_one((fingerprint, numbers.map(f64::to_bits)));
        }
        let (amplitude, wavenumber) = (energy.sqrt() as f32, (wavenumber / energy) as f32);
        let chop = chop.unwrap_or(0.0).max(1e-6);
        let typical = TrainStatistics {
            amplitude,
            wavenumber,
            angular_frequency: (frequency / energy) as f32,
            chop,
            // However steep the waves are, open water's sill of a quarter wavelength passes them.
            per_sill: (SILL_PASSES / amplitude).max(wavenumber),
            chop_per_sill: (FETCH_LAW / 4.0 * wind / chop).powi(2)
                / (GRAVITY as f32 * SILL_REGROWTH),
        };
        let carriers = all.iter().map(|train| train.carrier_lanes().count()).sum();
        Self { all, typical, tide, carriers, fingerprint }
    }

    /// The tide below and, with its blend weight, any tide above.
    pub fn traced_tides(&self) -> (f32, Option<(f32, f32)>) {
        let below = (self.tide / TIDE_STEP).floor() * TIDE_STEP;
        let share = (self.tide - below) / TIDE_STEP;
        (below, (share > 0.0).then_some((below + TIDE_STEP, share)))
    }

    /// The train of each carrier, and its lane.
    pub fn carriers(&self) -> impl Iterator<Item = (&Train, usize)> {
        self.all.iter().flat_map(|train| train.carrier_lanes().map(move |lane| (train, lane)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Train {
    pub waves: [Harmonic; LANES],
    pub are_placed: bool,
}

impl Train {
    fn of_placed(waves: &[Harmonic]) -> impl Iterator<Item = Self> {
        waves[..waves.len().min(MOST_PLACED)].chunks(LANES).map(|waves| {
            let silent = Harmonic { amplitude: 0.0, ..waves[0] };
            let waves = std::array::from_fn(|lane| waves.get(lane).copied().unwrap_or(silent));
            Self { waves, are_placed: true }
        })
    }

    /// Shares a wave system's energy among the nearest four frequency bins and two direction bins.
    fn of_sea(breakers: &Breakers, depth: f64, drift: DVec2) -> Self {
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

    /// Each placed wave is a carrier of its own, and a sea's waves share the first's.
    pub fn carrier_lanes(&self) -> impl Iterator<Item = usize> {
        (0..if self.are_placed { LANES } else { 1 })
            .filter(|lane| !self.are_placed || self.waves[*lane].amplitude != 0.0)
    }

    pub fn incident(&self) -> IncidentWaves {
        let wavevectors = [0, 1].map(|axis| self.waves.map(|wave| wave.wavevector[axis] as f32));
        IncidentWaves { wavevectors, are_placed: self.are_placed }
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
