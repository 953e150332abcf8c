//! Takes up each [`WaterModifier`], and gives it to the bodies that it acts on.

use std::sync::Arc;

use bevy::{
    ecs::change_detection::Tick,
    math::{DAffine2, DVec2},
    platform::time::Instant,
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    Basin, Body, BodyIndex, WaterClock, WaterOrigin,
    effect::{Effect, FadingEffect},
    layers::{ModifierSet, PlacedModifier},
    pose::Pose,
};
use crate::{
    boxes::touches,
    cpu_time::{CpuTime, WaterStage},
    settings::{
        Reporter, SettingError, Water, WaterError, WaterModifier,
        geometry::Outline,
        limits::{CURRENT, SIZE},
    },
    transforms::{Transforms, self_and_ancestors, world_transform},
};

/// A modifier acts on every body whose level is within so many metres of being the nearest to it.
const SAME_LEVEL: f32 = 1.0;

/// A modifier as it was last accepted. When it is removed, this moves to an entity of its own to fade out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ModifierState {
    pub settings: WaterModifier,
    pub effect: FadingEffect,
    pub transform: GlobalTransform,
    /// The body that it is a part of, if any.
    pub owner: Option<Entity>,
}

/// Beside each [`WaterModifier`]: what the step has made of it so far.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct ModifierIntake {
    pub state: Option<ModifierState>,
    seen: Option<Tick>,
    outline: Option<Outline>,
    pose: Option<Pose>,
    settings_error: Option<SettingError>,
    pose_error: Option<SettingError>,
}

impl ModifierIntake {
    pub fn restored(state: ModifierState) -> Self {
        let outline = state.settings.checked_outline().ok();
        let pose = outline.as_ref().and_then(|outline| pose_of(&state.transform, outline).ok()?);
        Self { state: Some(state), outline, pose, ..default() }
    }
}

/// `None` for one that has been scaled to nothing, as it may be while it grows.
fn pose_of(transform: &GlobalTransform, outline: &Outline) -> Result<Option<Pose>, SettingError> {
    let (axes, bounds) = (transform.affine().matrix3, outline.bounds());
    if (bounds.size() * Vec2::new(axes.x_axis.length(), axes.z_axis.length()))
        .cmplt(Vec2::splat(*SIZE.start()))
        .any()
    {
        return Ok(None);
    }
    Pose::new(transform, Some(bounds), WaterOrigin::default()).map(Some)
}

