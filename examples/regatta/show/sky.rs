//! The sun and the moon by the hour, and the clouds by the weather. The water's own sky follows them.

use std::f32::consts::PI;

use bevy::{light::CascadeShadowConfigBuilder, prelude::*};
use bevy_swell::{SkyBackground, prelude::*};

use crate::{
    Args,
    game::{race::Race, weather},
    noise::ramp,
};

pub fn plugin(app: &mut App) {
    let hour = Hour(app.world().resource::<Args>().hour);
    let shadows = CascadeShadowConfigBuilder {
        // WebGL2 has only one.
        num_cascades: if cfg!(target_family = "wasm") { 1 } else { 2 },
        first_cascade_far_bound: 25.0,
        maximum_distance: 220.0,
        ..default()
    };
    app.insert_resource(hour).add_systems(Update, light);
    app.world_mut()
        .spawn((DirectionalLight { shadow_maps_enabled: true, ..default() }, shadows.build()));
}

/// The time of day at the start of the race.
#[derive(Resource)]
pub struct Hour(pub f32);

fn light(
    sun: Single<(&mut DirectionalLight, &mut Transform)>,
    (mut sky, mut ambient): (ResMut<WaterSky>, ResMut<GlobalAmbientLight>),
    (hour, race): (Res<Hour>, Res<Race>),
    mut cover: Local<Option<f32>>,
) {
    let (mut light, mut transform) = sun.into_inner();
    // Up at six and down at eighteen, and then the moon takes the same road.
    let hour = hour.0 + race.seconds.clamp(0.0, 200.0) / 60.0;
    let (is_day, arc) =
        ((hour - 6.0).rem_euclid(24.0) < 12.0, (hour - 6.0).rem_euclid(12.0) / 12.0 * PI);
    let toward = vec3(arc.cos(), 0.85 * arc.sin(), 0.5 * arc.sin());
    *transform = Transform::default().looking_to(-toward, Vec3::Y);

    let storm = weather::storminess(&race);
    let (color, lux) = match is_day {
        true => (
            Color::srgb(1.0, 0.45, 0.2)
                .mix(&Color::srgb(1.0, 0.97, 0.92), (toward.y / 0.4).min(1.0)),
            12_000.0,
        ),
        false => (Color::srgb(0.6, 0.72, 1.0), 900.0),
    };
    (light.color, light.illuminance) =
        (color, lux * (1.0 - 0.45 * storm) * ramp(toward.y, -0.04, 0.06));
    ambient.color = Color::srgb(0.8, 0.9, 1.0);
    ambient.brightness = if is_day { 250.0 + 850.0 * toward.y } else { 110.0 };

    // Only when it has changed, so that the inspector can set it too.
    let cloud_cover = (20.0 + 74.0 * storm).round() / 100.0;
    if cover.replace(cloud_cover) != Some(cloud_cover) {
        *sky = WaterSky { cloud_cover, background: SkyBackground::Always };
    }
}
