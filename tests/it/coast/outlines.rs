//! Circles and polygons.

use bevy_swell::{WaterMesh, stream::Stream};
use proptest::prelude::*;

use super::*;

fn flat(shape: WaterShape) -> Water {
    Water { shape, ..default() }
}

#[test]
fn there_is_water_just_inside_an_outline_under_any_parent() {
    let lopsided = WaterShape::polygon([vec2(20.0, 0.0), vec2(40.0, 0.0), vec2(20.0, 10.0)]);
    let shapes: [(_, fn(Vec2) -> f32); 3] = [
        (plus(), inside_plus),
        (WaterShape::circle(12.0), |at| 12.0 - at.length()),
        (lopsided, |at| (at.x - 20.0).min(at.y).min(20.0 - at.x / 2.0 - at.y)),
    ];
    for (shape, inside) in shapes {
        for scale in [
            Vec3::ONE,
            vec3(2.0, 5.0, 0.5),
            vec3(-1.0, 1.0, 3.0),
            vec3(1.0, -1.0, -2.0),
            vec3(1.0, -1.0, 1.0),
        ] {
            let mut app = rig::server();
            let parent =
                Transform::from_xyz(300.0, 4.0, -70.0).with_rotation(Quat::from_rotation_y(0.7));
            let own = Transform::from_xyz(5.0, 1.0, 0.0).with_scale(scale);
            let holder = app.spawn(parent);
            app.spawn((Water { shape: shape.clone(), ..Water::pond() }, own, ChildOf(holder)));
            app.update();
            for at in scatter(3000, 90.0).into_iter().filter(|at| inside(*at).abs() > 1e-3) {
                let world = parent * (own * at.extend(0.0).xzy());
                assert_eq!(
                    height(&mut app, world.x, world.z).is_some(),
                    inside(at) > 0.0,
                    "{at} at {scale}"
                );
            }
        }
    }
}

#[test]
fn a_bad_outline_is_refused_with_its_cause() {
    let ring = |points: &[[f32; 2]]| points.iter().map(|it| Vec2::from(*it)).collect::<Vec<_>>();
    let square = |half: f32, x: f32| {
        ring(&[[x - half, -half], [x + half, -half], [x + half, half], [x - half, half]])
    };
    for (outline, holes, cause) in [
        (
            ring(&[[-1.0, -1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, 1.0]]),
            vec![],
            "`shape.outline[0]` is the start of an edge that crosses that from `outline[2]`",
        ),
        (ring(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]), vec![], "crosses"),
        (
            ring(&[[0.0, 0.0], [1.0, 1.0], [1.0, 1.0]]),
            vec![],
            "`shape.outline` is 2 different points",
        ),
        (vec![], vec![], "0 different points"),
        (
            ring(&[[0.0, 0.0], [f32::NAN, 1.0], [1.0, 0.0]]),
            vec![],
            "`shape.outline[1]` is [NaN, 1]",
        ),
        (square(5.0, 0.0), vec![square(1.0, 5.0)], "crosses that from `holes[0]"),
        (square(5.0, 0.0), vec![square(1.0, 9.0)], "`shape.holes[0]` is outside"),
        (
            square(5.0, 0.0),
            vec![square(3.0, 0.0), square(1.0, 0.0)],
            "`shape.holes[1]` is in another hole",
        ),
        (vec![Vec2::ZERO; 9000], vec![], "is 9000, but must be from 0 to 8192"),
    ] {
        let error = refusal(flat(WaterShape::Polygon { outline, holes }));
        assert!(error.contains(cause), "{error}");
    }
    assert!(refusal(flat(WaterShape::circle(-1.0))).contains("`shape.radius` is -1"));
}

proptest! {
    #![proptest_config(rig::seeded(24))]

    /// Also as editors save them: either way round, closed, and with a point clicked twice.
    #[test]
    fn a_star_holds_the_points_that_it_winds_round(radii in prop::collection::vec(1_f32..20.0, 5..300), is_reversed: bool) {
        let step = std::f32::consts::TAU / radii.len() as f32;
        let star: Vec<_> = radii.iter().zip(0..).map(|(radius, i)| Vec2::from_angle(step * i as f32) * *radius).collect();
        let mut saved = [&star[..2], &star[1..], &star[..1]].concat();
        if is_reversed {
            saved.reverse();
        }
        let (mut app, _) = with(flat(WaterShape::polygon(saved)));
        let water = app.water(|water| water.snapshot());
        for at in scatter(400, 44.0).into_iter().skip(1) {
            let edges = star.iter().zip(star.iter().cycle().skip(1));
            let turned: f64 = edges.map(|(a, b)| (a - at).as_dvec2().angle_to((b - at).as_dvec2())).sum();
            prop_assert_eq!(water.height(at).is_some(), turned > 3.0, "{}", at);
        }
    }
}

