// Clips the water to its own outline, and out of the spaces that exclude it.

import package::bindings::{Stencil, polygons, water};

const WIDTH = 1024u;

// A stencil's roles, after 0 for a space.
const OWN = 1u;
const OWN_AND_SOFT = 2u;

// How much of a pixel has water. `across` and `down` are the steps to the next pixels, in the world.
fn coverage(position: vec3<f32>, across: vec2<f32>, down: vec2<f32>) -> f32 {
    var covered = 1.0;
    for (var i = 0u; i < water.stencil_count; i++) {
        let stencil = water.stencils[i];
        let is_own = stencil.role >= OWN;
        if is_own || (position.y >= stencil.heights.x && position.y <= stencil.heights.y) {
            let turn = mat2x2(stencil.turn.xy, stencil.turn.zw);
            let edge = nearest_edge(stencil, turn * position.xz + stencil.offset);
            covered *= f32((edge.z > 0.0) == is_own);
            if stencil.role == OWN_AND_SOFT {
                let pixel = abs(dot(edge.xy, turn * across)) + abs(dot(edge.xy, turn * down));
                covered *= clamp(edge.z / max(pixel, 1e-12), 0.05, 1.0);
            }
        }
    }
    return covered;
}

// Returns the nearest edge's unit normal, and how far inside that edge the point is.
fn nearest_edge(stencil: Stencil, at: vec2<f32>) -> vec3<f32> {
    if stencil.kind == 0u {
        let inside = 1.0 - abs(at);
        return select(vec3(0.0, 1.0, inside.y), vec3(1.0, 0.0, inside.x), inside.x < inside.y);
    }
    if stencil.kind == 1u {
        return vec3(at / max(length(at), 1e-9), 1.0 - length(at));
    }
    let slab = texel(stencil.first + u32(clamp(at.y, 0.0, f32(stencil.slabs - 1u))));
    var side = -1.0;
    var nearest = vec2(1e9, 0.0);
    for (var i = slab.x; i < slab.y; i++) {
        let ends = bitcast<vec4<f32>>(texel(stencil.first + i));
        let start = ends.xy - at;
        let along = ends.zw - ends.xy;
        let is_crossed = (ends.y > at.y) != (ends.w > at.y) && (start.x * along.y > start.y * along.x) == (along.y > 0.0);
        side = select(side, -side, is_crossed);
        let way = start + along * saturate(-dot(start, along) / dot(along, along));
        nearest = select(nearest, way, dot(way, way) < dot(nearest, nearest));
    }
    let metres = max(length(nearest), 1e-9);
    return vec3(nearest / metres, side * metres);
}

fn texel(index: u32) -> vec4<u32> {
    return textureLoad(polygons, vec2(index % WIDTH, index / WIDTH), 0);
}
