//! The procedural sky that the water reflects, and the dome that draws it behind the scene.

use bevy::{
    camera::visibility::RenderLayers, light::Skybox, material::OpaqueRendererMethod,
    pbr::AtmosphereSettings, prelude::*, render::render_resource::AsBindGroup, shader::ShaderRef,
};

use super::{
    overlay::{self, Overlay, Overlays},
    patterns::Patterns,
    shaders::shader,
};
use crate::{body::Body, mesh::Cameras, settings::check, stream::ImageStreams};

/// The sky that water mirrors where there is no environment map. It follows the scene's brightest
/// `DirectionalLight`, from noon to dusk.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct WaterSky {
    /// From a clear sky at 0 to an overcast one at 1, which hides the sun's glitter.
    pub cloud_cover: f32,
    /// Whether it is also drawn behind the scene.
    pub background: SkyBackground,
}

/// When the [`WaterSky`] is drawn behind the scene.
///
/// It never is for a camera with a `Skybox`, an atmosphere or a clear colour of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub enum SkyBackground {
    /// Over endless water, for as long as the game leaves `ClearColor` at Bevy's dark grey.
    #[default]
    Auto,
    /// With any water or none.
    Always,
    /// The clear colour shows.
    Never,
}

impl Default for WaterSky {
    fn default() -> Self {
        Self { cloud_cover: 0.3, background: SkyBackground::Auto }
    }
}

impl WaterSky {
    pub(super) fn cover(&self) -> f32 {
        if self.cloud_cover > 0.0 { self.cloud_cover.min(1.0) } else { 0.0 }
    }
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(crate) struct Dome {
    #[texture(0)]
    #[sampler(1)]
    patterns: Handle<Image>,
    /// A `Vec4`, because WebGL2 needs uniforms of 16 bytes.
    #[uniform(2)]
    cloud_cover: Vec4,
}

impl Material for Dome {
    fn vertex_shader() -> ShaderRef {
        shader("dome.wesl").into()
    }

    fn fragment_shader() -> ShaderRef {
        shader("dome.wesl").into()
    }

    fn opaque_render_method(&self) -> OpaqueRendererMethod {
        OpaqueRendererMethod::Forward
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }
}

/// Spawns, updates or despawns the sky dome, as the settings ask.
pub(crate) fn spawn_dome(
    mut commands: Commands,
    (sky, clear_color, bodies): (Res<WaterSky>, Res<ClearColor>, Query<&Body>),
    dome: Option<Single<(Entity, &MeshMaterial3d<Dome>)>>,
    (mut meshes, mut domes): (ResMut<Assets<Mesh>>, ResMut<Assets<Dome>>),
    (mut patterns, mut images): (ResMut<Patterns>, ImageStreams),
) -> Result {
    let is_wanted = match sky.background {
        SkyBackground::Auto => {
            clear_color.0 == ClearColor::default().0
                && bodies.iter().any(|body| body.basin().pose.is_endless())
        }
        background => background == SkyBackground::Always,
    };
    if sky.is_changed()
        && let Err(error) = check("cloud_cover", sky.cloud_cover, 0.0..=1.0)
    {
        error!("WaterSky: {error}");
    }
    let cloud_cover = Vec4::splat(sky.cover());
    let mut material = || patterns.get(&mut images).map(|patterns| Dome { patterns, cloud_cover });
    match dome.map(Single::into_inner) {
        Some((entity, _)) if !is_wanted => commands.entity(entity).despawn(),
        Some((_, dome)) if sky.is_changed() => domes.insert(dome, material()?)?,
        None if is_wanted => {
            let mesh = meshes.add(overlay::triangle());
            let material = MeshMaterial3d(domes.add(material()?));
            commands.spawn((Overlay::default(), Mesh3d(mesh), material, Visibility::Hidden));
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn choose(
    dome: Single<Entity, With<MeshMaterial3d<Dome>>>,
    sky: Res<WaterSky>,
    bodies: Query<(&Body, &InheritedVisibility, Option<&RenderLayers>), Without<Overlay>>,
    (cameras, own_skies): (Cameras, Query<(), Or<(With<Skybox>, With<AtmosphereSettings>)>>),
    mut overlays: Overlays,
) {
    let shown = cameras.active().filter_map(|view| {
        let (entity, drawn) = (view.entity, view.layers());
        let has_ocean = bodies.iter().any(|(body, visibility, layers)| {
            body.basin().pose.is_endless()
                && visibility.get()
                && drawn.intersects(layers.unwrap_or_default())
        });
        let is_open = matches!(view.camera.clear_color, ClearColorConfig::Default)
            && !own_skies.contains(entity);
        (is_open && (has_ocean || sky.background == SkyBackground::Always))
            .then_some((entity, drawn))
    });
    overlay::show(&mut overlays, *dome, shown);
}
