//! Where streams live on the GPU, and how much room they take.

use bevy::{
    core_pipeline::prepass::DepthPrepass,
    render::{
        RenderApp,
        mesh::allocator::MeshAllocator,
        render_resource::{PipelineCache, PipelineDescriptor},
    },
};

use super::*;

#[test]
fn each_layout_uploads_what_it_must() {
    let split =
        Streaming::default().occasional(POSITION).occasional(COLOR).occasional(Stream::Indices);
    for (contract, vertex_bytes) in
        [(split.clone(), 10 * 12 + 10 * 16), (split.interleaved(), 15 * 48)]
    {
        let (mut app, mesh) = streaming(grid(20), contract);
        app.streams(|streams| {
            streams.edit(&mesh, POSITION, 0..10).unwrap().fill(Vec3::ONE);
            streams.edit(&mesh, COLOR, 5..15).unwrap().fill(LinearRgba::RED);
            streams.edit(&mesh, Stream::Indices, 6..9).unwrap().fill(7_u32);
        });
        assert_eq!(app.upload(), vertex_bytes + 3 * 4);
        assert_gpu_matches_cpu::<[f32; 4]>(&mut app, &mesh, COLOR);
        assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, NORMAL);
        assert_gpu_matches_cpu::<u32>(&mut app, &mesh, Stream::Indices);
    }
}

#[test]
fn resident_memory_follows_the_streamed_bytes() {
    const FIXED: u64 = 16_384 * 12;
    let mut app = rig::noop();
    let _level = app.add(grid(700));
    app.update();
    let add = |app: &mut App, side| {
        app.streams(|streams| streams.add(grid(side), Streaming::default().per_frame(POSITION)))
            .unwrap()
    };
    let check = |app: &mut App, vertices: u64| {
        app.updates(5);
        let resident = app.stats().resident_bytes;
        assert!(
            (12 * vertices..=2 * 12 * vertices + FIXED).contains(&resident),
            "{resident} bytes for {vertices} vertices"
        );
    };

    let pond = add(&mut app, 96);
    check(&mut app, 96 * 96);
    let mut crowd: Vec<_> = (0..400).map(|_| add(&mut app, 30)).collect();
    check(&mut app, 96 * 96 + 400 * 900);
    // The survivors are spread all through the slab.
    crowd = crowd.into_iter().skip(19).step_by(20).collect();
    check(&mut app, 96 * 96 + 20 * 900);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &crowd[19], POSITION);

    app.streams(|streams| streams.stop(&pond)).unwrap();
    drop(crowd);
    app.updates(5);
    assert_eq!(app.stats().resident_bytes, 0);
}

/// Bevy multi-draws the meshes of a slab.
#[test]
fn streamed_meshes_of_one_layout_share_a_slab_that_no_other_mesh_enters() {
    let (mut app, first) = streaming(grid(5), Streaming::default().per_frame(POSITION));
    let second = app
        .streams(|streams| streams.add(grid(7), Streaming::default().occasional(POSITION)))
        .unwrap();
    let unlike = app
        .streams(|streams| streams.add(grid(7), Streaming::default().per_frame(NORMAL)))
        .unwrap();
    let ordinary = app.add(grid(7));
    app.update();
    let allocator = app.sub_app(RenderApp).world().resource::<MeshAllocator>();
    let [first, second, unlike, ordinary] = [first, second, unlike, ordinary]
        .map(|mesh| allocator.mesh_slabs(&mesh.id()).unwrap().vertex_slab_id);
    assert!(first == second && first != unlike && first != ordinary && unlike != ordinary);
}

#[test]
fn a_depth_only_pass_binds_positions_alone() {
    let (mut app, mesh) = streaming(
        grid(5),
        Streaming::default().per_frame(POSITION).per_frame(NORMAL).per_frame(COLOR),
    );
    let (camera, _) = app.camera(Vec3::splat(5.0), 16);
    app.world_mut().entity_mut(camera).insert(DepthPrepass);
    let material = app.add(StandardMaterial::default());
    app.spawn((Mesh3d(mesh), MeshMaterial3d(material)));
    app.updates(10);

    let pipelines = app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines();
    let derived = pipelines.filter_map(|pipeline| match &pipeline.descriptor {
        PipelineDescriptor::RenderPipelineDescriptor(descriptor)
            if descriptor.vertex.buffers.len() > 1 =>
        {
            Some((
                descriptor.fragment.is_some(),
                descriptor.vertex.buffers[1..]
                    .iter()
                    .map(|buffer| buffer.array_stride)
                    .collect::<Vec<_>>(),
            ))
        }
        _ => None,
    });
    let derived: std::collections::BTreeSet<_> = derived.collect();
    assert_eq!(derived, [(false, vec![12]), (true, vec![12, 12, 16])].into());
}
