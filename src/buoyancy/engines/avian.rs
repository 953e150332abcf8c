//! The Avian adapter: copies rigid bodies into [`HullMotion`], and applies [`HullForces`] to them.

use avian3d::{dynamics::integrator::VelocityIntegrationData, prelude::*};
use bevy::prelude::*;

use super::colliders::{self, ColliderHull, ColliderView, HullOf};
use crate::{
    buoyancy::{
        Hull, HullForces, HullMotion, cargo::Support, components::HullState,
        mesh_hull::MeshHullMade, prepare::Reporter,
    },
    schedule::WaterSystems,
};

pub(crate) fn plugin(app: &mut App) {
    let between = (build_hulls, read, read_cargo).chain().before(WaterSystems::Float);
    let before = (between, (borrow_inertia, apply).chain().after(WaterSystems::Float))
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::StepSimulation);
    let after =
        return_inertia.after(PhysicsSystems::StepSimulation).before(PhysicsSystems::Writeback);
    let systems = (before, after).run_if(resource_exists::<Time<Physics>>);
    app.add_observer(colliders::release)
        .add_observer(add_collider)
        .init_resource::<OwnInertias>()
        .add_systems(FixedPostUpdate, systems);
}

fn add_collider(
    made: On<MeshHullMade>,
    bare: Query<&Hull, (With<RigidBody>, Without<RigidBodyColliders>, Without<Collider>)>,
    mut commands: Commands,
) {
    if let Some(collider) =
        bare.get(made.entity).ok().map(colliders::corners).and_then(|it| Collider::convex_hull(&it))
    {
        commands.entity(made.entity).try_insert(collider);
    }
}

fn build_hulls(
    mut bodies: Query<(HullOf, Option<&RigidBodyColliders>), With<RigidBody>>,
    solid: Query<
        (Entity, &Collider, &ColliderTransform),
        (Without<Sensor>, Without<ColliderDisabled>),
    >,
    (mut reporter, mut commands): (Reporter, Commands),
) {
    for (body, own) in &mut bodies {
        let views = || {
            solid.iter_many(own.into_iter().flatten()).matched().map(|(entity, collider, place)| {
                ColliderView {
                    entity,
                    place: Transform {
                        translation: place.translation,
                        rotation: place.rotation,
                        scale: collider.scale(),
                    },
                    shape: collider.shape_scaled(),
                    source: collider.shape(),
                }
            })
        };
        colliders::update(body, views, &mut reporter, &mut commands);
    }
}

fn read(
    mut bodies: Query<(
        (&mut HullMotion, &mut HullState),
        (Option<&LockedAxes>, Has<Sleeping>),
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
    for ((mut motion, mut state), (locked, is_asleep), body, pose, masses, shape) in &mut bodies {
        let ((mass, inertia, centre), (global, from_colliders)) = (masses, shape);
        // The bits run from translation along `x` down to rotation about `z`.
        let is_locked = |bit: u8| locked.is_some_and(|axes| axes.to_bits() >> bit & 1 == 1);
        state.engine.locked = [[5, 4, 3], [2, 1, 0]].map(|bits| bits.map(is_locked).into());
        state.engine.is_asleep = is_asleep;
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
            inertia: invert(inertia.inverse_tensor().to_mat3()),
            gravity: gravity.0 * gravity_scale.map_or(1.0, |scale| scale.0),
            substeps: substeps.0,
            time_scale: if is_disabled { 0.0 } else { time_scale },
        };
    }
}

/// Avian keeps the inverse of an inertia, and for a ship the determinants are out of `f32`'s range.
fn invert(tensor: Mat3) -> Mat3 {
    let tensor = tensor.as_dmat3();
    if tensor.determinant() > 0.0 { tensor.inverse().as_mat3() } else { Mat3::ZERO }
}

fn read_cargo(
    mut hulls: Query<(Entity, &mut HullState, &RigidBodyColliders)>,
    bodies: Query<(&RigidBody, &ComputedMass)>,
    (contacts, time, substeps): (Res<ContactGraph>, Res<Time<Substeps>>, Res<SubstepCount>),
) {
    for (hull, mut state, own) in &mut hulls {
        let supports = &mut state.engine.supports;
        supports.clear();
        for pair in own.iter().flat_map(|collider| contacts.contact_pairs_with(collider)) {
            let is_first = pair.body1 == Some(hull);
            let Some(body) = (if is_first { pair.body2 } else { pair.body1 }) else { continue };
            let Ok((RigidBody::Dynamic, mass)) = bodies.get(body) else { continue };
            for (manifold, contact) in
                pair.manifolds.iter().flat_map(|it| it.points.iter().map(move |point| (it, point)))
            {
                let (point, lever, up) = if is_first {
                    (contact.anchor1, contact.anchor2, manifold.normal.y)
                } else {
                    (contact.anchor2, contact.anchor1, -manifold.normal.y)
                };
                // The mean over the step, since a tall load chatters from one substep to the next. Avian counts each
                // substep twice, once to solve and once to relax.
                let force =
                    up * contact.normal_impulse / (2.0 * substeps.0 as f32 * time.delta_secs());
                supports.push(Support { body, mass: mass.value(), point, lever, force });
            }
        }
    }
}

/// Those of the bodies that have borrowed the water's, to go back to after the step.
#[derive(Resource, Default)]
struct OwnInertias(Vec<(Entity, ComputedAngularInertia)>);

fn borrow_inertia(
    mut bodies: Query<(
        Entity,
        &HullState,
        &HullMotion,
        &mut ComputedAngularInertia,
        &mut AngularVelocity,
        &mut VelocityIntegrationData,
    )>,
    mut own: ResMut<OwnInertias>,
) {
    for (entity, state, motion, mut inertia, mut spin, mut pending) in &mut bodies {
        let Some(loan) = state.engine.loan else { continue };
        let (inverse, rotation) =
            (invert(motion.inertia + loan.inertia), motion.transform.rotation);
        // The game's torques have been turned into accelerations already.
        pending.angular_increment = rotation
            * (inverse * (motion.inertia * (rotation.inverse() * pending.angular_increment)));
        own.0.push((entity, *inertia));
        spin.bypass_change_detection().0 = loan.spin;
        let it = inertia.bypass_change_detection().inverse_tensor_mut();
        [it.m00, it.m01, it.m02, _, it.m11, it.m12, _, _, it.m22] = inverse.to_cols_array();
    }
}

fn apply(mut bodies: Query<(Forces, &HullForces, &HullMotion, &HullState)>) {
    for (mut body, forces, _, state) in bodies.iter_mut().filter(|(_, _, it, _)| it.mass > 0.0) {
        let torque = forces.torque - state.engine.loan.map_or(Vec3::ZERO, |loan| loan.torque);
        if state.is_restless {
            body.apply_force(forces.force);
            body.apply_torque(torque);
        } else if !state.engine.is_asleep {
            body.non_waking().apply_force(forces.force);
            body.non_waking().apply_torque(torque);
        }
    }
}

fn return_inertia(
    mut bodies: Query<(&HullState, &mut HullForces, &mut ComputedAngularInertia, &AngularVelocity)>,
    mut own: ResMut<OwnInertias>,
) {
    for (entity, own) in own.0.drain(..) {
        if let Ok((state, mut forces, mut inertia, spin)) = bodies.get_mut(entity) {
            *inertia.bypass_change_detection() = own;
            state.engine.loan.inspect(|loan| loan.repay(spin.0, &mut forces));
        }
    }
}
