//! Bodies of water: their settings as plain data, the clock, and the step that joins the two.

mod bed;
mod body;
mod clock;
mod cpu_time;
mod flow;
pub mod limits;
mod look;
mod moment;
mod origin;
mod pose;
mod preset;
mod preset_file;
mod reading;
mod report;
mod ripples;
mod setting_error;
mod settings;
mod site;
mod state;
mod step;
mod stored;
mod trains;
mod validation;

use bevy::{app::AnimationSystems, asset::AssetEventSystems, prelude::*};

pub use bed::{Bed, Heightmap, Seabed};
pub(crate) use body::{Body, Present};
pub use clock::WaterClock;
pub(crate) use cpu_time::CpuTime;
pub use cpu_time::WaterStage;
pub use limits::SettingError;
pub use look::WaterLook;
pub(crate) use moment::Moment;
pub use origin::WaterOrigin;
pub use preset::WaterPreset;
pub use preset_file::PresetError;
#[cfg(feature = "render")]
pub(crate) use reading::RIVER_BATCH;
pub(crate) use report::Reporter;
pub use report::WaterError;
pub use ripples::Ripples;
pub use settings::Water;
pub(crate) use site::{Chart, Plan};
#[cfg(feature = "render")]
pub(crate) use site::{Course, Outline, Place, Polygon};
pub use site::{Overlap, RiverPoint, WaterShape};
pub use state::WaveState;
pub(crate) use step::world_transform;

/// On a mesh of the water's own, so that it is never taken for ground.
#[derive(Component, Default)]
pub(crate) struct Drawn;

/// The plugin's system sets, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaterSystems {
    /// Advances the [`WaterClock`], and takes up changes to each body's settings and transform.
    ///
    /// It runs around each fixed step (`FixedFirst` and `FixedLast`), before `Update`
    /// (`RunFixedMainLoop`) and before drawing (`PostUpdate`).
    Step,
    /// In `FixedPostUpdate`: turns each [`HullMotion`](crate::HullMotion) into its forces and its wake.
    Float,
    /// In `PostUpdate`: puts each [`Bob`](crate::Bob) on the surface.
    Bob,
    /// In `PostUpdate`: makes meshes and materials, and puts them in place.
    Build,
    /// In `PostUpdate`: rewrites the meshes that a camera can see.
    Deform,
}

pub(crate) fn plugin(app: &mut App) {
    use WaterSystems::Step;

    let step = || {
        let bodies = (bed::survey_terrain, site::part_rivers, step::step, site::draw_chart);
        (bodies.chain(), ripples::step, site::join_rivers).chain()
    };
    app.init_resource::<WaterClock>()
        .init_resource::<WaterOrigin>()
        .init_resource::<Chart>()
        .register_type::<WaterClock>()
        .register_type::<WaterOrigin>()
        .register_type::<Water>()
        .register_type::<WaveState>()
        .register_type::<Ripples>()
        .add_message::<WaterError>()
        .add_observer(step::remove)
        .add_observer(step::restart)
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
        .add_systems(PostUpdate, step().in_set(Step));
    cpu_time::plugin(app);
    bed::plugin(app);
    if app.is_plugin_added::<AssetPlugin>() {
        preset::plugin(app);
    }
}
