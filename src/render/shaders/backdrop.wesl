// Screen-space refraction and reflection, from the copy of the opaque scene.

import bevy_pbr::render::{mesh_view_bindings::view, pbr_functions::apply_fog};
import package::{
    bindings::{backdrop_color, backdrop_depth},
    screen::{clip_of, develop, offset_at, screen_of},
};

const HALVINGS = 4;

// The length of the ray march's first step, in pixels.
const FIRST_STEP = 2.0;

// Stands for the distance to the sky, in metres.
const FAR: f32 = 1e5;

struct Seen {
    color: vec3<f32>,
    // The position relative to the camera.
    offset: vec3<f32>,
    is_sky: bool,
}

fn texel_of(pixel: vec2<f32>) -> vec2<i32> {
    let viewport = view.main_pass_viewport;
    return vec2<i32>(clamp(pixel, viewport.xy, viewport.xy + viewport.zw - 0.5));
}

// The nearest and the furthest of a pixel's samples.
fn depths_at(pixel: vec2<f32>) -> vec2<f32> {
    return bitcast<vec2<f32>>(textureLoad(backdrop_depth, texel_of(pixel), 0).xy);
}

fn seen_at(pixel: vec2<f32>, depth: f32) -> Seen {
    return Seen(textureLoad(backdrop_color, texel_of(pixel), 0).rgb, offset_at(pixel, depth), depth == 0.0);
}

// What the surface at `fragment` shows of the far side, where its waves bend the ray by `bend`.
//
// The bent ray counts only if it ends beyond the surface and on the far side of the water, so nothing
// that stands in front is dragged in. `side` is 1 from above, and -1 from below.
fn refracted(fragment: vec3<f32>, offset: vec3<f32>, behind: f32, bend: vec3<f32>, side: f32) -> Seen {
    var reach = min(0.5 * length(offset), 4.0);
    if behind > 0.0 {
        reach = min(distance(offset_at(fragment.xy, behind), offset), reach);
    }
    let shifted = screen_of(clip_of(offset + bend * reach)).xy;
    var pixel = fragment.xy;
    var depth = behind;
    if distance(shifted, pixel) > 0.5 {
        pixel = shifted;
        depth = depths_at(pixel).x;
    }
    // Open water, with nothing in it either way.
    if max(depth, behind) == 0.0 {
        return Seen(vec3(0.0), offset - vec3(0.0, side * FAR, 0.0), true);
    }
    let is_bent = depth < fragment.z && (offset_at(pixel, depth).y - offset.y) * side < 0.0;
    return seen_at(select(fragment.xy, pixel, is_bent), select(behind, depth, is_bent));
}

struct Mirrored {
    color: vec3<f32>,
    // Confidence in the hit, from 0 for a miss to 1.
    trust: f32,
    // The vector from the surface to the hit.
    path: vec3<f32>,
}

// Marches a reflected ray from the surface, in screen space.
fn mirrored(fragment: vec3<f32>, offset: vec3<f32>, direction: vec3<f32>, steps: i32) -> Mirrored {
    // A ray toward the camera stops short of it.
    let start = clip_of(offset);
    let along = clip_of(offset + direction) - start;
    let reach = select(3e3, min(-0.9 * start.w / along.w, 3e3), along.w < 0.0);
    var path = screen_of(start + along * reach) - fragment;
    let viewport = view.main_pass_viewport;
    let room = select(fragment.xy - viewport.xy, viewport.xy + viewport.zw - fragment.xy, path.xy > vec2(0.0));
    let fits = room / max(abs(path.xy), vec2(1e-3));
    path *= min(min(fits.x, fits.y), 1.0);

    // Steps grow geometrically, so small near objects are hit as reliably as large far ones.
    var at = min(FIRST_STEP / max(length(path.xy), 1e-3), 0.1);
    let growth = pow(at, -1.0 / f32(steps - 1));
    var before = 0.0;
    var after = -1.0;
    // Where the ray would have met something whose edge a step then passed.
    var grazed = -1.0;
    for (var step = 0; step < steps; step++) {
        let point = fragment + path * at;
        let depth = depths_at(point.xy).x;
        // Something far in front of the ray hides its path, and does not stop it.
        if depth > point.z && depth < 1.12 * max(fragment.z + path.z * before, point.z) {
            after = at;
            break;
        }
        let meets = (depth - fragment.z) / path.z;
        grazed = select(grazed, meets, depth > 0.0 && meets > at && meets < at * growth);
        before = at;
        at *= growth;
    }
    if max(after, grazed) < 0.0 {
        return Mirrored();
    }
    let edge = fragment + path * grazed;
    if grazed > 0.0 && grazed < select(2.0, before, after > 0.0) && abs(depths_at(edge.xy).x - edge.z) < 0.03 * edge.z {
        before = grazed;
        after = grazed;
    }
    if after < 0.0 {
        return Mirrored();
    }
    for (var halving = 0; halving < HALVINGS; halving++) {
        let middle = 0.5 * (before + after);
        let point = fragment + path * middle;
        if depths_at(point.xy).x > point.z { after = middle; } else { before = middle; }
    }
    let point = fragment + path * after;
    let seen = seen_at(point.xy, depths_at(point.xy).x);
    let astray = distance(seen.offset, offset_at(point.xy, point.z)) / (0.25 + 0.1 * length(seen.offset));
    let margin = min(point.xy - viewport.xy, viewport.xy + viewport.zw - point.xy) / viewport.zw;
    let is_this_side = (seen.offset.y - offset.y) * sign(direction.y) > -0.02;
    let trust = saturate(2.0 - 2.0 * astray) * saturate(margin.y * 14.0) * f32(is_this_side);
    return Mirrored(seen.color, trust, seen.offset - offset);
}

// Adds the water's own light to the light that it transmits from the backdrop.
//
// Without HDR the backdrop is already tonemapped, so it is added afterwards, and saturates as a
// tonemapper would. Either alone comes out as Bevy would draw it.
fn compose(own: vec3<f32>, passed: vec3<f32>, pixel: vec2<f32>, position: vec3<f32>, is_fogged: bool) -> vec3<f32> {
    var seen = passed;
    @if(DISTANCE_FOG) {
        if is_fogged {
            let fog = bevy_pbr::render::mesh_view_bindings::fog;
            seen *= apply_fog(fog, vec4(1.0), position, view.world_position, pixel).rgb
                - apply_fog(fog, vec4(0.0), position, view.world_position, pixel).rgb;
        }
    }
    let developed = develop(own, pixel, position, is_fogged);
    @if(TONEMAP_IN_SHADER)
        return developed + saturate(seen) * saturate(1.0 - developed);
    @else
        return developed + seen;
}
