//! Rollback, late joiners and lag compensation.

use std::time::Duration;

use bevy::{app::FixedMain, prelude::*, time::TimeUpdateStrategy};
use bevy_swell::prelude::*;

use crate::{
    coast::{beach, point},
    ocean::{scatter, survey, with},
    rig::{self, Rig},
    water::largest_difference,
};

/// The clock and a height, in each fixed step.
#[derive(Resource, Default)]
struct Log(Vec<(f64, f32)>);

fn logged(water: Water) -> (App, Entity) {
    let (mut app, body) = with(water);
    app.init_resource::<Log>().add_systems(
        FixedUpdate,
        |water: WaterQuery, clock: Res<WaterClock>, mut log: ResMut<Log>| {
            log.0.push((clock.seconds(), water.height(Vec2::ONE).unwrap()));
        },
    );
    (app, body)
}

fn take_log(app: &mut App) -> Vec<(f64, f32)> {
    std::mem::take(&mut app.world_mut().resource_mut::<Log>().0)
}

/// Runs the last fixed steps again, as rollback libraries do.
fn replay(world: &mut World, steps: u32) {
    let present = *world.resource::<Time<Fixed>>();
    let mut time = Time::<Fixed>::from_duration(present.timestep());
    time.advance_to(present.elapsed() - present.timestep() * steps);
    for _ in 0..steps {
        time.advance_by(present.timestep());
        world.insert_resource(time);
        world.insert_resource(time.as_generic());
        world.run_schedule(FixedMain);
    }
    world.insert_resource(present);
}

#[test]
fn a_rollback_reads_what_the_first_run_read() {
    for (steps, speed, offset) in [(8, 1.0, 0.0), (1, 1.0, 0.0), (30, 0.5, 1234.5)] {
        let (mut app, body) = logged(Water::ocean());
        app.clock().set_speed(speed);
        app.clock().set_seconds(offset);
        app.updates(60);
        // These fall within the steps that are run again.
        app.get_mut::<Water>(body).change_weather(Sea::beaufort(8.0), 1.0);
        app.spawn(WaterModifier::mound(9.0, 2.0));
        app.updates(4);
        let (first, now) = (take_log(&mut app), app.clock().seconds());
        replay(app.world_mut(), steps);
        assert_eq!(take_log(&mut app), first[first.len() - steps as usize..]);
        app.update();
        assert!((app.clock().seconds() - now - speed / 60.0).abs() < 1e-6);
    }
}

#[test]
fn discarding_overstep_or_replacing_fixed_time_does_not_jerk_the_clock() {
    let changes: [fn(&mut Time<Fixed>); 2] =
        [|time| time.discard_overstep(time.overstep()), |time| *time = Time::from_hz(50.0)];
    for change in changes {
        let (mut app, _) = logged(Water::pond());
        for frame in 1..100 {
            app.update();
            assert!((app.clock().seconds() - f64::from(frame) / 60.0).abs() < 1e-5);
            if frame % 7 == 0 {
                change(&mut app.world_mut().resource_mut());
            }
        }
        assert!(take_log(&mut app).is_sorted_by(|a, b| a.0 < b.0));
    }
}

#[test]
fn a_client_agrees_with_the_server_in_whatever_order_the_state_arrives() {
    let frames = || TimeUpdateStrategy::ManualDuration(Duration::from_millis(200));
    // The frames by which the settings, the state and the clock are late.
    for delays in [[0, 0, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1], [0, 2, 4]] {
        let [(mut server, body), (mut client, copy)] = [(); 2].map(|()| with(Water::ocean()));
        server.insert_resource(frames()).updates(15);
        client.insert_resource(frames()).updates(35);
        server.get_mut::<Water>(body).change_weather(Sea::beaufort(9.0), 60.0);
        server.get_mut::<Water>(body).waves.push(Wave::default());
        server.updates(200);
        for frame in 0..5 {
            if frame == delays[0] {
                let water = server.get_mut::<Water>(body).clone();
                client.world_mut().entity_mut(copy).insert(water);
            }
            if frame == delays[1] {
                let state = server.get_mut::<WaveState>(body).clone();
                client.world_mut().entity_mut(copy).insert(state);
            }
            if frame == delays[2] {
                let sent = postcard::to_vec(&*server.clock()).unwrap();
                client.insert_resource(postcard::from_bytes::<WaterClock>(&sent).unwrap());
            }
            server.update();
            client.update();
        }
        for _ in 0..3 {
            let error = largest_difference(&survey(&mut server), &survey(&mut client));
            assert!(error < 1e-3, "{error} m with {delays:?}");
            server.updates(60);
            client.updates(60);
        }
    }
}

