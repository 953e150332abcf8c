//! Weather, tide and current that change in play.

use bevy_swell::WaterError;

use super::*;
use crate::water::largest_difference;

const EDITS: [fn(&mut Water); 12] = [
    |water| water.change_weather(Sea::wind(20.0), 6.0),
    |water| water.change_weather(Sea { direction: Vec2::NEG_X, ..Sea::beaufort(3.0) }, 4.0),
    |water| water.sea.as_mut().unwrap().seed = 5,
    |water| water.sea.as_mut().unwrap().swell = Some(Swell::default()),
    |water| water.sea.as_mut().unwrap().choppiness = 0.0,
    |water| water.depth = 12.0,
    |water| water.tide = 2.0,
    |water| water.current = Vec2::new(2.0, -1.0),
    |water| water.change_weather(Sea::measured([(0.1, 0.0), (0.15, 4.0), (0.3, 0.0)]), 3.0),
    |water| water.current = Vec2::ZERO,
    |water| water.sea = None,
    |water| water.change_weather(Sea::default(), 3.0),
];

fn after_an_hour(water: Water) -> (App, Entity) {
    let (mut app, body) = with(water);
    app.clock().set_seconds(3600.0);
    app.update();
    (app, body)
}

#[test]
fn no_edit_makes_the_sea_jump_even_in_the_middle_of_another() {
    let (mut app, body) = after_an_hour(Water { blend_time: 4.0, ..Water::ocean() });
    let mut record = vec![survey(&mut app)];
    for edit in EDITS {
        edit(&mut app.get_mut::<Water>(body));
        for _ in 0..if app.get_mut::<Water>(body).sea.is_some() { 50 } else { 300 } {
            app.update();
            record.push(survey(&mut app));
        }
    }
    // A jump would be a change of speed from one frame to the next. The tide's start is 8 mm.
    for (frame, [a, b, c]) in record.array_windows().enumerate() {
        let bend = (0..a.len()).map(|i| (a[i] - 2.0 * b[i] + c[i]).abs()).fold(0.0, f32::max);
        assert!(bend < 0.02, "{bend} m in frame {frame}");
    }
}

#[test]
fn weather_arrives_on_time_as_a_fresh_bodys_and_never_moves_the_mean_level() {
    let (mut app, body) = after_an_hour(endless(Sea::wind(5.0)));
    app.get_mut::<Water>(body).change_weather(Sea::wind(20.0), 60.0);
    app.update();
    let water = app.water(|water| water.snapshot());
    for (seconds, height) in [(0.0, 0.533), (30.0, 4.5), (60.5, 8.532)] {
        let heights = heights(&water.at(3600.0 + seconds), &scatter(300_000, 30_000.0));
        assert!((4.0 * rms(heights.iter().copied()) / height - 1.0).abs() < 0.06, "at {seconds} s");
        assert!(mean(heights).abs() < 0.02, "at {seconds} s");
    }
    app.clock().set_seconds(3662.0);
    app.clock().pause();
    app.update();
    let (mut fresh, fresh_body) = with(endless(Sea::wind(20.0)));
    fresh.clock().set_seconds(3662.0);
    assert_eq!(survey(&mut app), survey(&mut fresh));
    assert_eq!(*app.get_mut::<WaveState>(body), *fresh.get_mut::<WaveState>(fresh_body));
}

#[test]
fn a_change_of_weather_can_be_hurried_and_keeps_its_own_time() {
    let (mut app, body) = with(Water::calm());
    let height = |app: &mut App| {
        app.updates(60);
        4.0 * rms(app.water(|water| heights(&water.snapshot(), &scatter(9000, 9000.0))))
    };
    app.get_mut::<Water>(body).change_weather(Sea::beaufort(7.0), 600.0);
    app.get_mut::<Water>(body).current = Vec2::X;
    assert!(height(&mut app) < 0.4);
    assert!(
        (app.water(|water| water.sample(Vec3::Y * -900.0)).unwrap().velocity.x - 1.0).abs() < 1e-4
    );
    app.get_mut::<Water>(body).change_weather(Sea::beaufort(7.0), 0.3);
    assert!(height(&mut app) > 3.8);
}

#[test]
fn a_new_wavelength_does_not_race_crests_that_a_current_has_long_carried() {
    let (mut app, body) =
        after_an_hour(Water { current: Vec2::X, waves: vec![Wave::default()], ..default() });
    app.get_mut::<Water>(body).waves[0].wavelength = 4.4;
    let record = [(); 30].map(|()| {
        app.update();
        app.water(|water| water.height(Vec2::ZERO).unwrap())
    });
    assert!(record.array_windows().all(|[a, b]| (a - b).abs() < 0.012), "{record:?}");
}

