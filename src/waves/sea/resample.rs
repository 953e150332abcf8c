//! The sea at every vertex of a small rectangular patch of the lattice.
//!
//! The spline is separable. A row of the patch first weighs the rows of texels that it lies among,
//! four texels to a vector. Each vertex then takes one load and one multiplication for a cascade.

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::{
    SeaFrame,
    field::{Stored, Texel, Texels, fold, weigh, weights},
    ladder::{self, SHAPING, SIDE, SIZES},
};

/// The most vertices along a side of a patch.
pub(crate) const PATCH_SIDE: usize = 17;

/// A cascade is drawn in full with so many vertices to its longest wave, and not at all with half.
const FULL_VERTICES: f32 = 6.0;

/// What to take of the displacement.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::waves) enum Derivative {
    None,
    ByX,
    ByZ,
}

/// How one cascade meets a patch.
#[repr(align(64))]
struct Footprint<'a> {
    /// The weights of each column and of each row.
    across: [[f32; 16]; PATCH_SIDE],
    down: [[f32; 16]; PATCH_SIDE],
    /// The present row's weighed texels, in runs of four.
    strip: [[f32; 16]; PATCH_SIDE],
    /// Where each run starts in the field, and where each column's texels start in the strip.
    runs: [usize; PATCH_SIDE],
    run_count: usize,
    starts: [usize; PATCH_SIDE],
    rows: [usize; PATCH_SIDE],
    field: Stored<'a>,
    fade: f32,
}

impl SeaFrame {
    /// Writes the displacement at the lattice coordinates `columns` by `rows`, row by row.
    ///
    /// A cascade fades out where `spacings`, the metres between vertices around each, are too wide
    /// for it. A vertex has the same bits in any patch.
    pub(in crate::waves) fn resample(
        &self,
        lattice: [&[f64]; 2],
        spacings: &[f32],
        derivative: Derivative,
        out: &mut [Texel],
    ) {
        dispatch!(self.workshop.level, simd => self.resample_with(simd, lattice, spacings, derivative, out));
    }

    /// How much of the sea's height vertices so many metres apart show.
    pub(in crate::waves) fn share_shown(&self, spacing: f32) -> f32 {
        let recipes = self.cascades.iter().map(|cascade| &cascade.ticks[1].recipe);
        let missing = recipes.map(|recipe| {
            let share = recipe.own.height / recipe.whole.height.max(f32::MIN_POSITIVE);
            (share * (1.0 - shown(spacing, fade(recipe.cascade)))).powi(2)
        });
        1.0 - missing.sum::<f32>().sqrt()
    }

    #[inline(always)]
    fn resample_with<S: Simd>(
        &self,
        simd: S,
        [columns, rows]: [&[f64]; 2],
        spacings: &[f32],
        derivative: Derivative,
        out: &mut [Texel],
    ) {
        let finest = spacings.iter().fold(f32::INFINITY, |a, &b| if b < a { b } else { a });
        let mut footprints = [const { None }; SHAPING];
        for (cascade, field) in self.mixed().into_iter().enumerate() {
            let fade = fade(cascade);
            if let Some(field) = field.filter(|_| shown(finest, fade) > 0.0) {
                footprints[cascade].insert(Footprint::new(field, fade)).place(
                    simd,
                    SIDE as f64 / SIZES[cascade],
                    [columns, rows],
                    derivative,
                );
            }
        }
        let lines = out.chunks_exact_mut(columns.len()).zip(spacings.chunks_exact(columns.len()));
        for (row, (out, spacings)) in lines.enumerate() {
            let mut totals = [f32x16::splat(simd, 0.0); PATCH_SIDE];
            for footprint in footprints.iter_mut().flatten() {
                footprint.weigh_row(simd, row);
            }
            for footprint in footprints.iter().flatten() {
                footprint.add_row(simd, spacings, &mut totals);
            }
            for (texel, total) in out.iter_mut().zip(totals) {
                *texel = fold(total).to_array();
            }
        }
    }
}

impl<'a> Footprint<'a> {
    #[inline(always)]
    fn new(field: Stored<'a>, fade: f32) -> Self {
        let ([across, down, strip], [runs, starts, rows]) = Default::default();
        Self { across, down, strip, runs, run_count: 0, starts, rows, field, fade }
    }

    /// `density` is in texels to a metre.
    #[inline(always)]
    fn place<S: Simd>(
        &mut self,
        simd: S,
        density: f64,
        [columns, rows]: [&[f64]; 2],
        derivative: Derivative,
    ) {
        let mut end = i64::MIN;
        for (column, metres) in columns.iter().enumerate() {
            let cell;
            (cell, self.across[column]) =
                locate(simd, *metres, density, derivative == Derivative::ByX);
            if cell + 4 > end {
                end = end.max(cell) + 4;
                self.runs[self.run_count] = (end - 4) as usize;
                self.run_count += 1;
            }
            self.starts[column] = 4 * self.run_count - (end - cell) as usize;
        }
        for (row, metres) in rows.iter().enumerate() {
            let cell;
            (cell, self.down[row]) = locate(simd, *metres, density, derivative == Derivative::ByZ);
            self.rows[row] = cell as usize;
        }
    }

    #[inline(always)]
    fn weigh_row<S: Simd>(&mut self, simd: S, row: usize) {
        let (z, down) = (self.rows[row], self.down[row]);
        for (texels, x) in self.strip.iter_mut().zip(&self.runs[..self.run_count]) {
            *texels = weigh(&self.field.around(simd, *x, z), &down).to_array();
        }
    }

    #[inline(always)]
    fn add_row<S: Simd>(&self, simd: S, spacings: &[f32], totals: &mut [f32x16<S>; PATCH_SIDE]) {
        let mut shares = [0.0; PATCH_SIDE];
        for (share, spacing) in shares.iter_mut().zip(spacings) {
            *share = shown(*spacing, self.fade);
        }
        let strip = self.strip.as_flattened();
        for column in 0..PATCH_SIDE {
            let start = self.starts[column].min(4 * (PATCH_SIDE - 1));
            let texels = f32x16::from_slice(simd, &strip[4 * start..][..16]);
            let weights = f32x16::load_array(simd, self.across[column]) * shares[column];
            totals[column] = texels.mul_add(weights, totals[column]);
        }
    }
}

/// How much less of a cascade is drawn for each metre between vertices.
fn fade(cascade: usize) -> f32 {
    FULL_VERTICES / ladder::longest_wave(cascade) as f32
}

#[inline(always)]
fn shown(spacing: f32, fade: f32) -> f32 {
    (2.0 - spacing * fade).clamp(0.0, 1.0)
}

/// The cell that a coordinate is in, and the weights of the value or of its rate by the metre.
#[inline(always)]
fn locate<S: Simd>(simd: S, metres: f64, density: f64, is_rate: bool) -> (i64, [f32; 16]) {
    let texels = metres * density;
    let (value, rate) = weights(simd, (texels - texels.floor()) as f32);
    (texels.floor() as i64, if is_rate { rate * density as f32 } else { value }.to_array())
}