#[test]
fn a_clock_that_is_inserted_loses_no_frame() {
    let [mut first, mut second] = [(); 2].map(|()| rig::server());
    first.updates(50);
    second.updates(7);
    second.insert_resource(first.clock().clone());
    for _ in 0..3 {
        first.update();
        second.update();
        assert_eq!(first.clock().seconds(), second.clock().seconds());
    }
}

#[test]
fn the_recent_past_is_what_was_there_whatever_has_changed_since() {
    let shore = Water { bed: beach(0.02, Vec2::splat(900.0)), tide: 3.0, ..Water::ocean() };
    let river =
        WaterShape::river([point(-90.0, 1.0, 0.0, 300.0, 1.0), point(90.0, 0.0, 0.0, 300.0, 1.0)]);
    let edits: [fn(&mut Water); 6] = [
        |water| water.change_weather(Sea::beaufort(9.0), 0.2),
        |water| water.change_weather(None, 0.0),
        |water| water.tide += 2.0,
        |water| water.waves.push(Wave { amplitude: 0.5, ..default() }),
        |water| water.waves.iter_mut().for_each(|wave| wave.wavelength *= 2.0),
        |water| water.current += Vec2::X,
    ];
    for water in [Water::ocean(), shore, Water::pond(), Water::river(river)] {
        let (mut app, body) = with(water);
        let (points, mut seen) = (scatter(30, 7.0), Vec::new());
        let read = |water: bevy_swell::WaterSnapshot| -> Vec<f32> {
            points.iter().map(|at| water.height(*at).unwrap()).collect()
        };
        for frame in 0..100_usize {
            // Each comes while the one before is still blending.
            if let Some(edit) = edits.get((frame / 12).wrapping_sub(1)).filter(|_| frame % 12 == 0)
            {
                edit(&mut app.get_mut::<Water>(body));
            }
            app.update();
            seen.push((app.clock().seconds(), read(app.water(|water| water.snapshot()))));
            for (time, heights) in
                [9, 50].iter().filter_map(|ago| seen.get(frame.checked_sub(*ago)?))
            {
                let error = largest_difference(&read(app.water(|water| water.at(*time))), heights);
                assert!(error < 5e-3, "{error} m in frame {frame}");
            }
        }
    }
}

#[test]
fn ripples_keep_time_with_a_clock_that_is_nudged() {
    let [steady, nudged] = [0.0, 3e-3].map(|most| {
        let (mut app, _) = with(Water { shape: WaterShape::Endless, ..default() });
        app.updates(3);
        app.world_mut().trigger(Splash::new(Vec3::ZERO, 0.5));
        // The nudges add up to nothing.
        let nudges = (0..60).flat_map(|i| [1.0, -1.0].map(|sign| sign * most * f64::from(i).sin()));
        for nudge in nudges.chain([0.0; 3]) {
            let seconds = app.clock().seconds();
            app.clock().set_seconds(seconds + nudge);
            app.update();
        }
        app.water(|water| {
            scatter(60, 6.0).iter().map(|at| water.height(*at).unwrap()).collect::<Vec<_>>()
        })
    });
    assert!(steady.iter().any(|height| *height > 0.01));
    assert!(largest_difference(&steady, &nudged) < 1e-3);
}
