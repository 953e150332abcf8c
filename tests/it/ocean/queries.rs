//! What queries say of a sea, and what they do not depend on.

use std::{process::Command, time::Duration};

use bevy::{math::DVec2, time::TimeUpdateStrategy};

use super::*;
use crate::water::largest_difference;

fn swell() -> Wave {
    Wave {
        direction: Vec2::new(1.0, -2.0),
        wavelength: 30.0,
        amplitude: 0.8,
        steepness: 1.0,
        ..default()
    }
}

#[test]
fn queries_in_a_storm_are_continuous_in_space_and_in_time() {
    let steepest = Sea { choppiness: 2.0, ..Sea::peak(8.0, 8.0) };
    for water in [Water::storm(), Water { waves: vec![swell()], ..endless(steepest) }] {
        let mut water = snapshot(water);
        let line: Vec<_> =
            (0..200_000).map(|i| Vec2::new(0.6, 0.8) * (i as f32 * 0.005 - 500.0)).collect();
        // A jump is a bend in three heights 5 mm apart.
        let bends = heights(&water, &line)
            .array_windows()
            .map(|[a, b, c]| (a - 2.0 * b + c).abs())
            .fold(0.0, f32::max);
        assert!(bends < 0.002, "{bends} m");

        let gauges = scatter(300, 500.0);
        let record = (0..300).map(|step| {
            water = water.at(f64::from(step) * 0.002);
            heights(&water, &gauges)
        });
        for [a, b, c] in record.collect::<Vec<_>>().array_windows() {
            assert!((0..gauges.len()).all(|i| (a[i] - 2.0 * b[i] + c[i]).abs() < 0.002));
        }
    }
}

#[test]
fn a_placed_wave_adds_to_the_sea() {
    let sine = Wave { steepness: 0.0, ..swell() };
    let points = scatter(500, 400.0);
    let [both, sea, wave] =
        [(Some(Sea::default()), vec![sine]), (Some(Sea::default()), vec![]), (None, vec![sine])]
            .map(|(sea, waves)| {
                heights(&snapshot(Water { sea, waves, ..Water::ocean() }).at(9.0), &points)
            });
    let sum: Vec<_> = sea.iter().zip(&wave).map(|(a, b)| a + b).collect();
    assert!(largest_difference(&both, &sum) < 1e-4 && rms(wave) > 0.5);
}

#[test]
fn the_normal_is_the_heights_and_the_surface_moves_with_the_velocity() {
    let sea = Sea { choppiness: 1.0, ..Sea::wind(10.0) };
    let (mut app, body) =
        with(Water { waves: vec![swell()], current: Vec2::new(0.5, -1.0), ..endless(sea) });
    app.get_mut::<Transform>(body).rotate_y(1.0);
    app.update();
    let now = app.water(|water| water.at(5.0));
    let (later, mut misses) = (now.at(5.004), Vec::new());
    for at in scatter(500, 100.0) {
        let sample = now.sample(at.extend(50.0).xzy()).unwrap();
        let rise =
            |step: Vec2| (now.height(at + step).unwrap() - now.height(at - step).unwrap()) / 0.02;
        let normal = Vec3::new(-rise(Vec2::X * 0.01), 1.0, -rise(Vec2::Y * 0.01)).normalize();
        assert!(sample.normal.distance(normal) < 0.02, "{} for {normal}", sample.normal);
        assert_eq!(
            (sample.body, sample.depth, sample.submerged),
            (body, sample.height - 50.0, false)
        );
        let carried = at + sample.velocity.xz() * 0.004;
        misses.push((later.height(carried).unwrap() - sample.height) / 0.004 - sample.velocity.y);
    }
    // The water rises and falls at about 0.9 m/s, and linear theory leaves out how one wave carries another.
    assert!(rms(misses.iter().copied()) < 0.09, "{} m/s", rms(misses));

    let deep = now.sample(Vec3::new(0.0, -900.0, 0.0)).unwrap();
    let current = Quat::from_rotation_y(1.0) * Vec3::new(0.5, 0.0, -1.0);
    assert!(deep.submerged && deep.velocity.distance(current) < 1e-4);
}

