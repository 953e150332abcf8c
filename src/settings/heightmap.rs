//! Heights on a grid, which a game makes and edits.

use std::{fmt, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    SettingError, check,
    limits::{BED_POINTS, GROUND, SIZE},
};
use crate::waves::shore::HeightGrid;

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
pub struct Heightmap(pub(crate) Arc<HeightGrid>);

impl Heightmap {
    /// Takes 2 to 4,097 `points` each way, over `size` metres, from a function of `(x, z)`.
    pub fn from_fn(
        size: Vec2,
        points: UVec2,
        height: impl Fn(Vec2) -> f32,
    ) -> Result<Self, SettingError> {
        let mut relief = grid(size, points)?;
        let heights = (0..relief.nodes.element_product() as usize)
            .map(|index| height(relief.position(index)));
        relief.heights = heights.collect();
        Self::checked(relief)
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
        let heights =
            samples.values.iter().map(|value| heights.x.lerp(heights.y, *value)).collect();
        Self::checked(HeightGrid { heights, ..grid(size, samples.points)? })
    }

    /// Changes the heights within a rectangle, by a function of `(x, z)` and the height there.
    ///
    /// If it gives any that is out of range, none is changed.
    pub fn edit(
        &mut self,
        area: Rect,
        height: impl Fn(Vec2, f32) -> f32,
    ) -> Result<(), SettingError> {
        let HeightGrid { bounds, nodes, .. } = *self.0;
        let cells = |corner: Vec2| (corner - bounds.min) / self.0.cell();
        let low = cells(area.min).ceil().as_uvec2();
        let high = (cells(area.max).floor() + 1.0).as_uvec2().min(nodes);
        let indices =
            (low.y..high.y).flat_map(|z| (low.x..high.x).map(move |x| (z * nodes.x + x) as usize));
        let edits = indices.map(|index| {
            let height = height(self.0.position(index), self.0.heights[index]);
            check_height(&self.0, index, height).map(|()| (index, height))
        });
        let edits = edits.collect::<Result<Vec<_>, _>>()?;
        let heights = &mut Arc::make_mut(&mut self.0).heights;
        edits.into_iter().for_each(|(index, height)| heights[index] = height);
        Ok(())
    }

    /// Metres from the first point to the last, along `x` and `z`.
    pub fn size(&self) -> Vec2 {
        self.0.bounds.size()
    }

    /// How many there are along `x` and `z`.
    pub fn points(&self) -> UVec2 {
        self.0.nodes
    }

    /// Row by row, from `-z`.
    pub fn heights(&self) -> &[f32] {
        &self.0.heights
    }

    fn checked(relief: HeightGrid) -> Result<Self, SettingError> {
        let count = relief.nodes.element_product() as usize;
        check("heights.len()", relief.heights.len(), count..=count)?;
        let mut heights = relief.heights.iter().enumerate();
        heights.try_for_each(|(index, height)| check_height(&relief, index, *height))?;
        Ok(Self(Arc::new(relief)))
    }
}

/// With no heights yet.
fn grid(size: Vec2, points: UVec2) -> Result<HeightGrid, SettingError> {
    check_extent(size, Vec2::ZERO)?;
    check("points.x", points.x, BED_POINTS)?;
    check("points.y", points.y, BED_POINTS)?;
    let bounds = Rect::from_center_size(Vec2::ZERO, size);
    Ok(HeightGrid { bounds, nodes: points, heights: Vec::new() })
}

fn check_height(relief: &HeightGrid, index: usize, height: f32) -> Result<(), SettingError> {
    if GROUND.contains(&height) {
        return Ok(());
    }
    check(format_args!("the height at {}", relief.position(index)), height, GROUND)
}

impl PartialEq for Heightmap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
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
        Self { size: map.size(), points: map.points(), heights: map.heights().to_vec() }
    }
}

impl TryFrom<Saved> for Heightmap {
    type Error = SettingError;

    fn try_from(Saved { size, points, heights }: Saved) -> Result<Self, SettingError> {
        Self::checked(HeightGrid { heights, ..grid(size, points)? })
    }
}

pub(super) fn check_extent(size: Vec2, heights: Vec2) -> Result<(), SettingError> {
    check("size.x", size.x, SIZE)?;
    check("size.y", size.y, SIZE)?;
    check("heights.x", heights.x, GROUND)?;
    check("heights.y", heights.y, GROUND)
}

/// An image's first channel, from 0 for black to 1 for white.
#[derive(Asset, TypePath)]
pub(crate) struct GreyLevels {
    points: UVec2,
    values: Vec<f32>,
}

impl GreyLevels {
    pub fn of(image: &Image) -> Result<Self, SettingError> {
        let (points, descriptor) = (image.size(), &image.texture_descriptor);
        check_image_size(points)?;
        check("the image's layers", descriptor.size.depth_or_array_layers, 1..=1)?;
        let value = |index: u32| match image.get_color_at(index % points.x, index / points.x) {
            // Heights have no gamma, whatever the file is marked with.
            Ok(Color::Srgba(color)) => Ok(color.red),
            Ok(color) => Ok(color.to_linear().red),
            Err(_) if image.data.is_none() => {
                Err(SettingError::new("the image's data", "gone", "kept in the main world"))
            }
            Err(_) => Err(SettingError::new(
                "the image's format",
                format_args!("{:?}", descriptor.format),
                "uncompressed, with unsigned or float channels of 8, 16 or 32 bits",
            )),
        };
        let values = (0..points.element_product()).map(value).collect::<Result<_, _>>()?;
        Ok(Self { points, values })
    }
}

pub(crate) fn check_image_size(points: UVec2) -> Result<(), SettingError> {
    check("the image's width", points.x, BED_POINTS)?;
    check("the image's height", points.y, BED_POINTS)
}
