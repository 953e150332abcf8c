//! Spray particles from impacts, fast hulls and breaking crests, drawn as transient batches.
//!
//! Crests are found by sampling the foam at random points near each camera.

use std::f32::consts::TAU;

use bevy::{camera::visibility::RenderLayers, math::FloatOrd, platform::time::Instant, prelude::*};

use super::puff::{self, LIFE, Puff, RANGE};
use crate::{
    body::{Body, Slopes, WaterClock},
    buoyancy::{HullForces, HullMotion, HullState, Slammed, Splash, Wake},
    cpu_time::{CpuTime, WaterStage},
    mesh::{BodyMeshes, Cameras},
    query::WaterQuery,
    render::{Random, Shading},
    stream::{BatchStyle, Batches},
    waves::GRAVITY,
};

/// Points sampled per second around each camera, in search of breaking crests.
const SAMPLE_RATE: f64 = 9000.0;

/// The whitecap coverage, from 0 to 1, above which a crest throws spray.
const BREAKING: f32 = 0.75;

/// The Froude number, based on a hull's radius, above which it throws spray.
const BOW_ONSET: f32 = 1.5;

/// The most puffs in the air over one body.
const MAX_PUFFS: usize = 2000;

#[derive(Component)]
pub(super) struct Spray {
    puffs: Vec<Puff>,
    /// The water clock's time when crests were last sampled.
    time: f64,
    random: Random,
}

impl Default for Spray {
    fn default() -> Self {
        Self { puffs: Vec::new(), time: f64::NAN, random: Random::new() }
    }
}

pub(super) fn remove(removed: On<Remove<Shading>>, mut commands: Commands) {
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
    mut slams: MessageReader<Slammed>,
    mut bodies: Query<(&Body, &mut Spray)>,
) {
    for &Slammed { water, point, radius, strength, .. } in slams.read() {
        if let Ok((body, mut spray)) = bodies.get_mut(water) {
            spray.burst(body, point, radius, strength);
        }
    }
}

