//! Depth-limited breaking, and the skewed and asymmetric wave profile of Abreu and others (2010).
//!
//! At eight points, the wave group's envelope is limited by the depth, and the local wave is then peaked
//! and tilted forward.

use std::f32::consts::TAU;

use fearless_simd::{f32x8, prelude::*};

use super::{
    PointLanes, SurfFrame,
    complex::Complex,
    depth_map::HIGH_GROUND,
    load,
    rays::{BREAKING_LAG, SHALLOWEST},
    sample::BedSample,
    train::TrainStatistics,
};
use crate::waves::GRAVITY;

/// A wave breaks at a height of 0.78 times the depth. That is shared between crest and trough.
const CREST: f32 = 0.48;
const TROUGH: f32 = 0.30;

/// The most that the trains' amplitude can be, over the depth. It leaves some room for chop.
const BREAKING: f32 = 0.33;

/// The depth whose shallowness is a half. `surface.wesl` has the same.
const SHALLOW_METRES: f32 = 3.0;

/// Water whose trains have this gain, or more, is not sheltered at all.
pub(super) const EXPOSED: f32 = 0.88;

/// The vertex spacings, in metres, over which a mesh ceases to show that chop dies in the shallows. The shader
/// then has its gain as a measure of shelter alone.
const SHALLOWS_FADE: [f32; 2] = [5.0, 10.0];

/// The heights of the open water's long waves, and of a sea's short ones.
#[derive(Clone, Copy)]
pub(crate) struct Open<S: Simd> {
    pub long: f32x8<S>,
    pub chop: f32x8<S>,
}

/// What the bed changes at eight points. In open water it is all zeros.
#[derive(Clone, Copy)]
pub(crate) struct Surf<S: Simd> {
    /// What is added to the long waves' height.
    pub lift: f32x8<S>,
    /// The shares that are lost of the long waves, of the chop and of ripples.
    pub losses: [f32x8<S>; 3],
    /// The trains' slope along `x` and `z`.
    pub slope: [f32x8<S>; 2],
    /// The trains' velocity at the surface, and their wavenumber.
    pub velocity: [f32x8<S>; 3],
    pub wavenumber: f32x8<S>,
    pub foam: f32x8<S>,
    /// From 1 at the waterline toward 0 in deep water.
    pub shallowness: f32x8<S>,
}

impl<S: Simd> Surf<S> {
    /// Part of the way to another. Where the two are the same, so are its bits.
    #[inline(always)]
    fn ease(&mut self, to: &Self, share: f32) {
        #[inline(always)]
        fn ease<S: Simd, const N: usize>(from: [&mut f32x8<S>; N], to: [f32x8<S>; N], share: f32) {
            for (from, to) in from.into_iter().zip(to) {
                *from = (to - *from).mul_add(share, *from);
            }
        }
        ease(
            [&mut self.lift, &mut self.foam, &mut self.shallowness],
            [to.lift, to.foam, to.shallowness],
            share,
        );
        ease(self.losses.each_mut(), to.losses, share);
        ease(self.slope.each_mut(), to.slope, share);
        ease(self.velocity.each_mut(), to.velocity, share);
        self.wavenumber = self.wavenumber.max(to.wavenumber);
    }

    #[inline(always)]
    fn none(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        let ([lift, wavenumber, foam, shallowness], [losses, velocity]) =
            ([zero; 4], [[zero; 3]; 2]);
        Self { lift, losses, slope: [zero; 2], velocity, wavenumber, foam, shallowness }
    }
}

impl SurfFrame {
    /// The surf at the points, or `None` if all are in open water.
    // It is large, and has several callers.
    #[inline(never)]
    pub(crate) fn surf<S: Simd>(
        &self,
        simd: S,
        points: &PointLanes,
        open: Open<S>,
    ) -> Option<Surf<S>> {
        simd.vectorize(
            #[inline(always)]
            || self.eased_surf(simd, points, open),
        )
    }

    #[inline(always)]
    fn eased_surf<S: Simd>(&self, simd: S, points: &PointLanes, open: Open<S>) -> Option<Surf<S>> {
        let mut result: Option<Surf<S>> = None;
        for (is_new, frame) in
            [false, true].into_iter().zip(&self.coasts).take(1 + usize::from(self.share > 0.0))
        {
            let mut surf = None;
            if let Some(frame) = frame
                && let Some(bed) = frame.sample_bed(simd, points)
            {
                surf = Some(shape(&bed, open, load(simd, points.spacing), frame.trains.typical));
            }
            if !is_new {
                result = surf;
            } else if result.is_some() || surf.is_some() {
                result
                    .get_or_insert(Surf::none(simd))
                    .ease(&surf.unwrap_or(Surf::none(simd)), self.share);
            }
        }
        result
    }
}

