//! The meshes that bodies are drawn with, and what they upload.

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    diagnostic::DiagnosticsStore,
};
use bevy_swell::WaterMesh;

use super::*;
use crate::rig;

const CLASSIC_BYTES: u64 = 110_592;

fn in_view(body: impl Bundle) -> (App, Entity, Entity) {
    let mut app = rig::noop();
    let (camera, _) = app.camera(Vec3::new(0.0, 9.0, 9.0), 16);
    let body = app.spawn(body);
    app.update();
    (app, body, camera)
}

fn child(app: &mut App) -> (Entity, Handle<Mesh>) {
    app.with::<Query<(Entity, &Mesh3d), With<WaterMesh>>, _>(|meshes| {
        meshes.single().map(|(entity, mesh)| (entity, mesh.0.clone())).unwrap()
    })
}

fn attribute(app: &mut App, attribute: bevy::mesh::MeshVertexAttribute) -> Vec<Vec3> {
    let (_, mesh) = child(app);
    app.streams(|streams| streams.get(&mesh, attribute).unwrap().to_vec())
}

#[test]
fn the_classic_patch_matches_its_formula_on_the_cpu_and_on_the_gpu() {
    let (mut app, ..) = in_view(classic());
    let (_, mesh) = child(&mut app);
    app.clock().pause();
    for time in [0.0, 1.5, 100.0, THOUSAND_HOURS, THOUSAND_HOURS + 0.001] {
        app.clock().set_seconds(time);
        let readback = app
            .streams(|streams| streams.read_back::<Vec3>(&mesh, Mesh::ATTRIBUTE_POSITION, ..))
            .unwrap();
        let on_gpu = app.receive(readback);
        let positions = attribute(&mut app, Mesh::ATTRIBUTE_POSITION);
        assert!(
            bytemuck::cast_slice::<_, u8>(&on_gpu) == bytemuck::cast_slice::<_, u8>(&positions)
        );
        assert_eq!(positions.len(), 96 * 96);
        for (i, position) in positions.iter().enumerate() {
            let [x, z] = [i % 96, i / 96].map(|i| (i as f64 / 95.0 - 0.5) * 8.0);
            let expected = bevy::math::DVec3::new(x, classic_formula(x, z, time), z);
            assert!(position.as_dvec3().distance(expected) < 1e-5, "vertex {i} at {time} s");
        }
    }
}

#[test]
fn the_classic_patch_uploads_its_positions_and_nothing_else() {
    let (mut app, body, _) = in_view(classic());
    for _ in 0..10 {
        assert_eq!(app.upload(), CLASSIC_BYTES);
    }
    let diagnostics = app.world().resource::<DiagnosticsStore>();
    assert_eq!(
        diagnostics.get_measurement(&StreamPlugin::UPLOADED_BYTES).unwrap().value,
        CLASSIC_BYTES as f64
    );

    app.clock().pause();
    assert_eq!([app.upload(), app.upload()], [0, 0]);
    app.get_mut::<Transform>(body).translation.x += 1.0;
    assert_eq!(app.upload(), 0, "moving a body changes no vertex");
    app.get_mut::<Water>(body).look.color = Color::WHITE;
    assert_eq!([app.upload(), app.upload()], [96 * 96 * 16, 0], "colours go up when they change");
    app.get_mut::<Water>(body).waves[0].amplitude = 0.3;
    assert_eq!([app.upload(), app.upload()], [CLASSIC_BYTES, 0], "an edit shows while paused");
}

#[test]
fn normals_are_uploaded_only_for_a_material_that_needs_them() {
    let (mut app, body, _) = in_view(classic());
    let material = app.add(StandardMaterial::default());
    let mut after = |change: &dyn Fn(&mut EntityWorldMut)| {
        change(&mut app.world_mut().entity_mut(body));
        app.update();
        let (child, _) = child(&mut app);
        (
            app.upload() / CLASSIC_BYTES,
            app.world().get::<MeshMaterial3d<StandardMaterial>>(child).is_some(),
        )
    };
    assert_eq!(after(&|body| _ = body.insert(SurfaceMaterial::new(material.clone()))), (2, true));
    assert_eq!(after(&|body| body.get_mut::<Water>().unwrap().look.lit = true), (2, true));
    assert_eq!(
        after(&|body| _ = body.insert(SurfaceMaterial::new(material.clone()).without_normals())),
        (1, true)
    );
    assert_eq!(after(&|body| _ = body.remove::<SurfaceMaterial>()), (2, false));
}

#[test]
fn still_or_unseen_water_uploads_nothing_and_is_right_in_the_frame_that_shows_it_again() {
    let (mut app, body, camera) = in_view(classic());
    let hides: [(Entity, fn(&mut EntityWorldMut, bool)); 3] = [
        (body, |body, hide| {
            _ = body.insert(if hide { Visibility::Hidden } else { Visibility::Inherited })
        }),
        (body, |body, hide| _ = body.insert(RenderLayers::layer(hide.into()))),
        (camera, |camera, _| {
            camera.get_mut::<Transform>().unwrap().rotate_local_y(std::f32::consts::PI)
        }),
    ];
    for (entity, hide) in hides {
        hide(&mut app.world_mut().entity_mut(entity), true);
        assert_eq!([app.upload(), app.upload()], [0, 0]);
        assert!(app.water(|water| water.height(Vec2::ZERO)).is_some());
        hide(&mut app.world_mut().entity_mut(entity), false);
        assert_eq!(app.upload(), CLASSIC_BYTES);
        let corner = attribute(&mut app, Mesh::ATTRIBUTE_POSITION)[0];
        assert!(
            (f64::from(corner.y) - classic_formula(-4.0, -4.0, app.clock().seconds())).abs() < 1e-5
        );
    }
    app.get_mut::<Water>(body).waves.clear();
    app.updates(20);
    assert_eq!(app.upload(), 0);
}

