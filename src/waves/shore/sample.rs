//! Bilinear sampling of the bed and of the ray tables at eight points.
//!
//! At each point the trains are summed as one complex number, with a lane for each wave. Its modulus is
//! the envelope of the wave group, and its argument is the local phase.

use std::f32::consts::TAU;

use bevy::math::Vec2;
use fearless_simd::{f32x8, f32x16, prelude::*};

use super::{LANES, PointLanes, SurfFrame, load, ray_grid::Cells, rays::Node};
use crate::waves::phase::sin_cos;

/// The height of land, in metres, that swash never reaches.
pub(super) const HIGH_GROUND: f32 = 3.0;

/// The bed and the waves, with a lane for each point. Means are weighted by the waves' energy.
pub(super) struct BedSample<S: Simd> {
    pub depth: f32x8<S>,
    /// How strongly the bed affects the waves, from 0 to 1.
    pub influence: f32x8<S>,
    /// The share of the open waves that remains, before sheltering.
    pub open: f32x8<S>,
    pub gain: f32x8<S>,
    pub sill: f32x8<S>,
    /// The complex sum of the trains, and its derivatives by `x` and `z`, divided by `i`.
    pub sums: [[f32x8<S>; 2]; 3],
}

impl SurfFrame {
    /// `None` if all the points are in open water.
    #[inline(always)]
    pub(super) fn sample_bed<S: Simd>(&self, simd: S, points: &PointLanes) -> Option<BedSample<S>> {
        let zero = f32x8::splat(simd, 0.0);
        let ([depth, influence, open, gain, sill], sums) = ([zero; 5], [[zero; 2]; 3]);
        let mut all = BedSample { depth, influence, open, gain, sill, sums };
        let mut is_any_affected = false;
        for index in self.shoals.near(points) {
            let shoal = &self.shoals[index];
            let Some(cells) = shoal.grid.cells(points) else { continue };
            let (depth, influence) = shoal.sample_bed(points);
            let (depth, influence) = (load(simd, depth) + self.tide, load(simd, influence));
            let is_new = influence.simd_gt(0.0) & all.influence.simd_eq(0.0);
            (all.depth, all.influence) =
                (is_new.select(depth, all.depth), is_new.select(influence, all.influence));
            is_any_affected |= is_new.any_true();
            let is_wet = is_new & depth.simd_gt(-HIGH_GROUND);
            if is_wet.any_true() {
                self.add_trains(simd, index, &cells, is_wet.select(zero + 1.0, zero), &mut all);
            }
        }
        is_any_affected.then_some(all)
    }

    /// `wanted` is 1 for each point that this shoal is under, and 0 for the rest.
    #[inline(always)]
    fn add_trains<S: Simd>(
        &self,
        simd: S,
        index: usize,
        cells: &Cells,
        wanted: f32x8<S>,
        all: &mut BedSample<S>,
    ) {
        let (shoal, zero) = (&self.shoals[index], f32x8::splat(simd, 0.0));
        let (width, per_metre) = (shoal.grid.nodes.x as usize, wanted * (TAU / shoal.grid.cell));
        for train in self.traced_trains(index) {
            let (below, above) = &train.tables;
            let tables = Tables {
                below: shoal.traced(below),
                above: above.as_ref().map(
                    #[inline(always)]
                    |(table, share)| (shoal.traced(table), *share),
                ),
                width,
            };
            let (shares, none) = (load(simd, train.shares), f32x16::splat(simd, 0.0));
            let ([mut sheltered, mut changed], mut waves) =
                ([[none; LANES]; 2], [[zero; 4]; LANES]);
            for point in 0..cells.count {
                let [gain_and_sill, ..] = tables.read(simd, cells, point, 0);
                let [both, by_x, by_z] = tables.read(simd, cells, point, 1);
                let (phase, mut surf) = both.split();
                // A placed wave fades linearly, as it is in phase with its surf. A sea keeps its energy.
                let mut left = -surf + 1.0;
                if !train.are_placed {
                    surf *= (surf * surf).mul_add(-0.5, 1.5);
                    left *= (left * left).mul_add(-0.5, 1.5);
                }
                sheltered[point] = gain_and_sill * twice(shares);
                changed[point] = (left * shares).combine(surf);
                let amplitude = surf * gain_and_sill.split().0 * load(simd, train.amplitudes);
                waves[point] = [amplitude, phase, by_x.split().0, by_z.split().0];
            }
            let ([gain, sill], [open, surf]) = (totals(&sheltered), totals(&changed));
            all.open += open * wanted;
            all.gain += gain * wanted;
            all.sill += sill * wanted;
            if !surf.simd_gt(0.0).any_true() {
                continue;
            }

            // The real part is the sine, and the imaginary part is the sine of a quarter turn before.
            let phases = load(simd, train.phases);
            let (phases, mut terms) = (phases.combine(phases - 0.25), [[none; LANES]; 3]);
            for (point, [amplitude, phase, by_x, by_z]) in (0..cells.count).zip(waves) {
                let turns = twice(phase) + phases;
                let wave = twice(amplitude) * sin_cos(simd, turns - turns.round_ties_even()).0;
                (terms[0][point], terms[1][point], terms[2][point]) =
                    (wave, wave * twice(by_x), wave * twice(by_z));
            }
            for (which, scale) in [wanted, per_metre, per_metre].into_iter().enumerate() {
                let [real, imaginary] = totals(&terms[which]);
                all.sums[which][0] += real * scale;
                all.sums[which][1] += imaginary * scale;
            }
        }
    }
}

