// Draws the procedural sky behind the scene.

import bevy_pbr::render::mesh_view_bindings::view;
import package::{
    screen::{cover_screen, develop, ray_through},
    sky::{main_sun, sky},
};

@group(constants::MATERIAL_BIND_GROUP) @binding(2) var<uniform> cloud_cover: vec4<f32>;

// The cosine of the sun's angular radius. The disc is drawn at twice its real size.
const SUN_RADIUS = 0.99996;

@vertex
fn vertex(@location(0) corner: vec3<f32>) -> @builtin(position) vec4<f32> {
    return cover_screen(corner.xy);
}

@fragment
fn fragment(@builtin(position) fragment: vec4<f32>) -> @location(0) vec4<f32> {
    let ray = ray_through(fragment.xy);
    let sun = main_sun(view.world_position);
    // Below the horizon there are no clouds to look up.
    let blur = select(1.0 / (view.clip_from_view[1].y * view.main_pass_viewport.w), 1.0, ray.y < 0.0);
    let behind = sky(ray, sun, cloud_cover.x, blur);
    let from_sun = (1.0 - dot(ray, sun.direction)) / (1.0 - SUN_RADIUS);
    let disc = 8.0 * (1.0 - smoothstep(0.8, 1.2, from_sun)) + 0.35 / (1.0 + 0.25 * from_sun);
    let light = behind.rgb + sun.color * disc * behind.a * behind.a;
    // Fog thins with height, and hides the horizon as it hides the water there.
    let fogged = view.world_position + ray * (60.0 / (max(ray.y, 0.0) + 0.002));
    return vec4(develop(light, fragment.xy, fogged, true), 1.0);
}
