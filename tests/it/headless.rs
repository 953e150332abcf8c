//! Bevy's whole renderer with no window. The benchmarks use it too.

use std::time::Duration;

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        renderer::{RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue},
        settings::RenderCreation,
    },
    tasks::block_on,
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};

pub const FRAME: Duration = Duration::from_nanos(16_666_667);

/// An app whose every update is one [`FRAME`]. `setup` adds the plugins under test.
pub fn headless(render: RenderPlugin, pipelined: bool, setup: impl FnOnce(&mut App)) -> App {
    let no_window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    let mut plugins = DefaultPlugins
        .set(render)
        .set(no_window)
        .set(assets)
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>();
    if !pipelined {
        plugins = plugins.disable::<PipelinedRenderingPlugin>();
    }
    let mut app = App::new();
    app.add_plugins(plugins).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    setup(&mut app);
    app.finish();
    app.cleanup();
    app
}

/// A device that needs no driver. It validates, and copies buffers, but draws nothing.
pub fn noop_device() -> RenderCreation {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop.enable = true;
    // Its own limits have an alignment that wgpu's check of indirect draws asserts against.
    descriptor.backend_options.noop.limits = Some(default());
    let instance = wgpu::Instance::new(descriptor);
    let adapter = block_on(instance.request_adapter(&default())).unwrap();
    let (device, queue) = block_on(adapter.request_device(&default())).unwrap();
    RenderCreation::manual(
        device.into(),
        RenderQueue::new(queue),
        RenderAdapterInfo::new(adapter.get_info()),
        RenderAdapter::new(adapter),
        RenderInstance::new(instance),
    )
}

pub fn wait_for_gpu(app: &App) {
    app.world().resource::<RenderDevice>().poll(wgpu::PollType::wait_indefinitely()).unwrap();
}
