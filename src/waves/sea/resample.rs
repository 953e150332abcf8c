//! Separable B-spline resampling of the sea at every vertex of a small rectangular patch.
//!
//! A row of the patch first blends the four rows of texels around it, four texels to a vector. Each
//! vertex then takes one load and one multiplication for a cascade.

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x4, f32x16, prelude::*};

use super::{
    SeaFrame,
    cascades::{self, SHAPING, SIDE, SIZES},
    field::{StoredTexels, Texel, Texels, fold, weigh, weights},
};

/// The most vertices along a side of a patch.
pub(crate) const PATCH_SIDE: usize = 17;

/// A cascade is drawn in full with so many vertices to its longest wave, and not at all with half.
const FULL_VERTICES: f32 = 6.0;

/// Whether to sample the displacement or one of its derivatives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Derivative {
    None,
    ByX,
    ByZ,
}

/// Vectors of four texels in the widest strip: the tiles in which a cascade fades span nearly all of it.
const STRIP: usize = SIDE / 4 + 2;

/// Each cascade's weights for a patch. It is reused, since clearing it costs a tenth of a patch.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct ResampleScratch([CascadeWeights; SHAPING]);

#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct CascadeWeights {
    /// The weights of each column and of each row.
    across: [[f32; 16]; PATCH_SIDE],
    down: [[f32; 16]; PATCH_SIDE],
    /// The weighed texels of an even row and of an odd one, from the vector `first` of the field's.
    strips: [[[f32; 16]; STRIP]; 2],
    first: usize,
    len: usize,
    /// Where each column's texels start in a strip, and each row's in the field.
    starts: [u8; PATCH_SIDE],
    rows: [u8; PATCH_SIDE],
}

impl SeaFrame {
    /// Adds to `out` the displacement at the lattice coordinates `columns` by `rows`, row by row.
    ///
    /// A cascade fades out where `spacings`, the metres between vertices around each, are too wide
    /// for it. A vertex has the same bits in any patch.
    pub(crate) fn resample(
        &self,
        lattice: [&[f64]; 2],
        spacings: &[f32],
        derivative: Derivative,
        scratch: &mut ResampleScratch,
        out: &mut [Texel],
    ) {
        dispatch!(self.synthesis.level, simd => self.resample_with(simd, lattice, spacings, derivative, scratch, out));
    }

    /// The share of the sea's height that a mesh with this vertex spacing shows.
    pub(crate) fn share_shown(&self, spacing: f32) -> f32 {
        let spectra = self.cascades.iter().map(|cascade| &cascade.ticks[1].spectrum);
        let missing = spectra.map(|spectrum| {
            let share = spectrum.own.height / spectrum.whole.height.max(f32::MIN_POSITIVE);
            (share * (1.0 - shown(spacing, fade(spectrum.cascade)))).powi(2)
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
        ResampleScratch(scratch): &mut ResampleScratch,
        out: &mut [Texel],
    ) {
        // Positive floats are in the order of their bits, and that vectorises.
        let bits = spacings.iter().map(|spacing| spacing.to_bits());
        let [finest, widest] =
            [bits.clone().min(), bits.max()].map(|bits| f32::from_bits(bits.unwrap_or(0)));
        // A cascade that is too fine for the patch has only finer ones after it.
        let count = (0..SHAPING).take_while(|cascade| shown(finest, fade(*cascade)) > 0.0).count();
        let fields = &self.mixed()[..count];
        for (cascade, (cascade_weights, field)) in scratch.iter_mut().zip(fields).enumerate() {
            cascade_weights.place(simd, SIDE as f64 / SIZES[cascade], [columns, rows], derivative);
            if let Some(field) = field {
                cascade_weights.weigh_row(simd, *field, 0);
            }
        }
        let lines = out.chunks_exact_mut(columns.len()).zip(spacings.chunks_exact(columns.len()));
        for (row, (out, spacings)) in lines.enumerate() {
            let mut totals = [f32x16::splat(simd, 0.0); PATCH_SIDE];
            for (cascade, (cascade_weights, field)) in scratch.iter_mut().zip(fields).enumerate() {
                let Some(field) = field else { continue };
                // Work a row ahead, since a load that straddles two recent stores would stall.
                if row + 1 < rows.len() {
                    cascade_weights.weigh_row(simd, *field, row + 1);
                }
                let fade = fade(cascade);
                if shown(widest, fade) == 1.0 {
                    cascade_weights.add_row(simd, row, &[1.0; PATCH_SIDE], &mut totals);
                } else {
                    let mut shares = [0.0; PATCH_SIDE];
                    for (share, spacing) in shares.iter_mut().zip(spacings) {
                        *share = shown(*spacing, fade);
                    }
                    cascade_weights.add_row(simd, row, &shares, &mut totals);
                }
            }
            for (texel, total) in out.iter_mut().zip(totals) {
                *texel = (fold(total) + f32x4::load_array(simd, *texel)).to_array();
            }
        }
    }
}

impl CascadeWeights {
    /// Computes the cells and weights of a patch's columns and rows. `density` is in texels a metre.
    #[inline(always)]
    fn place<S: Simd>(
        &mut self,
        simd: S,
        density: f64,
        [columns, rows]: [&[f64]; 2],
        derivative: Derivative,
    ) {
        let first = (columns[0] * density).floor() as i64 & !3;
        for (column, metres) in columns.iter().enumerate() {
            let cell;
            (cell, self.across[column]) =
                locate(simd, *metres, density, derivative == Derivative::ByX);
            self.starts[column] = (cell - first) as u8;
        }
        self.first = first as usize / 4;
        self.len = (usize::from(self.starts[columns.len() - 1]) + 4).div_ceil(4);
        for (row, metres) in rows.iter().enumerate() {
            let cell;
            (cell, self.down[row]) = locate(simd, *metres, density, derivative == Derivative::ByZ);
            self.rows[row] = cell as u8;
        }
    }

    #[inline(always)]
    fn weigh_row<S: Simd>(&mut self, simd: S, field: StoredTexels, row: usize) {
        let (z, down) = (self.rows[row].into(), self.down[row]);
        for (index, texels) in self.strips[row % 2].iter_mut().enumerate().take(self.len) {
            let x = self.first.wrapping_add(index).wrapping_mul(4);
            *texels = weigh(&field.around(simd, x, z), &down, 0).to_array();
        }
    }

    #[inline(always)]
    fn add_row<S: Simd>(
        &self,
        simd: S,
        row: usize,
        shares: &[f32; PATCH_SIDE],
        totals: &mut [f32x16<S>; PATCH_SIDE],
    ) {
        let strip = self.strips[row % 2].as_flattened();
        for column in 0..PATCH_SIDE {
            let start = usize::from(self.starts[column]) % SIDE;
            let texels = f32x16::from_slice(simd, &strip[4 * start..][..16]);
            let weights = f32x16::load_array(simd, self.across[column]) * shares[column];
            totals[column] = texels.mul_add(weights, totals[column]);
        }
    }
}

/// How much less of a cascade is drawn for each metre between vertices.
#[inline(always)]
fn fade(cascade: usize) -> f32 {
    FULL_VERTICES / cascades::longest_wave(cascade) as f32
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
