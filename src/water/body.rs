//! Turns what the user set into the water that is queried and drawn, or refuses it.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::{
    ecs::{change_detection::Tick, system::SystemParam},
    platform::time::Instant,
    prelude::*,
};

use super::{
    CpuTime, Moment, Ripples, SettingError, Water, WaterClock, WaterOrigin, WaveState, pose::Pose,
    trains::Edit,
};

/// The last good water of an entity.
#[derive(Component)]
pub(crate) struct Body {
    pub settings: Water,
    /// As of the last step.
    pub now: Moment,
    /// The last that was asked for at any other time, whose ticks the next may share.
    other: Mutex<Other>,
    /// The change to the state that `now` comes from.
    followed: Tick,
}

#[derive(Default)]
struct Other {
    moment: Option<Arc<Moment>>,
    /// Whether it was made since the last step.
    is_current: bool,
}

impl Body {
    /// The body at any time.
    pub fn at(&self, time: f64) -> Arc<Moment> {
        let Other { moment, is_current } =
            &mut *self.other.lock().unwrap_or_else(PoisonError::into_inner);
        let known = moment.clone().filter(|moment| *is_current && moment.waves.time == time);
        let found = known.unwrap_or_else(|| Arc::new(self.now.at(time, moment.as_deref())));
        (*moment, *is_current) = (Some(found.clone()), true);
        found
    }

    fn follow(&mut self, state: &Mut<WaveState>, pose: Pose, time: f64) {
        (self.now.pose, self.now.depth) = (pose, self.settings.depth as f32);
        self.other.get_mut().unwrap_or_else(PoisonError::into_inner).is_current = false;
        if std::mem::replace(&mut self.followed, state.last_changed()) == self.followed {
            self.now.go_to(time);
        } else {
            self.now.follow(state, time);
        }
    }
}

/// A body's settings or transform were refused. It is also logged, once.
///
/// The body stays as it last was. One that was never valid is not drawn and answers no query.
#[derive(Message, thiserror::Error, Clone, Debug, PartialEq, Eq)]
#[error("water {entity}: {cause}")]
#[non_exhaustive]
pub struct WaterError {
    /// The entity with the [`Water`].
    pub entity: Entity,
    /// What was wrong.
    pub cause: SettingError,
}

/// What has been reported and is still wrong, so that it is not reported every frame.
#[derive(Component, Default)]
pub(super) struct Refusals {
    settings: Option<SettingError>,
    pose: Option<SettingError>,
}

/// Logs an error, with its entity's name, and sends it as a message.
#[derive(SystemParam)]
pub(crate) struct Reporter<'w, 's, E: Message> {
    errors: MessageWriter<'w, E>,
    names: Query<'w, 's, &'static Name>,
}

impl<E: Message + std::error::Error> Reporter<'_, '_, E> {
    pub fn report(&mut self, entity: Entity, error: E) {
        match self.names.get(entity) {
            Ok(name) => error!("{name}: {error}"),
            Err(_) => error!("{error}"),
        }
        self.errors.write(error);
    }
}

impl Reporter<'_, '_, WaterError> {
    fn accept<T>(
        &mut self,
        entity: Entity,
        result: Result<T, SettingError>,
        last: &mut Option<SettingError>,
    ) -> Option<T> {
        if let Err(cause) = &result
            && last.as_ref() != Some(cause)
        {
            self.report(entity, WaterError { entity, cause: cause.clone() });
        }
        *last = result.as_ref().err().cloned();
        result.ok()
    }
}

/// Transforms are composed here, and not read from `GlobalTransform`: that is a frame late in
/// `Update`, and `MinimalPlugins` never fills it in.
pub(super) fn step(
    mut commands: Commands,
    mut bodies: Query<(Entity, Ref<Water>, &mut WaveState, &mut Refusals, Option<&mut Body>)>,
    transforms: Query<(&Transform, Option<&ChildOf>)>,
    mut reporter: Reporter<WaterError>,
    clock: Res<WaterClock>,
    origin: Res<WaterOrigin>,
    game_time: Res<Time<Virtual>>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    let time = clock.seconds();
    // Blends are timed in the player's seconds, so they take none of a clock that stands still.
    let rate = if game_time.effective_speed() == 0.0 { 0.0 } else { clock.rate() };
    for (entity, water, mut state, mut refusals, body) in &mut bodies {
        let body = body.map(Mut::into_inner);
        let unread = water.is_changed() || body.is_none();
        let edited = Some(&*water).filter(|water| {
            unread && reporter.accept(entity, water.validate(), &mut refusals.settings).is_some()
        });
        let Some(settings) = edited.or(body.as_ref().map(|body| &body.settings)) else { continue };

        let pose = Pose::new(&world_transform(&transforms, entity), &settings.shape, *origin);
        // A body that moves with a NaN in its transform has another bad value in every frame.
        let pose = pose.map_err(|cause| {
            refusals.pose.clone().filter(|last| last.field == cause.field).unwrap_or(cause)
        });
        let pose = reporter.accept(entity, pose, &mut refusals.pose);
        // A state that the user inserted holds until the waves' settings themselves change.
        let same_waves =
            |body: &&mut Body| edited.is_none_or(|new| move_alike(new, &body.settings));
        if state.is_fresh() || !body.as_ref().is_some_and(same_waves) {
            let radius =
                f64::from(pose.map_or(settings.shape.size(), |pose| pose.size).length()) / 2.0;
            let is_retimed = body
                .as_ref()
                .is_some_and(|body| body.settings.weather_time != settings.weather_time);
            state.retarget(
                settings,
                Edit { time, rate, is_retimed, duration: settings.blend_time * rate, radius },
            );
        }
        if state.can_settle(time) {
            state.settle(time);
        }

        if let Some(body) = body {
            if let Some(edited) = edited {
                body.settings.clone_from(edited);
            }
            body.follow(&state, pose.unwrap_or(body.now.pose), time);
        } else if let Some(pose) = pose {
            let body = Body {
                settings: Water::clone(&water),
                now: Moment::new(&state, pose, water.depth as f32, time),
                other: default(),
                followed: state.last_changed(),
            };
            commands.entity(entity).try_insert(body);
        }
    }
    cpu_time.add_since(start);
}

/// Whether the settings that a state follows are the same.
fn move_alike(a: &Water, b: &Water) -> bool {
    (&a.waves, a.depth, a.tide, a.current) == (&b.waves, b.depth, b.tide, b.current)
        && (&a.sea, a.weather_time) == (&b.sea, b.weather_time)
}

pub(crate) fn world_transform(
    transforms: &Query<(&Transform, Option<&ChildOf>)>,
    entity: Entity,
) -> GlobalTransform {
    let (mut world, mut next) = (GlobalTransform::IDENTITY, Some(entity));
    while let Some(Ok((transform, parent))) = next.map(|entity| transforms.get(entity)) {
        (world, next) = (*transform * world, parent.map(ChildOf::parent));
    }
    world
}

/// Without these the body would stop following its settings, or keep its ripples for ever.
pub(super) fn restart(removed: On<Remove, (WaveState, Ripples)>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.contains::<Water>() {
            entity.insert_if_new((WaveState::default(), Ripples::default()));
        }
    });
}

/// Water that is put back on the entity later starts afresh.
pub(super) fn remove(removed: On<Remove, Water>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(Body, WaveState, Ripples, Refusals)>();
}
