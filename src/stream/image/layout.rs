//! Where each mip level of each layer lies in an image's data.

use std::ops::Range;

use bevy::{asset::RenderAssetUsages, prelude::*};
use wgpu::{TextureDimension, TextureFormat, TextureUsages, util::TextureDataOrder};

use super::mips;
use crate::stream::StreamError;

pub(super) struct ImageLayout {
    /// Width, height and layers.
    pub size: UVec3,
    pub levels: u32,
    pub format: TextureFormat,
    pub texel_size: usize,
    pub order: TextureDataOrder,
}

impl ImageLayout {
    /// The layout and data of an image that can be streamed.
    pub fn of(image: &mut Image) -> Result<(Self, &mut Vec<u8>), StreamError> {
        let wgpu::wgt::TextureDescriptor { size, dimension, format, usage, .. } =
            image.texture_descriptor;
        let levels = image.texture_descriptor.mip_level_count;
        let is_plain = dimension == TextureDimension::D2
            && format.block_dimensions() == (1, 1)
            && format.has_color_aspect();
        let texel_size = format
            .block_copy_size(None)
            .filter(|_| is_plain)
            .ok_or(StreamError::UnsupportedImage { dimension, format })?;
        if !usage.contains(TextureUsages::COPY_DST) {
            return Err(StreamError::NotWritable);
        }
        if levels > 1 {
            mips::filter(format)?;
        }
        if !image.asset_usage.contains(RenderAssetUsages::all()) {
            return Err(StreamError::NotInBothWorlds);
        }
        let data = image.data.as_mut().ok_or(StreamError::NoData)?;

        let size = UVec3::new(size.width, size.height, size.depth_or_array_layers);
        let layout =
            Self { size, levels, format, texel_size: texel_size as usize, order: image.data_order };
        if data.len() < layout.total_bytes() {
            return Err(StreamError::ShortImage { len: data.len(), needed: layout.total_bytes() });
        }
        Ok((layout, data))
    }

    pub fn level_size(&self, level: u32) -> UVec2 {
        self.size.xy().map(|side| side.unbounded_shr(level).max(1))
    }

    pub fn total_bytes(&self) -> usize {
        self.chain_bytes(0..self.levels) * self.size.z as usize
    }

    pub fn bytes(&self, layer: u32, level: u32) -> Range<usize> {
        let (before, len) = (self.chain_bytes(0..level), self.chain_bytes(level..level + 1));
        let start = match self.order {
            TextureDataOrder::LayerMajor => {
                layer as usize * self.chain_bytes(0..self.levels) + before
            }
            TextureDataOrder::MipMajor => self.size.z as usize * before + layer as usize * len,
        };
        start..start + len
    }

    /// Recomputes and returns the part of `level` that depends on `changed` in the level above.
    pub fn downsample(&self, data: &mut [u8], layer: u32, level: u32, changed: URect) -> URect {
        let sizes = [level - 1, level].map(|level| self.level_size(level));
        // Along a side of odd length, each texel is filtered from three texels instead of two.
        let rect = URect {
            min: changed.min.saturating_sub(sizes[0] % 2) / 2,
            max: ((changed.max + 1) / 2).min(sizes[1]),
        };
        let ranges = [level - 1, level].map(|level| self.bytes(layer, level));
        if let (Ok(filter), Ok([above, below])) =
            (mips::filter(self.format), data.get_disjoint_mut(ranges))
        {
            filter(above, below, sizes, rect);
        }
        rect
    }

    /// The bytes of these levels of one layer.
    fn chain_bytes(&self, levels: Range<u32>) -> usize {
        levels
            .map(|level| {
                self.level_size(level).as_u64vec2().element_product() as usize * self.texel_size
            })
            .sum()
    }
}
