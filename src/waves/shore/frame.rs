//! A body's wave trains over its shoals at one time, with a ray table for each train and tide.

use std::sync::{Arc, OnceLock};

use super::{Lanes, Shoal, Shoals, rays, shoal::RayTable, train::Train};
use crate::{
    parallel,
    waves::{OpenWaves, phase::to_turns},
};

/// Metres between the tides that rays are traced for. In between, two tables are mixed.
const TIDE_STEP: f32 = 0.5;

/// The surf at one time. Nothing is traced until it is read.
pub(crate) struct SurfFrame {
    pub(crate) shoals: Arc<Shoals>,
    pub(super) tide: f32,
    time: f64,
    trains: Vec<Train>,
    pub(super) typical: TrainStatistics,
    /// The trains over each shoal.
    traced_trains: Box<[OnceLock<Vec<TracedTrain>>]>,
}

/// Energy-weighted statistics of all the trains in open water.
#[derive(Clone, Copy)]
pub(super) struct TrainStatistics {
    pub amplitude: f32,
    pub wavenumber: f32,
    pub angular_frequency: f32,
    /// The standard deviation of the height of the short waves, which no train stands for.
    pub chop: f32,
}

/// A train over a shoal.
pub(super) struct TracedTrain {
    /// The ray tables for the tide below and, with its blend weight, for any tide above.
    pub tables: (Arc<RayTable>, Option<(Arc<RayTable>, f32)>),
    /// The phases at the origin of the shoal's grid, in turns.
    pub phases: Lanes,
    pub amplitudes: Lanes,
    /// Each wave's part in the energy of all the trains.
    pub shares: Lanes,
    pub are_placed: bool,
}

impl SurfFrame {
    /// How many times as high as in open water a train can get.
    pub const REACH: f32 = 1.5 * rays::MOST_GAIN;

    /// `depth` is that of open water.
    pub fn new(shoals: &Arc<Shoals>, open: &OpenWaves, depth: f64, tide: f32) -> Self {
        let (trains, chop) = trains(open, depth, open.time);
        let [mut energy, mut wavenumber, mut frequency] = [1e-30; 3];
        for wave in trains.iter().flat_map(|train| &train.waves) {
            energy += wave.amplitude.powi(2);
            wavenumber += wave.amplitude.powi(2) * wave.wavevector.length();
            frequency += wave.amplitude.powi(2) * wave.angular_frequency;
        }
        let typical = TrainStatistics {
            amplitude: energy.sqrt() as f32,
            wavenumber: (wavenumber / energy) as f32,
            angular_frequency: (frequency / energy) as f32,
            chop,
        };
        let traced_trains = shoals.iter().map(|_| OnceLock::new()).collect();
        Self { shoals: shoals.clone(), tide, time: open.time, trains, typical, traced_trains }
    }

    /// Starts to trace, in the background, what a sea will need at a later time and tide.
    pub fn trace_ahead(&self, open: &OpenWaves, depth: f64, (time, tide): (f64, f32)) {
        for shoal in self.shoals.iter().filter(|it| it.has_been_read()) {
            for train in trains(open, depth, time).0 {
                let (below, above) = tides(tide);
                for tide in std::iter::once(below).chain(above.map(|(tide, _)| tide)) {
                    if let (table, true) = shoal.table(train.rays(), tide, self.kept()) {
                        let shoal = shoal.clone();
                        parallel::ahead(&table, move |table| _ = shoal.traced(table));
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn traced_trains(&self, index: usize) -> &[TracedTrain] {
        self.traced_trains[index].get_or_init(|| {
            self.trains.iter().map(|train| self.traced_train(&self.shoals[index], train)).collect()
        })
    }

    /// How many tables to cache: every train at two tides, now and in the weather to come.
    fn kept(&self) -> usize {
        4 * self.trains.len() + 2
    }

    fn traced_train(&self, shoal: &Shoal, train: &Train) -> TracedTrain {
        let table = |tide| shoal.table(train.rays(), tide, self.kept()).0;
        let (below, above) = tides(self.tide);
        let amplitudes = train.waves.map(|wave| wave.amplitude as f32);
        TracedTrain {
            tables: (table(below), above.map(|(tide, share)| (table(tide), share))),
            phases: train.waves.map(|wave| to_turns(wave.angle(shoal.grid.origin, self.time))),
            amplitudes,
            shares: amplitudes.map(|amplitude| (amplitude / self.typical.amplitude).powi(2)),
            are_placed: train.are_placed,
        }
    }
}

/// The trains that have any height, and the standard deviation of the sea's chop.
fn trains(open: &OpenWaves, depth: f64, time: f64) -> (Vec<Train>, f32) {
    let (breakers, chop) = open.sea.as_ref().map(|sea| sea.forecast.breakers(time)).unzip();
    let of_sea = breakers.iter().flatten().flatten().map(|it| Train::of_sea(it, depth, open.drift));
    let trains = Train::of_placed(open.placed.harmonics()).chain(of_sea);
    let has_height = |train: &Train| train.waves.iter().any(|wave| wave.amplitude > 1e-7);
    (trains.filter(has_height).collect(), chop.unwrap_or(0.0))
}

fn tides(tide: f32) -> (f32, Option<(f32, f32)>) {
    let below = (tide / TIDE_STEP).floor() * TIDE_STEP;
    let share = (tide - below) / TIDE_STEP;
    (below, (share > 0.0).then_some((below + TIDE_STEP, share)))
}
