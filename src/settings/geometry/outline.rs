//! The edge of a level body.

use std::sync::Arc;

use bevy::prelude::*;

use super::polygon::Polygon;

/// In the shape's own metres, before any stretch.
#[derive(Clone)]
pub(crate) enum Outline {
    /// Half its size.
    Rectangle(Vec2),
    Circle(f32),
    Polygon(Arc<Polygon>),
}

impl PartialEq for Outline {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Polygon(a), Self::Polygon(b)) => Arc::ptr_eq(a, b),
            _ => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
                    && self.bounds() == other.bounds()
            }
        }
    }
}

impl Outline {
    pub fn is_rectangle(&self) -> bool {
        matches!(self, Self::Rectangle(_))
    }

    pub fn bounds(&self) -> Rect {
        match self {
            Self::Rectangle(half) => Rect::from_center_half_size(Vec2::ZERO, *half),
            Self::Circle(radius) => Rect::from_center_half_size(Vec2::ZERO, Vec2::splat(*radius)),
            Self::Polygon(polygon) => polygon.bounds,
        }
    }

    pub fn area(&self) -> f32 {
        match self {
            Self::Rectangle(half) => 4.0 * half.element_product(),
            Self::Circle(radius) => Circle::new(*radius).area(),
            Self::Polygon(polygon) => polygon.area,
        }
    }

    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        match self {
            Self::Rectangle(half) => point.abs().cmple(*half).all(),
            Self::Circle(radius) => point.length_squared() <= radius * radius,
            Self::Polygon(polygon) => polygon.contains(point),
        }
    }

    /// A weight that goes smoothly from 0 on the edge to 1 at `feather` metres in, and its gradient. `None` outside.
    #[inline]
    pub fn feathered(&self, point: Vec2, feather: f32) -> Option<(f32, Vec2)> {
        // Smoothstep, and its derivative.
        let ease = |inside: f32, feather: f32| {
            let t = (inside / feather).min(1.0);
            (t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t) / feather)
        };
        self.contains(point).then(|| match self {
            Self::Rectangle(half) => {
                let [(x, by_x), (z, by_z)] = [0, 1]
                    .map(|axis| ease(half[axis] - point[axis].abs(), feather.min(half[axis])));
                (x * z, -point.signum() * Vec2::new(by_x * z, by_z * x))
            }
            Self::Circle(radius) => {
                let (weight, rate) = ease(radius - point.length(), feather.min(*radius));
                (weight, -point.normalize_or_zero() * rate)
            }
            Self::Polygon(polygon) => {
                let inward = point - polygon.nearest(point);
                let (weight, rate) = ease(inward.length(), feather);
                (weight, inward.normalize_or_zero() * rate)
            }
        })
    }

    /// The point of the edge that is nearest to one outside.
    #[cfg(feature = "render")]
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        match self {
            Self::Rectangle(half) => point.clamp(-*half, *half),
            Self::Circle(radius) => point.clamp_length_max(*radius),
            Self::Polygon(polygon) => polygon.nearest(point),
        }
    }
}
