//! Turns what the user set into the water that is queried and drawn, or refuses it.

use bevy::{ecs::query::QueryData, platform::time::Instant, prelude::*};

use super::{
    Body, Chart, CpuTime, Moment, Plan, Reporter, Ripples, Water, WaterClock, WaterError,
    WaterOrigin, WaterStage, WaveState,
    bed::{LoadedBed, Terrain},
    body::Followed,
    pose::Pose,
    report::Refusals,
    trains::Edit,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Parts {
    entity: Entity,
    water: Ref<'static, Water>,
    place: (&'static Transform, Option<&'static ChildOf>),
    loaded: Ref<'static, LoadedBed>,
    state: &'static mut WaveState,
    refusals: &'static mut Refusals,
    body: Option<&'static mut Body>,
}

/// Transforms are composed here, and not read from `GlobalTransform`: that is a frame late in
/// `Update`, and `MinimalPlugins` never fills it in.
pub(super) fn step(
    mut commands: Commands,
    mut bodies: Query<Parts>,
    transforms: Query<(&Transform, Option<&ChildOf>)>,
    mut reporter: Reporter<WaterError>,
    (clock, game_time, origin): (Res<WaterClock>, Res<Time<Virtual>>, Res<WaterOrigin>),
    (terrain, mut chart): (Res<Terrain>, ResMut<Chart>),
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    let time = clock.seconds();
    // Blends are timed in the player's seconds, so they take none of a clock that stands still.
    let rate = if game_time.effective_speed() == 0.0 { 0.0 } else { clock.rate() };
    for PartsItem { entity, water, place, loaded, mut state, mut refusals, body } in &mut bodies {
        let mut body = body.map(Mut::into_inner);
        let transform = match place {
            (own, None) => (*own).into(),
            _ => world_transform(&transforms, entity),
        };
        let follows = |state: &Mut<WaveState>| Followed {
            state: state.last_changed(),
            bed: loaded.last_changed(),
            terrain: terrain.revision,
            transform,
        };
        if body.as_mut().is_some_and(|body| {
            body.dozes()
                && !water.is_changed()
                && body.followed == follows(&state)
                && body.now.can_sleep()
        }) {
            continue;
        }

        let unread = water.is_changed() || (body.is_none() && refusals.settings.is_none());
        let known = body.as_ref().filter(|body| unread && body.settings.shape == water.shape);
        let checked = || water.plan(known.map(|body| &body.plan));
        let edit =
            unread.then(checked).and_then(|it| reporter.accept(entity, it, &mut refusals.settings));
        let edited = edit.as_ref().map(|_| &*water);
        let kept = || body.as_ref().map(|body| (&body.settings, body.plan.clone()));
        let Some((settings, plan)) = edited.zip(edit).or_else(kept) else { continue };

        // A body that moves with a NaN in its transform has another bad value in every frame.
        let pose = Pose::new(&transform, plan.bounds(), *origin).map_err(|cause| {
            refusals.pose.clone().filter(|last| last.field == cause.field).unwrap_or(cause)
        });
        let pose = reporter.accept(entity, pose, &mut refusals.pose);
        let accepted = pose.map_or(plan.clone(), |pose| plan.stretched(pose.stretch));
        let kept = || body.as_ref().map(|body| (body.now.pose, body.now.plan.clone()));
        let Some((pose, plan)) = pose.map(|pose| (pose, accepted.clone())).or_else(kept) else {
            continue;
        };

        // A state that the user inserted holds until the waves' settings themselves change.
        let drift = drift_velocity(settings, &plan);
        let is_same = body.as_ref().is_some_and(|body| {
            edited.is_none_or(|new| move_alike(new, &body.settings))
                && drift == drift_velocity(&body.settings, &body.now.plan)
        });
        if state.is_fresh() || !is_same {
            let radius = f64::from(pose.centre.length() + pose.size.length() / 2.0);
            let is_retimed =
                body.as_ref().is_some_and(|it| it.settings.weather_time != settings.weather_time);
            let edit =
                Edit { time, rate, is_retimed, duration: settings.blend_time * rate, radius };
            state.retarget(settings, drift, edit);
        }
        if state.can_settle(time) {
            state.settle(time);
        }

        let (mut fresh, followed) = (None, follows(&state));
        let body = match body {
            Some(body) => {
                if let Some(edited) = edited {
                    chart.is_stale |= edited.overlap != body.settings.overlap;
                    body.settings.clone_from(edited);
                }
                chart.is_stale |= plan.river().is_some() != body.now.plan.river().is_some();
                body.plan = accepted;
                body.forget_other_times();
                body.now.place(&body.settings, pose, plan);
                if std::mem::replace(&mut body.followed, followed).state != followed.state {
                    body.now.follow(&state, time);
                }
                body
            }
            None => {
                let now = Moment::new(&water, &state, pose, plan, time);
                fresh.insert(Body::new(Water::clone(&water), now, followed))
            }
        };
        body.footing.fit(&mut body.now, &body.settings.bed, &loaded, &terrain);
        body.now.go_to(time);
        body.now.foresee();
        chart.is_stale |= body.rechart();
        if let Some(body) = fresh {
            chart.is_stale = true;
            commands.entity(entity).try_insert(body);
        }
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// Whether the settings that a state follows are the same, but for the current.
fn move_alike(a: &Water, b: &Water) -> bool {
    (&a.waves, a.depth, a.tide) == (&b.waves, b.depth, b.tide)
        && (&a.sea, a.weather_time) == (&b.sea, b.weather_time)
}

/// What carries the waves, in their own coordinates.
fn drift_velocity(water: &Water, plan: &Plan) -> Vec2 {
    plan.river().map_or(water.current, |course| Vec2::X * course.pace)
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
pub(super) fn remove(removed: On<Remove, Water>, mut commands: Commands, mut chart: ResMut<Chart>) {
    chart.is_stale = true;
    commands.entity(removed.entity).try_remove::<(Body, WaveState, Ripples, Refusals, LoadedBed)>();
}
