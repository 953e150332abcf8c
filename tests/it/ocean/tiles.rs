//! The meshes of endless water, read on the CPU.

use std::collections::HashMap;

use bevy::{
    camera::{ScalingMode, primitives::Aabb, visibility::RenderLayers},
    math::{DVec2, DVec3},
};
use bevy_swell::{
    WaterMesh,
    stream::{MeshEdited, Stream},
};

use super::*;

fn look(app: &mut App, camera: Entity, eye: Vec3, toward: Vec3) {
    let up = if toward.xz() == Vec2::ZERO { Vec3::Z } else { Vec3::Y };
    *app.get_mut::<Transform>(camera) = Transform::from_translation(eye).looking_to(toward, up);
}

const AHEAD: Vec3 = Vec3::new(0.3, -0.2, -1.0);

fn in_view(water: Water, eye: Vec3) -> (App, Entity, Entity) {
    let mut app = rig::noop();
    let (camera, _) = app.camera(Vec3::ONE, 16);
    look(&mut app, camera, eye, AHEAD);
    let body = app.spawn(water);
    app.updates(2);
    (app, body, camera)
}

/// Every triangle that is drawn and has three different corners, in the world.
fn triangles(app: &mut App) -> Vec<[Vec3; 3]> {
    type Pages<'w, 's> = Query<
        'w,
        's,
        (&'static Mesh3d, &'static GlobalTransform, &'static Aabb, &'static ViewVisibility),
        With<WaterMesh>,
    >;
    app.with::<(Pages, MeshStreams), _>(|(pages, streams)| {
        let mut triangles = Vec::new();
        for (mesh, transform, aabb, _) in pages.iter().filter(|(.., seen)| seen.get()) {
            let positions = streams.get::<Vec3>(mesh, Mesh::ATTRIBUTE_POSITION).unwrap();
            for corners in streams.get::<u16>(mesh, Stream::Indices).unwrap().as_chunks().0 {
                let [a, b, c] = corners.map(|index| positions[usize::from(index)]);
                if a != b && b != c && c != a {
                    assert!(
                        (a - Vec3::from(aabb.center))
                            .abs()
                            .cmple((aabb.half_extents * 1.0001).into())
                            .all(),
                        "{a} is outside {aabb:?}"
                    );
                    triangles.push([a, b, c].map(|corner| transform.transform_point(corner)));
                }
            }
        }
        triangles
    })
}

/// The height of the triangles over each point.
fn drawn(triangles: &[[Vec3; 3]], points: &[Vec2]) -> Vec<f32> {
    let boxes: Vec<_> = triangles
        .iter()
        .map(|[a, b, c]| Rect::from_corners(a.xz(), b.xz()).union_point(c.xz()))
        .collect();
    let height = |point: &Vec2| {
        let mut near = triangles.iter().zip(&boxes).filter(|(_, rect)| rect.contains(*point));
        let height = near.find_map(|(corners, _)| {
            let [a, b, c]: [DVec3; 3] =
                corners.map(|corner| corner.as_dvec3() - point.extend(0.0).xzy().as_dvec3());
            let weights = DVec3::new(
                c.xz().perp_dot(b.xz()),
                a.xz().perp_dot(c.xz()),
                b.xz().perp_dot(a.xz()),
            );
            (weights.min_element() >= 0.0 && weights.element_sum() > 0.0)
                .then(|| weights.dot(DVec3::new(a.y, b.y, c.y)) / weights.element_sum())
        });
        height.unwrap_or_else(|| panic!("nothing is drawn at {point}")) as f32
    };
    points.iter().map(height).collect()
}

/// Points in view of a camera that looks `AHEAD`, so many metres off.
fn ahead(eye: Vec3, metres: std::ops::Range<f32>) -> Vec<Vec2> {
    let place = |at: &Vec2| {
        Vec2::from_angle(at.x * 0.6).rotate(AHEAD.xz().normalize())
            * metres.start.lerp(metres.end, at.y + 0.5)
    };
    scatter(400, 1.0).iter().map(|at| eye.xz() + place(at)).collect()
}

