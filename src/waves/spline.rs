//! The uniform cubic B-spline, which interpolates the sea, the ripples and the surf's frequency bins.

use bevy::math::Vec4;

/// The coefficients of `t³`, `t²`, `t` and 1, with a lane for each of the four weights.
pub(super) const TERMS: [Vec4; 4] = [
    Vec4::new(-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0),
    Vec4::new(0.5, -1.0, 0.5, 0.0),
    Vec4::new(-0.5, 0.0, 0.5, 0.0),
    Vec4::new(1.0 / 6.0, 2.0 / 3.0, 1.0 / 6.0, 0.0),
];

/// The four weights at `t` of the way across a cell.
#[inline(always)]
pub(super) fn weights(t: f32) -> Vec4 {
    let [a, b, c, d] = TERMS;
    ((a * t + b) * t + c) * t + d
}

/// The derivatives of the weights with respect to `t`.
#[inline(always)]
pub(super) fn rates(t: f32) -> Vec4 {
    let [a, b, c, _] = TERMS;
    (a * (3.0 * t) + b * 2.0) * t + c
}
