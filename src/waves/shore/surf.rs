//! The water over a bed, at eight points.
//!
//! At each point the trains are summed as one complex number, with a lane for each wave. Its length is
//! the height of the passing group, and its angle is the way through the passing wave. Then, with a lane
//! for each point, the length is limited by the depth, and the angle is bent into the peaked and
//! leaning profile of Abreu and others (2010).

use std::{
    f32::consts::TAU,
    ops::{Mul, Sub},
};

use bevy::math::{DVec2, Vec2};
use fearless_simd::{f32x8, prelude::*};

use super::{
    LANES, Lanes, Shore,
    frame::Typical,
    load,
    rays::{LAG, SHALLOWEST},
};
use crate::waves::{GRAVITY, phase::sin_cos};

/// A wave breaks at a height of 0.78 times the depth. That is shared between crest and trough.
const CREST: f32 = 0.48;
const TROUGH: f32 = 0.30;

/// The most that the trains' amplitude can be, over the depth. It leaves some room for chop.
const BREAKING: f32 = 0.33;

/// No swash gets to land that is so many metres up.
const HIGH_GROUND: f32 = 3.0;

/// The open water at each point.
#[derive(Default)]
pub(in crate::waves) struct Open {
    pub height: Lanes,
    /// The part of that which is a sea's short waves.
    pub chop: Lanes,
    /// The metres between a mesh's vertices. Surf that is too short for them fades out.
    pub spacing: Lanes,
}

pub(in crate::waves) struct Surf {
    pub height: Lanes,
    /// What is left of the open water's long waves, of its chop, and of ripples: from 0 to 1.
    pub long: Lanes,
    pub chop: Lanes,
    pub ripples: Lanes,
    /// The trains' own, along `x` and `z`. It leaves out the slow change of their height.
    pub slope: [Lanes; 2],
    /// The trains' own, at the surface, and their wavenumber.
    pub velocity: [Lanes; 3],
    pub wavenumber: Lanes,
    #[cfg_attr(not(feature = "render"), expect(dead_code))]
    pub foam: Lanes,
    felt: Lanes,
}

impl Surf {
    /// If not, the point is to be left as it is, so that it has the same bits beside any others.
    #[inline(always)]
    pub fn is_felt(&self, lane: usize) -> bool {
        self.felt[lane] > 0.0
    }

    /// The slope where the open water has `open`, of which `chop` is chop.
    #[inline(always)]
    pub fn slope_on(&self, lane: usize, open: Vec2, chop: Vec2) -> Vec2 {
        let own = Vec2::new(self.slope[0][lane], self.slope[1][lane]);
        own + (open - chop) * self.long[lane] + chop * self.chop[lane]
    }
}

/// What the bed and the tables say at each point. The means are by the waves' energy.
#[derive(Default)]
struct Soundings {
    depth: Lanes,
    /// How far the bed is felt at all.
    felt: Lanes,
    /// What is left of the open waves, but for any shelter.
    open: Lanes,
    gain: Lanes,
    sill: Lanes,
    /// The sum of the trains, and its rates by `x` and `z` over `i`.
    sums: [[Lanes; 2]; 3],
}

impl Shore {
    /// For up to [`LANES`] positions. `None` if they are all in open water.
    #[inline(always)]
    pub(in crate::waves) fn surf<S: Simd>(
        &self,
        simd: S,
        positions: &[DVec2],
        open: &Open,
    ) -> Option<Surf> {
        let mut soundings = Soundings::default();
        for (lane, position) in (0..LANES).zip(positions) {
            for (index, shoal) in self.shoals.iter().enumerate() {
                let (depth, felt) = shoal.sound(*position);
                if felt > 0.0 {
                    (soundings.depth[lane], soundings.felt[lane]) = (depth + self.tide, felt);
                    if depth + self.tide > -HIGH_GROUND {
                        self.sum_trains(simd, index, *position, &mut soundings, lane);
                    }
                    break;
                }
            }
        }
        if soundings.felt == [0.0; LANES] {
            return None;
        }
        Some(shape(simd, &soundings, open, self.typical))
    }

