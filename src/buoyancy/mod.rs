//! Things that float, and what they do to the water.
//!
//! ```text
//! Hull, HullMotion ─► probes ─► wet panels ─► statics ─► dynamics ─► HullForces
//!        ▲            the waves  clipped       Archimedes  one implicit     │
//!        └──────────────────── a physics engine ◄───────── step ───────────┘
//! ```
//!
//! Nothing here knows a physics engine, but for the thin adapter in `avian`.

#[cfg(feature = "avian")]
mod avian;
mod bob;
mod components;
mod dynamics;
mod float;
mod floater;
mod hull;
mod panels;
mod probes;
mod shapes;
mod spatial;
mod splash;
mod statics;
mod stir;

use bevy::prelude::*;

pub use bob::Bob;
pub use components::{
    Buoyancy, BuoyancyError, EnteredWater, HullForces, HullMotion, LeftWater, Wake,
};
#[cfg(feature = "render")]
pub(crate) use float::Wetting;
pub use hull::{Hull, HullError};
pub use splash::Splash;
pub use statics::Hydrostatics;

use crate::water::WaterSystems;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Buoyancy>()
        .register_type::<Bob>()
        .register_type::<Wake>()
        .add_message::<BuoyancyError>()
        .add_message::<EnteredWater>()
        .add_message::<LeftWater>()
        .add_observer(splash::ring)
        .add_observer(float::remove)
        .add_systems(
            FixedPostUpdate,
            (float::fit, float::float, stir::stir).chain().in_set(WaterSystems::Float),
        )
        .add_systems(PostUpdate, bob::bob.in_set(WaterSystems::Bob))
        .configure_sets(
            PostUpdate,
            WaterSystems::Bob.after(WaterSystems::Step).before(TransformSystems::Propagate),
        );
    #[cfg(feature = "avian")]
    avian::plugin(app);
}
