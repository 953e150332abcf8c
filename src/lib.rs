//! Water for Bevy that the game can touch.
//!
//! The CPU holds the one true surface. The mesh, your queries and a server with no GPU all read the
//! same vectorised wave code, so what is drawn is what floats. Only the bytes that changed go to
//! the GPU, each changing attribute in a vertex-buffer slot of its own.
//!
//! ```no_run
#![doc = include_str!("../examples/minimal.rs")]
//! ```
//!
//! # Where to look
//!
//! | To | Use |
//! |---|---|
//! | Make water, and change it in play | [`Water`], with its [`Sea`](waves::Sea), [`Wave`](waves::Wave)s and [`WaterLook`] |
//! | Make coasts, lakes, rivers and dry docks | [`Seabed`], [`Bed`], [`WaterShape`], [`Overlap`] |
//! | Calm a harbour, make a whirlpool, or add a wave of your own | [`WaterModifier`], [`WaveLayer`] |
//! | Ask where the surface is, now or at any time | [`WaterQuery`], [`WaterSnapshot`] |
//! | Float things, and make wakes and rings | [`Buoyancy`], [`Bob`], [`Wake`], [`Splash`] |
//! | Drive and steer a boat, or sail it | [`Propeller`], [`Foil`], [`MeshHull`] |
//! | Know when something gets wet | [`EnteredWater`], [`Slammed`], [`WaterSensor`] |
//! | Pause, slow or set the water's time | [`WaterClock`] |
//! | Load a `*.water.ron` file, with hot reload | [`WaterPreset`] |
//! | Save a game, roll it back, or bring in a late joiner | [`WaterSave`], [`WaveState`] |
//! | Order your systems around the plugin's | [`WaterSystems`] |
//! | Know what is allowed, and what was refused | [`limits`], [`WaterError`] |
//! | Move the origin of a large world | [`WaterOrigin`] |
//! | Choose the sky and the detail, or keep a boat dry | `WaterSky`, `WaterQuality`, `HullMask` |
//! | Extend the material, or use your own | `ExtendedWater`, `SurfaceMaterial` |
//! | Tune the water while the game runs | `WaterInspectorPlugin`, `WaterInspector`, `WaterDebugView` |
//! | Stream a mesh that is not water | the `stream` module |
//!
//! Units are metres, seconds and radians, and `y` is up.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `render` (default) | Meshes, streaming and drawing. Without it, neither `wgpu` nor `bevy_render` is built |
//! | `inspector` | The egui panel |
//! | `avian` | Floats Avian's rigid bodies |
//! | `rapier` | Floats Rapier's |

// Each module imports only from those above it.
mod bounded;
mod boxes;
mod cache;
mod checked;
mod cpu_time;
mod parallel;
mod schedule;
mod transforms;
mod triangles;

#[cfg(feature = "render")]
mod any_material;

#[cfg(feature = "render")]
pub mod stream;

pub mod waves;

mod settings;

mod bed;

mod body;

mod query;

mod buoyancy;

mod save;

#[cfg(feature = "render")]
mod mesh;

#[cfg(feature = "render")]
mod render;

#[cfg(feature = "render")]
mod effects;

mod plugin;

#[cfg(feature = "inspector")]
mod inspector;

pub use bed::Seabed;
pub use body::{Ripples, WaterClock, WaterOrigin, WaveLayer, WaveLayerPlugin, WaveState};
pub use buoyancy::{
    AppendageForces, Bob, Buoyancy, BuoyancyError, EnteredWater, Foil, Hull, HullError, HullForces,
    HullMotion, HullResistance, Hydrostatics, LeftWater, MeshHull, Propeller, Slammed, Splash,
    Submerged, Surfaced, Wake, WakeSettings, WaterSensor,
};
pub use cpu_time::WaterStage;
#[cfg(feature = "inspector")]
pub use inspector::{WaterInspector, WaterInspectorPlugin, WaterInspectorWindow};
#[cfg(feature = "render")]
pub use mesh::{SurfaceMaterial, WaterDebugView, WaterMesh, WaterQuality};
pub use plugin::WaterPlugin;
pub use query::{
    FilteredWater, WaterHit, WaterQuery, WaterSample, WaterSnapshot, WaterSurf, WaterSurface,
};
#[cfg(feature = "render")]
pub use render::{ExtendedWater, HullMask, SkyBackground, WaterExtensionPlugin, WaterSky};
pub use save::WaterSave;
pub use schedule::WaterSystems;
pub use settings::{
    Bed, Heightmap, Overlap, PresetError, RiverPoint, SettingError, Vortex, Water, WaterError,
    WaterLook, WaterModifier, WaterPreset, WaterShape, limits,
};
#[cfg(feature = "render")]
pub use stream::{MeshStreams, StreamPlugin};

/// What most games need. No name clashes with Bevy's prelude.
pub mod prelude {
    #[cfg(feature = "inspector")]
    pub use crate::WaterInspectorPlugin;
    pub use crate::{
        Bed, Bob, Buoyancy, EnteredWater, Foil, Heightmap, Hull, HullForces, HullMotion, LeftWater,
        MeshHull, Overlap, Propeller, Ripples, RiverPoint, Seabed, Slammed, Splash, Submerged,
        Surfaced, Wake, WakeSettings, Water, WaterClock, WaterLook, WaterModifier, WaterOrigin,
        WaterPlugin, WaterPreset, WaterQuery, WaterSave, WaterSensor, WaterShape, WaterSystems,
        WaveLayer, WaveLayerPlugin, WaveState,
        waves::{Pace, Sea, Spectrum, Swell, Wave},
    };
    #[cfg(feature = "render")]
    pub use crate::{
        HullMask, MeshStreams, StreamPlugin, SurfaceMaterial, WaterQuality, WaterSky,
        stream::Streaming,
    };
}

/// Compiles the snippets of the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/getting-started.md")]
#[doc = include_str!("../docs/queries.md")]
#[doc = include_str!("../docs/waves.md")]
#[doc = include_str!("../docs/shores.md")]
#[doc = include_str!("../docs/local.md")]
#[doc = include_str!("../docs/look.md")]
#[doc = include_str!("../docs/buoyancy.md")]
#[doc = include_str!("../docs/inspector.md")]
#[doc = include_str!("../docs/presets.md")]
#[doc = include_str!("../docs/streaming.md")]
struct Manual;

/// Property tests that try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
