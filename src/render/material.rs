//! The water's Bevy material: its pipeline specialization and its bind group.

use std::hash::Hash;

use bevy::{
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef},
    pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey},
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        erased_render_asset::prepare_erased_assets,
        render_asset::{RenderAssets, prepare_assets},
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
        storage::{GpuShaderBuffer, ShaderBuffer},
        texture::GpuImage,
    },
    shader::ShaderRef,
};

use super::{backdrop::Backdrop, pass, shaders::shader, uniform::WaterUniform};
use crate::{
    mesh::{ATTRIBUTE_LOCAL, ATTRIBUTE_RIVER, ATTRIBUTE_SURF},
    stream::WANTS_PREVIOUS_POSITION,
};

/// The custom vertex attributes, with their shader defs and locations in `shaders/water.wesl`. Bevy
/// tells pipelines apart by their vertex layouts, so the locations must differ.
const EXTRAS: [(MeshVertexAttribute, &[&str], u32); 3] = [
    (ATTRIBUTE_SURF, &["SURF", "EXTRAS"], 8),
    (ATTRIBUTE_RIVER, &["RIVER", "EXTRAS"], 9),
    (ATTRIBUTE_LOCAL, &["LOCAL"], 10),
];

/// The material holds only handles. Per-frame data is streamed into them.
#[derive(Asset, Clone, PartialEq, TypePath)]
pub(super) struct WaterMaterial {
    pub patterns: Handle<Image>,
    pub uniform: Handle<ShaderBuffer>,
    pub slopes: Option<Handle<Image>>,
    pub hull_bottoms: Handle<Image>,
    pub backdrop: Backdrop,
    pub wakes: Handle<Image>,
    pub polygons: Handle<Image>,
}

/// Adds a material that is built on the water's.
///
/// Bevy may prepare a material before the textures that came in the same frame, and would then draw
/// no water for a frame. An empty system orders the two.
pub(super) fn plugin<M: Material<Data: Clone + Eq + Hash>>(app: &mut App) {
    app.add_plugins(MaterialPlugin::<M>::default());
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        let between = (|| {})
            .in_set(RenderSystems::PrepareAssets)
            .after(prepare_assets::<GpuImage>)
            .after(prepare_assets::<GpuShaderBuffer>)
            .before(prepare_erased_assets::<MeshMaterial3d<M>>);
        render_app.add_systems(Render, between);
    }
}

impl Material for WaterMaterial {
    fn vertex_shader() -> ShaderRef {
        shader("water.wesl").into()
    }

    fn fragment_shader() -> ShaderRef {
        shader("water.wesl").into()
    }

    /// This keeps the water out of the prepass, and puts it in the phase that [`pass`] takes it from.
    fn reads_view_transmission_texture(&self) -> bool {
        true
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.label = Some(pass::SURFACE.into());
        descriptor.primitive.cull_mode = None;
        for (attribute, names, location) in EXTRAS {
            if let Ok(extra) = layout.0.get_layout(&[attribute.at_shader_location(location)]) {
                descriptor.vertex.buffers[0].attributes.extend(extra.attributes);
                let fragment = descriptor.fragment.iter_mut().map(|it| &mut it.shader_defs);
                for definitions in fragment.chain([&mut descriptor.vertex.shader_defs]) {
                    definitions.extend(names.iter().map(|name| (*name).into()));
                }
            }
        }
        if let Some(fragment) = &mut descriptor.fragment
            && key.mesh_key.msaa_samples() > 1
            && !key.bind_group_data
        {
            fragment.shader_defs.push("BLIND".into());
        }
        if key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING) {
            descriptor.primitive.front_face = FrontFace::Cw;
        }
        if key.mesh_key.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS) {
            descriptor.vertex.shader_defs.push(WANTS_PREVIOUS_POSITION.into());
            if let Some(fragment) = &mut descriptor.fragment {
                fragment.targets.push(Some(pass::MOTION_FORMAT.into()));
            }
        }
        Ok(())
    }
}

/// Not derived, because a derived uniform takes a new buffer and bind group for every change.
impl AsBindGroup for WaterMaterial {
    /// Whether the backdrop has a multisampled view's depth.
    type Data = bool;
    type Param = (SRes<RenderAssets<GpuShaderBuffer>>, SRes<RenderAssets<GpuImage>>);

    fn label() -> &'static str {
        "water"
    }

    fn bind_group_data(&self) -> bool {
        self.backdrop.reads_multisampled
    }

    fn build_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        (buffers, images): &mut SystemParamItem<Self::Param>,
        _: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        use TextureViewDimension::{D2, D2Array};
        let image =
            |handle: &Handle<Image>| images.get(handle).ok_or(AsBindGroupError::RetryNextUpdate);
        let view = |dimension, image: &GpuImage| {
            UnpreparedBindingResource::TextureView(dimension, image.texture_view.clone())
        };
        let uniform = buffers.get(&self.uniform).ok_or(AsBindGroupError::RetryNextUpdate)?;
        let patterns = image(&self.patterns)?;
        let bindings = [
            view(D2, patterns),
            UnpreparedBindingResource::Sampler(
                SamplerBindingType::Filtering,
                patterns.sampler.clone(),
            ),
            UnpreparedBindingResource::Buffer(uniform.buffer.clone()),
            // With no sea, any array will do.
            view(D2Array, image(self.slopes.as_ref().unwrap_or(&self.wakes))?),
            view(D2Array, image(&self.hull_bottoms)?),
            view(D2, image(&self.backdrop.color)?),
            view(D2, image(&self.backdrop.depth)?),
            view(D2Array, image(&self.wakes)?),
            view(D2, image(&self.polygons)?),
        ];
        output.binding_resources.0.extend((0..).zip(bindings));
        Ok(())
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let [filtered, plain] =
            [true, false].map(|filterable| TextureSampleType::Float { filterable });
        let entries = (
            texture_2d(filtered),
            sampler(SamplerBindingType::Filtering),
            uniform_buffer_sized(false, BufferSize::new(size_of::<WaterUniform>() as u64)),
            texture_2d_array(filtered),
            texture_2d_array(filtered),
            texture_2d(plain),
            texture_2d(TextureSampleType::Uint),
            texture_2d_array(filtered),
            texture_2d(TextureSampleType::Uint),
        );
        BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries).to_vec()
    }
}
