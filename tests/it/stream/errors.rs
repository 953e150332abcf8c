//! What is refused, and that a refusal changes nothing.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology, VertexAttributeValues, VertexFormat},
};

use super::*;

const UV: MeshVertexAttribute = Mesh::ATTRIBUTE_UV_0;

fn custom(number: u64) -> MeshVertexAttribute {
    MeshVertexAttribute::new("Custom", 100 + number, VertexFormat::Float32)
}

#[test]
fn a_mesh_that_cannot_be_drawn_is_refused_when_it_is_marked() {
    let mut app = rig::noop();
    let positions = || Streaming::default().per_frame(POSITION);
    let crowded =
        (0..7).fold(grid(3), |mesh, i| mesh.with_inserted_attribute(custom(i), vec![0.0; 9]));
    let all_custom = (0..7).map(custom).fold(Streaming::default(), Streaming::per_frame);
    let short = MeshVertexAttribute::new("Short", 99, VertexFormat::Uint16);
    let mut extracted = grid(3);
    extracted.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let extracted = app.add(extracted);
    app.update();

    for (mesh, streaming, message) in [
        (
            Mesh::new(PrimitiveTopology::TriangleList, default()),
            positions(),
            "the mesh has no vertices",
        ),
        (
            grid(3).with_inserted_attribute(UV, vec![[0.0; 2]; 8]),
            positions(),
            "attribute `Vertex_Uv` has 8 values, but the mesh has 9 vertices",
        ),
        (
            grid(3).with_inserted_indices(Indices::U16(vec![0, 8, 9])),
            positions(),
            "index 9, at 2, is past the mesh's 9 vertices",
        ),
        (
            grid(3).with_removed_indices(),
            positions().occasional(Stream::Indices),
            "the mesh has no index list",
        ),
        (
            grid(3).with_inserted_attribute(short, VertexAttributeValues::Uint16(vec![0; 9])),
            positions(),
            "a vertex of 50 bytes",
        ),
        (
            crowded.clone(),
            all_custom.clone(),
            "7 attributes are streamed, but this device has slots for 6",
        ),
    ] {
        let mesh = app.add(mesh);
        let error = app.streams(|streams| streams.start(&mesh, streaming)).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert!(app.streams(|streams| streams.streaming(&mesh).is_none()));
    }
    app.streams(|streams| {
        assert_eq!(streams.start(&extracted, positions()), Err(StreamError::NotInBothWorlds));
        assert!(matches!(
            streams.start(AssetId::default(), positions()),
            Err(StreamError::NotLoaded(_))
        ));
        assert!(streams.add(crowded, all_custom.interleaved()).is_ok());
    });
}

