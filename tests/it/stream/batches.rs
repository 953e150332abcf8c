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
        assert_eq!(
            (stats.batches, stats.uploaded_bytes),
            (pieces, pieces as u64 * (4 * 48 + 6 * 4))
        );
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
            (writer.push(usize::MAX, &[]).map(drop), "may have 4194304"),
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
        assert_eq!(app.upload(), vertices as u64 * 52);
        assert!(app.with::<Query<&bevy::camera::primitives::Aabb>, _>(|all| {
            all.iter().all(|aabb| aabb.center.is_finite())
        }));
    }
}
