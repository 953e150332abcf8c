//! Copies exactly the frames that are asked for, also when rendering runs on its own thread.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bevy::{
    core_pipeline::prepass::ViewPrepassTextures,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::GpuImage,
    },
};

pub const PIXELS: u32 = 256;

/// Four bytes a pixel: its colour, its depth as an `f32`, or its normal or motion as two `f16`.
pub type Picture = Vec<[u8; 4]>;

/// What to do at the end of each frame from now on.
#[derive(Resource, Clone, Default)]
pub struct Capture {
    pub colors: Vec<Handle<Image>>,
    pub prepass: Option<Prepass>,
    /// Between frames, since Bevy itself panics if the device goes in the middle of one.
    pub lose_device: bool,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Clone, Copy)]
pub enum Prepass {
    Depth,
    Normals,
    Motion,
}

#[derive(Default)]
struct Shared {
    pictures: Vec<Picture>,
    /// Frames in a row that were drawn with no pipeline waiting.
    complete_frames: u32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Capture>();
    app.sub_app_mut(RenderApp)
        .init_resource::<Capture>()
        .add_systems(ExtractSchedule, |mut to: ResMut<Capture>, from: Extract<Res<Capture>>| {
            *to = from.clone()
        })
        .add_systems(
            Render,
            capture.after(RenderSystems::Cleanup).before(RenderSystems::PostCleanup),
        );
}

pub fn wanted(app: &mut App) -> Mut<'_, Capture> {
    app.world_mut().resource_mut()
}

/// Runs frames until everything in view has compiled.
pub fn settle(app: &mut App) {
    let (shared, start) = (wanted(app).shared.clone(), Instant::now());
    shared.lock().unwrap().complete_frames = 0;
    while shared.lock().unwrap().complete_frames < 4 {
        assert!(start.elapsed() < Duration::from_secs(600), "a pipeline never compiled");
        app.update();
    }
}

/// Stops capturing, and gives the pictures so far.
pub fn take(app: &mut App) -> Vec<Picture> {
    let shared = wanted(app).shared.clone();
    *wanted(app) = Capture { shared: shared.clone(), ..default() };
    // On its own thread, the renderer is a frame behind.
    app.update();
    std::mem::take(&mut shared.lock().unwrap().pictures)
}

/// The picture of the next frame.
pub fn shoot(app: &mut App, target: &Handle<Image>) -> Picture {
    wanted(app).colors = vec![target.clone()];
    app.update();
    take(app).remove(0)
}

pub fn differing(a: &Picture, b: &Picture) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

fn capture(
    wanted: Res<Capture>,
    images: Res<RenderAssets<GpuImage>>,
    prepasses: Query<&ViewPrepassTextures>,
    cache: Res<PipelineCache>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let mut shared = wanted.shared.lock().unwrap();
    shared.complete_frames =
        if cache.waiting_pipelines().next().is_some() { 0 } else { shared.complete_frames + 1 };
    let wait = || _ = device.poll(PollType::wait_indefinitely());
    let mut read = |record: &dyn Fn(&mut CommandEncoder, &Buffer)| {
        let (buffer, mut encoder) = (
            picture_buffer(&device, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            device.create_command_encoder(&default()),
        );
        record(&mut encoder, &buffer);
        encoder.map_buffer_on_submit(&buffer, MapMode::Read, .., Result::unwrap);
        queue.submit([encoder.finish()]);
        wait();
        shared.pictures.push(buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec());
    };
    for target in &wanted.colors {
        let texture = &images.get(target).unwrap().texture;
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(PIXELS * 4), ..default() };
        read(&|encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            )
        });
    }
    if let Some(prepass) = wanted.prepass {
        let view = prepasses.iter().find_map(|textures| match prepass {
            Prepass::Depth => textures.depth_only_view(),
            Prepass::Normals => textures.normal_view(),
            Prepass::Motion => textures.motion_vectors_view(),
        });
        read(&|encoder, buffer| load_texels(&device, encoder, (prepass, view.unwrap()), buffer));
    }
    wait();
    if wanted.lose_device {
        device.wgpu_device().destroy();
        wait();
    }
}

fn picture_buffer(device: &RenderDevice, usage: BufferUsages) -> Buffer {
    device.create_buffer(&BufferDescriptor {
        label: None,
        size: (PIXELS * PIXELS * 4).into(),
        usage,
        mapped_at_creation: false,
    })
}

/// Prepass textures forbid copies, so a shader reads them.
fn load_texels(
    device: &RenderDevice,
    encoder: &mut CommandEncoder,
    (prepass, view): (Prepass, &TextureView),
    out: &Buffer,
) {
    let (texture, word) = match prepass {
        Prepass::Depth => ("texture_depth_2d", "bitcast<u32>(texel)"),
        _ => ("texture_2d<f32>", "pack2x16float(texel.xy)"),
    };
    let source = format!(
        "
        @group(0) @binding(0) var texels: {texture};
        @group(0) @binding(1) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(16, 16) fn main(@builtin(global_invocation_id) at: vec3<u32>) {{
            let texel = textureLoad(texels, at.xy, 0);
            out[at.y * textureDimensions(texels).x + at.x] = {word};
        }}"
    );
    let module = device.create_and_validate_shader_module(ShaderModuleDescriptor {
        label: None,
        source: ShaderSource::Wgsl(source.into()),
    });
    let pipeline = device.create_compute_pipeline(&RawComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: default(),
        cache: None,
    });
    let storage = picture_buffer(device, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let entries = BindGroupEntries::sequential((view, storage.as_entire_binding()));
    let group = device.create_bind_group(None, &pipeline.get_bind_group_layout(0).into(), &entries);
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(PIXELS / 16, PIXELS / 16, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&storage, 0, out, 0, None);
}
