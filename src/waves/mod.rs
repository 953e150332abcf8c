//! Sums of sine and Gerstner waves, and spectral [`Sea`]s: pure maths, with no ECS and no GPU.
//!
//! A game rarely needs this module, since [`WaterQuery`](crate::WaterQuery) and the mesh both read
//! it. Its sums of placed waves are public for tools that want those without an `App`.
//!
//! # Placed waves
//!
//! The water that rests at the horizontal point `p` is found, at time `t`, at
//!
//! ```text
//! θ = k · p − ω t + phase
//! (x, z) = p + Σ sway · k/|k| · cos θ
//!      y =     Σ amplitude · sin θ + lift
//! ```
//!
//! `sway` is the horizontal amplitude. At zero a wave is a sine. Equal to the amplitude, it gives
//! Gerstner's trochoid, whose water moves in circles. [`WaveSum`] limits the total sway so that the
//! surface never folds, and adds the `lift` that keeps the mean level at zero.
//!
//! Phases are reduced in `f64`, and only then are sines taken in `f32`. So the surface is as
//! accurate after a thousand hours, or far from its origin, as at the start.
//!
//! ```
//! use bevy::math::{DVec2, UVec2, Vec2};
//! use bevy_swell::waves::{Grid, GridSampler, Wave, WaveSum};
//!
//! let swell = Wave { wavelength: 20.0, amplitude: 0.5, steepness: 1.0, ..Wave::default() };
//! let sum = WaveSum::new([swell.harmonic(100.0)]);
//!
//! let grid = Grid::centred(Vec2::splat(40.0), UVec2::splat(64));
//! let mut positions = vec![[0.0; 3]; grid.vertices()];
//! GridSampler::default().fill(&sum, 12.5, &grid, &mut positions, None);
//!
//! let [x, y, z] = positions[100];
//! let point = sum.point_over(DVec2::new(x.into(), z.into()), 12.5);
//! assert!((point.height - y).abs() < 1e-4);
//! ```

pub(crate) mod fade;
mod grid;
pub(crate) mod ground;
mod harmonic;
mod open;
pub(crate) mod phase;
mod point;
pub(crate) mod ripples;
pub(crate) mod sea;
pub(crate) mod shore;
mod spline;
mod sum;
mod terms;
#[cfg(test)]
mod tests;
mod wave;

pub use grid::{Grid, GridSampler};
pub use harmonic::Harmonic;
pub(crate) use open::OpenWaves;
pub use point::SurfacePoint;
pub(crate) use point::decay;
pub use sea::{Sea, Spectrum, Swell};
pub use sum::WaveSum;
#[cfg(feature = "render")]
pub(crate) use terms::Terms;
pub use wave::{GRAVITY, Pace, Wave};
