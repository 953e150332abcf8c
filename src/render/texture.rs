//! Creates the textures, and quantises slopes to signed bytes.

use bevy::{
    asset::RenderAssetUsages,
    image::ToExtents,
    prelude::*,
    render::render_resource::{TextureDimension, TextureFormat},
};

use crate::stream::{ImageStreams, StreamError};

/// A 2D image of `size.z` layers. It stays in the main world, to outlive a lost device.
pub(crate) fn new_image(size: UVec3, format: TextureFormat, data: Vec<u8>) -> Image {
    Image::new(size.to_extents(), TextureDimension::D2, data, format, RenderAssetUsages::all())
}

/// Adds a mipmapped array of square layers, for texels from [`to_texel`].
pub(super) fn add_layers(
    images: &mut ImageStreams,
    side: usize,
    layers: usize,
) -> Result<Handle<Image>, StreamError> {
    let size = UVec3::new(side as u32, side as u32, layers as u32);
    let zeros = vec![0; 4 * side * side * layers];
    images.add_with_mips(new_image(size, TextureFormat::Rgba8Snorm, zeros))
}

/// Scales four values and rounds each to the nearest `i8`.
#[inline(always)]
pub(super) fn to_texel([r, g, b, a]: [f32; 4], scale: f32) -> [u8; 4] {
    // Adding 1.5 * 2^23 rounds to an integer in the low bits. Unlike a cast, it vectorises.
    let byte = |value: f32| {
        ((value * scale).clamp(-127.0, 127.0) + 1.5 * (1 << 23) as f32).to_bits() & 0xff
    };
    (byte(r) | byte(g) << 8 | byte(b) << 16 | byte(a) << 24).to_le_bytes()
}
