//! Records the edited rectangles of images, and turns them into uploads.

use bevy::{platform::collections::HashMap, prelude::*};

use super::layout::ImageLayout;
use crate::stream::upload::{PLACEMENT_ALIGNMENT, RawSlice, TextureRegion, Uploads};

/// How many recent rectangles a new one tries to merge with. A brush stroke overlaps its latest.
const MERGE_CANDIDATES: usize = 16;

/// The layers and rectangles of each image that are still to be uploaded.
#[derive(Resource, Default)]
pub(in crate::stream) struct EditedImages(pub HashMap<AssetId<Image>, Vec<(u32, URect)>>);

impl EditedImages {
    /// Adds a rectangle, merged with another if their union is no larger than the two together.
    pub fn insert(&mut self, image: AssetId<Image>, layer: u32, rect: URect) {
        let rects = self.0.entry(image).or_default();
        let area = |rect: URect| rect.size().as_u64vec2().element_product();
        let joins = |(other_layer, other): &&mut (u32, URect)| {
            *other_layer == layer && area(rect.union(*other)) <= area(rect) + area(*other)
        };
        match rects.iter_mut().rev().take(MERGE_CANDIDATES).find(joins) {
            Some((_, other)) => *other = other.union(rect),
            None => rects.push((layer, rect)),
        }
    }
}

/// Replaces a layer's rectangles with their union if that is cheaper. Each one costs a padded copy
/// for every mip level, which adds up when there are many small ones.
fn merge_if_scattered(rects: &mut Vec<(u32, URect)>, layer: u32, layout: &ImageLayout) {
    let cost = |rect: URect| {
        let pitch = (rect.width() as usize * layout.texel_size)
            .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        rect.height() as usize * pitch + layout.levels as usize * PLACEMENT_ALIGNMENT
    };
    let own = rects
        .iter()
        .filter(|(other, rect)| *other == layer && !rect.is_empty())
        .map(|(_, rect)| *rect);
    if let Some(union) = own.clone().reduce(|a, b| a.union(b))
        && cost(union) < own.map(cost).sum()
    {
        rects.retain(|(other, _)| *other != layer);
        rects.push((layer, union));
    }
}

pub(super) fn stage(
    mut images: ResMut<Assets<Image>>,
    mut edited: ResMut<EditedImages>,
    mut uploads: ResMut<Uploads>,
) {
    uploads.recheck_device();
    // An empty entry is kept for a frame, so an image edited in every frame does not allocate.
    edited.0.retain(|&id, rects| {
        // If `Assets::get_mut` has made the image unstreamable, Bevy uploads it whole.
        let image = images.get_mut_untracked(id).filter(|_| !rects.is_empty());
        let Some(Ok((layout, data))) = image.map(ImageLayout::of) else { return false };
        (0..layout.size.z).for_each(|layer| merge_if_scattered(rects, layer, &layout));
        for (layer, rect) in rects.drain(..).filter(|(layer, _)| *layer < layout.size.z) {
            let mut rect = rect.intersect(URect::from_corners(UVec2::ZERO, layout.size.xy()));
            for level in 0..layout.levels {
                if rect.is_empty() {
                    break;
                }
                if level > 0 {
                    rect = layout.downsample(data, layer, level, rect);
                }
                let texels =
                    RawSlice { bytes: &data[layout.bytes(layer, level)], size: layout.texel_size };
                let region = TextureRegion { image: id, format: layout.format, layer, level, rect };
                uploads.write_image(texels, layout.level_size(level).x as usize, region);
            }
        }
        true
    });
}
