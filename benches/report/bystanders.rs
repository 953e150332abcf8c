//! What the plugins add to the frame of a scene that is nearly all ordinary meshes.

use bevy::{
    camera::RenderTarget,
    prelude::*,
    render::{RenderPlugin, render_resource::TextureFormat},
};
use bevy_swell::prelude::*;

use crate::{
    Times,
    clock::Cost,
    grid::grid,
    headless::{headless, noop_device},
    timing::{self, Busy},
};

const MESHES: usize = 10_000;

/// Whole frames, with the plugin and without. The device draws nothing, so that the time is Bevy's
/// own and not a rasteriser's. The first `streamed` meshes are streamed.
pub fn ordinary_meshes(streamed: usize) -> Times {
    let mut apps = [true, false].map(|with_plugin| {
        let render = RenderPlugin {
            render_creation: noop_device(),
            synchronous_pipeline_compilation: true,
            ..default()
        };
        timing::in_one_thread(headless(render, false, |app| {
            let world = app.init_resource::<Busy>().world_mut();
            let target: Handle<Image> = world.add_asset(Image::new_target_texture(
                64,
                64,
                TextureFormat::Rgba8UnormSrgb,
                None,
            ));
            let from_above = Transform::from_xyz(0.0, 300.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y);
            world.spawn((Camera3d::default(), RenderTarget::from(target), from_above));
            world.spawn((DirectionalLight::default(), from_above));
            let material =
                MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial::default()));
            let meshes: Vec<_> = (0..MESHES).map(|_| world.add_asset::<Mesh>(grid(3))).collect();
            for (i, mesh) in meshes.iter().enumerate() {
                let place = Transform::from_xyz(
                    (i % 100) as f32 * 2.0 - 100.0,
                    0.0,
                    (i / 100) as f32 * 2.0 - 100.0,
                );
                world.spawn((Mesh3d(mesh.clone()), material.clone(), place));
            }
            if with_plugin {
                let start = move |mut streams: MeshStreams| {
                    for mesh in &meshes[..streamed] {
                        streams
                            .start(mesh, Streaming::default().occasional(Mesh::ATTRIBUTE_POSITION))
                            .unwrap();
                    }
                };
                app.add_plugins(StreamPlugin).add_systems(Startup, start);
            }
        }))
    });
    const TURNS: u32 = 20;
    apps.iter_mut().for_each(|app| _ = timing::turn(app, false));
    let mut means = [Cost::default(); 2];
    for _ in 0..TURNS {
        means
            .iter_mut()
            .zip(&mut apps)
            .for_each(|(mean, app)| *mean = *mean + timing::turn(app, false) / f64::from(TURNS));
    }
    means
}
