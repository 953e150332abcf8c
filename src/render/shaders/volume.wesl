// Light inside the water: absorbed, scattered, and focused by the waves.

import bevy_pbr::render::mesh_view_bindings::view;
import bevy_render::maths::PI;
import package::{
    bindings::{body_from_world, hull_bottoms, water},
    environment::{INDEX, sun_shadow},
    patterns::{askew, pattern, repeating},
    sky::Sun,
};

// The direction toward the sun from under flat water.
fn sun_from_below(sun: Sun) -> vec3<f32> {
    let sideways = sun.direction.xz / INDEX;
    return vec3(sideways.x, sqrt(1.0 - dot(sideways, sideways)), sideways.y);
}

// Downwelling light: the radiance of a level, white surface just under the water.
fn downwelling(sun: Sun, skylight: vec3<f32>, shadow: f32) -> vec3<f32> {
    return skylight + sun.color * (saturate(sun.direction.y) * shadow / PI);
}

// The share of the light at the surface that reaches `depth` metres.
fn reaching(depth: f32) -> vec3<f32> {
    // Most scattered light carries on down.
    return exp(-0.6 * water.extinction * max(depth, 0.0));
}

fn transmittance(metres: f32) -> vec3<f32> {
    return exp(-water.extinction * metres);
}

// The glow of `metres` of water along `direction`, from a point `depth` down. Deep water seen from the
// surface has the colour `glow`.
fn inscatter(glow: vec3<f32>, depth: f32, direction: vec3<f32>, metres: f32) -> vec3<f32> {
    // The light falls off with depth as the view does with distance, so the two share an exponential.
    let rate = 1.0 - 0.6 * direction.y;
    return glow * reaching(depth) * (1.0 - transmittance(metres * rate)) * (1.3 / rate);
}

// What the water does to the light on a point `depth` metres down, which Bevy lit as if it were dry.
fn submerged_light(offset: vec3<f32>, depth: f32, sun: Sun, skylight: vec3<f32>, pixel: vec2<f32>) -> vec3<f32> {
    let position = view.world_position + offset;
    let to_sun = sun_from_below(sun);
    let at = body_from_world(position.xz + to_sun.xz * (depth / to_sun.y)) + water.body_offset;
    // The sun's disc blurs the pattern as it goes down, and distance does on screen.
    let footprint = 0.006 * depth * (1.0 + water.significant_height) + 2.0 * length(offset) / (view.clip_from_view[1].y * view.main_pass_viewport.w);
    let sway = pattern(at + vec2(16.0, 0.0) * water.cycle, 16.0, max(footprint, 0.6)).ba - 0.5;
    let first = pattern(at + 0.6 * sway + vec2(8.0, 4.0) * water.cycle, 4.0, footprint).r;
    let second = pattern(askew(at) - 0.4 * sway - vec2(4.0, 6.0) * water.cycle, 2.0, footprint).r;
    // Each caustic pattern has a mean of a quarter. Two that slide over each other seem to shimmer in place.
    let focus = 2.6 * first + 1.4 * second - 1.0;

    let direct = dot(sun.color, vec3(saturate(sun.direction.y) / PI));
    let sunny = direct / (direct + dot(skylight, vec3(1.0)) + 1e-6) * sun_shadow(sun.index, pixel, position);
    let strength = water.caustics * sunny * smoothstep(0.0, 0.7, depth) * exp(-0.06 * depth * (1.0 + 2.0 * water.significant_height));
    return reaching(depth) * max(1.0 + strength * focus, 0.0);
}

// Whether a hull keeps the water from a point.
fn is_masked(position: vec3<f32>) -> bool {
    var is_inside = false;
    for (var i = 0u; i < water.hull_count; i++) {
        let at = vec4(position, 1.0) * water.hulls[i].mask_from_world;
        if all(at > vec3(0.0)) && all(at < vec3(1.0)) {
            is_inside |= at.y > textureSampleLevel(hull_bottoms, repeating, at.xz, water.hulls[i].layer, 0.0).r;
        }
    }
    return is_inside;
}
