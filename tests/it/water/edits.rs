//! Editing the waves in play, and saving where that leaves them.

use std::time::Duration;

use bevy::time::TimeUpdateStrategy;

use super::*;
use crate::rig::server;

const EDITS: [(&str, fn(&mut Water)); 11] = [
    ("pace", |water| water.waves[0].pace = Pace::Speed(2.0)),
    ("dispersion", |water| (water.waves[1].pace, water.depth) = (Pace::Dispersion, 0.5)),
    ("wavelength", |water| water.waves[0].wavelength *= 1.1),
    ("far wavelength", |water| water.waves[0].wavelength *= 5.0),
    ("direction", |water| water.waves[1].direction *= -1.0),
    ("amplitude", |water| water.waves[0].amplitude = 0.6),
    ("steepness", |water| water.waves[0].steepness = 1.0),
    ("phase", |water| water.waves[1].phase += 3.0),
    ("add", |water| water.waves.insert(0, Wave { amplitude: 0.3, ..default() })),
    ("remove", |water| _ = water.waves.remove(0)),
    ("replace", |water| water.waves = Water::pond().waves),
];

fn after_an_hour() -> (App, Entity) {
    let mut app = server();
    let body = app.spawn(classic());
    app.update();
    app.clock().set_seconds(3600.3);
    (app, body)
}

#[test]
fn no_edit_makes_any_of_the_surface_jump() {
    for (name, edit) in EDITS {
        let (mut app, body) = after_an_hour();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(1)));
        let mut last = survey(&mut app);
        edit(&mut app.get_mut(body));
        for frame in 0..400 {
            // A second edit arrives while the first is easing in.
            if frame == 100 {
                app.get_mut::<Water>(body).waves[0].wavelength *= 1.01;
            }
            app.update();
            let now = survey(&mut app);
            assert!(largest_difference(&last, &now) < 0.005, "{name}, frame {frame}");
            last = now;
        }
        let mut unedited = after_an_hour().0;
        unedited.clock().set_seconds(app.clock().seconds());
        assert!(largest_difference(&last, &survey(&mut unedited)) > 0.02, "{name} did nothing");
    }
}

#[test]
fn a_new_pace_applies_from_the_moment_of_the_edit() {
    let (mut app, body) = after_an_hour();
    app.clock().pause();
    let before = survey(&mut app);
    app.get_mut::<Water>(body).waves[1].pace = Pace::AngularFrequency(3.0);
    app.update();
    assert!(largest_difference(&before, &survey(&mut app)) < 1e-6);

    app.clock().set_seconds(3602.3);
    let second_wave = |angle: f64| 0.15 * (2.1 * 2.0 - angle).sin();
    let expected = classic_formula(1.0, 2.0, 3602.3) - second_wave(1.1 * 3602.3)
        + second_wave(1.1 * 3600.3 + 3.0 * 2.0);
    assert!(
        (f64::from(app.water(|water| water.height(Vec2::new(1.0, 2.0))).unwrap()) - expected).abs()
            < 1e-6
    );
}

#[test]
fn an_edit_ends_as_the_waves_that_were_asked_for_and_leaves_the_others_alone() {
    let finish: [fn(&mut App); 3] = [
        |app| app.updates(20),
        |app| app.clock().pause(),
        |app| {
            app.updates(2);
            app.clock().set_seconds(0.0);
        },
    ];
    for finish in finish {
        let (mut app, body) = after_an_hour();
        app.get_mut::<Water>(body).waves.remove(0);
        app.get_mut::<Water>(body).waves[1].amplitude = 0.2;
        finish(&mut app);
        app.update();

        let mut fresh = server();
        fresh.spawn(app.get_mut::<Water>(body).clone());
        fresh.update();
        fresh.clock().set_seconds(app.clock().seconds());
        assert!(largest_difference(&survey(&mut app), &survey(&mut fresh)) < 1e-6);
    }
}

