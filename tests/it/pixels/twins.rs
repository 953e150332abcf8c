//! Streamed meshes against the same meshes edited the stock way, pixel for pixel.

use bevy::{
    asset::uuid_handle,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, NormalPrepass},
    material::OpaqueRendererMethod,
    mesh::{MeshVertexAttribute, MeshVertexBufferLayoutRef},
    pbr::{
        MaterialPipeline, MaterialPipelineKey,
        wireframe::{WireframeConfig, WireframePlugin},
    },
    prelude::*,
    render::{occlusion_culling::OcclusionCulling, render_resource::*, view::NoIndirectDrawing},
    shader::ShaderRef,
};

use super::{
    capture::{self, PIXELS, Prepass},
    scene::*,
};
use crate::{
    grid::grid,
    rig::{GpuOptions, Rig},
};

pub const BESIDE: Transform = Transform::from_xyz(2.5, 0.75, 1.25);

pub fn sun(scene: &mut Scene) {
    scene.app.get_mut::<DirectionalLight>(scene.sun).shadow_maps_enabled = true;
}

fn lamp(scene: &mut Scene) {
    scene.app.spawn((
        PointLight { intensity: 2e6, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-1.0, 4.0, -2.0),
    ));
}

pub fn direct(scene: &mut Scene) {
    scene.insert(scene.camera, NoIndirectDrawing);
}

fn prepass(scene: &mut Scene) {
    scene.insert(scene.camera, (DepthPrepass, NormalPrepass));
}

fn deferred(scene: &mut Scene) {
    scene.insert(scene.camera, (DepthPrepass, DeferredPrepass));
}

/// A set-up made of several.
macro_rules! all {
    ($($step:expr),*) => { |scene: &mut Scene| { $($step(scene);)* } };
}

fn masked(material: &mut StandardMaterial) {
    material.alpha_mode = AlphaMode::Mask(0.5);
}

fn blended(material: &mut StandardMaterial) {
    (material.alpha_mode, material.base_color) =
        (AlphaMode::Blend, Color::srgba(1.0, 0.7, 0.5, 0.6));
}

fn glass(material: &mut StandardMaterial) {
    (material.specular_transmission, material.thickness, material.perceptual_roughness) =
        (0.8, 0.6, 0.1);
}

fn keep(scene: &mut Scene, transform: Transform) {
    let mesh = scene.mesh(grid(9), &[POSITION, NORMAL]);
    scene.place(&mesh, transform);
    scene.kept.push(mesh);
}

fn shift_kept(scene: &mut Scene, axis: usize, by: f32) {
    scene.edit(&scene.kept[1].clone(), POSITION, 0..81, |_, position| position[axis] += by);
}

fn add_waved(
    scene: &mut Scene,
    side: usize,
    attributes: &[MeshVertexAttribute],
    transform: Transform,
) {
    let mesh = scene.mesh(grid(side), attributes);
    scene.place(&mesh, transform);
    scene.waved.push(mesh);
}

pub const SUN: Case = Case { name: "sun", setup: sun, ..PLAIN };

/// The mesh rises through the others, so the order of sorting changes.
pub const CROSSING: Case = Case {
    name: "blend, crossing",
    material: blended,
    setup: |scene| keep(scene, Transform::from_xyz(0.5, 0.0, 0.25)),
    frame: |scene, _| shift_kept(scene, 1, 0.5),
    ..PLAIN
};

/// Both Bevy's slab and ours outgrow their buffers.
pub const SLAB_GROWTH: Case = Case {
    name: "slab growth",
    frame: |scene, frame| match frame {
        1 => {
            let ballast = [scene.app.add(grid(200)), scene.mesh(grid(100), &[POSITION, NORMAL])];
            scene.kept.extend(ballast);
        }
        2 => add_waved(scene, 65, &[POSITION, NORMAL], BESIDE),
        _ => {}
    },
    ..SUN
};

/// One entity stops using a streamed mesh, one starts, and a mesh on screen starts being streamed.
const SWAPS: Case = Case {
    name: "swapped handles",
    frame: |scene, frame| {
        if frame == 2 {
            let (ordinary, on_screen) = (scene.ordinary[1].1.clone(), scene.ordinary[3].1.clone());
            scene.insert(scene.entities[1], Mesh3d(ordinary));
            scene.insert(scene.ordinary[0].0, Mesh3d(scene.shared.clone()));
            scene.stream(&on_screen, &[POSITION, NORMAL, COLOR]);
            scene.waved.push(on_screen);
        }
    },
    ..SUN
};

