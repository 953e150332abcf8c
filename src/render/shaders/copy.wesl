// The two full-screen passes around the water's: copying the backdrop, and writing motion vectors.

import bevy_pbr::prepass::bindings::PreviousViewUniforms;
import bevy_render::view::{View, frag_coord_to_ndc};

@if(MULTISAMPLED)
@group(0) @binding(0) var depth: texture_multisampled_2d<f32>;
@else
@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;

fn first_depth(pixel: vec2<f32>) -> f32 {
    @if(MULTISAMPLED)
        return textureLoad(depth, vec2<i32>(pixel), 0).x;
    @else
        return textureSampleLevel(depth, nearest, pixel / vec2<f32>(textureDimensions(depth)), 0.0).x;
}

@if(MOTION && MULTISAMPLED)
@group(0) @binding(2) var motion: texture_multisampled_2d<f32>;
@elif(MOTION)
@group(0) @binding(2) var motion: texture_2d<f32>;
@else
@group(0) @binding(2) var color: texture_2d<f32>;
@if(MOTION)
@group(0) @binding(3) var<uniform> view: View;
@if(MOTION)
@group(0) @binding(4) var<uniform> previous_view: PreviousViewUniforms;

@if(MOTION)
@fragment
fn fragment(@builtin(position) fragment: vec4<f32>) -> @location(0) vec2<f32> {
    let moved = textureLoad(motion, vec2<i32>(fragment.xy), 0);
    if moved.w == 0.0 {
        discard;
    }
    let ndc = frag_coord_to_ndc(vec4(fragment.xy, first_depth(fragment.xy), 1.0), view.main_pass_viewport);
    let seen = view.view_from_clip * vec4(ndc, 1.0);
    let position = view.world_from_view * (seen / seen.w);
    let now = view.unjittered_clip_from_world * position;
    let before = previous_view.unjittered_clip_from_world * (position - vec4(moved.xyz, 0.0));
    return (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
}

struct Backdrop {
    @location(0) color: vec4<f32>,
    // The depths of the nearest and the furthest sample.
    @location(1) depths: vec2<u32>,
}

@if(!MOTION)
@fragment
fn fragment(@builtin(position) fragment: vec4<f32>) -> Backdrop {
    let texel = vec2<i32>(fragment.xy);
    // If the depth cannot be read, every pixel counts as sky.
    var depths = vec2(first_depth(fragment.xy) * f32(constants::SAMPLES > 0));
    @if(MULTISAMPLED) {
        for (var i = 1; i < constants::SAMPLES; i++) {
            let other = textureLoad(depth, texel, i).x;
            depths = vec2(max(depths.x, other), min(depths.y, other));
        }
    }
    return Backdrop(min(textureLoad(color, texel, 0), vec4(6e4)), bitcast<vec2<u32>>(depths));
}