#[test]
fn wind_that_is_set_in_every_frame_is_followed_and_the_state_stays_small() {
    let (mut app, body) = with(endless(Sea::wind(5.0)));
    for frame in 0..=600 {
        app.get_mut::<Water>(body).change_weather(Sea::wind(5.0 + f64::from(frame) / 120.0), 0.25);
        app.update();
    }
    assert!(ron::to_string(&*app.get_mut::<WaveState>(body)).unwrap().len() < 8000);
    let height = 4.0 * rms(app.water(|water| heights(&water.snapshot(), &scatter(30_000, 9000.0))));
    assert!((1.9..2.15).contains(&height), "{height} m");
}

#[test]
fn a_late_joiner_gets_the_same_bits_in_the_middle_of_any_change() {
    let (mut host, body) = after_an_hour(Water::ocean());
    for edit in EDITS {
        edit(&mut host.get_mut::<Water>(body));
        host.updates(45);
        let saved = ron::to_string(&host.world().entity(body).components::<(&Water, &WaveState)>())
            .unwrap();
        let mut guest = rig::server();
        guest.insert_resource(
            ron::from_str::<WaterClock>(&ron::to_string(&*host.clock()).unwrap()).unwrap(),
        );
        guest.spawn(ron::from_str::<(Water, WaveState)>(&saved).unwrap());
        guest.update();
        for _ in 0..3 {
            guest.clock().set_seconds(host.clock().seconds());
            assert_eq!(survey(&mut guest), survey(&mut host));
            host.updates(15);
            guest.updates(15);
        }
    }
}

#[test]
fn a_current_carries_the_sea_whole_for_as_long_as_it_runs() {
    let waves = vec![Wave { amplitude: 0.3, wavelength: 11.0, steepness: 1.0, ..default() }];
    let still = Water { waves, blend_time: 10.0, ..Water::ocean() };
    let (mut app, body) = with(Water { current: Vec2::X, ..still.clone() });
    app.clock().set_seconds(1200.0);
    app.clock().set_speed(1.0);
    app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(default()));
    app.get_mut::<Water>(body).current = Vec2::Y * 2.0;
    app.update();
    let (carried, still) = (app.water(|water| water.snapshot()), snapshot(still));
    let points: Vec<_> = scatter(100, 200.0).iter().map(|at| at.round()).collect();
    for (time, drift) in
        [(1200.0, [1200.0, 0.0]), (1205.0, [1203.75, 2.5]), (9000.0, [1205.0, 15_590.0])]
    {
        let moved: Vec<_> = points.iter().map(|at| at + Vec2::from(drift)).collect();
        let difference = largest_difference(
            &heights(&carried.at(time), &moved),
            &heights(&still.at(time), &points),
        );
        assert!(difference < 2e-4, "{difference} m at {time} s");
    }
}

#[test]
fn the_tide_raises_the_surface_and_leaves_the_bed() {
    let (mut app, body) = with(Water { depth: 5.0, blend_time: 100.0, ..default() });
    app.get_mut::<Water>(body).tide = 3.0;
    app.update();
    let (water, start) = (app.water(|water| water.snapshot()), app.clock().seconds());
    for (seconds, tide) in [(0.0, 0.0), (50.0, 1.5), (100.0, 3.0), (500.0, 3.0)] {
        let water = water.at(start + seconds);
        assert!((water.height(Vec2::ZERO).unwrap() - tide).abs() < 1e-3);
        let rise = water.sample(Vec3::ZERO).unwrap().velocity.y;
        assert_eq!(rise, if seconds < 100.0 { 0.03 } else { 0.0 });
        assert_eq!(
            [-4.9, -5.1].map(|y| water.sample(Vec3::Y * y).unwrap().submerged),
            [true, false]
        );
    }
}

#[test]
fn an_edit_while_paused_or_before_the_clock_is_set_back_gives_its_result() {
    let stormy = || Water { tide: 1.0, blend_time: 30.0, weather_time: 30.0, ..Water::storm() };
    for paused in [false, true] {
        let (mut app, body) = after_an_hour(Water::ocean());
        if paused {
            app.clock().pause();
        }
        *app.get_mut::<Water>(body) = stormy();
        app.updates(2);
        if !paused {
            app.clock().set_seconds(0.0);
            app.update();
        }
        let expected = snapshot(stormy()).at(app.clock().seconds());
        assert_eq!(survey(&mut app), heights(&expected, &scatter(100, 200.0)));
    }
}

