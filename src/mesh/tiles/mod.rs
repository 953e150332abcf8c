//! Continuous distance-dependent level of detail (CDLOD; Strugar, 2009) for endless water and large
//! lakes: a quadtree of square tiles that is finest near the cameras.
//!
//! A tile is split while it is nearer than a few of its own sides to any camera. Before it gives way
//! to its parent, its odd vertices slide onto the parent's triangles, so nothing pops and no edge
//! cracks (Strugar, *Continuous Distance-Dependent Level of Detail*, 2009). Vertices keep to the
//! sea's own lattice, so nothing swims.
//!
//! A copy to the GPU costs more than a tile's bytes do, so tiles live in the slots of a few large
//! meshes, the *pages*. A tile keeps its slot for as long as a camera sees it.

mod fill;
mod focus;
mod quality;
mod select;
mod slots;
mod tile;
mod tree;

pub use quality::WaterQuality;
pub(super) use tile::{PAGE_TILES, seams};
pub(super) use tree::Tiles;
