//! One scene of changing meshes, played the stock way and the streamed way, and compared.

use std::ops::Range;

use bevy::{
    light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, PointLightShadowMap},
    mesh::{Indices, MeshVertexAttribute, VertexAttributeValues},
    prelude::*,
};
use bevy_swell::prelude::*;

use super::capture::{self, PIXELS, Picture, Prepass, differing};
use crate::{
    grid::grid,
    rig::{self, GpuOptions, Rig},
};

pub const POSITION: MeshVertexAttribute = Mesh::ATTRIBUTE_POSITION;
pub const NORMAL: MeshVertexAttribute = Mesh::ATTRIBUTE_NORMAL;
pub const COLOR: MeshVertexAttribute = Mesh::ATTRIBUTE_COLOR;

const FRAMES: usize = 4;

/// The one way in which the runs of a case differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Edits through `Assets::get_mut`, in an app without our plugin.
    Stock,
    Streamed,
    /// The control: streamed, but edited behind the plugin's back.
    Unreported,
}

/// What a case changes about the plain scene.
#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub material: fn(&mut StandardMaterial),
    /// Runs once the scene is built.
    pub setup: fn(&mut Scene),
    /// Runs in each frame, from 0.
    pub frame: fn(&mut Scene, usize),
    pub streaming: fn(Streaming) -> Streaming,
    /// Compare this texture as well as the colours.
    pub prepass: Option<Prepass>,
}

pub const PLAIN: Case = Case {
    name: "plain",
    material: |_| {},
    setup: |_| {},
    frame: |_, _| {},
    streaming: |streaming| streaming,
    prepass: None,
};

pub struct Scene<'a> {
    pub app: &'a mut App,
    pub mode: Mode,
    case: Case,
    pub material: Handle<StandardMaterial>,
    pub camera: Entity,
    pub targets: Vec<Handle<Image>>,
    pub sun: Entity,
    /// A mesh of 17 x 17 that two of the `entities` share, and one that is edited by range.
    pub shared: Handle<Mesh>,
    pub ranged: Handle<Mesh>,
    pub entities: Vec<Entity>,
    pub ordinary: Vec<(Entity, Handle<Mesh>)>,
    /// Meshes that are waved whole in each frame, and meshes that a case keeps for itself.
    pub waved: Vec<Handle<Mesh>>,
    pub kept: Vec<Handle<Mesh>>,
}

pub fn drawing_app(mode: Mode, options: GpuOptions, plugins: fn(&mut App)) -> App {
    rig::gpu(options, |app| {
        app.add_plugins((capture::plugin, plugins))
            .insert_resource(DirectionalLightShadowMap { size: 512 })
            .insert_resource(PointLightShadowMap { size: 256 });
        if mode != Mode::Stock {
            app.add_plugins(StreamPlugin);
        }
    })
}

