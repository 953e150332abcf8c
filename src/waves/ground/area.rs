//! A horizontal box in `f64`, for places far from the origin.

use bevy::math::{DAffine2, DVec2, Rect};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    /// Larger than any world, and still finite.
    pub const ALL: Self = Self { min: DVec2::splat(-1e15), max: DVec2::splat(1e15) };

    pub fn around(centre: DVec2, half_size: DVec2) -> Self {
        Self { min: centre - half_size, max: centre + half_size }
    }

    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn inflated(self, metres: f64) -> Self {
        Self { min: self.min - metres, max: self.max + metres }
    }

    /// The box around this one once it is transformed.
    pub fn transformed(self, transform: DAffine2) -> Self {
        let half_size = transform.matrix2.abs() * self.size() / 2.0;
        Self::around(transform.transform_point2(self.centre()), half_size)
    }

    /// Measured from `origin`. Rounding keeps numbers in order, so the box loses no point that it holds.
    pub fn measured_from(self, origin: DVec2) -> Rect {
        Rect { min: (self.min - origin).as_vec2(), max: (self.max - origin).as_vec2() }
    }

    pub fn distance(self, point: DVec2) -> f64 {
        point.distance(point.clamp(self.min, self.max))
    }
}

impl From<Rect> for Area {
    fn from(Rect { min, max }: Rect) -> Self {
        let [min, max] = [min, max].map(|it| it.as_dvec2().clamp(Self::ALL.min, Self::ALL.max));
        Self { min, max }
    }
}

impl From<Area> for Rect {
    fn from(area: Area) -> Self {
        area.measured_from(DVec2::ZERO)
    }
}
