//! Bilinear sampling of the blocks at eight points.
//!
//! At each point the trains are summed as one complex number. Its modulus is the envelope of the wave group,
//! and its argument is the local phase. A mesh reads a coarser grid where its vertices are far apart.

use std::f32::consts::TAU;

use bevy::math::I64Vec2;
use fearless_simd::{f32x8, prelude::*};

use super::{
    LANES, PointLanes,
    block::{self, BlockFrame, Records},
    columns,
    complex::Complex,
    depth_map::{self, DEEPEST, FINENESS, HIGH_GROUND},
    frame::CoastFrame,
    grid::{BLOCK, Square},
    load,
};
use crate::waves::phase::sin_cos;

/// The vertex spacings, in cells, at which a grid starts and ends giving way to the next.
const HANDOVER: [f32; 2] = [1.0, 1.5];

/// The metres between vertices from which the coarsest grid gives way to open water.
const WIDEST_SPACING: f32 = 64.0;

static NO_RECORDS: Records = [[0.0; 4]; _];
static NO_GROUND: [f32; depth_map::SIDE * depth_map::SIDE] = [DEEPEST; _];

/// The bed and the waves, with a lane for each point. Means are weighted by the waves' energy.
#[derive(Clone, Copy)]
pub(super) struct BedSample<S: Simd> {
    /// How much of the rest counts, from 0 in open water to 1.
    pub influence: f32x8<S>,
    pub depth: f32x8<S>,
    /// The share of the open waves that has become surf.
    pub shoaled: f32x8<S>,
    pub gain: f32x8<S>,
    pub sill: f32x8<S>,
    /// The complex sum of the trains, and its derivatives by `x` and `z`, divided by `i`.
    pub sums: [Complex<S>; 3],
}

/// Where some points are on one grid.
struct Places<'a, S: Simd> {
    blocks: [Option<&'a BlockFrame>; LANES],
    /// From each one's block's first node.
    cells: [f32x8<S>; 2],
}

/// The cells that some points are in: the indices of their first nodes, and the shares across them.
struct Cells<S: Simd> {
    firsts: [u32; LANES],
    shares: [f32x8<S>; 2],
}

impl CoastFrame {
    /// `None` if all the points are in open water.
    #[inline(always)]
    pub(super) fn sample_bed<S: Simd>(&self, simd: S, points: &PointLanes) -> Option<BedSample<S>> {
        let (grids, zero) = (&self.coast.grids, f32x8::splat(simd, 0.0));
        let ([influence, depth, shoaled, gain, sill], sums) = ([zero; 5], [Complex(zero, zero); 3]);
        let mut all = BedSample { influence, depth, shoaled, gain, sill, sums };
        let mut taken = zero;
        for level in 0..grids.levels {
            let limit =
                if grids.is_coarsest(level) { WIDEST_SPACING } else { grids.cell_at(level) as f32 };
            let fine_enough = (load(simd, points.spacing) * -limit.recip() + HANDOVER[1])
                * (HANDOVER[1] - HANDOVER[0]).recip();
            let fine_enough = fine_enough.clamp(0.0, 1.0);
            let weight = fine_enough - std::mem::replace(&mut taken, fine_enough);
            if weight.simd_gt(0.0).any_true() {
                self.add_level(level, points, weight, &mut all);
            }
            if taken.simd_eq(1.0).all_true() {
                break;
            }
        }
        if !all.influence.simd_gt(0.0).any_true() {
            return None;
        }
        let BedSample { influence, depth, shoaled, gain, sill, sums: [sum, by_x, by_z] } = all;
        let scale = (zero + 1.0) / influence.max(1e-9);
        Some(BedSample {
            influence,
            depth: depth * scale,
            shoaled: shoaled * scale,
            gain: gain * scale,
            sill: sill * scale,
            sums: [sum * scale, by_x * scale, by_z * scale],
        })
    }

    #[inline(always)]
    fn add_level<S: Simd>(
        &self,
        level: u8,
        points: &PointLanes,
        weight: f32x8<S>,
        all: &mut BedSample<S>,
    ) {
        let simd = weight.simd;
        let Places { blocks, cells: [x, z] } = self.locate(level, points, weight);
        let (mut present, mut means, mut depths) =
            ([0.0; LANES], [&NO_RECORDS; LANES], [&NO_GROUND; LANES]);
        for lane in 0..LANES {
            if let Some(BlockFrame { waves, .. }) = blocks[lane] {
                (present[lane], means[lane]) = (1.0, &waves.means);
                depths[lane] = waves.depths.as_ref().map_or(&NO_GROUND, |it| &it.depths);
            }
        }
        if present == [0.0; LANES] {
            return;
        }
        let weight = weight * load(simd, present);
        let depth = Cells::new([x * FINENESS as f32, z * FINENESS as f32], depth_map::SIDE)
            .depth(depths)
            + self.trains.tide;
        let cells = Cells::new([x, z], block::SIDE);
        let [[shoaled, ..], [gain, ..], [sill, ..]] = cells.read(means);
        all.influence += weight;
        all.depth += depth * weight;
        all.shoaled += shoaled * weight;
        all.gain += gain * weight;
        all.sill += sill * weight;

        let weight = depth.simd_gt(-HIGH_GROUND).select(weight, f32x8::splat(simd, 0.0));
        let per_metre = (self.coast.grids.cell_at(level) as f32).recip();
        for carrier in 0..if weight.simd_gt(0.0).any_true() { self.trains.carriers } else { 0 } {
            let (mut records, mut offsets, mut is_any) =
                ([&NO_RECORDS; LANES], [0.0; LANES], false);
            for lane in 0..LANES {
                if let Some(Some((own, turns))) =
                    blocks[lane].and_then(|it| it.carriers.get(carrier))
                {
                    (records[lane], offsets[lane], is_any) = (own, *turns, true);
                }
            }
            if !is_any {
                continue;
            }
            let [real, imaginary, phase] = cells.read(records);
            let turns = phase[0] + load(simd, offsets);
            let (sin, cos) = sin_cos(simd, turns - turns.round_ties_even());
            let (turn, envelope) = (Complex(cos, sin) * weight, Complex(real[0], imaginary[0]));
            all.sums[0] = all.sums[0] + envelope * turn;
            for axis in 1..3 {
                let rate = envelope * (phase[axis] * TAU) + Complex(imaginary[axis], -real[axis]);
                all.sums[axis] = all.sums[axis] + rate * turn * f32x8::splat(simd, per_metre);
            }
        }
    }