#[test]
fn batches_have_the_bits_of_single_queries_over_any_bodies() {
    let (mut app, _) = with(Water { waves: vec![swell()], ..Water::ocean() });
    app.spawn((Water::pond(), Transform::from_xyz(5.0, 0.3, 0.0)));
    app.spawn((
        Water { sea: Some(Sea::wind(3.0)), ..default() },
        Transform::from_xyz(-9.0, 6.0, 4.0),
    ));
    app.updates(5);
    for count in [0, 1, 77, 5000] {
        let mut positions = scatter(count, 60.0);
        positions
            .iter_mut()
            .skip(9)
            .take(2)
            .zip([f32::NAN, f32::INFINITY])
            .for_each(|(at, bad)| at.x = bad);
        let points: Vec<_> = positions
            .iter()
            .zip(0..)
            .map(|(at, i)| at.extend((i % 17) as f32 - 9.0).xzy())
            .collect();
        let count = positions.len();
        let (mut heights, mut surfaces, mut samples) =
            (vec![Some(9.0); count], vec![None; count], vec![None; count]);
        app.water(|water| {
            water.heights(&positions, &mut heights);
            water.surfaces(&positions, &mut surfaces);
            water.samples(&points, &mut samples);
            assert!(positions.iter().map(|at| water.height(*at)).eq(heights.iter().copied()));
            assert!(positions.iter().map(|at| water.surface(*at)).eq(surfaces));
            assert!(points.iter().map(|at| water.sample(*at)).eq(samples));
        });
        assert!(
            heights.iter().zip(&positions).all(|(height, at)| height.is_some() == at.is_finite())
        );
    }
}

#[test]
fn a_grazing_ray_hits_the_first_crest() {
    for (water, height) in [
        (Water::ocean(), 1.0),
        (Water::storm(), 4.0),
        (Water { waves: vec![swell()], ..Water::calm() }, 0.8),
    ] {
        let water = snapshot(water).at(12.0);
        let mut hits = 0;
        for (start, index) in scatter(40, 2000.0).into_iter().zip(0..) {
            // Level, and a little up and down, from above and from below.
            let (side, tilt) =
                (if index % 4 == 0 { -1.0 } else { 1.0 }, (index % 3 - 1) as f32 * 0.002);
            let direction = Dir3::new(Vec2::from_angle(index as f32).extend(tilt).xzy()).unwrap();
            let ray = Ray3d::new(start.extend(side * height).xzy(), direction);
            let path: Vec<_> = (0..15_000).map(|step| ray.get_point(step as f32 * 0.02)).collect();
            let surface = heights(&water, &path.iter().map(|point| point.xz()).collect::<Vec<_>>());
            let first =
                (0..path.len()).find(|&i| (path[i].y > surface[i]) != (path[0].y > surface[0]));
            let hit = water.cast_ray(ray, 299.98);
            assert_eq!(hit.is_some(), first.is_some(), "{ray:?}");
            if let Some((hit, first)) = hit.zip(first) {
                assert!((hit.distance - first as f32 * 0.02).abs() < 0.03, "{hit:?}, not {first}");
                assert!((water.height(hit.point.xz()).unwrap() - hit.point.y).abs() < 1e-3);
                hits += 1;
            }
        }
        assert!(hits > 10, "{hits}");
    }
}

#[test]
fn a_ray_stops_at_the_nearest_water_and_misses_where_there_is_none() {
    let (mut app, ocean) = with(Water::ocean());
    let pool = app.spawn((
        Water::default(),
        Transform::from_xyz(0.0, 10.0, 0.0).with_rotation(Quat::from_rotation_y(0.5)),
    ));
    app.update();
    app.water(|water| {
        let cast = |origin: [f32; 3], direction: [f32; 3], reach| {
            water.cast_ray(Ray3d::new(origin.into(), Dir3::new(direction.into()).unwrap()), reach)
        };
        let hit = cast([0.0, 14.0, 0.0], [3.0, -4.0, 0.0], f32::INFINITY).unwrap();
        assert!(hit.body == pool && (hit.distance - 5.0).abs() < 1e-4 && hit.normal == Vec3::Y);
        assert_eq!(cast([0.0, 14.0, 0.0], [3.0, -4.0, 0.0], 4.9), None);
        assert_eq!(cast([0.0, 14.0, 0.0], [3.0, -1.0, 0.0], f32::INFINITY).unwrap().body, ocean);
        let from_below = cast([1.0, -50.0, 1.0], [0.0, 1.0, 0.0], f32::INFINITY).unwrap();
        assert!(from_below.body == ocean && from_below.point.y.abs() < 3.0);
        let from_space = cast([0.0, 1e5, 0.0], [1.0, -0.1, 0.0], f32::INFINITY).unwrap();
        assert!((from_space.point.x - 1e6).abs() < 50.0);
        for (origin, direction) in [
            ([0.0, 14.0, 0.0], [0.0, 1.0, 0.0]),
            ([0.0, 3.0, 0.0], [1.0, 0.0, 0.0]),
            ([f32::NAN; 3], [0.0, -1.0, 0.0]),
        ] {
            assert_eq!(cast(origin, direction, f32::INFINITY), None);
        }
    });
}

