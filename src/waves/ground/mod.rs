//! The ground under the water, as a set of pieces that are fixed in the world.
//!
//! ```text
//! a mesh, or a block of a heightmap ─► Piece ─► Ground ─► Seafloor
//!                                      exact    an index  as one body lies on it
//! ```
//!
//! A piece keeps its own resolution, and never changes. So an edit costs the pieces that it replaces, and
//! whatever was computed from the pieces in an area holds for as long as their fingerprint does.

mod area;
mod index;
mod lattice;
mod node_grid;
mod piece;
mod seafloor;
mod sounding;
mod triangle_set;

pub(crate) use area::Area;
pub(crate) use index::Ground;
pub(crate) use lattice::Lattice;
pub(crate) use node_grid::NodeGrid;
pub(crate) use piece::Piece;
pub(crate) use seafloor::Seafloor;
