//! The Rapier adapter. Its bodies float in whichever schedule Rapier steps in, just before it does.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};
use bevy_rapier3d::{
    parry,
    plugin::PhysicsSet,
    prelude::*,
    rapier::{self, dynamics::RigidBodyAdditionalMassProps},
};

use super::colliders::{self, ColliderHull, ColliderView, HullOf};
use crate::{
    buoyancy::{
        Hull, HullForces, HullMotion, cargo::Support, components::HullState,
        mesh_hull::MeshHullMade, prepare::Reporter,
    },
    schedule::WaterSystems,
};

/// The bodies that are Rapier's.
pub(crate) type Own = With<RigidBody>;
pub(crate) type Others = Without<RigidBody>;

type Handles<'a> = (&'a RapierRigidBodyHandle, &'a RapierContextEntityLink);

/// Finds Rapier's schedule and adds the adapter to it, around [`WaterSystems::Float`]. `None` if it has none.
pub(crate) fn finish(app: &mut App) -> Option<InternedScheduleLabel> {
    let has_step = |it: &Schedule| it.graph().system_sets.contains(PhysicsSet::StepSimulation);
    let label = app.world().resource::<Schedules>().iter().find(|(_, it)| has_step(it))?.1.label();
    let floating = (build_hulls, read).chain().before(WaterSystems::Float);
    let systems = (floating, apply.after(WaterSystems::Float));
    app.add_observer(colliders::release)
        .add_observer(add_collider)
        .init_resource::<OwnSettings>()
        .add_systems(
            label,
            systems.after(PhysicsSet::SyncBackend).before(PhysicsSet::StepSimulation),
        )
        .add_systems(
            label,
            restore.after(PhysicsSet::StepSimulation).before(PhysicsSet::Writeback),
        );
    if label == PostUpdate.intern() {
        app.configure_sets(label, WaterSystems::Float.after(WaterSystems::Step));
    }
    Some(label)
}

fn add_collider(
    made: On<MeshHullMade>,
    (hulls, children, colliders): (Query<&Hull, Own>, Query<&Children>, Query<(), With<Collider>>),
    mut commands: Commands,
) {
    let is_bare = children
        .iter_descendants(made.entity)
        .chain([made.entity])
        .all(|it| !colliders.contains(it));
    let corners = hulls.get(made.entity).ok().filter(|_| is_bare).map(colliders::corners);
    if let Some(collider) = corners.and_then(|corners| Collider::convex_hull(&corners)) {
        commands.entity(made.entity).try_insert(collider);
    }
}

fn build_hulls(
    mut bodies: Query<(HullOf, Handles)>,
    worlds: Query<(&RapierRigidBodySet, &RapierContextColliders)>,
    (mut reporter, mut commands): (Reporter, Commands),
) {
    for (hull, (handle, link)) in &mut bodies {
        let Ok((set, all)) = worlds.get(link.0) else { continue };
        let view = |handle: &_| {
            let collider =
                all.colliders.get(*handle).filter(|it| it.is_enabled() && !it.is_sensor())?;
            let (pose, shape) = (collider.position_wrt_parent()?, collider.shared_shape());
            let place = Transform::from_translation(pose.translation).with_rotation(pose.rotation);
            Some(ColliderView {
                entity: all.collider_entity(*handle)?,
                place,
                shape,
                source: shape,
            })
        };
        if let Some(body) = set.bodies.get(handle.0).filter(|body| body.is_enabled()) {
            colliders::update(
                hull,
                || body.colliders().iter().filter_map(view),
                &mut reporter,
                &mut commands,
            );
        }
    }
}

/// The seconds that Rapier is about to step, and in how many calls of its pipeline.
fn next_step(mode: TimestepMode, delta: f32, behind: f32) -> (f32, usize) {
    match mode {
        TimestepMode::Fixed { dt, substeps } => (dt, substeps),
        TimestepMode::Variable { max_dt, time_scale, substeps } => {
            ((delta * time_scale).min(max_dt), substeps)
        }
        TimestepMode::Interpolated { dt, time_scale, substeps } => {
            let steps = ((behind + delta) / dt).ceil().max(0.0);
            (steps * dt * time_scale, steps as usize * substeps)
        }
    }
}

fn read(
    mut hulls: Query<(
        (&mut HullMotion, &mut HullState),
        Handles,
        (&GlobalTransform, Has<ColliderHull>),
    )>,
    worlds: Query<(
        (&RapierRigidBodySet, &RapierContextColliders, &RapierContextSimulation),
        (&RapierConfiguration, &SimulationToRenderTime),
    )>,
    (mode, time): (Res<TimestepMode>, Res<Time>),
    mut last_call: Local<f32>,
) {
    let mut call = *last_call;
    for ((mut motion, mut state), (handle, link), (global, from_colliders)) in &mut hulls {
        let Ok(((set, all, simulation), (config, behind))) = worlds.get(link.0) else { continue };
        let Some(body) = set.bodies.get(handle.0) else { continue };
        let (seconds, calls) = next_step(*mode, time.delta_secs(), behind.diff);
        let is_running =
            config.physics_pipeline_active && body.is_enabled() && time.delta_secs() > 0.0;
        call = if calls > 0 && seconds > 0.0 { seconds / calls as f32 } else { call };
        let (pose, masses) = (body.position(), &body.mass_properties().local_mprops);
        // Colliders have the body's scale already.
        let scale = if from_colliders { Vec3::ONE } else { global.scale() };
        *motion = HullMotion {
            transform: Transform { translation: pose.translation, rotation: pose.rotation, scale },
            centre_of_mass: masses.local_com,
            linear_velocity: body.linvel(),
            angular_velocity: body.angvel(),
            mass: if body.is_dynamic() { body.mass() } else { 0.0 },
            inertia: masses.reconstruct_inertia_matrix(),
            gravity: config.gravity * body.gravity_scale(),
            substeps: (calls * simulation.integration_parameters.num_solver_iterations) as u32,
            time_scale: if is_running { seconds / time.delta_secs() } else { 0.0 },
        };
        // The bits run from translation along `x` up to rotation about `z`.
        let is_locked = |bit: u8| body.locked_axes().bits() >> bit & 1 == 1;
        state.engine.locked = [[0, 1, 2], [3, 4, 5]].map(|bits| bits.map(is_locked).into());
        state.engine.is_asleep = body.is_sleeping();
        read_cargo(body, (set, all, simulation), *last_call, &mut state.engine.supports);
    }
    *last_call = call;
}

