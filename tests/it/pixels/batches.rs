//! Transient batches against the same geometry in one ordinary mesh.

use bevy::{
    camera::visibility::RenderLayers,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use bevy_swell::stream::{BatchStyle, BatchVertex, Batches};

use super::{
    capture::{self, Picture, differing},
    scene::*,
    twins::{direct, sun},
};
use crate::rig::Rig;

/// Each frame's pieces, and the vertices along a piece's side. The load rises, falls, stops, spills
/// over several pages, and comes as one batch that is larger than a chunk.
const LOADS: [(usize, usize); 9] =
    [(40, 3), (300, 3), (20, 3), (0, 3), (200, 3), (250, 3), (7, 4), (900, 10), (1, 330)];

/// In this frame one piece is unlike the rest, and so overwrites indices that later frames need.
const MIXED: usize = 4;

type Piece = (Vec<BatchVertex>, Vec<u32>);

fn pieces(frame: usize) -> Vec<Piece> {
    let (count, side) = LOADS[frame];
    let mesh = crate::grid::grid(side);
    let template: Vec<BatchVertex> =
        bytemuck::pod_collect_to_vec(&mesh.create_packed_vertex_buffer_data());
    let indices: Vec<_> = mesh.indices().unwrap().iter().map(|index| index as u32).collect();
    let piece = |i: usize| {
        let across = count.isqrt() + 1;
        let place =
            (Vec2::new((i % across) as f32, (i / across) as f32) + 0.5) / across as f32 * 6.0 - 3.0;
        let turn = Quat::from_rotation_x(0.5 * ((i + frame) as f32).sin());
        let centre = Vec3::new(place.x, 2.5, place.y);
        let moved = |vertex: &BatchVertex| BatchVertex {
            position: centre + turn * vertex.position * 2.5 / across as f32,
            normal: turn * vertex.normal,
            ..*vertex
        };
        let indices = if (frame, i) == (MIXED, 9) { &indices[6..] } else { &indices };
        (template.iter().map(moved).collect(), indices.to_vec())
    };
    (0..count).map(piece).collect()
}

fn merged(pieces: &[Piece], topology: PrimitiveTopology) -> Mesh {
    let (mut vertices, mut indices) = (Vec::<BatchVertex>::new(), Vec::new());
    for piece in pieces {
        indices.extend(piece.1.iter().map(|index| index + vertices.len() as u32));
        vertices.extend(&piece.0);
    }
    Mesh::new(topology, default())
        .with_inserted_attribute(
            POSITION,
            vertices.iter().map(|vertex| vertex.position).collect::<Vec<_>>(),
        )
        .with_inserted_attribute(
            NORMAL,
            vertices.iter().map(|vertex| vertex.normal).collect::<Vec<_>>(),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_UV_0,
            vertices.iter().map(|vertex| vertex.uv).collect::<Vec<_>>(),
        )
        .with_inserted_attribute(
            COLOR,
            vertices.iter().map(|vertex| vertex.color.to_f32_array()).collect::<Vec<_>>(),
        )
        .with_inserted_indices(Indices::U32(indices))
}

#[derive(Clone, Copy)]
struct Variant {
    case: Case,
    topology: PrimitiveTopology,
    frames: usize,
    lose_device_before: Option<usize>,
}

fn play(
    app: &mut App,
    mode: Mode,
    Variant { case, topology, frames, lose_device_before }: Variant,
) -> Vec<Picture> {
    let mut scene = Scene::new(app, mode, case);
    (case.setup)(&mut scene);
    let style = match topology {
        PrimitiveTopology::TriangleList => BatchStyle::triangles(&scene.material),
        PrimitiveTopology::LineList => BatchStyle::lines(&scene.material),
        _ => BatchStyle::points(&scene.material),
    };
    let mut stock_entity = None;
    let mut run_frame = |scene: &mut Scene, frame: usize| {
        let pieces = pieces(frame);
        if mode == Mode::Stock {
            stock_entity.take().map(|entity| scene.app.world_mut().despawn(entity));
            if !pieces.is_empty() {
                let mesh = scene.app.add(merged(&pieces, topology));
                stock_entity = Some(scene.place(&mesh, Transform::IDENTITY));
            }
        } else {
            // The control submits them to a layer that the camera does not see.
            let style =
                style.clone().on_layers(RenderLayers::layer((mode == Mode::Unreported).into()));
            scene.app.with::<Batches, _>(|mut batches| {
                for (vertices, indices) in &pieces {
                    batches
                        .writer(&style)
                        .push(vertices.len(), indices)
                        .unwrap()
                        .copy_from_slice(vertices);
                }
            });
        }
        scene.app.update();
    };
    let mut pictures = Vec::new();
    for frame in 0..frames {
        if lose_device_before == Some(frame) {
            pictures.extend(capture::take(scene.app));
            scene.app.lose_device();
        }
        if frame == 0 || lose_device_before == Some(frame) {
            capture::settle(scene.app);
            (0..4).for_each(|_| run_frame(&mut scene, 0));
        }
        capture::wanted(scene.app).colors = scene.targets.clone();
        run_frame(&mut scene, frame);
    }
    pictures.extend(capture::take(scene.app));
    scene.clear();
    pictures
}

#[test]
#[ignore = "needs a graphics driver"]
fn batches_match_a_merged_mesh() {
    let shadowed = Case { name: "triangles", setup: sun, ..PLAIN };
    let triangles = Variant {
        case: shadowed,
        topology: PrimitiveTopology::TriangleList,
        frames: LOADS.len(),
        lose_device_before: None,
    };
    let few = Variant { frames: 4, ..triangles };
    let variants = [
        triangles,
        Variant { case: Case { name: "direct", setup: direct, ..PLAIN }, ..triangles },
        Variant {
            case: Case {
                name: "blended",
                material: |material| *material = Color::WHITE.with_alpha(0.5).into(),
                ..PLAIN
            },
            ..few
        },
        Variant {
            case: Case { name: "lines", ..shadowed },
            topology: PrimitiveTopology::LineList,
            ..few
        },
        Variant {
            case: Case { name: "points", ..shadowed },
            topology: PrimitiveTopology::PointList,
            ..few
        },
        Variant { case: Case { name: "device loss", ..PLAIN }, lose_device_before: Some(2), ..few },
    ];
    let mut app = drawing_app(Mode::Stock, default(), |_| {});
    let expected = variants.map(|variant| play(&mut app, Mode::Stock, variant));
    app = drawing_app(Mode::Streamed, default(), |_| {});
    for (variant, expected) in variants.into_iter().zip(expected) {
        let mut differences = |mode, variant| {
            play(&mut app, mode, variant)
                .iter()
                .zip(&expected)
                .map(|(a, b)| differing(a, b))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            differences(Mode::Streamed, variant),
            vec![0; variant.frames],
            "{}",
            variant.case.name
        );
        assert!(
            differences(Mode::Unreported, Variant { frames: 1, ..variant })[0] > 100,
            "{}",
            variant.case.name
        );
    }
}
