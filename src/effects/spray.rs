//! Spray from impacts, from fast hulls, and from breaking crests near the cameras, drawn as transient batches. It is only for show.

use bevy::{camera::visibility::RenderLayers, platform::time::Instant, prelude::*};

use super::puff::{self, LIFE, Puff, RANGE};
use crate::{
    body::{Body, WaterClock},
    buoyancy::{EnteredWater, HullForces, HullMotion, HullState, Splash, Wake},
    cpu_time::{CpuTime, WaterStage},
    mesh::{BodyMeshes, Cameras},
    query::WaterQuery,
    render::{Random, Shading},
    stream::{BatchStyle, Batches},
    waves::GRAVITY,
};

/// Points around each camera that are tried in a second.
const TRIALS_A_SECOND: f64 = 9000.0;

/// Of the way from the first white to full white, where a crest starts to throw spray.
const BREAKING: f32 = 0.75;

/// A hull throws spray from so many times the speed of a wave as long as it is wide.
const BOW_ONSET: f32 = 1.5;

/// The most puffs in the air over one body.
const MAX_PUFFS: usize = 2000;

#[derive(Component)]
pub(super) struct Spray {
    puffs: Vec<Puff>,
    /// Of the clock, when puffs were last thrown.
    time: f64,
    random: Random,
}

impl Default for Spray {
    fn default() -> Self {
        Self { puffs: Vec::new(), time: f64::NAN, random: Random::new() }
    }
}

pub(super) fn remove(removed: On<Remove, Shading>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Spray>();
}

pub(super) fn from_splash(
    splash: On<Splash>,
    water: WaterQuery,
    mut bodies: Query<(&Body, &mut Spray)>,
) {
    let Splash { point, radius, strength } = *splash;
    if let Ok(Some(sample)) = splash.landing(&water)
        && let Ok((body, mut spray)) = bodies.get_mut(sample.body)
    {
        spray.burst(body, point.with_y(sample.height), radius, strength);
    }
}

pub(super) fn from_impacts(
    mut entries: MessageReader<EnteredWater>,
    mut bodies: Query<(&Body, &mut Spray)>,
) {
    for &EnteredWater { water, point, speed, radius, .. } in entries.read() {
        if let Ok((body, mut spray)) = bodies.get_mut(water) {
            spray.burst(
                body,
                point,
                radius,
                (0.25 * speed / (GRAVITY as f32 * radius).sqrt()).min(2.0),
            );
        }
    }
}

pub(super) fn from_bows(
    hulls: Query<(&HullState, &HullMotion, &HullForces), With<Wake>>,
    mut bodies: Query<(&Body, &mut Spray)>,
    (time, clock): (Res<Time>, Res<WaterClock>),
) {
    let seconds = if clock.is_paused() { 0.0 } else { time.delta_secs() * clock.speed() as f32 };
    for (HullState { hull, contact, .. }, motion, forces) in &hulls {
        let (point, speed) = (contact.point, contact.speed);
        if let Some(radius) = hull.as_ref().map(|hull| hull.radius())
            && let Some(Ok((body, mut spray))) = forces.water.map(|water| bodies.get_mut(water))
        {
            // A hull that comes down hard throws more.
            let load = (forces.force.y / (motion.mass * GRAVITY as f32).max(1e-3)).clamp(0.3, 4.0);
            let vigour = (speed / (GRAVITY as f32 * radius).sqrt() - BOW_ONSET).clamp(0.0, 4.0);
            spray.sheet(body, point, motion.linear_velocity, radius, vigour * load, seconds);
        }
    }
}

pub(super) fn throw(
    mut bodies: Query<(
        &Body,
        &BodyMeshes,
        &Shading,
        &mut Spray,
        &InheritedVisibility,
        Option<&RenderLayers>,
    )>,
    cameras: Cameras,
    (mut materials, mut images): (ResMut<Assets<StandardMaterial>>, ResMut<Assets<Image>>),
    mut material: Local<Option<Handle<StandardMaterial>>>,
    mut batches: Batches,
    mut cpu_time: ResMut<CpuTime>,
) -> Result {
    let start = Instant::now();
    for (body, surface, shading, mut spray, visibility, layers) in &mut bodies {
        let (frame, layers) = (body.frame(), layers.unwrap_or_default());
        if !body.settings.look.lit || !visibility.get() || !surface.is_seen() {
            continue;
        }
        let (low, high) = (frame.extent.low, frame.extent.high);
        let eyes = cameras.drawing(Some(layers)).map(|view| view.transform).filter(|eye| {
            (low - RANGE..high + RANGE).contains(&(eye.translation().y - frame.level))
        });
        spray.advance(body, shading, eyes.clone());
        if spray.puffs.is_empty() {
            continue;
        }
        let material = material.get_or_insert_with(|| materials.add(puff::material(&mut images)));
        let mut writer = batches
            .writer(&BatchStyle::triangles(material).on_layers(layers.clone()).without_shadows());
        for puff in &spray.puffs {
            let (centre, age) = puff.place(frame);
            let nearest = eyes
                .clone()
                .min_by_key(|eye| bevy::math::FloatOrd(eye.translation().distance_squared(centre)));
            if let Some(eye) = nearest {
                writer.push(4, &[0, 1, 2, 2, 1, 3])?.copy_from_slice(&puff.quad(centre, age, eye));
            }
        }
    }
    cpu_time.add_since(WaterStage::Shading, start);
    Ok(())
}