fn error(app: &mut App, points: &[Vec2]) -> f32 {
    let queried = app.water(|water| heights(&water.snapshot(), points));
    rms(drawn(&triangles(app), points).iter().zip(queried).map(|(a, b)| a - b))
}

#[test]
fn the_mesh_follows_queries_through_tide_current_placed_waves_and_an_origin_shift() {
    let eye = Vec3::new(20.0, 5.0, 24.0);
    let (mut app, body, _) = in_view(Water::ocean(), eye);
    let changes: [fn(&mut App, Entity); 6] = [
        |_, _| {},
        |app, body| app.get_mut::<Water>(body).tide = 1.5,
        |app, body| app.get_mut::<Water>(body).current = Vec2::new(3.0, 1.0),
        |app, body| {
            app.get_mut::<Water>(body).waves.push(Wave {
                wavelength: 40.0,
                amplitude: 0.9,
                steepness: 1.0,
                ..default()
            })
        },
        |app, body| app.get_mut::<Transform>(body).rotate_y(1.0),
        |app, _| {
            app.insert_resource(WaterOrigin(DVec2::new(3e7, -1e5)))
                .clock()
                .set_seconds(THOUSAND_HOURS);
        },
    ];
    for (change, index) in changes.into_iter().zip(0..) {
        change(&mut app, body);
        app.updates(7);
        let errors = [8.0..15.0, 190.0..210.0].map(|metres| error(&mut app, &ahead(eye, metres)));
        assert!(errors[0] < 0.005 && errors[1] < 0.12, "{errors:?} after change {index}");
    }
}

#[test]
fn each_quality_is_nearer_to_the_surface_than_the_last() {
    let eye = Vec3::new(0.0, 3.0, 0.0);
    let (mut app, ..) = in_view(Water::ocean(), eye);
    let mut last = [f32::INFINITY; 2];
    for quality in
        [WaterQuality::Low, WaterQuality::Medium, WaterQuality::High, WaterQuality::Ultra]
    {
        app.insert_resource(quality).updates(2);
        let errors = [6.0..15.0, 190.0..210.0].map(|metres| error(&mut app, &ahead(eye, metres)));
        println!("{quality:?}: {errors:?}, {} triangles", triangles(&mut app).len());
        assert!(errors[0] < last[0] && errors[1] < last[1]);
        last = errors;
    }
}

#[test]
fn moving_the_camera_a_centimetre_moves_the_surface_under_two_millimetres() {
    for (start, step) in [
        ([0.0, 2.0, 0.0], [0.6, 0.0, -0.8]),
        ([50.0, 7.5, 0.0], [0.0, 1.0, 0.0]),
        ([0.0, 33.0, 9.0], [0.6, -0.8, 0.0]),
    ] {
        let (mut app, _, camera) = in_view(Water::ocean(), start.into());
        app.clock().pause();
        let nearest = 3.0 * start[1];
        let points =
            [ahead(start.into(), nearest..nearest + 60.0), ahead(start.into(), 100.0..900.0)]
                .concat();
        let points: Vec<_> = points.into_iter().step_by(5).collect();
        let (mut last, mut changes_of_tiles) = (None::<Vec<f32>>, 0);
        for centimetres in 0..100 {
            look(
                &mut app,
                camera,
                Vec3::from(start) + Vec3::from(step) * 0.01 * centimetres as f32,
                AHEAD,
            );
            app.update();
            changes_of_tiles += app
                .messages::<MeshEdited>()
                .iter()
                .filter(|edit| edit.stream == Mesh::ATTRIBUTE_UV_0.into())
                .count();
            let heights = drawn(&triangles(&mut app), &points);
            let pop = last
                .replace(heights.clone())
                .map_or(0.0, |last| crate::water::largest_difference(&last, &heights));
            assert!(pop < 0.002, "{pop} m after {centimetres} cm from {start:?}");
        }
        assert!(changes_of_tiles > 0);
    }
}

