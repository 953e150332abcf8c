//! The textures that hold the scene as it was before the water.
//!
//! A material's bindings are the same for every camera. Cameras are drawn one after another, so they
//! share one pair, as large as the largest target.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::{
        extract_resource::ExtractResource,
        render_resource::{Extent3d, TextureDimension, TextureFormat, TextureUsages},
        renderer::RenderAdapterInfo,
    },
};

use crate::mesh::{BodyMeshes, Cameras};

pub(super) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// The bits of two floats, since OpenGL need not be able to draw into those.
pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Rg32Uint;

/// Sides are rounded up to this many pixels, so that dragging a window's edge seldom makes new ones.
const GRAIN: u32 = 256;

#[derive(Resource, Clone, Default, PartialEq, ExtractResource)]
pub(super) struct Backdrop {
    pub color: Handle<Image>,
    pub depth: Handle<Image>,
    /// On OpenGL, wgpu cannot make a multisampled texture that a shader reads. With MSAA the water is
    /// then *blind*: it has the scene's colour, and must guess its depth.
    pub reads_multisampled: bool,
    size: UVec2,
}

/// With no water, they shrink to a texel.
pub(super) fn fit(
    mut backdrop: ResMut<Backdrop>,
    cameras: Cameras,
    surfaces: Query<(), With<BodyMeshes>>,
    mut images: ResMut<Assets<Image>>,
    adapter: Option<Res<RenderAdapterInfo>>,
) {
    let targets = cameras
        .active()
        .filter(|_| !surfaces.is_empty())
        .filter_map(|view| view.camera.physical_target_size());
    let size = targets
        .fold(UVec2::ONE, |size, target| size.max(target.map(|side| side.next_multiple_of(GRAIN))));
    if size != backdrop.size {
        let [color, depth] = [COLOR_FORMAT, DEPTH_FORMAT].map(|format| {
            let extent = Extent3d { width: size.x, height: size.y, ..default() };
            let mut image =
                Image::new_uninit(extent, TextureDimension::D2, format, RenderAssetUsages::all());
            image.texture_descriptor.usage =
                TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
            images.add(image)
        });
        let reads_multisampled = adapter.is_none_or(|it| it.backend != wgpu::Backend::Gl);
        *backdrop = Backdrop { color, depth, reads_multisampled, size };
    }
}