#[test]
fn a_snapshot_predicts_the_bits_of_a_later_frame_and_outlives_an_edit() {
    let (mut app, body) = with(Water::ocean());
    app.get_mut::<Water>(body).change_weather(Sea::wind(14.0), 0.6);
    (app.get_mut::<Water>(body).tide, app.get_mut::<Water>(body).current) = (1.0, Vec2::X);
    app.get_mut::<Water>(body).waves.push(swell());
    app.updates(2);
    let (kept, then) = (app.water(|water| water.snapshot()), survey(&mut app));
    for _ in 0..12 {
        app.updates(10);
        assert_eq!(
            heights(&kept.at(app.clock().seconds()), &scatter(100, 200.0)),
            survey(&mut app)
        );
    }
    app.world_mut().despawn(body);
    assert_eq!(heights(&kept, &scatter(100, 200.0)), then);
    assert_eq!(kept.at(f64::NAN).height(Vec2::ZERO), None);
}

#[derive(Resource, Default)]
struct Record(Vec<(f32, Vec3)>);

/// What 40 fixed steps see, with a change of weather in the tenth.
fn fixed_steps(mut app: App, frames_a_second: u32) -> Vec<(f32, Vec3)> {
    let gauge = |water: WaterQuery, mut record: ResMut<Record>| {
        let sample = water.sample(Vec3::new(300.0, -2.0, 7.0)).unwrap();
        record.0.push((sample.height, sample.velocity));
    };
    let freshen = |record: Res<Record>, mut water: Single<&mut Water>| {
        if record.0.len() == 10 {
            water.change_weather(Sea::wind(15.0), 0.2);
            water.current = Vec2::ONE;
        }
    };
    app.insert_resource(TimeUpdateStrategy::ManualDuration(
        Duration::from_secs(1) / frames_a_second,
    ))
    .init_resource::<Record>()
    .add_systems(FixedUpdate, (gauge, freshen).chain());
    app.spawn(Water::ocean());
    while app.world().resource::<Record>().0.len() < 40 {
        app.update();
    }
    app.world().resource::<Record>().0[..40].to_vec()
}

#[test]
fn neither_the_frame_rate_nor_cameras_nor_quality_change_a_bit() {
    let expected = fixed_steps(rig::server(), 30);
    assert!(expected.array_windows().all(|[a, b]| a != b));
    assert_eq!(fixed_steps(rig::server(), 144), expected);
    for (cameras, quality) in
        [(0, WaterQuality::High), (1, WaterQuality::Ultra), (2, WaterQuality::Low)]
    {
        let mut app = rig::noop();
        app.insert_resource(quality);
        (0..cameras).for_each(|i| _ = app.camera(Vec3::new(9.0 + 300.0 * i as f32, 4.0, 9.0), 16));
        assert_eq!(fixed_steps(app, 60), expected);
    }
}

/// A process has one task pool, so each count of threads takes a process.
#[test]
fn the_number_of_threads_does_not_change_a_bit() {
    const THREADS: &str = "BEVY_SWELL_THREADS";
    if let Ok(threads) = std::env::var(THREADS) {
        let threads = threads.parse().unwrap();
        bevy::tasks::ComputeTaskPool::get_or_init(|| {
            bevy::tasks::TaskPoolBuilder::new().num_threads(threads).build()
        });
        let heights = heights(&snapshot(Water::storm()).at(77.7), &scatter(50_000, 3000.0));
        return println!(
            "hash {}",
            heights
                .iter()
                .fold(0_u64, |hash, height| hash.rotate_left(5) ^ u64::from(height.to_bits()))
        );
    }
    let hash = |threads: &str| {
        let name = "ocean::queries::the_number_of_threads_does_not_change_a_bit";
        let output = Command::new(std::env::current_exe().unwrap())
            .args([name, "--exact", "--nocapture"])
            .env(THREADS, threads)
            .output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        text.lines().find_map(|line| Some(line.split_once("hash ")?.1.to_owned())).unwrap()
    };
    assert_eq!([hash("2"), hash("5")], [hash("1"), hash("1")]);
}

