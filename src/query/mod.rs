//! Asks where the water is. Answers come from the wave state, never from a mesh or a camera.

use bevy::{
    ecs::system::SystemParam,
    math::{DVec2, FloatOrd},
    prelude::*,
};

use crate::{
    water::{Body, WaterClock},
    waves::SurfacePoint,
};

/// A point this many metres outside a body is still on its edge. It covers rounding in transforms.
const EDGE: f64 = 1e-4;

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
///         if let Some(sample) = water.sample(duck.translation) {
///             duck.translation.y = sample.height;
///             duck.rotation = Quat::from_rotation_arc(Vec3::Y, sample.normal);
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(bob);
/// ```
#[derive(SystemParam)]
pub struct WaterQuery<'w, 's> {
    bodies: Query<'w, 's, (Entity, &'static Body)>,
    clock: Res<'w, WaterClock>,
}

/// The water at a point, from [`WaterQuery::sample`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterSample {
    /// The entity with the [`Water`](crate::Water).
    pub body: Entity,
    /// The world `y` of the surface directly above or below the point.
    pub height: f32,
    /// Whether the point is in the water: between the surface and the bed.
    pub submerged: bool,
    /// The surface's unit normal there.
    pub normal: Vec3,
    /// How the waves move the water at the point, in m/s. Above the surface it is the surface's.
    pub velocity: Vec3,
}

/// Where a vertical line crosses one body.
struct Crossing<'a> {
    entity: Entity,
    body: &'a Body,
    point: SurfacePoint,
    height: f32,
}

impl Crossing<'_> {
    fn holds(&self, y: f32) -> bool {
        let bed = self.body.pose.origin.y - self.body.settings.depth as f32;
        (bed..=self.height).contains(&y)
    }
}

impl WaterQuery<'_, '_> {
    /// The world `y` of the topmost surface at `(x, z)`, or `None` where there is no water.
    pub fn height(&self, position: Vec2) -> Option<f32> {
        self.crossings(position).map(|crossing| crossing.height).reduce(f32::max)
    }

    /// The water that `point` is in, or else the nearest surface above or below it.
    pub fn sample(&self, point: Vec3) -> Option<WaterSample> {
        if !point.y.is_finite() {
            return None;
        }
        let rank = |crossing: &Crossing| {
            (!crossing.holds(point.y), FloatOrd((crossing.height - point.y).abs()))
        };
        let crossing = self.crossings(point.xz()).min_by_key(rank)?;
        let Crossing { entity, body, point: surface, height } = crossing;
        let (time, depth) = (self.clock.seconds(), body.settings.depth as f32);
        let velocity = body.waves.velocity_under(&surface, time, height - point.y, depth);
        let rotation = body.pose.rotation();
        Some(WaterSample {
            body: entity,
            height,
            submerged: crossing.holds(point.y),
            normal: rotation * surface.normal,
            velocity: rotation * velocity,
        })
    }

    fn crossings(&self, position: Vec2) -> impl Iterator<Item = Crossing<'_>> {
        let time = self.clock.seconds();
        self.bodies.iter().filter_map(move |(entity, body)| {
            let local = body.pose.localize(position);
            let half = body.pose.size.as_dvec2() / 2.0 + EDGE;
            let within = |point: DVec2, half: DVec2| point.abs().cmple(half).all();
            if !within(local, half + body.waves.reach().xz().as_dvec2()) {
                return None;
            }
            // Steep waves carry the drawn edge in and out. There is water wherever it is drawn, and
            // always inside the outline, so that a float at the edge does not flicker.
            let point = body.waves.point_over(local, time);
            let height = body.pose.origin.y + point.height;
            (within(local, half) || within(point.rest, half)).then_some(Crossing {
                entity,
                body,
                point,
                height,
            })
        })
    }
}
