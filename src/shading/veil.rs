//! The view from under water, for each camera by itself. `shaders/veil.wgsl` draws it.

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
    body::Shading,
    material::WaterMaterial,
    overlay::{self, Overlay, Overlays},
    pass, shader,
    uniform::{Lens, MAX_LENSES},
};
use crate::{
    query::WaterQuery,
    water::{Body, Moment},
};

/// Metres by which the mesh near a camera may be off the true surface.
const MESH_ERROR: f32 = 0.05;

pub(super) type VeilMaterial = ExtendedMaterial<WaterMaterial, Submerged>;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
pub(super) struct Submerged {}

impl MaterialExtension for Submerged {
    fn vertex_shader() -> ShaderRef {
        shader("veil").into()
    }

    fn fragment_shader() -> ShaderRef {
        shader("veil").into()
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
        descriptor.label = Some(pass::VEIL.into());
        if let Some(depth) = &mut descriptor.depth_stencil {
            depth.depth_compare = Some(CompareFunction::Always);
            depth.depth_write_enabled =
                Some(key.mesh_key.contains(bevy::pbr::MeshPipelineKey::ATMOSPHERE));
        }
        Ok(())
    }
}

pub(super) struct Veil {
    pub entity: Entity,
    pub lenses: Vec<Lens>,
    /// Whether every camera has been shown it, so that its shader is ready for their first dive.
    /// A new camera is shown it too.
    is_warm: bool,
}

#[derive(SystemParam)]
pub(super) struct Veils<'w, 's> {
    materials: ResMut<'w, Assets<VeilMaterial>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    triangle: Local<'s, Option<Handle<Mesh>>>,
}

impl Veils<'_, '_> {
    pub fn spawn(&mut self, commands: &mut Commands, material: &WaterMaterial) -> Veil {
        let triangle =
            self.triangle.get_or_insert_with(|| self.meshes.add(overlay::triangle())).clone();
        let entity =
            commands.spawn((Overlay::default(), Mesh3d(triangle), Visibility::Hidden)).id();
        let veil = Veil { entity, lenses: Vec::new(), is_warm: false };
        self.dress(commands, &veil, material);
        veil
    }

    pub fn dress(&mut self, commands: &mut Commands, veil: &Veil, material: &WaterMaterial) {
        let material =
            self.materials.add(VeilMaterial { base: material.clone(), extension: Submerged {} });
        commands.entity(veil.entity).try_insert(MeshMaterial3d(material));
    }
}

pub(super) fn choose(
    mut bodies: Query<
        (Entity, &Body, &mut Shading, &InheritedVisibility, Option<&RenderLayers>),
        Without<Overlay>,
    >,
    cameras: Query<
        (Entity, &Camera, &GlobalTransform, Option<&RenderLayers>, Ref<Msaa>),
        (With<Camera3d>, Without<Overlay>),
    >,
    water: WaterQuery,
    mut overlays: Overlays,
) {
    for (own, body, mut shading, visibility, layers) in &mut bodies {
        let Veil { entity, lenses, is_warm } = &mut shading.veil;
        let is_drawn = visibility.get() && body.settings.look.lit;
        let is_warming = is_drawn && !std::mem::replace(is_warm, true);
        lenses.clear();
        let divers = cameras.iter().filter_map(|(entity, camera, transform, drawn, msaa)| {
            let drawn = drawn.unwrap_or_default();
            let can_dive =
                is_drawn && camera.is_active && drawn.intersects(layers.unwrap_or_default());
            let lens = (can_dive && lenses.len() < MAX_LENSES)
                .then(|| lens(&body.now, camera, transform))
                .flatten()
                // Where bodies share a place, the camera is in the one that a query gives.
                .filter(|lens| {
                    water.sample(lens.eye).is_none_or(|it| it.body == own || !it.submerged)
                });
            lenses.extend(lens);
            (lens.is_some() || (can_dive && (is_warming || msaa.is_changed())))
                .then_some((entity, drawn))
        });
        overlay::show(&mut overlays, *entity, divers);
    }
}

/// `None` if no part of the camera's near plane can be in this water.
fn lens(now: &Moment, camera: &Camera, transform: &GlobalTransform) -> Option<Lens> {
    let (eye, reach) = (transform.translation(), now.waves.reach().y);
    let position = now.pose.localize(eye.xz().as_dvec2());
    let beyond = ((position.as_vec2() - now.pose.centre).abs() - now.pose.size / 2.0).max_element();
    let radius = camera.clip_from_view().inverse().project_point3(Vec3::ONE).length()
        * transform.scale().abs().max_element();
    if !(beyond <= radius && position.is_finite()) {
        return None;
    }
    // The shader finds a level body's outline for itself.
    let bed = match (now.site(position), now.plan.river()) {
        (Some(site), _) => site.bed,
        (None, None) => now.pose.origin.y - now.depth,
        (None, Some(_)) => return None,
    };
    if !(bed - radius..now.level + now.range()[1] + radius).contains(&eye.y) {
        return None;
    }
    // No plane fits the waves across an orthographic lens, or a very large one.
    if radius > 1.0 && now.plan.river().is_none() {
        return Some(Lens { eye, surface_height: now.level, normal: Vec3::Y, doubt: reach });
    }
    let point = now.point_over(position);
    let (surface_height, normal) =
        (now.level + point.height(), now.pose.rotation() * point.normal());
    let doubt = MESH_ERROR + radius * radius;
    (eye.y < surface_height + 2.0 * radius + doubt).then_some(Lens {
        eye,
        surface_height,
        normal,
        doubt,
    })
}
