//! Edits, and the uploads and bounds that follow from them.

use bevy::camera::primitives::Aabb;

use super::*;

fn raise(app: &mut App, mesh: &Handle<Mesh>, range: std::ops::Range<usize>, by: f32) {
    app.streams(|streams| {
        streams
            .edit::<Vec3>(mesh, POSITION, range)
            .unwrap()
            .iter_mut()
            .for_each(|position| position.y += by)
    });
}

#[test]
fn only_the_merged_ranges_are_uploaded_and_bevy_hears_of_no_change() {
    let (mut app, mesh) = streaming(grid(20), Streaming::default().occasional(POSITION));
    app.messages::<AssetEvent<Mesh>>();
    for range in [50..60, 5..7, 55..70, 70..71, 300..300] {
        raise(&mut app, &mesh, range, 1.0);
    }
    assert_eq!(app.upload(), (21 + 2) * 12);
    assert_eq!(
        app.messages::<MeshEdited>(),
        [MeshEdited { mesh: mesh.id(), stream: POSITION.into(), range: 5..71 }]
    );
    assert_eq!(app.messages::<AssetEvent<Mesh>>(), []);
    assert_eq!(app.upload(), 0);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, POSITION);
}

#[test]
fn a_write_larger_than_a_chunk_arrives_whole() {
    let (mut app, mesh) =
        streaming(grid(701), Streaming::default().per_frame(POSITION).per_frame(COLOR));
    app.streams(|streams| {
        let (positions, colors) =
            streams.edit_pair::<Vec3, [f32; 4]>(&mesh, [POSITION, COLOR], ..).unwrap();
        for (i, (position, color)) in positions.iter_mut().zip(colors).enumerate() {
            (position.y, color[3]) = (i as f32, -(i as f32));
        }
    });
    assert_eq!(app.upload(), 701 * 701 * 28);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, POSITION);
    assert_gpu_matches_cpu::<[f32; 4]>(&mut app, &mesh, COLOR);
}

#[test]
fn entities_that_share_a_mesh_share_one_upload_and_all_get_its_bounds() {
    let (mut app, mesh) = streaming(grid(100), Streaming::default().occasional(POSITION));
    let entities = [(); 3].map(|()| app.spawn(Mesh3d(mesh.clone())));
    let tops = |app: &mut App| entities.map(|entity| app.get_mut::<Aabb>(entity).max().y);
    raise(&mut app, &mesh, 9000..9001, 4.0);
    assert_eq!((app.upload(), tops(&mut app)), (12, [4.0; 3]));
    raise(&mut app, &mesh, 9000..9001, -3.0);
    assert_eq!((app.upload(), tops(&mut app)), (12, [1.0; 3]));

    // A stock edit, and in the same frame a streamed one far from it.
    app.streams(|streams| streams.meshes_mut().get_mut(&mesh).unwrap().translate_by(Vec3::Y));
    raise(&mut app, &mesh, 0..1, 0.5);
    app.update();
    assert_eq!(tops(&mut app), [2.0; 3]);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, POSITION);
}

#[test]
fn the_ring_is_recycled_and_shrinks_after_a_spike() {
    let (mut app, mesh) = streaming(grid(1024), Streaming::default().occasional(POSITION));
    let mut chunks_after = |frames: usize, vertices: usize| {
        for _ in 0..frames {
            raise(&mut app, &mesh, 0..vertices, 1.0);
            app.update();
        }
        app.stats().chunks
    };
    assert!(chunks_after(20, 100) <= 2);
    assert!((3..=6).contains(&chunks_after(10, 1024 * 1024)));
    assert!(chunks_after(70, 100) <= 2);
    assert_eq!(chunks_after(70, 0), 0);
}

#[test]
fn edits_made_while_the_device_is_lost_are_there_after_recovery() {
    let (mut app, mesh) = streaming(grid(20), Streaming::default().occasional(POSITION));
    for _ in 0..3 {
        raise(&mut app, &mesh, 0..10, 1.0);
        app.update();
    }
    let doomed = app.streams(|streams| streams.read_back::<Vec3>(&mesh, POSITION, ..)).unwrap();
    app.lose_device();

    let latecomer = app
        .streams(|streams| streams.add(grid(5), Streaming::default().per_frame(NORMAL)))
        .unwrap();
    for frame in 0..5 {
        raise(&mut app, &mesh, frame * 20..frame * 20 + 5, 1.0);
        app.update();
    }
    assert_eq!(doomed.poll(), Some(Err(StreamError::Unreadable)));
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, POSITION);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &latecomer, NORMAL);
}

