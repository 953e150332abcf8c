//! Depth-limited breaking, and the skewed and asymmetric wave profile of Abreu and others (2010).
//!
//! At eight points, the wave group's envelope is limited by the depth, and the local wave is then peaked
//! and tilted forward.

use std::{f32::consts::TAU, ops::Mul};

use fearless_simd::{f32x8, prelude::*};

use super::{
    Lanes, PointLanes, SurfFrame,
    frame::TrainStatistics,
    load,
    rays::{BREAKING_LAG, SHALLOWEST},
    sample::{BedSample, HIGH_GROUND},
};
use crate::waves::GRAVITY;

/// A wave breaks at a height of 0.78 times the depth. That is shared between crest and trough.
const CREST: f32 = 0.48;
const TROUGH: f32 = 0.30;

/// The most that the trains' amplitude can be, over the depth. It leaves some room for chop.
const BREAKING: f32 = 0.33;

/// The depth whose shallowness is a half. `surface.wesl` has the same.
const SHALLOW_METRES: f32 = 3.0;

/// The open water at each point.
#[derive(Default)]
pub(crate) struct Open {
    pub height: Lanes,
    /// The part of the height that comes from a sea's short waves.
    pub chop: Lanes,
    /// The metres between a mesh's vertices. Surf that is too short for them fades out.
    pub spacing: Lanes,
}

pub(crate) struct Surf {
    pub height: Lanes,
    /// What is left of the open water's long waves, of its chop, and of ripples: from 0 to 1.
    pub long: Lanes,
    pub chop: Lanes,
    pub ripples: Lanes,
    /// The trains' slope along `x` and `z`, ignoring the slow change of their envelope.
    pub slope: [Lanes; 2],
    /// The trains' velocity at the surface.
    pub velocity: [Lanes; 3],
    pub wavenumber: Lanes,
    pub foam: Lanes,
    /// From 1 at the waterline toward 0 in deep water.
    pub shallowness: Lanes,
    influence: Lanes,
}

impl Surf {
    /// Whether the bed affects a point. If not, leave it alone, so its bits are the same in any batch.
    #[inline(always)]
    pub fn is_felt(&self, lane: usize) -> bool {
        self.influence[lane] > 0.0
    }
}

impl SurfFrame {
    /// The surf at the points, or `None` if all are in open water.
    #[inline(always)]
    pub(crate) fn surf<S: Simd>(&self, simd: S, points: &PointLanes, open: &Open) -> Option<Surf> {
        Some(shape(simd, &self.sample_bed(simd, points)?, open, self.typical))
    }
}

