//! Bodies of water. Each is a [`domain`] and a list of [`layer`]s, composed into a [`BodyFrame`] for each time.
//!
//! ```text
//! Water, Transform ─► Basin ─────┐
//! WaveState ────────► WaveModel ─┼─► BodyModel ─► BodyFrame ─► queries, hulls, meshes, shading
//! Ripples, joints ───────────────┘   the step's   at a time
//! ```

mod basin;
mod clock;
mod component;
mod course;
mod domain;
mod domains;
mod frame;
mod index;
mod joints;
mod layer;
mod layers;
mod model;
mod origin;
#[cfg(feature = "render")]
mod patch;
mod pose;
mod ripples;
mod sample;
mod shoals;
mod span;
mod stack;
#[cfg(feature = "render")]
mod stack_mesh;
mod state;
mod step;

use std::time::Duration;

use bevy::{
    app::AnimationSystems, asset::AssetEventSystems, prelude::*,
    time::common_conditions::on_real_timer,
};

pub(crate) use basin::{Basin, Site};
pub use clock::WaterClock;
pub(crate) use component::{Body, LazyFrame};
pub(crate) use frame::BodyFrame;
pub(crate) use index::BodyIndex;
pub(crate) use layer::Slopes;
pub use origin::WaterOrigin;
pub use ripples::Ripples;
pub(crate) use sample::{Sample, Velocity};
pub use state::WaveState;
#[cfg(feature = "render")]
pub(crate) use {
    course::{Course, STREAM_BATCH, StreamPoint},
    layer::{Batch, EVERYWHERE},
    patch::{PATCH_VERTICES, Patch, Vertices},
    sample::Elevation,
    span::Span,
};

use crate::{
    bed,
    schedule::WaterSystems::Step,
    settings::{Water, WaterError},
};

/// A body that is not read for between one and two of these frees what was computed for it.
const EVICTION_PERIOD: Duration = Duration::from_secs(2);

pub(crate) fn plugin(app: &mut App) {
    let step = || {
        let bodies = (step::complete, bed::update_terrain, step::update_bodies, index::rebuild);
        (bodies.chain(), ripples::step, joints::join_rivers).chain()
    };
    // These fail only if a body has been spawned already, and `step::complete` then serves.
    _ = app.try_register_required_components::<Water, WaveState>();
    _ = app.try_register_required_components::<Water, Ripples>();
    _ = app.try_register_required_components::<Water, bed::LoadedBed>();
    _ = app.try_register_required_components::<Water, step::Intake>();
    app.init_resource::<WaterClock>()
        .init_resource::<WaterOrigin>()
        .init_resource::<BodyIndex>()
        .register_type::<WaterClock>()
        .register_type::<WaterOrigin>()
        .register_type::<Water>()
        .register_type::<WaveState>()
        .register_type::<Ripples>()
        .add_message::<WaterError>()
        .add_observer(step::remove)
        .add_observer(step::enable)
        .configure_sets(RunFixedMainLoop, Step.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
        .configure_sets(
            PostUpdate,
            Step.after(AnimationSystems)
                .before(TransformSystems::Propagate)
                .before(AssetEventSystems),
        )
        .add_systems(FixedFirst, (clock::follow_fixed_step, step()).chain().in_set(Step))
        .add_systems(RunFixedMainLoop, (clock::follow_frame, step()).chain().in_set(Step))
        // So that an edit in a fixed step has that step's time, wherever the frame ends.
        .add_systems(FixedLast, step().in_set(Step))
        .add_systems(PostUpdate, step().in_set(Step))
        .add_systems(Last, component::evict.run_if(on_real_timer(EVICTION_PERIOD)));
}
