//! A [`WaterShape`](super::WaterShape) once it has been checked and made quick to search.

mod checked;
mod outline;
mod polygon;
mod spline;

pub(crate) use checked::Geometry;
pub(crate) use outline::Outline;
#[cfg(feature = "render")]
pub(crate) use polygon::Polygon;
#[cfg(feature = "render")]
pub(crate) use spline::SECTIONS;
pub(crate) use spline::Section;