    /// A point that has no weight gets no block, so that nothing is traced for it.
    #[inline(always)]
    fn locate<S: Simd>(&self, level: u8, points: &PointLanes, weight: f32x8<S>) -> Places<'_, S> {
        let grids = &self.coast.grids;
        let density = (grids.cell_at(level) * BLOCK as f64).recip();
        let (mut indices, mut cells) = ([[0.0; LANES]; 2], [[0.0; LANES]; 2]);
        for (axis, metres) in [&points.x, &points.z].into_iter().enumerate() {
            for lane in 0..LANES {
                let exact = (metres[lane] - grids.origin[axis]) * density + 0.5;
                indices[axis][lane] = exact.floor();
                cells[axis][lane] = (exact - exact.floor()) as f32 * BLOCK as f32;
            }
        }
        let (mut blocks, mut last) = ([None; LANES], ([f64::NAN; 2], None));
        for (lane, weight) in weight.to_array().into_iter().enumerate() {
            let index = [indices[0][lane], indices[1][lane]];
            if weight > 0.0 {
                if index != last.0 {
                    last = (
                        index,
                        self.block(Square {
                            level,
                            index: I64Vec2::new(index[0] as i64, index[1] as i64),
                        }),
                    );
                }
                blocks[lane] = last.1;
            }
        }
        Places { blocks, cells: [load(weight.simd, cells[0]), load(weight.simd, cells[1])] }
    }
}

impl<S: Simd> Cells<S> {
    /// On a square of `side` nodes each way.
    #[inline(always)]
    fn new([x, z]: [f32x8<S>; 2], side: usize) -> Self {
        let last = (side - 2) as f32;
        let (column, row) = (x.floor().min(last), z.floor().min(last));
        // Adding 2²³ leaves a whole number in the low bits. Unlike a cast, that vectorises.
        let firsts = (row * side as f32 + column + (1 << 23) as f32).to_bits() & 0x7f_ffff;
        let firsts = firsts.min((side * side - side - 2) as u32).to_array();
        Self { firsts, shares: [x - column, z - row] }
    }

    #[inline(always)]
    fn depth(&self, maps: [&[f32; depth_map::SIDE * depth_map::SIDE]; LANES]) -> f32x8<S> {
        const SIDE: usize = depth_map::SIDE;
        let mut corners = [[0.0; 4]; LANES];
        for lane in 0..LANES {
            let rows = &maps[lane][self.firsts[lane] as usize..][..SIDE + 2];
            corners[lane] = [rows[0], rows[1], rows[SIDE], rows[SIDE + 1]];
        }
        self.interpolate(columns(self.shares[0].simd, &corners))[0]
    }

    /// The first three numbers of each point's records, each as [`interpolate`](Self::interpolate) gives it.
    #[inline(always)]
    fn read(&self, records: [&Records; LANES]) -> [[f32x8<S>; 3]; 3] {
        const SIDE: usize = block::SIDE;
        let (simd, mut corners) = (self.shares[0].simd, [[[0.0; 4]; LANES]; 4]);
        for lane in 0..LANES {
            let rows = &records[lane][self.firsts[lane] as usize..][..SIDE + 2];
            for (corner, offset) in corners.iter_mut().zip([0, 1, SIDE, SIDE + 1]) {
                corner[lane] = rows[offset];
            }
        }
        let [a, b, c, d] = [
            columns(simd, &corners[0]),
            columns(simd, &corners[1]),
            columns(simd, &corners[2]),
            columns(simd, &corners[3]),
        ];
        [
            self.interpolate([a[0], b[0], c[0], d[0]]),
            self.interpolate([a[1], b[1], c[1], d[1]]),
            self.interpolate([a[2], b[2], c[2], d[2]]),
        ]
    }

    /// The value between four corners, and its derivatives by `x` and `z`, per cell.
    #[inline(always)]
    fn interpolate(&self, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 3] {
        let ([x, z], near, far) = (self.shares, b - a, d - c);
        let (upper, lower) = (near.mul_add(x, a), far.mul_add(x, c));
        [(lower - upper).mul_add(z, upper), (far - near).mul_add(z, near), lower - upper]
    }
}
