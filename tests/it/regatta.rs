//! The sample's race, with no renderer.

#[path = "../../examples/regatta/game/mod.rs"]
#[allow(dead_code, reason = "some of it is only for drawing")]
mod game;

use avian3d::prelude::*;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_swell::prelude::*;

use crate::rig::{self, Rig};
use game::{
    Autopilot,
    boat::Boat,
    course::ground,
    race::{LAPS, Phase, Progress, Race},
};

/// With the boats on the grid, and the computer at every helm.
fn start(steps_a_frame: u32) -> App {
    let mut app = rig::server();
    app.add_plugins((TransformPlugin, game::plugin))
        .insert_resource(Race::new(Phase::Countdown, 1))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(steps_a_frame))
        .add_observer(|added: On<Add<Boat>>, boats: Query<&Boat>, mut commands: Commands| {
            commands
                .entity(added.entity)
                .insert(Autopilot::new(boats.get(added.entity).unwrap().number));
        });
    app.finish();
    app.cleanup();
    rig::in_one_thread(&mut app);
    app.updates(2);
    app
}

fn boats(app: &mut App) -> Vec<(Entity, Progress, Vec3)> {
    app.with::<Query<(Entity, &Boat, &Progress, &Position)>, _>(|boats| {
        let boats = boats.iter().sort_by_key::<&Boat, _>(|boat| boat.number);
        boats
            .map(|(entity, _, progress, position)| (entity, progress.clone(), position.0))
            .collect()
    })
}

/// Each boat's lap times, and how often any boat slammed at over 2 m/s.
fn race(steps_a_frame: u32) -> (Vec<Vec<f32>>, usize) {
    let (mut app, mut landings) = (start(steps_a_frame), 0);
    while boats(&mut app).iter().any(|(_, progress, _)| progress.result().is_none()) {
        for _ in 0..64 / steps_a_frame {
            app.update();
            let entries = app.messages::<Slammed>();
            landings += entries
                .iter()
                .filter(|it| it.speed > 2.0 && app.world().get::<Boat>(it.entity).is_some())
                .count();
        }
        assert!(app.world().resource::<Race>().seconds < 400.0, "{:?}", boats(&mut app));
    }
    (
        boats(&mut app).iter().map(|(_, progress, _)| progress.lap_times().collect()).collect(),
        landings,
    )
}

#[test]
fn the_autopilot_finishes_the_same_race_twice_and_the_storm_slows_it() {
    let [(laps, landings), (again, _)] = [4, 16].map(race);
    println!("laps of {laps:?} s, with {landings} hard landings");
    assert_eq!(laps, again);
    assert!(laps.len() == 4 && landings > 10);
    for laps in laps {
        assert!(laps.len() == LAPS && laps[LAPS - 1] > 1.1 * laps[0]);
    }
}

#[test]
fn a_capsized_boat_and_a_stranded_one_race_on() {
    let mut app = start(4);
    app.updates(100);
    let [capsized, stranded] = [0, 1].map(|number| boats(&mut app)[number].0);
    app.get_mut::<Transform>(capsized).rotation = Quat::from_rotation_z(3.1);
    app.get_mut::<Transform>(stranded).translation =
        vec3(10.0, ground(vec2(10.0, 30.0)) + 1.0, 30.0);
    for boat in [capsized, stranded] {
        app.world_mut().entity_mut(boat).insert((LinearVelocity::ZERO, AngularVelocity::ZERO));
    }
    app.updates(16);
    assert!(app.get_mut::<Transform>(capsized).up().y < 0.0 && boats(&mut app)[1].2.y > 2.0);
    app.updates(400);
    assert!(
        boats(&mut app).iter().all(|(_, progress, _)| progress.gates >= 3),
        "{:?}",
        boats(&mut app)
    );
}