pub(super) fn from_bows(
    hulls: Query<(&HullState, &HullMotion, &HullForces), With<Wake>>,
    mut bodies: Query<(&Body, &mut Spray)>,
    (time, clock): (Res<Time>, Res<WaterClock>),
) {
    let seconds = if clock.is_paused() { 0.0 } else { time.delta_secs() * clock.speed() as f32 };
    for (HullState { hull, contact, wake, .. }, motion, forces) in &hulls {
        let (point, speed) = (contact.point, contact.speed);
        if let Some(radius) = hull.as_ref().map(|hull| hull.radius())
            && let Some(Ok((body, mut spray))) = forces.water.map(|water| bodies.get_mut(water))
        {
            // A hull that comes down hard throws more.
            let load = (forces.force.y / (motion.mass * GRAVITY as f32).max(1e-3)).clamp(0.3, 4.0);
            let strength = (speed / (GRAVITY as f32 * radius).sqrt() - BOW_ONSET).clamp(0.0, 4.0);
            spray.bow_spray(
                body,
                point,
                motion.linear_velocity,
                radius,
                strength * load,
                seconds * wake.spray,
            );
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
    for (body, meshes, shading, mut spray, visibility, layers) in &mut bodies {
        let (frame, layers) = (body.frame(), layers.unwrap_or_default());
        if !body.settings.look.lit || !visibility.get() || !meshes.is_seen() {
            continue;
        }
        let (low, high) = (frame.extent.low, frame.extent.high);
        let eyes = cameras.drawing(Some(layers)).map(|view| view.transform).filter(|eye| {
            (low - RANGE..high + RANGE).contains(&(eye.translation().y - frame.level))
        });
        spray.crest_spray(body, shading, eyes.clone());
        if spray.puffs.is_empty() {
            continue;
        }
        let material = material.get_or_insert_with(|| materials.add(puff::material(&mut images)));
        let mut writer = batches
            .writer(&BatchStyle::triangles(material).on_layers(layers.clone()).without_shadows());
        for puff in &spray.puffs {
            let (centre, age) = puff.place(frame);
            let distance =
                |eye: &&GlobalTransform| FloatOrd(eye.translation().distance_squared(centre));
            if let Some(eye) = eyes.clone().min_by_key(distance) {
                writer.push(4, &[0, 1, 2, 2, 1, 3])?.copy_from_slice(&puff.quad(centre, age, eye));
            }
        }
    }
    cpu_time.add_since(WaterStage::Shading, start);
    Ok(())
}

impl Spray {
    /// Drops the oldest puffs, which are the faintest, so that so many new ones fit. Returns how many do.
    fn make_room(&mut self, count: usize) -> usize {
        let count = count.min(MAX_PUFFS);
        self.puffs.drain(..(self.puffs.len() + count).saturating_sub(MAX_PUFFS));
        count
    }
    fn remove_expired(&mut self, time: f64) {
        self.puffs.retain(|puff| (0.0..f64::from(LIFE)).contains(&(time - puff.born)));
    }

    /// Throws a crown of drops. `strength` is a [`Splash`]'s.
    fn burst(&mut self, body: &Body, point: Vec3, radius: f32, strength: f32) {
        let (settings, frame) = (&body.settings, body.frame());
        self.remove_expired(frame.waves.time);
        let centre = frame.pose.localize(point.xz().as_dvec2());
        let speed = (GRAVITY as f32 * radius * strength).sqrt();
        let count = (50.0 * settings.look.spray * (strength - 0.2)) as usize;
        for _ in 0..self.make_room(count) {
            let outward = Vec2::from_angle(self.random.unit() * TAU);
            let rise = self.random.unit();
            let horizontal = outward * (0.2 + 0.7 * self.random.unit());
            self.puffs.push(Puff {
                born: frame.waves.time,
                origin: centre + (outward * radius).as_dvec2(),
                height: point.y - frame.level,
                velocity: horizontal.extend(0.8 + 1.7 * rise).xzy() * speed,
                radius: radius * (0.9 - 0.4 * rise),
                spin: outward,
                is_mist: false,
            });
        }
    }

    /// Throws `seconds` worth of drops to both sides of a hull that meets the water at `point`.
    fn bow_spray(
        &mut self,
        body: &Body,
        point: Vec3,
        velocity: Vec3,
        radius: f32,
        strength: f32,
        seconds: f32,
    ) {
        let (settings, frame) = (&body.settings, body.frame());
        self.remove_expired(frame.waves.time);
        let velocity = (frame.pose.rotation().transpose() * velocity).xz();
        let centre = frame.pose.localize(point.xz().as_dvec2());
        let ahead = velocity.normalize_or_zero();
        let count = 65.0 * settings.look.spray * strength * seconds;
        let speed = (GRAVITY as f32 * radius * strength).sqrt();
        let count = (count + self.random.unit()) as usize;
        for _ in 0..self.make_room(count) {
            let (random, rise) = (self.random.within_cube(), self.random.unit());
            let outward = ahead.perp() * random.x.signum();
            let horizontal = velocity * 0.55 + outward * speed * (0.25 + 0.4 * random.x.abs());
            self.puffs.push(Puff {
                born: frame.waves.time,
                origin: centre + ((outward * 0.8 + ahead * random.y) * radius).as_dvec2(),
                height: point.y - frame.level,
                velocity: horizontal.extend(speed * (0.2 + 0.45 * rise)).xzy(),
                radius: radius * (0.4 - 0.15 * rise),
                spin: Vec2::from_angle(3.0 * random.z),
                is_mist: random.z > 0.75,
            });
        }
    }

    fn crest_spray<'a>(
        &mut self,
        body: &Body,
        shading: &Shading,
        eyes: impl Iterator<Item = &'a GlobalTransform>,
    ) {
        let (frame, life) = (body.frame(), f64::from(LIFE));
        let (time, whitecaps) = (frame.waves.time, shading.uniform.whitecaps);
        let elapsed = time - std::mem::replace(&mut self.time, time);
        self.remove_expired(time);
        let (Some(slopes), Some(sea)) = (&shading.slopes, &body.settings.sea) else { return };
        if frame.domain.course().is_some() {
            return;
        }

        // After a gap longer than a lifetime, a whole lifetime's puffs are emitted at once.
        let elapsed = if (0.0..life).contains(&elapsed) { elapsed } else { life };
        let height = frame.waves.significant_height();
        let (strength, wind) = (height.sqrt(), sea.direction.normalize_or_zero().extend(0.0).xzy());
        let amount = body.settings.look.spray * (height / 4.0).min(1.0);
        let samples = SAMPLE_RATE * elapsed * f64::from(amount);
        for eye in eyes {
            let ahead = eye.translation() + eye.forward() * RANGE * 0.6;
            let middle = frame.pose.localize(ahead.xz().as_dvec2());
            for _ in 0..(samples + f64::from(self.random.unit())) as usize {
                let origin = middle + (self.random.within_cube().xz() * RANGE * 0.7).as_dvec2();
                if frame.column(origin).is_none() || self.puffs.len() >= MAX_PUFFS {
                    continue;
                }
                let point = frame.sample_at(origin, Slopes::All);
                let foam = slopes.foam_at(point.source.position - frame.waves.drift);
                let white = (foam * point.gains.long * point.gains.modified - whitecaps.onset)
                    / whitecaps.range;
                if white > BREAKING && point.height() > 0.1 * height {
                    self.puffs.push(Puff {
                        born: time - elapsed * f64::from(self.random.unit()),
                        origin,
                        height: point.height(),
                        velocity: (wind * 2.0 + Vec3::Y * 1.1 + self.random.within_cube() * 0.5)
                            * strength,
                        radius: strength * (0.15 + 0.3 * self.random.unit()),
                        spin: Vec2::from_angle(self.random.unit() * TAU),
                        is_mist: true,
                    });
                }
            }
        }
    }
}