    #[inline(always)]
    fn sum_trains<S: Simd>(
        &self,
        simd: S,
        index: usize,
        position: DVec2,
        soundings: &mut Soundings,
        lane: usize,
    ) {
        let (shoal, zero) = (&self.shoals[index], f32x8::splat(simd, 0.0));
        let (net, density) = (shoal.net, shoal.net.cell.recip());
        let cells = ((position - net.origin).as_vec2() * density)
            .max(Vec2::ONE)
            .min((net.nodes.as_ivec2() - 2).as_vec2() - 1e-3);
        let corner = cells.as_ivec2();
        let (first, share) =
            (corner.y as usize * net.nodes.x + corner.x as usize, cells - corner.as_vec2());

        let [mut open, mut gain, mut sill] = [zero; 3];
        let mut sums = [[zero; 2]; 3];
        for passage in self.passages(index) {
            let [mut phase, mut by_x, mut by_z, mut gains, mut sills, mut shoaled] = [zero; 6];
            for (table, weight) in passage.tables.iter().flatten() {
                let nodes = &shoal.traced(table)[first..];
                let ([a, b], [c, d]) =
                    ([&nodes[0], &nodes[1]], [&nodes[net.nodes.x], &nodes[net.nodes.x + 1]]);
                let [here, across, down] =
                    bilinear(simd, [a.phase, b.phase, c.phase, d.phase], share);
                phase = here.mul_add(*weight, phase);
                (by_x, by_z) = (across.mul_add(*weight, by_x), down.mul_add(*weight, by_z));
                gains += bilinear(simd, [a.gain, b.gain, c.gain, d.gain], share)[0] * *weight;
                sills += bilinear(simd, [a.sill, b.sill, c.sill, d.sill], share)[0] * *weight;
                let corners = [a.shoaled, b.shoaled, c.shoaled, d.shoaled];
                shoaled += bilinear(simd, corners, share)[0] * *weight;
            }
            // A placed wave is in step with itself, and keeps its height. A sea keeps its energy.
            let (mut surf, mut left) = (shoaled, -shoaled + 1.0);
            if !passage.are_placed {
                surf *= (surf * surf).mul_add(-0.5, 1.5);
                left *= (left * left).mul_add(-0.5, 1.5);
            }
            open = left.mul_add(passage.shares, open);
            gain = gains.mul_add(passage.shares, gain);
            sill = sills.mul_add(passage.shares, sill);

            let turns = phase + load(simd, passage.phases);
            let (sin, cos) = sin_cos(simd, turns - (turns + 0.5).floor());
            let amplitudes = surf * gains * load(simd, passage.amplitudes);
            for (part, wave) in [amplitudes * sin, -amplitudes * cos].into_iter().enumerate() {
                sums[0][part] += wave;
                sums[1][part] = wave.mul_add(by_x, sums[1][part]);
                sums[2][part] = wave.mul_add(by_z, sums[2][part]);
            }
        }
        soundings.open[lane] = open.reduce_sum();
        soundings.gain[lane] = gain.reduce_sum();
        soundings.sill[lane] = sill.reduce_sum();
        for (which, scale) in [1.0, TAU * density, TAU * density].into_iter().enumerate() {
            soundings.sums[which][0][lane] = sums[which][0].reduce_sum() * scale;
            soundings.sums[which][1][lane] = sums[which][1].reduce_sum() * scale;
        }
    }
}

