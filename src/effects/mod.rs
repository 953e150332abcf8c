//! Particle effects around the surface. They are visual only.

mod puff;
mod spray;

use bevy::prelude::*;

use crate::{
    render::{self, Shading},
    schedule::WaterSystems,
    stream::StreamSystems,
};

pub(crate) fn plugin(app: &mut App) {
    let throw = spray::throw
        .in_set(WaterSystems::Build)
        .after(render::spawn_dome)
        .before(StreamSystems::Batches);
    app.register_required_components::<Shading, spray::Spray>()
        .add_observer(spray::from_splash)
        .add_observer(spray::remove)
        .add_systems(
            FixedPostUpdate,
            (spray::from_impacts, spray::from_bows).chain().after(WaterSystems::Float),
        )
        .add_systems(PostUpdate, throw);
}
