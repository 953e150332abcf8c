//! All of a body's trains over one block of a grid, in the form that is quickest to read at any time.
//!
//! A sea's eight waves have nearly the same phase gradient. So they are kept as one *carrier* phase, which
//! interpolates well, and a slowly varying complex *envelope* on it. At each time the envelope at a node is a sum
//! of fixed phasors times eight that turn. A point then needs one sine for the train, and not eight.

use std::{
    f32::consts::TAU,
    sync::{Arc, Mutex},
};

use bevy::math::Vec2;
use fearless_simd::{Level, dispatch, f32x8, f32x16, prelude::*};

use super::{
    Coast, LANES,
    depth_map::{DepthMap, HIGH_GROUND},
    grid::{BLOCK, Square},
    lanes::totals,
    load,
    node::Node,
    surf::EXPOSED,
    train::{Train, Trains},
};
use crate::{
    parallel::lock,
    waves::phase::{sin_cos, to_turns},
};

/// Nodes along a block's side, and in all with room for the last vector to be whole.
pub(super) const SIDE: usize = BLOCK as usize + 1;
const NODES: usize = (SIDE * SIDE).next_multiple_of(LANES);

/// The metres of depth in which a block of calm, open water is left out, and how many more for each of the waves'.
const FREE_DEPTH: [f32; 2] = [25.0, 20.0];

/// Four numbers for each node, row by row.
pub(super) type Records = [[f32; 4]; NODES];

pub(super) struct Block {
    depths: Option<Arc<DepthMap>>,
    /// The last that were asked for, by the fingerprint of their trains.
    waves: Mutex<Option<(u64, Option<Arc<BlockWaves>>)>>,
}

/// What does not depend on the time.
pub(super) struct BlockWaves {
    pub depths: Option<Arc<DepthMap>>,
    /// Means over the waves' energy: the share that has become surf, the gain and the sill.
    pub means: Records,
    /// In the order of [`Trains::carriers`]. One that has no surf here is `None`.
    carriers: Vec<Option<Carrier>>,
}

enum Carrier {
    /// One placed wave, as its amplitude, zero and its phase.
    Single(Arc<Records>),
    /// A sea's train: the real and then the imaginary parts of its phasors, and the carrier's phase.
    Spread(Vec<[f32; 2 * LANES]>, Vec<f32>),
}

/// A block at one time.
pub(super) struct BlockFrame {
    pub waves: Arc<BlockWaves>,
    /// Each carrier's complex envelope and phase at the nodes, and the turns to add to that phase.
    pub carriers: Vec<Option<(Arc<Records>, f32)>>,
}

impl Coast {
    pub(super) fn block(&self, block: Square) -> Arc<Block> {
        let make =
            || Arc::new(Block { depths: DepthMap::of(self, block), waves: Mutex::default() });
        self.blocks.get_or_init(block, make)
    }

    /// `None` where the waves are as in open water.
    pub(super) fn block_waves(&self, square: Square, trains: &Trains) -> Option<Arc<BlockWaves>> {
        let block = self.block(square);
        if let Some((_, waves)) =
            lock(&block.waves).as_ref().filter(|it| it.0 == trains.fingerprint)
        {
            return waves.clone();
        }
        let waves =
            dispatch!(Level::new(), simd => BlockWaves::new(simd, self, square, &block, trains));
        lock(&block.waves).insert((trains.fingerprint, waves.map(Arc::new))).1.clone()
    }
}

impl Block {
    pub fn is_high_ground(&self, tide: f32) -> bool {
        self.depths.as_ref().is_some_and(|it| it.range[1] + tide < -HIGH_GROUND)
    }
}

