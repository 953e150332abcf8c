//! Shoaling, refraction, shelter, breaking and swash over a bed, by linear wave theory with depth-limited
//! heights.
//!
//! ```text
//! Seafloor ─► TileBed ──► RayTable ──► Block ──────► SurfFrame ─► Surf
//!             depths and  one train,   all trains,   at one       at eight
//!             barriers    traced       and the bed   time         points
//! ```
//!
//! An FFT needs one depth, so over shallows the open water's long waves give way to a few *trains* of
//! eight waves each. Every wave's phase and height over the bed are traced once, and kept in a table. A
//! placed wave is traced as it is. A sea is traced at fixed bins of frequency and direction, so weather
//! changes only their amplitudes, and the crests do not slide.
//!
//! Tables cover the tiles of up to three nested [grids](grid), which are fixed in the body's frame. Each tile
//! takes its incoming waves from the coarser grid, as a coastal forecast's do. Only what is read is traced.
//!
//! Surf changes heights alone, and moves no water sideways. So meshes and queries run the same code.

mod block;
mod breakers;
mod coast;
mod complex;
mod depth_map;
mod frame;
mod grid;
mod history;
mod inflow;
mod lanes;
mod node;
mod rays;
mod sample;
mod surf;
mod tables;
mod tile_bed;
mod train;

pub(crate) use coast::Coast;
pub(crate) use frame::SurfFrame;
pub(crate) use history::CoastHistory;
#[cfg(feature = "render")]
pub(crate) use lanes::store_columns;
pub(crate) use lanes::{LANES, PointLanes, columns};
use lanes::{Lanes, load};
pub(crate) use surf::{Open, Surf};
pub(crate) use train::Offshore;