impl Spray {
    fn forget(&mut self, time: f64) {
        self.puffs.retain(|puff| (0.0..f64::from(LIFE)).contains(&(time - puff.born)));
    }

    /// Throws a crown of drops. `strength` is a [`Splash`]'s.
    fn burst(&mut self, body: &Body, point: Vec3, radius: f32, strength: f32) {
        let (settings, frame) = (&body.settings, body.frame());
        self.forget(frame.waves.time);
        let (centre, pace) = (
            frame.pose.localize(point.xz().as_dvec2()),
            (GRAVITY as f32 * radius * strength).sqrt(),
        );
        let count = (50.0 * settings.look.spray * (strength - 0.2)) as usize;
        for _ in 0..count.min(MAX_PUFFS - self.puffs.len()) {
            let (outward, rise) =
                (Vec2::from_angle(self.random.unit() * std::f32::consts::TAU), self.random.unit());
            self.puffs.push(Puff {
                born: frame.waves.time,
                origin: centre + (outward * radius).as_dvec2(),
                height: point.y - frame.level,
                velocity: (outward * (0.2 + 0.7 * self.random.unit()))
                    .extend(0.8 + 1.7 * rise)
                    .xzy()
                    * pace,
                radius: radius * (0.9 - 0.4 * rise),
                spin: outward,
                is_mist: false,
            });
        }
    }

    /// Throws some seconds' drops to both sides of a hull that meets the water at `point`.
    fn sheet(
        &mut self,
        body: &Body,
        point: Vec3,
        velocity: Vec3,
        radius: f32,
        vigour: f32,
        seconds: f32,
    ) {
        let (settings, frame) = (&body.settings, body.frame());
        self.forget(frame.waves.time);
        let velocity = (frame.pose.rotation().transpose() * velocity).xz();
        let (centre, ahead) =
            (frame.pose.localize(point.xz().as_dvec2()), velocity.normalize_or_zero());
        let (count, pace) = (
            65.0 * settings.look.spray * vigour * seconds,
            (GRAVITY as f32 * radius * vigour).sqrt(),
        );
        for _ in 0..((count + self.random.unit()) as usize).min(MAX_PUFFS - self.puffs.len()) {
            let (random, rise) = (self.random.within_cube(), self.random.unit());
            let outward = ahead.perp() * random.x.signum();
            self.puffs.push(Puff {
                born: frame.waves.time,
                origin: centre + ((outward * 0.8 + ahead * random.y) * radius).as_dvec2(),
                height: point.y - frame.level,
                velocity: (velocity * 0.55 + outward * pace * (0.25 + 0.4 * random.x.abs()))
                    .extend(pace * (0.2 + 0.45 * rise))
                    .xzy(),
                radius: radius * (0.4 - 0.15 * rise),
                spin: Vec2::from_angle(3.0 * random.z),
                is_mist: random.z > 0.75,
            });
        }
    }

    fn advance<'a>(
        &mut self,
        body: &Body,
        shading: &Shading,
        eyes: impl Iterator<Item = &'a GlobalTransform>,
    ) {
        let (frame, life) = (body.frame(), f64::from(LIFE));
        let (time, whitecaps) = (frame.waves.time, shading.uniform.whitecaps);
        let elapsed = Some(time - std::mem::replace(&mut self.time, time))
            .filter(|elapsed| (0.0..life).contains(elapsed));
        self.forget(time);
        let (Some(slopes), Some(sea)) = (&shading.slopes, &body.settings.sea) else { return };

        if frame.domain.course().is_some() {
            return;
        }

        // After a longer gap, the air is filled afresh.
        let elapsed = elapsed.unwrap_or(life);
        let height = frame.waves.significant_height();
        let (vigour, wind) = (height.sqrt(), sea.direction.normalize_or_zero().extend(0.0).xzy());
        let trials = TRIALS_A_SECOND
            * elapsed
            * f64::from(body.settings.look.spray * (height / 4.0).min(1.0));
        for eye in eyes {
            let middle = frame
                .pose
                .localize((eye.translation() + eye.forward() * RANGE * 0.6).xz().as_dvec2());
            for _ in 0..(trials + f64::from(self.random.unit())) as usize {
                let origin = middle + (self.random.within_cube().xz() * RANGE * 0.7).as_dvec2();
                if frame.column(origin).is_none() || self.puffs.len() >= MAX_PUFFS {
                    continue;
                }
                let point = frame.sample_at(origin);
                let white = (slopes.foam_at(point.source.position - frame.waves.drift)
                    - whitecaps.onset)
                    / whitecaps.range;
                if white > BREAKING && point.height() > 0.1 * height {
                    self.puffs.push(Puff {
                        born: time - elapsed * f64::from(self.random.unit()),
                        origin,
                        height: point.height(),
                        velocity: (wind * 2.0 + Vec3::Y * 1.1 + self.random.within_cube() * 0.5)
                            * vigour,
                        radius: vigour * (0.15 + 0.3 * self.random.unit()),
                        spin: Vec2::from_angle(self.random.unit() * std::f32::consts::TAU),
                        is_mist: true,
                    });
                }
            }
        }
    }
}
