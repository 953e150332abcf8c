//! Checks a shape, and gives the geometry that it stands for.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Outline, Section, polygon::Polygon, spline};
use crate::settings::{RiverPoint, SettingError, WaterShape, check, limits::SIZE};

/// In the shape's own metres, before its transform stretches it.
#[derive(Clone)]
pub(crate) enum Geometry {
    Endless,
    Outline(Outline),
    /// The sections across it, and the box around them.
    River(Arc<[Section]>, Rect),
}

impl Geometry {
    pub fn new(shape: &WaterShape) -> Result<Self, SettingError> {
        let geometry = match shape {
            WaterShape::Endless => Self::Endless,
            WaterShape::Rectangle { size } => {
                check("size.x", size.x, SIZE)?;
                check("size.y", size.y, SIZE)?;
                Self::Outline(Outline::Rectangle(*size / 2.0))
            }
            WaterShape::Circle { radius } => {
                check("radius", *radius, SIZE.start() / 2.0..=SIZE.end() / 2.0)?;
                Self::Outline(Outline::Circle(*radius))
            }
            WaterShape::Polygon { outline, holes } => {
                Self::Outline(Outline::Polygon(Arc::new(Polygon::new(outline, holes)?)))
            }
            WaterShape::River { points } => {
                let sections = spline::sections(points)?;
                let banks = sections
                    .iter()
                    .flat_map(|it| [it.centre.xz() - it.across, it.centre.xz() + it.across]);
                let bounds = banks.fold(Rect::EMPTY, |bounds, bank| bounds.union_point(bank));
                Self::River(sections.into(), bounds)
            }
        };
        if let Some(bounds) = geometry.bounds() {
            check("size().x", bounds.width(), SIZE)?;
            check("size().y", bounds.height(), SIZE)?;
        }
        Ok(geometry)
    }

    /// Endless water has none.
    pub fn bounds(&self) -> Option<Rect> {
        match self {
            Self::Endless => None,
            Self::Outline(outline) => Some(outline.bounds()),
            Self::River(_, bounds) => Some(*bounds),
        }
    }
}

impl WaterShape {
    /// The points that a river runs through, about six to a width, for carving its valley or steering
    /// down it. Any other shape has none, and nor has a river that would be refused.
    pub fn centre_line(&self) -> Vec<RiverPoint> {
        let Self::River { points } = self else { return Vec::new() };
        let point = |Section { centre, across, depth, speed }| RiverPoint {
            position: centre,
            width: 2.0 * across.length(),
            depth,
            speed,
        };
        spline::sections(points).unwrap_or_default().into_iter().map(point).collect()
    }

    /// The extent along `x` and `z`, in metres. That of endless water is infinite.
    pub fn size(&self) -> Vec2 {
        match self {
            Self::Rectangle { size } => *size,
            Self::Endless => Vec2::INFINITY,
            _ => self.bounds().map_or(Vec2::ZERO, |bounds| bounds.size()),
        }
    }

    /// The box around it. Endless water has none, and nor has a shape that would be refused.
    ///
    /// It checks the shape, which for a long river takes milliseconds.
    pub fn bounds(&self) -> Option<Rect> {
        Geometry::new(self).ok()?.bounds()
    }
}
