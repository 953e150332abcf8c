//! Random operations leave the GPU's bytes equal to those of a model made of plain `Vec`s.

use std::{cell::RefCell, ops::Range};

use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues, VertexFormat};
use proptest::{prelude::*, sample::Index};

use super::*;
use crate::headless::wait_for_gpu;

/// Two bytes each, so that their streams need padding.
const LEFT: MeshVertexAttribute = MeshVertexAttribute::new("Left", 9001, VertexFormat::Uint16);
const RIGHT: MeshVertexAttribute = MeshVertexAttribute::new("Right", 9002, VertexFormat::Uint16);
const STREAMS: [Stream; 5] = [
    Stream::Attribute(POSITION),
    Stream::Attribute(NORMAL),
    Stream::Attribute(LEFT),
    Stream::Attribute(RIGHT),
    Stream::Indices,
];
const INDICES: usize = 4;

/// Indices stay below this, and no mesh has fewer vertices.
const FEWEST: usize = 8;

#[derive(Clone, Debug)]
enum Op {
    Spawn { vertices: usize, layout: u8 },
    Despawn(Index),
    Write { mesh: Index, stream: usize, range: [Index; 2], stock: bool },
    Copy { from: Index, to: Index, stream: usize, cross: bool, range: [Index; 2], at: Index },
    Resize { mesh: Index, vertices: usize, indices: usize },
    Restart { mesh: Index, layout: u8 },
    Read { mesh: Index, stream: usize, range: [Index; 2] },
    Frame,
}

fn op() -> impl Strategy<Value = Op> {
    let (pick, range, stream) = (any::<Index>, any::<[Index; 2]>, || 0..STREAMS.len());
    // Now and then large enough to grow a slab, and to leave it sparse.
    let vertices = || prop_oneof![6 => FEWEST..60, 1 => 5000..30_000_usize];
    prop_oneof![
        2 => (vertices(), 0..4_u8).prop_map(|(vertices, layout)| Op::Spawn { vertices, layout }),
        1 => pick().prop_map(Op::Despawn),
        9 => (pick(), stream(), range(), prop::bool::weighted(0.08))
            .prop_map(|(mesh, stream, range, stock)| Op::Write { mesh, stream, range, stock }),
        9 => (pick(), pick(), stream(), any::<bool>(), range(), pick())
            .prop_map(|(from, to, stream, cross, range, at)| Op::Copy { from, to, stream, cross, range, at }),
        1 => (pick(), vertices(), 1..40_usize).prop_map(|(mesh, vertices, indices)| Op::Resize { mesh, vertices, indices }),
        1 => (pick(), 0..4_u8).prop_map(|(mesh, layout)| Op::Restart { mesh, layout }),
        3 => (pick(), stream(), range()).prop_map(|(mesh, stream, range)| Op::Read { mesh, stream, range }),
        5 => Just(Op::Frame),
    ]
}

/// A mesh as the model has it. Each value is one number, which fills all its components.
struct Model {
    handle: Handle<Mesh>,
    layout: u8,
    values: [Vec<u16>; 5],
}

/// Layout 2 leaves the normals immutable, and layout 3 interleaves.
fn layout_of(layout: u8) -> Streaming {
    let streams = (0..STREAMS.len()).filter(|&stream| is_writable(layout, stream));
    let streaming = streams
        .fold(Streaming::default(), |streaming, stream| streaming.occasional(STREAMS[stream]));
    if layout == 3 { streaming.interleaved() } else { streaming }
}

fn is_writable(layout: u8, stream: usize) -> bool {
    (layout, stream) != (2, 1)
}

fn within(ends: [Index; 2], len: usize) -> Range<usize> {
    let [a, b] = ends.map(|end| end.index(len + 1));
    a.min(b)..a.max(b)
}

fn vector(value: u16) -> [f32; 3] {
    [value.into(); 3]
}

enum Pending {
    Vectors(StreamReadback<[f32; 3]>),
    Shorts(StreamReadback<u16>),
}

