//! Normals that follow an edit, and attributes that are filled in.

use std::cell::RefCell;

use bevy::mesh::PrimitiveTopology;
use proptest::prelude::*;

use super::*;

fn sculptable() -> Streaming {
    Streaming::default().occasional(POSITION).occasional(NORMAL).occasional(Stream::Indices)
}

#[test]
fn recomputed_normals_are_bevys_own() {
    let app = RefCell::new(rig::noop());
    let edits = prop::collection::vec(
        (0..144_usize, 0..30_usize, -1.0..1.0_f32, prop::bool::weighted(0.1)),
        1..8,
    );
    proptest!(rig::seeded(40), |(edits in edits)| {
        app.borrow_mut().streams(|streams| {
            let mesh = streams.add(grid(12).with_computed_area_weighted_normals(), sculptable()).unwrap();
            for (start, len, rise, flip) in edits {
                let positions = streams.edit::<Vec3>(&mesh, POSITION, start..(start + len).min(144)).unwrap();
                positions.iter_mut().for_each(|position| position.y += rise * position.x);
                if flip {
                    streams.edit::<u32>(&mesh, Stream::Indices, start..start + 3).unwrap().reverse();
                }
                streams.recompute_normals(&mesh).unwrap();
                let ours = streams.meshes().get(&mesh).unwrap();
                assert!(*ours == ours.clone().with_computed_area_weighted_normals());
            }
        });
    });
}

#[test]
fn moving_one_vertex_uploads_the_normals_of_its_neighbours_alone() {
    let (mut app, mesh) = streaming(grid(50), sculptable());
    app.streams(|streams| {
        streams.edit::<Vec3>(&mesh, POSITION, 520..521).unwrap()[0].y = 1.0;
        streams.recompute_normals(&mesh).unwrap();
    });
    assert_eq!(app.upload(), 12 + 7 * 12);
    assert_gpu_matches_cpu::<Vec3>(&mut app, &mesh, NORMAL);
}

#[test]
fn a_mesh_with_no_indices_gets_flat_normals() {
    let (mut app, mesh) = streaming(
        grid(3).with_duplicated_vertices(),
        Streaming::default().per_frame(POSITION).per_frame(NORMAL),
    );
    app.streams(|streams| {
        streams.edit::<Vec3>(&mesh, POSITION, ..).unwrap()[4].y = 1.0;
        streams.recompute_normals(&mesh).unwrap();
        let ours = streams.meshes().get(&mesh).unwrap();
        assert!(*ours == ours.clone().with_computed_flat_normals());
    });
}

#[test]
fn missing_normals_colours_and_uvs_are_filled_in_on_request() {
    let corners = vec![[2.0, 0.0, 5.0], [6.0, 0.0, 5.0], [2.0, 1.0, 5.0]];
    let bare = |topology| {
        Mesh::new(topology, default()).with_inserted_attribute(POSITION, corners.clone())
    };
    let contract = Streaming::default().occasional(COLOR);
    rig::noop().streams(|streams| {
        assert_eq!(
            streams.add(bare(PrimitiveTopology::TriangleList), contract.clone()),
            Err(StreamError::Missing(COLOR.into()))
        );
        for (topology, normal) in
            [(PrimitiveTopology::TriangleList, Vec3::Z), (PrimitiveTopology::PointList, Vec3::Y)]
        {
            let mesh = streams.add(bare(topology), contract.clone().fill_missing()).unwrap();
            assert_eq!(streams.get::<Vec3>(&mesh, NORMAL).unwrap(), [normal; 3]);
            assert_eq!(streams.get::<LinearRgba>(&mesh, COLOR).unwrap(), [LinearRgba::WHITE; 3]);
            assert_eq!(
                streams.get::<Vec2>(&mesh, Mesh::ATTRIBUTE_UV_0).unwrap(),
                [Vec2::ZERO, Vec2::X, Vec2::Y]
            );
        }
        let whole = streams.add(grid(3), contract.fill_missing()).unwrap();
        assert!(streams.meshes().get(&whole) == Some(&grid(3)));
    });
}
