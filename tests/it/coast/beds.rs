//! Each way of giving a bed, and changing it in play.

use std::path::Path;

use bevy::{
    asset::RenderAssetUsages,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_swell::stream::Streaming;

use super::*;
use crate::rig::server_in;

fn sea(bed: Bed) -> Water {
    Water { shape: WaterShape::Endless, depth: 50.0, bed, ..default() }
}

fn wait_for_depth(app: &mut App, is_ready: impl Fn(Option<f32>) -> bool) {
    for _ in 0..2000 {
        app.update();
        if is_ready(depth(app, 0.0, 0.0)) {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    panic!("the bed never came");
}

#[test]
fn height_images_of_every_depth_and_layout_give_the_same_bed() {
    use image::{DynamicImage, Rgb, Rgb32FImage};
    let folder = tempfile::tempdir().unwrap();
    // Whole 255ths, which every format holds exactly.
    let grey = |x: u32, z: u32| (7 * x + 3 * z) as f32 / 255.0;
    let floats = DynamicImage::from(Rgb32FImage::from_fn(21, 11, |x, z| Rgb([grey(x, z); 3])));
    let files: [(_, DynamicImage); 8] = [
        ("grey.png", floats.to_luma8().into()),
        ("grey with alpha.png", floats.to_luma_alpha8().into()),
        ("colour.PNG", floats.to_rgb8().into()),
        ("höhe 16.png", floats.to_luma16().into()),
        ("grey 16 with alpha.png", floats.to_luma_alpha16().into()),
        ("colour 16.png", floats.to_rgba16().into()),
        ("float.exr", floats.clone()),
        ("float with alpha.exr", floats.to_rgba32f().into()),
    ];
    for (name, picture) in files {
        picture.save(folder.path().join(name)).unwrap();
        let mut app = server_in(folder.path());
        let preset = format!(
            "(version: 3, shape: Endless, bed: Image(path: {name:?}, size: (200, 100), heights: (-30, 0)))"
        );
        app.spawn(Water::from_preset(preset).unwrap());
        wait_for_depth(&mut app, |depth| depth.is_some_and(|depth| depth < 100.0));
        for (x, z) in [(0, 0), (20, 0), (3, 10), (13, 4)] {
            let found = depth(&mut app, x as f32 * 10.0 - 100.0, z as f32 * 10.0 - 50.0).unwrap();
            assert!(
                (found - 30.0 * (1.0 - grey(x, z))).abs() < 1e-3,
                "{name}: {found} m at {x}, {z}"
            );
        }
    }
}

#[test]
fn an_image_in_memory_is_read_with_no_gamma_and_one_of_no_use_is_refused() {
    let read = |texel: &[u8], format, side| {
        let size = Extent3d { width: side, height: side, ..default() };
        let mut image =
            Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::all());
        image.data = Some(texel.repeat((side * side) as usize));
        let found = Heightmap::from_image(&image, Vec2::ONE, Vec2::new(0.0, 255.0));
        found.map(|it| it.heights()[0].round()).map_err(|error| error.to_string())
    };
    assert_eq!(read(&[51; 4], TextureFormat::Rgba8UnormSrgb, 4), Ok(51.0));
    assert_eq!(read(&0.2_f32.to_le_bytes(), TextureFormat::R32Float, 4), Ok(51.0));
    for (found, cause) in [
        (read(&[0], TextureFormat::Bc7RgbaUnorm, 4), "format` is Bc7RgbaUnorm"),
        (read(&[0; 4], TextureFormat::Depth32Float, 4), "format` is Depth32Float"),
        (read(&[0], TextureFormat::R8Unorm, 1), "width` is 1"),
        (read(&f32::NAN.to_le_bytes(), TextureFormat::R32Float, 4), "is NaN"),
    ] {
        assert!(found.as_ref().is_err_and(|error| error.contains(cause)), "{found:?}");
    }
    let huge = Heightmap::from_fn(Vec2::ONE, UVec2::MAX, |_| unreachable!());
    assert!(huge.unwrap_err().to_string().contains("from 2 to 4097"));
}

#[test]
fn an_image_with_no_asset_server_is_reported_once() {
    let (mut app, _) =
        with(sea(Bed::Image { path: "bed.png".into(), size: Vec2::ONE, heights: Vec2::Y }));
    app.update();
    let errors = app.messages::<WaterError>();
    assert!(
        matches!(&errors[..], [error] if error.to_string().contains("AssetPlugin")),
        "{errors:?}"
    );
}

#[test]
fn a_heightmap_follows_its_body_and_can_be_edited_and_stored() {
    let mut app = rig::server();
    let water =
        Water { shape: WaterShape::rectangle(100.0, 100.0), ..sea(beach(0.1, Vec2::splat(100.0))) };
    let place = Transform::from_xyz(500.0, 7.0, 0.0)
        .with_rotation(Quat::from_rotation_y(90_f32.to_radians()));
    let body = app.spawn((water, place.with_scale(Vec3::new(2.0, 1.0, 1.0))));
    app.update();
    assert!((depth(&mut app, 500.0, 60.0).unwrap() - 3.0).abs() < 1e-3);
    assert_eq!(depth(&mut app, 500.0, -10.0), None);

    let mut water = app.get_mut::<Water>(body);
    let Bed::Heights(heights) = &mut water.bed else { unreachable!() };
    let (pit, before) = (Rect::new(0.0, -10.0, 20.0, 10.0), heights.clone());
    assert!(heights.edit(pit, |at, _| if at.x > 9.0 { f32::NAN } else { -1.0 }).is_err());
    assert_eq!(*heights, before);
    heights.edit(pit, |_, _| -2.0).unwrap();
    assert_eq!(Water::from_preset(ron::to_string(&*water).unwrap()).unwrap(), *water);
    assert_eq!(postcard::from_bytes::<Water>(&postcard::to_vec(&*water).unwrap()).unwrap(), *water);
    app.update();
    assert!((depth(&mut app, 500.0, -10.0).unwrap() - 2.0).abs() < 1e-3);
}

#[test]
fn marked_meshes_are_the_bed_as_they_move_change_and_go() {
    let mut app = rig::noop();
    app.spawn(sea(Bed::Terrain));
    let streaming = Streaming::default().occasional(Mesh::ATTRIBUTE_POSITION);
    let slab = app.streams(|streams| streams.add(Cuboid::new(40.0, 2.0, 40.0), streaming).unwrap());
    let root = app.spawn((Seabed, Visibility::default(), Transform::from_xyz(0.0, -5.0, 0.0)));
    app.spawn((Mesh3d(slab.clone()), ChildOf(root)));
    let far = app.spawn((Mesh3d(slab.clone()), Seabed, Transform::from_xyz(9000.0, 0.0, 0.0)));
    app.update();
    let depths = |app: &mut App| {
        [0.0, 30.0, 9000.0].map(|x| depth(app, x, 3.0).map(|it| (it * 100.0).round() / 100.0))
    };
    assert_eq!(depths(&mut app), [Some(4.0), Some(50.0), None]);

    app.get_mut::<Transform>(root).translation.x = 30.0;
    app.update();
    assert_eq!(depths(&mut app), [Some(50.0), Some(4.0), None]);

    app.streams(|streams| {
        streams
            .edit::<Vec3>(&slab, Mesh::ATTRIBUTE_POSITION, ..)
            .unwrap()
            .iter_mut()
            .for_each(|it| it.y -= 3.0)
    });
    app.updates(2);
    assert_eq!(depths(&mut app), [Some(50.0), Some(7.0), Some(2.0)]);

    app.streams(|streams| streams.meshes_mut().get_mut(&slab).unwrap().translate_by(Vec3::Y));
    app.world_mut().despawn(far);
    app.updates(2);
    assert_eq!(depths(&mut app), [Some(50.0), Some(6.0), Some(50.0)]);
}

#[test]
fn a_server_reads_terrain_a_cave_lake_ignores_it_and_a_bad_mesh_is_reported_once() {
    let mut app = server_in(Path::new("."));
    let hill = Mesh3d(app.add(Mesh::from(Cuboid::new(40.0, 20.0, 40.0))));
    app.spawn((hill, Seabed));
    let lines = Mesh3d(app.add(Mesh::from(Segment3d::new(Vec3::ZERO, Vec3::ONE))));
    let bad = app.spawn((lines, Seabed));
    let lake = app.spawn(Water::default());
    app.update();
    assert_eq!(height(&mut app, 0.0, 0.0), None);
    app.get_mut::<Water>(lake).bed = Bed::Flat;
    app.get_mut::<Transform>(bad).translation.x = 1.0;
    app.update();
    assert_eq!(height(&mut app, 0.0, 0.0), Some(0.0));
    let errors = app.messages::<WaterError>();
    assert!(
        matches!(&errors[..], [it] if it.entity == bad && it.to_string().contains("not a list of triangles")),
        "{errors:?}"
    );
}

#[test]
fn a_tide_floods_the_beach_and_a_shifted_origin_leaves_the_surf_in_place() {
    let mut app = server_in(Path::new("."));
    app.clock().pause();
    let slope = Mesh3d(
        app.add(Plane3d::new(Vec3::new(-0.05, 1.0, 0.0), Vec2::splat(300.0)).mesh().build()),
    );
    let (ground, body) = (app.spawn((slope, Seabed)), app.spawn(Water::ocean()));
    app.update();
    assert_eq!(height(&mut app, 25.0, 0.0), None);
    app.get_mut::<Water>(body).tide = 2.0;
    app.update();
    assert!(height(&mut app, 25.0, 0.0).is_some());

    let survey = |app: &mut App, shift: f32| {
        [-20.0, -45.0, -90.0].map(|x| height(app, x - shift, 5.0).unwrap())
    };
    let before = survey(&mut app, 0.0);
    app.get_mut::<Transform>(ground).translation.x -= 1024.0;
    app.world_mut().resource_mut::<WaterOrigin>().0.x += 1024.0;
    app.update();
    assert!(crate::water::largest_difference(&before, &survey(&mut app, 1024.0)) < 5e-3);
}

#[test]
fn a_refused_edit_leaves_a_bed_from_an_image() {
    let folder = tempfile::tempdir().unwrap();
    image::GrayImage::new(2, 2).save(folder.path().join("bed.png")).unwrap();
    let mut app = server_in(folder.path());
    let (size, heights) = (Vec2::splat(9.0), vec2(-7.0, 0.0));
    let body = app.spawn(sea(Bed::Image { path: "bed.png".into(), size, heights }));
    wait_for_depth(&mut app, |depth| depth == Some(7.0));
    *app.get_mut(body) = Water { depth: -1.0, ..sea(Bed::Flat) };
    app.updates(2);
    assert_eq!(depth(&mut app, 0.0, 0.0), Some(7.0));
}

#[test]
fn each_of_a_hundred_far_apart_rocks_is_ground_and_breaks_the_waves_as_it_would_alone() {
    let at = |rock: usize| vec2((rock % 10) as f32, (rock / 10) as f32) * 8192.0;
    let survey = |rocks: std::ops::Range<usize>| {
        let mut app = server_in(Path::new("."));
        app.clock().pause();
        app.spawn(Water::ocean());
        let slab = Mesh3d(app.add(Mesh::from(Cuboid::new(8.0, 2.0, 8.0))));
        for place in rocks.map(at) {
            app.spawn((Seabed, slab.clone(), Transform::from_xyz(place.x, -2.0, place.y)));
        }
        app.update();
        let surface = app.water(|water| water.surface(at(57)).unwrap());
        (surface.height, surface.bed_depth - surface.height)
    };
    let [open, alone, among] = [0..0, 57..58, 0..100].map(survey);
    assert!(among == alone && alone.0 != open.0 && (alone.1 - 1.0).abs() < 1e-3);
}
