//! The race itself. It needs no renderer, so a server or a test can run it.

pub mod boat;
pub mod course;
pub mod crates;
mod pilot;
pub mod race;
mod rescue;
pub mod weather;

use avian3d::prelude::*;
use bevy::prelude::*;

pub use pilot::Autopilot;
pub use rescue::Rescue;

pub fn plugin(app: &mut App) {
    // One after another, so that two races from the same start are the same race.
    let rules = (
        race::restart,
        race::advance,
        weather::brew,
        pilot::steer,
        rescue::rescue,
        crates::collect,
        boat::drive,
    );
    app.add_plugins(PhysicsPlugins::default())
        .init_resource::<race::Race>()
        // The first frames have no fixed step, and must have boats to show.
        .add_systems(Startup, (course::lay, race::restart).chain())
        .add_systems(FixedUpdate, rules.chain());
}
