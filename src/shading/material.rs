//! The water's own material: Bevy's standard one, with the sea's slopes and a sky to reflect.

use bevy::{
    asset::{AssetPath, RenderAssetUsages, embedded_path},
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    material::OpaqueRendererMethod,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
        storage::{GpuShaderBuffer, ShaderBuffer},
        texture::{FallbackImage, GpuImage},
    },
    shader::ShaderRef,
};
use bytemuck::{Pod, Zeroable};

use super::slopes::CascadeUniform;
use crate::{water::WaterLook, waves::sea::ladder::CASCADES};

/// Gives water's 2% reflection at normal incidence, as Bevy's is `0.16 * reflectance²`.
const REFLECTANCE: f32 = 0.354;

pub(super) type WaterMaterial = ExtendedMaterial<StandardMaterial, WaterExtension>;

/// `Water` in `water.wgsl`.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WaterUniform {
    pub cascades: [CascadeUniform; CASCADES],
    /// At the mean level, and its gain for each metre above.
    pub brightness: Vec2,
    pub choppiness: f32,
    pub padding: f32,
}

impl WaterUniform {
    pub fn buffer(&self) -> ShaderBuffer {
        let mut buffer = ShaderBuffer::new(bytemuck::bytes_of(self), RenderAssetUsages::all());
        buffer.buffer_description.usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        buffer
    }
}

#[derive(Asset, Clone, TypePath)]
pub(super) struct WaterExtension {
    pub uniform: Handle<ShaderBuffer>,
    pub slopes: Option<Handle<Image>>,
}

impl WaterExtension {
    pub fn with_look(self, look: &WaterLook) -> WaterMaterial {
        let opaque = look.color.is_fully_opaque()
            && look.near_color.is_none_or(|color| color.is_fully_opaque());
        let base = StandardMaterial {
            perceptual_roughness: look.roughness,
            reflectance: REFLECTANCE,
            unlit: !look.lit,
            alpha_mode: if opaque { AlphaMode::Opaque } else { AlphaMode::Blend },
            double_sided: true,
            cull_mode: None,
            // The G-buffer has no room for the sky's reflection.
            opaque_render_method: OpaqueRendererMethod::Forward,
            ..default()
        };
        WaterMaterial { base, extension: self }
    }
}

impl MaterialExtension for WaterExtension {
    fn fragment_shader() -> ShaderRef {
        AssetPath::from_path_buf(embedded_path!("water.wgsl")).with_source("embedded").into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if let Some(fragment) = descriptor.fragment.as_mut().filter(|_| key.bind_group_data) {
            fragment.shader_defs.push("SEA".into());
        }
        Ok(())
    }
}

/// Not derived, because a derived uniform takes a new buffer and bind group for every change.
impl AsBindGroup for WaterExtension {
    /// Whether there is a sea.
    type Data = bool;
    type Param =
        (SRes<RenderAssets<GpuShaderBuffer>>, SRes<RenderAssets<GpuImage>>, SRes<FallbackImage>);

    fn label() -> &'static str {
        "water"
    }

    fn bind_group_data(&self) -> bool {
        self.slopes.is_some()
    }

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        (buffers, images, fallback): &mut SystemParamItem<Self::Param>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let slopes =
            self.slopes.as_ref().map_or(Some(&fallback.d2_array), |image| images.get(image));
        let (uniform, slopes) =
            buffers.get(&self.uniform).zip(slopes).ok_or(AsBindGroupError::RetryNextUpdate)?;
        let bindings = [
            OwnedBindingResource::Buffer(uniform.buffer.clone()),
            OwnedBindingResource::TextureView(
                TextureViewDimension::D2Array,
                slopes.texture_view.clone(),
            ),
            OwnedBindingResource::Sampler(SamplerBindingType::Filtering, slopes.sampler.clone()),
        ];
        Ok(UnpreparedBindGroup { bindings: BindingResources((100..).zip(bindings).collect()) })
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let entries = [
            uniform_buffer_sized(false, BufferSize::new(size_of::<WaterUniform>() as u64)),
            texture_2d_array(TextureSampleType::Float { filterable: true }),
            sampler(SamplerBindingType::Filtering),
        ];
        entries
            .into_iter()
            .zip(100..)
            .map(|(entry, binding)| entry.build(binding, ShaderStages::FRAGMENT))
            .collect()
    }
}