#[inline(always)]
fn shape<S: Simd>(simd: S, soundings: &Soundings, open: &Open, typical: Typical) -> Surf {
    let one = f32x8::splat(simd, 1.0);
    let (depth, sill) = (load(simd, soundings.depth).max(0.0), load(simd, soundings.sill).max(0.0));
    let [sum, by_x, by_z] = [0, 1, 2].map(
        #[inline(always)]
        |i| Complex(load(simd, soundings.sums[i][0]), load(simd, soundings.sums[i][1])),
    );

    // How high the group is: as it comes, as any reef has left it, and as this depth allows.
    let unbroken = sum.norm().sqrt().max(1e-9);
    let arriving = unbroken.min(sill * BREAKING);
    let lag = (sill - depth).clamp(0.0, LAG * TAU / typical.wavenumber);
    let on_land = (load(simd, soundings.depth) / HIGH_GROUND + 1.0).clamp(0.0, 1.0);
    let swash = (unbroken * 0.3).min(lag * 0.2) * on_land;
    let (amplitude, _) = saturate(arriving, (depth * BREAKING).max(swash));
    let strain = arriving / (depth * BREAKING).max(0.005);

    let wavenumber =
        one * typical.wavenumber / (depth.max(SHALLOWEST) * typical.wavenumber).min(1.0).sqrt();
    let coarseness = load(simd, open.spacing) * wavenumber / TAU;
    let shown = coarseness.mul_add(-4.0, 2.0).clamp(0.0, 1.0);
    let peaking = (strain * 0.7).min(0.55) * coarseness.mul_add(-10.0, 2.0).clamp(0.0, 1.0);
    let lean = smoothstep(strain, 0.4, 1.1);
    let bend = Complex((lean * lean).mul_add(-0.5, 1.0), lean * -0.85) * peaking;
    let turn = sum * (one / unbroken);
    let (profile, rate) = bent(turn, bend);
    let scale = amplitude * shown / unbroken;
    let rate = rate * scale;

    let shelter =
        (sill * (0.39 / typical.amplitude)).min(load(simd, soundings.gain) / 0.88).min(1.0);
    let long = load(simd, soundings.open) * shelter;
    let chop = shelter.mul_add(0.55, 0.45) * (depth * (0.1 / typical.chop.max(1e-6))).min(1.0);
    let total = (load(simd, open.height) - load(simd, open.chop)) * long
        + chop * load(simd, open.chop)
        + profile * amplitude * shown;
    let room = total.simd_gt(0.0).select(one * CREST, one * TROUGH) * depth;
    let (height, give) = saturate(total, room.max(swash * 1.6));

    // White at the front of a broken wave, thinning behind it.
    let trail = Complex(one * 0.27, one * -0.75);
    let front = (bent(turn, trail).0 - trail.0 + 1.0) * 0.5;
    let front = (front - 0.4).mul_add(shown, 0.4);
    let foam = smoothstep(strain, 0.6, 1.1)
        * (arriving * 8.0).min(1.0)
        * (front * front * front).mul_add(0.85, 0.24);

    let felt = smoothstep(load(simd, soundings.felt), 0.0, 1.0);
    let (own, frequency) = (felt * give, typical.angular_frequency);
    let surge = felt * scale * (GRAVITY as f32 / frequency.max(0.01));
    Surf {
        height: toward(felt, load(simd, open.height), height),
        long: toward(felt, one, long * give),
        chop: toward(felt, one, chop),
        ripples: toward(felt, one, (load(simd, soundings.depth) * 10.0).clamp(0.0, 1.0)),
        slope: [(-(rate * by_x).1 * own).to_array(), (-(rate * by_z).1 * own).to_array()],
        velocity: [
            (by_x.0 * surge).to_array(),
            ((rate * sum).1 * own * frequency).to_array(),
            (by_z.0 * surge).to_array(),
        ],
        wavenumber: wavenumber.to_array(),
        foam: (foam * felt).to_array(),
        felt: felt.to_array(),
    }
}

/// The value, and its rates along `x` and `z`.
#[inline(always)]
fn bilinear<S: Simd>(simd: S, [a, b, c, d]: [Lanes; 4], Vec2 { x, y: z }: Vec2) -> [f32x8<S>; 3] {
    let (a, c) = (load(simd, a), load(simd, c));
    let (near, far) = (load(simd, b) - a, load(simd, d) - c);
    let (upper, lower) = (near.mul_add(x, a), far.mul_add(x, c));
    [(lower - upper).mul_add(z, upper), (far - near).mul_add(z, near), lower - upper]
}

#[inline(always)]
fn toward<S: Simd>(felt: f32x8<S>, from: f32x8<S>, to: f32x8<S>) -> Lanes {
    (to - from).mul_add(felt, from).to_array()
}

/// A wave with no mean that still spans 2 from trough to crest, and its derivative by `turn`.
///
/// A real `bend` peaks its crests, and an imaginary one leans them. It is the Möbius map
/// `turn / (1 - bend · turn)`, which takes the unit circle to another circle.
#[inline(always)]
fn bent<S: Simd>(turn: Complex<S>, bend: Complex<S>) -> (f32x8<S>, Complex<S>) {
    let one = f32x8::splat(turn.0.simd, 1.0);
    let under = Complex(one, one * 0.0) - bend * turn;
    let over = Complex(under.0, -under.1) * (one / under.norm());
    let scale = one - bend.norm();
    ((turn * over).0 * scale, over * over * scale)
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

impl<S: Simd> Sub for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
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
