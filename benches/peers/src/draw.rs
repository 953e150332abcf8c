//! A 960 x 540 frame of the default ocean, rasterising included, against bevy-aqua's spectral one.
//!
//! With `BEVY_SWELL_SHOTS` set to a folder, each side also saves its picture there.

use std::{path::PathBuf, time::Instant};

use bevy::{
    camera::RenderTarget,
    core_pipeline::prepass::DepthPrepass,
    prelude::*,
    render::{
        RenderPlugin,
        render_resource::TextureFormat,
        view::screenshot::{Screenshot, save_to_disk},
    },
};
use bevy_aqua::{AquaPlugin, Ocean, OceanWaves, WaveModel};
use bevy_swell::prelude::*;

use crate::{
    Times,
    headless::{headless, wait_for_gpu},
};

pub fn ocean() -> Times {
    let mut apps = [
        scene(|app| _ = app.add_plugins(WaterPlugin).world_mut().spawn(Water::ocean())),
        scene(|app| {
            let waves = OceanWaves {
                model: WaveModel::Spectral,
                wind_speed: 14.0,
                fetch: 60_000.0,
                ..default()
            };
            app.insert_resource(Ocean::default()).insert_resource(waves).add_plugins(AquaPlugin);
        }),
    ];
    // The two take turns, so that a change in the machine's speed affects both.
    let mut times = [(); 2].map(|()| Vec::new());
    for frame in 0..30 {
        for ((app, target), (times, name)) in
            apps.iter_mut().zip(times.iter_mut().zip(["swell", "aqua"]))
        {
            if let Some(folder) = std::env::var_os("BEVY_SWELL_SHOTS").filter(|_| frame == 12) {
                let path = PathBuf::from(folder).join(name).with_extension("png");
                app.world_mut()
                    .spawn(Screenshot::image(target.clone()))
                    .observe(save_to_disk(path));
            }
            let start = Instant::now();
            app.update();
            wait_for_gpu(app);
            times.extend((frame >= 15).then(|| start.elapsed()));
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    })
}

/// A post and a raft under the water. bevy-aqua needs the depth prepass, so both sides have it.
fn scene(add_water: impl FnOnce(&mut App)) -> (App, Handle<Image>) {
    let mut app = headless(
        RenderPlugin { synchronous_pipeline_compilation: true, ..default() },
        false,
        add_water,
    );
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
    (app, target)
}
