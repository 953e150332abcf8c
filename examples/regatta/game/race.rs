//! The start, the laps and the result.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::{
    Autopilot, Rescue,
    boat::{Boat, boat},
    course::{GATE_HALF_WIDTH, Gate},
    crates::{self, Crate},
    weather,
};

pub const LAPS: usize = 3;
pub const RIVALS: usize = 3;

const COUNTDOWN: f32 = 3.0;

#[derive(Resource)]
pub struct Race {
    pub phase: Phase,
    /// Since the start. It is negative in the countdown.
    pub seconds: f32,
    /// 1 or 2. Theirs are the first boats.
    pub players: usize,
    /// Whether the boats are to be put back on the grid.
    pub is_restarting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Waiting,
    Countdown,
    Racing,
}

impl Default for Race {
    fn default() -> Self {
        Self::new(Phase::Waiting, 1)
    }
}

impl Race {
    pub fn new(phase: Phase, players: usize) -> Self {
        Self { phase, seconds: -COUNTDOWN, players, is_restarting: true }
    }
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// Gates passed, the start included.
    pub gates: usize,
    /// The race's seconds at the end of each lap.
    pub laps: Vec<f32>,
    /// From the next gate.
    offset: Vec2,
}

impl Progress {
    pub fn next_gate(&self) -> Gate {
        Gate::nth(self.gates)
    }

    /// Whether it is beside the next gate or beyond it, without having passed through.
    pub fn has_missed_gate(&self) -> bool {
        self.offset.x > 0.0 && self.offset.length() < 70.0
    }

    pub fn result(&self) -> Option<f32> {
        self.laps.get(LAPS - 1).copied()
    }

    /// The seconds that each lap took.
    pub fn lap_times(&self) -> impl Iterator<Item = f32> {
        let starts = std::iter::once(&0.0).chain(&self.laps);
        self.laps.iter().zip(starts).map(|(end, start)| end - start).take(LAPS)
    }

    /// Whoever has the least is in the lead.
    pub fn standing(&self) -> f32 {
        self.result()
            .map_or(self.offset.length() - 1000.0 * self.gates as f32, |seconds| seconds - 1e5)
    }
}

pub fn restart(
    mut commands: Commands,
    mut race: ResMut<Race>,
    old: Query<Entity, Or<(With<Boat>, With<Crate>)>>,
    sea: Single<(Entity, &mut Water)>,
) {
    if !std::mem::take(&mut race.is_restarting) {
        return;
    }
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    // A fresh state has no memory of the storm, and no wakes.
    let (sea, mut water) = sea.into_inner();
    weather::abate(&mut water);
    commands.entity(sea).insert((WaveState::default(), Ripples::default()));

    // The players start at the back.
    for number in 0..race.players + RIVALS {
        let place = Gate::nth(0).place(
            [
                vec2(-20.0, -2.0),
                vec2(-17.0, 2.5),
                vec2(-11.0, -6.0),
                vec2(-8.0, 6.0),
                vec2(-6.0, 0.0),
            ][number],
        );
        let mut boat =
            commands.spawn((boat(number), place, Progress::default(), Rescue::default()));
        if number >= race.players {
            boat.insert(Autopilot::new(number));
        }
    }
    crates::scatter(&mut commands);
}

pub fn advance(
    mut commands: Commands,
    mut race: ResMut<Race>,
    mut boats: Query<(Entity, &Boat, &Position, &mut Progress)>,
    time: Res<Time>,
) {
    if race.phase != Phase::Waiting {
        race.seconds += time.delta_secs();
        race.phase = if race.seconds < 0.0 { Phase::Countdown } else { Phase::Racing };
    }
    for (entity, boat, position, mut progress) in &mut boats {
        let offset = progress.next_gate().offset_of(position.xz());
        // Brushing a buoy counts.
        let is_between = offset.y.abs() < GATE_HALF_WIDTH + 1.5 && offset.x < 5.0;
        if race.phase == Phase::Racing && progress.offset.x < 0.0 && offset.x >= 0.0 && is_between {
            if progress.gates > 0 && progress.gates.is_multiple_of(Gate::COUNT) {
                progress.laps.push(race.seconds);
            }
            progress.gates += 1;
        }
        progress.offset = progress.next_gate().offset_of(position.xz());
        if progress.result().is_some() {
            commands.entity(entity).insert_if_new(Autopilot::new(boat.number));
        }
    }
}
