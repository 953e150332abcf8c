import bevy_pbr::render::{
    mesh_view_bindings::view,
    pbr_functions::main_pass_post_lighting_processing,
    pbr_types::{STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, pbr_input_new},
};
import bevy_render::view::frag_coord_to_ndc;

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// A corner of the one triangle that covers the screen.
fn cover_screen(corner: vec2<f32>) -> vec4<f32> {
    return vec4(corner, 0.0, 1.0);
}

// The camera-relative position at a pixel and depth. World positions lose too much precision far
// from the origin.
fn offset_at(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let ndc = frag_coord_to_ndc(vec4(pixel, max(depth, 1e-9), 1.0), view.main_pass_viewport);
    let point = view.view_from_clip * vec4(ndc, 1.0);
    return (view.world_from_view * vec4(point.xyz / point.w, 0.0)).xyz;
}

fn clip_of(offset: vec3<f32>) -> vec4<f32> {
    return view.clip_from_view * vec4((view.view_from_world * vec4(offset, 0.0)).xyz, 1.0);
}

// Returns a pixel and a depth. Along a straight line they are linear in each other.
fn screen_of(clip: vec4<f32>) -> vec3<f32> {
    let ndc = clip.xyz / clip.w;
    return vec3((ndc.xy * vec2(0.5, -0.5) + 0.5) * view.main_pass_viewport.zw + view.main_pass_viewport.xy, ndc.z);
}

fn ray_through(pixel: vec2<f32>) -> vec3<f32> {
    return select(normalize(offset_at(pixel, 1.0)), -view.world_from_view[2].xyz, is_orthographic());
}

// Applies Bevy's fog if `is_fogged` and, for a camera without HDR, its tonemapping.
fn develop(light: vec3<f32>, pixel: vec2<f32>, position: vec3<f32>, is_fogged: bool) -> vec3<f32> {
    var input = pbr_input_new();
    input.frag_coord = vec4(pixel, 0.0, 1.0);
    input.world_position = vec4(position, 1.0);
    input.material.flags = select(0u, STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT, is_fogged);
    // Half floats end at 65,504.
    return main_pass_post_lighting_processing(input, vec4(clamp(light, vec3(0.0), vec3(3e3)), 1.0)).rgb;
}
