//! Turns what the user set into each body's model, or refuses it.

use std::sync::Arc;

use bevy::{
    ecs::{
        change_detection::Tick, entity_disabling::Disabled, event::EventPattern, query::QueryData,
    },
    platform::time::Instant,
    prelude::*,
};

use super::{
    Basin, Body, BodyIndex, LazyFrame, Ripples, WaterClock, WaterOrigin, WaveState,
    domain::Domain,
    domains,
    model::BodyModel,
    modifiers::ModifierIntake,
    pose::Pose,
    seafloor,
    state::{Edit, WaveModel},
    timeline::Timeline,
};
use crate::{
    bed::{LoadedBed, Terrain},
    cpu_time::{CpuTime, WaterStage},
    settings::{Reporter, SettingError, Water, WaterError, WaterModifier, geometry::Geometry},
    transforms::{Transforms, world_transform},
    waves::fade::MEMORY,
};

/// What every [`Water`] has beside it.
pub(super) type Companions = (WaveState, Ripples, LoadedBed, Intake);

/// What the step has made of a body's inputs so far.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Intake {
    seen: Option<Inputs>,
    /// The last good settings.
    accepted: Option<(Arc<Water>, Geometry)>,
    /// That of their geometry, with the stretch that it was made for.
    domain: Option<(Vec3, Arc<dyn Domain>)>,

    /// A state as the game inserted it, until the next edit. The clock that goes with it may come later.
    inserted: Option<WaveState>,
    /// What has been reported and is still wrong.
    settings_error: Option<SettingError>,
    pose_error: Option<SettingError>,
}

