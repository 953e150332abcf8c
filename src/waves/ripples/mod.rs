//! Interactive ripples and wakes with the dispersion of real water (Tessendorf, *eWave*, 2014).
//!
//! A field is one complex number for each node of a grid. The real part is the height, and the imaginary
//! part is the water's motion, scaled so that the squared modulus is the energy. Every wave in it then
//! only rotates, by `exp(-iωt)`, so a tick is exactly an FFT, a product and an inverse FFT. All else in
//! a tick multiplies by at most 1, so no setting can make a field blow up.
//!
//! ```text
//! splashes, hulls ─► RippleField ─► RippleHeights ─► RippleFrame ─► points and vertices
//!                    the state      two ticks
//! ```

mod field;
mod frame;
mod grid;
mod heights;
mod land;
mod packed;
mod propagator;

pub(crate) use field::{HullFootprint, RippleField};
pub(crate) use frame::RippleFrame;
pub(crate) use grid::{RATE, RippleGrid};
pub(crate) use packed::PackedField;
pub(crate) use propagator::Medium;
#[cfg(feature = "render")]
pub(crate) use {frame::FieldView, grid::SIDE};
