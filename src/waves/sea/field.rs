//! A cascade's texels, and the cubic B-spline through them.

use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x4, f32x16, prelude::*};

use super::cascades::SIDE;
use crate::{parallel::lock, waves::spline};

/// Texels from one row to the next. Both axes are padded with one wrapped texel before and at least two
/// after, so that no lookup wraps.
pub(super) const STRIDE: usize = SIDE + 4;
const ROWS: usize = SIDE + 3;

/// `x`, `y` and `z`, and the part of `y` that is chop. Four texels make one vector.
pub(super) type Texel = [f32; 4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; 16]);

/// The memory of fields that were dropped, since a sea makes dozens a second.
static POOL: Mutex<Vec<Vec<CacheLine>>> = Mutex::new(Vec::new());

/// The pool's capacity, which is more than one frame drops. Any further memory is freed.
const POOL_SIZE: usize = 16;

/// The coefficients of a periodic vector field.
pub(super) struct Field {
    lines: Vec<CacheLine>,
}

impl Drop for Field {
    fn drop(&mut self) {
        let mut pool = lock(&POOL);
        if pool.len() < POOL_SIZE {
            pool.push(std::mem::take(&mut self.lines));
        }
    }
}

impl Field {
    /// A field whose contents are arbitrary.
    pub fn from_pool() -> Self {
        let pooled = lock(&POOL).pop();
        Self { lines: pooled.unwrap_or_else(|| vec![CacheLine::zeroed(); ROWS * STRIDE / 4]) }
    }

    #[inline(always)]
    pub fn set_row(&mut self, z: usize, texel: impl Fn(usize) -> Texel) {
        let texels: &mut [Texel] = bytemuck::cast_slice_mut(&mut self.lines);
        let start = (z + 1) * STRIDE;
        let row = &mut texels[start..][..STRIDE];
        for (x, slot) in row[1..=SIDE].iter_mut().enumerate() {
            *slot = texel(x);
        }
        row[0] = row[SIDE];
        row.copy_within(1..4, SIDE + 1);
        if z == SIDE - 1 || z < 2 {
            let copy = if z < 2 { start + SIDE * STRIDE } else { 0 };
            texels.copy_within(start..start + STRIDE, copy);
        }
    }

    /// Stores `mix`, with the same bits that reading it directly would give.
    pub fn set(&mut self, level: Level, mix: &Mix) {
        dispatch!(level, simd => {
            for (index, line) in self.lines.iter_mut().enumerate() {
                line.0 = mix.four(simd, 4 * index).to_array();
            }
        });
    }

    #[inline(always)]
    pub fn texels(&self) -> StoredTexels<'_> {
        let floats: &[f32] = bytemuck::cast_slice(&self.lines);
        StoredTexels(floats.try_into().expect("every field has the same size"))
    }
}

/// Where a spline reads its texels.
pub(super) trait Texels: Copy {
    /// Texel `first` and the three after it.
    fn four<S: Simd>(&self, simd: S, first: usize) -> f32x16<S>;

    /// The four rows of four texels that shape the cell `(x, z)`, with both below `SIDE`.
    #[inline(always)]
    fn around<S: Simd>(&self, simd: S, x: usize, z: usize) -> [f32x16<S>; 4] {
        let first = z % SIDE * STRIDE + x % SIDE;
        [
            self.four(simd, first),
            self.four(simd, first + STRIDE),
            self.four(simd, first + 2 * STRIDE),
            self.four(simd, first + 3 * STRIDE),
        ]
    }
}

#[derive(Clone, Copy)]
pub(super) struct StoredTexels<'a>(&'a [f32; 4 * ROWS * STRIDE]);

impl Texels for StoredTexels<'_> {
    #[inline(always)]
    fn four<S: Simd>(&self, simd: S, first: usize) -> f32x16<S> {
        f32x16::from_slice(simd, &self.0[4 * first..][..16])
    }
}

/// A weighted sum of three fields, worked out as it is read.
#[derive(Clone, Copy)]
pub(super) struct Mix<'a>(pub [(StoredTexels<'a>, f32); 3]);

impl Texels for Mix<'_> {
    #[inline(always)]
    fn four<S: Simd>(&self, simd: S, first: usize) -> f32x16<S> {
        let [(a, x), (b, y), (c, z)] = self.0;
        c.four(simd, first).mul_add(z, b.four(simd, first).mul_add(y, a.four(simd, first) * x))
    }
}

/// The spline's weights at `t` of the way across a cell, and their rates of change. Each fills the
/// four lanes of its texel.
#[inline(always)]
pub(super) fn weights<S: Simd>(
    simd: S,
    t: impl SimdInto<f32x16<S>, S> + Copy,
) -> (f32x16<S>, f32x16<S>) {
    const fn term(power: usize, scale: f32) -> [f32; 16] {
        let (mut lanes, mut lane) = ([0.0; 16], 0);
        while lane < 16 {
            lanes[lane] = spline::TERMS[3 - power].to_array()[lane / 4] * scale;
            lane += 1;
        }
        lanes
    }
    let [a, b, c, d] = const { [term(3, 1.0), term(2, 1.0), term(1, 1.0), term(0, 1.0)] };
    let [thrice_a, twice_b] = const { [term(3, 3.0), term(2, 2.0)] };
    (
        f32x16::load_array(simd, a).mul_add(t, b).mul_add(t, c).mul_add(t, d),
        f32x16::load_array(simd, thrice_a).mul_add(t, twice_b).mul_add(t, c),
    )
}

/// The weighted sum of four rows. `lane` picks one of the four lanes of each of the [`weights`].
#[inline(always)]
pub(super) fn weigh<S: Simd>(rows: &[f32x16<S>; 4], weights: &[f32; 16], lane: usize) -> f32x16<S> {
    let near = rows[1].mul_add(weights[4 + lane], rows[0] * weights[lane]);
    near + rows[3].mul_add(weights[12 + lane], rows[2] * weights[8 + lane])
}

/// The sum of the four texels in a vector.
#[inline(always)]
pub(super) fn fold<S: Simd>(texels: f32x16<S>) -> f32x4<S> {
    let (low, high) = texels.split();
    let (low, high) = (low + high).split();
    low + high
}
