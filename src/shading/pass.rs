//! Draws the water straight after the opaque pass, between a copy of the scene and its motion vectors.
//!
//! Bevy queues the water as a transmissive material, but that pass has no scene depth and no motion
//! vectors, and may come after the atmosphere's haze. So the water is drawn here, and struck off.

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        FullscreenShader,
        core_3d::{main_opaque_pass_3d, main_transparent_pass_3d},
        prepass::{
            MOTION_VECTOR_PREPASS_FORMAT, MotionVectorPrepass, PreviousViewData,
            PreviousViewUniformOffset, PreviousViewUniforms, ViewPrepassTextures,
        },
        schedule::{Core3d, Core3dSystems},
    },
    ecs::schedule::NodeId,
    image::ToExtents,
    pbr::{ScreenSpaceTransmission, Transmissive3d},
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        camera::ExtractedCamera,
        extract_resource::ExtractResourcePlugin,
        render_asset::RenderAssets,
        render_phase::{SortedRenderPhase, TrackedRenderPass, ViewSortedRenderPhases},
        render_resource::{binding_types::*, *},
        renderer::{RenderAdapterInfo, RenderContext, RenderDevice, ViewQuery},
        texture::{CachedTexture, GpuImage, TextureCache},
        view::{
            ExtractedView, RetainedViewEntity, ViewDepthTexture, ViewTarget, ViewUniform,
            ViewUniformOffset, ViewUniforms,
        },
    },
    shader::ShaderDefVal,
};

use super::{
    backdrop::{self, Backdrop},
    shader,
};

/// The labels of the pipelines that are drawn here. Veils go first.
pub(super) const VEIL: &str = "water_veil";
pub(super) const SURFACE: &str = "water_surface";

/// How far the surface moved in the world, and 1 where it was drawn.
pub(super) const MOTION_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Backdrop>();
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    app.add_plugins(ExtractResourcePlugin::<Backdrop>::default());
    let render_app = app.sub_app_mut(RenderApp);
    let prepare = prepare.in_set(RenderSystems::Prepare).before(RenderSystems::PrepareResources);
    render_app
        .init_gpu_resource::<Copies>()
        .init_resource::<SetAside>()
        .add_systems(Render, (prepare, put_back.in_set(RenderSystems::Cleanup)));

    // The atmosphere's system is private, so this goes before whatever waits for the opaque pass.
    let mut systems =
        (draw, strike_off).chain().after(main_opaque_pass_3d).in_set(Core3dSystems::MainPass);
    if let Some(graph) = render_app.get_schedule(Core3d).map(Schedule::graph)
        && let Some(opaque) =
            graph.system_sets.get_key(main_opaque_pass_3d.into_system_set().intern())
    {
        let waits = |key| {
            graph.dependency().graph().contains_edge(NodeId::Set(opaque), NodeId::System(key))
        };
        let waiting = graph.systems.iter().filter(|(key, ..)| waits(*key));
        systems = waiting
            .flat_map(|(_, system, _)| system.default_system_sets())
            .fold(systems, |it, set| it.before(set));
    }
    render_app.add_systems(Core3d, systems.before(main_transparent_pass_3d));
}

/// The pipelines of `copy.wgsl`, by whether they write motion and by the view's number of samples.
#[derive(Resource, Default)]
struct Copies(HashMap<(bool, u32), CachedRenderPipelineId>);

fn layout(is_motion: bool, is_multisampled: bool) -> BindGroupLayoutDescriptor {
    let plain = TextureSampleType::Float { filterable: false };
    // Not as a depth texture, which GLSL cannot load from.
    let depth = if is_multisampled { texture_2d_multisampled(plain) } else { texture_2d(plain) };
    let source = if is_multisampled && is_motion {
        texture_2d_multisampled(plain)
    } else {
        texture_2d(plain)
    };
    let entries = (
        depth,
        source,
        uniform_buffer::<ViewUniform>(true),
        uniform_buffer::<PreviousViewData>(true),
    );
    let entries = BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries);
    BindGroupLayoutDescriptor::new("water_copy", &entries[..if is_motion { 4 } else { 2 }])
}

fn pipeline(
    is_motion: bool,
    samples: u32,
    fullscreen: &FullscreenShader,
    assets: &AssetServer,
) -> RenderPipelineDescriptor {
    let definitions = [("MOTION", is_motion), ("MULTISAMPLED", samples > 1)];
    let formats: &[_] = if is_motion {
        &[MOTION_VECTOR_PREPASS_FORMAT]
    } else {
        &[backdrop::COLOR_FORMAT, backdrop::DEPTH_FORMAT]
    };
    RenderPipelineDescriptor {
        label: Some("water_copy".into()),
        layout: vec![layout(is_motion, samples > 1)],
        vertex: fullscreen.to_vertex_state(),
        multisample: MultisampleState {
            count: if is_motion { samples.max(1) } else { 1 },
            ..default()
        },
        fragment: Some(FragmentState {
            shader: assets.load(shader("copy")),
            shader_defs: definitions
                .iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(name, _)| (*name).into())
                .chain([ShaderDefVal::Int("SAMPLES".into(), samples as i32)])
                .collect(),
            targets: formats.iter().map(|format| Some((*format).into())).collect(),
            ..default()
        }),
        ..default()
    }
}

