//! Refraction, shoaling and shelter of eight waves, by linear theory and fast sweeping (Zhao, 2005).
//!
//! A wave keeps its frequency, so the depth gives its wavenumber, and its phase obeys the eikonal
//! equation `|∇φ| = k`. Snell's law, the bending round an island and the fan from a harbour's mouth all
//! follow. Energy is then carried along the phase's gradient, from cell to cell, and spreads sideways by
//! diffusion, which stands in for diffraction.
//!
//! The lanes never mix and the number of sweeps is fixed, so a wave has the same bits in any train.

mod energy;

use std::f32::consts::{SQRT_2, TAU};

use bevy::math::UVec2;
use bytemuck::{Zeroable, zeroed_vec};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::{
    LANES, Lanes,
    inflow::{self, Edges},
    load,
    node::{IncidentWaves, Node},
    tile_bed::TileBed,
};

/// The least depth for tracing, in metres. Shallower water and land count as this deep.
pub(super) const SHALLOWEST: f32 = 0.25;

/// The phase of a node that no wave has got to.
const UNREACHED: f32 = 1e18;

/// Breaking lags the bed: the depth that limits a wave may be deeper by this share of its length.
pub(super) const BREAKING_LAG: f32 = 0.01;

/// The metres by which a sill deepens for each metre travelled. So behind land, it also measures the fetch.
pub(super) const SILL_REGROWTH: f32 = 0.012;

/// The diffusivity of a wave's height across its ray, in wavelengths. A shadow's edge then blurs about as fast as
/// the first Fresnel zone widens.
const DIFFUSIVITY: f32 = 1.0 / 16.0;

/// The turns that a phase takes to cross a barrier. Waves take any detour that is shorter.
const BARRIER_TURNS: f32 = 8.0;

/// The turns by which a phase jumps between two nodes that are not resolved at all, and that are in full.
const UNRESOLVED_JUMP: [f32; 2] = [0.3, 0.05];

/// A wave whose turn has a smaller cosine than this has run far along the shore, and loses height.
/// Without that, an island would focus as much energy on its lee as it intercepts.
const FREE_TURN: f32 = 0.75;
const TURNING_LOSS: f32 = 0.42;

/// The most that the bed's focusing and shoaling multiply a height by.
const MOST_FOCUS: f32 = 1.3;
pub(super) const MOST_GAIN: f32 = 2.2;

/// A node's working state, which is dropped after tracing.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct RayState {
    /// The unit direction of travel.
    heading: [Lanes; 2],
    /// The sill depth that is passed on to the next node.
    sill: Lanes,
    /// The wavenumber over that in open water.
    shortening: Lanes,
}

/// The waves at the nodes of a bed. With no `edges`, they come in from open sea.
///
/// The outer nodes only let waves in, and have no result.
pub(super) fn trace(waves: &IncidentWaves, bed: &TileBed, edges: Option<&Edges>) -> Vec<Node> {
    dispatch!(Level::new(), simd => {
            let wavevector = [load(simd, waves.wavevectors[0]), load(simd, waves.wavevectors[1])];
            let (count, wavenumber) = (bed.depths.len(), (wavevector[0] * wavevector[0] + wavevector[1] * wavevector[1]).sqrt());
    // A filter with a feedback of `a` has a variance of `2a / (1 - a)²` cells², once it has been run each way.
    let variance = f32x8::splat(simd, 2.0 * DIFFUSIVITY * TAU / bed.cell) / wavenumber;
    let mut tracer = Tracer {
                simd,
                waves,
                wavevector,
                wavenumber,
    feedback: variance / (variance + 1.0 + variance.mul_add(2.0, 1.0).sqrt()),
                bed,
                phases: vec![[UNREACHED; LANES]; count],
                work: zeroed_vec(count),
                nodes: zeroed_vec(count),
            };
            tracer.find_wavenumbers();
            tracer.let_in(edges);
            tracer.find_phases();
            tracer.find_headings();
            tracer.carry_energy();
            tracer.finish();
            tracer.nodes
        })
}

struct Tracer<'a, S: Simd> {
    simd: S,
    waves: &'a IncidentWaves,
    /// In open water.
    wavevector: [f32x8<S>; 2],
    wavenumber: f32x8<S>,
    /// That of the filter which diffuses them.
    feedback: f32x8<S>,
    bed: &'a TileBed,
    /// In turns.
    phases: Vec<Lanes>,
    work: Vec<RayState>,
    nodes: Vec<Node>,
}

