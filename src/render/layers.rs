//! Arrays of signed bytes, which is how the sea's slopes and the wakes' reach the shader.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::stream::{ImageStreams, StreamError};

/// An array of square layers for [`to_texel`], with mips.
pub(super) fn add_layers(
    images: &mut ImageStreams,
    side: usize,
    layers: usize,
) -> Result<Handle<Image>, StreamError> {
    let size =
        Extent3d { width: side as u32, height: side as u32, depth_or_array_layers: layers as u32 };
    let format = TextureFormat::Rgba8Snorm;
    images.add_with_mips(Image::new_fill(
        size,
        TextureDimension::D2,
        &[0; 4],
        format,
        RenderAssetUsages::all(),
    ))
}

/// The nearest `i8`s to the scaled values.
#[inline(always)]
pub(super) fn to_texel([r, g, b, a]: [f32; 4], scale: f32) -> [u8; 4] {
    // A sum this large has no bits for a fraction, so adding rounds, and unlike a cast that vectorises.
    let byte = |value: f32| {
        ((value * scale).clamp(-127.0, 127.0) + 1.5 * (1 << 23) as f32).to_bits() & 0xff
    };
    (byte(r) | byte(g) << 8 | byte(b) << 16 | byte(a) << 24).to_le_bytes()
}