#[test]
fn every_drawn_vertex_is_where_a_query_says_and_within_its_bounds() {
    let (mut app, body, _) = in_view(Water::pond());
    let parent = app.spawn((
        Transform::from_xyz(1.0, -2.0, 0.5).with_rotation(Quat::from_rotation_y(0.6)),
        Visibility::default(),
    ));
    let tilted =
        Transform::from_rotation(Quat::from_rotation_z(0.4)).with_scale(Vec3::new(0.9, 3.0, 0.5));
    app.world_mut().entity_mut(body).insert((tilted, ChildOf(parent)));
    for frame in 0..4 {
        match frame {
            1 => app.get_mut::<Water>(body).waves[0].amplitude = 0.4,
            2 => app.get_mut::<Water>(body).shape = WaterShape::rectangle(9.0, 20.0),
            3 => app.get_mut::<Water>(body).resolution = UVec2::new(131, 157),
            _ => {}
        }
        app.update();
        let (child, _) = child(&mut app);
        let (&transform, &aabb) =
            app.world().entity(child).components::<(&GlobalTransform, &Aabb)>();
        let vertices = attribute(&mut app, Mesh::ATTRIBUTE_POSITION)
            .into_iter()
            .zip(attribute(&mut app, Mesh::ATTRIBUTE_NORMAL));
        app.water(|water| {
            for (position, normal) in vertices {
                assert!(position.abs().cmple(aabb.half_extents.into()).all());
                let drawn = transform.transform_point(position);
                let sample = water.sample(drawn).unwrap();
                assert!((sample.height - drawn.y).abs() < 1e-5, "frame {frame}");
                assert!(
                    sample.normal.distance(transform.rotation() * normal) < 1e-4,
                    "frame {frame}"
                );
            }
        });
    }
}

#[test]
fn a_wireframe_has_each_edge_of_the_triangles_once() {
    let (mut app, body, _) = in_view(Water { resolution: UVec2::new(5, 3), ..default() });
    let indices = |app: &mut App| {
        let (_, mesh) = child(app);
        app.streams(|streams| {
            streams.get::<u16>(&mesh, bevy_swell::stream::Stream::Indices).unwrap().to_vec()
        })
    };
    let ordered = |[a, b]: [u16; 2]| [a.min(b), a.max(b)];
    let triangles = indices(&mut app);
    let edges =
        triangles.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]].map(ordered));
    let edges: std::collections::BTreeSet<_> = edges.collect();
    assert_eq!(triangles.len(), 4 * 2 * 6);

    app.get_mut::<Water>(body).look.wireframe = true;
    app.update();
    let mut lines: Vec<_> = indices(&mut app).as_chunks().0.iter().copied().map(ordered).collect();
    lines.sort();
    assert!(lines.into_iter().eq(edges));
}

#[test]
fn taking_the_water_away_frees_its_mesh() {
    let removals: [fn(EntityWorldMut); 2] =
        [|body| body.despawn(), |mut body| _ = body.remove::<Water>()];
    for remove in removals {
        let (mut app, body, _) = in_view(Water::pond());
        // A game may clear a body's children, not knowing that one is ours.
        app.world_mut().entity_mut(body).despawn_children();
        app.updates(2);
        let mesh = child(&mut app).1.id();
        assert!(app.stats().resident_bytes > 0);

        remove(app.world_mut().entity_mut(body));
        app.updates(4);
        assert!(!app.world().resource::<Assets<Mesh>>().contains(mesh));
        assert_eq!(app.stats().resident_bytes, 0);
    }
}

#[test]
fn a_clone_with_its_children_has_one_mesh_of_its_own() {
    let (mut app, body, _) = in_view(classic());
    let clone = app
        .world_mut()
        .entity_mut(body)
        .clone_and_spawn_with_opt_out(|builder| _ = builder.linked_cloning(true));
    app.updates(2);
    let meshes = app.with::<Query<(&WaterMesh, &Mesh3d)>, _>(|meshes| {
        meshes.iter().map(|(owner, mesh)| (owner.body, mesh.id())).collect::<Vec<_>>()
    });
    assert!(
        matches!(meshes[..], [(a, x), (b, y)] if x != y && ([a, b] == [body, clone] || [b, a] == [body, clone])),
        "{meshes:?}"
    );
}

#[test]
fn water_whose_extension_has_no_plugin_is_drawn_plain() {
    #[derive(Asset, bevy::render::render_resource::AsBindGroup, Clone, TypePath)]
    struct Glow {}
    impl bevy::pbr::MaterialExtension for Glow {}

    let mut app = crate::rig::noop();
    app.spawn((Water::pond(), bevy_swell::ExtendedWater(Glow {})));
    app.updates(2);
    let mesh = app.with::<Single<Entity, With<bevy_swell::WaterMesh>>, _>(|mesh| *mesh);
    let mut components = app.world().inspect_entity(mesh).unwrap();
    assert!(components.any(|(_, it)| it.name().to_string().contains("MeshMaterial3d")));
}