#[test]
fn a_copy_between_split_streams_uploads_nothing_and_keeps_its_place_among_the_writes() {
    let (mut app, mesh) =
        streaming(grid(20), Streaming::default().occasional(POSITION).occasional(NORMAL));
    let other = app
        .streams(|streams| streams.add(grid(9), Streaming::default().occasional(POSITION)))
        .unwrap();
    let entity = app.spawn(Mesh3d(other.clone()));
    app.updates(2);

    raise(&mut app, &mesh, 0..10, 1.0);
    app.streams(|streams| streams.copy((&mesh, POSITION), 0..50, (&other, POSITION), 20)).unwrap();
    raise(&mut app, &mesh, 0..10, 1.0);
    app.streams(|streams| streams.copy((&mesh, POSITION), 0..100, (&mesh, POSITION), 5)).unwrap();
    assert_eq!(app.upload(), 2 * 10 * 12);
    assert_eq!(app.get_mut::<Aabb>(entity).max().y, 1.0);
    assert_eq!(app.streams(|streams| streams.get::<Vec3>(&mesh, POSITION).unwrap()[14].y), 2.0);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, POSITION);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &other, POSITION);
}

#[test]
fn stock_picking_hits_the_deformed_surface() {
    let (mut app, mesh) = streaming(grid(20), Streaming::default().per_frame(POSITION));
    app.camera(Vec3::splat(9.0), 16);
    app.spawn(Mesh3d(mesh.clone()));
    app.update();
    // Out of its old bounds altogether.
    app.streams(|streams| {
        streams
            .edit::<Vec3>(&mesh, POSITION, ..)
            .unwrap()
            .iter_mut()
            .for_each(|p| *p += Vec3::new(3.0, p.x, 0.0))
    });
    app.update();
    let ray = Ray3d::new(Vec3::new(3.5, 9.0, 0.1), Dir3::NEG_Y);
    let hit = app.with::<MeshRayCast, _>(|mut cast| cast.cast_ray(ray, &default())[0].1.point);
    assert!(hit.distance(Vec3::new(3.5, 0.5, 0.1)) < 1e-5);
}

#[test]
fn a_users_own_bounds_and_batching_are_left_alone() {
    use bevy::{camera::visibility::NoAutoAabb, render::batching::NoAutomaticBatching};
    let (mut app, mesh) = streaming(grid(4), Streaming::default().occasional(POSITION));
    let bounds = Aabb::from_min_max(Vec3::splat(-50.0), Vec3::splat(50.0));
    let entity = app.spawn((Mesh3d(mesh.clone()), bounds, NoAutoAabb, NoAutomaticBatching));
    raise(&mut app, &mesh, 0..4, 1.0);
    app.update();
    app.streams(|streams| streams.stop(&mesh)).unwrap();
    app.updates(2);
    assert_eq!(*app.get_mut::<Aabb>(entity), bounds);
    assert!(app.world().entity(entity).contains::<NoAutomaticBatching>());
}

#[test]
fn an_edit_too_late_for_one_frame_arrives_in_the_next() {
    let (mut app, mesh) = streaming(grid(20), Streaming::default().occasional(POSITION));
    let id = mesh.id();
    // Bevy has already announced this frame's changes, so its copy is still the small one.
    let grow = move |mut streams: MeshStreams| {
        streams.replace(id, grid(40)).unwrap();
        streams.edit::<Vec3>(id, POSITION, 300..1600).unwrap().fill(Vec3::ONE);
    };
    app.add_systems(Last, grow.run_if(run_once).before(StreamSystems::Stage));
    app.update();
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, POSITION);
}

#[test]
fn stopping_after_a_copy_does_not_copy_twice() {
    let (mut app, mesh) = streaming(grid(4), Streaming::default().occasional(Stream::Indices));
    app.streams(|streams| {
        streams.copy((&mesh, Stream::Indices), 0..12, (&mesh, Stream::Indices), 3).unwrap();
        streams.stop(&mesh).unwrap();
    });
    // Streaming again, too late for Bevy to upload the mesh again, shows what the GPU has.
    app.update();
    let (id, (sender, receiver)) = (mesh.id(), std::sync::mpsc::channel());
    let read = move |mut streams: MeshStreams| {
        streams.start(id, Streaming::default()).unwrap();
        sender.send(streams.read_back::<u32>(id, Stream::Indices, ..).unwrap()).unwrap();
    };
    app.add_systems(Last, read.run_if(run_once).before(StreamSystems::Stage));
    app.update();
    let on_gpu = app.receive(receiver.recv().unwrap());
    assert!(app.streams(|streams| streams.get::<u32>(&mesh, Stream::Indices).unwrap() == on_gpu));
}

#[test]
fn an_entity_that_was_disabled_still_gets_its_bounds() {
    use bevy::ecs::entity_disabling::Disabled;
    let (mut app, mesh) = streaming(grid(4), Streaming::default().per_frame(POSITION));
    let entity = app.spawn(Mesh3d(mesh.clone()));
    app.update();
    app.world_mut().entity_mut(entity).insert(Disabled);
    app.update();
    app.world_mut().entity_mut(entity).remove::<Disabled>();
    raise(&mut app, &mesh, 0..16, 2.0);
    app.update();
    assert_eq!(app.get_mut::<Aabb>(entity).center.y, 2.0);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, POSITION);
}