#[test]
fn a_saved_state_gives_a_late_joiner_the_same_bits_even_in_mid_edit() {
    for (name, edit) in EDITS {
        let (mut host, body) = after_an_hour();
        edit(&mut host.get_mut(body));
        host.updates(5);
        let saved = ron::to_string(&host.world().entity(body).components::<(&Water, &WaveState)>())
            .unwrap();

        let mut guest = server();
        guest.spawn(ron::from_str::<(Water, WaveState)>(&saved).unwrap());
        for frames in [0, 3, 30] {
            host.updates(frames);
            guest.clock().pause();
            guest.clock().set_seconds(host.clock().seconds());
            guest.update();
            assert_eq!(survey(&mut host), survey(&mut guest), "{name}");
        }
    }
}

#[test]
fn removing_the_state_starts_a_body_afresh() {
    let (mut app, body) = after_an_hour();
    app.clock().pause();
    let before = survey(&mut app);
    app.get_mut::<Water>(body).waves[0].pace = Pace::Speed(2.0);
    app.update();
    app.clock().set_seconds(3601.0);
    *app.get_mut(body) = classic();
    app.update();
    app.clock().set_seconds(3600.3);
    app.update();
    assert_ne!(survey(&mut app), before);

    app.world_mut().entity_mut(body).remove::<WaveState>();
    app.update();
    assert_eq!(survey(&mut app), before);
}

const SAVED_VERSION_1: &str = "(version: 1, trains: Some([(wave: None, target: (wavevector: (1.0, 0.0), \
    angular_frequency: 2.0, phase: 0.5, amplitude: 0.0, sway: 0.0), blend: Some((from: (wavevector: (1.0, 0.0), \
    angular_frequency: 2.0, phase: 0.5, amplitude: 0.4, sway: 0.0), start: -1.0, end: 1.0)))]))";

#[test]
fn a_state_of_version_1_opens() {
    let mut app = server();
    app.spawn((Water::default(), ron::from_str::<WaveState>(SAVED_VERSION_1).unwrap()));
    app.update();
    assert!((app.water(|water| water.height(Vec2::X)).unwrap() - 0.2 * 1.5_f32.sin()).abs() < 1e-6);
}

#[test]
fn a_damaged_state_is_refused_by_name() {
    for (good, bad, cause) in [
        ("version: 1", "version: 4", "`version` is 4"),
        ("amplitude: 0.4", "amplitude: NaN", "`trains[0].amplitude` is NaN"),
        ("(1.0, 0.0)", "(0.0, 0.0)", "wavenumber"),
        ("end: 1.0", "end: inf", "duration"),
    ] {
        let error = ron::from_str::<WaveState>(&SAVED_VERSION_1.replace(good, bad)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_new_wavelength_does_not_race_the_crests_at_the_edge_of_a_lake() {
    let mut app = server();
    let wave = Wave { amplitude: 1.0, pace: Pace::Speed(0.0), ..default() };
    let body = app.spawn(Water {
        shape: WaterShape::rectangle(1000.0, 1000.0),
        waves: vec![wave],
        ..default()
    });
    app.update();
    app.get_mut::<Water>(body).waves[0].wavelength = 4.4;
    let heights: Vec<_> = (0..30)
        .map(|_| (app.water(|water| water.height(Vec2::splat(490.0))).unwrap(), app.update()).0)
        .collect();
    assert!(largest_difference(&heights, &heights[1..]) < 2.0 / 15.0);
    assert!((heights[29] - (490.0 / 4.4 * std::f32::consts::TAU).sin()).abs() < 1e-3);
}

#[test]
fn a_client_that_lags_sees_the_blend_when_its_clock_gets_there() {
    let (mut host, body) = after_an_hour();
    host.get_mut::<Water>(body).waves[0].amplitude = 0.9;
    host.updates(5);
    let mut guest = server();
    guest.spawn((host.get_mut::<Water>(body).clone(), host.get_mut::<WaveState>(body).clone()));
    guest.clock().pause();
    for lag in [0.5, 0.0] {
        guest.clock().set_seconds(host.clock().seconds() - lag);
        guest.update();
    }
    assert_eq!(survey(&mut guest), survey(&mut host));
}
