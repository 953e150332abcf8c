//! Bad settings are loud and harmless.

use bevy_swell::{WaterError, WaterMesh};

use super::*;
use crate::rig;

/// Each setting, how to set it, and whether zero and -1 are allowed.
const SETTINGS: [(&str, fn(&mut Water, f64), [bool; 2]); 15] = [
    ("shape.size.x", |water, v| water.shape = WaterShape::rectangle(v as f32, 8.0), [false, false]),
    ("shape.size.y", |water, v| water.shape = WaterShape::rectangle(8.0, v as f32), [false, false]),
    ("resolution.y", |water, v| water.resolution.y = v as u32, [false, false]),
    ("depth", |water, v| water.depth = v, [false, false]),
    ("blend_time", |water, v| water.blend_time = v, [true, false]),
    ("waves[1].wavelength", |water, v| water.waves[1].wavelength = v, [false, false]),
    ("waves[2].amplitude", |water, v| water.waves[2].amplitude = v, [true, false]),
    ("waves[0].steepness", |water, v| water.waves[0].steepness = v, [true, false]),
    ("waves[0].phase", |water, v| water.waves[0].phase = v, [true, true]),
    ("waves[0].pace", |water, v| water.waves[0].pace = Pace::Speed(v), [true, false]),
    (
        "waves[0].direction",
        |water, v| water.waves[0].direction = Vec2::splat(v as f32),
        [false, true],
    ),
    (
        "look.near_color",
        |water, v| water.look.near_color = Some(Color::srgb(v as f32, 0.0, 0.0)),
        [true, false],
    ),
    ("look.brightness", |water, v| water.look.brightness = v as f32, [true, false]),
    ("look.crest_brightness", |water, v| water.look.crest_brightness = v as f32, [true, false]),
    ("look.roughness", |water, v| water.look.roughness = v as f32, [true, false]),
];

/// Runs a few frames, and gives the errors that they raised.
fn errors(app: &mut App) -> Vec<WaterError> {
    (0..4).flat_map(|_| (app.update(), app.messages()).1).collect()
}

#[test]
fn each_bad_setting_gives_one_error_that_names_it_and_the_last_good_water_stays() {
    let mut app = rig::noop();
    app.camera(Vec3::splat(9.0), 16);
    let body = app.spawn(classic());
    app.clock().pause();
    app.update();
    let good = survey(&mut app);

    for (field, set, [zero, negative]) in SETTINGS {
        for (value, allowed) in [
            (f64::NAN, false),
            (f64::INFINITY, false),
            (1e300, false),
            (0.0, zero),
            (-1.0, negative),
        ] {
            set(&mut app.get_mut(body), value);
            let errors = errors(&mut app);
            if allowed {
                assert_eq!(errors, [], "{field} = {value}");
                assert!(survey(&mut app).iter().all(|height| height.is_finite()));
            } else {
                assert_eq!(
                    errors
                        .iter()
                        .map(|error| (error.entity, &*error.cause.field))
                        .collect::<Vec<_>>(),
                    [(body, field)],
                    "{value}"
                );
                assert_eq!(
                    (survey(&mut app), app.upload()),
                    (good.clone(), 0),
                    "{field} = {value}"
                );
            }
            app.world_mut().entity_mut(body).insert((classic(), WaveState::default()));
            app.update();
        }
    }
}

#[test]
fn an_error_gives_the_entity_the_field_the_value_and_the_range() {
    let mut app = rig::server();
    let mut message = |water: Water| {
        let body = app.spawn(water);
        let [error] = &errors(&mut app)[..] else { panic!("not one error") };
        error.to_string().replace(&body.to_string(), "E")
    };
    assert_eq!(
        message(Water { depth: -3.0, ..default() }),
        "water E: `depth` is -3.0, but must be from 0.01 to 11000"
    );
    assert_eq!(
        message(Water { resolution: UVec2::new(4096, 1025), ..default() }),
        "water E: `resolution` is 4096 x 1025, but must be at most 4194304 vertices in all"
    );
    assert_eq!(
        message(Water { waves: vec![Wave::default(); 257], ..default() }),
        "water E: `waves.len()` is 257, but must be from 0 to 256"
    );
}

#[test]
fn a_body_that_was_never_valid_appears_once_it_is_mended() {
    let mut app = rig::noop();
    let body = app.spawn(Water { depth: f64::NAN, ..classic() });
    let exists = |app: &mut App| {
        (
            app.water(|water| water.height(Vec2::ZERO)).is_some(),
            app.with::<Query<&WaterMesh>, _>(|meshes| meshes.count()),
        )
    };
    assert_eq!((errors(&mut app).len(), exists(&mut app)), (1, (false, 0)));
    app.get_mut::<Water>(body).depth = 3.0;
    assert_eq!((errors(&mut app).len(), exists(&mut app)), (0, (true, 1)));
}

#[test]
fn a_bad_transform_gives_one_error_and_the_body_stays_where_it_was() {
    let mut app = rig::server();
    let body = app.spawn(classic());
    app.clock().pause();
    app.update();
    let good = survey(&mut app);
    for transform in [
        Transform::from_xyz(f32::NAN, 0.0, 0.0),
        Transform::from_scale(Vec3::ZERO),
        Transform::from_scale(Vec3::new(1.0, 1.0, 1e30)),
        Transform::from_rotation(Quat::NAN),
    ] {
        *app.get_mut(body) = transform;
        let errors = errors(&mut app);
        assert!(errors.len() == 1 && errors[0].cause.field.contains("Transform"), "{errors:?}");
        assert_eq!(survey(&mut app), good);
    }
}

#[test]
fn the_extremes_of_every_range_give_finite_water() {
    use bevy_swell::limits::*;
    for corner in 0..32 {
        let end = |bit: u32, range: std::ops::RangeInclusive<f64>| {
            *if corner >> bit & 1 == 1 { range.end() } else { range.start() }
        };
        let wave = |i| Wave {
            direction: Vec2::from_angle(i as f32) * 1e-38,
            wavelength: end(0, WAVELENGTH),
            amplitude: end(1, AMPLITUDE),
            steepness: 1.0,
            pace: Pace::Speed(end(2, PACE)),
            ..default()
        };
        let mut app = rig::server();
        app.spawn(Water {
            depth: end(3, DEPTH),
            waves: (0..MAX_WAVES).map(wave).collect(),
            ..default()
        });
        app.clock().set_seconds(end(4, CLOCK_SECONDS));
        app.update();
        let sample = app.water(|water| water.sample(Vec3::new(1.0, -0.005, 2.0))).unwrap();
        assert!(
            sample.height.is_finite()
                && sample.normal.is_normalized()
                && sample.velocity.is_finite(),
            "{corner}: {sample:?}"
        );
    }
}
