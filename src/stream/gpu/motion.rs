//! Motion vectors for edited positions: Bevy's prepass shader, given each vertex's last position.

use bevy::{
    asset::uuid_handle, mesh::VertexBufferLayout, prelude::*, render::render_resource::VertexState,
    shader::ShaderDefVal,
};

/// A vertex shader with this definition gets each vertex's last position, at the location that is
/// defined as `PREVIOUS_POSITION`.
pub(crate) const WANTS_PREVIOUS_POSITION: &str = "WANTS_PREVIOUS_POSITION";

const STOCK_SHADER: &str = "embedded://bevy_pbr/prepass/prepass.wesl";
const SHADER: Handle<Shader> = uuid_handle!("5c1f4be0-92a7-4d0e-b7a3-3e8f61c4d92b");

/// Text replacements in Bevy's shader, so that there is no copy of it to maintain. `prev_vertex`
/// differs from `vertex_no_morph` by last frame's morph targets.
const EDITS: [(&str, &str); 2] = [
    (
        "fn vertex(vertex_no_morph: Vertex)",
        "fn vertex(vertex_no_morph: Vertex, @location(constants::PREVIOUS_POSITION) previous_position: vec3<f32>)",
    ),
    (
        "vec4<f32>(prev_vertex.position, 1.0)",
        "vec4<f32>(previous_position + (prev_vertex.position - uncompressed_vertex_no_morph.position), 1.0)",
    ),
];

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        First,
        edit_shader.run_if(|shaders: Res<Assets<Shader>>| !shaders.contains(&SHADER)),
    );
}

fn edit_shader(mut shaders: ResMut<Assets<Shader>>, server: Res<AssetServer>) -> Result {
    let Some(stock) =
        server.get_handle::<Shader>(STOCK_SHADER).and_then(|handle| shaders.get(&handle))
    else {
        return Ok(());
    };
    let mut source = stock.source.as_str().to_owned();
    if EDITS.iter().all(|(from, _)| source.contains(from)) {
        source = EDITS.iter().fold(source, |source, (from, to)| source.replace(from, to));
    } else {
        error!("Bevy's prepass shader is not as expected, so streamed edits get no motion vectors");
    }
    // Its imports are relative to Bevy's package, so the copy must be a module of that.
    let copy = Shader::from_wesl(source, "embedded://bevy_pbr/prepass/bevy_swell_streamed.wesl");
    Ok(shaders.insert(&SHADER, copy)?)
}

/// Adds a slot for the previous positions, if the shader asks or is Bevy's prepass writing motion.
pub(super) fn patch(vertex: &mut VertexState, location: u32, is_stock_prepass: bool) -> bool {
    let flag = if is_stock_prepass { "MOTION_VECTOR_PREPASS" } else { WANTS_PREVIOUS_POSITION };
    if !vertex.shader_defs.contains(&flag.into()) {
        return false;
    }
    // Copies the layout of the positions' slot, since they may have any format.
    let is_positions = |buffer: &&VertexBufferLayout| {
        buffer.attributes.iter().any(|attribute| attribute.shader_location == 0)
    };
    let Some(mut previous) = vertex.buffers.iter().find(is_positions).cloned() else {
        return false;
    };
    previous.attributes.truncate(1);
    previous.attributes[0].shader_location = location;
    vertex.buffers.push(previous);
    vertex.shader_defs.push(ShaderDefVal::UInt("PREVIOUS_POSITION".into(), location));
    if is_stock_prepass {
        vertex.shader = SHADER;
    }
    true
}
