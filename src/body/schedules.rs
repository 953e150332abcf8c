//! The places in a frame where the step runs.

use bevy::{
    ecs::{
        schedule::{ScheduleConfigs, ScheduleLabel},
        system::ScheduleSystem,
    },
    prelude::*,
};

use crate::schedule::WaterSystems;

/// Runs the step at once, for code that has the whole `World`.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StepNow;

/// Within the step, the systems that give bodies their local layers.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct LayerSources;

pub(super) fn add_to_step(app: &mut App, systems: impl Fn() -> ScheduleConfigs<ScheduleSystem>) {
    // `FixedLast` is there so that an edit in a fixed step has that step's time, wherever the frame ends.
    for schedule in [
        FixedFirst.intern(),
        FixedLast.intern(),
        RunFixedMainLoop.intern(),
        PostUpdate.intern(),
        StepNow.intern(),
    ] {
        app.add_systems(schedule, systems().in_set(WaterSystems::Step));
    }
}
