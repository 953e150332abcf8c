//! The uniform cubic B-spline, through which the sea, the ripples and the surf's ladder are all read.

use bevy::math::Vec4;

/// The terms in `t³`, `t²`, `t` and 1, for each of its four weights.
pub(super) const TERMS: [[f32; 4]; 4] = [
    [-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0],
    [0.5, -1.0, 0.5, 0.0],
    [-0.5, 0.0, 0.5, 0.0],
    [1.0 / 6.0, 2.0 / 3.0, 1.0 / 6.0, 0.0],
];

/// At `t` of the way across a cell.
#[inline(always)]
pub(super) fn weights(t: f32) -> Vec4 {
    let [a, b, c, d] = const { columns() };
    ((a * t + b) * t + c) * t + d
}

/// Those of the weights, by `t`.
#[inline(always)]
pub(super) fn rates(t: f32) -> Vec4 {
    let [a, b, c, _] = const { columns() };
    (a * (3.0 * t) + b * 2.0) * t + c
}

const fn columns() -> [Vec4; 4] {
    let [a, b, c, d] = TERMS;
    [Vec4::from_array(a), Vec4::from_array(b), Vec4::from_array(c), Vec4::from_array(d)]
}
