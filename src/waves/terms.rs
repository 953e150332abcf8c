//! The eight numbers that every kernel sums over the waves.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;

/// What a wave adds to the surface and to its derivatives by the rest position, or their totals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Terms<T> {
    /// The vertical displacement, which multiplies `sin θ`.
    pub height: T,
    /// The displacement in `x` and `z`, which multiplies `cos θ`.
    pub shift: [T; 2],
    /// The gradient of the height, which multiplies `cos θ`.
    pub slope: [T; 2],
    /// The identity minus the horizontal Jacobian, as `xx`, `xz` and `zz`. It multiplies `sin θ`.
    pub compression: [T; 3],
}

// Spelled out, since `array::map` is not always inlined, and vector code that is not inlined loses
// its instruction set.
impl<T: Copy> Terms<T> {
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self { height: value, shift: [value; 2], slope: [value; 2], compression: [value; 3] }
    }

    #[inline(always)]
    pub fn zip<U: Copy, R>(&self, other: &Terms<U>, f: impl Fn(T, U) -> R) -> Terms<R> {
        Terms {
            height: f(self.height, other.height),
            shift: [f(self.shift[0], other.shift[0]), f(self.shift[1], other.shift[1])],
            slope: [f(self.slope[0], other.slope[0]), f(self.slope[1], other.slope[1])],
            compression: [
                f(self.compression[0], other.compression[0]),
                f(self.compression[1], other.compression[1]),
                f(self.compression[2], other.compression[2]),
            ],
        }
    }

    #[inline(always)]
    pub fn map<R>(&self, f: impl Fn(T) -> R) -> Terms<R> {
        self.zip(
            self,
            #[inline(always)]
            |value, _| f(value),
        )
    }

    /// Adds a wave to these totals. Slope and compression are left alone unless `DERIVATIVES`.
    #[inline(always)]
    pub fn add<S: Simd, const DERIVATIVES: bool>(&mut self, wave: &Self, sin: T, cos: T)
    where
        T: SimdFloat<S>,
    {
        self.height = wave.height.mul_add(sin, self.height);
        self.shift[0] = wave.shift[0].mul_add(cos, self.shift[0]);
        self.shift[1] = wave.shift[1].mul_add(cos, self.shift[1]);
        if DERIVATIVES {
            self.slope[0] = wave.slope[0].mul_add(cos, self.slope[0]);
            self.slope[1] = wave.slope[1].mul_add(cos, self.slope[1]);
            self.compression[0] = wave.compression[0].mul_add(sin, self.compression[0]);
            self.compression[1] = wave.compression[1].mul_add(sin, self.compression[1]);
            self.compression[2] = wave.compression[2].mul_add(sin, self.compression[2]);
        }
    }
}

impl<T> Terms<T>
where
    T: Copy
        + Add<Output = T>
        + Add<f32, Output = T>
        + Sub<Output = T>
        + Mul<Output = T>
        + Neg<Output = T>,
{
    /// The cross product of the surface's two tangents, which points up. Its `y` is the
    /// determinant of the Jacobian.
    #[inline(always)]
    pub fn normal(&self) -> [T; 3] {
        let ([slope_x, slope_z], [xx, xz, zz]) = (self.slope, self.compression);
        let (stretch_x, stretch_z) = (-xx + 1.0, -zz + 1.0);
        [
            -(slope_x * stretch_z + slope_z * xz),
            stretch_x * stretch_z - xz * xz,
            -(slope_z * stretch_x + slope_x * xz),
        ]
    }
}
