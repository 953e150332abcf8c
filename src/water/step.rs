//! Turns what the user set into the water that is queried and drawn, or refuses it.

use bevy::{
    ecs::{
        entity_disabling::Disabled,
        query::{Allow, QueryData},
    },
    platform::time::Instant,
    prelude::*,
};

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
    let world = Surroundings { time, rate, origin: *origin, terrain: &terrain };
    for mut parts in &mut bodies {
        let transform = match parts.place {
            (own, None) => (*own).into(),
            _ => world_transform(&transforms, parts.entity),
        };
        if !parts.sleeps(transform, &terrain)
            && let Some(accepted) = parts.accept(&transform, world.origin, &mut reporter)
        {
            parts.retarget(&accepted, &world);
            let (fresh, has_moved) = parts.take_up(accepted, transform, &world);
            chart.is_stale |= has_moved;
            if let Some(body) = fresh {
                commands.entity(parts.entity).try_insert(body);
            }
        }
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// What all bodies have in common in a step.
struct Surroundings<'a> {
    time: f64,
    /// The clock's seconds for each of the player's.
    rate: f64,
    origin: WaterOrigin,
    terrain: &'a Terrain,
}

/// What a body is to be: as the user set it, but for what was refused.
struct Accepted {
    /// Whether it takes up its [`Water`], or keeps the settings that it has.
    is_edited: bool,
    /// That of those settings.
    own_plan: Plan,
    /// Where it is. While its transform is refused, it keeps the plan that goes with its last pose.
    pose: Pose,
    plan: Plan,
}

impl PartsItem<'_, '_> {
    fn followed(&self, transform: GlobalTransform, terrain: &Terrain) -> Followed {
        Followed {
            state: self.state.last_changed(),
            bed: self.loaded.last_changed(),
            terrain: terrain.revision,
            transform,
        }
    }

    fn sleeps(&mut self, transform: GlobalTransform, terrain: &Terrain) -> bool {
        let (followed, is_edited) = (self.followed(transform, terrain), self.water.is_changed());
        self.body.as_mut().is_some_and(|body| {
            body.dozes() && !is_edited && body.followed == followed && body.now.can_sleep()
        })
    }

    /// `None` for a body that has never been valid.
    fn accept(
        &mut self,
        transform: &GlobalTransform,
        origin: WaterOrigin,
        reporter: &mut Reporter<WaterError>,
    ) -> Option<Accepted> {
        let (water, body, refusals) = (&self.water, self.body.as_deref(), &mut *self.refusals);
        let mut edited = refusals.unplaced.take();
        if water.is_changed() || (body.is_none() && edited.is_none() && refusals.settings.is_none())
        {
            let known = body.filter(|body| body.settings.shape == water.shape);
            let checked = water.plan(known.map(|body| &body.plan));
            edited = reporter.accept(self.entity, checked, &mut refusals.settings);
        }
        let is_edited = edited.is_some();
        let own_plan = edited.or_else(|| Some(body?.plan.clone()))?;

        // A body that moves with a NaN in its transform has another bad value in every frame.
        let pose = Pose::new(transform, own_plan.bounds(), origin).map_err(|cause| {
            refusals.pose.clone().filter(|last| last.field == cause.field).unwrap_or(cause)
        });
        match (reporter.accept(self.entity, pose, &mut refusals.pose), body) {
            (Some(pose), _) => {
                let plan = own_plan.stretched(pose.stretch);
                Some(Accepted { is_edited, own_plan: plan.clone(), pose, plan })
            }
            (None, Some(Body { now, .. })) => {
                Some(Accepted { is_edited, own_plan, pose: now.pose, plan: now.plan.clone() })
            }
            (None, None) => {
                refusals.unplaced = Some(own_plan);
                None
            }
        }
    }

    /// A state that the user inserted holds until the waves' settings themselves change.
    fn retarget(&mut self, accepted: &Accepted, &Surroundings { time, rate, .. }: &Surroundings) {
        let (body, pose) = (self.body.as_deref(), &accepted.pose);
        let settings = body.filter(|_| !accepted.is_edited).map_or(&*self.water, |it| &it.settings);
        let drift = drift_velocity(settings, &accepted.plan);
        let is_same = body.is_some_and(|body| {
            (!accepted.is_edited || move_alike(settings, &body.settings))
                && drift == drift_velocity(&body.settings, &body.now.plan)
        });
        if self.state.is_fresh() || !is_same {
            let radius = f64::from(pose.centre.length() + pose.size.length() / 2.0);
            let is_retimed =
                body.is_some_and(|it| it.settings.weather_time != settings.weather_time);
            let edit =
                Edit { time, rate, is_retimed, duration: settings.blend_time * rate, radius };
            self.state.retarget(settings, drift, edit);
        }
        if self.state.can_settle(time) {
            self.state.settle(time);
        }
    }

    /// Gives the body if it is new, and whether the chart must be drawn again.
    fn take_up(
        &mut self,
        accepted: Accepted,
        transform: GlobalTransform,
        &Surroundings { time, terrain, .. }: &Surroundings,
    ) -> (Option<Body>, bool) {
        let Accepted { is_edited, own_plan, pose, plan } = accepted;
        let (followed, water) = (self.followed(transform, terrain), &*self.water);
        let (mut fresh, mut is_other_kind) = (None, true);
        let body = match self.body.as_deref_mut() {
            Some(body) => {
                is_other_kind = plan.river().is_some() != body.now.plan.river().is_some();
                if is_edited {
                    is_other_kind |= water.overlap != body.settings.overlap;
                    body.settings.clone_from(water);
                }
                body.plan = own_plan;
                body.forget_other_times();
                body.now.place(&body.settings, pose, plan);
                if std::mem::replace(&mut body.followed, followed).state != followed.state {
                    body.now.follow(&self.state, time);
                }
                body
            }
            None => {
                let now = Moment::new(water, &self.state, pose, plan, time);
                fresh.insert(Body::new(water.clone(), now, followed))
            }
        };
        body.footing.fit(&mut body.now, &body.settings.bed, &self.loaded, terrain);
        body.now.go_to(time);
        body.now.foresee();
        let has_moved = body.rechart();
        (fresh, has_moved || is_other_kind)
    }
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

/// Unlike Bevy's `TransformHelper`, it stops at an ancestor with no `Transform`, and does not fail.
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

/// While it was disabled, it was left off the chart and its edits went unread.
pub(super) fn enable(
    enabled: On<Remove, Disabled>,
    mut waters: Query<&mut Water, Allow<Disabled>>,
    mut chart: ResMut<Chart>,
) {
    if let Ok(mut water) = waters.get_mut(enabled.entity) {
        water.set_changed();
        chart.is_stale = true;
    }
}

/// Water that is put back on the entity later starts afresh.
pub(super) fn remove(removed: On<Remove, Water>, mut commands: Commands, mut chart: ResMut<Chart>) {
    chart.is_stale = true;
    commands.entity(removed.entity).try_remove::<(Body, WaveState, Ripples, Refusals, LoadedBed)>();
}
