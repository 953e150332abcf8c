//! Each kind of [`Domain`], and the choice between them.

mod level;
mod river;

use std::sync::Arc;

use bevy::prelude::*;

use super::{course::Course, domain::Domain};
use crate::settings::geometry::Geometry;

/// `stretch` is the scale of the body's transform.
pub(super) fn new(geometry: &Geometry, stretch: Vec3) -> Arc<dyn Domain> {
    match geometry {
        Geometry::Endless => Arc::new(level::Endless),
        Geometry::Outline(outline) => {
            Arc::new(level::Bounded { outline: outline.clone(), stretch: stretch.xz() })
        }
        Geometry::River(sections, _) => {
            Arc::new(river::River(Arc::new(Course::new(sections, stretch))))
        }
    }
}
