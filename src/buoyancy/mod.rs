//! Buoyancy by integrating pressure over a hull's wetted triangles, and the wakes that hulls leave.
//!
//! ```text
//! Hull, HullMotion ─► probes ─► wet panels ─► statics ─► dynamics ─► HullForces
//!        ▲            the waves  clipped       Archimedes  one implicit     │
//!        └──────────────────── a physics engine ◄───────── step ───────────┘
//! ```
//!
//! Only the thin adapter in `avian` and `colliders` depends on a physics engine.

#[cfg(feature = "avian")]
mod avian;
mod bob;
#[cfg(feature = "avian")]
mod colliders;
mod components;
mod dynamics;
mod float;
mod floater;
mod hull;
mod messages;
mod panels;
mod prepare;
mod probes;
mod shapes;
mod spatial;
mod splash;
mod statics;
mod wakes;

use bevy::prelude::*;

pub use bob::Bob;
#[cfg(feature = "render")]
pub(crate) use components::HullState;
pub use components::{Buoyancy, HullForces, HullMotion, Wake};
pub use hull::{Hull, HullError};
pub use messages::{BuoyancyError, EnteredWater, LeftWater};
pub use splash::Splash;
pub use statics::Hydrostatics;

use crate::schedule::WaterSystems;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Buoyancy>()
        .register_type::<Bob>()
        .register_type::<bob::Tilt>()
        .register_type::<Hull>()
        .register_type::<Splash>()
        .register_type::<Wake>()
        .register_type::<HullMotion>()
        .register_type::<HullForces>()
        .add_message::<BuoyancyError>()
        .add_message::<EnteredWater>()
        .add_message::<LeftWater>()
        .add_observer(splash::add_ripples)
        .add_observer(prepare::remove)
        .add_systems(
            FixedPostUpdate,
            (prepare::prepare, float::float, wakes::disturb).chain().in_set(WaterSystems::Float),
        )
        .add_systems(PostUpdate, bob::bob.in_set(WaterSystems::Bob))
        .configure_sets(
            PostUpdate,
            WaterSystems::Bob.after(WaterSystems::Step).before(TransformSystems::Propagate),
        );
    #[cfg(feature = "avian")]
    avian::plugin(app);
}
