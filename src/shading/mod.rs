//! The water's own material: Bevy's standard one, with brighter crests and a sky to reflect.

use bevy::{
    asset::{AssetPath, embedded_asset, embedded_path},
    material::OpaqueRendererMethod,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};

use crate::{
    surface::{self, Surface, SurfaceMaterial},
    water::{Body, WaterLook, WaterSystems},
};

/// Gives water's 2% reflection at normal incidence, as Bevy's is `0.16 * reflectance²`.
const REFLECTANCE: f32 = 0.354;

pub(crate) fn plugin(app: &mut App) {
    embedded_asset!(app, "water.wgsl");
    app.add_plugins(MaterialPlugin::<WaterMaterial>::default())
        .add_systems(PostUpdate, shade.in_set(WaterSystems::Build).after(surface::build));
}

type WaterMaterial = ExtendedMaterial<StandardMaterial, WaterExtension>;

#[derive(Asset, AsBindGroup, Clone, Reflect)]
struct WaterExtension {
    /// At the mean level, and its gain for each metre above. Four floats, as WebGL2 demands.
    #[uniform(100)]
    brightness: Vec4,
}

impl MaterialExtension for WaterExtension {
    fn fragment_shader() -> ShaderRef {
        AssetPath::from_path_buf(embedded_path!("water.wgsl")).with_source("embedded").into()
    }
}

fn material(look: &WaterLook) -> WaterMaterial {
    let opaque =
        look.color.is_fully_opaque() && look.near_color.is_none_or(|color| color.is_fully_opaque());
    WaterMaterial {
        base: StandardMaterial {
            perceptual_roughness: look.roughness,
            reflectance: REFLECTANCE,
            unlit: !look.lit,
            alpha_mode: if opaque { AlphaMode::Opaque } else { AlphaMode::Blend },
            double_sided: true,
            cull_mode: None,
            // The G-buffer has no room for the sky's reflection.
            opaque_render_method: OpaqueRendererMethod::Forward,
            ..default()
        },
        extension: WaterExtension {
            brightness: Vec4::new(look.brightness, look.crest_brightness, 0.0, 0.0),
        },
    }
}

/// On a mesh entity: the look that its material was made from.
#[derive(Component)]
struct Shaded(WaterLook);

fn shade(
    mut commands: Commands,
    bodies: Query<(&Body, &Surface), Without<SurfaceMaterial>>,
    shaded: Query<&Shaded>,
    mut materials: ResMut<Assets<WaterMaterial>>,
) {
    for (body, surface) in &bodies {
        let look = &body.settings.look;
        if !shaded.get(surface.entity).is_ok_and(|shaded| shaded.0 == *look) {
            commands
                .entity(surface.entity)
                .try_insert((Shaded(look.clone()), MeshMaterial3d(materials.add(material(look)))));
        }
    }
}
