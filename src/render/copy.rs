//! The pipelines of `shaders/copy.wesl`: one copies the backdrop, and one writes motion vectors.

use bevy::{
    core_pipeline::{
        FullscreenShader,
        prepass::{MOTION_VECTOR_PREPASS_FORMAT, PreviousViewData},
    },
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_resource::{binding_types::*, *},
        renderer::RenderDevice,
        view::ViewUniform,
    },
    shader::ShaderDefVal,
};

use super::{backdrop, shaders::shader};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CopyKey {
    pub is_motion: bool,
    /// The depth texture's sample count, or 0 if it cannot be read.
    pub samples: u32,
}

#[derive(Resource)]
pub(super) struct CopyPipelines {
    pipelines: HashMap<CopyKey, CachedRenderPipelineId>,
    /// WebGL2 reads zeros from a depth texture, unless a sampler says not to filter it.
    pub nearest: Sampler,
}

impl FromWorld for CopyPipelines {
    fn from_world(world: &mut World) -> Self {
        let nearest = world.resource::<RenderDevice>().create_sampler(&default());
        Self { pipelines: default(), nearest }
    }
}

impl CopyPipelines {
    pub fn pipeline(
        &mut self,
        copy: CopyKey,
        cache: &PipelineCache,
        fullscreen: &FullscreenShader,
        assets: &AssetServer,
    ) -> CachedRenderPipelineId {
        let queue = || cache.queue_render_pipeline(copy.descriptor(fullscreen, assets));
        *self.pipelines.entry(copy).or_insert_with(queue)
    }
}

impl CopyKey {
    pub fn layout(self) -> BindGroupLayoutDescriptor {
        let plain = TextureSampleType::Float { filterable: false };
        let texture =
            |samples| if samples > 1 { texture_2d_multisampled(plain) } else { texture_2d(plain) };
        let entries = (
            // Depth is bound as a float texture, because GLSL can only compare with a depth texture.
            texture(self.samples),
            sampler(SamplerBindingType::NonFiltering),
            texture(if self.is_motion { self.samples } else { 1 }),
            uniform_buffer::<ViewUniform>(true),
            uniform_buffer::<PreviousViewData>(true),
        );
        let entries = BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries);
        BindGroupLayoutDescriptor::new("water_copy", &entries[..if self.is_motion { 5 } else { 3 }])
    }

    fn descriptor(
        self,
        fullscreen: &FullscreenShader,
        assets: &AssetServer,
    ) -> RenderPipelineDescriptor {
        let Self { is_motion, samples } = self;
        let flags = [is_motion.then_some("MOTION"), (samples > 1).then_some("MULTISAMPLED")];
        let count = ShaderDefVal::Int("SAMPLES".into(), samples as i32);
        let (formats, count_drawn): (&[_], _) = match is_motion {
            true => (&[MOTION_VECTOR_PREPASS_FORMAT], samples.max(1)),
            false => (&[backdrop::COLOR_FORMAT, backdrop::DEPTH_FORMAT], 1),
        };
        RenderPipelineDescriptor {
            label: Some("water_copy".into()),
            layout: vec![self.layout()],
            vertex: fullscreen.to_vertex_state(),
            multisample: MultisampleState { count: count_drawn, ..default() },
            fragment: Some(FragmentState {
                shader: assets.load(shader("copy.wesl")),
                shader_defs: flags.into_iter().flatten().map(Into::into).chain([count]).collect(),
                targets: formats.iter().map(|format| Some((*format).into())).collect(),
                ..default()
            }),
            ..default()
        }
    }
}
