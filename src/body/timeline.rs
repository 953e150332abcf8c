//! The game's time, which the [`WaterClock`] follows.
//!
//! It is `Time<Fixed>`'s, so a rollback rewinds it. That falls behind `Time<Virtual>` when a game discards
//! its overstep or replaces it, and the time that was lost is then added back, so the water does not jump.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;

use super::WaterClock;

/// Losses of time that a rollback can go back through.
const LOSSES: usize = 256;

#[derive(Resource, Default)]
pub(crate) struct Timeline {
    /// Whether this fixed step has been run before.
    pub is_replaying: bool,
    /// What the clock was last taken to.
    now: Duration,
    /// The time of this frame, and the same by `Time<Virtual>`.
    frame: Duration,
    virtual_frame: Duration,
    /// The most that `Time<Fixed>` has read.
    furthest: Duration,
    /// Readings of `Time<Fixed>`, each with all the time that had been lost once it was passed. The latest is first.
    losses: VecDeque<(Duration, Duration)>,
}

impl Timeline {
    fn lost(&self) -> Duration {
        self.losses.front().map_or(Duration::ZERO, |(_, lost)| *lost)
    }

    fn go_to(&mut self, now: Duration, replayed_step: Option<Duration>, clock: &mut WaterClock) {
        clock.follow(self.now, now, replayed_step);
        (self.now, self.is_replaying) = (now, replayed_step.is_some());
    }
}

/// Runs just before Bevy adds the frame's time to the overstep.
pub(super) fn start_frame(
    timeline: ResMut<Timeline>,
    frame: Res<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
) {
    let timeline = timeline.into_inner();
    let expected =
        timeline.frame + frame.elapsed().saturating_sub(timeline.virtual_frame + frame.delta());
    let missing = expected.saturating_sub(fixed.elapsed() + fixed.overstep() + timeline.lost());
    if !missing.is_zero() {
        // A `Time<Fixed>` that was rewound takes the water back with it, and a new one does not.
        if fixed.elapsed() >= timeline.furthest || fixed.elapsed().is_zero() {
            timeline.losses.push_front((fixed.elapsed(), timeline.lost() + missing));
            timeline.losses.truncate(LOSSES);
        }
        timeline.furthest = fixed.elapsed();
    }
    timeline.frame = fixed.elapsed() + fixed.overstep() + timeline.lost() + frame.delta();
    timeline.virtual_frame = frame.elapsed();
}

pub(super) fn follow_fixed_step(
    mut timeline: ResMut<Timeline>,
    mut clock: ResMut<WaterClock>,
    fixed: Res<Time<Fixed>>,
) {
    let is_replaying = fixed.elapsed() <= timeline.furthest;
    let lost =
        timeline.losses.iter().find(|(since, _)| *since < fixed.elapsed()).map(|(_, lost)| *lost);
    timeline.furthest = timeline.furthest.max(fixed.elapsed());
    timeline.go_to(
        fixed.elapsed() + lost.unwrap_or_default(),
        is_replaying.then(|| fixed.delta()),
        &mut clock,
    );
}

/// A game that runs extra fixed steps takes the frame on with them.
pub(super) fn follow_frame(
    mut timeline: ResMut<Timeline>,
    mut clock: ResMut<WaterClock>,
    fixed: Res<Time<Fixed>>,
) {
    timeline.frame = timeline.frame.max(fixed.elapsed() + fixed.overstep() + timeline.lost());
    let now = timeline.frame;
    timeline.go_to(now, None, &mut clock);
}