#[inline(always)]
fn shape<S: Simd>(
    bed: &BedSample<S>,
    open: Open<S>,
    spacing: f32x8<S>,
    typical: TrainStatistics,
) -> Surf<S> {
    let one = f32x8::splat(spacing.simd, 1.0);
    let (depth, sill, [sum, by_x, by_z]) = (bed.depth.max(0.0), bed.sill.max(0.0), bed.sums);

    // The envelope: unbroken, then limited by any reef on the way, then by the local depth.
    let unbroken = sum.norm().sqrt().max(1e-9);
    let arriving = unbroken.min(sill * BREAKING);
    let lag = (sill - depth).clamp(0.0, BREAKING_LAG * TAU / typical.wavenumber);
    let on_land = (bed.depth * HIGH_GROUND.recip() + 1.0).clamp(0.0, 1.0);
    let swash = (unbroken * 0.3).min(lag * 0.2) * on_land;
    let amplitude = arriving * saturation(arriving, (depth * BREAKING).max(swash)).0;
    let strain = arriving / (depth * BREAKING).max(0.005);

    let wavenumber =
        one * typical.wavenumber / (depth.max(SHALLOWEST) * typical.wavenumber).min(1.0).sqrt();
    let coarseness = spacing * wavenumber * TAU.recip();
    let shown = coarseness.mul_add(-4.0, 2.0).clamp(0.0, 1.0);
    let peaking = (strain * 0.7).min(0.55) * coarseness.mul_add(-10.0, 2.0).clamp(0.0, 1.0);
    let lean = smoothstep(strain, 0.4, 1.1);
    let bend = Complex((lean * lean).mul_add(-0.5, 1.0), lean * -0.85) * peaking;
    let per_unbroken = one / unbroken;
    let turn = sum * per_unbroken;
    let (profile, rate) = skewed_profile(turn, bend);
    let scale = amplitude * shown * per_unbroken;
    let rate = rate * scale;

    let shelter = (sill * typical.per_sill).min(bed.gain * EXPOSED.recip()).min(1.0);
    let long = (one - bed.shoaled) * shelter;
    // Behind land, the chop is what has got round it and what the wind has raised since.
    let chop = sill.mul_add(typical.chop_per_sill, shelter * shelter).min(1.0).sqrt()
        * (depth * (0.1 / typical.chop)).min(1.0).max(smoothstep(
            spacing,
            SHALLOWS_FADE[0],
            SHALLOWS_FADE[1],
        ));
    let (trains, chop_height) = (profile * amplitude * shown, open.chop * chop);
    let total = open.long * long + chop_height + trains;
    let room = total.simd_gt(0.0).select(one * CREST, one * TROUGH) * depth;
    let (kept, compliance) = saturation(total, room.max(swash * 1.6));
    let lift = open.long * (long * kept - 1.0) + chop_height * (kept - 1.0) + trains * kept;

    // Foam is thickest at the front of a broken wave, and thins behind it.
    let trail = Complex(one * 0.27, one * -0.75);
    let front = (skewed_profile(turn, trail).0 - trail.0 + 1.0) * 0.5;
    let front = (front - 0.4).mul_add(shown, 0.4);
    let foam = smoothstep(strain, 0.6, 1.1)
        * (arriving * 8.0).min(1.0)
        * (front * front * front).mul_add(0.85, 0.24);

    let (influence, frequency) = (bed.influence, typical.angular_frequency);
    let (own, surge) =
        (influence * compliance, influence * scale * (GRAVITY as f32 / frequency.max(0.01)));
    let ripples = (bed.depth * 10.0).clamp(0.0, 1.0);
    Surf {
        lift: lift * influence,
        losses: [
            (one - long * compliance) * influence,
            (one - chop) * influence,
            (one - ripples) * influence,
        ],
        slope: [-(rate * by_x).1 * own, -(rate * by_z).1 * own],
        velocity: [by_x.0 * surge, (rate * sum).1 * own * frequency, by_z.0 * surge],
        wavenumber,
        foam: foam * influence,
        shallowness: influence * SHALLOW_METRES / (depth + SHALLOW_METRES),
    }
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

/// The factor that leaves a value alone until it nears a limit that it never passes, and the product's derivative.
#[inline(always)]
fn saturation<S: Simd>(value: f32x8<S>, limit: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    // The eighth power must stay finite.
    let ratio = value / limit.max(value.abs().mul_add(1e-4, 1e-9));
    let fourth = (ratio * ratio) * (ratio * ratio);
    let inverse = f32x8::splat(value.simd, 1.0) / fourth.mul_add(fourth, 1.0);
    let factor = inverse.sqrt().sqrt().sqrt();
    (factor, factor * inverse)
}

#[inline(always)]
fn smoothstep<S: Simd>(value: f32x8<S>, start: f32, end: f32) -> f32x8<S> {
    let t = ((value - start) * (end - start).recip()).clamp(0.0, 1.0);
    t * t * t.mul_add(-2.0, 3.0)
}
