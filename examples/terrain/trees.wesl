import bevy_pbr::render::{
    forward_io::VertexOutput,
    mesh_functions::get_tag,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
};

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var<storage, read> colors: array<vec4<f32>>;

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    var input = pbr_input_from_standard_material(in, is_front);
    input.material.base_color = colors[get_tag(in.instance_index)];
    return main_pass_post_lighting_processing(input, apply_pbr_lighting(input));
}
