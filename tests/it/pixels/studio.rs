//! A scene whose pixels are the light itself: no tonemapping, no dither, and a clock that stands still.

use bevy::{
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
};
use bevy_swell::prelude::*;

use super::capture::{self, PIXELS};
use crate::rig::{self, Rig};

pub struct Studio {
    pub app: App,
    pub camera: Entity,
    pub target: Handle<Image>,
}

/// In linear colour.
#[derive(Deref, PartialEq)]
pub struct Photo(Vec<Vec3>);

impl Studio {
    pub fn new(setup: impl FnOnce(&mut App)) -> Self {
        let mut app = rig::gpu(default(), |app| {
            app.add_plugins((capture::plugin, WaterPlugin))
                .insert_resource(ClearColor(Color::BLACK))
                .insert_resource(GlobalAmbientLight::NONE);
            setup(app);
        });
        app.clock().pause();
        let (camera, target) = app.camera(Vec3::ONE, PIXELS);
        let mut studio = Self { app, camera, target };
        studio.equip((Tonemapping::None, DebandDither::Disabled));
        studio
    }

    pub fn equip(&mut self, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(self.camera).insert(bundle);
    }

    pub fn look(&mut self, from: Vec3, at: Vec3) {
        let up = if from.xz() == at.xz() { Vec3::NEG_Z } else { Vec3::Y };
        self.equip(Transform::from_translation(from).looking_at(at, up));
    }

    pub fn sun(&mut self, toward: Vec3, shadow_maps_enabled: bool) -> Entity {
        self.app.spawn((
            DirectionalLight { shadow_maps_enabled, illuminance: 2500.0, ..default() },
            Transform::default().looking_to(-toward, Vec3::X),
        ))
    }

    /// A box of just this colour, whatever the light.
    pub fn block(&mut self, color: impl Into<Color>, centre: Vec3, size: Vec3) -> Entity {
        let mesh = Mesh3d(self.app.add(Mesh::from(Cuboid::from_size(size))));
        let material = self.app.add(StandardMaterial { unlit: true, ..color.into().into() });
        self.app.spawn((mesh, MeshMaterial3d(material), Transform::from_translation(centre)))
    }

    /// A wide block whose top is so many metres down.
    pub fn bed(&mut self, color: impl Into<Color>, depth: f32) -> Entity {
        self.block(color, Vec3::NEG_Y * (depth + 0.5), Vec3::new(400.0, 1.0, 400.0))
    }

    pub fn remove(&mut self, entity: Entity) {
        self.app.world_mut().despawn(entity);
    }

    pub fn shoot(&mut self) -> Photo {
        capture::settle(&mut self.app);
        let linear = |pixel| LinearRgba::from(Srgba::from_u8_array(pixel)).to_vec3();
        Photo(capture::shoot(&mut self.app, &self.target).into_iter().map(linear).collect())
    }

    /// Where a point of the world is in a photo.
    pub fn place(&mut self, point: Vec3) -> usize {
        let camera = self.app.world().entity(self.camera);
        let (camera, transform) = camera.components::<(&Camera, &GlobalTransform)>();
        let pixel = camera.world_to_viewport(transform, point).unwrap().as_uvec2();
        assert!(pixel.max_element() < PIXELS, "{point} is out of the picture");
        (pixel.y * PIXELS + pixel.x) as usize
    }
}

impl Photo {
    pub fn middle(&self) -> Vec3 {
        self[(PIXELS * PIXELS + PIXELS) as usize / 2]
    }

    pub fn mean(&self) -> Vec3 {
        self.iter().sum::<Vec3>() / self.len() as f32
    }

    /// Of the pixels that pass a test.
    pub fn share(&self, test: impl Fn(Vec3) -> bool) -> f32 {
        self.iter().filter(|pixel| test(**pixel)).count() as f32 / self.len() as f32
    }
}

/// Flat water with no colour or foam of its own.
pub fn glass() -> Water {
    Water {
        shape: WaterShape::rectangle(300.0, 300.0),
        resolution: UVec2::splat(8),
        look: WaterLook { color: Color::BLACK, foam: 0.0, roughness: 0.0, ..default() },
        ..default()
    }
}
