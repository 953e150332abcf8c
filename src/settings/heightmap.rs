//! Heights on a grid, which a game makes and edits.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use bevy::{math::DVec2, prelude::*};
use serde::{Deserialize, Serialize};

use super::{
    GreyLevels, SettingError, check,
    limits::{BED_POINTS, GROUND, SIZE},
};
use crate::waves::ground::{Ground, Lattice, Piece};

/// Cells along a side of the blocks that the heights are kept in. An edit copies those that it touches.
const BLOCK: u32 = 64;

/// The heights of a [`Bed`](super::Bed) in metres over the body's origin, on a grid around it.
///
/// Clones share their heights.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// let beach = Heightmap::from_fn(Vec2::splat(800.0), UVec2::splat(257), |at| at.x / 30.0)?;
/// let coast = Water { bed: Bed::Heights(beach), ..Water::ocean() };
/// # Ok::<_, BevyError>(())
/// ```
#[derive(Clone, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Heightmap(Arc<Blocks>);

struct Blocks {
    grid: PointGrid,
    /// Row by row. Neighbours both have the points on the edge between them.
    pieces: Vec<Arc<Piece>>,
    ground: Arc<Ground>,
    /// All the heights in one slice, if that has been asked for.
    joined: OnceLock<Vec<f32>>,
}

/// Where the points are.
#[derive(Clone, Copy, PartialEq)]
struct PointGrid {
    size: Vec2,
    points: UVec2,
}

impl Heightmap {
    /// Takes 2 to 4,097 `points` each way, over `size` metres, from a function of `(x, z)`.
    pub fn from_fn(
        size: Vec2,
        points: UVec2,
        height: impl Fn(Vec2) -> f32,
    ) -> Result<Self, SettingError> {
        let grid = PointGrid::new(size, points)?;
        let heights: Vec<_> =
            rows(UVec2::ZERO, points).map(|point| height(grid.position(point))).collect();
        Self::from_rows(grid, &heights)
    }

    /// From an image's first channel, as [`Bed::Image`](super::Bed::Image) reads a file.
    pub fn from_image(image: &Image, size: Vec2, heights: Vec2) -> Result<Self, SettingError> {
        Self::from_samples(&GreyLevels::of(image)?, size, heights)
    }

    pub(crate) fn from_samples(
        samples: &GreyLevels,
        size: Vec2,
        heights: Vec2,
    ) -> Result<Self, SettingError> {
        check_extent(size, heights)?;
        let heights: Vec<_> =
            samples.values.iter().map(|value| heights.x.lerp(heights.y, *value)).collect();
        Self::from_rows(PointGrid::new(size, samples.points)?, &heights)
    }

    fn from_rows(grid: PointGrid, heights: &[f32]) -> Result<Self, SettingError> {
        let count = grid.points.element_product() as usize;
        check("heights.len()", heights.len(), count..=count)?;
        let mut points = rows(UVec2::ZERO, grid.points).zip(heights);
        points.try_for_each(|(point, height)| grid.check_height(point, *height))?;
        let block = |block| grid.piece(block, |point| heights[index(point, grid.points)]);
        let pieces: Vec<_> = rows(UVec2::ZERO, grid.blocks()).map(block).collect();
        let ground = Arc::new(Ground::new(pieces.iter().cloned()));
        Ok(Self(Arc::new(Blocks { grid, pieces, ground, joined: OnceLock::new() })))
    }

    /// Changes the heights within a rectangle, by a function of `(x, z)` and the height there.
    ///
    /// If it gives any that is out of range, none is changed.
    pub fn edit(
        &mut self,
        area: Rect,
        height: impl Fn(Vec2, f32) -> f32,
    ) -> Result<(), SettingError> {
        let grid = self.0.grid;
        let cells = |corner: Vec2| (corner + grid.size / 2.0) / grid.cell().as_vec2();
        let first = cells(area.min).ceil().as_uvec2();
        let end = (cells(area.max).floor() + 1.0).as_uvec2().min(grid.points);
        let edits = rows(first, end).map(|point| {
            let height = height(grid.position(point), self.at(point));
            grid.check_height(point, height).map(|()| height)
        });
        let edits = edits.collect::<Result<Vec<_>, _>>()?;
        if edits.is_empty() {
            return Ok(());
        }
        let edited = |point: UVec2| {
            let is_edited = point.cmpge(first).all() && point.cmplt(end).all();
            if is_edited { edits[index(point - first, end - first)] } else { self.at(point) }
        };
        let (mut pieces, mut removed, mut added) = (self.0.pieces.clone(), Vec::new(), Vec::new());
        for block in
            rows(grid.block_of(first.saturating_sub(UVec2::ONE)), grid.block_of(end - 1) + 1)
        {
            let piece = grid.piece(block, edited);
            added.push(piece.clone());
            removed.push(std::mem::replace(&mut pieces[index(block, grid.blocks())], piece));
        }
        let ground = Arc::new(self.0.ground.edited(&removed, added));
        self.0 = Arc::new(Blocks { grid, pieces, ground, joined: OnceLock::new() });
        Ok(())
    }

