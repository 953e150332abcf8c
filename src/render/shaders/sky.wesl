// A single-scattering sky, lit by the scene's lights. Without it or an environment map, water
// would have nothing to reflect. Colours are as the camera exposes them.

import bevy_pbr::render::mesh_view_bindings::{lights, view};
@if(ATMOSPHERE)
import bevy_pbr::{
    atmosphere::functions::{calculate_visible_sun_ratio, clamp_to_surface},
    render::{mesh_view_bindings::atmosphere, pbr_lighting::sample_transmittance_lut},
};
import bevy_render::maths::PI;
import package::patterns::{askew, pattern};

// The optical depths of the air straight up: molecules, the ozone that keeps dusk blue, and haze.
const RAYLEIGH = vec3(0.042, 0.125, 0.3);
const OZONE = vec3(0.012, 0.024, 0.001);
const HAZE = 0.012;

const LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

struct Sun {
    direction: vec3<f32>,
    // Illuminance.
    color: vec3<f32>,
    index: u32,
}

// The brightest directional light that is up.
fn main_sun(position: vec3<f32>) -> Sun {
    var sun = Sun(vec3(0.0, 1.0, 0.0), vec3(0.0), 0u);
    var brightest = 0.0;
    for (var i = 0u; i < lights.n_directional_lights; i++) {
        let direction = lights.directional_lights[i].direction_to_light;
        let brightness = dot(lights.directional_lights[i].color.rgb, LUMINANCE) * smoothstep(-0.2, 0.0, direction.y);
        if brightness > brightest {
            brightest = brightness;
            sun = Sun(direction, vec3(0.0), i);
        }
    }
    sun.color = sunlight(sun.index, position) * f32(brightest > 0.0);
    return sun;
}

// What is left of a directional light after Bevy's atmosphere.
fn sunlight(index: u32, position: vec3<f32>) -> vec3<f32> {
    var color = lights.directional_lights[index].color.rgb * view.exposure;
    @if(ATMOSPHERE) {
        let from_core = clamp_to_surface(atmosphere, (atmosphere.world_to_atmosphere * vec4(position, 1.0)).xyz);
        let radius = length(from_core);
        let rise = dot(lights.directional_lights[index].direction_to_light, from_core) / radius;
        let disc = lights.directional_lights[index].sun_disk_angular_size;
        color *= sample_transmittance_lut(radius, rise) * calculate_visible_sun_ratio(atmosphere, radius, rise, disc);
    }
    return color;
}

// How much more air there is along a ray than straight up.
fn air_mass(rise: f32) -> f32 {
    return 1.07 / (max(rise, 0.0) + 0.07);
}

// The light that the sky has to scatter. A light that the game has tinted is only partly heeded,
// since the air reddens it here.
fn daylight(sun: Sun) -> vec3<f32> {
    return mix(vec3(dot(sun.color, LUMINANCE)), sun.color, 0.25) * smoothstep(-0.2, 0.05, sun.direction.y);
}

fn cloudlight(sun: Sun) -> vec3<f32> {
    return daylight(sun) * exp(-(RAYLEIGH + OZONE) * 0.45 * (air_mass(sun.direction.y) - 1.0));
}

// Single scattering in a flat atmosphere, brightened for the orders that are left out.
fn clear_sky(direction: vec3<f32>, sun: Sun) -> vec3<f32> {
    let toward = dot(direction, sun.direction);
    let rayleigh = 0.085 * (1.0 + 0.5 * toward * toward);
    let spread = 1.64 - 1.6 * toward;
    let haze = 0.03 / (spread * sqrt(spread));
    let scattered = (RAYLEIGH * rayleigh + HAZE * haze) / (RAYLEIGH + HAZE);
    let mass = air_mass(direction.y);
    // The low sky is lit through the most air.
    let low = saturate(mass / 9.0) * (0.6 + 0.4 * toward);
    let lit = exp(-(RAYLEIGH * mix(0.12, 0.95, low) + OZONE * 1.3) * (air_mass(sun.direction.y) - 1.0));
    return daylight(sun) * lit * scattered * (1.0 - exp(-(RAYLEIGH + HAZE) * mass * 0.6)) * 1.6;
}

// `blur` is in radians. The alpha is how much of what lies beyond the clouds shows.
fn sky(direction: vec3<f32>, sun: Sun, cloud_cover: f32, blur: f32) -> vec4<f32> {
    let rise = max(direction.y, 0.0);
    let slant = 1.0 / (rise + 0.11);
    // Rough water mirrors scattered clouds as a faint haze, and not as blotches.
    let blurred = smoothstep(0.01, 0.06, blur);
    var shape = 0.5;
    if blurred < 1.0 {
        let at = direction.xz * slant;
        let footprint = blur * slant * slant;
        shape = mix(pattern(at, 9.0, footprint).a * 0.76 + pattern(askew(at), 1.3, footprint).a * 0.24, shape, blurred);
    }
    let thickness = shape - mix(0.72, 0.12, cloud_cover);
    let hazed = mix(smoothstep(0.0, 0.16, rise), 1.0, cloud_cover * cloud_cover * cloud_cover);
    let cover = mix(smoothstep(0.0, 0.13, thickness), cloud_cover * cloud_cover * cloud_cover, blurred) * hazed;

    let toward = max(dot(direction, sun.direction), 0.0);
    let shade = mix(0.55 * cloud_cover, saturate(thickness * 1.7 - 0.1), smoothstep(0.0, 0.12, rise));
    let rim = 1.0 + 1.5 * pow(toward, 12.0) * (1.0 - shade);
    let cloud = mix(cloudlight(sun) * 0.2 * rim, daylight(sun) * vec3(0.018, 0.022, 0.03), sqrt(shade * (2.0 - shade)));
    return vec4(mix(clear_sky(direction, sun), cloud, cover) + 0.15 * ambient(), 1.0 - cover);
}

// The mean radiance of the whole sky.
fn skylight(sun: Sun, cloud_cover: f32) -> vec3<f32> {
    let clear = daylight(sun) * vec3(0.017, 0.032, 0.06) * saturate(0.4 + 1.5 * sun.direction.y);
    return mix(clear, cloudlight(sun) * vec3(0.042, 0.046, 0.054), cloud_cover) + ambient();
}

fn ambient() -> vec3<f32> {
    return lights.ambient_color.rgb * view.exposure;
}
