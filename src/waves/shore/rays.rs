//! Refraction and shoaling of eight waves, by linear theory and fast sweeping (Zhao, 2005).
//!
//! A wave keeps its frequency, so the depth gives its wavenumber, and its phase obeys the eikonal
//! equation `|∇φ| = k`. Snell's law, the bending round an island and the meeting in its lee all follow.
//! Energy is then carried along the phase's gradient, from cell to cell.
//!
//! The lanes never mix and the number of sweeps is fixed, so a wave has the same bits in any train.

use std::f32::consts::TAU;

use bevy::math::UVec2;
use bytemuck::{Pod, Zeroable, zeroed_vec};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::{Lanes, load, ray_grid::RayGrid};

/// The least depth for tracing, in metres. Shallower water and land count as this deep.
pub(super) const SHALLOWEST: f32 = 0.25;

/// The phase of a node that no wave has got to.
const UNREACHED: f32 = 1e18;

/// The wavenumber, over that of open water, at which a wave starts and ends its change into surf. A
/// placed wave changes before it has fallen out of step with itself, and a sea as late as it can.
const PLACED_CHANGE: [f32; 2] = [1.003, 1.02];
const SEA_CHANGE: [f32; 2] = [1.06, 1.22];

/// The distance, in wavelengths, over which a wave adjusts to a change of depth, and to land.
const RESPONSE: f32 = 0.25;
const RESPONSE_ON_LAND: f32 = 0.06;

/// Breaking lags the bed: the depth that limits a wave may be deeper by this share of its length.
pub(super) const BREAKING_LAG: f32 = 0.01;

/// The wavelengths over which wind restores a sheltered wave's energy, and the metres by which its sill
/// deepens for each metre travelled.
const REGROWTH: f32 = 12.0;
const SILL_REGROWTH: f32 = 0.012;

/// A wave whose turn has a smaller cosine than this has run far along the shore, and loses height.
/// Without that, an island would focus as much energy on its lee as it intercepts.
const FREE_TURN: f32 = 0.75;
const TURNING_LOSS: f32 = 0.42;

/// The most that the bed's focusing and shoaling multiply a height by.
const MOST_FOCUS: f32 = 1.3;
pub(super) const MOST_GAIN: f32 = 2.2;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct IncidentWaves {
    /// The wavevectors in open water, as `x` and `z`, in rad/m.
    pub wavevectors: [Lanes; 2],
    pub are_placed: bool,
}

/// The traced waves at one node. The fields are read in pairs, as two vectors.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// The height over that in open water, if nothing broke.
    pub gain: Lanes,
    /// About the least depth that the wave has come over, which is what limits it behind a reef.
    pub sill: Lanes,
    /// The phase in turns, relative to the grid's origin.
    pub phase: Lanes,
    /// The share of the wave that is surf: 0 in open water, and 1 in the shallows.
    pub shoaled: Lanes,
}

/// A node's working state, which is dropped after tracing.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct RayState {
    /// The unit direction of travel.
    heading: [Lanes; 2],
    /// The flux of energy, over that in open water.
    flux: Lanes,
    /// The sill depth that is passed on to the next node.
    sill: Lanes,
    /// The wavenumber over that in open water.
    shortening: Lanes,
}

/// `depths` are those of the grid's nodes, and `floor` is that of open water.
pub(super) fn trace(waves: &IncidentWaves, grid: RayGrid, depths: &[f32], floor: f32) -> Vec<Node> {
    let (nodes, work) = (zeroed_vec(depths.len()), zeroed_vec(depths.len()));
    let mut tracer = Tracer { waves, grid, depths, nodes, work };
    dispatch!(Level::new(), simd => {
        let [x, z] = waves.wavevectors;
        let (x, z) = (load(simd, x), load(simd, z));
        let wavenumber = (x * x + z * z).sqrt();
        tracer.start(simd, [x, z], wavenumber, floor.max(SHALLOWEST));
        tracer.find_phases(simd, wavenumber);
        tracer.carry_energy(simd, wavenumber);
    });
    tracer.nodes
}

struct Tracer<'a> {
    waves: &'a IncidentWaves,
    grid: RayGrid,
    depths: &'a [f32],
    nodes: Vec<Node>,
    work: Vec<RayState>,
}