impl BlockWaves {
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        coast: &Coast,
        square: Square,
        block: &Block,
        trains: &Trains,
    ) -> Option<Self> {
        let mut waves =
            Self { depths: block.depths.clone(), means: [[0.0; 4]; NODES], carriers: Vec::new() };
        if block.is_high_ground(trains.tide) {
            return Some(waves);
        }
        let cell = coast.grids.cell_at(square.level) as f32;
        for train in &trains.all {
            let (incident, (below, above)) = (train.incident(), trains.traced_tides());
            let mut nodes = coast.waves_in(square.block(), &incident, below);
            if let Some((tide, share)) = above {
                for (node, above) in
                    nodes.iter_mut().zip(coast.waves_in(square.block(), &incident, tide))
                {
                    *node = node.lerp(&above, share);
                }
            }
            waves.add_train(simd, train, trains.typical.amplitude, &nodes, cell);
        }
        let typical = &trains.typical;
        let free_depth =
            FREE_DEPTH[0] + FREE_DEPTH[1] * (typical.amplitude + typical.chop) - trains.tide;
        let is_open = |[surf, gain, sill, _]: &[f32; 4]| {
            *surf == 0.0 && *gain >= EXPOSED && sill * typical.per_sill >= 1.0
        };
        let is_free = waves.depths.as_ref().is_none_or(|it| it.range[0] > free_depth)
            && (trains.all.is_empty() || waves.means[..SIDE * SIDE].iter().all(is_open));
        (!is_free).then_some(waves)
    }

    /// `amplitude` is that of all the trains together.
    #[inline(always)]
    fn add_train<S: Simd>(
        &mut self,
        simd: S,
        train: &Train,
        amplitude: f32,
        nodes: &[Node],
        cell: f32,
    ) {
        let amplitudes = load(simd, train.waves.map(|wave| wave.amplitude as f32));
        let shares = amplitudes * amplitudes / (amplitude * amplitude);
        let [by_x, by_z] = train.incident().wavevectors;
        let (by_x, by_z) = (load(simd, by_x) * (cell / TAU), load(simd, by_z) * (cell / TAU));
        let zero = f32x8::splat(simd, 0.0);
        // Each wave's amplitude and phase at each node.
        let (mut waves, mut highest) = ([[zero; 2]; NODES], zero);
        for (index, (node, means)) in nodes.iter().zip(&mut self.means).enumerate() {
            let mut surf = load(simd, node.shoaled);
            // A placed wave fades linearly, as it is in phase with its surf. A sea keeps its energy.
            let mut left = -surf + 1.0;
            if !train.are_placed {
                surf *= (surf * surf).mul_add(-0.5, 1.5);
                left *= (left * left).mul_add(-0.5, 1.5);
            }
            let resolved = load(simd, node.resolved);
            let gain = load(simd, node.gain) * resolved;
            means[0] += ((-left + 1.0) * shares).reduce_sum();
            means[1] += (shares * gain).reduce_sum();
            means[2] += (shares * load(simd, node.sill) * resolved).reduce_sum();
            let cells = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32);
            waves[index] =
                [surf * gain * amplitudes, by_x * cells.x + by_z * cells.y + load(simd, node.lag)];
            highest = highest.max(waves[index][0].abs());
        }

        if train.are_placed {
            for lane in train.carrier_lanes() {
                let single = || {
                    Carrier::Single(Arc::new(
                        waves.map(|[amplitude, phase]| [amplitude[lane], 0.0, phase[lane], 0.0]),
                    ))
                };
                self.carriers.push((highest[lane] > 0.0).then(single));
            }
        } else if highest.reduce_max() > 0.0 {
            let (weights, mut phasors, mut phases) = (
                shares / shares.reduce_sum(),
                Vec::with_capacity(NODES),
                Vec::with_capacity(NODES),
            );
            for [amplitude, phase] in waves {
                let carrier = (phase * weights).reduce_sum();
                let turns = phase - carrier;
                let (sin, cos) = sin_cos(simd, turns - turns.round_ties_even());
                phasors.push((amplitude * cos).combine(amplitude * sin).to_array());
                phases.push(carrier);
            }
            self.carriers.push(Some(Carrier::Spread(phasors, phases)));
        } else {
            self.carriers.push(None);
        }
    }
}

impl BlockFrame {
    /// `None` where the waves are as in open water.
    pub fn new(coast: &Coast, square: Square, trains: &Trains, time: f64) -> Option<Self> {
        let (waves, corner) =
            (coast.block_waves(square, trains)?, coast.grids.area(square.block()).min);
        let carriers = waves.carriers.iter().zip(trains.carriers()).map(|(carrier, (train, lane))| {
            // A wave's height is the sine of its phase, which is the real part of a phasor a quarter turn before.
            let turns = train.waves.map(|wave| to_turns(wave.angle(corner, time)) - 0.25);
            Some(match carrier.as_ref()? {
                Carrier::Single(records) => (records.clone(), turns[lane]),
                Carrier::Spread(phasors, phases) => {
                    (dispatch!(Level::new(), simd => envelope(simd, phasors, phases, load(simd, turns))), 0.0)
                }
            })
        });
        Some(Self { carriers: carriers.collect(), waves })
    }
}

/// Turns each wave's phasors on, and sums them.
#[inline(always)]
fn envelope<S: Simd>(
    simd: S,
    phasors: &[[f32; 2 * LANES]],
    phases: &[f32],
    turns: f32x8<S>,
) -> Arc<Records> {
    let (sin, cos) = sin_cos(simd, turns - turns.round_ties_even());
    let mut records = [[0.0; 4]; NODES];
    let groups = records.as_chunks_mut::<LANES>().0.iter_mut().zip(phases.chunks(LANES));
    for ((records, phases), phasors) in groups.zip(phasors.as_chunks::<LANES>().0) {
        let mut turned = [f32x16::splat(simd, 0.0); LANES];
        for (turned, phasor) in turned.iter_mut().zip(phasors) {
            let (real, imaginary) = f32x16::load_array(simd, *phasor).split();
            *turned = (real * cos - imaginary * sin).combine(real * sin + imaginary * cos);
        }
        let [real, imaginary] = totals(&turned);
        for (lane, (record, phase)) in records.iter_mut().zip(phases).enumerate() {
            *record = [real[lane], imaginary[lane], *phase, 0.0];
        }
    }
    Arc::new(records)
}
