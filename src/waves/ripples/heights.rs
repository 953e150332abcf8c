//! A field's heights at two ticks, and the cubic B-spline through them.

use bevy::math::{DVec2, Mat4, Rect, Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::{RippleGrid, grid::SIDE};
use crate::waves::spline::{rates, weights};

/// Nodes from one row to the next. A row starts one node early and ends two late, so no lookup wraps.
const STRIDE: usize = SIDE + 3;

/// Cells past a pool's walls that have the height at the wall, for an edge that other waves carry out.
pub(super) const MARGIN: f32 = 8.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Sheet")]
pub(crate) struct RippleHeights {
    pub layout: RippleGrid,
    /// The middle of the field, in cells.
    pub middle: DVec2,
    /// The heights at the last tick, and at the next.
    heights: [Vec<f32>; 2],
    peaks: [f32; 2],
    /// The foam at each node, from 0 to 1, in rows of [`SIDE`].
    pub foam: Vec<f32>,
}

/// The mapping from positions to the cells of a [`RippleHeights`].
#[derive(Clone, Copy)]
pub(crate) struct FieldWindow {
    /// From metres to cells, which are counted from the middle.
    pub scale: DVec2,
    pub offset: DVec2,
    pub half: Vec2,
    /// The middle among the stored nodes.
    pub middle: Vec2,
}

impl RippleHeights {
    pub(super) fn flat(layout: RippleGrid, middle: DVec2) -> Self {
        let heights = [(); 2].map(|()| vec![0.0; STRIDE * STRIDE]);
        Self { layout, middle, heights, peaks: [0.0; 2], foam: vec![0.0; SIDE * SIDE] }
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_whole =
            |values: &[f32], len| values.len() == len && values.iter().all(|it| it.abs() < 1e5);
        self.heights.iter().all(|heights| is_whole(heights, STRIDE * STRIDE))
            && is_whole(&self.foam, SIDE * SIDE)
            && is_whole(&self.peaks, 2)
            && self.middle.abs().cmplt(DVec2::splat(1e15)).all()
    }

    /// Takes the heights of a new tick, and tapers them to nothing at an open field's edge.
    pub(super) fn push(&mut self, state: &[Vec2], peak: f32) {
        self.heights.swap(0, 1);
        self.peaks = [self.peaks[1], peak];
        let [across, down] = [self.middle.x, self.middle.y].map(|middle| {
            self.layout.sponge(middle).map(|sponge| (1.8 - 2.0 * sponge).clamp(0.0, 1.0))
        });
        let [width, length] = self.layout.nodes().to_array().map(|count| count as usize);
        let (fold_x, fold_z) = (self.layout.fold(0), self.layout.fold(1));
        for (row, z) in
            self.heights[1].as_chunks_mut::<STRIDE>().0.iter_mut().zip(-1..length as i64 + 2)
        {
            let (from, taper) = (&state[fold_z(z) * width..][..width], down[fold_z(z)]);
            for ((height, node), across) in row[1..].iter_mut().zip(from).zip(&across) {
                *height = node.x * across * taper;
            }
            for x in [0, width + 1, width + 2] {
                row[x] = row[1 + fold_x(x as i64 - 1)];
            }
        }
    }

    /// An upper bound on the height, at this share of the way between the ticks.
    pub fn peak(&self, share: f32) -> f32 {
        self.peaks[0] + (self.peaks[1] - self.peaks[0]) * share
    }

    pub(super) fn window(&self, drift: DVec2) -> FieldWindow {
        let (scale, half) = (self.layout.cell().as_dvec2().recip(), self.layout.half());
        FieldWindow {
            scale,
            offset: self.layout.origin() - self.middle - drift * scale,
            half: half.as_vec2(),
            middle: self.middle.rem_euclid(DVec2::splat(SIDE as f64)).as_vec2(),
        }
    }

    /// The height, its gradient by the cell, and its change over the tick.
    #[inline(always)]
    pub(super) fn read<const RATES: bool>(&self, first: u32, x: f32, z: f32, share: f32) -> Vec4 {
        let (before, after) = (patch(&self.heights[0], first), patch(&self.heights[1], first));
        let (across, down) = (weights(x), weights(z));
        let (last, next) = (before * down, after * down);
        let row = last + (next - last) * share;
        if !RATES {
            return Vec4::X * row.dot(across);
        }
        let (by_x, by_z) = (rates(x), rates(z));
        let steep = (before * by_z).lerp(after * by_z, share);
        Vec4::new(row.dot(across), row.dot(by_x), steep.dot(across), (next - last).dot(across))
    }

    /// The gradients by the cell along a row of nodes, by central differences.
    #[cfg(feature = "render")]
    #[inline(always)]
    pub fn gradients(&self, z: usize, share: f32) -> [[f32; SIDE]; 2] {
        let mut gradients = [[0.0; SIDE]; 2];
        for (heights, weight) in self.heights.iter().zip([0.5 - 0.5 * share, 0.5 * share]) {
            let rows = &heights[z * STRIDE..][..3 * STRIDE];
            for x in 0..SIDE {
                gradients[0][x] += (rows[STRIDE + x + 2] - rows[STRIDE + x]) * weight;
                gradients[1][x] += (rows[2 * STRIDE + x + 1] - rows[x + 1]) * weight;
            }
        }
        gradients
    }
}

/// The four rows of four heights that start at `first`, as columns.
#[inline(always)]
fn patch(heights: &[f32], first: u32) -> Mat4 {
    let rows = &heights[first as usize..][..3 * STRIDE + 4];
    let row = |z: usize| Vec4::from_slice(&rows[z * STRIDE..]);
    Mat4::from_cols(row(0), row(1), row(2), row(3))
}

impl FieldWindow {
    /// The first node of a point's patch, and its fractions across the cell. It has no cast or branch,
    /// so that a loop of it vectorises.
    #[inline(always)]
    pub(super) fn locate(&self, cells: Vec2) -> (u32, f32, f32) {
        let at = cells.max(-self.half).min(self.half) + self.middle;
        let node = at.floor();
        let stored = node - (node / SIDE as f32).floor() * SIDE as f32;
        let first = (stored.y * STRIDE as f32 + stored.x + (1 << 23) as f32).to_bits() & 0xffff;
        (first, at.x - node.x, at.y - node.y)
    }

    /// The box outside which the field has no height, with a cell to spare for rounding.
    pub(super) fn bounds(&self) -> Rect {
        let half = (self.half + MARGIN + 1.0).as_dvec2();
        let [min, max] =
            [-half, half].map(|corner| ((corner - self.offset) / self.scale).as_vec2());
        Rect { min, max }
    }
}
