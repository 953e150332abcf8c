// The scene of `draw-ocean`. It is included once for each version of Bevy.

use bevy::{
    camera::RenderTarget,
    core_pipeline::prepass::DepthPrepass,
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{PollType, TextureFormat},
        renderer::RenderDevice,
        view::screenshot::{Screenshot, save_to_disk},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};

/// A post and a raft under the water. bevy-aqua needs the depth prepass, so both sides have it.
///
/// Each call of the result draws a frame, and saves it if it is given a path.
pub fn scene(add_water: impl FnOnce(&mut App)) -> Box<dyn FnMut(Option<std::path::PathBuf>)> {
    let plugins = DefaultPlugins
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins)
        .insert_resource(TimeUpdateStrategy::ManualDuration(crate::headless::FRAME));
    add_water(&mut app);
    app.finish();
    app.cleanup();
    let world = app.insert_resource(ClearColor(Color::srgb(0.48, 0.68, 0.84))).world_mut();
    let target =
        world.add_asset(Image::new_target_texture(960, 540, TextureFormat::Rgba8UnormSrgb, None));
    let eye = Transform::from_xyz(20.0, 5.5, 24.0).looking_at(Vec3::ZERO, Vec3::Y);
    world.spawn((
        Camera3d::default(),
        DepthPrepass,
        Msaa::Off,
        RenderTarget::from(target.clone()),
        eye,
    ));
    world.spawn((
        DirectionalLight::default(),
        Transform::from_rotation(Quat::from_euler(EulerRot::XYZ, -0.8, -0.5, 0.0)),
    ));
    let red = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.95, 0.32, 0.08)));
    for mesh in [Mesh::from(Cylinder::new(1.0, 9.0)), Mesh::from(Cuboid::new(9.0, 0.2, 9.0))] {
        let mesh = Mesh3d(world.add_asset(mesh));
        world.spawn((mesh, red.clone(), Transform::from_xyz(0.0, -1.5, 0.0)));
    }
    Box::new(move |picture| {
        if let Some(path) = picture {
            app.world_mut().spawn(Screenshot::image(target.clone())).observe(save_to_disk(path));
        }
        app.update();
        app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
    })
}