    /// Metres from the first point to the last, along `x` and `z`.
    pub fn size(&self) -> Vec2 {
        self.0.grid.size
    }

    /// How many there are along `x` and `z`.
    pub fn points(&self) -> UVec2 {
        self.0.grid.points
    }

    /// Row by row, from `-z`. The first call after an edit copies them all.
    pub fn heights(&self) -> &[f32] {
        self.0.joined.get_or_init(|| self.join())
    }

    pub(crate) fn ground(&self) -> &Arc<Ground> {
        &self.0.ground
    }

    fn join(&self) -> Vec<f32> {
        rows(UVec2::ZERO, self.points()).map(|point| self.at(point)).collect()
    }

    fn at(&self, point: UVec2) -> f32 {
        let Blocks { grid, pieces, .. } = &*self.0;
        let block = grid.block_of(point);
        let lattice = pieces[index(block, grid.blocks())].lattice().expect("a block is a lattice");
        lattice.heights[index(point - block * BLOCK, lattice.nodes)]
    }
}

impl PointGrid {
    fn new(size: Vec2, points: UVec2) -> Result<Self, SettingError> {
        check_extent(size, Vec2::ZERO)?;
        check("points.x", points.x, BED_POINTS)?;
        check("points.y", points.y, BED_POINTS)?;
        Ok(Self { size, points })
    }

    fn cell(self) -> DVec2 {
        self.size.as_dvec2() / (self.points - 1).as_dvec2()
    }

    fn exact_position(self, point: UVec2) -> DVec2 {
        point.as_dvec2() * self.cell() - self.size.as_dvec2() / 2.0
    }

    fn position(self, point: UVec2) -> Vec2 {
        self.exact_position(point).as_vec2()
    }

    fn blocks(self) -> UVec2 {
        (self.points - 1).map(|cells| cells.div_ceil(BLOCK))
    }

    fn block_of(self, point: UVec2) -> UVec2 {
        (point / BLOCK).min(self.blocks() - 1)
    }

    fn piece(self, block: UVec2, height: impl Fn(UVec2) -> f32) -> Arc<Piece> {
        let (first, end) = (block * BLOCK, (block * BLOCK + BLOCK + 1).min(self.points));
        let heights = rows(first, end).map(height).collect();
        let lattice = Lattice::bilinear(self.cell().as_vec2(), end - first, heights);
        Arc::new(Piece::of_lattice(self.exact_position(first), lattice))
    }

    fn check_height(self, point: UVec2, height: f32) -> Result<(), SettingError> {
        if GROUND.contains(&height) {
            return Ok(());
        }
        check(format_args!("the height at {}", self.position(point)), height, GROUND)
    }
}

/// The points from `first` to just before `end`, row by row.
fn rows(first: UVec2, end: UVec2) -> impl ExactSizeIterator<Item = UVec2> {
    let size = end.saturating_sub(first);
    (0..size.element_product()).map(move |index| first + UVec2::new(index % size.x, index / size.x))
}

fn index(point: UVec2, points: UVec2) -> usize {
    (point.y * points.x + point.x) as usize
}

impl PartialEq for Heightmap {
    fn eq(&self, other: &Self) -> bool {
        let is_same =
            |(a, b): (&Arc<Piece>, &Arc<Piece>)| Arc::ptr_eq(a, b) || a.lattice() == b.lattice();
        self.0.grid == other.0.grid && self.0.pieces.iter().zip(&other.0.pieces).all(is_same)
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Heightmap");
        fields.field("size", &self.size()).field("points", &self.points()).finish_non_exhaustive()
    }
}

/// The stored form of a [`Heightmap`].
#[derive(Serialize, Deserialize)]
#[serde(rename = "Heightmap", deny_unknown_fields)]
struct Saved {
    size: Vec2,
    points: UVec2,
    heights: Vec<f32>,
}

impl From<Heightmap> for Saved {
    fn from(map: Heightmap) -> Self {
        Self { size: map.size(), points: map.points(), heights: map.join() }
    }
}

impl TryFrom<Saved> for Heightmap {
    type Error = SettingError;

    fn try_from(Saved { size, points, heights }: Saved) -> Result<Self, SettingError> {
        Self::from_rows(PointGrid::new(size, points)?, &heights)
    }
}

pub(super) fn check_extent(size: Vec2, heights: Vec2) -> Result<(), SettingError> {
    check("size.x", size.x, SIZE)?;
    check("size.y", size.y, SIZE)?;
    check("heights.x", heights.x, GROUND)?;
    check("heights.y", heights.y, GROUND)
}