#[test]
fn each_bad_setting_of_a_sea_is_named_and_the_last_good_one_stays() {
    let swell = |swell| endless(Sea { swell: Some(swell), ..default() });
    let cases = [
        (endless(Sea::wind(f64::NAN)), "sea.spectrum.speed"),
        (endless(Spectrum::Wind { speed: 5.0, fetch: Some(0.0) }.into()), "sea.spectrum.fetch"),
        (endless(Sea::beaufort(13.0)), "sea.spectrum.force"),
        (endless(Sea::peak(-1.0, 8.0)), "sea.spectrum.significant_height"),
        (endless(Sea::peak(1.0, 0.0)), "sea.spectrum.peak_period"),
        (endless(Sea::measured([(0.1, 1.0)])), "sea.spectrum.density.len()"),
        (endless(Sea::measured([(0.1, 1.0); 9000])), "sea.spectrum.density.len()"),
        (endless(Sea::measured([(0.1, 1.0), (f64::INFINITY, 1.0)])), "sea.spectrum.density[1].0"),
        (endless(Sea::measured([(0.1, -1.0), (0.2, 1.0)])), "sea.spectrum.density[0].1"),
        (
            endless(Sea::measured([(0.1, 1e5), (0.2, 1e5)])),
            "sea.spectrum.density's significant height",
        ),
        (endless(Sea { direction: Vec2::ZERO, ..default() }), "sea.direction"),
        (endless(Sea { spread: 0.0, ..default() }), "sea.spread"),
        (endless(Sea { choppiness: 9.0, ..default() }), "sea.choppiness"),
        (swell(Swell { peak_period: 1e9, ..default() }), "sea.swell.peak_period"),
        (Water { tide: f64::NAN, ..Water::ocean() }, "tide"),
        (Water { tide: -3.0, depth: 2.0, ..Water::ocean() }, "tide"),
        (Water { weather_time: -1.0, ..Water::ocean() }, "weather_time"),
        (Water { current: Vec2::splat(1e30), ..Water::ocean() }, "current.length()"),
    ];
    let (mut app, body) = with(Water::ocean());
    app.clock().pause();
    let good = survey(&mut app);
    let refuses = |app: &mut App, field: &str| {
        app.update();
        let errors = app.messages::<WaterError>();
        assert!(matches!(&errors[..], [error] if error.cause.field == field), "{errors:?}");
        assert_eq!(survey(app), good);
    };
    for (water, field) in cases {
        *app.get_mut::<Water>(body) = water;
        refuses(&mut app, field);
    }
    refuses(app.insert_resource(WaterOrigin(bevy::math::DVec2::NAN)), "WaterOrigin.length()");
}

#[test]
fn the_extremes_of_every_range_give_a_finite_sea() {
    let spectra = [
        Sea::wind(0.0),
        Sea::wind(1e-9),
        Sea::wind(40.0),
        Sea::beaufort(0.0),
        Sea::beaufort(12.0),
        Sea::peak(40.0, 1.0),
        Sea::peak(40.0, 30.0),
    ];
    let others = [
        Spectrum::Wind { speed: 40.0, fetch: Some(10.0) }.into(),
        Spectrum::Wind { speed: 0.0, fetch: Some(10.0) }.into(),
        Sea::measured([(0.0, 1e6), (1e-5, 1e6)]),
        Sea::measured([(50.0, 1.0); 2]),
    ];
    for (sea, index) in spectra.into_iter().chain(others).zip(0..) {
        for (depth, spread, time) in [(0.01, 0.05, 1e10), (11_000.0, 1.5, -1e10)] {
            let swell = (index % 2 == 0).then_some(Swell {
                significant_height: 40.0,
                peak_period: 30.0,
                spread,
                ..default()
            });
            let sea = Sea { spread, swell, choppiness: 2.0, ..sea.clone() };
            let water =
                snapshot(Water { depth, current: Vec2::X * 50.0, ..endless(sea.clone()) }).at(time);
            for at in scatter(50, 2e5) {
                let sample = water.sample(at.extend(at.x % 3.0).xzy()).unwrap();
                assert!(
                    sample.height.abs() < 200.0
                        && sample.normal.is_normalized()
                        && sample.velocity.is_finite(),
                    "{sample:?} in {sea:?} at {depth} m"
                );
            }
        }
    }
}

/// Saved in the middle of two changes of weather, a tide and a current.
const SAVED_VERSION_2: &str = include_str!("state-2.ron");

