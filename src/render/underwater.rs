//! The underwater pass: a full-screen overlay for each camera that may be submerged.
//!
//! `shaders/underwater.wesl` draws it.

use bevy::{
    camera::visibility::RenderLayers,
    ecs::system::SystemParam,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::render_resource::{
        AsBindGroup, CompareFunction, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};

use super::{
    component::{Shading, Underwater},
    material::WaterMaterial,
    overlay::{self, Overlay, Overlays},
    pass,
    shaders::shader,
    uniform::{Diver, MAX_DIVERS},
};
use crate::{
    body::{Body, BodyFrame, Slopes},
    mesh::Cameras,
    query::WaterQuery,
};

/// Metres by which the mesh near a camera may be off the true surface.
const MESH_ERROR: f32 = 0.05;

pub(super) type UnderwaterMaterial = ExtendedMaterial<WaterMaterial, Submerged>;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(super) struct Submerged {}

impl MaterialExtension for Submerged {
    fn vertex_shader() -> ShaderRef {
        shader("underwater.wesl").into()
    }

    fn fragment_shader() -> ShaderRef {
        shader("underwater.wesl").into()
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.label = Some(pass::UNDERWATER.into());
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_compare = Some(CompareFunction::Always);
            depth.depth_write_enabled =
                Some(key.mesh_key.contains(bevy::pbr::MeshPipelineKey::ATMOSPHERE));
        }
        Ok(())
    }
}

#[derive(SystemParam)]
pub(super) struct UnderwaterAssets<'w, 's> {
    materials: ResMut<'w, Assets<UnderwaterMaterial>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    triangle: Local<'s, Option<Handle<Mesh>>>,
}

impl UnderwaterAssets<'_, '_> {
    pub fn spawn(&mut self, commands: &mut Commands, material: &WaterMaterial) -> Underwater {
        let triangle =
            self.triangle.get_or_insert_with(|| self.meshes.add(overlay::triangle())).clone();
        let entity =
            commands.spawn((Overlay::default(), Mesh3d(triangle), Visibility::Hidden)).id();
        let underwater = Underwater { entity, divers: Vec::new(), is_warm: false };
        self.assign_material(commands, &underwater, material);
        underwater
    }

    pub fn assign_material(
        &mut self,
        commands: &mut Commands,
        underwater: &Underwater,
        material: &WaterMaterial,
    ) {
        let material = self
            .materials
            .add(UnderwaterMaterial { base: material.clone(), extension: Submerged {} });
        commands.entity(underwater.entity).try_insert(MeshMaterial3d(material));
    }
}

pub(super) fn choose(
    mut bodies: Query<
        (Entity, &Body, &mut Shading, &InheritedVisibility, Option<&RenderLayers>),
        Without<Overlay>,
    >,
    (cameras, changed): (Cameras, Query<(), Changed<Msaa>>),
    water: WaterQuery,
    mut overlays: Overlays,
) {
    for (own, body, mut shading, visibility, layers) in &mut bodies {
        let Underwater { entity, divers, is_warm } = &mut shading.underwater;
        let is_drawn = visibility.get() && body.settings.look.lit;
        let is_warming = is_drawn && !std::mem::replace(is_warm, true);
        divers.clear();
        let shown = cameras.drawing(layers).filter(|_| is_drawn).filter_map(|view| {
            // Where bodies overlap, the camera is in the one that a query returns.
            let is_in_this = |diver: &Diver| {
                water.nearest(diver.eye).is_none_or(|it| {
                    it.body == own || !(0.0..=it.bed_depth).contains(&(it.height - diver.eye.y))
                })
            };
            let diver = diver(body.frame(), view.camera, view.transform)
                .filter(|diver| divers.len() < MAX_DIVERS && is_in_this(diver));
            divers.extend(diver);
            (diver.is_some() || is_warming || changed.contains(view.entity))
                .then(|| (view.entity, view.layers()))
        });
        overlay::show(&mut overlays, *entity, shown);
    }
}

/// Fits a plane to the surface at a camera. Returns `None` if its near plane cannot be in this water.
fn diver(frame: &BodyFrame, camera: &Camera, transform: &GlobalTransform) -> Option<Diver> {
    let (eye, reach) = (transform.translation(), frame.reach.y);
    let position = frame.pose.localize(eye.xz().as_dvec2());
    let beyond =
        ((position.as_vec2() - frame.pose.centre).abs() - frame.pose.size / 2.0).max_element();
    let radius = camera.clip_from_view().inverse().project_point3(Vec3::ONE).length()
        * transform.scale().abs().max_element();
    if !(beyond <= radius && position.is_finite()) {
        return None;
    }
    // Outside a level body the camera still counts, as the shader tests the outline per pixel.
    let bed = match (frame.site(position), frame.domain.course()) {
        (Some(site), _) => site.bed,
        (None, None) => frame.pose.origin.y - frame.depth,
        (None, Some(_)) => return None,
    };
    if !(bed - radius..frame.level + frame.extent.high + radius).contains(&eye.y) {
        return None;
    }
    // No plane fits the waves across an orthographic or very large near plane.
    if radius > 1.0 && frame.domain.course().is_none() {
        return Some(Diver { eye, surface_height: frame.level, normal: Vec3::Y, tolerance: reach });
    }
    let surface = frame.sample_at(position, Slopes::All).total();
    let (surface_height, normal) =
        (frame.level + surface.height, frame.pose.rotation() * surface.normal());
    let tolerance = MESH_ERROR + radius * radius;
    let diver = Diver { eye, surface_height, normal, tolerance };
    (eye.y < surface_height + 2.0 * radius + tolerance).then_some(diver)
}