pub(super) fn update_modifiers(
    mut commands: Commands,
    mut modifiers: Query<(Entity, Option<Ref<WaterModifier>>, &mut ModifierIntake)>,
    (transforms, parents, waters): (Transforms, Query<&ChildOf>, Query<(), With<Water>>),
    (clock, game_time, mut index): (Res<WaterClock>, Res<Time<Virtual>>, ResMut<BodyIndex>),
    mut reporter: Reporter<WaterError>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let (start, time, rate) = (Instant::now(), clock.seconds(), clock.blend_rate(&game_time));
    // One that comes with its water, as in a scene, has always been there.
    let is_loading = std::mem::take(&mut index.has_new_body);
    for (entity, modifier, intake) in &mut modifiers {
        let ModifierIntake { state, seen, outline, pose, settings_error, pose_error } =
            intake.into_inner();
        let Some(modifier) = modifier else {
            if let Some(ModifierState { settings, effect, .. }) = state {
                index.are_modifiers_stale |= effect.to != effect.to.absent();
                effect.retarget(effect.to.absent(), time, settings.blend_time * rate);
            }
            if state.as_ref().is_none_or(|state| state.effect.fade().is_over(time)) {
                commands.entity(entity).despawn();
                index.are_modifiers_stale = true;
            }
            continue;
        };
        let mut is_changed = false;
        if seen.replace(modifier.last_changed()) != *seen
            && let Some(checked) =
                reporter.accept(entity, modifier.checked_outline(), settings_error)
        {
            let to = Effect::of(&modifier);
            let first = if is_loading { to } else { to.absent() };
            let mut effect = state
                .as_ref()
                .map_or(FadingEffect { from: first, to: first, start: time, end: time }, |it| {
                    it.effect
                });
            effect.retarget(to, time, modifier.blend_time * rate);
            let (transform, owner) =
                state.as_ref().map_or_else(default, |it| (it.transform, it.owner));
            *state = Some(ModifierState {
                settings: WaterModifier::clone(&modifier),
                effect,
                transform,
                owner,
            });
            (*outline, is_changed) = (Some(checked), true);
        }
        let (Some(state), Some(outline)) = (state, outline) else { continue };
        let transform = world_transform(&transforms, entity);
        let owner = self_and_ancestors(&parents, entity).find(|it| waters.contains(*it));
        if (is_changed || (transform, owner) != (state.transform, state.owner))
            && let Some(placed) =
                reporter.accept_moving(entity, pose_of(&transform, outline), pose_error)
        {
            (*pose, state.transform, state.owner, is_changed) = (placed, transform, owner, true);
        }
        index.are_modifiers_stale |= is_changed;
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// Gives each body the modifiers that act on it, if any modifier or body has changed.
pub(super) fn assign_modifiers(
    (modifiers, mut bodies): (Query<(Entity, &ModifierIntake)>, Query<(Entity, &mut Body)>),
    (clock, mut index): (Res<WaterClock>, ResMut<BodyIndex>),
    (mut pairs, mut near): (Local<Vec<(Entity, Entity)>>, Local<Vec<(Entity, f32)>>),
    mut cpu_time: ResMut<CpuTime>,
) {
    if !(std::mem::take(&mut index.are_modifiers_stale)
        || (index.has_moved && !modifiers.is_empty()))
    {
        return;
    }
    let start = Instant::now();
    pairs.clear();
    for (entity, intake) in &modifiers {
        let (Some(state), Some(pose)) = (&intake.state, &intake.pose) else { continue };
        if let Some(owner) = state.owner {
            pairs.push((owner, entity));
            continue;
        }
        let area = pose.cover(pose.size / 2.0);
        near.clear();
        index.touching(area, |body| {
            let found = bodies
                .get(body)
                .ok()
                .filter(|(_, it)| it.cover.is_none_or(|cover| touches(cover, area)));
            near.extend(
                found.and_then(|(_, it)| Some((body, height_over(it.basin(), pose)?.abs()))),
            );
        });
        let nearest = near.iter().map(|(_, gap)| *gap).fold(f32::INFINITY, f32::min);
        pairs.extend(
            near.iter()
                .filter(|(_, gap)| *gap <= nearest + SAME_LEVEL)
                .map(|(body, _)| (*body, entity)),
        );
    }
    pairs.sort_unstable();
    for (entity, mut body) in &mut bodies {
        let own = &pairs
            [pairs.partition_point(|it| it.0 < entity)..pairs.partition_point(|it| it.0 <= entity)];
        let old = body.forcing().modifiers.as_ref().map_or(&[][..], |set| &set.modifiers);
        let placed = modifiers
            .iter_many(own.iter().map(|(_, modifier)| modifier))
            .matched()
            .filter_map(|(modifier, intake)| {
                let before = old
                    .binary_search_by_key(&modifier, |it| it.entity)
                    .ok()
                    .map(|index| &old[index]);
                place(modifier, intake, &body.basin().pose, before, clock.seconds())
            });
        let placed: Vec<_> = placed.collect();
        if placed != old {
            body.edit_forcing().modifiers =
                (!placed.is_empty()).then(|| Arc::new(ModifierSet::new(placed)));
        }
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// The metres by which a modifier is above a body's mean surface, or `None` if that has no water near it.
fn height_over(basin: &Basin, pose: &Pose) -> Option<f32> {
    let (centre, radius) =
        (pose.carry_to(&basin.pose, pose.centre.as_dvec2()), pose.size.length() / 2.0);
    let level = basin
        .domain
        .level_near(centre, radius)
        .filter(|_| !basin.overlap.is_dry() && basin.is_near(centre, Vec2::splat(radius)))?;
    Some(pose.origin.y - basin.pose.origin.y - level)
}

/// In the frame of a body, where it was last as `before`.
fn place(
    entity: Entity,
    intake: &ModifierIntake,
    body: &Pose,
    before: Option<&PlacedModifier>,
    time: f64,
) -> Option<PlacedModifier> {
    let (state, outline, pose) =
        (intake.state.as_ref()?, intake.outline.clone()?, intake.pose.as_ref()?);
    let (origin, heading) = (pose.carry_to(body, DVec2::ZERO), body.turn_from(pose));
    let to_body = DAffine2::from_cols(heading.as_dvec2(), heading.perp().as_dvec2(), origin);
    let (centre, half) = (
        to_body.transform_point2(pose.centre.as_dvec2()),
        to_body.matrix2.abs() * pose.size.as_dvec2() / 2.0,
    );
    let mut placed = PlacedModifier {
        entity,
        outline,
        effect: state.effect,
        to_outline: (to_body * DAffine2::from_scale(pose.stretch.xz().as_dvec2())).inverse(),
        heading,
        bounds: Rect { min: (centre - half).as_vec2(), max: (centre + half).as_vec2() },
        moved: time,
        velocity: Vec2::ZERO,
        moving_until: time,
    };
    if let Some(before) = before {
        let (seconds, travel) =
            (time - before.moved, placed.bounds.center() - before.bounds.center());
        // Anything faster than a current can be was put there, and did not travel.
        let velocity = Some(travel / seconds as f32)
            .filter(|it| seconds > 0.0 && it.length() <= *CURRENT.end());
        (placed.moved, placed.velocity, placed.moving_until) =
            match travel == Vec2::ZERO || seconds == 0.0 {
                true => (before.moved, before.velocity, before.moving_until),
                false => (time, velocity.unwrap_or_default(), time + (2.0 * seconds).min(0.25)),
            };
    }
    Some(placed)
}

/// It fades out on an entity of its own, since its own may be gone.
pub(super) fn remove(
    removed: On<Remove<WaterModifier>>,
    intakes: Query<&ModifierIntake>,
    mut commands: Commands,
    mut index: ResMut<BodyIndex>,
) {
    if let Some(state) = intakes.get(removed.entity).ok().and_then(|intake| intake.state.clone()) {
        commands.spawn(ModifierIntake::restored(state));
    }
    commands.entity(removed.entity).try_remove::<ModifierIntake>();
    index.are_modifiers_stale = true;
}