impl Tracer<'_> {
    /// Sets each node's local wavenumber and shoaling gain, and plane waves on the inflow edges.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, [x, z]: [f32x8<S>; 2], wavenumber: f32x8<S>, floor: f32) {
        let (RayGrid { cell, nodes: size, .. }, zero) = (self.grid, f32x8::splat(simd, 0.0));
        let deep = load(simd, wavenumber.to_array().map(|k| k * (k * floor).tanh()));
        let (open_wavenumber, open_speed) = in_depth(simd, deep, floor);
        for (index, (node, work)) in self.nodes.iter_mut().zip(&mut self.work).enumerate() {
            let (at, depth) =
                (UVec2::new(index as u32 % size.x, index as u32 / size.x), self.depths[index]);
            let (here, speed) = in_depth(simd, deep, depth.max(SHALLOWEST));
            let shortening = here / open_wavenumber;
            let mut inward = f32x8::splat(simd, -1.0);
            for (axis, along) in [x, z].into_iter().enumerate() {
                if at[axis] == 0 || at[axis] == size[axis] - 1 {
                    inward = inward.max(if at[axis] == 0 { along } else { -along });
                }
            }
            let plane = (x * at.x as f32 + z * at.y as f32) * (cell / TAU);
            let sill = sill_depth(simd, depth, wavenumber).to_array();
            *node = Node {
                phase: inward.simd_gt(zero).select(plane, zero + UNREACHED).to_array(),
                gain: (open_speed / speed).to_array(),
                sill,
                shoaled: surf_share(self.waves, shortening).to_array(),
            };
            *work = RayState {
                heading: [(x / wavenumber).to_array(), (z / wavenumber).to_array()],
                flux: [1.0; 8],
                sill,
                shortening: shortening.to_array(),
            };
        }
    }

    /// Solves the eikonal equation with Godunov's upwind update.
    #[inline(always)]
    fn find_phases<S: Simd>(&mut self, simd: S, wavenumber: f32x8<S>) {
        let Self { grid, nodes, work, .. } = self;
        let (width, turns) = (grid.nodes.x as usize, wavenumber * (grid.cell / TAU));
        sweep(
            grid.nodes,
            #[inline(always)]
            |index| {
                let [west, east, north, south] = phases_around(simd, nodes, index, width);
                let (a, b) = (west.min(east), north.min(south));
                // The mean over the step, from whichever neighbour the wave gets to first.
                let from = a.simd_lt(b).select(
                    west.simd_lt(east).select(
                        load(simd, work[index - 1].shortening),
                        load(simd, work[index + 1].shortening),
                    ),
                    north.simd_lt(south).select(
                        load(simd, work[index - width].shortening),
                        load(simd, work[index + width].shortening),
                    ),
                );
                let step = turns * (from + load(simd, work[index].shortening)) * 0.5;
                let gap = (a - b).abs().min(step);
                let phase = a.min(b) + (gap + (step * step * 2.0 - gap * gap).sqrt()) * 0.5;
                nodes[index].phase = phase.min(nodes[index].phase).to_array();
            },
        );
        for index in (1..grid.nodes.y as usize - 1).flat_map(|z| z * width + 1..(z + 1) * width - 1)
        {
            let [west, east, north, south] = phases_around(simd, nodes, index, width);
            let own = load(simd, nodes[index].phase);
            let (x, z) = (
                (own - west.min(east)).max(0.0).copysign(east - west),
                (own - north.min(south)).max(0.0).copysign(south - north),
            );
            let length = (x * x + z * z).sqrt().max(1e-12);
            work[index].heading = [(x / length).to_array(), (z / length).to_array()];
        }
    }

    /// Advects the energy flux: each node sums what its upwind neighbours send toward it.
    #[inline(always)]
    fn carry_energy<S: Simd>(&mut self, simd: S, wavenumber: f32x8<S>) {
        let Self { waves, grid, depths, nodes, work } = self;
        let (width, zero) = (grid.nodes.x as usize, f32x8::splat(simd, 0.0));
        let (cycles, lag) = (wavenumber / TAU, (zero + BREAKING_LAG * TAU) / wavenumber);
        sweep(
            grid.nodes,
            #[inline(always)]
            |index| {
                let (mut total, mut flux, mut sill, mut shoaled) = (zero + 1e-9, zero, zero, zero);
                for (from, axis, sign) in [
                    (index - 1, 0, 1.0),
                    (index + 1, 0, -1.0),
                    (index - width, 1, 1.0),
                    (index + width, 1, -1.0),
                ] {
                    let share = (load(simd, work[from].heading[axis]) * sign).max(0.0);
                    total += share;
                    flux = share.mul_add(work[from].flux, flux);
                    sill = share.mul_add(work[from].sill, sill);
                    shoaled = share.mul_add(nodes[from].shoaled, shoaled);
                }
                let (own, mean) = (&mut work[index], (zero + 1.0) / total);
                let (sill, shoaled) = (sill * mean, shoaled * mean);
                let across = load(simd, own.heading[0]).abs() + load(simd, own.heading[1]).abs();
                let narrowing = (zero + 1.0) / across.max(1.0);
                let (metres, flux) = (narrowing * grid.cell, flux * narrowing);
                let way = metres * cycles;

                let flux = flux + (-flux + 1.0) * (way / REGROWTH).min(1.0);
                own.flux = flux.min(MOST_FOCUS * MOST_FOCUS).to_array();

                let (is_wet, depth) =
                    (depths[index] > 0.0, sill_depth(simd, depths[index], wavenumber));
                let response = (way / if is_wet { RESPONSE } else { RESPONSE_ON_LAND }).min(1.0);
                let excess = (sill - depth).max(0.0).min(lag) * (-response + 1.0);
                own.sill =
                    ((sill.max(0.0) + metres * SILL_REGROWTH).min(depth) + excess).to_array();

                let target = surf_share(waves, load(simd, own.shortening));
                let shoaled = shoaled + (target - shoaled) * response;
                let node = &mut nodes[index];
                node.sill = sill.to_array();
                node.shoaled = shoaled.simd_gt(1e-3).select(shoaled, zero).to_array();
            },
        );
        for (node, work) in nodes.iter_mut().zip(work) {
            let energy = load(simd, node.gain) * load(simd, work.flux);
            let ahead = (load(simd, work.heading[0]) * load(simd, waves.wavevectors[0])
                + load(simd, work.heading[1]) * load(simd, waves.wavevectors[1]))
                / wavenumber;
            let kept = ((ahead - FREE_TURN) * TURNING_LOSS + 1.0).min(1.0);
            node.gain = (energy.sqrt() * kept).min(MOST_GAIN).to_array();
        }
    }
}

