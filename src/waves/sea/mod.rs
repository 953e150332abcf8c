//! A random sea with a given spectrum, summed by FFT (Tessendorf, *Simulating Ocean Water*, 2001).
//!
//! ```text
//! Sea ─► Weather ─► Forecast ─► CascadeSpectrum ─► Field ─► SeaFrame ─► points and patches
//!        its edits  any time    at a tick          by FFT   three ticks
//! ```
//!
//! One FFT cannot span waves from centimetres to kilometres, so they are split among a fixed set of
//! periodic [`cascades`]. Each is transformed at eight *ticks* a second, and only if it is read. In
//! between, the sea is a B-spline: quadratic in time, and cubic in space. A B-spline damps each wave by
//! a known factor, which is divided out before the FFT, so heights are exact and slopes and velocities
//! are continuous.
//!
//! Fields are indexed by *lattice* coordinates: where the water rests, before a current has carried
//! it off and the [`warp`] has bent it.

mod breakers;
mod cascade_spectrum;
pub(crate) mod cascades;
mod conditions;
mod field;
mod frame;
#[cfg(feature = "render")]
mod resample;
mod search;
mod settings;
mod spectrum;
mod synthesis;
mod tangents;
mod taps;
#[cfg(test)]
mod tests;
mod tick;
mod velocity;
pub(crate) mod warp;
mod weather;

pub(super) use breakers::Breakers;
pub(crate) use cascade_spectrum::CascadeSpectrum;
pub(crate) use frame::SeaFrame;
pub(crate) use search::SeaPoint;
pub use settings::{Sea, Spectrum, Swell};
pub(crate) use weather::{Forecast, Weather};
#[cfg(feature = "render")]
pub(crate) use {
    resample::{Derivative, PATCH_SIDE, ResampleScratch},
    tangents::Tangents,
};