/// On a view, while it has water in it.
#[derive(Component)]
struct WaterView {
    /// Places in the transmissive phase, in the order of drawing.
    items: Vec<usize>,
    /// Of the depth, or 0 if that cannot be read.
    samples: u32,
    backdrop: CachedRenderPipelineId,
    motion: Option<(CachedRenderPipelineId, CachedTexture)>,
}

fn prepare(
    mut commands: Commands,
    mut views: Query<(
        Entity,
        &ExtractedView,
        &ExtractedCamera,
        &Msaa,
        (&mut Camera3d, &mut ScreenSpaceTransmission),
        Has<MotionVectorPrepass>,
    )>,
    phases: Res<ViewSortedRenderPhases<Transmissive3d>>,
    (mut cache, mut copies, mut textures): (
        ResMut<PipelineCache>,
        ResMut<Copies>,
        ResMut<TextureCache>,
    ),
    adapter: Res<RenderAdapterInfo>,
    (device, fullscreen, assets): (Res<RenderDevice>, Res<FullscreenShader>, Res<AssetServer>),
) {
    for (entity, view, camera, msaa, (mut camera_3d, mut transmission), has_motion) in &mut views {
        let phase = phases
            .get(&view.retained_view_entity)
            .into_iter()
            .flat_map(|phase| phase.items.values());
        // The cache panics when asked for a descriptor that is still in its queue.
        if phase.clone().any(|item| cache.pipelines().nth(item.pipeline.id()).is_none()) {
            cache.process_queue();
        }
        let labelled = |label: &'static str| {
            let cache = &cache;
            let has_label =
                move |id| cache.get_render_pipeline_descriptor(id).label.as_deref() == Some(label);
            phase
                .clone()
                .enumerate()
                .filter(move |(_, item)| has_label(item.pipeline))
                .map(|(index, _)| index)
        };
        let items: Vec<_> = labelled(VEIL).chain(labelled(SURFACE)).collect();
        let Some(size) = camera.physical_target_size.filter(|_| !items.is_empty()) else {
            commands.entity(entity).remove::<WaterView>();
            continue;
        };
        // On OpenGL, wgpu cannot make a multisampled texture that a shader reads.
        let is_readable = *msaa == Msaa::Off || adapter.backend != wgpu::Backend::Gl;
        let samples = if is_readable { msaa.samples() } else { 0 };
        if is_readable {
            camera_3d.depth_texture_usages.0 |= TextureUsages::TEXTURE_BINDING.bits();
        }
        // Bevy would copy the scene for nothing, into a texture that it shares between HDR and plain cameras.
        if items.len() == phase.clone().count() {
            transmission.steps = 0;
        }
        let mut copy = |is_motion| {
            let queue =
                || cache.queue_render_pipeline(pipeline(is_motion, samples, &fullscreen, &assets));
            *copies.0.entry((is_motion, samples)).or_insert_with(queue)
        };
        let descriptor = TextureDescriptor {
            label: Some("water_motion"),
            size: size.to_extents(),
            mip_level_count: 1,
            sample_count: msaa.samples(),
            dimension: TextureDimension::D2,
            format: MOTION_FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let motion = has_motion.then(|| (copy(true), textures.get(&device, descriptor)));
        commands.entity(entity).insert(WaterView { items, samples, backdrop: copy(false), motion });
    }
}

/// Phases that hold only water, while Bevy's pass looks for them.
#[derive(Resource, Default)]
struct SetAside(Vec<(RetainedViewEntity, SortedRenderPhase<Transmissive3d>)>);

/// Bevy's pass skips an item with no instances, and batching gives it them back in the next frame.
fn strike_off(
    view: ViewQuery<(&ExtractedView, &WaterView)>,
    mut phases: ResMut<ViewSortedRenderPhases<Transmissive3d>>,
    mut aside: ResMut<SetAside>,
) {
    let (&ExtractedView { retained_view_entity: view, .. }, water) = view.into_inner();
    match phases.get_mut(&view) {
        Some(phase) if phase.items.len() > water.items.len() => {
            water.items.iter().for_each(|index| phase.items[*index].batch_range = 0..0);
        }
        _ => aside.0.extend(phases.remove_entry(&view)),
    }
}

