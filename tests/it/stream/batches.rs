//! Transient batches, and the ring under them.

use bevy::render::{RenderApp, mesh::allocator::MeshAllocator};

use super::*;

const CHUNK: u64 = 4 << 20;

fn app_and_style() -> (App, BatchStyle) {
    let mut app = rig::noop();
    let style = BatchStyle::triangles(&app.add(StandardMaterial::default()));
    (app, style)
}

#[test]
fn memory_follows_the_load_up_to_a_spike_and_down_again() {
    let (mut app, style) = app_and_style();
    let mut run = |frames: usize, pieces: usize| {
        for _ in 0..frames {
            app.with::<Batches, _>(|mut batches| {
                let mut writer = batches.writer(&style);
                (0..pieces).for_each(|_| {
                    writer.push(4, &[0, 1, 2, 2, 1, 3]).unwrap()[1].position = Vec3::X
                });
            });
            app.update();
        }
        let stats = app.stats();
        assert_eq!((stats.batches, stats.uploaded_bytes), (pieces, pieces as u64 * 4 * 48));
        assert!(stats.staging_bytes <= 4 * stats.uploaded_bytes + 2 * CHUNK, "{stats:?}");
        let entities = app.with::<Query<&Mesh3d>, _>(|meshes| meshes.count());
        (
            stats.chunks,
            entities,
            app.sub_app(RenderApp).world().resource::<MeshAllocator>().slab_count(),
        )
    };
    let unused = run(2, 0);
    assert_eq!(run(5, 100).1, 1);
    let (chunks, entities, _) = run(5, 100_000);
    assert!(chunks >= 6 && entities == 7, "{chunks} chunks, {entities} entities");
    assert_eq!(run(70, 100).1, 1);
    assert_eq!(run(70, 0), unused);
}

#[test]
fn a_bad_batch_is_refused_and_adds_nothing() {
    let (mut app, style) = app_and_style();
    app.with::<Batches, _>(|mut batches| {
        let mut writer = batches.writer(&style);
        for (result, message) in [
            (writer.push(3, &[0, 3, 1]).map(drop), "index 3, at 1, is past"),
            (
                writer.push(3, &[0, 1]).map(drop),
                "2 indices or vertices do not make whole primitives of a TriangleList",
            ),
            (writer.push_unindexed(4).map(drop), "whole primitives"),
            (writer.push(usize::MAX, &[]).map(drop), "may have 1048576"),
        ] {
            assert!(result.expect_err(message).to_string().contains(message), "{message}");
        }
    });
    assert_eq!(app.upload(), 0);

    app.add_systems(Last, move |mut batches: Batches| {
        assert_eq!(batches.writer(&style).push_unindexed(3).map(drop), Err(StreamError::TooLate));
    });
    assert_eq!(app.upload(), 0);
}

#[test]
fn empty_and_nan_batches_are_harmless() {
    let (mut app, style) = app_and_style();
    app.camera(Vec3::splat(5.0), 16);
    for vertices in [0, 3, 0] {
        app.with::<Batches, _>(|mut batches| {
            batches
                .writer(&style)
                .push_unindexed(vertices)
                .unwrap()
                .iter_mut()
                .for_each(|vertex| vertex.position = Vec3::NAN);
        });
        assert_eq!(app.upload(), vertices as u64 * (48 + 4));
        assert!(app.with::<Query<&bevy::camera::primitives::Aabb>, _>(|all| {
            all.iter().all(|aabb| aabb.center.is_finite())
        }));
    }
}

#[test]
fn indices_are_uploaded_only_where_they_differ_from_the_last_frames() {
    let (mut app, style) = app_and_style();
    let mut index_bytes = |first: [u32; 3], pieces: usize| {
        app.with::<Batches, _>(|mut batches| {
            let mut writer = batches.writer(&style);
            (0..pieces).for_each(|i| {
                _ = writer.push(3, if i == 0 { &first } else { &[0, 1, 2] }).unwrap()
            });
        });
        (app.upload() - pieces as u64 * 3 * 48) / 12
    };
    assert_eq!([10, 10, 4, 15].map(|pieces| index_bytes([0, 1, 2], pieces)), [10, 0, 0, 5]);
    assert_eq!([index_bytes([2, 1, 0], 15), index_bytes([0, 1, 2], 15)], [15, 15]);
}

#[test]
fn a_vertex_type_that_is_not_as_it_says_is_refused() {
    #[derive(Clone, Copy, Default, bytemuck::Zeroable, bytemuck::Pod)]
    #[repr(transparent)]
    struct Vertex<const CASE: usize>([Vec3; 2]);

    impl<const CASE: usize> BatchVertexType for Vertex<CASE> {
        const ATTRIBUTES: &[MeshVertexAttribute] =
            [&[NORMAL, POSITION], &[POSITION, COLOR], &[POSITION, POSITION], &[POSITION, NORMAL]]
                [CASE];
    }
    let (mut app, style) = app_and_style();
    app.with::<Batches, _>(|mut batches| {
        for (result, rule) in [
            (batches.writer_of::<Vertex<0>>(&style).map(drop), "start with the position"),
            (batches.writer_of::<Vertex<1>>(&style).map(drop), "as large as its attributes"),
            (batches.writer_of::<Vertex<2>>(&style).map(drop), "by rising id"),
        ] {
            assert!(result.unwrap_err().to_string().contains(rule), "{rule}");
        }
        batches.writer_of::<Vertex<3>>(&style).unwrap().push_unindexed(3).unwrap();
    });
    assert_eq!(app.upload(), 3 * (24 + 4));
}

#[test]
fn losing_the_device_with_a_chunk_half_full_is_survived() {
    let (mut app, style) = app_and_style();
    let submit = |app: &mut App| {
        app.with::<Batches, _>(|mut batches| {
            (0..3).for_each(|_| _ = batches.writer(&style).push_unindexed(4998).unwrap())
        })
    };
    app.update();
    submit(&mut app);
    app.lose_device();
    for _ in 0..6 {
        submit(&mut app);
        app.update();
    }
    assert_eq!(app.stats().uploaded_bytes, 3 * 4998 * (48 + 4));
}
