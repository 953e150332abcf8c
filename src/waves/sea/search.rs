//! The sea over a point: Newton's method for the water that the sway has carried there.

use bevy::math::{DVec2, Vec2};
use fearless_simd::{dispatch, f32x8, f32x16, i32x8, prelude::*};

use super::{
    SeaFrame,
    field::{Texels, fold, weigh, weights},
    frame::Displacements,
    ladder::{SHAPING, SIDE, SIZES},
    tangents::Tangents,
};
use crate::waves::phase::fraction;

/// A step shorter than this, in metres, is the last, and is taken along the tangent plane. That is
/// off by under 0.1 mm.
const LAST_STEP: f32 = 0.015;

/// A moderate sea needs two evaluations of the whole sea, and a storm three or four.
const MAX_EVALUATIONS: usize = 32;

/// Each step of a search waits for the last, so several searches take their steps in turn.
const ABREAST: usize = 8;

/// The sea directly above or below a horizontal position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::waves) struct SeaPoint {
    /// From the position to the lattice coordinates of the water that is there.
    pub offset: Vec2,
    pub height: f32,
    /// The height's gradient by the position.
    pub slope: Vec2,
}

impl SeaFrame {
    #[inline]
    pub(in crate::waves) fn point_over(&self, position: DVec2) -> SeaPoint {
        let mut point = [SeaPoint::default()];
        self.search::<1>(&[position], &mut point);
        point[0]
    }

    /// Has the bits of [`point_over`](Self::point_over).
    pub(in crate::waves) fn points_over(&self, positions: &[DVec2], points: &mut [SeaPoint]) {
        self.search::<ABREAST>(positions, points);
    }

    #[inline(always)]
    fn search<const N: usize>(&self, positions: &[DVec2], points: &mut [SeaPoint]) {
        let (level, warped) = (self.workshop.level, self.is_warped());
        match &self.displacements(positions.len()) {
            Displacements::Mixed(fields) => {
                dispatch!(level, simd => search_all::<_, N>(simd, fields, warped, positions, points))
            }
            Displacements::Ticks(fields) => {
                dispatch!(level, simd => search_all::<_, N>(simd, fields, warped, positions, points))
            }
        }
    }
}

/// The first steps are long, and would only be misled by the short waves.
#[inline(always)]
fn search_all<S: Simd, const N: usize>(
    simd: S,
    fields: &[Option<impl Texels>; SHAPING],
    warped: bool,
    positions: &[DVec2],
    points: &mut [SeaPoint],
) {
    for (positions, points) in positions.chunks(N).zip(points.chunks_mut(N)) {
        let mut searches = [Search::default(); N];
        let searches = &mut searches[..positions.len()];
        for (search, position) in searches.iter_mut().zip(positions) {
            search.start = Cursor::at(*position);
        }
        if warped {
            for search in searches.iter_mut() {
                search.approach(simd, &fields[..1]);
            }
        }
        for search in searches.iter_mut() {
            search.approach(simd, &fields[..SHAPING - 1]);
        }
        for _ in 0..MAX_EVALUATIONS {
            let mut are_done = true;
            for search in searches.iter_mut().filter(|search| !search.is_done) {
                search.refine(simd, fields);
                are_done &= search.is_done;
            }
            if are_done {
                break;
            }
        }
        for (point, search) in points.iter_mut().zip(searches) {
            *point = search.found;
        }
    }
}

/// A point of the lattice, in each cascade's texels: along `x` for all, then along `z`.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor([f32; 2 * SHAPING]);

/// Texels to a metre, in the lanes of a [`Cursor`].
const DENSITIES: [f32; 2 * SHAPING] = {
    let (mut densities, mut lane) = ([0.0; 2 * SHAPING], 0);
    while lane < densities.len() {
        densities[lane] = (SIDE as f64 / SIZES[lane % SHAPING]) as f32;
        lane += 1;
    }
    densities
};

