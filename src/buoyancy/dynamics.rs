//! Hydrodynamics: added mass, drag, wave damping and von Kármán slamming, in one implicit step.
//!
//! Each wet panel resists only along its normal, so a ball spins freely and a keel grips. Summed over
//! the hull, that gives 6 x 6 matrices of added mass and of drag. The velocity at the end of the step
//! is solved for with them, and the force is what gives it. So a cork at 30 Hz is as stable as a ship.
//!
//! Every coefficient is a pure number, so hulls of any size move alike by Froude's law, but for friction.

use bevy::math::{Mat3A, Vec3A, Vec3Swizzles};

use super::{
    Buoyancy,
    panels::WettedSurface,
    spatial::{Matrix6, Vector6, outer},
    statics::Statics,
};

/// A panel's added mass is a layer of water this many times as thick as the area over the perimeter of
/// the body's outline. Potential flow gives 0.85 for a disc, 0.79 for a strip, and 1 for a sphere or a
/// long cylinder.
const ADDED_MASS_LAYER: f32 = 0.85;

/// The pressure on a panel that meets the flow, and the suction on one that leaves it, over `ρ v² / 2`.
/// They give a plate a drag coefficient of 1.1, and a sphere 0.55.
const PRESSURE: f32 = 0.8;
const SUCTION: f32 = 0.3;

/// The weight of tangential flow in that pressure, which gives a panel its lift.
const LIFT: f32 = 0.3;

/// The friction of a turbulent boundary layer. Blasius's laminar one is added, with water's viscosity.
const FRICTION: f32 = 0.003;
const VISCOSITY: f32 = 1e-6;

/// The share of critical damping in heave that waves take from a flat barge, and from a slender spar.
/// Between them, the first is fitted to the decay of a floating sphere.
const BARGE_DAMPING: f32 = 0.155;
const SPAR_DAMPING: f32 = 0.01;

/// One body's step. Everything is in the hull's frame, about the centre of mass.
pub(super) struct Step {
    pub seconds: f32,
    pub substeps: u32,
    pub density: f32,
    pub up: Vec3A,
    pub gravity: Vec3A,
    /// `None` for a body that forces do not move.
    pub inertia: Option<Matrix6>,
    /// The velocity relative to the water.
    pub motion: Vector6,
    /// The entrained water's relative velocity and mass. `None` if the body has just appeared.
    pub entrained: Option<(Vector6, f32)>,
    /// The size of the vertical external load in the last step, over the body's weight.
    pub external_load: f32,
    /// What is left of the waves' pressure at the hull's depth, and the water's upward acceleration
    /// there over gravity's.
    pub wave_share: f32,
    pub heave_acceleration: f32,
}

pub(super) struct Outcome {
    pub load: Vector6,
    /// The velocity relative to the water, at the end of the step.
    pub motion: Vector6,
    pub added_mass: f32,
}

impl Step {
    #[inline(always)]
    pub fn solve(&self, settings: &Buoyancy, wetted: &WettedSurface, statics: &Statics) -> Outcome {
        let (dt, weight) = (self.seconds, self.density * (-self.gravity.dot(self.up)).max(0.0));
        let lift = self.up * statics.volume * (1.0 + self.heave_acceleration);
        let upright = Vector6 { linear: lift, angular: statics.centre.cross(lift) };
        let buoyancy = (upright + statics.surge * self.wave_share) * weight;

        let size = statics.bounds[1] - statics.bounds[0];
        let layers =
            ADDED_MASS_LAYER * size.yzx() * size.zxy() / (2.0 * (size.yzx() + size.zxy()) + 1e-9);
        let (added, drag) = self.resistance(settings, wetted, layers, size.max_element());
        let Some(inertia) = self.inertia else {
            return Outcome {
                load: buoyancy - drag * self.motion,
                motion: self.motion,
                added_mass: added.mass(),
            };
        };

        // Cargo, a rope or an engine changed the motion since the last step, and will again. Resisting
        // only the change that is solved for would let a steady load sink the hull too far.
        let last = self.entrained.filter(|(_, mass)| *mass > 0.0);
        let external = last.map_or_else(Vector6::default, |(motion, _)| self.motion - motion);

        let (mass, area) = (inertia.mass(), 3.0 * statics.waterplane.mass());
        let (stiffness, heave_mass) = (weight * area, self.up.dot(added.linear * self.up));
        let flatness = (layers.dot(self.up * self.up) * area / statics.volume).powi(2);
        let ratio = SPAR_DAMPING + BARGE_DAMPING * (1.0 - 1.0 / (1.0 + flatness));
        let radiated =
            2.0 * ratio * settings.wave_damping * ((mass + heave_mass) / stiffness).sqrt().min(1e3);
        let (share, lag) = self.under_load(mass, stiffness, heave_mass + radiated * stiffness * dt);
        // The first term cancels the energy that substeps add. The second damps a spring too stiff for
        // the step.
        let stiff = (stiffness * dt * dt / (mass + share * heave_mass)).powi(2);
        let ahead = 0.5 - 0.5 / self.substeps.max(1) as f32 + 0.7 * (1.0 - 1.0 / (1.0 + stiff));
        let damping = statics.waterplane * (weight * (share * radiated + ahead * dt + lag));
        // A hull that climbs the face of a wave does not rise out of it.
        let climb = -statics.surge.linear.dot(self.motion.linear) / statics.volume;
        let rising = Vector6 { linear: self.motion.linear - self.up * climb, ..self.motion };

        // Newly wetted water must be accelerated from rest by a fast hull (von Kármán's slamming). Around
        // a slow hull it is already moving.
        let carried = self.entrained.map_or(self.motion, |(motion, mass)| {
            let joined = (1.0 - mass / added.mass()).max(0.0);
            let froude = rising.linear.dot(self.up).powi(2) * area
                / (self.gravity.length() * statics.volume);
            motion * (1.0 - joined * (froude + 2.0 * joined).min(1.0))
        });
        let gravity = Vector6 { linear: self.gravity * inertia.mass(), angular: Vec3A::ZERO };
        let resisted = drag * (self.motion + external) + damping * (rising + external);
        let impulse =
            (buoyancy + gravity - resisted) * dt - added * (self.motion - carried) * share;
        let change = (inertia + added * share + (drag + damping) * dt).solve(impulse);
        Outcome {
            load: inertia * change * dt.recip() - gravity,
            motion: self.motion + change,
            added_mass: added.mass(),
        }
    }