/// `seconds` are those of the last call of the pipeline, which the contacts' impulses are from.
fn read_cargo(
    hull: &rapier::dynamics::RigidBody,
    (set, all, simulation): (
        &RapierRigidBodySet,
        &RapierContextColliders,
        &RapierContextSimulation,
    ),
    seconds: f32,
    supports: &mut Vec<Support>,
) {
    supports.clear();
    for own in hull.colliders() {
        for pair in simulation.narrow_phase.contact_pairs_with(*own) {
            let is_first = pair.collider1 == *own;
            let other = all.colliders.get(if is_first { pair.collider2 } else { pair.collider1 });
            let Some(handle) = other.and_then(|it| it.parent()) else { continue };
            let cargo = set.bodies.get(handle).filter(|it| it.is_dynamic());
            let Some((body, cargo)) = set.rigid_body_entity(handle).zip(cargo) else { continue };
            for manifold in pair.solver_manifolds() {
                let up = if is_first { manifold.data.normal.y } else { -manifold.data.normal.y };
                supports.extend(manifold.data.solver_contacts.iter().map(|it| {
                    let [point, lever] =
                        if is_first { [it.anchor1, it.anchor2] } else { [it.anchor2, it.anchor1] };
                    let impulse = manifold.points[it.contact_indices()[0] as usize].data.impulse;
                    let (point, lever) = (*hull.rotation() * point, *cargo.rotation() * lever);
                    Support {
                        body,
                        mass: cargo.mass(),
                        point,
                        lever,
                        force: up * impulse / seconds,
                    }
                }));
            }
        }
    }
}

/// What the game has given each body, to go back to after the step. Rapier keeps a force until it is reset.
#[derive(Resource, Default)]
struct OwnSettings(Vec<(Entity, [Vec3; 2], RigidBodyAdditionalMassProps)>);

fn apply(
    hulls: Query<(Entity, &HullForces, &HullState, Handles)>,
    mut worlds: Query<&mut RapierRigidBodySet>,
    mut own: ResMut<OwnSettings>,
) {
    for (entity, forces, state, (handle, link)) in &hulls {
        let Ok(mut set) = worlds.get_mut(link.0) else { continue };
        let is_awake = state.is_restless || !state.engine.is_asleep;
        let Some(body) = is_awake.then(|| set.bodies.get_mut(handle.0)).flatten() else { continue };
        let (mut masses, extra) =
            (body.mass_properties().local_mprops, &body.mass_properties().additional_local_mprops);
        let extra = extra.as_deref().copied().unwrap_or_default();
        own.0.push((entity, [body.user_force(), body.user_torque()], extra));
        if state.is_restless {
            body.wake_up(true);
        }
        body.add_force(forces.force, false);
        body.add_torque(forces.torque, false);
        if let Some(loan) = state.engine.loan {
            let borrowed = parry::mass_properties::MassProperties::with_inertia_matrix(
                masses.local_com,
                0.0,
                loan.inertia,
            );
            match extra {
                RigidBodyAdditionalMassProps::MassProps(extra) => masses = extra,
                RigidBodyAdditionalMassProps::Mass(mass) => masses.set_mass(mass, true),
            }
            body.set_additional_mass_properties(masses + borrowed, false);
            body.set_angvel(loan.spin, false);
            body.add_torque(-loan.torque, false);
        }
    }
}

fn restore(
    mut hulls: Query<(&mut HullForces, &HullState, Handles)>,
    mut worlds: Query<(&mut RapierRigidBodySet, &RapierContextColliders)>,
    mut own: ResMut<OwnSettings>,
) {
    for (entity, [force, torque], extra) in own.0.drain(..) {
        let Ok((mut forces, state, (handle, link))) = hulls.get_mut(entity) else { continue };
        let Ok((mut set, all)) = worlds.get_mut(link.0) else { continue };
        let Some(body) = set.bodies.get_mut(handle.0) else { continue };
        body.reset_forces(false);
        body.reset_torques(false);
        body.add_force(force, false);
        body.add_torque(torque, false);
        if let Some(loan) = state.engine.loan {
            match extra {
                RigidBodyAdditionalMassProps::MassProps(extra) => {
                    body.set_additional_mass_properties(extra, false)
                }
                RigidBodyAdditionalMassProps::Mass(mass) => body.set_additional_mass(mass, false),
            }
            body.recompute_mass_properties_from_colliders(&all.colliders);
            loan.repay(body.angvel(), &mut forces);
        }
    }
}