/// The phases of the neighbours to the west, east, north and south.
#[inline(always)]
fn phases_around<S: Simd>(simd: S, nodes: &[Node], index: usize, width: usize) -> [f32x8<S>; 4] {
    [
        load(simd, nodes[index - 1].phase),
        load(simd, nodes[index + 1].phase),
        load(simd, nodes[index - width].phase),
        load(simd, nodes[index + width].phase),
    ]
}

/// Visits the inner nodes from each corner in turn, twice over. A ray that turns right round needs both.
#[inline(always)]
fn sweep(size: UVec2, mut visit: impl FnMut(usize)) {
    for pass in 0..8 {
        let (is_leftward, is_upward) = (matches!(pass % 4, 1 | 2), pass % 4 >= 2);
        for row in 1..size.y - 1 {
            let first = size.x * if is_upward { size.y - 1 - row } else { row };
            for column in 1..size.x - 1 {
                visit((first + if is_leftward { size.x - 1 - column } else { column }) as usize);
            }
        }
    }
}

/// The wavenumber, and the group speed over the frequency, of a wave whose wavenumber in deep water is
/// `deep`. The fit is Hunt's, of 1979, and is good to 0.2%.
#[inline(always)]
fn in_depth<S: Simd>(simd: S, deep: f32x8<S>, depth: f32) -> (f32x8<S>, f32x8<S>) {
    let y = (deep * depth).min(20.0);
    let mut series = f32x8::splat(simd, 0.00654);
    for term in [0.02174, 0.0632, 0.16084, 0.35556, 0.66667, 1.0] {
        series = series.mul_add(y, term);
    }
    let depths = (y * y + y / series).sqrt();
    let tanh = y / depths;
    let wavenumber = deep / tanh;
    (wavenumber, (depths * (-(tanh * tanh) + 1.0) / tanh + 1.0) * 0.5 / wavenumber)
}

/// A depth within the range that matters to a sill, so that an abyss or a cliff does not swamp a mean.
#[inline(always)]
fn sill_depth<S: Simd>(simd: S, depth: f32, wavenumber: f32x8<S>) -> f32x8<S> {
    (f32x8::splat(simd, TAU / 4.0) / wavenumber).min(depth.max(-2.0))
}

#[inline(always)]
fn surf_share<S: Simd>(waves: &IncidentWaves, shortening: f32x8<S>) -> f32x8<S> {
    let [start, end] = if waves.are_placed { PLACED_CHANGE } else { SEA_CHANGE };
    ((shortening - start) * (end - start).recip()).clamp(0.0, 1.0)
}
