// The underwater pass: absorption and in-scattering, for each pixel whose ray starts under water.
//
// The surface is drawn over this, and does the same for itself. So this need be right only where a
// ray meets no surface, and such a ray ends on the side where it starts. So its end decides wherever
// its start is too near the surface to tell, and the waterline has no gap.

import bevy_pbr::render::mesh_view_bindings::view;
import package::{
    backdrop::{FAR, compose, depths_at, seen_at},
    bindings::{Diver, body_from_world, water},
    environment::{UP, surroundings},
    screen::{clip_of, cover_screen, offset_at, ray_through},
    sky::main_sun,
    stencils::coverage,
    volume::{downwelling, inscatter, is_masked, submerged_light, transmittance},
};

// Metres over which the estimate of the surface blends from the diver's plane to the mean level.
const PLANE_REACH = 3.0;

struct FragmentOutput {
    @location(0) color: vec4<f32>,
    @if(MOTION_VECTOR_PREPASS)
    @location(1) motion: vec4<f32>,
    @if(ATMOSPHERE)
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@location(0) corner: vec3<f32>) -> @builtin(position) vec4<f32> {
    return cover_screen(corner.xy);
}

fn own_lens() -> Diver {
    var lens = water.divers[0];
    for (var i = 1u; i < water.diver_count; i++) {
        if distance(water.divers[i].eye, view.world_position) < distance(lens.eye, view.world_position) {
            lens = water.divers[i];
        }
    }
    return lens;
}

@fragment
fn fragment(@builtin(position) fragment: vec4<f32>) -> FragmentOutput {
    let pixel = fragment.xy;
    let lens = own_lens();
    let ray = ray_through(pixel);
    let start = offset_at(pixel, 1.0);
    let above = dot(lens.normal, start + UP * (view.world_position.y - lens.surface_height));
    let local = body_from_world(view.world_position.xz + start.xz) + water.body_offset - water.centre;
    let scene_depth = depths_at(pixel).x;
    let seen = seen_at(pixel, scene_depth);
    let path = seen.offset - start;
    let far = saturate(length(path) / PLANE_REACH);
    let end_above = mix(above + dot(lens.normal, path), view.world_position.y + seen.offset.y - water.level, far);
    let is_dry = above + lens.tolerance * clamp(end_above / (0.02 + 0.5 * far * water.significant_height), -1.0, 1.0) > 0.0;
    let is_anothers = water.diver_count == 0u || distance(lens.eye, view.world_position) > 0.1;
    let is_outside = any(abs(local) > water.half_size) || coverage(view.world_position + start, vec2(0.0), vec2(0.0)) == 0.0;
    if is_anothers || is_dry || is_outside || is_masked(view.world_position + start) {
        discard;
    }

    let heading = body_from_world(ray.xz);
    let to_edges = (water.half_size - local * sign(heading)) / max(abs(heading), vec2(1e-6));
    // With no depth, everything is put at the distance that absorbs half of the green light.
    @if(BLIND)
        let reach = 0.7 / water.extinction.g;
    @else
        let reach = select(length(path), FAR, seen.is_sky);
    let metres = min(reach, min(to_edges.x, to_edges.y));
    let depth = max(-above, 0.0);
    // Under a wave, a ray can rise above the level without leaving the water.
    let course = vec3(ray.x, min(ray.y, depth / max(metres, 1e-3)), ray.z);

    let sun = main_sun(view.world_position);
    let skylight = surroundings(UP, 1.0, sun, pixel, view.world_position).mean;
    let glow = water.color * downwelling(sun, skylight, 1.0);
    let seen_depth = clamp(depth - ray.y * min(reach, length(path)), 0.0, 200.0);
    let passed = seen.color * transmittance(metres) * submerged_light(seen.offset, seen_depth, sun, skylight, pixel);

    var out: FragmentOutput;
    out.color = vec4(compose(inscatter(glow, depth, course, metres), passed, pixel, view.world_position, false), 1.0);
    @if(ATMOSPHERE) {
        // Bevy adds the sky wherever there is no depth, and haze where there is much.
        let far_off = clip_of(ray * 200.0);
        out.depth = max(scene_depth, far_off.z / far_off.w);
    }
    return out;
}
