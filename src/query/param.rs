//! The system parameter that reads the water of the present frame.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    WaterSnapshot, WaterSurface,
    bodies::{self, Bodies},
    methods::query_methods,
    questions, ray,
};
use crate::body::{Body, BodyIndex, LazyFrame, WaterClock};

/// Reads the surface that is drawn in this frame. In `FixedUpdate` it answers for the fixed step.
///
/// It is read-only, so any number of systems can use it at once, any number of times. Hidden bodies
/// answer too. A body that is spawned, edited or moved answers as such from the next
/// [`WaterSystems::Step`](crate::WaterSystems::Step).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # #[derive(Component)] struct Duck;
/// fn bob(water: WaterQuery, mut ducks: Query<&mut Transform, With<Duck>>) {
///     for mut duck in &mut ducks {
///         if let Some(surface) = water.surface(duck.translation.xz()) {
///             duck.translation.y = surface.height;
///             duck.rotation = Quat::from_rotation_arc(Vec3::Y, surface.normal);
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(bob);
/// ```
#[derive(SystemParam)]
pub struct WaterQuery<'w, 's> {
    bodies: Query<'w, 's, (Entity, &'static Body)>,
    index: Res<'w, BodyIndex>,
    clock: Res<'w, WaterClock>,
}

impl WaterQuery<'_, '_> {
    query_methods!();

    /// All of the water as it is now, to keep.
    pub fn snapshot(&self) -> WaterSnapshot {
        self.at(self.clock.seconds())
    }

    /// All of the water at a chosen time of the [`WaterClock`], if nothing is edited or moved.
    ///
    /// Up to a second back, it has the waves, weather, tide and modifiers that were there then, as lag
    /// compensation needs. Shapes, transforms, beds and ripples are the present ones: for those, keep a snapshot.
    ///
    /// A time outside the clock's range is logged as an error, and gives no water.
    pub fn at(&self, seconds: f64) -> WaterSnapshot {
        WaterSnapshot::new(
            seconds,
            &self.index,
            self.bodies.iter().map(|(entity, body)| (entity, &body.now)),
        )
    }

    /// The surface of the body that [`sample`](Self::sample) gives.
    pub(crate) fn nearest(&self, point: Vec3) -> Option<WaterSurface> {
        bodies::ask(self, questions::Nearest(point))
    }
}

impl Bodies for WaterQuery<'_, '_> {
    #[inline]
    fn index(&self) -> &BodyIndex {
        &self.index
    }

    #[inline]
    fn time(&self) -> f64 {
        self.clock.seconds()
    }

    #[inline]
    fn body(&self, body: Entity) -> Option<&LazyFrame> {
        Some(&self.bodies.get(body).ok()?.1.now)
    }
}