#[test]
fn rings_stay_within_a_round_pool_and_start_where_an_off_centre_one_is_struck() {
    let square = [vec2(30.0, 0.0), vec2(38.0, 0.0), vec2(38.0, 8.0), vec2(30.0, 8.0)];
    let (mut app, _) = with(flat(WaterShape::polygon(square)));
    app.world_mut().trigger(Splash::new(vec3(32.0, 0.0, 5.0), 0.3));
    app.updates(6);
    assert!(
        height(&mut app, 32.0, 5.0).unwrap() < -0.02
            && height(&mut app, 36.0, 2.0).unwrap().abs() < 1e-3
    );

    // Two arms with a wall between, which are joined only at the far end.
    let bend = [
        [0.0, 0.0],
        [4.0, 0.0],
        [4.0, 20.0],
        [5.0, 20.0],
        [5.0, 0.0],
        [9.0, 0.0],
        [9.0, 22.0],
        [0.0, 22.0],
    ];
    let (mut app, _) = with(flat(WaterShape::polygon(bend.map(Vec2::from))));
    app.world_mut().trigger(Splash::new(vec3(3.0, 0.0, 3.0), 0.4));
    let mut peaks = [0.0_f32; 2];
    for _ in 0..300 {
        app.update();
        for (peak, (x, z)) in peaks.iter_mut().zip([(3.0, 6.0), (6.0, 3.0)]) {
            *peak = peak.max(height(&mut app, x, z).unwrap().abs());
        }
    }
    assert!(peaks[0] > 0.01 && peaks[1] < 0.25 * peaks[0], "{peaks:?}");
}

/// The area of the drawn triangles seen from above, and the shortest edge near the origin.
fn drawn(app: &mut App) -> (f32, f32) {
    type Parts<'w, 's> = Query<'w, 's, (&'static Mesh3d, &'static ViewVisibility), With<WaterMesh>>;
    app.with::<(Parts, MeshStreams), _>(|(parts, streams)| {
        let (mut area, mut shortest) = (0.0, f32::MAX);
        for (mesh, _) in parts.iter().filter(|(_, seen)| seen.get()) {
            let positions = streams.get::<Vec3>(mesh, Mesh::ATTRIBUTE_POSITION).unwrap();
            let wide = streams.get::<u32>(mesh, Stream::Indices).map(<[_]>::to_vec);
            let indices = wide.unwrap_or_else(|_| {
                streams
                    .get::<u16>(mesh, Stream::Indices)
                    .unwrap()
                    .iter()
                    .map(|it| u32::from(*it))
                    .collect()
            });
            for corners in indices.as_chunks().0 {
                let [a, b, c] = corners.map(|index: u32| positions[index as usize].xz());
                let own = (c - a).perp_dot(b - a) / 2.0;
                area += own;
                shortest = if own > 1e-3 * a.distance_squared(b).max(1e-6) {
                    shortest.min(a.distance(c))
                } else {
                    shortest
                };
            }
        }
        (area, shortest)
    })
}

#[test]
fn detail_suits_a_1_m_basin_and_a_5_km_lake() {
    for (radius, finest) in [(0.5, 0.02), (2500.0, 0.3)] {
        let mut app = rig::noop();
        app.camera(vec3(0.0, 2.0, 2.0), 16);
        let waves = vec![Wave { wavelength: 20.0 * finest, amplitude: 0.1 * finest, ..default() }];
        app.spawn(Water { waves, ..flat(WaterShape::circle(radius)) });
        app.updates(3);
        assert!(drawn(&mut app).1 < finest as f32 && app.upload() < 3_000_000);
    }
}

#[test]
fn another_material_gets_a_mesh_with_the_outline_in_it() {
    for (shape, area) in [(plus(), 484.0), (WaterShape::circle(10.0), 314.16)] {
        let mut app = rig::noop();
        app.camera(Vec3::splat(30.0), 16);
        let material = SurfaceMaterial::new(app.add(StandardMaterial::default()));
        app.spawn((flat(shape), material));
        app.updates(2);
        let found = drawn(&mut app).0;
        assert!((found / area - 1.0).abs() < 0.003, "{found} m² for {area}");
    }
}

#[test]
fn a_shape_that_is_set_while_the_transform_is_refused_takes_effect_later() {
    let (mut app, body) = with(flat(WaterShape::circle(1.0)));
    app.get_mut::<Transform>(body).scale = Vec3::ZERO;
    app.get_mut::<Water>(body).shape = plus();
    app.update();
    app.get_mut::<Transform>(body).scale = Vec3::ONE;
    app.update();
    assert!(height(&mut app, 0.0, 0.0).is_none() && height(&mut app, 9.0, 0.0).is_some());
}

#[test]
fn there_is_no_water_past_the_edge_of_a_large_rectangle() {
    let steep = Wave { amplitude: 2.0, wavelength: 40.0, steepness: 1.0, ..default() };
    for (side, water) in [
        (200.0, Water::storm()),
        (30.0, Water::ocean()),
        (200.0, Water { waves: vec![steep], ..default() }),
    ] {
        let (mut app, _) = with(Water { shape: WaterShape::rectangle(side, side), ..water });
        for (step, along) in scatter(200, side - 0.1).into_iter().enumerate() {
            app.clock().set_seconds(0.3 * (step / 20) as f64);
            app.update();
            let turn = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][step % 4];
            let [inside, outside] =
                [-0.02, 0.02].map(|past| turn.rotate(vec2(side / 2.0 + past, along.x)));
            assert!(height(&mut app, inside.x, inside.y).is_some(), "{inside}");
            assert_eq!(height(&mut app, outside.x, outside.y), None, "{outside}");
        }
    }
}