/// The ray tables for the tide below and, with its blend weight, for any tide above.
struct Tables<'a> {
    below: &'a [Node],
    above: Option<(&'a [Node], f32)>,
    width: usize,
}

impl Tables<'_> {
    /// Interpolates two of a node's fields at a point, with their `x` and `z` derivatives per cell.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, cells: &Cells, point: usize, pair: usize) -> [f32x16<S>; 3] {
        let first = cells.firsts[point] as usize;
        let share = Vec2::new(cells.shares[0][point], cells.shares[1][point]);
        let mut values = bilinear(simd, &self.below[first..][..self.width + 2], share, pair);
        if let Some((above, weight)) = self.above {
            let above = bilinear(simd, &above[first..][..self.width + 2], share, pair);
            for (value, above) in values.iter_mut().zip(above) {
                *value = (above - *value).mul_add(weight, *value);
            }
        }
        values
    }
}

/// `nodes` run from a cell's first corner to its last.
#[inline(always)]
fn bilinear<S: Simd>(simd: S, nodes: &[Node], share: Vec2, pair: usize) -> [f32x16<S>; 3] {
    let Vec2 { x, y: z } = share;
    let pairs: &[[[f32; 2 * LANES]; 2]] = bytemuck::cast_slice(nodes);
    let [a, b, .., c, d] = pairs else { unreachable!("a grid is at least two nodes wide") };
    let (a, c) = (f32x16::load_array(simd, a[pair]), f32x16::load_array(simd, c[pair]));
    let (near, far) =
        (f32x16::load_array(simd, b[pair]) - a, f32x16::load_array(simd, d[pair]) - c);
    let (upper, lower) = (near.mul_add(x, a), far.mul_add(x, c));
    [(lower - upper).mul_add(z, upper), (far - near).mul_add(z, near), lower - upper]
}

#[inline(always)]
fn twice<S: Simd>(lanes: f32x8<S>) -> f32x16<S> {
    lanes.combine(lanes)
}

/// The sums of each vector's first half, and those of its second. Each is added up in the same order.
#[inline(always)]
fn totals<S: Simd>(&[a, b, c, d, e, f, g, h]: &[f32x16<S>; LANES]) -> [f32x8<S>; 2] {
    #[inline(always)]
    fn pairs<S: Simd>(low: f32x16<S>, high: f32x16<S>) -> f32x16<S> {
        low.unzip_low(high) + low.unzip_high(high)
    }
    let (low, high) =
        pairs(pairs(pairs(a, b), pairs(c, d)), pairs(pairs(e, f), pairs(g, h))).split();
    [low.unzip_low(high), low.unzip_high(high)]
}
