//! Input past a limit is refused before memory is set aside for it, and input under one takes its share.

use bevy::{asset::UntypedAssetLoadFailedEvent, prelude::*};
use bevy_swell::{limits::*, prelude::*};

use crate::{
    memory::{alone, bytes_allocated_by, heap_bytes},
    rig::{self, Rig, server_in},
};

/// All that a refusal may allocate, whether or not it frees it again.
const CAP: usize = 2 << 20;

#[track_caller]
fn assert_refused<T, E: ToString>(cause: &str, attempt: impl FnOnce() -> Result<T, E>) {
    assert_refused_under(CAP, cause, attempt);
}

#[track_caller]
fn assert_refused_under<T, E: ToString>(
    cap: usize,
    cause: &str,
    attempt: impl FnOnce() -> Result<T, E>,
) {
    let (error, bytes) = bytes_allocated_by(|| attempt().err().map(|error| error.to_string()));
    assert!(error.as_ref().is_some_and(|error| error.contains(cause)), "{error:?}, for {cause}");
    assert!(bytes < cap, "{bytes} bytes, for {cause}");
}

fn ring(points: usize) -> impl Iterator<Item = Vec2> {
    let angle = move |point| std::f32::consts::TAU * point as f32 / points as f32;
    (0..points).map(move |point| Vec2::from_angle(angle(point)) * 900.0)
}

fn river(points: usize, spacing: f32) -> WaterShape {
    let point = |i| RiverPoint { position: Vec3::X * spacing * i as f32, width: 1.0, ..default() };
    WaterShape::river((0..points).map(point))
}

#[test]
fn settings_past_each_limit_of_size_are_refused_under_a_cap() {
    alone(|| {
        let shaped = |shape| Water { shape, ..default() };
        let rows = vec![(0.1, 1.0); MAX_SPECTRUM_ROWS + 1];
        for (cause, water) in [
            ("resolution.x", Water { resolution: UVec2::MAX, ..default() }),
            ("vertices in all", Water { resolution: UVec2::splat(4096), ..default() }),
            ("waves.len()", Water { waves: vec![default(); MAX_WAVES + 1], ..default() }),
            ("density.len()", Water { sea: Some(Sea::measured(rows)), ..default() }),
            ("outline.len()", shaped(WaterShape::polygon(ring(MAX_OUTLINE_POINTS + 1)))),
            ("points.len()", shaped(river(MAX_RIVER_POINTS + 1, 1.0))),
            ("20000", shaped(river(3, 40_000.0))),
            ("radius", shaped(WaterShape::circle(1e9))),
        ] {
            assert_refused(cause, || water.validate());
        }
        let line = FunctionCurve::new(Interval::UNIT, |t| Vec3::X * 9e3 * t);
        let endless = || WaterShape::river_along(&line, usize::MAX, |_| default());
        assert_refused("points.len()", || shaped(endless()).validate());
        assert_refused("points.x", || Heightmap::from_fn(Vec2::ONE, UVec2::splat(4098), |_| 0.0));

        let triangles = vec![[0, 1, 2]; MAX_HULL_TRIANGLES + 1];
        assert_refused("triangles.len()", || Hull::new(&[Vec3::ONE; 3], &triangles));
        let widest = Heightmap::from_fn(Vec2::ONE, UVec2::splat(4097), |_| 0.0).unwrap();
        let water = Water { bed: Bed::Heights(widest), ..default() };
        assert_refused("larger than the limit", || water.to_preset());
    });
}

#[test]
fn a_preset_with_too_long_a_list_is_refused_under_a_cap() {
    alone(|| {
        for (start, item, end, limit) in [
            ("(waves: [", "(),", "])", MAX_WAVES),
            ("(shape: River(points: [", "(),", "]))", MAX_RIVER_POINTS),
            ("(shape: Polygon(outline: [", "(0,0),", "]))", MAX_OUTLINE_POINTS),
            ("(shape: Polygon(outline: [], holes: [", "[],", "]))", MAX_OUTLINE_POINTS),
            ("(sea: (spectrum: Measured(density: [", "(0,0),", "])))", MAX_SPECTRUM_ROWS),
        ] {
            let text = [start, &item.repeat(150_000), end].concat();
            assert_refused(&format!("its limit of {limit}"), || Water::from_preset(&text));
        }
    });
}

#[test]
fn a_small_file_with_too_many_pixels_is_refused_before_it_is_decoded() {
    alone(|| {
        let folder = tempfile::tempdir().unwrap();
        image::GrayImage::new(4098, 4098).save(folder.path().join("bed.png")).unwrap();
        let mut app = server_in(folder.path());
        app.updates(2);
        let bed = Bed::Image { path: "bed.png".into(), size: Vec2::ONE, heights: Vec2::Y };
        app.spawn(Water { bed, ..default() });
        // Bevy reads any file through a buffer of 8 MiB. The pixels would take 16 more.
        assert_refused_under(CAP + (8 << 20), "width` is 4098", || {
            (0..600).try_for_each(|_| {
                app.update();
                std::thread::sleep(std::time::Duration::from_millis(100));
                let failures = app.messages::<UntypedAssetLoadFailedEvent>();
                failures.first().map_or(Ok(()), |failure| Err(failure.error.to_string()))
            })
        });
    });
}

#[test]
fn ten_times_the_size_takes_no_more_than_ten_times_the_memory() {
    alone(|| {
        let scenes: [(_, fn(&mut App, usize)); 6] = [
            ("vertices", |app, n| {
                _ = app.spawn(Water { resolution: uvec2(30 * n as u32, 200), ..default() })
            }),
            ("outline", |app, n| {
                _ = app.spawn(Water { shape: WaterShape::polygon(ring(800 * n)), ..default() })
            }),
            ("river", |app, n| _ = app.spawn(Water::river(river(40 * n, 5.0)))),
            ("bodies", |app, n| (0..20 * n).for_each(|_| _ = app.spawn(Water::default()))),
            ("heights", |app, n| {
                let heights =
                    Heightmap::from_fn(Vec2::splat(90.0), uvec2(400 * n as u32, 99), |_| -2.0);
                app.spawn(Water { bed: Bed::Heights(heights.unwrap()), ..Water::pond() });
            }),
            ("floats", |app, n| {
                app.spawn(Water::default());
                let (hull, motion) =
                    (Hull::sphere(0.3).unwrap(), HullMotion { mass: 40.0, ..default() });
                (0..100 * n)
                    .for_each(|_| _ = app.spawn((Buoyancy::default(), hull.clone(), motion)));
            }),
        ];
        for (name, build) in scenes {
            let [usual, large] = [1, 10].map(|times| {
                let mut app = rig::noop();
                app.camera(Vec3::splat(9.0), 16);
                app.updates(3);
                let before = heap_bytes();
                build(&mut app, times);
                app.updates(3);
                heap_bytes() - before
            });
            println!("{name}: {usual} bytes, and {large} at ten times the size");
            assert!(large < 10 * usual, "{name}");
        }
    });
}
