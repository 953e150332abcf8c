//! What a bed does to waves: they shorten, turn, steepen, break, and wash up the beach.
//!
//! ```text
//! HeightGrid ─► Shoal ─► rays ─► SurfFrame ─► Surf
//! the ground    under    traced  at one       at eight
//!               a body   once    time         points
//! ```
//!
//! An FFT needs one depth, so over shallows the open water's long waves give way to a few *trains* of
//! eight waves each. Every wave's phase and height over the bed are traced once, and kept in a table.
//! A placed wave carries on as itself. A sea carries on as the rungs of a fixed ladder of frequencies
//! and directions, so weather changes only their amplitudes, and the surf does not swim.
//!
//! Surf changes heights alone, and moves no water sideways. So meshes and queries run the same code.

mod frame;
mod lanes;
mod ray_grid;
mod rays;
mod relief;
mod shoal;
mod shoals;
mod soundings;
mod surf;
mod train;

pub(crate) use frame::SurfFrame;
pub(crate) use lanes::{LANES, PointLanes};
use lanes::{Lanes, load};
pub(crate) use relief::HeightGrid;
pub(crate) use shoal::Shoal;
pub(crate) use shoals::Shoals;
pub(crate) use surf::Open;
