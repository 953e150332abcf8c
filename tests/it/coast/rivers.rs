//! Rivers, and where they meet other water.

use proptest::prelude::*;

use super::*;

fn plain(points: impl IntoIterator<Item = RiverPoint>) -> Water {
    Water { shape: WaterShape::river(points), ..default() }
}

#[test]
fn level_width_depth_and_speed_vary_along_a_river_under_any_parent() {
    let ends = [
        RiverPoint { depth: 1.0, ..point(0.0, 3.0, 0.0, 4.0, 1.0) },
        RiverPoint { depth: 3.0, ..point(100.0, 1.0, 0.0, 12.0, 3.0) },
    ];
    for scale in [Vec3::ONE, vec3(2.0, 0.5, -1.5)] {
        let place = Transform::from_xyz(-40.0, 9.0, 700.0)
            .with_rotation(Quat::from_rotation_y(2.0))
            .with_scale(scale);
        let mut app = rig::server();
        let parent = app.spawn(place);
        app.spawn((plain(ends), ChildOf(parent)));
        app.update();
        let mut at = |x: f32, z: f32| app.water(|water| water.sample(place * vec3(x, 5.0, z)));
        for share in [0.001, 0.25, 0.6, 0.999] {
            let (x, half) = (100.0 * share, 2.0 + 4.0 * share);
            let found = at(x, 0.0).unwrap();
            assert!((found.height - 9.0 - scale.y * (3.0 - 2.0 * share)).abs() < 1e-3);
            assert!((found.bed_depth - 1.0 - 2.0 * share).abs() < 1e-3);
            assert!(
                found.velocity.xz().distance((place.rotation * Vec3::X).xz() * (1.0 + 2.0 * share))
                    < 1e-2
            );
            assert!(found.velocity.dot(found.normal).abs() < 1e-4 && found.velocity.y < 0.0);
            assert!(
                at(x, half - 0.01).is_some()
                    && at(x, -half + 0.01).is_some()
                    && at(x, half + 0.01).is_none()
            );
        }
        assert!(at(-0.1, 0.0).is_none() && at(100.1, 0.0).is_none());
    }
}

#[test]
fn a_bad_river_is_refused_with_its_cause() {
    let (a, b) = (point(0.0, 2.0, 0.0, 4.0, 1.0), point(30.0, 1.0, 0.0, 4.0, 1.0));
    for (points, cause) in [
        (vec![a, b, b], "`shape.points[2].position` is [30, 1, 0], which repeats the point before"),
        (vec![b, a], "`shape.points[1].position.y` is 2, but must be no higher than the 1"),
        (vec![a], "`shape.points.len()` is 1"),
        (vec![a, RiverPoint { width: 0.0, ..b }], "`shape.points[1].width` is 0"),
        (vec![a, RiverPoint { speed: f32::NAN, ..b }], "`shape.points[1].speed` is NaN"),
        (vec![a, point(9e6, 0.0, 0.0, 4.0, 1.0)], "`shape.length / width` is 2250000"),
    ] {
        let error = refusal(plain(points));
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        refusal(Water { overlap: Overlap::Dry { headroom: 1.0 }, ..plain([a, b]) })
            .contains("`overlap`")
    );
}

proptest! {
    #![proptest_config(rig::seeded(32))]

    #[test]
    fn any_winding_river_is_whole_and_runs_downhill(
        legs in prop::collection::vec((-1.5_f32..1.5, 8_f32..80.0, 0_f32..3.0, 1_f32..9.0), 2..9),
    ) {
        let mut at = Vec3::ZERO;
        let points = legs.into_iter().map(|(heading, length, fall, width)| {
            at += (Vec2::from_angle(heading) * length).extend(-fall).xzy();
            point(at.x, at.y, at.z, width, 1.0)
        });
        let river = plain(points);
        river.validate().unwrap();
        let line = river.shape.centre_line();
        let water = with(river).0.water(|water| water.snapshot());
        for [from, to] in line.array_windows() {
            let (middle, along) = (from.position.midpoint(to.position), (to.position - from.position).xz());
            let found = water.sample(middle + Vec3::Y).unwrap();
            prop_assert!(to.position.y <= from.position.y + 1e-5 && (found.height - middle.y).abs() < 1e-3);
            prop_assert!(found.velocity.xz().dot(along.normalize()) > 0.9);
            for side in [-0.42, 0.42] {
                prop_assert!(water.height(middle.xz() + along.normalize().perp() * from.width * side).is_some());
            }
        }
    }
}

