//! Waves that things make, with the dispersion of real water.
//!
//! A field is one complex number for each node of a grid. The real part is the height, and the
//! imaginary part is the water's motion, scaled so that the squared length is the energy. Every wave
//! in it then only turns, by `exp(-iωt)`, so a tick is an FFT, a product and an FFT back, and is exact
//! (Tessendorf, *eWave*, 2014). All else that a tick does multiplies by at most 1, so no setting can
//! make a field blow up.
//!
//! ```text
//! splashes, hulls ─► RippleField ─► RippleHeights ─► RippleFrame ─► points and vertices
//!                    its state      two ticks' heights
//! ```

mod field;
mod frame;
mod grid;
mod heights;
mod propagator;

pub(crate) use field::{HullFootprint, RippleField};
pub(crate) use frame::RippleFrame;
pub(crate) use grid::{RATE, RippleGrid};
pub(crate) use propagator::Medium;
#[cfg(feature = "render")]
pub(crate) use {frame::FieldView, grid::SIDE};