/// Tells whether anything has changed. The step is in several schedules, and Bevy's change detection would tell each of them.
#[derive(Clone, Copy, PartialEq)]
struct Inputs {
    water: Tick,
    state: Tick,
    bed: Tick,
    terrain: u64,
    transform: GlobalTransform,
    origin: WaterOrigin,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Parts {
    entity: Entity,
    water: Ref<'static, Water>,
    place: (&'static Transform, Has<ChildOf>),
    bed: Ref<'static, LoadedBed>,
    state: &'static mut WaveState,
    intake: &'static mut Intake,
    body: Option<&'static mut Body>,
}

pub(super) fn update_bodies(
    mut commands: Commands,
    (mut bodies, transforms): (Query<Parts>, Transforms),
    (clock, origin, terrain): (Res<WaterClock>, Res<WaterOrigin>, Res<Terrain>),
    (mut index, game_time, timeline): (ResMut<BodyIndex>, Res<Time<Virtual>>, Res<Timeline>),
    mut reporter: Reporter<WaterError>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let (start, time) = (Instant::now(), clock.seconds());
    let rate = clock.blend_rate(&game_time);
    for mut parts in &mut bodies {
        let has_jumped =
            parts.body.as_ref().is_some_and(|body| (time - body.now.time).abs() > MEMORY / 2.0);
        parts.body.iter_mut().for_each(|body| body.advance(time, timeline.is_replaying));
        // What the state forgot at the old time may matter at the new one.
        if let Some(inserted) = parts.intake.inserted.as_ref().filter(|_| has_jumped)
            && parts.intake.seen.is_some_and(|seen| seen.state == parts.state.last_changed())
        {
            parts.state.set_if_neq(inserted.clone());
        }
        let inputs = Inputs {
            water: parts.water.last_changed(),
            state: parts.state.last_changed(),
            bed: parts.bed.last_changed(),
            terrain: terrain.revision,
            transform: match parts.place {
                (own, false) => (*own).into(),
                _ => world_transform(&transforms, parts.entity),
            },
            origin: *origin,
        };
        if parts.intake.seen == Some(inputs)
            && (parts.body.is_none() || !parts.state.can_settle(time))
        {
            continue;
        }
        let seen = parts.intake.seen.replace(inputs);
        if seen.is_none_or(|seen| seen.water != inputs.water) {
            parts.check_settings(&mut reporter);
        }
        let Some((settings, basin)) = parts.place_basin(&inputs, &terrain, &mut reporter) else {
            continue;
        };
        parts.update_state(
            &settings,
            &basin,
            seen.is_none_or(|seen| seen.state != inputs.state),
            (time, rate),
        );
        let state = parts.state.last_changed();
        parts.intake.seen = Some(Inputs { state, ..inputs });

        let Some(body) = &mut parts.body else {
            let model = BodyModel::new(basin, Arc::new(WaveModel::new(&parts.state, None)));
            let mut body =
                Body { settings, now: LazyFrame::new(Arc::new(model), time, true), cover: None };
            body.update_cover();
            commands.entity(parts.entity).try_insert(body);
            index.invalidate();
            index.has_new_body = true;
            continue;
        };
        body.settings = settings;
        if seen.is_none_or(|seen| seen.state != state) {
            let forcing = body.edit_forcing();
            forcing.waves = Arc::new(WaveModel::new(&parts.state, Some(&forcing.waves)));
        }
        let old = body.basin().clone();
        if basin != old {
            let is_other_kind = basin.overlap != old.overlap
                || basin.domain.course().is_some() != old.domain.course().is_some();
            body.follow_ground(basin.coast(), rate == 0.0);
            let model = body.edit();
            (model.basin, index.has_moved) = (basin, true);

            if is_other_kind {
                model.joints = default();
                index.invalidate();
            }
        }
        if body.update_cover() {
            index.invalidate();
        }
    }
    cpu_time.add_since(WaterStage::Step, start);
}

impl PartsItem<'_, '_> {
    fn check_settings(&mut self, reporter: &mut Reporter<WaterError>) {
        let Intake { accepted, domain, settings_error, .. } = &mut *self.intake;
        let known = accepted
            .as_ref()
            .filter(|(old, _)| old.shape == self.water.shape)
            .map(|(_, geometry)| geometry);
        if let Some(geometry) =
            reporter.accept(self.entity, self.water.checked_geometry(known), settings_error)
        {
            domain.take_if(|_| known.is_none());
            *accepted = Some((Arc::new(Water::clone(&self.water)), geometry));
        }
    }

    /// `None` for a body that has never been valid. While its transform is refused, it keeps its last pose and shape.
    fn place_basin(
        &mut self,
        inputs: &Inputs,
        terrain: &Terrain,
        reporter: &mut Reporter<WaterError>,
    ) -> Option<(Arc<Water>, Arc<Basin>)> {
        let Intake { accepted, domain, pose_error, .. } = &mut *self.intake;
        let (water, geometry) = accepted.as_ref()?;
        let pose = Pose::new(&inputs.transform, geometry.bounds(), inputs.origin);
        let (pose, domain) = match reporter.accept_moving(self.entity, pose, pose_error) {
            Some(pose @ Pose { stretch, .. }) => {
                // A scale that is taken from a turning matrix wavers in its last bits.
                domain.take_if(|(old, _)| (stretch - *old).abs().cmpgt(stretch.abs() * 1e-5).any());
                (
                    pose,
                    domain
                        .get_or_insert_with(|| (stretch, domains::new(geometry, stretch)))
                        .1
                        .clone(),
                )
            }
            None => {
                self.body.as_ref().map(|body| (body.basin().pose, body.basin().domain.clone()))?
            }
        };
        let seafloor =
            seafloor::under(water, (&pose, &*domain), &self.bed, (terrain, inputs.origin));
        let (depth, density) = (water.depth as f32, water.density as f32);
        Some((
            water.clone(),
            Arc::new(Basin { pose, domain, overlap: water.overlap, depth, density, seafloor }),
        ))
    }

    /// A state that the user inserted holds until the waves' settings themselves change.
    fn update_state(
        &mut self,
        settings: &Water,
        basin: &Basin,
        is_inserted: bool,
        (time, rate): (f64, f64),
    ) {
        let (body, drift) = (self.body.as_deref(), basin.domain.drift_velocity(settings.current));
        if is_inserted {
            self.intake.inserted = Some(self.state.clone());
        }
        let is_same = body.is_some_and(|body| {
            move_alike(settings, &body.settings)
                && drift == body.basin().domain.drift_velocity(body.settings.current)
        });
        let is_retimed = !is_inserted
            && body.is_some_and(|body| body.settings.weather_time != settings.weather_time)
            && self.state.is_changing_unlike(time, settings.weather_time * rate);
        if self.state.is_fresh()
            || is_retimed
            || !(is_same || self.state.heads_for(settings, drift))
        {
            let radius = f64::from(basin.pose.centre.length() + basin.pose.size.length() / 2.0);
            self.state.retarget(
                settings,
                drift,
                Edit { time, rate, is_retimed, duration: settings.blend_time * rate, radius },
            );
            self.intake.inserted = None;
        }
        if self.state.can_settle(time) {
            self.state.settle(time);
        }
    }
}

/// Whether the settings that a state follows are the same, but for the current.
fn move_alike(a: &Water, b: &Water) -> bool {
    (&a.waves, &a.sea, a.depth, a.tide) == (&b.waves, &b.sea, b.depth, b.tide)
}

/// Gives each new modifier its intake, and each body whatever the game has removed or was too early for.
pub(super) fn complete(
    mut commands: Commands,
    bodies: Query<
        Entity,
        (With<Water>, Or<(Without<WaveState>, Without<Ripples>, Without<Intake>)>),
    >,
    modifiers: Query<Entity, (With<WaterModifier>, Without<ModifierIntake>)>,
) {
    for modifier in &modifiers {
        commands.entity(modifier).try_insert(ModifierIntake::default());
    }
    for body in &bodies {
        commands.entity(body).try_insert_if_new(Companions::default());
    }
}

/// A disabled body is left out of the index, and a disabled modifier acts on nothing.
pub(super) fn toggle<E: EventPattern<Event: EntityEvent>>(
    event: On<E>,
    ours: Query<(), (Or<(With<Water>, With<WaterModifier>)>, Allow<Disabled>)>,
    mut index: ResMut<BodyIndex>,
) {
    if ours.contains(event.event_target()) {
        index.invalidate();
        index.are_modifiers_stale = true;
    }
}

/// Water that is put back on the entity later starts afresh.
pub(super) fn remove(
    removed: On<Remove<Water>>,
    mut commands: Commands,
    mut index: ResMut<BodyIndex>,
) {
    index.invalidate();
    commands.entity(removed.entity).try_remove::<(Body, Companions)>();
}
