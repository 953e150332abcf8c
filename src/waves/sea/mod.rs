//! A random sea with a given spectrum, summed by FFT (Tessendorf, *Simulating Ocean Water*, 2001).
//!
//! ```text
//! Sea ─► Weather ─► Forecast ─► Recipe ─► Field ─► SeaFrame ─► points and patches
//!        its edits  any time    a tick    by FFT   three ticks
//! ```
//!
//! One FFT cannot span waves from centimetres to kilometres, so they are dealt out to a fixed
//! [`ladder`] of periodic cascades. Each is transformed eight times a second, and only if it is
//! read. In between, the sea is a B-spline: quadratic in time, and cubic in space. A B-spline damps
//! each wave by a known factor, which is divided out before the FFT, so heights are exact and
//! slopes and velocities are continuous.
//!
//! Fields are indexed by *lattice* coordinates: where the water rests, before a current has carried
//! it off and the [`warp`] has bent it.

mod breakers;
mod conditions;
mod cursor;
mod field;
mod frame;
pub(crate) mod ladder;
#[cfg(feature = "render")]
mod resample;
mod search;
mod settings;
mod spectrum;
mod synthesis;
mod tangents;
#[cfg(test)]
mod tests;
mod tick;
mod velocity;
pub(crate) mod warp;
mod weather;

pub(super) use breakers::Breakers;
pub(crate) use frame::SeaFrame;
#[cfg(feature = "render")]
pub(crate) use resample::PATCH_SIDE;
#[cfg(feature = "render")]
pub(super) use resample::{Derivative, Footprints};
pub(super) use search::SeaPoint;
pub use settings::{Sea, Spectrum, Swell};
#[cfg(feature = "render")]
pub(super) use tangents::Tangents;
#[cfg(feature = "render")]
pub(crate) use tick::Recipe;
pub(crate) use weather::{Forecast, MAX_LAG, MEMORY, Weather};
