//! Where a body is: its outline or its course, and how it lies among the others.

mod chart;
mod course;
mod mouth;
mod outline;
mod polygon;
mod shape;
mod spline;

use std::sync::Arc;

use bevy::prelude::*;

pub(crate) use chart::Chart;
pub(super) use chart::draw as draw_chart;
pub(crate) use course::{Course, Place};
pub(crate) use mouth::{Joint, Mouths};
pub(super) use mouth::{Measured, join as join_rivers, part as part_rivers};
pub(crate) use outline::Outline;
#[cfg(feature = "render")]
pub(crate) use polygon::Polygon;
pub use shape::{Overlap, RiverPoint, WaterShape};

use super::limits::{SIZE, SettingError, check};

/// A [`WaterShape`] that has been checked, and made quick to search.
#[derive(Clone)]
pub(crate) enum Plan {
    Endless,
    Bounded(Outline),
    River(Arc<Course>),
}

/// Polygons and rivers are the same only if one is a clone of the other.
impl PartialEq for Plan {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Endless, Self::Endless) => true,
            (Self::Bounded(a), Self::Bounded(b)) => a == b,
            (Self::River(a), Self::River(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Plan {
    pub(super) fn new(shape: &WaterShape) -> Result<Self, SettingError> {
        let plan = match shape {
            WaterShape::Endless => Self::Endless,
            WaterShape::Rectangle { size } => {
                check("size.x", size.x, SIZE)?;
                check("size.y", size.y, SIZE)?;
                Self::Bounded(Outline::Rectangle(*size / 2.0))
            }
            WaterShape::Circle { radius } => {
                check("radius", *radius, SIZE.start() / 2.0..=SIZE.end() / 2.0)?;
                Self::Bounded(Outline::Circle(*radius))
            }
            WaterShape::Polygon { outline, holes } => {
                Self::Bounded(Outline::Polygon(Arc::new(polygon::Polygon::new(outline, holes)?)))
            }
            WaterShape::River { points } => Self::River(Arc::new(Course::new(points)?)),
        };
        if let Some(bounds) = plan.bounds() {
            check("size().x", bounds.width(), SIZE)?;
            check("size().y", bounds.height(), SIZE)?;
        }
        Ok(plan)
    }

    /// Before any stretch. Endless water has none.
    pub fn bounds(&self) -> Option<Rect> {
        match self {
            Self::Endless => None,
            Self::Bounded(outline) => Some(outline.bounds()),
            Self::River(course) => Some(course.bounds),
        }
    }

    /// A river's course is in real metres, so it takes the stretch in. An outline is read through it.
    pub(super) fn stretched(self, stretch: Vec3) -> Self {
        match self {
            Self::River(course) if !course.has_stretch(stretch) => {
                Self::River(Arc::new(course.stretched(stretch)))
            }
            plan => plan,
        }
    }

    pub fn river(&self) -> Option<&Arc<Course>> {
        if let Self::River(course) = self { Some(course) } else { None }
    }

    pub fn outline(&self) -> Option<&Outline> {
        if let Self::Bounded(outline) = self { Some(outline) } else { None }
    }
}
