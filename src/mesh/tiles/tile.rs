//! One tile, and how tiles are laid out in a mesh.

/// The tiles in a page: few enough for 16-bit indices, and for an idle page to be cheap to draw.
pub(in crate::mesh) const PAGE_TILES: usize = 64;

/// A square of the lattice, whose side is the finest tile's times `2^level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    pub level: u8,
    pub x: i64,
    pub z: i64,
}

/// For each odd vertex on a tile's edge: the even one before it, itself, and the even one after.
///
/// Against a coarser tile that vertex lies on the other's edge, but only to within rounding, which
/// would leave pinholes. So each has a triangle of no area to seal it, with a vertex of its own that
/// is folded away while the neighbour is as fine.
pub(in crate::mesh) fn seams(cells: usize) -> impl Iterator<Item = [usize; 3]> {
    let side = cells + 1;
    let edges = [(0, 1), (cells * side, 1), (0, side), (cells, side)];
    edges.into_iter().flat_map(move |(first, step)| {
        (1..cells).step_by(2).map(move |odd| [odd - 1, odd, odd + 1].map(|i| first + i * step))
    })
}
