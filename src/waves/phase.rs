//! SIMD sines and cosines of large angles: range reduction in `f64`, then a Taylor series in `f32`.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;

/// An angle in radians as a fraction of a turn, from -0.5 to 0.5.
#[inline(always)]
pub(crate) fn to_turns(angle: f64) -> f32 {
    fraction(angle * (1.0 / TAU))
}

/// The signed distance from the nearest whole number.
#[inline(always)]
pub(super) fn fraction(turns: f64) -> f32 {
    // A sum this large has no bits for a fraction, so adding rounds. Unlike `round`, that
    // vectorises on every target.
    const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
    (turns - ((turns + ROUNDER) - ROUNDER)) as f32
}

/// The sine and cosine of angles from -0.5 to 0.5 turns, within 3e-7.
#[inline(always)]
pub(crate) fn sin_cos<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, turns: V) -> (V, V) {
    // Both are reflected into a quarter turn either side of zero, where one polynomial serves.
    let to_peak = V::splat(simd, 0.25) - turns.abs();
    let to_zero = V::splat(simd, 0.25) - to_peak.abs();
    (quarter_sine(simd, to_zero.copysign(turns)), quarter_sine(simd, to_peak))
}

/// Taylor's series of `sin(2π x)` to the 11th power, for `|x| <= 0.25`.
#[inline(always)]
fn quarter_sine<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, x: V) -> V {
    const TERMS: [f32; 6] = {
        let (mut terms, mut term, mut i) = ([0.0; 6], TAU, 0);
        while i < terms.len() {
            terms[i] = term as f32;
            term *= -TAU * TAU / ((2 * i + 2) * (2 * i + 3)) as f64;
            i += 1;
        }
        terms
    };
    let [a, b, c, d, e, f] = TERMS;
    let square = x * x;
    let high = V::splat(simd, f).mul_add(square, e).mul_add(square, d);
    high.mul_add(square, c).mul_add(square, b).mul_add(square, a) * x
}
