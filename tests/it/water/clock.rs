//! The water's time.

use std::time::Duration;

use bevy::time::TimeUpdateStrategy;

use super::*;
use crate::rig::server;

fn at_frames_of(milliseconds: u64) -> App {
    let mut app = server();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds)));
    app.spawn(Water::pond());
    // Bevy's first frame takes no time.
    app.update();
    app
}

#[test]
fn the_clock_can_be_scaled_paused_and_set() {
    let mut app = at_frames_of(100);
    let mut after_a_second = |change: fn(&mut App)| {
        change(&mut app);
        app.updates(10);
        app.clock().seconds()
    };
    assert_eq!(after_a_second(|_| {}), 1.0);
    assert_eq!(after_a_second(|app| app.clock().set_speed(0.5)), 1.5);
    assert_eq!(after_a_second(|app| app.clock().pause()), 1.5);
    assert_eq!(after_a_second(|app| app.clock().unpause()), 2.0);
    assert_eq!(after_a_second(|app| app.clock().set_seconds(-7.0)), -6.5);
    assert_eq!(
        after_a_second(|app| [f64::NAN, -1.0, 1e9]
            .into_iter()
            .for_each(|speed| app.clock().set_speed(speed))),
        -6.0
    );
    assert_eq!(after_a_second(|app| app.clock().set_seconds(f64::INFINITY)), -5.5);
    assert_eq!(after_a_second(|app| app.world_mut().resource_mut::<Time<Virtual>>().pause()), -5.5);
}

#[test]
fn the_frame_rate_does_not_change_a_bit_in_update_or_in_fixed_update() {
    #[derive(Resource, Default)]
    struct Gauge(Vec<f32>);

    // The slow frames have two or three fixed steps, and some of the fast ones have none.
    let [slow, fast] = [35, 10].map(|milliseconds| {
        let mut app = at_frames_of(milliseconds);
        app.init_resource::<Gauge>().add_systems(
            FixedUpdate,
            |water: WaterQuery, mut body: Single<&mut Water>, mut gauge: ResMut<Gauge>| {
                gauge.0.push(water.height(Vec2::ONE).unwrap());
                if gauge.0.len() == 20 {
                    body.waves[0].wavelength *= 1.2;
                }
            },
        );
        app.updates((1400 / milliseconds) as usize);
        (survey(&mut app), app.world_mut().remove_resource::<Gauge>().unwrap().0)
    });
    assert_eq!(slow.1.len(), 89);
    assert_eq!(slow, fast);
}

#[test]
fn the_water_is_as_smooth_when_bevys_clock_wraps_and_after_a_thousand_hours() {
    for start in [3599.5, THOUSAND_HOURS] {
        let mut app = server();
        app.spawn(classic());
        app.world_mut().resource_mut::<Time<Virtual>>().advance_by(Duration::from_secs_f64(start));
        for frame in 0..60 {
            app.update();
            let expected = classic_formula(
                1.0,
                2.0,
                start + f64::from(frame) * crate::headless::FRAME.as_secs_f64(),
            );
            let height = app.water(|water| water.height(Vec2::new(1.0, 2.0))).unwrap();
            assert!((f64::from(height) - expected).abs() < 1e-6);
        }
    }
}

#[test]
fn a_saved_clock_carries_on_in_another_run() {
    let mut long_run = at_frames_of(200);
    long_run.updates(50);
    long_run.clock().set_speed(2.0);
    let saved = ron::to_string(&*long_run.clock()).unwrap();
    assert_eq!(saved, "(seconds:10.0,speed:2.0,paused:false)");

    let mut app = at_frames_of(125);
    app.insert_resource(Time::<Fixed>::from_seconds(10.0))
        .insert_resource(ron::from_str::<WaterClock>(&saved).unwrap());
    assert_eq!([1, 8].map(|frames| (app.updates(frames), app.clock().seconds()).1), [10.25, 12.25]);
    assert!(
        ron::from_str::<WaterClock>(&saved.replace("2.0", "NaN"))
            .unwrap_err()
            .to_string()
            .contains("`speed` is NaN")
    );
}
