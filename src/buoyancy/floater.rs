//! One body's buoyancy step: finds its water, and converts between hull, water and world frames.

use std::cell::RefCell;

use bevy::{
    math::{Mat3A, Vec3A},
    prelude::*,
};
use fearless_simd::{Level, dispatch};

use super::{
    Buoyancy, HullForces, HullMotion,
    components::{Contact, Entrained},
    dynamics::Step,
    hull::HullShape,
    panels::WettedSurface,
    probes::Probes,
    spatial::{Matrix6, Vector6},
    statics::Statics,
};
use crate::{
    body::BodyFrame,
    query::{Bodies, WaterQuery, rank_at},
    transforms::self_and_ancestors,
    waves::{GRAVITY, ripples::HullFootprint},
};

/// A body less dense than air (kg/m³) has no real mass, and floats with this share under water.
const AIR_DENSITY: f32 = 1.2;
const DEFAULT_SUBMERGED: f32 = 0.2;

/// Eddies bring a hull up to a river's speed while the river flows this many hull lengths.
const ENTRAINMENT_LENGTHS: f32 = 1.0;

/// The Froude number from which a hull's bow makes all of its share of the waves.
const BOW_WAVE_FROUDE: f32 = 0.15;

/// A hull's wave-making decays by `1/e` for each `length / WAVE_DECAY` of depth.
const WAVE_DECAY: f32 = 6.0;

pub(super) struct Floater<'a> {
    entity: Entity,
    shape: &'a HullShape,
    motion: &'a HullMotion,
    seconds: f32,
    /// The hull's axes and its centre of mass, in the world.
    axes: Mat3A,
    centre: Vec3A,
    /// `None` if it has just appeared, or was teleported.
    entrained: Option<Entrained>,
}

impl<'a> Floater<'a> {
    pub fn new(
        entity: Entity,
        shape: &'a HullShape,
        motion: &'a HullMotion,
        seconds: f32,
        previous: &HullForces,
    ) -> Self {
        let axes = Mat3A::from_quat(motion.transform.rotation.normalize());
        let centre =
            Vec3A::from(motion.transform.translation) + axes * Vec3A::from(motion.centre_of_mass);
        let slack = shape.length() + (motion.linear_velocity.length() + 10.0) * seconds;
        let entrained = previous.entrained.filter(|last| last.bound_for.distance(centre) < slack);
        Self { entity, shape, motion, seconds, axes, centre, entrained }
    }

    /// `rate` is the water's seconds for each of `Time<Fixed>`.
    pub fn step(
        &self,
        water: &WaterQuery,
        parents: &Query<&ChildOf>,
        rate: f32,
        settings: &Buoyancy,
        contact: &mut Contact,
    ) -> HullForces {
        thread_local!(static SCRATCH: RefCell<(Probes, WettedSurface)> = default());
        contact.is_continuous = self.entrained.is_some();
        let wet = |body| {
            let basin = (body, &**water.frame(body)?, rate);
            SCRATCH.with_borrow_mut(|(probes, wetted)| {
                dispatch!(Level::new(), _ => self.float(basin, settings, probes, wetted, contact))
            })
        };
        self.body(water, parents).and_then(wet).unwrap_or_else(|| self.dry())
    }

    /// The water that the centre of mass is in, or else the nearest that the hull may touch.
    ///
    /// A pool on its deck, or a dry space in its hold, is not what it floats in.
    fn body(&self, water: &WaterQuery, parents: &Query<&ChildOf>) -> Option<Entity> {
        let is_foreign = |body| self_and_ancestors(parents, body).all(|it| it != self.entity);
        let (centre, mut best) = (Vec3::from(self.centre), None);
        let radius = self.shape.half.length()
            + self.shape.centre.distance(self.motion.centre_of_mass.into())
            + self.motion.gravity.length() * self.seconds.powi(2);
        let water = water.filter(is_foreign);
        water.index().at(centre.xz(), |body| {
            let Some(frame) = water.frame(body) else { return };
            let position = frame.pose.localize(centre.xz().as_dvec2());
            let Some(site) = frame.site(position) else { return };
            if (site.bed..frame.level + frame.extent.high + radius).contains(&centre.y) {
                let rank = rank_at(centre, &frame, [site.bed, frame.level + site.level], |point| {
                    water.is_displaced(&frame, point)
                });
                best = best.max(rank.zip(Some(body)));
            }
        });
        best.map(|(_, body)| body)
    }

