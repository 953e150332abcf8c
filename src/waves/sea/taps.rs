//! Cubic B-spline sampling of every cascade at one point of the lattice.

use bevy::math::{DVec2, Vec2};
use bytemuck::Zeroable;
use fearless_simd::{f32x8, f32x16, i32x8, prelude::*};

use super::{
    cascades::{SHAPING, SIDE, SIZES},
    field::{Texel, Texels, fold, weigh, weights},
};
use crate::waves::phase::fraction;

/// Texels to a metre, in the lanes of a [`TexelCoords`].
const DENSITIES: [f32; 2 * SHAPING] = {
    let (mut densities, mut lane) = ([0.0; 2 * SHAPING], 0);
    while lane < densities.len() {
        densities[lane] = (SIDE as f64 / SIZES[lane % SHAPING]) as f32;
        lane += 1;
    }
    densities
};

/// A point of the lattice, in each cascade's texels: along `x` for all, then along `z`.
#[derive(Clone, Copy)]
pub(super) struct TexelCoords([f32; 2 * SHAPING]);

impl TexelCoords {
    pub const ZERO: Self = Self([0.0; 2 * SHAPING]);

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

    /// The point in the first cascade's texels.
    #[inline(always)]
    pub fn first(&self) -> Vec2 {
        Vec2::new(self.0[0], self.0[SHAPING])
    }

    /// The cells and weights of the point that lies `offset` metres further on.
    #[inline(always)]
    pub fn taps<S: Simd>(&self, simd: S, offset: Vec2) -> Taps {
        let Vec2 { x, y: z } = offset;
        let densities = f32x8::load_array(simd, DENSITIES);
        let texels = f32x8::load_array(simd, [x, x, x, x, z, z, z, z]).mul_add(densities, self.0);
        let cells = texels.floor();
        let (across, down) = (texels - cells).split();
        let (down, down_rate) = weights(simd, f32x16::block_splat(down));
        Taps {
            down: down.to_array(),
            down_rate: (down_rate * f32x16::block_splat(densities.split().0)).to_array(),
            cells: cells.to_int::<i32x8<S>>().to_array(),
            across: across.to_array(),
        }
    }
}

/// Which texels of each cascade shape a point, and how much.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub(super) struct Taps {
    /// The rows' weights and their rates by the metre, with a lane for each cascade.
    down: [f32; 16],
    down_rate: [f32; 16],
    cells: [i32; 2 * SHAPING],
    /// How far across its cell the point is.
    across: [f32; SHAPING],
}

impl Taps {
    /// The sum of the first cascades' fields.
    #[inline(always)]
    pub fn value<S: Simd>(&self, simd: S, fields: &[Option<impl Texels>]) -> Texel {
        let mut value = f32x16::splat(simd, 0.0);
        for (cascade, field) in (0..SHAPING).zip(fields) {
            let Some(field) = field else { continue };
            let row = weigh(&self.rows(simd, field, cascade), &self.down, cascade);
            value = row.mul_add(weights(simd, self.across[cascade]).0, value);
        }
        fold(value).to_array()
    }

    /// The sum, and its derivatives by `x` and by `z`.
    #[inline(always)]
    pub fn value_and_rates<S: Simd>(
        &self,
        simd: S,
        fields: &[Option<impl Texels>; SHAPING],
    ) -> [Texel; 3] {
        let [mut value, mut by_x, mut by_z] = [f32x16::splat(simd, 0.0); 3];
        for (cascade, field) in fields.iter().enumerate() {
            let Some(field) = field else { continue };
            let (rows, (across, rate)) =
                (self.rows(simd, field, cascade), weights(simd, self.across[cascade]));
            let row = weigh(&rows, &self.down, cascade);
            value = row.mul_add(across, value);
            by_x = row.mul_add(rate * DENSITIES[cascade], by_x);
            by_z = weigh(&rows, &self.down_rate, cascade).mul_add(across, by_z);
        }
        [fold(value).to_array(), fold(by_x).to_array(), fold(by_z).to_array()]
    }

    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S, field: &impl Texels, cascade: usize) -> [f32x16<S>; 4] {
        field.around(simd, self.cells[cascade] as usize, self.cells[SHAPING + cascade] as usize)
    }
}