    /// The share of the added mass and wave damping to keep, and the seconds of damping to add.
    ///
    /// Cargo's mass is not in the solve. If the added mass far exceeds the hull's, the cargo's weight
    /// would act seconds late, and the remaining lag would excite heave unless damped. A hull too light
    /// to be stable alone at this step size keeps all its added mass.
    fn under_load(&self, mass: f32, stiffness: f32, water_mass: f32) -> (f32, f32) {
        let stiffness_ratio = stiffness * self.seconds * self.seconds / mass;
        let stability = ((0.8 - stiffness_ratio) / 0.2).clamp(0.0, 1.0);
        let steps = (1.5 * self.external_load).min(1.25 / (stiffness_ratio * stability));
        (1.0 / (1.0 + stability * self.external_load * water_mass / mass), steps * self.seconds)
    }

    /// The added mass, and the drag at the present speed.
    #[inline(always)]
    fn resistance(
        &self,
        settings: &Buoyancy,
        wetted: &WettedSurface,
        layers: Vec3A,
        length: f32,
    ) -> (Matrix6, Matrix6) {
        let (mut added, mut drag) = (Matrix6::ZERO, Matrix6::ZERO);
        let (mut surface, mut swept, mut spread) = (0.0, 0.0, 0.0);
        for panel in &wetted.panels {
            let (area_vector, [a, b, c]) = (panel.area_vector(), panel.corners());
            let area = area_vector.length();
            let (normal, centre) = (area_vector / (area + 1e-20), (a + b + c) * (1.0 / 3.0));
            let [p, q, r] = [a, b, c].map(|corner| corner.cross(normal));
            let lever = p + q + r;
            let moved = Matrix6 {
                linear: outer(normal, normal),
                coupling: outer(lever * (1.0 / 3.0), normal),
                angular: (outer(p, p) + outer(q, q) + outer(r, r) + outer(lever, lever))
                    * (1.0 / 12.0),
            };
            let velocity = self.motion.linear + self.motion.angular.cross(centre);
            let (speed, head_on) = (velocity.length(), velocity.dot(normal));
            let flow =
                settings.drag * head_on.abs() + settings.lift * LIFT * (speed - head_on.abs());
            added = added + moved * (area * layers.dot(normal * normal));
            drag = drag + moved * (area * flow * if head_on > 0.0 { PRESSURE } else { SUCTION });
            (surface, swept, spread) =
                (surface + area, swept + area * speed, spread + area * centre.length_squared());
        }
        // Friction never quite vanishes, or nothing would come to rest.
        let speed = swept / surface + 0.02 * (length * self.gravity.length()).sqrt();
        let friction =
            settings.drag * (FRICTION * speed + 1.33 * (VISCOSITY * speed / length).sqrt());
        let friction =
            Matrix6::diagonal(Mat3A::IDENTITY * surface, Mat3A::IDENTITY * (spread * 2.0 / 3.0))
                * friction;
        (added * (self.density * settings.added_mass), (drag + friction) * (0.5 * self.density))
    }
}