impl<S: Simd> Tracer<'_, S> {
    /// Sets each node's local wavenumber, and its gain to the square of the shoaling factor.
    #[inline(always)]
    fn find_wavenumbers(&mut self) {
        let (simd, floor) = (self.simd, self.bed.floor.max(SHALLOWEST));
        let deep = load(simd, self.wavenumber.to_array().map(|k| k * (k * floor).tanh()));
        let (open_wavenumber, open_speed) = in_depth(simd, deep, floor);
        for ((node, work), depth) in self.nodes.iter_mut().zip(&mut self.work).zip(&self.bed.depths)
        {
            let (wavenumber, speed) = in_depth(simd, deep, depth.clamp(SHALLOWEST, floor));
            work.shortening = (wavenumber / open_wavenumber).to_array();
            node.gain = (open_speed / speed).to_array();
        }
    }

    /// Sets the outer nodes.
    #[inline(always)]
    fn let_in(&mut self, edges: Option<&Edges>) {
        if let Some(edges) = edges {
            for (index, node) in inflow::along_edges(edges, self.bed) {
                self.set_outer(index, node, load(self.simd, node.lag));
            }
            return;
        }
        let (open, zero) = (Node::open(self.waves), f32x8::splat(self.simd, 0.0));
        for index in outer(self.bed.size) {
            let (at, mut inward) = (self.position(index), zero);
            for (axis, along) in self.wavevector.into_iter().enumerate() {
                if at[axis] == 0 || at[axis] == self.bed.size[axis] - 1 {
                    inward = inward.max(if at[axis] == 0 { along } else { -along });
                }
            }
            self.set_outer(index, open, inward.simd_gt(0.0).select(zero, zero + UNREACHED));
        }
    }

    #[inline(always)]
    fn set_outer(&mut self, index: usize, node: Node, lag: f32x8<S>) {
        self.phases[index] = (self.plane_wave(index) + lag).to_array();
        self.work[index].sill = self.sill_depth(index).min(node.sill).to_array();
        self.nodes[index] = node;
    }

    /// Solves the eikonal equation with Godunov's upwind update.
    #[inline(always)]
    fn find_phases(&mut self) {
        let (simd, [_, width], turns) = (self.simd, self.bed.steps(), self.turns_per_cell());
        // A node is worked out again only if a neighbour has changed since the last time.
        let mut is_stale = vec![true; self.phases.len()];
        sweep(
            self.bed.size,
            #[inline(always)]
            |index| {
                if !std::mem::take(&mut is_stale[index]) {
                    return;
                }
                let [west, east, north, south] = self.phases_around(index);
                let (a, b, work) = (west.min(east), north.min(south), &self.work);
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
                if phase.simd_lt(self.phases[index]).any_true() {
                    self.phases[index] = phase.min(self.phases[index]).to_array();
                    neighbours(index, width).into_iter().for_each(|other| is_stale[other] = true);
                }
            },
        );
    }

    #[inline(always)]
    fn find_headings(&mut self) {
        let size = self.bed.size;
        for index in inner(size) {
            let [west, east, north, south] = self.phases_around(index);
            let own = load(self.simd, self.phases[index]);
            let x = (own - west.min(east)).max(0.0).copysign(east - west);
            let z = (own - north.min(south)).max(0.0).copysign(south - north);
            let length = (x * x + z * z).sqrt().max(1e-12);
            self.work[index].heading = [(x / length).to_array(), (z / length).to_array()];
        }
        for index in outer(size) {
            let inside = self.position(index).clamp(UVec2::ONE, size - 2);
            self.work[index].heading = self.work[(inside.y * size.x + inside.x) as usize].heading;
        }
    }

    /// Sets each inner node's lag and gain, and how well it is resolved.
    #[inline(always)]
    fn finish(&mut self) {
        let (simd, [_, width], turns) = (self.simd, self.bed.steps(), self.turns_per_cell());
        for index in inner(self.bed.size) {
            let (phase, mut jump) = (load(simd, self.phases[index]), f32x8::splat(simd, 0.0));
            let corners =
                [index - width - 1, index - width + 1, index + width - 1, index + width + 1];
            let around = neighbours(index, width)
                .map(|it| (it, 1.0))
                .into_iter()
                .chain(corners.map(|it| (it, SQRT_2)));
            for (other, cells) in around {
                let step = turns
                    * cells
                    * load(simd, self.work[index].shortening).max(self.work[other].shortening);
                let gap = (phase - load(simd, self.phases[other])).abs();
                jump = jump.max(gap.simd_lt(UNREACHED / 2.0).select(gap - step * 1.1, jump));
            }
            // Where waves meet in a lee, one line of nodes heads straight on, and has turned no less than those beside it.
            let mut ahead = self.cosine_of_turn(index);
            for other in neighbours(index, width) {
                ahead = ahead.min(self.cosine_of_turn(other));
            }
            let kept = ((ahead - FREE_TURN) * TURNING_LOSS + 1.0).min(1.0);
            let lag = phase - self.plane_wave(index);
            let node = &mut self.nodes[index];
            node.gain = (load(simd, node.gain).sqrt() * load(simd, node.exposure) * kept)
                .min(MOST_GAIN)
                .to_array();
            (node.lag, node.resolved) = (lag.to_array(), ramp(jump, UNRESOLVED_JUMP).to_array());
        }
    }

    /// The phases of the [`neighbours`], as they would be once they had crossed any barrier.
    #[inline(always)]
    fn phases_around(&self, index: usize) -> [f32x8<S>; 4] {
        let [a, b, c, d] = neighbours(index, self.bed.size.x as usize);
        let mut phases = [
            load(self.simd, self.phases[a]),
            load(self.simd, self.phases[b]),
            load(self.simd, self.phases[c]),
            load(self.simd, self.phases[d]),
        ];
        let barriers = self.bed.barriers(index);
        if barriers != [false; 4] {
            // On a coarse grid, the shortest detour can itself be many turns.
            let delay = self.turns_per_cell().mul_add(4.0, BARRIER_TURNS);
            for (phase, is_barred) in phases.iter_mut().zip(barriers) {
                *phase += delay * f32::from(is_barred);
            }
        }
        phases
    }

    #[inline(always)]
    fn position(&self, index: usize) -> UVec2 {
        UVec2::new(index as u32 % self.bed.size.x, index as u32 / self.bed.size.x)
    }

    #[inline(always)]
    fn turns_per_cell(&self) -> f32x8<S> {
        self.wavenumber * (self.bed.cell / TAU)
    }

    /// The phase that a node would have in open water.
    #[inline(always)]
    fn plane_wave(&self, index: usize) -> f32x8<S> {
        let cells = self.position(index).as_vec2();
        (self.wavevector[0] * cells.x + self.wavevector[1] * cells.y) * (self.bed.cell / TAU)
    }

    #[inline(always)]
    fn cosine_of_turn(&self, index: usize) -> f32x8<S> {
        let [x, z] = self.work[index].heading;
        (self.wavevector[0] * load(self.simd, x) + self.wavevector[1] * load(self.simd, z))
            / self.wavenumber
    }

    /// A node's depth within the range that matters to a sill, so that an abyss or a cliff does not swamp a mean.
    #[inline(always)]
    fn sill_depth(&self, index: usize) -> f32x8<S> {
        (f32x8::splat(self.simd, TAU / 4.0) / self.wavenumber).min(self.bed.depths[index].max(-2.0))
    }
}