fn put_back(
    mut phases: ResMut<ViewSortedRenderPhases<Transmissive3d>>,
    mut aside: ResMut<SetAside>,
) {
    phases.extend(aside.0.drain(..));
}

fn draw(
    world: &World,
    view: ViewQuery<(
        (&ExtractedView, &ExtractedCamera, Option<&MainPassResolutionOverride>),
        (&WaterView, &ViewTarget, &ViewDepthTexture, Option<&ViewPrepassTextures>),
        (&ViewUniformOffset, Option<&PreviousViewUniformOffset>),
    )>,
    (phases, cache): (Res<ViewSortedRenderPhases<Transmissive3d>>, Res<PipelineCache>),
    (backdrop, images): (Res<Backdrop>, Res<RenderAssets<GpuImage>>),
    (uniforms, previous_uniforms): (Res<ViewUniforms>, Res<PreviousViewUniforms>),
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (
        (extracted, camera, resolution),
        (water, target, depth, prepass),
        (offset, previous_offset),
    ) = view.into_inner();
    let (Some(phase), Some(copy), Some(color), Some(depths)) = (
        phases.get(&extracted.retained_view_entity),
        cache.get_render_pipeline(water.backdrop),
        images.get(&backdrop.color),
        images.get(&backdrop.depth),
    ) else {
        return;
    };
    let viewport = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution);
    let whole = Viewport {
        physical_size: extracted.viewport.zw(),
        physical_position: extracted.viewport.xy(),
        ..default()
    };
    let (viewport, is_multisampled) = (viewport.unwrap_or(whole), water.samples > 1);
    let device = context.render_device().clone();
    let group = |is_motion, entries: &[BindGroupEntry]| {
        device.create_bind_group(
            "water_copy",
            &cache.get_bind_group_layout(&layout(is_motion, is_multisampled)),
            entries,
        )
    };

    let scene = target.main_texture_view();
    let scene_depth = if water.samples == 0 { scene } else { depth.view() };
    let inputs = group(false, &BindGroupEntries::sequential((scene_depth, scene)));
    let outputs = [Some(cleared(&color.texture_view)), Some(cleared(&depths.texture_view))];
    let mut pass = begin(&mut context, "water_backdrop", &outputs, None, &viewport);
    pass.set_render_pipeline(copy);
    pass.set_bind_group(0, &inputs, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);

    let outputs = [
        Some(target.get_color_attachment()),
        water.motion.as_ref().map(|(_, texture)| cleared(&texture.default_view)),
    ];
    let outputs = &outputs[..1 + usize::from(water.motion.is_some())];
    let mut pass = begin(
        &mut context,
        "water",
        outputs,
        Some(depth.get_attachment(StoreOp::Store)),
        &viewport,
    );
    for &index in &water.items {
        if let Err(error) = phase.render_range(&mut pass, world, entity, index..=index) {
            error!("cannot draw the water: {error}");
        }
    }
    drop(pass);

    // What follows, such as TAA, reads the prepass's depth, and must find the water in it.
    if let Some((copy, size)) =
        prepass.and_then(|prepass| Some((prepass.depth.as_ref()?, prepass.size)))
        && depth.texture.usage().contains(TextureUsages::COPY_SRC)
    {
        context.command_encoder().copy_texture_to_texture(
            depth.texture.as_image_copy(),
            copy.texture.texture.as_image_copy(),
            size,
        );
    }
    if let Some((pipeline, moved)) = water.motion.as_ref().filter(|_| water.samples > 0)
        && let Some(pipeline) = cache.get_render_pipeline(*pipeline)
        && let Some(vectors) = prepass.and_then(|prepass| prepass.motion_vectors.as_ref())
        && let (Some(now), Some(before), Some(previous_offset)) =
            (uniforms.uniforms.binding(), previous_uniforms.uniforms.binding(), previous_offset)
    {
        let inputs = group(
            true,
            &BindGroupEntries::sequential((depth.view(), &moved.default_view, now, before)),
        );
        let outputs = [Some(vectors.get_attachment())];
        let mut pass = begin(&mut context, "water_motion", &outputs, None, &viewport);
        pass.set_render_pipeline(pipeline);
        pass.set_bind_group(0, &inputs, &[offset.offset, previous_offset.offset]);
        pass.draw(0..3, 0..1);
    }
}

fn cleared(view: &TextureView) -> RenderPassColorAttachment<'_> {
    RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: default() }
}

fn begin<'a>(
    context: &'a mut RenderContext,
    label: &str,
    color_attachments: &[Option<RenderPassColorAttachment>],
    depth_stencil_attachment: Option<RenderPassDepthStencilAttachment>,
    viewport: &Viewport,
) -> TrackedRenderPass<'a> {
    let descriptor = RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment,
        ..default()
    };
    let mut pass = context.begin_tracked_render_pass(descriptor);
    pass.set_camera_viewport(viewport);
    pass
}
