//! The nested grids that waves are traced on, and how each is cut into tiles and blocks.
//!
//! ```text
//! │ apron │ band │    core    │ band │ apron │   what a tile is traced on
//!  0       0 ──► 1             1 ──► 0        0   its share of the result
//! ```
//!
//! Neighbouring tiles are traced apart and so differ a little. Across the band that they share, one fades
//! into the other. The origin is in the middle of a tile on every grid, so a small scene needs only that one.

use bevy::math::{DVec2, I64Vec2, Rect, UVec2};

use crate::waves::ground::{Area, NodeGrid};

/// The metres between the finest grid's nodes, unless the body is small.
const CELL: f64 = 4.0;

/// The most grids, and how many times wider each one's cells are than the last's.
const LEVELS: u8 = 3;
pub(super) const NESTING: i64 = 4;

/// Cells from one tile's middle to the next's, and along a block's side. A band is one block wide.
const TILE: i64 = 64;
pub(super) const BLOCK: i64 = 16;

/// The cells that are traced past a tile's bands. The coarsest grid has the most, since it starts from open sea.
const APRON: i64 = 4;
const OUTER_APRON: i64 = 32;

/// The metres past a piece of ground, along each axis, beyond which it cannot change the waves.
pub(super) const INFLUENCE: f64 = {
    let (tile, nesting) = ((TILE + BLOCK) as f64, NESTING as f64);
    CELL * ((tile + APRON as f64) * (1.0 + nesting)
        + (tile + OUTER_APRON as f64) * nesting * nesting)
};

/// The origin's offset in cells, so that piles which stand at round coordinates do not all fall on grid lines.
const OFFSET: DVec2 = DVec2::new(0.343, 0.402);

/// Positions are in the body's frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Grids {
    pub origin: DVec2,
    /// That of the finest, which is level 0.
    pub cell: f64,
    pub levels: u8,
    /// The body's box.
    pub bounds: Area,
}

/// A tile or a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Square {
    pub level: u8,
    pub index: I64Vec2,
}

/// A rectangle of one grid's nodes, with both its corners.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Window {
    pub level: u8,
    pub first: I64Vec2,
    pub last: I64Vec2,
}

impl Grids {
    /// A body gets just as many grids as it takes for one tile's core to hold it.
    pub fn new(bounds: Option<Rect>) -> Self {
        let bounds = bounds.map_or(Area::ALL, Area::from);
        let fitting = bounds.size().max_element() / (TILE - BLOCK - 2) as f64;
        let cell = fitting.min(CELL);
        let coarser = (fitting / cell).log(NESTING as f64).ceil() as u8;
        Self {
            origin: bounds.centre() + OFFSET * cell,
            cell,
            levels: LEVELS.min(coarser + 1),
            bounds,
        }
    }

    pub fn cell_at(&self, level: u8) -> f64 {
        self.cell * NESTING.pow(level.into()) as f64
    }

    pub fn is_coarsest(&self, level: u8) -> bool {
        level + 1 == self.levels
    }

    pub fn area(&self, Window { level, first, last }: Window) -> Area {
        let [min, max] =
            [first, last].map(|node| self.origin + node.as_dvec2() * self.cell_at(level));
        Area { min, max }
    }

    pub fn nodes(&self, window: Window) -> NodeGrid {
        NodeGrid {
            first: self.area(window).min,
            cell: DVec2::splat(self.cell_at(window.level)),
            nodes: window.size(),
        }
    }

    /// The nodes that a tile is traced on. Its edges are lines of the coarser grid. It is empty outside the body.
    pub fn traced(&self, tile: Square) -> Window {
        let apron = if self.is_coarsest(tile.level) { OUTER_APRON } else { APRON };
        let coarser = |corner: DVec2| (corner - self.origin) / self.cell_at(tile.level + 1);
        let first = (coarser(self.bounds.min) - 0.5).floor().as_i64vec2() * NESTING;
        let last = (coarser(self.bounds.max) + 0.5).ceil().as_i64vec2() * NESTING;
        tile.around((TILE + BLOCK) / 2 + apron).intersection(Window {
            level: tile.level,
            first,
            last,
        })
    }
}

impl Square {
    /// A tile's nodes that have any weight.
    pub fn blended(self) -> Window {
        self.around((TILE + BLOCK) / 2 - 1)
    }

    /// A tile's share of a node. The shares of all tiles add up to 1.
    pub fn weight(self, node: I64Vec2) -> f32 {
        let inside =
            ((TILE + BLOCK) / 2 - (node - self.index * TILE).abs()).min(I64Vec2::splat(BLOCK));
        inside.element_product() as f32 / (BLOCK * BLOCK) as f32
    }

    /// A block's nodes.
    pub fn block(self) -> Window {
        let middle = self.index * BLOCK;
        Window { level: self.level, first: middle - BLOCK / 2, last: middle + BLOCK / 2 }
    }

    fn around(self, cells: i64) -> Window {
        let middle = self.index * TILE;
        Window { level: self.level, first: middle - cells, last: middle + cells }
    }
}

impl Window {
    /// The number of nodes each way.
    pub fn size(self) -> UVec2 {
        (self.last - self.first + 1).max(I64Vec2::ZERO).as_uvec2()
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last), ..self }
    }

    /// Without its outer nodes.
    pub fn interior(self) -> Self {
        Self { first: self.first + 1, last: self.last - 1, ..self }
    }

    /// Its edges, at `-x`, `+x`, `-z` and `+z`.
    pub fn edges(self) -> [Self; 4] {
        let Self { first, last, .. } = self;
        [
            Self { last: last.with_x(first.x), ..self },
            Self { first: first.with_x(last.x), ..self },
            Self { last: last.with_y(first.y), ..self },
            Self { first: first.with_y(last.y), ..self },
        ]
    }

    /// The nodes of the next grid that it lies among.
    pub fn coarser(self) -> Self {
        let [first, last] = [self.first, self.last + (NESTING - 1)]
            .map(|it| it.div_euclid(I64Vec2::splat(NESTING)));
        Self { level: self.level + 1, first, last }
    }

    /// Row by row.
    pub fn nodes(self) -> impl Iterator<Item = I64Vec2> {
        let Self { first, last, .. } = self;
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z)))
    }

    /// The place in [`nodes`](Self::nodes) of the one that is nearest to `node`.
    #[inline]
    pub fn index(self, node: I64Vec2) -> usize {
        let node = node.min(self.last).max(self.first) - self.first;
        (node.y * (self.last.x - self.first.x + 1) + node.x) as usize
    }

    /// The tiles that have a share of any of its nodes.
    pub fn tiles(self) -> impl Iterator<Item = Square> {
        let reach = (TILE + BLOCK) / 2 - 1;
        let [first, last] = [self.first - reach + (TILE - 1), self.last + reach]
            .map(|it| it.div_euclid(I64Vec2::splat(TILE)));
        Self { first, last, ..self }.nodes().map(move |index| Square { level: self.level, index })
    }
}