/// Watertight to the bit: an edge that is in view and short of the horizon has two triangles.
#[test]
fn the_mesh_has_no_crack_from_any_height_100_km_out_with_one_camera_or_two() {
    let water = Water {
        waves: vec![Wave { wavelength: 9.0, steepness: 1.0, ..default() }],
        current: Vec2::X,
        ..Water::storm()
    };
    let (mut app, _, camera) = in_view(water, Vec3::Y);
    let qualities =
        [WaterQuality::High, WaterQuality::Medium, WaterQuality::Low, WaterQuality::Ultra];
    for (height, quality) in [0.3, 12.0, 170.0, 2000.0].into_iter().zip(qualities) {
        let eye = Vec3::new(1e5, height, -7e4);
        look(&mut app, camera, eye, AHEAD);
        if height == 12.0 {
            let (second, _) = app.camera(Vec3::ONE, 16);
            look(&mut app, second, eye + Vec3::new(30.0, -9.0, -90.0), Vec3::X);
        }
        app.insert_resource(quality).updates(2);
        let mut edges = HashMap::<_, u32>::new();
        for [a, b, c] in triangles(&mut app) {
            for mut edge in [[a, b], [b, c], [c, a]]
                .map(|ends| ends.map(|end| end.to_array().map(f32::to_bits)))
            {
                edge.sort();
                *edges.entry(edge).or_default() += 1;
            }
        }
        let frustum = *app.world().get::<bevy::camera::primitives::Frustum>(camera).unwrap();
        let open = edges
            .iter()
            .filter(|(_, count)| *count % 2 == 1)
            .map(|([end, _], _)| Vec3::from(end.map(f32::from_bits)));
        let seen = open.filter(|end| {
            frustum.intersects_sphere(
                &bevy::camera::primitives::Sphere { center: (*end).into(), radius: 0.0 },
                false,
            )
        });
        let nearest = seen.map(|end| end.distance(eye)).fold(f32::INFINITY, f32::min);
        assert!(
            nearest > 1800.0 * height.max(5.0) && nearest.is_finite(),
            "an open edge at {nearest} m, from {height} m up"
        );
    }
}

#[test]
fn every_camera_gets_full_detail_unless_its_layers_leave_the_water_out() {
    let eye = Vec3::new(0.0, 3.0, 0.0);
    let (mut app, ..) = in_view(Water::ocean(), eye);
    let alone = triangles(&mut app).len();
    let far = Vec3::new(9000.0, 3.0, 400.0);
    let (second, _) = app.camera(Vec3::ONE, 16);
    look(&mut app, second, far, AHEAD);

    let (above, _) = app.camera(Vec3::ONE, 16);
    look(&mut app, above, Vec3::new(-5000.0, 300.0, 0.0), Vec3::NEG_Y);
    let scaling_mode = ScalingMode::Fixed { width: 24.0, height: 24.0 };
    *app.get_mut::<Projection>(above) =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into();
    app.update();
    let beneath: Vec<_> = scatter(300, 24.0).iter().map(|at| at - Vec2::X * 5000.0).collect();
    for points in [ahead(eye, 6.0..15.0), ahead(far, 6.0..15.0), beneath] {
        assert!(error(&mut app, &points) < 0.01);
    }

    app.world_mut().entity_mut(second).insert(RenderLayers::layer(1));
    app.get_mut::<Camera>(above).is_active = false;
    app.update();
    assert_eq!(triangles(&mut app).len(), alone);
}

#[test]
fn a_view_that_outgrows_the_pages_loses_detail_for_a_frame_and_never_has_a_hole() {
    let eye = Vec3::new(0.0, 3.0, 0.0);
    let (mut app, _, camera) = in_view(Water::ocean(), eye);
    *app.get_mut::<Projection>(camera) =
        PerspectiveProjection { fov: 179.97_f32.to_radians(), ..default() }.into();
    look(&mut app, camera, eye, Vec3::NEG_Y);
    let near = ahead(eye, 6.0..15.0);
    let errors = [(); 2].map(|()| {
        app.update();
        drawn(&triangles(&mut app), &ahead(eye, 15.0..9000.0));
        error(&mut app, &near)
    });
    assert!(errors[0] > 0.01 && errors[1] < 0.005, "{errors:?}");
}