#[test]
fn a_refused_write_changes_nothing() {
    let contract =
        Streaming::default().occasional(POSITION).per_frame(NORMAL).occasional(Stream::Indices);
    let (mut app, mesh) = streaming(grid(4), contract);
    let ordinary = app.add(grid(9));
    let backwards = std::ops::Range { start: 5, end: 3 };
    let refusals = app.streams(|streams| {
        [
            (
                streams.edit::<Vec3>(&mesh, POSITION, 10..17).map(drop),
                "the range 10..17 is not within 0..16",
            ),
            (streams.edit::<Vec3>(&mesh, POSITION, backwards).map(drop), "the range 5..3"),
            (streams.edit::<Vec3>(&mesh, POSITION, ..=usize::MAX).map(drop), "is not within"),
            (
                streams.edit::<[u32; 3]>(&mesh, POSITION, ..).map(drop),
                "holds `[f32; 3]`, not `[u32; 3]`",
            ),
            (streams.edit::<u16>(&mesh, Stream::Indices, ..).map(drop), "holds `u32`, not `u16`"),
            (streams.edit::<Vec2>(&mesh, UV, ..).map(drop), "attribute `Vertex_Uv` is immutable"),
            (
                streams.edit::<Vec3>(&mesh, NORMAL, 1..).map(drop),
                "is per-frame, so it is replaced whole",
            ),
            (
                streams.edit::<f32>(&mesh, custom(0), ..).map(drop),
                "the mesh has no attribute `Custom`",
            ),
            (streams.edit::<Vec3>(&ordinary, POSITION, ..).map(drop), "is not streamed"),
            (streams.edit_pair::<Vec3, Vec2>(&mesh, [POSITION, UV], ..).map(drop), "is immutable"),
            (
                streams.edit_pair::<Vec3, Vec3>(&mesh, [POSITION, POSITION], ..).map(drop),
                "twice at once",
            ),
            (streams.copy((&mesh, POSITION), 0..8, (&mesh, POSITION), 9), "the range 9..17"),
            (
                streams.copy((&mesh, UV), .., (&mesh, POSITION), 0),
                "holds `[f32; 3]`, not `[f32; 2]`",
            ),
            (
                streams.copy((&ordinary, Stream::Indices), 60..66, (&mesh, Stream::Indices), 0),
                "is past the mesh's 16 vertices",
            ),
            (streams.resize(&mesh, 10, 54), "is past the mesh's 10 vertices"),
            (streams.resize(&mesh, 0, 0), "no vertices"),
            (streams.resize(&mesh, usize::MAX, 54), "do not fit in one buffer"),
            (streams.resize(&mesh, 16, 1 << 40), "do not fit in one buffer"),
            (
                streams.replace(&mesh, grid(5).with_removed_attribute(NORMAL)),
                "the mesh has no attribute `Vertex_Normal`",
            ),
            (streams.read_back::<Vec3>(&mesh, POSITION, 0..17).map(drop), "the range 0..17"),
        ]
    });
    for (result, message) in refusals {
        let error = result.expect_err(message).to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!((app.upload(), app.messages::<MeshEdited>()), (0, Vec::new()));
    assert!(app.streams(|streams| streams.meshes().get(&mesh) == Some(&grid(4))));
}

#[test]
fn a_stock_edit_that_breaks_the_contract_does_no_harm() {
    let (mut app, mesh) =
        streaming(grid(9), Streaming::default().occasional(POSITION).occasional(COLOR));
    app.camera(Vec3::splat(5.0), 16);
    let material = app.add(StandardMaterial::default());
    app.spawn((Mesh3d(mesh.clone()), MeshMaterial3d(material)));
    let changes: [fn(&mut Mesh); 4] = [
        |mesh| _ = mesh.remove_attribute(COLOR),
        |mesh| mesh.insert_attribute(NORMAL, vec![Vec3::Y; 5]),
        |mesh| *mesh = grid(3),
        |mesh| mesh.asset_usage = RenderAssetUsages::RENDER_WORLD,
    ];
    for change in changes {
        app.streams(|streams| {
            streams.replace(&mesh, grid(9)).unwrap();
            streams.edit::<Vec3>(&mesh, POSITION, 40..81).unwrap().fill(Vec3::ONE);
            change(&mut streams.meshes_mut().get_mut(&mesh).unwrap());
        });
        app.updates(2);
    }
    assert_eq!(
        app.streams(|streams| streams.edit::<Vec3>(&mesh, POSITION, ..).map(drop)),
        Err(StreamError::NotInBothWorlds)
    );
}

#[test]
fn a_morphed_mesh_keeps_its_vertex_count() {
    let (mut app, mesh) = streaming(
        grid(3).with_morph_targets(vec![default(); 9]),
        Streaming::default().per_frame(POSITION),
    );
    assert_eq!(app.streams(|streams| streams.resize(&mesh, 12, 24)), Err(StreamError::Morphed));
}

#[test]
fn a_mesh_that_is_refused_never_reaches_the_assets() {
    let mut app = rig::noop();
    let bad = grid(3).with_inserted_indices(Indices::U16(vec![0, 8, 9]));
    app.streams(|streams| {
        let before = streams.meshes().len();
        assert!(streams.add(bad, Streaming::default().per_frame(POSITION)).is_err());
        assert_eq!(streams.meshes().len(), before);
    });
}