#[test]
fn waves_are_carried_round_a_bend_at_the_waters_speed_and_never_stretch() {
    let standing = Wave { wavelength: 3.0, amplitude: 0.05, pace: Pace::Speed(0.0), ..default() };
    let bend = [
        point(0.0, 0.0, 0.0, 6.0, 1.0),
        point(40.0, 0.0, 0.0, 6.0, 2.5),
        point(40.0, 0.0, 40.0, 6.0, 1.5),
    ];
    let (mut app, _) = with(Water { waves: vec![standing], ..plain(bend) });
    for start in [0.0, 3.6e6] {
        let water = app.water(|water| water.at(start));
        let (mut at, mut heights, mut steepest) = (vec3(0.5, 1.0, 0.0), Vec::new(), 0.0_f32);
        for step in 0..4000 {
            let found = water.at(start + f64::from(step) * 0.01).sample(at).unwrap();
            at += found.velocity.with_y(0.0) * 0.01;
            heights.push(found.height);
            steepest = steepest.max(found.normal.xz().length());
        }
        assert!(at.z > 25.0 && steepest < 0.2);
        let wander = heights.iter().map(|it| (it - heights[0]).abs()).fold(0.0, f32::max);
        assert!(wander < 0.02, "a drop's own height changed by {wander} m");
    }
}

/// The largest step between neighbouring points of some lines along `x`, beyond what the slope explains.
fn largest_step(water: &WaterSnapshot, xs: std::ops::Range<i32>) -> f32 {
    let lines = [-2.0, 0.0, 1.3]
        .into_iter()
        .flat_map(|z| xs.clone().map(move |x| vec2(x as f32 / 100.0, z)));
    let step =
        |at: Vec2| (water.height(at).unwrap() - water.height(at + Vec2::X * 0.01).unwrap()).abs();
    lines.map(step).fold(0.0, f32::max)
}

#[test]
fn a_river_leaves_a_lake_and_meets_the_sea_with_no_step_in_any_waves_or_tide() {
    let mut app = rig::server();
    let lake = Water { shape: WaterShape::circle(20.0), ..Water::pond() };
    app.spawn((
        lake,
        Transform::from_xyz(-15.0, 6.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)),
    ));
    let sea = app.spawn(Water { shape: WaterShape::rectangle(200.0, 200.0), ..Water::calm() });
    app.get_mut::<Transform>(sea).translation.x = 190.0;
    let course = [
        point(-3.0, 6.0, 0.0, 6.0, 1.0),
        point(12.0, 6.0, 0.0, 6.0, 1.0),
        point(88.0, 0.1, 0.0, 8.0, 2.0),
        point(110.0, 0.0, 0.0, 9.0, 1.0),
    ];
    let river = app.spawn(Water::river(WaterShape::river(course)));
    for tide in [0.0, 0.6, -0.8] {
        app.get_mut::<Water>(sea).tide = tide;
        app.updates(40);
        let water = app.water(|water| water.snapshot());
        let step =
            largest_step(&water, -1000..12_000).max(largest_step(&water.at(77.7), -1000..12_000));
        println!("{step} m at a tide of {tide} m");
        assert!(step < 0.01);
    }
    let mut at = |x: f32| app.water(|water| water.sample(vec3(x, -0.5, 0.0)).unwrap());
    assert_eq!([at(92.0).body, at(112.0).body], [river, sea]);
    assert!(at(109.99).velocity.distance(at(110.01).velocity) < 0.05);
}

#[test]
fn a_tributary_joins_a_river_and_a_waterfall_joins_nothing() {
    let mut app = rig::server();
    app.spawn(Water::river(WaterShape::river([
        point(40.0, 1.0, -50.0, 12.0, 1.0),
        point(40.0, -1.0, 50.0, 12.0, 1.0),
    ])));
    let side = app.spawn(Water::river(WaterShape::river([
        point(0.0, 0.8, 0.0, 5.0, 1.0),
        point(39.0, 0.0, 0.0, 5.0, 1.0),
    ])));
    app.updates(2);
    assert!(largest_step(&app.water(|water| water.snapshot()), 100..4400) < 0.01);
    app.get_mut::<Transform>(side).translation.y = 3.0;
    app.update();
    assert!(height(&mut app, 38.9, 0.0).unwrap() > 2.8);
}