#[test]
fn a_moving_camera_uploads_no_topology_or_colours_and_unseen_water_nothing() {
    let (mut app, body, camera) = in_view(Water::ocean(), Vec3::Y * 5.0);
    app.messages::<AssetEvent<Mesh>>();
    for frame in 0..60 {
        let (turn, height) =
            (Quat::from_rotation_y(frame as f32 * 0.2), 0.3 * 1.16_f32.powi(frame));
        look(&mut app, camera, Vec3::new(frame as f32 * 300.0, height, 0.0), turn * AHEAD);
        app.update();
        let changing = [Mesh::ATTRIBUTE_POSITION.into(), Mesh::ATTRIBUTE_UV_0.into()];
        assert!(app.messages::<MeshEdited>().iter().all(|edit| changing.contains(&edit.stream)));
        assert_eq!(app.messages::<AssetEvent<Mesh>>(), []);
    }

    look(&mut app, camera, Vec3::Y * 5.0, AHEAD);
    app.updates(2);
    let ahead = app.upload();
    look(&mut app, camera, Vec3::Y * 5.0, Vec3::NEG_Y);
    app.updates(2);
    assert!(app.upload() < ahead / 2);
    look(&mut app, camera, Vec3::Y * 5.0, Vec3::Y);
    assert_eq!([app.upload(), app.upload()], [0, 0], "looking at the sky");
    look(&mut app, camera, Vec3::Y * 5.0, AHEAD);
    *app.get_mut::<Visibility>(body) = Visibility::Hidden;
    assert_eq!([app.upload(), app.upload()], [0, 0], "hidden");
    *app.get_mut::<Visibility>(body) = Visibility::Inherited;
    app.clock().pause();
    assert!(app.upload() > 0);
    assert_eq!(app.upload(), 0, "paused");

    app.world_mut().despawn(body);
    app.updates(4);
    assert_eq!(app.stats().resident_bytes, 0);
}

#[test]
fn a_material_of_the_users_gets_the_true_normals_on_an_ocean_or_a_rectangle() {
    let waves = vec![Wave { wavelength: 9.0, amplitude: 0.2, steepness: 1.0, ..default() }];
    for shape in [WaterShape::Endless, WaterShape::rectangle(30.0, 20.0)] {
        let water = Water {
            shape,
            waves: waves.clone(),
            resolution: UVec2::new(150, 103),
            current: Vec2::ONE,
            ..Water::ocean()
        };
        let (mut app, body, _) = in_view(water, Vec3::new(0.0, 2.0, 5.0));
        let material = SurfaceMaterial::new(app.add(StandardMaterial::default()));
        app.world_mut().entity_mut(body).insert(material);
        app.updates(30);
        let checked = app.with::<(Query<&Mesh3d, With<WaterMesh>>, MeshStreams, WaterQuery), _>(
            |(meshes, streams, water)| {
                let [positions, normals] =
                    [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL].map(|attribute| {
                        meshes
                            .iter()
                            .flat_map(|mesh| streams.get::<Vec3>(mesh, attribute).unwrap())
                            .collect::<Vec<_>>()
                    });
                let near = positions
                    .into_iter()
                    .zip(normals)
                    .filter(|(at, _)| (0.01..6.0).contains(&at.length()));
                let near = near.inspect(|(position, normal)| {
                    let surface = water.surface(position.xz()).unwrap();
                    assert!(
                        (surface.height - position.y).abs() < 2e-4
                            && surface.normal.distance(**normal) < 0.02,
                        "{surface:?} at {position}"
                    );
                });
                near.count()
            },
        );
        assert!(checked > 500, "{checked}");
    }
}