#[derive(Default)]
struct Run {
    meshes: Vec<Model>,
    reads: Vec<(AssetId<Mesh>, usize, Range<usize>, Pending)>,
    counter: u16,
}

impl Run {
    fn fresh(&mut self, stream: usize, len: usize) -> Vec<u16> {
        let modulus = if stream == INDICES { FEWEST as u16 } else { u16::MAX };
        let mut next = || {
            self.counter = self.counter.wrapping_mul(25_173).wrapping_add(13_849);
            (self.counter >> 3) % modulus
        };
        (0..len).map(|_| next()).collect()
    }

    fn apply(&mut self, app: &mut App, op: Op) {
        let count = self.meshes.len();
        match op {
            Op::Frame => self.frame(app),
            Op::Spawn { vertices, layout } => {
                let values = std::array::from_fn(|stream| {
                    self.fresh(stream, if stream == INDICES { 21 } else { vertices })
                });
                let [positions, normals, left, right, indices]: [Vec<u16>; 5] = values.clone();
                let mesh = Mesh::new(PrimitiveTopology::PointList, default())
                    .with_inserted_attribute(
                        POSITION,
                        positions.into_iter().map(vector).collect::<Vec<_>>(),
                    )
                    .with_inserted_attribute(
                        NORMAL,
                        normals.into_iter().map(vector).collect::<Vec<_>>(),
                    )
                    .with_inserted_attribute(LEFT, VertexAttributeValues::Uint16(left))
                    .with_inserted_attribute(RIGHT, VertexAttributeValues::Uint16(right))
                    .with_inserted_indices(Indices::U16(indices));
                let handle = app.streams(|streams| streams.add(mesh, layout_of(layout))).unwrap();
                self.meshes.push(Model { handle, layout, values });
            }
            _ if count == 0 => {}
            Op::Despawn(mesh) => self
                .forget_reads(self.meshes[mesh.index(count)].handle.id(), |run| {
                    drop(run.meshes.remove(mesh.index(count)))
                }),
            Op::Write { mesh, stream, range, stock } => {
                let range = within(range, self.meshes[mesh.index(count)].values[stream].len());
                let values = self.fresh(stream, range.len());
                let model = &mut self.meshes[mesh.index(count)];
                let written = app.streams(|streams| {
                    write(streams, &model.handle, stream, range.clone(), &values, stock)
                });
                assert_eq!(
                    written.is_ok(),
                    is_writable(model.layout, stream) || (stock && stream < 2)
                );
                if written.is_ok() {
                    model.values[stream][range].copy_from_slice(&values);
                }
            }
            Op::Copy { from, to, stream, cross, range, at } => {
                // Positions and normals have one type, and so do left, right and the indices.
                let target = if cross { [1, 0, 3, 2, 2][stream] } else { stream };
                let (from, to) = (from.index(count), to.index(count));
                let room = self.meshes[to].values[target].len();
                let range = within(range, self.meshes[from].values[stream].len().min(room));
                let (at, values) = (
                    at.index(room - range.len() + 1),
                    self.meshes[from].values[stream][range.clone()].to_vec(),
                );
                let ends = [
                    (&self.meshes[from].handle, STREAMS[stream]),
                    (&self.meshes[to].handle, STREAMS[target]),
                ];
                let copied = app.streams(|streams| streams.copy(ends[0], range, ends[1], at));
                assert_eq!(copied.is_ok(), is_writable(self.meshes[to].layout, target));
                if copied.is_ok() {
                    self.meshes[to].values[target][at..at + values.len()].copy_from_slice(&values);
                }
            }
            Op::Resize { mesh, vertices, indices } => {
                self.forget_reads(self.meshes[mesh.index(count)].handle.id(), |run| {
                    let model = &mut run.meshes[mesh.index(count)];
                    app.streams(|streams| streams.resize(&model.handle, vertices, indices))
                        .unwrap();
                    for (stream, values) in model.values.iter_mut().enumerate() {
                        values.resize(if stream == INDICES { indices } else { vertices }, 0);
                    }
                })
            }
            Op::Restart { mesh, layout } => {
                let model = &mut self.meshes[mesh.index(count)];
                model.layout = layout;
                app.streams(|streams| {
                    streams
                        .stop(&model.handle)
                        .and_then(|()| streams.start(&model.handle, layout_of(layout)))
                })
                .unwrap();
                let id = model.handle.id();
                self.forget_reads(id, |_| {});
            }
            Op::Read { mesh, stream, range } => {
                let mesh = mesh.index(count);
                self.read(app, mesh, stream, within(range, self.meshes[mesh].values[stream].len()));
            }
        }
    }

