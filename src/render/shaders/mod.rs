//! Embeds the shaders, each as the WESL module `bevy_swell::NAME`.

use bevy::{
    asset::{AssetPath, embedded_asset},
    prelude::*,
};

/// Keeps the shaders loaded, since an import does not load its module.
#[derive(Resource)]
struct Shaders(#[expect(dead_code, reason = "they are only held")] Vec<Handle<Shader>>);

pub(super) fn plugin(app: &mut App) {
    macro_rules! embed {
        ($($file:literal),* $(,)?) => {{
            $(embedded_asset!(app, "src/render/shaders", $file);)*
            [$($file),*]
        }};
    }
    let files = embed![
        "backdrop.wesl",
        "bindings.wesl",
        "copy.wesl",
        "dome.wesl",
        "environment.wesl",
        "flow.wesl",
        "patterns.wesl",
        "ripples.wesl",
        "screen.wesl",
        "sky.wesl",
        "stencils.wesl",
        "surface.wesl",
        "underwater.wesl",
        "volume.wesl",
        "wakes.wesl",
        "water.wesl"
    ];
    let server = app.world().resource::<AssetServer>();
    let handles = files.map(|file| server.load(shader(file)));
    app.insert_resource(Shaders(handles.into()));
}

/// The asset path of an embedded shader.
pub(super) fn shader(file: &str) -> AssetPath<'static> {
    format!("embedded://bevy_swell/{file}").into()
}