    /// The state of a hull that carries no water with it.
    fn nothing_entrained(&self) -> Entrained {
        let bound_for = self.centre + Vec3A::from(self.motion.linear_velocity) * self.seconds;
        Entrained { bound_for, ..default() }
    }

    fn dry(&self) -> HullForces {
        HullForces { entrained: Some(self.nothing_entrained()), ..default() }
    }

    #[inline(always)]
    fn float(
        &self,
        (water, frame, rate): (Entity, &BodyFrame, f32),
        settings: &Buoyancy,
        probes: &mut Probes,
        wetted: &mut WettedSurface,
        contact: &mut Contact,
    ) -> Option<HullForces> {
        let (Self { shape, motion, .. }, origin) = (self, Vec3A::from(self.motion.centre_of_mass));
        // The hull's axes in the water's frame.
        let axes = Mat3A::from(frame.pose.rotation()).transpose() * self.axes;
        let (position, into_hull) =
            (frame.pose.localize(self.centre.xz().as_dvec2()), self.axes.transpose());
        let (up, below) = (into_hull.y_axis, frame.level - self.centre.y);
        probes.sample(frame, shape, &axes, (origin, position), self.entity);
        let surface = probes.surface();
        wetted.clip(shape, origin, below, |position| {
            let offset = axes * position;
            surface(offset.xz()) - offset.y
        });
        // Convert the flow to the body's time, which may pass at another rate than the water's.
        let time_ratio = rate / motion.time_scale;
        let flow = |below| probes.flow(frame, below) * time_ratio;
        let density = self.density(settings, frame.density);
        let Some(statics) = Statics::of(wetted, up) else {
            let force = Vec3::Y * self.cushion(wetted.depths, density, || flow(0.0).linear.y);
            return Some(HullForces { force, ..self.dry() });
        };

        let (height, wavenumber) = (probes.mean_height(), frame.wavenumber());
        let depth = (below + height - statics.centre.dot(up)).max(0.0);
        let wave_share = (-wavenumber * depth).exp();
        let own = Vector6 {
            linear: motion.linear_velocity.into(),
            angular: motion.angular_velocity.into(),
        };
        let step = Step {
            seconds: self.seconds,
            substeps: motion.substeps,
            density,
            up,
            gravity: into_hull * Vec3A::from(motion.gravity),
            inertia: self.inertia(),
            motion: own.rotated(&into_hull) - flow(depth).rotated(&axes.transpose()),
            entrained: self.entrained.map(|last| (last.motion.rotated(&into_hull), last.mass)),
            external_load: self.entrained.filter(|last| last.mass > 0.0).map_or(0.0, |last| {
                (motion.linear_velocity.y - last.rise).abs()
                    / (motion.gravity.length().max(1.0) * self.seconds)
            }),
            wave_share,
            heave_acceleration: (-wavenumber * probes.mean_wave_height() * wave_share)
                .clamp(-0.5, 0.5),
        };
        let outcome = step.solve(settings, wetted, &statics);
        let Vector6 { linear: mut force, angular: torque } = outcome.load.rotated(&self.axes);
        let velocity = (axes * step.motion.linear).xz();
        if let Some(place) = frame.stream_at(position) {
            let share = 1.0 - frame.joint_at(&place).map_or(0.0, |(_, weights)| weights.flow);
            // A real river's surface leans just enough to speed its water up and turn it, and its bed
            // takes the rest of the slope. What floats in it feels the same.
            let eddies = (place.speed * time_ratio / (ENTRAINMENT_LENGTHS * shape.length()))
                .min(0.5 / self.seconds);
            let push = place.acceleration * time_ratio * time_ratio
                + place.slope * (motion.gravity.length() * wave_share)
                - velocity * eddies;
            let mass = (density * statics.volume).min(motion.mass);
            force += Vec3A::from(frame.pose.rotation() * push.extend(0.0).xzy()) * mass * share;
        }
        if !(force.is_finite() && torque.is_finite()) {
            return None;
        }

        let centre_of_buoyancy = Vec3::from(self.centre + self.axes * statics.centre);
        let sinking = if self.entrained.is_some() { -step.motion.linear.dot(up) } else { 0.0 };
        contact.point = centre_of_buoyancy.with_y(frame.level + height);
        contact.sinking = sinking.max(0.0);
        contact.speed = step.motion.linear.length();
        let [low, high] = statics.bounds;
        let (ahead, gravity) = (velocity.dot(probes.heading), GRAVITY as f32);
        let (water, centre, heading) = frame.to_ripple_space(
            water,
            position + (axes * low.midpoint(high)).xz().as_dvec2(),
            probes.heading,
        );
        let footprint = HullFootprint {
            centre,
            heading,
            half: probes
                .spread([0, 1, 2].map(|axis| axes.col(axis).xz() * (high - low)[axis] / 2.0)),
            skew: (ahead / (gravity * shape.length()).sqrt() / BOW_WAVE_FROUDE).clamp(-1.0, 1.0),
            volume: statics.volume * (-WAVE_DECAY * depth / shape.length()).exp(),
        };
        Some(HullForces {
            force: force.into(),
            torque: torque.into(),
            submerged: (statics.volume / shape.volume).min(1.0),
            centre_of_buoyancy,
            water: Some(water),
            entrained: Some(Entrained {
                motion: outcome.motion.rotated(&self.axes),
                mass: outcome.added_mass,
                rise: motion.linear_velocity.y
                    + (force.y / motion.mass.max(1e-9) + motion.gravity.y) * self.seconds,
                ..self.nothing_entrained()
            }),
            footprint,
        })
    }