#[test]
#[ignore = "needs a graphics driver"]
fn materials() {
    let cases = [
        PLAIN,
        Case { name: "direct", setup: direct, ..PLAIN },
        Case {
            name: "multisampled",
            setup: |scene| {
                scene.insert(
                    scene.camera,
                    if crate::wine::is_running() { Msaa::Off } else { Msaa::Sample4 },
                )
            },
            ..PLAIN
        },
        Case { name: "mask", material: masked, setup: all!(sun, prepass), ..PLAIN },
        Case { name: "blend", material: blended, ..PLAIN },
        Case { name: "blend, direct", material: blended, setup: direct, ..PLAIN },
        CROSSING,
        Case { name: "transmissive", material: glass, ..PLAIN },
        Case { name: "transmissive, direct", material: glass, setup: direct, ..PLAIN },
        Case {
            name: "custom material",
            setup: |scene| {
                let mesh = scene.mesh(
                    grid(9).with_inserted_attribute(HEAT, vec![[0.5_f32; 2]; 81]),
                    &[POSITION, NORMAL, HEAT],
                );
                let material = scene.app.add(Heat {});
                scene.app.spawn((Mesh3d(mesh.clone()), MeshMaterial3d(material), BESIDE));
                scene.waved.push(mesh);
                sun(scene);
            },
            frame: |scene, frame| {
                scene.edit(&scene.waved[1].clone(), HEAT, 0..81, |i, heat| {
                    heat[0] = (i + 20 * frame) as f32 / 160.0
                })
            },
            ..PLAIN
        },
    ];
    assert_twins_match(default(), heat_plugin, &cases);
}

#[test]
#[ignore = "needs a graphics driver"]
fn shadows_and_several_cameras() {
    let second_camera = |scene: &mut Scene| {
        let (camera, target) = scene.app.camera(Vec3::new(-8.0, 4.0, -3.0), PIXELS);
        scene.insert(camera, (Camera { order: 1, ..default() }, DepthPrepass, NormalPrepass));
        scene.targets.push(target);
        sun(scene);
        lamp(scene);
    };
    let cases = [
        SUN,
        Case { name: "sun, direct", setup: all!(sun, direct), ..PLAIN },
        Case { name: "lamp", setup: lamp, ..PLAIN },
        Case { name: "lamp, direct", setup: all!(lamp, direct), ..PLAIN },
        Case { name: "two cameras", setup: second_camera, ..PLAIN },
    ];
    assert_twins_match(default(), |_| {}, &cases);
}

#[test]
#[ignore = "needs a graphics driver"]
fn prepass_and_deferred() {
    let opaque = |material: &mut StandardMaterial| {
        material.opaque_render_method = OpaqueRendererMethod::Deferred
    };
    let cut_out = |material: &mut StandardMaterial| {
        (material.opaque_render_method, material.alpha_mode) =
            (OpaqueRendererMethod::Deferred, AlphaMode::Mask(0.5))
    };
    let cases = [
        Case { name: "prepass", setup: prepass, prepass: Some(Prepass::Normals), ..PLAIN },
        Case { name: "prepass, direct", setup: all!(prepass, direct), ..PLAIN },
        Case {
            name: "occlusion culling",
            setup: |scene| {
                scene.insert(scene.camera, (DepthPrepass, NormalPrepass, OcclusionCulling))
            },
            ..PLAIN
        },
        Case { name: "deferred", material: opaque, setup: all!(deferred, sun), ..PLAIN },
        Case {
            name: "deferred, direct",
            material: opaque,
            setup: all!(deferred, sun, direct),
            ..PLAIN
        },
        Case { name: "deferred mask", material: cut_out, setup: deferred, ..PLAIN },
    ];
    assert_twins_match(default(), |_| {}, &cases);
}

#[test]
#[ignore = "needs a graphics driver"]
fn wireframes() {
    fn lines<const WIDTH: u8>(scene: &mut Scene) {
        scene.app.insert_resource(WireframeConfig {
            global: true,
            default_line_width: WIDTH.into(),
            default_color: Color::BLACK,
            ..default()
        });
    }
    let cases = [
        Case { name: "wireframe", setup: lines::<1>, ..PLAIN },
        Case { name: "wireframe, direct", setup: all!(lines::<1>, direct), ..PLAIN },
        Case { name: "wide wireframe", setup: lines::<2>, ..PLAIN },
    ];
    assert_twins_match(default(), |app| _ = app.add_plugins(WireframePlugin::default()), &cases);
}

