//! The components of a floating body: settings, motion from the physics engine, and forces for it.

use bevy::{ecs::entity::MapEntities, math::Vec3A, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Hull, spatial::Vector6};
use crate::{
    checked::checked_serde,
    settings::{
        SettingError, check,
        limits::{COEFFICIENT, RELATIVE_DENSITY},
    },
    waves::{GRAVITY, ripples::HullFootprint},
};

/// Makes a body float. The defaults come from its shape, so there is nothing to tune.
///
/// With the feature `avian`, add it to a `RigidBody`, and its colliders are its hull. For any other
/// engine, add a [`Hull`], keep the [`HullMotion`] up to date, and apply the [`HullForces`].
///
/// Each coefficient multiplies what the shape gives, and can be from 0 to 10.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(HullMotion, HullForces, HullState)]
#[serde(remote = "Self")]
pub struct Buoyancy {
    /// Floats as if it were this many times as dense as the water, whatever its mass: 0.001 to 100.
    ///
    /// With `None`, its mass decides. But a body that is lighter than air, as Avian's default
    /// density of 1 kg/m³ makes it, is taken to have no real mass, and floats a fifth submerged.
    pub relative_density: Option<f32>,
    /// Resistance to moving through the water.
    pub drag: f32,
    /// The force on a surface that meets the water at a slant: what a keel grips and a hull planes by.
    pub lift: f32,
    /// The water that has to be moved with the hull. It is also what a falling hull slams into.
    pub added_mass: f32,
    /// How quickly heaving, pitching and rolling die away, as they make waves.
    pub wave_damping: f32,
}

checked_serde!(Buoyancy => Buoyancy::validate, HullForces => HullForces::validate);

impl Default for Buoyancy {
    fn default() -> Self {
        Self { relative_density: None, drag: 1.0, lift: 1.0, added_mass: 1.0, wave_damping: 1.0 }
    }
}

impl Buoyancy {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        check("relative_density", self.relative_density.unwrap_or(1.0), RELATIVE_DENSITY)?;
        check("drag", self.drag, COEFFICIENT)?;
        check("lift", self.lift, COEFFICIENT)?;
        check("added_mass", self.added_mass, COEFFICIENT)?;
        check("wave_damping", self.wave_damping, COEFFICIENT)
    }
}

/// Makes a floating body leave a wake: waves and foam that are drawn, queried, and felt by all but itself.
///
/// It is simulated around the body and not around a camera, so a server has it too.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Buoyancy)]
pub struct Wake;

/// A floating body at the start of a fixed step. The physics engine writes it before
/// [`WaterSystems::Float`](crate::WaterSystems::Float).
///
/// Its vectors must be under 10⁹, its mass up to 10¹⁵ and its time scale up to 1,000.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct HullMotion {
    /// The hull's transform in the world.
    pub transform: Transform,
    /// Metres from the body's origin, along its own axes.
    pub centre_of_mass: Vec3,
    /// The velocity of the centre of mass, in the world, in m/s.
    pub linear_velocity: Vec3,
    /// The angular velocity in the world, in rad/s.
    pub angular_velocity: Vec3,
    /// In kilograms. Zero is for a body that forces do not move.
    pub mass: f32,
    /// The inertia tensor about the centre of mass, along the body's own axes, in kg·m². Zero is for a
    /// body that forces do not turn.
    pub inertia: Mat3,
    /// What the engine accelerates the body by, in m/s².
    pub gravity: Vec3,
    /// How many parts the engine cuts the step into, with the force the same in each.
    pub substeps: u32,
    /// The engine's seconds for each of `Time<Fixed>`. At zero there are no forces.
    pub time_scale: f32,
}

impl Default for HullMotion {
    fn default() -> Self {
        Self {
            transform: Transform::IDENTITY,
            centre_of_mass: Vec3::ZERO,
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            mass: 0.0,
            inertia: Mat3::ZERO,
            gravity: Vec3::NEG_Y * GRAVITY as f32,
            substeps: 1,
            time_scale: 1.0,
        }
    }
}