#[test]
fn systems_in_parallel_all_get_the_same_answers() {
    let (mut app, _) = with(Water::ocean());
    for _ in 0..10 {
        app.updates(3);
        let points = scatter(300, 100.0);
        let answers = app.water(|water| {
            let ask = || {
                points
                    .iter()
                    .map(|at| water.sample(at.extend(at.x / 9.0).xzy()))
                    .collect::<Vec<_>>()
            };
            std::thread::scope(|scope| {
                [(); 3].map(|()| scope.spawn(ask)).map(|thread| thread.join().unwrap())
            })
        });
        assert!(answers[0] == answers[1] && answers[1] == answers[2]);
    }
}

/// Heights that the Linux build gave. Every build must agree, or its players would sail other seas.
#[test]
fn every_platform_and_release_has_the_same_sea_to_a_tenth_of_a_millimetre() {
    let sea = Sea { swell: Some(Swell::default()), seed: 7, ..Sea::wind(20.0) };
    let water = snapshot(Water { current: Vec2::ONE, depth: 90.0, ..endless(sea) });
    let found = [0.0, 100.1, THOUSAND_HOURS]
        .map(|time| heights(&water.at(time), &scatter(4, 200_000.0)))
        .concat();
    let expected = [
        -2.42727, -0.51643, 2.88538, -1.90153, 0.16493, -2.04069, -1.17897, 1.08272, 0.99489,
        1.84038, -0.52678, 1.36849,
    ];
    assert!(
        found.len() == expected.len() && largest_difference(&found, &expected) < 1e-4,
        "{found:?}"
    );
}

#[test]
fn the_sea_is_as_smooth_100_km_out_after_a_thousand_hours_and_when_bevys_clock_wraps() {
    let roughness = |time: f64, place: Vec2| {
        let (mut app, _) = with(Water { current: Vec2::X, ..Water::ocean() });
        app.world_mut().resource_mut::<Time<Virtual>>().set_wrap_period(Duration::from_millis(500));
        app.clock().set_seconds(time);
        let gauges: Vec<_> = scatter(400, 2000.0).iter().map(|at| at + place).collect();
        let record = (0..60).map(|_| {
            app.update();
            app.water(|water| heights(&water.snapshot(), &gauges))
        });
        let record: Vec<_> = record.collect();
        rms(record
            .array_windows()
            .flat_map(|[a, b, c]| (0..gauges.len()).map(|i| a[i] - 2.0 * b[i] + c[i])))
    };
    // About 2 m/s², over a frame.
    let at_the_start = roughness(0.0, Vec2::ZERO);
    assert!(at_the_start < 1e-3, "{at_the_start}");
    assert!((roughness(THOUSAND_HOURS, Vec2::splat(1e5)) / at_the_start - 1.0).abs() < 0.1);
}

#[test]
fn an_origin_shift_leaves_the_waves_in_place() {
    let (mut app, body) = with(Water { waves: vec![swell()], ..Water::ocean() });
    app.get_mut::<Transform>(body).rotate_y(0.7);
    app.clock().pause();
    let points: Vec<_> = scatter(100, 200.0).iter().map(|at| at.round()).collect();
    let mut seen_from = |origin: DVec2, moved: Vec3, offset: Vec2| {
        app.insert_resource(WaterOrigin(origin));
        app.get_mut::<Transform>(body).translation = moved;
        app.update();
        app.water(|water| {
            heights(&water.snapshot(), &points.iter().map(|at| at + offset).collect::<Vec<_>>())
        })
    };
    let (far, shift) = (DVec2::new(4e7 + 0.123, -3e7), Vec2::new(1e5, -777.0));
    let before = seen_from(far, Vec3::ZERO, shift);
    assert!(
        largest_difference(&before, &seen_from(far + shift.as_dvec2(), Vec3::ZERO, Vec2::ZERO))
            < 1e-4
    );
    assert!(
        largest_difference(&before, &seen_from(far, -shift.extend(0.0).xzy(), Vec2::ZERO)) < 1e-4
    );
    assert!(largest_difference(&before, &seen_from(far, Vec3::ZERO, Vec2::ZERO)) > 0.5);
}
