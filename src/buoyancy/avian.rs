//! The Avian adapter: copies rigid bodies into [`HullMotion`], and applies [`HullForces`] to them.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    HullForces, HullMotion,
    colliders::{ColliderHull, build_hulls, release},
};
use crate::schedule::WaterSystems;

pub(super) fn plugin(app: &mut App) {
    let between = (build_hulls, read).chain().before(WaterSystems::Float);
    let systems = (between, apply.after(WaterSystems::Float))
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::StepSimulation)
        .run_if(resource_exists::<Time<Physics>>);
    app.add_observer(release).add_systems(FixedPostUpdate, systems);
}

fn read(
    mut bodies: Query<(
        &mut HullMotion,
        (&RigidBody, Has<RigidBodyDisabled>, Option<&GravityScale>),
        (&Position, &Rotation, &LinearVelocity, &AngularVelocity),
        (&ComputedMass, &ComputedAngularInertia, &ComputedCenterOfMass),
        (&GlobalTransform, Has<ColliderHull>),
    )>,
    (gravity, substeps, time): (Res<Gravity>, Res<SubstepCount>, Res<Time<Physics>>),
    fixed: Res<Time<Fixed>>,
) {
    // While it is paused, Avian still takes any step that its clock holds.
    let time_scale = if time.is_paused() {
        time.delta_secs() / fixed.delta_secs()
    } else {
        time.relative_speed()
    };
    for (mut motion, body, pose, (mass, inertia, centre), (global, from_colliders)) in &mut bodies {
        let (kind, is_disabled, gravity_scale) = body;
        let (position, rotation, linear, angular) = pose;
        // Colliders have the body's scale already.
        let scale = if from_colliders { Vec3::ONE } else { global.scale() };
        *motion = HullMotion {
            transform: Transform { translation: position.0, rotation: rotation.0, scale },
            centre_of_mass: centre.0,
            linear_velocity: linear.0,
            angular_velocity: angular.0,
            mass: if kind.is_dynamic() { mass.value() } else { 0.0 },
            inertia: tensor(inertia),
            gravity: gravity.0 * gravity_scale.map_or(1.0, |scale| scale.0),
            substeps: substeps.0,
            time_scale: if is_disabled { 0.0 } else { time_scale },
        };
    }
}

/// Avian keeps the inverse, and for a ship its determinant is too small for `f32`.
fn tensor(inertia: &ComputedAngularInertia) -> Mat3 {
    let inverse = inertia.inverse_tensor().to_mat3().as_dmat3();
    if inverse.determinant() > 0.0 { inverse.inverse().as_mat3() } else { Mat3::ZERO }
}

fn apply(mut bodies: Query<(Forces, &HullForces, &HullMotion)>) {
    for (mut body, forces, _) in bodies.iter_mut().filter(|(.., motion)| motion.mass > 0.0) {
        body.apply_force(forces.force);
        body.apply_torque(forces.torque);
    }
}
