//! The water's render pass: copies the opaque scene, draws the water, then writes its motion vectors.
//!
//! Bevy queues the water as a transmissive material, but that pass has no scene depth and no motion
//! vectors, and may come after the atmosphere's haze. So the water is drawn here, and hidden from it.

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        FullscreenShader,
        core_3d::{main_opaque_pass_3d, main_transparent_pass_3d},
        prepass::{
            MotionVectorPrepass, PreviousViewUniformOffset, PreviousViewUniforms,
            ViewPrepassTextures,
        },
        schedule::{Core3d, Core3dSystems},
    },
    ecs::schedule::NodeId,
    image::ToExtents,
    pbr::{ScreenSpaceTransmission, Transmissive3d},
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderApp, RenderSystems,
        camera::ExtractedCamera,
        extract_resource::ExtractResourcePlugin,
        render_asset::RenderAssets,
        render_phase::{SortedRenderPhase, TrackedRenderPass, ViewSortedRenderPhases},
        render_resource::*,
        renderer::{RenderContext, RenderDevice, ViewQuery},
        texture::{CachedTexture, GpuImage, TextureCache},
        view::{
            ExtractedView, RetainedViewEntity, ViewDepthStencilTexture, ViewTarget,
            ViewUniformOffset, ViewUniforms,
        },
    },
};

use super::{
    backdrop::Backdrop,
    copy::{CopyKey, CopyPipelines},
};
use crate::stream::pipeline_descriptor;

/// The labels of the pipelines that are drawn here. Underwater overlays are drawn first.
pub(super) const UNDERWATER: &str = "water_underwater";
pub(super) const SURFACE: &str = "water_surface";

/// Holds the surface's world-space motion, with an alpha of 1 where it was drawn.
pub(super) const MOTION_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Backdrop>();
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    app.add_plugins(ExtractResourcePlugin::<Backdrop>::default());
    let render_app = app.sub_app_mut(RenderApp);
    // Bevy queues transmissive materials as opaque for a camera that lacks this. With no steps it copies nothing, and in
    // the render world it leaves the game's camera as it was.
    render_app.world_mut().register_required_components_with::<Camera3d, _>(|| {
        ScreenSpaceTransmission { steps: 0, ..default() }
    });
    let prepare = prepare.in_set(RenderSystems::Prepare).before(RenderSystems::PrepareResources);
    render_app
        .init_gpu_resource::<CopyPipelines>()
        .init_resource::<HiddenPhases>()
        .add_systems(Render, (prepare, restore_phases.in_set(RenderSystems::Cleanup)));
}

