//! Asks where the water is. Answers come from the wave state, never from a mesh or a camera.

mod answers;
mod questions;
mod ray;
mod snapshot;
mod survey;

use bevy::{ecs::system::SystemParam, prelude::*};

pub use answers::{WaterHit, WaterSample, WaterSurface};
pub use snapshot::WaterSnapshot;

use crate::water::{Body, Chart, Moment, Present, WaterClock};
pub(crate) use survey::Survey;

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
    chart: Res<'w, Chart>,
    clock: Res<'w, WaterClock>,
}

impl WaterQuery<'_, '_> {
    /// The world `y` of the topmost surface at `(x, z)`, or `None` where there is no water.
    pub fn height(&self, position: Vec2) -> Option<f32> {
        Survey::height(self, position)
    }

    /// The topmost surface at `(x, z)`, with its body and normal.
    pub fn surface(&self, position: Vec2) -> Option<WaterSurface> {
        Survey::surface(self, position)
    }

    /// The water that `point` is in, or else the nearest surface above or below it.
    pub fn sample(&self, point: Vec3) -> Option<WaterSample> {
        Survey::sample(self, point)
    }

    /// [`height`](Self::height) at each position, with the same bits and in less time.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    pub fn heights(&self, positions: &[Vec2], heights: &mut [Option<f32>]) {
        Survey::heights(self, positions, heights);
    }

    /// [`surface`](Self::surface) at each position, with the same bits and in less time.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    pub fn surfaces(&self, positions: &[Vec2], surfaces: &mut [Option<WaterSurface>]) {
        Survey::surfaces(self, positions, surfaces);
    }

    /// [`sample`](Self::sample) at each point, with the same bits and in less time.
    ///
    /// # Panics
    ///
    /// If the slices differ in length.
    pub fn samples(&self, points: &[Vec3], samples: &mut [Option<WaterSample>]) {
        Survey::samples(self, points, samples);
    }

    /// Where a ray first crosses a surface, from above or from below, within so many metres.
    ///
    /// The distance may be infinite. A ray that has passed among the waves for 20 km has missed.
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Option<WaterHit> {
        Survey::cast_ray(self, ray, max_distance)
    }

    /// All of the water as it is now, to keep.
    pub fn snapshot(&self) -> WaterSnapshot {
        self.at(self.clock.seconds())
    }

    /// All of the water at a chosen time of the [`WaterClock`], if nothing is edited or moved.
    ///
    /// Edits are not undone for a time before them: to roll back past one, keep a snapshot.
    ///
    /// A time outside the clock's range is logged as an error, and gives no water.
    pub fn at(&self, seconds: f64) -> WaterSnapshot {
        WaterSnapshot::new(seconds, &self.chart, self.bodies.iter())
    }
}

impl Survey for WaterQuery<'_, '_> {
    #[inline]
    fn chart(&self) -> &Chart {
        &self.chart
    }

    #[inline]
    fn present(&self, body: Entity) -> Option<Present<'_>> {
        Some(self.bodies.get(body).ok()?.1.present(self.clock.seconds()))
    }

    #[inline]
    fn latest(&self, body: Entity) -> Option<&Moment> {
        Some(&self.bodies.get(body).ok()?.1.now)
    }
}
