import bevy_pbr::render::{
    forward_io::Vertex,
    mesh_functions::{get_world_from_local, mesh_position_local_to_clip},
};

@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> phases: vec4<f32>;

struct Varyings {
    @builtin(position) clip: vec4<f32>,
    @location(0) color: vec4<f32>,
    @location(1) height: f32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let x = in.position.x;
    let z = in.position.z;
    let y = 0.25 * sin(1.3 * x + phases.x)
        + 0.15 * sin(2.1 * z + phases.y)
        + 0.08 * sin(3.7 * (x + z) + phases.z);
    let world_from_local = get_world_from_local(in.instance_index);
    return Varyings(mesh_position_local_to_clip(world_from_local, vec4(x, y, z, 1.0)), in.color, y);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    return vec4(in.color.rgb * (0.8 + in.height), 1.0);
}
