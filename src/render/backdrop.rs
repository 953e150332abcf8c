//! Copies of the opaque scene's colour and depth, for screen-space refraction and reflection.
//!
//! A material's bindings are the same for every camera. Cameras are drawn one after another, so they
//! share one pair, as large as the largest target.

use bevy::{
    asset::RenderAssetUsages,
    image::ToExtents,
    prelude::*,
    render::{
        RenderApp,
        extract_resource::ExtractResource,
        render_resource::{TextureDimension, TextureFormat, TextureUsages},
        renderer::RenderAdapterInfo,
    },
};

use crate::mesh::{BodyMeshes, Cameras};

pub(super) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Two depths as bits, since OpenGL may be unable to render to a float texture.
pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Rg32Uint;

/// Sides are rounded up to this many pixels, so that dragging a window's edge seldom makes new ones.
const SIZE_STEP: u32 = 256;

#[derive(Resource, Clone, Default, PartialEq, ExtractResource)]
#[extract_app(RenderApp)]
pub(super) struct Backdrop {
    pub color: Handle<Image>,
    pub depth: Handle<Image>,
    /// On OpenGL, wgpu cannot make a multisampled texture that a shader reads. With MSAA the shader
    /// then has the scene's colour, but must estimate its depth (the `BLIND` shader def).
    pub reads_multisampled: bool,
    size: UVec2,
}

/// Resizes the textures to the largest render target, or to one texel if there is no water.
pub(super) fn fit(
    mut backdrop: ResMut<Backdrop>,
    cameras: Cameras,
    bodies: Query<(), With<BodyMeshes>>,
    mut images: ResMut<Assets<Image>>,
    adapter: Option<Res<RenderAdapterInfo>>,
) {
    let views = cameras.active().filter(|_| !bodies.is_empty());
    let targets = views.filter_map(|view| view.camera.physical_target_size());
    let round_up = |size: UVec2| size.map(|side| side.next_multiple_of(SIZE_STEP));
    let size = targets.map(round_up).fold(UVec2::ONE, UVec2::max);
    if size != backdrop.size {
        let [color, depth] = [COLOR_FORMAT, DEPTH_FORMAT].map(|format| {
            let (extent, usage) = (size.to_extents(), RenderAssetUsages::all());
            let mut image = Image::new_uninit(extent, TextureDimension::D2, format, usage);
            image.texture_descriptor.usage =
                TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
            images.add(image)
        });
        let reads_multisampled = adapter.is_none_or(|it| it.backend != wgpu::Backend::Gl);
        *backdrop = Backdrop { color, depth, reads_multisampled, size };
    }
}
