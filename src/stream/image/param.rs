//! The system parameter through which images are streamed.

use std::{any::type_name, ops::RangeFull};

use bevy::{ecs::system::SystemParam, prelude::*};
use bytemuck::Pod;
use wgpu::util::TextureDataOrder;

use super::{layout::ImageLayout, mips, stage::EditedImages};
use crate::stream::StreamError;

/// Edits an `Image` in place, and uploads only the edited rectangles and the mips that they reach.
///
/// The texture stays the same, so no material or bind group is made again. The image needs no
/// marking: it must be 2D and uncompressed, and keep its data in the main world.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::stream::ImageStreams;
/// # #[derive(Resource)] struct Canvas(Handle<Image>);
/// fn dab(mut images: ImageStreams, canvas: Res<Canvas>) -> Result {
///     let mut texels = images.edit::<[u8; 4]>(&canvas.0, URect::new(10, 10, 20, 20))?;
///     for (_, texel) in texels.iter_mut() {
///         *texel = [255, 0, 0, 255];
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct ImageStreams<'w> {
    images: ResMut<'w, Assets<Image>>,
    edited: ResMut<'w, EditedImages>,
}

/// A part of an image's largest mip level. A `URect` or `..` stands for that part of layer 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageRegion {
    /// The layer of an array, or the face of a cube map.
    pub layer: u32,
    /// The texels from `min` up to but not including `max`, or `None` for all.
    pub rect: Option<URect>,
}

impl From<URect> for ImageRegion {
    fn from(rect: URect) -> Self {
        Self { layer: 0, rect: Some(rect) }
    }
}

impl From<RangeFull> for ImageRegion {
    fn from(_: RangeFull) -> Self {
        Self::default()
    }
}

impl ImageStreams<'_> {
    /// Gives an image a full chain of mip levels, made from its largest, and adds it to the assets.
    pub fn add_with_mips(&mut self, mut image: Image) -> Result<Handle<Image>, StreamError> {
        let (old, data) = ImageLayout::of(&mut image)?;
        mips::filter(old.format)?;
        let levels = old.size.xy().max_element().max(1).ilog2() + 1;
        // When Bevy rewrites a modified image, it expects level 0 of every layer to come first.
        let layout = ImageLayout { levels, order: TextureDataOrder::MipMajor, ..old };
        let mut chains = vec![0; layout.total_bytes()];
        for layer in 0..layout.size.z {
            chains[layout.bytes(layer, 0)].copy_from_slice(&data[old.bytes(layer, 0)]);
            let whole = URect::from_corners(UVec2::ZERO, layout.size.xy());
            (1..levels)
                .fold(whole, |rect, level| layout.downsample(&mut chains, layer, level, rect));
        }
        *data = chains;
        (image.texture_descriptor.mip_level_count, image.data_order) = (levels, layout.order);
        Ok(self.images.add(image))
    }

    /// Borrows a region, with its current texels. It is uploaded in this frame.
    ///
    /// `T` is any type of a texel's size, such as `[u8; 4]` for `Rgba8UnormSrgb`.
    pub fn edit<T: Pod>(
        &mut self,
        image: impl Into<AssetId<Image>>,
        region: impl Into<ImageRegion>,
    ) -> Result<Texels<'_, T>, StreamError> {
        let (id, ImageRegion { layer, rect }) = (image.into(), region.into());
        let image = self.images.get_mut_untracked(id).ok_or(StreamError::NotLoaded(id.into()))?;
        let (layout, data) = ImageLayout::of(image)?;
        let (size, format) = (layout.size, layout.format);
        let rect = rect.unwrap_or(URect::from_corners(UVec2::ZERO, size.xy()));
        if layer >= size.z || rect.min.cmpgt(rect.max).any() || rect.max.cmpgt(size.xy()).any() {
            return Err(StreamError::OutsideImage { rect, layer, size });
        }
        let texels = bytemuck::try_cast_slice_mut(&mut data[layout.bytes(layer, 0)]).ok();
        let texels = texels
            .filter(|_| size_of::<T>() == layout.texel_size)
            .ok_or(StreamError::WrongTexel { format, asked: type_name::<T>() })?;
        self.edited.insert(id, layer, rect);
        Ok(Texels { texels, width: size.x as usize, rect })
    }

    /// All the images, since a system with this parameter cannot ask for them too.
    pub fn images_mut(&mut self) -> &mut Assets<Image> {
        &mut self.images
    }
}

/// A rectangle of an image, from [`ImageStreams::edit`].
pub struct Texels<'a, T> {
    texels: &'a mut [T],
    width: usize,
    rect: URect,
}

impl<T> Texels<'_, T> {
    /// Each row of the rectangle, with its `y` in the image.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = (u32, &mut [T])> {
        let URect { min, max } = self.rect;
        let rows = self.texels.chunks_exact_mut(self.width).skip(min.y as usize);
        (min.y..max.y).zip(rows.map(move |row| &mut row[min.x as usize..max.x as usize]))
    }

    /// Each texel of the rectangle, with its place in the image.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (UVec2, &mut T)> {
        let left = self.rect.min.x;
        self.rows_mut().flat_map(move |(y, row)| (left..).map(move |x| UVec2::new(x, y)).zip(row))
    }
}
