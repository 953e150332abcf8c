//! `--backend`: which graphics API draws, and what has to be left out on it.

use bevy::{
    prelude::*,
    render::{
        renderer::RenderAdapterInfo,
        settings::{Backends, WgpuLimits, WgpuSettings},
    },
    tasks::block_on,
    window::PrimaryWindow,
};

#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Backend {
    Dx12,
    Vulkan,
    Metal,
    Gl,
}

pub fn settings(backend: Option<Backend>) -> WgpuSettings {
    let backends = match backend {
        // In a browser, Bevy's features choose.
        _ if cfg!(target_family = "wasm") => return default(),
        Some(Backend::Dx12) => Backends::DX12,
        Some(Backend::Vulkan) => Backends::VULKAN,
        Some(Backend::Metal) => Backends::METAL,
        Some(Backend::Gl) => Backends::GL,
        // wgpu would choose Vulkan.
        None if cfg!(windows) => Backends::DX12,
        None => Backends::from_env().unwrap_or(Backends::PRIMARY),
    };
    exit_if_missing(backends);
    // Bevy's ambient occlusion does not compile for OpenGL, and is left out below this limit.
    let gl_limits = WgpuLimits { max_storage_textures_per_shader_stage: 4, ..default() };
    let constrained_limits = (backends == Backends::GL).then_some(gl_limits);
    WgpuSettings { backends: Some(backends), constrained_limits, ..default() }
}

/// With a message, where Bevy would panic.
fn exit_if_missing(backends: Backends) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    if block_on(instance.enumerate_adapters(backends)).is_empty() {
        let names: Vec<_> = backends.iter_names().map(|(name, _)| name).collect();
        eprintln!(
            "error: this machine has no graphics adapter for {}; install a driver, or try another --backend",
            names.join(", ")
        );
        std::process::exit(1);
    }
}

/// It makes a software rasteriser too slow to play with, and on OpenGL it hides the scene's depth from the water.
pub fn drop_multisampling(
    adapter: Res<RenderAdapterInfo>,
    mut cameras: Query<&mut Msaa, Added<Msaa>>,
) {
    if adapter.device_type == wgpu::DeviceType::Cpu || adapter.backend == wgpu::Backend::Gl {
        cameras.iter_mut().for_each(|mut msaa| *msaa = Msaa::Off);
    }
}

/// Not in a picture, so that those of two backends can be compared.
pub fn show(
    mut commands: Commands,
    adapter: Res<RenderAdapterInfo>,
    window: Query<(), With<PrimaryWindow>>,
) {
    println!("Drawing with {:?} on {}", adapter.backend, adapter.name);
    // A browser's name for it would fill the line.
    let label = format!("{:?}  {:.40}", adapter.backend, adapter.name);
    if !window.is_empty() {
        let corner = Node {
            position_type: PositionType::Absolute,
            right: px(10),
            bottom: px(8),
            ..default()
        };
        commands.spawn((Text(label), TextFont::from_font_size(13.0), corner));
    }
}