    /// A read whose mesh changes shape later in the same frame has no defined answer.
    fn forget_reads(&mut self, mesh: AssetId<Mesh>, change: impl FnOnce(&mut Self)) {
        self.reads.retain(|read| read.0 != mesh);
        change(self);
    }

    fn read(&mut self, app: &mut App, mesh: usize, stream: usize, range: Range<usize>) {
        let id = self.meshes[mesh].handle.id();
        let pending = app.streams(|streams| match stream {
            0 | 1 => {
                Pending::Vectors(streams.read_back(id, STREAMS[stream], range.clone()).unwrap())
            }
            _ => Pending::Shorts(streams.read_back(id, STREAMS[stream], range.clone()).unwrap()),
        });
        self.reads.push((id, stream, range, pending));
    }

    fn frame(&mut self, app: &mut App) {
        app.update();
        wait_for_gpu(app);
        for (id, stream, range, pending) in self.reads.drain(..) {
            let expected =
                &self.meshes.iter().find(|model| model.handle.id() == id).unwrap().values[stream]
                    [range.clone()];
            let (on_gpu, on_cpu) = app.streams(|streams| match pending {
                Pending::Vectors(read) => {
                    let is_expected = |values: &[[f32; 3]]| {
                        values.iter().copied().eq(expected.iter().copied().map(vector))
                    };
                    (
                        is_expected(&read.poll().unwrap().unwrap()),
                        is_expected(&streams.get(id, STREAMS[stream]).unwrap()[range]),
                    )
                }
                Pending::Shorts(read) => (
                    read.poll().unwrap().unwrap() == expected,
                    streams.get::<u16>(id, STREAMS[stream]).unwrap()[range] == *expected,
                ),
            });
            assert!(
                on_gpu && on_cpu,
                "{}: right on the GPU {on_gpu}, on the CPU {on_cpu}",
                STREAMS[stream]
            );
        }
    }
}

fn write(
    streams: &mut MeshStreams,
    mesh: &Handle<Mesh>,
    stream: usize,
    range: Range<usize>,
    values: &[u16],
    stock: bool,
) -> Result<(), StreamError> {
    let vectors: Vec<_> = values.iter().copied().map(vector).collect();
    match stream {
        0 | 1 if stock => {
            let mut mesh = streams.meshes_mut().get_mut(mesh).unwrap();
            let Some(VertexAttributeValues::Float32x3(slots)) =
                mesh.attribute_mut([POSITION, NORMAL][stream])
            else {
                unreachable!()
            };
            slots[range].copy_from_slice(&vectors);
        }
        0 | 1 => streams.edit(mesh, STREAMS[stream], range)?.copy_from_slice(&vectors),
        _ => streams.edit(mesh, STREAMS[stream], range)?.copy_from_slice(values),
    }
    Ok(())
}

#[test]
fn random_writes_copies_resizes_and_despawns_keep_the_gpu_equal_to_the_model() {
    let app = RefCell::new(rig::noop());
    proptest!(rig::seeded(60), |(ops in prop::collection::vec(op(), 1..150))| {
        let (app, mut run) = (&mut *app.borrow_mut(), Run::default());
        ops.into_iter().for_each(|op| run.apply(app, op));
        for mesh in 0..run.meshes.len() {
            for stream in 0..STREAMS.len() {
                run.read(app, mesh, stream, 0..run.meshes[mesh].values[stream].len());
            }
        }
        run.frame(app);
    });
}
