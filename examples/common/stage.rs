//! The camera, the sun and the sky, as the flags ask.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{Exposure, Hdr},
    light::{
        Atmosphere, AtmosphereEnvironmentMapLight, CascadeShadowConfigBuilder,
        atmosphere::ScatteringMedium, light_consts::lux,
    },
    pbr::AtmosphereSettings,
    post_process::bloom::Bloom,
    prelude::*,
    render::renderer::RenderAdapterInfo,
};
use bevy_swell::{SkyBackground, prelude::*};

use crate::orbit::Orbit;

#[derive(clap::Args, Clone)]
pub struct Stage {
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    eye: Option<[f32; 3]>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true)]
    focus: Option<[f32; 3]>,
    /// Raise both by the height of the water at the camera
    #[arg(long)]
    afloat: bool,
    /// Its vertical field of view, in degrees
    #[arg(long, default_value_t = 45, value_parser = clap::value_parser!(u8).range(1..180))]
    fov: u8,
    /// The sun's degrees above the horizon, and to the right of -z
    #[arg(long, value_name = "UP,RIGHT", default_value = "42,25", value_parser = numbers::<2>, allow_hyphen_values = true)]
    sun: [f32; 2],
    /// The share of the sky that is cloud
    #[arg(long, default_value_t = 0.3, value_parser = share)]
    clouds: f32,
    /// Use Bevy's atmosphere in place of the water's own sky
    #[arg(long)]
    atmosphere: bool,
    /// Use temporal anti-aliasing in place of multisampling
    #[arg(long)]
    taa: bool,
}

/// A scene's own view of itself, and how many metres across it is.
pub struct Framing {
    pub eye: Vec3,
    pub focus: Vec3,
    pub span: f32,
}

impl Stage {
    pub fn set(&self, app: &mut App, Framing { eye, focus, span }: Framing) {
        let world = app.world_mut();
        world.insert_resource(WaterSky {
            cloud_cover: self.clouds,
            background: SkyBackground::Always,
        });
        let [up, right] = self.sun.map(f32::to_radians);
        // The air reddens a low sun, and cloud dims it.
        let color = Color::srgb(1.0, 0.45, 0.2)
            .mix(&Color::srgb(1.0, 0.97, 0.92), (up / 0.4).clamp(0.0, 1.0));
        let sun = match self.atmosphere {
            true => DirectionalLight { illuminance: lux::RAW_SUNLIGHT, ..default() },
            false => DirectionalLight {
                color,
                illuminance: 12_000.0 - 5000.0 * self.clouds.powi(3),
                ..default()
            },
        };
        world.spawn((
            DirectionalLight { shadow_maps_enabled: self.clouds < 0.8, ..sun },
            CascadeShadowConfigBuilder {
                num_cascades: 1,
                minimum_distance: 0.0,
                maximum_distance: span,
                ..default()
            }
            .build(),
            Transform::from_rotation(Quat::from_euler(
                EulerRot::YXZ,
                std::f32::consts::PI - right,
                -up,
                0.0,
            )),
        ));
        let skylight = if self.atmosphere { 0.0 } else { 200.0 + 900.0 * up.sin().max(0.0) };
        world.insert_resource(GlobalAmbientLight {
            color: Color::srgb(0.8, 0.9, 1.0),
            brightness: skylight,
            ..default()
        });

        let (eye, focus) = (self.eye.map_or(eye, Vec3::from), self.focus.map_or(focus, Vec3::from));
        let (back, distance) = (eye - focus).normalize_and_length();
        let orbit = Orbit {
            focus,
            distance,
            angles: Vec2::new(back.x.atan2(back.z), back.y.asin()),
            button: MouseButton::Left,
        };
        let lens = PerspectiveProjection {
            fov: f32::from(self.fov).to_radians(),
            near: (span / 200.0).min(0.1),
            ..default()
        };
        let air = self
            .atmosphere
            .then(|| Atmosphere::earth(world.add_asset(ScatteringMedium::default())));
        let mut camera = world.spawn((orbit, Projection::from(lens), Hdr));
        if self.taa {
            camera.insert((TemporalAntiAliasing::default(), Msaa::Off));
        }
        if let Some(air) = air {
            camera.insert((
                AtmosphereSettings::default(),
                AtmosphereEnvironmentMapLight::default(),
                Exposure { ev100: 13.0 },
            ));
            world.spawn(air);
        }
        app.add_systems(Startup, suit_backend);
        if self.afloat {
            app.add_systems(
                Update,
                (move |water: WaterQuery, mut orbit: Single<&mut Orbit>| {
                    orbit.focus.y = focus.y + water.height(eye.xz()).unwrap_or(0.0);
                })
                .before(crate::orbit::orbit),
            );
        }
    }
}

/// Bevy's bloom draws into a format that OpenGL cannot. Outside a browser, a shadow map of one cascade is all shadow there.
fn suit_backend(
    mut commands: Commands,
    camera: Single<Entity, With<Orbit>>,
    mut sun: Single<&mut DirectionalLight>,
    adapter: Res<RenderAdapterInfo>,
) {
    if adapter.backend != wgpu::Backend::Gl {
        commands.entity(*camera).insert(Bloom { intensity: 0.06, ..Bloom::NATURAL });
    } else if !cfg!(target_family = "wasm") {
        sun.shadow_maps_enabled = false;
    }
}

fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("expected a number from 0 to 1")
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let numbers: Option<Vec<f32>> = text
        .split(',')
        .map(|part| part.trim().parse().ok().filter(|it: &f32| it.is_finite()))
        .collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or(format!("expected {N} numbers, with commas between"))
}