impl HullMotion {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        let vectors = [
            ("transform.translation", self.transform.translation),
            ("transform.scale", self.transform.scale),
            ("centre_of_mass", self.centre_of_mass),
            ("linear_velocity", self.linear_velocity),
            ("angular_velocity", self.angular_velocity),
            ("gravity", self.gravity),
        ];
        for (field, value) in vectors {
            if !value.abs().cmplt(Vec3::splat(1e9)).all() {
                return Err(SettingError::new(field, value, "finite, and under 10⁹"));
            }
        }
        check("transform.rotation.length()", self.transform.rotation.length(), 0.9..=1.1)?;
        check("mass", self.mass, 0.0..=1e15)?;
        check("time_scale", self.time_scale, 0.0..=1e3)?;
        if !self.inertia.is_finite() {
            return Err(SettingError::new("inertia", self.inertia, "finite"));
        }
        Ok(())
    }
}

/// What the water does to a floating body in this fixed step. All of it is in the world's frame.
///
/// It also remembers the last step, so [`WaterSave`](crate::WaterSave) includes it.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize, MapEntities,
)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct HullForces {
    /// At the centre of mass, in newtons. The body's weight is not in it.
    pub force: Vec3,
    /// About the centre of mass, in newton metres.
    pub torque: Vec3,
    /// The share of the hull's volume that is under water, from 0 to 1.
    pub submerged: f32,
    /// The centre of that volume.
    pub centre_of_buoyancy: Vec3,
    /// The [`Water`](crate::Water) that it is in.
    #[entities]
    pub water: Option<Entity>,
    pub(super) entrained: Option<Entrained>,
    pub(super) footprint: HullFootprint,
}

impl HullForces {
    /// Refuses what no step could have made, and would put NaN in the next one or in a wake.
    pub(crate) fn validate(&self) -> Result<(), SettingError> {
        let (last, HullFootprint { centre, heading, half, skew, volume }) =
            (self.entrained.unwrap_or_default(), self.footprint);
        let vectors = [
            ("force", self.force),
            ("torque", self.torque),
            ("centre_of_buoyancy", self.centre_of_buoyancy),
        ];
        if let Some((field, value)) = vectors.iter().find(|(_, value)| !value.is_finite()) {
            return Err(SettingError::new(field, value, "finite"));
        }
        check("submerged", self.submerged, 0.0..=1.0)?;
        let is_sound = [last.motion.linear, last.motion.angular, last.bound_for]
            .iter()
            .all(|it| it.is_finite())
            && [last.mass, last.rise, skew, volume, heading.length(), half.length()]
                .iter()
                .all(|it| it.is_finite())
            && centre.length() < 1e15;
        is_sound
            .then_some(())
            .ok_or_else(|| SettingError::new("the last step", "damaged", "as the plugin stored it"))
    }
}

/// The water that moved with a hull at the end of the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Entrained {
    /// Its velocity relative to the surrounding water, along the world's axes.
    pub motion: Vector6,
    pub mass: f32,
    /// The predicted vertical velocity. Any difference from it reveals an external load.
    pub rise: f32,
    /// The predicted centre of mass. A large difference from it reveals a teleport.
    pub bound_for: Vec3A,
}

/// The last good hull and settings of a body, and what its last step left for wakes and spray.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct HullState {
    /// The hull, with `scale` applied.
    pub hull: Option<Hull>,
    pub scale: Vec3,
    pub settings: Buoyancy,
    /// Whether its motion is bad, and has been reported.
    pub has_bad_motion: bool,
    /// The forces of the previous step.
    pub previous: HullForces,
    pub contact: Contact,
    /// Seconds without a hull. It is infinite once the reason has been reported.
    pub waited: f32,
}

/// Where a hull last met the surface, and its speeds down into the water and through it.
#[derive(Clone, Default)]
pub(crate) struct Contact {
    /// Whether the last step brought the hull here. One that appears, or is teleported, pushes no water aside.
    pub is_continuous: bool,
    pub point: Vec3,
    pub sinking: f32,
    pub speed: f32,
}
