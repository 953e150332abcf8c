import bevy_pbr::render::{mesh_functions, mesh_view_bindings::view, view_transformations::position_world_to_clip};
import package::surface::{FragmentOutput, VertexOutput, read_surface, shade};

// A depth bias, as a share of the distance to the camera.
const NEARER = 0.002;

// What 1 stands for in the attribute that `local.rs` writes.
const MAX_SLOPE = 8.0;
const MAX_SPEED = 64.0;

struct Vertex {
    @builtin(instance_index) instance_index: u32,
    @location(0) position: vec3<f32>,
    @if(VERTEX_NORMALS)
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(5) color: vec4<f32>,
    @if(SURF)
    @location(8) extras: vec4<f32>,
    @if(RIVER)
    @location(9) extras: vec4<f32>,
    @if(LOCAL)
    @location(10) modifiers: vec3<u32>,
    @if(PREVIOUS_POSITION)
    @location(constants::PREVIOUS_POSITION) previous_position: vec3<f32>,
}

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    let world_from_local = mesh_functions::get_world_from_local(in.instance_index);
    var out: VertexOutput;
    out.world_position = (world_from_local * vec4(in.position, 1.0)).xyz;
    out.position = position_world_to_clip(out.world_position);
    @if(EXTRAS)
        out.extras = in.extras;
    @if(RIVER) {
        // Where this surface overlaps another body's, it must win the depth test, until it has faded out.
        let nearer = position_world_to_clip(mix(out.world_position, view.world_position, NEARER * saturate(20.0 * in.extras.w)));
        out.position.z = nearer.z / nearer.w * out.position.w;
    }
    out.offset = out.world_position - view.world_position;
    out.uv = in.uv;
    out.color = in.color;
    var normal = vec3(0.0, 1.0, 0.0);
    @if(LOCAL) {
        let slope = MAX_SLOPE * unpack2x16snorm(in.modifiers.x);
        normal = normalize(vec3(-slope.x, 1.0, -slope.y));
        out.modifiers = vec4(MAX_SPEED * unpack2x16snorm(in.modifiers.y), unpack2x16snorm(in.modifiers.z));
    }
    @if(VERTEX_NORMALS)
        normal = in.normal;
    out.world_normal = (world_from_local * vec4(normal, 0.0)).xyz;
    @if(PREVIOUS_POSITION) {
        let before = mesh_functions::get_previous_world_from_local(in.instance_index) * vec4(in.previous_position, 1.0);
        out.motion = out.world_position - before.xyz;
    }
    return out;
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    return shade(in, is_front, read_surface(in));
}