/// To the west, east, north and south: at `-x`, `+x`, `-z` and `+z`.
#[inline(always)]
fn neighbours(index: usize, width: usize) -> [usize; 4] {
    [index - 1, index + 1, index - width, index + width]
}

fn inner(size: UVec2) -> impl Iterator<Item = usize> {
    let width = size.x as usize;
    (1..size.y as usize - 1).flat_map(move |z| z * width + 1..(z + 1) * width - 1)
}

fn outer(size: UVec2) -> impl Iterator<Item = usize> {
    let (width, count) = (size.x as usize, size.element_product() as usize);
    let sides =
        (width..count - width).step_by(width).flat_map(move |first| [first, first + width - 1]);
    (0..width).chain(sides).chain(count - width..count)
}

/// Visits the inner nodes from each corner in turn, twice over. A ray that turns right round needs both.
#[inline(always)]
fn sweep(size: UVec2, mut visit: impl FnMut(usize)) {
    let [width, length] = [size.x as usize, size.y as usize];
    for pass in 0..8 {
        let (is_leftward, is_upward) = (matches!(pass % 4, 1 | 2), pass % 4 >= 2);
        for row in 1..length - 1 {
            let first = width * if is_upward { length - 1 - row } else { row };
            for column in 1..width - 1 {
                visit(first + if is_leftward { width - 1 - column } else { column });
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

/// From 0 at `start` to 1 at `end`.
#[inline(always)]
fn ramp<S: Simd>(value: f32x8<S>, [start, end]: [f32; 2]) -> f32x8<S> {
    ((value - start) * (end - start).recip()).clamp(0.0, 1.0)
}
