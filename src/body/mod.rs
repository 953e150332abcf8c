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
mod custom;
mod domain;
mod domains;
mod effect;
mod forcing;
mod frame;
mod index;
mod joints;
mod layer;
mod layers;
mod model;
mod modifiers;
mod origin;
#[cfg(feature = "render")]
mod patch;
mod pose;
mod ripple_step;
mod ripples;
mod sample;
mod schedules;
mod seafloor;
mod span;
mod stack;
#[cfg(feature = "render")]
mod stack_mesh;
mod state;
mod step;
mod stored_ripples;
mod timeline;

use std::time::Duration;

use bevy::{
    app::AnimationSystems, asset::AssetEventSystems, ecs::entity_disabling::Disabled, prelude::*,
    time::common_conditions::on_real_timer,
};

pub(crate) use basin::{Basin, Site};
pub use clock::WaterClock;
pub(crate) use component::{Body, LazyFrame};
pub use custom::WaveLayerPlugin;
pub(crate) use frame::BodyFrame;
pub(crate) use index::BodyIndex;
pub(crate) use layer::Slopes;
pub use layers::WaveLayer;
pub(crate) use modifiers::{ModifierIntake, ModifierState};
pub use origin::WaterOrigin;
pub use ripples::Ripples;
pub(crate) use sample::{Sample, Velocity};
pub(crate) use schedules::StepNow;
pub use state::WaveState;
pub(crate) use stored_ripples::PackedRipples;
#[cfg(feature = "render")]
pub(crate) use {
    course::{Course, STREAM_BATCH, StreamPoint},
    layer::{Batch, EVERYWHERE},
    patch::{PATCH_VERTICES, Patch, Vertices},
    sample::Elevation,
    span::Span,
};
pub(crate) use {domain::Column, ripples::Stirring};

use crate::{
    bed,
    schedule::WaterSystems::Step,
    settings::{Water, WaterError, WaterModifier},
};

use schedules::LayerSources;

/// A body that is not read for between one and two of these frees what was computed for it.
const EVICTION_PERIOD: Duration = Duration::from_secs(2);

pub(crate) fn plugin(app: &mut App) {
    schedules::add_to_step(app, || {
        let terrain = (|origin: Res<WaterOrigin>| origin.0).pipe(bed::update_terrain);
        let before = (step::complete, terrain, step::update_bodies, index::rebuild).chain();
        let modifiers = (modifiers::update_modifiers, modifiers::assign_modifiers).chain();
        let after = (ripple_step::step, joints::join_rivers).chain();
        ((before, modifiers).chain().before(LayerSources), after.after(LayerSources)).chain()
    });
    let follow_frame = || timeline::follow_frame.in_set(Step).before(step::complete);
    // These fail only if a body has been spawned already, and `step::complete` then serves.
    _ = app.try_register_required_components::<Water, WaveState>();
    _ = app.try_register_required_components::<Water, Ripples>();
    _ = app.try_register_required_components::<Water, bed::LoadedBed>();
    _ = app.try_register_required_components::<Water, step::Intake>();
    app.init_resource::<WaterClock>()
        .init_resource::<WaterOrigin>()
        .init_resource::<BodyIndex>()
        .init_resource::<timeline::Timeline>()
        .register_type::<WaterModifier>()
        .register_type::<WaterClock>()
        .register_type::<WaterOrigin>()
        .register_type::<Water>()
        .register_type::<WaveState>()
        .register_type::<Ripples>()
        .add_message::<WaterError>()
        .add_observer(step::remove)
        .add_observer(step::toggle::<Add<Disabled>>)
        .add_observer(step::toggle::<Remove<Disabled>>)
        .add_observer(modifiers::remove)
        .configure_sets(RunFixedMainLoop, Step.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
        .configure_sets(
            PostUpdate,
            Step.after(AnimationSystems)
                .before(TransformSystems::Propagate)
                .before(AssetEventSystems),
        )
        .add_systems(FixedFirst, timeline::follow_fixed_step.in_set(Step).before(step::complete))
        .add_systems(
            RunFixedMainLoop,
            (
                timeline::start_frame
                    .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
                    .before(RunFixedMainLoopSystems::FixedMainLoop),
                follow_frame(),
            ),
        )
        .add_systems(PostUpdate, follow_frame())
        .add_systems(Last, component::evict.run_if(on_real_timer(EVICTION_PERIOD)));
}
