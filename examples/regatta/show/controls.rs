//! The keys.

use bevy::prelude::*;
use bevy_swell::WaterInspectorWindow;

use super::{cameras::FreeCamera, sky::Hour};
use crate::{
    Args,
    game::{
        Autopilot, Rescue,
        boat::{Boat, Helm},
        race::{Phase, Progress, Race},
    },
};

/// Ahead, astern, port, starboard and rescue.
const LETTERS: [KeyCode; 5] =
    [KeyCode::KeyW, KeyCode::KeyS, KeyCode::KeyA, KeyCode::KeyD, KeyCode::KeyR];
const ARROWS: [KeyCode; 5] = [
    KeyCode::ArrowUp,
    KeyCode::ArrowDown,
    KeyCode::ArrowLeft,
    KeyCode::ArrowRight,
    KeyCode::Backspace,
];

pub fn plugin(app: &mut App) {
    // Before the fixed steps, so that a key is felt in the frame that it is pressed.
    app.add_systems(
        RunFixedMainLoop,
        (command, steer).chain().in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
    )
    .add_observer(hand_over);
}

pub fn help(race: &Race, free: &FreeCamera) -> &'static str {
    match (free.is_on, race.players) {
        (true, _) => {
            "WASD: fly | Q E: down, up | Drag: look | C: back to the boat | I: tune the water"
        }
        (false, 1) => {
            "WASD or arrows: drive | R: rescue | Enter: restart | 2: two players | C: free camera | T: time of day | I: tune the water"
        }
        (false, _) => {
            "WASD, R and arrows, Backspace | Enter: restart | 2: one player | C: free camera | T: time of day | I: tune the water"
        }
    }
}

fn hand_over(added: On<Add<Boat>>, boats: Query<&Boat>, args: Res<Args>, mut commands: Commands) {
    if let Ok(boat) = boats.get(added.entity)
        && args.autopilot
    {
        commands.entity(added.entity).insert(Autopilot::new(boat.number));
    }
}

fn command(
    keys: Res<ButtonInput<KeyCode>>,
    (mut race, mut free, mut hour): (ResMut<Race>, ResMut<FreeCamera>, ResMut<Hour>),
    mut inspector: Option<ResMut<WaterInspectorWindow>>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Enter | KeyCode::Space if race.phase == Phase::Waiting => {
                race.phase = Phase::Countdown
            }
            KeyCode::Enter => *race = Race::new(Phase::Countdown, race.players),
            KeyCode::Digit2 => *race = Race::new(Phase::Waiting, 3 - race.players),
            KeyCode::KeyC => free.is_on ^= true,
            KeyCode::KeyT => hour.0 += 2.0,
            KeyCode::KeyI => inspector.iter_mut().for_each(|window| window.is_open ^= true),
            _ => {}
        }
    }
}

fn steer(
    mut boats: Query<(&Boat, &mut Helm, &mut Rescue), (With<Progress>, Without<Autopilot>)>,
    (keys, race, free, time): (Res<ButtonInput<KeyCode>>, Res<Race>, Res<FreeCamera>, Res<Time>),
) {
    for (boat, mut helm, mut rescue) in &mut boats {
        let sets =
            [(LETTERS, boat.number == 0 && !free.is_on), (ARROWS, boat.number == race.players - 1)];
        let own = |action: usize| {
            sets.into_iter().filter(|(_, is_own)| *is_own).map(move |(set, _)| set[action])
        };
        let [ahead, astern, port, starboard] =
            [0, 1, 2, 3].map(|action| f32::from(keys.any_pressed(own(action))));
        helm.throttle = ahead - astern;
        // A key is on or off, and a wheel takes a moment to turn.
        helm.steering.smooth_nudge(&(starboard - port), 7.0, time.delta_secs());
        if keys.any_just_pressed(own(4)) {
            rescue.trouble = f32::INFINITY;
        }
    }
}