#[test]
fn a_state_of_version_2_opens() {
    let (water, state, clock) =
        ron::from_str::<(Water, WaveState, WaterClock)>(SAVED_VERSION_2).unwrap();
    let mut app = rig::server();
    app.insert_resource(clock).spawn((water, state));
    app.update();
    let expected = [-0.07755, 0.29224, 0.02649, 0.28780];
    assert!(
        largest_difference(&survey(&mut app)[..4], &expected) < 1e-4,
        "{:?}",
        &survey(&mut app)[..4]
    );
}

#[test]
fn a_damaged_weather_is_refused() {
    for (good, bad, cause) in [
        ("speed:20.0", "speed:NaN", "sea.spectrum.speed"),
        ("deviations:[", "deviations:[1.0,", "damaged"),
        ("tide:(from:0.0", "tide:(from:inf", "flow.tide"),
    ] {
        let state = SAVED_VERSION_2.lines().nth(1).unwrap().trim_end_matches(',');
        let error = ron::from_str::<WaveState>(&state.replace(good, bad)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_state_of_either_version_opens_from_a_binary_format() {
    let (mut app, body) = with(Water::ocean());
    app.get_mut::<Water>(body).change_weather(Sea::wind(3.0), 9.0);
    app.updates(100);
    let state = app.get_mut::<WaveState>(body).clone();
    assert_eq!(
        postcard::from_bytes::<WaveState>(&postcard::to_vec(&state).unwrap()).unwrap(),
        state
    );

    // Version 1, `Some` of no trains, and then whatever the game stored next.
    let (state, next) = postcard::from_bytes::<(WaveState, u8)>(&[1, 1, 0, 42]).unwrap();
    assert_eq!((state, next), (ron::from_str("(version: 1, trains: Some([]))").unwrap(), 42));
}

#[test]
fn settings_of_every_version_open_from_a_binary_format_and_their_text_is_a_preset() {
    let mut water = Water { waves: vec![Wave::default()], tide: 0.5, ..Water::ocean() };
    water.look.foam = 2.0;
    let bytes = postcard::to_vec(&water).unwrap();
    assert_eq!(postcard::from_bytes::<Water>(&bytes).unwrap(), water);
    assert_eq!(Water::from_preset(ron::to_string(&water).unwrap()).unwrap(), water);

    // Version 2's fields in their order, and version 3's. Another field needs another version.
    let Water {
        shape,
        resolution,
        depth,
        waves,
        blend_time,
        sea,
        weather_time,
        tide,
        current,
        density,
        ripple_damping,
        look,
        bed,
        overlap,
    } = water.clone();
    let WaterLook {
        brightness,
        crest_brightness,
        roughness,
        lit,
        wireframe,
        clarity,
        foam,
        spray,
        caustics,
        color,
        near_color: _,
    } = look;
    let look = (
        color.to_srgba().to_f32_array(),
        None::<()>,
        brightness,
        crest_brightness,
        roughness,
        lit,
        wireframe,
        clarity,
        foam,
        spray,
        caustics,
    );
    let second = (
        shape,
        resolution,
        depth,
        waves,
        blend_time,
        look,
        sea,
        weather_time,
        tide,
        current,
        density,
        ripple_damping,
    );
    assert_eq!(postcard::to_vec(&(2_u32, &second, bed, overlap)).unwrap(), bytes);
    let opened = postcard::from_bytes(&postcard::to_vec(&(1_u32, second, 42_u8)).unwrap());
    assert_eq!(opened, Ok((water.clone(), 42_u8)));

    // Version 1's fields in their order, and then whatever the game stored next.
    let look =
        ([0.0_f32, 0.5, 1.0, 1.0], Some([1.0_f32; 4]), 2.0_f32, 3.0_f32, 0.5_f32, false, true);
    let first = (0_u32, Vec2::new(3.0, 4.0), UVec2::new(5, 6), 7.0, &water.waves, 8.0, look, 42_u8);
    let opened = postcard::from_bytes::<(Water, u8)>(&postcard::to_vec(&first).unwrap());
    let text =
        "(shape: Rectangle(size: (3, 4)), resolution: (5, 6), depth: 7, waves: [()], blend_time: 8,
        look: (color: (0, 0.5, 1, 1), near_color: (1, 1, 1, 1), brightness: 2, crest_brightness: 3,
            roughness: 0.5, lit: false, wireframe: true))";
    assert_eq!(opened.unwrap(), (Water::from_preset(text).unwrap(), 42));
}