impl Cursor {
    /// Whole periods are taken off in `f64`, so it is as exact at any distance.
    #[inline(always)]
    pub fn at(lattice: DVec2) -> Self {
        let mut texels = [0.0; 2 * SHAPING];
        for (lane, texels) in texels.iter_mut().enumerate() {
            let metres = if lane < SHAPING { lattice.x } else { lattice.y };
            *texels = fraction(metres * (1.0 / SIZES[lane % SHAPING])) * SIDE as f32;
        }
        Self(texels)
    }

    /// The cells that lie `offset` metres on, and how far across each that is.
    #[inline(always)]
    pub fn cells<S: Simd>(&self, simd: S, offset: Vec2) -> ([i32; 8], [f32; 8]) {
        let Vec2 { x, y: z } = offset;
        let texels = f32x8::load_array(simd, [x, x, x, x, z, z, z, z]).mul_add(DENSITIES, self.0);
        let cells = texels.floor();
        (cells.to_int::<i32x8<S>>().to_array(), (texels - cells).to_array())
    }
}

#[derive(Clone, Copy)]
struct Search {
    start: Cursor,
    /// The best offset so far, how far that missed by, squared, and the step to try from it.
    offset: Vec2,
    nearest: f32,
    step: Vec2,
    found: SeaPoint,
    is_done: bool,
}

impl Default for Search {
    #[inline(always)]
    fn default() -> Self {
        let (start, offset, step, found) = Default::default();
        Self { start, offset, nearest: f32::INFINITY, step, found, is_done: false }
    }
}

impl Search {
    #[inline(always)]
    fn approach<S: Simd>(&mut self, simd: S, fields: &[Option<impl Texels>]) {
        self.offset += Local::of(simd, fields, &self.start, self.offset).step();
    }

    /// A full step can overshoot a sharp crest, so one that does not get nearer is halved.
    #[inline(always)]
    fn refine<S: Simd>(&mut self, simd: S, fields: &[Option<impl Texels>]) {
        let trial = self.offset + self.step;
        let local = Local::of(simd, fields, &self.start, trial);
        if local.miss.length_squared() >= self.nearest {
            self.step *= 0.5;
            return;
        }
        (self.offset, self.nearest, self.step) = (trial, local.miss.length_squared(), local.step());
        self.is_done = self.step.length_squared() < LAST_STEP * LAST_STEP;
        let last_step = if self.is_done { self.step } else { Vec2::ZERO };
        self.found = SeaPoint {
            offset: trial + last_step,
            height: local.height + local.tangents.gradient.dot(last_step),
            slope: local.tangents.slope(),
        };
    }
}

/// The surface to first order, around a point of the lattice.
struct Local {
    /// From the position that is sought to where this water is.
    miss: Vec2,
    height: f32,
    tangents: Tangents,
}

impl Local {
    #[inline(always)]
    fn of<S: Simd>(simd: S, fields: &[Option<impl Texels>], start: &Cursor, offset: Vec2) -> Self {
        let (cells, shares) = start.cells(simd, offset);
        let [mut value, mut by_x, mut by_z] = [f32x16::splat(simd, 0.0); 3];
        for (cascade, field) in fields.iter().enumerate() {
            let Some(field) = field else { continue };
            let rows =
                field.around(simd, cells[cascade] as usize, cells[SHAPING + cascade] as usize);
            let (across, across_rate) = weights(simd, shares[cascade]);
            let (down, down_rate) = weights(simd, shares[SHAPING + cascade]);
            let row = weigh(&rows, &down);
            value = row.mul_add(across, value);
            by_x = row.mul_add(across_rate * DENSITIES[cascade], by_x);
            by_z = weigh(&rows, &down_rate).mul_add(across * DENSITIES[cascade], by_z);
        }
        let [x, height, z, _] = fold(value).to_array();
        let tangents = Tangents::new(fold(by_x).to_array(), fold(by_z).to_array());
        Self { miss: offset + Vec2::new(x, z), height, tangents }
    }

    #[inline(always)]
    fn step(&self) -> Vec2 {
        self.tangents.undo(self.miss)
    }
}
