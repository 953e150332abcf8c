//! Eight complex numbers side by side.

use std::ops::{Add, Mul};

use fearless_simd::{f32x8, prelude::*};

#[derive(Clone, Copy)]
pub(super) struct Complex<S: Simd>(pub f32x8<S>, pub f32x8<S>);

impl<S: Simd> Complex<S> {
    /// The squared length.
    #[inline(always)]
    pub fn norm(self) -> f32x8<S> {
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

impl<S: Simd> Add for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}