/// The atmosphere joins the schedule only when its plugin is finished.
pub(super) fn finish(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    // The atmosphere's system is private, so this goes before whatever waits for the opaque pass.
    let mut systems =
        (draw, hide_items).chain().after(main_opaque_pass_3d).in_set(Core3dSystems::MainPass);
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

/// The pass's state for a view that has water in it.
#[derive(Component)]
struct WaterView {
    /// Indices into the transmissive phase, in the order of drawing.
    items: Vec<usize>,
    /// The depth texture's sample count, or 0 if it cannot be read.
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
    (mut cache, mut copies): (ResMut<PipelineCache>, ResMut<CopyPipelines>),
    (mut textures, backdrop): (ResMut<TextureCache>, Res<Backdrop>),
    (device, fullscreen, assets): (Res<RenderDevice>, Res<FullscreenShader>, Res<AssetServer>),
) {
    for (entity, view, camera, msaa, (mut camera_3d, mut transmission), has_motion) in &mut views {
        let phase = phases.get(&view.retained_view_entity);
        let phase = phase.into_iter().flat_map(|phase| phase.items.values());
        let mut items = Vec::new();
        for label in [UNDERWATER, SURFACE] {
            let has_label = |(_, item): &(_, &Transmissive3d)| {
                pipeline_descriptor(&mut cache, item.pipeline).label.as_deref() == Some(label)
            };
            items.extend(phase.clone().enumerate().filter(has_label).map(|(index, _)| index));
        }
        let Some(size) = camera.physical_target_size.filter(|_| !items.is_empty()) else {
            commands.entity(entity).remove::<WaterView>();
            continue;
        };
        let is_readable = *msaa == Msaa::Off || backdrop.reads_multisampled;
        let samples = if is_readable { msaa.samples() } else { 0 };
        if is_readable {
            camera_3d.depth_texture_usages.0 |= TextureUsages::TEXTURE_BINDING.bits();
        }
        // Bevy would copy the scene for nothing, into a texture that it shares between HDR and plain cameras.
        if items.len() == phase.clone().count() {
            transmission.steps = 0;
        }
        let mut copy = |is_motion| {
            copies.pipeline(CopyKey { is_motion, samples }, &cache, &fullscreen, &assets)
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

/// Phases that hold only water, removed while Bevy's transmissive pass runs.
#[derive(Resource, Default)]
struct HiddenPhases(Vec<(RetainedViewEntity, SortedRenderPhase<Transmissive3d>)>);

/// Hides the water from Bevy's transmissive pass, which skips an item with an empty batch range.
/// Batching restores the range in the next frame.
fn hide_items(
    view: ViewQuery<(&ExtractedView, &WaterView)>,
    mut phases: ResMut<ViewSortedRenderPhases<Transmissive3d>>,
    mut hidden: ResMut<HiddenPhases>,
) {
    let (&ExtractedView { retained_view_entity: view, .. }, water) = view.into_inner();
    match phases.get_mut(&view) {
        Some(phase) if phase.items.len() > water.items.len() => {
            water.items.iter().for_each(|index| phase.items[*index].batch_range = 0..0);
        }
        _ => hidden.0.extend(phases.remove_entry(&view)),
    }
}

fn restore_phases(
    mut phases: ResMut<ViewSortedRenderPhases<Transmissive3d>>,
    mut hidden: ResMut<HiddenPhases>,
) {
    phases.extend(hidden.0.drain(..));
}

fn draw(
    world: &World,
    view: ViewQuery<(
        (&ExtractedView, &ExtractedCamera, Option<&MainPassResolutionOverride>),
        (&WaterView, &ViewTarget, &ViewDepthStencilTexture, Option<&ViewPrepassTextures>),
        (&ViewUniformOffset, Option<&PreviousViewUniformOffset>),
    )>,
    (phases, cache): (Res<ViewSortedRenderPhases<Transmissive3d>>, Res<PipelineCache>),
    (backdrop, copies, images): (Res<Backdrop>, Res<CopyPipelines>, Res<RenderAssets<GpuImage>>),
    (uniforms, previous_uniforms): (Res<ViewUniforms>, Res<PreviousViewUniforms>),
    mut context: RenderContext,
) {
    let entity = view.entity();
    let ((extracted, camera, resolution), textures, (offset, previous_offset)) = view.into_inner();
    let (water, target, depth, prepass) = textures;
    let (Some(phase), Some(copy), Some(color), Some(depths)) = (
        phases.get(&extracted.retained_view_entity),
        cache.get_render_pipeline(water.backdrop),
        images.get(&backdrop.color),
        images.get(&backdrop.depth),
    ) else {
        return;
    };
    let viewport = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution);
    let (physical_position, physical_size) = (extracted.viewport.xy(), extracted.viewport.zw());
    let viewport = viewport.unwrap_or(Viewport { physical_position, physical_size, ..default() });
    let device = context.render_device().clone();
    let group = |is_motion, entries: &[BindGroupEntry]| {
        let layout = CopyKey { is_motion, samples: water.samples }.layout();
        device.create_bind_group("water_copy", &cache.get_bind_group_layout(&layout), entries)
    };

    let Some(depth_view) = depth.attachment.depth_stencil_views().depth_only_view() else { return };
    let scene = target.main_texture_view();
    let scene_depth = if water.samples == 0 { scene } else { depth_view };
    let inputs = group(false, &BindGroupEntries::sequential((scene_depth, &copies.nearest, scene)));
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
    let depth_output = Some(depth.get_attachment(StoreOp::Store));
    let mut pass = begin(&mut context, "water", outputs, depth_output, &viewport);
    for &index in &water.items {
        if let Err(error) = phase.render_range(&mut pass, world, entity, index..=index) {
            error!("cannot draw the water: {error}");
        }
    }
    drop(pass);

    // Later passes, such as TAA, read the prepass depth, so it must include the water.
    if let Some(ViewPrepassTextures { depth: Some(copy), size, .. }) = prepass
        && depth.texture().usage().contains(TextureUsages::COPY_SRC)
    {
        let (from, to) = (depth.texture().as_image_copy(), copy.texture.texture.as_image_copy());
        context.command_encoder().copy_texture_to_texture(from, to, *size);
    }
    if let Some((pipeline, moved)) = water.motion.as_ref().filter(|_| water.samples > 0)
        && let Some(pipeline) = cache.get_render_pipeline(*pipeline)
        && let Some(vectors) = prepass.and_then(|prepass| prepass.motion_vectors.as_ref())
        && let (Some(now), Some(before), Some(previous_offset)) =
            (uniforms.uniforms.binding(), previous_uniforms.uniforms.binding(), previous_offset)
    {
        let entries = (depth_view, &copies.nearest, &moved.default_view, now, before);
        let inputs = group(true, &BindGroupEntries::sequential(entries));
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
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment,
        ..default()
    });
    pass.set_camera_viewport(viewport);
    pass
}