#[test]
#[ignore = "needs a graphics driver"]
fn meshes_that_come_go_and_move() {
    let cases = [
        SLAB_GROWTH,
        Case { name: "slab growth, direct", setup: all!(sun, direct), ..SLAB_GROWTH },
        SWAPS,
        Case {
            name: "stock edits",
            frame: |scene, frame| {
                if frame == 2 {
                    let mut meshes = scene.app.world_mut().resource_mut::<Assets<Mesh>>();
                    *meshes.get_mut(&scene.ranged).unwrap() = grid(21);
                    meshes
                        .get_mut(&scene.shared)
                        .unwrap()
                        .insert_attribute(COLOR, vec![[1.0, 0.1, 0.1, 1.0_f32]; 289]);
                }
            },
            ..SUN
        },
        Case {
            name: "entering the frustum",
            setup: |scene| {
                keep(scene, BESIDE.with_translation(BESIDE.translation + Vec3::X * 40.0))
            },
            frame: |scene, frame| shift_kept(scene, 0, if frame == 1 { -40.0 } else { 0.0 }),
            ..PLAIN
        },
        Case {
            name: "many meshes",
            setup: |scene| {
                for i in 0..100 {
                    let transform = Transform::from_xyz(
                        (i % 10) as f32 * 0.5 - 2.25,
                        2.5,
                        (i / 10) as f32 * 0.4,
                    );
                    add_waved(
                        scene,
                        5,
                        &[POSITION, NORMAL],
                        transform.with_scale(Vec3::splat(0.15)),
                    );
                }
                sun(scene);
            },
            ..PLAIN
        },
        // The large mesh goes, and those that are left move to a smaller pool.
        Case {
            name: "compaction",
            setup: |scene| {
                let ballast = scene.mesh(grid(200), &[POSITION, NORMAL]);
                scene.kept.push(ballast);
            },
            frame: |scene, _| scene.kept.truncate(1),
            ..PLAIN
        },
    ];
    assert_twins_match(default(), |_| {}, &cases);
}

#[test]
#[ignore = "needs a graphics driver"]
fn pipelined_rendering() {
    assert_twins_match(
        GpuOptions { pipelined: true, ..default() },
        |_| {},
        &[SUN, CROSSING, SLAB_GROWTH, SWAPS],
    );
}

/// No other mesh has the layout that `SWAPS` starts to stream, so its pipelines are new.
#[test]
#[ignore = "needs a graphics driver"]
fn a_newly_streamed_mesh_does_not_blink_while_pipelines_compile_in_the_background() {
    assert_twins_match(GpuOptions { background_compilation: true, ..default() }, |_| {}, &[SWAPS]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn device_loss() {
    let frame = |scene: &mut Scene, frame| {
        if frame == 2 {
            let mut wanted = capture::wanted(scene.app);
            (wanted.colors, wanted.lose_device) = (Vec::new(), true);
            scene.app.update();
            capture::wanted(scene.app).lose_device = false;
            // These edits are never repeated: recovery has to find them.
            for row in 12..15 {
                scene.wave(&scene.ranged.clone(), row * 17..(row + 1) * 17, 9.0);
                scene.app.update();
            }
            capture::settle(scene.app);
        }
    };
    assert_twins_match(default(), |_| {}, &[Case { name: "device loss", frame, ..SUN }]);
}

const HEAT: MeshVertexAttribute =
    MeshVertexAttribute::new("Heat", 7_301_554, VertexFormat::Float32x2);
const HEAT_SHADER: Handle<Shader> = uuid_handle!("b3f0a6d2-41c8-4f7b-9d15-6e2a8c07f9e4");

/// A third party's material, with its own attribute and its own order of locations.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Heat {}

impl Material for Heat {
    fn vertex_shader() -> ShaderRef {
        HEAT_SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        HEAT_SHADER.into()
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if descriptor.vertex.shader == HEAT_SHADER {
            descriptor.vertex.buffers = vec![
                layout
                    .0
                    .get_layout(&[HEAT.at_shader_location(0), POSITION.at_shader_location(15)])?,
            ];
        }
        Ok(())
    }
}

fn heat_plugin(app: &mut App) {
    const SOURCE: &str = "
        import bevy_pbr::render::mesh_functions as mesh;
        struct Varyings { @builtin(position) clip: vec4<f32>, @location(0) heat: vec2<f32> }
        @vertex fn vertex(@builtin(instance_index) instance: u32, @location(0) heat: vec2<f32>, @location(15) position: vec3<f32>) -> Varyings {
            return Varyings(mesh::mesh_position_local_to_clip(mesh::get_world_from_local(instance), vec4(position, 1.0)), heat);
        }
        @fragment fn fragment(in: Varyings) -> @location(0) vec4<f32> { return vec4(in.heat, 0.0, 1.0); }";
    app.add_plugins(MaterialPlugin::<Heat>::default());
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&HEAT_SHADER, Shader::from_wesl(SOURCE, "heat.wesl"))
        .unwrap();
}