#[inline(always)]
fn shape<S: Simd>(simd: S, bed: &BedSample<S>, open: &Open, typical: TrainStatistics) -> Surf {
    let one = f32x8::splat(simd, 1.0);
    let (depth, sill) = (bed.depth.max(0.0), bed.sill.max(0.0));
    let [sum, by_x, by_z] = bed.sums;
    let (sum, by_x, by_z) =
        (Complex(sum[0], sum[1]), Complex(by_x[0], by_x[1]), Complex(by_z[0], by_z[1]));

    // The envelope: unbroken, then limited by any reef on the way, then by the local depth.
    let unbroken = sum.norm().sqrt().max(1e-9);
    let arriving = unbroken.min(sill * BREAKING);
    let lag = (sill - depth).clamp(0.0, BREAKING_LAG * TAU / typical.wavenumber);
    let on_land = (bed.depth * HIGH_GROUND.recip() + 1.0).clamp(0.0, 1.0);
    let swash = (unbroken * 0.3).min(lag * 0.2) * on_land;
    let (amplitude, _) = saturate(arriving, (depth * BREAKING).max(swash));
    let strain = arriving / (depth * BREAKING).max(0.005);

    let wavenumber =
        one * typical.wavenumber / (depth.max(SHALLOWEST) * typical.wavenumber).min(1.0).sqrt();
    let coarseness = load(simd, open.spacing) * wavenumber * TAU.recip();
    let shown = coarseness.mul_add(-4.0, 2.0).clamp(0.0, 1.0);
    let peaking = (strain * 0.7).min(0.55) * coarseness.mul_add(-10.0, 2.0).clamp(0.0, 1.0);
    let lean = smoothstep(strain, 0.4, 1.1);
    let bend = Complex((lean * lean).mul_add(-0.5, 1.0), lean * -0.85) * peaking;
    let per_unbroken = one / unbroken;
    let turn = sum * per_unbroken;
    let (profile, rate) = skewed_profile(turn, bend);
    let scale = amplitude * shown * per_unbroken;
    let rate = rate * scale;

    let shelter = (sill * (0.39 / typical.amplitude)).min(bed.gain * 0.88_f32.recip()).min(1.0);
    let long = bed.open * shelter;
    let chop = shelter.mul_add(0.55, 0.45) * (depth * (0.1 / typical.chop.max(1e-6))).min(1.0);
    let total = (load(simd, open.height) - load(simd, open.chop)) * long
        + chop * load(simd, open.chop)
        + profile * amplitude * shown;
    let room = total.simd_gt(0.0).select(one * CREST, one * TROUGH) * depth;
    let (height, compliance) = saturate(total, room.max(swash * 1.6));

    // Foam is thickest at the front of a broken wave, and thins behind it.
    let trail = Complex(one * 0.27, one * -0.75);
    let front = (skewed_profile(turn, trail).0 - trail.0 + 1.0) * 0.5;
    let front = (front - 0.4).mul_add(shown, 0.4);
    let foam = smoothstep(strain, 0.6, 1.1)
        * (arriving * 8.0).min(1.0)
        * (front * front * front).mul_add(0.85, 0.24);

    let influence = smoothstep(bed.influence, 0.0, 1.0);
    let (own, frequency) = (influence * compliance, typical.angular_frequency);
    let surge = influence * scale * (GRAVITY as f32 / frequency.max(0.01));
    Surf {
        height: toward(influence, load(simd, open.height), height),
        long: toward(influence, one, long * compliance),
        chop: toward(influence, one, chop),
        ripples: toward(influence, one, (bed.depth * 10.0).clamp(0.0, 1.0)),
        slope: [(-(rate * by_x).1 * own).to_array(), (-(rate * by_z).1 * own).to_array()],
        velocity: [
            (by_x.0 * surge).to_array(),
            ((rate * sum).1 * own * frequency).to_array(),
            (by_z.0 * surge).to_array(),
        ],
        wavenumber: wavenumber.to_array(),
        foam: (foam * influence).to_array(),
        shallowness: (influence * SHALLOW_METRES / (depth + SHALLOW_METRES)).to_array(),
        influence: influence.to_array(),
    }
}

#[inline(always)]
fn toward<S: Simd>(influence: f32x8<S>, from: f32x8<S>, to: f32x8<S>) -> Lanes {
    (to - from).mul_add(influence, from).to_array()
}

/// A wave with no mean that still spans 2 from trough to crest, and its derivative by `turn`.
///
/// A real `bend` peaks its crests, and an imaginary one leans them. It is the Möbius map
/// `turn / (1 - bend · turn)`, which takes the unit circle to another circle.
#[inline(always)]
fn skewed_profile<S: Simd>(turn: Complex<S>, bend: Complex<S>) -> (f32x8<S>, Complex<S>) {
    let one = f32x8::splat(turn.0.simd, 1.0);
    let product = bend * turn;
    let conjugate = Complex(one - product.0, product.1);
    let inverse = conjugate * (one / conjugate.norm());
    let scale = one - bend.norm();
    ((turn * inverse).0 * scale, inverse * inverse * scale)
}

/// Leaves a value alone until it nears a limit that it never passes. Also gives the derivative.
#[inline(always)]
fn saturate<S: Simd>(value: f32x8<S>, limit: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let ratio = (value / limit.max(1e-9)).clamp(-100.0, 100.0);
    let fourth = (ratio * ratio) * (ratio * ratio);
    let inverse = f32x8::splat(value.simd, 1.0) / fourth.mul_add(fourth, 1.0);
    let factor = inverse.sqrt().sqrt().sqrt();
    (ratio * factor * limit, factor * inverse)
}

#[inline(always)]
fn smoothstep<S: Simd>(value: f32x8<S>, start: f32, end: f32) -> f32x8<S> {
    let t = ((value - start) * (end - start).recip()).clamp(0.0, 1.0);
    t * t * t.mul_add(-2.0, 3.0)
}

#[derive(Clone, Copy)]
struct Complex<S: Simd>(f32x8<S>, f32x8<S>);

impl<S: Simd> Complex<S> {
    /// The squared length.
    #[inline(always)]
    fn norm(self) -> f32x8<S> {
        self.0 * self.0 + self.1 * self.1
    }
}

impl<S: Simd> Mul for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

impl<S: Simd> Mul<f32x8<S>> for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f32x8<S>) -> Self {
        Self(self.0 * scale, self.1 * scale)
    }
}
