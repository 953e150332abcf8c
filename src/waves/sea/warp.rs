//! Domain warping: a fixed, gentle distortion that keeps an endless sea's cascades from repeating.
//!
//! One cascade can hold three quarters of a sea's variance, and would bring the same waves back
//! every 193 m. The warp shifts the water by tens of metres over kilometres, so that they come back
//! out of step, and it changes a wavelength by about 4%.
//!
//! It is made of stationary, purely horizontal waves of the first cascade. So it costs nothing to draw,
//! and a query inverts it with the rest of the horizontal displacement.

use std::{f64::consts::TAU, sync::LazyLock};

use bevy::math::{DVec2, FloatExt, IVec2, Vec2};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::cascades::{SIDE, SIZES};
use crate::waves::phase::{sin_cos, to_turns};

/// The warp's crests across the first cascade, along `x` and `z`. The long waves hide the second
/// cascade's period, and the short ones those of the later cascades.
const LONG: [[i32; 2]; 6] = [[2, 0], [2, 1], [1, 2], [0, 3], [1, -2], [3, -1]];
const SHORT: [[i32; 2]; 6] = [[11, 1], [7, 6], [5, 11], [1, -9], [7, -10], [8, -5]];

/// The root mean square stretch of the water along an axis, from each set.
const STRAINS: [f64; 2] = [0.036, 0.02];

/// Shifts the water by `radius · (cos θ, sin θ)`, or its mirror image, where `θ = k · q + phase`.
#[derive(Clone, Copy)]
pub(super) struct WarpWave {
    pub crests: IVec2,
    /// Along `x` and `z`.
    pub radii: [f32; 2],
    pub phase: f64,
}

pub(super) static WARP_WAVES: LazyLock<Vec<WarpWave>> = LazyLock::new(|| {
    let sets = [LONG, SHORT].into_iter().zip(STRAINS);
    let waves = sets.flat_map(|(set, strain)| set.map(|crests| (IVec2::from(crests), strain)));
    let wave = |((crests, strain), index): ((IVec2, f64), u32)| {
        let wavenumber = TAU * crests.as_dvec2().length() / SIZES[0];
        let radius = (2.0 * strain / (LONG.len() as f64).sqrt() / wavenumber) as f32;
        let mirror = if index % 2 == 0 { 1.0 } else { -1.0 };
        WarpWave { crests, radii: [radius, mirror * radius], phase: f64::from(index * index) }
    };
    waves.zip(0..).map(wave).collect()
});

/// The warp by itself, for finding where the lattice lies.
pub(crate) struct Warp {
    level: Level,
    wavevectors: [[f64; 16]; 2],
    phases: [f64; 16],
    radii: [[f32; 16]; 2],
}

impl Warp {
    #[cfg(feature = "render")]
    /// The most that [`shift`](Self::shift) changes along an axis, from the middle of a square of
    /// side 1 to any of it.
    pub const STRAIN: f32 = 0.14;

    pub fn get() -> &'static Self {
        static WARP: LazyLock<Warp> = LazyLock::new(|| {
            fn lanes<T: Default>(of: impl Fn(&WarpWave) -> T) -> [T; 16] {
                std::array::from_fn(|lane| WARP_WAVES.get(lane).map(&of).unwrap_or_default())
            }
            Warp {
                level: Level::new(),
                wavevectors: [0, 1]
                    .map(|axis| lanes(|wave| TAU * f64::from(wave.crests[axis]) / SIZES[0])),
                phases: lanes(|wave| wave.phase),
                radii: [0, 1].map(|axis| lanes(|wave| wave.radii[axis])),
            }
        });
        &WARP
    }

    /// How far from its lattice coordinates the water rests.
    pub fn shift(&self, lattice: DVec2) -> Vec2 {
        dispatch!(self.level, simd => self.sum(simd, lattice))
    }

    /// The lattice coordinates of the water that rests at `rest`, to about a millimetre.
    pub fn undo(&self, rest: DVec2) -> DVec2 {
        (0..6).fold(rest, |lattice, _| rest - self.shift(lattice).as_dvec2())
    }

    /// The share by which the warp squeezes an area. It changes so slowly that a coarse table serves.
    #[inline]
    pub fn compression(lattice: DVec2) -> f32 {
        static TABLE: LazyLock<Vec<f32>> = LazyLock::new(|| {
            let at = |index: usize| {
                let (lattice, warp) = (
                    DVec2::new((index % SIDE) as f64, (index / SIDE) as f64)
                        * (SIZES[0] / SIDE as f64),
                    Warp::get(),
                );
                let rate = |axis: usize| {
                    (warp.shift(lattice + DVec2::AXES[axis])
                        - warp.shift(lattice - DVec2::AXES[axis]))[axis]
                        / 2.0
                };
                -(rate(0) + rate(1))
            };
            (0..SIDE * SIDE).map(at).collect()
        });
        let texels = lattice * (SIDE as f64 / SIZES[0]);
        let (first, share) = (texels.floor().as_i64vec2(), texels.fract_gl().as_vec2());
        let at = |x: i64, z: i64| {
            TABLE[(first.y + z) as usize % SIDE * SIDE + (first.x + x) as usize % SIDE]
        };
        at(0, 0).lerp(at(1, 0), share.x).lerp(at(0, 1).lerp(at(1, 1), share.x), share.y)
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, lattice: DVec2) -> Vec2 {
        let mut turns = [0.0; 16];
        for (lane, turns) in turns.iter_mut().enumerate() {
            let along =
                self.wavevectors[0][lane] * lattice.x + self.wavevectors[1][lane] * lattice.y;
            *turns = to_turns(along + self.phases[lane]);
        }
        let (sin, cos) = sin_cos(simd, f32x16::load_array(simd, turns));
        let x = cos * f32x16::load_array(simd, self.radii[0]);
        let z = sin * f32x16::load_array(simd, self.radii[1]);
        Vec2::new(x.reduce_sum(), z.reduce_sum())
    }
}

/// A lookup table from rest positions to lattice coordinates, good to 10 cm.
pub(super) struct InverseWarp(Box<[[Vec2; SIDE]; SIDE]>);

impl InverseWarp {
    pub fn get() -> &'static Self {
        static TABLE: LazyLock<InverseWarp> = LazyLock::new(|| {
            let back = |x: usize, z: usize| {
                let rest = DVec2::new(x as f64, z as f64) * (SIZES[0] / SIDE as f64);
                (Warp::get().undo(rest) - rest).as_vec2()
            };
            let rows: Box<[_]> = (0..SIDE).map(|z| std::array::from_fn(|x| back(x, z))).collect();
            InverseWarp(rows.try_into().expect("there are `SIDE` rows"))
        });
        &TABLE
    }

    /// Interpolates the offset at a point given in texels of the first cascade.
    #[inline(always)]
    pub fn at(&self, Vec2 { x, y: z }: Vec2) -> Vec2 {
        let (left, top) = (x.floor(), z.floor());
        let row = |z: i32| {
            let (row, left) = (&self.0[z as usize % SIDE], left as i32);
            (row[left as usize % SIDE], row[(left + 1) as usize % SIDE])
        };
        let ((a, b), (c, d)) = (row(top as i32), row(top as i32 + 1));
        a.lerp(b, x - left).lerp(c.lerp(d, x - left), z - top)
    }
}