    /// The force that keeps a body that has hopped just clear from falling past its draft in one step.
    ///
    /// Without it, one whose draft is less than a step's fall would never stop hopping.
    fn cushion(&self, [top, bottom]: [f32; 2], density: f32, rise: impl FnOnce() -> f32) -> f32 {
        let (HullMotion { mass, gravity, substeps, .. }, dt) = (*self.motion, self.seconds);
        let room = (bottom - top) * mass / (density * self.shape.volume) - bottom;
        let hop = -2.0 * gravity.y * dt;
        if room > 2.0 * hop * dt {
            return 0.0;
        }
        let sinking = rise() - self.motion.linear_velocity.y;
        let lever = (0.5 + 0.5 / substeps.max(1) as f32) * dt * dt;
        let excess = (sinking * dt - room) / lever - gravity.y;
        if sinking < hop { mass * excess.max(0.0) } else { 0.0 }
    }

    /// The water density that gives the body its `relative_density`, or else the `real` one.
    fn density(&self, settings: &Buoyancy, real: f32) -> f32 {
        let own = self.motion.mass / self.shape.volume;
        let relative =
            settings.relative_density.or((own < AIR_DENSITY).then_some(DEFAULT_SUBMERGED));
        relative.filter(|_| own > 0.0).map_or(real, |relative| own / relative)
    }

    fn inertia(&self) -> Option<Matrix6> {
        let HullMotion { mass, inertia, .. } = *self.motion;
        // An axis that cannot rotate gets far more inertia than the water can move.
        let stiff = 1e3 * mass * self.shape.length().powi(2);
        let stiffen = |axis: usize| if inertia.col(axis)[axis] > 0.0 { 0.0 } else { stiff };
        let inertia = inertia + Mat3::from_diagonal([0, 1, 2].map(stiffen).into());
        (mass > 0.0).then(|| Matrix6::diagonal(Mat3A::IDENTITY * mass, inertia.into()))
    }
}
