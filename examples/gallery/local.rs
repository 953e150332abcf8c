//! Local control of the water: one modifier of each kind, and a wave of the game's own.

use bevy::{math::DVec2, prelude::*};
use bevy_swell::prelude::*;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Local {
    Harbour,
    Mound,
    Whirlpool,
    Current,
    Foam,
    Tsunami,
}

/// Each is scaled to a scene that is `span` metres across.
pub fn add(app: &mut App, body: Entity, chosen: &[Local], span: f32) {
    app.add_plugins(WaveLayerPlugin::<Tsunami>::default()).add_systems(FixedUpdate, circle);
    // A funnel that was deeper than the water would lay the bed bare.
    let water = app.world().get::<Water>(body).expect("the body has water");
    let depth = match &water.shape {
        WaterShape::River { points } => points.iter().map(|it| it.depth).fold(f32::MAX, f32::min),
        _ => water.depth as f32,
    };
    for local in chosen {
        let at = |x, z| Transform::from_translation(vec3(x, 0.0, z) * span);
        let mut entity = app.world_mut().spawn(ChildOf(body));
        match local {
            Local::Harbour => {
                entity.insert((Name::new("Harbour"), WaterModifier::calm(0.4 * span), at(0.0, 0.0)))
            }
            Local::Mound => entity.insert((
                Name::new("Mound"),
                WaterModifier::mound(0.12 * span, 0.03 * span),
                Circling(0.2 * span),
            )),
            Local::Whirlpool => entity.insert((
                Name::new("Whirlpool"),
                WaterModifier::whirlpool(0.22 * span, (0.05 * span).min(0.4 * depth)),
                at(0.0, -0.08),
            )),
            Local::Current => {
                let stream = WaterModifier::current(0.15 * span, Vec2::X * span.sqrt() / 3.0);
                entity.insert((
                    Name::new("Current"),
                    stream,
                    at(0.0, 0.0).with_scale(vec3(4.0, 1.0, 1.0)),
                ))
            }
            Local::Foam => {
                entity.insert((Name::new("Foam"), WaterModifier::foam(0.1 * span), at(0.08, 0.03)))
            }
            Local::Tsunami => entity.insert(Tsunami { height: 0.15 * f64::from(span) }),
        };
    }
}

/// Goes round the origin at this radius, as a whale under the surface would.
#[derive(Component)]
struct Circling(f32);

fn circle(mut swimmers: Query<(&mut Transform, &Circling)>, clock: Res<WaterClock>) {
    for (mut transform, Circling(radius)) in &mut swimmers {
        let (sin, cos) = (0.2 * clock.seconds()).sin_cos();
        transform.translation = vec3(-sin as f32, 0.0, -cos as f32) * *radius;
    }
}

/// A solitary wave that comes along `z`, again and again.
#[derive(Component, Clone)]
struct Tsunami {
    height: f64,
}

impl WaveLayer for Tsunami {
    fn height(&self, position: DVec2, seconds: f64) -> f64 {
        let (speed, course) = ((9.81 * 3.0 * self.height).sqrt(), 100.0 * self.height);
        let ahead =
            (position.y - speed * seconds + 0.58 * course).rem_euclid(course) - course / 2.0;
        self.height / (ahead / (2.0 * self.height)).cosh().powi(2)
    }

    fn amplitude(&self) -> f64 {
        self.height
    }

    fn wavelength(&self) -> f64 {
        8.0 * self.height
    }

    fn foam(&self, position: DVec2, seconds: f64) -> f64 {
        0.7 * (self.height(position, seconds) / self.height).powi(8)
    }
}
