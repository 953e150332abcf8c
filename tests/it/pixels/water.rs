//! The water as it is drawn.

use bevy::{
    camera::{Hdr, RenderTarget, ScalingMode},
    core_pipeline::{
        oit::OrderIndependentTransparencySettings,
        prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass},
        tonemapping::{DebandDither, Tonemapping},
    },
    prelude::*,
};
use bevy_swell::prelude::*;

use super::capture::{self, PIXELS, Picture, differing};
use crate::{
    grid::grid,
    rig::{self, Rig},
    water::classic,
};

fn app(with_water: bool) -> App {
    rig::gpu(default(), |app| {
        app.add_plugins(capture::plugin).insert_resource(ClearColor(Color::BLACK));
        if with_water {
            app.add_plugins(WaterPlugin).clock().pause();
        }
    })
}

fn shoot(app: &mut App, target: &Handle<Image>) -> Picture {
    capture::settle(app);
    capture::shoot(app, target)
}

fn covered(picture: &Picture) -> usize {
    picture.iter().filter(|pixel| pixel[..3] != [0; 3]).count()
}

/// Seen from above, white water times `0.45 + y` is a picture of the height that was drawn.
#[test]
#[ignore = "needs a graphics driver"]
fn the_drawn_height_is_the_queried_height_and_crests_are_brighter() {
    let mut app = app(true);
    let (camera, target) = app.camera(Vec3::ONE, PIXELS);
    let from_above = OrthographicProjection {
        scaling_mode: ScalingMode::Fixed { width: 6.0, height: 6.0 },
        ..OrthographicProjection::default_3d()
    };
    let transform = Transform::from_xyz(0.0, 20.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
    app.world_mut().entity_mut(camera).insert((
        Projection::from(from_above),
        transform,
        Tonemapping::None,
        DebandDither::Disabled,
    ));

    let mut water = classic();
    water.waves[0].steepness = 1.0;
    water.look = WaterLook {
        color: Color::WHITE,
        brightness: 0.45,
        crest_brightness: 1.0,
        lit: false,
        ..default()
    };
    let askew = Transform::from_xyz(0.2, 3.0, -0.1).with_rotation(Quat::from_euler(
        EulerRot::YXZ,
        0.7,
        0.3,
        0.0,
    ));
    app.spawn((water, askew.with_scale(Vec3::new(1.4, 5.0, 1.3))));
    for time in [0.0, 3.6e6] {
        app.clock().set_seconds(time);
        let picture = shoot(&mut app, &target);
        app.water(|water| {
            for (i, pixel) in (0..).zip(&picture) {
                let point = ((UVec2::new(i % PIXELS, i / PIXELS).as_vec2() + 0.5) / PIXELS as f32
                    - 0.5)
                    * 6.0;
                let drawn = LinearRgba::from(Srgba::from_u8_array(*pixel)).red - 0.45 + 3.0;
                // Eight bits resolve 9 mm at the brightest, and the triangles are 12 cm wide.
                assert!(
                    (drawn - water.height(point).unwrap()).abs() < 0.015,
                    "at {point} at {time} s"
                );
            }
        });
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn lit_water_moves_and_is_drawn_by_every_kind_of_camera() {
    let mut app = app(true);
    app.spawn((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-3.0, 4.0, -6.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let body = app.spawn(Water::pond());
    let (camera, target) = app.camera(Vec3::new(0.0, 5.0, 7.0), PIXELS);
    let first = shoot(&mut app, &target);
    assert!(covered(&first) > first.len() * 3 / 4);

    app.world_mut().entity_mut(camera).insert((DepthPrepass, MotionVectorPrepass, DeferredPrepass));
    assert_eq!(differing(&first, &shoot(&mut app, &target)), 0, "a deferred camera");
    app.clock().set_seconds(0.5);
    assert!(differing(&first, &shoot(&mut app, &target)) > first.len() / 2);

    app.get_mut::<Water>(body).resolution = UVec2::splat(12);
    app.get_mut::<Water>(body).look.wireframe = true;
    assert!((1000..first.len() / 4).contains(&covered(&shoot(&mut app, &target))));
}

#[test]
#[ignore = "needs a graphics driver"]
fn with_no_water_in_view_the_picture_is_as_without_the_plugin() {
    let [with, without] = [true, false].map(|with_water| {
        let mut app = app(with_water);
        let (_, target) = app.camera(Vec3::splat(2.0), PIXELS);
        let floor =
            (Mesh3d(app.add(grid(4))), MeshMaterial3d(app.add(StandardMaterial::default())));
        app.spawn(floor);
        app.spawn((
            DirectionalLight { shadow_maps_enabled: true, ..default() },
            Transform::from_xyz(0.1, 1.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
        if with_water {
            app.spawn((Water::pond(), Transform::from_xyz(0.0, 10.0, 0.0)));
        }
        shoot(&mut app, &target)
    });
    assert!(covered(&without) > 5000);
    assert_eq!(differing(&with, &without), 0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn clear_water_shows_the_bed_with_either_kind_of_transparency() {
    let mut app = app(true);
    let bed = (
        Mesh3d(app.add(Mesh::from(Cuboid::new(30.0, 0.1, 30.0)))),
        MeshMaterial3d(
            app.add(StandardMaterial { unlit: true, ..Color::srgb(1.0, 0.0, 0.0).into() }),
        ),
    );
    app.spawn((bed, Transform::from_xyz(0.0, -1.0, 0.0)));
    app.spawn(Water {
        look: WaterLook { color: Color::srgba(0.0, 0.0, 1.0, 0.5), lit: false, ..default() },
        ..default()
    });
    for order_independent in [false, true] {
        let (camera, target) = app.camera(Vec3::new(0.0, 8.0, 1.0), PIXELS);
        app.world_mut().entity_mut(camera).insert(Tonemapping::None);
        if order_independent {
            app.world_mut()
                .entity_mut(camera)
                .insert(OrderIndependentTransparencySettings::default());
        }
        let picture = shoot(&mut app, &target);
        let [red, _, blue, _] = picture[picture.len() / 2 + 128];
        assert!(
            red.abs_diff(188) < 4 && blue.abs_diff(188) < 4,
            "{red} red and {blue} blue, order-independent: {order_independent}"
        );
        app.world_mut().despawn(camera);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_water_stays_in_every_frame_as_cameras_of_other_sizes_and_kinds_come_and_go() {
    let mut app = app(true);
    let look = WaterLook { color: Color::WHITE, lit: false, ..default() };
    app.spawn(Water { look, ..default() });
    let (_, target) = app.camera(Vec3::new(0.0, 5.0, 1.0), PIXELS);
    let first = shoot(&mut app, &target);
    assert_eq!(covered(&first), first.len());

    capture::wanted(&mut app).colors = vec![target];
    for pixels in [300, 600] {
        let (plain, shared) = app.camera(Vec3::splat(5.0), pixels);
        let (hdr, _) = app.camera(Vec3::splat(5.0), 1);
        let second = (Hdr, RenderTarget::from(shared), Camera { order: 1, ..default() });
        app.world_mut().entity_mut(hdr).insert(second);
        app.updates(4);
        [plain, hdr].into_iter().for_each(|camera| _ = app.world_mut().despawn(camera));
        app.updates(2);
    }
    let pictures = capture::take(&mut app);
    assert!(pictures.len() == 12 && pictures.iter().all(|picture| *picture == first));
}

#[test]
#[ignore = "needs a graphics driver"]
fn glass_that_bevy_transmits_shows_the_water_behind_it() {
    let mut app = app(true);
    let look = WaterLook { color: Color::srgb(0.0, 1.0, 0.0), lit: false, ..default() };
    app.spawn(Water { look, ..default() });
    let glass =
        StandardMaterial { specular_transmission: 1.0, ..Color::srgb(1.0, 0.6, 1.0).into() };
    let pane = (Mesh3d(app.add(Mesh::from(Cuboid::default()))), MeshMaterial3d(app.add(glass)));
    app.spawn((pane, Transform::from_xyz(0.0, 1.0, 0.0)));
    let (camera, target) = app.camera(Vec3::new(0.0, 5.0, 0.1), PIXELS);
    app.world_mut().entity_mut(camera).insert(bevy::pbr::ScreenSpaceTransmission::default());
    let picture = shoot(&mut app, &target);
    let [through, beside] = [picture[picture.len() / 2 + 128][1], picture[0][1]];
    assert!(through > 60 && through < beside - 20, "{through} and {beside}");
}