#[test]
fn rays_hit_a_river_between_its_banks_and_rings_drift_down_it() {
    let (mut app, body) =
        with(plain([point(0.0, 9.0, 0.0, 8.0, 2.0), point(0.0, 0.0, 90.0, 8.0, 2.0)]));
    for (target, is_hit) in
        [(vec3(1.0, 6.0, 30.0), true), (vec3(-3.9, 1.0, 80.0), true), (vec3(4.2, 6.0, 30.0), false)]
    {
        let eye = vec3(30.0, 40.0, -10.0);
        let hit = app.water(|water| {
            water.cast_ray(Ray3d::new(eye, Dir3::new(target - eye).unwrap()), 500.0)
        });
        assert_eq!(
            hit.map(|hit| (hit.body, hit.point.distance(target) < 1e-2)),
            is_hit.then_some((body, true))
        );
    }
    app.world_mut().trigger(Splash::new(vec3(0.0, 7.0, 20.0), 0.2));
    app.updates(120);
    let energies = (0..400)
        .map(|i| 10.0 + i as f32 / 15.0)
        .map(|z| (z, (height(&mut app, 0.0, z).unwrap() - 9.0 + z / 10.0).powi(2)));
    let (moment, total) =
        energies.fold((0.0, 0.0), |sum, (z, energy)| (sum.0 + z * energy, sum.1 + energy));
    assert!((moment / total - 24.0).abs() < 0.3, "centred on {}", moment / total);
}

#[test]
fn rivers_laid_end_to_end_have_one_surface_and_one_speed() {
    let mut app = rig::server();
    for (start, seed) in [(0.0, 1), (49.0, 2)] {
        let ends = [start, start + 52.0].map(|x| point(x, 1.0 - x / 100.0, 0.0, 6.0, 1.0));
        let mut river = Water::river(WaterShape::river(ends));
        river.sea.as_mut().unwrap().seed = seed;
        app.spawn(river);
    }
    app.updates(2);
    let water = app.water(|water| water.snapshot());
    assert!(largest_step(&water, 100..10_000) < 0.01);
    for x in (1..200).map(|x| x as f32 / 2.0) {
        assert!(
            (water.sample(vec3(x, -0.2 - x / 100.0, 0.0)).unwrap().velocity.x - 1.0).abs() < 0.05,
            "at {x}"
        );
    }
}

#[test]
fn a_river_in_a_cave_does_not_join_the_sea_and_a_stone_in_a_mouth_rings_the_lake() {
    let (mut app, sea) = with(Water { shape: WaterShape::Endless, ..default() });
    app.spawn((
        Water::dry(WaterShape::circle(40.0), 5.0, 0.0),
        Transform::from_xyz(0.0, -1.0, 0.0),
    ));
    app.spawn(plain([point(-20.0, -3.0, 0.0, 4.0, 1.0), point(20.0, -3.0, 0.0, 4.0, 1.0)]));
    app.spawn(plain([
        point(100.0, 2.0, 0.0, 6.0, 1.0),
        point(130.0, 0.0, 0.0, 6.0, 1.0),
        point(160.0, 0.0, 0.0, 6.0, 1.0),
    ]));
    app.update();
    assert_eq!(app.water(|water| water.sample(Vec3::Y * -3.5)).unwrap().height, -3.0);
    app.world_mut().trigger(Splash::new(Vec3::X * 140.0, 0.3));
    app.updates(6);
    assert!(
        height(&mut app, 140.0, 0.0).unwrap() < -0.02 && app.get_mut::<Ripples>(sea).fields() == 1
    );
}

#[test]
fn an_edited_river_keeps_its_meshes_and_is_drawn_as_a_new_one_would_be() {
    let river = |length: f32, bend: f32| Water {
        shape: WaterShape::river([
            point(0.0, 2.0, 0.0, 6.0, 1.0),
            point(length, 0.0, bend, 6.0, 2.0),
        ]),
        ..default()
    };
    let seen = |app: &mut App| {
        app.updates(2);
        type Parts<'w, 's> = Query<'w, 's, (Entity, &'static Mesh3d), With<bevy_swell::WaterMesh>>;
        app.with::<(Parts, Res<Assets<Mesh>>), _>(|(parts, meshes)| {
            let bytes = |mesh| meshes.get(mesh).unwrap().create_packed_vertex_buffer_data();
            let mut all: Vec<_> = parts.iter().map(|(_, mesh)| bytes(mesh)).collect();
            all.sort();
            (parts.iter().map(|it| it.0).collect::<Vec<_>>(), all)
        })
    };
    let watched = |water: Water| {
        let mut app = rig::noop();
        app.camera(vec3(0.0, 400.0, 9.0), 16);
        (app.spawn(water), app)
    };
    let (body, mut app) = watched(river(80.0, 0.0));
    let (first, _) = seen(&mut app);
    for water in [river(120.0, 9.0), river(40.0, -5.0)] {
        *app.get_mut(body) = water.clone();
        let (parts, vertices) = seen(&mut app);
        assert!(parts.len() != first.len() && parts.iter().any(|part| first.contains(part)));
        assert!(vertices == seen(&mut watched(water).1).1);
    }
}
