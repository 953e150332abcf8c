//! More twins: the interleaved layout, and all that a mesh can have besides float attributes.

use bevy::{
    camera::RenderTarget,
    mesh::{
        MeshVertexAttribute, VertexAttributeValues, VertexFormat,
        morph::{MeshMorphWeights, MorphAttributes},
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use bevy_swell::stream::{Stream, Streaming};

use super::{
    capture::{self, differing},
    scene::*,
    twins::{BESIDE, CROSSING, SLAB_GROWTH, SUN, sun},
};
use crate::{grid::grid, rig::Rig};

const BYTE_COLOR: MeshVertexAttribute =
    MeshVertexAttribute { format: VertexFormat::Unorm8x4, ..COLOR };

/// Adds a mesh of 81 vertices that is waved in each frame, as `waved[1]`.
fn add(scene: &mut Scene, mesh: Mesh, attributes: &[MeshVertexAttribute]) -> Entity {
    let mesh = scene.mesh(mesh, attributes);
    scene.waved.push(mesh.clone());
    sun(scene);
    scene.place(&mesh, BESIDE)
}

/// Runs whichever of two edits to `waved[1]` the mode calls for.
fn either(
    scene: &mut Scene,
    streamed: impl FnOnce(&mut bevy_swell::MeshStreams, &Handle<Mesh>),
    stock: impl FnOnce(&mut Mesh),
) {
    let mesh = scene.waved[1].clone();
    match scene.mode {
        Mode::Stock => {
            stock(&mut scene.app.world_mut().resource_mut::<Assets<Mesh>>().get_mut(&mesh).unwrap())
        }
        _ => scene.app.streams(|streams| streamed(streams, &mesh)),
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn interleaved() {
    let cases =
        [SUN, CROSSING, SLAB_GROWTH].map(|case| Case { streaming: Streaming::interleaved, ..case });
    assert_twins_match(default(), |_| {}, &cases);
}

#[test]
#[ignore = "needs a graphics driver"]
fn indices_formats_and_changes_of_contract() {
    let plain = |scene: &mut Scene| _ = add(scene, grid(9), &[POSITION, NORMAL]);
    let cases = [
        Case {
            name: "indices",
            setup: plain,
            streaming: |streaming| {
                if streaming == Streaming::default().occasional(COLOR) {
                    streaming
                } else {
                    streaming.occasional(Stream::Indices)
                }
            },
            frame: |scene, frame| {
                let hole = frame * 90..frame * 90 + 42;
                either(
                    scene,
                    |streams, mesh| {
                        streams.edit(mesh, Stream::Indices, hole.clone()).unwrap().fill(0_u32)
                    },
                    |mesh| {
                        if let Some(bevy::mesh::Indices::U32(indices)) = mesh.indices_mut() {
                            indices[hole.clone()].fill(0)
                        }
                    },
                );
            },
            ..PLAIN
        },
        Case {
            name: "colours of four bytes",
            setup: |scene| {
                let mesh = grid(9).with_inserted_attribute(
                    BYTE_COLOR,
                    VertexAttributeValues::Unorm8x4(vec![[255; 4]; 81]),
                );
                add(scene, mesh, &[POSITION, NORMAL, BYTE_COLOR]);
            },
            frame: |scene, frame| {
                let (band, color) = (frame * 18..frame * 18 + 18, [255, 60 * frame as u8, 0, 255]);
                either(
                    scene,
                    |streams, mesh| {
                        streams.edit(mesh, BYTE_COLOR, band.clone()).unwrap().fill(color)
                    },
                    |mesh| {
                        if let Some(VertexAttributeValues::Unorm8x4(colors)) =
                            mesh.attribute_mut(COLOR)
                        {
                            colors[band.clone()].fill(color)
                        }
                    },
                );
            },
            ..PLAIN
        },
        Case {
            name: "replaced, interleaved and stopped",
            setup: plain,
            frame: |scene, frame| match frame {
                1 => either(
                    scene,
                    |streams, mesh| streams.replace(mesh, grid(14)).unwrap(),
                    |mesh| *mesh = grid(14),
                ),
                2 => either(
                    scene,
                    |streams, mesh| {
                        streams
                            .start(mesh, streams.streaming(mesh).unwrap().clone().interleaved())
                            .unwrap()
                    },
                    |_| {},
                ),
                3 => {
                    either(scene, |streams, mesh| streams.stop(mesh).unwrap(), |_| {});
                    scene.waved.pop();
                }
                _ => {}
            },
            ..PLAIN
        },
        Case {
            name: "copied on the GPU",
            setup: |scene| {
                let mesh = scene.mesh(grid(17), &[POSITION, NORMAL]);
                scene.place(&mesh, BESIDE);
                scene.kept.push(mesh);
            },
            frame: |scene, _| {
                let (from, to) = (scene.shared.clone(), scene.kept[1].clone());
                if scene.mode != Mode::Stock {
                    return scene
                        .app
                        .streams(|streams| {
                            streams.copy((&from, POSITION), 34..200, (&to, POSITION), 34)
                        })
                        .unwrap();
                }
                let source = scene
                    .app
                    .world()
                    .resource::<Assets<Mesh>>()
                    .get(&from)
                    .unwrap()
                    .attribute(POSITION)
                    .unwrap()
                    .as_float3()
                    .unwrap()
                    .to_vec();
                scene.edit(&to, POSITION, 34..200, |i, position| {
                    position.copy_from_slice(&source[i])
                });
            },
            ..PLAIN
        },
    ];
    assert_twins_match(default(), |_| {}, &cases);
}

#[test]
#[ignore = "needs a graphics driver"]
fn skinned_and_morphed() {
    let skinned = |scene: &mut Scene| {
        let weights =
            (0..81).map(|i| (i % 9) as f32 / 8.0).map(|share| [1.0 - share, share, 0.0, 0.0]);
        let mesh = grid(9)
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; 81]),
            )
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights.collect::<Vec<_>>());
        // The second of its layout, so that its base vertex is not zero.
        let first = scene.mesh(mesh.clone(), &[POSITION, NORMAL]);
        scene.kept.push(first);
        let entity = add(scene, mesh, &[POSITION, NORMAL]);
        let joints = [BESIDE, BESIDE.with_rotation(Quat::from_rotation_x(0.9))]
            .map(|joint| scene.app.spawn(joint));
        let inverse_bindposes =
            scene.app.add(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY; 2]));
        scene.insert(entity, SkinnedMesh { inverse_bindposes, joints: joints.into() });
    };
    // Under Wine, what a morph reads shifts with the base vertex. So both twins get the same one,
    // and not zero, from a layout of their own. The unused target keeps such reads in bounds.
    let morphed = |scene: &mut Scene| {
        let wide = |side| {
            grid(side).with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, vec![Vec2::ZERO; side * side])
        };
        let first = scene.mesh(wide(3), &[POSITION, NORMAL]);
        scene.kept.push(first);
        scene.app.update();
        let targets = (0..2 * 81)
            .map(|i| MorphAttributes::new(Vec3::Y * (i % 4) as f32 * 0.3, Vec3::ZERO, Vec3::ZERO));
        let entity = add(scene, wide(9).with_morph_targets(targets.collect()), &[POSITION, NORMAL]);
        scene.insert(entity, MeshMorphWeights::Value { weights: vec![0.7, 0.0] });
    };
    assert_twins_match(
        default(),
        |_| {},
        &[
            Case { name: "skinned", setup: skinned, ..PLAIN },
            Case { name: "morphed", setup: morphed, ..PLAIN },
        ],
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn two_dimensions() {
    let [stock, ours, control] = [Mode::Stock, Mode::Streamed, Mode::Unreported].map(|mode| {
        let mut app = drawing_app(mode, default(), |_| {});
        let mut scene = Scene::new(&mut app, mode, PLAIN);
        scene.app.world_mut().entity_mut(scene.camera).despawn();
        scene.app.spawn((Camera2d, Msaa::Off, RenderTarget::from(scene.targets[0].clone())));
        let mesh =
            scene.mesh(Mesh::from(Circle::new(50.0)).translated_by(Vec3::X * 900.0), &[POSITION]);
        let material = scene.app.add(ColorMaterial::default());
        scene.app.spawn((Mesh2d(mesh.clone()), MeshMaterial2d(material)));
        // Into view, from outside its old bounds, and then onward.
        for shift in [0.0, -900.0, 30.0] {
            capture::settle(scene.app);
            scene.edit(&mesh, POSITION, 0..32, |_, position| position[0] += shift);
        }
        capture::shoot(scene.app, &scene.targets[0])
    });
    assert_eq!(differing(&ours, &stock), 0);
    assert!(differing(&control, &stock) > 5000);
}