/// Every frame of every case must equal the stock twin's, and the control's last must not.
pub fn assert_twins_match(options: GpuOptions, plugins: fn(&mut App), cases: &[Case]) {
    let mut app = drawing_app(Mode::Stock, default(), plugins);
    let expected: Vec<_> = cases.iter().map(|case| play(&mut app, Mode::Stock, *case)).collect();
    app = drawing_app(Mode::Streamed, options, plugins);
    let mut failures = Vec::new();
    for (case, expected) in cases.iter().zip(expected) {
        let [ours, control] = [Mode::Streamed, Mode::Unreported].map(|mode| {
            let pictures = play(&mut app, mode, *case);
            assert!(pictures.len() == expected.len() && pictures.len() >= FRAMES, "{}", case.name);
            pictures.iter().zip(&expected).map(|(a, b)| differing(a, b)).collect::<Vec<_>>()
        });
        if ours.iter().any(|&pixels| pixels > 0) || control.last() < Some(&100) {
            failures.push(format!(
                "{}: {ours:?} pixels differ, and {control:?} in the control",
                case.name
            ));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

fn play(app: &mut App, mode: Mode, case: Case) -> Vec<Picture> {
    let mut scene = Scene::new(app, mode, case);
    // Positions alone, with 16-bit indices; and colours alone, with no indices.
    let mut plain =
        grid(9).with_removed_attribute(COLOR).with_removed_attribute(Mesh::ATTRIBUTE_UV_0);
    plain.insert_indices(Indices::U16(
        plain.indices().unwrap().iter().map(|index| index as u16).collect(),
    ));
    let plain = scene.mesh(plain, &[POSITION]);
    scene.place(&plain, Transform::from_xyz(2.5, 1.0, -1.25));
    let painted = scene.mesh(grid(5).with_duplicated_vertices(), &[COLOR]);
    scene.place(&painted, Transform::from_xyz(-2.25, 0.6, 1.0).with_scale(Vec3::splat(0.75)));
    (case.setup)(&mut scene);
    capture::settle(scene.app);

    for frame in 0..FRAMES {
        let time = frame as f32 + 1.0;
        (case.frame)(&mut scene, frame);
        for mesh in scene.waved.clone() {
            let vertices =
                scene.app.world().resource::<Assets<Mesh>>().get(&mesh).unwrap().count_vertices();
            scene.wave(&mesh, 0..vertices, time);
        }
        for range in [frame * 40..frame * 40 + 20, frame * 40 + 10..frame * 40 + 31, 280..286] {
            scene.wave(&scene.ranged.clone(), range, time);
        }
        scene.edit(&plain, POSITION, 0..81, |_, position| {
            position[1] = 0.3 * (2.0 * position[0] - time).sin()
        });
        scene.edit(&painted, COLOR, 0..96, |i, color| {
            color.copy_from_slice(&[
                (i as f32 * 0.1 + time * 0.3).fract(),
                0.2,
                0.9,
                ((i / 6 + frame) % 3) as f32 * 0.4 + 0.2,
            ]);
        });
        let mut wanted = capture::wanted(scene.app);
        (wanted.colors, wanted.prepass) = (scene.targets.clone(), case.prepass);
        scene.app.update();
    }
    let pictures = capture::take(scene.app);
    scene.clear();
    pictures
}

impl<'a> Scene<'a> {
    pub fn new(app: &'a mut App, mode: Mode, case: Case) -> Self {
        let sun = app.spawn((
            DirectionalLight { illuminance: 3000.0, ..default() },
            CascadeShadowConfigBuilder { num_cascades: 2, maximum_distance: 18.0, ..default() }
                .build(),
            Transform::from_xyz(4.0, 4.0, -3.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
        let mut material = StandardMaterial::default();
        (case.material)(&mut material);
        let floor =
            StandardMaterial { opaque_render_method: material.opaque_render_method, ..default() };
        let floor = (Mesh3d(app.add(grid(4))), MeshMaterial3d(app.add(floor)));
        app.spawn((floor, Transform::from_xyz(0.0, -0.3, 0.0).with_scale(Vec3::splat(5.0))));
        let material = app.add(material);
        let mut scene = Self {
            app,
            mode,
            case,
            material,
            camera: Entity::PLACEHOLDER,
            sun,
            targets: Vec::new(),
            shared: default(),
            ranged: default(),
            entities: Vec::new(),
            ordinary: Vec::new(),
            waved: Vec::new(),
            kept: Vec::new(),
        };

        // Bevy would like to multi-draw these with ours: they have the same layout and material.
        for i in 0..4 {
            let mesh = scene.app.add(grid(5 + i));
            let transform = Transform::from_xyz(i as f32 * 1.5 - 2.5, 0.3 + i as f32 * 0.03, 3.0)
                .with_scale(Vec3::splat(0.5));
            let entity = scene.place(&mesh, transform);
            scene.ordinary.push((entity, mesh));
        }
        // A mesh that is first in its slab would hide any mistake with the base vertex.
        let first = scene.mesh(grid(6), &[POSITION, NORMAL]);
        scene.kept.push(first);
        scene.app.update();

        // Only now, since Bevy cannot change how a camera that has drawn does its batching.
        let (camera, target) = scene.app.camera(Vec3::new(0.5, 7.0, 7.5), PIXELS);
        (scene.camera, scene.targets) = (camera, vec![target]);
        scene.shared = scene.mesh(grid(17), &[POSITION, NORMAL]);
        scene.ranged = scene.mesh(grid(17), &[POSITION, NORMAL]);
        scene.waved.push(scene.shared.clone());
        let turned = Transform::from_xyz(0.25, 1.25, -2.0)
            .with_rotation(Quat::from_rotation_y(0.7))
            .with_scale(Vec3::splat(0.75));
        scene.entities = vec![
            scene.place(&scene.shared.clone(), Transform::from_xyz(-2.25, 1.0, -1.5)),
            scene.place(&scene.shared.clone(), turned),
            scene.place(&scene.ranged.clone(), Transform::from_xyz(0.0, 0.75, 0.75)),
        ];
        scene
    }

    pub fn mesh(&mut self, mesh: Mesh, attributes: &[MeshVertexAttribute]) -> Handle<Mesh> {
        let handle = self.app.add(mesh);
        self.stream(&handle, attributes);
        handle
    }

    pub fn stream(&mut self, mesh: &Handle<Mesh>, attributes: &[MeshVertexAttribute]) {
        if self.mode != Mode::Stock {
            let streaming =
                attributes.iter().copied().fold(Streaming::default(), Streaming::occasional);
            self.app
                .streams(|streams| streams.start(mesh, (self.case.streaming)(streaming)))
                .unwrap();
        }
    }

    pub fn place(&mut self, mesh: &Handle<Mesh>, transform: Transform) -> Entity {
        self.app.spawn((Mesh3d(mesh.clone()), MeshMaterial3d(self.material.clone()), transform))
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(entity).insert(bundle);
    }

    /// Calls `change` with each vertex's number and floats.
    pub fn edit(
        &mut self,
        mesh: &Handle<Mesh>,
        attribute: MeshVertexAttribute,
        range: Range<usize>,
        change: impl Fn(usize, &mut [f32]),
    ) {
        let width = attribute.format.size() as usize / 4;
        let apply = |floats: &mut [f32]| {
            range.clone().zip(floats.chunks_mut(width)).for_each(|(i, value)| change(i, value))
        };
        if self.mode == Mode::Streamed {
            return self.app.streams(|streams| match width {
                2 => apply(
                    streams
                        .edit::<[f32; 2]>(mesh, attribute, range.clone())
                        .unwrap()
                        .as_flattened_mut(),
                ),
                3 => apply(
                    streams
                        .edit::<[f32; 3]>(mesh, attribute, range.clone())
                        .unwrap()
                        .as_flattened_mut(),
                ),
                _ => apply(
                    streams
                        .edit::<[f32; 4]>(mesh, attribute, range.clone())
                        .unwrap()
                        .as_flattened_mut(),
                ),
            });
        }
        let mut meshes = self.app.world_mut().resource_mut::<Assets<Mesh>>();
        let mesh = match self.mode {
            Mode::Stock => meshes.get_mut(mesh).unwrap().into_inner(),
            _ => meshes.get_mut_untracked(mesh).unwrap(),
        };
        match mesh.attribute_mut(attribute).unwrap() {
            VertexAttributeValues::Float32x2(values) => {
                apply(values[range.clone()].as_flattened_mut())
            }
            VertexAttributeValues::Float32x3(values) => {
                apply(values[range.clone()].as_flattened_mut())
            }
            VertexAttributeValues::Float32x4(values) => {
                apply(values[range.clone()].as_flattened_mut())
            }
            _ => unreachable!("the scene's attributes are floats"),
        }
    }

    pub fn wave(&mut self, mesh: &Handle<Mesh>, range: Range<usize>, time: f32) {
        self.edit(mesh, POSITION, range.clone(), |_, p| {
            p[1] = 0.2 + 0.3 * (3.0 * p[0] + 2.0 * p[2] + time).sin()
        });
        self.edit(mesh, NORMAL, range, |i, normal| {
            Vec3::new(0.6 * (i as f32 * 0.4 + time).cos(), 1.0, 0.2)
                .normalize()
                .write_to_slice(normal)
        });
    }

    /// Leaves the app empty for the next case, with its pipelines still compiled.
    pub fn clear(self) {
        let Self { app, .. } = self;
        let world = app.world_mut();
        let placed =
            world.query_filtered::<Entity, With<Transform>>().iter(world).collect::<Vec<_>>();
        placed.into_iter().for_each(|entity| _ = world.try_despawn(entity));
        app.update();
    }
}
